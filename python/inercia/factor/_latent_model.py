"""What the exploratory and the confirmatory factor model share: their input, scores and likelihood."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.exceptions import NotFittedError

from inercia._errors import warn
from inercia.kernels._arguments import Floats
from inercia.tables._numeric import FittedColumns, NumericTable
from inercia.views._tabular import Tabular

from ._latent_sample import CovarianceSample


class LatentModel(Tabular, TransformerMixin, BaseEstimator):
    """A subclass picks its variables, and sets its results in ``_solve``."""

    score_coefficients_: pd.DataFrame
    notes_: list[str]
    _implied: Floats  # The model's covariances of the standardized variables.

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
        return self._fit(CovarianceSample.of_rows(X, self._choose, **design))

    def fit_matrix(self, matrix: Any, n: int) -> Self:
        """Fit the model to the correlations of ``n`` individuals, or their covariances with divisor n - 1.

        ``test`` and ``bootstrap`` then draw normal samples, since there are no rows to resample.
        """
        return self._fit(CovarianceSample.of_matrix(matrix, n, self._choose))

    def transform(self, X: Any) -> Any:
        """Return the factor scores of the rows of ``X``: a frame for a frame, else an array."""
        table, means = self._new_rows(X)
        coefficients = self.score_coefficients_
        scores, _ = table.project(means, coefficients.to_numpy() / self._sample.deviations[:, None])
        return pd.DataFrame(scores, table.rows, coefficients.columns) if hasattr(X, "columns") else scores

    def score(self, X: Any, y: Any = None) -> float:
        """Return the mean normal log-likelihood of the rows of ``X``, by which models are cross-validated."""
        table, means = self._new_rows(X)
        self._sample.require_inverse()
        found, deviations = table.moments(), self._sample.deviations
        shift = found.means[0] - means
        products = found.matrices[0] / found.totals[0] + np.outer(shift, shift)
        return mean_log_likelihood(self._implied, products / np.outer(deviations, deviations), deviations)

    @property
    def feature_names_in_(self) -> np.typing.NDArray[np.object_]:
        """The column labels of the fitted frame, if they are all text."""
        self._require_fit()
        if not all(isinstance(label, str) for label in self._sample.offered):
            raise AttributeError("The fitted data have no column names.")
        return np.array(self._sample.offered, object)

    def get_feature_names_out(self, input_features: Any = None) -> np.typing.NDArray[np.object_]:
        """Name the columns of ``transform``'s result."""
        self._require_fit()
        return np.array(self.score_coefficients_.columns, object)

    def _choose(self, offered: pd.Index) -> pd.Index:
        """Check the options, and return the columns to analyse."""
        raise NotImplementedError

    def _solve(self, sample: CovarianceSample) -> list[str]:
        """Set the results, once nothing more can fail, and return the notes."""
        raise NotImplementedError

    def _fit(self, sample: CovarianceSample) -> Self:
        self.notes_ = self._solve(sample)
        self._sample, self.n_samples_, self.n_features_in_ = sample, sample.n, len(sample.offered)
        for note in self.notes_:
            warn(note)
        return self

    def _require_fit(self) -> None:
        if not hasattr(self, "_sample"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def _new_rows(self, X: Any) -> tuple[NumericTable, Floats]:
        self._require_fit()
        sample = self._sample
        if sample.individuals is None:
            raise ValueError(
                "The model was fitted to a matrix, which holds no means. Fit it to the rows, or multiply "
                "standardized rows by score_coefficients_."
            )
        columns = FittedColumns(sample.offered, sample.named, type(self).__name__)
        return columns.read(X, sample.labels), sample.individuals.means

    def _closing_lines(self) -> list[str]:
        caveat = (
            "With weights, strata or clusters the normal-theory standard errors and p-values do not hold, and "
            "are left out. Use bootstrap() and test()."
        )
        return [*([] if self._sample.simple else [caveat]), *(f"Note: {note}" for note in self.notes_)]


def mean_log_likelihood(implied: Floats, products: Floats, deviations: Floats) -> float:
    """Return the normal log-likelihood of a row, on average. Both matrices are in units of ``deviations``."""
    distance = np.trace(np.linalg.solve(implied, products))
    volume = np.linalg.slogdet(implied).logabsdet + np.log(2 * np.pi * deviations**2).sum()
    return float(-(distance + volume) / 2)
