"""Turns the frames of other libraries into pandas', without making a Python object of each cell."""

import sys
from collections.abc import Hashable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.internals import create_dataframe_from_blocks

from inercia.kernels._texts import number_short_texts

from ._levels import places_among

_CHEAP_TO_COPY = 1 << 16
_AS_MATRICES: Any = np.ndarray, pd.arrays.DatetimeArray, pd.arrays.TimedeltaArray, pd.arrays.PeriodArray


def is_polars(data: object) -> bool:
    """Tell a Polars frame, without importing Polars."""
    return "polars" in sys.modules and isinstance(data, sys.modules["polars"].DataFrame)


def as_pandas(data: Any, *, texts_are_levels: bool = False) -> pd.DataFrame:
    """Convert a frame that is not pandas' own. Large columns of numbers are shared with it.

    With ``texts_are_levels``, text may become a category where that is quicker.
    """
    if not is_polars(data):
        return _through_narwhals(data)
    polars = sys.modules["polars"]
    if 0 < data.height * data.width <= _CHEAP_TO_COPY and set(map(type, data.dtypes)) == {polars.Float64}:
        return of_matrix(data.to_numpy(), pd.RangeIndex(data.height), _index(*data.columns))
    return side_by_side(
        [_values(column, polars, texts_are_levels) for column in data.get_columns()],
        pd.RangeIndex(data.height),
        _index(*data.columns),
    )


def plain_columns(data: Any) -> tuple[list[Any], pd.Index, pd.Index] | None:
    """Return the vectors, rows and labels of a Polars frame of nothing but common numbers, with no gaps.

    A pandas frame in between would cost more than most passes over them.
    """
    if not is_polars(data) or data.is_empty():
        return None
    polars, columns = sys.modules["polars"], data.get_columns()
    common = {polars.Float64, polars.Float32, polars.Int64, polars.Int32}
    if not common.issuperset(map(type, data.dtypes)) or any(column.has_nulls() for column in columns):
        return None
    return [column.to_numpy() for column in columns], pd.RangeIndex(data.height), _index(*data.columns)


def of_matrix(values: Any, rows: pd.Index, labels: pd.Index) -> pd.DataFrame:
    """Label a matrix without a copy. The usual constructor would take a fifth of a small fit."""
    blocks = [(values.T, np.arange(len(labels)))] if len(labels) else []
    frame: pd.DataFrame = create_dataframe_from_blocks(blocks, rows.view(), labels.view())
    return frame


def side_by_side(columns: list[Any], rows: pd.Index, labels: pd.Index) -> pd.DataFrame:
    """Make a frame of vectors and pandas arrays without a copy, in a tenth of the constructor's time."""
    places = np.arange(len(columns))[:, None]
    # pandas holds NumPy's own types, and its dates and durations, as matrices.
    shaped = (one[None] if isinstance(one, _AS_MATRICES) else one for one in columns)
    blocks = list(zip(shaped, places, strict=True))
    frame: pd.DataFrame = create_dataframe_from_blocks(blocks, rows.view(), labels.view())
    return frame


def own_values(column: "pd.Series[Any]") -> Any:
    """Copy a column's cells in the form that `side_by_side` takes."""
    plain = isinstance(column.dtype, np.dtype) and column.dtype.kind not in "mM"
    return column.to_numpy(copy=True) if plain else column.array.copy()


def object_index(labels: Sequence[Hashable]) -> pd.Index:
    """Index labels as they are, which is several times quicker than letting pandas infer their type."""
    return _objects(*labels).view()


@lru_cache(16, typed=True)
def _objects(*labels: Hashable) -> pd.Index:
    index: pd.Index = pd.Index(np.fromiter(labels, object, len(labels)), dtype=object, copy=False)
    return index


@lru_cache(64)
def _index(*names: str) -> pd.Index:
    return pd.Index(names)


@lru_cache(256)
def categories_of(*levels: str, ordered: bool) -> pd.CategoricalDtype:
    """Return the type of these levels. Making it again would take longer than coding a short column."""
    return pd.CategoricalDtype(pd.Index(levels, dtype="str"), ordered)


def _through_narwhals(data: Any) -> pd.DataFrame:
    import narwhals.stable.v2 as narwhals

    frame = narwhals.from_native(data)
    if isinstance(frame, narwhals.LazyFrame):
        raise ValueError(
            "This frame is lazy, and its rows are needed. Call its collect() or compute() first."
        )
    columns = {}
    for one in frame.iter_columns():
        if one.dtype == narwhals.Categorical and one.null_count():
            # PyArrow's own conversion fills the gaps of a dictionary with one of its levels.
            values: Any = np.full(len(one), None)
            values[~one.is_null().to_numpy()] = one.drop_nulls().to_numpy()
        else:
            values = _plain_values(one)
        if narwhals.is_ordered_categorical(one):
            values = pd.Categorical(values, one.cat.get_categories().to_list(), ordered=True)
        columns[one.name] = values
    return pd.DataFrame(columns)


def _values(column: Any, polars: Any, texts_are_levels: bool) -> Any:
    dtype = column.dtype
    if isinstance(dtype, polars.Enum | polars.Categorical):
        return _categorical(column, isinstance(dtype, polars.Enum))
    if isinstance(dtype, polars.String) and pd.StringDtype().storage == "pyarrow":
        if texts_are_levels and (
            found := number_short_texts(column.to_arrow(compat_level=polars.CompatLevel.newest()))
        ):
            return pd.Categorical.from_codes(
                found[0], dtype=categories_of(*found[1], ordered=False), validate=False
            )
        return pd.array(column.to_arrow(), dtype="str")
    values = _plain_values(column)
    return (
        values
        if values.ndim == 1 and values.dtype.kind in "biuf"
        else own_values(pd.Series(values, copy=False))
    )


def _plain_values(column: Any) -> Any:
    """Beside a gap NumPy would round long integers, such as codes, to floats, and it has none of 128 bits."""
    if column.dtype.is_integer() and (
        str(column.dtype).endswith("128")
        or (column.null_count() and max(column.max() or 0, -(column.min() or 0)) > 2**53)
    ):
        return np.array(column.to_list(), object)
    return column.to_numpy()


def _categorical(column: Any, ordered: bool) -> pd.Categorical:
    """Give an Enum its declared levels. Categoricals share theirs, so each gets its own, sorted."""
    own = column.to_physical()
    places = (own.cast(int).fill_null(-1) if own.has_nulls() else own).to_numpy().astype(np.intp)
    if ordered:
        levels, codes = column.dtype.categories.to_list(), places
    else:
        some_row = np.full(places.max(initial=-1) + 2, -1)
        some_row[places] = np.arange(len(places))
        used = np.flatnonzero(some_row[:-1] >= 0)
        texts = column.gather(some_row[used]).to_list()
        levels, numbers = sorted(texts), np.full(len(some_row), -1, np.min_scalar_type(-len(texts) - 2))
        numbers[used] = places_among(levels, texts)
        codes = numbers.take(places)
    return pd.Categorical.from_codes(codes, dtype=categories_of(*levels, ordered=ordered), validate=False)
