"""Clean files, beside the bare reader of each format. The limit is 1.3 times as long."""

from functools import partial

import numpy as np
import pandas as pd
import pyreadstat
import pytest
import scipy.io
import scipy.sparse

import inercia as ia

TARGET = 1 / 1.3
ANSWERS = ["agree", "disagree", "neutral", "don't know", "très d'accord"]
same = partial(pd.testing.assert_frame_equal, check_names=False)


def variables(rows, names=False, words=0, codes=0, measures=0):
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        ({"name": np.char.add("r", rng.permutation(rows).astype(str))} if names else {})
        | {f"q{k}": pd.Index(ANSWERS)[rng.integers(5, size=rows)] for k in range(words)}
        | {f"c{k}": rng.integers(1, 8, rows) for k in range(codes)}
        | {f"x{k}": rng.normal(50, 20, rows).round(4) for k in range(measures)}
    )


def counts(rows, columns):
    cells = np.random.default_rng(0).poisson(3, (rows, columns))
    return pd.DataFrame(cells, [f"site{k:06}" for k in range(rows)], [f"sp{k:06}" for k in range(columns)])


DATA = {
    "words": partial(variables, 1_000_000, words=8),
    "codes": partial(variables, 1_000_000, codes=10),
    "measures": partial(variables, 1_000_000, measures=5),
    "mixed": partial(variables, 1_000_000, names=True, words=4, codes=3, measures=2),
    "200x3000": partial(variables, 200, measures=3000),
    "300x9": partial(variables, 300, words=4, codes=3, measures=2),
}


@pytest.mark.parametrize("kind", DATA)
def test_read_data(race, tmp_path, kind):
    DATA[kind]().to_csv(path := tmp_path / "data.csv", index=False)
    race(lambda: ia.read_data(path), lambda: pd.read_csv(path), agree=same, target=TARGET)


@pytest.mark.parametrize(("rows", "columns"), [(500_000, 10), (2000, 200), (200, 3000), (22, 15)])
def test_read_table(race, tmp_path, rows, columns):
    counts(rows, columns).to_csv(path := tmp_path / "table.csv")
    race(lambda: ia.read_table(path), lambda: pd.read_csv(path, index_col=0), agree=same, target=TARGET)


@pytest.mark.parametrize(("rows", "columns"), [(1000, 500), (50, 40)])
def test_read_long_table(race, tmp_path, rows, columns):
    counts(rows, columns).stack().rename("n").rename_axis(["a", "b"]).to_csv(path := tmp_path / "long.csv")

    def pivoted():
        return pd.read_csv(path).pivot(index="a", columns="b", values="n")

    race(lambda: ia.read_table(path), pivoted, agree=same, target=TARGET)


FORMATS = {
    "xlsx": (3000, partial(pd.DataFrame.to_excel, index=False), partial(pd.read_excel, engine="calamine")),
    "parquet": (300_000, pd.DataFrame.to_parquet, pd.read_parquet),
    "sav": (30_000, pyreadstat.write_sav, lambda path: pyreadstat.read_sav(path)[0]),
    "dta": (30_000, pyreadstat.write_dta, pd.read_stata),
}


@pytest.mark.parametrize("suffix", FORMATS)
def test_read_format(race, tmp_path, suffix):
    rows, write, read = FORMATS[suffix]
    write(variables(rows, words=5, codes=5, measures=3), path := tmp_path / f"data.{suffix}")
    race(
        lambda: ia.read_data(path), lambda: read(path), agree=partial(same, check_dtype=False), target=TARGET
    )


def test_read_matrix_market(race, tmp_path):
    rng, path = np.random.default_rng(0), tmp_path / "table.mtx"
    places = rng.integers(20_000, size=500_000), rng.integers(3000, size=500_000)
    scipy.io.mmwrite(path, scipy.sparse.csr_array((rng.integers(1, 9, 500_000), places)))

    def agree(ours, theirs):
        assert not (ours.sparse.to_coo() != theirs.sparse.to_coo()).nnz

    def labelled():
        return pd.DataFrame.sparse.from_spmatrix(scipy.io.mmread(path, spmatrix=False))

    race(lambda: ia.read_table(path), labelled, agree=agree, target=TARGET)
