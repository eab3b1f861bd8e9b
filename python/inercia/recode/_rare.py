"""Merges rare categories, which would otherwise make axes of their own."""

import heapq
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd

from inercia._errors import check_fraction, quote
from inercia.kernels._arguments import Floats
from inercia.tables._labelled import Labels
from inercia.tables._levels import factorize, places_among
from inercia.tables._responses import Responses
from inercia.tables._variables import is_ordered

from ._base import Recoding, refuse_first

_MOST_NAMED = 3


class MergeRare(Recoding[dict[Hashable, Hashable]]):
    """Merge the levels that hold less than ``min_share`` of a column's answers.

    In an ordered category or a number, the rarest level joins its rarer neighbour, again and again, so the
    order is kept. Otherwise the rare levels are pooled, and join the rarest other one if that is not enough.
    Ties go to the earlier level. By default every column is recoded but those of fractions and dates.
    ``rules_`` maps each level to its new label, or to None, for missing, if only rows of weight 0 have it.

    Examples
    --------
    >>> scores = pd.DataFrame({"x": [1] * 5 + [2] * 4 + [3]})
    >>> MergeRare(0.2).fit(scores).rules_
    {'x': {1: 1, 2: '2+3', 3: '2+3'}}
    """

    _takes_levels = True

    def __init__(self, min_share: float = 0.05, columns: Labels | None = None) -> None:
        self.min_share = min_share
        self.columns = columns

    def _suits(self, column: "pd.Series[Any]") -> bool:
        kind = column.dtype.kind
        return bool((column.dropna() % 1 == 0).all()) if kind == "f" else kind not in "cmM"

    def _learn(self, column: "pd.Series[Any]", masses: Floats) -> dict[Hashable, Hashable]:
        least = check_fraction("min_share", self.min_share) * masses.sum() * (1 - 1e-12)
        responses = Responses.read(column.to_frame())
        levels = responses.questions[0].levels
        weights = np.bincount(responses.codes[0], masses).tolist()
        ordered = is_ordered(column)
        rule: dict[Hashable, Hashable] = {}
        groups = _join_neighbours(weights, least) if ordered else _pool(weights, least)
        for members in ([levels[place] for place in group] for group in groups):
            rule |= dict.fromkeys(members, _label(members, ordered))
        if len(set(rule.values())) < len(groups):
            raise ValueError(
                f"A merged level of {quote(column.name)} would take the name of another. Rename that one."
            )
        return rule

    def _extend(self, rule: dict[Hashable, Hashable], ignored: "pd.Series[Any]") -> dict[Hashable, Hashable]:
        return rule | {level: None for level in ignored.dropna().unique().tolist() if level not in rule}

    def _apply(self, column: "pd.Series[Any]", rule: dict[Hashable, Hashable]) -> list[Any]:
        codes, levels = factorize(column)
        if (unknown := places_among(rule, levels) < 0).any():
            remedy = "That level was not in the fit: recode it, or mark it as missing"
            refuse_first(column, np.append(unknown, False)[codes], remedy)
        labels = [label for label in dict.fromkeys(rule.values()) if label is not None]
        merged = np.append(places_among(labels, map(rule.__getitem__, levels)), -1)
        dtype = pd.CategoricalDtype(pd.Index(labels), is_ordered(column))
        return [pd.Categorical.from_codes(merged.take(codes), dtype=dtype, validate=False)]


def _label(members: list[Hashable], ordered: bool) -> Hashable:
    if len(members) == 1:
        return members[0]
    if len(members) <= _MOST_NAMED:
        return "+".join(map(str, members))
    return f"{members[0]} to {members[-1]}" if ordered else f"{members[0]} and {len(members) - 1} others"


def _pool(weights: list[float], least: float) -> list[list[int]]:
    rare = [level for level, weight in enumerate(weights) if weight < least]
    common = [level for level, weight in enumerate(weights) if weight >= least]
    if rare and common and sum(weights[level] for level in rare) < least:
        rare.append(min(common, key=weights.__getitem__))
        common.remove(rare[-1])
    return sorted([[level] for level in common] + ([sorted(rare)] if rare else []))


def _join_neighbours(weights: list[float], least: float) -> list[list[int]]:
    """Name each run of levels by its first. Stale entries of the heap of their weights are skipped."""
    count = len(weights)
    weight, end, before = dict(enumerate(weights)), list(range(1, count + 1)), list(range(-1, count))
    heap = sorted(zip(weights, range(count), strict=True))
    while len(weight) > 1 and heap[0][0] < least:
        lightest, run = heapq.heappop(heap)
        if weight.get(run) != lightest:
            continue
        neighbour = min(
            (other for other in (before[run], end[run]) if other in weight), key=weight.__getitem__
        )
        first, second = sorted((run, neighbour))
        weight[first] += weight.pop(second)
        end[first], before[end[second]] = end[second], first
        heapq.heappush(heap, (weight[first], first))
    return [list(range(first, end[first])) for first in weight]
