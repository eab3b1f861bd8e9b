"""Ways to draw replicates in batches, and the run of a Python function over them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import Floats, Integers, Progress, as_integers
from ._loader import native
from ._plan import NativePlan, Plan, native_plan, replicate_rows
from ._random import random_words
from ._survey_replicates import SurveyDesign, checked_design

Batch: TypeAlias = NDArray[Any]

_DRAWN_AT_ONCE = 2**18  # Values: enough to repay setting a sampler up, and few enough to stay in the cache.


@dataclass(frozen=True)
class Draws:
    """``kernel(plan, *arguments, rows)`` fills a row of ``width`` a replicate, to be ``arranged``."""

    kernel: Callable[..., None]
    arguments: tuple[object, ...]
    width: int
    arranged: Callable[[Floats], Batch] = np.asarray
    end: int = 2**62  # Of a list of every outcome.

    def __call__(self, plan: NativePlan) -> Batch:
        """Draw a range."""
        rows = replicate_rows(plan[3], self.width)
        self.kernel(plan, *self.arguments, rows)
        return self.arranged(rows)


def resampled_tables(table: Floats) -> Draws:
    """Draw the multinomial tables that `bootstrap_table` analyses."""
    tall = len(table) > len(table.T)
    arguments = int(table.sum()), (table.T if tall else table).ravel(), 0
    return Draws(native.multinomial_draws, arguments, table.size, partial(as_tables, table.shape, tall))


def tables_with_margins(table: Floats) -> Draws:
    """Draw the tables that `simulate_fixed_margins` measures."""
    short, long = sorted((as_integers("table", table.sum(axis=axis), 1) for axis in (1, 0)), key=len)
    arranged = partial(as_tables, table.shape, len(table) > len(table.T))
    return Draws(native.fixed_margin_draws, (short, long, 0), table.size, arranged)


def survey_weights(design: SurveyDesign, places: Integers, size: int) -> Draws:
    """Draw the weights of the design's rows, which stand at ``places`` among ``size``. The others get 0."""
    order = np.argsort(places)
    design = checked_design(
        design._replace(masses=design.masses[order], unit_of_row=design.unit_of_row[order])
    )
    spread = np.asarray if len(places) == size else partial(_spread, places[order], size)
    return Draws(native.weight_draws, (design,), len(places), spread)


def shuffles(codes: Integers) -> Draws:
    """Put the codes in a random order."""
    return Draws(native.shuffle_draws, (codes,), len(codes), _as_codes)


def arrangements(codes: Integers, most: int) -> Draws | None:
    """List each distinct order of codes numbered from 0 without a gap, if there are not too many."""
    sizes, count, placed = np.bincount(codes), 1, 0
    if math.lgamma(len(codes) + 1) - sum(math.lgamma(size + 1) for size in sizes) > math.log(most) + 1:
        return None
    for size in sizes.tolist():
        placed += size
        count *= math.comb(placed, size)
    return (
        Draws(native.arrangement_draws, (sizes, count), len(codes), _as_codes, count)
        if count <= most
        else None
    )


def subsets(items: int, size: int) -> Draws:
    """Choose ``size`` different items, in time and memory that do not grow with ``items``."""
    return Draws(_choose, (items,), size, _as_codes)


def indices(count: int) -> Draws:
    """List the numbers below ``count``, for work that is shared out as replicates are."""
    return Draws(_number, (), 1, _as_codes, count)


def replicate_weights(design: SurveyDesign, plan: Plan) -> Floats:
    """Return the weight of each row in each replicate of a bootstrap of individuals."""
    design = checked_design(design)
    return Draws(native.weight_draws, (design,), len(design.masses))(native_plan(plan))


def as_tables(shape: tuple[int, ...], transposed: bool, rows: Floats) -> Floats:
    """Give rows of cells, listed by column if ``transposed``, the shape of their tables."""
    if transposed:
        return np.ascontiguousarray(rows.reshape(-1, *shape[::-1]).swapaxes(1, 2))
    return rows.reshape(-1, *shape)


def _choose(plan: NativePlan, items: int, rows: Floats) -> None:
    """Floyd's method. The remainder of a 64-bit word is uniform to within ``items / 2**64``."""
    seed, stream, first, count, _ = plan
    words = random_words(rows.shape[1], Plan(count, seed, stream, first))
    for k, newest in enumerate(range(items - rows.shape[1], items)):
        item = (words[:, k] % np.uint64(newest + 1)).astype(np.float64)
        rows[:, k] = np.where((rows[:, :k] == item[:, None]).any(axis=1), newest, item)


def _number(plan: NativePlan, rows: Floats) -> None:
    rows[:, 0] = plan[2] + np.arange(len(rows))


def _spread(places: Integers, size: int, rows: Floats) -> Floats:
    weights = np.zeros((len(rows), size))
    weights[:, places] = rows
    return weights


def _as_codes(rows: Floats) -> Integers:
    return rows.astype(np.int64)


@dataclass(frozen=True)
class Batched:
    """A function that turns each ``size`` replicates into their rows of values.

    A function has no fingerprint, so ``signature``, some of its values, stands for it in a checkpoint.
    """

    function: Callable[[Batch], ArrayLike] = field(compare=False)
    size: int
    signature: tuple[Floats, ...] = ()


def evaluate_batches(
    plan: NativePlan,
    draws: Draws,
    statistic: Batched,
    values: Floats,
    thresholds: Floats,
    enough: int,
    progress: Progress | None,
) -> tuple[int, Integers]:
    """Serve as the kernel of `run_simulation`.

    The last batch is drawn in full too: a product of matrices rounds differently for another shape, and a
    replicate must have the same bits in a longer run.
    """
    seed, stream, first, count, threads = plan
    size, reached = statistic.size, np.zeros(len(thresholds), np.int64)
    step = size * max(_DRAWN_AT_ONCE // (size * draws.width), 1)
    for start in range(0, count, size):
        if start % step == 0:
            wanted = min(step, -(-(count - start) // size) * size, draws.end - first - start)
            drawn = draws((seed, stream, first + start, wanted, threads))
        found = np.asarray(statistic.function(drawn[start % step :][:size]))[: count - start]
        if len(values):
            values[start : start + len(found)] = found
        reached += (found >= thresholds).sum(axis=0)
        if reached.min() >= enough:
            return start + len(found), reached
        if progress is not None:
            progress(start + len(found))
    return count, reached
