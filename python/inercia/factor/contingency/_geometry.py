"""How a table becomes the matrix that is decomposed. Each relative of the plain analysis is a subclass."""

from typing import ClassVar, Self

import numpy as np
import pandas as pd

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers
from inercia.tables._counts import Cells, CountTable
from inercia.tables._labelled import SIDES, Side

from ._blocks import block_axes

# Each residual carries a rounding error near 1e-16 of its expected share, and their norm is no larger.
NOISE = 1e-14


class Geometry:
    """The residuals P - r c' of the chosen lines, over the roots of their weights."""

    kernel: kernels.Geometry | None = None  # The same for the replicates; None for the plain analysis.
    axes_per_value: ClassVar[int] = 1
    no_axes: ClassVar[str] = "The rows are proportional: the inertia is 0, and there are no axes."

    def __init__(self, table: CountTable) -> None:
        self.table = table

    def on(self, table: CountTable) -> Self:
        """Return this geometry for another table, whose labels are among this one's."""
        return type(self)(table)

    def lines(self, side: Side) -> Integers | slice:
        """Locate the points among the table's lines."""
        return slice(None)

    def labels(self, side: Side) -> pd.Index:
        """Return the labels of the points."""
        return self.table.cells.labels(side)

    def masses(self, side: Side) -> Floats:
        """Return each point's share of the grand total."""
        return self.table.masses[side]

    def is_weighted(self, side: Side) -> bool:
        """Tell whether the points weigh their masses, and not 1."""
        return True

    def weights(self, side: Side) -> Floats:
        """Return the weights of the points."""
        return self.masses(side)

    @property
    def most_axes(self) -> int:
        """The largest rank that the residuals can have."""
        return min(len(self.table.row_totals), len(self.table.column_totals)) - 1

    def residuals(self) -> kernels.Residuals:
        """Return the matrix that is decomposed, with all its cells."""
        return self.table.residuals()

    def sparse_residuals(self) -> kernels.SparseResiduals:
        """Return the same for a sparse table, without forming it."""
        cells = self.table.cells
        if any(len(self.labels(side)) < len(cells.labels(side)) for side in SIDES):
            cells = cells.take(*(np.arange(len(cells.labels(side)))[self.lines(side)] for side in SIDES))
        rows, columns = (1 / np.sqrt(self.weights(side)) for side in SIDES)
        roots = self.masses("rows") * rows, self.masses("columns") * columns
        return kernels.sparse_residuals(cells.values, (rows / self.table.total, columns), roots)

    def decompose(self, count: int) -> tuple[kernels.Svd, dict[Side, Floats]]:
        """Return at most ``count`` axes, and the inertia of each point."""
        residuals: kernels.Residuals | kernels.SparseResiduals
        if self.table.is_sparse:
            residuals = self.sparse_residuals()
            svd = self._sparse_axes(residuals, count)
        else:
            residuals = self.residuals()
            svd = self.axes(residuals.values, count)
        return svd, {"rows": residuals.row_inertias, "columns": residuals.column_inertias}

    def axes(self, matrix: Floats, count: int) -> kernels.Svd:
        """Decompose a matrix that has a row for each row point."""
        return kernels.leading_svd(
            matrix, count, noise=NOISE, row_masses=self.weights("rows"), tie_break=self._first_label
        )

    def embedded(self, side: Side, values: Floats) -> Floats:
        """Give a row of ``values`` to every line of the table: zeros to those that are not points."""
        whole = np.zeros((len(self.table.masses[side]), values.shape[1]))
        whole[self.lines(side)] = values
        return whole

    def embedded_axes(self, axes: kernels.Svd) -> kernels.Svd:
        """Extend singular vectors to every line of the table."""
        return kernels.Svd(axes.values, *map(self.embedded, SIDES, axes[1:]))

    def vertices(self, side: Side, standard: Floats) -> Floats:
        """Return where the other side's profile lies if all its counts are in one line of ``side``."""
        if self.kernel is None:
            return standard
        centred: Floats = self.embedded(side, standard) - self.masses(side) @ standard
        return centred

    def counts_behind(self, side: Side) -> Floats:
        """Return how many counts each point is the mean of."""
        return self.weights(side) * self.table.total

    def margin_keeping(self, side: Side, departures: Floats) -> Floats:
        """Extend the points' departures from independence to every line, so that they add up to zero."""
        return departures

    def baseline(self) -> Floats:
        """Return the counts that leave no residuals."""
        return self.table.expected()

    def influence(self, cells: Cells, x: Floats, y: Floats) -> Floats:
        """Return how a count in each cell moves x' S y, for standard x and y, at fixed weights."""
        rows, columns = (self.vertices(side, z[:, None])[:, 0] for side, z in zip(SIDES, (x, y), strict=True))
        moved: Floats = rows[cells[0]] * columns[cells[1]]
        return moved

    def weight_influence(self, cells: Cells, side: Side, products: Floats) -> Floats:
        """Return how a count in each cell moves the weighted sum of the points' ``products``."""
        by_line: Floats = self.is_weighted(side) * self.embedded(side, products[:, None])[:, 0]
        return by_line[cells[SIDES.index(side)]]

    def _first_label(self, rows: list[int]) -> int:
        """Break a tie by label, so that the order of the rows changes nothing."""
        labels = self.labels("rows")
        return min(rows, key=lambda row: str(labels[row]))

    def _sparse_axes(self, residuals: kernels.SparseResiduals, count: int) -> kernels.Svd:
        if self.kernel is None and (between := block_axes(self.table, count, self._first_label)):
            return between
        if residuals.row_inertias.sum() < NOISE**2:
            return kernels.Svd(np.empty(0), *(np.empty((len(self.labels(side)), 0)) for side in SIDES))
        return kernels.leading_sparse_svd(
            residuals.scaled,
            residuals.row_roots[:, None],
            residuals.column_roots[:, None],
            count,
            noise=NOISE,
            row_masses=self.weights("rows"),
            tie_break=self._first_label,
        )


def with_inertias(values: Floats) -> kernels.Residuals:
    """Add the sums of a matrix's squares by row and by column."""
    squares = np.square(values)
    # Products with ones are several times as fast as sums along a short side.
    return kernels.Residuals(values, squares @ np.ones(values.shape[1]), np.ones(len(values)) @ squares)
