"""Discriminant analysis: what tells known groups apart, and which group a new individual is in."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import log_softmax, softmax
from sklearn.base import ClassifierMixin

from inercia._errors import check_choice, check_fraction, check_integer, listing, nearest, quote, warn
from inercia.factor._base import axes_wanted
from inercia.factor._cloud import Cloud, by_axis
from inercia.kernels._arguments import Floats
from inercia.models._confusion import Confusion
from inercia.models._supervised import Scoring
from inercia.resample._axes_test import AxesTest, axes_to_test
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._groups import Groups, Priors, group_column, split_column
from inercia.tables._numeric import FittedColumns, NumericTable
from inercia.tables._weights import RowWeights

from . import _manova
from ._bootstrap import DiscriminantBootstrap, DiscriminantResampler
from ._classification import LinearRule, QuadraticRule
from ._results import DiscriminantResults, FisherFunction, LeaveOneOut
from ._tests import SCHEMES, GroupedSample, Scheme
from ._variates import Variates
from ._views import DiscriminantViews

_FOR_CATEGORIES = "For categorical predictors, put MCA or FAMD before this step in a pipeline."


class DiscriminantAnalysis(Scoring, ClassifierMixin, DiscriminantViews):
    """The axes that part known groups most, and a rule that assigns individuals to them.

    Parameters
    ----------
    n_components : int or None
        The most axes to keep; None keeps all. The rule does not depend on it.
    priors : {"proportional", "equal"}, mapping or array
        The chance of each group before the variables are seen. They change the rule, and not the axes.
    method : {"linear", "quadratic"}
        Whether the rule pools the covariances of the groups. The axes always do.

    Attributes
    ----------
    classes_ : array
        The groups, sorted.
    eigenvalues_ : array
        On each axis, the sum of squares between the groups over that within them.
    total_inertia_ : float
        The sum of them all.
    notes_ : list of str

    Examples
    --------
    >>> birds = pd.DataFrame({"wing": [1, 2, 3, 7, 8, 9], "kind": list("aaabbb")})
    >>> model = DiscriminantAnalysis().fit(birds, "kind")
    >>> round(model.fisher_function().cut_point, 9), model.predict([[4.9], [5.1]]).tolist()
    (5.0, ['a', 'b'])
    """

    def __init__(
        self,
        n_components: int | None = None,
        priors: Priors = "proportional",
        method: Literal["linear", "quadratic"] = "linear",
    ) -> None:
        self.n_components = n_components
        self.priors = priors
        self.method = method

    def fit(self, X: Any, y: Any, *, frequency: Any = None) -> Self:
        """Learn the groups ``y`` from the numbers in ``X``. ``frequency`` counts identical rows.

        Each is a value for every row, or the label of a column of ``X``.
        """
        count = axes_wanted(self.n_components)
        check_choice("method", self.method, ("linear", "quadratic"))
        X, y = split_column(X, y, "y")
        X, frequency = split_column(X, frequency, "frequency")
        table = NumericTable.read(X, _FOR_CATEGORIES)
        counts = None if frequency is None else RowWeights.read(None, frequency, table.rows).frequencies
        if counts is not None and not counts.all():
            table.require_finite(1 - np.sign(counts))  # These rows are in no moment, but are scored.
        groups = Groups.read(group_column(y, table.rows, isinstance(X, pd.DataFrame)), counts)
        fit = Variates.of(table, groups)
        rule = (LinearRule if self.method == "linear" else QuadraticRule)(
            fit, groups.priors(self.priors, fit.sizes)
        )

        self._results = DiscriminantResults(rule, min(count, len(fit.eigenvalues)))
        self._fitted_columns = FittedColumns(table.columns, table.named, type(self).__name__)
        self.classes_ = groups.classes.copy()
        self.eigenvalues_, self.total_inertia_ = fit.eigenvalues[:count].copy(), float(fit.eigenvalues.sum())
        self.supplementary_rows_ = self.supplementary_columns_ = Cloud.empty(self.eigenvalues_)
        self.notes_ = list(fit.notes)
        if (fit.sizes == 1).any():
            alone = listing(groups.labels[fit.sizes == 1])
            self.notes_.append(
                f"The group {alone} has one individual, so its mean is no surer than that row."
            )
        warn(*self.notes_)
        return self

    def transform(self, X: Any) -> Any:
        """Return the discriminant scores of the rows of ``X``: a frame for a frame, else an array."""
        table = self._new_rows(X)
        scores = self._results.fit.scores(table, self._results.count)
        return by_axis(scores, table.rows) if table.named else scores

    def project_rows(self, X: Any) -> Cloud:
        """Place new individuals on the axes."""
        return self._fitted.place(self._new_rows(X))

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the likeliest group of each row."""
        likeliest = self._scores(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def predict_proba(self, X: Any) -> Floats:
        """Return the posterior probability of each group, in the order of ``classes_``."""
        return softmax(self._scores(X), axis=1)

    def predict_log_proba(self, X: Any) -> Floats:
        """Return the logarithms of the posteriors, which do not underflow."""
        return log_softmax(self._scores(X), axis=1)

    def decision_function(self, X: Any) -> Floats:
        """Return log posteriors up to a constant in each row; for two groups, the second's log odds."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    @property
    def priors_(self) -> "pd.Series[float]":
        """The prior probability of each group."""
        return pd.Series(self._fitted.rule.priors, self._results.fit.groups.labels, name="prior", copy=True)

    @property
    def means_(self) -> pd.DataFrame:
        """The mean of each variable in each group."""
        return self._fitted.means()

    @property
    def coefficients_(self) -> pd.DataFrame:
        """The raw coefficients. Applied to deviations from the overall mean, they give the scores."""
        return self._fitted.by_variable(self._results.fit.coefficients)

    @property
    def standardized_coefficients_(self) -> pd.DataFrame:
        """The coefficients of variables that have a variance of 1 within the groups."""
        return self._fitted.standardized()

    @property
    def structure_coefficients_(self) -> pd.DataFrame:
        """The correlation of each variable with each axis, within the groups."""
        return self._fitted.by_variable(self._results.fit.correlations)

    @property
    def manova_(self) -> pd.DataFrame:
        """The tests of Wilks, Pillai, Hotelling and Lawley, and Roy, whose p-value is a lower bound."""
        return _manova.manova(self._fitted.fit)

    @property
    def axis_tests_(self) -> pd.DataFrame:
        """For each axis: its canonical correlation, and Bartlett's test of it with all later ones."""
        return _manova.axis_tests(self._fitted.fit)

    @property
    def variable_tests_(self) -> pd.DataFrame:
        """The F test of each variable alone and, as ``partial_``, given the others; and its tolerance."""
        return _manova.variable_tests(self._fitted.fit)

    def fisher_function(self) -> FisherFunction:
        """Return the linear rule for two groups, with its cut point."""
        return self._fitted.fisher()

    def classification_functions(self) -> pd.DataFrame:
        """Return a linear function for each group, of which the largest wins. Constants hold the priors."""
        return self._fitted.classification_functions()

    def mahalanobis(self, X: Any = None) -> pd.DataFrame:
        """Return squared distances to each group's mean: from the other means, or from the rows of ``X``.

        They use the pooled covariance, except that under the quadratic rule rows use each group's own.
        """
        if X is None:
            return self._fitted.mahalanobis()
        table = self._new_rows(X)
        return pd.DataFrame(self._results.rule.distances(table), table.rows, self._results.fit.groups.labels)

    def posteriors(self) -> pd.DataFrame:
        """Return the posterior probability of each group for each fitted row."""
        return self._fitted.posteriors.copy()

    def confusion(self, X: Any = None, y: Any = None) -> Confusion:
        """Count right and wrong predictions: of new rows, or else of the fitted ones, which flatters."""
        if X is None and y is None:
            return self._fitted.confusion
        X, y = split_column(X, y, "y")
        table, labels = self._new_rows(X), self._results.fit.groups.labels
        column = group_column(y, table.rows, isinstance(X, pd.DataFrame))
        observed = labels.get_indexer(pd.Index(column))
        for label in column[observed < 0][:1]:
            raise ValueError(f"The fit has no group {quote(label)}. The nearest is {nearest(label, labels)}.")
        return Confusion.of(observed, self._results.rule.scores(table).argmax(axis=1), labels)

    def leave_one_out(self) -> LeaveOneOut:
        """Assign each individual by the rule without it, in closed form. The priors stay those of the fit."""
        return self._fitted.leave_one_out

    def box_m(self) -> "pd.Series[float]":
        """Test that the groups have one covariance. Heavy tails make it reject too."""
        return _manova.box_m(self._fitted.fit)

    def mardia(self, by_group: bool = False) -> pd.DataFrame:
        """Test the normality of the deviations from the groups' means, pooled or ``by_group``."""
        return _manova.mardia(self._fitted.fit, by_group)

    def test(
        self,
        n_resamples: int = 9999,
        *,
        n_axes: int | None = None,
        alpha: float = 0.05,
        scheme: Scheme = "both",
        early_stopping: bool = False,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> AxesTest:
        """Test whether the means of the groups differ, and each axis given those before it.

        The statistics are Pillai's trace and the squared canonical correlations. ``scheme="permutation"`` is
        exact if the groups have one covariance, and can be far off if not. ``"signs"`` allows for that, and
        ``"both"`` takes the larger p-value of the two. The other options are those of `CA.test`.
        """
        fit = self._fitted.fit
        check_choice("scheme", scheme, SCHEMES)
        count, level = check_integer("n_resamples", n_resamples), check_fraction("alpha", alpha)
        axes = axes_to_test(n_axes, self._results.count)
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        return GroupedSample.of(fit).test(axes, count, level, n_axes is None, scheme, early_stopping, run)

    def bootstrap(
        self,
        n_resamples: int = 9999,
        *,
        method: Literal["total"] = "total",
        confidence: float = 0.95,
        regions: bool = True,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> DiscriminantBootstrap:
        """Resample each group, for intervals on the eigenvalues and regions for the centroids and variables.

        The sizes of the groups are taken as fixed. The options are those of `CA.bootstrap`.
        """
        self._require_axes("resample")
        check_choice("method", method, ("total",))
        count = check_integer("n_resamples", n_resamples)
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        sample, axes = GroupedSample.of(self._results.fit), self._results.count
        resampler = DiscriminantResampler(method, "individuals within groups", count, run, sample, axes)
        warn(*resampler.thinness())
        return DiscriminantBootstrap.run(resampler, confidence, regions)

    def _new_rows(self, X: Any) -> NumericTable:
        self._require_fit()
        return self._fitted_columns.read(X, self._results.fit.columns)

    def _scores(self, X: Any) -> Floats:
        return self._fitted.rule.scores(self._new_rows(X))
