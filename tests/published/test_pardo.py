"""Pardo and Bautista's worked examples. Their figures are formulas in the weights P1, P2 and P3."""

import itertools
import re
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

from inercia import categorical_ward
from tests.cluster.plain_trees import members_of_merges

from . import cases

CASES = {name: case for name, case in cases.CASES.items() if name.startswith("pardo_")}
NOT_APC_WEIGHTS = [0.36, 0.33, 0.31]


def types_of(case, letters=None):
    types = pd.read_csv(cases.data_file(CASES[case]), index_col=0)
    return types if letters is None else types.loc[list(letters)]


def weights_of(case):
    return [float(Fraction(weight)) for weight in CASES[case]["options"]["weights_for_reference"]]


def figures(prefix):
    return [
        pytest.param(case, figure, id=f"{case}-{figure['name']}")
        for case in CASES
        for figure in CASES[case]["figures"]
        if figure["name"].startswith(prefix)
    ]


def evaluate(formula, weights):
    """Work out a figure such as ``3/4*P1 + 1*P2`` or ``P3<(3-7*P2)/4``."""
    assert re.fullmatch(r"([\dP+*/<() -]|or)+", formula)
    return eval(formula, {f"P{j}": weight for j, weight in enumerate(weights, 1)})


def letters_in(figure):
    suffix = figure["name"].rpartition("_")[2]
    return None if suffix == "complete" else suffix


def irreducible_sets(types, size):
    subsets = (types[list(rows)] for rows in itertools.combinations(range(len(types)), size))
    return [rows for rows in subsets if categorical_ward(rows).dropped.empty]


@pytest.mark.parametrize(
    ("case", "key", "letters", "weights"),
    [
        ("pardo_binary_2", "merges", None, None),
        ("pardo_binary_3", "merges_complete", None, None),
        ("pardo_binary_3", "merges_ABCG_apc", "ABCG", None),
        ("pardo_binary_3", "merges_ABCG_weights_036_033_031", "ABCG", NOT_APC_WEIGHTS),
        ("pardo_nominal_2x3", "merges_complete", None, None),
        ("pardo_nominal_3x2", "merges_complete", None, None),
        ("pardo_nominal_3x3", "merges_complete", None, None),
        ("pardo_weights_conjecture", "merges", None, None),
    ],
)
def test_merges_come_in_the_exact_order(case, key, letters, weights):
    types, expected = types_of(case, letters), CASES[case]["reference"][key]

    tree = categorical_ward(types, weights or "powers_of_two")

    merges = [
        tuple("".join(types.index[side]) for side in merge) for merge in members_of_merges(tree.linkage)
    ]
    assert merges == [(merge["left"], merge["right"]) for merge in expected]
    np.testing.assert_allclose(
        tree.heights, [float(Fraction(merge["exact"])) for merge in expected], rtol=1e-12
    )


@pytest.mark.parametrize(("case", "figure"), figures("heights_"))
def test_heights(case, figure):
    weights = weights_of(case)

    tree = categorical_ward(types_of(case, letters_in(figure)), weights)

    for source in ("recomputed", "published"):
        np.testing.assert_allclose(
            tree.heights, [evaluate(text, weights) for text in figure[source]], rtol=1e-12
        )


@pytest.mark.parametrize(("case", "figure"), figures("total_inertia_"))
def test_total_inertias(case, figure):
    weights = weights_of(case)
    sets = (
        [label.partition(":")[2] for label in figure["labels"]]
        if "labels" in figure
        else [letters_in(figure)]
    )

    totals = [categorical_ward(types_of(case, letters), weights).total_inertia for letters in sets]

    np.testing.assert_allclose(totals, [evaluate(text, weights) for text in figure["recomputed"]], rtol=1e-12)


@pytest.mark.parametrize(("case", "figure"), figures("top_node_share"))
def test_share_of_the_top_node(case, figure):
    for label, formula in zip(figure["labels"], figure["recomputed"], strict=True):
        apc = not label.startswith("B3I5G4")
        weights = weights_of(case) if apc else NOT_APC_WEIGHTS

        tree = categorical_ward(types_of(case, label.partition(":")[2]), weights)

        assert tree.is_apc == apc
        assert tree.heights[-1] / tree.total_inertia == pytest.approx(evaluate(formula, weights), rel=1e-12)


@pytest.mark.parametrize(("case", "figure"), figures("apc_condition_"))
def test_conditions_for_the_apc_tree(case, figure):
    types = types_of(case, figure["name"].partition(":")[2])
    # Shares in descending order, drawn at random so that none lies on a boundary.
    draws = -np.sort(-np.random.default_rng(0).dirichlet([30, 30, 20], size=80))
    expected = [evaluate(figure["recomputed"][0], weights) for weights in draws]

    assert [categorical_ward(types, weights).is_apc for weights in draws] == expected
    assert len(set(expected)) == 2


@pytest.mark.parametrize(("case", "figure"), figures("P1_where_top_split_changes"))
def test_the_weight_at_which_the_top_split_changes(case, figure):
    types, limit = types_of(case, figure["name"].partition(":")[2]), evaluate(figure["recomputed"][0], [])

    tops = [
        members_of_merges(categorical_ward(types, [p1, 1 - p1]).linkage)[-1]
        for p1 in (limit - 0.05, limit - 1e-9, limit + 1e-9, limit + 0.05)
    ]

    assert tops[0] == tops[1] != tops[2] == tops[3]


def test_the_counts_of_irreducible_sets_and_that_all_are_apc_with_three_variables():
    counts = {figure["name"]: figure["recomputed"][0] for figure in CASES["pardo_binary_3"]["figures"]}
    exhaustive = CASES["pardo_weights_conjecture"]["reference"]["exhaustive"][1]

    sets = {size: irreducible_sets(types_of("pardo_binary_3").to_numpy(), size) for size in range(3, 9)}

    assert len(sets[3]) == counts["irreducible_sets_of_3"]
    assert 70 - len(sets[4]) == counts["reducible_sets_of_4"]
    verdicts = [categorical_ward(rows, "powers_of_two").is_apc for rows in itertools.chain(*sets.values())]
    assert (len(verdicts), verdicts.count(False)) == (exhaustive["irreducible_sets"], exhaustive["non_apc"])


def test_powers_of_two_do_not_always_give_the_apc_tree():
    types = types_of("pardo_weights_conjecture")

    forced = categorical_ward(types, "powers_of_two", force_apc=True)

    assert not categorical_ward(types, "powers_of_two").is_apc
    assert forced.is_apc
    # The two groups with V1 = 0 meet at 59/150, and only then does 1000 join.
    assert forced.heights[-2] == pytest.approx(59 / 150, rel=1e-12)
    assert members_of_merges(forced.linkage)[-1] == ([0], [1, 2, 3, 4, 5])
