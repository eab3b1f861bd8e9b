"""Confirmatory factor analysis."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd
from scipy.special import ndtr

from inercia._errors import check_choice, check_integer
from inercia.kernels._latent import FAILED, refit_structure
from inercia.resample._estimates import check_bootstrap
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.views._text import Text, format_table

from ._fit_indices import fit_indices
from ._latent_bootstrap import StructureBootstrap, intervals_of
from ._latent_model import LatentModel
from ._latent_sample import CovarianceSample
from ._latent_tests import ChiSquare, FitTest
from ._measurement_model import MeasurementModel
from ._model_syntax import read_model
from ._structure_fit import StructureFit

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS = pd.Index(["estimate", "standard_error", "z", "pvalue", "standardized", "standardized_error"])


class CFA(LatentModel):
    """Confirmatory factor analysis by maximum likelihood, with the defaults of lavaan's ``cfa``.

    Parameters
    ----------
    model : str or mapping
        Text in lavaan's notation, or each factor's list of variables. A factor may load on a higher one.
        Columns that the model does not name are not used.
    covariances : list of pairs, optional
        Variables whose errors may covary, as ``x1 ~~ x2`` says in text.
    identification : {"marker", "variance"}
        What sets the scale of a factor: a first loading of 1, or a variance of 1.
    likelihood : {"normal", "wishart"}
        Whether the covariances and the chi-square use n, or n - 1.
    orthogonal : bool
        Whether factors are uncorrelated, unless the model says otherwise.
    max_iter : int
        The limit on Newton steps.

    Attributes
    ----------
    parameters_ : pandas.DataFrame
        For each of ``f=~x`` and ``x~~y``: estimate, standard_error (from the expected information), z, pvalue,
        standardized, standardized_error, and whether it is free.
    fit_indices_ : pandas.Series
        chi_square, df, pvalue, cfi, tli, rmsea with its 90% interval, srmr, aic, bic and more.
    chi_square_ : ChiSquare
    loadings_, standardized_loadings_, factor_correlations_ : pandas.DataFrame
    communalities_, uniquenesses_ : pandas.Series
        The shares of each variable's variance that the factors explain, and leave.
    implied_covariances_, residual_correlations_, score_coefficients_ : pandas.DataFrame
        Residuals are in units of the observed deviations. The scores are those of regression.
    notes_ : list of str

    Examples
    --------
    >>> matrix = [[1, 0.72, 0.63], [0.72, 1, 0.56], [0.63, 0.56, 1]]
    >>> CFA({"g": [0, 1, 2]}).fit_matrix(matrix, n=200).standardized_loadings_["g"].round(6).tolist()
    [0.9, 0.8, 0.7]
    """

    def __init__(
        self,
        model: str | Mapping[Hashable, Sequence[Hashable]],
        covariances: Sequence[Sequence[Hashable]] | None = None,
        *,
        identification: Literal["marker", "variance"] = "marker",
        likelihood: Literal["normal", "wishart"] = "normal",
        orthogonal: bool = False,
        max_iter: int = 200,
    ) -> None:
        self.model = model
        self.covariances = covariances
        self.identification = identification
        self.likelihood = likelihood
        self.orthogonal = orthogonal
        self.max_iter = max_iter

    def test(
        self,
        n_resamples: int = 9999,
        *,
        early_stopping: bool = False,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> FitTest:
        """Test the model's exact fit by the Bollen-Stine bootstrap, which does not assume normal data."""
        self._require_fit()
        sample, fit, count = self._sample, self._solution, check_integer("n_resamples", n_resamples)
        if not self.chi_square_.df:
            raise ValueError("The model has no degrees of freedom, so there is no fit to test. Constrain it.")
        run = Run.start(random_state, n_jobs, client, checkpoint)
        source = sample.moved_to(sample.standardized(), self._implied * self._multiplier / sample.n)
        with run.plan(count, 1, "Testing the fit") as plan:
            refit = partial(
                refit_structure, source, fit.scaled.layout, fit.parameters, self._iterations, plan
            )
            return FitTest.run(
                self.chi_square_, self._multiplier, refit, early_stopping, sample.unit, run.seed
            )

    def bootstrap(
        self,
        n_resamples: int = 9999,
        *,
        confidence: float = 0.95,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> StructureBootstrap:
        """Give intervals for the free parameters, and for the standardized solution."""
        self._require_fit()
        count, confidence = check_bootstrap(n_resamples, confidence)
        sample, fit, table = self._sample, self._solution, self.parameters_
        layout, free = fit.scaled.layout, table["free"].to_numpy()
        if not layout.parameters or table["standardized"].isna().any():
            raise ValueError(
                "A bootstrap needs free parameters, and factors of positive variance. Revise the model."
            )
        run, source = Run.start(random_state, n_jobs, client, checkpoint), sample.standardized()
        with run.plan(count, 0, "Bootstrap") as plan:
            fits = refit_structure(source, layout, fit.parameters, self._iterations, plan, solutions=True)
        varying = np.flatnonzero(fit.standard_errors(1)[1] > 0)
        standardized = fits.values[:, layout.parameters + varying]
        outcomes = np.where(np.isfinite(standardized).all(axis=1), fits.outcomes, FAILED)
        widening = sample.widening(source)
        result = StructureBootstrap.of_fits(
            "Confirmatory factor analysis",
            table["estimate"][free],
            fits.values[:, layout.cells[free, 3]] * (layout.values * fit.scaled.cell_units)[free],
            outcomes,
            confidence=confidence,
            unit=sample.unit,
            seed=run.seed,
            widening=widening,
            notes=[],
        )
        observed, kept = table["standardized"].iloc[varying], standardized[outcomes != FAILED]
        return replace(result, standardized=intervals_of(observed, kept, confidence, widening))

    def plot(self, *, standardized: bool = True, ax: "Axes | None" = None) -> "Axes":
        """Draw the path diagram. Fixed paths are dashed, and each variable's own variance is in brackets."""
        from inercia.views._loadings import draw_measurement_model

        self._require_fit()
        model, values = self._solution.model, self.parameters_["standardized" if standardized else "estimate"]
        paths = [
            (cell.is_loading, cell.row, cell.column, value, cell.parameter < 0)
            for cell, value in zip(model.cells, values, strict=True)
        ]
        title = f"{'Standardized solution' if standardized else 'Estimates'}: {self.chi_square_}"
        return draw_measurement_model(model.observed, model.factors, paths, title, ax)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the fit indices, the parameters, and the other matrices."""
        self._require_fit()
        return {
            "Fit": self.fit_indices_.dropna().to_frame(),
            "Parameters": self.parameters_.dropna(axis="columns", how="all"),
            "Loadings": pd.concat([self.standardized_loadings_, self.communalities_], axis="columns"),
            "Factor correlations": self.factor_correlations_,
            "Residual correlations": self.residual_correlations_,
        }

    def summary(self) -> Text:
        """Describe the fit, the parameters, and anything suspicious."""
        table, fit = self.tables()["Parameters"].drop(columns="free"), self.fit_indices_
        interval = (
            f" (90%: {fit['rmsea_lower']:.3f} to {fit['rmsea_upper']:.3f})" if self._sample.simple else ""
        )
        lines = [
            f"Confirmatory factor analysis of {len(self._implied):,} variables (n = {self.n_samples_:,}), with "
            f"{fit['n_parameters']:,.0f} free parameters",
            f"Fit: {self.chi_square_}",
            f"CFI {fit['cfi']:.3f}, TLI {fit['tli']:.3f}, RMSEA {fit['rmsea']:.3f}{interval}, SRMR {fit['srmr']:.3f}",
            *([f"AIC {fit['aic']:.1f}, BIC {fit['bic']:.1f}"] if self._sample.simple else []),
        ]
        shown = table.map(lambda value: "" if np.isnan(value) else f"{value:.4g}")
        return Text(
            "\n\n".join(filter(None, ["\n".join(lines), format_table(shown), *self._closing_lines()]))
        )

    def _specify(self, offered: pd.Index) -> MeasurementModel:
        check_choice("identification", self.identification, ("marker", "variance"))
        check_choice("likelihood", self.likelihood, ("normal", "wishart"))
        terms = read_model(self.model, self.covariances)
        return MeasurementModel.of(terms, offered, self.identification == "variance", bool(self.orthogonal))

    def _choose(self, offered: pd.Index) -> pd.Index:
        return offered[offered.get_indexer(self._specify(offered).observed)]

    def _solve(self, sample: CovarianceSample) -> list[str]:
        model, iterations = self._specify(sample.offered), check_integer("max_iter", self.max_iter, 1, 10**6)
        sample.require_inverse()
        multiplier, labels, size = (
            sample.n - (self.likelihood == "wishart"),
            sample.labels,
            len(sample.labels),
        )
        deviations = sample.deviations * np.sqrt(sample.n / multiplier)
        fit = StructureFit.of(model, sample.correlations, deviations, iterations)
        implied, factors, units = fit.covariances[:size, :size], pd.Index(model.factors), fit.scaled.units
        self._solution, self._multiplier, self._iterations = fit, multiplier, iterations
        self._implied = implied * sample.n / multiplier
        self.chi_square_ = ChiSquare.of(multiplier * fit.discrepancy, model.df, sample.simple)
        self.fit_indices_ = fit_indices(sample, self.chi_square_, multiplier, implied, model.parameter_count)
        estimates, free = fit.cells * fit.scaled.cell_units, fit.scaled.layout.cells[:, 3] >= 0
        errors, standardized_errors = np.array(fit.standard_errors(multiplier)) * (
            1 if sample.simple else np.nan
        )
        z = estimates / np.where(free, errors, np.nan)
        columns = estimates, errors, z, 2 * ndtr(-np.abs(z)), fit.standardized, standardized_errors
        self.parameters_ = pd.DataFrame(
            np.column_stack(columns), [cell.name for cell in model.cells], _COLUMNS
        )
        self.parameters_["free"] = free
        (loadings, _), (standardized, left) = fit.matrices(estimates), fit.matrices(fit.standardized)
        weights = np.linalg.solve(implied, fit.covariances[:size, size:]) * units[size:]
        self.loadings_, self.standardized_loadings_, self.score_coefficients_ = (
            pd.DataFrame(matrix[:size, -len(factors) :], labels, factors)
            for matrix in (loadings, standardized, weights * np.sqrt(multiplier / sample.n))
        )
        variances = np.diag(fit.covariances)[size:]
        spreads = np.sqrt(np.where(variances > 0, variances, np.nan))
        correlations = fit.covariances[size:, size:] / np.outer(spreads, spreads)
        self.factor_correlations_ = pd.DataFrame(correlations, factors, factors)
        self.uniquenesses_ = pd.Series(np.diag(left)[:size], labels, name="uniqueness")
        self.communalities_ = pd.Series(1 - np.diag(left)[:size], labels, name="communality")
        self.implied_covariances_ = pd.DataFrame(implied * np.outer(deviations, deviations), labels, labels)
        self.residual_correlations_ = pd.DataFrame(sample.correlations - implied, labels, labels)
        return [*model.notes, *fit.notes()]
