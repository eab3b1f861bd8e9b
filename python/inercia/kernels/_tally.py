"""Runs that give a row of values for each replicate, and count those that reach a threshold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Floats, Integers, Progress
from ._job import EVERY, Job, Part
from ._plan import NativePlan, replicate_rows


@dataclass(frozen=True)
class Tally:
    """What a simulation counts and keeps.

    Attributes
    ----------
    thresholds : array or float
        Replicates are counted when they reach these: one for each measured value, or one for all.
    enough : int or None
        End the run as soon as every value has reached its threshold this often.
    keep : bool
        Whether to return each replicate's values as well as the counts.
    """

    thresholds: ArrayLike = np.inf
    enough: int | None = None
    keep: bool = True


class _Counts(NamedTuple):
    values: Floats
    done: int
    reached: Integers


class Simulation(_Counts):
    """The ``values`` of each replicate, how many replicates were ``done``, and how many ``reached``.

    ``stops`` says after how many replicates each value had reached its threshold ``enough`` times, or is 0.
    """

    stops: Integers

    @classmethod
    def of(cls, values: Floats, done: int, reached: Integers, stops: Integers) -> Self:
        """Make one with its ``stops``."""
        simulation = cls(values, done, reached)
        simulation.stops = stops
        return simulation

    def columns(self, which: slice, scales: Floats | float = 1.0) -> Self:
        """Take the values ``which``, as a copy that is multiplied by ``scales``."""
        return self.of(self.values[:, which] * scales, self.done, self.reached[which], self.stops[which])


@dataclass(frozen=True, eq=False)
class TallyJob(Job):
    """Its kernel computes ``batch`` replicates at a time."""

    thresholds: Floats
    enough: int
    batch: int

    @property
    def widths(self) -> dict[str, int]:
        return {"values": len(self.thresholds)}

    @property
    def makes_rows(self) -> bool:
        return bool(self.kept) or self.enough < EVERY

    def block(self) -> int:
        self.run(0, 0)
        return self.batch

    def run(self, start: int, count: int, threads: int = 1, progress: Progress | None = None) -> Part:
        values = replicate_rows(count if self.makes_rows else 0, len(self.thresholds))
        done, reached = self.kernel(
            self._plan(start, count, threads), *self.arguments, values, self.thresholds, self.enough, progress
        )
        totals = {"reached": reached, "stops": np.zeros(len(reached), np.int64)}
        return Part(start, done, {"values": values[:done]}, totals)

    def settled(self, part: Part, earlier: list[Part]) -> Part:
        """End at the very replicate that is enough, and not with its block, so that no cut can matter."""
        if self.enough == EVERY:
            return part
        lacking = self.enough - self._reached(earlier)
        reached, stops, values = part.totals["reached"], part.totals["stops"].copy(), part.rows["values"]
        for k in np.flatnonzero((lacking > 0) & (reached >= lacking)):
            hits = np.flatnonzero(values[:, k] >= self.thresholds[k])
            stops[k] = part.start + hits[lacking[k] - 1] + 1
        if (reached >= lacking).all():
            values = values[: stops.max() - part.start]
            reached = (values >= self.thresholds).sum(axis=0)
        return Part(part.start, len(values), {"values": values}, {"reached": reached, "stops": stops})

    def has_ended(self, parts: list[Part]) -> bool:
        return bool(self._reached(parts).min() >= self.enough)

    def _reached(self, parts: list[Part]) -> Integers:
        return sum((part.totals["reached"] for part in parts), np.zeros(len(self.thresholds), np.int64))


def without_tally(plan: NativePlan, kernel: Callable[..., None], *arguments: Any) -> tuple[int, Integers]:
    """Let a compiled function that only fills its rows serve as a simulation."""
    *given, values, thresholds, _, progress = arguments
    kernel(plan, *given, values, progress)
    return len(values), np.zeros(len(thresholds), np.int64)
