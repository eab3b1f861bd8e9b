"""A statistic of the user's own: the checks on what it returns, and its run on the replicate engine."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
import pandas as pd

from inercia import kernels
from inercia._errors import check_integer, warn
from inercia.kernels._arguments import Floats
from inercia.kernels._draws import Batch, Batched, Draws, evaluate_batches
from inercia.kernels._simulate import KEEP_ALL, run_simulation
from inercia.tables._counts import split_table
from inercia.tables._repetition import check_not_repeated

from ._run import Run

Statistic: TypeAlias = Callable[[Batch], Any]

_SMALLEST_BATCH, _LARGEST_BATCH, _BATCH_VALUES = 8, 256, 2**17


@dataclass(frozen=True)
class OwnStatistic:
    """The user's function, with its values for the data themselves."""

    function: Statistic
    observed: "pd.Series[float]"

    @classmethod
    def of(cls, function: Statistic, data: Batch) -> Self:
        """Evaluate the function on a batch of one. The columns of a frame name its values."""
        if not callable(function):
            raise ValueError(f"statistic must be a function of a batch of replicates, not {function!r}.")
        result = function(data[None].copy())
        values = _rows(result, 1)[0]
        if not np.isfinite(values).all():
            raise ValueError(f"statistic gives {values} for the data themselves. It must be finite there.")
        plain = ["statistic"] if np.ndim(result) == 1 else range(len(values))
        return cls(function, pd.Series(values, getattr(result, "columns", plain), copy=True))

    def __call__(self, batch: Batch) -> Floats:
        """Return a row of values for each replicate."""
        rows = _rows(self.function(batch), len(batch))
        if rows.shape[1] != len(self.observed):
            raise ValueError(
                f"statistic gives {len(self.observed)} values for the data but {rows.shape[1]} for a "
                "replicate. Keep the replicates along the first axis."
            )
        return rows


@dataclass(frozen=True)
class OwnRun:
    """Where the replicates of a user's statistic come from."""

    run: Run
    draws: Draws
    stream: int
    batch_size: int

    @classmethod
    def of(cls, run: Run, draws: Draws, stream: int, batch_size: int | None) -> Self:
        """Choose a batch that stays in the cache, unless its size is given."""
        size = min(max(_BATCH_VALUES // draws.width, _SMALLEST_BATCH), _LARGEST_BATCH)
        return cls(
            run,
            draws,
            stream,
            check_integer("batch_size", size if batch_size is None else batch_size, maximum=2**24),
        )

    def first(self, count: int) -> Batch:
        """Draw the first replicates."""
        return self.draws((self.run.seed, self.stream, 0, min(count, self.draws.end), 1))

    def simulate(
        self,
        function: Callable[[Batch], Floats],
        observed: Floats,
        count: int,
        tally: kernels.Tally = KEEP_ALL,
    ) -> kernels.Simulation:
        """Run a function that gives each replicate as many values as are ``observed``."""
        signature = (observed, function(self.first(self.batch_size))) if self.run.checkpoint else ()
        arguments = self.draws, Batched(function, self.batch_size, signature)
        with self.run.plan(count, self.stream, "Resampling") as plan:
            shared = self.run.on_threads(plan)
            return run_simulation(evaluate_batches, arguments, len(observed), shared, tally, self.batch_size)


def read_counts(table: Any) -> Floats:
    """Return a table of whole counts with all its lines, which a statistic finds by their positions."""
    split = split_table(table)
    cells = split.whole.values
    if split.active.total < cells.sum():
        warn("A row or column looks like totals, but is resampled as counts. If it is, remove it.")
        split = split_table(table, totals="keep")
    split.active.require_whole()
    check_not_repeated(split.active)
    return np.ascontiguousarray(cells)


def _rows(result: Any, count: int) -> Floats:
    values = np.asarray(result)
    if (
        values.dtype.kind not in "biuf"
        or values.ndim not in (1, 2)
        or len(values) != count
        or not values.size
    ):
        raise ValueError(
            "statistic must return a number, or a row of numbers, for each replicate along the first axis "
            f"of its batch. For a batch of {count} it gave {values.dtype} with shape {values.shape}."
        )
    return values.astype(np.float64, copy=False).reshape(count, -1)
