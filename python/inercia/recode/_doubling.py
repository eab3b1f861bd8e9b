"""Each number becomes its distances from both ends of its scale, so that all rows weigh the same."""

from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Floats
from inercia.tables._labelled import Labels

from ._base import FILL_OR_DROP, Recoding, Rule, as_floats, as_numbers, cumulated, refuse_first


class _Doubling(Recoding[Rule]):
    _keeps_missing = False

    def _names(self, name: Hashable) -> list[Hashable]:
        return [f"{name}+", f"{name}-"]


class DoubleRatings(_Doubling[tuple[float, float]]):
    """Turn each rating into its distances from ``low`` and ``high``: the scale's ends, not those seen.

    Examples
    --------
    >>> DoubleRatings(1, 5).fit_transform(pd.DataFrame({"taste": [2, 5]})).to_dict("list")
    {'taste+': [1.0, 4.0], 'taste-': [3.0, 0.0]}
    """

    def __init__(self, low: float, high: float, columns: Labels | None = None) -> None:
        self.low = low
        self.high = high
        self.columns = columns

    def _learn(self, column: "pd.Series[Any]", masses: Floats) -> tuple[float, float]:
        if not -np.inf < self.low < self.high < np.inf:
            raise ValueError(
                f"The scale needs finite ends with low below high, not {self.low} and {self.high}."
            )
        _ratings(column, self.low, self.high)
        return self.low, self.high

    def _apply(self, column: "pd.Series[Any]", rule: tuple[float, float]) -> list[Any]:
        values = _ratings(column, *rule)
        return [values - rule[0], rule[1] - values]


def _ratings(column: "pd.Series[Any]", low: float, high: float) -> Floats:
    values = as_floats(column)
    if not low <= values.min() <= values.max() <= high:
        as_numbers(column)  # An infinite value has its own remedy.
        remedy = f"Give it a rating from {low:g} to {high:g}, or drop the row"
        refuse_first(column, ~((values >= low) & (values <= high)), remedy)
    return values


class DoubleRanks(_Doubling[tuple[Floats, Floats]]):
    """Double the rank of each value among those fitted, from 1 to n. Equal values share their mean rank.

    Examples
    --------
    >>> DoubleRanks().fit_transform(pd.DataFrame({"x": [0.3, 9.0, 0.3]})).to_dict("list")
    {'x+': [0.5, 2.0, 0.5], 'x-': [1.5, 0.0, 1.5]}
    """

    def __init__(self, columns: Labels | None = None) -> None:
        self.columns = columns

    def _learn(self, column: "pd.Series[Any]", masses: Floats) -> tuple[Floats, Floats]:
        distinct, reached = cumulated(as_numbers(column), masses)
        return distinct, np.append(0, reached)

    def _apply(self, column: "pd.Series[Any]", rule: tuple[Floats, Floats]) -> list[Any]:
        (distinct, below), values = rule, as_numbers(column)
        refuse_first(column, np.isnan(values), FILL_OR_DROP)
        # Searches in ascending order stay in the cache.
        order, ranks = values.argsort(), np.empty(len(values))
        first = np.searchsorted(distinct, ordered := values[order])
        ranks[order] = (below[first] + below[first + (distinct.take(first, mode="clip") == ordered)] + 1) / 2
        above_first = np.clip(ranks - 1, 0, max(below[-1] - 1, 0))
        return [above_first, max(below[-1] - 1, 0) - above_first]
