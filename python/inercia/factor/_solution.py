"""The correspondence analysis of a checked table, as arrays."""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from inercia import kernels
from inercia.kernels._arguments import Floats
from inercia.tables._counts import CountTable, other
from inercia.tables._labelled import Labelled, Side

from ._cloud import Cloud

# Each residual carries a rounding error near 1e-16 of its expected share, and their norm is no larger.
_NOISE = 1e-14


@dataclass(frozen=True)
class Solution:
    """The leading axes of a table. ``complete`` says that it has no others."""

    table: CountTable
    svd: kernels.Svd
    eigenvalues: Floats
    total_inertia: float
    inertias: dict[Side, Floats]
    complete: bool

    @classmethod
    def of(cls, table: CountTable, count: int) -> Self:
        """Find at most ``count`` axes."""
        residuals = table.residuals()
        most = min(residuals.values.shape) - 1
        svd = kernels.leading_svd(
            residuals.values,
            min(count, most),
            noise=_NOISE,
            row_masses=table.masses["rows"],
            # By label, so that the order of the rows changes nothing.
            tie_break=partial(min, key=lambda row: str(table.cells.rows[row])),
        )
        np.minimum(svd.values, 1, out=svd.values)
        inertias: dict[Side, Floats] = {"rows": residuals.row_inertias, "columns": residuals.column_inertias}
        if svd.values.size == 0:
            inertias = {side: np.zeros_like(rounding) for side, rounding in inertias.items()}
        complete = svd.values.size < count or svd.values.size == most
        return cls(table, svd, svd.values * svd.values, float(inertias["rows"].sum()), inertias, complete)

    def with_axes(self, count: int) -> Self:
        """Return a solution with at least ``count`` axes, or with all that exist."""
        return self if self.complete or count <= self.size else self.of(self.table, count)

    @property
    def size(self) -> int:
        """The number of axes."""
        return len(self.svd.values)

    def masses(self, side: Side) -> Floats:
        """Return each point's share of the grand total."""
        return self.table.masses[side]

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
        masses = self.masses(side)
        return Cloud(
            self.table.cells.labels(side),
            self.principal(side),
            self.eigenvalues,
            masses,
            self.inertias[side] / masses,
        )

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
