"""The time and the peak memory of a call, on one core."""

import ctypes
import gc
import os
from collections.abc import Callable
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from threadpoolctl import ThreadpoolController

LONG = 0.5  # A call of this many seconds is not repeated, unless the budget allows it.


class Fresh(NamedTuple):
    """A call on something that caches its results, and so is made again, untimed, for each run."""

    make: Callable
    call: Callable

    def __call__(self):
        return self.call(self.make())


def prepared(call):
    """Return a call that does no more than what is to be timed."""
    return partial(call.call, call.make()) if isinstance(call, Fresh) else call


def once(call):
    """Return the seconds that a call takes, and its result."""
    call, began = prepared(call), perf_counter()
    result = call()
    return perf_counter() - began, result


def best(call, budget):
    """As `once`, with the least time of the runs that follow it for ``budget`` seconds."""
    least, result = once(call)
    end = perf_counter() + budget - least * (least > LONG)
    while least < LONG or perf_counter() < end:
        least = min(least, once(call)[0])
        if perf_counter() > end:
            break
    return least, result


def beside(ours, peers, agree, budget):
    """Return our time and each peer's, once every peer has been found to ``agree`` with us."""
    with one_core():
        time, found = best(ours, budget)
        timed = [best(peer, budget) for peer in peers]
    for _, theirs in timed if agree else ():
        agree(found, theirs)
    return time, [seconds for seconds, _ in timed]


def cost(call):
    """Return the seconds of a call on fresh memory, and the most bytes that it adds to the process."""
    call = prepared(call)
    ctypes.CDLL(None).malloc_trim(0)  # Or a small call would reuse what earlier ones have freed.
    Path("/proc/self/clear_refs").write_text("5")
    before = resident("VmRSS")
    return once(call)[0], resident("VmHWM") - before


def resident(key):
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{key}:")[1].split()[0])


@contextmanager
def one_core():
    """Calls without ``n_jobs`` use every core that they may run on. The collector would visit every test."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})
    gc.freeze()
    try:
        with _thread_pools().limit(limits=1):
            yield
    finally:
        gc.unfreeze()
        os.sched_setaffinity(0, cores)


@cache
def _thread_pools():
    return ThreadpoolController()
