"""Codes numeric and categorical predictors as columns of numbers, the same way for new rows."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inercia._errors import listing, nearest, quote
from inercia.kernels._arguments import Floats, Integers, require_memory

from ._inputs import is_series
from ._labelled import Labelled, Labels, positions, require_unique_labels
from ._levels import factorize, places_among
from ._variables import as_frame


@dataclass(frozen=True)
class Term:
    """A variable: a column for each of its ``levels``, or one column of its values less ``centre``."""

    name: Hashable
    levels: pd.Index | None = None
    centre: float = 0.0
    scale: float = 1.0
    limits: tuple[float, float] = (-np.inf, np.inf)

    @classmethod
    def of(cls, variable: "pd.Series[Any]", categorical: bool) -> Self:
        """Learn the levels or the range. Text, truth values and categories are always categorical."""
        if variable.dtype.kind in "iuf" and not categorical:
            values = _numbers(variable)
            low, high = values.min() / 2, values.max() / 2
            return cls(variable.name, None, low + high, high - low or 1.0)
        if variable.dtype.kind in "mMc" and not categorical:
            raise ValueError(
                f"The predictor {quote(variable.name)} holds {variable.dtype}. "
                "Turn it into real numbers, or list it in categorical."
            )
        return cls.of_levels(variable, len(variable))

    @classmethod
    def of_levels(cls, variable: "pd.Series[Any]", individuals: float) -> Self:
        """Learn the levels that occur: sorted, or in the order of declared categories."""
        levels = pd.Index(_present_levels(variable)[1], dtype=object, tupleize_cols=False)
        if len(levels) == individuals > 2:
            raise ValueError(
                f"The predictor {quote(variable.name)} has another level in every row, like an identifier. "
                "Remove it, or make it the index."
            )
        require_memory(
            64 * len(levels) * len(variable),
            f"The {len(levels):,} levels of {quote(variable.name)}",
            "Merge some.",
        )
        return cls(variable.name, levels)

    @property
    def labels(self) -> list[Hashable]:
        """Name the columns: the variable, or ``variable:level``."""
        return [self.name] if self.levels is None else [f"{self.name}:{level}" for level in self.levels]

    def code(self, frame: pd.DataFrame) -> Floats:
        """Return this term's columns for the rows of ``frame``."""
        if self.name not in frame.columns:
            raise ValueError(f"The predictor {quote(self.name)} is missing. Add its column.")
        variable = frame[self.name]
        if self.levels is not None:
            return np.array(self.positions(variable)[:, None] == np.arange(len(self.levels)), np.float64)
        return ((_numbers(variable) - self.centre) / self.scale)[:, None]

    def positions(self, variable: "pd.Series[Any]", used: NDArray[np.bool_] | None = None) -> Integers:
        """Return the place of each row's level among those learnt. A row not ``used`` may have none: -1."""
        assert self.levels is not None
        if used is not None and not used.all():
            known, every = used | variable.isin(self.levels).to_numpy(), np.full(len(used), -1)
            every[known] = self.positions(variable[known])
            return every
        codes, found = _present_levels(variable)
        places = places_among(self.levels, found)
        for level in (found[k] for k in np.flatnonzero(places < 0)):
            raise ValueError(
                f"The predictor {quote(self.name)} has the level {quote(level)}, which the fit did not see. "
                f"The nearest is {nearest(level, self.levels)}."
            )
        return places.take(codes)


def learn_terms(frame: pd.DataFrame, categorical: Labels | None) -> list[Term]:
    """Return a term for each column."""
    listed = positions(categorical, frame.columns, "categorical")
    return [Term.of(variable, place in listed) for place, (_, variable) in enumerate(frame.items())]


def as_variables(data: Any, fitted: pd.Index | None = None) -> pd.DataFrame:
    """Return a frame of predictors. Those of an array are named by position, as any ``fitted`` ones were."""
    if data is None:
        raise ValueError("This requires y to be passed, but the target y is None. Give the rows' predictors.")
    if isinstance(data, pd.DataFrame | pd.Series):
        frame = pd.DataFrame(data)
    elif hasattr(data, "columns") or np.asarray(data).ndim in (1, 2):
        frame = as_frame(data)
    else:
        raise ValueError(
            "y must hold the predictors: a frame or an array with a row for each row of the table."
        )
    require_unique_labels(frame)
    if fitted is not None and not (hasattr(data, "columns") or is_series(data)):
        if frame.shape[1] != len(fitted):
            raise ValueError(
                f"The fit had {len(fitted)} predictor(s), but y has {frame.shape[1]} column(s). Give "
                "the predictors, and not the table."
            )
        frame = frame.set_axis(fitted, axis="columns")
    return frame.infer_objects()


def variables_for(data: Any, table: Labelled, rows: Integers, fitted: pd.Index | None = None) -> pd.DataFrame:
    """Return the predictors of these ``rows`` of the table: by label if both have labels, else in order."""
    frame = as_variables(data, fitted)
    numbered = any(labels.equals(pd.RangeIndex(len(labels))) for labels in (frame.index, table.rows))
    if len(rows) == len(table.rows) and frame.index.equals(table.rows):
        return frame
    wanted = table.rows[rows]
    if table.named and isinstance(data, pd.DataFrame | pd.Series):
        order = frame.index.get_indexer(wanted)
        if (order >= 0).all():
            return frame.iloc[order]
        if not numbered or (order >= 0).any():
            raise ValueError(
                f"The predictors have no row {listing(wanted[order < 0])}. "
                "Give both tables the same row labels."
            )
    if len(frame) != len(table.rows):
        raise ValueError(f"The table has {len(table.rows):,} rows, but the predictors have {len(frame):,}.")
    return frame.iloc[rows].set_axis(wanted)


def _present_levels(variable: "pd.Series[Any]") -> tuple[NDArray[Any], list[Any]]:
    codes, levels = factorize(variable)
    if codes.min(initial=0) < 0:
        _require_present(variable)
    return codes, levels


def _require_present(variable: "pd.Series[Any]") -> None:
    if (missing := np.asarray(variable.array.isna())).any():
        row = variable.index[int(missing.argmax())]
        raise ValueError(
            f"The predictor {quote(variable.name)} is missing in row {quote(row)}. "
            "Fill it in, or remove the row."
        )


def _numbers(variable: "pd.Series[Any]") -> Floats:
    numbers = variable if variable.dtype == np.float64 else pd.to_numeric(variable, errors="coerce")
    values = np.ascontiguousarray(numbers.to_numpy(np.float64, na_value=np.nan))
    for at in np.flatnonzero(~np.isfinite(values))[:1].tolist():
        _require_present(variable)
        row, value = variable.index[at], variable.iloc[at]
        raise ValueError(
            f"The predictor {quote(variable.name)} is {quote(value)} in row {quote(row)}, "
            "not a finite number. Correct it."
        )
    return values
