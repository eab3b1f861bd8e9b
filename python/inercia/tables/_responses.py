"""Turns columns of categories into compact integer codes, and remembers their levels."""

import datetime
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from inercia import kernels
from inercia._errors import CellTypeError, nearest, quote, repeats
from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._survey import MAX_LEVELS, Codes

from ._inputs import ODD_CELL, complex_cells, is_plain
from ._labelled import NO_LINES, Labels, positions
from ._levels import factorize
from ._variables import as_rows, is_ordered

MISSING = "NA"
_CHUNK = 1 << 16
_FEW = 30
_TIMES = datetime.date, datetime.timedelta, np.datetime64, np.timedelta64


@dataclass(frozen=True)
class Question:
    """A variable and the levels that occur in it. A missing answer takes one more code, if there is any."""

    name: Hashable
    levels: list[Hashable]
    has_missing: bool
    declared: list[Hashable]  # With the levels of a pandas category that nobody chose.
    ordered: bool = False

    @property
    def size(self) -> int:
        """The number of codes."""
        return len(self.levels) + self.has_missing

    @property
    def labels(self) -> list[str]:
        """The name of each code."""
        return [f"{self.name}:{level}" for level in [*self.levels, MISSING][: self.size]]


@dataclass(frozen=True, eq=False)
class Responses:
    """The codes of some questions, questions by individuals."""

    rows: pd.Index
    questions: list[Question]
    codes: Codes

    @classmethod
    def read(cls, frame: pd.DataFrame, places: Integers | None = None) -> Self:
        """Code the columns of ``frame`` at some ``places``, or all."""
        columns = (
            list(frame.items())
            if places is None
            else [(frame.columns[k], frame.iloc[:, k]) for k in places.tolist()]
        )
        questions = []
        codes: Codes = np.empty((len(columns), len(frame)), np.uint8)
        for place, (name, column) in enumerate(columns):
            given, levels = _factorize(name, column)
            if len(levels) > 255:
                codes = codes.astype(np.uint16, copy=False)
            codes[place] = given  # The code of a missing answer, -1, becomes the largest.
            used = kernels.compact_codes(codes[place])
            occurring = [levels[code] for code in used if code < len(levels)]
            declared = list(levels) if isinstance(column.dtype, pd.CategoricalDtype) else occurring
            questions.append(
                Question(name, occurring, len(occurring) < len(used), declared, is_ordered(column))
            )
        return cls(frame.index, questions, codes)

    def take(self, rows: Integers) -> Self:
        """Keep some individuals, and all the levels."""
        return type(self)(self.rows[rows], self.questions, np.ascontiguousarray(self.codes[:, rows]))

    def answers(self, missing_is_answer: bool = False) -> kernels.Answers:
        """Lay the codes out for the kernels."""
        sizes = np.array([question.size for question in self.questions])
        answered = np.array([len(question.levels) for question in self.questions])
        return kernels.Answers(self.codes, sizes, sizes if missing_is_answer else answered)

    @cached_property
    def labels(self) -> pd.Index:
        """``variable:level`` for each slot."""
        return pd.Index([label for question in self.questions for label in question.labels])

    @cached_property
    def question_of_slot(self) -> Integers:
        """The position of each slot's question."""
        return np.repeat(np.arange(len(self.questions)), [question.size for question in self.questions])

    @cached_property
    def is_missing(self) -> np.typing.NDArray[np.bool_]:
        """Which slots stand for a missing answer."""
        return np.concatenate([np.arange(one.size) == len(one.levels) for one in self.questions])

    def totals(self, weights: Floats | None = None) -> Floats:
        """Add up the weights, or count the individuals, in each slot."""
        pairs = zip(self.questions, self.codes, strict=True)
        return np.concatenate(
            [np.bincount(codes, weights, one.size) for one, codes in pairs], dtype=np.float64
        )

    def column(self, place: int, missing_is_answer: bool = False) -> "pd.Series[Any]":
        """Return the answers to one question as a pandas category."""
        question, codes = self.questions[place], self.codes[place].astype(np.int64)
        levels = [*question.levels, MISSING][: question.size] if missing_is_answer else question.levels
        known = np.where(codes < len(levels), codes, -1)
        return pd.Series(pd.Categorical.from_codes(known, pd.Index(levels, tupleize_cols=False)))

    def names(self, slots: Integers) -> pd.Index:
        """Name these slots, refusing two that would look the same."""
        names = self.labels[slots]
        if repeated := repeats(names):
            raise ValueError(f"More than one category would be named {repeated}. Rename a level or a column.")
        return names

    def find(self, categories: Labels | Mapping[Any, Labels] | None, option: str) -> Integers:
        """Find the slots of categories, given as ``variable:level`` or as levels by variable."""
        if categories is None:
            return NO_LINES
        if isinstance(categories, Mapping):
            categories = [
                f"{name}:{_plain(level)}"
                for name, levels in categories.items()
                for level in np.atleast_1d(np.array(levels, object))
            ]
        slots = positions(categories, self.labels, option)
        self.names(np.flatnonzero(self.labels.isin(self.labels[slots]) & ~self.is_missing))
        return np.sort(slots)

    def check_levels(self, individuals: float) -> None:
        """Refuse a question that has no answers, or that looks like an identifier or a measurement."""
        for question in self.questions:
            levels = len(question.levels)
            if levels == 0:
                raise ValueError(f"Column {quote(question.name)} has no answers. Drop it.")
            if 2 < levels == individuals or levels > max(individuals / 2, _FEW):
                raise _too_many_levels(question.name, levels)
            if levels > _FEW and any(isinstance(level, float) for level in question.levels):
                raise ValueError(
                    f"Column {quote(question.name)} has {levels:,} different values with fractions, like a "
                    "measurement. Group them with inercia.recode, or make them text if they are codes."
                )

    def slots_in(self, fitted: Self) -> Integers:
        """Find each of these slots among those of ``fitted``: -1 for a missing answer where it had none."""
        found, start = [], 0
        for new, known in zip(self.questions, fitted.questions, strict=True):
            place = {level: start + code for code, level in enumerate(known.levels)}
            for level in (level for level in new.levels if level not in place):
                raise ValueError(
                    f"Column {quote(new.name)} has the level {quote(level)}, which was not in the fit. The "
                    f"nearest is {nearest(level, known.levels)}. Recode it, or mark it as missing."
                )
            missing = start + len(known.levels) if known.has_missing else -1
            found += [*map(place.__getitem__, new.levels), missing][: new.size]
            start += known.size
        return np.array(found, np.int64)


def answer_frame(data: Any) -> pd.DataFrame:
    """Take any frame or array. An array of small integers is narrowed first, as its columns are strided."""
    if type(data) is np.ndarray and data.ndim == 2 and data.size and data.dtype.kind in "iu":
        narrow, step = np.empty(data.shape[::-1], np.uint8), max(1, _CHUNK // data.shape[1])
        for start in range(0, len(data), step):
            block = data[start : start + step]
            if not _fits_a_byte(block):
                return as_rows(data)
            narrow[:, start : start + step] = block.astype(np.uint8).T
        return pd.DataFrame(narrow.T, copy=False)
    return as_rows(data)


def _fits_a_byte(integers: np.ndarray[Any, Any]) -> bool:
    return bool(0 <= np.bitwise_or.reduce(integers, axis=None) <= 127)


def _factorize(name: Hashable, column: "pd.Series[Any]") -> tuple[np.ndarray[Any, Any], Sequence[Hashable]]:
    """Return codes, with -1 for a missing answer, and their levels. Some levels may not occur."""
    if column.dtype.kind == "c":
        raise complex_cells(f"column {quote(name)}")
    if isinstance(array := column.array, pd.Categorical):
        codes, levels = array.codes, array.categories.tolist()
    elif is_plain(column.dtype) and column.dtype.kind in "iu" and _fits_a_byte(values := np.asarray(array)):
        return values, range(128)
    else:
        try:
            codes, levels = factorize(column)
        except TypeError:
            raise CellTypeError(
                f"Column {quote(name)} holds values that cannot be categories. {ODD_CELL}"
            ) from None
        if levels and all(isinstance(level, _TIMES) for level in levels):
            raise ValueError(
                f"Column {quote(name)} holds dates or durations, which are not categories. Drop it, or turn "
                "it into a few labelled periods."
            )
    if len(levels) > MAX_LEVELS:
        raise _too_many_levels(name, len(levels))
    return codes, list(map(_plain, levels))


def _plain(level: Hashable) -> Hashable:
    """Undo what a missing answer does to a column's 1, which becomes 1.0."""
    return int(level) if isinstance(level, float) and level.is_integer() else level


def _too_many_levels(name: Hashable, count: int) -> ValueError:
    return ValueError(
        f"Column {quote(name)} has {count:,} different values, like an identifier or a measurement. Drop it, "
        "make it the index or supplementary, or group its values with inercia.recode."
    )
