import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from inercia import InerciaWarning, categorical_ward, is_apc
from tests.cluster.plain_trees import (
    assert_same_tree,
    exact_categorical_ward,
    members_of_merges,
    plain_linkage,
)


def random_rows(seed, rows, levels):
    return np.random.default_rng(seed).integers(levels, size=(rows, len(levels)))


def apc_by_definition(tree, rows):
    nodes = {tuple(sorted(a + b)) for a, b in members_of_merges(tree)} | {(i,) for i in range(len(rows))}
    return all(
        tuple(np.flatnonzero((rows[:, :j] == row[:j]).all(axis=1))) in nodes
        for j, row in itertools.product(range(1, rows.shape[1] + 1), rows)
    )


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("weights", [[1] * 5, [16, 8, 4, 2, 1], [5, 3, 2, 2, 1]])
def test_ties_are_broken_as_in_exact_arithmetic(seed, weights):
    rows = random_rows(seed, 45, [2, 3, 2, 4, 2])
    expected = exact_categorical_ward(rows.tolist(), weights)

    tree = categorical_ward(rows, weights)

    assert members_of_merges(tree.linkage) == [(a, b) for a, b, _ in expected]
    np.testing.assert_allclose(tree.heights, [float(h / sum(weights)) for *_, h in expected], rtol=1e-12)


@pytest.mark.parametrize("weights", [np.ones(9), 0.5 ** np.arange(9)], ids=["equal", "powers of two"])
def test_the_tie_rule_holds_for_many_types(weights):
    rows = random_rows(0, 600, [2, 3, 2, 2, 4, 2, 2, 3, 2])
    expected = plain_linkage(squareform(np.sqrt(pdist(rows, "hamming", w=weights))), "ward")

    assert_same_tree(categorical_ward(rows, weights).linkage, expected)


def test_constants_and_twins_are_dropped_without_changing_the_tree():
    a, b, c = random_rows(1, 30, [2, 3, 2]).T
    data = pd.DataFrame(
        {"a": a, "same": 1, "b": b, "c": c, "b2": np.array(list("zxy"))[b], "not a": 1 - a, "idle": a + c}
    )
    weights = [4, 3, 5, 6, 1, 3, 0]
    expected = exact_categorical_ward(data.to_numpy().tolist(), weights)

    tree = categorical_ward(data, weights)

    assert list(tree.variable_weights.index) == ["a", "b", "c"]
    np.testing.assert_allclose(tree.variable_weights * 22, [7, 6, 6])
    assert tree.dropped["reason"].to_dict() == {
        "same": "constant",
        "b2": "duplicate",
        "not a": "duplicate",
        "idle": "no weight",
    }
    assert tree.dropped["twin"].tolist() == [None, "b", "a", None]
    np.testing.assert_allclose(tree.dropped["weight"] * 22, [3, 1, 3, 0])
    assert members_of_merges(tree.linkage) == [(first, second) for first, second, _ in expected]
    np.testing.assert_allclose(tree.heights * 22, [float(h) for *_, h in expected])


def test_identical_rows_have_a_flat_tree():
    tree = categorical_ward([["a", "b"]] * 3)

    assert tree.heights.tolist() == [0, 0]
    assert tree.variable_weights.empty
    assert tree.is_apc


def test_the_apc_check_agrees_with_its_definition():
    verdicts = []
    for seed in range(150):
        rows = random_rows(seed, 7, [2, 3, 2])
        tree = hierarchy.linkage(
            rows * [3, 1, 0.5] + np.random.default_rng(seed).normal(0, 0.2, (7, 3)), "average"
        )
        verdicts.append(apc_by_definition(tree, rows))
        assert is_apc(tree, rows) == verdicts[-1]
    assert 15 < sum(verdicts) < 135


@pytest.mark.parametrize("seed", range(5))
def test_the_forced_tree_is_apc_and_its_heights_are_gains(seed):
    rows, weights = random_rows(seed, 60, [4, 2, 3, 2]), np.array([0.28, 0.26, 0.24, 0.22])
    squared = squareform(pdist(rows, "hamming", w=weights))

    def within(members):
        return squared[np.ix_(members, members)].sum() / (2 * len(members))

    tree = categorical_ward(rows, weights, force_apc=True)

    assert not categorical_ward(rows, weights).is_apc
    assert tree.is_apc
    assert apc_by_definition(tree.linkage, rows)
    gains = [within(a + b) - within(a) - within(b) for a, b in members_of_merges(tree.linkage)]
    np.testing.assert_allclose(tree.heights, gains, atol=1e-12)


@pytest.mark.parametrize("seed", range(5))
def test_forcing_changes_nothing_when_wards_tree_is_apc(seed):
    rows, weights = random_rows(seed, 40, [4, 2, 3]), [10_000, 100, 1]

    assert_same_tree(
        categorical_ward(rows, weights, force_apc=True).linkage, categorical_ward(rows, weights).linkage
    )


def test_powers_of_two_fail_with_two_variables_and_repeated_rows():
    assert not categorical_ward([[1, 1]] * 4 + [[1, 0]] * 4 + [[0, 1]], "powers_of_two").is_apc


def test_polars_and_pandas_agree():
    data = {"pet": ["cat", "dog", "cat", "fish"], "garden": [True, False, False, True]}
    weights = {"garden": 1, "pet": 3}

    from_polars, from_pandas = (
        categorical_ward(make(data), weights) for make in (pl.DataFrame, pd.DataFrame)
    )

    np.testing.assert_array_equal(from_polars.linkage, from_pandas.linkage)
    assert from_polars.variable_weights.to_dict() == {"pet": 0.75, "garden": 0.25}


def test_weights_beyond_the_precision_of_ties_get_a_warning():
    rows = random_rows(0, 30, [2] * 45)

    with pytest.warns(InerciaWarning, match="weights of 37, 38.*force_apc"):
        categorical_ward(rows, "powers_of_two")
    assert categorical_ward(rows, "powers_of_two", force_apc=True).is_apc


@pytest.mark.parametrize(
    ("data", "weights", "message"),
    [
        (
            pd.DataFrame({"pet": ["cat", None]}, index=["Ana", "Eva"]),
            "equal",
            "row 'Eva', column 'pet' is missing",
        ),
        ([["cat"], [np.nan]], "equal", "row 1, column 0 is missing"),
        (pd.DataFrame({"id": range(100)}), "equal", "Column 'id' has 100 different values"),
        ([[0, 1], [1, 1]], [1, -1], "negative .* for column 1"),
        ([[0, 1], [1, 1]], "halves", "'powers_of_two'"),
        ([[0, 1]], "equal", "at least 2 rows"),
        ([0, 1], "equal", "rows and columns"),
    ],
)
def test_bad_input_is_named(data, weights, message):
    with pytest.raises(ValueError, match=message):
        categorical_ward(data, weights)


@pytest.mark.parametrize("tree", [[[0, 1, 1, 2]], [[0, 1, 1, 2], [1, 3, 1, 3]], [[0, 3, 1, 2], [1, 2, 1, 3]]])
def test_the_apc_check_refuses_what_is_not_a_tree_of_the_rows(tree):
    with pytest.raises(ValueError, match="linkage matrix"):
        is_apc(tree, [[0], [1], [1]])
