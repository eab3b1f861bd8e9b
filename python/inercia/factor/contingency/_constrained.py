"""The weighted regression behind canonical correspondence analysis."""

import numpy as np

from inercia import kernels
from inercia.kernels._arguments import Floats
from inercia.tables._counts import Cells, CountTable
from inercia.tables._labelled import Side

from ._geometry import Geometry, with_inertias

_ALIASED = 1e-7  # What is left of a variable of length 1, below which the others explain it.
_WELL_APART = 1e-3  # The same, above which a cross-product resolves the variables with digits to spare.


def without(basis: Floats, vectors: Floats) -> Floats:
    """Take the orthonormal columns of ``basis`` out of ``vectors``."""
    # Unlike matmul, dot is quick on a basis of one column. The result lies as the vectors do.
    parts = basis.T @ vectors
    along = np.dot(parts.T, basis.T).T if vectors.flags.f_contiguous else np.dot(basis, parts)
    return np.asarray(np.subtract(vectors, along, out=along))


def new_directions(basis: Floats, vectors: Floats) -> Floats:
    """Return an orthonormal basis of what ``vectors`` add to the orthonormal ``basis``."""
    lengths = np.sqrt(np.einsum("ij,ij->j", vectors, vectors))
    rest = without(basis, vectors / np.where(lengths > 0, lengths, 1))
    squares, turn = np.linalg.eigh(rest.T @ rest)
    if (squares > _WELL_APART**2).all():
        # The second round takes out the rounding that the first has magnified.
        rest = without(basis, _times(rest, turn / np.sqrt(squares)))
        squares, turn = np.linalg.eigh(rest.T @ rest)
        return _times(rest, turn / np.sqrt(squares))
    directions, sizes, _ = np.linalg.svd(without(basis, rest), full_matrices=False)
    return without(basis, directions[:, sizes > _ALIASED])


def _times(tall: Floats, small: Floats) -> Floats:
    """Multiply into Fortran order."""
    return np.asarray(np.dot(small.T, tall.T).T)


class CanonicalGeometry(Geometry):
    """What the constraints explain of the residuals, once the conditions are taken out of both.

    Attributes
    ----------
    given, constraints : (rows, variables) array
        Orthonormal bases, weighted by the roots of the masses. ``given`` holds the constant too.
    responses : (rows, columns) array
        The standardized residuals, less what the conditions explain.
    explained : (variables, columns) array
        Their coordinates on the constraints.
    """

    no_axes = "The predictors explain none of the inertia, so there are no axes."

    def __init__(self, table: CountTable, conditions: Floats, constraints: Floats) -> None:
        super().__init__(table)
        self.roots = np.sqrt(table.masses["rows"])[:, None]
        self.given = np.hstack([self.roots, new_directions(self.roots, conditions * self.roots)])
        self.constraints = new_directions(self.given, constraints * self.roots)
        self.whole = super().residuals()
        self.partial = self.whole
        if self.given.shape[1] > 1:  # The residuals have no part along the constant.
            self.partial = with_inertias(without(self.given, self.whole.values))
        self.responses = self.partial.values
        self.explained = self.constraints.T @ self.responses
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
        return with_inertias(self.constraints @ self.explained)

    def decompose(self, count: int) -> tuple[kernels.Svd, dict[Side, Floats]]:
        """Turn the columns to a basis of what is explained, which leaves no more of them than variables."""
        basis, triangle = np.linalg.qr(self.explained.T)
        turned = _times(self.constraints, triangle.T)
        values, left, right = self.axes(turned, count)
        inertias: dict[Side, Floats] = {
            "rows": np.einsum("ij,ij->i", turned, turned),
            "columns": np.einsum("ij,ij->j", self.explained, self.explained),
        }
        return kernels.Svd(values, left, basis @ right), inertias

    def unconstrained_inertia(self) -> float:
        """Return the inertia that nothing explains."""
        whole = self.partial.column_inertias.sum()
        if (rest := whole - np.vdot(self.explained, self.explained)) > whole / 16:
            return float(rest)
        # The difference has lost digits.
        return float(np.linalg.norm(without(self.constraints, self.responses)) ** 2)

    def influence(self, cells: Cells, x: Floats, y: Floats) -> Floats:
        scores = self.whole.values @ (y * np.sqrt(self.masses("columns")))
        conditional = self.given @ (self.given.T @ scores) / self.roots[:, 0]
        moved: Floats = x[cells[0]] * (y[cells[1]] - conditional[cells[0]])
        return moved
