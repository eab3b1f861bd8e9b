"""Every branch of every sampler, against the true distribution. Seeds are fixed, so nothing here is flaky."""

import itertools
import zlib
from collections import Counter

import numpy as np
import pytest
from scipy import special, stats

from inercia import kernels

LEVEL = 1e-4  # Some hundred comparisons: a correct sampler fails any with a chance near 1%.


def fit_pvalue(observed, chances):
    """Chi-square goodness of fit, with the rare outcomes pooled."""
    expected = np.asarray(chances) * np.sum(observed)
    rare = expected < 10
    if rare.any():
        observed, expected = (np.append(x[~rare], x[rare].sum()) for x in (np.asarray(observed), expected))
    return stats.chi2.sf(np.sum((observed - expected) ** 2 / np.maximum(expected, 1e-300)), len(expected) - 1)


def law_pvalue(draws, cdf):
    """Compare whole numbers with a distribution function, in about 80 classes."""
    edges = np.unique(np.floor(draws.mean() + draws.std() * np.linspace(-4.5, 4.5, 80)))
    observed = np.bincount(np.searchsorted(edges, draws), minlength=len(edges) + 1)
    return fit_pvalue(observed, np.diff(cdf(edges), prepend=0, append=1))


def joint_pvalue(draws, chances):
    """Compare whole tables with a mapping from each possible table to its chance."""
    seen = Counter(map(tuple, draws.reshape(len(draws), -1).tolist()))
    assert seen.keys() <= chances.keys()
    assert sum(chances.values()) == pytest.approx(1)
    return fit_pvalue([seen[table] for table in chances], list(chances.values()))


def hypergeometric_cdf(total, marked, draws):
    """From the ratios of successive chances, since log-factorials of 1e12 keep too few digits."""
    centre, spread = marked * draws // total, int(6 * np.sqrt(marked * draws / total)) + 10
    k = np.arange(max(0, marked + draws - total, centre - spread), min(marked, draws, centre + spread) + 1.0)
    ratios = (marked - k) * (draws - k) / ((k + 1) * (total - marked - draws + k + 1))
    cumulative = np.append(0, special.softmax(np.append(0, np.log(ratios[:-1]).cumsum())).cumsum())
    return lambda x: cumulative[np.searchsorted(k, x, side="right")]


def test_the_generator_is_numpys_sfc64_started_from_numpys_philox():
    seed, stream, index = 2**64 - 5, 7, 123_456_789_012
    # NumPy advances the counter before its first block.
    block = np.random.Philox(counter=index - 1, key=seed + (stream << 64)).random_raw(4)
    oracle = np.random.SFC64()
    oracle.state = oracle.state | {"state": {"state": block}}

    words = kernels.random_words(100, kernels.Plan(1, seed, stream, first=index))

    np.testing.assert_array_equal(words[0], oracle.random_raw(100))


@pytest.mark.parametrize("method", ["items", "poisson", "splitting"])
@pytest.mark.parametrize(
    ("total", "weights"),
    [(1, [1, 2, 0, 3]), (2, [1, 1]), (6, [5, 0, 1, 2, 0.1]), (30, [1, 2, 7]), (90, [3, 3, 1])],
    ids=str,
)
def test_multinomial_tables_follow_the_joint_law(method, total, weights):
    law = stats.multinomial(total, np.divide(weights, sum(weights)))
    starts = itertools.product(range(total + 1), repeat=len(weights) - 1)
    tables = [(*start, total - sum(start)) for start in starts if sum(start) <= total]
    chances = {table: chance for table, chance in zip(tables, law.pmf(tables), strict=True) if chance > 0}

    draws = kernels.multinomial_tables(total, weights, kernels.Plan(100_000, seed=total), method)

    assert joint_pvalue(draws, chances) > LEVEL


@pytest.mark.parametrize(
    ("method", "total"),
    [("items", 500), ("poisson", 500), ("poisson", 10**6)]
    + [("splitting", total) for total in (25, 500, 10**6, 10**9, 10**12, 10**15)]
    + [("auto", 7812), ("auto", 10**12)],
)
def test_multinomial_cells_and_sums_of_cells_are_binomial(method, total):
    # From a cell that expects half a count up to one that holds over half of all.
    chances = np.array([0.5 / total, 0.013, 0, 0.55, 3 / total, 0.1, 0.07])
    chances = np.append(chances, 1 - chances.sum())
    draws = kernels.multinomial_tables(total, chances, kernels.Plan(100_000, seed=1), method)

    assert (draws.sum(axis=1) == total).all()
    assert not draws[:, 2].any()
    for cells in ([0], [1], [3], [4], [7], [1, 5], [0, 3, 6]):
        law = stats.binom(total, chances[cells].sum())
        cdf = (
            law.cdf
            if law.mean() < 1e11
            else lambda x, law=law: stats.norm.cdf(x + 0.5, law.mean(), law.std())
        )
        assert law_pvalue(draws[:, cells].sum(axis=1), cdf) > LEVEL, cells


def test_ties_in_a_large_alias_table_keep_the_chances():
    # With 2^20 buckets, 12 bits of a threshold are compared at first: each light item is decided by a tie.
    weights = np.tile([1.0, 20_000.0], 2**19)
    draws = kernels.multinomial_tables(5 * 10**6, weights, kernels.Plan(1, seed=0), "items")

    assert stats.binomtest(draws[0, ::2].sum(), 5 * 10**6, 1 / 20_001).pvalue > LEVEL


@pytest.mark.parametrize("count", [4_289_000_000, 2**32, 5 * 10**9])
def test_one_huge_cell_among_many_keeps_its_mean(count):
    weights = np.append(count, np.ones(9999))

    draws = kernels.multinomial_tables(count + 9999, weights, kernels.Plan(9, seed=0))

    assert (draws.sum(axis=1) == count + 9999).all()
    assert stats.binomtest(draws[:, 1:].sum(), 9 * (count + 9999), 9999 / (count + 9999)).pvalue > LEVEL


def test_a_total_of_zero_gives_empty_tables():
    assert not kernels.multinomial_tables(0, [1, 2], kernels.Plan(9, seed=0)).any()


def every_table(rows, columns):
    if len(rows) == 1:
        yield tuple(columns)
        return
    for first in itertools.product(*(range(min(total, rows[0]) + 1) for total in columns)):
        if sum(first) == rows[0]:
            yield from (first + rest for rest in every_table(rows[1:], np.subtract(columns, first).tolist()))


@pytest.mark.parametrize("method", ["repair", "hypergeometric"])
@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        ([1, 1], [1, 1]),
        ([1, 0, 3], [2, 1, 1, 0]),
        ([5, 3, 4], [2, 6, 4]),
        ([2, 9, 4, 1], [9, 7]),
        ([60, 45], [70, 30, 5]),
    ],
    ids=str,
)
def test_fixed_margin_tables_follow_the_joint_law(method, rows, columns):
    tables = list(every_table(rows, columns))
    chances = special.softmax(-special.gammaln(np.add(tables, 1)).sum(axis=1))

    draws = kernels.fixed_margin_tables(rows, columns, kernels.Plan(100_000, seed=2), method)

    assert joint_pvalue(draws, dict(zip(tables, chances, strict=True))) > LEVEL


@pytest.mark.parametrize(
    ("method", "scale"),
    [
        ("repair", 1),
        ("repair", 1000),
        ("hypergeometric", 1),
        ("hypergeometric", 1000),
        ("auto", 10**6),
        ("auto", 10**10),
    ],
)
def test_fixed_margin_cells_and_blocks_are_hypergeometric(method, scale):
    rows, columns = np.array([70, 29, 1]) * scale, np.array([5, 60, 15, 20]) * scale
    rows[1:] += [scale - 1, 1 - scale]  # The last row keeps a single item at every scale.
    draws = kernels.fixed_margin_tables(rows, columns, kernels.Plan(50_000, seed=3), method)

    assert (draws.sum(axis=2) == rows).all()
    assert (draws.sum(axis=1) == columns).all()
    for i, j in (([0], [0]), ([2], [1]), ([1], [3]), ([0, 2], [1, 2])):
        cdf = hypergeometric_cdf(int(rows.sum()), int(rows[i].sum()), int(columns[j].sum()))
        assert law_pvalue(draws[:, i][:, :, j].sum(axis=(1, 2)), cdf) > LEVEL, (i, j)


def test_repair_spans_several_registers():
    rows, columns = np.arange(1, 41), np.full(41, 20)
    draws = kernels.fixed_margin_tables(rows, columns, kernels.Plan(5000, seed=4), "repair")

    assert (draws.sum(axis=2) == rows).all()
    assert (draws.sum(axis=1) == columns).all()
    for i in (7, 16, 39):
        assert law_pvalue(draws[:, i, :9].sum(axis=1), stats.hypergeom(820, rows[i], 180).cdf) > LEVEL


@pytest.mark.parametrize(
    ("first", "second", "method", "count", "checksum"),
    [
        pytest.param(500, range(1, 24), "poisson", 101, 0x24825358, id="restarts"),
        pytest.param(2**24, range(100, 300), "poisson", 20_001, 0x23BE3C93, id="ties"),
        pytest.param(40, range(1, 24), "items", 101, 0x79DC2CBF, id="items"),
        pytest.param(10**12, range(1, 8), "splitting", 101, 0xE5E67820, id="splitting"),
        pytest.param(range(1, 52), 78 * [17], "repair", 21, 0xCB7F496E, id="short totals"),
        pytest.param(19 * [100_000], 20 * [95_000], "repair", 21, 0xA1894E5C, id="long totals"),
        pytest.param(
            [11 * 10**8, 7 * 10**8],
            [7 * 10**8, 6 * 10**8, 5 * 10**8],
            "repair",
            21,
            0x29E9AE9B,
            id="refusals",
        ),
        pytest.param([70, 29, 1], [5, 60, 35], "hypergeometric", 21, 0xB8200DFA, id="cell by cell"),
    ],
)
def test_lanes_draw_the_tables_of_one_stream_at_a_time(first, second, method, count, checksum):
    # The checksums are those of samplers that had no lanes. If one changes, so do users' replicates.
    draw = kernels.multinomial_tables if np.ndim(first) == 0 else kernels.fixed_margin_tables

    tables = draw(first, np.array(second), kernels.Plan(count, seed=5), method)

    assert zlib.crc32(tables.astype("<i8").tobytes()) == checksum
