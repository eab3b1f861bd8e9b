"""Null distributions for tables that are too large to be dense. Their values are those of the dense ones."""

from collections.abc import Callable, Sized
from typing import Any

from numpy.typing import ArrayLike

from inercia._errors import check_integer

from ._arguments import as_bounded, as_integers, require_memory, thread_count
from ._geometry import Geometry, native_geometry
from ._loader import native
from ._plan import Plan
from ._simulate import KEEP_ALL, Simulation, Tally, run_simulation


def simulate_shuffles(
    row_totals: ArrayLike,
    column_totals: ArrayLike,
    axes: int,
    plan: Plan,
    tally: Tally = KEEP_ALL,
    geometry: Geometry | None = None,
) -> Simulation:
    """Do what `simulate_fixed_margins` does, in time and memory proportional to the items counted."""
    sides = as_integers("row_totals", row_totals, 1), as_integers("column_totals", column_totals, 1)
    _require_items(sides[0].sum(dtype=float), plan)
    return _run_tall(native.simulate_shuffles, (), sides, axes, plan, tally, geometry)


def simulate_low_rank(
    total: int,
    left: ArrayLike,
    right: ArrayLike,
    axes: int,
    plan: Plan,
    tally: Tally = KEEP_ALL,
    geometry: Geometry | None = None,
) -> Simulation:
    """Do what `simulate_multinomial` does for the weights ``maximum(left @ right.T, 0)``, never formed."""
    sides = as_bounded("left", left, 2), as_bounded("right", right, 2)
    _require_items(check_integer("total", total), plan)
    return _run_tall(native.simulate_low_rank, (total,), sides, axes, plan, tally, geometry)


def _run_tall(
    kernel: Callable[..., Any],
    before: tuple[int, ...],
    sides: tuple[Sized, Sized],
    axes: int,
    plan: Plan,
    tally: Tally,
    geometry: Geometry | None,
) -> Simulation:
    shape = len(sides[0]), len(sides[1])
    wide = shape[0] < shape[1]
    axes = check_integer("axes", axes, 0, min(shape))
    laid_out = native_geometry(geometry, shape, wide, sparse=True)
    return run_simulation(
        kernel, (*before, *(sides[::-1] if wide else sides), axes, laid_out), 1 + axes, plan, tally
    )


def _require_items(total: float, plan: Plan) -> None:
    size = 24 * total * (native.LANES + 1) * thread_count(plan.n_jobs)
    require_memory(size, f"Drawing {total:,.0f} items one by one", "Lower n_jobs, or pass a dense table.")
