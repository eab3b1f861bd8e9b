"""Runs that give a row of values for each replicate, and sums over the replicates for each point."""

from dataclasses import dataclass, replace

from ._arguments import Floats, Integers, Progress
from ._job import MOST_VALUES, Arrays, Gathering, Job, Part, after
from ._plan import replicate_rows
from ._sketch import histogram, joined


@dataclass(frozen=True, eq=False)
class PointsJob(Job):
    """With a ``centre``, the replicates past those kept leave only their mark in a histogram."""

    points: int
    axes: int
    width: int
    stored_axes: Integers
    centre: Floats | None

    @property
    def widths(self) -> dict[str, int]:
        return {"values": self.width} | ({"stored": self._stored_width} if self.stored_axes.size else {})

    def block(self) -> int:
        return self._call(0, 0, 1, None)[1]

    def run(self, start: int, count: int, threads: int = 1, progress: Progress | None = None) -> Part:
        if self.centre is None or not count:
            return self._call(start, count, threads, progress)[0]
        block = self.block()
        longest = block << max(self.fitting(MOST_VALUES) // block, 1).bit_length() - 1
        return self._summarise(start, count, longest, threads, progress)

    def merged(self, earlier: Arrays, later: Arrays) -> Arrays:
        return {
            name: joined(sums, later[name]) if name == "histogram" else sums + later[name]
            for name, sums in earlier.items()
        }

    def _summarise(
        self, start: int, count: int, longest: int, threads: int, progress: Progress | None
    ) -> Part:
        """Run in pieces of ``longest``, which is 2^k blocks, joined as the engine would join them."""
        assert self.centre is not None
        gathering = Gathering(replace(self, kept=max(self.kept - start, 0)), count)
        for done in range(0, count, longest):
            part, _ = self._call(start + done, min(longest, count - done), threads, after(done, progress))
            part.totals["histogram"] = histogram(part.rows["values"], self.centre)
            gathering.add(part._replace(start=done))
        return gathering.whole()._replace(start=start)

    @property
    def _stored_width(self) -> int:
        return self.points * (1 + self.stored_axes.size)

    def _call(self, start: int, count: int, threads: int, progress: Progress | None) -> tuple[Part, int]:
        values = replicate_rows(count, self.width)
        stored = replicate_rows(count if self.stored_axes.size else 0, self._stored_width)
        plan = self._plan(start, count, threads)
        vanished, sums, block = self.kernel(
            plan, *self.arguments, self.axes, values, self.stored_axes, stored, progress
        )
        rows = {"values": values} | ({"stored": stored} if self.stored_axes.size else {})
        return Part(start, count, rows, {"vanished": vanished, "sums": sums}), block
