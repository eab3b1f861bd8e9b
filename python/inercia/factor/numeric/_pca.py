"""Principal component analysis of numeric variables."""

from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd

from inercia._errors import listing
from inercia.factor._base import axes_wanted
from inercia.factor._cloud import Cloud
from inercia.kernels._arguments import Integers
from inercia.kernels._moments import require_products
from inercia.resample._design import Design
from inercia.tables._chunks import reduce_chunks, require_column_labels
from inercia.tables._labelled import Labels, positions
from inercia.tables._matrix import SINGULAR, CovarianceMatrix, correlations_of, spectrum
from inercia.tables._mixed import MixedCoding
from inercia.tables._numeric import FittedColumns, NumericTable
from inercia.tables._weights import are_uneven

from ._description import NumericDescription
from ._inference import NumericInference
from ._lawley import equal_correlations, equal_eigenvalues
from ._method import Missing, Roles
from ._pca_chunks import ChunkSpread
from ._solution import Layout, NumericSolution
from ._spread import Spread

_MATRIX = "a matrix"


class PCA(NumericInference):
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
        Refuse a missing value, or complete it by regularised iterative imputation on the kept axes.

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

    def fit_matrix(self, matrix: Any, n: int) -> Self:
        """Analyse the correlations or covariances of ``n`` individuals. One triangle may be left as NaN.

        There are then no individuals to place or resample, and the tests take the data to be normal.
        """
        self._refuse_options(_MATRIX, {})
        given = CovarianceMatrix.read(matrix, n)
        correlations, deviations = correlations_of(given.values)
        values, vectors = spectrum(correlations, given.labels)
        root = (vectors * np.sqrt(values)).T[values > SINGULAR] * deviations
        source = FittedColumns(given.labels, given.named, "PCA")
        return self._fit_spread(
            _MATRIX, source, given.labels, Spread(np.zeros(len(values)), root, True), given.n
        )

    def equal_eigenvalues_test(self) -> pd.DataFrame:
        """Test, for each number of axes ``kept``, that the later eigenvalues are equal (Lawley 1956).

        It is for the covariances of a simple random sample of normal data.
        """
        self._require_simple_sample(2)
        if self._is_scaled:
            raise ValueError("This test is not valid for correlations. Fit with scale=False, or use test().")
        if len(eigenvalues := self.spectrum()) < len(self.columns_):
            raise ValueError(
                f"The {len(self.columns_):,} variables span only {len(eigenvalues):,} axes. Drop those that "
                "follow from the others, or use test()."
            )
        return equal_eigenvalues(eigenvalues, self._n_individuals)

    def equal_correlations_test(self) -> pd.DataFrame:
        """Test that all pairs of variables have one correlation, in a simple normal sample (Lawley 1963)."""
        self._require_simple_sample(3)
        require_products(len(self.columns_))
        correlations, _ = correlations_of(self._solution.spread.covariances())
        if correlations.min() > 1 - SINGULAR:
            raise ValueError("Every correlation is 1, which leaves nothing to test. Check the variables.")
        return equal_correlations(correlations, self._n_individuals)

    def inverse_transform(self, X: Any) -> Any:
        """Rebuild the active variables, in their own units, from coordinates on the kept axes."""
        self._require_means()
        fitted, scores = self._fitted, np.asarray(X, np.float64)
        if scores.ndim != 2 or scores.shape[1] != len(fitted.eigenvalues):
            raise ValueError(
                f"X must have a column for each of the {len(fitted.eigenvalues)} axes, but has shape "
                f"{scores.shape}."
            )
        factors = fitted.metric.factors
        cells = ((fitted.vectors / np.where(factors > 0, factors, np.inf)[:, None]) @ scores.T).T
        cells += fitted.spread.means
        return (
            pd.DataFrame(cells, X.index, self.columns_.labels, copy=False)
            if isinstance(X, pd.DataFrame)
            else cells
        )

    @property
    def n_kaiser_(self) -> int:
        """Kaiser's rule: how many eigenvalues exceed their mean, which is 1 if the variables are scaled."""
        mean = self._fitted.inertias.sum() / max(np.count_nonzero(self._solution.inertias), 1)
        enough = self.total_inertia_ - self.eigenvalues_.sum() < mean or self.eigenvalues_[-1:].sum() < mean
        return int(np.count_nonzero((self.eigenvalues_ if enough else self.spectrum()) > mean * (1 + 1e-10)))

    def _roles(self, whole: pd.DataFrame, design: Integers) -> Roles:
        extra = positions(self.supplementary, whole.columns, "supplementary")
        active = np.delete(np.arange(whole.shape[1]), np.append(extra, design))
        return Roles(active, np.zeros(len(active), bool), self._scaled(len(active)), extra)

    def _scaled(self, count: int) -> np.typing.NDArray[np.bool_]:
        if not isinstance(self.scale, bool | np.bool_):
            raise ValueError(f"scale must be True or False, not {self.scale!r}.")
        return np.full(count, self.scale)

    def _fit_chunks(self, X: Any, sample_weight: Any, frequency: Any, design: dict[str, Any]) -> Self:
        require_column_labels(sample_weight=sample_weight, frequency=frequency)
        self._refuse_options("chunks", design)
        summarise = partial(ChunkSpread.of, sample_weight=sample_weight, frequency=frequency)
        whole = reduce_chunks(X, summarise, ChunkSpread.join)
        if whole.spread is None or whole.individuals < 2:
            raise ValueError(f"PCA needs two individuals, but the chunks have {whole.individuals:g}.")
        source = FittedColumns(
            whole.columns, not whole.columns.equals(pd.RangeIndex(len(whole.columns))), "PCA"
        )
        weighted = are_uneven(whole.lightest, whole.heaviest)
        return self._fit_spread("chunks", source, whole.variables, whole.spread, whole.individuals, weighted)

    def _refuse_options(self, origin: str, others: dict[str, Any]) -> None:
        """Refuse the options that need individuals, before anything long is read."""
        axes_wanted(self.n_components)
        options = {
            "supplementary": self.supplementary,
            "supplementary_rows": self.supplementary_rows,
            **others,
        }
        given = [name for name, value in options.items() if value is not None and np.size(value)]
        for name in given + ["missing"] * (self.missing != "error"):
            raise ValueError(
                f"A fit from {origin} keeps no individuals, which {name} needs. Leave that option out."
            )

    def _fit_spread(
        self,
        origin: str,
        source: FittedColumns,
        variables: pd.Index,
        root: Spread,
        n: float,
        weighted: bool = False,
    ) -> Self:
        layout = Layout(
            MixedCoding(source, variables, np.zeros(len(variables), bool)), self._scaled(len(variables))
        )
        solution = NumericSolution.of_spread(
            layout, root, int(n), axes_wanted(self.n_components), lambda: root
        )
        self._origin, self._design, self._weighted = origin, Design.simple(0), weighted
        self._kept, self._completion, self._n_imputed = None, None, 0
        nobody = NumericDescription(solution, Cloud.empty(solution.eigenvalues), self._design.weights, None)
        self._adopt(solution, nobody, n, [])
        return self

    def _new_rows(self, X: Any) -> NumericTable:
        self._require_means()
        return super()._new_rows(X)

    def _require_means(self) -> None:
        self._require_fit()
        if self._kept is None and self._origin == _MATRIX:
            raise ValueError(
                "A matrix does not give the variables' means, so rows cannot be placed. Fit on the rows."
            )

    def _require_simple_sample(self, variables: int) -> None:
        constant = self._fitted.layout.coding.labels[self._fitted.inertias == 0]
        if self._weighted or self._n_imputed or self._design.unit != "individuals":
            raise ValueError(
                "Lawley's tests do not allow for weights, strata, clusters or imputation. Use test()."
            )
        if len(constant):
            raise ValueError(f"The column {listing(constant)} is constant. Drop it.")
        if len(self.columns_) < variables:
            raise ValueError(f"This test needs {variables} variables, but there are {len(self.columns_)}.")

    @property
    def _title(self) -> str:  # type: ignore[override]
        return f"Principal component analysis ({'scaled' if self._is_scaled else 'not scaled'})"

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        correlations = {} if self._is_scaled else {"Correlations with the axes": self.correlations_}
        return correlations | super()._own_tables()
