"""Frames as the tables of a page."""

from collections.abc import Collection, Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from inercia.factor._base import FactorMethod

from ._page import Cell, Table
from ._words import number

_MOST_ROWS, _MOST_COLUMNS = 500, 32
_UNFOLDED = 3
_LONG = 40


def all_tables(model: Any, results: Mapping[str, Any]) -> Iterator[Table]:
    """Yield the model's tables, and then those of each result under its name."""
    clouds = model._clouds() if isinstance(model, FactorMethod) else {}
    for place, (title, frame) in enumerate(model.tables().items()):
        if frame.size:
            table = _cloud_table(frame) if title in clouds else table_of(frame)
            yield table._replace(title=title, unfolded=place < _UNFOLDED and len(frame) <= _LONG)
    for name, result in results.items():
        for title, frame in ({} if result is None else result.tables()).items():
            if frame.size:
                yield table_of(frame)._replace(title=title if title.startswith(name) else f"{name}: {title}")


def table_of(frame: pd.DataFrame, shares: Collection[str] = (), kept: str = "the first") -> Table:
    """Format as much of a frame as a page can hold, with the columns in ``shares`` as percentages."""
    shown = frame.iloc[:_MOST_ROWS, :_MOST_COLUMNS]
    labels = [shown.index.get_level_values(level) for level in range(shown.index.nlevels)]
    columns = [[Cell(str(label), _sort_key(label)) for label in level] for level in labels]
    columns += [_cells(column, name in shares) for name, column in shown.items()]
    headers = ["" if name is None else str(name) for name in shown.index.names] + list(map(str, shown))
    cuts = [
        f"{which} {part:,} of {whole:,} {noun}"
        for which, part, whole, noun in zip(
            (kept, "the first"), shown.shape, frame.shape, ("rows", "columns"), strict=True
        )
        if part < whole
    ]
    caption = f"These are {' and '.join(cuts)}. An export holds them all." if cuts else ""
    return Table(headers, list(zip(*columns, strict=True)), len(labels), caption=caption)


def _cloud_table(frame: pd.DataFrame) -> Table:
    names = {name: name.replace("contrib", "contrib. ").replace("cos2_", "cos² ") for name in map(str, frame)}
    shares = [new for name, new in names.items() if not name.startswith("Dim")]
    if "mass" in frame and frame["mass"].sum() > 1 + 1e-9:  # The weights of variables are not shares.
        shares.remove("mass")
    if "inertia" in frame and len(frame) > _MOST_ROWS:
        frame = frame.iloc[np.argsort(-frame["inertia"].to_numpy(), kind="stable")]
        return table_of(frame.rename(columns=names), shares, "the most outlying")
    return table_of(frame.rename(columns=names), shares)


def _cells(column: "pd.Series[Any]", as_shares: bool) -> list[Cell]:
    values = column.tolist()
    whole = all(value % 1 == 0 for value in values if isinstance(value, float) and value == value)
    return [_cell(value, as_shares, whole) for value in values]


def _cell(value: Any, as_share: bool, whole: bool) -> Cell:
    if value is None or value is pd.NA or value != value:
        return Cell("")
    if isinstance(value, bool | np.bool_):
        return Cell("yes" if value else "no")
    if (key := _sort_key(value)) is None:
        return Cell(str(value))
    if as_share:
        return Cell(f"{value:.1%}", key)
    if (whole or isinstance(value, int)) and abs(value) < 1e12:
        return Cell(f"{value:z,.0f}".replace("-", "\N{MINUS SIGN}"), key)
    return Cell(number(value), key)


def _sort_key(value: object) -> float | None:
    return float(np.nan_to_num(float(value))) if isinstance(value, Real) else None
