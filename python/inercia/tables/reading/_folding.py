"""Keeps the plain numbers of a wide file in one array, where they need no look column by column.

The layout is judged on the columns left in view: those near text or an edge, and witnesses for the rest.
"""

from typing import Any

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Integers

from ._numerals import MOST_DIGITS
from ._sheet import Column, Folded, Options, Sheet
from ._spellings import alike

_NUMBERS = {np.dtype(np.int64), np.dtype(np.float64)}
_MARGIN, _FEWEST_FOLDED = 4, 24
_MOST_ROWS = 10_000  # In longer columns, the copy would cost more than it saves.


def as_sheet(frame: pd.DataFrame, names: list[str], options: Options, is_grid: bool = True) -> Sheet:
    """Name the columns of ``frame``, which is used up."""

    def column(place: int, cells: "pd.Series[Any]") -> Column:
        return Column(names[place], cells, place if is_grid else None)

    if options.may_fold and len(names) > _FEWEST_FOLDED and len(frame) <= _MOST_ROWS:
        dtypes = frame.dtypes.tolist()
        plain = np.array([dtype in _NUMBERS for dtype in dtypes])
        plain[[place for place, name in enumerate(names) if not name or name in options.text]] = False
        hidden = np.convolve(plain, np.ones(2 * _MARGIN + 1))[_MARGIN:-_MARGIN] > 2 * _MARGIN
        if hidden.sum() >= _FEWEST_FOLDED and not alike(filter(None, names)):
            shown = {place: frame.iloc[:, place] for place in np.flatnonzero(~plain).tolist()}
            for place in shown:
                frame.isetitem(
                    place, np.zeros(len(frame), np.int64)
                )  # Much quicker than selecting the others.
            cells = frame.to_numpy().T
            hidden[_witnesses(cells, hidden)] = False
            shown |= {place: frame.iloc[:, place] for place in np.flatnonzero(plain & ~hidden).tolist()}
            kept = [names[place] for place in np.flatnonzero(hidden).tolist()]
            return Sheet(
                [column(place, shown[place]) for place in sorted(shown)],
                folded=Folded(kept, cells[hidden], frame.index, names) if kept else None,
            )
    return Sheet([column(place, cells) for place, (_, cells) in enumerate(frame.items())])


def _witnesses(columns: np.typing.NDArray[Any], hidden: np.typing.NDArray[np.bool_]) -> Integers:
    """Find the columns with each row's first number and first gap, the largest number, or identifiers."""
    ends = np.array([np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)], np.float64)
    sizes = np.nan_to_num(np.abs(ends).max(axis=0))[hidden]
    marked = sizes >= 10**MOST_DIGITS
    marked[sizes.argmax()] = True
    if columns.dtype.kind == "f" and (gaps := np.isnan(columns)[hidden]).any():
        marked[gaps.argmax(axis=0)] = marked[gaps.argmin(axis=0)] = True
    return np.flatnonzero(hidden).compress(marked)
