"""Null distributions for tables that are too large to be dense. Their values are those of the dense ones."""

from typing import TypeVar

from numpy.typing import ArrayLike

from inercia._errors import check_integer

from ._arguments import Floats, Integers, as_bounded, as_integers, require_memory, thread_count
from ._geometry import Geometry, NativeGeometry, native_geometry
from ._loader import native
from ._plan import Plan
from ._simulate import KEEP_ALL, Simulation, Tally, run_simulation

_Side = TypeVar("_Side", Floats, Integers)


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
    return run_simulation(native.simulate_shuffles, _tall(sides, axes, geometry), 1 + axes, plan, tally)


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
    arguments = total, *_tall(sides, axes, geometry)
    return run_simulation(native.simulate_low_rank, arguments, 1 + axes, plan, tally)


def _tall(
    sides: tuple[_Side, _Side], axes: int, geometry: Geometry | None
) -> tuple[_Side, _Side, int, NativeGeometry]:
    """Put the long side first."""
    shape = len(sides[0]), len(sides[1])
    wide, axes = shape[0] < shape[1], check_integer("axes", axes, 0, min(shape))
    return sides[wide], sides[not wide], axes, native_geometry(geometry, shape, wide, sparse=True)


def _require_items(total: float, plan: Plan) -> None:
    size = 24 * total * (native.LANES + 1) * thread_count(plan.n_jobs)
    require_memory(size, f"Drawing {total:,.0f} items one by one", "Lower n_jobs, or pass a dense table.")
