"""Canonical correspondence analysis: the part of a table that predictors on its rows explain."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags

from inercia._errors import check_choice, listing
from inercia.factor._base import EVERY_AXIS, axes_wanted, coordinates_like
from inercia.factor._cloud import Cloud
from inercia.kernels._arguments import Floats
from inercia.tables._counts import split_table
from inercia.tables._labelled import Labels, positions
from inercia.tables._predictors import Term, as_variables, learn_terms, variables_for
from inercia.views._text import axis_names

from ._canonical_inference import CanonicalInference
from ._constrained import CanonicalGeometry, new_directions, without
from ._diagnostics import suspicions
from ._geometry import NOISE
from ._plots import CanonicalPlots
from ._solution import Solution


class CanonicalCA(CanonicalInference, CanonicalPlots):
    """A map of the differences between rows, such as sites, that their predictors explain.

    Parameters
    ----------
    n_components : int or None
        The most constrained axes to keep; None keeps all.
    conditions : list of labels, optional
        Predictors whose effect is taken out first, for a partial analysis.
    categorical : list of labels, optional
        Predictors whose numbers are only codes. Text, truth values and categories need not be listed.
    totals : {"auto", "keep"}

    Attributes
    ----------
    eigenvalues_ : array
        Of the constrained axes.
    total_inertia_, conditional_inertia_, constrained_inertia_, unconstrained_inertia_ : float
        That of the table, and its three parts.
    rows_ : Cloud
        Each row where its own profile puts it (the weighted-average scores).
    fitted_rows_ : Cloud
        Each row where its predictors put it (the linear-combination scores). These make the axes, so their
        contributions are also those of ``rows_``.
    columns_ : Cloud
    correlations_ : pandas.DataFrame
        Of each numeric constraint and each ``variable:level`` with the fitted rows, weighted by their masses.
    centroids_ : pandas.DataFrame
        The weighted mean of the fitted rows at each ``variable:level`` of the constraints.

    Examples
    --------
    >>> counts = [[9, 1], [7, 3], [3, 7], [1, 9]]
    >>> model = CanonicalCA().fit(counts, pd.DataFrame({"soil": ["dry", "dry", "wet", "wet"]}))
    >>> round(model.constrained_inertia_, 12), round(model.total_inertia_, 12)
    (0.36, 0.4)
    """

    def __init__(
        self,
        n_components: int | None = 5,
        conditions: Labels | None = None,
        categorical: Labels | None = None,
        totals: Literal["auto", "keep"] = "auto",
    ) -> None:
        self.n_components = n_components
        self.conditions = conditions
        self.categorical = categorical
        self.totals = totals

    def fit(self, X: Any, y: Any) -> Self:
        """Analyse the table ``X`` with ``y``, a frame or an array of predictors for its rows."""
        count, split = axes_wanted(self.n_components), split_table(X, totals=self.totals)
        frame = variables_for(y, split.whole, split.active_lines["rows"])
        terms = learn_terms(frame, self.categorical)
        given = positions(self.conditions, frame.columns, "conditions")
        conditions = [terms[place] for place in given]
        constraints = {term.name: term.code(frame) for place, term in enumerate(terms) if place not in given}
        if not constraints:
            raise ValueError("There is no predictor besides the conditions. Add one, or use CA.")
        coded = {term.name: term.code(frame) for term in conditions} | constraints
        held = _beside([np.empty((len(frame), 0)), *(coded[term.name] for term in conditions)])
        geometry = CanonicalGeometry(split.active, held, _beside(constraints.values()))
        if not geometry.constraints.size:
            raise ValueError(
                f"The predictors {listing(constraints)} are constant, given any conditions. Use others."
            )
        solution = Solution.under(geometry, count)
        self._split, self._geometry, self._solution = split, geometry, solution
        self._terms, self._conditions, self._constraints = terms, conditions, constraints
        self._predictors = frame.columns
        # The predictors lie in the space of the regression, so a few coordinates stand for their rows.
        reduced = {name: geometry.reduced(columns * geometry.roots) for name, columns in coded.items()}
        axes = geometry.reduced(solution.svd.left)
        on_given = (
            geometry.given.T @ geometry.whole.values if conditions else np.zeros((1, len(solution.svd.right)))
        )
        self._on_conditions = _regression([reduced[term.name] for term in conditions], on_given)
        self._on_terms = _regression([reduced[term.name] for term in terms], axes * solution.svd.values)

        solution.publish(self, [*split.notes, *self._doubts(reduced), *suspicions(solution, "removing it")])
        self._record_columns(split.whole)
        self._set_inertias(on_given)
        self._set_clouds()
        self._relate_predictors(reduced, axes)
        return self

    def transform(self, X: Any, y: Any = None) -> Any:
        """Return the principal coordinates of the rows of ``X``: a frame for a frame, else an array."""
        return coordinates_like(X, self.project_rows(X, y))

    def fit_transform(self, X: Any, y: Any) -> Any:  # type: ignore[override]
        """Fit, and transform the same rows."""
        return self.fit(X, y).transform(X, y)

    def project_rows(self, X: Any, y: Any = None) -> Cloud:
        """Place new rows by their profiles. A partial analysis needs their conditions in ``y``."""
        lines, totals = self._matched(X, "rows")
        lines, counted = lines.dense(), np.flatnonzero(totals)
        offsets = np.zeros(lines.values.shape)
        if self._conditions:
            if y is None:
                raise ValueError("A partial analysis needs the conditions of the new rows. Pass them as y.")
            frame = variables_for(y, lines, counted, self._predictors)
            offsets[counted] = _with_constant(_coded(self._conditions, frame)) @ self._on_conditions
        return self._solution.project("rows", lines, totals, offsets)

    def project_columns(self, X: Any) -> Cloud:
        """Place new columns on the axes. Their distances are those of their whole profiles."""
        return self._project(X, "columns")

    def predict(self, y: Any) -> pd.DataFrame:
        """Return where the predictors ``y`` put new rows, on the scale of ``fitted_rows_``."""
        self._require_fit()
        frame = as_variables(y, self._predictors)
        scores = _with_constant(_coded(self._terms, frame)) @ self._on_terms
        return pd.DataFrame(scores, frame.index, axis_names(self._solution.size))

    @property
    def pseudo_f_(self) -> float:
        """The constrained inertia over the unconstrained, each for one degree of freedom."""
        self._require_fit()
        if not self.unconstrained_inertia_:
            return np.inf if self.constrained_inertia_ else 0.0
        ratio = self._geometry.residual_df / self._geometry.constraints.shape[1]
        return float(ratio * self.constrained_inertia_ / self.unconstrained_inertia_)

    def spectrum(self, part: Literal["constrained", "unconstrained"] = "constrained") -> Floats:
        """Return every eigenvalue of the ``"constrained"`` or the ``"unconstrained"`` ``part``."""
        self._require_fit()
        check_choice("part", part, ("constrained", "unconstrained"))
        if part == "constrained":
            return super().spectrum()
        geometry = self._geometry
        return geometry.axes(without(geometry.constraints, geometry.responses), EVERY_AXIS).values ** 2

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = tags.target_tags.multi_output = True
        return tags

    def _doubts(self, reduced: dict[Hashable, Floats]) -> list[str]:
        geometry, notes = self._geometry, []
        basis, idle = np.eye(len(geometry.roots) - geometry.residual_df, geometry.given.shape[1]), []
        for name in self._constraints:
            added = new_directions(basis, reduced[name])
            basis = np.hstack([basis, added])
            idle += [] if added.size else [name]
        if idle:
            notes.append(f"These predictors are constant, or follow from earlier ones: {listing(idle)}.")
        if geometry.residual_df == 0:
            notes.append("The predictors fit every row exactly, so they constrain nothing. Use fewer.")
        return notes

    def _set_inertias(self, on_given: Floats) -> None:
        geometry = self._geometry
        sums = (
            geometry.whole.column_inertias.sum(),
            np.vdot(on_given, on_given),
            geometry.unconstrained_inertia(),
        )
        self.total_inertia_, self.conditional_inertia_, self.unconstrained_inertia_ = (
            float(inertia) if inertia > NOISE**2 else 0.0 for inertia in sums
        )
        self.constrained_inertia_ = self._solution.total_inertia

    def _set_clouds(self) -> None:
        solution, geometry = self._solution, self._geometry
        masses, left = solution.masses("rows"), geometry.partial
        self.fitted_rows_ = self.rows_
        averages = geometry.responses @ solution.svd.right
        averages /= geometry.roots
        self.rows_ = _AveragedRows(
            self.rows_.labels,
            averages,
            solution.eigenvalues,
            masses,
            left.row_inertias / masses,
            fitted=self.rows_,
        )
        self.columns_ = replace(
            self.columns_, _squared_distances=left.column_inertias / solution.masses("columns")
        )

    def _relate_predictors(self, reduced: dict[Hashable, Floats], axes: Floats) -> None:
        """Set the correlations and centroids, from coordinates of which the first is along the constant."""
        terms = [term for term in self._terms if term.name in self._constraints]
        labels, names = (
            pd.Index([label for term in terms for label in term.labels]),
            axis_names(axes.shape[1]),
        )
        coded = np.hstack([reduced[term.name] for term in terms])
        lengths, products = np.linalg.norm(coded[1:], axis=0)[:, None], coded[1:].T @ axes[1:]
        self.correlations_ = pd.DataFrame(
            products / np.where(lengths > 1e-12, lengths, np.inf), labels, names
        )
        levels = np.array([term.levels is not None for term in terms for _ in term.labels])
        centroids = products[levels] * self._solution.svd.values / coded[0, levels, None]
        self.centroids_ = pd.DataFrame(centroids, labels[levels], names)

    def _heading(self) -> list[str]:
        given = f", given {listing([term.name for term in self._conditions])}" if self._conditions else ""
        conditional = f"conditional {self.conditional_inertia_:.4g}, " if given else ""
        return [
            f"Canonical correspondence analysis of {len(self.rows_):,} rows and "
            f"{len(self.columns_):,} columns, on {listing(self._constraints)}{given}",
            f"Total inertia {self.total_inertia_:.4g}: {conditional}"
            f"constrained {self.constrained_inertia_:.4g}, "
            f"unconstrained {self.unconstrained_inertia_:.4g} (pseudo-F {self.pseudo_f_:.4g})",
        ]


@dataclass(repr=False, eq=False, kw_only=True)
class _AveragedRows(Cloud):
    fitted: Cloud

    @cached_property
    def contributions(self) -> pd.DataFrame:
        """Those of the fitted rows, which make the axes."""
        return self.fitted.contributions.copy()


def _beside(blocks: Iterable[Floats]) -> Floats:
    """Join columns in Fortran order, in which a pass over a few long ones is several times as fast."""
    return np.vstack([np.ascontiguousarray(block.T) for block in blocks]).T


def _coded(terms: list[Term], frame: pd.DataFrame) -> Floats:
    return _beside([np.empty((len(frame), 0)), *(term.code(frame) for term in terms)])


def _with_constant(coded: Floats) -> Floats:
    return _beside([np.ones((len(coded), 1)), coded])


def _regression(predictors: list[Floats], responses: Floats) -> Floats:
    """Return the coefficients of a constant and of the predictors, given by their first coordinates."""
    size = len(responses)
    design = np.hstack([np.eye(size, 1), *(columns[:size] for columns in predictors)])
    return np.asarray(np.linalg.lstsq(design, responses, rcond=1e-10)[0], float)
