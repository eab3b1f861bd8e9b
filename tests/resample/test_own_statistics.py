import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import inercia as ia

from .calls import AGES, TABLE, bits, first_share

Y = np.array([0.1, 0.2, 0.4, 5.1, 5.3, 5.4])


def chi_square(tables):
    expected = tables.sum(2, keepdims=True) * tables.sum(1, keepdims=True) / tables.sum((1, 2), keepdims=True)
    return ((tables - expected) ** 2 / expected).sum(axis=(1, 2))


def rarity(tables):
    return np.vectorize(math.lgamma)(tables + 1).sum(axis=(1, 2))


@pytest.mark.parametrize("order", [[0, 1, 2, 3, 4, 5], [2, 0, 1, 5, 4, 3], [4, 3, 5, 1, 2, 0]])
def test_two_groups_of_three_tie_with_their_mirror_image_in_spite_of_rounding(order):
    y = Y[order]
    by_groups = ia.permutation_test(list("aaabbb"), lambda g: abs((g == "a") @ y / 3 - (g == "b") @ y / 3))
    by_values = ia.permutation_test(y, lambda v: abs(v[:, :3].mean(axis=1) - v[:, 3:].mean(axis=1)))

    assert (by_groups.pvalue, by_groups.n_resamples, by_groups.method) == (2 / 20, 20, "exact")
    assert (by_values.pvalue, by_values.n_resamples) == (2 / 20, 720)


def test_ties_are_found_at_zero_too():
    y = np.array([0.1, 0.2, 0.3, 0.0, 0.1, 0.1])
    signs = [1, 1, -1, -1, 1, -1]
    exact = ia.permutation_test(signs, lambda s: s @ np.rint(10 * y))
    assert ia.permutation_test(signs, lambda s: (s * y).cumsum(axis=1)[:, -1]).pvalue == exact.pvalue


@pytest.mark.parametrize("values", [[1, 2, 3, 4, 5], [3, 1, 1, 2, 3, 1, 2], [7, 7], [1] * 9 + [2]])
def test_an_exact_test_lists_each_distinct_order_once(values):
    digits = 10 ** np.arange(len(values))
    orders = np.array(list({*itertools.permutations(values)} if len(values) < 9 else np.eye(10) + 1))

    test = ia.permutation_test(values, lambda batch: batch @ digits, method="exact", batch_size=7)

    assert sorted(test.null) == sorted(orders @ digits)


def test_exact_and_simulated_permutations_agree_with_scipy():
    groups = np.repeat([0, 1], [6, 7])
    samples = AGES[:6], AGES[6:13]
    expected = stats.permutation_test(samples, lambda a, b: b.sum(), alternative="greater").pvalue

    exact = ia.permutation_test(groups, lambda g: g @ AGES[:13])
    drawn = ia.permutation_test(groups, lambda g: g @ AGES[:13], 40_000, method="monte_carlo", random_state=0)

    assert exact.pvalue == pytest.approx(expected, rel=1e-12)
    assert drawn.pvalue == pytest.approx(expected, abs=4 * drawn.standard_error)


@pytest.mark.parametrize(
    "table",
    [
        [[3, 1], [1, 3]],
        [[5, 0, 2], [1, 4, 3]],
        [[2, 0], [1, 4], [0, 0], [6, 1]],
        [[3, 1, 0], [1, 4, 2], [0, 2, 5]],
    ],
)
def test_listing_tables_by_their_rarity_is_fishers_test(table):
    cells = np.array(table)
    test = ia.table_test(table, rarity, method="exact")

    assert test.pvalue == pytest.approx(ia.independence_test(cells[cells.any(1)], "exact").pvalue, rel=1e-10)
    corner = ia.table_test(table, lambda tables: tables[:, 0, -1])
    assert corner.null @ corner.chances == pytest.approx(cells[0].sum() * cells[:, -1].sum() / cells.sum())
    drawn = ia.table_test(table, rarity, 2999, method="monte_carlo", random_state=0)
    assert drawn.pvalue == pytest.approx(test.pvalue, abs=4 * drawn.standard_error + 1e-3)


@pytest.mark.parametrize("table", [TABLE[:3], TABLE[:3].T, TABLE], ids=["wide", "tall", "square"])
def test_a_seed_gives_the_tables_of_the_built_in_calls(table):
    built_in = ia.CA(1).fit(table).bootstrap(700, regions=False, random_state=3).total_inertias
    own = ia.table_bootstrap(table, chi_square, 700, random_state=3).replicates["statistic"]
    np.testing.assert_allclose(own / table.to_numpy().sum(), built_in, rtol=1e-11)

    null = ia.independence_test(table, "monte_carlo", n_resamples=700, random_state=3).null
    np.testing.assert_allclose(ia.table_test(table, chi_square, 700, random_state=3).null, null, rtol=1e-11)


def test_weights_give_the_standard_error_of_a_stratified_cluster_total():
    data = pd.DataFrame(
        {"stratum": np.repeat([0, 1], 15), "cluster": np.arange(30) // 3, "n": np.arange(30) % 4}
    )
    totals = (AGES * data["n"]).groupby([data["stratum"], data["cluster"]]).sum()
    error = np.sqrt((totals.groupby("stratum").var() * 5).sum())

    boot = ia.weight_bootstrap(
        data,
        lambda w: pd.DataFrame({"total": w @ AGES, "absent": w[:, 0]}),
        20_000,
        frequency="n",
        strata="stratum",
        clusters="cluster",
        random_state=0,
    )

    found = boot.intervals[["estimate", "standard_error"]]
    np.testing.assert_allclose(found.loc["total"], [totals.sum(), error], rtol=0.02)
    assert not found.loc["absent"].any()


def test_threads_and_a_statistic_that_spoils_its_batch_change_nothing():
    def spoiling(tables):
        shares = first_share(tables)
        tables[:] = 0
        return shares

    table = TABLE.to_numpy(float)
    one = ia.table_bootstrap(table, first_share, 5000, random_state=0)

    assert bits(ia.table_bootstrap(table, spoiling, 5000, random_state=0, n_jobs=3)) == bits(one)
    assert (table == TABLE).all(axis=None)


def test_a_bootstrap_counts_the_replicates_that_fail():
    with pytest.warns(ia.InerciaWarning, match="left out, because the statistic was not finite"):
        boot = ia.table_bootstrap(TABLE, lambda t: np.where(t[:, 0, 3] > 1, 1, np.nan), 999, random_state=0)
    assert boot.n_failed == pytest.approx(999 * stats.poisson.cdf(1, 5), abs=20)


@pytest.mark.parametrize(
    ("call", "match"),
    [
        (lambda: ia.table_bootstrap(TABLE, np.sum), r"for each replicate.*shape \(\)"),
        (lambda: ia.table_bootstrap(TABLE, lambda t: t.sum(axis=(0, 1))[:1]), "batch of 256"),
        (lambda: ia.table_bootstrap(TABLE, lambda t: t[:, 0, :1] @ t[:, :1, 0].T), "1 values for the data"),
        (lambda: ia.table_bootstrap(TABLE, "mean"), "must be a function"),
        (lambda: ia.table_bootstrap(TABLE / 7, first_share), "whole counts"),
        (lambda: ia.table_bootstrap(TABLE, lambda t: t[:, 0, 0] * np.nan), "finite"),
        (lambda: ia.table_test(TABLE, lambda t: t[:, 0]), "one number"),
        (lambda: ia.table_test(TABLE, lambda t: np.where(t[:, 0, 0] > 60, 1, np.nan)), "NaN"),
        (lambda: ia.table_test(TABLE, first_share, method="exact"), "too many tables"),
        (lambda: ia.permutation_test(AGES, lambda v: v[:, 0], method="exact"), "too many orders"),
        (lambda: ia.permutation_test(TABLE, first_share), "one column"),
        (lambda: ia.permutation_test(Y, lambda v: v[:, 0], batch_size=0), "batch_size"),
    ],
)
def test_bad_input_is_named(call, match):
    with pytest.raises(ValueError, match=match):
        call()
