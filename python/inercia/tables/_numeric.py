"""Numeric variables with their labels, read from an array or any frame without a copy."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inercia import kernels
from inercia._errors import CellTypeError, listing, nearest, quote
from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._moments import Arrays, as_arrays, largest_scores

from ._frames import is_polars, object_index, plain_columns
from ._inputs import as_matrix, complex_cells, fault_of, is_plain, is_series, wrong_width
from ._variables import as_frame

DROP_OR_FILL = "Drop that row, or fill the value in."
LARGEST = 1e100  # Sums of squares must not overflow.
_CHEAP_TO_COPY = 1 << 16


@dataclass(frozen=True, eq=False)
class NumericTable:
    """Columns that may share the user's memory, so a fit must copy what it keeps of them.

    Attributes
    ----------
    arrays : tuple of arrays
        Matrices and vectors side by side, as `kernels.moments` takes them. NaN is missing.
    rows, columns : pandas.Index
    named : bool
        Whether the labels are a frame's, and not positions.
    """

    arrays: Arrays
    rows: pd.Index
    columns: pd.Index
    named: bool

    @classmethod
    def read(cls, X: Any, remedy: str = "Drop it, or convert it.") -> Self:
        """Take numbers and truth values. ``remedy`` is for a column of anything else."""
        if hasattr(X, "columns"):
            if (table := cls.of_plain_columns(X)) is not None:
                return table
            frame = as_frame(X)
            if frame.size <= _CHEAP_TO_COPY and all(map(is_plain, frame.dtypes.tolist())):
                return cls((frame.to_numpy(np.float64),), frame.index, frame.columns, True)
            arrays = tuple(_numbers(column, remedy) for _, column in frame.items())
            return cls(as_arrays(arrays), frame.index, frame.columns, True)
        array = as_matrix(X)
        rows, columns = map(pd.RangeIndex, array.shape)
        if array.dtype.kind not in "biuf":
            array = np.column_stack([_numbers(column, remedy) for _, column in pd.DataFrame(array).items()])
        return cls(as_arrays(array), rows, columns, False)

    @classmethod
    def of_plain_columns(cls, X: Any) -> Self | None:
        """As `read`, for a long Polars frame that needs no conversion; or else None."""
        if not is_polars(X) or X.height * X.width <= _CHEAP_TO_COPY or (plain := plain_columns(X)) is None:
            return None
        return cls(as_arrays(tuple(plain[0])), *plain[1:], True)

    @classmethod
    def of_column(cls, column: "pd.Series[Any]", remedy: str = "Drop it, or convert it.") -> Self:
        """As `read`, for one column of a frame."""
        return cls(as_arrays((_numbers(column, remedy),)), column.index, object_index([column.name]), True)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and columns."""
        return len(self.rows), len(self.columns)

    def vectors(self) -> list[NDArray[Any]]:
        """Return a view of each column."""
        return [column for part in self.arrays for column in ([part] if part.ndim == 1 else part.T)]

    def select(self, positions: Iterable[int]) -> Self:
        """Keep these columns, in this order."""
        kept = list(positions)
        if kept == list(range(len(self.columns))):
            return self
        vectors = self.vectors()
        return type(self)(tuple(vectors[k] for k in kept), self.rows, self.columns[kept], self.named)

    def take(self, rows: Integers | slice) -> Self:
        """Keep these rows."""
        return type(self)(
            tuple(part[rows] for part in self.arrays), self.rows[rows], self.columns, self.named
        )

    def beside(self, other: "NumericTable") -> Self:
        """Append the columns of a table of the same rows."""
        return type(self)(
            self.arrays + other.arrays, self.rows, self.columns.append(other.columns), self.named
        )

    def copy(self) -> Self:
        """Return a table that shares no memory with the user's."""
        return type(self)(tuple(part.copy("K") for part in self.arrays), self.rows, self.columns, self.named)

    def to_numpy(self) -> Floats:
        """Copy the cells into a C-ordered matrix."""
        parts = [part.reshape(len(part), -1) for part in self.arrays]
        return np.concatenate(parts, axis=1, out=np.empty(self.shape))

    def moments(
        self,
        weights: Floats | None = None,
        groups: Integers | None = None,
        *,
        triangular: bool = False,
        remedy: str = DROP_OR_FILL,
    ) -> kernels.Moments:
        """Return `kernels.moments` or `kernels.triangular_moments`. ``remedy`` is for a missing value."""
        found = (kernels.triangular_moments if triangular else kernels.moments)(self.arrays, weights, groups)
        if not np.abs(found.matrices).max() < (LARGEST if triangular else LARGEST**2):
            self.require_finite(weights, remedy)
        return found

    def project(
        self, centre: Floats, matrix: Floats, metric: Floats | None = None, *, remedy: str = DROP_OR_FILL
    ) -> tuple[Floats, Floats]:
        """Return `kernels.project`. ``remedy`` is for a missing value."""
        scores, squares = kernels.project(self.arrays, centre, matrix, metric)
        # A value that is not finite spoils every result of its row.
        if not np.isfinite(squares if squares.size else scores[:, :1]).all():
            self.require_finite(None, remedy)
        return scores, squares

    def largest_scores(self, centre: Floats, matrix: Floats, offsets: Floats) -> Integers:
        """Return the column in which each row's projection, plus the ``offsets``, is largest."""
        places = largest_scores(self.arrays, centre, matrix, offsets)
        if places.min(initial=0) < 0:
            self.require_finite()
            raise ValueError("A score is too large to represent. Rescale the data.")
        return places

    def require_finite(self, weights: Floats | None = None, remedy: str = DROP_OR_FILL) -> None:
        """Name the first missing, infinite or huge value in a row of positive weight."""
        for label, values in zip(self.columns, self.vectors(), strict=True):
            bad = ~(np.abs(values, dtype=np.float64) < LARGEST)
            if weights is not None:
                bad &= weights > 0
            if bad.any():
                value = values[bad.argmax()]
                place = f"row {quote(self.rows[bad.argmax()])}, column {quote(label)}"
                fault = f"{value:g}, past the limit of 1e100" if np.isfinite(value) else fault_of(value)
                raise ValueError(
                    f"The value at {place} is {fault}. {remedy if np.isnan(value) else 'Correct it.'}"
                )


@dataclass(frozen=True, eq=False)
class FittedColumns:
    """The columns that a fit was given, by which those of new rows are found."""

    labels: pd.Index
    named: bool
    owner: str

    def read(self, X: Any, wanted: Iterable[Hashable] | None = None) -> NumericTable:
        """Return the numbers in the ``wanted`` columns of new rows, or in all, as `take` finds them."""
        X, labels = self.framed(X), self._wanted(wanted)
        if self.named and hasattr(X, "columns"):
            plain = NumericTable.of_plain_columns(X)
            if plain is not None and plain.columns.equals(labels):
                return plain
            return NumericTable.read(self.take(as_frame(X), True, labels))
        table = NumericTable.read(X)
        if not (layout := self._layout(table.shape[1], labels)).equals(labels):
            table = table.select(layout.get_indexer(labels).tolist())
        return NumericTable(table.arrays, table.rows, labels, table.named)

    def framed(self, X: Any) -> Any:
        """Turn a series into a frame: of one row, unless it is the only column that the fit had."""
        if not is_series(X):
            return X
        if len(self.labels) == 1:
            label = self.labels[0]
            if X.name == label or not isinstance(label, str) or label not in getattr(X, "index", ()):
                return X.to_frame()
        return as_frame(X).T.infer_objects()

    def take(
        self, frame: pd.DataFrame, labelled: bool, wanted: Iterable[Hashable] | None = None
    ) -> pd.DataFrame:
        """Return the ``wanted`` columns, or all: by label if both sides have labels, else by position."""
        labels = self._wanted(wanted)
        if not (self.named and labelled):
            frame = frame.set_axis(self._layout(frame.shape[1], labels), axis="columns")
        if frame.columns.equals(labels):
            return frame
        places = frame.columns.get_indexer(labels)
        for label in (absent := labels[places < 0]):
            raise ValueError(
                f"The column {listing(absent)} is missing. The nearest to {quote(label)} is "
                f"{nearest(label, frame.columns)}. Add it, or rename that one."
            )
        return frame.iloc[:, places]

    def _wanted(self, wanted: Iterable[Hashable] | None) -> pd.Index:
        if isinstance(wanted, pd.Index):
            return wanted
        return self.labels if wanted is None else pd.Index(list(wanted))

    def _layout(self, width: int, wanted: pd.Index) -> pd.Index:
        """Label unlabelled columns, which are all those of the fit, or only those wanted."""
        if width not in (len(self.labels), len(wanted)):
            raise wrong_width(width, len(self.labels), self.owner)
        return self.labels if width == len(self.labels) else wanted


def _numbers(column: "pd.Series[Any]", remedy: str) -> NDArray[Any]:
    if is_plain(column.dtype):
        return np.asarray(column.values)
    name = quote(column.name)
    if column.dtype.kind == "c":
        raise complex_cells(f"column {name}")
    if column.dtype == object:
        for row, text in column[column.map(lambda cell: isinstance(cell, str))][:1].items():
            raise ValueError(f"Column {name} holds text, such as {quote(text)} in row {quote(row)}. {remedy}")
    elif column.dtype.kind not in "biuf":
        raise ValueError(f"Column {name} holds {column.dtype} values, not numbers. {remedy}")
    try:
        return column.to_numpy(np.float64, na_value=np.nan)
    except TypeError as error:
        raise CellTypeError(f"Column {name} does not hold numbers: {error}. {remedy}") from None
