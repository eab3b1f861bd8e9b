"""The symmetric and the skew part of a square table, as matrices to decompose."""

from typing import ClassVar

import numpy as np

from inercia import kernels
from inercia.kernels._arguments import Floats
from inercia.tables._counts import Cells
from inercia.tables._labelled import Side

from ._geometry import Geometry, with_inertias


class SymmetricGeometry(Geometry):
    """The mean of a table and its transpose. The table's totals must be the means of both margins."""

    kernel = kernels.Geometry(part="symmetric")
    sign: ClassVar[int] = 1
    no_axes = "The symmetric part is just as independence predicts: its inertia is 0, and it has no axes."

    def residuals(self) -> kernels.Residuals:
        whole = super().residuals().values
        return with_inertias((whole + self.sign * whole.T) / 2)

    def counts_behind(self, side: Side) -> Floats:
        return 2 * super().counts_behind(side)

    def influence(self, cells: Cells, x: Floats, y: Floats) -> Floats:
        return (super().influence(cells, x, y) + self.sign * super().influence(cells[::-1], x, y)) / 2

    def weight_influence(self, cells: Cells, side: Side, products: Floats) -> Floats:
        return (products[cells[0]] + products[cells[1]]) / 2


class SkewGeometry(SymmetricGeometry):
    """Half the difference of a table and its transpose. Its axes come in planes of one eigenvalue."""

    kernel = kernels.Geometry(part="skew")
    sign = -1
    axes_per_value = 2
    no_axes = "The table is symmetric: its skew part has no inertia, and no axes."

    @property
    def most_axes(self) -> int:
        return len(self.table.row_totals) // 2 * 2

    def axes(self, matrix: Floats, count: int) -> kernels.Svd:
        """Follow each plane's first axis u by T'u, which turns flows anticlockwise."""
        found = super().axes(matrix, count + count % 2)
        left = np.empty((len(matrix), 0))
        values: list[float] = []
        for value, vector in zip(found.values, found.left.T, strict=True):
            # Where planes tie, the solver's next vector may lie partly in those already taken.
            first = vector - left @ (left.T @ vector)
            if np.linalg.norm(first) > 1e-3 and len(values) < len(found.values) - 1:
                plane = np.column_stack([first, first @ matrix])
                left = np.hstack([left, plane / np.linalg.norm(plane, axis=0)])
                values += [value, value]
        right = np.stack([left[:, 1::2], -left[:, ::2]], axis=2).reshape(left.shape)
        return kernels.Svd(np.array(values, float), left, right)

    def baseline(self) -> Floats:
        return (self.table.cells.values + self.table.cells.values.T) / 2
