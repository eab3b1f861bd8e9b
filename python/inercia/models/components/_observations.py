"""The rows that PLS and PCR keep."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.linalg import block_diag, lapack

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.kernels._component_regression import ComponentModel
from inercia.resample._design import Design
from inercia.tables._kept import Kept, keep_table
from inercia.tables._numeric import NumericTable
from inercia.tables._weights import RowWeights

_LONE_RESPONSE = pd.Index(["y"])
_FEW_CELLS = 1 << 15
_COLUMNS_A_PASS = 24  # The cross-product of this many columns takes as long as one pass over them.


@dataclass(frozen=True, eq=False)
class Observations:
    """The predictors and the responses side by side: as `cells`, or as a table that can give them.

    ``origins`` lie among the values. ``products`` are the centred cross-products, if they are worth having.
    """

    source: Floats | Kept[NumericTable]
    origins: Floats
    products: Floats | None
    weights: RowWeights
    rows: pd.Index
    predictors: pd.Index
    responses: pd.Index

    @classmethod
    def read(cls, x: NumericTable, y: Any, weights: RowWeights, passes: float) -> Self:
        """Check the data. Each response would take about ``passes`` passes over them."""
        responses = NumericTable.read(y if y.ndim == 2 else y[:, None], "Responses must be numbers.")
        names = responses.columns
        if not responses.named:
            names = _LONE_RESPONSE if len(names) == 1 else pd.Index([f"y{k}" for k in names])
        if weights.frequencies.sum() < 2:
            raise ValueError("A regression needs at least 2 individuals, but the data have 1 sample.")
        parts = x, NumericTable(responses.arrays, x.rows, names, True)
        count, width, labels = len(x.rows), len(x.columns) + len(names), (x.rows, x.columns, names)
        if count * width > _FEW_CELLS and width < min(count / 2, _COLUMNS_A_PASS * passes * len(names)):
            table, masses = x.beside(parts[1]), _uneven(weights)
            moments = table.moments(masses)
            return cls(
                keep_table(table, moments, masses), moments.means[0], moments.matrices[0], weights, *labels
            )
        # The median of three rows is exact for a constant, and no lone outlier moves it.
        used = np.flatnonzero(weights.masses)
        three = used[[0, len(used) // 2, -1]]
        a, b, c = np.column_stack([part[three] for table in parts for part in table.arrays]).astype(
            np.float64
        )
        origins = np.clip(c, np.minimum(a, b), np.maximum(a, b))
        return cls(_cells(parts, origins, weights), origins, None, weights, *labels)

    @cached_property
    def cells(self) -> Floats:
        """The columns (1, x, y), less the origins."""
        source = self.source
        return _cells([source.read()], self.origins, self.weights) if isinstance(source, Kept) else source

    def model(self, components: int, scale: bool, principal: bool) -> ComponentModel:
        """Ask for no more components than the shape allows."""
        most = min(len(self.predictors), max(1, int(np.count_nonzero(self.weights.frequencies)) - 1))
        return ComponentModel(self.origins, len(self.predictors), scale, min(components, most), principal)

    def weighted(self, rows: Integers, masses: Floats) -> Floats:
        """Return these rows, each times the root of its mass."""
        cells: Floats = self.cells[rows]
        cells *= np.sqrt(masses)[:, None]
        return cells

    def roots(self) -> Iterator[tuple[Floats, bool]]:
        """Yield rows with the weighted cross-product of the cells, and whether they keep all its digits.

        The quickest come first.
        """
        masses = _uneven(self.weights)
        if self.products is None or not isinstance(self.source, Kept):
            yield (
                self.cells if masses is None else self.weighted(np.flatnonzero(masses), masses[masses > 0]),
                True,
            )
            return
        corner = np.sqrt(self.weights.masses.sum())
        lengths = np.sqrt(self.products.diagonal().clip(0))
        unit = np.where(lengths > 0, lengths, np.inf)
        triangle, order, rank, _ = lapack.dpstrf(self.products / unit / unit[:, None])
        triangle[rank:] = 0
        yield block_diag([[corner]], np.triu(triangle)[:, np.argsort(order)] * lengths), False
        assert self.source.data is not None
        yield block_diag([[corner]], self.source.data.moments(masses, triangular=True).matrices[0]), True

    def merged(self) -> tuple[Integers, kernels.SurveyDesign]:
        """Return the distinct rows and their design, in an order that only their values decide."""
        size, used = len(self.predictors), self.weights.frequencies > 0
        labels = [*self.predictors, *self.responses]
        order = sorted(range(len(labels)), key=lambda j: (j >= size, str(labels[j])))
        # The last key sorts first, and needs no others if it has no ties.
        if len(np.unique(self.cells[used, 1 + order[-1]])) == used.sum():
            order = order[-1:]
        return Design(self.weights, None, None).merged(self.cells[:, 1 + j] for j in order)


def _uneven(weights: RowWeights) -> Floats | None:
    return None if (weights.masses == 1).all() else weights.masses


def _cells(tables: Sequence[NumericTable], origins: Floats, weights: RowWeights) -> Floats:
    count, width = len(weights.masses), len(origins)
    require_memory(24 * count * width, f"A model of {count:,} rows and {width:,} columns", "Use fewer.")
    cells, first = np.empty((count, 1 + width)), 0
    cells[:, 0] = 1
    with np.errstate(invalid="ignore", over="ignore"):
        for part in (part.reshape(count, -1) for table in tables for part in table.arrays):
            end = first + part.shape[1]
            np.subtract(part, origins[first:end], out=cells[:, first + 1 : end + 1])
            first = end
        if not np.vdot(cells, cells) + origins @ origins < 1e200:
            for table in tables:
                table.require_finite(weights.masses)
    return cells
