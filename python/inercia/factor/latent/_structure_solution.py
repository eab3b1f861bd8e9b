"""A confirmatory solution in the user's units: its replicates, and its results when first asked for."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd
from scipy.special import ndtr

from inercia._errors import quote
from inercia.kernels._arguments import Floats
from inercia.kernels._latent import FAILED, refit_structure
from inercia.resample._estimates import interval_table, percentiles
from inercia.resample._run import Run

from ._bootstrap import StructureBootstrap
from ._fit_indices import fit_indices
from ._model import Solution
from ._structure_fit import StructureFit
from ._structure_markers import Remarked
from ._tests import ChiSquare, FitTest


@dataclass(frozen=True, eq=False)
class StructureSolution(Solution):
    """A ``fit`` to covariances whose divisor is ``multiplier``. `CFA` describes the results."""

    fit: StructureFit
    multiplier: int
    iterations: int

    def test(self, count: int, early_stopping: bool, run: Run) -> FitTest:
        """Refit replicates of a sample that has been moved to fit the model."""
        sample, fit = self.sample, self.fit
        if not fit.model.df:
            raise ValueError("The model has no degrees of freedom, so there is no fit to test. Constrain it.")
        source = sample.moved_to(sample.standardized(), self._correlations)
        model = Remarked.of(fit)
        with run.plan(count, 1, "Testing the fit") as plan:
            refit = partial(refit_structure, source, model.layout, model.start, self.iterations, plan)
            return FitTest.run(self.chi_square, self.multiplier, refit, early_stopping, sample.unit, run.seed)

    def bootstrap(self, count: int, confidence: float, run: Run) -> StructureBootstrap:
        """Refit replicates of the sample."""
        sample, fit, layout = self.sample, self.fit, self.fit.scaled.layout
        if not layout.parameters or np.isnan(fit.standardized).any():
            raise ValueError(
                "A bootstrap needs free parameters, and factors of positive variance. Revise the model."
            )
        source, model = sample.standardized(), Remarked.of(fit)
        with run.plan(count, 0, "Bootstrap") as plan:
            fits = refit_structure(source, model.layout, model.start, self.iterations, plan, solutions=True)
        free, varying = layout.cells[:, 3] >= 0, np.flatnonzero(self._errors[1] > 0)
        standardized = fits.values[:, layout.parameters + varying]
        outcomes = np.where(np.isfinite(standardized).all(axis=1), fits.outcomes, FAILED)
        widening = sample.widening(source)
        cells, crossing = model.cells(fits.values[:, : layout.parameters])
        result = StructureBootstrap.of_fits(
            "Confirmatory factor analysis",
            pd.Series(self.estimates[free], self._names[free]),
            cells[:, free] * fit.scaled.cell_units[free],
            outcomes,
            confidence=confidence,
            unit=sample.unit,
            seed=run.seed,
            widening=widening,
            biased=(layout.cells[:, 1] == layout.cells[:, 2])[free],
            notes=[
                f"The fixed loading {quote(self._names[marker])} may be 0, so its factor has no firm scale. "
                "Read the standardized intervals, or list a stronger variable first."
                for marker in crossing
            ],
        )
        observed = pd.Series(fit.standardized[varying], self._names[varying])
        kept = standardized[outcomes != FAILED]
        limits = percentiles(kept, confidence, widening)
        return replace(result, standardized=interval_table(observed, kept, limits))

    @cached_property
    def factors(self) -> pd.Index:
        return pd.Index(self.fit.model.factors)

    @property
    def n_iter(self) -> int:
        return self.fit.n_iter

    @property
    def estimates(self) -> Floats:
        return self.fit.cells * self.fit.scaled.cell_units

    @cached_property
    def implied(self) -> Floats:
        return self._correlations * (self.sample.n / self.multiplier)

    @cached_property
    def weights(self) -> Floats:
        size = len(self.implied)
        weights = np.linalg.solve(self._correlations, self.fit.covariances[:size, size:])
        return np.asarray(
            weights * self.fit.scaled.units[size:] * np.sqrt(self.multiplier / self.sample.n), float
        )

    @property
    def chi_square(self) -> ChiSquare:
        return ChiSquare.of(self.multiplier * self.fit.discrepancy, self.fit.model.df, self.sample.simple)

    @cached_property
    def fit_indices(self) -> "pd.Series[float]":
        count = len(self.fit.parameters)
        return fit_indices(self.sample, self.chi_square, self.multiplier, self._correlations, count)

    @cached_property
    def parameters(self) -> pd.DataFrame:
        free = self.fit.scaled.layout.cells[:, 3] >= 0
        errors, standardized_errors = self._errors * (1 if self.sample.simple else np.nan)
        z = self.estimates / np.where(free, errors, np.nan)
        columns = {
            "estimate": self.estimates,
            "standard_error": errors,
            "z": z,
            "pvalue": 2 * ndtr(-np.abs(z)),
            "standardized": self.fit.standardized,
            "standardized_error": standardized_errors,
            "free": free,
        }
        return pd.DataFrame(columns, self._names)

    @cached_property
    def loadings(self) -> pd.DataFrame:
        return self._loadings_among(self.estimates)

    @cached_property
    def standardized_loadings(self) -> pd.DataFrame:
        return self._loadings_among(self.fit.standardized)

    @cached_property
    def factor_correlations(self) -> pd.DataFrame:
        size = len(self.implied)
        covariances = self.fit.covariances[size:, size:]
        spreads = np.sqrt(np.where(np.diag(covariances) > 0, np.diag(covariances), np.nan))
        return pd.DataFrame(covariances / np.outer(spreads, spreads), self.factors, self.factors)

    @cached_property
    def uniquenesses(self) -> "pd.Series[float]":
        shares = np.diag(self.fit.matrices(self.fit.standardized)[1])
        return self.by_variable(shares[: len(self.implied)], "uniqueness")

    @cached_property
    def communalities(self) -> "pd.Series[float]":
        return (1 - self.uniquenesses).rename("communality")

    @cached_property
    def implied_covariances(self) -> pd.DataFrame:
        return self.by_pair(self.implied * np.outer(self.sample.deviations, self.sample.deviations))

    @cached_property
    def residual_correlations(self) -> pd.DataFrame:
        return self.by_pair(self.sample.correlations - self._correlations)

    @property
    def _correlations(self) -> Floats:
        """What the model makes of the sample's correlations."""
        size = len(self.sample.labels)
        return self.fit.covariances[:size, :size]

    @cached_property
    def _errors(self) -> Floats:
        return np.array(self.fit.standard_errors(self.multiplier))

    @cached_property
    def _names(self) -> pd.Index:
        return pd.Index([cell.name for cell in self.fit.model.cells])

    def _loadings_among(self, values: Floats) -> pd.DataFrame:
        size = len(self.implied)
        return self.by_factor(self.fit.matrices(values)[0][:size, size:])
