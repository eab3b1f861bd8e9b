"""A grown tree in words and tables."""

import heapq
import math
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._segmentation import Segments

from ._inputs import Predictors, Response

_TIE = 1e-11


@dataclass(frozen=True)
class Condition:
    """The values of one predictor in a node: some ``levels``, or else a range whose ends are text."""

    name: Hashable
    levels: tuple[Any, ...] | None = None
    low: str = ""
    high: str = ""
    missing: bool = False

    def within(self, earlier: Self) -> Self:
        """Add the ends that an ancestor has set."""
        levels = self.levels
        if earlier.levels is not None and levels is not None:
            allowed = set(earlier.levels)
            levels = tuple(level for level in levels if level in allowed)
        return replace(self, levels=levels, low=self.low or earlier.low, high=self.high or earlier.high)

    def __str__(self) -> str:
        if self.levels == ():
            return f"{self.name} is missing"
        if self.levels:
            shown = ", ".join(map(str, self.levels))
            text = f"{self.name} = {shown}" if len(self.levels) == 1 else f"{self.name} in {{{shown}}}"
        elif self.high:
            text = f"{self.low} <= {self.name} < {self.high}" if self.low else f"{self.name} < {self.high}"
        else:
            text = f"{self.name} >= {self.low}" if self.low else f"{self.name} is not missing"
        return f"{text} or missing" if self.missing else text


class Visit(NamedTuple):
    """A node's place in the arrays, its number, and the conditions that lead to it."""

    place: int
    number: int
    last: Condition | None
    path: dict[Hashable, Condition]


@dataclass(frozen=True, eq=False)
class GrownTree:
    """The segments, with what names their predictors, levels and classes."""

    segments: Segments
    predictors: Predictors
    response: Response

    @cached_property
    def shares(self) -> Floats:
        """The share of each class in each node."""
        means, classes = self.segments.means, self.response.classes
        assert classes is not None
        return means if len(classes) > 2 else np.hstack([1 - means, means])[:, : len(classes)].clip(0, 1)

    @cached_property
    def predictions(self) -> np.typing.NDArray[Any]:
        """Each node's mean, or its commonest class: the first of equals."""
        if self.response.classes is None:
            return self.segments.means[:, 0]
        commonest = self.shares >= self.shares.max(axis=1, keepdims=True) - _TIE
        return np.asarray(self.response.classes[commonest.argmax(axis=1)])

    @cached_property
    def visits(self) -> list[Visit]:
        """The nodes in reading order. Node k has the children 2k and 2k + 1."""
        nodes, visits, waiting = self.segments.nodes, [], [Visit(0, 1, None, {})]
        while waiting:
            visits.append(visit := waiting.pop())
            node = nodes[visit.place]
            if node["predictor"] < 0:
                continue
            for turn, side in reversed(list(enumerate(self._sides(node["first"])))):
                last = self._condition(node, side)
                joined = last.within(visit.path.get(last.name, last))
                child = int(node["first"]) + side, 2 * visit.number + turn
                waiting.append(
                    Visit(*child, joined if last.levels else last, visit.path | {last.name: joined})
                )
        return visits

    @cached_property
    def places(self) -> Integers:
        """The places of the nodes in reading order."""
        return np.array([visit.place for visit in self.visits])

    @cached_property
    def numbers(self) -> pd.Index:
        """The numbers of the nodes in reading order."""
        return pd.Index([visit.number for visit in self.visits], name="node")

    def nodes(self) -> pd.DataFrame:
        """Tabulate every node."""
        nodes, classes = self.segments.nodes[self.places], self.response.classes
        factor = 2 if classes is not None and len(classes) == 2 else 1
        columns = {
            "condition": [str(visit.last or "all") for visit in self.visits],
            "depth": [visit.number.bit_length() - 1 for visit in self.visits],
            "leaf": nodes["predictor"] < 0,
            "n": nodes["count"].astype(np.int64),
            "share": nodes["weight"] / nodes["weight"][0],
            **self._outcomes(self.places),
            "inertia": factor * nodes["inertia"],
            "gain": factor * nodes["gain"],
            "pvalue": nodes["pvalue"],
        }
        return pd.DataFrame(columns, self.numbers)

    def rules(self) -> pd.DataFrame:
        """Tabulate the leaves, each with all of its conditions."""
        nodes = self.segments.nodes
        leaves = [visit for visit in self.visits if nodes["predictor"][visit.place] < 0]
        places = np.array([visit.place for visit in leaves])
        columns = {
            "rule": [_conjunction(list(visit.path.values())) for visit in leaves],
            "n": nodes["count"][places].astype(np.int64),
            "share": nodes["weight"][places] / nodes["weight"][0],
            **self._outcomes(places),
        }
        return pd.DataFrame(columns, pd.Index([visit.number for visit in leaves], name="node"))

    def explained(self) -> Floats:
        """Return the share of the inertia that the splits on each predictor explain."""
        nodes, count = self.segments.nodes, len(self.predictors.fitted.labels)
        gains = np.bincount(nodes["predictor"] + 1, nodes["gain"], count + 1)[1:]
        return np.asarray(gains / (nodes["inertia"][0] or 1), np.float64)

    def subtrees(self) -> pd.DataFrame:
        """Tabulate the nested trees that are best at some price for a split (weakest-link pruning)."""
        nodes = self.segments.nodes
        # Each node has a heap of the batches of splits below it that come and go together.
        heaps: list[list[tuple[float, int]]] = [[] for _ in nodes]
        for place in np.flatnonzero(nodes["predictor"] >= 0)[::-1]:
            first = nodes["first"][place]
            fewer, heap = sorted(heaps[first : first + 2], key=len)
            for batch in fewer:
                heapq.heappush(heap, batch)
            gain, splits = nodes["gain"][place] / nodes["inertia"][0], 1
            while heap and -heap[0][0] >= gain / splits:
                price, more = heapq.heappop(heap)
                gain, splits = gain - price * more, splits + more
            heapq.heappush(heap, (-gain / splits, splits))
            heaps[place] = heap
        prices, counts = np.array([(0, 0), *sorted(heaps[0])], float).T
        return pd.DataFrame(
            {"price": np.append(-prices[1:], 0), "within": (1 + np.cumsum(prices * counts)).clip(0)},
            pd.Index(counts.cumsum().astype(np.int64), name="splits"),
        )

    def _outcomes(self, places: Integers) -> dict[str, Any]:
        if self.response.classes is None:
            nodes = self.segments.nodes[places]
            return {"mean": self.predictions[places], "sd": np.sqrt(nodes["inertia"] / nodes["weight"])}
        labels = [f"{self.response.name}:{level}" for level in self.response.classes]
        return {"class": self.predictions[places], **dict(zip(labels, self.shares[places].T, strict=True))}

    def _sides(self, first: int) -> tuple[int, int]:
        """Put first the lower mean, or the larger share of the first class that differs."""
        values = -self.segments.means if self.response.classes is None else self.shares
        apart = values[first] - values[first + 1]
        return (0, 1) if apart[np.argmax(np.abs(apart) > 1e-6 * np.abs(apart).max())] > 0 else (1, 0)

    def _condition(self, node: Any, side: int) -> Condition:
        name, threshold = self.predictors.fitted.labels[node["predictor"]], node["threshold"]
        levels = self.predictors.levels.get(name)
        name = name if self.predictors.fitted.named else f"x{name}"
        missing = bool(node["saw_missing"] and node["fallback"] == side)
        if levels is not None:
            held = self.segments.levels[node["levels_begin"] : node["levels_end"]]
            kept = held[held % 2 == side] // 2 if held.size else (np.arange(len(levels)) >= threshold) == side
            return Condition(name, tuple(levels[kept]), missing=missing)
        if math.isinf(threshold):
            return Condition(name, () if side else None, missing=missing)
        text = _written(threshold, node["gap"])
        return Condition(name, None, text if side else "", "" if side else text, missing)


def _written(threshold: float, gap: float) -> str:
    """Use six digits, or as many as it takes to divide the fitted rows as the threshold does."""
    texts = (f"{threshold:.{digits}g}" for digits in range(6, 18))
    text = next(text for text in texts if abs(float(text) - threshold) <= gap / 8)
    return f"{float(text):.0f}" if "e+" in text and abs(threshold) < 1e15 else text


def _conjunction(conditions: list[Condition]) -> str:
    enclosed = (
        f"({c})" if c.missing and c.levels != () and len(conditions) > 1 else str(c) for c in conditions
    )
    return " and ".join(enclosed) or "all"
