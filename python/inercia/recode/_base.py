"""What all recodings share: they learn a rule for some columns, and pass the others through."""

from collections.abc import Hashable
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd
from sklearn.utils import Tags, TransformerTags

from inercia._errors import quote, repeats
from inercia.kernels._arguments import Floats
from inercia.resample._design import Design
from inercia.tables._estimator import Transformer
from inercia.tables._frames import own_values, side_by_side
from inercia.tables._inputs import is_plain
from inercia.tables._labelled import Labels, positions
from inercia.tables._numeric import FittedColumns
from inercia.tables._variables import as_rows

Rule = TypeVar("Rule")
FILL_OR_DROP = "Fill it in, or drop the row"


class Recoding(Transformer, Generic[Rule]):
    """A subclass says which columns suit it, what it learns from one, and how it applies that."""

    columns: Labels | None
    rules_: dict[Hashable, Rule]
    _keeps_missing, _takes_levels = True, False

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, *, frequency: Any = None) -> Self:
        """Learn a rule for each of ``columns``, or by default for every column of a suitable type.

        Weights are given as in `MCA.fit`. A column that holds them is not recoded by default.
        """
        frame = _variables(X)
        design, used = Design.read(frame, None, sample_weight=sample_weight, frequency=frequency)
        masses = design.weights.masses
        columns = dict(frame.items())
        if (wanted := self._wanted()) is None:
            names = [name for name, column in columns.items() if name not in used and self._suits(column)]
        else:
            names = list(frame.columns[positions(wanted, frame.columns, "columns")])
        if not names:
            raise ValueError(
                f"No column suits {type(self).__name__}. Check their types, or list them in columns."
            )
        all_count = bool(masses.min() > 0)
        self.rules_ = {name: self._rule(columns[name], masses, all_count) for name in names}
        self._fitted_columns = FittedColumns(frame.columns, hasattr(X, "columns"), type(self).__name__)
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """Recode ``X`` by the rules learnt."""
        self._require_fit()
        frame = self._fitted_columns.take(_variables(X), hasattr(X, "columns"))
        parts = []
        for name, column in frame.items():
            parts += self._apply(column, self.rules_[name]) if name in self.rules_ else [own_values(column)]
        return side_by_side(parts, frame.index, self._output_names([*frame.columns.tolist()]))

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.allow_nan, tags.input_tags.categorical = self._keeps_missing, self._takes_levels
        tags.input_tags.string = not self._takes_levels  # Whatever is not a number passes through.
        tags.transformer_tags = TransformerTags(preserves_dtype=[])
        return tags

    def _output_names(self, inputs: list[Hashable]) -> pd.Index:
        recoded = (label in self.rules_ for label in self._fitted_columns.labels.tolist())
        pairs = zip(inputs, recoded, strict=True)
        names = pd.Index([new for name, ours in pairs for new in (self._names(name) if ours else [name])])
        if repeated := repeats(names):
            raise ValueError(f"More than one column would be named {repeated}. Rename one.")
        return names

    def _rule(self, column: "pd.Series[Any]", masses: Floats, all_count: bool) -> Rule:
        missing = np.asarray(pd.isna(column.values))
        if all_count and not missing.any():
            return self._learn(column, masses)
        counts = masses > 0
        if not self._keeps_missing:
            refuse_first(column, missing & counts, FILL_OR_DROP)
        known = counts & ~missing
        if not known.any():
            raise ValueError(f"Column {quote(column.name)} has no values. Drop it.")
        return self._extend(self._learn(column[known], masses[known]), column[~known])

    def _wanted(self) -> Labels | None:
        return self.columns

    def _suits(self, column: "pd.Series[Any]") -> bool:
        return column.dtype.kind in "iuf"

    def _learn(self, column: "pd.Series[Any]", masses: Floats) -> Rule:
        """Learn from the values that are not missing."""
        raise NotImplementedError

    def _extend(self, rule: Rule, ignored: "pd.Series[Any]") -> Rule:
        """Make a rule apply to the fitted rows that it was not learnt from."""
        return rule

    def _apply(self, column: "pd.Series[Any]", rule: Rule) -> list[Any]:
        """Return the vectors or categories that replace a column."""
        raise NotImplementedError

    def _names(self, name: Hashable) -> list[Hashable]:
        return [name]


def _variables(X: Any) -> pd.DataFrame:
    """Take any frame or matrix. In a matrix of Python objects, each column gets the type of its values."""
    return as_rows(X) if hasattr(X, "columns") else as_rows(X).infer_objects()


def as_floats(column: "pd.Series[Any]") -> Floats:
    """Return a column's numbers, with NaN for what is missing."""
    if column.dtype.kind not in "iuf" and not column.isna().all():
        raise ValueError(f"Column {quote(column.name)} holds {column.dtype} values. Convert it to numbers.")
    plain = is_plain(column.dtype)
    return np.asarray(column.values if plain else column.to_numpy(np.float64, na_value=np.nan), np.float64)


def as_numbers(column: "pd.Series[Any]") -> Floats:
    """As `as_floats`, refusing an infinite value."""
    values = as_floats(column)
    refuse_first(column, np.isinf(values), "Correct it, or mark it as missing with NaN")
    return values


def cumulated(values: Floats, masses: Floats) -> tuple[Floats, Floats]:
    """Return the distinct values in order, and the mass of the rows up to each and at it."""
    if masses.min() == masses.max():  # Sorting is several times as fast as finding the order.
        ordered = np.sort(values)
    else:
        order = values.argsort()
        ordered, masses = values[order], masses[order]
    last = np.append(ordered[1:] != ordered[:-1], True)
    return ordered[last], masses.cumsum()[last]


def refuse_first(column: "pd.Series[Any]", faults: np.typing.NDArray[np.bool_], remedy: str) -> None:
    """Name the first faulty value, if there is one."""
    if faults.any():
        row = int(faults.argmax())
        place = f"row {quote(column.index[row])}, column {quote(column.name)}"
        value = "missing (NaN)" if pd.isna(column.iloc[row]) else quote(column.iloc[row])
        raise ValueError(f"The value at {place} is {value}. {remedy}.")
