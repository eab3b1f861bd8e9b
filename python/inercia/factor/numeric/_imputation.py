"""Regularised iterative imputation (Josse and Husson 2012): shrunken axes predict each missing cell."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from inercia._errors import quote
from inercia.kernels._arguments import Floats, require_memory
from inercia.tables._numeric import LARGEST, NumericTable

from ._solution import Layout, NumericSolution

_TOLERANCE = 1e-9  # In standard deviations.
_MOST_ITERATIONS = 1000
_LEAST_NOISE = 1e-9  # Without any, a row with too few values would have no single completion.


@dataclass(frozen=True, eq=False)
class Completion:
    """The model that fills cells in: ``fitted``, with each axis shrunk by the share of it that is noise."""

    fitted: NumericSolution
    converged: bool = True

    @classmethod
    def fit(cls, layout: Layout, table: NumericTable, masses: Floats, count: int) -> Self:
        """Analyse and fill in by turns, from the means. At least one axis is left to measure the noise."""
        cells, missing = filled_with_means(table, masses)
        filled = replace(table, arrays=(cells,))
        first = NumericSolution.of(layout, filled, masses, 0)
        count, rows = min(count, first.most_axes - 1), np.flatnonzero(missing.any(axis=1) & (masses > 0))
        tolerances = _TOLERANCE * np.sqrt(first.spread.variances) + 1e-15 * np.abs(first.spread.means)
        for _ in range(_MOST_ITERATIONS):
            model, before = cls(NumericSolution.of(layout, filled, masses, count)), cells[rows]
            cells[rows] = model._predict(before, missing[rows])
            if (np.abs(cells[rows] - before) <= tolerances).all():
                return model
        return replace(model, converged=False)

    @property
    def noise_axes(self) -> int:
        """How many dimensions share the inertia that the axes leave."""
        return max(self.fitted.layout.dimensions(self.fitted.metric) - len(self.fitted.eigenvalues), 1)

    def fill(self, table: NumericTable) -> tuple[NumericTable, NDArray[np.bool_]]:
        """Return a completed copy of the table, and which of its cells were missing."""
        cells, missing = _cells_and_gaps(table)
        rows = missing.any(axis=1)
        cells[rows] = self._predict(cells[rows], missing[rows])
        return replace(table, arrays=(cells,)), missing

    def _predict(self, cells: Floats, missing: NDArray[np.bool_]) -> Floats:
        """Solve for the scores t of each row, where t = V'z and the missing part of z is that of V S t."""
        fitted = self.fitted
        vectors, factors, size = fitted.vectors, fitted.metric.factors, len(fitted.eigenvalues)
        require_memory(
            24 * (len(cells) + len(vectors)) * size**2, f"Imputing on {size:,} axes", "Lower n_components."
        )
        noise = (fitted.inertias.sum() - fitted.eigenvalues.sum()) / self.noise_axes
        shrunken = vectors * np.clip(1 - noise / fitted.eigenvalues, 0, 1 - _LEAST_NOISE)
        feedback = missing @ (vectors[:, :, None] * shrunken[:, None, :]).reshape(len(vectors), size**2)
        known = np.where(missing, 0, cells - fitted.spread.means) @ fitted.coefficients
        scores = np.linalg.solve(np.eye(size) - feedback.reshape(len(cells), size, size), known[:, :, None])
        deviations = scores[:, :, 0] @ shrunken.T / np.where(factors > 0, factors, np.inf)
        return np.where(missing, fitted.spread.means + deviations, cells)


def filled_with_means(table: NumericTable, masses: Floats) -> tuple[Floats, NDArray[np.bool_]]:
    """Copy the cells, with its column's mean in each missing one, and mark those."""
    cells, missing = _cells_and_gaps(table)
    present = masses @ ~missing
    for label in table.columns[present == 0]:
        raise ValueError(f"Column {quote(label)} has no values. Drop it.")
    counted = ~missing & (masses > 0)[:, None]
    # A value of the column itself, so that a constant one stays exactly constant.
    base = cells[counted.argmax(axis=0), np.arange(len(present))]
    np.copyto(cells, base + masses @ np.where(counted, cells - base, 0) / present, where=missing)
    return cells, missing


def _cells_and_gaps(table: NumericTable) -> tuple[Floats, NDArray[np.bool_]]:
    """Copy the cells, and mark the missing ones. Infinite ones are refused."""
    require_memory(48 * np.prod(table.shape, dtype=float), "Imputing this table", "Use fewer rows.")
    cells = table.to_numpy()
    missing = np.isnan(cells)
    if (np.abs(cells) >= LARGEST).any():
        replace(table, arrays=(np.where(missing, 0, cells),)).require_finite()
    return cells, missing
