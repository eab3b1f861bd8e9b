"""The columns of a file as they were found, each able to name its cells in a message."""

import unicodedata
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from inercia._errors import nearest, quote
from inercia.kernels._texts import Texts, first_of_each_text, from_arrow, from_strings, is_plain_text

Mark: TypeAlias = Literal[".", ","]
Cells: TypeAlias = "pd.Series[Any]"

# A workbook gives these as empty cells, and its CSV export as text, in the language of the spreadsheet.
BLANKS = (
    *("", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!"),
    *(
        "#N/D",
        "#¡DIV/0!",
        "#¡VALOR!",
        "#¡REF!",
        "#VALOR!",
        "#VALEUR!",
        "#VALORE!",
        "#NV",
        "#WERT!",
        "#BEZUG!",
    ),
)
_PADDING = " \t\r\n\0\xa0\u2009\u200b\u202f\u3000\ufeff"
_SAMPLE, _FEW = 300, 30


@dataclass(frozen=True)
class Options:
    """What a format needs to know of the user's options.

    ``text`` names the columns that hold labels. Columns ``may_fold`` unless another option looks at them.
    """

    sheet: str | int | None
    header_row: int | None
    skip_rows: frozenset[int]
    separator: str | None
    decimal: Mark | None
    encoding: str | None
    text: Collection[str]
    is_table: bool
    may_fold: bool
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
        return self if cells is self.cells else replace(self, cells=cells)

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
        return is_plain_text(self._bytes)

    @cached_property
    def _bytes(self) -> Texts:
        return _texts(self.cells)

    def has_repeats(self) -> bool:
        """Whether some label comes twice."""
        if not isinstance(self.cells.dtype, pd.StringDtype):
            return not pd.Index(self.cells).is_unique
        return len(first_of_each_text(self._bytes, len(self.cells))) < len(self.cells)

    def with_lines(self) -> list[str]:
        """Return the texts that run over several lines."""
        if not isinstance(self.cells.dtype, pd.StringDtype) or (
            self.is_varied and all(content.min(initial=255) > ord("\r") for content, _, _ in self._bytes)
        ):
            return []
        return [level for level in self.levels if "\n" in level or "\r" in level]

    def has_gaps(self) -> bool:
        """Whether some cell is empty."""
        if isinstance(self.cells.dtype, pd.StringDtype) and self.is_varied:
            return any(present is not None for _, _, present in self._bytes)
        return self.cells.hasnans

    def as_text(self) -> Cells:
        """Return the cells as labels."""
        if self.cells.dtype == "str":
            return self.cells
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


@dataclass(frozen=True)
class Folded:
    """Columns of plain numbers that are out of view, each a line of ``cells``. ``order`` has every name."""

    names: list[str]
    cells: np.typing.NDArray[Any]
    rows: "pd.Index[int]"
    order: list[str]

    def at(self, rows: "pd.Index[int]") -> np.typing.NDArray[Any]:
        """Return the cells of the rows with these numbers."""
        return self.cells if len(rows) == len(self.rows) else self.cells[:, self.rows.get_indexer(rows)]

    def sorting(self, names: Iterable[str]) -> np.typing.NDArray[np.intp]:
        """Return what puts these names in the order of the file. One that was added comes last."""
        places = {name: place for place, name in enumerate(self.order)}
        return np.argsort([places.get(name, len(self.order)) for name in names])


@dataclass
class Sheet:
    """Columns of equal length, and what to tell the user. ``mark`` is the decimal mark, once it is known."""

    columns: list[Column]
    notes: list[str] = field(default_factory=list)
    mark: Mark | None = None
    has_commas: bool = False  # Between its cells.
    has_index: bool = False  # A first column that the file itself marks as the labels of the rows.
    choice: str = ""  # How it was picked from several, which any complaint about it must say.
    folded: Folded | None = None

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
                    f"The nearest is {nearest(name, self.folded.order if self.folded else known)}."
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


def last_cells(column: Column, count: int) -> list[Any]:
    """Return the end of a column."""
    return list(column.cells.values[-count:].tolist())


def _levels(cells: Cells) -> list[Any]:
    if not isinstance(cells.dtype, pd.StringDtype):
        return list(cells.dropna().unique().tolist())
    if not isinstance(cells.array, pd.arrays.ArrowStringArray):
        # A parser shares one string among equal cells, and addresses are quicker to compare than texts.
        texts = np.asarray(cells.array)
        texts = texts[~pd.Index(np.frombuffer(texts.tobytes(), np.intp)).duplicated()]
        return [text for text in dict.fromkeys(texts.tolist()) if isinstance(text, str)]
    firsts = first_of_each_text(_texts(cells))
    # Arrow joins all the chunks that it takes from, and the first is usually enough.
    return list(cells.array[: firsts.max(initial=0) + 1].take(firsts).tolist())


def _texts(cells: Cells) -> Texts:
    """Return the bytes of a column of text, which pandas keeps in Arrow where PyArrow is installed."""
    array: Any = cells.array
    if isinstance(array, pd.arrays.ArrowStringArray):
        return from_arrow(array.__arrow_array__())
    return from_strings(np.asarray(array))
