"""What linear and logistic regression and mediation share: the fitted terms, and what follows from them."""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np
import pandas as pd

from inercia._errors import warn
from inercia.kernels._arguments import Floats
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._coding import columns_for
from inercia.tables._estimator import Estimator
from inercia.tables._numeric import FittedColumns, NumericTable
from inercia.tables._terms import Terms, comparisons
from inercia.views._tabular import Tabular
from inercia.views._text import Text, format_table

from ._coefficients import Coefficients, with_intercept
from ._inputs import Inputs
from ._least_squares import Triangle
from ._observations import Individuals, Observations
from ._slopes import Moderation
from ._term_tests import ScoreTester, TermsTest

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Reader: TypeAlias = Callable[..., Inputs]


class FittedTerms(Tabular, Estimator):
    """A model of one response, whose ``_columns`` of the coded predictors have ``_coefficients``."""

    notes_: list[str]
    _located = True  # Not after fit_matrix with no means, which leaves the intercept unknown.

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        frequency: Any = None,
        strata: Any = None,
        clusters: Any = None,
    ) -> Self:
        """Explain ``y`` by ``X``. Each later argument has a value for each row, or names a column of ``X``.

        ``sample_weight`` takes sampling weights, and ``frequency`` counts identical rows. No row is left out
        unless its weight is 0.
        """
        design = {
            "sample_weight": sample_weight,
            "frequency": frequency,
            "strata": strata,
            "clusters": clusters,
        }
        return self._fit(partial(Inputs.read, X, y, type(self).__name__, design))

    def _fit(self, read: Reader) -> Self:
        raise NotImplementedError

    def _adopt(
        self,
        supplied: FittedColumns,
        terms: Terms,
        triangle: Triangle,
        observations: Observations | None,
        coefficients: Coefficients,
        notes: list[str],
        columns: list[int] | None = None,
    ) -> None:
        self._fitted_columns, self._terms, self._triangle = supplied, terms, triangle
        self._observations, self._coefficients = observations, coefficients
        self._columns = list(range(triangle.size)) if columns is None else columns
        self.notes_ = notes
        warn(*notes)

    def summary(self) -> Text:
        """Return the main results as text."""
        self._require_fit()
        parts = [part if isinstance(part, str) else format_table(part) for part in self._summary()]
        return Text("\n\n".join([*parts, *(f"Note: {note}" for note in self.notes_)]))

    def _summary(self) -> list[str | pd.DataFrame]:
        raise NotImplementedError

    def _heading(self, method: str) -> str:
        text = f"{method} of {self._triangle.labels[-1]}, n = {self._triangle.n:,.0f}"
        if self._observations is None or not self._coefficients.from_design:
            return text
        design = self._observations.design
        return f"{text}; {'robust' if design.exchangeable else 'design-based'} errors (unit: {design.unit})"

    def _rows(self, purpose: str) -> Observations:
        self._require_fit()
        if self._observations is None:
            raise ValueError(
                f"{purpose} needs the individuals, but this model was fitted to a matrix. Use fit."
            )
        return self._observations

    def _coded(self, X: Any) -> NumericTable:
        self._require_fit()
        if not self._located:
            raise ValueError("A prediction needs the variables' means. Pass them to fit_matrix.")
        fitted = self._terms.fitted
        X = fitted.framed(X)
        if not fitted.labels.equals(self._fitted_columns.labels) and not (
            self._fitted_columns.named and hasattr(X, "columns")
        ):
            X = columns_for(self._fitted_columns, X)
        return self._terms.code(X).select(self._columns)

    def _linear_predictor(self, X: Any) -> Floats:
        coded = self._coded(X)  # First, since it checks that there is a fit.
        return self._coefficients.predict(coded)


class Regression(FittedTerms):
    """A model that is linear in its terms, on the scale of the response or of its log odds."""

    @property
    def coefficients_(self) -> pd.DataFrame:
        """The `coefficient_table` at 95%."""
        return self.coefficient_table()

    def coefficient_table(self, confidence: float = 0.95) -> pd.DataFrame:
        """Return each coefficient's estimate, standard_error, statistic, pvalue, lower and upper."""
        self._require_fit()
        return self._coefficients.table(self._coefficients.uncentring, self._labels(), confidence)

    def simple_slopes(
        self,
        predictor: Hashable,
        moderator: Hashable,
        at: Iterable[Any] | None = None,
        confidence: float = 0.95,
    ) -> pd.DataFrame:
        """Return the slope of ``predictor`` ``at`` some values of ``moderator``, as in `coefficients_`.

        Those are by default its levels, its two values, or its mean and one standard deviation to each side,
        within its range. A categorical predictor has a difference from its baseline for each level. Other
        numbers are held at their means, and other categories at their baselines.
        """
        contrasts, index = self._moderation(predictor, moderator, at).slopes()
        return self._coefficients.table(contrasts, index, confidence)

    def plot_slopes(
        self,
        predictor: Hashable,
        moderator: Hashable,
        at: Iterable[Any] | None = None,
        *,
        confidence: float = 0.95,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the response and its band against ``predictor``, ``at`` some values of ``moderator``."""
        from inercia.views._regression import draw_slopes

        moderation = self._moderation(predictor, moderator, at)
        lines = {
            value: self._on_response(
                self._coefficients.table(rows, pd.Index(grid), confidence)[["estimate", "lower", "upper"]]
            )
            for value, grid, rows in moderation.lines()
        }
        levels = moderation.predictor.levels is not None
        return draw_slopes(lines, predictor, moderator, self._response_title(), levels, confidence, ax)

    def test(
        self,
        n_resamples: int = 9999,
        *,
        robust: bool = True,
        early_stopping: bool = False,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> TermsTest:
        """Test all the predictors together, and each term given the others that do not contain it.

        The residuals of the model without the term are permuted. With sampling weights, strata or clusters,
        those of each unit get a random sign instead.

        Parameters
        ----------
        n_resamples : int
        robust : bool
            Whether the score is measured against its own spread, which allows for unequal variances.
            False assumes equal ones, and has more power for a rare level or a small sample.
        early_stopping, keep_replicates, random_state, n_jobs, client, checkpoint
            As in `CA.test`.
        """
        individuals = self._testable().individuals()
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        tester = ScoreTester(individuals, n_resamples, robust, early_stopping, run)
        run.require_room(n_resamples, len(self._terms.terms) + 4)
        total = tester.test(self._columns, [], self._null_fit, 0)
        by_term = {
            term.name: total
            if term.columns == self._columns
            else tester.test(term.columns, given, self._null_fit, stream)
            for stream, (term, given) in enumerate(comparisons(self._terms.terms, "others"), 1)
        }
        return TermsTest(total, by_term, tester.scheme, self._rows("A test").design.unit, run.seed)

    def _null_fit(self, individuals: Individuals, given: list[int]) -> tuple[Floats | float, Floats]:
        raise NotImplementedError

    def _labels(self) -> pd.Index:
        return with_intercept(self._triangle.labels[:-1])

    def _estimated(self, purpose: str) -> Observations:
        """Return the rows, unless the estimates are such that their errors would mislead."""
        raise NotImplementedError

    def _testable(self) -> Observations:
        return self._rows("A test")

    def _moderation(self, predictor: Hashable, moderator: Hashable, at: Iterable[Any] | None) -> Moderation:
        self._estimated("A simple slope")
        return Moderation.of(self._terms, self._coefficients.centre, predictor, moderator, at)

    def _on_response(self, values: pd.DataFrame) -> pd.DataFrame:
        return values

    def _response_title(self) -> str:
        return f"Fitted {self._triangle.labels[-1]}"


def figure(name: str) -> property:
    """Make an attribute of one of a model's ``_figures``, which are worked out on demand."""
    return property(lambda model: float(model._figures()[name]))


def fit_table(values: dict[str, float]) -> pd.DataFrame:
    """Put the figures that apply, those that are not NaN, in one column."""
    return pd.Series(values, dtype=np.float64).dropna().to_frame("value")
