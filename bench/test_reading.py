"""A clean CSV of a million rows, beside pandas' own reading of it. The limit is 1.3 times as long."""

import numpy as np
import pandas as pd
import pytest

import inercia as ia

ROWS = 1_000_000
ANSWERS = ["agree", "disagree", "neutral", "don't know", "très d'accord"]


def words(rng, count):
    return {f"q{k}": pd.Categorical.from_codes(rng.integers(5, size=ROWS), ANSWERS) for k in range(count)}


def codes(rng, count):
    return {f"c{k}": rng.integers(1, 8, ROWS) for k in range(count)}


def measures(rng, count):
    return {f"x{k}": rng.normal(50, 20, ROWS).round(4) for k in range(count)}


def names(rng):
    return {"name": np.char.add("r", rng.permutation(ROWS).astype(str))}


DATA = {
    "words": lambda rng: words(rng, 8),
    "codes": lambda rng: codes(rng, 10),
    "measures": lambda rng: measures(rng, 5),
    "mixed": lambda rng: {"id": np.arange(ROWS), **words(rng, 4), **codes(rng, 3), **measures(rng, 2)},
    "names": lambda rng: {**names(rng), **words(rng, 2), **measures(rng, 2)},
}


@pytest.mark.parametrize("kind", DATA)
def test_read_data(race, tmp_path, kind):
    path = tmp_path / "data.csv"
    pd.DataFrame(DATA[kind](np.random.default_rng(0))).to_csv(path, index=False)

    pd.testing.assert_frame_equal(ia.read_data(path), pd.read_csv(path))
    race(lambda: ia.read_data(path), lambda: pd.read_csv(path), target=1 / 1.3, peer_rounds=5)


def test_read_table(race, tmp_path):
    path, rng = tmp_path / "table.csv", np.random.default_rng(0)
    pd.DataFrame(names(rng) | codes(rng, 10)).to_csv(path, index=False)

    pd.testing.assert_frame_equal(ia.read_table(path), pd.read_csv(path, index_col=0))
    race(lambda: ia.read_table(path), lambda: pd.read_csv(path, index_col=0), target=1 / 1.3, peer_rounds=5)
