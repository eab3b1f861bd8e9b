"""Slow trees written straight from the definitions, as oracles."""

import itertools
from fractions import Fraction

import numpy as np

METHODS = ["single", "complete", "average", "weighted", "centroid", "median", "ward"]
GEOMETRIC = ["centroid", "median", "ward"]


def updated(method, to_a, to_b, between, a, b, others):
    match method:
        case "single":
            return np.minimum(to_a, to_b)
        case "complete":
            return np.maximum(to_a, to_b)
        case "average":
            return (a * to_a + b * to_b) / (a + b)
        case "weighted":
            return (to_a + to_b) / 2
        case "centroid":
            return (a * to_a + b * to_b) / (a + b) - a * b * between / (a + b) ** 2
        case "median":
            return (to_a + to_b) / 2 - between / 4
    return ((a + others) * to_a + (b + others) * to_b - others * between) / (a + b + others)


def plain_linkage(square, method, masses=None, merges=None):
    """Run the recurrence, taking the first cheapest pair in table order.

    Given a linkage matrix as ``merges``, follow it instead, and check that each pair is a cheapest one.
    """
    n = len(square)
    masses = np.ones(n) if masses is None else np.array(masses, dtype=float)
    costs = square**2 if method in GEOMETRIC else square.copy()
    if method == "ward":
        costs *= 2 / np.add.outer(1 / masses, 1 / masses)
    np.fill_diagonal(costs, np.inf)
    names, sizes, tree = list(range(n)), [1] * n, []
    for step in range(n - 1):
        cheapest = costs <= costs.min() * (1 + 1e-13)
        a, b = divmod(cheapest.argmax(), n) if merges is None else sorted(map(names.index, merges[step, :2]))
        assert cheapest[a, b]
        height = np.sqrt(costs[a, b]) if method in GEOMETRIC else costs[a, b]
        tree.append([*sorted([names[a], names[b]]), height, sizes[a] + sizes[b]])
        row = updated(method, costs[a], costs[b], costs[a, b], masses[a], masses[b], masses)
        costs[a] = costs[:, a] = row
        costs[b] = costs[:, b] = costs[a, a] = np.inf
        names[a], names[b], sizes[a], masses[a] = n + step, None, sizes[a] + sizes[b], masses[a] + masses[b]
    return np.array(tree)


def exact_categorical_ward(rows, weights):
    """Return (first members, second members, height) for each merge, in rational arithmetic."""
    groups = {i: [i] for i in range(len(rows))}
    costs = {
        (i, j): Fraction(sum(w for w, x, y in zip(weights, rows[i], rows[j], strict=True) if x != y)) / 2
        for i, j in itertools.combinations(groups, 2)
    }
    merges = []
    while costs:
        a, b = min(costs, key=lambda pair: (costs[pair], pair))
        between, first, second = costs.pop((a, b)), groups[a], groups.pop(b)
        merges.append((first, second, between))
        for c in groups.keys() - {a}:
            to_a, to_b = (min(a, c), max(a, c)), costs.pop((min(b, c), max(b, c)))
            costs[to_a] = updated("ward", costs[to_a], to_b, between, len(first), len(second), len(groups[c]))
        groups[a] = sorted(first + second)
    return merges


def members_of_merges(tree):
    """Return the rows of the two clusters of each merge, the earlier cluster first."""
    members = [[i] for i in range(len(tree) + 1)]
    merges = []
    for a, b in tree[:, :2].astype(int):
        merges.append(tuple(sorted([members[a], members[b]])))
        members.append(sorted(members[a] + members[b]))
    return merges


def assert_same_tree(tree, expected):
    np.testing.assert_array_equal(tree[:, [0, 1, 3]], expected[:, [0, 1, 3]])
    # The accuracy that the fast paths promise.
    np.testing.assert_allclose(tree[:, 2], expected[:, 2], rtol=1e-10, atol=0)
