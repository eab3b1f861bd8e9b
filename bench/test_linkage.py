"""Trees beside fastcluster's. Where its two calls both apply and either may win, the faster one counts."""

import subprocess
import sys
from functools import partial

import fastcluster
import numpy as np
import pytest
from scipy.spatial.distance import pdist

from inercia import linkage

from .marks import headline
from .timing import best, one_core

METHODS = ["single", "complete", "average", "weighted", "centroid", "median", "ward"]
WITHOUT_MATRIX = ["single", "centroid", "median", "ward"]
ROWS = 10_000


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def groups(count, variables):
    return np.random.default_rng(2).permutation(
        np.repeat(normal(count, variables, seed=1), ROWS // count, axis=0)
    )


def peers(points, method):
    calls = [fastcluster.linkage_vector] if method in WITHOUT_MATRIX else []
    if not calls or points.shape[1] >= 10 or len(points) <= 1000:
        calls.append(fastcluster.linkage)
    return [partial(call, points, method) for call in calls]


def same_heights(ours, theirs):
    np.testing.assert_allclose(ours[:, 2], theirs[:, 2], rtol=1e-9)


def assert_gains_add_up(tree, points, masses=None):
    """Tied trees may differ from the peer's, and weighted ones have no peer."""
    masses = np.ones(len(points)) if masses is None else masses
    shifted = points - points[masses.argmax()]
    inertia = masses @ ((shifted - np.average(shifted, axis=0, weights=masses)) ** 2).sum(axis=1)
    assert (tree[:, 2] ** 2).sum() / 2 == pytest.approx(inertia, rel=1e-9)


@pytest.mark.parametrize(
    ("rows", "variables", "target"), [headline(50_000, 5, 10, slow=True), headline(20_000, 50, 5, slow=True)]
)
def test_ward(race, rows, variables, target):
    points = normal(rows, variables)
    ours, calls = partial(linkage, points, n_jobs=1), peers(points, "ward")
    race(ours, *calls, agree=same_heights, target=target)


@pytest.mark.headline
@pytest.mark.slow
def test_ward_on_a_million_rows(note):
    with one_core():
        small, large = (best(partial(linkage, normal(rows, 5)), 1)[0] for rows in (100_000, 1_000_000))
    # The peak of a process of its own. Unlike ru_maxrss, VmHWM is not inherited from this one.
    script = (
        "import numpy, inercia; inercia.linkage(numpy.random.default_rng(0).normal(size=(10**6, 5)));"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    peak = int(subprocess.check_output([sys.executable, "-c", script])) * 1024 / 1e9
    verdict = "" if large <= 20 * small and peak < 1 else "  MISSED"
    note(f"{large:8.2f} s, {large / small:.1f}x 100,000 rows (limit 20), {peak:.2f} GB (limit 1){verdict}")


@pytest.mark.parametrize("method", METHODS[:-1])
@pytest.mark.headline
def test_from_observations(race, method):
    points = normal(ROWS, 10)
    ours, calls = partial(linkage, points, method, n_jobs=1), peers(points, method)
    race(ours, *calls, agree=same_heights, target=2)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.headline
def test_from_distances(race, method):
    distances = pdist(normal(ROWS, 10))
    ours, peer = (
        partial(linkage, distances, method, n_jobs=1),
        partial(fastcluster.linkage, distances, method),
    )
    race(ours, peer, agree=same_heights)


SHAPES = {
    "identical rows": lambda: groups(50, 5),
    "growing gaps": lambda: (1.002 ** np.arange(ROWS))[:, None],
    "grid": lambda: np.indices((100, 100)).reshape(2, -1).T.astype(float, order="C"),
    "far from the origin": lambda: normal(ROWS, 5) + 1e9,
    "1 variable": lambda: normal(ROWS, 1),
    "2 variables": lambda: normal(ROWS, 2),
    "20 variables": lambda: normal(ROWS, 20),
    "clustered": lambda: normal(ROWS, 15) + 5 * groups(25, 15),
    "wide": lambda: normal(500, 3000),
    "1,000 rows": lambda: normal(1000, 4),
    "100 rows": lambda: normal(100, 4),
    "10 rows": lambda: normal(10, 4),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_ward_shape(race, shape):
    points = SHAPES[shape]()
    ours = partial(linkage, points, n_jobs=1)
    assert_gains_add_up(ours(), points)
    race(ours, *peers(points, "ward"))


@pytest.mark.parametrize("variables", [5, 50])
def test_ward_with_very_uneven_masses(race, variables):
    points, masses = normal(ROWS, variables), 10 ** np.random.default_rng(1).uniform(-9, 9, ROWS)
    ours = partial(linkage, points, weights=masses, n_jobs=1)
    assert_gains_add_up(ours(), points, masses)
    race(ours, *peers(points, "ward"))


@pytest.mark.parametrize("metric", ["sqeuclidean", "cityblock", "chebyshev", "hamming", "correlation"])
def test_average_linkage_by_metric(race, metric):
    points = normal(4000, 30)
    ours = partial(linkage, points, "average", metric, n_jobs=1)
    peer = partial(fastcluster.linkage, points, "average", metric)
    race(ours, peer, agree=same_heights)
