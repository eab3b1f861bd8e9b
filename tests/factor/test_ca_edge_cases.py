import numpy as np
import pandas as pd
import pytest
import scipy.linalg

import inercia as ia
from inercia import InerciaWarning


def test_a_table_with_one_axis_works_throughout():
    ca = ia.CA().fit([[10, 5, 1], [2, 6, 9]])
    boot = ca.bootstrap(999, random_state=0)

    assert ca.eigenvalues_ == pytest.approx([0.357721], abs=5e-7)
    assert "100.0%" in ca.summary()
    assert len(ca.test(random_state=0).axes) == 1
    assert boot.intervals.loc["Dim1", "share_lower"] == 1
    assert boot.rows.contains(ca.rows_.coordinates).all()
    assert not boot.rows.contains([0, 0]).any()
    for shape in ("ellipses", "hulls"):
        assert ca.plot(regions=boot, shape=shape).get_xlabel() == "Dim1 (100.0%)"


@pytest.mark.parametrize(
    "table", [[[1, 2], [2, 4]], np.outer([1, 2, 3], [1, 2, 3]), np.outer([0.1, 0.7, 3], [1 / 3, 7, 2])]
)
def test_proportional_rows_have_no_axes_and_no_nan(table):
    with pytest.warns(InerciaWarning) as warned:
        ca = ia.CA().fit(table)

    assert "no axes" in str(warned[-1].message)
    assert ca.total_inertia_ == 0
    assert np.asarray(ca.rows_.cos2).shape == ca.transform(table).shape == (len(table), 0)
    assert ca.spectrum().size == ca.explained_inertia_.size == 0
    assert not ca.rows_.distances.any()
    assert "no axes" in ca.summary()
    assert ca.test(99, unit="rows").pvalue == 1
    for call in (ca.bootstrap, ca.plot, ca.optimal_scale):
        with pytest.raises(ValueError, match="no axes"):
            call()


def test_a_point_at_the_centre_has_no_direction():
    ca = ia.CA().fit([[30, 10, 7], [10, 30, 7], [3, 3, 1.05]])
    assert ca.rows_.cos2.iloc[2, 0] == 0


def with_totals(table, row="All", column="All"):
    table = table.copy()
    if column is not None:
        table[column] = table.sum(axis=1)
    if row is not None:
        table.loc[row] = table.sum()
    return table


@pytest.mark.parametrize(
    "add",
    [
        with_totals,
        lambda table: with_totals(table, "Grand Total", None),
        lambda table: with_totals(table, None, "TOTAL"),
        lambda table: with_totals(table, "x", "y"),
        lambda table: with_totals(table).to_numpy(),
        lambda table: with_totals(table).iloc[[4, 0, 1, 2, 3]],
        lambda table: pd.concat([table, (table.sum() + 1).to_frame("Total").T]),
    ],
    ids=["both", "row", "column", "unnamed", "array", "first", "rounded"],
)
def test_totals_are_set_aside_with_a_notice(caith, add):
    with pytest.warns(InerciaWarning, match="holds the totals, and was set aside"):
        ca = ia.CA().fit(add(caith))
    np.testing.assert_allclose(ca.rows_.coordinates, ia.CA().fit(caith).rows_.coordinates, atol=1e-12)


def test_totals_of_pandas_crosstab_are_set_aside_in_tests_too():
    answers = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (200, 2)))
    with pytest.warns(InerciaWarning, match="'All'"):
        result = ia.independence_test(pd.crosstab(answers[0], answers[1], margins=True))
    assert result.df == 1


def test_rows_may_have_two_levels_of_labels(caith):
    nested = caith.set_axis(pd.MultiIndex.from_product([["a", "b"], ["x", "y"]]))
    np.testing.assert_allclose(ia.CA().fit(nested).eigenvalues_, ia.CA().fit(caith).eigenvalues_)


def test_totals_of_the_active_lines_alone_are_found(caith):
    table = pd.concat([with_totals(caith, "Total", None), caith[:1].rename({"blue": "extra"})])
    with pytest.warns(InerciaWarning, match="'Total' holds the totals"):
        ca = ia.CA(supplementary_rows=["extra"]).fit(table)
    np.testing.assert_allclose(ca.eigenvalues_, ia.CA().fit(caith).eigenvalues_)


def test_kept_totals_divide_the_eigenvalues_by_four(caith):
    kept = ia.CA(totals="keep").fit(with_totals(caith))
    np.testing.assert_allclose(4 * kept.eigenvalues_, ia.CA().fit(caith).eigenvalues_)


def test_a_doubtful_total_is_named_and_kept(caith):
    with pytest.warns(InerciaWarning, match="row 'everyone' equals the sum"):
        assert len(ia.CA().fit(with_totals(caith, "everyone", None)).rows_) == 5
    with pytest.warns(InerciaWarning, match="column 'Total' is named like a total"):
        assert len(ia.CA().fit(caith.rename(columns={"black": "Total"})).columns_) == 5
    assert not ia.CA().fit(caith.rename(index={"dark": "All"})).notes_


def test_empty_lines_are_set_aside_by_name(caith):
    padded = caith.reindex(index=["none", *caith.index], columns=[*caith.columns, "green"], fill_value=0)
    with pytest.warns(InerciaWarning) as warned:
        ca = ia.CA().fit(padded)

    assert ["'none'" in str(warned[0].message), "'green'" in str(warned[1].message)] == [True, True]
    assert warned[0].filename == __file__
    pd.testing.assert_frame_equal(ca.rows_.coordinates, ia.CA().fit(caith).rows_.coordinates)
    with pytest.warns(InerciaWarning, match="placed at the centre: 'none'"):
        assert not ca.transform(padded).loc["none"].any()


@pytest.mark.parametrize("value", [-1, np.nan, np.inf, -np.inf, None, "12a", 1e308])
@pytest.mark.parametrize("order", "CF")
def test_a_bad_cell_is_named(caith, value, order):
    cells = np.array(caith, float if isinstance(value, float) else object, order=order)
    cells[1, 2] = value
    spoilt = pd.DataFrame(cells, caith.index, caith.columns, copy=False)
    ca = ia.CA().fit(caith)
    for call in (ia.CA().fit, ia.independence_test, ca.transform, ca.project_columns):
        with pytest.raises(ValueError, match="row 'light', column 'medium'"):
            call(spoilt)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([1, 2, 3], "shape"),
        ([[1, 2, 3]], "at least two rows"),
        (np.zeros((3, 3)), "at least two rows"),
        (np.empty((0, 3)), "at least two rows"),
        ([[1j, 2], [3, 4]], "real numbers"),
        (np.ma.masked_equal([[1, 2], [3, 4]], 3), "row 1, column 0 is missing"),
        (pd.DataFrame([[1, 2], [3, 4]], index=["a", "a"]), "More than one row is labelled 'a'"),
        (pd.DataFrame({"name": ["a", "b"], "x": [1, 2], "y": [4, 3]}), "make that column the index"),
    ],
)
def test_what_is_not_a_table_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        ia.CA().fit(table)


@pytest.mark.parametrize("count", [0, -1, 1.5, "2", True])
def test_a_bad_number_of_axes_is_refused(caith, count):
    with pytest.raises(ValueError, match="n_components"):
        ia.CA(count).fit(caith)


def test_a_misspelt_or_absent_label_is_named(caith):
    ca = ia.CA().fit(caith)
    with pytest.raises(ValueError, match=r"'bleu'.*nearest is 'blue'"):
        ia.CA(supplementary_rows=["bleu"]).fit(caith)
    with pytest.raises(ValueError, match=r"'Fair'.*nearest is 'fair'"):
        ca.transform(caith.rename(columns={"fair": "Fair"}))
    with pytest.raises(ValueError, match="column 'red' is missing"):
        ca.transform(caith.drop(columns="red"))
    with pytest.raises(ValueError, match="X has 4 features, but CA is expecting 5"):
        ca.transform(np.ones((1, 4)))


def test_fractions_are_analysed_but_not_resampled_as_counts(caith):
    percentages = 100 * caith / caith.to_numpy().sum()
    ca = ia.CA().fit(percentages)
    for call in (
        ca.test,
        ca.bootstrap,
        ca.delta_regions,
        lambda: ia.independence_test(percentages, "pearson"),
    ):
        with pytest.raises(ValueError, match=r"row 'blue', column 'fair'.*whole counts"):
            call()


def test_blocks_give_eigenvalues_of_one_and_are_named():
    cells = scipy.linalg.block_diag([[5, 1], [2, 6]], [[3, 4], [9, 1]], [[7]])
    with pytest.warns(InerciaWarning, match="3 blocks.*rows 'c', 'd' with columns 'x', 'y'"):
        ca = ia.CA().fit(pd.DataFrame(cells, list("abcde"), list("vwxyz")))
    np.testing.assert_allclose(ca.eigenvalues_[:2], 1)
    assert ca.eigenvalues_[2] < 0.9


def test_a_rare_row_that_makes_an_axis_is_named(caith):
    table = caith.assign(green=[0, 1, 0, 0])
    table.loc["odd"] = [0, 0, 0, 0, 0, 3]
    with pytest.warns(InerciaWarning) as warned:
        ia.CA().fit(table)
    assert "row 'odd'" in str(warned[0].message)
    assert "supplementary_rows" in str(warned[0].message)


def test_cos2_and_shares_do_not_depend_on_the_axes_kept(drugs):
    one, three = ia.CA(1).fit(drugs), ia.CA(3).fit(drugs)
    np.testing.assert_allclose(one.rows_.cos2["Dim1"], three.rows_.cos2["Dim1"])
    assert one.explained_inertia_[0] == pytest.approx(three.explained_inertia_[0])
