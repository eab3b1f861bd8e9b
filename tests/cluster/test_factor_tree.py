import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from scipy.cluster import hierarchy
from scipy.spatial.distance import cdist, pdist

import inercia as ia
from study import clusters as study

from .samples import GivenAxes, blobs, within

LOOSE, _ = blobs([60, 50, 40], apart=2.5)


@pytest.mark.parametrize("sizes", [[30, 30], [60, 40, 30], [50] * 5], ids=len)
def test_the_suggested_cut_finds_clear_groups(sizes):
    data, truth = blobs(sizes, variables=5)

    tree = GivenAxes().fit(data).cluster()

    np.testing.assert_array_equal(tree.labels_, truth)
    assert f"support {len(sizes)} clusters" in repr(tree)
    assert tree.suggestion_.elbow == len(sizes)
    from_distances = ia.HierarchicalClustering(None).fit(pdist(data)).suggestion_
    np.testing.assert_allclose(from_distances.splits["pvalue"], tree.suggestion_.splits["pvalue"])


@pytest.mark.parametrize(
    "points", [blobs([500])[0], LOOSE[:2], LOOSE * 0 + 1], ids=["normal", "two", "alike"]
)
def test_one_cloud_supports_no_clusters_and_says_so(points):
    with pytest.warns(ia.InerciaWarning, match="support no clusters.*n_clusters"):
        tree = ia.HierarchicalClustering(None).fit(points)

    assert tree.n_clusters_ == 1
    assert not tree.labels_.any()


@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
@pytest.mark.parametrize(
    ("test", "population", "low", "high"),
    [
        ("Suggested clusters", "uniform, 300 x 5", 0, 0.1),
        ("Suggested clusters", "normal, 60 x 30", 0, 0.1),
        ("Suggested clusters", "900 people, 4 independent questions", 0, 0.1),
        ("Suggested clusters", "clusters of [25, 25], 6 sd apart", 0.85, 1),
        ("Suggested clusters", "300 people in 2 classes, 10 questions", 0.85, 1),
        ("Table cut", "30 x 12 with rare lines, n = 300", 0, 0.1),
        ("Table cut, within a group", "a small group in its own columns", 0, 0.1),
        ("Table cut", "three groups, sparse", 0.85, 1),
        ("Chi-square test", "300 people, log-normal weights", 0, 0.15),
    ],
)
def test_a_small_part_of_the_study(test, population, low, high):
    (case,) = (case for case in study.cases() if case[:2] == (test, population))

    assert low <= study.hit_rate(case, 60) <= high


def test_the_tree_is_wards_on_the_axes_and_its_gains_add_up_to_their_inertia():
    model = GivenAxes().fit(LOOSE)

    tree = model.cluster(3)

    np.testing.assert_allclose(tree.inertia_gains_, hierarchy.ward(LOOSE)[:, 2] ** 2 / 2 / len(LOOSE))
    assert tree.total_inertia_ == pytest.approx(model.eigenvalues_.sum())
    np.testing.assert_allclose(tree.centres_, model.rows_.coordinates.groupby(tree.labels_).mean())


def test_consolidation_lowers_the_inertia_and_counts_the_rows_that_it_moved():
    copies = np.arange(len(LOOSE)) % 3 + 1

    tree = GivenAxes().fit(LOOSE, copies).cluster(3, consolidate=True)

    points, cut = LOOSE.to_numpy(), tree.cut(3)
    assert within(points, tree.labels_, copies) < within(points, cut, copies)
    assert 0 < tree.n_moved_ == len(cut) - pd.crosstab(cut, tree.labels_).max().sum()
    assert f"moved {tree.n_moved_} of" in repr(tree)
    assert pd.unique(tree.labels_).tolist() == [0, 1, 2]
    assert tree.describe(LOOSE).sizes.sum() == copies.sum()


@pytest.mark.parametrize("consolidate", [False, True])
def test_fitted_rows_are_predicted_in_their_own_clusters_even_after_a_new_fit(consolidate):
    model = GivenAxes().fit(LOOSE)
    tree = model.cluster(4, consolidate=consolidate)
    model.fit(LOOSE + 5)

    for copy in (tree, pickle.loads(pickle.dumps(tree))):
        np.testing.assert_array_equal(copy.predict(LOOSE + 1e-9), tree.labels_)


def test_kmeans_finds_the_clusters_of_scikit_learn():
    ours = ia.KMeans(3, tol=0, random_state=3).fit(LOOSE)

    theirs = sklearn.cluster.KMeans(3, n_init=10, tol=0, random_state=3).fit(LOOSE)
    labels, order = pd.factorize(theirs.labels_)
    np.testing.assert_array_equal(ours.labels_, labels)
    np.testing.assert_allclose(ours.centres_, theirs.cluster_centers_[order])
    assert ours.inertia_ == pytest.approx(theirs.inertia_)
    np.testing.assert_array_equal(ours.predict(LOOSE[["x2", "x0", "x1"]]), labels)
    with pytest.raises(ValueError, match="'x1' is missing"):
        ours.predict(LOOSE[["x0", "x2"]])


@pytest.mark.parametrize(
    ("rows", "variables", "count", "tol"), [(33, 1, 2, 0), (500, 7, 9, 0), (3000, 20, 4, 1e-2)]
)
def test_kmeans_from_given_centres_takes_the_steps_of_scikit_learn(rows, variables, count, tol):
    rng = np.random.default_rng(0)
    points, copies = rng.normal(size=(rows, variables)), rng.integers(1, 4, rows)
    start = np.vstack([points[: count - 1], np.full(variables, 50)])  # The last one starts empty.

    ours = ia.KMeans(count, init=start, tol=tol).fit(points, frequency=copies)

    theirs = sklearn.cluster.KMeans(count, init=start, tol=tol).fit(points, sample_weight=copies)
    np.testing.assert_array_equal(ours.labels_, theirs.labels_)
    np.testing.assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-12)


@pytest.mark.parametrize("init", ["k-means++", "random"])
def test_kmeans_starts_are_as_good_as_those_of_scikit_learn(init):
    points = blobs([40] * 8, apart=6, variables=8)[0].to_numpy()

    ours, theirs = (
        np.array(
            [kind(8, init=init, n_init=1, random_state=seed).fit(points).inertia_ for seed in range(100)]
        )
        for kind in (ia.KMeans, sklearn.cluster.KMeans)
    )

    assert ours.min() == pytest.approx(theirs.min())
    assert ours.mean() == pytest.approx(theirs.mean(), abs=0.5 * theirs.std())  # 3.5 standard errors.


def test_kmeans_records_its_seed_and_predicts_far_from_the_origin():
    model = ia.KMeans(6, n_init=1).fit(LOOSE + 1e9)

    again = ia.KMeans(6, n_init=1, random_state=model.seed_).fit(LOOSE + 1e9)

    np.testing.assert_array_equal(again.labels_, model.labels_)
    np.testing.assert_array_equal(model.predict(LOOSE + 1e9), model.labels_)


def test_kmeans_says_when_rows_are_too_alike():
    with pytest.warns(ia.InerciaWarning, match="Only 2 of the 3"):
        model = ia.KMeans(3, random_state=0).fit([[0], [0], [5], [5]])

    assert model.centres_.to_numpy().tolist() == [[0], [5]]


@pytest.mark.parametrize("scale", [1, 3, 1000])
def test_rows_near_or_far_from_a_large_cloud_get_the_cluster_of_the_nearest_row(scale):
    data, _ = blobs([3000, 2000, 1000], apart=3)
    tree = GivenAxes().fit(data).cluster(4)
    new = scale * blobs([2000], apart=0, seed=1)[0]

    np.testing.assert_array_equal(tree.predict(new), tree.labels_[cdist(new, data).argmin(axis=1)])
    assert tree.predict(new[:0]).shape == (0,)


def test_the_warning_of_one_cloud_gives_the_call_that_divides_it():
    with pytest.warns(ia.InerciaWarning, match="pass n_clusters=2 "):
        GivenAxes().fit(pd.DataFrame({"x": np.arange(64.0)})).cluster()
