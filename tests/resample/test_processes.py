import os
import resource
import signal
import time
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest
from distributed import Client

from inercia.kernels import available_isas

from .calls import CALLS, bits
from .kills import FORK, kill_until_done, loopback_cluster, with_workers_killed

pytestmark = [
    pytest.mark.filterwarnings("ignore::inercia.InerciaWarning"),
    pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning"),
]


def run(name, **how):
    return bits(CALLS[name](999, random_state=3, n_jobs=2, **how))


def test_calls_from_threads_and_forked_children_equal_serial_ones(tmp_path):
    serial = list(map(run, CALLS))

    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(run, CALLS)) == serial
        assert list(threads.map(lambda name: run(name, checkpoint=tmp_path / name), CALLS)) == serial
    with ProcessPoolExecutor(2, FORK) as children:
        assert list(children.map(run, CALLS)) == serial


@pytest.mark.parametrize("name", ["bootstrap", "test"])
def test_a_run_that_is_killed_again_and_again_ends_with_the_same_bits(name, tmp_path):
    path = tmp_path / "run.ckpt"
    call = partial(CALLS[name], 150_000, random_state=1, n_jobs=1, checkpoint=path)
    began = time.process_time()
    whole = call(checkpoint=None)
    waits = (time.process_time() - began) * np.sort(np.random.default_rng(0).random(6))

    kills, _ = kill_until_done(call, path, waits)

    assert kills
    assert bits(call()) == bits(whole)


def test_another_process_is_refused_until_ctrl_c_ends_the_first(tmp_path):
    path = tmp_path / "run.ckpt"
    call = partial(CALLS["dropped"], regions=False, random_state=0, n_jobs=1, checkpoint=path)

    def until_interrupted():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        with pytest.raises(KeyboardInterrupt):
            call(10**12)

    child = FORK.Process(target=until_interrupted, daemon=True)
    child.start()
    while child.is_alive() and not (path.exists() and path.stat().st_size > 50_000):
        time.sleep(0.02)
    with pytest.raises(ValueError, match=r"run\.ckpt.*in use"):
        call(9999)
    os.kill(child.pid, signal.SIGINT)
    child.join(60)

    assert child.exitcode == 0
    assert bits(call(9999)) == bits(call(9999, checkpoint=None))


def test_a_write_that_fails_halfway_loses_nothing_saved(tmp_path):
    call = partial(CALLS["eigenvalues"], random_state=0, checkpoint=tmp_path / "run.ckpt")
    call(5000)

    def with_little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))
        with pytest.raises(OSError, match="could not be saved"):
            call(50_000)

    child = FORK.Process(target=with_little_room)
    child.start()
    child.join()

    assert child.exitcode == 0
    assert bits(call(50_000)) == bits(call(50_000, checkpoint=None))


def test_a_run_survives_the_death_of_every_worker_and_their_own_instruction_set():
    plainest = {"INERCIA_ISA": available_isas()[-1]}
    call = partial(CALLS["bootstrap"], 200_000, random_state=2)
    with loopback_cluster(1, env=plainest) as cluster, Client(cluster, set_as_default=False) as client:
        result = with_workers_killed(client, partial(call, client=client), after=5, count=1)
    assert bits(result) == bits(call())
