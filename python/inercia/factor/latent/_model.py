"""What the exploratory and the confirmatory factor model share: their input, scores and likelihood."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Generic, Self, TypeVar, cast

import numpy as np
import pandas as pd

from inercia._errors import warn
from inercia.kernels._arguments import Floats
from inercia.tables._estimator import Transformer
from inercia.tables._numeric import FittedColumns, NumericTable
from inercia.views._tabular import Tabular

from ._sample import Chooser, CovarianceSample

Reader = Callable[[Chooser], CovarianceSample]
_Value = TypeVar("_Value")


@dataclass(frozen=True, eq=False)
class Solution:
    """All that a fit finds."""

    sample: CovarianceSample
    notes: list[str]

    @property
    def factors(self) -> pd.Index:
        """The names of the factors."""
        raise NotImplementedError

    @cached_property
    def implied(self) -> Floats:
        """The model's covariances of the standardized variables."""
        raise NotImplementedError

    @cached_property
    def weights(self) -> Floats:
        """What turns standardized variables into scores."""
        raise NotImplementedError

    @cached_property
    def score_coefficients(self) -> pd.DataFrame:
        return self.by_factor(self.weights)

    def by_factor(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values, self.sample.labels, self.factors)

    def by_pair(self, values: Floats) -> pd.DataFrame:
        return pd.DataFrame(values, self.sample.labels, self.sample.labels)

    def by_variable(self, values: Floats, name: str) -> "pd.Series[float]":
        return pd.Series(values, self.sample.labels, name=name)


_Solved = TypeVar("_Solved", bound=Solution)


class Result(Generic[_Value]):
    """A fitted attribute, which the solution has under the same name without the underscore."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name.removesuffix("_")

    def __get__(self, model: "LatentModel[Any] | None", owner: type) -> _Value:
        return cast(_Value, self if model is None else getattr(model._fitted, self._name))


class LatentModel(Tabular, Transformer, Generic[_Solved]):
    """A subclass picks its variables and finds their solution, in ``_solve``.

    Attributes
    ----------
    factor_correlations_ : pandas.DataFrame
        The correlation of each two factors.
    n_samples_, n_iter_ : int
        The individuals analysed, and the Newton steps taken.
    """

    communalities_ = Result["pd.Series[float]"]()
    uniquenesses_ = Result["pd.Series[float]"]()
    loadings_ = Result[pd.DataFrame]()
    factor_correlations_ = Result[pd.DataFrame]()
    residual_correlations_ = Result[pd.DataFrame]()
    score_coefficients_ = Result[pd.DataFrame]()
    n_iter_ = Result[int]()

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
        """Fit the model to ``X``, a frame or array with a row for each individual.

        ``sample_weight`` gives sampling weights, and ``frequency`` counts identical rows. ``strata`` and
        ``clusters`` shape the tests and the bootstrap. Each is a value for every row, or a column's label.
        """
        design = {
            "sample_weight": sample_weight,
            "frequency": frequency,
            "strata": strata,
            "clusters": clusters,
        }
        return self._fit(partial(CovarianceSample.of_rows, X, **design))

    def fit_matrix(self, matrix: Any, n: int) -> Self:
        """Fit the model to the correlations of ``n`` individuals, or their covariances with divisor n - 1.

        ``test`` and ``bootstrap`` then draw normal samples, since there are no rows to resample.
        """
        return self._fit(partial(CovarianceSample.of_matrix, matrix, n))

    def transform(self, X: Any) -> Any:
        """Return the factor scores of the rows of ``X``: a frame for a frame, else an array."""
        table, means = self._new_rows(X)
        solution = self._fitted
        scores, _ = table.project(means, solution.weights / solution.sample.deviations[:, None])
        return pd.DataFrame(scores, table.rows, solution.factors) if hasattr(X, "columns") else scores

    def score(self, X: Any, y: Any = None) -> float:
        """Return the mean normal log-likelihood of the rows of ``X``, by which models are cross-validated."""
        table, means = self._new_rows(X)
        self._sample.require_inverse()
        found, deviations = table.moments(), self._sample.deviations
        shift = found.means[0] - means
        products = found.matrices[0] / found.totals[0] + np.outer(shift, shift)
        return mean_log_likelihood(
            self._fitted.implied, products / np.outer(deviations, deviations), deviations
        )

    def _output_names(self, inputs: list[Hashable]) -> pd.Index:
        return self._solution.factors

    def _solve(self, read: Reader) -> _Solved:
        raise NotImplementedError

    def _fit(self, read: Reader) -> Self:
        solution = self._solution = self._solve(read)
        sample = solution.sample
        self._fitted_columns = FittedColumns(sample.offered, sample.named, type(self).__name__)
        self.n_samples_, self.notes_ = sample.n, list(solution.notes)
        warn(*self.notes_)
        return self

    @property
    def _fitted(self) -> _Solved:
        self._require_fit()
        return self._solution

    @property
    def _sample(self) -> CovarianceSample:
        return self._fitted.sample

    def _new_rows(self, X: Any) -> tuple[NumericTable, Floats]:
        sample = self._sample
        if sample.individuals is None:
            raise ValueError(
                "The model was fitted to a matrix, which holds no means. Fit it to the rows, or multiply "
                "standardized rows by score_coefficients_."
            )
        columns = self._fitted_columns
        if sample.named and hasattr(X, "columns"):
            return columns.read(X, sample.labels), sample.individuals.means
        # Without labels, only the whole layout of the fit says which column is which.
        return columns.read(X).select(sample.offered.get_indexer(sample.labels)), sample.individuals.means

    def _closing_lines(self) -> list[str]:
        caveat = (
            "With weights, strata or clusters the normal-theory standard errors and p-values do not hold, "
            "and are left out. Use bootstrap() and test()."
        )
        return [*([] if self._sample.simple else [caveat]), *(f"Note: {note}" for note in self.notes_)]


def mean_log_likelihood(implied: Floats, products: Floats, deviations: Floats) -> float:
    """Return the normal log-likelihood of a row, on average. Both matrices are in units of ``deviations``."""
    distance = np.trace(np.linalg.solve(implied, products))
    volume = np.linalg.slogdet(implied).logabsdet + np.log(2 * np.pi * deviations**2).sum()
    return float(-(distance + volume) / 2)
