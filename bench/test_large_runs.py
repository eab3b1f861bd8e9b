"""Checkpoints, Dask and constant memory, in a few minutes. INERCIA_BENCH_SCALE=0.05 gives a quick look."""

import os
import subprocess
import sys
import time
from functools import cache, partial
from unittest import mock

import numpy as np
import pytest
from distributed import Client

import inercia as ia
from inercia.resample import _workers
from tests.factor.test_mca import survey
from tests.resample.calls import bits
from tests.resample.kills import kill_until_done, loopback_cluster, with_workers_killed

from .test_resampling import DRUGS

pytestmark = pytest.mark.slow
SCALE = float(os.environ.get("INERCIA_BENCH_SCALE", "1"))


@pytest.fixture(scope="module")
def bootstrap():
    return partial(ia.CA(2).fit(ia.read_table(DRUGS)).bootstrap, random_state=0)


def timed(call, *arguments, **options):
    began = time.perf_counter()
    result = call(*arguments, **options)
    return time.perf_counter() - began, result


@cache
def rate(call):
    return 100_000 / min(timed(call, 100_000, n_jobs=1)[0] for _ in range(3))


def lasting(seconds, call):
    """How many replicates one thread runs in that time."""
    return int(SCALE * seconds * rate(call))


def test_two_workers(note, bootstrap):
    count = lasting(43, bootstrap)  # Even the quickest run takes over 20 s.
    threads, local = timed(bootstrap, count, n_jobs=2)
    seconds = []
    for workers in (1, 2):
        with loopback_cluster(workers) as cluster, Client(cluster) as client:
            bootstrap(50_000, client=client)  # The workers import inercia.
            took, result = timed(bootstrap, count, client=client)
        assert bits(result) == bits(local)
        seconds.append(took)
    one, two = seconds
    note(
        f"{count:,} replicates: one worker {one:.1f} s, two {two:.1f} s, two threads {threads:.1f} s. "
        f"{one / two:.2f}x (target 1.7x), {two / threads - 1:+.0%} beside threads (target +15%)"
    )


def test_overhead_of_a_task(note, bootstrap):
    """Time tasks that return what a range of 4 s would, but do no work.

    The client and the scheduler then bound the tasks a second, and a worker loses that time for each task.
    """
    count, sample = lasting(4 / SCALE, bootstrap), []
    run_timed = _workers.on_workers

    def keeping_the_job(job, client):
        sample.append(job)
        return run_timed(job, client)

    costs = {}
    with loopback_cluster(1) as cluster, Client(cluster) as client:
        for keep, tasks in ((True, 10), (False, 50)):
            with mock.patch.object(_workers, "on_workers", keeping_the_job):
                bootstrap(1000, keep_replicates=keep, client=client)
            job = sample[-1]
            part = job.run(2**20, count, 2)
            ready = client.scatter([[part]], hash=False)[0]
            began = time.perf_counter()
            for future in client.map(lambda _, held: held[0], range(tasks), held=ready):
                totals = future.result().totals
                job.merged(totals, totals)
            costs[keep] = (time.perf_counter() - began) / tasks
    for keep, each in costs.items():
        speeds = []
        for cores in (100, 1000):
            # Ranges last between a half and the whole of their target; kept rows cost by the byte.
            seconds = 0.75 * max(_workers._SECONDS, _workers._SECONDS_PER_SLOT * cores)
            cost = each * seconds / 4 if keep else each
            speeds.append(min(cores * seconds / (seconds + cost), seconds / cost))
        note(
            f"keep_replicates={keep}: {1e3 * each:.1f} ms a task. "
            f"Estimate: {speeds[0]:.0f}x on 100 cores, {speeds[1]:.0f}x on 1,000"
        )


@pytest.mark.parametrize(("seconds", "rounds"), [(2, 2), (8, 1)])
def test_cost_of_a_checkpoint(note, bootstrap, seconds, rounds, tmp_path):
    """The replicates are kept, which costs the most to save."""
    count = lasting(seconds, bootstrap)
    times = [
        [timed(bootstrap, count, checkpoint=path)[0] for path in (None, tmp_path / name)]
        for name in "ab"[:rounds]
    ]
    plain, saved = np.min(times, axis=0)
    size = (tmp_path / "a").stat().st_size / 1e6
    note(f"{count:,} replicates, {plain:.1f} s: {saved / plain - 1:+.1%} (target +5%), {size:.0f} MB on disk")


@pytest.mark.parametrize(("count", "regions"), [(10**6, True), (10**6, False), (10**8, False)])
def test_time_and_memory_without_the_replicates(note, count, regions):
    count = int(count * SCALE)
    code = (
        f"import inercia as ia, time; ca = ia.CA(2).fit(ia.read_table({str(DRUGS)!r})); began = time.time(); "
        f"ca.bootstrap({count}, regions={regions}, keep_replicates=False).tables(); "
        "print(time.time() - began, open('/proc/self/status').read())"
    )
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    peak = int(out.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
    what = "two eigenvalues, with regions" if regions else "two eigenvalues"
    note(f"{count:,} replicates of {what}: {float(out.split()[0]):.1f} s, {peak:.0f} MB in all")


def test_fifty_kills(note, bootstrap, tmp_path):
    rng, kills, in_saves, runs = np.random.default_rng(0), 0, 0, 0
    ca = bootstrap.func.__self__
    calls = [
        partial(ca.bootstrap, 150_000),
        partial(ca.test, 100_000),
        partial(ca.bootstrap, 150_000, keep_replicates=False),
        partial(ia.MCA(2).fit(survey(1000)).bootstrap, 20_000),
    ]
    while kills < 50:
        path, call = tmp_path / f"{runs}.ckpt", partial(calls[runs % 4], random_state=runs)
        took, whole = timed(call)
        waits = rng.uniform(0, took / 3, min(50 - kills, 10))
        killed, cut_short = kill_until_done(partial(call, checkpoint=path), path, waits)
        assert bits(call(checkpoint=path)) == bits(whole)
        kills, in_saves, runs = kills + killed, in_saves + cut_short, runs + 1
    note(f"{kills} kills in {runs} runs, {in_saves} of them during a save: every result identical")


def test_a_worker_killed_in_mid_run(note, bootstrap):
    count = lasting(4 / SCALE, bootstrap)
    with loopback_cluster(2) as cluster, Client(cluster) as client:
        result = with_workers_killed(client, partial(bootstrap, count, client=client), after=14, count=1)
    assert bits(result) == bits(bootstrap(count))
    note("identical")
