"""A cloud of points on the axes of a factor method: rows or columns, active or supplementary."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Floats
from inercia.tables._frames import of_matrix
from inercia.views._text import axis_names

_NO_LABELS = pd.Index([])
_NONE = np.empty(0)


@dataclass(repr=False, eq=False)
class Cloud:
    """Labelled results for a set of points. Each frame is built when first asked for.

    Attributes
    ----------
    labels : pandas.Index
        The label of each point.
    active : bool
        Whether the points helped to build the axes.
    """

    labels: pd.Index
    _principal: Floats
    _eigenvalues: Floats
    _masses: Floats
    _squared_distances: Floats
    active: bool = True

    @classmethod
    def empty(cls, eigenvalues: Floats) -> Self:
        """Return a supplementary cloud with no points."""
        return cls(_NO_LABELS, np.empty((0, len(eigenvalues))), eigenvalues, _NONE, _NONE, False)

    @cached_property
    def coordinates(self) -> pd.DataFrame:
        """Principal coordinates: for active points, the weighted variance on an axis is its eigenvalue."""
        return self._frame(self.to_numpy())

    @cached_property
    def standard_coordinates(self) -> pd.DataFrame:
        """Coordinates scaled to a weighted variance of 1."""
        return self._frame(self._principal / np.sqrt(self._eigenvalues))

    @cached_property
    def contributions(self) -> pd.DataFrame:
        """The fraction of each axis that each point makes. Supplementary points make none."""
        return self._frame(self.active * self._masses[:, None] * self._principal**2 / self._eigenvalues)

    @cached_property
    def cos2(self) -> pd.DataFrame:
        """The fraction of each point's squared distance that each axis shows; 0 for a point at the centre."""
        # The direction of a point within rounding of the centre means nothing.
        off_centre = self._squared_distances > 1e-22 * self._eigenvalues[:1].sum() + 1e-30
        distances = np.where(off_centre, self._squared_distances, np.inf)
        return self._frame(np.minimum(self._principal**2 / distances[:, None], 1))

    @cached_property
    def masses(self) -> "pd.Series[float]":
        """The weight of each point, as a fraction of all the active ones."""
        return pd.Series(self._masses, self.labels, name="mass", copy=True)

    @cached_property
    def inertias(self) -> "pd.Series[float]":
        """Mass times squared distance. Those of active points add up to the total inertia."""
        return pd.Series(self._masses * self._squared_distances, self.labels, name="inertia")

    @cached_property
    def distances(self) -> "pd.Series[float]":
        """The distance from each point to the centre, in the full space."""
        return pd.Series(np.sqrt(self._squared_distances), self.labels, name="distance")

    @cached_property
    def inertia_bound(self) -> float:
        """What no point's inertia exceeds, nor so what it adds to any eigenvalue."""
        return float(self._masses.max(initial=0) * self._squared_distances.max(initial=0))

    def to_numpy(self) -> Floats:
        """Return a copy of the principal coordinates."""
        return self._principal.copy(order="K")

    def coincides_with(self, other: "Cloud") -> bool:
        """Tell whether the ``other`` cloud has exactly the same places and distances."""
        return np.array_equal(self._principal, other._principal) and np.array_equal(
            self._squared_distances, other._squared_distances
        )

    def largest_contribution(self, axis: int) -> tuple[Hashable, float, float]:
        """Return the label, mass and contribution of the point that makes most of ``axis`` (from 0)."""
        inertias = np.square(self._principal[:, axis])
        inertias *= self._masses
        point = int(inertias.argmax())
        return self.labels[point], self._masses[point], inertias[point] / self._eigenvalues[axis]

    def _frame(self, values: Floats) -> pd.DataFrame:
        return by_axis(values, self.labels)

    def __len__(self) -> int:
        return len(self.labels)

    def __repr__(self) -> str:
        return f"{len(self):,} {'active' if self.active else 'supplementary'} points\n{self.coordinates}"


def by_axis(values: Floats, labels: pd.Index) -> pd.DataFrame:
    """Label points by axes, without a copy."""
    return of_matrix(values, labels, axis_names(values.shape[1]))


def placed_like(X: Any, coordinates: Floats, labels: pd.Index) -> Any:
    """Return coordinates as a frame if ``X`` is one, and else as they are."""
    return by_axis(coordinates, labels) if hasattr(X, "columns") else coordinates
