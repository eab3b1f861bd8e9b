"""Runs that are killed, and what they end with. bench/test_large_runs.py does the same on a larger scale."""

import itertools
import multiprocessing
import os
import signal
from unittest import mock

from distributed import LocalCluster

from inercia.resample import _ranges

FORK = multiprocessing.get_context("fork")


def loopback_cluster(workers, processes=True, **options):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        host="127.0.0.1",
        protocol="tcp://",
        dashboard_address=None,
        scheduler_kwargs={
            "dashboard_address": "127.0.0.1:0"
        },  # Its health checks, which cannot be turned off.
        **options,
    )


def saving_always(call):
    """Save after every short range, so that many kills land in a save."""
    with (
        mock.patch.multiple(_ranges, _SAVE_SECONDS=0, _OVERHEAD=0),
        mock.patch.object(_ranges._Threads, "seconds", (0.001, 0.004)),
    ):
        call()


def kill_until_done(call, path, waits):
    """Start the call anew and kill it after each wait. Return the kills, and how many cut a save short."""
    kills = in_saves = 0
    for wait in waits:
        child = FORK.Process(target=saving_always, args=[call])
        child.start()
        child.join(wait)
        child.kill()
        child.join()
        if child.exitcode == 0:
            break
        assert child.exitcode == -signal.SIGKILL
        journal = path.with_name(f"{path.name}-journal")
        kills, in_saves = kills + 1, in_saves + (journal.exists() and any(journal.read_bytes()[:28]))
    return kills, in_saves


def with_workers_killed(client, call, after, count):
    """Kill some workers once ``after`` ranges have come back. Their nannies start new ones, which join."""
    victims, ranges, note = (
        list(client.run(os.getpid).values())[:count],
        itertools.count(),
        _ranges.Cutter.note,
    )

    def noted(*arguments):
        note(*arguments)
        if next(ranges) == after:
            while victims:
                os.kill(victims.pop(), signal.SIGKILL)

    with mock.patch.object(_ranges.Cutter, "note", noted):
        result = call()
    assert not victims
    return result
