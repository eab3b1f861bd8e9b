"""Finds the table in a grid of cells: its row of labels, and the titles and notes around it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from inercia._errors import listing, quote

from ._numerals import is_number, is_word, parse
from ._sheet import Column, Options, Sheet, as_label, last_cells, letters, rows_empty_in

Rows = dict[int, list[str]]  # By their numbers, without the blank ones.

_LEAST_HEAD, _HEAD_CELLS, _FOOT, _EDGE = 15, 600, 30, 24
_NOTE = re.compile(
    r"[*\u2020`]|# |(sources?|notes?|fuentes?|notas?|fonte|quelle|base|exported|generated)\s*[:.]",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Header:
    """The number of the row of labels, the labels by place, and the first rows under it as they came."""

    row: int
    names: list[str]
    below: list[list[Any]]
    notes: list[str]


def find_header(rows: Iterable[list[Any]], label: Callable[[Any], str], options: Options) -> Header:
    """Take the first row that spans the table, or refuse to choose between two. Empty cells are ""."""
    whole = _first_rows(rows, label, options)
    if options.header_row is not None and options.header_row not in whole:
        raise ValueError(f"Row {options.header_row} holds no labels. Rows count from 1: change header_row=.")
    if not whole:
        raise ValueError("It is empty.")
    head = {number: list(map(label, row)) for number, row in _narrowed(whole).items()}
    row = options.header_row or _guess_row(head)
    names, below = list(map(label, whole[row])), _after(head, row)
    if not below:
        raise ValueError("There are no rows under the line of column labels.")
    notes = _left_out({n: dict(enumerate(map(label, whole[n]))) for n in whole if n < row}, "above")
    if _lacks_corner(head[row], below):
        names.insert(0, "")
        if not options.is_table:
            notes.append(
                f"Row {row} is one cell short, so the first column was taken for the labels of the rows."
            )
    elif not options.header_row:
        notes += _doubt_numbers(row, names)
    return Header(row, names, [whole[number] for number in below], notes)


def _first_rows(rows: Iterable[list[Any]], label: Callable[[Any], str], options: Options) -> Rows:
    """Take enough rows to show the layout."""
    head, cells = {}, 0
    for number, row in enumerate(rows, 1):
        if number not in options.skip_rows and number >= (options.header_row or 0) and any(map(label, row)):
            head[number] = row
            cells += len(row)
        if len(head) >= _LEAST_HEAD and cells >= _HEAD_CELLS:
            break
    return head


def _narrowed(head: Rows) -> Rows:
    """Cut the middle out of a wide table: its edges show the layout."""
    fullest = max(head.values(), key=lambda row: len(row) - row.count(""))
    places = [place for place, cell in enumerate(fullest) if cell != ""]
    if len(places) <= 2 * _EDGE:
        return head
    return {number: row[: places[_EDGE]] + row[places[-_EDGE] :] for number, row in head.items()}


def _guess_row(head: Rows) -> int:
    wide = {number: places for number, row in head.items() if len(places := _filled(row)) > 1}
    # Each row votes with its length, so that many short lines of details do not outvote a table.
    votes: Counter[int] = Counter()
    for places in wide.values():
        votes.update(dict.fromkeys(places, len(places)))
    voters = sum(map(len, wide.values()))
    core = set(sorted(place for place, count in votes.items() if 2 * count >= voters)[1:])
    for number, row in head.items():
        if number not in wide and set(_filled(row)) != core:
            continue
        places, below = _filled(row), _after(head, number)
        is_apart = number + 1 not in head or _is_detail(head[number + 1]) or len(core) > 1
        if _is_detail(row) and (is_apart or _NOTE.match(row[places[0]])):
            continue
        if 2 * len(core.intersection(places)) <= len(core) > 0 and not _lacks_corner(row, below):
            continue
        if _starts_with_labels(below):
            if number + 1 not in head:
                continue  # A title with commas in it, and a blank row after it.
            raise ValueError(
                f"Rows {number} and {number + 1} both look like column labels. Pass header_row={number + 1} "
                f"to use the second, skip_rows=[{number + 1}] to use the first, or header_row={number} if "
                "the second holds data."
            )
        # Years may label columns, but beside a doubtful row above they may as well be data.
        has_rival = number - 1 in wide and not _is_detail(head[number - 1])
        is_doubtful = any(map(is_number, row if has_rival else row[:1])) and number - 1 in head
        if is_doubtful or _is_data(row, below):
            raise ValueError(
                f"Row {number} looks like data, not like column labels. Put a label above each column, or "
                "pass header_row= with the number of the row that has them."
            )
        return number
    return next(iter(head))


def _is_detail(row: list[str]) -> bool:
    """Whether it is a line such as "Exported:", "today"."""
    return [cell.endswith(":") for cell in row if cell] == [True, False]


def _lacks_corner(row: list[str], below: Rows) -> bool:
    """Whether the line is a cell shorter than those under it, as R writes tables."""
    places, longer = _filled(row), [other for other in below.values() if len(other) == len(row) + 1]
    return (
        len(row) > 1
        and places == list(range(len(places)))
        and 2 * len(longer) > sum(len(_filled(other)) > 1 for other in below.values())
        and any(other[len(places)] for other in longer)
        and (first := next(iter(below.values()))) in longer
        and bool(first[0])
        and not _starts_with_labels(below)
    )


def _starts_with_labels(rows: Rows) -> bool:
    """Whether the first row has words, such as names or units, over the columns of numbers."""
    first, *others = [row for row in rows.values() if len(_filled(row)) > 1] or [[]]
    over_numbers = []
    for place in _filled(first):
        cells = _cells_at(others, place)
        if not any(map(is_word, cells)) and any(map(is_number, cells)):
            if is_number(first[place]):
                return False
            over_numbers.append(first[place])
    # One word beside other data is more likely an answer, such as "3 or more".
    enough = len(over_numbers) > 1 or len(over_numbers) == len(_filled(first))
    return enough and any(map(is_word, over_numbers))


def _doubt_numbers(number: int, row: list[str]) -> list[str]:
    """Question labels that are a name and then numbers that are neither years nor a scale."""
    if not row[0] or not all(is_number(cell) for cell in row[1:] if cell):
        return []
    values = [parse(cell, "," if "," in cell else ".") for cell in row[1:] if cell]
    if len(values) < 2 or None in values:
        return []
    labels = np.array(values, np.float64)
    steps = np.diff(labels)
    even = len(steps) > 1 and np.allclose(steps, steps[0]) and steps[0] != 0
    years = (steps > 0).all() and labels[0] >= 1800 and labels[-1] <= 2100
    if even or years or (steps == 1).all() or (steps == -1).all():
        return []
    return [
        f"Row {number} gave the column labels, though it holds numbers. If it is data, put a row of labels "
        f"above it. If not, pass header_row={number}."
    ]


def _is_data(row: list[str], below: Rows) -> bool:
    """Whether every label is a number or comes back in its column, as in a file that has no labels."""
    is_count = row[0].isdecimal() and row == [str(int(row[0]) + step) for step in range(len(row))]
    if not all(row) or is_count:
        return False
    return all(is_number(cell) or cell in _cells_at(below.values(), place) for place, cell in enumerate(row))


def trim(sheet: Sheet, options: Options) -> None:
    """Leave out blank rows and columns, the rows to skip, repeated labels, and notes under or beside."""
    sheet.drop(list(options.skip_rows))
    if sheet.columns[0].place is None:
        return  # In a file with types, even a row with no answers is an individual.
    sheet.drop(rows_empty_in(sheet.columns))
    sheet.drop(_repeated_headers(sheet))
    _refuse_second_table(sheet)
    if len(sheet.rows) > 1 and str(sheet.columns[0].cells.array[1]).startswith('{"ImportId"'):
        sheet.drop(sheet.rows[:2])  # Qualtrics puts the questions and their identifiers under the labels.
    if all(pd.isna(cell := one.cells.array[0]) or not str(cell).strip("-=") for one in sheet.columns):
        sheet.drop(sheet.rows[:1])  # A rule under the labels, or a row of units that has none.
    foot = _footnotes(sheet, options.is_table)
    sheet.drop(foot)
    sheet.notes += _left_out(foot, "under")
    used = [column for column in sheet.columns if column.name or column.cells.count()]
    beside = {(column.place or 0) + step for column in sheet.columns if column.name for step in (-1, 0, 1)}
    kept = []
    for column in used:
        if column.place in beside:
            kept.append(column)
        else:
            where = column.first(column.cells.notna())
            sheet.notes.append(f"The column of {where} has no label and stands apart, so it was left out.")
    sheet.columns = kept
    if len(kept) < len(used):
        sheet.drop(rows_empty_in(kept))
    sheet.has_index = not kept[0].name


def require_names(columns: list[Column]) -> None:
    """Refuse cells that have no label above them."""
    for column in columns:
        if not column.name:
            raise ValueError(
                f"There is no label above {column.first(column.cells.notna())}. Give its column one, put "
                "quotes around any text that holds the separator, or pass header_row= if the labels are in "
                "another row."
            )


def _repeated_headers(sheet: Sheet) -> Any:
    """Find the copies of the row of labels that joining files or pages leaves."""
    named = [column for column in sheet.columns if column.name]
    texts = [column for column in named if column.is_text]
    if len(named) < 2 or not texts or not all(one.is_text or one.name.isdecimal() for one in named):
        return []
    if any(not column.is_varied and column.name not in column.levels for column in texts):
        return []
    # Labels such as years were read as numbers where they came again.
    same = [one.cells == (one.name if one.is_text else int(one.name)) for one in named]
    return sheet.rows[np.all(same, axis=0)]


def _refuse_second_table(sheet: Sheet) -> None:
    """Look after each blank row for labels such as years, under another heading. They would pass for data."""
    others, numbers = sheet.columns[1:], sheet.rows
    if len(others) < 2 or not all(one.name.isdecimal() for one in others):
        return
    for row in numbers[1:][np.diff(numbers) > 1]:
        if all(as_label(one.cells[row]) == one.name for one in others):
            raise ValueError(
                f"Row {row} repeats the column labels, as a second table would. Give each table a file or a "
                f"sheet, or pass skip_rows=[{row}] to read them as one."
            )


def _footnotes(sheet: Sheet, is_table: bool) -> dict[int, dict[int, str]]:
    """Find the last rows that are notes, and not individuals who gave one answer."""
    numbers = sheet.rows[-_FOOT:].tolist()
    tails = [last_cells(column, _FOOT) for column in sheet.columns]
    start = next((place for place, column in enumerate(sheet.columns) if column.name), 0)
    foot = {}
    for at in range(len(numbers) - 1, 0, -1):
        row = ["" if pd.isna(tail[at]) else as_label(tail[at]) for tail in tails]
        places = _filled(row)
        text, above = row[places[0]], [cell for cell in tails[places[0]][:at] if not pd.isna(cell)]
        is_apart = any(
            numbers[later] - numbers[later - 1] > 1 and not _is_wide(tails, later, at)
            for later in range(1, at + 1)
        )
        is_alone = len(places) == 1 < len(row) and places[0] <= start
        is_long = len(text.split()) > 2 + max(
            (len(str(cell).split()) for cell in above if not _NOTE.match(str(cell))), default=0
        )
        is_unlike = is_apart or is_long or ":" in text or not any(map(is_word, above[:3]))
        is_prose = is_table and (is_apart or is_long) and all(is_word(row[place]) for place in places)
        is_ragged = len(places) < len(row) or not sheet.columns[-1].name
        is_marked = (is_prose or _NOTE.match(text)) and (is_apart or is_ragged)
        if not is_word(text) or not (is_marked or (is_alone and is_unlike and text not in above)):
            break
        foot[numbers[at]] = {sheet.columns[places[0]].place or 0: text}
    return dict(reversed(foot.items()))


def _is_wide(tails: list[list[Any]], start: int, stop: int) -> bool:
    """Whether any of the rows from ``start`` to before ``stop`` has two cells."""
    return any(sum(not pd.isna(tail[at]) for tail in tails) > 1 for at in range(start, stop))


def _left_out(rows: dict[int, dict[int, str]], side: str) -> list[str]:
    if not rows:
        return []
    number, row = next(iter(rows.items()))
    place = next(place for place, cell in row.items() if cell)
    return [
        f"Text {side} the table was left out, in row{'s' * (len(rows) > 1)} {listing(rows)}: "
        f"{letters(place)}{number} holds {quote(row[place][:60])}."
    ]


def _filled(row: list[str]) -> list[int]:
    return [place for place, cell in enumerate(row) if cell]


def _after(rows: Rows, number: int) -> Rows:
    return {later: row for later, row in rows.items() if later > number and row != rows[number]}


def _cells_at(rows: Iterable[list[str]], place: int) -> set[str]:
    return {row[place] for row in rows if place < len(row) and row[place]}
