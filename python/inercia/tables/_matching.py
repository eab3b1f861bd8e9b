"""Lines up new rows or columns with a fitted table."""

from typing import Any

import numpy as np
import pandas as pd

from inercia._errors import listing, nearest, quote, warn
from inercia.kernels._arguments import Floats, Integers

from ._counts import SplitTable, checked_margins, other
from ._inputs import wrong_width
from ._labelled import Labelled, Side
from ._sparse import as_table


def matched_lines(data: Any, fitted: SplitTable, side: Side, owner: str) -> tuple[Labelled, Floats]:
    """Return the lines of ``side`` as rows, over the fit's active lines of the other side, and their totals.

    They may share the memory of ``data``.
    """
    if isinstance(data, pd.Series):
        data = data.to_frame().T if side == "rows" else data.to_frame()
    new, known = as_table(data, copy=False).facing(side), fitted.whole.facing(side)
    active, noun = fitted.active_lines[other(side)], other(side)
    if new.named and known.named:
        order = order_by_label(new.columns, known.columns, active, noun[:-1])
    elif len(new.columns) in (len(known.columns), len(active)):
        order = active if len(new.columns) == len(known.columns) else np.arange(len(active))
    elif side == "rows":
        raise wrong_width(len(new.columns), len(known.columns), owner)
    else:
        raise ValueError(
            f"The fitted table has {len(known.columns)} {noun}, but this one has {len(new.columns)}."
        )
    lines = (
        new
        if np.array_equal(order, np.arange(len(new.columns)))
        else new.take(np.arange(len(new.rows)), order)
    )
    totals = checked_margins(lines.facing(side))[side == "columns"] if len(lines.rows) else np.empty(0)
    warn(*empty_lines_note(lines, totals, side))
    return lines, totals


def empty_lines_note(lines: Labelled, totals: Floats, side: Side) -> list[str]:
    """Name the lines to project that have no counts, and so no profile."""
    if totals.all():
        return []
    return [
        f"These {side} have no counts, and were placed at the centre: {listing(lines.rows[totals == 0])}."
    ]


def order_by_label(new: pd.Index, known: pd.Index, active: Integers, noun: str) -> Integers:
    """Find the ``active`` ones of the ``known`` labels among the ``new``, which may have no others."""
    if new.equals(known):
        return active
    for label in new[~new.isin(known)]:
        raise ValueError(
            f"The {noun} {quote(label)} is not in the fitted table, whose nearest is "
            f"{nearest(label, known)}. Rename it or remove it."
        )
    order = new.get_indexer(known[active]).astype(np.int64)
    if (order < 0).any():
        raise ValueError(
            f"The {noun} {listing(known[active][order < 0])} is missing. Add it, with zeros if empty."
        )
    return order
