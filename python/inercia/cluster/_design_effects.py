"""P-values for groups that differ in their weights.

The standard error of a v-test takes a group to be a random draw of the individuals, weights and all. A small
group of heavy individuals, such as a stratum that was sampled thinly, varies more than that. Its design
effect is the ratio of the two variances for a variable that is pure noise, and its p-values allow for it.
"""

import numpy as np
from scipy import special

from inercia.kernels._arguments import Floats
from inercia.tables._variables import Category
from inercia.tables._weights import RowWeights

from ._contrasts import ratio


def group_effects(groups: Category, weights: RowWeights) -> Floats:
    """Return the design effect of each group: `number_effect` of its indicator."""

    def shares(amounts: Floats) -> Floats:
        return np.asarray(np.bincount(groups.codes, amounts, len(groups.levels)) / amounts.sum())

    counts, masses, squares = map(
        shares, (weights.frequencies, weights.masses, weights.masses * weights.each)
    )
    return ratio(squares * (1 - masses) ** 2 + (1 - squares) * masses**2, counts * (1 - counts), 1)


def number_effect(centred: Floats, variance: float, weights: RowWeights) -> Floats:
    """Return the design effect of a number about its weighted mean. ``variance`` is the unweighted one."""
    squares = weights.masses * weights.each
    return ratio(squares @ centred**2, squares.sum() * variance, 1)


def shrinkage(weights: RowWeights) -> Floats:
    """Return how far the variance of u falls short, because heavy individuals pull the mean to themselves."""
    share, total = weights.each / weights.masses.sum(), weights.frequencies.sum()
    squares = weights.frequencies * share**2
    return ratio((1 - 2 * (squares @ share) / squares.sum() + squares.sum()) * total, total - 1, 1)


def allow_for(effects: Floats | float, pvalues: Floats | float, df: int = 1) -> Floats:
    """Divide the chi-square of each p-value by its design effect, where that is above 1."""
    widened = special.chdtrc(max(df, 1), special.chdtri(max(df, 1), pvalues) / np.maximum(effects, 1))
    return np.asarray(np.where(np.greater(effects, 1), widened, pvalues))
