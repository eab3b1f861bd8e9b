"""A run of replicates as a value that can be sent and cut into ranges, and the joining of what they give.

Any cut has the bits of the whole if each range holds 2^k blocks and starts at a multiple of its length. Only
the last range may be shorter. Sums are then added in the binary tree that the engine uses within a range.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from numpy.typing import NDArray

from ._arguments import Progress, thread_count
from ._plan import NativePlan, Plan, replicate_rows

Arrays: TypeAlias = dict[str, NDArray[Any]]

EVERY = 2**62
MOST_VALUES = 2**20  # Held at once by a range whose replicates are not kept.


class Part(NamedTuple):
    """What a range gives: ``rows`` for each of its kept replicates, and ``totals`` over all of them."""

    start: int
    length: int
    rows: Arrays
    totals: Arrays

    @property
    def end(self) -> int:
        """One past its last replicate."""
        return self.start + self.length


@dataclass(frozen=True, eq=False)
class Job(ABC):
    """All that decides a run's replicates, but not how many there are.

    Attributes
    ----------
    kernel, arguments
        The function, and what it takes between the plan and the outputs.
    origin : (seed, stream, first)
        Ranges are counted from ``first``.
    kept : int
        How many replicates, from the first on, keep their rows.
    """

    kernel: Callable[..., Any]
    arguments: tuple[object, ...]
    origin: tuple[int, int, int]
    kept: int

    @property
    @abstractmethod
    def widths(self) -> dict[str, int]:
        """The length of each kind of row."""

    @abstractmethod
    def run(self, start: int, count: int, threads: int = 1, progress: Progress | None = None) -> Part:
        """Run one range."""

    @abstractmethod
    def block(self) -> int:
        """Set the kernel up for no replicates, which checks its arguments, and return the shortest range."""

    @property
    def makes_rows(self) -> bool:
        """Whether a range holds a row for each of its replicates."""
        return self.kept == EVERY

    def merged(self, earlier: Arrays, later: Arrays) -> Arrays:
        """Join the totals of two ranges."""
        return {name: earlier[name] + later[name] for name in earlier}

    def settled(self, part: Part, earlier: list[Part]) -> Part:
        """Finish what depends on the ranges before this one."""
        return part

    def has_ended(self, parts: list[Part]) -> bool:
        """Say whether these ranges are enough."""
        return False

    def fitting(self, values: int) -> int:
        """Return the most replicates, a power of two, whose rows hold no more than this many values."""
        return 1 << max(values // max(sum(self.widths.values()), 1), 8).bit_length() - 1

    def _plan(self, start: int, count: int, threads: int) -> NativePlan:
        seed, stream, first = self.origin
        return seed, stream, first + start, count, threads


class Gathering:
    """The ranges of a job, joined in order.

    Attributes
    ----------
    rows : dict of arrays
        Filled up to ``done``.
    subtrees : list of Part
        The totals so far, longest range first, without rows.
    """

    def __init__(self, job: Job, count: int) -> None:
        self.job, self.count = job, count
        self.rows = {name: replicate_rows(min(count, job.kept), width) for name, width in job.widths.items()}
        self.subtrees: list[Part] = []

    @property
    def done(self) -> int:
        """How many replicates have been joined."""
        return self.subtrees[-1].end if self.subtrees else 0

    @property
    def is_complete(self) -> bool:
        """Whether no more ranges are needed."""
        return self.done == self.count or self.job.has_ended(self.subtrees)

    def add(self, part: Part) -> None:
        """Join the next range."""
        part = self.job.settled(part, self.subtrees)
        self.put_rows(part.start, part.rows)
        part = part._replace(rows={})
        while self.subtrees and self.subtrees[-1].length == part.length:
            left = self.subtrees.pop()
            part = Part(left.start, 2 * left.length, {}, self.job.merged(left.totals, part.totals))
        self.subtrees.append(part)

    def put_rows(self, start: int, rows: Arrays) -> None:
        """Keep those of these rows that there is room for."""
        for name, given in rows.items():
            room = self.rows[name][start : start + len(given)]
            room[:] = given[: len(room)]

    def whole(self) -> Part:
        """Return what one range over all the replicates would give."""
        totals = self.subtrees[-1].totals
        for left in reversed(self.subtrees[:-1]):
            totals = self.job.merged(left.totals, totals)
        return Part(0, self.done, {name: rows[: self.done] for name, rows in self.rows.items()}, totals)


def run_job(job: Job, plan: Plan) -> Part:
    """Run the replicates of a plan: by its runner if it has one, and otherwise here."""
    if plan.runner is not None and plan.count:
        return plan.runner(job, plan)
    threads = thread_count(plan.n_jobs)
    if job.kept or not job.makes_rows or not plan.count:
        return job.settled(job.run(0, plan.count, threads, plan.progress), [])
    gathering = Gathering(job, plan.count)
    while not gathering.is_complete:
        start = gathering.done
        count = min(job.fitting(MOST_VALUES), plan.count - start)
        gathering.add(job.run(start, count, threads, after(start, plan.progress)))
    return gathering.whole()


def after(start: int, progress: Progress | None) -> Progress | None:
    """Report the progress of a range as that of the run in which it starts at ``start``."""
    return None if progress is None else lambda done: progress(start + done)
