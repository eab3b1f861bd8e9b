"""What PLS and PCR share: everything but the directions of their components."""

from collections.abc import Hashable
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin

from inercia._errors import check_integer, listing, warn
from inercia.factor._base import axes_wanted
from inercia.kernels._arguments import Floats
from inercia.kernels._component_regression import ComponentModel, bootstrap_coefficients
from inercia.models._supervised import Scoring, split_response
from inercia.resample._design import widening
from inercia.resample._estimates import ParameterBootstrap, check_bootstrap
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._coding import Coding
from inercia.tables._estimator import Transformer
from inercia.tables._groups import split_weights
from inercia.tables._inputs import Weights, is_series
from inercia.tables._labelled import Labels
from inercia.tables._weights import RowWeights
from inercia.views._tabular import Tabular
from inercia.views._text import Text, axis_names, check_plane, format_table

from ._cross_validation import CrossValidation
from ._fit import Components
from ._observations import Observations

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LISTED = 30


class ComponentRegression(Scoring, MultiOutputMixin, RegressorMixin, Tabular, Transformer):
    """A regression on a few orthogonal combinations of the predictors.

    Attributes
    ----------
    n_components_ : int
        The components fitted, which stop at the rank.
    """

    _principal: ClassVar[bool]

    def __init__(
        self, n_components: int | None = 2, *, scale: bool = True, categorical: Labels | None = None
    ) -> None:
        self.n_components = n_components
        self.scale = scale
        self.categorical = categorical

    def fit(
        self, X: Any, y: Any, sample_weight: Weights | None = None, frequency: Weights | None = None
    ) -> Self:
        """Fit the model. ``y`` holds one or several responses, or names columns of ``X``."""
        wanted = axes_wanted(self.n_components)
        if not isinstance(self.scale, bool | np.bool_):
            raise ValueError(f"scale must be True or False, not {self.scale!r}.")
        X, sample_weight, frequency = split_weights(X, sample_weight, frequency)
        X, rows, responses = split_response(X, y)
        weights = RowWeights.read(sample_weight, frequency, rows)
        coding, table = Coding.learn(X, type(self).__name__, self.categorical, weights.frequencies)
        data = Observations.read(table, responses, weights, np.inf if self._principal else 2 * wanted + 8)
        model = data.model(wanted, bool(self.scale), self._principal)
        self._components, self._data, self._model = Components.of(data, model), data, model
        self._coding, self._fitted_columns = coding, coding.fitted
        self._one_response = responses.ndim == 1 or np.isscalar(y) or is_series(y)
        self.n_components_ = len(self._components.slopes)
        self.notes_ = self._doubts()
        warn(*self.notes_)
        return self

    def predict(self, X: Any, n_components: int | None = None) -> Floats:
        """Predict the responses, from all the fitted components or from the first ``n_components``."""
        found = self._found
        count = self.n_components_ if n_components is None else n_components
        coefficients = found.coefficients(check_integer("n_components", count, 0, self.n_components_))
        predicted = self._coding.code(X).project(found.x_means, coefficients)[0] + found.y_means
        return predicted[:, 0] if self._one_response else predicted

    def transform(self, X: Any) -> Any:
        """Return the scores of the rows of ``X``: a frame for a frame, else an array."""
        found, table = self._found, self._coding.code(X)
        scores = table.project(found.x_means, found.rotations)[0]
        return self._by_axis(scores, table.rows) if hasattr(X, "columns") else scores

    def fit_transform(self, X: Any, y: Any = None, **weights: Any) -> Any:
        """Fit the model, and return the scores of its rows. ``weights`` go to `fit`."""
        return self.fit(X, y, **weights).transform(X)

    @property
    def coef_(self) -> Floats:
        """The coefficients in the original units: a row for each response, or a vector for a lone one."""
        coefficients = self._found.coefficients().T
        return coefficients[0] if self._one_response else coefficients

    @property
    def intercept_(self) -> Any:
        """The intercept of each response, or of the lone one."""
        intercepts = self._found.intercepts
        return float(intercepts[0]) if self._one_response else intercepts

    @property
    def coefficients_(self) -> pd.DataFrame:
        """The intercept and the coefficients in the original units, with a column for each response."""
        values = np.vstack([self._found.intercepts, self._found.coefficients()])
        return pd.DataFrame(values, pd.Index(["(Intercept)", *self._data.predictors]), self._data.responses)

    @property
    def scores_(self) -> pd.DataFrame:
        """The fitted rows on the components."""
        found, data = self._found, self._data
        scores = (data.cells[:, 1 : 1 + len(data.predictors)] - found.x_shifts) @ found.rotations
        return self._by_axis(scores, data.rows)

    @property
    def x_weights_(self) -> pd.DataFrame:
        """The direction of each component, of length 1, among what earlier ones leave of the predictors."""
        return self._by_axis(self._found.directions.T, self._data.predictors)

    @property
    def x_loadings_(self) -> pd.DataFrame:
        """The slopes of the predictors, standardized if ``scale`` is set, on the scores."""
        return self._by_axis(self._found.loadings.T, self._data.predictors)

    @property
    def y_loadings_(self) -> pd.DataFrame:
        """The slopes of the responses on the scores."""
        return self._by_axis(self._found.slopes.T, self._data.responses)

    @property
    def correlations_(self) -> pd.DataFrame:
        """The correlations of the predictors, and then the responses, with the scores."""
        return self._by_axis(self._found.correlations.T, self._data.predictors.append(self._data.responses))

    @property
    def explained_inertia_(self) -> Floats:
        """The share of the predictors' inertia that each component explains."""
        return self._found.explained.copy()

    @property
    def r_squared_(self) -> pd.DataFrame:
        """The share of each response's variance that the first 1, 2, 3... components explain."""
        correlations = self._found.correlations[:, len(self._data.predictors) :]
        return self._by_axis((correlations**2).cumsum(axis=0).T.clip(0, 1), self._data.responses)

    def cross_validate(
        self,
        folds: int | Literal["loo"] | ArrayLike = "loo",
        *,
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> CrossValidation:
        """Measure the error of prediction with each number of components, up to the fitted one.

        ``folds`` is ``"loo"`` to leave out one individual at a time, a number of random folds, or the label
        of each row's fold. Means, scales and components are found again without each fold.
        """
        data = self._fitted_data
        return CrossValidation.run(type(self).__name__, data, self._refitted, folds, random_state, n_jobs)

    def bootstrap(
        self,
        n_resamples: int = 9999,
        *,
        confidence: float = 0.95,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> ParameterBootstrap:
        """Resample individuals, fit again, and give an interval for each coefficient.

        The intervals are for what this method, with as many components, would give on the whole population.
        """
        estimates = self.coefficients_
        count, confidence = check_bootstrap(n_resamples, confidence)
        run, model = Run.start(random_state, n_jobs, client, checkpoint), self._refitted
        rows, design = self._data.merged()
        with run.plan(count, 0, "Bootstrap") as plan:
            values = bootstrap_coefficients(self._data.cells[rows], model, design, plan)
        labels = pd.MultiIndex.from_product([estimates.columns, estimates.index], names=["response", "term"])
        return ParameterBootstrap.of(
            f"Coefficients of {type(self).__name__} on {model.components} component(s)",
            pd.Series(estimates.to_numpy().T.ravel(), estimates.index if self._one_response else labels),
            values,
            confidence=confidence,
            unit="individuals",
            seed=run.seed,
            widening=widening(design),
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the shares explained, the coefficients, the weights, the loadings and the scores."""
        return {
            "Cumulative shares explained": self._shares(),
            "Coefficients": self.coefficients_,
            "Weights": self.x_weights_,
            "Predictor loadings": self.x_loadings_,
            "Response loadings": self.y_loadings_,
            "Scores": self.scores_,
        }

    def summary(self) -> Text:
        """Write the shares explained, and the coefficients."""
        explained, coefficients = self._shares(), self.coefficients_
        data, more = self._data, len(coefficients) - _MOST_LISTED
        lines = [
            f"{type(self).__name__} of {listing(data.responses)} on {len(data.predictors):,} "
            f"{'standardized' if self._model.scale else 'centred'} predictor(s), "
            f"{data.weights.frequencies.sum():,.0f} individuals",
            "",
            "Cumulative shares explained",
            format_table(explained, shares=explained.columns) if len(explained) else "There is no component.",
            "",
            "Coefficients, in the original units",
            format_table(coefficients[:_MOST_LISTED]),
            *([f"and {more:,} more in coefficients_"] if more > 0 else []),
            *(f"Note: {note}" for note in self.notes_),
        ]
        return Text("\n".join(lines))

    def plot(self, axes: tuple[int, ...] = (1, 2), *, ax: "Axes | None" = None) -> "Axes":
        """Draw the correlations of the predictors and the responses with two components."""
        from inercia.views._prediction import draw_correlations

        correlations = self.correlations_.iloc[:, list(check_plane(axes, self.n_components_))]
        return draw_correlations(correlations, len(self._data.predictors), ax)

    @property
    def _found(self) -> Components:
        self._require_fit()
        return self._components

    @property
    def _fitted_data(self) -> Observations:
        self._require_fit()
        return self._data

    @property
    def _refitted(self) -> ComponentModel:
        if not self.n_components_:
            raise ValueError("The fit has no component to resample. See its notes_.")
        return self._model._replace(components=self.n_components_)

    def _output_names(self, inputs: list[Hashable]) -> pd.Index:
        return axis_names(self.n_components_)

    def _in_fitted_order(self, responses: Any) -> Any:
        fitted = self._data.responses
        return responses[fitted] if set(getattr(responses, "columns", ())) == set(fitted) else responses

    def _shares(self) -> pd.DataFrame:
        shares = self.r_squared_.T.rename(columns=lambda name: f"R2 {name}")
        shares.insert(0, "predictors", self.explained_inertia_.cumsum())
        return shares

    def _by_axis(self, values: Floats, labels: pd.Index) -> pd.DataFrame:
        return pd.DataFrame(values, labels, axis_names(values.shape[1]), copy=True)

    def _doubts(self) -> list[str]:
        data, constant, notes = self._data, self._components.squares == 0, []
        flat, fixed = constant[: len(data.predictors)], constant[len(data.predictors) :]
        if flat.any():
            notes.append(f"The predictor {listing(data.predictors[flat])} is constant: its coefficient is 0.")
        if fixed.any():
            notes.append(f"The response {listing(data.responses[fixed])} is constant, and is predicted so.")
        if self.n_components_ < min(self._model.components, np.sum(~flat)) and not fixed.all():
            cause = "" if self._principal else ", or what is left of the responses is unrelated to them"
            notes.append(
                f"Only {self.n_components_} of the {self._model.components} components exist: the predictors "
                f"are collinear{cause}. More would change no prediction."
            )
        return notes
