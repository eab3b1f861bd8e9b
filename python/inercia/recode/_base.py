"""What all recodings share: they learn a rule for some columns, and pass the others through."""

from collections.abc import Hashable
from typing import Any, Generic, Self, TypeVar

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from inercia._errors import listing, quote
from inercia.kernels._arguments import Floats
from inercia.tables._labelled import Labels, positions
from inercia.tables._responses import columns_like
from inercia.tables._variables import as_frame
from inercia.tables._weights import RowWeights

Rule = TypeVar("Rule")


class Recoding(TransformerMixin, BaseEstimator, Generic[Rule]):
    """A subclass says which columns suit it, what it learns from one, and how it applies that."""

    columns: Labels | None
    rules_: dict[Hashable, Rule]

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, *, frequency: Any = None) -> Self:
        """Learn a rule for each of ``columns``, or by default for every column of a suitable type."""
        frame = as_frame(X)
        weights = RowWeights.read(sample_weight, frequency, frame.index)
        if (wanted := self._wanted()) is None:
            names = [name for name, column in frame.items() if self._suits(column)]
        else:
            names = list(frame.columns[positions(wanted, frame.columns, "columns")])
        if not names:
            raise ValueError(
                f"No column suits {type(self).__name__}. Check their types, or list them in columns."
            )
        rules = {}
        for name in names:
            known = frame[name].notna().to_numpy() & (weights.masses > 0)
            if not known.any():
                raise ValueError(f"Column {quote(name)} has no values. Drop it.")
            rules[name] = self._learn(frame[name][known], weights.masses[known])
        self.rules_, self._columns, self._named = rules, frame.columns, hasattr(X, "columns")
        self.n_features_in_ = frame.shape[1]
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """Recode ``X`` by the rules learnt."""
        check_is_fitted(self)
        frame = columns_like(
            as_frame(X), self._columns, list(self._columns), self._named and hasattr(X, "columns")
        )
        parts = [
            self._apply(column, self.rules_[name]) if name in self.rules_ else column
            for name, column in frame.items()
        ]
        return pd.concat(parts, axis="columns").set_axis(
            pd.Index(self.get_feature_names_out().tolist()), axis="columns"
        )

    def get_feature_names_out(self, input_features: Any = None) -> np.typing.NDArray[np.object_]:
        """Name the columns of ``transform``'s result."""
        check_is_fitted(self)
        names = pd.Index(
            [new for name in self._columns for new in (self._names(name) if name in self.rules_ else [name])],
            tupleize_cols=False,
        )
        if not names.is_unique:
            raise ValueError(
                f"More than one column would be named {listing(names[names.duplicated()])}. Rename one."
            )
        return np.array(names, object)

    def _wanted(self) -> Labels | None:
        return self.columns

    def _suits(self, column: "pd.Series[Any]") -> bool:
        return column.dtype.kind in "iuf"

    def _learn(self, column: "pd.Series[Any]", masses: Floats) -> Rule:
        """Learn from the values that are not missing."""
        raise NotImplementedError

    def _apply(self, column: "pd.Series[Any]", rule: Rule) -> "pd.Series[Any] | pd.DataFrame":
        raise NotImplementedError

    def _names(self, name: Hashable) -> list[Hashable]:
        return [name]


def as_numbers(column: "pd.Series[Any]") -> Floats:
    """Return a column's numbers, with NaN for what is missing."""
    if column.dtype.kind not in "iuf" and not column.isna().all():
        raise ValueError(f"Column {quote(column.name)} holds {column.dtype} values. Convert it to numbers.")
    values = np.asarray(column.to_numpy(np.float64, na_value=np.nan), np.float64)
    refuse_first(column, np.isinf(values), "Correct it, or mark it as missing with NaN")
    return values


def refuse_first(column: "pd.Series[Any]", faults: np.typing.NDArray[np.bool_], remedy: str) -> None:
    """Name the first faulty value, if there is one."""
    if faults.any():
        row = int(faults.argmax())
        place = f"row {quote(column.index[row])}, column {quote(column.name)}"
        raise ValueError(f"The value at {place} is {quote(column.iloc[row])}. {remedy}.")
