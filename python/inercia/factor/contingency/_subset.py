"""Subset correspondence analysis: some lines of a table, under the margins of all of it."""

from typing import Self

import numpy as np
import pandas as pd

from inercia import kernels
from inercia._errors import listing
from inercia.kernels._arguments import Floats, Integers
from inercia.tables._counts import CountTable, SplitTable
from inercia.tables._labelled import SIDES, Labels, Side, positions

from ._geometry import Geometry, with_inertias


class SubsetGeometry(Geometry):
    """The block of the whole table's residuals where the chosen lines meet."""

    no_axes = "The subset is just as independence predicts: the inertia is 0, and there are no axes."

    def __init__(self, table: CountTable, chosen: dict[Side, pd.Index]) -> None:
        super().__init__(table)
        self._lines = {side: np.flatnonzero(table.cells.labels(side).isin(chosen[side])) for side in SIDES}
        self._labels = {side: table.cells.labels(side)[self._lines[side]] for side in SIDES}
        self.kernel = kernels.Geometry(self._lines["rows"], self._lines["columns"])

    @classmethod
    def of(cls, split: SplitTable, rows: Labels | None, columns: Labels | None) -> Self:
        """Check the options ``subset_rows`` and ``subset_columns``."""
        return cls(
            split.active,
            {"rows": _chosen(split, "rows", rows), "columns": _chosen(split, "columns", columns)},
        )

    def on(self, table: CountTable) -> Self:
        return type(self)(table, self._labels)

    def lines(self, side: Side) -> Integers:
        return self._lines[side]

    def labels(self, side: Side) -> pd.Index:
        return self._labels[side]

    def masses(self, side: Side) -> Floats:
        return self.table.masses[side][self._lines[side]]

    @property
    def most_axes(self) -> int:
        return min(super().most_axes, *map(len, self._lines.values()))

    def residuals(self) -> kernels.Residuals:
        cells = self.table.cells.take(self._lines["rows"], self._lines["columns"]).dense().values
        expected = np.outer(self.masses("rows"), self.masses("columns"))
        return with_inertias((cells / self.table.total - expected) / np.sqrt(expected))

    def margin_keeping(self, side: Side, departures: Floats) -> Floats:
        outside = self.table.masses[side].copy()
        outside[self._lines[side]] = 0
        whole = self.embedded(side, departures)
        return whole - np.outer(outside / outside.sum(), departures.sum(axis=0)) if outside.any() else whole


def _chosen(split: SplitTable, side: Side, wanted: Labels | None) -> pd.Index:
    if wanted is None:
        return split.active.cells.labels(side)
    labels, option = split.whole.labels(side), f"subset_{side}"
    lines = positions(wanted, labels, option)
    both = np.intersect1d(lines, split.supplementary_lines[side])
    if both.size:
        raise ValueError(
            f"{option} and supplementary_{side} both name {listing(labels[both])}. Keep each in one of them."
        )
    if not np.isin(lines, split.active_lines[side]).any():
        raise ValueError(
            f"{option} names no active {side[:-1]} with counts. Name some, or pass None for all."
        )
    return labels[lines]
