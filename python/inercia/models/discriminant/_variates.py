"""Canonical variates: the directions that part groups most, in units of the spread within them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from inercia import kernels
from inercia.kernels._arguments import Floats
from inercia.kernels._scaling import orientation
from inercia.tables._groups import Groups
from inercia.tables._kept import Kept, measure_and_keep
from inercia.tables._numeric import NumericTable

from ._whitening import Whitening, group_whitenings, pooled_whitening

_EPSILON = np.finfo(np.float64).eps


@dataclass(frozen=True, eq=False)
class Variates:
    """A basis with a variate for each variable. The first are the axes, and the others part no groups.

    Attributes
    ----------
    kept : list of int
        The positions of the variables that were not set aside. All else is about those alone.
    eigenvalues : array
        The positive ones of W^-1 B, for the sums of squares within and between the groups.
    coefficients : (variables, variates) array
    centroids : (groups, axes) array
    """

    source: Kept[NumericTable]
    kept: list[int]
    rows: pd.Index
    columns: pd.Index
    groups: Groups
    moments: kernels.Moments
    pooled: Whitening
    centre: Floats
    eigenvalues: Floats
    turn: Floats
    coefficients: Floats
    centroids: Floats
    notes: list[str]

    @classmethod
    def of(cls, table: NumericTable, groups: Groups) -> Self:
        """Fit, in one pass over well-conditioned data."""
        whole, source = measure_and_keep(table, groups.frequencies, groups.codes)
        whole = whole._replace(totals=np.bincount(groups.codes, groups.frequencies).astype(float))  # Exact.
        pooled, kept, notes = pooled_whitening(table, groups, whole)
        sizes, means = whole.totals, whole.means[:, kept]
        moments = kernels.Moments(sizes, means, whole.matrices[:, kept][:, :, kept]) if notes else whole
        apart = means - means[0]
        shift = sizes @ apart / sizes.sum()
        places, roots = (apart - shift) @ pooled.inverse, np.sqrt(sizes / (sizes.sum() - len(sizes)))
        left, values, right = np.linalg.svd(places * roots[:, None], full_matrices=len(sizes) < len(kept))
        rounding = np.linalg.norm(np.abs(means).max(axis=0) @ np.abs(pooled.inverse)) + 50 * (1 + values[0])
        rank = min(np.count_nonzero(values > 2 * _EPSILON * rounding), len(sizes) - 1)
        turn = right.T
        turn[:, :rank] = turn[:, :rank] @ orientation(left[:, :rank], values[:rank], sizes)
        rises = (places[-1] - places[0]) @ turn[:, :rank]
        turn[:, :rank] *= np.where(rises < -1e-8 * values[:rank], -1, 1)
        fit = (
            pooled,
            means[0] + shift,
            values[:rank] ** 2,
            turn,
            pooled.inverse @ turn,
            places @ turn[:, :rank],
        )
        return cls(source, kept, table.rows, table.columns[kept], groups, moments, *fit, notes)

    @property
    def sizes(self) -> Floats:
        """The individuals in each group."""
        return self.moments.totals

    @property
    def freedom(self) -> float:
        """The degrees of freedom within the groups."""
        return float(self.sizes.sum() - len(self.sizes))

    @property
    def deviations(self) -> Floats:
        """The pooled standard deviation of each variable."""
        deviations: Floats = np.linalg.norm(self.pooled.root, axis=0)
        return deviations

    @cached_property
    def correlations(self) -> Floats:
        """Those of each variable with each variate, within the groups."""
        return self.pooled.root.T @ self.turn / self.deviations[:, None]

    @cached_property
    def spectrum(self) -> Floats:
        """The eigenvalue of every variate, zeros included."""
        return np.pad(self.eigenvalues, (0, len(self.kept) - len(self.eigenvalues)))

    @cached_property
    def places(self) -> Floats:
        """The centroids on every variate."""
        return np.pad(self.centroids, ((0, 0), (0, len(self.kept) - len(self.eigenvalues))))

    @cached_property
    def own(self) -> list[Whitening]:
        """The whitening of each group by its own covariance."""
        return group_whitenings(self.data(), self.groups, self.moments)

    def data(self) -> NumericTable:
        """Return the fitted rows."""
        return self.source.read().select(self.kept)

    def scores(self, table: NumericTable, count: int | None = None) -> Floats:
        """Place rows on the first ``count`` variates, or on all."""
        if count == 0:
            table.require_finite()
            return np.empty((table.shape[0], 0))
        return table.project(self.centre, self.coefficients[:, :count])[0]


def in_blocks(table: NumericTable) -> list[slice]:
    """Cut rows into blocks that can be whitened without holding a copy of them all."""
    step = max(256, (1 << 19) // table.shape[1])
    return [slice(first, first + step) for first in range(0, table.shape[0], step)]


def squared_lengths(table: NumericTable, centre: Floats, matrix: Floats) -> Floats:
    """Return the sum of the squares of each row of ``(table - centre) @ matrix``."""
    blocks = (table.take(rows).project(centre, matrix)[0] for rows in in_blocks(table))
    return np.concatenate([np.einsum("ij,ij->i", block, block) for block in blocks])
