"""Null distributions: each function pairs a way to draw with a measure, on the replicate engine."""

from collections.abc import Callable
from typing import Any, Literal, TypeAlias, TypeVarTuple

import numpy as np
from numpy.typing import ArrayLike

from inercia._errors import check_integer

from ._arguments import (
    Floats,
    Integers,
    Progress,
    as_array,
    as_bounded,
    as_floats,
    as_integers,
    require_memory,
    thread_count,
)
from ._geometry import Geometry, native_geometry
from ._job import EVERY, run_job
from ._loader import native
from ._plan import NativePlan, Plan, origin, require_rows
from ._random import MAX_TOTAL
from ._sparse import Sparse, as_tall, is_sparse
from ._tally import Simulation as Simulation
from ._tally import Tally as Tally
from ._tally import TallyJob, without_tally

Given = TypeVarTuple("Given")
Simulator: TypeAlias = Callable[
    [NativePlan, *Given, Floats, Floats, int, Progress | None], tuple[int, Integers]
]
KEEP_ALL = Tally()
_COPIES = 4  # Kept rows are later selected, sorted and centred. A run must not end by running out of memory.


def simulate_fixed_margins(
    row_totals: ArrayLike,
    column_totals: ArrayLike,
    axes: int | Literal["g"],
    plan: Plan,
    tally: Tally = KEEP_ALL,
    geometry: Geometry | None = None,
) -> Simulation:
    """Measure tables drawn under independence with both margins fixed.

    A replicate's values are its total inertia and then its first ``axes`` eigenvalues, or the
    likelihood-ratio statistic alone if ``axes`` is ``"g"``. A ``geometry`` chooses a relative of the plain
    analysis.
    """
    sides = as_integers("row_totals", row_totals, 1), as_integers("column_totals", column_totals, 1)
    short, long = sorted(sides, key=len)
    require_lanes(short.size * long.size, plan)
    laid_out = native_geometry(geometry, (len(sides[0]), len(sides[1])), len(sides[0]) > len(sides[1]))
    count = _axes(axes, len(short))
    return run_simulation(
        native.simulate_fixed_margins, (short, long, count, laid_out), 1 + (count or 0), plan, tally
    )


def simulate_multinomial(
    total: int,
    weights: ArrayLike,
    axes: int | Literal["g"],
    plan: Plan,
    tally: Tally = KEEP_ALL,
    geometry: Geometry | None = None,
) -> Simulation:
    """Measure tables of ``total`` items, with cell chances proportional to ``weights``.

    The values are those of `simulate_fixed_margins`. An empty row or column is left out of its replicate.
    """
    cells = as_floats("weights", weights, 2)
    require_lanes(cells.size, plan)
    law = check_integer("total", total, 1, MAX_TOTAL), cells if _is_wide(cells) else cells.T
    count = _axes(axes, min(cells.shape))
    arguments = *law, count, native_geometry(geometry, cells.shape, not _is_wide(cells))
    return run_simulation(native.simulate_multinomial, arguments, 1 + (count or 0), plan, tally)


def simulate_pair_splits(
    table: ArrayLike, weights: ArrayLike, axes: int, plan: Plan, tally: Tally = KEEP_ALL
) -> Simulation:
    """Measure the skew part of square tables that keep the sum of each two opposite cells of ``table``.

    Each sum is split by a binomial draw, in the ratio of the two ``weights``. A replicate's values are the
    skew part's inertia, then its first ``axes`` eigenvalues.
    """
    counts = as_integers("table", table, 2)
    axes = check_integer("axes", axes, 0, len(counts))
    require_lanes(counts.size, plan)
    arguments = counts, as_bounded("weights", weights, 2), axes
    return run_simulation(native.simulate_pair_splits, arguments, 1 + axes, plan, tally)


def simulate_sign_flips(
    matrix: ArrayLike | Sparse, left: ArrayLike, right: ArrayLike, plan: Plan, tally: Tally = KEEP_ALL
) -> Simulation:
    """Measure ``matrix`` with the sign of each cell drawn at random.

    The orthonormal columns of ``left`` and ``right`` are projected out of each replicate, on the side of the
    rows and of the columns. Its value is the first eigenvalue's share of the sum of squares that remains.
    A direction shorter than 1 is taken out only in part. A SciPy sparse matrix stays sparse.
    """
    sides = as_bounded("left", left, 2).T, as_bounded("right", right, 2).T
    if is_sparse(matrix):
        tall, transposed = as_tall(matrix)
        as_bounded("matrix", tall.values, 1)
        given = tall, *(sides[::-1] if transposed else sides)
        return run_simulation(native.simulate_sparse_flips, given, 1, plan, tally)
    cells = as_bounded("matrix", matrix, 2)
    require_lanes(cells.size, plan)
    arguments = (cells, *sides) if _is_wide(cells) else (cells.T, *sides[::-1])
    return run_simulation(native.simulate_sign_flips, arguments, 1, plan, tally)


def simulate_subsets(
    distances: ArrayLike, size: int, plan: Plan, tally: Tally = KEEP_ALL, *, every: bool = False
) -> Simulation:
    """Measure subsets of ``size`` items by minus the sum of the ``distances`` between their members.

    Subsets are random, or with ``every`` replicate i is the i-th subset, so that the range from 0 to
    ``math.comb(items, size)`` lists each once.
    """
    arguments = as_bounded("distances", distances, 2), check_integer("size", size), bool(every)
    return run_simulation(native.simulate_subsets, arguments, 1, plan, tally)


def require_lanes(cells: int, plan: Plan) -> None:
    """Refuse a table whose replicates cannot fit: each thread holds about four copies in every lane."""
    size = 32 * cells * native.LANES * (thread_count(plan.n_jobs) + 1)
    require_memory(size, f"Resampling a table of {cells:,} cells", "Lower n_jobs, or merge rows or columns.")


def _is_wide(matrix: Floats) -> bool:
    return len(matrix) <= len(matrix.T)


def _axes(axes: int | Literal["g"], most: int) -> int | None:
    return None if axes == "g" else check_integer("axes", axes, 0, most)


def run_simulation(
    kernel: Simulator[*Given],
    arguments: tuple[*Given],
    width: int,
    plan: Plan,
    tally: Tally,
    batch: int = 8,
) -> Simulation:
    """Run a compiled simulation whose replicates have ``width`` values.

    It is called as ``kernel(plan, *arguments, values, thresholds, enough, progress)``, perhaps for several
    ranges and in other processes. The arguments are arrays, numbers, strings, None, and tuples of those.
    """
    if width < 1:
        raise ValueError("There is nothing to measure. Give at least one axis, direction or coefficient.")
    thresholds = as_floats("thresholds", np.broadcast_to(as_array("thresholds", tally.thresholds), width), 1)
    if np.isnan(thresholds).any():
        raise ValueError("A threshold is NaN, which no replicate could reach.")
    enough = EVERY if tally.enough is None else check_integer("enough", tally.enough, maximum=EVERY)
    if tally.keep:
        require_rows(plan.count, _COPIES * width, plan.remedy)
    job = TallyJob(kernel, arguments, origin(plan), EVERY if tally.keep else 0, thresholds, enough, batch)
    _, done, rows, totals = run_job(job, plan)
    return Simulation.of(rows["values"], done, totals["reached"], totals["stops"])


def record_rows(
    kernel: Callable[[NativePlan, *Given, Floats, Progress | None], None],
    arguments: tuple[*Given],
    width: int,
    plan: Plan,
) -> Floats:
    """Do the same for ``kernel(plan, *arguments, values, progress)``, which counts nothing."""
    simulator: Any = without_tally  # mypy cannot match its *arguments with those given.
    return run_simulation(simulator, (kernel, *arguments), width, plan, KEEP_ALL).values
