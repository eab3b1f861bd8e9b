"""Grows a tree of binary splits, and sends rows down it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inercia._errors import check_fraction, check_integer

from ._arguments import Floats, Integers, as_floats, as_integers, as_size, require_memory, thread_count
from ._loader import native
from ._moments import Columns, as_arrays

_LINKS = "predictor", "first", "fallback", "larger", "levels_begin", "levels_end", "saw_missing", "exact"
_MEASURES = "count", "weight", "inertia", "gain", "threshold", "gap", "pvalue"
_NODE = np.dtype([(name, np.int64) for name in _LINKS] + [(name, np.float64) for name in _MEASURES])


class SplitLimits(NamedTuple):
    """When a node may be split.

    Attributes
    ----------
    max_depth, min_split, min_leaf, min_gain, max_within, alpha
        As in `SegmentationTree`.
    """

    max_depth: int
    min_split: int
    min_leaf: int
    min_gain: float
    max_within: float
    alpha: float | None


class Segments(NamedTuple):
    """A tree, whose root is node 0.

    Attributes
    ----------
    nodes : structured array
        A leaf's ``predictor`` is -1. The children of a split are ``first``, for values below its
        ``threshold``, and the next. Missing values go to side ``fallback``, and levels that the node did
        not hold to side ``larger``. ``exact`` tells whether the best split was found for certain.
    means : (nodes, dimensions) array
    means : (nodes, dimensions) array
        The mean response in each node, or the shares of its classes.
    levels : array
        From a node's ``levels_begin`` to its ``levels_end``: twice the code of each level, plus its side.
    """

    nodes: NDArray[Any]
    means: Floats
    levels: Integers

    def descend(self, data: Columns) -> Integers:
        """Return the leaf of each row of ``data``, which is as in `moments`."""
        fields = self.nodes.view(np.int64).reshape(len(self.nodes), -1)
        return native.descend_segments(as_arrays(data), fields, self.levels)


def grow_segments(
    values: ArrayLike,
    nominal: ArrayLike,
    response: ArrayLike,
    dimensions: int,
    weights: ArrayLike,
    frequencies: ArrayLike,
    limits: SplitLimits,
    n_jobs: int | None = None,
) -> Segments:
    """Split rows by the largest inertia between two groups, again and again, within the ``limits``.

    Parameters
    ----------
    values : (predictors, rows) array
        NaN is missing. Of predictors that tie in a node and at the root, the first is chosen.
    nominal : (predictors,) array of bool
        Whether a predictor holds the codes 0, 1, 2... of unordered levels.
    response : (rows,) array
        Numbers if ``dimensions`` is 1, or else the codes of that many classes.
    weights, frequencies : (rows,) arrays
        The positive mass of each row, and how many individuals share it.
    """
    cells, dimensions = as_floats("values", values, 2), check_integer("dimensions", dimensions)
    kinds, threads = as_integers("nominal", nominal, 1), thread_count(n_jobs)
    codes = (float(np.nanmax(line, initial=0)) for line, kind in zip(cells, kinds, strict=False) if kind)
    by_level = min(max(codes, default=0), cells.shape[1]) * min(threads, int(np.count_nonzero(kinds)))
    require_memory(
        32 * cells.size + 16 * dimensions * (16 + by_level),
        f"A tree on {cells.size:,} values",
        "Use fewer rows, predictors, levels or classes.",
    )
    checked = SplitLimits(
        check_integer("max_depth", limits.max_depth, 0),
        check_integer("min_split", limits.min_split, 2),
        check_integer("min_leaf", limits.min_leaf),
        as_size("min_gain", limits.min_gain, 1),
        as_size("max_within", limits.max_within, 1),
        None if limits.alpha is None else check_fraction("alpha", limits.alpha),
    )
    fields, means, levels = native.grow_segments(
        cells,
        cells.argsort(axis=1),
        kinds,
        as_floats("response", response, 1),
        as_floats("weights", weights, 1),
        as_floats("frequencies", frequencies, 1),
        dimensions,
        checked,
        threads,
    )
    return Segments(fields.view(_NODE).ravel(), means, levels)
