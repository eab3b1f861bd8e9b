"""Replicates of rows that lie in known groups."""

import math
from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from inercia._errors import check_choice, check_integer

from ._arguments import as_bounded, as_integers
from ._bootstrap import TableReplicates, follow_points
from ._loader import native
from ._plan import Plan
from ._simulate import KEEP_ALL, Simulation, Tally, require_lanes, run_simulation


def simulate_groups(
    data: ArrayLike,
    sizes: ArrayLike,
    removed: ArrayLike,
    scheme: Literal["permutation", "signs"],
    plan: Plan,
    tally: Tally = KEEP_ALL,
    assignments: int = 0,
) -> Simulation:
    """Measure the means of groups, after dealing the rows out again or giving each a random sign.

    ``data`` holds the rows group after group, and its columns are orthonormal. A replicate's values are the
    sum of its squared canonical correlations with the groups, and the first of them. The orthonormal
    contrasts in the rows of ``removed``, which apply to each group's sum over the root of its size, are
    partialled out. Given the number of ``assignments`` of the rows to the groups, permutation i is the i-th.

    ``sizes`` counts the rows of each group, and ``scheme`` is ``"permutation"`` or ``"signs"``.
    """
    check_choice("scheme", scheme, ("permutation", "signs"))
    rows, ends = as_bounded("data", data, 2), as_integers("sizes", sizes, 1).cumsum()
    require_lanes(len(rows) // 2 + len(ends) * rows.shape[1], plan)
    listed = check_integer("assignments", assignments, 0, 2**31 - 1)
    if listed and listed != math.prod(map(math.comb, ends.clip(max=len(rows)), np.diff(ends, prepend=0))):
        raise ValueError(
            "assignments must be 0, or the number of ways to deal the rows into groups of these sizes."
        )
    arguments = (
        rows,
        ends,
        as_bounded("removed", removed, 2, 1.01),
        scheme == "signs",
        listed,
    )
    return run_simulation(native.simulate_group_sums, arguments, 2, plan, tally)


def bootstrap_discriminant(
    residuals: ArrayLike,
    copies: ArrayLike,
    lengths: ArrayLike,
    points: ArrayLike,
    axes: int,
    plan: Plan,
    *,
    deviation: Literal["total", "loading"] | None = None,
    blocks: ArrayLike | None = None,
    stored_axes: Sequence[int] = (),
) -> TableReplicates:
    """Redo the discriminant analysis of rows that are resampled within their groups.

    Parameters
    ----------
    residuals : (rows, variates) array
        Deviations from the means of the groups, group after group, on all the canonical variates.
    copies : (rows,) array
        The individuals in each row.
    lengths : (groups,) array
        The rows in each group.
    points : (groups + variables, variates) array
        The centroids, then the correlations of the variables. They are the result's rows and columns.
    axes, plan, deviation, blocks, stored_axes
        As in `bootstrap_table`. Every point vanishes from a replicate whose covariance is singular.
    """
    if deviation is not None:
        check_choice("deviation", deviation, ("total", "loading"))
    cells, ends = as_bounded("residuals", residuals, 2), as_integers("lengths", lengths, 1).cumsum()
    places, axes = as_bounded("points", points, 2), check_integer("axes", axes, maximum=cells.shape[1])
    require_lanes(2 * places.size + len(cells), plan)
    matched = as_integers("blocks", np.arange(axes) if blocks is None else blocks, 1)
    follow = deviation is not None
    arguments = cells, as_integers("copies", copies, 1), ends, places, matched, follow, deviation == "loading"
    clouds, stored = (len(ends), len(places) - len(ends)), stored_axes if follow else None
    values, sides = follow_points(
        native.bootstrap_discriminant, arguments, clouds, axes, axes + 1, plan, stored
    )
    return TableReplicates(values[:, 0], values[:, 1:], sides[0], sides[1])
