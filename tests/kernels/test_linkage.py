"""The trees themselves. 600 rows or more of a few variables reach the k-d tree, and distances the table."""

import itertools

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist, squareform

from inercia.kernels import linkage_of_codes, linkage_of_distances, linkage_of_points
from tests.cluster.plain_trees import GEOMETRIC, METHODS, assert_same_tree, members_of_merges, plain_linkage


def normal(*shape, seed=0):
    return np.random.default_rng(seed).normal(size=shape)


def growing_line(rows, ratio=1.05):
    return (ratio ** np.arange(rows))[:, None]


UNTIED = {
    "two rows": normal(2, 1),
    "three rows": normal(3, 2),
    "small": normal(45, 3),
    "one variable": normal(1500, 1),
    "five variables": normal(1500, 5),
    "many variables": normal(1300, 37),
    "wide": normal(70, 1100),
    "growing gaps": growing_line(900),
    "shrinking gaps": growing_line(900, 1.3)[::-1] * normal(3),
    "far from the origin": normal(900, 3) + 1e9,
    "tight groups far apart": normal(900, 9) * 1e-5 + np.repeat(normal(9, 9, seed=1) * 1e4, 100, axis=0),
    "heavy tails": np.exp(6 * normal(900, 4)),
    "hubs": normal(900, 20) * np.exp(2 * normal(900, 1, seed=1)),
}
TIED = {
    "even line": np.arange(300.0)[:, None],
    "grid": np.indices((18, 18)).reshape(2, -1).T * 1.0,
    "shuffled cube": np.random.default_rng(0).permutation(np.indices((3,) * 5).reshape(5, -1).T) * 1.0,
    "repeated integers": np.random.default_rng(0).integers(5, size=(400, 4)) * 1.0,
    "simplex": np.eye(40),
    "identical": np.ones((20, 2)),
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", UNTIED)
def test_untied_trees_are_scipys(name, method):
    distances = pdist(UNTIED[name])
    expected = hierarchy.linkage(distances, method)

    assert_same_tree(linkage_of_points(UNTIED[name], method), expected)
    assert_same_tree(linkage_of_distances(distances, method), expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("orders", [1, 30], ids=["mild", "very uneven"])
def test_trees_with_masses_follow_the_plain_recurrence(method, orders):
    points, variable_weights = normal(400, 3), np.array([0.3, 7, 1])
    masses = 10 ** np.random.default_rng(1).uniform(-orders, orders, 400)
    square = squareform(pdist(points, w=variable_weights))
    expected = plain_linkage(square, method, masses)

    assert_same_tree(
        linkage_of_points(points, method, masses=masses, variable_weights=variable_weights), expected
    )
    assert_same_tree(linkage_of_distances(square, method, masses), expected)


@pytest.mark.parametrize("method", METHODS[1:])
@pytest.mark.parametrize("name", TIED)
def test_ties_go_to_the_first_pair_in_table_order(name, method):
    square = squareform(pdist(TIED[name]))
    expected = plain_linkage(square, method)

    assert_same_tree(linkage_of_points(TIED[name], method), expected)
    assert_same_tree(linkage_of_distances(square, method), expected)


@pytest.mark.parametrize("name", TIED)
def test_single_linkage_gives_ties_to_the_first_pair_of_rows(name):
    points = TIED[name]
    distances = pdist(points)
    pairs = list(itertools.combinations(range(len(points)), 2))
    cluster_of, expected = [[i] for i in range(len(points))], []
    for i, j in (pairs[k] for k in np.argsort(distances, kind="stable")):
        if cluster_of[i] is not cluster_of[j]:
            expected.append(tuple(sorted([cluster_of[i], cluster_of[j]])))
            union = sorted(cluster_of[i] + cluster_of[j])
            for row in union:
                cluster_of[row] = union

    for tree in (linkage_of_points(points, "single"), linkage_of_distances(distances, "single")):
        assert members_of_merges(tree) == expected
        assert_same_tree(tree, plain_linkage(squareform(distances), "single", merges=tree))


@pytest.mark.parametrize("method", METHODS)
def test_costs_that_differ_by_about_the_tie_tolerance_give_a_valid_tree(method):
    points = TIED["grid"] + 1e-13 * normal(324, 2)

    for tree in (linkage_of_points(points, method), linkage_of_distances(pdist(points), method)):
        assert hierarchy.is_valid_linkage(tree)
        assert tree[-1, 3] == 324
        assert method in ("centroid", "median") or hierarchy.is_monotonic(tree)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    ("metric", "p"),
    [(name, None) for name in ("euclidean", "sqeuclidean", "cityblock", "chebyshev", "correlation")]
    + [("minkowski", p) for p in (0.5, 1, 1.5, 2, 2.7, 3, 40, np.inf)],
)
def test_distances_are_scipys(metric, p, weighted):
    points = normal(75, 7)
    weights = np.array([1, 0.2, 0, 3, 1.5, 9, 1]) if weighted else None
    distances = pdist(points, metric, **({"p": p} if p else {}), **({"w": weights} if weighted else {}))

    for method in ("single", "average"):
        tree = linkage_of_points(points, method, metric, variable_weights=weights, p=p)
        assert_same_tree(tree, hierarchy.linkage(distances, method))


def test_hamming_is_the_weighted_share_of_disagreements():
    points, weights = np.random.default_rng(0).integers(3, size=(60, 6)), np.arange(1.0, 7)
    expected = plain_linkage(squareform(pdist(points, "hamming", w=weights)), "average")

    assert_same_tree(linkage_of_points(points, "average", "hamming", variable_weights=weights), expected)


@pytest.mark.parametrize(("p", "r"), [(3, 1), (2, 1), (1.3, 4.1)])
def test_the_exponents_of_the_power_distance_are_independent(p, r):
    points = normal(40, 4)
    expected = hierarchy.linkage(pdist(points, "minkowski", p=p) ** (p / r), "average")

    assert_same_tree(linkage_of_points(points, "average", "minkowski", p=p, r=r), expected)


def test_a_large_exponent_does_not_make_small_distances_vanish():
    tree = linkage_of_points([[0, 0], [1e-3, 1e-4]], "single", "minkowski", p=500)

    assert tree[0, 2] == pytest.approx(1e-3, rel=1e-12)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_heights_scale_with_data_whose_squares_are_out_of_range(method, scale):
    points = normal(300, 2)
    expected = hierarchy.linkage(points, method) * [1, 1, scale, 1]

    assert_same_tree(linkage_of_points(points * scale, method), expected)
    assert_same_tree(linkage_of_distances(pdist(points) * scale, method), expected)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("given", [False, True], ids=["observations", "distances"])
def test_massless_rows_join_their_nearest_row_and_change_nothing(method, given):
    points = normal(700, 3)
    masses = np.random.default_rng(1).integers(4, size=700)
    present, absent = np.flatnonzero(masses), np.flatnonzero(masses == 0)

    if given:
        tree = linkage_of_distances(pdist(points), method, masses)
    else:
        tree = linkage_of_points(points, method, masses=masses)

    without = linkage_of_points(points[present], method, masses=masses[present])
    heights = squareform(hierarchy.cophenet(tree))
    np.testing.assert_allclose(
        squareform(heights[np.ix_(present, present)]), hierarchy.cophenet(without), rtol=1e-10
    )
    hosts = present[cdist(points[absent], points[present]).argmin(axis=1)]
    assert not heights[absent, hosts].any()


def test_one_row_with_mass_takes_in_all_the_others():
    tree = linkage_of_points([[0], [5], [7]], masses=[0, 2, 0])

    assert tree.tolist() == [[0, 1, 0, 2], [2, 3, 0, 3]]


@pytest.mark.parametrize(
    ("points", "method"),
    [
        (normal(9000, 4), "ward"),
        (normal(9000, 4).round(), "ward"),
        (normal(3000, 9), "median"),
        (normal(1200, 9), "average"),
    ],
    ids=["untied", "tied", "inverting", "table"],
)
def test_threads_change_no_bit(points, method):
    np.testing.assert_array_equal(
        linkage_of_points(points, method, n_jobs=3), linkage_of_points(points, method, n_jobs=1)
    )


def test_gains_of_a_large_tree_add_up_to_the_inertia():
    points = normal(60_000, 3)
    masses = np.random.default_rng(1).lognormal(size=60_000)
    inertia = masses @ ((points - np.average(points, axis=0, weights=masses)) ** 2).sum(axis=1)

    tree = linkage_of_points(points, masses=masses)

    assert (tree[:, 2] ** 2).sum() / 2 == pytest.approx(inertia, rel=1e-12)
    assert hierarchy.is_monotonic(tree)


THREE = [[0.0, 1], [2, 5], [3, 3]]


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        (([[0, np.nan], [1, 2]],), {}, "finite"),
        (([[0, np.inf], [1, 2]],), {"variable_weights": [1, 0]}, "finite"),
        ((np.empty((0, 2)),), {}, "at least 2 rows"),
        (([[1, 2]],), {}, "at least 2 rows"),
        ((np.empty((3, 0)),), {}, "at least one"),
        (([1, 2, 3],), {}, "2-dimensional"),
        ((THREE,), {"masses": [1, 1]}, "3 entries"),
        ((THREE,), {"masses": [1, -1, 1]}, "not negative"),
        ((THREE,), {"masses": [1, np.nan, 1]}, "finite"),
        ((THREE,), {"masses": [0, 0, 0]}, "at least one"),
        ((THREE,), {"masses": [1e-200, 1, 1]}, "orders of magnitude"),
        ((THREE,), {"variable_weights": [1, -1]}, "not negative"),
        ((THREE, "average", "correlation"), {}, "constant row"),
        ((THREE, "average", "minkowski"), {"p": 0}, "positive"),
        ((THREE, "average", "minkowski"), {"p": 3, "r": 1e-3}, "too large"),
        (([[-1e308], [1e308]], "single"), {}, "too large"),
        (([[-1e308], [1e308]], "single", "cityblock"), {}, "too large"),
        (([[-1e308], [1e308]], "single", "minkowski"), {"p": 2.7}, "too large"),
        (([[-1e308, 1e308], [0, 1]], "single", "correlation"), {}, "too large"),
    ],
)
def test_bad_points_are_refused(arguments, options, message):
    with pytest.raises(ValueError, match=message):
        linkage_of_points(*arguments, **options)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("value", [np.nan, np.inf, -1e-300])
@pytest.mark.parametrize("place", [0, 30, 65])
def test_a_bad_distance_is_refused_wherever_it_is(method, value, place):
    distances = pdist(normal(12, 2))
    distances[place] = value

    with pytest.raises(ValueError, match="negative, missing"):
        linkage_of_distances(distances, method)


@pytest.mark.parametrize("distances", [[], [[0]], np.empty((0, 0)), [1, 2], np.ones((2, 3)), 1.0])
def test_distances_of_a_wrong_shape_are_refused(distances):
    with pytest.raises(ValueError, match=r"rows|shape"):
        linkage_of_distances(distances)


@pytest.mark.parametrize("method", GEOMETRIC)
def test_distances_that_are_not_euclidean_give_real_heights(method):
    distances = np.exp(5 * normal(200 * 199 // 2))

    assert_same_tree(linkage_of_distances(distances, method), plain_linkage(squareform(distances), method))


@pytest.mark.parametrize("nested", [False, True])
@pytest.mark.parametrize(
    ("codes", "weights"),
    [
        ([[0], [-1]], None),
        ([[0], [2**62]], None),
        ([[0], [0.5]], None),
        ([[0]], None),
        (np.empty((2, 0)), None),
        (np.empty((0, 2)), None),
        ([[0], [1]], [np.nan]),
        ([[0], [1]], [0]),
        ([[0], [1]], [1, 1]),
    ],
)
def test_bad_codes_are_refused(codes, weights, nested):
    with pytest.raises(ValueError, match=r"must|at least"):
        linkage_of_codes(codes, weights, nested=nested)
