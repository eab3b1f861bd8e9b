"""Means, cross-products and projections of numeric rows, read where they lie."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inercia._errors import check_integer

from ._arguments import (
    Floats,
    Integers,
    as_array,
    as_bounded,
    as_floats,
    as_integers,
    require_memory,
    thread_count,
)
from ._loader import native
from ._plan import Plan
from ._simulate import KEEP_ALL, require_lanes, run_simulation
from ._survey_replicates import SurveyDesign, occupied_design

Arrays: TypeAlias = tuple[NDArray[Any], ...]
Columns: TypeAlias = ArrayLike | Arrays
_READ_IN_PLACE = np.dtype(np.float64), np.dtype(np.float32), np.dtype(np.int64)
_PILOT_ROWS = 32
_NONE = np.empty(0)


class Moments(NamedTuple):
    """For each group, the ``totals`` of its weights, its ``means``, and ``matrices`` of its deviations.

    Each matrix is the cross-product C, or from `triangular_moments` the upper triangle R with R'R = C.
    """

    totals: Floats
    means: Floats
    matrices: Floats

    def pooled(self) -> Self:
        """Join groups of cross-products into one, as chunks of the same data."""
        total = self.totals.sum(keepdims=True)
        base = self.means[self.totals.argmax()]
        means = base + self.totals @ (self.means - base) / total
        apart = (self.means - means) * np.sqrt(self.totals)[:, None]
        return type(self)(total, means[None], (self.matrices.sum(axis=0) + apart.T @ apart)[None])


def moments(
    data: Columns,
    weights: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    *,
    n_jobs: int | None = None,
) -> Moments:
    """Find the means and the centred cross-product of each group of rows.

    Parameters
    ----------
    data : (rows, columns) array, or a tuple of matrices and vectors that stand side by side
        Nothing of type float64, float32 or int64 is copied, whatever its layout. A missing or infinite value
        makes its column's results NaN, unless its row has weight 0.
    weights : (rows,) array, optional
    groups : (rows,) array, optional
        Numbered from 0. A group of no weight has zeros for its results.
    n_jobs : int or None
        Threads; None uses every core. No bit depends on it, or on the layout.

    Examples
    --------
    >>> found = moments([[1e9, 0], [1e9 + 2, 4]])
    >>> found.means.tolist(), found.matrices.round(12).tolist()
    ([[1000000001.0, 2.0]], [[[2.0, 4.0], [4.0, 8.0]]])
    """
    return _about_the_means(data, weights, groups, n_jobs, triangles=False)


def triangular_moments(
    data: Columns,
    weights: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    *,
    n_jobs: int | None = None,
) -> Moments:
    """As `moments`, but find the R of a Householder QR decomposition of each group's centred rows.

    It takes two or three times as long, and does not square the condition number.
    """
    return _about_the_means(data, weights, groups, n_jobs, triangles=True)


def project(
    data: Columns,
    centre: ArrayLike,
    matrix: ArrayLike,
    metric: ArrayLike | None = None,
    *,
    n_jobs: int | None = None,
) -> tuple[Floats, Floats]:
    """Return ``(data - centre) @ matrix`` and ``(data - centre) ** 2 @ metric``, in one pass.

    ``data`` is as in `moments`. The first result is in Fortran order. The second needs a ``metric``.
    """
    arrays, matrix = as_arrays(data), as_floats("matrix", matrix, 2)
    rows, weights = len(arrays[0]), _NONE if metric is None else as_floats("metric", metric, 1)
    if metric is not None and len(weights) != len(matrix):
        raise ValueError("metric must have an entry for each column.")
    require_memory(
        8 * rows * matrix.shape[1], f"{matrix.shape[1]:,} scores of {rows:,} rows", "Ask for fewer."
    )
    scores, squares = np.empty((matrix.shape[1], rows)), np.empty(rows if weights.size else 0)
    native.project_rows(
        arrays, as_floats("centre", centre, 1), matrix, weights, scores, squares, thread_count(n_jobs)
    )
    return scores.T, squares


def largest_scores(data: Arrays, centre: Floats, matrix: Floats, offsets: Floats) -> Integers:
    """Return where each row of ``(data - centre) @ matrix + offsets`` is largest; -1 if it is not finite."""
    arguments = (
        as_floats("centre", centre, 1),
        as_floats("matrix", matrix, 2),
        as_floats("offsets", offsets, 1),
    )
    return native.largest_scores(as_arrays(data), *arguments, thread_count(None))


def bootstrap_moments(data: ArrayLike, design: SurveyDesign, plan: Plan) -> Moments:
    """Return the `moments` of each replicate of centred rows, as if replicates were groups."""
    cells = as_bounded("data", data, 2)
    size = cells.shape[1]
    width = (size + 1) * (size + 2) // 2
    require_lanes(len(cells) // 4 + width, plan)
    values = run_simulation(
        native.bootstrap_moments, (cells, occupied_design(design)), width, plan, KEEP_ALL
    ).values
    products = np.empty((len(values), size, size))
    lower, upper = np.tril_indices(size)
    products[:, lower, upper] = products[:, upper, lower] = values[:, 1 + size :] * values[:, :1]
    return Moments(values[:, 0], values[:, 1 : 1 + size], products)


def as_arrays(data: Columns) -> Arrays:
    """Lay columns out as the compiled functions take them."""
    side_by_side = isinstance(data, tuple) and all(isinstance(part, np.ndarray) for part in data)
    arrays = tuple(
        as_array("data", part) for part in (data if isinstance(data, tuple) and side_by_side else [data])
    )
    for part in arrays:
        if part.dtype.kind not in "biuf" or part.ndim not in (1, 2) or len(part) != len(arrays[0]):
            raise ValueError(
                f"data must be columns of real numbers of one length, not {part.dtype} {part.shape}."
            )
    if not column_count(arrays):
        raise ValueError("data must have at least one column.")
    return tuple(part if part.dtype in _READ_IN_PLACE else part.astype(np.float64) for part in arrays)


def column_count(arrays: Sequence[NDArray[Any]]) -> int:
    """Count the columns of matrices and vectors that stand side by side."""
    return sum(1 if part.ndim == 1 else part.shape[1] for part in arrays)


def require_products(size: int, groups: int = 1) -> None:
    """Refuse the cross-products of ``size`` columns, if they cannot fit."""
    require_memory(
        32 * groups * (size + 48) ** 2, f"The products of {size:,} columns", "Use fewer columns or groups."
    )


def _about_the_means(
    data: Columns, weights: ArrayLike | None, groups: ArrayLike | None, n_jobs: int | None, triangles: bool
) -> Moments:
    """Take deviations from a guess at the means, and again from the means if the guess was poor."""
    arrays = as_arrays(data)
    check_integer("The number of rows", len(arrays[0]))
    masses = _NONE if weights is None else as_floats("weights", weights, 1)
    codes = np.empty(0, np.int64) if groups is None else as_integers("groups", groups, 1)
    for name, given, values in (("weights", weights, masses), ("groups", groups, codes)):
        if given is not None and len(values) != len(arrays[0]):
            raise ValueError(f"{name} must have an entry for each row.")
    count, size = int(codes.max(initial=0)) + 1, column_count(arrays)
    require_products(size, count)
    centres = _guess(arrays, masses)[None].repeat(count, axis=0)
    reduce = native.row_triangles if triangles else native.row_products
    with np.errstate(invalid="ignore", over="ignore"):
        for _ in range(3):
            raw = np.array(reduce(arrays, masses, codes, centres, thread_count(n_jobs)))
            corner, edge, matrices = raw[:, 0, 0], raw[:, 0, 1:], raw[:, 1:, 1:]
            shifts = edge / np.where(corner > 0, corner, 1)[:, None]
            if triangles:
                totals, squares = corner**2, np.einsum("gij,gij->gj", matrices, matrices)
            else:
                scaled = shifts * np.sqrt(corner)[:, None]
                totals, matrices = corner, matrices - scaled[:, :, None] * scaled[:, None, :]
                squares = np.einsum("gjj->gj", matrices)
            means = centres + shifts
            # A guess within 30 standard deviations costs at most three digits.
            poor = (totals[:, None] * shifts**2 > 1e3 * squares) & (means != centres)
            if not poor.any():
                break
            centres = means
    return Moments(totals, np.where(totals[:, None] > 0, means, 0), matrices)


def _guess(arrays: Arrays, weights: Floats) -> Floats:
    """Take the medians of a few rows, which for a constant column is its value exactly."""
    step = len(arrays[0]) // _PILOT_ROWS + 1
    rows: Integers | slice = slice(None, None, step)
    if weights.size:
        rows = np.append(step * np.flatnonzero(weights[rows] > 0), weights.argmax())
    sample = np.column_stack([part[rows] for part in arrays]).astype(np.float64, copy=False)
    sample.sort(axis=0)
    medians: Floats = sample[len(sample) // 2]
    return medians
