"""The columns of a model: numbers as they lie, and categories against a baseline, the same for new rows."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inercia._errors import listing, quote, repeats
from inercia.kernels._arguments import Floats

from ._inputs import as_matrix, is_labelled
from ._labelled import Labels, positions
from ._levels import factorize
from ._numeric import FittedColumns, NumericTable
from ._predictors import Term
from ._variables import as_frame

CORRECT_OR_LIST = "Correct it, or list the column in categorical."


@dataclass(frozen=True, eq=False)
class Coding:
    """A column for each number or truth value, and one for each level of a category but the first.

    Attributes
    ----------
    fitted : FittedColumns
        The columns of the input.
    categories : dict
        The `Term` of each categorical one, by its label.
    """

    fitted: FittedColumns
    categories: dict[Hashable, Term]

    @classmethod
    def learn(
        cls, X: Any, owner: str, categorical: Labels | None = None, frequencies: Floats | None = None
    ) -> tuple[Self, NumericTable]:
        """Return the coding of ``X``, and ``X`` coded. ``owner`` names the estimator in messages.

        Text, pandas categories and the ``categorical`` columns are categories. A row whose frequency is 0
        adds no level. As in any `NumericTable`, missing numbers are named when the table is first used.
        """
        data = as_predictors(X)
        if categorical is None and _all_numbers(data):
            table = NumericTable.read(data)
            return cls(FittedColumns(table.columns, table.named, owner), {}), table
        frame = as_frame(data)
        coding = cls(
            FittedColumns(frame.columns, is_labelled(X), owner),
            learn_categories(frame, categorical, frequencies),
        )
        if not coding.labels.is_unique:
            raise ValueError(
                f"More than one column of the model is labelled {repeats(coding.labels)}. Rename one."
            )
        return coding, coding._coded(frame, None if frequencies is None else frequencies > 0)

    @cached_property
    def blocks(self) -> dict[Hashable, range]:
        """The positions of each predictor's coded columns."""
        blocks, end = {}, 0
        for name in self.fitted.labels:
            width = len(self.categories[name].labels) - 1 if name in self.categories else 1
            blocks[name], end = range(end, end + width), end + width
        return blocks

    @cached_property
    def labels(self) -> pd.Index:
        """The names of the coded columns: a variable, or ``variable:level``."""
        if not self.categories:
            return self.fitted.labels
        terms = self.categories
        return pd.Index(
            [label for name in self.blocks for label in (terms[name].labels[1:] if name in terms else [name])]
        )

    def code(self, X: Any) -> NumericTable:
        """Code new rows: by label from a frame, else by position. A level not seen before is refused."""
        return self._coded(columns_for(self.fitted, X)) if self.categories else self.fitted.read(X)

    def _coded(self, frame: pd.DataFrame, used: NDArray[np.bool_] | None = None) -> NumericTable:
        arrays: list[NDArray[Any]] = []
        for name, block in self.blocks.items():
            if name not in self.categories:
                arrays += NumericTable.of_column(frame[name], CORRECT_OR_LIST).arrays
                continue
            places = self.categories[name].positions(frame[name], used)
            indicators = (np.arange(1, len(block) + 1)[:, None] == places).astype(np.float32).T
            indicators[np.flatnonzero(places < 0)] = np.nan
            arrays.append(indicators)
        return NumericTable(tuple(arrays), frame.index, self.labels, self.fitted.named)


def as_predictors(X: Any) -> "pd.DataFrame | NDArray[Any]":
    """Return a matrix of numbers as it is, and anything else as a pandas frame."""
    if is_labelled(X):
        return as_frame(X)
    array = as_matrix(X)
    return pd.DataFrame(array.astype(object)).infer_objects() if array.dtype.kind in "OUT" else array


def columns_for(fitted: FittedColumns, X: Any) -> pd.DataFrame:
    """Return the fitted columns of new rows."""
    X = fitted.framed(X)
    return fitted.take(as_frame(as_predictors(X)), is_labelled(X))


def learn_categories(
    frame: pd.DataFrame, categorical: Labels | None, frequencies: Floats | None
) -> dict[Hashable, Term]:
    """Return the term of each column that is text, has declared categories, or is listed."""
    listed, terms = set(positions(categorical, frame.columns, "categorical").tolist()), {}
    for place, (name, column) in enumerate(frame.items()):
        declared = place in listed or isinstance(column.dtype, pd.CategoricalDtype)
        if not (declared or pd.api.types.infer_dtype(column) == "string"):
            continue
        used = column if frequencies is None else column[frequencies > 0]
        if not declared:
            refuse_numbers_as_text(used)
        terms[name] = term = Term.of_levels(used, len(used) if frequencies is None else frequencies.sum())
        if len(term.labels) < 2:
            raise ValueError(f"The predictor {quote(name)} is constant: {quote(used.iloc[0])}. Remove it.")
    return terms


def refuse_numbers_as_text(column: "pd.Series[Any]") -> None:
    """Catch a column of measurements that one cell, such as "n/a", has turned into text."""
    if len(found := factorize(column)[1]) <= 10:
        return
    levels = pd.Series(found)
    words = levels[pd.to_numeric(levels, errors="coerce").isna()]
    if len(words) < len(levels) / 4:
        example = f", because of {listing(words, 3)}" if len(words) else ""
        raise ValueError(f"Column {quote(column.name)} holds numbers as text{example}. {CORRECT_OR_LIST}")


def _all_numbers(data: "pd.DataFrame | NDArray[Any]") -> bool:
    return isinstance(data, np.ndarray) or all(dtype.kind in "biuf" for dtype in data.dtypes.tolist())
