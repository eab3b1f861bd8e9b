"""Tests of the axes of a table, each against a null that keeps the axes before it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from inercia import kernels
from inercia._errors import check_choice
from inercia.kernels._arguments import Floats
from inercia.resample._pvalues import AxesTest, SimulatedTest, simulated_tests
from inercia.resample._run import Run
from inercia.tables._counts import CountTable

from ._solution import Solution

Unit: TypeAlias = Literal["counts", "rows"]
Margins: TypeAlias = Literal["fixed", "free"]

# Fitting shrinks the residuals of heavy lines most. A power of 1/2 undoes that if all cells are equally
# noisy; 0.6 also holds the level when the heavy columns are the noisier ones, as with overdispersed counts.
_LEVERAGE_POWER = 0.6


def check_unit(table: CountTable, unit: Unit) -> None:
    """Refuse a unit that is unknown, or that the table does not have."""
    check_choice("unit", unit, ("counts", "rows"))
    if unit == "counts":
        table.require_whole(', or unit="rows" if the rows are independent samples')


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

    def test(self, count: int, alpha: float, stop: bool) -> AxesTest:
        """Test the total and ``count`` axes; with ``stop``, only up to the first that is not significant."""
        tests = self._in_turn()
        total, by_axis = next(tests), []
        for _ in range(min(count, self.solution.size)):
            by_axis.append(next(tests))
            if stop and by_axis[-1].pvalue > alpha:
                break
        return AxesTest(
            total, by_axis, self.solution.eigenvalues[: len(by_axis)], alpha, self.unit, self.run.seed
        )

    def _in_turn(self) -> Iterator[SimulatedTest]:
        if self.unit == "counts":
            yield from self._against_independence()
        else:
            # With an unknown dispersion the size of the inertia says nothing: only its concentration does.
            yield from 2 * [self._against_flipped_residuals(0)]
        test = self._against_earlier_axes if self.unit == "counts" else self._against_flipped_residuals
        yield from map(test, range(1, self.solution.size))

    def _against_independence(self) -> list[SimulatedTest]:
        observed = [self.solution.total_inertia, float(self.solution.eigenvalues[:1].sum())]
        with self.run.plan(self.n_resamples, 1, "Testing axis 1") as plan:
            return simulated_tests(
                observed,
                lambda tally: simulate_independence(self.solution.table, self.margins, 1, plan, tally).values,
                self.early_stopping,
            )

    def _against_earlier_axes(self, axis: int) -> SimulatedTest:
        """Draw from the table that the earlier axes describe."""
        weights = np.maximum(self.solution.rebuilt(axis), 0)

        def simulate(tally: kernels.Tally) -> Floats:
            # The total and the earlier eigenvalues come along, and must not hold up an early stop.
            thresholds = np.concatenate([np.full(axis + 1, -np.inf), np.asarray(tally.thresholds)])
            with self.run.plan(self.n_resamples, axis + 1, f"Testing axis {axis + 1}") as plan:
                drawn = kernels.simulate_multinomial(
                    int(self.solution.table.total),
                    weights,
                    axis + 1,
                    plan,
                    kernels.Tally(thresholds, tally.enough),
                )
            return drawn.values[:, -1:].copy()

        return simulated_tests([float(self.solution.eigenvalues[axis])], simulate, self.early_stopping)[0]

    def _against_flipped_residuals(self, axis: int) -> SimulatedTest:
        """Flip the signs of what the earlier axes leave, and compare the next axis's share of it."""
        values, left, right = (part[..., :axis] for part in self.solution.svd)
        residuals = self.solution.table.residuals().values - (left * values) @ right.T
        share = float(self.solution.eigenvalues[axis] / np.sum(residuals**2)) if self.solution.size else 0.0
        left = np.column_stack([np.sqrt(self.solution.masses("rows")), left])
        right = np.column_stack([np.sqrt(self.solution.masses("columns")), right])
        unfitted = [np.maximum(1 - np.sum(side**2, axis=1), 1e-9) for side in (left, right)]
        residuals /= np.outer(*unfitted) ** _LEVERAGE_POWER

        def simulate(tally: kernels.Tally) -> Floats:
            with self.run.plan(self.n_resamples, axis + 1, f"Testing axis {axis + 1}") as plan:
                return kernels.simulate_sign_flips(residuals, left, right, plan, tally).values

        return simulated_tests([min(share, 1.0)], simulate, self.early_stopping)[0]
