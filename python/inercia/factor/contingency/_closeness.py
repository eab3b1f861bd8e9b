"""The permutation test that chosen profiles lie unusually close together."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.kernels._draws import Batched, evaluate_batches, indices, subsets
from inercia.kernels._simulate import KEEP_ALL, run_simulation
from inercia.kernels._sparse import Sparse, is_sparse
from inercia.resample._pvalues import monte_carlo_error, monte_carlo_pvalue, tally
from inercia.resample._run import Run
from inercia.tables._labelled import Side
from inercia.views._tabular import Tabular, figures

from ._solution import Solution

_STREAM = 2**32  # Clear of the streams of the axes.
_MOST_PAIRS = 2_000_000_000  # Distances to add up in an enumeration: about half a minute on one core.
_ALWAYS_TABULATED = 3000  # Profiles, whose distances take about 100 MB.
_BLOCK = 256  # Members of a group whose distances to the others are held at once.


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


def all_distances(profiles: Floats, noun: str) -> Floats:
    """Return the square of the distances between scaled profiles."""
    from scipy.spatial.distance import pdist, squareform

    require_memory(
        12 * len(profiles) ** 2,
        f"The distances between {len(profiles):,} {noun}",
        "Use fewer, or merge some.",
    )
    return squareform(pdist(profiles))


def closeness_test(
    solution: Solution, side: Side, group: Integers, n_resamples: int | None, run: Run
) -> ClosenessTest:
    """Compare ``group`` with every group of its size, or with ``n_resamples`` random ones."""
    items, size = len(solution.masses(side)), len(group)
    if not 2 <= size < items:
        raise ValueError(
            f"The group must have at least two of the {items} profiles, and not all; it has {size}."
        )
    count = n_resamples or math.comb(items, size)
    if n_resamples is None and count * math.comb(size, 2) > _MOST_PAIRS:
        raise ValueError(
            f"There are too many groups of {size} among {items:,} to list. "
            "Pass n_resamples=9999 to compare with random groups."
        )
    profiles = _profiles(solution, side, n_resamples is None)
    statistic = -_tightness(profiles, group[None]).item()
    # Distances between proportional profiles are rounding errors, and must tie.
    reached = _count_within(statistic + 1e-13 * size**2, profiles, size, count, n_resamples is None, run)
    if n_resamples is None:
        return ClosenessTest(statistic, reached / count, count, True, 0.0, None)
    pvalue = monte_carlo_pvalue(reached, count)
    return ClosenessTest(statistic, pvalue, count, False, monte_carlo_error(pvalue, count), run.seed)


def _profiles(solution: Solution, side: Side, every: bool) -> Floats | Sparse:
    """Many sparse profiles stay so for random groups. They are not centred, which changes no distance."""
    geometry, masses = solution.geometry, solution.masses(side)
    if (
        every
        or len(masses) <= _ALWAYS_TABULATED
        or not (solution.table.is_sparse and geometry.is_weighted(side))
    ):
        return np.ascontiguousarray(solution.scaled_profiles(side))
    scaled = geometry.sparse_residuals().scaled
    return ((scaled if side == "rows" else scaled.T) * (1 / np.sqrt(masses))[:, None]).tocsr()


def _count_within(
    limit: float, profiles: Floats | Sparse, size: int, count: int, every: bool, run: Run
) -> int:
    """Count the groups whose distances add up to no more than ``limit``.

    Distances are tabulated only if that takes little memory, or about as much as the profiles do.
    """
    items, counting = profiles.shape[0], tally(-limit, keep=False)
    tabulated = not is_sparse(profiles) and items <= max(_ALWAYS_TABULATED, 4 * profiles.shape[1])
    with run.plan(items if every and not tabulated else count, _STREAM, "Comparing groups") as plan:
        if tabulated:
            distances = all_distances(profiles, "profiles")
            return int(kernels.simulate_subsets(distances, size, plan, counting, every=every).reached[0])
        if every:  # Among so many, only pairs are few enough to list. A replicate is a profile's pairs.
            pairs = Batched(partial(_earlier_within, limit, profiles), 16, (profiles, np.array([limit])))
            found = run_simulation(
                evaluate_batches, (indices(items), pairs), 1, run.on_threads(plan), KEEP_ALL, 16
            )
            return int(found.values.sum())
        cells = (
            (profiles,)
            if isinstance(profiles, np.ndarray)
            else (profiles.data, profiles.indices, profiles.indptr)
        )
        groups = subsets(items, size), Batched(partial(_tightness, profiles), 8, cells)
        return int(run_simulation(evaluate_batches, groups, 1, run.on_threads(plan), counting).reached[0])


def _tightness(profiles: Floats | Sparse, groups: Integers) -> Floats:
    """Return a column of minus the sum of the distances within each group."""
    from scipy.spatial.distance import cdist, pdist

    sums = np.zeros((len(groups), 1))
    for total, group in zip(sums, groups, strict=True):
        members = profiles[group] if isinstance(profiles, np.ndarray) else _filled(profiles[group])
        for start in range(0, len(group), _BLOCK):
            block = members[start : start + _BLOCK]
            total -= pdist(block).sum() + (cdist(block, members[:start]).sum() if start else 0)
    return sums


def _filled(members: Sparse) -> Floats:
    """Return sparse rows as a matrix of the columns that they use."""
    used, places = np.unique(members.indices, return_inverse=True)
    size = members.shape[0]
    require_memory(8 * size * len(used), f"A group of {size:,} profiles", "Test a smaller one.")
    cells = np.zeros((size, len(used)))
    cells[np.repeat(np.arange(size), np.diff(members.indptr)), places] = members.data
    return cells


def _earlier_within(limit: float, profiles: Floats, rows: Integers) -> Integers:
    """Return a column of how many earlier profiles lie within ``limit`` of each of the ascending ``rows``."""
    from scipy.spatial.distance import cdist

    close = cdist(profiles[rows[:, 0]], profiles[: rows[-1, 0]]) <= limit
    return np.array([[np.count_nonzero(line[:row])] for line, (row,) in zip(close, rows, strict=True)])
