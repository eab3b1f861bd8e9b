"""Draws the replicates of a fitted table, and turns them into the spread of its points."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from inercia import kernels
from inercia._errors import check_choice, check_integer
from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._bootstrap import Deviation
from inercia.resample._intervals import few_units_factor
from inercia.resample._resampler import METHODS, SPARE_AXES, Method, Resampler
from inercia.resample._run import Run
from inercia.tables._counts import other
from inercia.tables._labelled import SIDES, Side
from inercia.tables._repetition import check_not_repeated

from ._solution import Solution
from ._tests import AxisTester, Unit, resampled

_PRIOR_COUNTS = 4
_SPARSE_SCREENING = 39  # Each replicate costs a fit, and this few are still exact at 5%.


@dataclass(frozen=True)
class TableResampler(Resampler):
    """Resamples the counts of a table, or its whole rows."""

    fitted: Solution
    tester: ClassVar[type[AxisTester]] = AxisTester

    @classmethod
    def start(
        cls,
        solution: Solution,
        n_resamples: int,
        method: Method,
        unit: Unit | None,
        run: Run,
    ) -> Self:
        """Check the options of a call."""
        solution, unit = resampled(solution, unit)
        check_choice("method", method, METHODS)
        if unit == "counts":
            check_not_repeated(solution.table)
        return cls(method, unit, check_integer("n_resamples", n_resamples), run, solution)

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
        return self.fitted.geometry.labels(side)

    def points(self, side: Side) -> Floats:
        return self.fitted.principal(side)

    def loadings(self, side: Side) -> Floats:
        return self.fitted.vectors(side)

    def covariances(self, side: Side, replicates: kernels.PointReplicates) -> Floats:
        covariances = super().covariances(side, replicates)
        if self.method == "total" and not self.rows_are_the_sample:
            return covariances + _unseen_counts(self.fitted, side)
        return covariances

    @property
    def _table_unit(self) -> Unit:
        return "rows" if self.rows_are_the_sample else "counts"

    @cached_property
    def _wider(self) -> Solution:
        """The fit with its spare axes, and one more to measure the gap after them."""
        return self.fitted.with_axes(self.fitted.size + SPARE_AXES + 1)

    def _gaps(self) -> Floats:
        return _gaps(self._wider, self._table_unit)

    def _count_significant(self, axes: int, n_resamples: int) -> int:
        if self.fitted.table.is_sparse:
            n_resamples = _SPARSE_SCREENING
        tester = self.tester(self._wider, self.run, n_resamples, self._table_unit, early_stopping=True)
        return tester.test(axes, alpha=0.05, stop=True).n_significant

    def _kernel(self) -> Callable[..., kernels.TableReplicates]:
        return partial(
            kernels.bootstrap_table,
            self.fitted.table.cells.values,
            unit=self._table_unit,
            geometry=self.fitted.geometry.kernel,
        )

    def _replicates(
        self, deviation: Deviation | None, plan: kernels.Plan, stored_axes: tuple[int, ...]
    ) -> kernels.TableReplicates:
        observed, blocks = self.fitted.svd, None
        if deviation not in (None, "partial"):
            blocks = self.support.blocks()
            observed = kernels.Svd(*(part[..., : len(blocks)] for part in self._wider.svd))
        geometry = self.fitted.geometry
        replicates = self._kernel()(
            geometry.embedded_axes(observed),
            self.fitted.size,
            plan,
            deviation=deviation,
            blocks=blocks,
            stored_axes=stored_axes,
        )
        return replicates._replace(
            rows=_of_points(replicates.rows, geometry.lines("rows")),
            columns=_of_points(replicates.columns, geometry.lines("columns")),
        )


def _of_points(lines: kernels.PointReplicates, points: Integers | slice) -> kernels.PointReplicates:
    vanished, counts, means, covariances, stored, present = lines
    return kernels.PointReplicates(
        vanished[points],
        counts[points],
        means[points],
        covariances[points],
        stored[:, points],
        present[:, points],
    )


def delta_covariances(solution: Solution, side: Side) -> Floats:
    """Return the covariance of each multinomial profile on the fixed axes, in closed form."""
    geometry = solution.geometry
    totals = geometry.counts_behind(side)[:, None, None]
    counts = solution.table.cells.facing(side).values[geometry.lines(side)]
    vertices = geometry.vertices(other(side), solution.standard(other(side)))
    points = solution.principal(side)
    return (_squares(counts, vertices) / totals - points[:, :, None] * points[:, None, :]) / totals


def _unseen_counts(solution: Solution, side: Side) -> Floats:
    """Return the variance that a few more counts, spread over all the categories, would add to each point.

    A replicate never has a count where the sample has none, so a thin row looks surer than it is, above all
    toward rare and outlying columns. Weighting by the root of the mass gives those a say.
    """
    geometry, weights = solution.geometry, np.sqrt(solution.table.masses[other(side)])[None]
    weights /= weights.sum()
    vertices = geometry.vertices(other(side), solution.standard(other(side)))
    means = weights @ vertices
    offsets = means - solution.principal(side)
    spread = _squares(weights, vertices) - means.T * means + offsets[:, :, None] * offsets[:, None, :]
    totals = geometry.counts_behind(side)[:, None, None]
    added: Floats = spread * _PRIOR_COUNTS / (totals * (totals + _PRIOR_COUNTS))
    return added


def _squares(weights: Floats, vertices: Floats) -> Floats:
    """Return the second moments of the vertices under each row of ``weights``, which may be sparse."""
    return np.stack([weights @ (vertices * axis[:, None]) for axis in vertices.T], axis=1)


def _gaps(solution: Solution, unit: Unit) -> Floats:
    """Return the gap from each singular value to the next, in standard errors, by the delta method.

    A count in cell (i, j) perturbs the 2 x 2 block of two axes in two ways that matter: it stretches one axis
    against the other, and it mixes them. Both would open a gap between equal singular values.
    """
    table, geometry, values = solution.table, solution.geometry, solution.svd.values
    cells, counts = table.counted()
    shares, x, y = counts / table.total, solution.standard("rows").T, solution.standard("columns").T

    def influence(a: int, b: int) -> Floats:
        weights = geometry.weight_influence(cells, "rows", x[a] * x[b]) + geometry.weight_influence(
            cells, "columns", y[a] * y[b]
        )
        moved: Floats = geometry.influence(cells, x[a], y[b]) - (values[a] + values[b]) / 4 * weights
        return moved

    def variance(moved: Floats) -> float:
        moved -= shares @ moved
        if unit == "counts":
            return float(shares @ moved**2 / table.total)
        return float(np.sum(np.bincount(cells[0], shares * moved) ** 2))

    gaps = np.full(solution.size, np.inf)
    for a in range(solution.size - 1):
        b = a + 1
        stretch, mix = influence(a, a) - influence(b, b), influence(a, b) + influence(b, a)
        gaps[a] = (values[a] - values[b]) / np.sqrt((variance(stretch) + variance(mix)) / 2 + 1e-24)
    return gaps
