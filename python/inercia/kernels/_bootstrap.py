"""The bootstrap of a table, and hulls of its replicate points."""

import itertools
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inercia._errors import check_choice, check_fraction, check_integer

from ._arguments import Floats, Integers, Progress, as_bounded, as_floats, as_integers
from ._geometry import Geometry, native_geometry
from ._job import EVERY, run_job
from ._linalg import Svd
from ._loader import native
from ._plan import NativePlan, Plan, origin
from ._points import PointsJob
from ._simulate import Given, require_lanes
from ._sketch import FIRST_REPLICATES
from ._sparse import Sparse, as_tall, compressed, is_sparse, sparse_margins
from ._survey import as_masses
from ._tables import margins

Deviation: TypeAlias = Literal["total", "ringrose", "partial", "loading"]
Bootstrapper: TypeAlias = Callable[
    [NativePlan, *Given, int, Floats, Integers, Floats, Progress | None], tuple[Floats, Floats, int]
]
# In the order of the C++ enumerations.
_DEVIATIONS = ("total", "ringrose", "partial", "loading")
_UNITS = ("counts", "rows", "columns")


class PointReplicates(NamedTuple):
    """How the rows, or the columns, deviate from their observed places.

    Attributes
    ----------
    vanished : (points,) array
        The replicates in which each point had no counts.
    counts : (points,) array
        The replicates behind each mean and covariance.
    means : (points, axes) array
    covariances : (points, axes, axes) array
    means, covariances : (points, axes) and (points, axes, axes) arrays
        Of each point's deviations.
    stored : (replicates, points, stored axes) array
        Each deviation, and zero where ``present`` is false.
    present : (replicates, points) array
    """

    vanished: Integers
    counts: Integers
    means: Floats
    covariances: Floats
    stored: Floats
    present: NDArray[np.bool_]


class TableReplicates(NamedTuple):
    """The ``totals`` and descending ``eigenvalues`` of replicates, and how ``rows`` and ``columns`` deviate.

    ``unconverged`` counts the replicates in which an iteration was cut short. They are kept.
    """

    totals: Floats
    eigenvalues: Floats
    rows: PointReplicates
    columns: PointReplicates
    unconverged: int = 0


def bootstrap_table(
    table: ArrayLike | Sparse,
    observed: Svd,
    axes: int,
    plan: Plan,
    *,
    deviation: Deviation | None = None,
    unit: Literal["counts", "rows"] = "counts",
    blocks: ArrayLike | None = None,
    stored_axes: Sequence[int] = (),
    geometry: Geometry | None = None,
) -> TableReplicates:
    """Redo the correspondence analysis of resampled tables.

    Parameters
    ----------
    table : (rows, columns) array, or SciPy sparse array
        With no empty line. It must hold whole counts unless the unit is ``"rows"``.
    observed : Svd
        Of the table's standardized residuals. Replicate axes are matched among all the axes given.
    axes : int
        How many of them to report.
    plan : Plan
    deviation : {"total", "ringrose", "partial", "loading"} or None
        What to follow for each point. With profiles a, standard coordinates G, principal coordinates f and a
        star for the replicate, the first three are ``a* G* - f``, ``(a* - a) G*`` and ``a* G - f``. The last
        is the change in the singular vectors. None follows nothing, and leaves the points no axes.
    unit : {"counts", "rows"}
        Draw the table from a multinomial, or draw whole rows with replacement.
    blocks : array of int, optional
        A number for each observed axis. Neighbours with the same number are aligned together, by rotation.
    stored_axes : sequence of int
        The axes, counted from 0, on which every replicate's deviations are kept.
    geometry : Geometry, optional
        A relative of the plain analysis. ``observed`` has zeros for the lines that it leaves out.
    """
    check_choice("unit", unit, _UNITS[:2])
    sparse = is_sparse(table)
    cells = checked_table(table, unit, square=geometry is not None and geometry.part is not None)
    # A sparse table's size is that of its stored cells, beside which the moments of its points count.
    require_lanes(cells.size + sparse * sum(cells.shape) * (check_integer("axes", axes) + 4) ** 2 // 4, plan)
    # The dense kernel takes the short side as its rows, and the sparse one the long.
    transposed = cells.shape[0] < cells.shape[1] if sparse else cells.shape[0] > cells.shape[1]
    whole = _UNITS.index("columns" if unit == "rows" and transposed else unit)
    layout = native_geometry(geometry, cells.shape, transposed, sparse=sparse)
    request = cells.shape, transposed, observed, axes, plan, deviation, blocks, stored_axes
    if sparse:
        return resample_table(native.bootstrap_sparse, (whole, layout, as_tall(cells)[0]), *request)
    return resample_table(native.bootstrap_table, (whole, layout, cells.T if transposed else cells), *request)


def checked_table(table: ArrayLike | Sparse, unit: str, square: bool = False) -> Floats | Sparse:
    """Refuse empty lines, and fractions if the unit is the count. Any other table is rescaled."""
    cells = compressed(table) if is_sparse(table) else as_floats("table", table, 2)
    sides = sparse_margins(cells) if is_sparse(cells) else margins(cells)
    totals = sides[0] + sides[1] if square and len(sides[0]) == len(sides[1]) else np.concatenate(sides)
    if not totals.min() > 1e-100 * totals.max():
        raise ValueError("A row or column is empty, or negligible beside the others. Remove it.")
    if unit == "counts":
        as_integers("table", cells.data if is_sparse(cells) else cells.ravel(), 1)
        return cells
    return cells / totals.max()


def resample_table(
    kernel: Bootstrapper[*Given, tuple[Floats, Floats, Integers, int | None]],
    arguments: tuple[*Given],
    shape: tuple[int, ...],
    transposed: bool,
    observed: Svd,
    axes: int,
    plan: Plan,
    deviation: Deviation | None,
    blocks: ArrayLike | None,
    stored_axes: Sequence[int],
) -> TableReplicates:
    """Give the observed axes to a compiled bootstrap that holds the table or its transpose, and run it."""
    if deviation is not None:
        check_choice("deviation", deviation, _DEVIATIONS)
    singular = as_masses("observed.values", observed.values, 1)
    left, right = orthonormal("observed.left", observed.left), orthonormal("observed.right", observed.right)
    if (len(left), len(right)) != shape:
        raise ValueError("observed must have a left entry for each row, and a right entry for each column.")
    fit = (
        np.vstack([right, left] if transposed else [left, right]).T,
        singular,
        as_integers("blocks", np.arange(len(singular)) if blocks is None else blocks, 1),
        None if deviation is None else _DEVIATIONS.index(deviation),
    )
    axes, clouds = check_integer("axes", axes, maximum=len(singular)), shape[:: -1 if transposed else 1]
    values, sides = follow_points(
        kernel, (*arguments, fit), clouds, axes, axes + 1, plan, stored_axes if deviation else None
    )
    return TableReplicates(values[:, 0], values[:, 1:], sides[transposed], sides[not transposed])


def follow_points(
    kernel: Bootstrapper[*Given],
    arguments: tuple[*Given],
    clouds: Sequence[int],
    axes: int,
    width: int,
    plan: Plan,
    stored_axes: Sequence[int] | None,
) -> tuple[Floats, list[PointReplicates]]:
    """Run a compiled bootstrap that gives ``width`` values a replicate, on clouds of these sizes.

    It is called as ``kernel(plan, *arguments, axes, values, stored_axes, stored, progress)``, on the terms of
    `run_simulation`. ``stored_axes`` is None if it does not locate its points. If the plan has a sketch, only
    the first replicates have rows.
    """
    kept, points = as_integers("stored_axes", () if stored_axes is None else stored_axes, 1), sum(clouds)
    limit, centre = (EVERY, None) if plan.sketch is None else (FIRST_REPLICATES, plan.sketch.centre)
    job = PointsJob(kernel, arguments, origin(plan), limit, points, axes, width, kept, centre)
    _, _, rows, totals = run_job(job, plan)
    if plan.sketch is not None:
        plan.sketch.bins = totals["histogram"]
    values, vanished, sums = rows["values"], totals["vanished"], totals["sums"]
    stored = rows.get("stored", values[:0])
    by_point = stored.reshape(len(stored), points, 1 + kept.size)
    counts, means, covariances = (
        _moments(np.zeros((points, 1)), 0) if stored_axes is None else _moments(sums.T, axes)
    )
    return values, [
        PointReplicates(
            vanished[side].astype(np.int64),
            counts[side],
            means[side],
            covariances[side],
            stored=by_point[:, side, 1:],
            present=by_point[:, side, 0] > 0,
        )
        for side in itertools.starmap(slice, itertools.pairwise(itertools.accumulate(clouds, initial=0)))
    ]


def count_flagged(values: Floats, plan: Plan) -> int:
    """Count the replicates of `follow_points` whose last value is 1 and not 0, kept or not."""
    if plan.sketch is None:
        return int(values[:, -1].sum())
    lower, _, counts = plan.sketch.column(values.shape[1] - 1)
    return int(counts[lower > 0].sum())


def orthonormal(name: str, vectors: ArrayLike) -> Floats:
    """Refuse columns that could not be axes."""
    columns = as_bounded(name, vectors, 2)
    if not (np.abs(columns.T @ columns - np.eye(columns.shape[1])) < 0.01).all():
        raise ValueError(f"{name} must have orthonormal columns, as leading_svd gives them.")
    return columns


def _moments(sums: Floats, axes: int) -> tuple[Integers, Floats, Floats]:
    counts = sums[:, :1]
    means = sums[:, 1 : 1 + axes] / np.maximum(counts, 1)
    products = np.empty((len(sums), axes, axes))
    lower, upper = np.tril_indices(axes)
    products[:, lower, upper] = products[:, upper, lower] = sums[:, 1 + axes :]
    products -= counts[:, :, None] * means[:, :, None] * means[:, None, :]
    return counts[:, 0].astype(np.int64), means, products / np.maximum(counts - 1, 1)[:, :, None]


def peeled_hull(points: ArrayLike, share: float) -> tuple[Floats, float]:
    """Peel convex hulls off a cloud in the plane, stopping before less than ``share`` of it would be left.

    Returns the corners of the last hull, anticlockwise, and the share of the points that it holds.

    Examples
    --------
    >>> corners, held = peeled_hull([[0, 0], [9, 0], [0, 9], [1, 1], [2, 1], [1, 2]], 0.5)
    >>> corners.tolist(), held
    ([[1.0, 1.0], [2.0, 1.0], [1.0, 2.0]], 0.5)
    """
    return native.peeled_hull(as_bounded("points", points, 2), check_fraction("share", share))
