"""Tests and replicates of a table that resample the individuals behind it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

from inercia import kernels
from inercia._errors import check_choice, check_integer
from inercia.kernels._arguments import Floats
from inercia.resample._design import Sample
from inercia.resample._resampler import METHODS, Method
from inercia.resample._run import Run
from inercia.tables._counts import CountTable
from inercia.tables._labelled import SIDES

from ._crosstab import Crosstab
from ._solution import Solution
from ._survey_tests import SurveyTester
from ._table_resampling import TableResampler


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
        return SurveyTester(
            sample,
            self.crossing,
            geometry.embedded("rows", geometry.embedded("columns", geometry.residuals().values.T).T),
            geometry.embedded_axes(solution.svd),
            solution.eigenvalues,
            run,
            geometry.kernel,
            geometry.axes_per_value,
        )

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
