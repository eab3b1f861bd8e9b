"""Draws the replicates of a fitted table, and turns them into the spread of its points."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from inercia import kernels
from inercia.kernels._arguments import Floats
from inercia.kernels._bootstrap import Deviation
from inercia.resample._intervals import few_units_factor
from inercia.resample._resampler import SPARE_AXES, Resampler
from inercia.tables._counts import other
from inercia.tables._labelled import SIDES, Side

from ._solution import Solution
from ._table_tests import AxisTester, Unit

_PRIOR_COUNTS = 4


@dataclass(frozen=True)
class TableResampler(Resampler):
    """Resamples the counts of a table, or its whole rows."""

    unit: Unit
    fitted: Solution

    @property
    def eigenvalues(self) -> Floats:
        return self.fitted.eigenvalues

    @property
    def total_inertia(self) -> float:
        return self.fitted.total_inertia

    @property
    def sides(self) -> tuple[Side, ...]:
        # Whole rows keep their profiles, so only moving axes can move them.
        return ("columns",) if self.rows_are_the_sample and self.method != "total" else SIDES

    @property
    def rows_are_the_sample(self) -> bool:
        return self.unit == "rows"

    @property
    def widening(self) -> float:
        return few_units_factor(self.fitted.table.row_totals) if self.unit == "rows" else 1.0

    def labels(self, side: Side) -> pd.Index:
        return self.fitted.table.cells.labels(side)

    def points(self, side: Side) -> Floats:
        return self.fitted.principal(side)

    def loadings(self, side: Side) -> Floats:
        return self.fitted.vectors(side)

    def covariances(self, side: Side, replicates: kernels.PointReplicates) -> Floats:
        covariances = super().covariances(side, replicates)
        if self.method == "total" and self.unit == "counts":
            return covariances + _unseen_counts(self.fitted, side)
        return covariances

    @cached_property
    def _wider(self) -> Solution:
        """The fit with its spare axes, and one more to measure the gap after them."""
        return self.fitted.with_axes(self.fitted.size + SPARE_AXES + 1)

    def _gaps(self) -> Floats:
        return _gaps(self._wider, self.unit)

    def _count_significant(self, axes: int, n_resamples: int) -> int:
        tester = AxisTester(self._wider, self.run, n_resamples, self.unit, early_stopping=True)
        return tester.test(axes, alpha=0.05, stop=True).n_significant

    def _replicates(
        self, deviation: Deviation | None, plan: kernels.Plan, stored_axes: tuple[int, ...]
    ) -> kernels.TableReplicates:
        observed, blocks = self.fitted.svd, None
        if deviation not in (None, "partial"):
            blocks = self.support.blocks()
            observed = kernels.Svd(*(part[..., : len(blocks)] for part in self._wider.svd))
        return kernels.bootstrap_table(
            self.fitted.table.cells.values,
            observed,
            self.fitted.size,
            plan,
            deviation=deviation,
            unit=self.unit,
            blocks=blocks,
            stored_axes=stored_axes,
        )


def delta_covariances(solution: Solution, side: Side) -> Floats:
    """Return the covariance of each multinomial profile on the fixed axes, in closed form."""
    table = solution.table.facing(side)
    return _spread(table.profiles(), solution, side) / table.row_totals[:, None, None]


def _unseen_counts(solution: Solution, side: Side) -> Floats:
    """Return the variance that a few more counts, spread over all the categories, would add to each point.

    A replicate never has a count where the sample has none, so a thin row looks surer than it is, above all
    toward rare and outlying columns. Weighting by the root of the mass gives those a say.
    """
    weights = np.sqrt(solution.masses(other(side)))
    totals = solution.table.facing(side).row_totals[:, None, None]
    return (
        _spread(weights[None] / weights.sum(), solution, side)
        * _PRIOR_COUNTS
        / (totals * (totals + _PRIOR_COUNTS))
    )


def _spread(weights: Floats, solution: Solution, side: Side) -> Floats:
    """Return the weighted second moments of the other side's vertices about each point."""
    vertices, points = solution.standard(other(side)), solution.principal(side)
    squares = np.stack([weights @ (vertices * axis[:, None]) for axis in vertices.T], axis=1)
    means = weights @ vertices
    offsets = means - points
    spread: Floats = (
        squares - means[:, :, None] * means[:, None, :] + offsets[:, :, None] * offsets[:, None, :]
    )
    return spread


def _gaps(solution: Solution, unit: Unit) -> Floats:
    """Return the gap from each singular value to the next, in standard errors, by the delta method.

    A count in cell (i, j) perturbs the 2 x 2 block of two axes in two ways that matter: it stretches one axis
    against the other, and it mixes them. Both would open a gap between equal singular values.
    """
    table, values = solution.table, solution.svd.values
    shares = table.cells.values / table.total
    x, y = solution.standard("rows").T[:, :, None], solution.standard("columns").T[:, None, :]
    gaps = np.full(solution.size, np.inf)
    for a in range(solution.size - 1):
        b = a + 1
        stretch = (
            x[a] * y[a]
            - x[b] * y[b]
            - (values[a] * (x[a] ** 2 + y[a] ** 2) - values[b] * (x[b] ** 2 + y[b] ** 2)) / 2
        )
        mix = x[a] * y[b] + x[b] * y[a] - (values[a] + values[b]) / 2 * (x[a] * x[b] + y[a] * y[b])
        if unit == "counts":
            variance = np.sum(shares * (stretch**2 + mix**2)) / table.total
        else:
            variance = sum(np.sum(np.sum(shares * influence, axis=1) ** 2) for influence in (stretch, mix))
        gaps[a] = (values[a] - values[b]) / np.sqrt(variance / 2 + 1e-24)
    return gaps
