"""The permutation tests and the bootstrap of canonical correspondence analysis."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from inercia import kernels
from inercia._errors import check_choice
from inercia.kernels._arguments import Floats
from inercia.resample._axes_test import AxesTest
from inercia.resample._bootstrap import Bootstrap
from inercia.resample._pvalues import SimulatedTest, simulated_tests
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._labelled import Side

from ._constrained import CanonicalGeometry, new_directions, without
from ._geometry import NOISE
from ._method import TableMethod
from ._resampling import TableResampler
from ._solution import Solution
from ._tests import AxisTester

_LEAST_RESIDUAL = 1e-6  # As in the kernel: a perfect fit has a finite ratio, which rounding cannot move.

_TERM_STREAMS = 2**32  # Clear of the streams of the axes.


class CanonicalInference(TableMethod):
    """The part of `CanonicalCA` that says what to believe."""

    _geometry: CanonicalGeometry
    _constraints: dict[Hashable, Floats]

    def test(
        self,
        n_resamples: int = 9999,
        *,
        n_axes: int | None = None,
        alpha: float = 0.05,
        early_stopping: bool = False,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> AxesTest:
        """Test the model, and each axis given those before it, by permuting the predictors between rows.

        The statistics are pseudo-F ratios. The arguments are those of `CA.test`.
        """
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        return self._tester(n_resamples, early_stopping, run).test_axes(n_axes, alpha)

    def test_terms(
        self,
        n_resamples: int = 9999,
        *,
        given: Literal["others", "earlier"] = "others",
        early_stopping: bool = False,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> pd.DataFrame:
        """Test each constraint, ``given`` the conditions and the ``"others"``, or the ``"earlier"`` ones.

        Returns its ``df``, ``inertia``, ``pseudo_f``, ``pvalue`` and the p-value's ``standard_error``,
        with the seed in ``attrs["seed"]``.
        """
        check_choice("given", given, ("others", "earlier"))
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        tester, lines = self._tester(n_resamples, early_stopping, run), []
        for place in range(len(self._constraints)):
            basis, term = self._term_bases(place, given)
            (test,) = tester.test_term(basis, term, _TERM_STREAMS + place)
            inertia = np.sum((term.T @ self._geometry.responses) ** 2)
            lines.append((term.shape[1], inertia, test.statistic, test.pvalue, test.standard_error))
        names = ["df", "inertia", "pseudo_f", "pvalue", "standard_error"]
        result = pd.DataFrame(lines, list(self._constraints), names)
        result.attrs["seed"] = tester.run.seed
        return result

    def bootstrap(
        self,
        n_resamples: int = 9999,
        *,
        method: Literal["total"] = "total",
        confidence: float = 0.95,
        regions: bool = True,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> Bootstrap:
        """Resample whole rows with their predictors, for intervals and for a region around each column.

        The options are those of `CA.bootstrap`.
        """
        self._require_axes("resample")
        check_choice("method", method, ("total",))
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        resampler = CanonicalResampler.start(self._solution, n_resamples, method, "rows", run)
        return Bootstrap.run(resampler, confidence, regions)

    def _tester(self, count: int, early_stopping: bool, run: Run) -> "CanonicalTester":
        self._require_fit()
        return CanonicalTester.start(self._solution, count, "rows", "fixed", early_stopping, run)

    def _term_bases(self, place: int, given: str) -> tuple[Floats, Floats]:
        """Return a basis of what a constraint is tested against, and one of what it adds."""
        geometry, coded = self._geometry, list(self._constraints.values())
        others = [geometry.roots[:, :0], *coded[:place], *(coded[place + 1 :] if given == "others" else [])]
        basis = np.hstack(
            [geometry.given, new_directions(geometry.given, np.hstack(others) * geometry.roots)]
        )
        return basis, new_directions(basis, coded[place] * geometry.roots)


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
