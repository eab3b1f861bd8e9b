"""The weighted regression behind canonical correspondence analysis."""

import numpy as np

from inercia import kernels
from inercia.kernels._arguments import Floats
from inercia.tables._counts import Cells, CountTable

from ._geometry import Geometry, with_inertias

_ALIASED = 1e-7  # What is left of a variable of length 1, below which the others explain it.


def without(basis: Floats, vectors: Floats) -> Floats:
    """Take the orthonormal columns of ``basis`` out of ``vectors``."""
    # Unlike matmul, dot is quick on a basis of one column. The result lies as the vectors do.
    parts = basis.T @ vectors
    along = np.dot(parts.T, basis.T).T if vectors.flags.f_contiguous else np.dot(basis, parts)
    return np.asarray(np.subtract(vectors, along, out=along))


def new_directions(basis: Floats, vectors: Floats) -> Floats:
    """Return an orthonormal basis of what ``vectors`` add to the orthonormal ``basis``."""
    lengths = np.sqrt(np.einsum("ij,ij->j", vectors, vectors))
    rest = without(basis, without(basis, vectors / np.where(lengths > 0, lengths, 1)))
    directions, sizes, _ = np.linalg.svd(rest, full_matrices=False)
    return without(basis, directions[:, sizes > _ALIASED])


class CanonicalGeometry(Geometry):
    """What the constraints explain of the residuals, once the conditions are taken out of both.

    Attributes
    ----------
    given, constraints : (rows, variables) array
        Orthonormal bases, weighted by the roots of the masses. ``given`` holds the constant too.
    responses : (rows, columns) array
        The standardized residuals, less what the conditions explain.
    """

    no_axes = "The predictors explain none of the inertia, so there are no axes."

    def __init__(self, table: CountTable, conditions: Floats, constraints: Floats) -> None:
        super().__init__(table)
        self.roots = np.sqrt(table.masses["rows"])[:, None]
        self.given = np.hstack([self.roots, new_directions(self.roots, conditions * self.roots)])
        self.constraints = new_directions(self.given, constraints * self.roots)
        self.whole = super().residuals()
        self.responses = without(self.given, self.whole.values)
        self.kernel = kernels.Geometry(
            constraints=self.constraints / self.roots, conditions=self.given[:, 1:] / self.roots
        )

    @property
    def most_axes(self) -> int:
        return min(super().most_axes, self.constraints.shape[1])

    @property
    def residual_df(self) -> int:
        """The rows, less the variables in the regression."""
        return len(self.roots) - len(self.given.T) - len(self.constraints.T)

    def reduced(self, weighted: Floats) -> Floats:
        """Return the coordinates of weighted variables on the conditions and then the constraints."""
        return np.vstack([self.given.T @ weighted, self.constraints.T @ weighted])

    def residuals(self) -> kernels.Residuals:
        return with_inertias(self.constraints @ (self.constraints.T @ self.responses))

    def influence(self, cells: Cells, x: Floats, y: Floats) -> Floats:
        scores = self.whole.values @ (y * np.sqrt(self.masses("columns")))
        conditional = self.given @ (self.given.T @ scores) / self.roots[:, 0]
        moved: Floats = x[cells[0]] * (y[cells[1]] - conditional[cells[0]])
        return moved
