"""The predictors and the response of a segmentation tree, as numbers."""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import DataConversionWarning

from inercia._errors import listing, nearest, quote
from inercia.kernels._arguments import Floats
from inercia.tables._coding import (
    CORRECT_OR_LIST,
    as_predictors,
    columns_for,
    refuse_numbers_as_text,
)
from inercia.tables._inputs import is_labelled
from inercia.tables._labelled import Labels, positions
from inercia.tables._levels import factorize, places_among
from inercia.tables._numeric import LARGEST, FittedColumns, NumericTable
from inercia.tables._variables import Category, as_frame

_CLASSES = "string", "boolean", "categorical", "mixed"


@dataclass(frozen=True, eq=False)
class Predictors:
    """The ``levels`` of each categorical predictor, and which of those are ``ordered``."""

    fitted: FittedColumns
    levels: dict[Hashable, pd.Index]
    ordered: frozenset[Hashable]

    @classmethod
    def learn(cls, X: Any, categorical: Labels | None, frequencies: Floats) -> tuple[Self, NumericTable]:
        """Return the predictors, and their numbers or codes. A row whose frequency is 0 adds no level."""
        data, used = as_predictors(X), frequencies > 0
        kinds = "iuf" if isinstance(data, np.ndarray) else [dtype.kind for dtype in data.dtypes.tolist()]
        if categorical is None and set(kinds) <= set("iuf"):
            table = _without_infinity(NumericTable.read(data), used)
            return cls(FittedColumns(table.columns, table.named, "SegmentationTree"), {}, frozenset()), table
        frame, levels, ordered = as_frame(data), {}, set()
        listed = set(positions(categorical, frame.columns, "categorical").tolist())
        arrays: list[NDArray[Any]] = []
        for place, (name, column) in enumerate(frame.items()):
            kind = pd.api.types.infer_dtype(column)
            if place not in listed and kind not in _CLASSES[:3]:
                arrays += NumericTable.of_column(column, CORRECT_OR_LIST).arrays
                continue
            category = Category.read(name, column, used)
            if place not in listed and kind == "string":
                refuse_numbers_as_text(pd.Series(category.levels, name=name))
            if getattr(column.dtype, "ordered", False):
                ordered.add(name)
            elif 2 < len(category.levels) == frequencies.sum():
                raise ValueError(
                    f"Column {quote(name)} has a different value in every row, like an identifier. "
                    "Drop it, or make it the index."
                )
            levels[name] = category.levels.astype(object)
            arrays.append(np.where(category.missing, np.nan, category.codes))
        fitted = FittedColumns(frame.columns, is_labelled(X), "SegmentationTree")
        table = NumericTable(tuple(arrays), frame.index, frame.columns, fitted.named)
        return cls(fitted, levels, frozenset(ordered)), _without_infinity(table, used)

    def code(self, X: Any, refuse_unseen: bool) -> NumericTable:
        """Return the numbers or codes of new rows. An unseen level is refused, or else missing."""
        if not self.levels:
            return _without_infinity(self.fitted.read(X))
        frame = columns_for(self.fitted, X)
        arrays: list[NDArray[Any]] = []
        for name in self.fitted.labels:
            if name not in self.levels:
                arrays += NumericTable.of_column(frame[name], CORRECT_OR_LIST).arrays
                continue
            codes, found = factorize(frame[name])
            places = places_among(self.levels[name], found)
            if refuse_unseen and (places < 0).any():
                level, known = found[places.argmin()], self.levels[name]
                hint = f" The nearest is {nearest(level, known)}." if len(known) else ""
                raise ValueError(
                    f"The predictor {quote(name)} has the level {quote(level)}, which the fit did not see."
                    f'{hint} Correct it, or set unseen="missing".'
                )
            arrays.append(np.append(np.where(places < 0, np.nan, places), np.nan).take(codes))
        return _without_infinity(NumericTable(tuple(arrays), frame.index, self.fitted.labels, True))


@dataclass(frozen=True, eq=False)
class Response:
    """A number, or if there are ``classes`` the code of one."""

    name: Hashable
    classes: NDArray[Any] | None

    @classmethod
    def read(cls, y: Any, rows: pd.Index, kind: str, weights: Floats) -> tuple[Self, Floats]:
        """Return the response, and its value in each row."""
        name = y.columns[0] if isinstance(y, pd.DataFrame) else "y"
        if y.ndim == 2:
            if y.shape[1] != 1:
                raise ValueError(f"y must be one column, not {y.shape[1]}. Grow a tree for each.")
            if isinstance(y, np.ndarray):
                message = "A column-vector y was passed when a 1d array was expected. Pass y.ravel()."
                warnings.warn(message, DataConversionWarning, stacklevel=3)
            y = y.iloc[:, 0] if isinstance(y, pd.DataFrame) else y[:, 0]
        if kind == "numeric" or (kind == "auto" and pd.api.types.infer_dtype(y) not in _CLASSES):
            plain = isinstance(y, np.ndarray) and y.dtype.kind in "biuf"
            source = y[:, None] if plain else pd.Series(y).set_axis(rows).to_frame(name)
            values = NumericTable.read(source, 'Correct it, or set response="categorical".').to_numpy()[:, 0]
            if not np.abs(values).max() < LARGEST:
                NumericTable((values,), rows, pd.Index([name]), True).require_finite(weights)
            return cls(name, None), values
        column = pd.Series(y)
        if isinstance(column.dtype, pd.CategoricalDtype):
            # scikit-learn's scores take the columns of predict_proba to be in sorted order.
            declared = column.cat.categories
            column = column.cat.reorder_categories(pd.Index(declared.tolist()).factorize(sort=True)[1])
        category = Category.read(name, column, weights > 0)
        for row in rows[category.missing & (weights > 0)][:1]:
            raise ValueError(
                f"The response {quote(name)} is missing (NaN) in row {quote(row)}. Drop that row."
            )
        classes = category.levels.to_numpy(copy=True)
        if classes.dtype.kind == "f" and not (np.isfinite(classes) & (classes == classes.round())).all():
            raise ValueError(f'Unknown label type: {quote(name)} is continuous. Set response="numeric".')
        if kind == "auto" and len(classes) > 10 and pd.api.types.infer_dtype(y) != "categorical":
            words = classes[pd.to_numeric(pd.Series(classes), errors="coerce").isna()]
            if len(words) < len(classes) / 4 or len(classes) == weights.sum():
                raise ValueError(
                    f"The response {quote(name)} is text with {len(classes):,} different values, such as "
                    f"{listing([*words, *classes][:2])}. Convert it to numbers, or set "
                    'response="categorical".'
                )
        return cls(name, classes), category.codes.astype(np.float64)

    @property
    def dimensions(self) -> int:
        """Two classes are one number, the share of the second, whose inertia is half of theirs."""
        return 1 if self.classes is None or len(self.classes) < 3 else len(self.classes)


def _without_infinity(table: NumericTable, used: NDArray[np.bool_] | bool = True) -> NumericTable:
    if any(np.isinf(part).any() for part in table.arrays):
        for label, values in zip(table.columns, table.vectors(), strict=True):
            for row in table.rows[np.isinf(values) & used][:1]:
                raise ValueError(
                    f"The value at row {quote(row)}, column {quote(label)} is infinite. "
                    "Correct it, or mark it as missing with NaN."
                )
    return table
