import itertools
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist

import inercia as ia
from inercia.kernels._draws import subsets
from study.populations import with_singular_values
from tests.kernels.test_samplers import every_table

SMALL = np.array([[3, 1, 2], [1, 4, 0], [0, 2, 4]])


def exact_tail(statistic):
    """The chance, given SMALL's margins, of a statistic at least as large as its own."""
    tables = np.reshape(list(every_table(SMALL.sum(1), SMALL.sum(0).tolist())), (-1, 3, 3))
    chances = special.softmax(-special.gammaln(tables + 1).sum(axis=(1, 2)))
    return chances[np.array([statistic(table) for table in tables]) >= statistic(SMALL) - 1e-10].sum()


@pytest.mark.parametrize(("name", "power"), [("pearson", 1), ("g", 0)])
def test_monte_carlo_p_values_converge_to_the_enumerated_ones_with_ties(name, power):
    def statistic(table):
        return stats.chi2_contingency(table, lambda_=power).statistic

    result = ia.independence_test(SMALL, "monte_carlo", statistic=name, n_resamples=400_000, random_state=0)

    assert result.statistic == pytest.approx(statistic(SMALL))
    assert result.pvalue == pytest.approx(exact_tail(statistic), abs=4 * result.standard_error)


def test_free_margins_follow_the_multinomial_null():
    table = np.array([[3, 0], [1, 2]])
    tables = np.array([cells for cells in itertools.product(range(7), repeat=4) if sum(cells) == 6])
    a, b, c, d = tables.T
    chi_squares = 6 * (a * d - b * c) ** 2 / np.maximum((a + b) * (c + d) * (a + c) * (b + d), 1)
    expected = stats.multinomial(6, [1 / 3, 1 / 6, 1 / 3, 1 / 6]).pmf(tables)[chi_squares >= 3 - 1e-9].sum()

    result = ia.independence_test(table, margins="free", n_resamples=400_000, random_state=0)

    assert result.pvalue == pytest.approx(expected, abs=4 * result.standard_error)


def test_the_default_simulates_only_where_expected_counts_are_small(patients, caith):
    simulated = ia.independence_test(patients, random_state=0)
    assert (simulated.method, simulated.pvalue, simulated.null.size) == ("monte_carlo", 1 / 10_000, 9999)
    assert ia.independence_test(caith).method == "pearson"


@pytest.mark.parametrize("options", [{"method": "exact"}, {"method": "g"}, {}, {"statistic": "g"}], ids=str)
def test_proportional_rows_have_a_p_value_of_one(options):
    assert ia.independence_test([[1, 2, 4], [2, 4, 8]], **options).pvalue == pytest.approx(1)


def test_a_long_exact_test_is_refused_with_the_alternative(patients):
    with pytest.raises(ValueError, match='method="monte_carlo"'):
        ia.independence_test(patients, "exact")


def test_axes_are_tested_until_one_is_not_significant():
    ca = ia.CA().fit(np.random.default_rng(0).poisson(with_singular_values([0.35, 0.2], 3000)))

    result = ca.test(999, random_state=0)

    assert result.axes["significant"].tolist() == [True, True, False]
    np.testing.assert_array_equal(result.axes["eigenvalue"], ca.eigenvalues_[:3])
    assert result.pvalue == result.axes["pvalue"].iloc[0] == 1 / 1000
    assert ia.CA(1).fit(ca.table_).test(99, n_axes=9).axes["pvalue"].size == 5


def test_p_values_are_running_maxima():
    result = ia.CA().fit(np.random.default_rng(3).poisson(20, (8, 7))).test(999, n_axes=5, random_state=0)
    raw = [test.pvalue for test in result.by_axis]

    assert raw != sorted(raw)
    assert result.axes["pvalue"].tolist() == list(itertools.accumulate(raw, max))


def test_the_null_distributions_approach_their_large_sample_laws():
    table = np.random.default_rng(0).poisson(10_000, (6, 4))
    result = ia.CA().fit(table).test(100_000, n_axes=2, random_state=0)
    n = table.sum()

    assert stats.kstest(n * result.total.null, stats.chi2(15).cdf).pvalue > 0.001
    assert np.mean(n * result.by_axis[0].null > ia.wishart_point(6, 4)) == pytest.approx(0.05, abs=0.003)


def test_a_later_axis_is_compared_with_tables_that_keep_the_earlier_one():
    table = np.random.default_rng(0).poisson(with_singular_values([0.1], 10**7))
    null = ia.CA().fit(table).test(50_000, n_axes=2, random_state=0).by_axis[1].null
    # Past a weak first axis, the rest is nearly the noise of a table with one row and one column fewer.
    assert np.mean(table.sum() * null > ia.wishart_point(7, 5)) == pytest.approx(0.05, abs=0.005)


@pytest.mark.parametrize("unit", ["counts", "rows"])
def test_early_stopping_ends_at_the_twentieth_exceedance(unit):
    ca = ia.CA().fit(np.random.default_rng(3).poisson(20, (8, 7)))
    whole, early = (
        ca.test(n_axes=2, unit=unit, early_stopping=stop, random_state=1) for stop in (False, True)
    )

    for long, short in zip([whole.total, *whole.by_axis], [early.total, *early.by_axis], strict=True):
        draws = np.flatnonzero(long.null >= long.statistic)[19] + 1
        assert (short.n_resamples, short.pvalue) == (draws, 20 / draws)


@pytest.mark.parametrize("random_state", [None, 5, np.random.default_rng(0), np.random.RandomState(0)])
def test_the_recorded_seed_repeats_a_test_on_any_threads(patients, random_state):
    ca = ia.CA().fit(patients)
    first = ca.test(random_state=random_state, n_jobs=1)
    pd.testing.assert_frame_equal(
        ca.test(random_state=first.seed, n_jobs=3).axes, first.axes, check_exact=True
    )


def test_closeness_counts_the_groups_that_are_as_tight(drugs):
    ca = ia.CA().fit(drugs)
    distances = ca.distances()
    group = ["dm", "ci", "ic"]
    observed = distances.loc[group, group].to_numpy().sum() / 2
    sums = [
        distances.to_numpy()[np.ix_(three, three)].sum() / 2 for three in itertools.combinations(range(22), 3)
    ]

    exact, sampled = ca.closeness_test(group), ca.closeness_test(group, n_resamples=50_000, random_state=0)

    assert (exact.n_groups, exact.pvalue) == (1540, np.mean(np.array(sums) <= observed + 1e-12))
    assert sampled.pvalue == pytest.approx(exact.pvalue, abs=4 * sampled.standard_error)


def test_closeness_finds_ties_in_spite_of_rounding():
    first = np.array([0.1, 0.2, 0.4, 5.1, 5.3, 5.4])
    assert ia.CA().fit(np.column_stack([first, 6 - first])).closeness_test([0, 1, 2]).pvalue == 2 / 20


@pytest.fixture(scope="module")
def long_table():
    """A fit with too many rows to tabulate their distances, and its scaled profiles."""
    counts = np.random.default_rng(1).poisson(20, (3210, 3))
    return ia.CA().fit(counts), counts / counts.sum(1, keepdims=True) / np.sqrt(counts.sum(0) / counts.sum())


def test_closeness_of_a_pair_among_many_rows_needs_no_square_of_them(long_table, tmp_path):
    ca, profiles = long_table
    tracemalloc.start()
    exact = ca.closeness_test([5, 9], n_jobs=2, checkpoint=tmp_path / "pairs")
    sampled = ca.closeness_test([5, 9], n_resamples=2000, random_state=0, n_jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 10e6  # The square is 82 MB.
    assert exact.pvalue == np.mean(pdist(profiles) <= pdist(profiles[[5, 9]]) + 1e-12)
    assert sampled.pvalue == pytest.approx(exact.pvalue, abs=4 * sampled.standard_error)
    assert sampled == ca.closeness_test([5, 9], n_resamples=2000, random_state=0, n_jobs=2)


def test_closeness_of_a_large_group_among_many_rows(long_table):
    ca, profiles = long_table
    central = np.argsort(ca.rows_.coordinates.pow(2).sum(axis=1).to_numpy())[:600]

    test = ca.closeness_test(central, n_resamples=19, random_state=0)

    assert (test.statistic, test.pvalue) == (pytest.approx(pdist(profiles[central]).sum(), rel=1e-12), 1 / 20)


@pytest.mark.parametrize("of", ["rows", "columns"])
@pytest.mark.parametrize("method", [ia.CA, ia.NonSymmetricCA])
@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
def test_closeness_among_many_sparse_profiles_is_that_of_the_dense_table(method, of, tmp_path):
    counts = np.random.default_rng(2).poisson(0.3, (3300, 40))
    counts = counts if of == "rows" else counts.T
    ours, dense = (
        method(2)
        .fit(table)
        .closeness_test([3, 8, 20], of=of, n_resamples=199, random_state=0, checkpoint=tmp_path / name)
        for name, table in {"sparse": csr_array(counts), "dense": counts}.items()
    )
    assert (ours.statistic, ours.pvalue) == (pytest.approx(dense.statistic, rel=1e-12), dense.pvalue)


def test_random_groups_have_different_members_and_are_equally_likely():
    groups = np.sort(subsets(6, 3)((0, 0, 0, 10_000, 1)), axis=1)
    found, counts = np.unique(groups, axis=0, return_counts=True)

    assert list(map(tuple, found)) == list(itertools.combinations(range(6), 3))
    assert counts == pytest.approx(500, abs=4 * 500**0.5)


def test_too_many_groups_are_refused_with_the_alternative():
    ca = ia.CA().fit(np.random.default_rng(0).poisson(20, (80, 3)))
    with pytest.raises(ValueError, match="n_resamples"):
        ca.closeness_test(range(20))


@pytest.mark.parametrize(
    "option",
    [{"n_resamples": 0}, {"n_resamples": 9.5}, {"unit": "cells"}, {"n_jobs": 0}, {"random_state": -1}],
    ids=str,
)
def test_a_bad_option_is_named(caith, option):
    for call in (ia.CA().fit(caith).test, ia.CA().fit(caith).bootstrap):
        with pytest.raises(ValueError, match=next(iter(option))):
            call(**option)


def test_too_few_replicates_are_pointed_out(caith):
    ca = ia.CA(2).fit(caith)
    for call in (ca.test, ca.bootstrap):
        with pytest.warns(ia.InerciaWarning, match="10 replicates.*Raise n_resamples"):
            call(10)


def test_tables_that_count_everyone_twice_are_pointed_out():
    rng = np.random.default_rng(0)
    ratings = pd.DataFrame(rng.integers(1, 6, (200, 3)))
    doubled = ia.CA().fit(ia.recode.DoubleRatings(1, 5).fit_transform(ratings))
    side_by_side = ia.crosstab(ratings, 0, [1, 2]).table

    with pytest.raises(ValueError, match="doubled rating"):
        doubled.test()
    for table in (side_by_side, side_by_side.T):
        with pytest.warns(ia.InerciaWarning, match="before '2:1'.*counted twice"):
            ia.CA().fit(table).test(99)
