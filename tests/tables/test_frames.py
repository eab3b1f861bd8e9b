import datetime
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import inercia as ia
from inercia.tables._frames import as_pandas, own_values, side_by_side
from inercia.tables._levels import factorize

WORDS = ["no", "", "é", "z", "neither agree nor disagree", "neither agree nor object", None, "no"]
STORAGES = pytest.mark.parametrize("storage", ["pyarrow", "python"])


@STORAGES
def test_a_polars_frame_has_the_cells_that_its_own_conversion_gives(storage):
    frame = pl.DataFrame(
        {
            "text": WORDS,
            "whole": range(8),
            "gaps": [1.5, None] * 4,
            "flag": [True, False] * 4,
            "time": [datetime.datetime(2020, 1, 1), None] * 4,
        }
    )

    with pd.option_context("mode.string_storage", storage):
        pd.testing.assert_frame_equal(as_pandas(frame), frame.to_pandas(), check_column_type=False)
        pd.testing.assert_frame_equal(
            as_pandas(frame[["gaps"]]), frame[["gaps"]].to_pandas(), check_column_type=False
        )


def test_polars_categories_keep_their_cells_and_only_their_own_levels():
    frame = pl.DataFrame(
        {"other": list("abcd"), "plain": ["y", None, "b", "y"], "ranked": ["high", "low", None, "low"]},
        {"other": pl.Categorical, "plain": pl.Categorical, "ranked": pl.Enum(["low", "middle", "high"])},
    )

    found = as_pandas(frame)

    assert found["plain"].array.equals(pd.Categorical(["y", None, "b", "y"]))
    assert found["ranked"].array.equals(
        pd.Categorical(frame["ranked"].to_list(), ["low", "middle", "high"], True)
    )


def test_columns_of_every_type_come_back_side_by_side():
    times = pd.date_range("2020", periods=3)
    frame = pd.DataFrame(
        {
            "time": times,
            "zoned": times.tz_localize("UTC"),
            "period": times.to_period("D"),
            "span": times - times[0],
            "nullable": pd.array([1, None, 2]),
            "objects": [1, "a", None],
            "interval": pd.interval_range(0, 3),
        }
    )

    columns = [own_values(column) for _, column in frame.items()]

    pd.testing.assert_frame_equal(side_by_side(columns, frame.index, frame.columns), frame)


@STORAGES
@pytest.mark.parametrize("kind", ["words", "many", "chunks", "category", "small", "large", "none"])
def test_levels_are_numbered_as_pandas_sorts_them(kind, storage):
    rng, text = np.random.default_rng(0), pd.StringDtype(storage, np.nan)
    words = pd.Series(rng.choice(np.array(WORDS, object), 3000), dtype=text)
    column = {
        "words": words,
        "many": pd.Series(rng.integers(2000, size=5000), dtype=text),
        "chunks": pd.concat([words[5:9], words[2000:]]),
        "category": pd.Series(pd.Categorical.from_codes([3] * 2500 + [-1, 0], list("dcba"))),
        "small": pd.Series([7] * 2500 + [120, -3], dtype=np.int8),
        "large": pd.Series([7, -1, 128]),
        "none": words[words.isna()],
    }[kind]

    (codes, levels), (expected, known) = factorize(column), column.factorize(sort=True)

    assert (codes.tolist(), levels) == (expected.tolist(), known.tolist())


@pytest.mark.parametrize("convert", [pl.DataFrame.clone, pl.DataFrame.to_arrow])
def test_long_codes_beside_a_gap_and_declared_orders_survive(convert):
    answers = pl.DataFrame(
        {"code": [2**60, 2**60 + 1, None] * 3, "level": ["low", "high", "high", "low"] * 2 + ["high"]},
        schema_overrides={"level": pl.Enum(["low", "high"])},
    )
    found = ia.MCA(1).fit(convert(answers)).columns_.coordinates.index.tolist()
    assert found == [f"code:{2**60}", f"code:{2**60 + 1}", "level:low", "level:high"]


@pytest.mark.filterwarnings("ignore::polars.exceptions.PerformanceWarning")
@pytest.mark.parametrize("method", [ia.CA, ia.PCA, ia.MCA])
def test_wide_integers_are_read_and_a_lazy_frame_is_refused(method):
    frame = pl.DataFrame({"x": [5, 1, 5, 1], "y": [1, 7, 7, 7], "z": [2, 2, 9, 2]})
    with pytest.raises(ValueError, match="collect"):
        method(1).fit(frame.lazy())
    with warnings.catch_warnings(action="ignore", category=ia.InerciaWarning):
        wide, plain = (method(1).fit(one).eigenvalues_ for one in (frame.cast(pl.Int128), frame))
    assert wide == pytest.approx(plain)


@pytest.mark.parametrize("ordered", [False, True])
def test_a_gap_in_an_arrow_dictionary_stays_a_gap(ordered):
    pieces = [([0, None, 1], ["low", "high"]), ([None, None], []), ([1, 0], ["high", "low"])]
    chunks = [
        pa.DictionaryArray.from_arrays(pa.array(codes, "int8"), pa.array(levels, "string"), ordered=ordered)
        for codes, levels in pieces
    ]
    table = pa.table({"answer": pa.chunked_array(chunks)})

    found = as_pandas(table)["answer"]

    assert [None if pd.isna(cell) else cell for cell in found] == table["answer"].to_pylist()
    with pytest.raises(ValueError, match="row 1 is missing"):
        ia.DiscriminantAnalysis().fit(np.arange(7)[:, None], table["answer"])


def test_a_long_polars_frame_of_numbers_is_matched_by_label_and_its_gaps_are_named():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": rng.random(30_000), "b": rng.integers(9, size=30_000), "c": rng.random(30_000)}
    )
    model, ours = ia.LinearRegression().fit(frame, rng.random(30_000)), pl.from_pandas(frame)
    fitted = np.asarray(model.predict(frame))

    for same in (ours, ours["c", "a", "b"]):
        np.testing.assert_array_equal(model.predict(same), fitted)
    with pytest.raises(ValueError, match="row 5, column 'b' is missing"):
        model.predict(ours.with_columns(ours["b"].scatter(5, None)))
