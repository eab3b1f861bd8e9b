import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import pdist
from sklearn.exceptions import NotFittedError

import inercia as ia

from .pictures import key

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


def band(ax):
    return np.array([(bar.get_y(), bar.get_y() + bar.get_height()) for bar in ax.containers[1]])


def test_the_scree_has_every_eigenvalue_with_its_interval_and_null_band(patients):
    ca = ia.CA(3).fit(patients)
    boot, test = ca.bootstrap(199, random_state=0), ca.test(199, n_axes=2, random_state=0)

    ax = ca.plot_scree(bootstrap=boot, test=test)

    np.testing.assert_array_equal(ax.containers[0].datavalues, ca.spectrum())
    np.testing.assert_array_equal(
        np.array(ax.collections[-1].get_segments())[..., 1], boot.intervals[["lower", "upper"]]
    )
    np.testing.assert_allclose(band(ax), [np.sort(axis.null)[[9, -10]] for axis in test.by_axis])
    assert ax.texts[0].get_text() == "73.4%"
    assert len(ca.plot_scree(2, bootstrap=boot, test=test).containers[0]) == 2


@pytest.mark.parametrize("method", ["indicator", "burt", "adjusted"])
def test_the_band_of_an_mca_is_where_the_first_eigenvalue_of_shuffled_answers_lies(answers, method):
    rng, few = np.random.default_rng(0), answers.iloc[:, :5].apply(lambda column: column.cat.codes).to_numpy()
    mca = ia.MCA(2, method).fit(few)

    ax = mca.plot_scree(test=mca.test(999, n_axes=1, random_state=0))

    shuffled = np.array(
        [ia.MCA(1, method).fit(rng.permuted(few, axis=0)).eigenvalues_[0] for _ in range(100)]
    )
    low, high = band(ax)[0]
    assert 0.8 < np.mean((low < shuffled) & (shuffled < high)) < 0.98


@pytest.mark.parametrize("case", ["rows", "canonical", "weighted", "survey"])
def test_an_axis_rises_above_its_band_just_if_its_own_test_is_significant(case, drugs, answers, mca):
    rng = np.random.default_rng(0)
    model = {
        "rows": lambda: ia.CA().fit(drugs),
        "canonical": lambda: ia.CanonicalCA().fit(
            drugs, ia.CA().fit(drugs).transform(drugs) + rng.normal(size=(22, 5)) / 6
        ),
        "weighted": lambda: ia.CA().fit(
            ia.crosstab(answers, *mca.eta2_["Dim1"].nlargest(2).index, sample_weight=rng.uniform(1, 3, 400))
        ),
        "survey": lambda: mca,
    }[case]()
    test = model.test(199, n_axes=4, random_state=0, **{"unit": "rows"} if case == "rows" else {})

    ax = model.plot_scree(test=test, bootstrap=model.bootstrap(49, random_state=0))

    significant = [axis.pvalue <= 0.05 for axis in test.by_axis]
    assert list(test.eigenvalues > band(ax)[:, 1]) == significant
    assert set(significant) == {True, False}


def test_contribution_bars_are_the_largest_with_their_side_and_interval(drugs):
    ca = ia.CA().fit(drugs)
    boot = ca.bootstrap(99, random_state=0)

    ax = ca.plot_contributions(2, of="rows", top=6, bootstrap=boot)

    largest = ca.rows_.contributions["Dim2"].nlargest(6)
    assert [text.get_text() for text in ax.texts] == list(largest.index)
    np.testing.assert_allclose(ax.containers[0].datavalues, largest)
    intervals = boot.contribution_intervals().xs("Dim2", level="axis").loc[largest.index, ["lower", "upper"]]
    np.testing.assert_array_equal(np.array(ax.collections[0].get_segments())[..., 0], intervals)
    positive = ax.get_legend().get_patches()[0].get_facecolor()
    assert [bar.get_facecolor() == positive for bar in ax.containers[0]] == list(
        ca.rows_.coordinates.loc[largest.index, "Dim2"] > 0
    )
    assert ca.plot_contributions((1, 2)).containers[0].datavalues.sum() == pytest.approx(1)


def heat(ax):
    rows = [text.get_text() for text in ax.texts if hasattr(text, "xy")]
    return pd.DataFrame(
        ax.collections[0].get_array(), rows, [text.get_text() for text in ax.get_xticklabels()]
    )


def test_the_heat_map_shows_the_residuals_along_the_first_axis(caith):
    ca, test = ia.CA().fit(caith), ia.independence_test(caith)
    rows, columns = (cloud.coordinates["Dim1"].sort_values().index for cloud in (ca.rows_, ca.columns_))
    tabulated = {"pearson": test.residuals, "adjusted": test.adjusted_residuals, "rates": ca.liaison_rates_}
    for values, frame in tabulated.items():
        pd.testing.assert_frame_equal(
            heat(ca.plot_residuals(values)), frame.loc[rows, columns], check_names=False
        )
    pd.testing.assert_frame_equal(heat(test.plot_residuals()), test.residuals, check_names=False)


def test_the_heat_map_of_a_sparse_table_or_a_subset_keeps_the_whole_tables_margins(drugs):
    whole = ia.independence_test(drugs, "pearson").residuals
    ca, subset = ia.CA().fit(sparse.csr_array(drugs)), ia.CA(subset_rows=["hta", "dm", "asma"]).fit(drugs)

    ax = ca.plot_residuals(top=3, order="table")

    lines = (np.sort((whole**2).sum(axis=axis).to_numpy().argsort()[-3:]) for axis in (1, 0))
    np.testing.assert_allclose(heat(ax), whole.iloc[*lines])
    assert ax.get_title("left").replace("\n", " ") == "3 of 22 rows, 3 of 15 columns"
    part = heat(subset.plot_residuals())
    assert set(part.index) == {"hta", "dm", "asma"}
    np.testing.assert_allclose(part, whole.loc[part.index, part.columns])


def area(stairs):
    heights, edges, _ = stairs.get_data()
    return heights @ np.diff(edges)


def test_the_tail_of_a_null_distribution_is_the_p_value(patients):
    test = ia.CA().fit(patients).test(499, random_state=0)

    ax = test.plot(2)

    assert area(ax.patches[0]) == pytest.approx(1)
    assert (499 * area(ax.patches[1]) + 1) / 500 == pytest.approx(test.by_axis[1].pvalue)
    assert ax.lines[0].get_xdata()[0] == test.eigenvalues[1]
    assert "off the scale" in test.plot().texts[0].get_text()
    with pytest.raises(ValueError, match="n_axes=3"):
        test.plot(3)


def test_a_test_of_independence_draws_the_law_that_it_used():
    table = [[20, 30, 25], [30, 22, 20], [9, 12, 15]]
    law, drawn = ia.independence_test(table), ia.independence_test(table, "monte_carlo", random_state=0)

    x, y = law.plot().collections[1].get_paths()[0].vertices.T

    assert x.min() == law.statistic
    np.testing.assert_allclose(y[y > 0], stats.chi2.pdf(x[y > 0], 4))
    assert area(drawn.plot().patches[1]) == pytest.approx(drawn.pvalue, abs=1e-4)
    with pytest.raises(ValueError, match="monte_carlo"):
        ia.independence_test(table, "exact").plot()


def test_a_null_of_one_value_is_drawn():
    ax = ia.independence_test([[1, 0], [0, 1]], random_state=0).plot()
    assert area(ax.patches[1]) == pytest.approx(1)


def test_the_replicates_of_eigenvalues_are_drawn_beside_the_samples(caith):
    ca = ia.CA().fit(caith)
    boot = ca.bootstrap(99, random_state=0)
    ax = boot.plot(2)
    assert [line.get_xdata()[0] for line in ax.lines] == list(ca.eigenvalues_[:2])
    assert ax.patches[1].get_data().edges[-1] == boot.eigenvalues[:, 1].max()
    assert key(ax) == ["Dim1", "Dim2", "Sample"]


@pytest.mark.parametrize("of", ["rows", "columns"])
def test_distances_in_the_triangle_are_euclidean_and_once_stretched_chi_square(caith, of):
    ca = ia.CA().fit(caith.iloc[:, :3] if of == "rows" else caith.iloc[:3])
    profiles = ca.row_profiles_ if of == "rows" else ca.column_profiles_.T

    plain, stretched = (ca.plot_profiles(of=of, stretched=option) for option in (False, True))

    np.testing.assert_allclose(pdist(plain.collections[3].get_offsets()), pdist(profiles) / np.sqrt(2))
    chi_square = ca.distances(of).to_numpy()[np.triu_indices(len(profiles), 1)]
    np.testing.assert_allclose(pdist(stretched.collections[3].get_offsets()), chi_square)
    assert plain.get_aspect() == stretched.get_aspect() == 1


@pytest.mark.parametrize("axis", [1, 2])
def test_on_its_optimal_scores_the_means_of_a_table_lie_on_its_two_regression_lines(caith, axis):
    ca = ia.CA().fit(caith)

    ax = ca.plot_optimal_scores(axis)

    cells, row_means, column_means = ax.collections
    (x, y), weights = cells.get_offsets().data.T, np.sqrt(cells.get_sizes())
    slopes = np.polyfit(y, x, 1, w=weights)[0], np.polyfit(x, y, 1, w=weights)[0]
    np.testing.assert_allclose(slopes, np.sqrt(ca.eigenvalues_[axis - 1]))
    np.testing.assert_allclose(
        [ax.lines[0].get_xy2(), ax.lines[1].get_xy2()], [(slopes[0], 1), (1, slopes[1])]
    )
    np.testing.assert_allclose(np.divide(*row_means.get_offsets().data.T), slopes[0])
    np.testing.assert_allclose(np.divide(*column_means.get_offsets().data.T), 1 / slopes[1])


def test_what_cannot_be_drawn_is_refused(caith):
    ca, another = ia.CA().fit(caith), ia.CA().fit(caith + 9)
    refusals = {
        "there are 5": ca.plot_profiles,
        "plain CA": ia.NonSymmetricCA().fit(caith).plot_optimal_scores,
        "test belongs to another fit": lambda: ca.plot_scree(test=another.test(99)),
        "regions belong to another fit": lambda: ca.plot_scree(
            bootstrap=another.bootstrap(99, regions=False)
        ),
        "keep_replicates=True": lambda: ca.plot_scree(test=ca.test(99, keep_replicates=False)),
        "one axis at a time": lambda: ca.plot_contributions((1, 2), bootstrap=ca.bootstrap(99)),
    }
    for message, call in refusals.items():
        with pytest.raises(ValueError, match=message):
            call()


@pytest.mark.parametrize("name", [name for name in dir(ia.CA) if name.startswith("plot")])
def test_no_plot_comes_before_the_fit(name):
    with pytest.raises(NotFittedError):
        getattr(ia.CA(), name)()
