"""Numeric and categorical variables as columns of numbers: a category is its indicator."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inercia._errors import quote, repeats
from inercia.kernels._arguments import Floats, Integers, require_memory

from ._inputs import as_matrix, is_plain
from ._numeric import FittedColumns, NumericTable
from ._responses import Responses
from ._variables import NUMBERS_AS_OBJECTS, Category, as_frame

IMPUTE_OR_DROP = 'Drop that row, fill the value in, or fit with missing="impute".'
NOT_NUMBERS = "Drop it, make it supplementary, or analyse it as categories with FAMD."


def frame_of(X: Any) -> pd.DataFrame:
    """Take any frame or matrix, without a copy of its numbers."""
    return as_frame(X) if hasattr(X, "columns") else pd.DataFrame(as_matrix(X), copy=False)


def holds_numbers(column: "pd.Series[Any]") -> bool:
    """Tell numbers from text, truth values and pandas categories."""
    if column.dtype == object:
        return pd.api.types.infer_dtype(column) in (*NUMBERS_AS_OBJECTS, "empty")
    return column.dtype.kind in "iufc"


@dataclass(frozen=True, eq=False)
class MixedCoding:
    """The ``variables`` of a fit. ``answers`` are the fitted rows' codes for the ``categorical`` ones.

    A level that only supplementary or weightless rows have is known, but gets no column: it is not ``shown``.
    """

    source: FittedColumns
    variables: pd.Index
    categorical: NDArray[np.bool_]
    answers: Responses | None = None
    shown: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, bool))

    @classmethod
    def read(
        cls,
        whole: pd.DataFrame,
        source: FittedColumns,
        places: Integers,
        categorical: NDArray[np.bool_],
        frequencies: Floats,
    ) -> Self:
        """Learn the levels of the columns at ``places``. ``frequencies`` is 0 for rows that do not count."""
        if not categorical.any():
            return cls(source, whole.columns[places], categorical)
        answers = Responses.read(whole.iloc[:, places[categorical]])
        answers.check_levels(frequencies.sum())
        counts = answers.totals(frequencies)
        coding = cls(source, whole.columns[places], categorical, answers, (counts > 0) & ~answers.is_missing)
        if repeated := repeats(coding.labels):
            raise ValueError(f"More than one variable or category would be named {repeated}. Rename one.")
        for name in coding.variables[coding.sizes == 0]:
            raise ValueError(f"Column {quote(name)} has no values. Drop it.")
        return coding

    @cached_property
    def sizes(self) -> Integers:
        """How many columns each variable has."""
        sizes = np.ones(len(self.variables), np.int64)
        if self.answers is not None:
            sizes[self.categorical] = np.bincount(self.answers.question_of_slot, self.shown)
        return sizes

    @cached_property
    def is_level(self) -> NDArray[np.bool_]:
        """Which columns are indicators."""
        return np.repeat(self.categorical, self.sizes)

    @cached_property
    def labels(self) -> pd.Index:
        """A number's name, or ``variable:level``, for each column."""
        if self.answers is None:
            return self.variables
        labels = np.repeat(self.variables.to_flat_index().to_numpy(object), self.sizes)
        labels[self.is_level] = self.answers.labels[self.shown]
        names: pd.Index = pd.Index(labels.tolist(), tupleize_cols=False)
        return names

    def categories(self, rows: Integers | None, used: NDArray[np.bool_]) -> list[Category]:
        """Return the categorical variables on some or all of the fitted ``rows``."""
        if self.answers is None:
            return []
        answers = self.answers if rows is None else self.answers.take(rows)
        return [Category.read(one.name, answers.column(k), used) for k, one in enumerate(answers.questions)]

    def encode_fitted(self, X: Any, whole: pd.DataFrame) -> NumericTable:
        """Return the columns of the fitted data, of which ``whole`` is the frame."""
        if self.answers is None and not self.source.named and whole.columns.equals(self.variables):
            return NumericTable.read(X, NOT_NUMBERS)
        frame = whole if whole.columns.equals(self.variables) else whole[self.variables]
        return self._encode(frame, self.answers)

    def encode(self, X: Any) -> NumericTable:
        """Return the columns of new rows."""
        if self.answers is None:
            return self.source.read(X, self.variables)
        X = self.source.framed(X)
        frame = self.source.take(frame_of(X), hasattr(X, "columns"), self.variables)
        return self._encode(frame, Responses.read(frame.iloc[:, self.categorical]))

    def require_complete(self, table: NumericTable, weights: Floats | None = None) -> None:
        """Name the first missing answer by its variable, and not by one of its indicators."""
        vectors = table.vectors() if self.answers is not None else []
        for place in np.flatnonzero(self.categorical).tolist():
            first = vectors[self.sizes[:place].sum()]
            alone = NumericTable((first,), table.rows, self.variables[[place]], table.named)
            alone.require_finite(weights, IMPUTE_OR_DROP)

    def _encode(self, frame: pd.DataFrame, answers: Responses | None) -> NumericTable:
        if answers is None:
            return _read_numbers(frame)
        numbers = [] if self.categorical.all() else _read_numbers(frame.iloc[:, ~self.categorical]).vectors()
        parts = iter(numbers), iter(self._indicators(answers))
        arrays = tuple(next(parts[kind]) for kind in self.categorical.tolist())
        return NumericTable(arrays, frame.index, self.labels, self.source.named)

    def _indicators(self, answers: Responses) -> list[NDArray[np.float32]]:
        """Give each question a block of 0 and 1, with NaN for a missing answer."""
        assert self.answers is not None
        rows, levels = len(answers.rows), int(self.is_level.sum())
        require_memory(
            4 * rows * levels + 32 * min(rows, levels) * levels,  # With their products, which come next.
            f"The indicators of {levels:,} categories",
            "Merge rare ones with inercia.recode.",
        )
        slots, blocks = answers.slots_in(self.answers), []
        for place, codes in enumerate(answers.codes):
            own = answers.question_of_slot == place
            columns = np.flatnonzero(self.shown & (self.answers.question_of_slot == place))
            by_code = (slots[own, None] == columns).astype(np.float32)
            by_code[answers.is_missing[own]] = np.nan
            blocks.append(by_code.take(codes, axis=0))
        return blocks


def _read_numbers(frame: pd.DataFrame) -> NumericTable:
    if frame.shape[1] > len(frame) and all(map(is_plain, set(frame.dtypes))):
        # Taking thousands of short columns one by one would cost more than analysing them.
        return NumericTable((frame.to_numpy(np.float64),), frame.index, frame.columns, True)
    return NumericTable.read(frame, NOT_NUMBERS)
