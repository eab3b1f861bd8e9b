"""Puts a confirmatory model in units where every variance is near 1, and guesses its parameters there."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from inercia.kernels._arguments import Floats
from inercia.kernels._latent import Layout

from ._measurement_model import MeasurementModel

_SHRINKAGE = 0.85  # A principal component overstates loadings and understates correlations.
_WEAKEST = 0.2


@dataclass(frozen=True, eq=False)
class ScaledModel:
    """A ``layout`` in which the unit of each variable is ``units``, and that of each cell ``cell_units``."""

    layout: Layout
    units: Floats
    cell_units: Floats
    start: Floats

    @classmethod
    def of(cls, model: MeasurementModel, correlations: Floats, deviations: Floats) -> Self:
        """Scale the model to variables with these ``deviations``."""
        cells = np.array(
            [(cell.is_loading, cell.row, cell.column, cell.parameter) for cell in model.cells], np.int64
        )
        guesses, units = _guess(model, correlations, deviations)
        is_loading, rows, columns, parameters = cells.T
        cell_units = units[rows] * units[columns] ** np.where(is_loading, -1, 1)
        free = parameters >= 0
        # A parameter has the unit of the smallest of its cells.
        parameter_units = np.full(model.parameter_count, np.inf)
        np.minimum.at(parameter_units, parameters[free], cell_units[free])
        values = np.array([cell.value or 0.0 for cell in model.cells], float)
        values[free] = parameter_units[parameters[free]]
        values /= cell_units
        given = np.array([cell.start for cell in model.cells], float) / cell_units
        wanted, rates = np.where(np.isnan(given), guesses, given)[free], values[free]
        start = np.bincount(parameters[free], rates * wanted) / np.bincount(parameters[free], rates**2)
        layout = Layout(len(deviations), len(model.factors), model.parameter_count, cells, values)
        return cls(layout, units, cell_units, start.astype(float))

    def parameters_of(self, chosen: np.typing.NDArray[np.bool_]) -> np.typing.NDArray[np.bool_]:
        """Tell which parameters stand in any of the ``chosen`` cells."""
        marked = np.zeros(self.layout.parameters + 1, bool)
        marked[self.layout.cells[chosen, 3]] = True
        return marked[:-1]


def cell_values(layout: Layout, parameters: Floats) -> Floats:
    """Return the cells, in the layout's units, for each row of ``parameters``."""
    padded = np.concatenate([parameters, np.ones((*parameters.shape[:-1], 1))], axis=-1)
    return padded[..., layout.cells[:, 3]] * layout.values


def _guess(model: MeasurementModel, correlations: Floats, deviations: Floats) -> tuple[Floats, Floats]:
    """Let the first principal component of a factor's variables stand for it. Return the cells and units."""
    size, total = len(deviations), len(deviations) + len(model.factors)
    known = np.eye(total)
    units = np.append(deviations, np.ones(total - size))
    pattern = np.zeros((total, total))
    known[:size, :size] = correlations
    loadings = [cell for cell in model.cells if cell.is_loading and cell.value != 0]
    causes = np.bincount([cell.row for cell in loadings], minlength=total)
    fixed = {cell.row: cell.value for cell in model.cells if cell.row == cell.column and cell.value}
    for factor in range(size, total):
        if not (own := [cell for cell in loadings if cell.column == factor]):
            continue
        rows = [cell.row for cell in own]
        values, vectors = np.linalg.eigh(known[rows][:, rows])
        marker = next((cell for cell in own if cell.value), own[0])
        place, marked = own.index(marker), marker.value or 1.0
        vector = vectors[:, -1] * np.copysign(1, vectors[place, -1] * marked)
        known[factor] = known[:, factor] = vector @ known[rows] / np.sqrt(values[-1])
        known[factor, factor] = 1
        strengths = np.maximum(_SHRINKAGE * np.abs(vector) * np.sqrt(values[-1] / causes[rows]), _WEAKEST)
        pattern[rows, factor] = np.copysign(strengths, vector)
        if factor in fixed:
            units[factor] = np.sqrt(abs(fixed[factor]) * (2 if causes[factor] else 1))
        else:
            units[factor] = units[marker.row] * strengths[place] / abs(marked)
    covariances = known * np.outer(causes == 0, causes == 0)
    np.fill_diagonal(covariances, np.maximum(1 - np.square(pattern).sum(axis=1), _WEAKEST))
    guesses = [(pattern if cell.is_loading else covariances)[cell.row, cell.column] for cell in model.cells]
    return np.array(guesses), units
