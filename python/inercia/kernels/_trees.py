"""Cuts and gains of a finished tree, and the sums that describe groups."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inercia._errors import check_integer

from ._arguments import Floats, Integers, as_array, as_floats, as_integers, require_memory
from ._cluster import rows_of_distances
from ._loader import native
from ._plan import Plan
from ._simulate import record_rows, require_lanes


class GroupSums(NamedTuple):
    """Sums over rows with a frequency f, a sampling weight w and a deviation d = (x - mean) / scale.

    ``counts``, ``masses`` and ``deviations`` add up f, f w and f w d in each group. ``squares`` and
    ``weighted_squares`` add up f w d^2 and f (w d)^2 over all. ``mean`` is the weighted mean of x,
    and ``scale`` its range.
    """

    counts: Floats
    masses: Floats
    deviations: Floats
    mean: float
    scale: float
    squares: float
    weighted_squares: float


def cut_tree(linkage: ArrayLike, n_clusters: int) -> Integers:
    """Undo the last ``n_clusters - 1`` merges, and number the clusters from 0 by their first row.

    Examples
    --------
    >>> cut_tree([[2, 3, 1, 2], [0, 1, 1, 2], [4, 5, 9, 4]], 3).tolist()
    [0, 1, 2, 2]
    """
    tree = as_floats("linkage", linkage, 2)
    return native.cut_tree(tree, check_integer("n_clusters", n_clusters, 1, len(tree) + 1))


def gains_of_points(linkage: ArrayLike, points: ArrayLike, masses: ArrayLike) -> Floats:
    """Return the rise in the weighted within sum of squares at each merge of any tree."""
    gains = native.gains_of_points(
        as_floats("linkage", linkage, 2), as_floats("points", points, 2), _weights("masses", masses)
    )
    return _finite("points", gains)


def gains_of_distances(linkage: ArrayLike, distances: ArrayLike, masses: ArrayLike) -> Floats:
    """Return `gains_of_points` from condensed or square distances, which are taken to be Euclidean."""
    tree = as_floats("linkage", linkage, 2)
    gains = native.gains_of_distances(
        tree, flat_distances(distances, len(tree) + 1), _weights("masses", masses)
    )
    return _finite("distances", gains)


def squares_to_groups(distances: ArrayLike, masses: ArrayLike, groups: ArrayLike, n_groups: int) -> Floats:
    """Return each row's sum of mass times squared distance to the rows of each group: rows by groups."""
    codes = as_integers("groups", groups, 1)
    require_rows_by_groups(len(codes), check_integer("n_groups", n_groups))
    sums = native.squares_to_groups(
        flat_distances(distances, len(codes)), _weights("masses", masses), codes, n_groups
    )
    return _finite("distances", sums)


def group_sums(
    values: ArrayLike, groups: ArrayLike, n_groups: int, frequencies: ArrayLike, weights: ArrayLike
) -> GroupSums:
    """Sum one variable's ``values`` by group, leaving out NaN and rows of frequency 0."""
    require_rows_by_groups(3, check_integer("n_groups", n_groups))
    by_group, *overall = native.group_sums(
        as_floats("values", values, 1),
        as_integers("groups", groups, 1),
        n_groups,
        _weights("frequencies", frequencies),
        _weights("weights", weights),
    )
    _finite("values", np.append(by_group, overall))
    return GroupSums(*by_group.T, *overall)


def log_hypergeometric_tails(table: ArrayLike) -> Floats:
    """Return the logarithm of the smaller mid-p tail of each cell of a table of counts, given the margins."""
    cells = as_integers("table", table, 2).astype(np.float64)
    cases = np.broadcast_arrays(cells, cells.sum(axis=1, keepdims=True), cells.sum(axis=0), cells.sum())
    tails = native.log_hypergeometric_tails(np.stack(cases, axis=-1).reshape(-1, 4))
    return tails.reshape(cells.shape)


def shuffled_tables(levels: ArrayLike, groups: ArrayLike, weights: ArrayLike, plan: Plan) -> Floats:
    """Shuffle the individuals' groups, and add up their weights: replicates by levels by groups.

    Each individual's ``levels`` and ``groups`` are numbered from 0.
    """
    codes = as_integers("levels", levels, 1), as_integers("groups", groups, 1)
    rows, columns = (max(int(side.max(initial=0)), 0) + 1 for side in codes)
    require_lanes(len(codes[0]) + rows * columns, plan)
    arguments = codes[0], rows, codes[1], columns, _weights("weights", weights)
    tables = record_rows(native.shuffled_tables, arguments, rows * columns, plan)
    return tables.reshape(-1, rows, columns)


def flat_distances(distances: ArrayLike, rows: int) -> Floats:
    """Lay the condensed or square distances between ``rows`` out as the compiled functions take them."""
    given = as_array("distances", distances)
    if rows_of_distances(given.shape) != rows:
        raise ValueError(f"Distances of shape {given.shape} are not those between {rows:,} rows.")
    return as_floats("distances", given.ravel(), 1)


def require_rows_by_groups(rows: int, groups: int) -> None:
    """Refuse a matrix of ``rows`` by ``groups`` that cannot fit, with its working copies."""
    require_memory(24 * rows * groups, f"Comparing {rows:,} rows with {groups:,} groups", "Use fewer groups.")


def _weights(name: str, given: ArrayLike) -> Floats:
    weights = as_floats(name, given, 1)
    if not 0 <= weights.min(initial=0) <= weights.max(initial=0) < np.inf:
        raise ValueError(f"{name} must be finite and not negative.")
    return weights


def _finite(name: str, sums: Floats) -> Floats:
    """Find a bad input by its sums, which are far fewer than distances and show an overflow too."""
    if not np.isfinite(sums).all():
        raise ValueError(
            f"The {name} are not finite, or their squares are too large to represent. Rescale them."
        )
    return sums
