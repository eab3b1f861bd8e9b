"""Tests of the axes of a table, each against a null that keeps the axes before it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self, TypeAlias

import numpy as np

from inercia import kernels
from inercia._errors import check_choice, check_fraction, check_integer
from inercia.kernels._arguments import Floats
from inercia.kernels._sparse import Sparse
from inercia.resample._axes_test import AxesTest, axes_to_test
from inercia.resample._pvalues import SimulatedTest, simulated_tests
from inercia.resample._run import Run
from inercia.tables._counts import CountTable
from inercia.tables._labelled import SIDES, Side
from inercia.tables._repetition import check_not_repeated

from ._solution import Solution

Unit: TypeAlias = Literal["counts", "rows"]
Margins: TypeAlias = Literal["fixed", "free"]

# Fitting shrinks the residuals of heavy lines most. A power of 1/2 undoes that if all cells are equally
# noisy; 0.6 also holds the level when the heavy columns are the noisier ones, as with overdispersed counts.
_LEVERAGE_POWER = 0.6
_STAND_INS = 2  # Empty cells sampled for each cell with counts.


def check_unit(table: CountTable, unit: Unit | None) -> Unit:
    """Return the unit, refusing one that is unknown or that the table does not have."""
    if unit is None and table.is_sparse:
        raise ValueError(
            'A sparse table has no default unit. Pass unit="rows" if counts come in clumps, like words in '
            'documents, or unit="counts" if each item counted is a separate observation.'
        )
    unit = "counts" if unit is None else unit
    check_choice("unit", unit, ("counts", "rows"))
    if unit == "counts":
        table.require_whole(', or unit="rows" if the rows are independent samples')
    return unit


def resampled(solution: Solution, unit: Unit | None) -> tuple[Solution, Unit]:
    """Return a solution as its replicates need it, and their unit."""
    geometry = solution.geometry
    if unit == "rows" and not all(map(geometry.is_weighted, SIDES)):
        raise ValueError('A non-symmetric analysis resamples the counts. Use unit="counts", or CanonicalCA.')
    if not all(map(geometry.is_weighted, SIDES)):
        solution.table.require_whole()
    return solution.for_resampling(), check_unit(solution.table, unit)


def simulate_independence(
    table: CountTable, margins: Margins, axes: int | Literal["g"], plan: kernels.Plan, tally: kernels.Tally
) -> kernels.Simulation:
    """Measure tables drawn under independence."""
    if margins == "fixed":
        return kernels.simulate_fixed_margins(table.row_totals, table.column_totals, axes, plan, tally)
    return kernels.simulate_multinomial(int(table.total), table.expected(), axes, plan, tally)


@dataclass(frozen=True)
class AxisTester:
    """Tests the axes of a solution. Axis k, counted from 1, draws on stream k."""

    solution: Solution
    run: Run
    n_resamples: int
    unit: Unit
    margins: Margins = "fixed"
    early_stopping: bool = False

    @classmethod
    def start(
        cls,
        solution: Solution,
        n_resamples: int,
        unit: Unit | None,
        margins: Margins,
        early_stopping: bool,
        run: Run,
    ) -> Self:
        """Check the options of a call."""
        solution, unit = resampled(solution, unit)
        check_choice("margins", margins, ("fixed", "free"))
        if solution.size:
            check_not_repeated(solution.table)
        n_resamples = check_integer("n_resamples", n_resamples)
        return cls(solution, run, n_resamples, unit, margins, early_stopping)

    def test_axes(self, n_axes: int | None, alpha: float) -> AxesTest:
        """Test ``n_axes`` axes; by default the kept ones, up to the first that is not significant."""
        count = axes_to_test(n_axes, self.solution.size)
        tester = replace(self, solution=self.solution.with_axes(count))
        return tester.test(count, check_fraction("alpha", alpha), stop=n_axes is None)

    def test(self, count: int, alpha: float, stop: bool) -> AxesTest:
        """Test the total and ``count`` axes; with ``stop``, only up to the first that is not significant."""
        count = min(count, self.solution.size)
        self.run.require_room(self.n_resamples, 2 * count + 4)
        eigenvalues = self.solution.eigenvalues[:count]
        return AxesTest.in_turn(self._in_turn(count), eigenvalues, alpha, stop, self.unit, self.run.seed)

    def _in_turn(self, count: int) -> Iterator[SimulatedTest]:
        """Yield the test of the total, then those of at least ``count`` axes."""
        if self.unit == "counts":
            total, first = self._against_independence()
        else:
            # With an unknown dispersion the size of the inertia says nothing: only its concentration does.
            total = first = self._against_flipped_residuals(0)
        yield total
        test = self._against_earlier_axes if self.unit == "counts" else self._against_flipped_residuals
        step = self.solution.geometry.axes_per_value
        for axis in range(0, count, step):
            yield from step * [test(axis) if axis else first]

    def _against_independence(self) -> list[SimulatedTest]:
        observed = [self.solution.total_inertia, float(self.solution.eigenvalues[:1].sum())]
        return simulated_tests(
            observed, lambda tally: self._simulate(0, tally), self.early_stopping, self.run.keep
        )

    def _against_earlier_axes(self, axis: int) -> SimulatedTest:
        def simulate(tally: kernels.Tally) -> kernels.Simulation:
            # The total and the earlier eigenvalues come along, and must not hold up an early stop.
            thresholds = np.concatenate([np.full(axis + 1, -np.inf), np.asarray(tally.thresholds)])
            return self._simulate(axis, replace(tally, thresholds=thresholds)).columns(slice(-1, None))

        return simulated_tests(
            [float(self.solution.eigenvalues[axis])], simulate, self.early_stopping, self.run.keep
        )[0]

    def _simulate(self, axis: int, tally: kernels.Tally) -> kernels.Simulation:
        """Draw from the table that the axes before ``axis`` describe."""
        table, geometry = self.solution.table, self.solution.geometry.kernel
        part = geometry and geometry.part
        with self.run.plan_axis(self.n_resamples, axis) as plan:
            request = axis + 1, plan, tally, geometry
            if axis == 0 and self.margins == "fixed" and not part:
                fixed = kernels.simulate_shuffles if table.is_sparse else kernels.simulate_fixed_margins
                return fixed(table.row_totals, table.column_totals, *request)
            if table.is_sparse:
                left, right = (
                    np.column_stack([table.masses[side], departures])
                    for side, departures in zip(SIDES, self.solution.departures(axis), strict=True)
                )
                return kernels.simulate_low_rank(int(table.total), left, right, *request)
            weights = np.maximum(self.solution.rebuilt(axis), 0)
            # Past the first plane, noise in the sums of the pairs adds planes too, so they must vary.
            if part == "skew" and axis == 0:
                return kernels.simulate_pair_splits(table.cells.values, weights, axis + 1, plan, tally)
            return kernels.simulate_multinomial(int(table.total), weights, *request)

    def _against_flipped_residuals(self, axis: int) -> SimulatedTest:
        """Flip the signs of what the earlier axes leave, and compare the next axis's share of it."""
        solution = self.solution
        (left, row_scales), (right, column_scales) = (self._fitted_directions(side, axis) for side in SIDES)
        if solution.table.is_sparse:
            residuals = _sampled_residuals(solution, axis)
            residuals.data *= row_scales[residuals.row] * column_scales[residuals.col]
            rest = max(
                solution.total_inertia - solution.eigenvalues[:axis].sum(), solution.eigenvalues[axis:].sum()
            )
        else:
            values, row_axes, column_axes = (part[..., :axis] for part in solution.svd)
            residuals = solution.geometry.residuals().values - (row_axes * values) @ column_axes.T
            rest = np.sum(residuals**2)
            residuals *= np.outer(row_scales, column_scales)
        share = float(solution.eigenvalues[axis] / rest) if solution.size else 0.0

        def simulate(tally: kernels.Tally) -> kernels.Simulation:
            with self.run.plan_axis(self.n_resamples, axis) as plan:
                return kernels.simulate_sign_flips(residuals, left, right, plan, tally)

        return simulated_tests([min(share, 1.0)], simulate, self.early_stopping, self.run.keep)[0]

    def _fitted_directions(self, side: Side, axis: int) -> tuple[Floats, Floats]:
        """Return the directions that centring and the earlier axes took out, and a scale for each line."""
        axes, roots = self.solution.vectors(side)[:, :axis], np.sqrt(self.solution.masses(side))
        roots -= axes @ (roots @ axes)
        unfitted = np.maximum(1 - roots**2 - np.sum(axes**2, axis=1), 1e-9)
        # In a subset, centring leaves this share of the variance along the roots, as a shorter one does.
        left = 1 - roots @ roots
        roots /= np.sqrt(1 + np.sqrt(left)) if left > 1e-12 else 1
        return np.column_stack([roots, axes]), unfitted**-_LEVERAGE_POWER


def _sampled_residuals(solution: Solution, axis: int) -> Sparse:
    """Return what the earlier axes leave in the cells with counts, and in a sample of the empty ones.

    Empty cells hold little inertia, but replicates without them have too small a first axis. They are sampled
    in proportion to their expected counts, and scaled so that each line keeps its sum of squares.
    """
    from scipy import sparse

    residuals = solution.geometry.sparse_residuals()
    stored, draws = residuals.scaled, _STAND_INS * residuals.scaled.nnz + 1
    chances = [roots**2 / (roots @ roots) for roots in (residuals.row_roots, residuals.column_roots)]
    # Steps of the golden ratio cover the table more evenly than random draws would.
    places = (np.arange(draws) + 0.5) / draws, np.arange(draws) * (np.sqrt(5) - 1) / 2 % 1
    lines = tuple(np.searchsorted(np.cumsum(side[:-1]), at) for side, at in zip(chances, places, strict=True))
    drawn = sparse.csr_array((np.full(draws, 1 / draws), lines), stored.shape)
    cells = (stored - (drawn - drawn * stored.sign())).tocoo()  # The empty ones are negative.
    rows, columns = cells.coords
    scales = np.where(cells.data < 0, np.sqrt(np.abs(cells.data) / chances[0][rows] / chances[1][columns]), 1)

    values, left, right = (part[..., :axis] for part in solution.svd)
    cells.data = np.maximum(cells.data, 0)
    factors = [residuals.row_roots, *(left * values).T], [residuals.column_roots, *right.T]
    for row, column in zip(*factors, strict=True):
        cells.data -= row[rows] * column[columns]
    cells.data *= scales
    return cells
