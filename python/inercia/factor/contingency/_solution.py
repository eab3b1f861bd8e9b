"""The correspondence analysis of a checked table, or a relative of it, as arrays."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from inercia import kernels
from inercia._errors import warn
from inercia.factor._base import FactorMethod
from inercia.factor._cloud import Cloud
from inercia.kernels._arguments import Floats
from inercia.tables._counts import CountTable, other
from inercia.tables._labelled import SIDES, Labelled, Side
from inercia.tables._sparse import SparseLabelled

from ._geometry import Geometry


@dataclass
class Solution:
    """The leading axes of a table. ``complete`` says that it has no others."""

    geometry: Geometry
    svd: kernels.Svd
    eigenvalues: Floats
    total_inertia: float
    inertias: dict[Side, Floats]
    complete: bool

    @classmethod
    def of(cls, table: CountTable, count: int) -> Self:
        """Find at most ``count`` axes of the plain analysis."""
        return cls.under(Geometry(table), count)

    @classmethod
    def under(cls, geometry: Geometry, count: int) -> Self:
        """Find at most ``count`` axes."""
        most = geometry.most_axes
        svd, inertias = geometry.decompose(min(count, most))
        if svd.values.size and svd.values.item(0) > 1:  # By rounding, in a table of blocks.
            np.minimum(svd.values, 1, out=svd.values)
        if svd.values.size == 0:
            inertias = {side: np.zeros_like(rounding) for side, rounding in inertias.items()}
        complete = svd.values.size < count or svd.values.size == most
        return cls(geometry, svd, svd.values * svd.values, float(inertias["rows"].sum()), inertias, complete)

    def with_axes(self, count: int) -> Self:
        """Return a solution with at least ``count`` axes, or with all that exist."""
        return self if self.complete or count <= self.size else self.under(self.geometry, count)

    def for_resampling(self) -> Self:
        """Make a small sparse table dense, since its replicates can then share the SIMD lanes."""
        if isinstance(self.table.cells, SparseLabelled) and self.table.cells.is_small:
            return replace(self, geometry=self.geometry.on(self.table.dense()))
        return self

    def publish(self, model: FactorMethod, notes: list[str]) -> None:
        """Issue the notes, then set the results that every factor method has."""
        warn(*notes)
        model.eigenvalues_ = self.eigenvalues.copy()
        model.total_inertia_ = self.total_inertia
        model.notes_ = notes
        model.rows_, model.columns_ = self.cloud("rows"), self.cloud("columns")
        model.supplementary_rows_ = model.supplementary_columns_ = Cloud.empty(self.eigenvalues)

    @property
    def table(self) -> CountTable:
        """The active table, with any lines that count in the margins only."""
        return self.geometry.table

    @property
    def size(self) -> int:
        """The number of axes."""
        return len(self.svd.values)

    def masses(self, side: Side) -> Floats:
        """Return each point's weight: as a rule, its share of the grand total."""
        return self.geometry.weights(side)

    def vectors(self, side: Side) -> Floats:
        """Return the singular vectors, points by axes."""
        return self.svd.left if side == "rows" else self.svd.right

    def standard(self, side: Side) -> Floats:
        """Return the standard coordinates."""
        return self.vectors(side) / np.sqrt(self.masses(side))[:, None]

    def principal(self, side: Side) -> Floats:
        """Return the principal coordinates."""
        principal = self.standard(side)
        principal *= self.svd.values
        return principal

    def departures(self, count: int) -> tuple[Floats, Floats]:
        """Return L and R, with a row for every line, such that the first ``count`` axes add L R' to P."""
        left, right = (
            self.geometry.margin_keeping(
                side, self.vectors(side)[:, :count] * np.sqrt(self.masses(side))[:, None]
            )
            for side in SIDES
        )
        return left * self.svd.values[:count], right

    def rebuilt(self, count: int) -> Floats:
        """Return the table that the first ``count`` axes describe. Its cells may be negative."""
        left, right = self.departures(count)
        return self.geometry.baseline() + self.table.total * left @ right.T

    def scaled_profiles(self, side: Side) -> Floats:
        """Return centred profiles between which Euclidean distances are those of the analysis."""
        residuals = self.geometry.residuals().values
        return (residuals if side == "rows" else residuals.T) / np.sqrt(self.masses(side))[:, None]

    def cloud(self, side: Side) -> Cloud:
        """Return the active points."""
        masses = self.masses(side)
        return Cloud(
            self.geometry.labels(side),
            self.principal(side),
            self.eigenvalues,
            masses,
            self.inertias[side] / masses,
        )

    def place(self, side: Side, lines: Labelled, totals: Floats) -> Floats:
        """Return the principal coordinates of points of ``side``, given as rows with their totals."""
        geometry, across = self.geometry, other(side)
        standard = self.standard(across)
        if not (len(totals) and self.size):
            return np.empty((len(totals), self.size))
        vertices = geometry.embedded(across, standard) - geometry.masses(across) @ standard
        if isinstance(lines, SparseLabelled):
            sums: Floats = lines.values @ vertices
        else:
            sums, _ = kernels.project(lines.values, np.zeros(len(vertices)), vertices)
        # A point that weighs 1 lies at its profile's place times its mass.
        sums /= np.where(totals > 0, totals, 1)[:, None] if geometry.is_weighted(side) else self.table.total
        return sums

    def project(self, side: Side, lines: Labelled, totals: Floats, offsets: Floats | None = None) -> Cloud:
        """As `place`, with the distances from the centre. A point with no counts goes there.

        ``offsets`` are taken off their scaled profiles, which must then be dense.
        """
        geometry, across = self.geometry, other(side)
        masses, principal = totals / self.table.total, self.place(side, lines, totals)
        reach, weights = (
            (1.0 * (totals > 0), masses) if geometry.is_weighted(side) else (masses, np.ones_like(masses))
        )
        column_scales = 1 / np.sqrt(geometry.weights(across))
        scales, centre = reach / np.where(totals > 0, totals, 1), geometry.masses(across) * column_scales
        cells = lines.values[:, geometry.lines(across)]
        if isinstance(lines, SparseLabelled) and len(totals):
            distances = kernels.sparse_residuals(cells, (scales, column_scales), (reach, centre)).row_inertias
        else:
            centred = (cells if len(totals) else np.empty(cells.shape)) * scales[:, None]
            centred *= column_scales
            centred -= np.outer(reach, centre)
            if offsets is not None:
                centred -= offsets
                principal -= offsets @ self.vectors(across)
            distances = np.einsum("ij,ij->i", centred, centred)
        return Cloud(lines.rows, principal, self.eigenvalues, weights, distances, active=False)
