import contextlib
import pickle
import shutil
import sqlite3
import threading

import numpy as np
import pytest

import inercia as ia
from inercia.kernels import _points, _tally
from inercia.resample import _checkpoint, _ranges

from .calls import ANSWERS, CALLS, TABLE, bits, first_share

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


def refused(path, match, call):
    before = path.read_bytes()
    with pytest.raises(ValueError, match=f"{path.name}.*{match}"):
        call()
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", CALLS)
def test_interrupted_extended_and_shortened_runs_have_the_bits_of_plain_ones(name, path, ranges):
    call, interruptions = CALLS[name], 0
    while True:
        ranges.left = len(ranges) + 1 + interruptions
        with contextlib.suppress(KeyboardInterrupt):
            result = call(2999, random_state=5, n_jobs=1, checkpoint=path)
            break
        interruptions += 1
    ranges.left = None

    assert interruptions
    assert bits(result) == bits(call(2999, random_state=5))
    assert bits(call(7001, n_jobs=3, checkpoint=path)) == bits(call(7001, random_state=5))
    saved = path.read_bytes()
    assert bits(call(5000, checkpoint=path)) == bits(call(5000, random_state=5))
    ranges.clear()
    assert bits(call(7001, checkpoint=path)) == bits(call(7001, random_state=5, n_jobs=1))
    assert (ranges, path.read_bytes()) == ([], saved)


@pytest.mark.parametrize("seed", range(3))
def test_sums_have_the_same_bits_under_any_cut(seed, path, monkeypatch):
    rng = np.random.default_rng(seed)
    monkeypatch.setattr(
        _ranges.Cutter, "note", lambda self, *_: vars(self).update(_trusted=rng.integers(9000))
    )
    monkeypatch.setattr(_ranges._Threads, "seconds", (1e9, 1e9))

    cut = CALLS["bootstrap"](40_003, random_state=seed, checkpoint=path)

    assert bits(cut) == bits(CALLS["bootstrap"](40_003, random_state=seed))


def test_an_extension_runs_only_what_is_new(path, ranges):
    CALLS["eigenvalues"](2**15, checkpoint=path)
    ranges.clear()
    CALLS["eigenvalues"](2**16, checkpoint=path)
    assert 2**15 <= sum(ranges) < 1.5 * 2**15


def test_a_long_run_without_its_replicates_resumes_too(path, monkeypatch):
    monkeypatch.setattr("inercia.kernels._bootstrap.FIRST_REPLICATES", 3000)
    monkeypatch.setattr(_points, "MOST_VALUES", 4000)
    CALLS["dropped"](10_001, random_state=1, checkpoint=path)
    assert bits(CALLS["dropped"](30_000, checkpoint=path)) == bits(CALLS["dropped"](30_000, random_state=1))


def test_a_call_without_a_seed_resumes_with_that_of_its_checkpoint(path):
    path.touch()
    first = CALLS["test"](99, checkpoint=path)
    assert CALLS["test"](199, checkpoint=str(path)).seed == first.seed
    refused(
        path, f"seed {first.seed}", lambda: CALLS["test"](99, random_state=first.seed + 1, checkpoint=path)
    )


def test_the_tests_of_a_screening_share_one_checkpoint(path, ranges):
    def screen(**how):
        return ia.screen(ANSWERS, "q0", method="monte_carlo", n_resamples=499, **how)

    first = screen(checkpoint=path)
    ranges.clear()
    assert screen(checkpoint=path).equals(screen(random_state=first.attrs["seed"]))
    assert not ranges


def test_what_a_result_draws_later_needs_no_checkpoint(path):
    boot = CALLS["bootstrap"](999, random_state=0, checkpoint=path)
    path.unlink()

    for result in (boot, pickle.loads(pickle.dumps(boot))):
        assert result.rows.hulls[0].equals(CALLS["bootstrap"](999, random_state=0).rows.hulls[0])
    assert not list(path.parent.iterdir())


@pytest.mark.parametrize(
    "other",
    [
        lambda **how: ia.CA(2).fit(TABLE + np.eye(5)).bootstrap(500, **how),
        lambda **how: ia.CA(3).fit(TABLE).bootstrap(500, **how),
        lambda **how: ia.CA(2).fit(TABLE).bootstrap(500, method="ringrose", **how),
        lambda **how: ia.CA(2).fit(TABLE).bootstrap(500, unit="rows", **how),
        *(
            lambda name=name, **how: CALLS[name](500, **how)
            for name in ("eigenvalues", "dropped", "test", "mca")
        ),
    ],
)
def test_other_data_or_options_are_refused(other, path):
    CALLS["bootstrap"](200, checkpoint=path)
    refused(path, "other data or other options", lambda: other(checkpoint=path))


def test_another_statistic_of_the_same_name_and_estimate_is_refused(path):
    top = first_share(TABLE.to_numpy()[None])
    ia.table_bootstrap(TABLE, lambda t: first_share(t), 500, checkpoint=path)
    refused(
        path,
        "other",
        lambda: ia.table_bootstrap(TABLE, lambda t: np.minimum(first_share(t), top), checkpoint=path),
    )


def test_a_build_that_would_give_other_bits_is_refused(path, monkeypatch):
    CALLS["test"](99, checkpoint=path)
    with monkeypatch.context() as patch:
        patch.setattr(_checkpoint, "ISA", "other")
        refused(path, f"INERCIA_ISA={ia.kernels.ISA}", lambda: CALLS["test"](199, checkpoint=path))
    with monkeypatch.context() as patch:
        patch.setattr(_checkpoint, "FORMAT", 0)
        refused(path, "has format 1", lambda: CALLS["test"](199, checkpoint=path))
    run = _tally.TallyJob.run
    monkeypatch.setattr(_tally.TallyJob, "run", lambda job, start, *rest: run(job, start + 1, *rest))
    refused(path, "replicates differ", lambda: CALLS["test"](199, checkpoint=path))


def test_damage_is_refused_or_harmless(path):
    whole = bits(CALLS["own tables"](3000, random_state=0, checkpoint=path))
    good, rng, refusals = path.read_bytes(), np.random.default_rng(0), 0
    used = np.flatnonzero(np.frombuffer(good, np.uint8))
    for place in [*rng.choice(used[used < 8192], 40), *rng.choice(used, 40)]:
        damaged = bytearray(good)
        damaged[place] ^= 1 << int(rng.integers(8))
        path.write_bytes(damaged)
        try:
            assert bits(CALLS["own tables"](3000, checkpoint=path)) == whole
        except ValueError as error:
            assert path.name in str(error)  # noqa: PT017
            assert path.read_bytes() == damaged
            refusals += 1
    assert refusals > 40
    for content in (good[:1], good[:100], good[: len(good) // 2], good[:-1000], b"a,b\n1,2\n"):
        path.write_bytes(content)
        refused(path, "damaged", lambda: CALLS["own tables"](3000, checkpoint=path))


@pytest.mark.parametrize("loss", ["kind = 'rows'", "name = 'reached'"])
def test_missing_progress_is_damage(loss, path):
    CALLS["own tables"](3000, checkpoint=path)
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute(f"DELETE FROM arrays WHERE {loss}")
    refused(path, "damaged", lambda: CALLS["own tables"](3000, checkpoint=path))


def test_another_database_is_left_alone(path):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.execute("CREATE TABLE mine (x)")
    refused(path, "other kind of file", lambda: CALLS["test"](99, checkpoint=path))


@pytest.mark.parametrize("place", [".", "absent/run.ckpt", 3, True])
def test_a_checkpoint_is_a_file_in_a_folder_that_exists(place, tmp_path):
    with pytest.raises(ValueError, match=r"folder|path"):
        CALLS["test"](99, checkpoint=tmp_path / place if isinstance(place, str) else place)


def test_a_checkpoint_that_another_thread_is_writing_is_refused(path, monkeypatch):
    running, release, run = threading.Event(), threading.Event(), _ranges.run_timed

    def held(*arguments):
        running.set()
        release.wait(30)
        return run(*arguments)

    monkeypatch.setattr(_ranges, "run_timed", held)
    writer = threading.Thread(target=CALLS["eigenvalues"], args=[999], kwargs={"checkpoint": path})
    writer.start()
    try:
        running.wait(30)
        refused(path, "in use", lambda: CALLS["eigenvalues"](999, checkpoint=path))
    finally:
        release.set()
        writer.join()


def test_a_full_disk_stops_the_run_and_keeps_what_was_saved(path, monkeypatch, ranges):
    CALLS["eigenvalues"](4096, random_state=0, checkpoint=path)
    connect = sqlite3.connect

    def with_no_room(*arguments, **options):
        database = connect(*arguments, **options)
        database.execute("PRAGMA max_page_count = 1")
        return database

    with monkeypatch.context() as patch:
        patch.setattr(sqlite3, "connect", with_no_room)
        with pytest.raises(OSError, match=rf"{path.name}.*disk is full"):
            CALLS["eigenvalues"](20_000, checkpoint=path)
    ranges.clear()

    resumed = CALLS["eigenvalues"](20_000, checkpoint=shutil.copy(path, path.with_name("copy")))

    assert sum(ranges) < 20_000
    assert bits(resumed) == bits(CALLS["eigenvalues"](20_000, random_state=0))
