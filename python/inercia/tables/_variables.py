"""Reads the variables to describe, numbers and categories, in the order of the rows that were fitted."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from inercia._errors import listing, quote, repeats
from inercia.kernels._arguments import Floats, Integers

from ._inputs import as_array, as_matrix, first_where, is_labelled, is_series, read_frame
from ._labelled import Labels, positions
from ._levels import factorize, without_unused

NUMBERS_AS_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal")


@dataclass(frozen=True, eq=False)
class Number:
    """A numeric variable, with NaN for what is missing."""

    name: Hashable
    values: Floats

    @cached_property
    def missing(self) -> np.typing.NDArray[np.bool_]:
        """Which rows have no value."""
        return np.isnan(self.values)

    @property
    def features(self) -> list[Hashable]:
        """The names of its lines in a description."""
        return [self.name]


@dataclass(frozen=True, eq=False)
class Category:
    """A categorical variable: the levels that occur, and each row's code, which is 0 if ``missing``."""

    name: Hashable
    codes: Integers
    levels: pd.Index
    missing: np.typing.NDArray[np.bool_]
    ordered: bool = False

    @classmethod
    def read(cls, name: Hashable, column: "pd.Series[Any]", used: np.typing.NDArray[np.bool_]) -> Self:
        """Code a column. Rows that are not ``used`` count as missing, and add no level."""
        try:
            codes, levels = factorize(column)
        except TypeError:
            raise ValueError(
                f"Column {quote(name)} holds values that cannot be categories. Make it text, or drop it."
            ) from None
        if not used.all():
            codes, levels = without_unused(np.where(used, codes, -1), levels)
        return cls(
            name,
            np.maximum(codes, 0).astype(np.int64),
            pd.Index(levels),
            codes < 0,
            is_ordered(column),
        )

    @cached_property
    def features(self) -> list[Hashable]:
        """The names of its lines in a description."""
        return [f"{self.name}:{level}" for level in self.levels.tolist()]


def is_ordered(column: "pd.Series[Any]") -> bool:
    """Tell whether the levels of a column have an order of their own: a declared one, or that of numbers."""
    return bool(getattr(column.dtype, "ordered", column.dtype.kind in "iuf"))


def as_frame(data: Any) -> pd.DataFrame:
    """Take a frame of any kind, a single column or an array."""
    if is_series(data):
        data = data.to_frame()
    if not isinstance(data, pd.DataFrame):
        table = data if hasattr(data, "columns") else as_array(data)
        data, _ = read_frame(table[:, None] if isinstance(table, np.ndarray) and table.ndim == 1 else table)
    frame: pd.DataFrame = data
    if repeated := repeats(frame.columns):
        raise ValueError(f"More than one column is labelled {repeated}. Rename them.")
    if frame.empty:
        raise ValueError(
            f"The data are empty, with shape {frame.shape}. Give at least one row and one column."
        )
    return frame


def as_rows(X: Any) -> pd.DataFrame:
    """Take the ``X`` of an estimator, for which a bare vector could be a row or a column, and is refused."""
    return as_frame(X if is_labelled(X) else as_matrix(X))


def in_order_of(rows: pd.Index, data: Any, *, labelled: bool = True, name: str = "data") -> pd.DataFrame:
    """Match rows by label, or by position if the data have no labels or ``rows`` are not ``labelled``.

    Outside pandas, a first column that holds all of ``rows`` gives the labels.
    """
    frame, has_index = as_frame(data), isinstance(data, pd.DataFrame | pd.Series)
    if not has_index and rows.nlevels == 1 and rows.dtype.kind == "O" and rows.isin(frame.iloc[:, 0]).all():
        frame, has_index = as_frame(frame.set_index(frame.columns[0])), True
    if frame.index.equals(rows):
        return frame
    positional = pd.RangeIndex(len(rows))
    labelled = labelled or not rows.equals(positional)
    if len(frame) == len(rows) and not (labelled and has_index):
        return frame.set_axis(rows)
    need = f"It needs one for each of the {len(rows):,} that were analysed."
    if not labelled or not has_index or not frame.index.is_unique:
        raise ValueError(f"{name} has {len(frame):,} rows, which cannot be matched by label. {need}")
    order = frame.index.get_indexer(rows)
    if (order >= 0).all():
        return frame.iloc[order]
    if len(frame) == len(rows) and (frame.index.equals(positional) or rows.equals(positional)):
        return frame.set_axis(rows)
    raise ValueError(f"{name} lacks the rows {listing(rows[order < 0])}. {need}")


def read_variables(
    frame: pd.DataFrame, categorical: Labels | None, frequencies: Floats
) -> Iterator[Number | Category]:
    """Yield each column. Text, booleans, pandas categories and the ``categorical`` ones are categories."""
    coded, used = set(positions(categorical, frame.columns, "categorical")), frequencies > 0
    for place, (name, given) in enumerate(frame.items()):
        column = inferred(given)
        if place not in coded and column.dtype.kind in "cmM":
            raise ValueError(
                f"Column {quote(name)} holds {column.dtype} values. Convert it to real numbers or to "
                "categories, or drop it."
            )
        is_number = place not in coded and column.dtype.kind in "iuf"
        variable = read_number(name, column) if is_number else Category.read(name, column, used)
        observed = used & ~variable.missing
        if not observed.any():
            raise ValueError(f"Column {quote(name)} has no values. Drop it.")
        if isinstance(variable, Category) and 2 < len(variable.levels) == np.count_nonzero(
            observed
        ) == frequencies.sum(where=observed):
            raise ValueError(
                f"Column {quote(name)} has a different value in every row, like an identifier. "
                "Drop it, or make it the index."
            )
        yield variable


def inferred(given: "pd.Series[Any]") -> "pd.Series[Any]":
    """Give a column of Python objects the type of its values."""
    column = given.infer_objects() if given.dtype == object else given
    if column.dtype == object and pd.api.types.infer_dtype(column) in NUMBERS_AS_OBJECTS:
        return pd.to_numeric(column)
    return column


def read_number(name: Hashable, column: "pd.Series[Any]") -> Number:
    """Read a numeric column, refusing values that are infinite or nearly so."""
    values = np.ascontiguousarray(column.to_numpy(np.float64, na_value=np.nan))
    largest = max(np.fmax.reduce(values, initial=0), -np.fmin.reduce(values, initial=0))
    if largest > 1e290 and (bad := first_where(np.abs(values) > 1e290)):
        raise ValueError(
            f"The value at row {quote(column.index[bad[0]])}, column {quote(name)} is {values[bad]:g}. "
            "Correct it, or mark it as missing with NaN."
        )
    return Number(name, values)
