"""Times each job beside its peer, on one thread, and prints the ratios at the end."""

import timeit

import pytest
from threadpoolctl import threadpool_limits

from inercia import kernels

LINES = pytest.StashKey[list]()


@pytest.fixture
def note(request):
    """Add a line to the closing table, under the name of the test."""
    lines = request.config.stash.setdefault(LINES, [])
    return lambda text: lines.append(f"{request.node.name.removeprefix('test_'):<58} {text}")


@pytest.fixture
def race(benchmark, note):
    """Time ``ours`` and the fastest of ``peers``, best of ``rounds``. Check first that their answers agree.

    Times are divided by ``units``, the replicates in a call; ``peer_units`` is for peers that run fewer.
    """

    def run(ours, *peers, target=1.0, rounds=5, peer_rounds=3, units=1, peer_units=None):
        with threadpool_limits(1):
            benchmark.pedantic(ours, rounds=rounds)
            peer = min(min(timeit.repeat(call, number=1, repeat=peer_rounds)) for call in peers)
        ours_time, peer_time = benchmark.stats["min"] / units, peer / (peer_units or units)
        ratio = peer_time / ours_time
        benchmark.extra_info.update(peer_seconds=peer_time, ratio=ratio, target=target)
        verdict = "" if ratio >= target else "  MISSED"
        note(f"{seconds(ours_time)} {seconds(peer_time)} {ratio:7.1f}x {target:5g}x{verdict}")

    return run


def seconds(time):
    scale, unit = (1e6, "µs") if time < 1e-3 else (1e3, "ms") if time < 1 else (1, "s ")
    return f"{time * scale:8.2f} {unit}"


def pytest_terminal_summary(terminalreporter, config):
    terminalreporter.section(f"ours, peer, ratio and target, on {kernels.ISA}")
    for line in config.stash.get(LINES, []):
        terminalreporter.line(line)
