"""The permutation test that chosen profiles lie unusually close together."""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers
from inercia.resample._pvalues import monte_carlo_error, monte_carlo_pvalue, tally
from inercia.resample._run import Run
from inercia.views._tabular import Tabular, figures

_STREAM = 2**32  # Clear of the streams of the axes.
_MOST_PAIRS = 2_000_000_000  # Distances to add up in an enumeration: about half a minute on one core.


@dataclass(frozen=True)
class ClosenessTest(Tabular):
    """Whether a group of profiles is tighter than other groups of its size.

    Attributes
    ----------
    statistic : float
        The sum of the chi-square distances between the group's members.
    pvalue : float
        The share of groups that are at least as tight.
    n_groups : int
        The groups compared: all of them if ``exact``, and otherwise a random sample.
    exact : bool
    standard_error : float
        The Monte Carlo error of the p-value; 0 if it is exact.
    seed : int or None
    """

    statistic: float
    pvalue: float
    n_groups: int
    exact: bool
    standard_error: float
    seed: int | None

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the figures of the test."""
        return {"Test": figures(self, "statistic", "pvalue", "standard_error", "n_groups", "exact", "seed")}


def closeness_test(distances: Floats, group: Integers, n_resamples: int | None, run: Run) -> ClosenessTest:
    """Compare ``group`` with every group of its size, or with ``n_resamples`` random ones."""
    size = len(group)
    if not 2 <= size < len(distances):
        raise ValueError(
            f"The group must have at least two of the {len(distances)} profiles, and not all; it has {size}."
        )
    statistic = float(distances[np.ix_(group, group)].sum() / 2)
    count = n_resamples or math.comb(len(distances), size)
    if n_resamples is None and count * math.comb(size, 2) > _MOST_PAIRS:
        raise ValueError(
            f"There are too many groups of {size} among {len(distances):,} to list. "
            "Pass n_resamples=9999 to compare with random groups."
        )
    with run.plan(count, _STREAM, "Comparing groups") as plan:
        # Distances between proportional profiles are rounding errors, and must tie.
        counting = tally(-statistic - 1e-13 * size**2, keep=False)
        (reached,) = kernels.simulate_subsets(
            distances, size, plan, counting, every=n_resamples is None
        ).reached
    if n_resamples is None:
        return ClosenessTest(statistic, int(reached) / count, count, True, 0.0, None)
    pvalue = monte_carlo_pvalue(reached, count)
    return ClosenessTest(statistic, pvalue, count, False, monte_carlo_error(pvalue, count), run.seed)
