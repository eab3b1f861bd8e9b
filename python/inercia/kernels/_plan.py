"""Which replicates a kernel runs."""

from dataclasses import dataclass

import numpy as np

from inercia._errors import check_integer

from ._arguments import Floats, Progress, require_memory, thread_count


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
    """

    count: int
    seed: int
    stream: int = 0
    first: int = 0
    n_jobs: int | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        check_integer("count", self.count, 0, 2**61)
        check_integer("first", self.first, 0, 2**61)
        check_integer("seed", self.seed, 0, 2**64 - 1)
        check_integer("stream", self.stream, 0, 2**64 - 1)


def native_plan(plan: Plan) -> tuple[int, int, int, int, int]:
    """Lay a plan out as the compiled functions take it."""
    return plan.seed, plan.stream, plan.first, plan.count, thread_count(plan.n_jobs)


def replicate_rows(count: int, width: int) -> Floats:
    """Allocate ``width`` values for each of ``count`` replicates."""
    require_memory(8 * count * width, f"Keeping {count:,} replicates", "Ask for fewer.")
    return np.empty((count, width))
