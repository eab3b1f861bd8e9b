"""What a method tells the bootstrap's results: its fit, and how to draw any of its replicates again."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

import pandas as pd

from inercia import kernels
from inercia.kernels._arguments import Floats
from inercia.kernels._bootstrap import Deviation
from inercia.kernels._sketch import Sketch
from inercia.tables._labelled import SIDES, Side

from ._regions import in_plane, with_covariance
from ._run import Run
from ._support import AxisSupport

Method: TypeAlias = Literal["total", "ringrose", "partial"]
METHODS = ("total", "ringrose", "partial")
SPARE_AXES = 2  # A replicate's axis may match one just past those kept.
_SCREENING_RESAMPLES = 999


@dataclass(frozen=True)
class Resampler(ABC):
    """A factor method adds a subclass, and gets intervals, regions, flags and plots."""

    method: Method
    unit: str
    n_resamples: int
    run: Run

    @property
    @abstractmethod
    def eigenvalues(self) -> Floats:
        """The fitted eigenvalues."""

    @property
    @abstractmethod
    def total_inertia(self) -> float:
        """The fitted total."""

    @abstractmethod
    def labels(self, side: Side) -> pd.Index:
        """Return the labels of the points that replicates follow."""

    @abstractmethod
    def points(self, side: Side) -> Floats:
        """Return their principal coordinates."""

    @abstractmethod
    def loadings(self, side: Side) -> Floats:
        """Return the signed roots of their contributions."""

    @abstractmethod
    def _gaps(self) -> Floats:
        """Return the gap after each kept or spare axis in standard errors; infinite after the last of all."""

    @abstractmethod
    def _count_significant(self, axes: int, n_resamples: int) -> int:
        """Test at most ``axes`` axes at 5%."""

    @abstractmethod
    def _replicates(
        self, deviation: Deviation | None, plan: kernels.Plan, stored_axes: tuple[int, ...]
    ) -> kernels.TableReplicates:
        """Run the plan."""

    @property
    def sides(self) -> tuple[Side, ...]:
        """The sides whose points the replicates move."""
        return SIDES

    @property
    def option_for_rows(self) -> str | None:
        """What would give the rows regions where they have none, if anything would."""
        return None if self.method == "total" else 'method="total"'

    @property
    def rows_are_the_sample(self) -> bool:
        """Whether whole rows are drawn, so that a row's absence from a replicate is no defect."""
        return False

    @property
    def widening(self) -> float:
        """The allowance for a sample of few units."""
        return 1.0

    @property
    def largest_eigenvalue(self) -> float:
        """What no eigenvalue of the population can exceed."""
        return 1.0

    @cached_property
    def support(self) -> AxisSupport:
        """Which axes are significant, by a short test, and which are apart."""
        kept = len(self.eigenvalues)
        gaps = self._gaps()[: kept + SPARE_AXES]
        # Later axes matter only while they are close to a kept one.
        needed = AxisSupport(gaps, 0).run_end(kept - 1)
        return AxisSupport(gaps, self._count_significant(needed, _SCREENING_RESAMPLES))

    def draw(
        self,
        deviation: Deviation | None,
        count: int,
        stored_axes: tuple[int, ...] = (),
        sketch: Sketch | None = None,
    ) -> kernels.TableReplicates:
        """Run the first ``count`` replicates."""
        with self.run.plan(min(count, self.n_resamples), 0, "Bootstrap") as plan:
            return self._replicates(deviation, replace(plan, sketch=sketch), stored_axes)

    def covariances(self, side: Side, replicates: kernels.PointReplicates) -> Floats:
        """Return the covariance behind each point's ellipse."""
        if self.method != "total":
            return replicates.covariances
        # Ellipses are centred on the observed points, so the bias counts as error.
        return mean_squares(replicates) * self.widening**2

    def offsets(self, side: Side, covariances: Floats, axes: tuple[int, ...], count: int) -> list[Floats]:
        """Return each point's replicates on ``axes``, as offsets from its observed place."""
        replicates: kernels.PointReplicates = getattr(self.draw(self.method, count, axes), side)
        by_point = zip(replicates.stored.swapaxes(0, 1), replicates.present.T, strict=True)
        clouds = [cloud[present] for cloud, present in by_point]
        if self.method != "total":
            return clouds
        return list(map(with_covariance, clouds, in_plane(covariances, axes)))


def mean_squares(replicates: kernels.PointReplicates) -> Floats:
    """Return the second moments of each point's replicates about its observed place."""
    return replicates.covariances + replicates.means[:, :, None] * replicates.means[:, None, :]
