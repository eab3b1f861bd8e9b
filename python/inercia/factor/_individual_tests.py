"""Tests of axes that resample individuals, for MCA and for tables made from their answers.

Axis k is real if the population's matrix has a k-th positive eigenvalue, or singular value. If it has not,
the sample's is at most the largest of the noise once k - 1 axes are projected out. The bootstrap shows that
noise as a replicate's matrix less the sample's, whatever the weights, strata and clusters. For the total and
axis 1 of a simple random sample, a permutation is exact.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

import numpy as np

from inercia import kernels
from inercia._errors import check_choice, check_fraction, check_integer
from inercia.kernels._arguments import Floats, Integers
from inercia.resample._axes_test import AxesTest
from inercia.resample._design import Sample
from inercia.resample._pvalues import SimulatedTest, simulated_tests
from inercia.resample._run import Run

from ._thin_cells import unseen_noise

Scheme: TypeAlias = Literal["auto", "permutation", "bootstrap"]

MOST_SHUFFLED = 5000  # Past this many individuals the bootstrap is as powerful, and several times faster.
_PILOT_RESAMPLES = 199
_PILOT_STREAM = 2**32 + 1


class IndividualsTester(ABC):
    """Tests the total and then each of the ``eigenvalues``, by permuting or resampling individuals."""

    eigenvalues: Floats
    run: Run

    @property
    @abstractmethod
    def unit(self) -> str:
        """What is independent."""

    @property
    @abstractmethod
    def exchangeable(self) -> bool:
        """Whether there are individuals, any of whom could stand for any other."""

    @property
    @abstractmethod
    def shuffles(self) -> bool:
        """Whether the total and axis 1 are tested by permutation, unless a scheme is asked for."""

    @abstractmethod
    def _in_turn(self, n_resamples: int, shuffle: bool, early_stopping: bool) -> Iterator[SimulatedTest]:
        """Yield the test of the total, and then of each axis."""

    def shuffles_under(self, scheme: Scheme) -> bool:
        """Check the option, and tell whether it means a permutation."""
        check_choice("scheme", scheme, ("auto", "permutation", "bootstrap"))
        if scheme == "permutation" and not self.exchangeable:
            raise ValueError(
                'Weights, strata and clusters do not allow a permutation. Use scheme="bootstrap".'
            )
        return self.shuffles if scheme == "auto" else scheme == "permutation"

    def test(
        self,
        count: int,
        n_resamples: int,
        alpha: float,
        stop: bool,
        scheme: Scheme = "auto",
        early_stopping: bool = False,
    ) -> AxesTest:
        """Test the total and ``count`` axes; with ``stop``, only up to the first that is not significant."""
        shuffle = self.shuffles_under(scheme)
        n_resamples, alpha = check_integer("n_resamples", n_resamples), check_fraction("alpha", alpha)
        self.run.require_room(n_resamples, 2 * count + 4)
        tests = self._in_turn(n_resamples, shuffle, early_stopping)
        return AxesTest.in_turn(tests, self.eigenvalues[:count], alpha, stop, self.unit, self.run.seed)

    def count_significant(self, count: int, n_resamples: int) -> int:
        """Test at 5%, with all the replicates only if a tenth of them leave a doubt."""
        quick = self.test(count, n_resamples // 10, alpha=0.05, stop=True)
        if ((quick.pvalues > 0.01) & (quick.pvalues < 0.2)).any():
            return self.test(count, n_resamples, alpha=0.05, stop=True, early_stopping=True).n_significant
        return quick.n_significant


def pilot(run: Run) -> AbstractContextManager[kernels.Plan]:
    """Plan the short bootstrap that shows how far axes are apart."""
    return run.plan(_PILOT_RESAMPLES, _PILOT_STREAM, "Comparing the axes")


def gaps_in_errors(values: Floats, noise: Floats, widening: float) -> Floats:
    """Divide the gap after each value by its standard error. ``noise`` has each replicate's axes by axes."""
    stretch = np.diff(noise.diagonal(0, 1, 2))
    mix = noise.diagonal(1, 1, 2) + noise.diagonal(-1, 1, 2)
    errors = np.sqrt((stretch.var(axis=0) + mix.var(axis=0)) / 2 + 1e-24) * widening
    return np.append(-np.diff(values) / errors, np.inf)


@dataclass(frozen=True, eq=False)
class SurveyTester(IndividualsTester):
    """``matrix`` is what the sample gives for ``slots``, and ``axes`` holds its statistics and directions."""

    sample: Sample
    slots: kernels.Crossing | Integers
    matrix: Floats
    axes: kernels.Svd
    eigenvalues: Floats
    run: Run
    geometry: kernels.Geometry | None = None
    axes_per_value: int = 1

    @property
    def unit(self) -> str:
        return self.sample.unit

    @property
    def exchangeable(self) -> bool:
        return self.sample.exchangeable

    @property
    def shuffles(self) -> bool:
        return bool(self.sample.exchangeable and self.sample.design.copies.sum() <= MOST_SHUFFLED)

    @cached_property
    def _noise_factors(self) -> Floats | None:
        return unseen_noise(self.sample, self.slots)

    def gaps(self, axes: kernels.Svd) -> Floats:
        """Return the gap from each of these axes to the next, in standard errors from a short bootstrap."""
        with pilot(self.run) as plan:
            noise = kernels.simulate_fluctuation(
                self.sample.answers,
                self.slots,
                self.sample.design,
                self.matrix,
                axes[1:],
                plan,
                along=True,
                geometry=self.geometry,
            ).values.reshape(plan.count, len(axes.values), -1)
        return gaps_in_errors(axes.values, noise, self.sample.widening)

    def _in_turn(self, n_resamples: int, shuffle: bool, early_stopping: bool) -> Iterator[SimulatedTest]:
        first = [float(np.sum(self.matrix**2)), float(self.axes.values[:1].sum())]
        total, leading = self._against_noise(0, first, n_resamples, shuffle, early_stopping)
        step = self.axes_per_value
        yield from [total, *step * [leading]]
        for axis in range(step, len(self.axes.values), step):
            # The sum of squares comes along, and must not hold up an early stop.
            observed = [0.0, float(self.axes.values[axis])]
            yield from step * self._against_noise(axis, observed, n_resamples, False, early_stopping)[1:]

    def _against_noise(
        self, axis: int, observed: list[float], n_resamples: int, shuffle: bool, early_stopping: bool
    ) -> list[SimulatedTest]:
        sample, earlier = self.sample, (self.axes.left[:, :axis], self.axes.right[:, :axis])

        def simulate(tally: kernels.Tally) -> kernels.Simulation:
            with self.run.plan_axis(n_resamples, axis) as plan:
                return kernels.simulate_fluctuation(
                    sample.individuals() if shuffle else sample.answers,
                    self.slots,
                    None if shuffle else sample.design,
                    0 * self.matrix if shuffle else self.matrix,
                    earlier,
                    plan,
                    tally,
                    factors=None if shuffle else self._noise_factors,
                    geometry=self.geometry,
                )

        # Below rounding, a statistic is zero, and every replicate reaches it.
        return simulated_tests(
            [value if value > 1e-14 else 0.0 for value in observed], simulate, early_stopping, self.run.keep
        )
