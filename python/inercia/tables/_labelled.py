"""A matrix of numbers with its labels, from any kind of frame or array."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from inercia._errors import CellTypeError, nearest, quote, repeats
from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._sparse import is_sparse

from ._frames import as_pandas, plain_columns
from ._inputs import as_matrix

Side: TypeAlias = Literal["rows", "columns"]
Labels: TypeAlias = Iterable[Hashable] | Hashable
SIDES: tuple[Side, Side] = ("rows", "columns")
NO_LINES: Integers = np.empty(0, np.int64)


@dataclass
class Labelled:
    """Numbers with a label for each row and column. Without ``named``, the labels are positions."""

    values: Floats
    rows: pd.Index
    columns: pd.Index
    named: bool

    def transposed(self) -> Self:
        """Swap rows and columns."""
        return type(self)(self.values.T, self.columns, self.rows, self.named)

    def facing(self, side: Side) -> Self:
        """Turn the matrix so that ``side`` is in its rows, for code that serves both sides."""
        return self if side == "rows" else self.transposed()

    def labels(self, side: Side) -> pd.Index:
        """Return the labels of one side."""
        return self.rows if side == "rows" else self.columns

    def take(self, rows: Integers, columns: Integers) -> Self:
        """Keep these positions."""
        return type(self)(
            self.values[np.ix_(rows, columns)], self.rows[rows], self.columns[columns], self.named
        )

    def frame(self, values: Floats | None = None) -> pd.DataFrame:
        """Label a copy of the numbers, or other ``values`` of their shape."""
        return pd.DataFrame(
            self.values if values is None else values, self.rows.view(), self.columns.view(), copy=True
        )

    def dense(self) -> "Labelled":
        """Return the table with all its cells."""
        return self

    def blank(self, rows: Integers, columns: Integers) -> None:
        """Set the cells where these lines meet to zero, where they are missing or negative."""
        corner = np.ix_(rows, columns)
        self.values[corner] = np.fmax(self.values[corner], 0)

    def cell(self, row: int, column: int) -> str:
        """Name a cell in a message."""
        return f"The cell in row {quote(self.rows[row])}, column {quote(self.columns[column])}"


def as_labelled(data: Any, *, copy: bool = True) -> Labelled:
    """Read a frame or an array. In a frame with no index, a first column of text labels the rows."""
    if isinstance(data, pd.DataFrame):
        return _from_pandas(data, copy)
    if hasattr(data, "counts_are_independent"):  # A crosstab, given to a method that resamples no people.
        if not data.counts_are_independent:
            raise ValueError(
                "This crosstab has weights, a survey design, or people counted twice, which this method "
                "cannot allow for. For a map alone pass its .table, whose inference would not be valid."
            )
        return _from_pandas(data.table, copy)
    if plain := plain_columns(data):
        return _from_cells(np.array(plain[0], np.float64).T, *plain[1:], True, copy)
    if hasattr(data, "columns"):
        return _from_pandas(_with_row_labels(data), copy)
    if is_sparse(data):
        raise ValueError("This needs a dense table, such as X.toarray(), not a sparse one.")
    array = as_matrix(data, allow_empty=True)
    return _from_cells(array, pd.RangeIndex(array.shape[0]), pd.RangeIndex(array.shape[1]), False, copy)


def _with_row_labels(data: Any) -> pd.DataFrame:
    frame = as_pandas(data)
    if frame.shape[1] and isinstance(frame.dtypes.iloc[0], pd.StringDtype | pd.CategoricalDtype):
        return frame.iloc[:, 1:].set_axis(pd.Index(frame.iloc[:, 0].astype("str")))
    return frame


def require_unique_labels(frame: pd.DataFrame) -> None:
    """Refuse a label that two rows or two columns have."""
    for noun, labels in (("row", frame.index), ("column", frame.columns)):
        if repeated := repeats(labels):
            raise ValueError(f"More than one {noun} is labelled {repeated}. Rename them, or add them up.")


def _from_pandas(frame: pd.DataFrame, copy: bool) -> Labelled:
    require_unique_labels(frame)
    return _from_cells(frame.to_numpy(), frame.index, frame.columns, True, copy)


def _from_cells(
    cells: np.ndarray[Any, Any], rows: pd.Index, columns: pd.Index, named: bool, copy: bool
) -> Labelled:
    if cells.dtype.kind in "biuf":
        # With the short side contiguous, the solver's vectors are short whatever the input's layout.
        order: Literal["C", "F"] = "C" if len(rows) >= len(columns) else "F"
        return Labelled(cells.astype(np.float64, order if copy else "K", copy=copy), rows, columns, named)
    if cells.dtype.kind not in "OUT":
        raise ValueError(f"A table must hold real numbers, not {cells.dtype}.")
    table = Labelled(np.empty(cells.shape), rows, columns, named)
    missing = pd.isna(cells)
    try:
        table.values[:] = np.where(missing, np.nan, cells.astype(object))
    except (TypeError, ValueError) as error:
        row, column = next(at for at in np.argwhere(~missing) if not _is_number(cells[tuple(at)]))
        remedy = (
            "Correct it, or make that column the index if it holds the row labels"
            if column == 0
            else "Correct it"
        )
        cause = f" ({error})" if isinstance(error, TypeError) else ""
        raise CellTypeError(
            f"{table.cell(row, column)} is {quote(cells[row, column])}, not a number{cause}. {remedy}."
        ) from None
    return table


def _is_number(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True


def positions(wanted: Labels | None, known: pd.Index, option: str) -> Integers:
    """Find the labels that an option lists, in its order and once each."""
    if wanted is None:
        return NO_LINES
    labels = (
        list(dict.fromkeys(wanted))
        if isinstance(wanted, Iterable) and not isinstance(wanted, str)
        else [wanted]
    )
    if not labels:
        return NO_LINES
    place = dict(zip(reversed(known.tolist()), range(len(known) - 1, -1, -1), strict=True))
    for label in labels:
        if label not in place or (isinstance(label, bool | np.bool_) and known.dtype != bool):
            raise ValueError(
                f"{option} names {quote(label)}, which is not a label. "
                f"The nearest is {nearest(label, known)}."
            )
    return np.array([place[label] for label in labels], np.int64)
