"""The singular value decomposition, and the one place that chooses its solver."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inercia._errors import check_integer

from ._arguments import Floats, as_floats, as_lines, as_size, require_memory
from ._loader import native

_LARGEST_FOR_EIGEN = 80  # Past this order, LAPACK's blocked solver is the faster.


class Svd(NamedTuple):
    """Singular ``values``, descending, with their vectors in the columns of ``left`` and ``right``."""

    values: Floats
    left: Floats
    right: Floats


def leading_svd(
    matrix: ArrayLike,
    count: int,
    *,
    noise: float = 0.0,
    row_masses: ArrayLike | None = None,
    tie_break: Callable[[list[int]], int] = min,
) -> Svd:
    """Return the ``count`` largest singular triplets, to rounding, whatever the spectrum.

    Each axis points at the row that lies farthest along it. Axes with equal singular values are turned so
    that the first points at the row that is farthest out in their space, and so on. So an axis depends
    neither on the solver nor on ``count``.

    Parameters
    ----------
    matrix : 2-D array
        Either memory order is read without a copy.
    count : int
        Fewer come back if the rank is lower. The solvers work from the cross-product, so singular values
        below about 1e-7 of the largest count as zero.
    noise : float
        Singular values below this count as zero too.
    row_masses : array, optional
        Row i lies at ``left[i] / sqrt(row_masses[i])``.
    tie_break : callable
        Chooses among the positions of rows that lie equally far.

    Examples
    --------
    >>> leading_svd([[3, 0, 0], [0, 4, 0]], 5).values.tolist()
    [4.0, 3.0]
    """
    lines, transposed = as_lines("matrix", matrix)
    count, noise = min(check_integer("count", count), *lines.shape), as_size("noise", noise)
    masses = (
        np.ones(lines.shape[transposed]) if row_masses is None else as_floats("row_masses", row_masses, 1)
    )
    try:
        values, left, right = _solve(lines, transposed, count, noise, masses, tie_break)
    except FloatingPointError:
        peak = float(np.abs(lines).max())
        if not np.isfinite(peak):
            raise ValueError("matrix must be finite.") from None
        if peak == 0:
            return Svd(np.empty(0), np.empty((len(masses), 0)), np.empty((lines.shape[not transposed], 0)))
        values, left, right = _solve(
            lines / peak, transposed, count, min(noise / peak, 1e100), masses, tie_break
        )
        if values.size and float(values[0]) * peak == np.inf:
            raise ValueError("The singular values are too large to represent. Rescale the matrix.") from None
        values *= peak
    return Svd(values, left.T, right.T)


def _solve(
    lines: Floats, transposed: bool, count: int, noise: float, masses: Floats, tie_break: object
) -> tuple[Floats, Floats, Floats]:
    """Raise FloatingPointError if the cross-product is too large or too small to be squared."""
    request = lines, transposed, count, noise, masses, tie_break
    short, long = sorted(lines.shape)
    if short <= _LARGEST_FOR_EIGEN:
        return native.svd_by_eigen(*request)
    # In nanoseconds for each cell: forming the cross-product and solving it, against some tens of passes.
    lanczos_pays = short / 40 + (0.06 * short + 30) * short / long > 8 + count and short > 2 * count + 64
    if lanczos_pays and (solved := native.svd_by_lanczos(*request)):
        return solved
    require_memory(
        8 * short * (long + 3 * short), f"Decomposing {long:,} x {short:,} cells", "Ask for fewer axes."
    )
    import scipy.linalg

    with np.errstate(all="ignore"):
        product = lines @ lines.T if len(lines) < long else lines.T @ lines
        native.check_scale(product.diagonal().max())
    if 4 * count < short:
        values, vectors = scipy.linalg.eigh(product, subset_by_index=(short - count - 1, short - 1))
        if solved := native.svd_from_eigenpairs(*request, values[::-1], vectors.T[::-1]):
            return solved
    values, vectors = scipy.linalg.eigh(product, driver="evd")
    solved = native.svd_from_eigenpairs(*request, values[::-1], vectors.T[::-1])
    assert solved is not None  # All the pairs cannot end inside a tie.
    return solved
