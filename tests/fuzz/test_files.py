"""A known table, however it is saved, is read back or refused. A damaged file is read or refused."""

import csv
import gzip
import io
import itertools
from functools import partial

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import scipy.io
import scipy.sparse
from pandas.testing import assert_frame_equal

import inercia as ia
from inercia.tables.reading import _folding
from tests.tables.saved import with_notes

from . import dressing

SIGNS = [
    b'"',
    b",",
    b";",
    b"\n",
    b"\r",
    b" ",
    b"\0",
    b"-",
    b".",
    b"e",
    b"0",
    b"NA",
    b"inf",
    b"9" * 25,
    b"\xe9",
]
SIGNS += [b"Total", b"TRUE", b"%", "²".encode(), "٣".encode(), b",,,,", b"\n\n", b"1e999"]
OPTIONS = [{}] * 8 + [{"header_row": 2}, {"skip_rows": [2]}, {"spellings": "merge"}, {"missing": ["NA", 1]}]
OPTIONS += [{"decimal": ","}, {"index": "v1"}, {"totals": "keep"}]


def outcome(read, path, **options):
    """Return the frame and its warnings, or None and a refusal that is ours: it names the file, and ends."""
    try:
        return with_notes(read, path, **options)
    except ValueError as error:
        refusal = str(error)
    assert refusal.startswith(f"{path}: ")
    assert refusal.endswith("."), refusal
    return None, refusal


def read_back(read, known, rng, folder, grid, **options):
    path, told = dressing.save(rng, folder, dressing.surrounded(rng, grid))
    found, _ = outcome(read, path, **options, **told)
    if found is not None:
        assert_frame_equal(found, known, check_names=False, check_dtype=False, check_exact=True)
    return found is not None


def wide_table(rng, folder):
    table = dressing.table(rng)
    return read_back(ia.read_table, table, rng, folder, dressing.wide_grid(rng, table))


def long_table(rng, folder):
    table = dressing.table(rng).iloc[:40, :12]
    return read_back(ia.read_table, table, rng, folder, dressing.long_grid(table), long=True)


def individuals(rng, folder):
    data = dressing.data(rng)
    return read_back(ia.read_data, data, rng, folder, dressing.data_grid(data))


@pytest.mark.parametrize("check", [wide_table, long_table, individuals])
def test_what_was_saved_is_read_back_or_refused(fuzz, check):
    assert fuzz(check, 80) > 0.8


def damaged(rng, content):
    content = bytearray(content)
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(content) + 1)
        content[at : at + rng.choice([0, 0, 1, 1, 5, len(content)])] = rng.choice([b"", *SIGNS])
    return bytes(content)


def any_grid(rng):
    if rng.random() < 0.4:
        return dressing.data_grid(dressing.data(rng))
    table = dressing.table(rng)
    return dressing.wide_grid(rng, table) if rng.random() < 0.7 else dressing.long_grid(table.iloc[:5, :5])


def damaged_text(rng, folder):
    path, text = folder / "file.csv", dressing.as_text(rng, dressing.surrounded(rng, any_grid(rng)))
    path.write_bytes(damaged(rng, text.encode()))
    return outcome(rng.choice([ia.read_table, ia.read_data]), path, **rng.choice(OPTIONS))[0] is not None


def scrambled_cells(rng, folder):
    cells = [
        None,
        None,
        None,
        1,
        2,
        2.5,
        -1,
        2020,
        1e300,
        True,
        "a",
        "b",
        "Total",
        "Mean",
        "-",
        "1,5",
        "5%",
        " ",
    ]
    cells = rng.sample(cells, rng.randint(2, 8))
    grid = [rng.choices(cells, k=rng.randint(0, 4)) for _ in range(rng.randint(0, 6))]
    grid = [[rng.choice([None, "v0"]), "v1", "v2"], *grid] if rng.random() < 0.7 else [[], *grid]
    path, told = dressing.save(rng, folder, grid)
    return (
        outcome(rng.choice([ia.read_table, ia.read_data]), path, **told, **rng.choice(OPTIONS))[0] is not None
    )


@pytest.mark.parametrize("check", [damaged_text, scrambled_cells])
def test_any_text_is_read_or_refused(fuzz, check):
    assert 0.1 < fuzz(check, 150) < 0.9


def cell_by_cell(rng, folder):
    """Where nothing is said, each cell is what the csv module finds there."""
    path, text = folder / "file.csv", dressing.data(rng).iloc[:, :5].to_csv(index=False)
    header, _, body = text.encode().partition(b"\n")
    path.write_bytes(content := header + b"\n" + damaged(rng, body))
    found, said = outcome(ia.read_data, path, separator=",", decimal=".", header_row=1, spellings="keep")
    if said:
        return False
    rows = csv.reader(io.StringIO(content.decode(), newline=""), skipinitialspace=b', "' in content)
    _, *rows = [cells for row in rows if any(cells := [cell.strip(" \r\n\0") for cell in row])]
    assert len(found) == len(rows)
    for cells, row in zip(found.astype(object).to_numpy(), rows, strict=True):
        for cell, typed in itertools.zip_longest(cells, row[: len(cells)], fillvalue=""):
            if pd.isna(cell):
                assert not typed.strip("-.") or typed in ("NA", "null")
            elif isinstance(cell, str):
                assert cell == typed
            else:
                assert cell == float(typed.replace(" ", ""))
        assert not any(row[len(cells) :])
    return True


def test_what_is_read_in_silence_is_what_was_typed(fuzz):
    assert fuzz(cell_by_cell, 150) > 0.2


def folded_or_not(rng, folder):
    cells = np.array([[rng.randrange(50) for _ in range(60)] for _ in range(12)], float).astype(object)
    for _ in range(rng.choice([0, 1, 3, 600])):
        cells[rng.randrange(12), rng.randrange(60)] = rng.choice([None, None, 2.5, 0.0])
    frame = pd.DataFrame(cells, dressing.labels(rng, 12, "r"), dressing.labels(rng, 60, "c"))
    grid = dressing.wide_grid(rng, frame.where(frame.notna(), 0.0))
    for row, column in np.argwhere(pd.isna(cells)):
        grid[row + 1][column + 1] = None
    grid[rng.randint(1, 12)][rng.randint(1, 60)] = rng.choice([1, 1, 1, "007", "NA", "x", "1" * 17, "TRUE"])
    path, options = dressing.save(rng, folder, dressing.surrounded(rng, grid))
    read = rng.choice([ia.read_table, partial(ia.read_table, empty="zero"), ia.read_data])
    found, said = outcome(read, path, **options)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_folding, "_MOST_ROWS", 0)
        expected, told = outcome(read, path, **options)
    assert said == told
    if found is not None:
        assert_frame_equal(found, expected, check_exact=True)
    return found is not None


def test_folding_the_columns_of_a_wide_file_changes_nothing(fuzz):
    assert fuzz(folded_or_not, 25) > 0.5


def market(rng, folder):
    size, symmetric = rng.randint(1, 5), rng.random() < 0.2
    values = rng.choice([[0, 0, 3, 1200], [0, 0, 0.25, 1e-7, 12.0]])
    cells = np.array([rng.choices(values, k=size) for _ in range(size + (not symmetric))])
    cells, path = cells + cells.T if symmetric else cells, folder / "m.mtx"
    scipy.io.mmwrite(path, rng.choice([np.array, scipy.sparse.coo_array])(cells))
    banner, *lines = path.read_text().splitlines()
    is_whole = rng.random() < 0.5 or len(lines) < 3
    if not is_whole:
        at = rng.randrange(2, len(lines))
        lines[at : at + 1] = rng.choice(
            [
                [],
                [lines[at]] * 2,
                *([lines[at] + end] for end in (" 200", ",5", ".1.2", "-3", "e", "x", "\0")),
            ]
        )
    lines = [
        line.replace(" ", rng.choice([" ", " ", "  ", "\t"])) + rng.choice(["", "", " "]) for line in lines
    ]
    content = rng.choice(["\n", "\r\n"]).join([banner, *lines, *[""] * rng.randint(0, 2)]).encode()
    path = folder / rng.choice(["m.mtx", "m.mtx.gz"])
    path.write_bytes(gzip.compress(content) if path.suffix == ".gz" else content)
    found, refusal = outcome(ia.read_table, path)
    assert (found is not None) == is_whole, refusal
    if is_whole:
        assert np.array_equal(found.to_numpy(), cells)
    path.write_bytes(damaged(rng, path.read_bytes()))
    outcome(ia.read_table, path)
    return is_whole


def test_matrix_market_is_read_if_it_is_whole_and_only_then(fuzz):
    assert 0.3 < fuzz(market, 100) < 0.8


WRITERS = {
    "xlsx": lambda data, path: dressing.write_workbook(path, dressing.data_grid(data)),
    "xls": lambda data, path: dressing.write_workbook(path, dressing.data_grid(data)),
    "sav": pyreadstat.write_sav,
    "zsav": partial(pyreadstat.write_sav, compress=True),
    "dta": pyreadstat.write_dta,
    "parquet": pd.DataFrame.to_parquet,
}


def binary(suffix, rng, folder):
    data, path = dressing.data(rng).iloc[:9, :40], folder / f"file.{suffix}"
    WRITERS[suffix](data, path)
    found, _ = outcome(ia.read_data, path)
    if found is not None:
        assert_frame_equal(found, data, check_dtype=False, check_exact=True)
    content = bytearray(path.read_bytes())
    content[rng.randrange(len(content))] ^= 1 << rng.randrange(8)
    path.write_bytes(content[: rng.choice([None, None, rng.randrange(len(content))])])
    outcome(ia.read_data, path)
    return found is not None


@pytest.mark.parametrize("suffix", WRITERS)
def test_a_binary_file_is_read_back_and_its_damage_raises_nothing_else(fuzz, suffix):
    assert fuzz(partial(binary, suffix), 10) > 0.8
