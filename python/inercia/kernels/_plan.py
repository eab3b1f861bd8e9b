"""Which replicates a kernel runs."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from inercia._errors import check_integer

from ._arguments import Floats, Progress, require_memory, thread_count

if TYPE_CHECKING:
    from ._job import Job, Part
    from ._sketch import Sketch

NativePlan: TypeAlias = tuple[int, int, int, int, int]  # Seed, stream, first, count and threads.
FEWER = "Ask for fewer replicates."


@dataclass(frozen=True)
class Plan:
    """A range of replicates. Each is a pure function of ``(seed, stream, index)``.

    Attributes
    ----------
    count : int
        How many replicates to run.
    seed, stream : int
        The generator's key, each below 2**64. Different streams of one seed are independent.
    first : int
        The index of the first replicate.
    n_jobs : int or None
        Threads; None uses every core. Results do not depend on it.
    progress : callable or None
        Called about every 50 ms with the number of replicates done. It may raise to stop the run.
    runner : callable or None
        Runs the replicates range by range, for ``client`` and ``checkpoint``. Results do not depend on it.
    sketch : optional
        Set by ``keep_replicates=False``, to make a bootstrap summarise its replicates in constant memory.
    remedy : str
        What to advise if the replicates cannot fit in memory.
    """

    count: int
    seed: int
    stream: int = 0
    first: int = 0
    n_jobs: int | None = None
    progress: Progress | None = None
    runner: "Callable[[Job, Plan], Part] | None" = None
    sketch: "Sketch | None" = None
    remedy: str = FEWER

    def __post_init__(self) -> None:
        check_integer("count", self.count, 0, 2**61)
        check_integer("first", self.first, 0, 2**61)
        check_integer("seed", self.seed, 0, 2**64 - 1)
        check_integer("stream", self.stream, 0, 2**64 - 1)


def native_plan(plan: Plan) -> NativePlan:
    """Lay a plan out as the compiled functions take it."""
    return plan.seed, plan.stream, plan.first, plan.count, thread_count(plan.n_jobs)


def origin(plan: Plan) -> tuple[int, int, int]:
    """Return the key and the first index."""
    return int(plan.seed), int(plan.stream), int(plan.first)


def require_rows(count: int, width: int, remedy: str = FEWER) -> None:
    """Refuse to hold ``width`` values for each of ``count`` replicates, if they cannot fit."""
    require_memory(8 * count * width, f"Keeping {count:,} replicates", remedy)


def replicate_rows(count: int, width: int) -> Floats:
    """Allocate ``width`` values for each of ``count`` replicates."""
    require_rows(count, width)
    return np.empty((count, width))
