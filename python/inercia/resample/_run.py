"""The seed of one call, where its replicates run and are saved, and the progress bar of its long runs."""

import os
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from types import EllipsisType
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from inercia import kernels
from inercia._errors import check_integer
from inercia.kernels._arguments import thread_count
from inercia.kernels._job import Gathering, Job, Part
from inercia.kernels._plan import FEWER, require_rows
from inercia.kernels._sketch import FIRST_REPLICATES

if TYPE_CHECKING:
    import distributed

    from ._checkpoint import CheckpointFile

RandomState: TypeAlias = int | np.random.Generator | np.random.RandomState | None
Client: TypeAlias = "distributed.Client | None"
Checkpoint: TypeAlias = "str | os.PathLike[str] | CheckpointFile | None"

_QUIET_SECONDS = 0.5
_DROP = "Pass keep_replicates=False, which keeps only summaries, or ask for fewer."


@dataclass(eq=False)
class _Runner:
    """Runs jobs range by range. A result that outlives its client, or its process, draws locally."""

    client: Client = None
    checkpoint: "CheckpointFile | None" = None
    process: int = field(default_factory=os.getpid)

    @property
    def has_workers(self) -> bool:
        return self.client is not None and self.client.status == "running" and self.process == os.getpid()

    def __call__(self, job: Job, plan: kernels.Plan) -> Part:
        from ._ranges import Cutter, gather, on_threads

        gathering, cutter = Gathering(job, plan.count), Cutter(job)
        file = self.checkpoint
        with nullcontext(lambda: None) if file is None else file.resumed(gathering, cutter.block) as save:
            if gathering.is_complete:
                return gathering.whole()
            if self.has_workers:
                from ._workers import on_workers

                lent = on_workers(job, self.client)
            else:
                lent = on_threads(job, thread_count(plan.n_jobs))
            with lent as pool:
                gather(gathering, cutter, pool, save, plan.progress)
        return gathering.whole()

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()


@dataclass(frozen=True)
class Run:
    """What every simulation of one call shares."""

    seed: int
    n_jobs: int | None
    keep: bool = True
    _runner: _Runner = field(default_factory=_Runner, compare=False)
    _remedy: str = FEWER

    @classmethod
    def start(
        cls,
        random_state: RandomState,
        n_jobs: int | None,
        client: Client = None,
        checkpoint: Checkpoint = None,
        keep_replicates: bool | EllipsisType = ...,
    ) -> Self:
        """Settle the seed: the one given, one from a generator, the checkpoint's, or a new one.

        A call that has no ``keep_replicates`` leaves it out, and its refusals then do not advise it.
        """
        seed, file = _seed(random_state), None
        if client is not None:
            _check_client(client)
        if checkpoint is not None:
            from ._checkpoint import CheckpointFile

            if isinstance(checkpoint, CheckpointFile):
                file = checkpoint
            else:
                file = CheckpointFile(checkpoint, seed, random_state is not None)
                seed = file.seed
        remedy = FEWER if keep_replicates is ... else _DROP
        return cls(seed, n_jobs, bool(keep_replicates), _Runner(client, file), remedy)

    @property
    def checkpoint(self) -> Checkpoint:
        """Pass it to the calls that are steps of this one, and they share its file."""
        return self._runner.checkpoint

    def on_threads(self, plan: kernels.Plan) -> kernels.Plan:
        """Share out a plan whose kernel is Python, and so has no threads of its own."""
        return replace(plan, runner=self._runner) if thread_count(self.n_jobs) > 1 else plan

    def finish(self) -> None:
        """Let go of the checkpoint: what a result draws later, on request, is no part of the call."""
        self._runner.checkpoint = None

    def require_room(self, count: int, width: int) -> None:
        """Refuse, before any work, a call that would hold ``width`` values for each replicate and cannot."""
        if self.keep:
            require_rows(count, width, self._remedy)

    def plan_axis(self, count: int, axis: int) -> AbstractContextManager[kernels.Plan]:
        """Plan the test of an axis, counted from 0. Each has a stream of its own, after the bootstrap's."""
        return self.plan(count, axis + 1, f"Testing axis {axis + 1}")

    @contextmanager
    def plan(self, count: int, stream: int, title: str) -> Iterator[kernels.Plan]:
        """Plan ``count`` replicates, with a progress bar in a terminal or notebook if they take long."""
        due = time.monotonic() + _QUIET_SECONDS
        bars: list[Any] = []
        with ExitStack() as stack:

            def show(done: int) -> None:
                if bars:
                    bars[0].update(done - bars[0].n)
                elif time.monotonic() > due:
                    bars.append(stack.enter_context(_bar(title, count, done)))

            # Threads that take whole ranges also share the summing up of replicates that are not kept.
            summarised = not self.keep and count > FIRST_REPLICATES
            runner = (
                self._runner if self._runner.checkpoint or self._runner.has_workers or summarised else None
            )
            yield kernels.Plan(
                count,
                self.seed,
                stream,
                n_jobs=self.n_jobs,
                progress=show,
                runner=runner,
                remedy=self._remedy,
            )


def _seed(random_state: RandomState) -> int:
    if random_state is None:
        return secrets.randbits(53)  # Exact in a spreadsheet or in JSON.
    if isinstance(random_state, np.random.Generator | np.random.RandomState):
        return int.from_bytes(random_state.bytes(6))
    return check_integer("random_state", random_state, 0, 2**64 - 1)


def _check_client(client: object) -> None:
    # Whoever has a client has imported Dask.
    if "distributed" not in sys.modules:
        raise ValueError(f"client must be a dask.distributed.Client, not {client!r}. Install inercia[dask].")
    from ._workers import check_client

    check_client(client)


def _bar(title: str, count: int, done: int) -> Any:
    from tqdm import tqdm

    # None hides the bar unless standard error is a terminal, which a notebook's is not.
    hidden = False if "ipykernel" in sys.modules else None
    return tqdm(desc=title, total=count, initial=done, unit="", unit_scale=True, leave=False, disable=hidden)
