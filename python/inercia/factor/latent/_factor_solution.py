"""An exploratory factor solution, and the results that follow from it when first asked for."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Floats
from inercia.kernels._latent import Rotation
from inercia.tables._matrix import correlations_of
from inercia.views._text import axis_names

from ._common_factors import Extracted, bartlett_multiplier, degrees_of_freedom, unexplained, variances
from ._model import Solution
from ._tests import ChiSquare

_TITLES = {
    "ml": "maximum likelihood",
    "principal_axis": "principal axes",
    "principal_components": "principal components",
}


@dataclass(frozen=True, eq=False)
class FactorSolution(Solution):
    """The rotated ``pattern``, with its factors' ``correlations``. `FactorAnalysis` describes the results."""

    extracted: Extracted
    rotation: Rotation
    pattern: Floats
    correlations: Floats
    bartlett_scores: bool

    @property
    def oblique(self) -> bool:
        return self.rotation.method in ("promax", "oblimin")

    @property
    def methods(self) -> str:
        return f"{_TITLES[self.extracted.method]}, {self.rotation.method or 'not rotated'}"

    @property
    def factors(self) -> pd.Index:
        return axis_names(len(self.correlations))

    @cached_property
    def implied(self) -> Floats:
        return self.extracted.implied

    @cached_property
    def weights(self) -> Floats:
        if not self.bartlett_scores:
            return self.sample.power(-1) @ self.pattern @ self.correlations
        weighted = self.pattern / self.extracted.uniquenesses[:, None]
        return np.asarray(np.linalg.solve(self.pattern.T @ weighted, weighted.T).T, float)

    @cached_property
    def loadings(self) -> pd.DataFrame:
        return self.by_factor(self.pattern)

    @cached_property
    def structure(self) -> pd.DataFrame:
        return self.by_factor(self.pattern @ self.correlations)

    @cached_property
    def unrotated_loadings(self) -> pd.DataFrame:
        return self.by_factor(self.extracted.loadings)

    @cached_property
    def factor_correlations(self) -> pd.DataFrame:
        return pd.DataFrame(self.correlations, self.factors, self.factors)

    @cached_property
    def residual_correlations(self) -> pd.DataFrame:
        return self.by_pair(self.sample.correlations - self.extracted.loadings @ self.extracted.loadings.T)

    @cached_property
    def eigenvalues(self) -> Floats:
        return variances(self.extracted.loadings, np.eye(len(self.correlations)))

    @cached_property
    def explained_variance(self) -> Floats:
        return variances(self.pattern, self.correlations)

    @cached_property
    def correlation_eigenvalues(self) -> Floats:
        return self.sample.eigenvalues[::-1].copy()

    @cached_property
    def communalities(self) -> "pd.Series[float]":
        return self.by_variable(np.square(self.extracted.loadings).sum(axis=1), "communality")

    @cached_property
    def uniquenesses(self) -> "pd.Series[float]":
        return self.by_variable(self.extracted.uniquenesses, "uniqueness")

    @cached_property
    def squared_multiple_correlations(self) -> "pd.Series[float]":
        return self.by_variable(1 - unexplained(self.sample), "squared multiple correlation")

    @property
    def n_iter(self) -> int:
        return self.extracted.n_iter

    @property
    def heywood(self) -> pd.Index:
        return self.sample.labels[self.extracted.heywood]

    @property
    def chi_square(self) -> ChiSquare | None:
        extracted = self.extracted
        return self._test(extracted.discrepancy, len(self.correlations)) if extracted.method == "ml" else None

    @property
    def sphericity(self) -> ChiSquare:
        return self._test(np.nan if self.sample.singularity else -np.log(self.sample.eigenvalues).sum(), 0)

    @property
    def kmo(self) -> float:
        plain, partial = self._squared_correlations
        return float(plain.sum() / (plain + partial).sum())

    @cached_property
    def variable_kmo(self) -> "pd.Series[float]":
        plain, partial = self._squared_correlations
        return self.by_variable(plain / (plain + partial), "kmo")

    @cached_property
    def _squared_correlations(self) -> Floats:
        """Each variable's sums of squares of its plain and of its partial correlations with the others."""
        sample, size = self.sample, len(self.pattern)
        if sample.singularity:
            return np.full((2, size), np.nan)
        both = np.array([sample.correlations, correlations_of(sample.power(-1))[0]]) - np.eye(size)
        # An uncorrelated variable gets a KMO of 1/2, the limit as its correlations vanish.
        sums: Floats = np.square(both).sum(axis=1) + 1e-24
        return sums

    def _test(self, discrepancy: float, factors: int) -> ChiSquare:
        sample, size = self.sample, len(self.pattern)
        statistic = bartlett_multiplier(sample.n, size, factors) * discrepancy
        return ChiSquare.of(statistic, degrees_of_freedom(size, factors), sample.simple)
