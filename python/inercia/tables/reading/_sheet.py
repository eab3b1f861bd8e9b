"""The columns of a file as they were found, each able to name its cells in a message."""

import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from inercia._errors import nearest, quote
from inercia.kernels._arguments import Integers
from inercia.kernels._texts import first_of_each_text, is_plain_text

Mark: TypeAlias = Literal[".", ","]
Cells: TypeAlias = "pd.Series[Any]"

# A workbook gives these as empty cells, and its CSV export as text.
BLANKS = ("", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!")
_PADDING = " \t\r\n\0\xa0\u2009\u200b\u202f\u3000\ufeff"
_SAMPLE, _FEW = 300, 30


@dataclass(frozen=True)
class Options:
    """What a format needs to know of the user's options. ``text`` names the columns that hold labels."""

    sheet: str | int | None
    header_row: int | None
    skip_rows: frozenset[int]
    separator: str | None
    decimal: Mark | None
    encoding: str | None
    text: Collection[str]
    is_table: bool
    value_labels: bool = True


@dataclass(frozen=True, eq=False)
class Column:
    """Cells by row number.

    ``place`` counts from the left of a grid, and is None in a file that has types. ``codes`` gives the code
    behind each value label.
    """

    name: str
    cells: Cells
    place: int | None
    codes: dict[str, str] = field(default_factory=dict)

    @cached_property
    def is_text(self) -> bool:
        """Whether it holds text, perhaps among a workbook's numbers."""
        dtype = self.cells.dtype
        return isinstance(dtype, pd.StringDtype) or (dtype == np.dtype(object) and self.place is not None)

    @cached_property
    def levels(self) -> list[Any]:
        """The different values, in order of appearance."""
        return _levels(self.cells)

    @cached_property
    def first_levels(self) -> list[Any]:
        """Those of the first rows."""
        return self.levels if len(self.cells) <= _SAMPLE else _levels(self.cells.iloc[:_SAMPLE])

    @cached_property
    def is_varied(self) -> bool:
        """Whether most values differ, as in names and comments, so that listing them would be wasted."""
        return (
            len(self.first_levels) > _FEW and 2 * len(self.first_levels) > self.cells.iloc[:_SAMPLE].count()
        )

    def holding(self, cells: Cells) -> Self:
        """Return the same column with other cells."""
        return replace(self, cells=cells)

    def tidied(self) -> Self:
        """Apply `tidy` to every cell, and make missing those that it empties."""
        if not isinstance(self.cells.dtype, pd.StringDtype) or self._is_surely_tidy():
            return self
        cells = self.cells.str.strip(_PADDING)
        if not cells.str.isascii().all():
            cells = cells.str.normalize("NFC")
        emptied = cells == ""
        return self.holding(cells.mask(emptied) if emptied.any() else cells)

    def _is_surely_tidy(self) -> bool:
        if not self.is_varied:
            return all(level and level == tidy(level) for level in self.levels)
        return (texts := _in_arrow(self.cells)) is not None and is_plain_text(texts)

    def as_text(self) -> Cells:
        """Return the cells as labels."""
        if isinstance(self.cells.dtype, pd.StringDtype) or self.cells.dtype.kind == "i":
            return self.cells.astype("str")
        return self.cells.map(as_label, na_action="ignore").astype("str")

    @property
    def heading(self) -> str:
        """The column, as a spreadsheet would name it."""
        return f"column {quote(self.name) if self.place is None else letters(self.place)}"

    def at(self, row: int, label: str | None = None) -> str:
        """Name a cell as a spreadsheet would, and by the labels that it has."""
        if self.place is None:
            return f"row {row if label is None else quote(label)}, column {quote(self.name)}"
        beside = "" if label is None else f"row {quote(label)}, "
        return f"cell {letters(self.place)}{row}" + (
            f" ({beside}column {quote(self.name)})" if self.name else ""
        )

    def first(self, where: Any) -> str:
        """Name the first cell where a condition holds."""
        return self.at(self.cells.index[int(np.asarray(where).argmax())])

    def where(self, value: object) -> str:
        """Name the first cell that holds ``value``."""
        return self.first(self.cells == value)


@dataclass
class Sheet:
    """Columns of equal length, and what to tell the user. ``mark`` is the decimal mark, once it is known."""

    columns: list[Column]
    notes: list[str] = field(default_factory=list)
    mark: Mark | None = None
    has_commas: bool = False  # Between its cells.
    has_index: bool = False  # A first column that the file itself marks as the labels of the rows.
    choice: str = ""  # How it was picked from several, which any complaint about it must say.

    @property
    def rows(self) -> "pd.Index[int]":
        """The number of each row."""
        return self.columns[0].cells.index

    def drop(self, rows: Collection[int]) -> None:
        """Leave out the rows with these numbers."""
        if len(rows):
            kept = ~self.rows.isin(rows)
            self.columns = [column.holding(column.cells[kept]) for column in self.columns]
        if not len(self.rows):
            raise ValueError("There are no rows under the line of column labels.")

    def find(self, names: Iterable[str], option: str) -> list[Column]:
        """Return the columns that an option names."""
        known = {column.name: column for column in reversed(self.columns)}
        for name in (names := [tidy(str(name)) for name in names]):
            if name not in known:
                raise ValueError(
                    f"{option}= names {quote(name)}, which is not a column. "
                    f"The nearest is {nearest(name, known)}."
                )
        return [known[name] for name in names]


def rows_empty_in(columns: list[Column]) -> "pd.Index[int]":
    """Return the numbers of the rows that have nothing in any of these columns."""
    rows, empty = columns[0].cells.index, np.ones(len(columns[0].cells), bool)
    for column in sorted(columns, key=lambda column: column.cells.dtype.kind != "i"):
        empty &= pd.isna(column.cells.array)
        if not empty.any():
            return rows[:0]
    return rows[empty]


def tidy(text: str) -> str:
    """Remove stray spaces, and join accents to their letters."""
    return unicodedata.normalize("NFC", text.strip(_PADDING))


def as_label(value: object) -> str:
    """Write a cell as it was typed: a workbook holds 7 as 7.0."""
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def letters(place: int) -> str:
    """Write A for place 0, and AA for 26."""
    before, last = divmod(place, 26)
    return (letters(before - 1) if before else "") + chr(ord("A") + last)


def _levels(cells: Cells) -> list[Any]:
    firsts = _first_occurrences(cells)
    # Arrow joins all the chunks that it takes from, and the first is usually enough.
    return list(cells.array[: firsts.max(initial=0) + 1].take(firsts).tolist())


def has_repeats(labels: Cells) -> bool:
    """Whether some label comes twice."""
    if labels.dtype.kind == "i":
        return not pd.Index(labels).is_unique
    return len(_first_occurrences(labels, len(labels))) < len(labels)


def _first_occurrences(cells: Cells, expected: int = 0) -> Integers:
    if (texts := _in_arrow(cells)) is not None:
        return first_of_each_text(texts, expected)
    return np.flatnonzero(~cells.duplicated() & cells.notna())


def _in_arrow(cells: Cells) -> Any:
    """Return the text of a column if pandas keeps it in Arrow, as it does where PyArrow is installed."""
    array: Any = cells.array
    return array.__arrow_array__() if isinstance(array, pd.arrays.ArrowStringArray) else None
