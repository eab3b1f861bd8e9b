import contextlib
import sqlite3

import pytest

from inercia.resample import _ranges


@pytest.fixture(autouse=True)
def without_waiting_for_the_disk(monkeypatch):
    """Only a power cut could tell the difference."""
    connect = sqlite3.connect

    def unsynced(*arguments, **options):
        database = connect(*arguments, **options)
        with contextlib.suppress(sqlite3.DatabaseError):  # A damaged or busy file is the product's to report.
            database.execute("PRAGMA synchronous = OFF")
        return database

    monkeypatch.setattr(sqlite3, "connect", unsynced)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "run.ckpt"


@pytest.fixture
def ranges(monkeypatch):
    """The lengths of the ranges run. With `ranges.left`, Ctrl-C comes after that many."""

    class Ranges(list):
        left = None

    seen, run = Ranges(), _ranges.run_timed

    def counted(job, start, count, progress=None):
        if seen.left is not None and len(seen) >= seen.left:
            raise KeyboardInterrupt
        seen.append(count)
        return run(job, start, count, progress)

    monkeypatch.setattr(_ranges, "run_timed", counted)
    return seen
