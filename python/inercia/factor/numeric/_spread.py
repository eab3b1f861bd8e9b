"""The means and covariances of numeric columns, and their principal axes under any column factors.

Covariances are quick, but square the condition number. So they are used only for axes that they determine to
about eleven digits. Otherwise the axes come from a root of the covariances, by a Jacobi SVD, whose accuracy
does not depend on the scales of the columns (Demmel and Veselić 1992).
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.tables._mixed import IMPUTE_OR_DROP
from inercia.tables._numeric import LARGEST, NumericTable

_EPSILON = float(np.finfo(float).eps)
_SAFE_EIGENVALUE, _SAFE_VARIANCE = 1e-5, 1e-10  # Relative to the first eigenvalue.
_TIED = 1e-10
_LARGEST_FOR_ALL_PAIRS = 80


class Axes(NamedTuple):
    """Descending eigenvalues, with their unit vectors in columns."""

    values: Floats
    vectors: Floats


@dataclass(frozen=True, eq=False)
class Spread:
    """``matrix`` holds the covariances C or, if ``is_root``, any R with R'R = C."""

    means: Floats
    matrix: Floats
    is_root: bool

    @classmethod
    def of(cls, table: NumericTable, masses: Floats | None, as_root: bool = False) -> Self:
        """Measure a table. With more columns than rows, the root is the centred table and C is not built."""
        if table.shape[1] > table.shape[0]:
            return cls._of_wide(table, np.ones(table.shape[0]) if masses is None else masses)
        (total,), (means,), (matrix,) = table.moments(masses, triangular=as_root, remedy=IMPUTE_OR_DROP)
        return cls(means, matrix / (np.sqrt(total) if as_root else total), as_root)

    @classmethod
    def _of_wide(cls, table: NumericTable, masses: Floats) -> Self:
        require_memory(32 * np.prod(table.shape, dtype=float), "Analysing this table", "Use fewer columns.")
        cells = table.to_numpy()
        cells, shares = cells if masses.all() else cells[masses > 0], masses[masses > 0] / masses.sum()
        if not max(cells.max(), -cells.min()) < LARGEST:
            table.require_finite(masses, IMPUTE_OR_DROP)
        base = cells[shares.argmax()].copy()
        cells -= base
        shift = shares @ cells
        cells -= shift
        cells *= np.sqrt(shares)[:, None]
        return cls(base + shift, cells, True)

    @cached_property
    def variances(self) -> Floats:
        """Exactly 0 for a column that varies only by rounding."""
        found = np.einsum("ij,ij->j", self.matrix, self.matrix) if self.is_root else self.matrix.diagonal()
        return np.where(found > (2 * _EPSILON * self.means) ** 2, found, 0)

    def select(self, columns: Integers | slice | NDArray[np.bool_]) -> Self:
        """Keep some columns."""
        kept = self.matrix[:, columns]
        return type(self)(self.means[columns], kept if self.is_root else kept[columns], self.is_root)

    def covariances(self, columns: Integers | slice | NDArray[np.bool_] = slice(None)) -> Floats:
        """Return the covariances of these columns, in rows, with all the columns."""
        return self.matrix[:, columns].T @ self.matrix if self.is_root else self.matrix[columns]

    def times(self, vectors: Floats) -> Floats:
        """Multiply the covariances by some vectors."""
        return self.matrix.T @ (self.matrix @ vectors) if self.is_root else self.matrix @ vectors

    def block_squares(self, factors: Floats, starts: Integers) -> Floats:
        """Add up the squared covariances of the scaled columns, between and within runs of columns."""
        if len(self.matrix) >= len(factors):
            squares = (self.covariances() * factors * factors[:, None]) ** 2
            return np.add.reduceat(np.add.reduceat(squares, starts), starts, axis=1)
        parts = np.split(self.matrix * factors, starts[1:], axis=1)
        products = np.array([(part @ part.T).ravel() for part in parts])
        return np.asarray(products @ products.T)

    def axes(
        self,
        factors: Floats,
        count: int,
        root: Callable[[], "Spread"],
        tie_break: Callable[[list[int]], int] = min,
    ) -> Axes:
        """Return at most ``count`` axes of the columns times ``factors``. ``root`` is called if need be.

        Each axis points at the column that makes most of it, as in `kernels.leading_svd`.
        """
        variances = factors**2 * self.variances
        if count < 1 or not variances.any():
            return Axes(np.empty(0), np.empty((len(factors), 0)))
        if self.is_root:
            scaled = self.matrix if (factors == 1).all() else self.matrix * factors
            svd = kernels.leading_svd(scaled.T, count, tie_break=tie_break)
            values, vectors = svd.values**2, svd.left
        else:
            values, vectors = leading_pairs(self.matrix * factors * factors[:, None], count)
        safe = (
            len(values) >= count
            and values[count - 1] > _SAFE_EIGENVALUE * values[0]
            and variances[variances > 0].min() > _SAFE_VARIANCE * values[0]
            and values[count - 1] > self._rounding(factors) ** 2
        )
        if not safe:
            values, vectors = (self if self.is_root else root())._graded_axes(factors)
        if not (safe and self.is_root):
            values, vectors = _oriented(values, vectors, count, tie_break)
        return Axes(values, vectors * (variances > 0)[:, None])

    def _rounding(self, factors: Floats) -> float:
        """Return the singular value that the last digits of the data could make: more if they are offset."""
        return 4 * _EPSILON * float(np.linalg.norm(factors * self.means))

    def _graded_axes(self, factors: Floats) -> Axes:
        """Settle the rank on columns of equal length, where it is clear, and then put their scales back."""
        from scipy.linalg import lapack, svd

        varying = np.flatnonzero(factors * self.variances)
        deviations, part = np.sqrt(self.variances[varying]), self.select(varying)
        _, singular, right = svd(part.matrix / deviations, full_matrices=False, check_finite=False)
        # An offset column's rounding blurs only the directions in which that column has a part.
        blur = 4 * _EPSILON * np.linalg.norm(right * (part.means / deviations), axis=1)
        real = singular > np.maximum(blur, 64 * _EPSILON * np.sqrt(len(varying)) * singular[0])
        real[0] = True
        graded = right[real].T * singular[real] * (deviations * factors[varying])[:, None]
        lengths, left, scores, scale, _, failure = lapack.dgejsv(graded, joba=2)
        if failure:
            raise np.linalg.LinAlgError("The singular value decomposition did not converge.")
        lengths *= scale[0] / scale[1]
        kept = lengths**2 > 0
        lengths, left, scores = lengths[kept], left[:, kept], scores[:, kept]
        # A rounding error's worth of a large axis would swamp the scores on a small one, so it is taken out.
        for _ in range(2):
            left -= left @ (np.triu(scores.T @ (graded.T @ left), 1) / lengths[:, None])
        vectors = np.zeros((len(factors), len(lengths)))
        vectors[varying] = left
        return Axes(lengths**2, vectors)


def leading_pairs(matrix: Floats, count: int) -> Axes:
    """Return at least ``count`` eigenpairs, and all that are tied with the last of those."""
    order = len(matrix)
    if order > max(_LARGEST_FOR_ALL_PAIRS, 4 * count):
        from scipy.linalg import eigh

        values, vectors = eigh(matrix, subset_by_index=(order - count - 1, order - 1), check_finite=False)
        if len(values) > count and values[0] < (1 - _TIED) * values[1]:
            return Axes(values[::-1], vectors[:, ::-1])
    values, vectors = np.linalg.eigh(matrix)
    return Axes(values[::-1], vectors[:, ::-1])


def _oriented(values: Floats, vectors: Floats, count: int, tie_break: Callable[[list[int]], int]) -> Axes:
    """Keep ``count`` axes, and give them the signs and, if tied, the directions of `kernels.leading_svd`."""
    count = min(count, len(values))
    kept = vectors[:, :count].copy()
    sizes = np.abs(kept)
    largest = sizes >= (1 - 1e-8) * sizes.max(axis=0)
    pointers = largest.argmax(axis=0)
    for axis in np.flatnonzero(largest.sum(axis=0) > 1):
        pointers[axis] = tie_break(np.flatnonzero(largest[:, axis]).tolist())
    kept *= np.sign(kept[pointers, np.arange(count)])
    apart = values[1:] < (1 - _TIED) * values[:-1]
    if not apart[:count].all():
        for run in np.split(np.arange(len(values)), np.flatnonzero(apart) + 1):
            if len(run) > 1 and (shown := run[run < count]).size:
                kept[:, shown] = kernels.leading_svd(vectors[:, run], len(shown), tie_break=tie_break).left
    return Axes(values[:count].copy(), kept)
