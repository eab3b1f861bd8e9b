"""Multiple regression by least squares."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import RegressorMixin

from inercia._errors import check_choice
from inercia.kernels._arguments import Floats
from inercia.models._supervised import Scoring
from inercia.resample._estimates import ParameterBootstrap, check_bootstrap
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._inputs import Weights
from inercia.tables._labelled import Labels
from inercia.tables._numeric import FittedColumns
from inercia.tables._terms import Given, Interactions, Terms, columns_of
from inercia.views._text import format_pvalue

from ._coefficients import Coefficients
from ._influence import linear_influence, scaled_changes
from ._inputs import read_matrix
from ._least_squares import COLLINEAR_REPLICATE, Triangle
from ._linear_tables import anova_table, effect_sizes, fit_figures, unequal_variances
from ._method import Reader, Regression, figure, fit_table
from ._observations import Individuals, Observations
from ._stepwise import NOMINAL, Direction, Stepwise
from ._term_tests import centred_response

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class LinearRegression(Scoring, RegressorMixin, Regression):
    """Least squares on numeric and categorical predictors, with an intercept.

    Parameters
    ----------
    formula : str, optional
        Such as ``"y ~ x * group + np.log(size)"``. Without one, every column is a predictor.
    categorical : list of labels, optional
        Predictors whose numbers are only codes. Text and pandas categories need not be listed. The first
        level is the baseline.
    interactions : list of pairs of labels, optional
        Products to add, for moderation. Numbers are centred in the product only.
    robust : bool
        Whether standard errors allow for unequal variances (HC2). With sampling weights, strata or clusters
        they always do.
    stepwise : {"aic", "bic", "f"}, optional
        Select among the terms. The p-values and intervals that remain are then labelled as nominal.
    direction : {"both", "forward", "backward"}
        Whether a step of the selection may add a term, drop one, or do either.
    start : {"full", "intercept"}, optional
        By default the full model, unless the direction is forward.
    enter, remove : float
        For selection by F, the nominal p-values below which a term enters and above which it leaves.

    Attributes
    ----------
    coef_ : array
        For each coded predictor; 0 for one that was not selected.
    intercept_ : float
        The fitted response where every coded predictor is 0.
    r_squared_, adjusted_r_squared_ : float
        The share of the variance explained: as fitted, and allowing for the number of coefficients.
    sigma_, residual_df_ : float
        The standard deviation of the errors, and its degrees of freedom.
    f_statistic_, f_pvalue_ : float
        The test of all the predictors together.
    log_likelihood_, aic_, bic_ : float
        NaN with sampling weights, strata or clusters, which leave no likelihood.
    selected_ : list
        The names of the terms in the model.
    path_ : pandas.DataFrame or None
        The steps of a selection.

    Examples
    --------
    >>> data = pd.DataFrame({"dose": [0, 1, 2, 3], "gain": [1, 2, 5, 6]})
    >>> LinearRegression().fit(data, "gain").coefficients_["estimate"].round(6).to_dict()
    {'(Intercept)': 0.8, 'dose': 1.8}
    """

    r_squared_, adjusted_r_squared_, sigma_ = map(figure, ("r_squared", "adjusted_r_squared", "sigma"))
    residual_df_, f_statistic_, f_pvalue_ = map(figure, ("residual_df", "f_statistic", "f_pvalue"))
    log_likelihood_, aic_, bic_ = map(figure, ("log_likelihood", "aic", "bic"))

    def __init__(
        self,
        formula: str | None = None,
        *,
        categorical: Labels | None = None,
        interactions: Interactions | None = None,
        robust: bool = False,
        stepwise: Literal["aic", "bic", "f"] | None = None,
        direction: Direction = "both",
        start: Literal["full", "intercept"] | None = None,
        enter: float = 0.05,
        remove: float = 0.1,
    ) -> None:
        self.formula = formula
        self.categorical = categorical
        self.interactions = interactions
        self.robust = robust
        self.stepwise = stepwise
        self.direction = direction
        self.start = start
        self.enter = enter
        self.remove = remove

    def fit_matrix(
        self,
        matrix: Any,
        n: int,
        response: Hashable,
        *,
        means: Weights | None = None,
        deviations: Weights | None = None,
    ) -> Self:
        """Regress ``response`` on the other variables of a matrix of correlations or covariances.

        With the variables' ``means`` and standard ``deviations``, the coefficients are those of the raw data.
        """
        if self.formula is not None or self.categorical is not None or self.interactions or self.robust:
            raise ValueError(
                "formula, categorical, interactions and robust need the individuals. Use fit, or leave them "
                "out and keep in the matrix only the variables of the model."
            )
        supplied, terms, triangle = read_matrix(matrix, n, response, type(self).__name__, means, deviations)
        return self._solve(supplied, terms, triangle, None, located=means is not None)

    def predict(self, X: Any) -> Floats:
        """Return the fitted response of each row."""
        return self._linear_predictor(X)

    def coefficient_table(self, confidence: float = 0.95) -> pd.DataFrame:
        """Return each coefficient's estimate, standard_error, statistic (t), pvalue, lower and upper."""
        table = super().coefficient_table(confidence)
        return self._nominal(table if self._located else table.iloc[1:])

    @property
    def effect_sizes_(self) -> pd.DataFrame:
        """Each predictor's standardized coefficient, its three correlations with the response, and vif."""
        self._require_fit()
        return effect_sizes(self._triangle)

    def anova(self, given: Given = "others") -> pd.DataFrame:
        """Test each term, ``given`` the ``"others"`` that do not contain it, or the ``"earlier"`` ones.

        The last three rows are those of the model, the residuals and the total.
        """
        self._require_fit()
        return self._nominal(
            anova_table(self._triangle, self._coefficients, self._chosen, self._columns, given)
        )

    @property
    def influence_(self) -> pd.DataFrame:
        """For each row: fitted, residual, leverage, two scaled residuals, cooks_distance and dffits."""
        rows = self._rows("Measuring influence")
        return linear_influence(self._coefficients, self._triangle, rows)

    @property
    def dfbetas_(self) -> pd.DataFrame:
        """By how many standard errors each coefficient falls without each row."""
        influence = self.influence_
        changes = scaled_changes(self._coefficients, self._rows("Measuring influence"), influence)
        return pd.DataFrame(changes, influence.index, self._labels())

    def bootstrap(
        self,
        n_resamples: int = 9999,
        *,
        confidence: float = 0.95,
        standardized: bool = False,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> ParameterBootstrap:
        """Resample individuals or clusters, for intervals of the raw or the ``standardized`` coefficients."""
        rows, (count, confidence) = self._estimated("A bootstrap"), check_bootstrap(n_resamples, confidence)
        run, triangle = Run.start(random_state, n_jobs, client, checkpoint), self._triangle
        values = triangle.replicates(
            *rows.distinct(), [(triangle.size, triangle.size)], count, run, standardized
        )
        estimates = np.append(0, triangle.standardized) if standardized else self._coefficients.values
        kept = slice(1 if standardized else 0, None)
        return ParameterBootstrap.of(
            "Standardized coefficients" if standardized else "Coefficients",
            pd.Series(estimates[kept], self._labels()[kept]),
            values[:, kept],
            confidence=confidence,
            unit=rows.design.unit,
            seed=run.seed,
            widening=self._coefficients.widening(rows.design, rows.split()[0], confidence)[kept],
            failure=COLLINEAR_REPLICATE,
        )

    def plot(self, *, confidence: float = 0.95, ax: "Axes | None" = None) -> "Axes":
        """Draw each standardized coefficient with its interval."""
        from inercia.views._regression import draw_coefficients

        table, lengths = super().coefficient_table(confidence).iloc[1:], self._triangle.lengths
        scaled = table[["estimate", "lower", "upper"]].mul(lengths[:-1] / lengths[-1], axis=0)
        kind = f"{100 * confidence:g}% {'interval' if self.path_ is None else 'nominal interval'}"
        return draw_coefficients(
            scaled, f"Standardized coefficient ({kind})", self._heading("Regression"), False, ax
        )

    def plot_diagnostics(
        self,
        kind: Literal["residuals", "quantiles", "scale", "influence"] = "residuals",
        *,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw one ``kind`` of plot of the residuals.

        ``"residuals"`` sets them against the fitted values, and ``"scale"`` their size; ``"quantiles"``
        against the normal law; and ``"influence"`` against the leverages.
        """
        from inercia.views._diagnostics import draw_diagnostic

        check_choice("kind", kind, ("residuals", "quantiles", "scale", "influence"))
        masses = self._rows("A diagnostic").design.weights.masses
        return draw_diagnostic(kind, self.influence_, masses, len(self._columns) + 1, ax)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the results by title, in reading order."""
        tables = {
            "Coefficients": self.coefficients_,
            "Fit": self._nominal(fit_table(self._figures()).T).T,
            "Effect sizes": self.effect_sizes_,
            "Analysis of variance": self.anova(),
        }
        return tables if self.path_ is None else tables | {"Selection": self.path_}

    def _fit(self, read: Reader) -> Self:
        inputs = read(self.formula, self.categorical, self.interactions)
        return self._solve(inputs.supplied, inputs.terms, *inputs.decompose(inputs.numbers()))

    def _figures(self) -> dict[str, float]:
        self._require_fit()
        likelihood = self._observations is None or self._observations.design.exchangeable
        return fit_figures(self._triangle, self._coefficients, likelihood)

    def _solve(
        self,
        supplied: FittedColumns,
        terms: Terms,
        triangle: Triangle,
        rows: Observations | None,
        located: bool = True,
    ) -> Self:
        triangle.require_estimable()
        robust = rows is not None and (self.robust or not rows.design.exchangeable)
        chosen, path, columns = terms.terms, None, columns_of(terms.terms)
        if self.stepwise is not None:
            if robust:
                raise ValueError(
                    "Stepwise criteria assume a simple random sample with equal variances, so they cannot be "
                    "used with sample_weight, strata, clusters or robust. Choose the terms yourself."
                )
            rule = Stepwise(self.stepwise, self.direction, self.start, self.enter, self.remove)
            chosen, path = rule.select(triangle, terms.terms)
            columns = columns_of(chosen)
            kept = [*columns, triangle.size]
            triangle, rows = triangle.take(kept), rows and rows.take(kept)
        coefficients = Coefficients.least_squares(triangle)
        if rows is not None and robust:
            coefficients = coefficients.robust(rows.design, *rows.split())
        self._chosen, self._located, self.path_ = chosen, located, path
        self.selected_, self.coef_ = [term.name for term in chosen], np.zeros(len(terms.labels))
        self.intercept_, self.coef_[columns] = float(coefficients.values[0]), triangle.slopes
        self._adopt(supplied, terms, triangle, rows, coefficients, triangle.notes, columns)
        return self

    def _nominal(self, table: pd.DataFrame) -> pd.DataFrame:
        names = () if self.path_ is None else ("pvalue", "f_pvalue", "lower", "upper")
        return table.rename(columns={name: f"nominal_{name}" for name in names}) if names else table

    def _estimated(self, purpose: str) -> Observations:
        rows = self._rows(purpose)
        if self.path_ is not None:
            raise ValueError(
                f"{purpose} would take the terms as given, but they were selected on these data. "
                "Use the full model, or fit the selected terms to new data."
            )
        return rows

    def _testable(self) -> Observations:
        return self._estimated("A test")

    def _null_fit(self, individuals: Individuals, given: list[int]) -> tuple[float, Floats]:
        return centred_response(-1, individuals, given)

    def _summary(self) -> list[str | pd.DataFrame]:
        fit, selected = self._figures(), self.path_ is not None
        heading = (
            f"{self._heading('Linear regression')}\nR-squared {fit['r_squared']:z.3f} (adjusted "
            f"{fit['adjusted_r_squared']:z.3f}); residual standard deviation {fit['sigma']:.4g} on "
            f"{fit['residual_df']:,.0f} df"
        )
        if np.isfinite(fit["f_statistic"]):
            heading += (
                f"\nF = {fit['f_statistic']:.4g}, {'nominal ' * selected}{format_pvalue(fit['f_pvalue'])}"
            )
        parts: list[str | pd.DataFrame] = [
            heading,
            self.coefficients_,
            *[self.effect_sizes_] * bool(self._columns),
        ]
        if self.path_ is not None:
            return [*parts, self.path_, NOMINAL]
        return parts + unequal_variances(self._triangle, self._coefficients, self._observations)
