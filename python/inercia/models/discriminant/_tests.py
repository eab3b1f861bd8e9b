"""Simulated tests that groups differ, overall and on each axis given those before it.

An axis is tested on the variates from it on, and on the contrasts between groups that the earlier axes leave.
Permuting rows is exact when groups differ in nothing but their means. Flipping the signs of rows keeps each
group's own covariance. By default a difference must stand out from both.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Literal, Self, TypeAlias

import numpy as np

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.kernels._discriminant import simulate_groups
from inercia.resample._axes_test import AxesTest
from inercia.resample._design import Design
from inercia.resample._pvalues import SimulatedTest, simulated_tests, tally
from inercia.resample._run import Run
from inercia.tables._weights import RowWeights

from ._variates import Variates

Scheme: TypeAlias = Literal["both", "permutation", "signs"]
SCHEMES = ("both", "permutation", "signs")
_MOST_LISTED = 64  # Rows. Listing an assignment takes much longer than drawing one.


class ExactTest(SimulatedTest):
    """A test against every assignment of the rows to the groups."""

    @property
    def standard_error(self) -> float:
        """There is no Monte Carlo error."""
        return 0.0


@dataclass(frozen=True, eq=False)
class GroupedSample:
    """Distinct rows on all the variates, group after group, in an order set by their values alone."""

    fit: Variates
    scores: Floats
    codes: Integers
    copies: Integers

    @classmethod
    def of(cls, fit: Variates) -> Self:
        """Sort and merge the fitted rows."""
        table, counts = fit.data(), fit.groups.counts
        require_memory(32 * math.prod(table.shape), f"Resampling {len(counts):,} rows", "Use manova_.")
        design = Design(RowWeights(counts, np.ones(len(counts))), None, None)
        rows, units = design.merged([*table.vectors(), fit.groups.codes])
        rows = rows[units.unit_of_row.argsort()]
        return cls(fit, fit.scores(table.take(rows)), fit.groups.codes[rows], units.copies)

    def test(
        self, axes: int, n_resamples: int, alpha: float, stop: bool, scheme: Scheme, early: bool, run: Run
    ) -> AxesTest:
        """Test the total and up to ``axes`` axes; with ``stop``, until one is not significant."""
        count = int(self.fit.sizes.sum())
        require_memory(32 * count * self.scores.shape[1], f"Shuffling {count:,} individuals", "Use manova_.")
        run.require_room(n_resamples, 4 * axes + 4)
        schemes: list[Literal["permutation", "signs"]] = (
            ["permutation", "signs"] if scheme == "both" else [scheme]
        )

        def in_turn() -> Iterator[SimulatedTest]:
            whitened = np.repeat(
                self.scores / np.sqrt(self.fit.freedom * (1 + self.fit.spectrum)), self.copies, 0
            )
            for axis in range(max(axes, 1)):
                pairs = [self._pair(whitened, axis, one, n_resamples, early, run) for one in schemes]
                for tests in list(zip(*pairs, strict=True))[axis > 0 :]:
                    yield max(tests, key=lambda test: test.pvalue)

        return AxesTest.in_turn(in_turn(), self.fit.eigenvalues[:axes], alpha, stop, "individuals", run.seed)

    def _pair(
        self,
        whitened: Floats,
        axis: int,
        scheme: Literal["permutation", "signs"],
        n_resamples: int,
        early: bool,
        run: Run,
    ) -> list[SimulatedTest]:
        """Test the sum of the squared canonical correlations from ``axis`` on, and the first of them."""
        sizes, count = self.fit.sizes, len(whitened)
        squares = self.fit.spectrum[axis:] / (1 + self.fit.spectrum[axis:])
        observed = [float(squares.sum()), float(squares[0])]
        removed = np.vstack([np.ones(len(sizes)), self.fit.centroids[:, :axis].T]) * np.sqrt(sizes)
        removed /= np.linalg.norm(removed, axis=1, keepdims=True)
        rows = whitened[:, axis:]
        if scheme == "signs":
            rows = _null_residuals(rows, sizes.astype(np.int64), removed)
        simulate = partial(simulate_groups, rows, sizes, removed, scheme)
        stream, title = 1 + 2 * axis + (scheme == "signs"), f"Axis {axis + 1}, {scheme}"
        if scheme == "permutation" and not axis and count <= _MOST_LISTED:
            ways = math.factorial(count) // math.prod(math.factorial(int(size)) for size in sizes)
            if ways <= min(n_resamples, 2**31 - 1):
                with run.plan(ways, stream, title) as plan:
                    listed = simulate(plan, tally(observed, keep=run.keep), ways)
                return _exact(observed, listed)
        with run.plan(n_resamples, stream, title) as plan:
            return simulated_tests(observed, partial(simulate, plan), early, run.keep)


def _null_residuals(rows: Floats, sizes: Integers, removed: Floats) -> Floats:
    """Return whitened deviations from the null's means, each stretched by its own pull on those.

    Groups pull in proportion to their precision. A wide one would otherwise draw those means towards itself
    just when it lies far out, and shrink the null distribution.
    """
    starts = sizes.cumsum() - sizes
    squares = np.add.reduceat(np.einsum("ij,ij->i", rows, rows), starts)
    precisions = np.sqrt((sizes + 1) / (squares + squares.sum() / len(rows)))
    basis, scales = np.linalg.qr(removed.T * precisions[:, None])[0], (precisions * np.sqrt(sizes))[:, None]
    fitted = basis @ (basis.T @ (np.add.reduceat(rows, starts) / sizes[:, None] * scales)) / scales
    left = np.maximum(1 - np.square(basis).sum(axis=1) / sizes, 1e-3)
    residuals = (rows - np.repeat(fitted, sizes, axis=0)) / np.repeat(left, sizes)[:, None]
    return np.asarray(residuals @ np.linalg.inv(np.linalg.cholesky(residuals.T @ residuals)).T)


def _exact(observed: list[float], listed: kernels.Simulation) -> list[SimulatedTest]:
    columns = zip(observed, listed.reached.tolist(), listed.values.T, strict=True)
    return [
        ExactTest(statistic, reached / listed.done, listed.done, null) for statistic, reached, null in columns
    ]
