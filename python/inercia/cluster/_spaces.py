"""What was clustered: points, distances, or the profiles of a table. Each can measure and resample itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csc_array
from scipy.spatial.distance import cdist, pdist

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.kernels._cluster import _resolve_exponents
from inercia.kernels._trees import require_rows_by_groups
from inercia.resample._wishart import wishart_point
from inercia.tables._counts import CountTable
from inercia.tables._labelled import Labelled
from inercia.tables._variables import in_order_of
from inercia.tables._weights import RowWeights


def sums_by_cluster(values: Floats, weights: Floats, labels: Integers, count: int) -> Floats:
    """Add up the weighted rows of each cluster."""
    members = csc_array((weights, labels, np.arange(len(labels) + 1)), shape=(count, len(labels)))
    return np.asarray(members @ values, np.float64)


@dataclass(frozen=True, eq=False)
class Space(ABC):
    """Labelled rows with weights, and how they were clustered.

    ``variables`` names what built the space, and is None where the input had no names. ``unit`` is what is
    resampled.
    """

    rows: pd.Index
    weights: RowWeights
    variables: pd.Index | None
    recipe: kernels.Recipe
    unit: str = field(default="rows", kw_only=True)

    @abstractmethod
    def gains(self, linkage: Floats) -> Floats:
        """Return the gain in inertia at each merge."""

    @abstractmethod
    def to_centres(self, labels: Integers, count: int) -> Floats:
        """Return the squared distance from each row to the centre of each cluster."""

    @abstractmethod
    def recoveries(self, labels: Integers, plan: kernels.Plan) -> Floats:
        """Return each cluster's Jaccard similarity in each replicate."""

    def noise(self) -> float:
        """Return the inertia that independent categories could put on one axis, or 0 for other data."""
        return 0

    def read(self, data: Any) -> pd.DataFrame:
        """Line up variables to describe with these rows."""
        return in_order_of(self.rows, data, labelled=self.variables is not None)

    def cluster_masses(self, labels: Integers, count: int) -> Floats:
        """Return the mass of each cluster."""
        return np.asarray(np.bincount(labels, self.weights.masses, count), np.float64)

    def _divisors(self, labels: Integers, count: int) -> Floats:
        masses = self.cluster_masses(labels, count)
        return np.where(masses > 0, masses, 1)


@dataclass(frozen=True, eq=False)
class DistanceSpace(Space):
    """Condensed or square distances. Centres and inertias follow from them by Huygens's theorem."""

    distances: Floats

    def gains(self, linkage: Floats) -> Floats:
        return kernels.gains_of_distances(linkage, self.distances, self.weights.masses)

    def to_centres(self, labels: Integers, count: int) -> Floats:
        masses, divisors = self.weights.masses, self._divisors(labels, count)
        means = kernels.squares_to_groups(self.distances, masses, labels, count) / divisors
        spreads = np.bincount(labels, masses * means[np.arange(len(labels)), labels], count) / (2 * divisors)
        return np.maximum(means - spreads, 0)

    def recoveries(self, labels: Integers, plan: kernels.Plan) -> Floats:
        return kernels.stability_of_distances(
            self.distances, labels, self.weights.frequencies, self.weights.each, self.recipe, plan
        )


@dataclass(frozen=True, eq=False)
class PointSpace(Space):
    """Points with Euclidean distances."""

    points: Floats
    variable_weights: Floats | None = None

    def centres(self, labels: Integers, count: int) -> Floats:
        """Return the weighted mean of each cluster."""
        sums = sums_by_cluster(self._scaled, self.weights.masses, labels, count)
        return sums / self._divisors(labels, count)[:, None]

    def gains(self, linkage: Floats) -> Floats:
        masses = self.weights.masses
        return kernels.gains_of_points(linkage, self._scaled - self._scaled[masses.argmax()], masses)

    def to_centres(self, labels: Integers, count: int) -> Floats:
        require_rows_by_groups(len(labels), count)
        # With the few centres first, SciPy's inner loop is the long one.
        return np.asarray(cdist(self.centres(labels, count), self._scaled, "sqeuclidean"), np.float64).T

    def recoveries(self, labels: Integers, plan: kernels.Plan) -> Floats:
        counts, each = self.weights.frequencies, self.weights.each
        return kernels.stability_of_points(
            self.points, labels, counts, each, self.recipe, plan, self.variable_weights
        )

    @cached_property
    def _scaled(self) -> Floats:
        return self.points if self.variable_weights is None else self.points * np.sqrt(self.variable_weights)


class MetricSpace(PointSpace):
    """Points under another metric, whose distances are computed when an inertia or a centre needs them."""

    def gains(self, linkage: Floats) -> Floats:
        return self._measured.gains(linkage)

    def to_centres(self, labels: Integers, count: int) -> Floats:
        return self._measured.to_centres(labels, count)

    @cached_property
    def _measured(self) -> DistanceSpace:
        rows = len(self.points)
        require_memory(4 * rows**2, f"The distances between {rows:,} rows", "Use metric='euclidean'.")
        metric, p, r = _resolve_exponents(self.recipe.metric, self.recipe.p, self.recipe.r)
        options = {"w": self.variable_weights} | ({"p": p} if metric == "minkowski" else {})
        distances = pdist(self.points, metric, **options)  # type: ignore[call-overload]
        distances **= p / r
        return DistanceSpace(self.rows, self.weights, self.variables, self.recipe, distances)


@dataclass(frozen=True, eq=False, kw_only=True)
class ProfileSpace(PointSpace):
    """The row profiles of a table, on ``axes`` or else in the full chi-square space."""

    table: CountTable
    axes: Floats | None
    holds_counts: bool
    counted: Labelled  # The same rows, with the supplementary columns too.

    def noise(self) -> float:
        return wishart_point(*self.table.cells.values.shape) / self.table.total if self.holds_counts else 0

    def recoveries(self, labels: Integers, plan: kernels.Plan) -> Floats:
        if self.unit == "rows":
            return super().recoveries(labels, plan)
        return kernels.stability_of_table(self.table.cells.values, labels, self.recipe, plan, self.axes)

    def read(self, data: Any) -> pd.DataFrame:
        """Read the table's own columns as profiles, since counts would only tell large rows from small."""
        frame, cells = super().read(data), self.counted
        own = [
            place
            for place, name in enumerate(cells.columns)
            if name in frame.columns and np.array_equal(frame[name], cells.values[:, place])
        ]
        profiles = cells.frame(cells.values / self.table.row_totals[:, None]).iloc[:, own]
        return (
            pd.concat([frame.drop(columns=profiles.columns), profiles], axis=1)[frame.columns]
            if own
            else frame
        )


@dataclass(frozen=True, eq=False, kw_only=True)
class AxesSpace(PointSpace):
    """The rows of a factor method on its kept axes."""

    noise_inertia: float

    @classmethod
    def of(
        cls,
        coordinates: pd.DataFrame,
        masses: Floats,
        frequencies: Floats | None,
        columns: pd.Index,
        noise: float,
        consolidate: bool,
    ) -> Self:
        """Hold the rows. The active ``columns`` name nothing if they are only positions."""
        names = None if columns.dtype.kind == "i" else columns
        weights, recipe = RowWeights.of_masses(masses, frequencies), kernels.Recipe(consolidate=consolidate)
        points = np.array(coordinates, np.float64)
        return cls(coordinates.index, weights, names, recipe, points, noise_inertia=noise)

    def noise(self) -> float:
        return self.noise_inertia
