"""Finds the totals, subtotals and means that people add to their data."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd

from inercia._errors import listing
from inercia.kernels._arguments import Floats
from inercia.tables._totals import says_total

from ._numerals import as_numbers, is_number
from ._sheet import Mark, Sheet, last_cells

_MEAN = re.compile(r"(mean|average|avg|m[eé]dia|promedio|moyenne|mittelwert|gemiddelde)\W*", re.IGNORECASE)
# These count only after totals or means that the numbers bear out.
_STATISTIC = re.compile(
    r".*%\)?|%.*|(per ?cent|por ?cent|pourcent|prozent|median|m[ií]n|m[aá]x|varian)\w{0,5}\W*|count"
    r"|s\.?d\.?|(std?|standard)\W*(dev\w*)?\.?|desv.*|[eé]cart.type",
    re.IGNORECASE,
)
_MOST_SUMMARIES, _ROUNDING = 8, 1e-3


def summary_rows(sheet: Sheet, mark: Mark) -> list[int]:
    """Return the numbers of the first or last rows that sum up the others, and note them."""
    if len(sheet.rows) < 3:
        return []
    places = _last_summaries(sheet, mark)
    if not places and says_total(_label(sheet, [one.cells.values[0] for one in sheet.columns])):
        places = [0] if any(_is_sum(cells[0], cells[1:]) for cells in _numbers(sheet, mark)) else []
    rows: list[int] = sheet.rows[places].tolist()
    if len(rows) == 1:
        sheet.notes.append(
            f'Row {rows[0]} holds totals or means, and was left out. If it is data, pass totals="keep".'
        )
    elif rows:
        sheet.notes.append(
            f"Rows {listing(rows, _MOST_SUMMARIES)} sum up the others, and were left out. "
            'If they are data, pass totals="keep".'
        )
    return rows


def inner_totals(values: Floats, labels: Sequence[Any]) -> list[int]:
    """Return the lines of a table that are named as totals of those before, with the shares that follow."""
    found: list[int] = []
    kept, start = np.ones(len(values), bool), 0
    for place, label in enumerate(labels):
        if says_total(label):
            # A subtotal covers the lines since the last, and a grand total all of them.
            groups = (values[first:place][kept[first:place]] for first in (start, 0))
            is_added = any(
                len(group) > 1 and np.abs(group.sum(axis=0) - values[place]).sum() < _ROUNDING * group.sum()
                for group in groups
            )
        else:
            is_added = bool(found) and start == place and all(map(_names_summary, labels[place:]))
        if is_added:
            found.append(place)
            kept[place], start = False, place + 1
    return found


def _last_summaries(sheet: Sheet, mark: Mark) -> list[int]:
    most = min(_MOST_SUMMARIES, len(sheet.rows) - 2)
    rows = list(zip(*(last_cells(one, most) for one in sheet.columns), strict=True))
    labels: list[str] = []
    for row in reversed(rows):
        if not _names_summary(label := _label(sheet, row)):
            break
        labels.insert(0, label)
    if not labels:
        return [-1] if _ends_with_bare_sums(sheet, rows[-1], mark) else []
    columns = [cells for cells in _numbers(sheet, mark) if not np.isnan(cells[: -len(labels)]).all()]
    for count in range(len(labels), 0, -1):  # The first of them may be a person called Max.
        for place in range(-count, 0):
            pairs = [(cells[place], cells[:-count]) for cells in columns if not np.isnan(cells[place])]
            is_total = says_total(labels[place]) and any(_is_sum(*pair) for pair in pairs)
            is_mean = _MEAN.fullmatch(labels[place]) and pairs and all(_is_mean(*pair) for pair in pairs)
            if is_total or is_mean:
                return list(range(-count, 0))
    return []


def _ends_with_bare_sums(sheet: Sheet, row: Sequence[Any], mark: Mark) -> bool:
    """Whether the last row has no label, and each of its cells is the sum of several above it."""
    filled = [(one, cell) for one, cell in zip(sheet.columns, row, strict=True) if _is_filled(cell)]
    if len(sheet.rows) < 4 or len(filled) < 2 or sheet.columns[0].place is None:
        return False
    if not all(is_number(cell) for _, cell in filled):
        return False
    hidden = (cells for cells in _folded(sheet) if not np.isnan(cells[-1]))
    columns = itertools.chain((as_numbers(one, mark) for one, _ in filled), hidden)
    return all(_is_sum(cells[-1], cells[:-1]) and np.count_nonzero(cells[:-1] > 0) > 2 for cells in columns)


def _names_summary(label: object) -> bool:
    return isinstance(label, str) and bool(
        says_total(label) or _MEAN.fullmatch(label) or _STATISTIC.fullmatch(label)
    )


def _label(sheet: Sheet, row: Sequence[Any]) -> str:
    """Return the first cell of a row if it names a summary, and is not an answer that others gave too."""
    for column, cell in zip(sheet.columns, row, strict=True):
        if _is_filled(cell):
            return (
                cell if column.is_text and _names_summary(cell) and (column.cells == cell).sum() == 1 else ""
            )
    return ""


def _is_filled(cell: Any) -> bool:
    return pd.notna(cell) is True  # A cell of Parquet may be a list.


def _numbers(sheet: Sheet, mark: Mark) -> list[Floats]:
    shown = (one for one in sheet.columns if one.is_text or one.cells.dtype.kind in "if")
    return [*(as_numbers(one, mark) for one in shown), *_folded(sheet)]


def _folded(sheet: Sheet) -> Iterator[Floats]:
    if sheet.folded:
        yield from sheet.folded.at(sheet.rows).astype(np.float64, copy=False)


def _is_sum(value: float, cells: Floats) -> bool:
    return bool(value and np.isclose(np.nansum(cells), value, rtol=_ROUNDING))


def _is_mean(value: float, cells: Floats) -> bool:
    """Allow for the digits that a spreadsheet does not show."""
    mean = np.nanmean(cells)
    return bool(np.isclose([mean, *(np.round(mean, digits) for digits in range(4))], value, _ROUNDING).any())
