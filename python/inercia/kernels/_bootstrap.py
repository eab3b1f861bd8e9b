"""The bootstrap of a table, and hulls of its replicate points."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inercia._errors import check_choice, check_fraction, check_integer

from ._arguments import Floats, Integers, as_bounded, as_floats, as_integers
from ._geometry import Geometry, native_geometry
from ._linalg import Svd
from ._loader import native
from ._plan import Plan, native_plan, replicate_rows
from ._simulate import require_lanes
from ._sparse import Sparse, as_tall, compressed, is_sparse, sparse_margins
from ._tables import margins

Deviation: TypeAlias = Literal["total", "ringrose", "partial", "loading"]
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
    """Each replicate's total inertia and descending eigenvalues, and the deviations of the points."""

    totals: Floats
    eigenvalues: Floats
    rows: PointReplicates
    columns: PointReplicates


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
    if deviation is not None:
        check_choice("deviation", deviation, _DEVIATIONS)
    sparse = is_sparse(table)
    cells = _checked_table(table, unit, square=geometry is not None and geometry.part is not None)
    # A sparse table's size is that of its stored cells, beside which the moments of its points count.
    require_lanes(cells.size + sparse * sum(cells.shape) * (check_integer("axes", axes) + 4) ** 2 // 4, plan)
    values = as_bounded("observed.values", observed.values, 1)
    left, right = (
        as_bounded("observed.left", observed.left, 2),
        as_bounded("observed.right", observed.right, 2),
    )
    if (len(left), len(right)) != cells.shape:
        raise ValueError("observed must have a left entry for each row, and a right entry for each column.")
    if not all(np.allclose(side.T @ side, np.eye(side.shape[1]), atol=0.01) for side in (left, right)):
        raise ValueError("observed must have orthonormal vectors, as leading_svd gives them.")
    kept = as_integers("stored_axes", stored_axes if deviation else (), 1)
    points = sum(cells.shape)
    spectra = replicate_rows(plan.count, 1 + check_integer("axes", axes, maximum=len(values)))
    stored = replicate_rows(plan.count if kept.size else 0, points * (1 + kept.size))

    # The dense kernel takes the short side as its rows, and the sparse one the long. Those points come first.
    given: object
    if sparse:
        kernel, (given, transposed) = native.bootstrap_sparse, as_tall(cells)
    else:
        kernel, transposed = native.bootstrap_table, cells.shape[0] > cells.shape[1]
        given = cells.T if transposed else cells
    vanished, sums = kernel(
        native_plan(plan),
        given,
        np.ascontiguousarray(np.vstack([right, left] if transposed else [left, right]).T),
        values,
        as_integers("blocks", np.arange(len(values)) if blocks is None else blocks, 1),
        _UNITS.index("columns" if unit == "rows" and transposed else unit),
        None if deviation is None else _DEVIATIONS.index(deviation),
        spectra,
        kept,
        stored,
        plan.progress,
        native_geometry(geometry, cells.shape, transposed, sparse=sparse),
    )
    by_point = stored.reshape(len(stored), points, 1 + kept.size)
    counts, means, covariances = _moments(sums.T, axes) if deviation else _moments(np.zeros((points, 1)), 0)
    sides = [
        PointReplicates(
            vanished[side].astype(np.int64),
            counts[side],
            means[side],
            covariances[side],
            stored=by_point[:, side, 1:],
            present=by_point[:, side, 0] > 0,
        )
        for side in (slice(cells.shape[transposed]), slice(cells.shape[transposed], None))
    ]
    return TableReplicates(spectra[:, 0], spectra[:, 1:], *(sides[::-1] if transposed else sides))


def _checked_table(table: ArrayLike | Sparse, unit: str, square: bool) -> Floats | Sparse:
    cells = compressed(table) if is_sparse(table) else as_floats("table", table, 2)
    sides = sparse_margins(cells) if is_sparse(cells) else margins(cells)
    totals = sides[0] + sides[1] if square and len(sides[0]) == len(sides[1]) else np.concatenate(sides)
    if not totals.min() > 1e-100 * totals.max():
        raise ValueError("A row or column is empty, or negligible beside the others. Remove it.")
    if unit == "counts":
        as_integers("table", cells.data if is_sparse(cells) else cells.ravel(), 1)
        return cells
    return cells / totals.max()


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
    hull: tuple[Floats, float] = native.peeled_hull(
        as_bounded("points", points, 2), check_fraction("share", share)
    )
    return hull
