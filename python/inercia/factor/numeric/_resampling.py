"""Replicates of a fitted PCA, FAMD or MFA."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from inercia import kernels
from inercia.factor._individual_tests import gaps_in_errors, pilot
from inercia.factor._individuals import IndividualsResampler
from inercia.kernels import _components as compiled
from inercia.kernels._arguments import Floats
from inercia.kernels._bootstrap import Deviation
from inercia.resample._design import widening
from inercia.tables._labelled import SIDES, Side

from ._imputation import Completion
from ._sample import NumericSample, in_units
from ._solution import NumericSolution
from ._tests import NumericTester

RESOLVED = 1e-10  # Replicates work from covariances, which blur eigenvalues below this part of the first.


@dataclass(frozen=True)
class NumericResampler(IndividualsResampler):
    """Resamples individuals, and follows the columns and the ``followed`` individuals.

    ``wider`` has the axes among which replicates are matched, and one more.
    """

    fitted: NumericSolution
    wider: NumericSolution
    completion: Completion | None
    sample: NumericSample
    n: int
    followed: Floats
    followed_labels: pd.Index

    @property
    def eigenvalues(self) -> Floats:
        return self.fitted.eigenvalues

    @property
    def total_inertia(self) -> float:
        return float(self.fitted.inertias.sum())

    @property
    def largest_eigenvalue(self) -> float:
        layout = self.fitted.layout
        bounded = layout.group_sizes.size or layout.scaled.all()
        return len(layout.block_ends) if bounded else np.inf

    @property
    def widening(self) -> float:
        # The spread of covariances rests on fourth moments, for which a unit tells about a third as much.
        return 1 + 3 * (widening(self.sample.design) - 1)

    def labels(self, side: Side) -> pd.Index:
        return self.followed_labels if side == "rows" else self.fitted.layout.coding.labels

    def points(self, side: Side) -> Floats:
        if side == "rows":
            return (self.followed - self.fitted.spread.means) @ self.fitted.coefficients
        return self.fitted.principal

    def loadings(self, side: Side) -> Floats:
        return self.fitted.vectors

    @cached_property
    def _rows(self) -> compiled.NumericRows:
        return self.sample.rows(self.fitted, self.completion)

    def _gaps(self) -> Floats:
        values = self.wider.eigenvalues
        count = np.count_nonzero(values > RESOLVED * values[0])
        with pilot(self.run) as plan:
            noise = compiled.simulate_score_covariances(self._rows, self.wider.vectors[:, :count], plan)
        return gaps_in_errors(values[:count] / values[0], noise / values[0], widening(self.sample.design))

    def _count_significant(self, axes: int, n_resamples: int) -> int:
        return NumericTester(self.wider, self.sample, self.n, self.run).count_significant(axes, n_resamples)

    def _replicates(
        self, deviation: Deviation | None, plan: kernels.Plan, stored_axes: tuple[int, ...]
    ) -> kernels.TableReplicates:
        fitted, blocks = self.fitted, None if deviation is None else self.support.blocks()
        spare = self.wider.vectors[:, len(fitted.eigenvalues) : 0 if blocks is None else len(blocks)]
        individuals, origin = in_units(self.followed, fitted), np.vstack([*map(self.points, SIDES)])
        if deviation == "loading":
            individuals, origin = individuals[:0], fitted.vectors
        return compiled.bootstrap_components(
            self._rows,
            np.hstack([fitted.vectors, spare]),
            origin,
            plan,
            individuals=individuals,
            deviation=deviation if deviation in (None, "loading") else "total",
            blocks=blocks,
            stored_axes=stored_axes,
        )
