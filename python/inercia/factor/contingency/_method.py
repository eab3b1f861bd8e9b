"""What correspondence analysis shares with its relatives on one table."""

from typing import Any

from sklearn.utils import Tags

from inercia._errors import check_choice
from inercia.factor._base import EVERY_AXIS, FactorMethod
from inercia.factor._cloud import Cloud, placed_like
from inercia.kernels._arguments import Floats
from inercia.resample._axes_test import AxesTest, axes_to_test
from inercia.resample._bootstrap import Bootstrap
from inercia.resample._pvalues import SimulatedTest
from inercia.resample._resampler import Method
from inercia.resample._run import Run
from inercia.tables._counts import SplitTable
from inercia.tables._labelled import SIDES, Labelled, Side
from inercia.tables._matching import matched_lines
from inercia.tables._numeric import FittedColumns

from ._crosstab import Crosstab
from ._crosstab_resampling import TableSample
from ._resampling import TableResampler
from ._solution import Solution
from ._tests import AxisTester, Margins, Unit


def cells_of(X: Any) -> Any:
    """Return the table of a crosstab, and anything else as it is."""
    return X.table if isinstance(X, Crosstab) else X


class TableMethod(FactorMethod):
    """Holds a `Solution`, and the individuals behind it where its counts are not independent."""

    _solution: Solution
    _split: SplitTable
    _people: TableSample | None = None

    def transform(self, X: Any) -> Any:
        """Return the principal coordinates of the rows of ``X``: a frame for a frame, else an array."""
        lines, totals = self._matched(X, "rows")
        return placed_like(X, self._solution.place("rows", lines, totals), lines.rows)

    def spectrum(self) -> Floats:
        """Return every eigenvalue up to the rank, however few axes were kept."""
        return self._fitted.with_axes(EVERY_AXIS).eigenvalues.copy()

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.positive_only = True
        return tags

    def _record_columns(self, table: Labelled) -> None:
        self._fitted_columns = FittedColumns(table.columns, table.named, type(self).__name__)

    @property
    def _fitted(self) -> Solution:
        self._require_fit()
        return self._solution

    def _test(
        self,
        n_resamples: int,
        n_axes: int | None,
        alpha: float,
        unit: Unit | None,
        margins: Margins,
        early_stopping: bool,
        run: Run,
    ) -> AxesTest:
        if (people := self._individuals(unit)) is None:
            tester = AxisTester.start(self._fitted, n_resamples, unit, margins, early_stopping, run)
            return tester.test_axes(n_axes, alpha)
        count = axes_to_test(n_axes, self._fitted.size)
        by_people = people.tester(self._fitted.with_axes(count), run)
        return by_people.test(count, n_resamples, alpha, n_axes is None, early_stopping=early_stopping)

    def _null_eigenvalues(self, null: Floats, test: SimulatedTest, eigenvalue: float) -> Floats:
        # The test of a crosstab's individuals compares singular values.
        power = 1 if self._people is None else 2
        return super()._null_eigenvalues(null, test, eigenvalue ** (1 / power)) ** power

    def _bootstrap(
        self, n_resamples: int, method: Method, confidence: float, regions: bool, unit: Unit | None, run: Run
    ) -> Bootstrap:
        if (people := self._individuals(unit)) is None:
            resampler = TableResampler.start(self._fitted, n_resamples, method, unit, run)
        else:
            resampler = people.resampler(self._fitted, n_resamples, method, run)
        return Bootstrap.run(resampler, confidence, regions)

    def _individuals(self, unit: Unit | None) -> TableSample | None:
        """Return the people to resample, if the table is a crosstab whose counts are not independent."""
        if self._people is not None and unit is not None:
            raise ValueError(f"This crosstab is resampled by its {self._people.sample.unit}. Leave out unit.")
        return self._people

    def _cloud(self, side: Side) -> Cloud:
        self._require_fit()
        check_choice("of", side, SIDES)
        return self.rows_ if side == "rows" else self.columns_

    def _project(self, X: Any, side: Side) -> Cloud:
        return self._fitted.project(side, *self._matched(X, side))

    def _matched(self, X: Any, side: Side) -> tuple[Labelled, Floats]:
        self._require_fit()
        return matched_lines(cells_of(X), self._split, side, type(self).__name__)
