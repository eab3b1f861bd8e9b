"""The eigenpairs of double-centred squared dissimilarities, without a copy of them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from inercia._errors import check_integer

from ._arguments import (
    Floats,
    as_array,
    as_bounded,
    as_floats,
    finite,
    laid_out,
    require_memory,
    thread_count,
)
from ._cluster import rows_of_distances
from ._linalg import leading_svd
from ._loader import native

_TIED = 1e-10
_COPIES_SEEN = 4  # Of one eigenvalue, in one run of the block Lanczos iteration.
_MOST_DEFLATED = 64


class Axes(NamedTuple):
    """Positive eigenvalues in ``values``, and their unit ``vectors`` in columns.

    The least eigenvalue of all is not above ``least_seen``.
    """

    values: Floats
    vectors: Floats
    least_seen: float


def orientation(vectors: Floats, values: Floats, masses: Floats) -> Floats:
    """Return the orthogonal matrix that turns axes of descending ``values`` by the rule of `leading_svd`."""
    turn, ends = np.eye(len(values)), _run_ends(values)
    for begin, end in zip([0, *ends], ends, strict=False):
        run = vectors[:, begin:end]
        turn[begin:end, begin:end] = leading_svd(run, end - begin, row_masses=masses).right
    return turn


def _run_ends(values: Floats) -> list[int]:
    """List where each run of equal values ends."""
    drops = values[1:] < (1 - _TIED) * values[:-1] - 1e-14 * values[:1]
    return [*(np.flatnonzero(drops) + 1).tolist(), len(values)] if len(values) else []


@dataclass(frozen=True, eq=False)
class Scaling:
    """The matrix B = -R J E J' R / 2, where J centres on the masses and R holds their roots.

    Attributes
    ----------
    dissimilarities : array
        Square or condensed, and taken to be at least 0. Only the upper triangle is read, in place if it is of
        C-ordered float64 or float32.
    masses : array
        They add up to 1.
    shift, offset : float
        Off its diagonal of zeros, E holds (d + shift)^2 + offset.

    Examples
    --------
    >>> Scaling([6], [0.5, 0.5]).leading(2).values.round(9).tolist()
    [9.0]
    """

    dissimilarities: NDArray[Any]
    masses: Floats
    shift: float = 0.0
    offset: float = 0.0
    n_jobs: int | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        given, masses = as_array("dissimilarities", self.dissimilarities), as_floats("masses", self.masses, 1)
        if (
            rows_of_distances(given.shape) != len(masses)
            or masses.min() < 0
            or not abs(masses.sum() - 1) < 1e-9
        ):
            raise ValueError("masses must have a share for each object, and add up to 1.")
        narrow = given.dtype.type is np.float32
        checked = {
            "dissimilarities": laid_out(given, np.float32)
            if narrow
            else as_floats("dissimilarities", given, given.ndim),
            "masses": masses,
            "shift": float(as_bounded("shift", [self.shift], 1, 1e150)[0]),
            "offset": float(as_bounded("offset", [self.offset], 1, 1e300)[0]),
        }
        vars(self).update(checked)

    def times(self, vector: Floats) -> Floats:
        """Return E times a ``vector``."""
        return native.squares_times(self._given, as_floats("vector", vector, 1), thread_count(self.n_jobs))

    @cached_property
    def mean_squares(self) -> Floats:
        """The weighted mean of each row of E."""
        return self.times(self.masses)

    @cached_property
    def trace(self) -> float:
        """The sum of all the eigenvalues."""
        return float(self.masses @ self.mean_squares / 2)

    @property
    def noise(self) -> float:
        """The size below which an eigenvalue could be the rounding of the dissimilarities."""
        return max(1e-12, float(np.finfo(self.dissimilarities.dtype).eps)) * self.trace

    def leading(self, count: int) -> Axes:
        """Return at most ``count`` axes, turned by the rule of `leading_svd`."""
        count = check_integer("count", count)
        finite(self.mean_squares)
        if not self.trace:
            return Axes(np.empty(0), np.empty((len(self.masses), 0)), 0.0)
        values, vectors, least = self._iterated(count) or self._dense()
        rank = int(np.count_nonzero(values > self.noise))
        needed = min((end for end in _run_ends(values[:rank]) if end >= count), default=rank)
        used = self.masses > 0
        turn = orientation(vectors[used, :needed], values[:needed], self.masses[used])
        return Axes(values[: min(count, rank)], vectors[:, :needed] @ turn[:, :count], least)

    def least(self, within: float = 0.0) -> tuple[float, Floats]:
        """Return the smallest eigenvalue but for the 0 of the constant vector, and its vector.

        A dense cluster of small positive ones is slow to resolve, so ``within`` can allow it to be too high.
        """
        finite(self.mean_squares)
        # Turned over and raised, the wanted end is the top, and the constant vector lies at the bottom.
        enough = max(within / self.trace, 1e-11)
        if self._suits_lanczos(1) and (found := self._lanczos(self._roots[None], -1, 1, enough)):
            return float((1 - found[0][0]) * self.trace), found[1][0]
        from scipy.linalg import eigh

        raised = self.matrix()
        raised += np.outer(2 * self.trace * self._roots, self._roots)
        values, vectors = eigh(raised, subset_by_index=(0, 0), overwrite_a=True)
        return float(values[0]), vectors[:, 0]

    def matrix(self) -> Floats:
        """Form B."""
        from scipy.spatial.distance import squareform

        size, given = len(self.masses), self.dissimilarities
        require_memory(32 * size**2, f"The whole spectrum of {size:,} objects", "Scale a sample of them.")
        cells: Floats = squareform(squareform(given, checks=False) if given.ndim == 2 else given).astype(
            float, copy=False
        )
        cells += self.shift
        cells **= 2
        cells += self.offset
        np.fill_diagonal(cells, 0)
        for side in (np.s_[:, None], np.s_[None]):
            cells -= (self.mean_squares - self.trace)[side]
        cells *= self._roots[:, None] / -2
        cells *= self._roots
        return cells

    def with_triangle_constant(self) -> Self:
        """Add the least constant, perhaps negative, with which every triangle can be drawn."""
        excess = native.triangle_excess(self._given, thread_count(self.n_jobs))
        return replace(self, shift=excess if len(self.masses) > 2 else 0.0)

    def with_lingoes_constant(self) -> Self:
        """Add to the squares the least constant that leaves no negative eigenvalue. Masses must be equal."""
        least = self.least()[0] if self.trace else 0
        return replace(self, offset=-2 * least * len(self.masses) if least < -self.noise else 0.0)

    def with_cailliez_constant(self) -> Self:
        """Add the least constant that leaves no negative eigenvalue. Masses must be equal.

        Along the vector of the least eigenvalue, B is quadratic in the constant, and the answer is not below
        that parabola's larger root. Going from root to root converges from below, and quadratically.
        """
        current, size = self, len(self.masses)
        while current.trace:
            least, vector = current.least()
            if least >= -current.noise and not current.shift:
                break
            step, height = np.sqrt(current.trace), least * size
            ahead = -vector @ replace(current, shift=current.shift + step).times(vector) / 2
            slope = (ahead - height) / step - step / 2
            current = replace(current, shift=current.shift + np.sqrt(max(slope**2 - 2 * height, 0)) - slope)
            if least >= -1e-12 * current.trace:
                break
        return current

    @property
    def _given(self) -> tuple[NDArray[Any], int, float, float]:
        return self.dissimilarities, len(self.masses), self.shift, self.offset

    @cached_property
    def _roots(self) -> Floats:
        return np.sqrt(self.masses)

    def _suits_lanczos(self, count: int) -> bool:
        return len(self.masses) > 4 * count + 96

    def _lanczos(
        self, removed: Floats, sign: int, count: int, enough: float
    ) -> tuple[Floats, Floats, float] | None:
        """Iterate on B over its trace, or with a ``sign`` of -1 on the identity less that."""
        factor, threads = -sign / (2 * self.trace), thread_count(self.n_jobs)
        return native.scaling_eigenpairs(
            self._given, removed, factor, float(sign < 0), count, enough, threads
        )

    def _iterated(self, count: int) -> Axes | None:
        """After a tie, take out what was found and iterate again, until nothing as large is left."""
        values, vectors, least, floor = np.empty(0), self._roots[None], 0.0, self.noise / self.trace
        while self._suits_lanczos(count + len(values)) and len(values) <= count + _MOST_DEFLATED:
            wanted = _COPIES_SEEN if len(values) else count
            if not (found := self._lanczos(vectors, 1, wanted, floor / 100)):
                return None
            more, least = found[0], min(least, found[2])
            if len(values):
                done = more[0] <= max((1 - 1e-8) * np.sort(values)[-count], floor)
            else:
                done = len(_run_ends(more[more > floor])) == np.count_nonzero(more > floor)
            values, vectors = np.append(values, more[:wanted]), np.vstack([vectors, found[1]])
            if done:
                order = np.argsort(-values, kind="stable")
                return Axes(values[order] * self.trace, vectors[1:][order].T, least * self.trace)
        return None

    def _dense(self) -> Axes:
        values, vectors = np.linalg.eigh(self.matrix())
        return Axes(values[::-1], vectors[:, ::-1], float(values[0]))
