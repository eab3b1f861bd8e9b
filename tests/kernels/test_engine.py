import os
import signal
import threading
import time

import numpy as np
import pytest

from inercia import kernels

from .oracles import structured

TABLE = structured(22, 15, 20)
SVD = kernels.leading_svd(kernels.standardized_residuals(TABLE).values, 4)


def bootstrap(plan):
    return kernels.bootstrap_table(TABLE, SVD, 2, plan, deviation="total", blocks=[0, 0, 1, 2])


def margins_test(plan, tally=None):
    return kernels.simulate_fixed_margins(TABLE.sum(1), TABLE.sum(0), 1, plan, tally or kernels.Tally())


@pytest.mark.parametrize("n_jobs", [2, 3, 16])
def test_threads_change_no_bit(n_jobs):
    one, many = (kernels.Plan(20_003, seed=1, n_jobs=jobs) for jobs in (1, n_jobs))
    np.testing.assert_equal(bootstrap(many), bootstrap(one))
    np.testing.assert_equal(margins_test(many), margins_test(one))


def test_a_replicate_depends_on_its_index_and_not_on_its_lane():
    whole, part = bootstrap(kernels.Plan(1000, seed=2)), bootstrap(kernels.Plan(490, seed=2, first=501))
    np.testing.assert_array_equal(part.eigenvalues, whole.eigenvalues[501:991])


def test_seeds_and_streams_give_different_replicates():
    values = [margins_test(kernels.Plan(50, seed, stream)).values for seed in (0, 1) for stream in (0, 1)]
    assert len(np.unique(values)) == 400


@pytest.mark.parametrize("n_jobs", [1, 4])
def test_a_run_ends_soon_after_enough_replicates_reach_the_threshold(n_jobs):
    whole = margins_test(kernels.Plan(20_000, seed=3)).values
    thresholds = np.quantile(whole, [0.5, 0.99], axis=0).diagonal()

    early = margins_test(kernels.Plan(20_000, seed=3, n_jobs=n_jobs), kernels.Tally(thresholds, enough=20))

    needed = np.flatnonzero(whole[:, 1] >= thresholds[1])[19] + 1
    assert needed <= early.done < needed + 1024
    np.testing.assert_array_equal(early.values, whole[: early.done])
    np.testing.assert_array_equal(early.reached, (early.values >= thresholds).sum(axis=0))


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_progress_rises_and_can_stop_an_endless_run(n_jobs):
    seen = []

    def progress(done):
        seen.append(done)
        if len(seen) > 2 and done > seen[0]:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        margins_test(kernels.Plan(10**15, 0, n_jobs=n_jobs, progress=progress), kernels.Tally(keep=False))
    assert seen == sorted(seen)


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_ctrl_c_stops_an_endless_run(n_jobs):
    def interrupt():
        time.sleep(0.1)
        os.kill(os.getpid(), signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # Background jobs inherit "ignore".
    try:
        threading.Thread(target=interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            margins_test(kernels.Plan(10**15, 0, n_jobs=n_jobs), kernels.Tally(keep=False))
    finally:
        signal.signal(signal.SIGINT, previous)
