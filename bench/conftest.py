"""Collects the timings, prints them at the end, and saves them in build/."""

import os

import pytest

from inercia import kernels

from .table import Tables, figure, seconds
from .timing import beside

os.environ["POLARS_MAX_THREADS"] = "1"
TABLES = pytest.StashKey[Tables]()


def pytest_configure(config):
    config.stash[TABLES] = Tables()
    config.addinivalue_line("markers", "headline: a figure that has a stated target")
    config.addinivalue_line("markers", "slow: takes ten seconds or more, mostly in the peer")
    config.addinivalue_line("filterwarnings", "ignore")  # The peers have many.


def pytest_terminal_summary(terminalreporter, config):
    path = config.rootpath / "build" / f"bench-{kernels.ISA}.txt"
    path.parent.mkdir(exist_ok=True)
    path.write_text(text := str(config.stash[TABLES]), encoding="utf-8")
    terminalreporter.section(f"on {kernels.ISA}, and in {path}")
    terminalreporter.write(text)


@pytest.fixture
def tables(request):
    return request.config.stash[TABLES]


@pytest.fixture
def title(request):
    return request.node.name.removeprefix("test_")


@pytest.fixture
def note(tables, title):
    """Add a line of text below the tables."""
    return lambda text: tables.notes.append((title, text))


@pytest.fixture
def race(request, tables, title):
    """Time ``ours`` and the fastest of ``peers``, whose results go to ``agree`` unless the test checks them.

    Times are divided by ``units``, the replicates in a call; ``peer_units`` is for peers that run fewer.
    """

    def run(ours, *peers, agree=None, target=1.0, units=1, peer_units=None):
        budget = 0.6 if request.node.get_closest_marker("headline") else 0.1
        time, times = beside(ours, peers, agree, budget)
        time, peer = time / units, min(times) / (peer_units or units)
        flag = "" if peer / time >= target else "LOSS" if peer < time else "MISSED"
        tables.races.append(
            (title, seconds(time), seconds(peer), f"{figure(peer / time)}x", f"{round(target, 2):g}x", flag)
        )

    return run
