"""Classical scaling of dissimilarities: reading them, their axes, and the places of new objects."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.spatial.distance import squareform

from inercia.cluster._faults import distance_fault, square_fault
from inercia.factor._cloud import Cloud
from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._cluster import rows_of_distances
from inercia.kernels._scaling import Scaling
from inercia.tables._inputs import LineNames, as_array
from inercia.tables._kept import MOST_COPIED, Kept
from inercia.tables._numeric import NumericTable
from inercia.tables._variables import as_frame

CONSTANTS = {
    "triangle": Scaling.with_triangle_constant,
    "cailliez": Scaling.with_cailliez_constant,
    "lingoes": Scaling.with_lingoes_constant,
}
QUICK_SPECTRUM = 1000  # Objects.
RESOLUTION = 1e-4
_FOR_TEXT = "Make the names of the objects the index."


def read_dissimilarities(X: Any) -> tuple[NDArray[Any], LineNames]:
    """Return a symmetric matrix or a condensed vector, in place if it is of floats, and the labels."""
    labels = None
    if hasattr(X, "columns"):
        frame = as_frame(X)
        if (
            frame.index.is_unique
            and not frame.index.equals(frame.columns)
            and set(frame.index) == set(frame.columns)
        ):
            frame = frame[frame.index]
        labels = LineNames(
            frame.columns if isinstance(frame.index, pd.RangeIndex) else frame.index, frame.columns
        )
        plain = all(dtype in (np.float64, np.float32) for dtype in set(frame.dtypes))
        values = frame.to_numpy() if plain else NumericTable.read(frame, _FOR_TEXT).to_numpy()
    else:
        values = as_array(X)
        if values.ndim != 1 or values.dtype.kind not in "biuf":
            values = NumericTable.read(values, _FOR_TEXT).arrays[0]
    if values.ndim == 2 and (len(values) != len(values.T) or len(values) < 2):
        raise ValueError(
            f"Dissimilarities must be square or condensed, of two objects or more, but X has {len(values):,} "
            f"sample(s) and {len(values.T):,} feature(s). For data, choose a metric."
        )
    labels = labels or LineNames(*2 * [pd.RangeIndex(rows_of_distances(values.shape))])
    if values.ndim == 2 and (fault := square_fault(values, labels)):
        raise ValueError(fault)
    values = values.T if values.flags.fnc else values
    return np.require(
        values, np.float32 if values.dtype == np.float32 else np.float64, ["C", "A", "E"]
    ), labels


@dataclass(frozen=True, eq=False)
class ScalingSolution:
    """The objects on their axes.

    Attributes
    ----------
    least_seen : float
        The smallest eigenvalue is at most this, and is 0 or equal to it for up to 100 objects.
    """

    kept: Kept[Scaling]
    labels: pd.Index
    masses: Floats
    shift: float
    offset: float
    mean_squares: Floats
    trace: float
    eigenvalues: Floats
    coordinates: Floats
    least_seen: float

    @classmethod
    def of(cls, scaling: Scaling, shared: bool, labels: pd.Index, constant: str | None, count: int) -> Self:
        """Solve. The dissimilarities are ``shared`` if they may be the user's own memory."""
        values, masses = scaling.dissimilarities, scaling.masses
        if shared and values.size <= MOST_COPIED:
            scaling, shared = replace(scaling, dissimilarities=values.copy()), False
        if values.min() < 0 or not scaling.trace < 1e200:
            fault = distance_fault(values, LineNames(labels, labels))
            if fault or not scaling.trace < 1e200:
                raise ValueError(fault or "The dissimilarities pass the limit of 1e100. Rescale them.")
        if constant is not None:
            found = CONSTANTS[constant](_unweighted(scaling))
            scaling = replace(scaling, shift=found.shift, offset=found.offset)
        eigenvalues, vectors, least = scaling.leading(count)
        squares = scaling.mean_squares
        if np.ptp(masses):
            # An object of little or no mass is placed from the others, as a new one would be.
            basis = _basis(vectors * np.sqrt(masses)[:, None] * np.sqrt(eigenvalues), masses, eigenvalues)
            places = np.reshape([scaling.times(axis) - squares @ axis for axis in basis.T], basis.T.shape).T
        else:
            places = vectors * np.sqrt(eigenvalues * len(masses))

        def unchanged() -> bool:
            return np.array_equal(scaling.times(masses), squares)

        kept, least = Kept(scaling, unchanged if shared else None), least * (least < -scaling.noise)
        return cls(
            kept,
            labels,
            masses,
            scaling.shift,
            scaling.offset,
            squares,
            scaling.trace,
            eigenvalues,
            places,
            least,
        )

    def rows(self) -> Cloud:
        """Return the fitted objects."""
        squares = self._squared_distances(self.mean_squares)
        return Cloud(self.labels, self.coordinates, self.eigenvalues, self.masses, squares)

    def place(self, dissimilarities: Floats) -> tuple[Floats, Floats]:
        """Return the coordinates and squared distances of new objects, by Gower's formula."""
        squares = (dissimilarities + self.shift) ** 2 + self.offset
        # The constant is not added between an object and itself.
        places = np.arange(len(squares)), dissimilarities.argmin(axis=1)
        squares[places] *= dissimilarities[places] > 0
        basis = _basis(self.coordinates * self.masses[:, None], self.masses, self.eigenvalues)
        return (squares - self.mean_squares) @ basis, self._squared_distances(squares @ self.masses)

    def between(self, first: Integers, second: Integers) -> Floats:
        """Return the dissimilarities of pairs, each in ascending order, with the constant."""
        values, size = self.kept.read().dissimilarities, len(self.masses)
        given = (
            values[first, second]
            if values.ndim == 2
            else values[first * (2 * size - first - 3) // 2 - 1 + second]
        )
        return np.sqrt((given.astype(np.float64) + self.shift) ** 2 + self.offset)

    @cached_property
    def spectrum(self) -> Floats:
        """Every eigenvalue that is not 0, descending."""
        scaling = self.kept.read()
        values = np.linalg.eigvalsh(scaling.matrix())[::-1]
        return np.asarray(values[np.abs(values) > scaling.noise], np.float64)

    @cached_property
    def least(self) -> float:
        """The most negative eigenvalue, or 0."""
        if len(self.masses) <= QUICK_SPECTRUM:
            return float(self.spectrum.min(initial=0))
        return self._least(0)

    @cached_property
    def notable_least(self) -> float:
        """The same, except that among many objects one below `RESOLUTION` times the first may be missed."""
        quick = len(self.masses) <= QUICK_SPECTRUM or self.least_seen < 0
        return self.least if quick or self._least(RESOLUTION * self.eigenvalues[:1].sum()) else 0.0

    def _squared_distances(self, mean_squares: Floats) -> Floats:
        """Negative eigenvalues can make one negative. Just above 0, it gives cos2 its cap of 1, and not 0."""
        squares, floor = mean_squares - self.trace, 1e-12 * self.trace
        return np.where(squares < -floor, floor, np.maximum(squares, 0))

    def _least(self, within: float) -> float:
        scaling = self.kept.read()
        value = scaling.least(within)[0] if self.trace else 0.0
        return value if value < -scaling.noise else 0.0


def _basis(weighted: Floats, masses: Floats, eigenvalues: Floats) -> Floats:
    """Turn coordinates times masses into what takes centred squares to coordinates."""
    return np.asarray((weighted - np.outer(masses, weighted.sum(axis=0))) / (-2 * eigenvalues))


def _unweighted(scaling: Scaling) -> Scaling:
    """Give equal masses to the objects that have any, since whether they are Euclidean depends on no more."""
    used, values = np.flatnonzero(scaling.masses), scaling.dissimilarities
    if len(used) < len(scaling.masses):
        values = (values if values.ndim == 2 else squareform(values))[np.ix_(used, used)]
    return Scaling(values, np.full(len(used), 1 / len(used)), n_jobs=scaling.n_jobs)
