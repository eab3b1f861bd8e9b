"""Numbers the levels of a column."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inercia.kernels._arguments import Integers
from inercia.kernels._texts import from_arrow, number_texts


def factorize(column: "pd.Series[Any]") -> tuple[NDArray[np.signedinteger[Any]], list[Any]]:
    """Return each row's place among the levels that occur, or -1, and those levels in their order.

    That is the declared order of categories, and else the sorted one. Unhashable cells raise a TypeError.
    """
    array: Any = column.array
    if isinstance(array, pd.Categorical):
        return without_unused(array.codes, array.categories.tolist())
    if isinstance(array.dtype, pd.StringDtype) and array.dtype.storage == "pyarrow":
        return number_texts(from_arrow(array.__arrow_array__()))
    if (
        isinstance(dtype := column.dtype, np.dtype)
        and dtype.kind in "iu"
        and len(values := np.asarray(array))
    ):
        low, high = int(values.min()), int(values.max())
        if high - low < 127:
            return without_unused((values - low).astype(np.int8), list(range(low, high + 1)))
    # Python strings hash twice as fast from a plain array, into a table that starts small.
    plain = isinstance(array.dtype, pd.StringDtype)
    codes, found = pd.factorize(np.asarray(array) if plain else column, sort=True, size_hint=16)
    return codes, found.tolist()


def without_unused(
    codes: NDArray[np.signedinteger[Any]], levels: list[Any]
) -> tuple[NDArray[np.signedinteger[Any]], list[Any]]:
    """Number again the levels that some row has."""
    occurs = np.zeros(len(levels) + 1, bool)
    # As a rule, the first rows have them all.
    for part in (codes[:2048], codes[2048:]):
        occurs[part] = True
        if occurs[:-1].all():
            return codes, levels
    places = np.append(occurs[:-1].cumsum() - 1, -1).astype(codes.dtype)
    return places.take(codes), [levels[code] for code in np.flatnonzero(occurs[:-1])]


def places_among(known: Iterable[Hashable], levels: Iterable[Hashable]) -> Integers:
    """Find each of the ``levels`` among those ``known``, or give it -1."""
    place = {level: code for code, level in enumerate(known)}
    return np.array([place.get(level, -1) for level in levels], np.int64)
