"""The labelled results of a discriminant analysis, each built when first asked for."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist
from scipy.special import softmax

from inercia.factor._cloud import Cloud
from inercia.kernels._arguments import Floats, require_memory
from inercia.models._confusion import Confusion
from inercia.tables._numeric import NumericTable
from inercia.views._summary import eigenvalue_table
from inercia.views._tabular import Tabular
from inercia.views._text import axis_names, format_table

from . import _manova
from ._classification import LinearRule, QuadraticRule
from ._variates import Variates, squared_lengths


@dataclass(frozen=True, repr=False, eq=False)
class FisherFunction(Tabular):
    """The rule for two groups: a row x is in the first if ``x @ coefficients`` is below ``cut_point``.

    Attributes
    ----------
    coefficients : pandas.Series
        They give the scores a variance of 1 within the groups.
    mean_scores : pandas.Series
        The mean score of each group.
    cut_point : float
        Midway between those under equal priors, and otherwise nearer to the rarer group.
    """

    coefficients: "pd.Series[float]"
    mean_scores: "pd.Series[float]"
    cut_point: float

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the coefficients, and the scores of the two means and of the cut."""
        names = [f"mean of {group}" for group in self.mean_scores.index]
        scores = pd.DataFrame({"score": [*self.mean_scores, self.cut_point]}, [*names, "cut point"])
        return {"Fisher's function": self.coefficients.to_frame(), "Fisher's scores": scores}

    def __repr__(self) -> str:
        first, second = self.mean_scores.index
        rule = f"{first} below the cut point, {second} above it"
        return "\n".join([f"Fisher's function: {rule}", *map(format_table, self.tables().values())])


@dataclass(frozen=True, repr=False, eq=False)
class LeaveOneOut(Confusion):
    """A `Confusion` in which each individual is assigned by the rule fitted to the others.

    Attributes
    ----------
    posteriors : pandas.DataFrame
        The probability of each group for each row, under that rule.
    """

    posteriors: pd.DataFrame = field(kw_only=True)


@dataclass(frozen=True, eq=False)
class DiscriminantResults:
    """A rule, and the first ``count`` axes of its fit."""

    rule: LinearRule
    count: int

    @property
    def fit(self) -> Variates:
        return self.rule.fit

    def by_variable(self, values: Floats) -> pd.DataFrame:
        """Label the kept axes of a matrix of variables by variates."""
        return pd.DataFrame(values[:, : self.count], self.fit.columns, axis_names(self.count), copy=True)

    def place(self, table: NumericTable, masses: Floats | None = None) -> Cloud:
        """Place individuals, which are active if they have ``masses``. Distances are Mahalanobis's."""
        fit, total = self.fit, self.fit.sizes.sum()
        variances = (1 + fit.eigenvalues[: self.count]) * fit.freedom / total
        weights = np.full(table.shape[0], 1 / total) if masses is None else masses
        squares = squared_lengths(table, fit.centre, fit.coefficients)
        return Cloud(
            table.rows, fit.scores(table, self.count), variances, weights, squares, masses is not None
        )

    @cached_property
    def individuals(self) -> Cloud:
        return self.place(self.fit.data(), self.fit.groups.counts / self.fit.sizes.sum())

    @cached_property
    def centroids(self) -> Cloud:
        masses, places = self.fit.sizes / self.fit.sizes.sum(), self.fit.centroids
        shown = places[:, : self.count]
        return Cloud(self.fit.groups.labels, shown, masses @ shown**2, masses, np.square(places).sum(axis=1))

    @cached_property
    def variables(self) -> Cloud:
        places, ones = self.fit.correlations[:, : self.count], np.ones(len(self.fit.kept))
        return Cloud(self.fit.columns, places, ones @ places**2, ones, ones)

    def standardized(self) -> pd.DataFrame:
        return self.by_variable(self.fit.coefficients * self.fit.deviations[:, None])

    def means(self) -> pd.DataFrame:
        return pd.DataFrame(self.fit.moments.means, self.fit.groups.labels, self.fit.columns, copy=True)

    def mahalanobis(self) -> pd.DataFrame:
        fit, count = self.fit, len(self.fit.sizes)
        require_memory(16 * count**2, f"The distances between {count:,} groups", "Merge some.")
        return pd.DataFrame(
            cdist(fit.centroids, fit.centroids, "sqeuclidean"), fit.groups.labels, fit.groups.labels
        )

    def classification_functions(self) -> pd.DataFrame:
        self._require_linear("classification functions")
        fit = self.fit
        whitened = fit.moments.means @ fit.pooled.inverse
        constants = np.log(self.rule.priors) - np.square(whitened).sum(axis=1) / 2
        cells = np.vstack([fit.pooled.inverse @ whitened.T, constants])
        return pd.DataFrame(cells, [*fit.columns, "constant"], fit.groups.labels)

    def fisher(self) -> FisherFunction:
        self._require_linear("Fisher's function")
        fit, (first, second) = self.fit, self.rule.priors[:2]
        if len(fit.sizes) > 2 or not self.count:
            raise ValueError(
                "Fisher's function needs two groups, of different means. Use classification_functions()."
            )
        slopes = pd.Series(fit.coefficients[:, 0], fit.columns, name="coefficient", copy=True)
        scores = pd.Series(fit.moments.means @ fit.coefficients[:, 0], fit.groups.labels, name="score")
        return FisherFunction(
            slopes, scores, float(scores.mean() + np.log(first / second) / np.ptp(fit.centroids))
        )

    @cached_property
    def posteriors(self) -> pd.DataFrame:
        table = self.fit.data()
        return pd.DataFrame(softmax(self.rule.scores(table), axis=1), table.rows, self.fit.groups.labels)

    @cached_property
    def confusion(self) -> Confusion:
        groups, predicted = self.fit.groups, self.posteriors.to_numpy().argmax(axis=1)
        return Confusion.of(
            groups.codes, predicted, groups.labels, groups.frequencies, "Confusion by resubstitution"
        )

    @cached_property
    def leave_one_out(self) -> LeaveOneOut:
        groups, scores = self.fit.groups, self.rule.leave_one_out()
        counts = Confusion.of(groups.codes, scores.argmax(axis=1), groups.labels, groups.frequencies).counts
        posteriors = pd.DataFrame(softmax(scores, axis=1), self.fit.rows, groups.labels)
        return LeaveOneOut(counts, "Confusion by leave-one-out", posteriors=posteriors)

    def sections(self) -> dict[str, pd.DataFrame | Confusion | str]:
        """Return what a summary shows. Where the data do not allow a result, there is the reason."""
        fit, linear = self.fit, not isinstance(self.rule, QuadraticRule)
        groups = pd.DataFrame(
            {"size": fit.sizes.astype(np.int64), "prior": self.rule.priors}, fit.groups.labels
        )
        axes = eigenvalue_table(fit.eigenvalues[: self.count], fit.eigenvalues.sum())
        return {
            "Eigenvalues": axes.join(_manova.axis_tests(fit)),
            "Groups": groups.join(self.centroids.coordinates),
            "Tests of equal means": _manova.manova(fit),
            "Box's test of equal covariances": _or_reason(lambda: _manova.box_m(fit).to_frame().T),
            "Raw coefficients": self.by_variable(fit.coefficients),
            "Standardized coefficients": self.standardized(),
            "Structure coefficients": self.by_variable(fit.correlations),
            "Tests of the variables": _manova.variable_tests(fit),
            **(self.fisher().tables() if linear and len(fit.sizes) == 2 and self.count else {}),
            **({"Classification functions": self.classification_functions()} if linear else {}),
            "Squared Mahalanobis distances": self.mahalanobis(),
            self.confusion.title: self.confusion,
            "Confusion by leave-one-out": _or_reason(lambda: self.leave_one_out),
        }

    def assignments(self) -> pd.DataFrame:
        """Tabulate each individual's group, its likeliest group with that one's posterior, and its scores."""
        groups, posteriors = self.fit.groups, self.posteriors.to_numpy()
        columns = {
            "observed": groups.labels[groups.codes],
            "predicted": groups.labels[posteriors.argmax(axis=1)],
            "posterior": posteriors.max(axis=1),
            **{axis: scores.to_numpy() for axis, scores in self.individuals.coordinates.items()},
        }
        return pd.DataFrame(columns, self.fit.rows)[groups.counts > 0]

    def _require_linear(self, what: str) -> None:
        if isinstance(self.rule, QuadraticRule):
            raise ValueError(f'The quadratic rule has no {what}. Use decision_function, or method="linear".')


def _or_reason(result: Callable[[], pd.DataFrame | Confusion]) -> pd.DataFrame | Confusion | str:
    try:
        return result()
    except ValueError as refusal:
        return str(refusal)
