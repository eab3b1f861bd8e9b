"""Numbers as people write them, and the one decimal mark that a file uses."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from itertools import chain
from typing import Any, Self

import numpy as np

from inercia._errors import quote
from inercia.kernels._arguments import Floats

from ._sheet import Cells, Column, Mark, Sheet

MARKS: tuple[Mark, Mark] = (".", ",")
_MOST_CODES = 12  # An answer scale from 0 to 10, and a code for no answer.
MOST_DIGITS = 15  # A longer whole number is an identifier, whose digits a float would lose.
_NO_VALUE = re.compile(r"n\.?/?[ad]\.?|nan|null|<na>|\?|\.+|[-\u2013\u2014\u2026]+", re.IGNORECASE)
_CODE = re.compile(rf"0\d+|\d{{{MOST_DIGITS + 1},}}")
_UNITS = "%€$£"
_SPACES = " '\xa0\u2009\u2019\u202f"
_POINTS = {".": ".\N{FULLWIDTH FULL STOP}", ",": ","}
_NUMBER = {
    mark: re.compile(
        rf"[-+\u2212]?(?:(?:\d+(?:[{_POINTS[mark]}]\d*)?|[{mark}]\d+)(?:e[-+]?\d+)?|inf(?:inity)?"
        rf"|[1-9]\d{{0,2}}([{other}{_SPACES}])\d{{3}}(?:\1\d{{3}})*(?:[{mark}]\d*)?)",
        re.IGNORECASE,
    )
    for mark, other in (MARKS, MARKS[::-1])
}
_PLAIN = {
    mark: str.maketrans(f"{mark}\uff0e\u2212", "..-", other + _SPACES) for mark, other in (MARKS, MARKS[::-1])
}


def parse(cell: Any, mark: Mark) -> float | None:
    """Return the number in a cell, if it is one under this decimal mark."""
    if not isinstance(cell, str) or cell.isdecimal():
        return float(cell)
    return float(cell.translate(_PLAIN[mark])) if _NUMBER[mark].fullmatch(cell) else None


def is_number(cell: Any) -> bool:
    """Whether a cell is a number under either mark."""
    return parse(cell, ".") is not None or parse(cell, ",") is not None


def is_word(cell: Any) -> bool:
    """Whether a cell is neither a number nor a sign, such as NA or a dash, that there is none."""
    return bool(cell) and not is_number(cell) and not _NO_VALUE.fullmatch(cell)


def shared_unit(levels: Collection[Any]) -> str:
    """Return the sign of percent or of a currency, if every word is a number with that sign."""
    words = filter(is_word, levels)
    first = next(words, "")
    sign = next((sign for sign in _UNITS if sign in first), "")
    fits = (sign in word and is_number(word.replace(sign, "", 1).strip()) for word in chain([first], words))
    return sign if sign and all(fits) else ""


@dataclass(frozen=True)
class Contents:
    """The different values of a column: its numbers, its signs that a number is missing, and its words."""

    numbers: dict[Any, float]
    gaps: list[str]
    words: list[str]

    @classmethod
    def of(cls, levels: Iterable[Any], mark: Mark) -> Self:
        """Sort the values."""
        contents = cls({}, [], [])
        for level in levels:
            if (number := parse(level, mark)) is not None:
                contents.numbers[level] = number
            else:
                (contents.gaps if _NO_VALUE.fullmatch(level) else contents.words).append(level)
        return contents

    @property
    def has_codes(self) -> bool:
        """Whether some number, such as 007, would not survive being read as one."""
        return any(isinstance(level, str) and _CODE.fullmatch(level) for level in self.numbers)

    @property
    def is_measured(self) -> bool:
        """Whether these are measurements, in which NA cannot be an answer."""
        return len(self.numbers) > len(self.words) and are_measured(self.numbers.values())

    @property
    def is_numeric(self) -> bool:
        """Whether a variable with these values is a number."""
        return not (self.words or self.has_codes) and (not self.gaps or self.is_measured)

    def convert(self, cells: Cells) -> Cells:
        """Return the numbers, with NaN for all else."""
        return cells.map(self.numbers).astype(np.float64)


def as_numbers(column: Column, mark: Mark) -> Floats:
    """Return the numbers of a column, with NaN for all else."""
    cells = column.cells
    if cells.dtype.kind not in "biuf":
        text = column if column.is_text else column.holding(column.as_text())
        cells = Contents.of(text.levels, mark).convert(text.cells)
    return cells.to_numpy(np.float64, na_value=np.nan)


def are_measured(values: Collection[float]) -> bool:
    """Whether these different values are too many, or too fine, for the codes of a question."""
    return len(values) > _MOST_CODES or any(value % 1 for value in values)


def is_surely_text(column: Column) -> bool:
    """Whether the first rows already show a column of words or of codes."""
    levels = column.first_levels
    if any(isinstance(level, str) and _CODE.fullmatch(level) for level in levels):
        return True
    return any(map(is_word, levels)) and not any(map(is_number, levels))


@dataclass(frozen=True)
class MarkEvidence:
    """A column and a value for each mark that some number needs, and for one that reads either way."""

    proofs: dict[Mark, tuple[int, str]]
    doubt: tuple[int, str] | None

    @classmethod
    def of(cls, columns: list[Collection[Any]], has_commas: bool, is_table: bool) -> Self:
        """Look at the different values of each column that is mostly numbers.

        Where commas part the cells, the mark is a point unless a number needs otherwise. But 1.234 beside
        whole numbers still looks too much like a count.
        """
        proofs: dict[Mark, tuple[int, str]] = {}
        doubts, whole = [], set()
        for place, levels in enumerate(columns):
            texts = [level for level in levels if isinstance(level, str)]
            if any(map(str.isdecimal, texts)):
                whole.add(place)
            marked = [text for text in texts if "." in text or "," in text]
            if not marked or 2 * sum(map(is_word, levels)) > len(levels):
                continue
            for text in marked:
                point, comma = parse(text, "."), parse(text, ",")
                if (point is None) != (comma is None):
                    proofs.setdefault("," if point is None else ".", (place, text))
                elif point is not None:
                    doubts.append((place, text))
        if has_commas and doubts and not proofs:
            counts = [
                (at, text) for at, text in doubts if "." in text and (whole if is_table else at in whole)
            ]
            return cls({} if counts else {".": doubts[0]}, next(iter(counts), None))
        return cls(proofs, next(iter(doubts), None))

    @property
    def mark(self) -> Mark | None:
        """The mark, if the numbers settle it."""
        return next(iter(self.proofs)) if len(self.proofs) == 1 else None


def settle_mark(sheet: Sheet, columns: list[Column], is_table: bool) -> Mark:
    """Return the decimal mark of these columns, or name the cells that leave it open."""
    if sheet.mark:
        return sheet.mark
    texts = [column for column in columns if column.is_text and not is_surely_text(column)]
    if not texts:
        return "."
    # Whole numbers that are already read still count as neighbours.
    read = [["0"]] if any(not column.is_text for column in columns) and sheet.has_commas else []
    evidence = MarkEvidence.of([*(column.levels for column in texts), *read], sheet.has_commas, is_table)
    if len(evidence.proofs) > 1:
        found = (f"{quote(text)} in {texts[place].where(text)}" for place, text in evidence.proofs.values())
        raise ValueError(
            f'{" and ".join(found)} need different decimal marks. Correct one, or pass decimal="." or '
            'decimal=",".'
        )
    if evidence.doubt and not evidence.proofs:
        place, text = evidence.doubt
        raise ValueError(
            f'{quote(text)} in {texts[place].where(text)} is ambiguous: pass decimal="." if it is '
            f'{parse(text, "."):g}, or decimal="," if it is {parse(text, ","):g}.'
        )
    return evidence.mark or "."


def are_whole(values: np.typing.NDArray[Any]) -> bool:
    """Whether integers hold these numbers exactly. The first few usually tell."""
    return values.dtype.kind == "i" or all(
        np.array_equal(part, np.rint(part)) and np.abs(part).max(initial=0) < 2**53
        for part in (values.flat[:100], values)
    )
