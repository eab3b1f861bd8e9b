"""The check of whether a tree is APC (árbol parecido al completo, "like the complete one")."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from inercia.kernels._arguments import Floats, Integers, as_floats
from inercia.tables._inputs import read_categories


def is_apc(linkage: ArrayLike, X: Any) -> bool:
    """Say whether a tree splits on the first column of ``X``, each side on the second, and so on.

    That is, for every j, each set of rows that agree on the first j columns is a node of the tree.

    Parameters
    ----------
    linkage : array of shape (n - 1, 4)
        SciPy's linkage matrix for the rows of ``X``, by any method.
    X : array or frame
        Categories, with the columns in order of importance.

    Examples
    --------
    >>> tree = [[0, 1, 1, 2], [2, 3, 2, 3]]
    >>> is_apc(tree, [["a", "x"], ["a", "y"], ["b", "y"]]), is_apc(tree, [["x", "a"], ["y", "a"], ["y", "b"]])
    (True, False)
    """
    codes, _ = read_categories(X)
    tree, rows = as_floats("linkage", linkage, 2), len(codes)
    if tree.shape != (rows - 1, 4):
        raise ValueError(f"The linkage matrix of {rows:,} rows has shape {(rows - 1, 4)}, not {tree.shape}.")
    each_once = np.array_equal(np.sort(tree[:, :2], axis=None), np.arange(2 * rows - 2))
    if not each_once or (tree[:, :2].max(axis=1) >= np.arange(rows, 2 * rows - 1)).any():
        raise ValueError("This is not a linkage matrix: each cluster must be used once, after it is formed.")
    return follows_variables(tree, codes)


def follows_variables(tree: Floats, codes: Integers) -> bool:
    """Check the APC property of a valid tree, for codes that are not negative."""
    rows = len(codes)
    children = tree[:, :2].astype(np.int64)
    left, right = _one_row_of_each_node(children)[children].T
    groups = np.zeros(rows, dtype=np.int64)
    for column in codes.T:
        keys, groups = np.unique(groups * (column.max() + 1) + column, return_inverse=True)
        # Each group is a node if the merges inside groups are complete, and use nothing from outside.
        inside = groups[left] == groups[right]
        pure = np.concatenate([np.ones(rows, dtype=bool), inside])
        if inside.sum() != rows - len(keys) or not pure[children[inside]].all():
            return False
    return True


def _one_row_of_each_node(children: Integers) -> Integers:
    """Follow first children down to a row, doubling the stride each time."""
    rows = len(children) + 1
    below = np.concatenate([np.arange(rows), children[:, 0]])
    while below.max() >= rows:
        below = below[below]
    return below
