import numpy as np
import pytest
from scipy import special, stats
from scipy.spatial import ConvexHull

from inercia import kernels

from .oracles import structured
from .test_samplers import every_table


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("rows", "columns", "mean"), [(2, 5, 2), (3, 3, 3), (4, 3, 1), (4, 5, 0.3), (2, 9, 0.7)]
)
def test_exact_p_value_equals_the_sum_over_all_tables(rows, columns, mean, seed):
    table = structured(rows, columns, mean, seed)
    scores = special.gammaln(np.add(list(every_table(table.sum(1), table.sum(0).tolist())), 1)).sum(axis=1)
    expected = special.softmax(-scores)[scores >= special.gammaln(table + 1).sum() - 1e-9].sum()

    assert kernels.exact_p_value(table) == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(
    "table",
    [[[8, 2], [1, 5]], [[50, 50], [50, 50]], [[300, 1], [2, 280]], [[50_100, 50_000], [49_500, 50_300]]],
)
def test_exact_p_value_of_a_2_by_2_table_is_scipys(table):
    # Log-factorials of 200,000 carry nine digits after the point.
    assert kernels.exact_p_value(table) == pytest.approx(stats.fisher_exact(table).pvalue, rel=1e-8)


@pytest.mark.parametrize("table", [structured(9, 9, 10), structured(200, 200, 1), structured(3, 3, 1e12)])
def test_too_many_tables_give_none(table):
    assert kernels.exact_p_value(table) is None


def test_peeling_agrees_with_qhull():
    points = np.random.default_rng(0).normal(size=(2000, 2))
    left = points
    while len(left) - len(ConvexHull(left).vertices) >= 0.95 * len(points):
        left = np.delete(left, ConvexHull(left).vertices, axis=0)
    expected = left[ConvexHull(left).vertices]

    corners, share = kernels.peeled_hull(points, 0.95)

    assert share == len(left) / len(points)
    np.testing.assert_array_equal(corners, np.roll(expected, -expected[:, 0].argmin(), axis=0))


@pytest.mark.parametrize(
    ("points", "corners"),
    [
        (5 * [[1, 2]], [[1, 2]]),
        ([[x, x] for x in range(100)], [[2, 2], [97, 97]]),
        (50 * [[0, 0], [1, 0]], [[0, 0], [1, 0]]),
    ],
    ids=["one point", "a line", "repeated ends"],
)
def test_flat_clouds_have_flat_hulls(points, corners):
    assert kernels.peeled_hull(points, 0.95)[0].tolist() == corners
