"""Confirmatory factor analysis."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from inercia._errors import check_choice, check_integer
from inercia.resample._estimates import check_bootstrap
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.views._text import Text, format_table

from ._bootstrap import StructureBootstrap
from ._measurement_model import MeasurementModel, used_columns
from ._model import LatentModel, Reader, Result
from ._model_syntax import read_model
from ._structure_fit import StructureFit
from ._structure_solution import StructureSolution
from ._tests import ChiSquare, FitTest

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class CFA(LatentModel[StructureSolution]):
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
        For each of ``f=~x`` and ``x~~y``: estimate, standard_error (from the expected information), z,
        pvalue, standardized, standardized_error, and whether it is free.
    fit_indices_ : pandas.Series
        chi_square, df, pvalue, cfi, tli, rmsea with its 90% interval, srmr, aic, bic and more.
    chi_square_ : ChiSquare
        The test of exact fit, for normal data.
    loadings_, standardized_loadings_ : pandas.DataFrame
        Variables by factors: as estimated, and with every variance scaled to 1.
    communalities_, uniquenesses_ : pandas.Series
        The shares of each variable's variance that the factors explain, and leave.
    implied_covariances_, residual_correlations_, score_coefficients_ : pandas.DataFrame
        Residuals are in units of the observed deviations. The scores are those of regression.

    Examples
    --------
    >>> matrix = [[1, 0.72, 0.63], [0.72, 1, 0.56], [0.63, 0.56, 1]]
    >>> CFA({"g": [0, 1, 2]}).fit_matrix(matrix, n=200).standardized_loadings_["g"].round(6).tolist()
    [0.9, 0.8, 0.7]
    """

    parameters_ = Result[pd.DataFrame]()
    standardized_loadings_ = Result[pd.DataFrame]()
    implied_covariances_ = Result[pd.DataFrame]()
    fit_indices_ = Result["pd.Series[float]"]()
    chi_square_ = Result[ChiSquare]()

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
        solution, count = self._fitted, check_integer("n_resamples", n_resamples)
        return solution.test(count, early_stopping, Run.start(random_state, n_jobs, client, checkpoint))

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
        solution, (count, confidence) = self._fitted, check_bootstrap(n_resamples, confidence)
        return solution.bootstrap(count, confidence, Run.start(random_state, n_jobs, client, checkpoint))

    def plot(self, *, standardized: bool = True, ax: "Axes | None" = None) -> "Axes":
        """Draw the path diagram, with the ``standardized`` solution or with the estimates."""
        from inercia.views._loadings import draw_measurement_model

        model = self._fitted.fit.model
        values = self.parameters_["standardized" if standardized else "estimate"]
        paths = [
            (cell.is_loading, cell.row, cell.column, value, cell.parameter < 0)
            for cell, value in zip(model.cells, values, strict=True)
        ]
        title = f"{'Standardized solution' if standardized else 'Estimates'}\n{self.chi_square_}"
        return draw_measurement_model(model.observed, model.factors, paths, title, ax)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the fit indices, the parameters, and the other matrices."""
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
            f"Confirmatory factor analysis of {len(self.loadings_):,} variables (n = {self.n_samples_:,}), "
            f"with {fit['n_parameters']:,.0f} free parameters",
            f"Fit: {self.chi_square_}",
            f"CFI {fit['cfi']:.3f}, TLI {fit['tli']:.3f}, RMSEA {fit['rmsea']:.3f}{interval}, SRMR "
            f"{fit['srmr']:.3f}",
            *([f"AIC {fit['aic']:.1f}, BIC {fit['bic']:.1f}"] if self._sample.simple else []),
        ]
        shown = table.map(lambda value: "" if np.isnan(value) else f"{value:.4g}")
        return Text(
            "\n\n".join(filter(None, ["\n".join(lines), format_table(shown), *self._closing_lines()]))
        )

    def _solve(self, read: Reader) -> StructureSolution:
        check_choice("identification", self.identification, ("marker", "variance"))
        check_choice("likelihood", self.likelihood, ("normal", "wishart"))
        iterations = check_integer("max_iter", self.max_iter, 1, 10**6)
        terms = read_model(self.model, self.covariances)
        sample = read(lambda offered: offered.take(used_columns(terms, offered.tolist())))
        sample.require_inverse()
        model = MeasurementModel.of(
            terms, sample.labels.tolist(), self.identification == "variance", bool(self.orthogonal)
        )
        multiplier = sample.n - (self.likelihood == "wishart")
        deviations = sample.deviations * np.sqrt(sample.n / multiplier)
        fit = StructureFit.of(model, sample.correlations, deviations, iterations)
        return StructureSolution(sample, [*model.notes, *fit.notes()], fit, multiplier, iterations)
