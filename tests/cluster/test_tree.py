import numpy as np
import pandas as pd
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

import inercia as ia
from inercia import kernels

from .samples import blobs, within

METHODS = ["ward", "single", "complete", "average", "weighted", "centroid", "median"]
DATA, TRUTH = blobs([12, 10, 8])
COPIES = np.random.default_rng(1).integers(1, 4, len(DATA))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("form", ["points", "condensed", "square"])
def test_gains_are_the_rises_in_the_inertia_within_clusters(method, form):
    X = {"points": DATA, "condensed": pdist(DATA), "square": squareform(pdist(DATA))}[form]
    metric = "precomputed" if form == "square" else "euclidean"

    tree = ia.HierarchicalClustering(3, method=method, metric=metric).fit(X, frequency=COPIES)

    inertias = [within(DATA.to_numpy(), tree.cut(k), COPIES) for k in range(len(DATA), 0, -1)]
    np.testing.assert_allclose(tree.inertia_gains_, np.diff(inertias), rtol=1e-9)
    np.testing.assert_allclose(tree.levels_["within"], inertias[::-1], atol=1e-9)
    np.testing.assert_allclose(tree.levels_["between"], inertias[-1] - np.array(inertias[::-1]), atol=1e-9)
    np.testing.assert_array_equal(tree.labels_, TRUTH)


@pytest.mark.parametrize("metric", ["cityblock", "chebyshev", "minkowski", "hamming", "correlation"])
def test_a_metric_gives_the_results_of_its_distances(metric):
    points, w = np.round(DATA * 3).assign(extra=np.arange(30.0) % 7), [1, 2, 0.5, 1]
    options = {"p": 3} if metric == "minkowski" else {}
    distances = pdist(points, metric, w=w, **options)
    given = ia.HierarchicalClustering(3, method="complete").fit(distances)

    tree = ia.HierarchicalClustering(3, method="complete", metric=metric, variable_weights=w, **options).fit(
        points
    )

    np.testing.assert_allclose(tree.linkage_, given.linkage_, atol=1e-12)
    np.testing.assert_allclose(tree.inertia_gains_, given.inertia_gains_, atol=1e-9)
    assert tree.total_inertia_ == pytest.approx(np.sum(distances**2) / len(points))


def test_variable_weights_stretch_the_variables():
    weighted = ia.HierarchicalClustering(method="average", variable_weights={"x2": 9, "x0": 1, "x1": 4})
    stretched = ia.HierarchicalClustering(method="average").fit(DATA * [1, 2, 3])

    np.testing.assert_allclose(weighted.fit(DATA).inertia_gains_, stretched.inertia_gains_)


def test_every_cut_is_scipys_numbered_by_first_appearance():
    tree = ia.HierarchicalClustering().fit(DATA)

    for k in range(1, len(DATA)):
        theirs = hierarchy.fcluster(hierarchy.linkage(DATA, "ward"), k, "maxclust")
        np.testing.assert_array_equal(tree.cut(k), pd.factorize(theirs)[0])


@pytest.mark.parametrize("method", METHODS)
def test_tied_heights_still_give_exactly_k_clusters(method):
    tree = ia.HierarchicalClustering(3, method=method).fit([[0], [1], [10], [11]])
    alike = ia.HierarchicalClustering(method=method).fit(np.ones((6, 2)))

    assert tree.labels_.tolist() == [0, 0, 1, 2]
    assert [len(set(alike.cut(k))) for k in range(1, 7)] == [1, 2, 3, 4, 5, 6]
    assert not alike.levels_.to_numpy().any()


def test_a_chain_of_a_million_leaves_is_cut_without_recursion():
    n = 1_000_000
    chain = np.column_stack([np.r_[0, np.arange(n, 2 * n - 2)], np.arange(1, n), np.ones((n - 1, 2))])

    assert np.bincount(kernels.cut_tree(chain, 3)).tolist() == [n - 2, 1, 1]


@pytest.mark.parametrize("pair", [(0, 3), (0, 1), (2, 5), (-1, 2), (np.nan, 2), (2.5, 3)])
def test_a_broken_linkage_matrix_is_refused(pair):
    with pytest.raises(ValueError, match="cluster"):
        kernels.cut_tree([[0, 1, 1, 2], [*pair, 2, 3]], 2)


def test_frequencies_equal_repeated_rows():
    repeated = ia.HierarchicalClustering(None).fit(DATA.to_numpy().repeat(COPIES, axis=0))

    tree = ia.HierarchicalClustering(None).fit(DATA, frequency=COPIES)

    np.testing.assert_allclose(tree.inertia_gains_, repeated.inertia_gains_[1 - len(DATA) :])
    np.testing.assert_array_equal(tree.labels_.repeat(COPIES), repeated.labels_)
    pd.testing.assert_frame_equal(tree.suggestion_.splits, repeated.suggestion_.splits)


def test_sampling_weights_have_no_scale_and_zero_has_no_influence():
    outlier = pd.concat([DATA, pd.DataFrame(1e3, ["far"], DATA.columns)])
    tree = ia.HierarchicalClustering(3).fit(DATA, sample_weight=COPIES)

    scaled = ia.HierarchicalClustering(3).fit(outlier, sample_weight=np.append(1000 * COPIES, 0))

    np.testing.assert_allclose(scaled.inertia_gains_, [0, *tree.inertia_gains_])
    pd.testing.assert_frame_equal(scaled.describe(outlier).v_tests, tree.describe(DATA).v_tests)
    assert "far" not in set(scaled.describe(outlier).distinctive()["row"])


@pytest.mark.parametrize("scale", [1e-100, 1e100])
def test_the_suggestion_does_not_depend_on_the_unit(scale):
    plain, scaled = (ia.HierarchicalClustering(1).fit(X).suggestion_.splits for X in (DATA, DATA * scale))

    np.testing.assert_allclose(scaled["pvalue"], plain["pvalue"])


def test_an_inertia_that_overflows_is_refused():
    for model in (ia.HierarchicalClustering(None), ia.KMeans(2)):
        with pytest.raises(ValueError, match="Rescale"):
            model.fit(DATA * 1e200)


def test_square_distances_as_observations_name_the_option():
    for model in (ia.HierarchicalClustering(), ia.KMeans(2)):
        with pytest.warns(ia.InerciaWarning, match='metric="precomputed"'):
            model.fit(squareform(pdist(DATA)))


@pytest.mark.parametrize("estimator", [ia.HierarchicalClustering, ia.KMeans])
@pytest.mark.parametrize(
    ("count", "change", "message"),
    [
        (31, {}, "only 30 rows"),
        (0, {}, "n_clusters must be"),
        (2, {"X": DATA.replace(DATA.iloc[4, 1], np.nan)}, "row 'r4', column 'x1' is missing"),
        (2, {"X": DATA.assign(town="a")}, "'town'"),
        (2, {"X": DATA[:1]}, "at least 2 rows"),
        (2, {"frequency": COPIES / 7}, "row 'r0'.*sample_weight"),
        (2, {"sample_weight": -COPIES}, "negative.*row 'r0'"),
        (2, {"sample_weight": np.eye(30)[0], "frequency": np.eye(30)[1]}, "No row has both"),
    ],
)
def test_bad_input_is_named(estimator, count, change, message):
    with pytest.raises(ValueError, match=message):
        estimator(count).fit(**{"X": DATA, **change})


@pytest.mark.parametrize(
    ("value", "mass"), [(np.inf, 1), (1, np.nan), (1, np.inf), (1, -1), (np.nan, 1), (1e200, 1)]
)
def test_the_kernels_of_a_tree_refuse_what_would_give_nan(value, mass):
    tree, masses = [[0, 1, 1, 2]], [mass, 2]
    calls = [
        lambda: kernels.gains_of_points(tree, [[value], [0]], masses),
        lambda: kernels.gains_of_distances(tree, [value], masses),
        lambda: kernels.squares_to_groups([value], masses, [0, 0], 1),
    ]
    # These sums take NaN for a missing value, and scale a large one.
    if value in (1, np.inf):
        calls.append(lambda: kernels.group_sums([value, 0], [0, 0], 1, [1, 1], masses))

    for call in calls:
        with pytest.raises(ValueError, match="finite"):
            call()
