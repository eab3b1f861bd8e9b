"""How one variable differs between groups, on the rows where it was observed.

A v-test is the sum over a group of u = w (x - weighted mean), over its standard error when the group is drawn
without replacement: sqrt(m (n - m) / (n - 1) var(u)), with m and n counting individuals. With equal weights
that is the usual v-test, and a category then gets the exact hypergeometric one.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from inercia import kernels
from inercia.kernels._arguments import Floats
from inercia.kernels._trees import require_rows_by_groups
from inercia.resample._pvalues import simulated_tests
from inercia.resample._run import Run

from ._variables import Category
from ._weights import RowWeights

SMALL_EXPECTED = 5
_RESAMPLES = 1999


@dataclass(frozen=True, eq=False)
class Contrast:
    """Features by groups: one feature for a number, and one for each level of a category.

    ``counts`` are the individuals observed in each group. ``strength`` is eta squared or Cramér's V squared,
    and ``statistic`` is F or chi-square.
    """

    means: Floats
    overall: Floats
    v_tests: Floats
    counts: Floats
    strength: float
    statistic: float
    df: int
    pvalue: float


def ratio(numerator: ArrayLike, denominator: ArrayLike, otherwise: float = 0) -> Floats:
    """Divide where the denominator is positive."""
    top, bottom = np.asarray(numerator, np.float64), np.asarray(denominator, np.float64)
    quotients = np.full(np.broadcast(top, bottom).shape, float(otherwise))
    np.divide(top, bottom, out=quotients, where=bottom > 0)
    return quotients


def normal_pvalues(v_tests: Floats) -> Floats:
    """Return the two-sided p-values of v-tests."""
    return np.asarray(2 * special.ndtr(-np.abs(v_tests)))


def f_test(share: ArrayLike, df: int, individuals: float) -> tuple[Floats, Floats]:
    """Return F and its p-value, for a ``share`` of the variance explained with ``df`` degrees of freedom."""
    share, left = np.clip(share, 0, 1), individuals - df - 1
    if df < 1 or left < 1:
        return np.zeros_like(share), np.ones_like(share)
    return ratio(share * left, (1 - share) * df, np.inf), special.betainc(left / 2, df / 2, 1 - share)


def compare_means(
    counts: Floats, masses: Floats, deviations: Floats, squares: Floats, weighted_squares: Floats
) -> tuple[Floats, Floats, Floats, Floats]:
    """Return v-tests, eta squared, F and its p-value, from the `kernels.GroupSums` of several numbers."""
    eta2 = np.minimum(ratio(deviations**2 @ ratio(1, masses), squares), 1)
    # The test compares the groups on u, whose variance the sampling weights inflate.
    share = ratio(deviations**2 @ ratio(1, counts), weighted_squares)
    df = int(np.count_nonzero(counts)) - 1
    return _v_tests(deviations, weighted_squares, counts), eta2, *f_test(share, df, counts.sum())


def contrast_number(values: Floats, groups: Category, weights: RowWeights) -> Contrast:
    """Compare the means of a number."""
    sums = kernels.group_sums(values, groups.codes, len(groups.levels), weights.frequencies, weights.each)
    v_tests, eta2, statistic, pvalue = compare_means(
        sums.counts, sums.masses, sums.deviations[None], *np.array([[sums.squares], [sums.weighted_squares]])
    )
    return Contrast(
        sums.mean + sums.scale * ratio(sums.deviations, sums.masses, np.nan)[None],
        np.array([sums.mean]),
        v_tests,
        sums.counts,
        eta2.item(),
        statistic.item(),
        int(np.count_nonzero(sums.counts)) - 1,
        pvalue.item(),
    )


def contrast_category(variable: Category, groups: Category, weights: RowWeights, run: Run | None) -> Contrast:
    """Compare the shares of each level. With a ``run``, a sparse table's chi-square test is simulated."""
    shape = len(variable.levels), len(groups.levels)
    require_rows_by_groups(*shape)
    cells, weights = variable.codes * shape[1] + groups.codes, weights.without(variable.missing)

    def table(amounts: Floats) -> Floats:
        return np.asarray(np.bincount(cells, amounts, shape[0] * shape[1]), np.float64).reshape(shape)

    counts = table(weights.frequencies)
    masses = table(weights.masses) if weights.uneven else counts
    squares = (table(weights.masses * weights.each) if weights.uneven else counts).sum(axis=1)
    sizes, shares = counts.sum(axis=0), masses.sum(axis=1) / masses.sum()
    excess = masses - np.outer(shares, masses.sum(axis=0))
    if weights.uneven:
        v_tests = _v_tests(excess, squares * (1 - shares) ** 2 + (squares.sum() - squares) * shares**2, sizes)
    else:
        v_tests = np.copysign(special.ndtri_exp(kernels.log_hypergeometric_tails(counts)), excess)

    # The quadratic form of the sums of u in their covariance, which is Pearson's for equal weights.
    forms = (excess**2).T @ (1 / squares) - (shares / squares @ excess) ** 2 / (shares**2 / squares).sum()
    chi_square = max(float(sizes.sum() * ratio(forms, sizes).sum()), 0)
    sides = shape[0] - 1, int(np.count_nonzero(sizes)) - 1
    inertia = ratio(excess**2, np.outer(masses.sum(axis=1), masses.sum(axis=0))).sum()
    df = sides[0] * sides[1]
    return Contrast(
        ratio(masses, masses.sum(axis=0), np.nan),
        shares,
        v_tests,
        sizes,
        min(float(ratio(inertia, min(sides))), 1),
        chi_square,
        df,
        _chi_square_pvalue(chi_square, df, counts[:, sizes > 0], None if weights.uneven else run),
    )


def _v_tests(sums: Floats, squares: Floats, sizes: Floats) -> Floats:
    total = sizes.sum()
    return ratio(sums, np.sqrt(np.outer(squares / total, sizes * (total - sizes) / max(total - 1, 1))))


def _chi_square_pvalue(chi_square: float, df: int, counts: Floats, run: Run | None) -> float:
    if df == 0:
        return 1
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    if run is None or rows.min() * columns.min() >= SMALL_EXPECTED * rows.sum():
        return float(special.chdtrc(df, chi_square))
    with run.plan(_RESAMPLES, 1, "Simulating") as plan:
        (test,) = simulated_tests(
            [chi_square / rows.sum()],
            lambda tally: kernels.simulate_fixed_margins(rows, columns, 0, plan, tally).values,
            early_stopping=True,
        )
    return test.pvalue
