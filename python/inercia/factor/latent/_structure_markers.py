"""Lets a strong loading set a factor's scale in replicates, where the user's marker is a weak one.

A marker's loading is fixed, so it can only cross zero by sending the others through infinity, where a fit
cannot follow. With another marker the model is the same, and its solutions convert back exactly.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from inercia.kernels._arguments import Floats
from inercia.kernels._latent import Layout

from ._structure_fit import StructureFit
from ._structure_units import cell_values

_WEAK = 0.5  # Of the factor's strongest standardized loading.


@dataclass(frozen=True, eq=False)
class Remarked:
    """The fitted model as a ``layout`` and a ``start``. ``markers`` has the freed cells' values."""

    layout: Layout
    start: Floats
    markers: dict[int, float]

    @classmethod
    def of(cls, fit: StructureFit) -> Self:
        """Replace each weak marker that alone fixes the scale of its factor."""
        layout, observed, strengths = fit.scaled.layout, fit.cells, np.abs(fit.standardized)
        cells, values, start = layout.cells.copy(), layout.values.copy(), fit.parameters.copy()
        is_loading, rows, columns, parameters = layout.cells.T
        free = parameters >= 0
        shared = free & (np.bincount(parameters + 1)[parameters + 1] > 1)
        binding, markers = shared | (~free & (values != 0)), {}
        for factor in range(layout.observed, layout.observed + layout.factors):
            own = (is_loading == 1) & (columns == factor)
            bound = np.flatnonzero(binding & ((rows == factor) | (columns == factor)))
            if len(bound) != 1 or not own[marker := int(bound[0])] or free[marker]:
                continue
            strongest = int(np.where(own & free, strengths, 0).argmax())
            if own[strongest] and strengths[marker] < _WEAK * strengths[strongest]:
                parameter, markers[marker] = parameters[strongest], observed[marker]
                cells[[marker, strongest], 3] = parameter, -1
                values[[marker, strongest]] = 1, observed[strongest]
                start[parameter] = observed[marker]
        return cls(layout._replace(cells=cells, values=values), start, markers)

    def cells(self, parameters: Floats) -> tuple[Floats, list[int]]:
        """Return each replicate's cells under the user's markers, and those that often change sign."""
        layout, values = self.layout, cell_values(self.layout, parameters)
        if not self.markers:
            return values, []
        is_loading, rows, columns, _ = layout.cells.T
        scales = np.ones((len(values), layout.observed + layout.factors))
        with np.errstate(all="ignore"):
            # Lower factors come first, since a marker may be one of them.
            for marker, fixed in self.markers.items():
                scales[:, columns[marker]] = values[:, marker] * scales[:, rows[marker]] / fixed
            values *= scales[:, rows] * scales[:, columns] ** np.where(is_loading, -1, 1)
        return values, [marker for marker in self.markers if (scales[:, columns[marker]] < 0).mean() > 0.01]
