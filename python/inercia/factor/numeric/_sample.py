"""The rows of a numeric analysis, in the form in which they are resampled."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.kernels._components import CENTRED, LEVEL, SCALED, NumericRows
from inercia.resample._design import Design
from inercia.tables._numeric import NumericTable

from ._imputation import Completion, filled_with_means
from ._solution import Layout, NumericSolution


@dataclass(frozen=True, eq=False)
class NumericSample:
    """Distinct rows, in an order of their own, with their design. ``table`` has NaN where they have gaps."""

    table: NumericTable
    design: kernels.SurveyDesign
    exchangeable: bool
    unit: str

    @classmethod
    def of(cls, table: NumericTable, design: Design) -> Self:
        """Merge identical rows."""
        require_memory(40 * np.prod(table.shape, dtype=float), "Resampling these data", "Use fewer rows.")
        cells = table.to_numpy()
        rows, merged = design.merged([_ranks(cells)])
        distinct = NumericTable((cells[rows],), pd.RangeIndex(len(rows)), table.columns, table.named)
        return cls(distinct, merged, design.exchangeable, design.unit)

    @cached_property
    def missing(self) -> NDArray[np.bool_]:
        """Which cells have no value."""
        return np.isnan(self.table.arrays[0])

    @cached_property
    def copies(self) -> Integers:
        """How many units each row stands for."""
        return self.design.copies[self.design.unit_of_row]

    @property
    def masses(self) -> Floats:
        """The whole weight of each row."""
        return self.design.masses * self.copies

    @cached_property
    def as_observed(self) -> NumericTable:
        """The table with each gap at its column's mean, where it adds to no covariance."""
        if not self.missing.any():
            return self.table
        return replace(self.table, arrays=(filled_with_means(self.table, self.masses)[0],))

    def rows(self, fitted: NumericSolution, completion: Completion | None) -> NumericRows:
        """Lay the rows out for replicates of the whole analysis.

        Imputation starts from the means, as a fit does: from the fit's own values it could stay near them.
        """
        cells, layout = in_units(self.as_observed.arrays[0], fitted), fitted.layout
        rows = NumericRows(cells, self.design, kinds(layout), layout.group_ends)
        if completion is None:
            return rows
        return rows._replace(
            gaps=np.flatnonzero(self.missing),
            imputed_axes=len(completion.fitted.eigenvalues),
            noise_axes=completion.noise_axes,
        )


def _ranks(cells: Floats) -> Integers:
    """Rank the rows by their values, in one sort of bytes and not one sort for each column."""
    bits = np.where(np.isnan(cells), np.inf, cells + 0).view(np.int64)  # Adding 0 turns -0 into 0.
    bits ^= (bits >> 63) | np.iinfo(np.int64).min
    keys = bits.astype(">i8").view(f"V{8 * cells.shape[1]}").ravel()
    return np.unique(keys, return_inverse=True)[1].astype(np.int64)


def kinds(layout: Layout) -> Integers:
    """Say how the kernels are to scale each column."""
    return np.where(layout.coding.is_level, LEVEL, np.where(layout.is_scaled, SCALED, CENTRED))


def in_units(cells: Floats, fitted: NumericSolution) -> Floats:
    """Centre and scale the numbers as the fit did, and leave the indicators as they are."""
    levels = fitted.layout.coding.is_level
    cells = cells - np.where(levels, 0, fitted.spread.means)
    cells *= np.where(levels, 1, fitted.metric.inverse_scales)
    return cells
