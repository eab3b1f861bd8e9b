"""Cuts a job into ranges, has threads or Dask run them, and joins them in order."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from inercia.kernels._arguments import Progress
from inercia.kernels._job import EVERY, MOST_VALUES, Gathering, Job, Part

Timed: TypeAlias = tuple[Part, float]

_OVERHEAD = 25  # What is repeated for each range or each save may take one part in this many.
_SAVE_SECONDS = 0.5


class Pool(Protocol):
    """Runs ranges of one job, each on one thread."""

    @property
    def slots(self) -> int:
        """How many ranges run at once."""

    @property
    def seconds(self) -> tuple[float, float]:
        """The least and the most time that a range should take."""

    def submit(self, start: int, count: int) -> Any:
        """Return a future of `run_timed`."""

    def results(self, futures: list[Any]) -> list[Timed]:
        """Wait for these."""


def run_timed(job: Job, start: int, count: int, progress: Progress | None = None) -> Timed:
    """Run a range, and say how long it took."""
    began = time.perf_counter()
    return job.run(start, count, 1, progress), time.perf_counter() - began


@dataclass
class _Threads:
    submit: Callable[[int, int], Future[Timed]]
    slots: int
    seconds = (0.02, _SAVE_SECONDS)

    def results(self, futures: list[Future[Timed]]) -> list[Timed]:
        return [future.result() for future in futures]


@contextmanager
def on_threads(job: Job, threads: int) -> Iterator[Pool]:
    """Lend threads of this process, which stop within moments of the block's end."""
    over = threading.Event()

    def check(_: int) -> None:
        if over.is_set():
            raise CancelledError

    executor = ThreadPoolExecutor(threads)
    try:
        yield _Threads(lambda start, count: executor.submit(run_timed, job, start, count, check), threads)
    finally:
        over.set()
        executor.shutdown(cancel_futures=True)


class Cutter:
    """Chooses the length of each range from the time that the last one took. No result depends on that."""

    def __init__(self, job: Job) -> None:
        began = time.thread_time()
        self.block = job.block()
        self._setup = time.thread_time() - began
        self._longest = job.fitting(4 * MOST_VALUES) if job.makes_rows else EVERY
        self._each, self._trusted = 1.0, 0

    def note(self, count: int, seconds: float) -> None:
        """Learn from a range."""
        self._each = max(seconds - self._setup, seconds / 20) / count + 1e-12
        self._trusted = max(self._trusted, 32 * count)

    def length(self, start: int, remaining: int, pool: Pool) -> int:
        """Return 2^k blocks that can begin at ``start``: fewer towards the end, so that all end together."""
        least, most = pool.seconds
        seconds = max(min(most, remaining * self._each / (2 * pool.slots)), least, _OVERHEAD * self._setup)
        blocks = max(int(min(seconds / self._each, self._trusted, self._longest)) // self.block, 1)
        aligned = start // self.block | 1 << blocks.bit_length() - 1
        return min((aligned & -aligned) * self.block, remaining)


def gather(
    gathering: Gathering, cutter: Cutter, pool: Pool, save: Callable[[], None], progress: Progress | None
) -> None:
    """Run the ranges that are lacking. They are saved now and then, at the end, and before giving up."""
    pending: deque[Any] = deque()
    submitted, saved, cost = gathering.done, time.monotonic(), 0.0
    while not gathering.is_complete:
        # Ranges that wait for a late one hold memory, so there are only so many.
        while len(pending) < 3 * pool.slots and submitted < gathering.count:
            count = cutter.length(submitted, gathering.count - submitted, pool)
            pending.append(pool.submit(submitted, count))
            submitted += count
        ready = [pending.popleft()]
        while pending and pending[0].done():
            ready.append(pending.popleft())
        try:
            results = pool.results(ready)
        except BaseException:
            save()
            raise
        for part, seconds in results:
            if not gathering.is_complete:
                gathering.add(part)
                cutter.note(part.length, seconds)
        began = time.monotonic()
        # The cheapest save shows the fixed cost. Saving new rows less often would not make them cheaper.
        if began - saved > max(_SAVE_SECONDS, _OVERHEAD * cost):
            save()
            took = time.monotonic() - began
            saved, cost = began, min(cost or took, took)
        if progress is not None:
            progress(gathering.done)
    save()
