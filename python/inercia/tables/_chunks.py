"""Data that come in chunks of rows: an iterator or list of frames, or a Dask DataFrame."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from inercia._errors import listing

from ._variables import as_frame

Summary = TypeVar("Summary")


def is_chunked(data: object) -> bool:
    """Tell chunks from one table."""
    if isinstance(data, list | tuple):
        return bool(data) and hasattr(data[0], "columns")
    return isinstance(data, Iterator) or _is_dask(data)


def reduce_chunks(
    data: Any, summarise: Callable[[pd.DataFrame], Summary], join: Callable[[Summary, Summary], Summary]
) -> Summary:
    """Summarise each chunk that has rows, and join each summary to that of the rows before it.

    An iterator is read once, one chunk at a time, and every chunk gets the first one's order of columns.
    Dask summarises its partitions where they lie, so both functions must be fit to send to its workers.
    """
    whole = (_reduce_partitions if _is_dask(data) else _reduce_in_turn)(data, summarise, join)
    if whole is None:
        raise ValueError("The chunks have no rows. An iterator can be read only once: make it again.")
    return whole


def require_column_labels(**options: Any) -> None:
    """Refuse options such as ``sample_weight`` that give a value for each row, and not a column's label."""
    for option, given in options.items():
        if given is not None and not np.isscalar(given):
            raise ValueError(f"With data in chunks, {option} must be the label of one of their columns.")


def _is_dask(data: object) -> bool:
    dask = sys.modules.get("dask.dataframe")
    return dask is not None and isinstance(data, dask.DataFrame)


def _reduce_in_turn(
    chunks: Any, summarise: Callable[[pd.DataFrame], Summary], join: Callable[[Summary, Summary], Summary]
) -> Summary | None:
    whole, columns = None, None

    def like_the_first(frame: pd.DataFrame) -> Summary:
        nonlocal columns
        columns = frame.columns if columns is None else columns
        if len(odd := columns.symmetric_difference(frame.columns, sort=False)):
            raise ValueError(f"The column {listing(odd)} is not in every chunk. Give all the same columns.")
        return summarise(frame if frame.columns.equals(columns) else frame.loc[:, columns])

    for number, chunk in enumerate(chunks, 1):
        whole = _joined(join, whole, _summary(like_the_first, number, chunk))
    return whole


def _reduce_partitions(
    frame: Any, summarise: Callable[[pd.DataFrame], Summary], join: Callable[[Summary, Summary], Summary]
) -> Summary | None:
    from dask.delayed import delayed

    parts = [
        delayed(partial(_summary, summarise, number))(partition)
        for number, partition in enumerate(frame.to_delayed(), 1)
    ]
    pair = delayed(partial(_joined, join))
    while len(parts) > 1:
        parts = [pair(*parts[k : k + 2]) for k in range(0, len(parts), 2)]
    whole: Summary | None = parts[0].compute()
    return whole


def _summary(summarise: Callable[[pd.DataFrame], Summary], number: int, chunk: Any) -> Summary | None:
    if len(getattr(chunk, "shape", ())) != 2:
        raise ValueError(f"Chunk {number:,} is a {type(chunk).__name__}. Each must be a frame or a matrix.")
    try:
        return summarise(as_frame(chunk)) if chunk.shape[0] else None
    except ValueError as error:
        raise ValueError(f"In chunk {number:,}: {error}") from error


def _joined(
    join: Callable[[Summary, Summary], Summary], earlier: Summary | None, later: Summary | None = None
) -> Summary | None:
    if earlier is None or later is None:
        return later if earlier is None else earlier
    return join(earlier, later)
