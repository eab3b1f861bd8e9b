"""Reads arrays and frames, and keeps their labels for messages."""

import math
import sys
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inercia._errors import CellTypeError, listing, nearest, quote
from inercia.kernels._arguments import Floats, Integers, as_floats
from inercia.kernels._sparse import is_sparse

Weights: TypeAlias = ArrayLike | Mapping[Any, float]
ODD_CELL = "Each cell of this argument must be a string or a number, with one kind to a column."


@dataclass(slots=True)
class LineNames:
    """The names of rows and columns: a frame's own, or else positions."""

    rows: Any
    columns: Any

    def cell(self, row: int, column: int) -> str:
        """Write where a cell is."""
        return f"row {quote(self.rows[row])}, column {quote(self.columns[column])}"


def is_series(values: object) -> bool:
    """Say whether this is one column of a pandas or Polars frame, without importing either."""
    return any(
        name in sys.modules and isinstance(values, sys.modules[name].Series) for name in ("pandas", "polars")
    )


def is_plain(dtype: object) -> bool:
    """Tell NumPy's real numbers and truth values from pandas' own types, and from text."""
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def read_numbers(X: Any, *, allow_categories: bool = False) -> tuple[Floats, LineNames]:
    """Return a vector or a matrix, with NaN for what is missing. Categories become arbitrary numbers."""
    if type(X) is not np.ndarray or X.dtype.kind not in "biuf":
        X = X if hasattr(X, "columns") else as_array(X)
        if hasattr(X, "columns") or (X.ndim == 2 and X.dtype.kind not in "biuf"):
            frame, labels = read_frame(X)
            if all(map(is_plain, frame.dtypes.tolist())):
                return frame.to_numpy(np.float64), labels
            values = np.empty(frame.shape)
            for k, (label, column) in enumerate(frame.items()):
                values[:, k] = _as_numbers(column, label, allow_categories)
            return values, labels
    if X.ndim not in (1, 2):
        raise ValueError(f"X must be a matrix, or a vector of condensed distances, but has shape {X.shape}.")
    floats = X if X.dtype == np.float64 else as_floats("X", X, X.ndim)
    return floats, LineNames(range(len(X)), range(X.shape[-1]))


def read_categories(X: Any) -> tuple[Integers, LineNames]:
    """Number the categories of each column from 0, in order of first appearance."""
    frame, labels = read_frame(X if hasattr(X, "columns") else as_array(X))
    require_shape(*frame.shape)
    codes = np.column_stack([column.array.factorize()[0] for _, column in frame.items()]).astype(
        np.int64, copy=False
    )
    if (missing := first_where(codes < 0)) is not None:
        raise ValueError(
            f"The value at {labels.cell(*missing)} is missing. Drop that row, or make 'missing' a category."
        )
    return codes, labels


def read_weights(name: str, weights: Weights, labels: Any, kind: str) -> Floats:
    """Return one weight for each label. A mapping, or a pandas Series with labels, is matched by label."""
    given: Any = weights
    if is_series(given) and hasattr(given, "index") and not isinstance(labels, range):
        index = given.index
        if not index.equals(labels) and (index.isin(labels).all() or list(index) != list(range(len(index)))):
            if not index.is_unique:
                raise ValueError(f"{name} repeats labels. Pass {name}.to_numpy() to match by position.")
            given = given.to_dict()
    if isinstance(given, Mapping):
        given = _in_order_of(labels, given, name, kind)
    values = as_floats(name, as_array(given), 1)
    if len(values) != len(labels):
        raise ValueError(
            f"{name} has {len(values):,} entries for {len(labels):,} {kind}s. Give one for each."
        )
    if (bad := first_where(~(values >= 0) | np.isinf(values))) is not None:
        raise ValueError(
            f"{name} is {fault_of(values[bad])} for {kind} {quote(labels[bad[0]])}. "
            f"Use a finite weight of at least 0; a {kind} of weight 0 has no influence."
        )
    if not values.any():
        raise ValueError(f"{name} is zero for every {kind}. Give at least one a positive weight.")
    return values


def require_shape(rows: int, columns: int) -> None:
    """Refuse data that are too small to have a tree."""
    if rows < 2 or columns < 1:
        raise too_small("Clustering needs at least 2 rows and 1 column", (rows, columns), (2, 1))


# The refusals from here to `wrong_width` use the words that scikit-learn's users and checks know.


def as_matrix(X: Any, *, allow_empty: bool = False) -> NDArray[Any]:
    """Return a dense array with rows and columns, and none of them complex."""
    array = X if type(X) is np.ndarray else as_array(X)
    if array.ndim != 2:
        raise ValueError(
            f"X must have rows and columns, but has shape {array.shape}. Reshape your data, with "
            "X.reshape(-1, 1) for one variable or X.reshape(1, -1) for one row."
        )
    if not (array.size or allow_empty):
        raise too_small("The data are empty", (len(array), array.shape[1]), (1, 1))
    if array.dtype.kind == "c":
        raise complex_cells("X")
    return array


def too_small(need: str, shape: tuple[int, int], least: tuple[int, int]) -> ValueError:
    """Return the refusal of too few rows, or else of too few columns."""
    side = int(shape[0] >= least[0])
    return ValueError(
        f"{need}: there are {shape[side]} {('sample', 'feature')[side]}(s) (shape={shape}) while a minimum "
        f"of {least[side]} is required."
    )


def complex_cells(place: str) -> ValueError:
    """Return the refusal of complex numbers."""
    return ValueError(f"Complex data not supported: {place} must hold real numbers.")


def wrong_width(given: int, fitted: int, owner: str) -> ValueError:
    """Return the refusal of new rows that have no labels, and not as many columns as the fit."""
    return ValueError(
        f"X has {given} features, but {owner} is expecting {fitted} features as input. "
        "Give the columns of the fit, in the same order."
    )


def first_where(faults: NDArray[np.bool_]) -> tuple[int, ...] | None:
    """Return the index of the first true entry, if there is one."""
    return tuple(map(int, np.unravel_index(faults.argmax(), faults.shape))) if faults.any() else None


def fault_of(value: float) -> str:
    """Say what is wrong with a number that should be finite, or should not be negative."""
    return (
        "missing (NaN)" if math.isnan(value) else "infinite" if math.isinf(value) else f"negative ({value:g})"
    )


def as_array(values: Any) -> NDArray[Any]:
    """Return a dense array, in which a masked value is missing."""
    if is_sparse(values):
        raise ValueError("This method does not take sparse matrices. Pass X.toarray().")
    if isinstance(values, np.ma.MaskedArray):
        return np.where(values.mask, np.nan if values.dtype.kind in "biuf" else None, values.data)  # type: ignore[arg-type]
    arrow = sys.modules.get("pyarrow")
    if arrow and isinstance(values, arrow.ChunkedArray) and arrow.types.is_dictionary(values.type):
        values = values.cast(values.type.value_type)  # Or its gaps would be filled with one of its levels.
    array = np.asarray(values)
    # NumPy turns a list that mixes text and numbers into text, where a NaN would pass for a category.
    return np.asarray(values, dtype=object) if array.dtype.kind in "SU" else array


def read_frame(X: Any) -> tuple[Any, LineNames]:
    """Turn any frame or a matrix into a frame of pandas, which may share its memory."""
    import pandas as pd

    if isinstance(X, pd.DataFrame):
        return X, LineNames(X.index, X.columns)
    if isinstance(X, np.ndarray):
        return pd.DataFrame(as_matrix(X, allow_empty=True), copy=False), LineNames(*map(range, X.shape))
    from ._frames import as_pandas

    frame = as_pandas(X)
    return frame, LineNames(range(len(frame)), frame.columns)


def _as_numbers(column: Any, label: Hashable, allow_categories: bool) -> Any:
    if allow_categories and column.dtype.kind not in "biuf":
        codes = column.factorize()[0]
        return np.where(codes < 0, np.nan, codes)
    if column.dtype == object:
        column = column.convert_dtypes()
    if column.dtype.kind not in "biuf" and not column.isna().all():
        raise CellTypeError(
            f"Column {quote(label)} holds {column.dtype} values, not real numbers. Drop it or convert it. "
            + (
                ODD_CELL
                if column.dtype == object
                else "For categories, use metric='hamming' or inercia.categorical_ward."
            )
        )
    return column.to_numpy(dtype=np.float64, na_value=np.nan)


def _in_order_of(
    labels: Collection[Hashable], weights: Mapping[Any, float], name: str, kind: str
) -> list[float]:
    known = set(labels)
    for label in weights:
        if label not in known:
            raise ValueError(
                f"{name} names {quote(label)}, which is not a {kind}. Did you mean {nearest(label, labels)}?"
            )
    if absent := [label for label in labels if label not in weights]:
        raise ValueError(f"{name} lacks {listing(absent)}. Give a weight for every {kind}.")
    return [weights[label] for label in labels]


def is_labelled(X: Any) -> bool:
    """Tell a frame or a series from an array."""
    return hasattr(X, "columns") or is_series(X)
