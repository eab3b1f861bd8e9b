"""Times a job beside its peers at two sizes, and then alone at ten times the larger."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np
import pytest

from .table import figure, seconds
from .timing import beside, cost, one_core

SMALL_JOBS = []  # For the check that every public name is timed.
_BUDGET = 0.02
_SLACK = 2  # Ten times the data leave the caches, which alone can cost this much.
_LITTLE_MEMORY = 4e6


def equal(ours, theirs, tolerance=1e-7):
    np.testing.assert_allclose(np.asarray(ours, float), np.asarray(theirs, float), tolerance, tolerance)


def equal_but_for_signs(ours, theirs, tolerance=1e-6):
    equal(np.abs(np.asarray(ours)), np.abs(np.asarray(theirs)), tolerance)


def identical(ours, theirs):
    np.testing.assert_array_equal(np.asarray(ours), np.asarray(theirs))


def same_law(ours, theirs):
    """Two samples have the same mean and spread, within five standard errors."""
    error = 5 * np.std(theirs) * np.sqrt(1 / len(ours) + 1 / len(theirs))
    assert [np.mean(ours), np.std(ours)] == pytest.approx([np.mean(theirs), np.std(theirs)], abs=error)


class Job(NamedTuple):
    """``agree`` is given our result and that of each of the ``peers``, which are calls by name."""

    ours: Callable
    peers: dict[str, Callable] | None = None
    agree: Callable = equal


def sweep(small, large, *, order=1, **options):
    """Make a test of a function from a size to a `Job`, for each combination of ``options``.

    The job needs time and memory in proportion to its size to the power ``order``. Its growth is measured on
    the first ``way`` in.
    """
    cases = [dict(zip(options, values, strict=True)) for values in itertools.product(*options.values())]

    def as_test(build):
        SMALL_JOBS.extend(partial(build, small, **case) for case in cases)

        @pytest.mark.parametrize("case", cases, ids=lambda case: "-".join(map(str, case.values())))
        def test(case, tables, title):
            grows = "way" not in case or case["way"] == options["way"][0]
            line = measure(partial(build, **case), small, large, order if grows else None)
            tables.sweep.append((title.removesuffix("[]"), *line))

        return test

    return as_test


def measure(build, small, large, order):
    """Return the cells of a line of the table. None leaves out the ``small`` size, or the growth."""
    cells, flags = ["", "", ""] * (small is None), set()
    for size in filter(None, (small, large)):
        ours, peers, agree = build(size)
        time, times = beside(ours, (peers or {}).values(), agree, _BUDGET)
        fastest, peer = min(zip(times, peers or {}, strict=True), default=(np.inf, "none"))
        cells += [f"{size:,}", seconds(time), f"{figure(fastest / time)}x" if peers else ""]
        flags |= {"LOSS"} if fastest < time else set()
    if order is None:
        return *cells, peer, "", "", "", " ".join(flags)
    with one_core():
        (time, before), (longer, after) = (
            np.min([cost(call) for _ in range(1 + (time < _BUDGET))], axis=0)
            for call in (ours, build(10 * large).ours)
        )
    slower, before = longer / time, max(before, _LITTLE_MEMORY)
    flags |= {"GROWTH"} if max(slower, after / before) > _SLACK * 10**order else set()
    memory = f"{after / 1e6:,.0f} MB", f"{figure(after / before)}x" if before > _LITTLE_MEMORY else ""
    return *cells, peer, f"{figure(slower)}x", *memory, " ".join(sorted(flags))
