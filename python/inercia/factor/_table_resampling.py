"""Draws the replicates of a fitted table, and turns them into the spread of its points."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from inercia import kernels
from inercia.kernels._arguments import Floats
from inercia.kernels._bootstrap import Deviation
from inercia.resample._intervals import few_units_factor
from inercia.resample._regions import in_plane, with_covariance
from inercia.resample._run import Run
from inercia.resample._support import AxisSupport
from inercia.tables._counts import other
from inercia.tables._labelled import Side

from ._solution import Solution
from ._table_tests import AxisTester, Unit

Method: TypeAlias = Literal["total", "ringrose", "partial"]

_SPARE_AXES = 2  # A replicate's axis may match one just past those kept.
_SCREENING_RESAMPLES = 999
_PRIOR_COUNTS = 4


@dataclass(frozen=True)
class TableResampler:
    """Everything that fixes the replicates, so that any of them can be drawn again."""

    fitted: Solution
    method: Method
    unit: Unit
    n_resamples: int
    run: Run

    @cached_property
    def _wider(self) -> Solution:
        """The fit with its spare axes, and one more to measure the gap after them."""
        return self.fitted.with_axes(self.fitted.size + _SPARE_AXES + 1)

    @cached_property
    def support(self) -> AxisSupport:
        """Which axes are significant, by a short test at 5%, and which are apart."""
        gaps = _gaps(self._wider, self.unit)[: self.fitted.size + _SPARE_AXES]
        # Later axes matter only while they are close to a kept one.
        needed = AxisSupport(gaps, 0).run_end(self.fitted.size - 1)
        tester = AxisTester(self._wider, self.run, _SCREENING_RESAMPLES, self.unit, early_stopping=True)
        return AxisSupport(gaps, tester.test(needed, alpha=0.05, stop=True).n_significant)

    @property
    def widening(self) -> float:
        """The allowance for a sample of few rows."""
        return few_units_factor(self.fitted.table.row_totals) if self.unit == "rows" else 1.0

    def draw(
        self, deviation: Deviation | None, count: int, stored_axes: tuple[int, ...] = ()
    ) -> kernels.TableReplicates:
        """Run the first ``count`` replicates."""
        observed, blocks = self.fitted.svd, None
        if deviation not in (None, "partial"):
            blocks = self.support.blocks()
            observed = kernels.Svd(*(part[..., : len(blocks)] for part in self._wider.svd))
        with self.run.plan(min(count, self.n_resamples), 0, "Bootstrap") as plan:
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

    def covariances(self, side: Side, replicates: kernels.PointReplicates) -> Floats:
        """Return the covariance behind each point's ellipse."""
        if self.method != "total":
            return replicates.covariances
        # Ellipses are centred on the observed points, so the bias counts as error.
        errors = mean_squares(replicates)
        return (
            errors + _unseen_counts(self.fitted, side) if self.unit == "counts" else errors * self.widening**2
        )

    def offsets(self, side: Side, covariances: Floats, axes: tuple[int, ...], count: int) -> list[Floats]:
        """Return each point's replicates on ``axes``, as offsets from its observed place."""
        replicates: kernels.PointReplicates = getattr(self.draw(self.method, count, axes), side)
        clouds = [
            cloud[present]
            for cloud, present in zip(replicates.stored.swapaxes(0, 1), replicates.present.T, strict=True)
        ]
        if self.method != "total":
            return clouds
        return list(map(with_covariance, clouds, in_plane(covariances, axes)))


def mean_squares(replicates: kernels.PointReplicates) -> Floats:
    """Return the second moments of each point's replicates about its observed place."""
    return replicates.covariances + replicates.means[:, :, None] * replicates.means[:, None, :]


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
