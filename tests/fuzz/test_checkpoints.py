"""A damaged checkpoint is refused and left as it is, or else gives the bits of an unbroken run."""

import contextlib
import functools
import json
import sqlite3
import zlib

import pytest

from tests.resample.calls import CALLS, bits

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")

SAVED = 300
COLUMNS = ["simulation", "kind", "name", "start", "length", "dtype", "shape", "data"]
WRONG = [None, -1, 0, 1, 2**62, 1.5, "", "x", "9/9", b"", b"\xff" * 8, "rows", "totals", "values", "reached"]
WRONG += ["<i8", "<f8", ">f8", "<f4", "O", "[-1]", "[]", "[1]", "{}", "null", "[1e99]", "9" * 5000]
EDITS = [
    "DELETE FROM arrays WHERE rowid = {row}",
    "INSERT INTO arrays SELECT * FROM arrays WHERE rowid = {row}",
    "DELETE FROM simulations WHERE rowid = 1",
    "UPDATE simulations SET fingerprint = NULL",
    "UPDATE simulations SET witness = fingerprint",
    "UPDATE simulations SET simulation = simulation || '0'",
    "UPDATE call SET seed = seed || printf('%.5000c', '0')",
    "UPDATE call SET isa = x'ff'",
    "DELETE FROM call",
    "ALTER TABLE arrays ADD COLUMN more",
    "ALTER TABLE arrays DROP COLUMN dtype",
    "DROP TABLE simulations",
    "CREATE TRIGGER lose AFTER INSERT ON arrays BEGIN DELETE FROM arrays; END",
]


@functools.cache
def unbroken(name, count):
    return bits(CALLS[name](count, random_state=7))


@functools.cache
def saved(name, folder):
    CALLS[name](SAVED, random_state=7, checkpoint=folder / name)
    return (folder / name).read_bytes()


def forged(rng, path):
    """Edit the file as a database, and make every checksum right. The numbers stay: any could be true."""
    with contextlib.closing(sqlite3.connect(path)) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        row, *line = rng.choice(
            database.execute(f"SELECT rowid, {', '.join(COLUMNS)} FROM arrays").fetchall()
        )
        column, value = rng.choice(list(zip(COLUMNS, line, strict=True)))
        if rng.random() < 0.25:
            database.execute(rng.choice(EDITS).format(row=row))
            return
        if column == "shape":
            near = [json.dumps(shape) for shape in (json.loads(value)[::-1], [1, *json.loads(value)])]
        elif column == "data":
            near = [value[:-1], value[:-8], value * 2]
        else:
            near = [value + 1, value - 1] if isinstance(value, int) else [value + "0"]
        wrong = [one for one in WRONG if column != "data" or one != b"\xff" * 8]
        database.execute(
            f"UPDATE arrays SET {column} = ? WHERE rowid = ?", (rng.choice(rng.choice([near, wrong])), row)
        )
        *fields, data = database.execute(
            f"SELECT {', '.join(COLUMNS)} FROM arrays WHERE rowid = ?", [row]
        ).fetchone()
        crc = zlib.crc32("|".join(map(str, fields)).encode() + (data if isinstance(data, bytes) else b""))
        database.execute("UPDATE arrays SET crc = ? WHERE rowid = ?", (crc, row))


def corrupted(rng, path):
    content = bytearray(path.read_bytes())
    at = rng.choice([place for place in rng.sample(range(len(content)), 2000) if content[place]])
    size = rng.choice([1, 1, 1, 8, 512, 16384])
    content[at : at + size] = rng.choice([b"", bytes(size), rng.randbytes(size), rng.randbytes(size)])
    path.write_bytes(content)


def resumed(damage, rng, folder):
    name, path = rng.choice(["bootstrap", "test", "own tables"]), folder / "run.ckpt"
    path.write_bytes(saved(name, folder))
    damage(rng, path)
    before, count = path.read_bytes(), rng.choice([SAVED, SAVED, 100])
    try:
        result = CALLS[name](count, random_state=7, checkpoint=path)
    except ValueError as error:
        assert path.name in str(error)  # noqa: PT017
        assert path.read_bytes() == before
        return True
    assert bits(result) == unbroken(name, count)
    return False


@pytest.mark.parametrize("damage", [forged, corrupted])
def test_damage_is_refused_or_harmless(fuzz, damage):
    assert fuzz(functools.partial(resumed, damage), 100) > 0.7
