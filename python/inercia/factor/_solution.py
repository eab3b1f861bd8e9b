"""The correspondence analysis of a checked table, as arrays."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from inercia import kernels
from inercia.kernels._arguments import Floats
from inercia.tables._counts import CountTable, other
from inercia.tables._labelled import Labelled, Side

from ._axes import principal_axes
from ._cloud import Cloud

# Each residual carries a rounding error near 1e-16 of its expected share, and their norm is no larger.
_NOISE = 1e-14


@dataclass(frozen=True)
class Solution:
    """The leading axes of a table. ``complete`` says that it has no others."""

    table: CountTable
    svd: kernels.Svd
    inertias: dict[Side, Floats]
    complete: bool

    @classmethod
    def of(cls, table: CountTable, count: int) -> Self:
        """Find at most ``count`` axes."""
        residuals = table.residuals()
        most = min(residuals.values.shape) - 1
        svd = principal_axes(
            residuals.values, table.row_totals / table.total, table.cells.rows, min(count, most), _NOISE
        )
        np.minimum(svd.values, 1, out=svd.values)
        exists = svd.values.size > 0
        inertias: dict[Side, Floats] = {
            "rows": exists * residuals.row_inertias,
            "columns": exists * residuals.column_inertias,
        }
        return cls(table, svd, inertias, complete=svd.values.size < count or svd.values.size == most)

    def with_axes(self, count: int) -> Self:
        """Return a solution with at least ``count`` axes, or with all that exist."""
        return self if self.complete or count <= self.size else self.of(self.table, count)

    @property
    def size(self) -> int:
        """The number of axes."""
        return len(self.svd.values)

    @property
    def eigenvalues(self) -> Floats:
        """The inertia of each axis."""
        return self.svd.values**2

    @property
    def total_inertia(self) -> float:
        """Chi-square over the grand total."""
        return float(self.inertias["rows"].sum())

    def masses(self, side: Side) -> Floats:
        """Return each point's share of the grand total."""
        return (self.table.row_totals if side == "rows" else self.table.column_totals) / self.table.total

    def vectors(self, side: Side) -> Floats:
        """Return the singular vectors, points by axes."""
        return self.svd.left if side == "rows" else self.svd.right

    def standard(self, side: Side) -> Floats:
        """Return the standard coordinates."""
        return self.vectors(side) / np.sqrt(self.masses(side))[:, None]

    def principal(self, side: Side) -> Floats:
        """Return the principal coordinates."""
        return self.standard(side) * self.svd.values

    def rebuilt(self, count: int) -> Floats:
        """Return the table that the first ``count`` axes describe. Its cells may be negative."""
        return self.table.expected() * (
            1 + self.principal("rows")[:, :count] @ self.standard("columns")[:, :count].T
        )

    def scaled_profiles(self, side: Side) -> Floats:
        """Return centred profiles between which Euclidean distances are chi-square distances."""
        masses = self.masses(other(side))
        return (self.table.facing(side).profiles() - masses) / np.sqrt(masses)

    def cloud(self, side: Side) -> Cloud:
        """Return the active points."""
        labels = self.table.cells.rows if side == "rows" else self.table.cells.columns
        masses = self.masses(side)
        return Cloud(labels, self.principal(side), self.eigenvalues, masses, self.inertias[side] / masses)

    def project(self, side: Side, lines: Labelled) -> Cloud:
        """Place supplementary points of ``side``, given as rows. One with no counts goes to the centre."""
        totals = lines.values.sum(axis=1, keepdims=True)
        centre = self.masses(other(side))
        centred = lines.values / np.where(totals > 0, totals, 1)
        centred -= centre
        centred[totals[:, 0] == 0] = 0
        principal = centred @ self.standard(other(side))
        distances = np.square(centred, out=centred) @ (1 / centre)
        return Cloud(
            lines.rows, principal, self.eigenvalues, totals[:, 0] / self.table.total, distances, active=False
        )
