"""Tests and replicates of a table that resample the individuals behind it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np

from inercia import kernels
from inercia._errors import check_choice, check_integer
from inercia.factor._individual_tests import SurveyTester
from inercia.factor._thin_cells import FEW_IN_A_CELL
from inercia.kernels._arguments import Floats
from inercia.resample._design import Sample
from inercia.resample._pvalues import SimulatedTest
from inercia.resample._resampler import METHODS, Method
from inercia.resample._run import Run
from inercia.tables._counts import CountTable
from inercia.tables._labelled import SIDES

from ._crosstab import Crosstab
from ._resampling import TableResampler
from ._solution import Solution
from ._tests import AxisTester

_SLIGHT = 1e-9  # A square table can have an empty line, and a table one line only.


@dataclass(frozen=True, eq=False)
class CrosstabTester(SurveyTester):
    """A bootstrap cannot fill an empty cell, so it shows too little noise where chance left one nearly so.

    Given the analysis of as many independent ``counts`` as the weights are worth, a statistic must also stand
    out from tables drawn under its null. Those know nothing of clusters, so in a ``clustered`` sample the
    bootstrap's own noise is raised as well.
    """

    counts: Solution | None = None
    clustered: bool = False

    @cached_property
    def _noise_factors(self) -> Floats | None:
        if self.axes_per_value > 1 or (self.counts is not None and not self.clustered):
            return None
        factors = super()._noise_factors
        if factors is None or self.geometry is None or not self.geometry.part:
            return factors
        return np.minimum(factors, factors.T)  # A symmetric part is thin only where both its cells are.

    def _in_turn(self, n_resamples: int, shuffle: bool, early_stopping: bool) -> Iterator[SimulatedTest]:
        tests = super()._in_turn(n_resamples, shuffle, early_stopping)
        if self.counts is None:
            return tests
        drawn = AxisTester(self.counts, self.run, n_resamples, "counts", "free", early_stopping)
        # After the total, the statistics are singular values here and eigenvalues there.
        floors = (
            replace(test, statistic=test.statistic**0.5, null=np.sqrt(np.abs(test.null))) if place else test
            for place, test in enumerate(drawn._in_turn(self.counts.size))
        )
        return (max(pair, key=lambda test: test.pvalue) for pair in zip(tests, floors, strict=False))


@dataclass(frozen=True, eq=False)
class TableSample:
    """The individuals behind the active part of a table."""

    source: Crosstab
    crossing: kernels.Crossing

    @classmethod
    def of(cls, source: object, table: CountTable) -> Self | None:
        """Return None where the counts themselves are the independent units."""
        if not isinstance(source, Crosstab) or source.counts_are_independent:
            return None
        whole = dict(zip(SIDES, source.table.axes, strict=True))
        lines = {side: whole[side].get_indexer(table.cells.labels(side)) for side in SIDES}
        return cls(source, source._crossing(lines))

    @cached_property
    def sample(self) -> Sample:
        """The distinct individuals, with their design."""
        source = self.source
        sample = source._design.sample(source._answers)
        # Groups may choose one mix of options at different rates: no inertia, yet unlike any shuffle.
        single = all(part.is_single for part in [*source._rows, *source._columns])
        return replace(sample, exchangeable=sample.exchangeable and single)

    def tester(self, solution: Solution, run: Run) -> SurveyTester:
        """Test the singular values of the table's residuals."""
        geometry, sample = solution.geometry, self.sample
        if geometry.kernel is not None and geometry.kernel.part:
            # A shuffle keeps both margins, and their difference is inertia in either part of a square table.
            sample = replace(sample, exchangeable=False)
        return CrosstabTester(
            sample,
            self.crossing,
            geometry.embedded("rows", geometry.embedded("columns", geometry.residuals().values.T).T),
            geometry.embedded_axes(solution.svd),
            solution.eigenvalues,
            run,
            geometry.kernel,
            geometry.axes_per_value,
            self._as_counts(solution),
            self.source._design.clusters is not None,
        )

    def _as_counts(self, solution: Solution) -> Solution | None:
        """Scale a two-way table with a thin cell to its effective size, by Rao and Scott's mean effect."""
        source, table, (split, rows, columns) = self.source, solution.table, self.crossing
        # The noise of a skew part lies in the sums of opposite cells, which are not small when it is large.
        if not source._is_simple or source.counts_are_independent or solution.geometry.axes_per_value > 1:
            return None
        weights, masses = source._design.weights, table.cells.values
        people, squares = (
            kernels.burt_table(source._answers, values, split)[np.ix_(rows, columns)]
            for values in (weights.frequencies, weights.masses * weights.each)
        )
        if people.min() >= FEW_IN_A_CELL:
            return None
        # Each cell gets one more individual, of the weight usual in its lines, so that an empty one has any.
        mean = squares.sum() / table.total
        by_row, by_column = (
            (squares.sum(axis=side) + _SLIGHT * mean) / (masses.sum(axis=side) + _SLIGHT) for side in (1, 0)
        )
        usual = np.outer(by_row, by_column) / mean
        freedom = np.outer(*(1 + _SLIGHT - table.masses[side] for side in SIDES))
        effect = np.average((squares + usual**2) / (masses + usual), weights=freedom)
        scale = max(table.total / effect, 2) / table.total
        scaled = CountTable(
            replace(table.cells, values=masses * scale), table.row_totals * scale, table.column_totals * scale
        )
        return replace(solution, geometry=solution.geometry.on(scaled))

    def resampler(
        self, solution: Solution, n_resamples: int, method: Method, run: Run
    ) -> "CrosstabResampler":
        """Check the options of a bootstrap."""
        check_choice("method", method, METHODS)
        return CrosstabResampler(
            method, self.sample.unit, check_integer("n_resamples", n_resamples), run, solution, self
        )


@dataclass(frozen=True)
class CrosstabResampler(TableResampler):
    """Rebuilds the table from reweighted individuals."""

    people: TableSample

    @property
    def widening(self) -> float:
        return self.people.sample.widening

    def _gaps(self) -> Floats:
        tester = self.people.tester(self._wider, self.run)
        return tester.gaps(tester.axes)

    def _count_significant(self, axes: int, n_resamples: int) -> int:
        return self.people.tester(self._wider, self.run).count_significant(axes, n_resamples)

    def _kernel(self) -> Callable[..., kernels.TableReplicates]:
        sample = self.people.sample
        return partial(
            kernels.bootstrap_crosstab,
            sample.answers,
            self.people.crossing,
            sample.design,
            geometry=self.fitted.geometry.kernel,
        )
