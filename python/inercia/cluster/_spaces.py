"""What was clustered: points, distances, or the profiles of a table. Each can measure and resample itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist, pdist

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.kernels._cluster import _resolve_exponents
from inercia.kernels._trees import require_rows_by_groups

from ._weights import RowWeights


@dataclass(frozen=True, eq=False)
class Space(ABC):
    """Labelled rows with weights, and how they were clustered.

    ``variables`` names what built the space, and is None where the input had no names.
    """

    rows: pd.Index
    weights: RowWeights
    variables: pd.Index | None
    recipe: kernels.Recipe
    unit: ClassVar[str] = "rows"

    @abstractmethod
    def gains(self, linkage: Floats) -> Floats:
        """Return the gain in inertia at each merge."""

    @abstractmethod
    def to_centres(self, labels: Integers, count: int) -> Floats:
        """Return the squared distance from each row to the centre of each cluster."""

    @abstractmethod
    def recoveries(self, labels: Integers, plan: kernels.Plan) -> Floats:
        """Return each cluster's Jaccard similarity in each replicate."""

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
        from scipy.sparse import csc_array

        rows = len(labels)
        members = csc_array((self.weights.masses, labels, np.arange(rows + 1)), shape=(count, rows))
        sums: Floats = members @ self._scaled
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
class CountSpace(PointSpace):
    """The profiles of a table of independent counts, on ``axes`` or else in the full chi-square space."""

    counts: Floats
    axes: Floats | None
    unit: ClassVar[str] = "counts"

    def recoveries(self, labels: Integers, plan: kernels.Plan) -> Floats:
        return kernels.stability_of_table(self.counts, labels, self.recipe, plan, self.axes)
