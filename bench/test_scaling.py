"""MDS of given distances, beside double centring and SciPy's eigsh."""

import tracemalloc

import numpy as np
import pytest
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import pdist, squareform

import inercia as ia

from .marks import headline


def peer_scaling(square, count):
    centred = square**2
    means = centred.mean(axis=0)
    centred -= means
    centred -= (means - means.mean())[:, None]
    values, vectors = eigsh(centred, count, which="SA")
    return vectors * np.sqrt(values / -2)


@pytest.mark.parametrize(
    ("objects", "variables", "metric", "condensed", "target"),
    [
        headline(4000, 10, "euclidean", False, 2),
        (4000, 10, "cityblock", False, 2),
        (4000, 30, "braycurtis", True, 2),
        (3000, 300, "euclidean", False, 2),
        (1000, 20, "cityblock", False, 2),
        (200, 20, "cityblock", False, 1),
    ],
)
def test_mds(race, note, objects, variables, metric, condensed, target):
    given = pdist(np.random.default_rng(0).random((objects, variables)), metric)
    given = given if condensed else squareform(given)

    def ours():
        return ia.MDS(5, "precomputed", n_jobs=1).fit_transform(given)

    def peer():
        return peer_scaling(squareform(given) if condensed else given, 5)

    tracemalloc.start()
    found = ours()
    note(f"peak {tracemalloc.get_traced_memory()[1] / 1e6:.1f} MB of arrays, for {given.nbytes / 1e6:.0f} MB")
    tracemalloc.stop()
    np.testing.assert_allclose(np.abs(found), np.abs(peer()), atol=1e-7)
    race(ours, peer, target=target)
