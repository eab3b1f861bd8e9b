"""What PCA, FAMD and MFA share: a scale and a mass for each column, and then one decomposition."""

import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inercia.factor._cloud import Cloud
from inercia.kernels._arguments import Floats, Integers
from inercia.tables._labelled import NO_LINES
from inercia.tables._mixed import IMPUTE_OR_DROP, MixedCoding
from inercia.tables._numeric import NumericTable

from ._spread import Spread


@dataclass(frozen=True, eq=False)
class Layout:
    """How columns enter the analysis.

    A number has mass 1, and is divided by its standard deviation if ``scaled``. A category's indicator has
    its share of the rows as its mass, and is divided by that. Where there are groups of variables, the masses
    of each group are divided by its own first eigenvalue.
    """

    coding: MixedCoding
    scaled: NDArray[np.bool_]  # For each variable.
    group_sizes: Integers = field(default_factory=lambda: NO_LINES)

    @cached_property
    def is_scaled(self) -> NDArray[np.bool_]:
        """Which columns are standardised numbers."""
        return np.repeat(self.scaled & ~self.coding.categorical, self.coding.sizes)

    @cached_property
    def group_ends(self) -> Integers:
        """One past the last column of each group."""
        return np.asarray(self.coding.sizes.cumsum()[self.group_sizes.cumsum() - 1])

    @property
    def groups(self) -> list[slice]:
        """The columns of each group."""
        return list(itertools.starmap(slice, itertools.pairwise([0, *self.group_ends])))

    @property
    def block_ends(self) -> Integers:
        """One past the last column of each group or, without groups, of each variable."""
        return self.group_ends if self.group_sizes.size else self.coding.sizes.cumsum()

    def dimensions(self, metric: "Metric") -> int:
        """Count the varying columns, less one for each variable whose indicators add up to 1."""
        tied = np.count_nonzero(self.coding.categorical & (self.coding.sizes > 1))
        return int(np.count_nonzero(metric.factors) - tied)

    def standardised(self) -> Self:
        """Scale every number, and forget the groups."""
        return type(self)(self.coding, np.ones_like(self.scaled))

    def weigh(self, spread: Spread, root: Callable[[], Spread]) -> "Metric":
        """Work out the scales and masses. A column that does not vary is given no length."""
        levels, varies = self.coding.is_level, spread.variances > 0
        scales = np.where(levels, spread.means, np.where(self.is_scaled, np.sqrt(spread.variances), 1))
        inverse = np.divide(1, scales, out=np.zeros(len(scales)), where=varies)
        masses, firsts = np.where(levels, np.abs(spread.means), 1), []
        for group in self.groups:
            factors = inverse[group] * np.sqrt(masses[group])
            own = spread.select(group).axes(factors, 1, lambda group=group: root().select(group))  # type: ignore[misc]
            firsts.append(own.values.sum())
            masses[group] /= firsts[-1] or 1
        return Metric(inverse, masses, np.array(firsts))


@dataclass(frozen=True, eq=False)
class Metric:
    """One over each column's scale, its mass, and the first eigenvalue of each group on its own."""

    inverse_scales: Floats
    masses: Floats
    group_eigenvalues: Floats

    @cached_property
    def factors(self) -> Floats:
        """What each centred column is multiplied by."""
        return self.inverse_scales * np.sqrt(self.masses)

    def cloud(self, labels: pd.Index, principal: Floats, eigenvalues: Floats, spread: Spread) -> Cloud:
        """Label columns as points."""
        return Cloud(labels, principal, eigenvalues, self.masses, spread.variances * self.inverse_scales**2)


@dataclass(frozen=True, eq=False)
class NumericSolution:
    """The leading axes. ``most_axes`` is how many the numbers of rows and of varying columns allow."""

    layout: Layout
    spread: Spread
    metric: Metric
    eigenvalues: Floats
    vectors: Floats
    most_axes: int

    @classmethod
    def of(cls, layout: Layout, table: NumericTable, masses: Floats | None, count: int) -> Self:
        """Analyse the columns of a table."""
        rows = table.shape[0] if masses is None else np.count_nonzero(masses)
        root = cache(lambda: Spread.of(table, masses, as_root=True))
        return cls.of_spread(layout, Spread.of(table, masses), int(rows), count, root)

    @classmethod
    def of_spread(
        cls, layout: Layout, spread: Spread, rows: int, count: int, root: Callable[[], Spread]
    ) -> Self:
        """Analyse the covariances of ``rows`` rows."""
        coding, metric = layout.coding, layout.weigh(spread, root)
        most = max(min(rows - 1, layout.dimensions(metric)), 0)
        axes = spread.axes(
            metric.factors,
            min(count, most),
            root,
            lambda ties: min(ties, key=lambda k: str(coding.labels[k])),
        )
        return cls(layout, spread, metric, *axes, most)

    def with_axes(self, count: int, table: Callable[[], NumericTable], masses: Floats) -> Self:
        """Solve again, for more axes. ``table`` is called only if the covariances do not determine them."""
        root = cache(lambda: Spread.of(table(), masses, as_root=True))
        return self.of_spread(self.layout, self.spread, self.most_axes + 1, count, root)

    @cached_property
    def inertias(self) -> Floats:
        """Each column's part of the total inertia."""
        return self.metric.factors**2 * self.spread.variances

    @cached_property
    def coefficients(self) -> Floats:
        """What the centred columns are multiplied by to give a row's coordinates."""
        return self.vectors * self.metric.factors[:, None]

    @property
    def principal(self) -> Floats:
        """The covariances of the scaled columns with the standardised axes."""
        return self.vectors * np.sqrt(self.eigenvalues) / np.sqrt(self.metric.masses)[:, None]

    @property
    def correlations(self) -> Floats:
        """Of each column with each axis; 0 for a constant."""
        lengths = np.sqrt(np.where(self.inertias > 0, self.inertias, np.inf))
        return np.clip(self.vectors * np.sqrt(self.eigenvalues) / lengths[:, None], -1, 1)

    def columns(self) -> Cloud:
        """Return the columns as points."""
        return self.metric.cloud(self.layout.coding.labels, self.principal, self.eigenvalues, self.spread)

    def rows(self, table: NumericTable, masses: Floats | None = None) -> Cloud:
        """Place rows. With ``masses`` they are the active ones."""
        scores, squares = table.project(
            self.spread.means, self.coefficients, self.metric.factors**2, remedy=IMPUTE_OR_DROP
        )
        if masses is None:
            return Cloud(table.rows, scores, self.eigenvalues, np.zeros(len(scores)), squares, active=False)
        return Cloud(table.rows, scores, self.eigenvalues, masses, squares)

    def centres(self, labels: pd.Index, deviations: Floats, masses: Floats) -> Cloud:
        """Place sets of rows, given how far their means are from those of all the rows."""
        squares = deviations**2 @ self.metric.factors**2
        return Cloud(labels, deviations @ self.coefficients, self.eigenvalues, masses, squares, active=False)

    def category_deviations(self) -> Floats:
        """Return how far the means of each active category's rows are from those of all the rows."""
        levels = self.layout.coding.is_level
        return self.spread.covariances(levels) / self.spread.means[levels, None]
