"""Tests and replicates of a fitted MCA."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from inercia import kernels
from inercia.factor._individual_tests import SurveyTester
from inercia.factor._individuals import IndividualsResampler
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.kernels._bootstrap import Deviation
from inercia.resample._design import Sample
from inercia.resample._resampler import SPARE_AXES
from inercia.resample._run import Run
from inercia.tables._labelled import SIDES, Side

from ._solution import McaSolution


def mca_tester(solution: McaSolution, sample: Sample, run: Run) -> SurveyTester:
    """Test what links the answers to different questions, without the diagonal blocks and non-response."""
    table, count = solution.table, len(solution.eigenvalues)
    observed = table.cells if table.imputed is None else kernels.burt_table(table.answers, table.weights)
    matrix = kernels.association(observed, table.answers, table.active, between_answers=True)
    # No eigenvalue is below -1 / Q, so the shift leaves none negative.
    values, vectors, _ = table.eigenpairs(matrix + 2 * np.eye(len(matrix)) / table.n_questions, max(count, 1))
    values -= 2 / table.n_questions
    if solution.method != "joint" and count:
        # A fitted axis that follows non-response carries less association than the one of its rank.
        values = np.minimum(values, np.sum(solution.svd.left * (matrix @ solution.svd.left), axis=0))
    return SurveyTester(
        sample, table.active, matrix, kernels.Svd(values, vectors, vectors), solution.eigenvalues, run
    )


@dataclass(frozen=True)
class McaResampler(IndividualsResampler):
    """Resamples individuals, and follows the categories and the individuals in rows ``followed``."""

    fitted: McaSolution
    sample: Sample
    followed: Integers

    @property
    def eigenvalues(self) -> Floats:
        return self.fitted.eigenvalues

    @property
    def total_inertia(self) -> float:
        return float(self.fitted.inertias.sum())

    @property
    def widening(self) -> float:
        return self.sample.widening

    def labels(self, side: Side) -> pd.Index:
        responses = self.fitted.table.responses
        return responses.rows[self.followed] if side == "rows" else responses.labels[self.fitted.table.active]

    def points(self, side: Side) -> Floats:
        if side == "rows":
            return (self._profiles - self.fitted.table.masses) @ self.fitted.standard
        return self.fitted.standard * self.fitted.svd.values

    def loadings(self, side: Side) -> Floats:
        return self.fitted.svd.left

    @cached_property
    def _profiles(self) -> Floats:
        table = self.fitted.table
        size = 8 * len(self.followed) * (4 * len(table.active) + 32 * len(self.eigenvalues) ** 2)
        require_memory(size, f"Regions for {len(self.followed):,} individuals", "List fewer.")
        return table.profiles(table.responses.take(self.followed))

    @cached_property
    def _wider(self) -> McaSolution:
        """The axes among which replicates are matched, and one more. Joint CA has only its own."""
        fitted = self.fitted
        if fitted.method == "joint":
            return fitted
        return McaSolution.of(fitted.table, "burt", len(fitted.eigenvalues) + SPARE_AXES + 1)

    @cached_property
    def _tester(self) -> SurveyTester:
        return mca_tester(self._wider, self.sample, self.run)

    def _gaps(self) -> Floats:
        return self._tester.gaps(self._wider.svd)

    def _count_significant(self, axes: int, n_resamples: int) -> int:
        return self._tester.count_significant(axes, n_resamples)

    def _replicates(
        self, deviation: Deviation | None, plan: kernels.Plan, stored_axes: tuple[int, ...]
    ) -> kernels.TableReplicates:
        fitted, table = self.fitted, self.fitted.table
        blocks = None if deviation is None else self.support.blocks()
        vectors = fitted.svd.left if blocks is None else self._wider.svd.left[:, : len(blocks)]
        profiles, origin = self._profiles, np.vstack([self.points(side) for side in SIDES])
        if deviation == "loading":
            profiles, origin = profiles[:0], fitted.svd.left
        model = None if table.imputed is None else table.imputed.model
        return kernels.bootstrap_mca(
            self.sample.answers,
            self.sample.design,
            kernels.ObservedMca(
                fitted.method, table.active, vectors, origin, profiles, fitted.loadings, model
            ),
            plan,
            deviation=deviation if deviation in (None, "loading") else "total",
            blocks=blocks,
            stored_axes=stored_axes,
        )
