"""The seed and threads of one call, and the progress bar of its long runs."""

import os
import secrets
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, TypeAlias

import numpy as np

from inercia import kernels
from inercia._errors import check_integer
from inercia.kernels._arguments import require_memory

if TYPE_CHECKING:
    import distributed

RandomState: TypeAlias = int | np.random.Generator | np.random.RandomState | None
Client: TypeAlias = "distributed.Client | None"
Checkpoint: TypeAlias = str | os.PathLike[str] | None

_QUIET_SECONDS = 0.5


@dataclass(frozen=True)
class Run:
    """What every simulation of one call shares."""

    seed: int
    n_jobs: int | None
    keep: bool = True

    @classmethod
    def start(
        cls,
        random_state: RandomState,
        n_jobs: int | None,
        client: Client = None,
        checkpoint: Checkpoint = None,
        keep_replicates: bool = True,
    ) -> Self:
        """Settle the seed: the one given, one drawn from the given generator, or a fresh one."""
        return cls(_seed(random_state), n_jobs, bool(keep_replicates))

    def require_room(self, count: int, width: int) -> None:
        """Refuse, before any work, a call that would hold ``width`` values for each replicate and cannot."""
        if self.keep:
            remedy = "Pass keep_replicates=False, which keeps only summaries, or ask for fewer."
            require_memory(8 * count * width, f"Keeping {count:,} replicates", remedy)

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

            yield kernels.Plan(count, self.seed, stream, n_jobs=self.n_jobs, progress=show)


def _seed(random_state: RandomState) -> int:
    if random_state is None:
        return secrets.randbits(53)  # Exact in a spreadsheet or in JSON.
    if isinstance(random_state, np.random.Generator | np.random.RandomState):
        return int.from_bytes(random_state.bytes(6))
    return check_integer("random_state", random_state, 0, 2**64 - 1)


def _bar(title: str, count: int, done: int) -> Any:
    from tqdm import tqdm

    # None hides the bar unless standard error is a terminal, which a notebook's is not.
    hidden = False if "ipykernel" in sys.modules else None
    return tqdm(desc=title, total=count, initial=done, unit="", unit_scale=True, leave=False, disable=hidden)
