"""The weighted regression behind canonical correspondence analysis, and its permutation tests."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from inercia import kernels
from inercia.kernels._arguments import Floats
from inercia.resample._pvalues import SimulatedTest, simulated_tests
from inercia.tables._counts import Cells, CountTable
from inercia.tables._labelled import Side

from ._geometry import NOISE, Geometry, with_inertias
from ._resampling import TableResampler
from ._solution import Solution
from ._tests import AxisTester

_ALIASED = 1e-7  # What is left of a variable of length 1, below which the others explain it.
_LEAST_RESIDUAL = 1e-6  # As in the kernel: a perfect fit has a finite ratio, which rounding cannot move.


def without(basis: Floats, vectors: Floats) -> Floats:
    """Take the orthonormal columns of ``basis`` out of ``vectors``."""
    return vectors - basis @ (basis.T @ vectors)


def new_directions(basis: Floats, vectors: Floats) -> Floats:
    """Return an orthonormal basis of what ``vectors`` add to the orthonormal ``basis``."""
    lengths = np.linalg.norm(vectors, axis=0)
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

    def residuals(self) -> kernels.Residuals:
        return with_inertias(self.constraints @ (self.constraints.T @ self.responses))

    def influence(self, cells: Cells, x: Floats, y: Floats) -> Floats:
        scores = self.whole.values @ (y * np.sqrt(self.masses("columns")))
        conditional = self.given @ (self.given.T @ scores) / self.roots[:, 0]
        moved: Floats = x[cells[0]] * (y[cells[1]] - conditional[cells[0]])
        return moved


def _with_residuals(solution: Solution) -> CanonicalGeometry:
    """Return the geometry, if it leaves anything to measure the noise by."""
    geometry = solution.geometry
    assert isinstance(geometry, CanonicalGeometry)
    if geometry.residual_df == 0:
        raise ValueError(
            "The predictors fit every row exactly, so nothing is left to measure noise. Use fewer."
        )
    return geometry


@dataclass(frozen=True)
class CanonicalTester(AxisTester):
    """Permutes the predictors, given the conditions and the earlier axes."""

    def test_term(
        self, given: Floats, term: Floats, stream: int, first_axis: bool = False
    ) -> list[SimulatedTest]:
        """Test the pseudo-F of the orthonormal ``term``, and that of its ``first_axis`` too."""
        geometry = _with_residuals(self.solution)
        responses = without(given, geometry.responses)
        fitted, total = term.T @ responses, float(np.sum(responses**2))
        if total < NOISE**2 or not term.size:
            null = np.zeros(self.n_resamples if self.run.keep else 0)
            return (1 + first_axis) * [SimulatedTest(0.0, 1.0, self.n_resamples, null)]
        explained = np.array([np.sum(fitted**2), np.linalg.norm(fitted, 2) ** 2])[: 1 + first_axis]
        residual_df = len(term) - given.shape[1] - term.shape[1]
        scales = residual_df / np.array([term.shape[1], 1])[: 1 + first_axis]

        def simulate(tally: kernels.Tally) -> kernels.Simulation:
            with self.run.plan(self.n_resamples, stream, "Permuting the predictors") as plan:
                drawn = kernels.simulate_predictors(
                    responses,
                    term / geometry.roots,
                    given,
                    geometry.masses("rows"),
                    plan,
                    replace(tally, thresholds=tally.thresholds / scales),
                    first_axis=first_axis,
                )
            return drawn.columns(slice(None), scales)

        ratios = explained / max(total - explained[0], _LEAST_RESIDUAL * total)
        return simulated_tests((ratios * scales).tolist(), simulate, self.early_stopping, self.run.keep)

    def _in_turn(self, count: int) -> Iterator[SimulatedTest]:
        geometry = _with_residuals(self.solution)
        yield from self.test_term(geometry.given, geometry.constraints, 1, first_axis=count > 0)
        for axis in range(1, count):
            given = np.hstack([geometry.given, self.solution.svd.left[:, :axis]])
            yield self.test_term(given, new_directions(given, geometry.constraints), axis + 1, True)[1]


@dataclass(frozen=True)
class CanonicalResampler(TableResampler):
    """Resamples whole rows with their predictors. They are the sample, so only the columns have regions."""

    tester: ClassVar[type[AxisTester]] = CanonicalTester

    @property
    def total_inertia(self) -> float:
        return float(self.fitted.table.residuals().row_inertias.sum())

    @property
    def widening(self) -> float:
        """Allow also for the degrees of freedom of the regression, which makes the residuals too small."""
        geometry = _with_residuals(self.fitted)
        return super().widening * math.sqrt(len(geometry.roots) / geometry.residual_df)

    @property
    def sides(self) -> tuple[Side, ...]:
        return ("columns",)
