import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2_contingency

import inercia as ia

pytestmark = pytest.mark.filterwarnings("ignore:.*makes .* of:inercia.InerciaWarning")


def chi_square(table):
    return chi2_contingency(table, correction=False).statistic


@pytest.mark.parametrize("side", ["rows", "columns"])
def test_the_inertia_between_clusters_is_that_of_the_merged_table(drugs, side):
    ca = ia.CA(2).fit(drugs)

    tree = ca.cluster(4, of=side)

    total = drugs.to_numpy().sum()
    merged = [chi_square(tree.merged_table(k)) / total for k in tree.levels_.index]
    np.testing.assert_allclose(tree.levels_["between"], merged, atol=1e-13)
    np.testing.assert_allclose(tree.levels_["between"] + tree.levels_["within"], ca.total_inertia_)
    assert tree.merged_table().shape == ((4, 15) if side == "rows" else (22, 4))
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(tree)).predict(drugs * 3), tree.labels_)


def test_the_kept_axes_hold_their_own_inertia_and_all_axes_the_full_tree(drugs):
    ca = ia.CA(2).fit(drugs)

    plane, whole = ca.cluster(3, space="axes"), ia.CA(None).fit(drugs).cluster(3, space="axes")

    assert plane.total_inertia_ == pytest.approx(ca.eigenvalues_.sum())
    np.testing.assert_allclose(whole.linkage_, ca.cluster(3).linkage_)
    np.testing.assert_array_equal(plane.predict(drugs), plane.labels_)


def test_a_sparse_table_is_cut_at_a_simulated_point_with_its_seed(patients, caith):
    ca = ia.CA().fit(patients)

    cut = ca.cluster().significance_

    assert cut.method == "simulated"
    assert ca.cluster(random_state=cut.seed, n_jobs=1).significance_ == cut
    assert ia.CA().fit(caith).cluster().significance_.threshold == ia.wishart_point(4, 5)


def test_a_loss_that_ties_with_the_simulated_point_is_not_significant():
    # One in ten such tables is this extreme, so the 5% point is the observed chi-square itself.
    with pytest.warns(ia.InerciaWarning, match="block"):
        ca = ia.CA().fit([[3, 0], [0, 3]])

    with pytest.warns(ia.InerciaWarning, match="No two groups differ"):
        assert ca.cluster(random_state=0).n_clusters_ == 1
    assert ca.cluster(alpha=0.2, random_state=0).n_clusters_ == 2


def test_rows_in_rare_columns_must_differ_on_their_own_margins():
    table = [[500, 500, 0, 0], [510, 490, 0, 0], [0, 0, 30, 20], [0, 0, 20, 30]]
    with pytest.warns(ia.InerciaWarning, match="block"):
        ca = ia.CA().fit(table)

    confirmed, plain = ca.cluster(cut="wishart"), ca.cluster(cut="wishart", confirm=False)

    assert (confirmed.labels_.tolist(), plain.labels_.tolist()) == ([0, 0, 1, 1], [0, 0, 1, 2])
    assert "1 fail on their own margins" in repr(confirmed)


def test_fractions_are_clustered_with_no_significance_claimed(caith):
    ca = ia.CA().fit(caith / 7)

    tree = ca.cluster()

    np.testing.assert_allclose(tree.linkage_, ia.CA().fit(caith).cluster().linkage_)
    assert tree.significance_ is None
    assert "claims no significance" in repr(tree)
    assert tree.stability(4).unit == "rows"
    with pytest.raises(ValueError, match=r"whole counts.*elbow"):
        ca.cluster(cut="wishart")


@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
@pytest.mark.parametrize(
    ("table", "count"),
    [([[10, 5, 1], [2, 6, 9]], 2), ([[1, 2, 3], [3, 6, 9], [7, 14, 21]], 1), ([[0.1, 0.2], [0.3, 0.6]], 1)],
    ids=["two rows", "proportional", "proportional fractions"],
)
def test_the_smallest_and_flattest_tables_work_throughout(table, count):
    tree = ia.CA().fit(table).cluster(random_state=0)

    assert tree.n_clusters_ == count
    assert "nan" not in f"{tree!r} {tree.describe()!r} {tree.stability(4)!r} {tree.suggestion_!r}".lower()
    tree.plot().figure.canvas.draw()


def test_the_tables_own_columns_are_described_as_profiles(caith):
    ca = ia.CA().fit(caith)
    tree, data = ca.cluster(2), caith.assign(rank=range(4))

    description = tree.describe(data)

    merged = tree.merged_table()
    np.testing.assert_allclose(description.means.loc[caith.columns].T, merged.div(merged.sum(axis=1), axis=0))
    assert description.pvalues.index.tolist() == ca.describe(data).pvalues.index.tolist() == ["rank"]
    pd.testing.assert_frame_equal(tree.describe().means, description.means.drop("rank"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"of": "row"}, "of='row'"),
        ({"space": "plane"}, "space="),
        ({"cut": "gap"}, "cut="),
        ({"cut": "wishart", "unit": "rows"}, "independent counts"),
        ({"cut": "simulated", "n_resamples": 9}, "n_resamples=20"),
        ({"alpha": 5}, "alpha"),
        ({"n_clusters": 5}, "only 4 rows"),
    ],
)
def test_bad_options_are_named(caith, options, message):
    with pytest.raises(ValueError, match=message):
        ia.CA().fit(caith).cluster(**options)


@pytest.mark.parametrize("of", ["rows", "columns"])
def test_the_centres_of_a_table_are_the_profiles_of_its_merged_lines(caith, of):
    tree = ia.CA().fit(caith).cluster(2, of=of)

    merged = (caith if of == "rows" else caith.T).groupby(tree.labels_).sum()
    np.testing.assert_allclose(tree.centres_, merged.div(merged.sum(axis=1), axis=0))
    assert tree.centres_.columns.equals(merged.columns)


def test_a_table_with_no_significant_split_says_how_to_divide_it_anyway():
    ca = ia.CA().fit([[20, 21, 19], [22, 20, 18], [17, 20, 25]])

    with pytest.warns(ia.InerciaWarning, match="No two groups differ.*n_clusters=2"):
        assert ca.cluster().n_clusters_ == 1
    assert ca.cluster(2).labels_.tolist() == [0, 0, 1]
