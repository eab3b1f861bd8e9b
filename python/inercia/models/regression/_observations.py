"""The rows that a regression keeps, for diagnostics, tests and the bootstrap."""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.resample._design import Design
from inercia.tables._kept import Kept
from inercia.tables._numeric import NumericTable


class Individuals(NamedTuple):
    """A row for each individual. ``unit_ends`` is empty if they are exchangeable, as in `NullModel`."""

    cells: Floats
    masses: Floats
    unit_ends: Integers


@dataclass(frozen=True, eq=False)
class Observations:
    """Some columns of the fitted rows, of which the last is the response, and how they were sampled."""

    kept: Kept[NumericTable]
    columns: list[int]
    design: Design

    def table(self) -> NumericTable:
        """Return all the columns."""
        return self.kept.read().select(self.columns)

    def split(self) -> tuple[NumericTable, Floats]:
        """Return the predictors and the response."""
        table = self.table()
        return table.select(range(len(self.columns) - 1)), table.vectors()[-1]

    def take(self, columns: list[int]) -> Self:
        """Keep these columns, in this order."""
        return replace(self, columns=[self.columns[k] for k in columns])

    def distinct(self) -> tuple[Floats, kernels.SurveyDesign]:
        """Return the distinct rows, in an order that depends only on their values, with their design."""
        table = self.table()
        rows, design = self.design.merged(table.vectors())
        return table.to_numpy()[rows], design

    def individuals(self) -> Individuals:
        """Repeat each distinct row as often as it occurs, unless it is part of a cluster."""
        cells, design = self.distinct()
        count = int(design.copies[design.unit_of_row].sum())
        require_memory(
            48 * count * (cells.shape[1] + 8), f"Rearranging {count:,} individuals", "Use bootstrap."
        )
        order = np.argsort(design.unit_of_row, kind="stable")
        rows = np.repeat(order, design.copies[design.unit_of_row[order]])
        if self.design.clusters is not None:
            ends = np.bincount(design.unit_of_row).cumsum()
        else:
            ends = np.arange(1, 1 if self.design.exchangeable else count + 1)
        return Individuals(cells[rows], design.masses[rows], ends)
