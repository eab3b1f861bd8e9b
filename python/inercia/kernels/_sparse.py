"""Kernels on one sparse table, in memory proportional to its cells."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inercia._errors import check_integer

from ._arguments import Floats, Integers, as_bounded, as_floats, as_size, laid_out, require_memory
from ._linalg import Svd
from ._loader import native
from ._tables import BadCellError

Sparse: TypeAlias = Any  # A SciPy sparse array or matrix, which is imported only once one is met.
_BYTES_A_LINE = 64  # Its start, total, mass and such, however few cells are stored.


class SparseResiduals(NamedTuple):
    """The residuals ``scaled - outer(row_roots, column_roots)``.

    ``row_inertias`` and ``column_inertias`` are the sums of their squares.
    """

    scaled: Sparse
    row_roots: Floats
    column_roots: Floats
    row_inertias: Floats
    column_inertias: Floats


class Tall(NamedTuple):
    """Compressed rows with no more columns than rows, as the compiled functions take them."""

    starts: Integers
    columns: NDArray[np.int32]
    values: Floats
    width: int


def is_sparse(data: object) -> bool:
    """Tell whether this is a SciPy sparse array or matrix."""
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data)


def compressed(matrix: Sparse) -> Sparse:
    """Return the matrix with its long side compressed and each cell stored once, copying only if needed."""
    from scipy import sparse

    if not is_sparse(matrix) or matrix.ndim != 2 or matrix.dtype.kind not in "biuf":
        raise ValueError("A sparse table must be a two-dimensional SciPy sparse array of real numbers.")
    rows, columns = matrix.shape
    require_memory(
        _BYTES_A_LINE * (rows + columns),
        f"A table of {rows:,} x {columns:,}",
        "Drop its empty rows and columns.",
    )
    layout = sparse.csr_array if rows >= columns else sparse.csc_array
    # Floats first: narrow integers would overflow as repeated cells are added up.
    if matrix.format == "coo":
        matrix = sparse.coo_array((matrix.data.astype(np.float64), matrix.coords), matrix.shape)
    if matrix.format in ("csr", "csc") and matrix.dtype != np.float64:  # astype would copy the indices too.
        arrays = matrix.data.astype(np.float64), matrix.indices, matrix.indptr
        result = layout(type(matrix)(arrays, matrix.shape))
    else:
        result = layout(matrix.astype(np.float64, copy=False))
    if matrix.format == result.format and matrix.has_canonical_format:
        result.has_canonical_format = True
    elif not result.has_canonical_format:
        result = result.copy()
        result.sum_duplicates()
    return result


def as_tall(matrix: Sparse) -> tuple[Tall, bool]:
    """Return the arrays of a matrix, and whether they are those of its transpose."""
    cells = compressed(matrix)
    arrays = (
        laid_out(cells.indptr, np.int64),
        laid_out(cells.indices, np.int32),
        laid_out(cells.data, np.float64),
    )
    return Tall(*arrays, min(cells.shape)), cells.format == "csc"


def sparse_margins(table: Sparse) -> tuple[Floats, Floats]:
    """Return the row and column totals, refusing a cell that is negative, missing or infinite."""
    tall, transposed = as_tall(table)
    totals = native.sparse_totals(tall)
    if tall.values.min(initial=0) < 0 or not totals.max() < 1e290:
        place = np.argmin((tall.values >= 0) & (tall.values < 1e290 / len(totals)))
        cell = int(np.searchsorted(tall.starts, place, "right")) - 1, int(tall.columns[place])
        raise BadCellError(*(cell[::-1] if transposed else cell), tall.values[place])
    return _by_side(totals, tall, transposed)


def sparse_residuals(
    table: Sparse, scales: tuple[ArrayLike, ArrayLike], roots: tuple[ArrayLike, ArrayLike]
) -> SparseResiduals:
    """Return ``table * outer(*scales) - outer(*roots)`` without forming it.

    For the standardized residuals, the scales are 1 over the roots of the totals, and the roots those of the
    masses.
    """
    table = compressed(table)
    tall, transposed = as_tall(table)
    factors = [[as_floats("scales and roots", side, 1) for side in pair] for pair in (scales, roots)]
    if any(tuple(map(len, pair)) != table.shape for pair in factors):
        raise ValueError("scales and roots must each have an entry for every row, then for every column.")
    values = np.empty(len(tall.values))
    by_point = [np.concatenate(pair[::-1] if transposed else pair) for pair in factors]
    inertias = native.sparse_residuals(tall, by_point[0], by_point[1], values)
    if not np.isfinite(inertias).all():
        raise ValueError(
            "The residuals are not finite: remove any line that is negligible beside the others."
        )
    scaled = type(table)((values, table.indices, table.indptr), table.shape)
    scaled.has_canonical_format = True
    return SparseResiduals(scaled, factors[1][0], factors[1][1], *_by_side(inertias, tall, transposed))


def sparse_blocks(table: Sparse) -> tuple[Integers, Integers]:
    """Number the blocks that have no stored cell in common: the block of each row, and of each column."""
    tall, transposed = as_tall(table)
    if (tall.starts[1:] == tall.starts[:-1]).any():
        raise ValueError("A row or column is empty. Remove it.")
    short = np.unique(native.sparse_blocks(tall), return_inverse=True)[1]
    long = short[tall.columns[tall.starts[:-1]]]
    return (short, long) if transposed else (long, short)


def leading_sparse_svd(
    matrix: Sparse,
    left: ArrayLike,
    right: ArrayLike,
    count: int,
    *,
    noise: float = 0.0,
    row_masses: ArrayLike | None = None,
    tie_break: Callable[[list[int]], int] = min,
) -> Svd:
    """Return what `leading_svd` gives for ``matrix - left @ right.T``, without forming it.

    Examples
    --------
    >>> from scipy.sparse import diags_array
    >>> svd = leading_sparse_svd(diags_array([3.0, 9.0]), [[0], [5]], [[0], [1]], 2)
    >>> svd.values.tolist()
    [4.0, 3.0]
    """
    tall, transposed = as_tall(matrix)
    as_bounded("matrix", tall.values, 1)
    factors = as_bounded("left", left, 2), as_bounded("right", right, 2)
    centred = tall, *(factors[::-1] if transposed else factors)
    count, noise = min(check_integer("count", count), tall.width), as_size("noise", noise)
    require_memory(40 * count * sum(matrix.shape), f"Finding {count:,} axes", "Ask for fewer.")
    masses = np.ones(matrix.shape[0]) if row_masses is None else as_floats("row_masses", row_masses, 1)
    pairs = None
    if not native.suits_lanczos(tall.width, count):
        import scipy.linalg

        values, vectors = scipy.linalg.eigh(native.sparse_cross_product(*centred), driver="evd")
        pairs = values[::-1], vectors.T[::-1]
    values, left, right = native.sparse_svd(*centred, transposed, count, noise, masses, tie_break, pairs)
    return Svd(values, left.T, right.T)


def _by_side(points: Floats, tall: Tall, transposed: bool) -> tuple[Floats, Floats]:
    long, short = points[: -tall.width], points[-tall.width :]
    return (short, long) if transposed else (long, short)
