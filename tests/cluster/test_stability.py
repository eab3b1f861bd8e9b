import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist

import inercia as ia
from inercia import kernels

from .samples import GivenAxes, blobs

LOOSE, _ = blobs([25, 20, 15], apart=2.5)


def jaccard(observed, found, weights):
    shared = pd.crosstab(observed, found, weights, aggfunc="sum").fillna(0).to_numpy()
    return (shared / (shared.sum(1, keepdims=True) + shared.sum(0) - shared)).max(axis=1)


def draws(counts, replicates):
    cells = np.atleast_2d(counts)
    return kernels.multinomial_tables(int(cells.sum()), cells, kernels.Plan(replicates, seed=5))


@pytest.mark.parametrize(("method", "metric"), [("ward", "euclidean"), ("average", "cityblock")])
def test_each_replicate_is_scipys_tree_of_the_resampled_rows(method, metric):
    copies = np.arange(60) % 3
    options = {"method": method, "metric": metric}
    tree = ia.HierarchicalClustering(2, **options).fit(LOOSE, frequency=copies)
    given = ia.HierarchicalClustering(2, method=method).fit(pdist(LOOSE, metric), frequency=copies)

    found = tree.stability(10, random_state=5).jaccard

    for ours, drawn in zip(found, draws(copies, 10), strict=True):
        rows = np.arange(60).repeat(drawn.ravel().astype(int))
        theirs = hierarchy.fcluster(hierarchy.linkage(LOOSE.iloc[rows], **options), 2, "maxclust")
        expected = jaccard(tree.labels_[rows], theirs, np.ones(len(rows)))
        np.testing.assert_allclose(ours[np.unique(tree.labels_[rows])], expected)
    np.testing.assert_allclose(given.stability(10, random_state=5).jaccard, found)


def test_a_consolidated_replicate_is_scikit_learns_k_means_from_the_cut():
    tree = GivenAxes().fit(LOOSE).cluster(3, consolidate=True)

    for ours, drawn in zip(tree.stability(6, random_state=5).jaccard, draws(np.ones(60), 6), strict=True):
        rows = np.arange(60).repeat(drawn.ravel().astype(int))
        sample = LOOSE.iloc[rows]
        centres = sample.groupby(hierarchy.fcluster(hierarchy.ward(sample), 3, "maxclust")).mean()
        theirs = sklearn.cluster.KMeans(3, init=centres, tol=0).fit_predict(sample)
        np.testing.assert_allclose(ours, jaccard(tree.labels_[rows], theirs, np.ones(60)))


@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
@pytest.mark.parametrize("space", ["full", "axes"])
def test_a_tables_replicate_is_the_tree_of_its_resampled_counts(drugs, space):
    ca = ia.CA(2).fit(drugs)
    tree = ca.cluster(8, space=space)

    found = tree.stability(5, random_state=5)

    assert found.unit == "counts"
    for ours, drawn in zip(found.jaccard, draws(drugs, 5), strict=True):
        if space == "full":
            theirs = ia.CA().fit(drawn).cluster(8).labels_
        else:
            theirs = ia.HierarchicalClustering(8).fit_predict(
                ca.transform(drawn), sample_weight=drawn.sum(axis=1)
            )
        np.testing.assert_allclose(ours, jaccard(tree.labels_, theirs, np.ones(22)))


@pytest.mark.parametrize("model", [ia.HierarchicalClustering(3), ia.KMeans(3, random_state=0)], ids=type)
def test_a_real_cluster_is_stable_and_the_halves_of_a_round_one_are_not(model):
    data, _ = blobs([150, 40], apart=12)
    model.fit(data)

    result = model.stability(64, random_state=0, n_jobs=1)

    real = np.bincount(model.labels_) == 40
    assert real.sum() == 1
    assert (result.clusters["jaccard"][real] == 1).all()
    assert (result.clusters["jaccard"][~real] < 0.85).all()
    np.testing.assert_array_equal(model.stability(64, random_state=0, n_jobs=3).jaccard, result.jaccard)
    fresh = model.stability(8)
    np.testing.assert_array_equal(model.stability(8, random_state=fresh.seed).jaccard, fresh.jaccard)


@pytest.mark.parametrize("X", [[[0.0], [1.0]], [1.0]], ids=["points", "distances"])
def test_a_cluster_that_is_not_drawn_scores_zero(X):
    found = ia.HierarchicalClustering(2).fit(X).stability(40, random_state=5).jaccard

    np.testing.assert_array_equal(found, draws([1, 1], 40).reshape(40, 2) > 0)


def test_an_interrupt_stops_a_long_run():
    def interrupt(done):
        raise KeyboardInterrupt

    plan, ones = kernels.Plan(10**6, seed=0, n_jobs=2, progress=interrupt), np.ones(3000)
    with pytest.raises(KeyboardInterrupt):
        kernels.stability_of_points(blobs([3000])[0], np.arange(3000) % 2, ones, ones, kernels.Recipe(), plan)
