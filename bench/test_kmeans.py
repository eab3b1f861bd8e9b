"""K-means on many clusters or variables, beside the faster of scikit-learn's two algorithms."""

import numpy as np
import pytest
import sklearn.cluster

import inercia as ia


@pytest.mark.parametrize(
    ("rows", "variables", "clusters"), [(100_000, 2, 100), (20_000, 100, 50), (2000, 2000, 5)], ids=str
)
def test_kmeans_from_given_centres(race, rows, variables, clusters):
    X = np.random.default_rng(0).normal(size=(rows, variables))
    options = {"init": X[:clusters], "max_iter": 30, "tol": 0}
    peers = [sklearn.cluster.KMeans(clusters, algorithm=name, **options) for name in ("lloyd", "elkan")]
    race(
        lambda: ia.KMeans(clusters, **options).fit(X).labels_,
        *(lambda peer=peer: peer.fit(X).labels_ for peer in peers),
        agree=np.testing.assert_array_equal,
    )
