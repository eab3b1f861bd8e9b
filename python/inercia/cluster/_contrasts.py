"""How a number differs between groups, on the rows where it was observed.

A v-test is the sum over a group of u = w (x - weighted mean), over its standard error when the group is drawn
without replacement: sqrt(m (n - m) / (n - 1) var(u)), with m and n counting individuals. With equal weights
that is the usual v-test.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from inercia import kernels
from inercia.kernels._arguments import Floats
from inercia.tables._variables import Category
from inercia.tables._weights import RowWeights


@dataclass(frozen=True, eq=False)
class Contrast:
    """Features by groups: one feature for a number, and one for each level of a category.

    ``counts`` are the individuals observed in each group. ``strength`` is eta squared or Cramér's V squared,
    and ``statistic`` is F or chi-square.
    """

    means: Floats
    overall: Floats
    v_tests: Floats
    pvalues: Floats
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
    return standardize_sums(deviations, weighted_squares, counts), eta2, *f_test(share, df, counts.sum())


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
        normal_pvalues(v_tests),
        sums.counts,
        eta2.item(),
        statistic.item(),
        int(np.count_nonzero(sums.counts)) - 1,
        pvalue.item(),
    )


def standardize_sums(sums: Floats, squares: Floats, sizes: Floats) -> Floats:
    """Return v-tests from the sums of u, features by groups, and each feature's sum of u squared."""
    total = sizes.sum()
    return ratio(sums, np.sqrt(np.outer(squares / total, sizes * (total - sizes) / max(total - 1, 1))))
