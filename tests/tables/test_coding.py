import numpy as np
import pandas as pd
import polars as pl
import pytest

from inercia.tables._coding import Coding

FRAME = pd.DataFrame({"x": [1.5, 2, 4, 8], "soil": ["wet", "dry", "mid", "dry"], "k": [10, 2, 2, 10]})
CODED = [[1.5, 0, 1, 1], [2, 0, 0, 0], [4, 1, 0, 0], [8, 0, 0, 1]]


@pytest.mark.parametrize("X", [FRAME, pl.DataFrame(FRAME.to_dict("list"))], ids=["pandas", "polars"])
def test_the_first_level_in_sorted_order_is_the_baseline(X):
    coding, table = Coding.learn(X, "Model", "k")
    assert table.columns.tolist() == ["x", "soil:mid", "soil:wet", "k:10"]
    assert table.to_numpy().tolist() == CODED
    assert coding.blocks == {"x": range(1), "soil": range(1, 3), "k": range(3, 4)}


def test_declared_categories_set_the_baseline_and_unused_ones_add_nothing():
    soil = pd.Categorical(FRAME.soil, ["sand", "wet", "mid", "dry"])
    assert Coding.learn(FRAME.assign(soil=soil), "Model")[0].labels.tolist() == [
        "x",
        "soil:mid",
        "soil:dry",
        "k",
    ]


def test_new_rows_are_coded_alike_however_they_come():
    coding, _ = Coding.learn(FRAME, "Model", "k")
    for row in (FRAME.iloc[:1, ::-1].assign(other=0), FRAME.iloc[0], [[1.5, "wet", 10.0]]):
        assert coding.code(row).to_numpy().tolist() == CODED[:1]


def test_numbers_are_not_copied():
    X = np.arange(12.0).reshape(4, 3)
    assert np.shares_memory(Coding.learn(X, "Model")[1].arrays[0], X)


def test_a_row_of_no_weight_adds_no_level():
    coding, table = Coding.learn(FRAME, "Model", None, np.array([0.0, 1, 1, 1]))
    assert coding.labels.tolist() == ["x", "soil:mid", "k"]
    assert table.shape == (4, 3)


@pytest.mark.parametrize(
    ("new", "message"),
    [
        (FRAME.assign(soil="weet"), "'soil' has the level 'weet'.*nearest is 'wet'"),
        (FRAME.assign(soil=["wet", None, "dry", "dry"]), "'soil' is missing in row 1"),
        (FRAME.rename(columns={"soil": "Soil"}), "'soil' is missing.*'Soil'"),
        (FRAME.assign(x="a"), "Column 'x'"),
        ([[1, "wet"]], "X has 2 features, but Model is expecting 3"),
    ],
)
def test_bad_new_rows_are_named(new, message):
    with pytest.raises(ValueError, match=message):
        Coding.learn(FRAME, "Model")[0].code(new)


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (list("abcdefghijklmn"), "identifier"),
        (["a"] * 14, "'v' is constant"),
        ([*map(str, range(12)), "n/a", "n/a"], "numbers as text, because of 'n/a'"),
        ([*range(13), "n/a"], "text, such as 'n/a' in row 13"),
        (pd.date_range("2020", periods=14), "'v' holds datetime"),
    ],
)
def test_columns_that_cannot_be_predictors_are_named(column, message):
    with pytest.raises(ValueError, match=message):
        Coding.learn(pd.DataFrame({"v": column}), "Model")
