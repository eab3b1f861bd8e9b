"""Cuts numbers into ordered classes. Missing values stay missing."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from inercia._errors import check_integer, quote
from inercia.kernels._arguments import Floats
from inercia.tables._frames import categories_of
from inercia.tables._labelled import Labels

from ._base import Recoding, as_numbers, cumulated

_FEW_LIMITS = 16


class _Classes(Recoding[Floats]):
    """``rules_`` holds the limits. A value equal to one is in the class below it."""

    def _apply(self, column: "pd.Series[Any]", rule: Floats) -> list[Any]:
        values = as_numbers(column)
        codes = self._codes(values, rule)
        codes[np.isnan(values)] = -1
        return [
            pd.Categorical.from_codes(
                codes, dtype=categories_of(*self._labels(rule), ordered=True), validate=False
            )
        ]

    def _codes(self, values: Floats, limits: Floats) -> np.typing.NDArray[np.signedinteger[Any]]:
        """Count the limits below each value. For a few, comparing with all is quicker than a search."""
        if len(limits) > _FEW_LIMITS:
            return np.searchsorted(limits, values)
        return np.asarray((limits[:, None] < values).view(np.int8).sum(axis=0, dtype=np.int8))

    def _labels(self, limits: Floats) -> list[str]:
        """Write the limits with as few digits as tell them apart: at least six, and two decimals."""
        least = int(np.clip(len(f"{np.abs(limits).max():.0f}") + 2, 6, 15))
        written = ([f"{limit:.{digits}g}" for limit in limits.tolist()] for digits in range(least, 18))
        ends = next(texts for texts in written if len(set(texts)) == len(limits))
        return [
            f"<= {ends[0]}",
            *(f"({low}, {high}]" for low, high in itertools.pairwise(ends)),
            f"> {ends[-1]}",
        ]


class MeanSdClasses(_Classes):
    """Cut into ``low``, ``middle`` and ``high`` at the mean less and plus ``width`` standard deviations.

    The deviation has the divisor n - 1. A value equal to either limit is in the middle class.

    Examples
    --------
    >>> MeanSdClasses().fit_transform(pd.DataFrame({"age": [20, 40, 41, 42, 70]}))["age"].tolist()
    ['low', 'middle', 'middle', 'middle', 'high']
    """

    def __init__(self, width: float = 1.0, columns: Labels | None = None) -> None:
        self.width = width
        self.columns = columns

    def _learn(self, column: "pd.Series[Any]", masses: Floats) -> Floats:
        if not 0 < self.width < np.inf:
            raise ValueError(f"width must be a positive number, not {self.width!r}.")
        values = _varying(column)
        mean = np.average(values, weights=masses)
        # Sampling weights have a mean of 1 over all rows, but those with a value may add up to less than 2.
        deviation = np.sqrt(
            masses @ (values - mean) ** 2 / masses.sum() / (1 - 1 / max(masses.sum(), len(masses)))
        )
        return np.array([mean - self.width * deviation, mean + self.width * deviation])

    def _codes(self, values: Floats, limits: Floats) -> np.typing.NDArray[np.signedinteger[Any]]:
        slack = 1e-12 * (limits[1] - limits[0])  # A value at a limit stays there in spite of rounding.
        return np.asarray(np.add(values >= limits[0] - slack, values > limits[1] + slack, dtype=np.int8))

    def _labels(self, limits: Floats) -> list[str]:
        return ["low", "middle", "high"]


class QuantileClasses(_Classes):
    """Cut into ``n_classes`` of about equal weight. Equal values stay together, so there may be fewer.

    Examples
    --------
    >>> QuantileClasses(2).fit_transform(pd.DataFrame({"x": [1, 2, 3, 4]}))["x"].tolist()
    ['<= 2', '<= 2', '> 2', '> 2']
    """

    def __init__(self, n_classes: int = 4, columns: Labels | None = None) -> None:
        self.n_classes = n_classes
        self.columns = columns

    def _learn(self, column: "pd.Series[Any]", masses: Floats) -> Floats:
        count = check_integer("n_classes", self.n_classes, 2, 10_000)
        distinct, shares = cumulated(_varying(column), masses)
        shares /= shares[-1]
        targets = np.arange(1, count) / count
        reached = np.searchsorted(shares, targets - 1e-12)
        # Many equal values may overshoot. They go above the limit if that is nearer by over an individual.
        excess, lack = shares[reached] - targets, targets - shares[reached - 1]
        reached -= (reached > 0) & (excess - lack > 1 / masses.sum() + 1e-12)
        # A limit at the largest value would leave the last class empty.
        limits: Floats = distinct[np.unique(np.minimum(reached, len(distinct) - 2))]
        return limits


class LimitClasses(_Classes):
    """Cut at given ``limits``: one ascending list for all the ``columns``, or a mapping with one for each.

    Examples
    --------
    >>> LimitClasses({"age": [17, 64]}).fit_transform(pd.DataFrame({"age": [17, 18, 65]}))["age"].tolist()
    ['<= 17', '(17, 64]', '> 64']
    """

    def __init__(
        self, limits: Sequence[float] | Mapping[Any, Sequence[float]], columns: Labels | None = None
    ) -> None:
        self.limits = limits
        self.columns = columns

    def _wanted(self) -> Labels | None:
        return (
            list(self.limits) if self.columns is None and isinstance(self.limits, Mapping) else self.columns
        )

    def _learn(self, column: "pd.Series[Any]", masses: Floats) -> Floats:
        given = self.limits.get(column.name, ()) if isinstance(self.limits, Mapping) else self.limits
        limits = np.array(given, float, ndmin=1)
        if limits.ndim > 1 or not (limits.size and np.isfinite(limits).all() and (np.diff(limits) > 0).all()):
            raise ValueError(
                f"The limits of {quote(column.name)} must be finite and ascending, not {given!r}."
            )
        return limits


def _varying(column: "pd.Series[Any]") -> Floats:
    values = as_numbers(column)
    if values.min() == values.max():
        raise ValueError(
            f"Column {quote(column.name)} is constant in its {len(values):,} sample(s), so it has no "
            "classes. Drop it."
        )
    return values
