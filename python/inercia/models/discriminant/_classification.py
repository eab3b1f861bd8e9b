"""Rules that assign rows to groups, and what each would say of a row that it had not seen."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial.distance import cdist

from inercia._errors import quote
from inercia.kernels._arguments import Floats, require_memory
from inercia.tables._numeric import NumericTable

from ._variates import Variates, squared_lengths

# Of a covariance's determinant, without one row. Below it the closed form loses its digits.
_LEAST_LEFT = 1e-6


@dataclass(frozen=True, eq=False)
class LinearRule:
    """Normal groups with one covariance. A row's score in a group is its log posterior, plus a constant."""

    fit: Variates
    priors: Floats

    def distances(self, table: NumericTable) -> Floats:
        """Return the squared Mahalanobis distance from each row to the mean of each group."""
        fit = self.fit
        squares = self._on_axes(table)
        if len(fit.eigenvalues) < len(fit.kept):
            squares += squared_lengths(table, fit.centre, fit.coefficients[:, len(fit.eigenvalues) :])[
                :, None
            ]
        return squares

    def scores(self, table: NumericTable) -> Floats:
        """Score rows. Off the axes, a row is equally far from all the groups."""
        scores = self._on_axes(table)
        scores *= -0.5
        scores += np.log(self.priors)
        return scores

    def leave_one_out(self) -> Floats:
        """Score each fitted row by the rule without one individual of it, with the whole sample's priors."""
        table, groups = self.fit.data(), self.fit.groups
        scores, left = self._downdated(self.distances(table))
        if (unused := np.flatnonzero(groups.counts == 0)).size:
            scores[unused] = self.scores(table.take(unused))
        # Such a row alone spans a direction, so there are hardly more of them than variables.
        for row in np.flatnonzero((left <= _LEAST_LEFT) & (groups.counts > 0)).tolist():
            others = replace(groups, frequencies=groups.counts - (np.arange(len(left)) == row))
            try:
                refit = Variates.of(table, others)
                scores[row] = replace(self, fit=refit).scores(table.take(np.array([row])).select(refit.kept))
            except ValueError as refusal:
                raise ValueError(f"The row {quote(table.rows[row])} cannot be left out. {refusal}") from None
        return scores

    def _on_axes(self, table: NumericTable) -> Floats:
        self._require_room(table)
        # With the few centroids first, each group's column is contiguous, and later passes are long ones.
        points = np.ascontiguousarray(self.fit.scores(table, len(self.fit.eigenvalues)))
        return np.asarray(cdist(self.fit.centroids, points, "sqeuclidean")).T

    def _require_room(self, table: NumericTable) -> None:
        rows, groups = table.shape[0], len(self.priors)
        require_memory(32 * rows * groups, f"Scoring {rows:,} rows in {groups:,} groups", "Pass fewer rows.")

    def _downdated(self, squares: Floats) -> tuple[Floats, Floats]:
        """Return the scores by Sherman and Morrison's formula, and the share of the determinant left."""
        fit, codes = self.fit, self.fit.groups.codes
        places, alone = (np.arange(len(codes)), codes), fit.sizes[codes] == 1
        own, stretch = squares[places], (fit.sizes / np.maximum(fit.sizes - 1, 1))[codes]
        left = 1 - stretch * own / fit.freedom
        inner = (squares + own[:, None] - cdist(fit.centroids, fit.centroids, "sqeuclidean")[codes]) / 2
        squares += inner**2 * (stretch / (fit.freedom * np.maximum(left, _LEAST_LEFT)))[:, None]
        squares[places] *= stretch**2
        # A group of one leaves with its row, and takes no degree of freedom.
        squares[~alone] *= 1 - 1 / fit.freedom
        squares[alone, codes[alone]] = np.inf
        return np.log(self.priors) - squares / 2, left


@dataclass(frozen=True, eq=False)
class QuadraticRule(LinearRule):
    """Normal groups, each with its own covariance."""

    def __post_init__(self) -> None:
        _ = self.fit.own  # A group that has none is refused at once.

    def distances(self, table: NumericTable) -> Floats:
        """Return the squared Mahalanobis distance from each row to each group, in that group's metric."""
        self._require_room(table)
        pairs = zip(self.fit.moments.means, self.fit.own, strict=True)
        return np.column_stack([squared_lengths(table, means, own.inverse) for means, own in pairs])

    def scores(self, table: NumericTable) -> Floats:
        """Score rows."""
        return self._constants - self.distances(table) / 2

    @property
    def _constants(self) -> Floats:
        determinants = np.array([own.log_determinant for own in self.fit.own])
        return np.asarray(np.log(self.priors) - (determinants - self.fit.pooled.log_determinant) / 2)

    def _downdated(self, squares: Floats) -> tuple[Floats, Floats]:
        codes = self.fit.groups.codes
        places, freedom = (np.arange(len(codes)), codes), self.fit.sizes[codes] - 1
        own, stretch, shrink = squares[places], 1 + 1 / freedom, np.maximum(1 - 1 / freedom, _LEAST_LEFT)
        left = np.maximum(1 - stretch * own / freedom, _LEAST_LEFT)
        squares[places] = (
            shrink * stretch**2 * own / left + np.log(left) - len(self.fit.kept) * np.log(shrink)
        )
        return self._constants - squares / 2, left
