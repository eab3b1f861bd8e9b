"""Numeric variables with their labels, read from an array or any frame without a copy."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inercia import kernels
from inercia._errors import listing, nearest, quote
from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._moments import Arrays, as_arrays
from inercia.kernels._sparse import is_sparse

from ._inputs import describe
from ._variables import as_frame

DROP_OR_FILL = "Drop that row, or fill the value in."
_LARGEST = 1e100  # Sums of squares must not overflow.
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
            frame = as_frame(X)
            if frame.size <= _CHEAP_TO_COPY and all(map(_is_plain, frame.dtypes.tolist())):
                return cls((frame.to_numpy(np.float64),), frame.index, frame.columns, True)
            arrays = tuple(_numbers(column, remedy) for _, column in frame.items())
            return cls(as_arrays(arrays), frame.index, frame.columns, True)
        array = _matrix(X)
        rows, columns = map(pd.RangeIndex, array.shape)
        if array.dtype.kind not in "biuf":
            array = np.column_stack([_numbers(column, remedy) for _, column in pd.DataFrame(array).items()])
        return cls(as_arrays(array), rows, columns, False)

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
        if not np.abs(found.matrices).max() < (_LARGEST if triangular else _LARGEST**2):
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

    def require_finite(self, weights: Floats | None = None, remedy: str = DROP_OR_FILL) -> None:
        """Name the first missing, infinite or huge value in a row of positive weight."""
        for label, values in zip(self.columns, self.vectors(), strict=True):
            bad = ~(np.abs(values, dtype=np.float64) < _LARGEST)
            if weights is not None:
                bad &= weights > 0
            if bad.any():
                value, place = (
                    values[bad.argmax()],
                    f"row {quote(self.rows[bad.argmax()])}, column {quote(label)}",
                )
                fault = f"{value:g}, past the limit of 1e100" if np.isfinite(value) else describe(value)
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
        """Return the ``wanted`` columns of new rows, or all: by label from a frame, else by position."""
        labels = self.labels if wanted is None else pd.Index(list(wanted))
        X = X.to_frame().T.infer_objects() if isinstance(X, pd.Series) else X
        if self.named and hasattr(X, "columns"):
            frame = as_frame(X)
            for label in labels[~labels.isin(frame.columns)]:
                raise ValueError(
                    f"The column {listing(labels[~labels.isin(frame.columns)])} is missing. The nearest to "
                    f"{quote(label)} is {nearest(label, frame.columns)}. Add it, or rename that one."
                )
            return NumericTable.read(frame if frame.columns.equals(labels) else frame[labels])
        table = NumericTable.read(X)
        if table.shape[1] == len(self.labels):
            table = table.select(self.labels.get_indexer(labels).tolist())
        elif table.shape[1] != len(labels):
            raise ValueError(
                f"X has {table.shape[1]} features, but {self.owner} is expecting {len(self.labels)} features "
                "as input. Give the columns of the fit, in the same order."
            )
        return NumericTable(table.arrays, table.rows, labels, table.named)


def _is_plain(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def _matrix(X: Any) -> NDArray[Any]:
    """Refuse what is not a matrix, in the words that scikit-learn's users know."""
    if is_sparse(X):
        raise ValueError("This method does not take sparse matrices. Pass X.toarray().")
    array = np.ma.filled(X.astype(float), np.nan) if np.ma.isMaskedArray(X) else np.asarray(X)
    if array.ndim != 2:
        raise ValueError(
            f"X must have rows and columns, but has shape {array.shape}. Reshape your data, with "
            "X.reshape(-1, 1) for one variable or X.reshape(1, -1) for one row."
        )
    if not array.size:
        noun = "feature" if len(array) else "sample"
        raise ValueError(f"X has 0 {noun}(s) (shape={array.shape}) while a minimum of 1 is required.")
    return array


def _numbers(column: "pd.Series[Any]", remedy: str) -> NDArray[Any]:
    if _is_plain(column.dtype):
        return column.to_numpy()
    name = quote(column.name)
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: column {name} must hold real numbers.")
    if column.dtype == object:
        for row, text in column[column.map(lambda cell: isinstance(cell, str))][:1].items():
            raise ValueError(f"Column {name} holds text, such as {quote(text)} in row {quote(row)}. {remedy}")
    elif column.dtype.kind not in "biuf":
        raise ValueError(f"Column {name} holds {column.dtype} values, not numbers. {remedy}")
    try:
        return column.to_numpy(np.float64, na_value=np.nan)
    except TypeError as error:
        raise NotNumbersError(f"Column {name} does not hold numbers: {error}. {remedy}") from None


class NotNumbersError(ValueError, TypeError):
    """Bad input is a ValueError here, and objects among numbers are a TypeError in scikit-learn."""
