"""The progress of one call, kept in an SQLite file. docs/large-runs.md describes the format.

SQLite brings the lock, which ends with its process, and the commit, which happens whole or not at all.
"""

import json
import operator
import os
import sqlite3
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from inercia.kernels._job import EVERY, MOST_VALUES, Arrays, Gathering, Part
from inercia.kernels._loader import ISA
from inercia.views._files import check_destination

from ._fingerprint import fingerprint

FORMAT = 1
_APPLICATION = int.from_bytes(b"iner")
# The lock is let go between simulations. A call under way outwaits a newcomer that slips in.
_NEWCOMER_SECONDS, _UNDER_WAY_SECONDS = 0.02, 10.0
_PAGE_BYTES = 2**14  # Each page is written by a call to the system.
_MARKS = [f"PRAGMA application_id = {_APPLICATION}", f"PRAGMA user_version = {FORMAT}"]
_TABLES = [
    "CREATE TABLE call (seed TEXT, isa TEXT)",
    "CREATE TABLE simulations (simulation TEXT, fingerprint TEXT, witness TEXT)",
    "CREATE TABLE arrays (simulation TEXT, kind TEXT, name TEXT, start INTEGER, length INTEGER, "
    "dtype TEXT, shape TEXT, crc INTEGER, data BLOB)",
    "CREATE INDEX ranges ON arrays (simulation, kind, start)",
]
_STORAGE_FAULTS = ("SQLITE_FULL", "SQLITE_IOERR", "SQLITE_CANTOPEN", "SQLITE_READONLY", "SQLITE_PERM")
_OTHER_PATH = "It was left as it is. Give another path, or delete it to start again."


class CheckpointFile:
    """Holds the simulations of one call, each named by its stream and its turn on that stream.

    Attributes
    ----------
    seed : int
        That of the file, unless it is new. A seed that the user gave must agree with it.
    """

    def __init__(self, path: str | os.PathLike[str], seed: int, was_given: bool) -> None:
        if not isinstance(path, str | os.PathLike):
            raise ValueError(f"checkpoint must be the path of a file, not {path!r}.")
        self.path = check_destination(path)
        self._turns: Counter[int] = Counter()
        stored = None
        if self.path.exists():
            with self._locked(_NEWCOMER_SECONDS) as database, self._explained():
                if (stored := self._stored_seed(database)) is not None:
                    self._verify(database)
        self.seed = seed if was_given or stored is None else stored
        self._check_seed(stored)

    @contextmanager
    def resumed(self, gathering: Gathering, block: int) -> Iterator[Callable[[], None]]:
        """Lock the file, put what it has of this job into ``gathering``, and lend the means to save more."""
        job, stream = gathering.job, gathering.job.origin[1]
        name, first = f"{stream}/{self._turns[stream]}", not self._turns
        self._turns[stream] += 1
        witness = replace(job, kept=EVERY).run(0, 1)
        with self._locked(_NEWCOMER_SECONDS if first else _UNDER_WAY_SECONDS) as database:
            with self._explained():
                # The first save commits the entry too, since each commit waits for the disk.
                database.execute("BEGIN EXCLUSIVE")
                self._enter(database, (name, fingerprint(job), fingerprint(witness)), first)
                record = _Record(database, name, gathering)
                if not record.restore(block, witness.totals):
                    self._refuse("is damaged: its progress is incomplete, or does not fit this call")
            yield partial(self._save, database, record)

    def _save(self, database: sqlite3.Connection, record: "_Record") -> None:
        if record.gathering.done > record.done:
            with self._explained(), database:
                if not database.in_transaction:
                    database.execute("BEGIN EXCLUSIVE")
                record.update()

    def _enter(self, database: sqlite3.Connection, entry: tuple[str, str, str], first: bool) -> None:
        """Find the simulation, or add it. One that is new must follow one that was found or added."""
        stored = self._stored_seed(database)
        self._check_seed(stored)
        if stored is None:
            for statement in [*_MARKS, *_TABLES]:
                database.execute(statement)
            database.execute("INSERT INTO call VALUES (?, ?)", (str(self.seed), ISA))
        found = database.execute(
            "SELECT * FROM simulations WHERE ? OR simulation = ? ORDER BY rowid", (first, entry[0])
        ).fetchone()
        if found is None:
            database.execute("INSERT INTO simulations VALUES (?, ?, ?)", entry)
        elif found[:2] != entry[:2]:
            self._refuse("comes from other data or other options")
        elif found != entry:
            self._refuse("comes from a build of inercia whose replicates differ")

    def _stored_seed(self, database: sqlite3.Connection) -> int | None:
        """Check what kind of file this is. An empty one has no seed."""
        (application,), (layout,) = (
            database.execute(f"PRAGMA {name}").fetchone() for name in ("application_id", "user_version")
        )
        if application != _APPLICATION:
            if self.path.stat().st_size:
                self._refuse("is some other kind of file, or is damaged")
            return None
        if layout != FORMAT:
            self._refuse(f"has format {layout}, and this version of inercia reads format {FORMAT}")
        # Anything else, such as a trigger, could change what is saved.
        if {sql for (sql,) in database.execute("SELECT sql FROM sqlite_master")} != set(_TABLES):
            self._refuse("is damaged")
        seed, isa = database.execute("SELECT seed, isa FROM call").fetchone() or (None, None)
        if not (isinstance(seed, str) and seed.isdecimal() and len(seed) <= 20 and int(seed) < 2**64):
            self._refuse("is damaged: it has no seed")
        if isa != ISA:
            remedy = f"It was left as it is. Set INERCIA_ISA={isa} to resume it."
            self._refuse(f"was written with the instruction set {isa}, and {ISA} rounds differently", remedy)
        return int(seed)

    def _check_seed(self, stored: int | None) -> None:
        if stored not in (None, self.seed):
            remedy = "It was left as it is. Leave out random_state to resume it, or give another path."
            self._refuse(f"has the seed {stored}, not {self.seed}", remedy)

    def _verify(self, database: sqlite3.Connection) -> None:
        """Read everything, so that damage is found before anything is added."""
        known = {name for (name,) in database.execute("SELECT simulation FROM simulations")}
        # Unlike quick_check, this compares the index with its table.
        if database.execute("PRAGMA integrity_check").fetchall() != [("ok",)] or not all(
            fields[0] in known and _is_sound(fields, crc, data)
            for *fields, crc, data in database.execute("SELECT * FROM arrays")
        ):
            self._refuse("is damaged")

    @contextmanager
    def _locked(self, patience: float) -> Iterator[sqlite3.Connection]:
        with self._explained():
            database = sqlite3.connect(self.path, timeout=patience, isolation_level=None)
        with closing(database):
            with self._explained():
                database.execute("PRAGMA locking_mode = EXCLUSIVE")  # A lock, once taken, is kept.
                database.execute(f"PRAGMA page_size = {_PAGE_BYTES}")  # It applies only to a new file.
            yield database

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            code = getattr(error, "sqlite_errorname", "")
            if code.startswith(_STORAGE_FAULTS) and code != "SQLITE_IOERR_SHORT_READ":  # A file cut short.
                raise OSError(
                    f"The checkpoint {str(self.path)!r} could not be saved: {error}. It keeps its earlier "
                    "progress. Free some space or allow writing, and make the same call again."
                ) from error
            if code.startswith("SQLITE_BUSY"):
                self._refuse("is in use by another run", "Wait for that to end, or give another path.")
            self._refuse("is some other kind of file, or is damaged")

    def _refuse(self, fault: str, remedy: str = _OTHER_PATH) -> NoReturn:
        raise ValueError(f"The checkpoint {str(self.path)!r} {fault}. {remedy}")


class _Record:
    """The arrays of one simulation. Rows are only ever added; totals are replaced as they are joined."""

    def __init__(self, database: sqlite3.Connection, name: str, gathering: Gathering) -> None:
        self._database, self._name, self.gathering = database, name, gathering
        self._ranges: set[tuple[int, int]] = set()
        self.done = 0

    def restore(self, block: int, totals: Arrays) -> bool:
        """Fill the gathering with what it can use. Say whether the record is whole, with such ``totals``."""
        gathering, found = self.gathering, dict[tuple[int, int], Arrays]()
        for name, start, length, array in self._read("totals"):
            if found.setdefault((start, length), {}).setdefault(name, array) is not array:
                return False
        for (start, length), arrays in found.items():
            if start != self.done or _forms(arrays) != _forms(totals):
                return False
            self.done += length
            if self.done <= gathering.count:
                gathering.subtrees.append(Part(start, length, {}, arrays))
        self._ranges, parts = set(found), gathering.subtrees
        # A range that the end of a shorter run cut off is run again in full.
        if parts and not gathering.is_complete:
            blocks, rest = divmod(parts[-1].length, block)
            if rest or blocks.bit_count() > 1:
                parts.pop()
        filled = dict.fromkeys(gathering.rows, 0)
        for name, start, length, array in self._read("rows"):
            if start != filled.get(name) or array.shape != (length, gathering.job.widths[name]):
                return False
            gathering.put_rows(start, {name: array})
            filled[name] += length
        return set(filled.values()) == {min(self.done, gathering.job.kept)}

    def update(self) -> None:
        """Write what has been joined since the last time."""
        gathering = self.gathering
        step, end = gathering.job.fitting(MOST_VALUES), min(gathering.done, gathering.job.kept)
        for name, rows in gathering.rows.items():
            for start in range(self.done, end, step):
                piece = rows[start : min(start + step, end)]
                self._write("rows", name, start, len(piece), piece)
        current = {(part.start, part.length): part.totals for part in gathering.subtrees}
        self._database.executemany(
            "DELETE FROM arrays WHERE simulation = ? AND kind = 'totals' AND start = ? AND length = ?",
            [(self._name, *stale) for stale in self._ranges - set(current)],
        )
        for start, length in sorted(set(current) - self._ranges):
            for name, array in current[start, length].items():
                self._write("totals", name, start, length, array)
        self._ranges, self.done = set(current), gathering.done

    def _write(self, kind: str, name: str, start: int, length: int, array: NDArray[Any]) -> None:
        fields = [self._name, kind, name, start, length, array.dtype.str, json.dumps(array.shape)]
        data = np.ascontiguousarray(array).reshape(-1).view(np.uint8).data
        self._database.execute(
            "INSERT INTO arrays VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", (*fields, _crc(fields, data), data)
        )

    def _read(self, kind: str) -> Iterator[tuple[str, int, int, NDArray[Any]]]:
        for name, start, length, dtype, shape, data in self._database.execute(
            "SELECT name, start, length, dtype, shape, data FROM arrays "
            "WHERE simulation = ? AND kind = ? ORDER BY start",
            (self._name, kind),
        ):
            yield name, start, length, _array(dtype, shape, data).copy()


def _forms(totals: Arrays) -> dict[str, object]:
    """Return the types and shapes that all ranges share. A histogram has as many bins as it needs."""
    return {
        name: (array.dtype, array.ndim, array.shape[: 1 if name == "histogram" else None])
        for name, array in totals.items()
    }


def _is_sound(fields: list[Any], crc: object, data: Any) -> bool:
    """Whether a line of the table has its checksum, and is an array over some range."""
    _, kind, _, start, length, dtype, shape = fields
    try:
        return bool(
            crc == _crc(fields, data)
            and dtype in {"rows": ["<f8"], "totals": ["<f8", "<i8"]}[kind]
            and operator.index(start) >= 0 < operator.index(length)
            and list(_array(dtype, shape, data).shape) == json.loads(shape)
        )
    except (KeyError, TypeError, ValueError):
        return False


def _array(dtype: str, shape: str, data: bytes) -> NDArray[Any]:
    return np.frombuffer(data, dtype).reshape(json.loads(shape))


def _crc(fields: list[object], data: bytes | memoryview) -> int:
    return zlib.crc32(data, zlib.crc32("|".join(map(str, fields)).encode()))
