"""Exploratory factor analysis."""

from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from inercia._errors import check_choice, check_fraction, check_integer
from inercia.kernels._arguments import Floats
from inercia.kernels._latent import EXTRACTIONS, ROTATIONS, Rotation
from inercia.resample._estimates import check_bootstrap
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.views._text import Text, format_table

from . import _common_factors as common
from ._bootstrap import FactorBootstrap
from ._factor_resampling import bootstrap_factors, fit_tests
from ._factor_solution import FactorSolution
from ._model import LatentModel, Reader, Result
from ._tests import ChiSquare, FactorsTest

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class FactorAnalysis(LatentModel[FactorSolution]):
    """Exploratory factor analysis of correlations.

    Factors are ordered by their variance, and the largest loading of each is positive.

    Parameters
    ----------
    n_components : int
        The number of factors.
    method : {"ml", "principal_axis", "principal_components"}
        Maximum likelihood; least squares; or the components of PCA, which are not common factors.
    rotation : {"varimax", "quartimax", "promax", "oblimin"} or None
        The last two let the factors correlate. Promax has power 4, and oblimin gamma 0.
    normalize : bool, optional
        Kaiser's normalization. By default it is used for every rotation but oblimin.
    scores : {"regression", "bartlett"}
        What ``transform`` gives. Principal components have exact scores, whichever is chosen.
    max_iter : int
        The limit on Newton steps.

    Attributes
    ----------
    loadings_, structure_, unrotated_loadings_ : pandas.DataFrame
        The pattern, the correlations of variables with factors, and the loadings before rotation.
    residual_correlations_ : pandas.DataFrame
        What the factors leave of the correlations, with the uniquenesses on the diagonal.
    score_coefficients_ : pandas.DataFrame
        What turns standardized variables into the factor scores.
    communalities_, uniquenesses_ : pandas.Series
        The shares of each variable's variance that the factors explain, and leave.
    squared_multiple_correlations_ : pandas.Series
        The share of each variable's variance that the other variables explain.
    eigenvalues_, explained_variance_, correlation_eigenvalues_ : array
        The variance of each factor before rotation and after it, and the whole spectrum of the correlations.
    chi_square_ : ChiSquare or None
        The test of fit of maximum likelihood, with Bartlett's correction: statistic, df and pvalue.
    kmo_, variable_kmo_ : float, pandas.Series
        Kaiser, Meyer and Olkin's measure of sampling adequacy: in all, and for each variable.
    sphericity_ : ChiSquare
        Bartlett's test that the variables are uncorrelated.
    heywood_ : pandas.Index
        The variables whose uniqueness is held at its floor.

    Examples
    --------
    >>> matrix = [[1, 0.72, 0.63], [0.72, 1, 0.56], [0.63, 0.56, 1]]
    >>> FactorAnalysis(1).fit_matrix(matrix, n=200).loadings_["Dim1"].round(6).tolist()
    [0.9, 0.8, 0.7]
    """

    structure_ = Result[pd.DataFrame]()
    unrotated_loadings_ = Result[pd.DataFrame]()
    eigenvalues_ = Result[Floats]()
    explained_variance_ = Result[Floats]()
    correlation_eigenvalues_ = Result[Floats]()
    squared_multiple_correlations_ = Result["pd.Series[float]"]()
    variable_kmo_ = Result["pd.Series[float]"]()
    kmo_ = Result[float]()
    chi_square_ = Result[ChiSquare | None]()
    sphericity_ = Result[ChiSquare]()
    heywood_ = Result[pd.Index]()

    def __init__(
        self,
        n_components: int = 2,
        method: Literal["ml", "principal_axis", "principal_components"] = "ml",
        rotation: Literal["varimax", "quartimax", "promax", "oblimin"] | None = "varimax",
        *,
        normalize: bool | None = None,
        scores: Literal["regression", "bartlett"] = "regression",
        max_iter: int = 200,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.rotation = rotation
        self.normalize = normalize
        self.scores = scores
        self.max_iter = max_iter

    def test(
        self,
        n_resamples: int = 9999,
        *,
        n_axes: int | None = None,
        alpha: float = 0.05,
        early_stopping: bool = False,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> FactorsTest:
        """Test whether each common factor is needed, by the Bollen-Stine bootstrap of those before it.

        The statistic is that of maximum likelihood, whatever the ``method``. By default the tests stop at the
        first factor that is not needed, or at one more than was fitted. ``n_axes`` tests that many.
        """
        sample, count = self._sample, check_integer("n_resamples", n_resamples)
        sample.require_inverse()
        most = common.most_factors(len(sample.labels), df=1) + 1
        wanted = (
            min(len(self.eigenvalues_) + 1, most)
            if n_axes is None
            else check_integer("n_axes", n_axes, 1, most)
        )
        level, run = check_fraction("alpha", alpha), Run.start(random_state, n_jobs, client, checkpoint)
        run.require_room(count, wanted + 7)
        tests = fit_tests(sample, self._fitted.extracted.extraction.iterations, count, early_stopping, run)
        eigenvalues = self.correlation_eigenvalues_[:wanted]
        return FactorsTest.in_turn(tests, eigenvalues, level, n_axes is None, sample.unit, run.seed)

    def bootstrap(
        self,
        n_resamples: int = 9999,
        *,
        confidence: float = 0.95,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> FactorBootstrap:
        """Give intervals for the loadings, uniquenesses and factor correlations.

        Each replicate is extracted and rotated again, and its factors matched to these in order and sign.
        """
        solution, (count, confidence) = self._fitted, check_bootstrap(n_resamples, confidence)
        return bootstrap_factors(
            solution, count, confidence, Run.start(random_state, n_jobs, client, checkpoint)
        )

    def plot(self, *, regions: FactorBootstrap | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the loadings of each variable, with intervals if ``regions`` is a bootstrap."""
        from inercia.views._loadings import draw_loadings

        if regions is None:
            return draw_loadings(self.loadings_, title=self._fitted.methods.capitalize(), ax=ax)
        loadings = self._fitted.pattern.T
        if not isinstance(regions, FactorBootstrap) or not np.array_equal(
            regions.estimates.iloc[: loadings.size], loadings.ravel()
        ):
            raise ValueError("regions must come from the bootstrap of this fit. Call bootstrap again.")
        limits = regions.intervals[["lower", "upper"]].to_numpy()[: loadings.size].reshape(*loadings.shape, 2)
        title = f"{self._fitted.methods.capitalize()}, with {100 * regions.confidence:g}% intervals"
        return draw_loadings(self.loadings_, limits, regions.factors["stable"].tolist(), title, ax)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the factors' variances, the loadings, the tests, and the other matrices."""
        shares = self.explained_variance_ / len(self.loadings_)
        variances = {"variance": self.explained_variance_, "share": shares, "cumulative": shares.cumsum()}
        variables = {
            "communality": self.communalities_,
            "uniqueness": self.uniquenesses_,
            "kmo": self.variable_kmo_,
        }
        tests = {title: test for title, test in self._tests().items() if not np.isnan(test.statistic)}
        oblique = {"Factor correlations": self.factor_correlations_, "Structure": self.structure_}
        return {
            "Factors": pd.DataFrame(variances, self.loadings_.columns),
            "Loadings": self.loadings_.assign(**variables).dropna(axis="columns"),
            **(oblique if self._fitted.oblique else {}),
            **({"Tests": pd.DataFrame(list(tests.values()), list(tests))} if tests else {}),
            "Residual correlations": self.residual_correlations_,
            "Score coefficients": self.score_coefficients_,
        }

    def summary(self) -> Text:
        """Describe the factors, the loadings, the fit, and anything suspicious."""
        tables = self.tables()
        heading = (
            f"Factor analysis of {len(self.loadings_):,} variables (n = {self.n_samples_:,}): "
            f"{self._fitted.methods}"
        )
        parts = [heading, format_table(tables["Factors"], shares=["share", "cumulative"])]
        for title in ("Loadings", "Factor correlations")[: 1 + self._fitted.oblique]:
            parts.append(f"{title}\n{format_table(tables[title], fixed=tables[title].columns)}")
        residuals = self.residual_correlations_.to_numpy()[np.triu_indices(len(self.loadings_), 1)]
        lines = [f"Residual correlations: root mean square {np.sqrt(np.mean(residuals**2)):.3f}"]
        if not self._sample.singularity:
            lines += [f"KMO: {self.kmo_:.3f}", *(f"{title}: {test}" for title, test in self._tests().items())]
        return Text("\n\n".join([*parts, "\n".join([*lines, *self._closing_lines()])]))

    def _tests(self) -> dict[str, ChiSquare]:
        return {"Sphericity": self.sphericity_} | ({"Fit": self.chi_square_} if self.chi_square_ else {})

    def _solve(self, read: Reader) -> FactorSolution:
        factors = check_integer("n_components", self.n_components)
        iterations = check_integer("max_iter", self.max_iter, 1, 10**6)
        check_choice("method", self.method, EXTRACTIONS)
        if self.rotation is not None:
            check_choice("rotation", self.rotation, [name for name in ROTATIONS if name])
        check_choice("scores", self.scores, ("regression", "bartlett"))
        sample = read(lambda offered: offered)
        common.require_room_for(sample, self.method, factors)
        extracted = common.extract(sample, self.method, factors, iterations)
        notes = common.diagnose(sample, extracted)
        normalize = self.rotation != "oblimin" if self.normalize is None else bool(self.normalize)
        rotation = Rotation(self.rotation, normalize) if factors > 1 else Rotation()
        bartlett = self.scores == "bartlett" and self.method != "principal_components"
        return FactorSolution(
            sample, notes, extracted, rotation, *common.rotate(extracted.loadings, rotation), bartlett
        )
