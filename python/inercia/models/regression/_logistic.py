"""Logistic regression of an outcome that has two values."""

from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags

from inercia._errors import check_choice, check_fraction, listing, quote
from inercia.kernels._arguments import Floats
from inercia.models._confusion import Confusion
from inercia.models._supervised import Scoring
from inercia.resample._estimates import ParameterBootstrap, check_bootstrap, percentiles
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._labelled import Labels
from inercia.tables._numeric import NumericTable
from inercia.tables._terms import Given, Interactions
from inercia.views._text import format_pvalue

from ._influence import logistic_influence
from ._logistic_tables import Span, deviance_table, fit_figures, read_spans
from ._method import Reader, Regression, figure, fit_table
from ._newton import Likelihood, replicates, separation_note, standardized_residuals
from ._observations import Individuals, Observations

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class LogisticRegression(Scoring, ClassifierMixin, Regression):
    """The log odds of an event as a sum of terms, by maximum likelihood with no penalty.

    Parameters
    ----------
    formula, categorical, interactions
        As in `LinearRegression`.
    event : optional
        The outcome whose odds are modelled: by default the last in sorted order, such as 1, True or "yes".

    Attributes
    ----------
    classes_ : array
        The two outcomes, sorted.
    event_
        The one whose odds are modelled.
    coef_, intercept_ : arrays
        As in scikit-learn, for the log odds of ``classes_[1]``. The tables are for ``event_``.
    deviance_, null_deviance_, residual_df_ : float
        Minus twice the log-likelihood, of the model and of an intercept alone; and the first's df.
    mcfadden_r_squared_, nagelkerke_r_squared_ : float
        Two measures, from 0 to 1, of how far the deviance falls below the null one.
    lr_statistic_, lr_pvalue_, log_likelihood_, aic_, bic_ : float
        The likelihood-ratio test of all the predictors, and the criteria. They are NaN with sampling weights,
        strata or clusters; `anova` then gives Wald's tests.
    separating_ : list
        The predictors that predict some outcomes perfectly. Their estimates are infinite in the tables, and
        ``coef_`` holds values large enough to predict alike.

    Examples
    --------
    >>> data = pd.DataFrame({"smokes": [0, 0, 1, 1], "ill": [0, 1, 0, 1], "n": [30, 10, 10, 10]})
    >>> LogisticRegression().fit(data, "ill", frequency="n").odds_ratios()["odds_ratio"].round(6).to_dict()
    {'smokes': 3.0}
    """

    deviance_, null_deviance_, residual_df_ = map(figure, ("deviance", "null_deviance", "residual_df"))
    mcfadden_r_squared_, nagelkerke_r_squared_ = map(figure, ("mcfadden_r_squared", "nagelkerke_r_squared"))
    lr_statistic_, lr_pvalue_ = map(figure, ("lr_statistic", "lr_pvalue"))
    log_likelihood_, aic_, bic_ = map(figure, ("log_likelihood", "aic", "bic"))

    def __init__(
        self,
        formula: str | None = None,
        *,
        categorical: Labels | None = None,
        interactions: Interactions | None = None,
        event: Hashable = None,
    ) -> None:
        self.formula = formula
        self.categorical = categorical
        self.interactions = interactions
        self.event = event

    def decision_function(self, X: Any) -> Floats:
        """Return each row's log odds of ``classes_[1]``."""
        return self._linear_predictor(X) * (2 * self._event - 1)

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's probability of each of the ``classes_``."""
        # NumPy's exponential is vectorised, and expit is not.
        with np.errstate(over="ignore"):
            chances = np.exp(np.outer([1.0, -1.0], self.decision_function(X)))
        chances += 1
        return np.reciprocal(chances, out=chances).T

    def predict(self, X: Any) -> Any:
        """Return each row's likelier outcome."""
        likelier = self.decision_function(X) > 0
        return self.classes_.take(likelier)

    def coefficient_table(self, confidence: float = 0.95) -> pd.DataFrame:
        """Return each coefficient's estimate, standard_error, statistic (Wald's), pvalue, lower and upper."""
        table = super().coefficient_table(confidence)
        if self._maximum.separation is not None:
            limits = np.where(
                table.index.isin(self.separating_), np.copysign(np.inf, table["estimate"]), np.nan
            )
            lost = self._maximum.separation.undetermined
            table.loc[lost] = np.nan
            table.loc[lost, "estimate"] = limits[lost]
        return table

    def odds_ratios(self, span: Span = "unit", confidence: float = 0.95) -> pd.DataFrame:
        """Return the span, odds_ratio, lower, upper and pvalue of each predictor.

        The odds are compared across a ``span``: one ``"unit"``, one standard deviation (``"sd"``), the
        observed ``"range"``, or what a mapping gives some predictors. Under ``"sd"``, a predictor with two
        values keeps its range.
        """
        table = self.coefficient_table(confidence).iloc[1:]
        spans = read_spans(span, self._triangle, self._rows("A span"))
        with np.errstate(over="ignore"):
            ratios, *ends = np.exp(table[["estimate", "lower", "upper"]].to_numpy().T * spans)
        lower, upper = np.sort(ends, axis=0)
        columns = {
            "span": spans,
            "odds_ratio": ratios,
            "lower": lower,
            "upper": upper,
            "pvalue": table["pvalue"],
        }
        return pd.DataFrame(columns, table.index)

    def anova(self, given: Given = "others") -> pd.DataFrame:
        """Test each term, ``given`` the ``"others"`` that do not contain it, or the ``"earlier"`` ones.

        The last row tests the whole model. The statistic is the likelihood ratio's chi-square, or with
        sampling weights, strata or clusters, Wald's F.
        """
        rows = self._rows("A test")
        return deviance_table(
            rows, self._triangle, self._maximum, self._coefficients, self._terms.terms, given
        )

    def classification(self, threshold: float = 0.5) -> Confusion:
        """Count the fitted rows by outcome and prediction, which is the event above ``threshold``."""
        rows = self._rows("A classification table")
        predictors, events = rows.split()
        predicted = expit(self._coefficients.predict(predictors)) > check_fraction("threshold", threshold)
        codes = ((flags == self._event).astype(np.int64) for flags in (events, predicted))
        title = f"Classification of the fitted rows at {threshold:g}"
        return Confusion.of(
            next(codes), next(codes), pd.Index(self.classes_), rows.design.weights.masses, title
        )

    @property
    def influence_(self) -> pd.DataFrame:
        """For each row: fitted, residual, leverage, two scaled residuals and cooks_distance."""
        rows = self._rows("Measuring influence")
        return logistic_influence(self._coefficients, rows)

    def bootstrap(
        self,
        n_resamples: int = 9999,
        *,
        confidence: float = 0.95,
        odds_ratios: bool = False,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> ParameterBootstrap:
        """Resample individuals or clusters, for intervals of the coefficients or of their ``odds_ratios``."""
        rows, (count, confidence) = self._estimated("A bootstrap"), check_bootstrap(n_resamples, confidence)
        run, fit = Run.start(random_state, n_jobs, client, checkpoint), self._coefficients
        values = replicates(fit, *rows.distinct(), count, run)
        estimates = pd.Series(fit.values, self._labels())
        predictors, events = rows.split()
        variances = standardized_residuals(fit.predict(predictors), events)[0] ** 2
        widening = fit.widening(rows.design, predictors, confidence, variances)
        if odds_ratios:
            # The limit keeps a huge ratio from passing for a failed replicate.
            estimates = estimates.iloc[1:].clip(upper=300).apply(np.exp)
            values = np.exp(values[:, 1:].clip(max=300))
        # Estimates lie too far from 0, and replicates farther again, so plain percentiles would miss.
        corrected = partial(
            percentiles, confidence=confidence, widening=widening[-len(estimates) :], estimates=estimates
        )
        return ParameterBootstrap.of(
            "Odds ratios" if odds_ratios else "Coefficients",
            estimates,
            values,
            confidence=confidence,
            unit=rows.design.unit,
            seed=run.seed,
            interval=corrected,
            failure="their outcomes were separated or their predictors collinear, often by a rare level",
        )

    def plot(self, span: Span = "sd", *, confidence: float = 0.95, ax: "Axes | None" = None) -> "Axes":
        """Draw the `odds_ratios` across a ``span``, with their intervals."""
        from inercia.views._regression import draw_coefficients

        table = self.odds_ratios(span, confidence)
        names = [name if span == 1 else f"{name}, per {span:.3g}" for name, span in table["span"].items()]
        limits = table[["odds_ratio", "lower", "upper"]].set_axis(names)
        return draw_coefficients(
            limits, f"Odds ratio ({100 * confidence:g}% interval)", self._response_title(), True, ax
        )

    def plot_diagnostics(
        self, kind: Literal["calibration", "influence"] = "calibration", *, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw one ``kind`` of check.

        ``"calibration"`` sets observed rates against fitted probabilities, and ``"influence"`` residuals
        against their leverage.
        """
        from inercia.views._diagnostics import draw_diagnostic

        check_choice("kind", kind, ("calibration", "influence"))
        masses = self._rows("A diagnostic").design.weights.masses
        return draw_diagnostic(kind, self.influence_, masses, len(self._columns) + 1, ax)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the results by title, in reading order."""
        tables = {
            "Odds ratios": self.odds_ratios(),
            "Fit": fit_table(self._figures()),
            "Coefficients": self.coefficients_,
        }
        return tables | {"Tests of the terms": self.anova()} | self.classification().tables()

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        assert tags.classifier_tags is not None
        tags.classifier_tags.multi_class = False
        return tags

    def _fit(self, read: Reader) -> Self:
        inputs = read(self.formula, self.categorical, self.interactions)
        classes, design = inputs.two_classes(), inputs.design
        place = 1 if self.event is None else _place_of(self.event, classes.tolist())
        events = (inputs.response == classes[place]).astype(np.float64)
        triangle, rows = inputs.decompose(events, quick=True)
        triangle.require_estimable()
        likelihood = Likelihood.of(inputs.predictors, events, design.weights.masses, triangle)
        maximum = likelihood.maximise()
        coefficients, separating, notes = maximum.coefficients, [], []
        if maximum.separation is not None:
            separating = [triangle.labels[k] for k in likelihood.separating(maximum)]
            notes = [separation_note(maximum.separation, triangle.n, separating)]
        if not design.exchangeable:
            deviations, residuals = standardized_residuals(coefficients.predict(inputs.predictors), events)
            coefficients = coefficients.under(
                design, inputs.predictors, deviations * residuals, deviations**2
            )
        self._maximum, self._null_loss, self._event = maximum, likelihood.null_loss, place
        self.classes_, self.event_, self.separating_ = classes, classes.tolist()[place], separating
        self.intercept_ = (2 * place - 1) * coefficients.values[:1]
        self.coef_ = (2 * place - 1) * coefficients.values[None, 1:]
        self._adopt(inputs.supplied, inputs.terms, triangle, rows, coefficients, notes)
        return self

    def _figures(self) -> dict[str, float]:
        random = self._rows("A figure").design.exchangeable
        return fit_figures(self._triangle, 2 * self._maximum.loss, 2 * self._null_loss, random)

    def _estimated(self, purpose: str) -> Observations:
        rows = self._rows(purpose)
        if self.separating_:
            raise ValueError(
                f"{purpose} needs finite estimates, but there is separation by {listing(self.separating_)}. "
                "Merge rare levels, or use test."
            )
        return rows

    def _null_fit(self, individuals: Individuals, given: list[int]) -> tuple[Floats, Floats]:
        cells, masses, _ = individuals
        triangle = self._triangle.take([*given, self._triangle.size])
        predictors = NumericTable(
            (cells[:, given],), pd.RangeIndex(len(cells)), pd.RangeIndex(len(given)), False
        )
        likelihood = Likelihood.of(predictors, cells[:, -1], masses, triangle)
        log_odds = likelihood.maximise().coefficients.predict(likelihood.predictors)
        return standardized_residuals(log_odds, individuals.cells[:, -1])

    def _on_response(self, values: pd.DataFrame) -> pd.DataFrame:
        return values.apply(expit)

    def _response_title(self) -> str:
        return f"Probability that {self._triangle.labels[-1]} is {self.event_}"

    def _summary(self) -> list[str | pd.DataFrame]:
        fit = self._figures()
        heading = (
            f"{self._heading('Logistic regression')}; event: {self.event_}\nDeviance {fit['deviance']:.5g}, "
            f"against {fit['null_deviance']:.5g} with no predictor; Nagelkerke's R-squared "
            f"{fit['nagelkerke_r_squared']:z.3f}"
        )
        if np.isfinite(fit["lr_statistic"]):
            heading += f"\nLikelihood ratio {fit['lr_statistic']:.4g} on {len(self._columns)} df, "
            heading += format_pvalue(fit["lr_pvalue"])
        tables = self.coefficients_.dropna(), self.odds_ratios().dropna().drop(columns=["span", "pvalue"])
        return [heading, *(table for table in tables if len(table)), repr(self.classification())]


def _place_of(event: Hashable, classes: list[Any]) -> int:
    if event not in classes:
        raise ValueError(
            f"event is {quote(event)}, but the outcomes are {listing(classes)}. Use one of them."
        )
    return classes.index(event)
