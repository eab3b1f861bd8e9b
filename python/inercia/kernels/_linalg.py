"""The singular value decomposition, and the one place that chooses its solver."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inercia._errors import check_integer

from ._arguments import Floats, as_lines
from ._loader import native

_LARGEST_FOR_EIGEN = 80  # Past this order, LAPACK's blocked solver is the faster.


class Svd(NamedTuple):
    """Singular values, descending, with their vectors in the columns of ``left`` and ``right``."""

    values: Floats
    left: Floats
    right: Floats


def leading_svd(matrix: ArrayLike, count: int, noise: float = 0.0) -> Svd:
    """Return the ``count`` largest singular triplets, to rounding, whatever the spectrum.

    Fewer come back if the rank is lower, and more if the last is tied with later ones, because tied vectors
    are defined only as a set. Signs are arbitrary. It works from the cross-product, so singular values
    below about 1e-7 of the largest count as zero, as do those below ``noise``.

    Examples
    --------
    >>> leading_svd([[3, 0, 0], [0, 4, 0]], 5).values.tolist()
    [4.0, 3.0]
    """
    lines, transposed = as_lines("matrix", matrix)
    count = min(check_integer("count", count), *lines.shape)
    if not 1e-100 < np.vdot(lines, lines) < 1e100 and (peak := np.abs(lines).max(initial=0)) != 0:
        if not np.isfinite(peak):
            raise ValueError("matrix must be finite.")
        # The cross-product, or the squares that its solvers take, would overflow or underflow.
        scaled = leading_svd(
            (lines.T if transposed else lines) / peak, count, min(noise / float(peak), lines.size)
        )
        return scaled._replace(values=scaled.values * peak)
    floor = noise**2, max(lines.shape) ** 0.5 * 8 * np.finfo(np.float64).eps

    of_rows, solved = False, None
    if _lanczos_pays(lines.shape, count):
        solved = native.lanczos_eigenpairs(lines, count, max_passes=min(lines.shape) // 2)
    # Lanczos may miss copies of a repeated eigenvalue, so any tie goes to a dense solver.
    if solved is None or tied_with_next(solved[0][: _rank(solved[0], *floor)]).any():
        of_rows = lines.shape[0] < lines.shape[1]
        solved = _dense_eigenpairs(lines, of_rows, count)
    squares, vectors = solved

    rank = _rank(squares, *floor)
    tied = tied_with_next(squares[:rank])
    while count < rank and tied[count - 1]:
        count += 1
    known = vectors[: min(count, rank)]
    other = known @ (lines if of_rows else lines.T)
    values = np.sqrt(np.einsum("ij,ij->i", other, other))
    other /= values[:, None]
    left, right = (known, other) if of_rows != transposed else (other, known)
    return Svd(np.minimum.accumulate(values), left.T, right.T)


def tied_with_next(eigenvalues: Floats) -> np.typing.NDArray[np.bool_]:
    """Tell which of the descending ``eigenvalues``, the last apart, equal the next one up to rounding."""
    return eigenvalues[1:] >= (1 - 1e-10) * eigenvalues[:-1] - 1e-14 * eigenvalues[:1]


def _rank(squares: Floats, absolute: float, relative: float) -> int:
    return int(np.count_nonzero(squares > max(absolute, relative * squares[0])))


def _lanczos_pays(shape: tuple[int, ...], count: int) -> bool:
    """Weigh some tens of passes over the matrix against forming its cross-product and solving that."""
    short, long = sorted(shape)
    return short / 40 + 0.15 * short**2 / long > 10 + 2 * count and short > 2 * count + 64


def _dense_eigenpairs(lines: Floats, of_rows: bool, count: int) -> tuple[Floats, Floats]:
    """Return descending eigenvalues, at least up to the first gap after ``count``, and vectors in rows."""
    order = min(lines.shape)
    if order <= _LARGEST_FOR_EIGEN:
        pairs: tuple[Floats, Floats] = native.cross_product_eigenpairs(lines, of_rows)
        return pairs
    import scipy.linalg

    product = lines @ lines.T if of_rows else lines.T @ lines
    if 4 * count < order:
        values, vectors = scipy.linalg.eigh(product, subset_by_index=(order - count - 1, order - 1))
        # LAPACK may return too few when the subset ends inside a tie.
        if values.size > count and not tied_with_next(values[::-1])[-1]:
            return values[::-1], vectors.T[::-1]
    values, vectors = scipy.linalg.eigh(product, driver="evd")
    return values[::-1], vectors.T[::-1]
