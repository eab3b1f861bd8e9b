import numpy as np
import pandas as pd
import pytest
from scipy import stats

import inercia as ia
from inercia import recode

RNG = np.random.default_rng(0)
NUMBERS = pd.DataFrame(
    {"x": RNG.normal(size=200), "y": RNG.integers(0, 9, 200), "name": RNG.choice(list("abc"), 200)}
)


def levels(counts, dtype=None):
    return pd.DataFrame({"x": pd.Series(np.repeat(list(counts), list(counts.values())), dtype=dtype)})


def test_mean_and_sd_classes_keep_both_limits_in_the_middle():
    classes = recode.MeanSdClasses().fit(pd.DataFrame({"x": [0.1, 0.2, 0.3]}))
    new = pd.DataFrame({"x": [0.09, 0.1, 0.3, 0.31, np.nan]})

    assert classes.transform(new)["x"].cat.codes.tolist() == [0, 1, 1, 2, -1]


def test_quantile_and_limit_classes_agree_with_pandas_and_pass_text_through():
    quantiles, limits = (
        recode.QuantileClasses(5).fit_transform(NUMBERS),
        recode.LimitClasses({"y": [2, 5]}).fit_transform(NUMBERS),
    )

    np.testing.assert_array_equal(quantiles["x"].cat.codes, pd.qcut(NUMBERS["x"], 5).cat.codes)
    np.testing.assert_array_equal(limits["y"].cat.codes, pd.cut(NUMBERS["y"], [-1, 2, 5, 9]).cat.codes)
    pd.testing.assert_frame_equal(limits[["x", "name"]], NUMBERS[["x", "name"]])


@pytest.mark.parametrize(
    "counts", [{0: 90, 1: 5, 2: 5}, {0: 5, 1: 5, 2: 90}, {1: 1, 1 + 1e-12: 1, 1 + 2e-12: 1}], ids=str
)
def test_ties_leave_no_quantile_class_empty(counts):
    assert recode.QuantileClasses().fit_transform(levels(counts))["x"].value_counts().min() > 0


@pytest.mark.parametrize(
    ("counts", "dtype", "merged"),
    [
        ({1: 3, 2: 40, 3: 4, 4: 30, 5: 23}, None, ["1+2", "3+4", 5]),
        ({1: 1, 2: 1, 3: 1, 4: 1, 5: 96}, None, ["1 to 5"]),
        (
            {"low": 50, "mid": 4, "high": 50},
            pd.CategoricalDtype(["low", "mid", "high"], ordered=True),
            ["low+mid", "high"],
        ),
        ({"a": 6, "b": 50, "c": 38, "d": 6}, None, ["a+d", "b", "c"]),
        ({"a": 2, "b": 50, "c": 46, "d": 2}, None, ["a+c+d", "b"]),
        ({"a": 10, "b": 90}, None, ["a", "b"]),
    ],
    ids=["numbers", "all", "ordered tie", "pooled", "pool too small", "at the limit"],
)
def test_rare_levels_merge_in_order_whatever_the_order_of_the_rows(counts, dtype, merged):
    frame = levels(counts, dtype)
    for rows in (frame, frame[::-1]):
        assert recode.MergeRare(0.1).fit_transform(rows)["x"].cat.categories.tolist() == merged


def test_doubling_gives_equal_masses_and_opposite_poles():
    numbers = NUMBERS[["x", "y"]]
    doubled = recode.DoubleRanks().fit_transform(numbers)
    poles = ia.CA().fit(doubled).columns_.coordinates

    np.testing.assert_allclose(doubled[["x+", "y+"]], stats.rankdata(numbers, axis=0) - 1)
    assert set(doubled.sum(axis=1)) == {2 * 199}
    np.testing.assert_allclose(poles.loc["x+"], -poles.loc["x-"])
    cosine = poles.loc["x+"] @ poles.loc["y+"] / np.linalg.norm(poles.loc[["x+", "y+"]], axis=1).prod()
    assert cosine == pytest.approx(stats.spearmanr(numbers).statistic)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: recode.DoubleRatings(1, 5).fit_transform(pd.DataFrame({"x": [2, 9]})),
            "row 1, column 'x' is 9",
        ),
        (lambda: recode.DoubleRanks().fit_transform(pd.DataFrame({"x": [2, np.nan]})), "row 1, column 'x'"),
        (lambda: recode.MergeRare().fit(levels({"a": 5})).transform(levels({"z": 1})), "column 'x' is 'z'"),
        (lambda: recode.QuantileClasses().fit(levels({3: 5})), "'x' is constant"),
        (lambda: recode.QuantileClasses(columns="name").fit(NUMBERS), "'name' holds"),
        (lambda: recode.MeanSdClasses().fit(levels({1: 1, np.inf: 1})), "row 1, column 'x' is inf"),
        (lambda: recode.LimitClasses([5, 2]).fit(NUMBERS), "ascending"),
        (lambda: recode.LimitClasses({"X": [2]}).fit(NUMBERS), "nearest is 'x'"),
        (lambda: recode.MeanSdClasses().fit(NUMBERS).transform(NUMBERS[["x", "name"]]), "'y' is missing"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("option", ["sample_weight", "frequency"])
def test_weights_may_be_a_column_which_is_not_recoded(option):
    frame = pd.DataFrame({"x": [1, 2, 3, 4], "w": [1, 1, 1, 3]})
    recoded = recode.QuantileClasses(2).fit_transform(frame, **{option: "w"})

    assert recoded.to_dict("list") == {"x": ["<= 3", "<= 3", "<= 3", "> 3"], "w": [1, 1, 1, 3]}


def test_a_level_without_weight_becomes_missing_and_renames_no_other():
    merged = recode.MergeRare(0.1).fit_transform(levels({"a": 2, "b": 2, "z": 1}), frequency=[1, 1, 1, 1, 0])

    assert merged["x"].cat.categories.tolist() == ["a", "b"]
    assert merged["x"].cat.codes.tolist() == [0, 0, 1, 1, -1]


def test_equal_values_go_to_the_side_that_balances_the_classes():
    classes = recode.QuantileClasses(2).fit_transform(levels({1: 45, 2: 54, 3: 1}))
    assert classes["x"].value_counts().to_dict() == {"<= 1": 45, "> 1": 55}


def test_labels_do_not_round_large_limits():
    classes = recode.LimitClasses([1234567.5, 2500000]).fit_transform(pd.DataFrame({"x": [1234569]}))
    assert classes["x"].tolist() == ["(1234567.5, 2500000]"]
