"""Principal component analysis of numeric variables."""

from typing import Any

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Integers
from inercia.tables._labelled import Labels, positions

from ._numeric_method import Missing, NumericMethod, Roles


class PCA(NumericMethod):
    """Principal component analysis: a map of individuals and of the numeric variables that vary together.

    Parameters
    ----------
    n_components : int or None
        The most axes to keep; None keeps all. Imputation fits this many at once.
    scale : bool
        Divide each variable by its standard deviation, to analyse correlations in place of covariances.
        Variances have the divisor n.
    supplementary : list of column labels, optional
        Variables that only describe the axes. Numeric ones are numbers, so make codes a ``category``.
    supplementary_rows : list of row labels, optional
    missing : {"error", "impute"}

    Attributes
    ----------
    eigenvalues_ : array
    total_inertia_ : float
    rows_, columns_ : Cloud
        The individuals and the variables. A scaled variable lies at its correlations with the axes.
    supplementary_rows_, supplementary_columns_, supplementary_categories_ : Cloud
    notes_ : list of str

    Examples
    --------
    >>> marks = pd.DataFrame({"algebra": [1, 2, 3, 4], "analysis": [1, 3, 2, 4]})
    >>> PCA().fit(marks).eigenvalues_.round(6).tolist()
    [1.8, 0.2]
    """

    def __init__(
        self,
        n_components: int | None = 5,
        scale: bool = True,
        supplementary: Labels | None = None,
        supplementary_rows: Labels | None = None,
        missing: Missing = "error",
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.supplementary = supplementary
        self.supplementary_rows = supplementary_rows
        self.missing = missing

    def inverse_transform(self, X: Any) -> Any:
        """Rebuild the active variables, in their own units, from coordinates on the kept axes."""
        fitted, scores = self._fitted, np.asarray(X, np.float64)
        if scores.ndim != 2 or scores.shape[1] != len(fitted.eigenvalues):
            raise ValueError(
                f"X must have a column for each of the {len(fitted.eigenvalues)} axes, but has shape {scores.shape}."
            )
        factors = fitted.metric.factors
        cells = fitted.spread.means + scores @ fitted.vectors.T / np.where(factors > 0, factors, np.inf)
        return pd.DataFrame(cells, X.index, self.columns_.labels) if isinstance(X, pd.DataFrame) else cells

    @property
    def n_kaiser_(self) -> int:
        """How many eigenvalues exceed their mean, which is 1 if scaled. `parallel_analysis` is a better guide."""
        mean = self._fitted.inertias.sum() / max(np.count_nonzero(self._solution.inertias), 1)
        enough = self.total_inertia_ - self.eigenvalues_.sum() < mean or self.eigenvalues_[-1:].sum() < mean
        return int(np.count_nonzero((self.eigenvalues_ if enough else self.spectrum()) > mean * (1 + 1e-10)))

    def _roles(self, whole: pd.DataFrame, design: Integers) -> Roles:
        if not isinstance(self.scale, bool | np.bool_):
            raise ValueError(f"scale must be True or False, not {self.scale!r}.")
        extra = positions(self.supplementary, whole.columns, "supplementary")
        active = np.delete(np.arange(whole.shape[1]), np.append(extra, design))
        return Roles(active, np.zeros(len(active), bool), np.full(len(active), self.scale), extra)

    @property
    def _scales_supplementary(self) -> bool:
        return bool(self._solution.layout.scaled.all())

    @property
    def _title(self) -> str:  # type: ignore[override]
        return f"Principal component analysis ({'scaled' if self._scales_supplementary else 'not scaled'})"

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        correlations = (
            {} if self._scales_supplementary else {"Correlations with the axes": self.correlations_}
        )
        return correlations | super()._own_tables()
