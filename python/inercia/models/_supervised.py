"""What the estimators that predict one set of columns from another share: how they read and score it."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.metrics import accuracy_score, r2_score

from inercia._errors import nearest, quote
from inercia.tables._coding import as_predictors
from inercia.tables._groups import split_column
from inercia.tables._inputs import Weights, as_array, is_labelled
from inercia.tables._labelled import positions
from inercia.tables._variables import as_frame, in_order_of
from inercia.tables._weights import RowWeights


class Scoring:
    """Takes the place of scikit-learn's ``score``, so a model lists it before scikit-learn's mixins."""

    predict: Callable[..., Any]
    _require_fit: Callable[[], None]

    def score(self, X: Any, y: Any, sample_weight: Weights | None = None) -> float:
        """Return the share of right classes, or the responses' mean R squared. ``y`` is as in ``fit``."""
        self._require_fit()
        X, sample_weight = split_column(X, sample_weight, "sample_weight")
        X, rows, y = split_response(X, y)
        masses = RowWeights.read(sample_weight, None, rows).masses
        metric, predicted = accuracy_score if is_classifier(self) else r2_score, self.predict(X)
        if predicted.dtype == object:  # scikit-learn compares no objects but text, and so no intervals.
            y, predicted = np.asarray(y).astype(str), predicted.astype(str)
        return float(metric(self._in_fitted_order(y), predicted, sample_weight=masses))

    def _in_fitted_order(self, responses: Any) -> Any:
        return responses


def split_response(X: Any, y: Any) -> tuple[Any, pd.Index, Any]:
    """Return the predictors, the labels of their rows, and the response as an array or a frame.

    ``y`` holds values, which pandas objects match by label, or names one or more columns of ``X``.
    """
    if y is None:
        raise ValueError("This method requires y to be passed, but the target y is None. Give the response.")
    labelled, data = is_labelled(X), as_predictors(X)
    rows = data.index if isinstance(data, pd.DataFrame) else pd.RangeIndex(len(data))
    if labelled and isinstance(data, pd.DataFrame) and (names := _named_columns(y, data)):
        return as_frame(data.drop(columns=names)), rows, data[names]
    if isinstance(y, pd.Series):
        y = y.to_frame("y" if y.name is None else y.name)
    if is_labelled(y) or isinstance(y, pd.Categorical):
        y = pd.DataFrame({"y": y}) if isinstance(y, pd.Categorical) else y
        y = in_order_of(rows, y, labelled=isinstance(X, pd.DataFrame | pd.Series), name="y")
    elif (y := as_array(y)).ndim not in (1, 2) or len(y) != len(rows):
        raise ValueError(f"y has shape {y.shape}, but needs a value for each of the {len(rows):,} rows.")
    return data if labelled or isinstance(data, np.ndarray) else np.asarray(X, object), rows, y


def _named_columns(names: Any, frame: pd.DataFrame) -> list[Hashable]:
    if np.isscalar(names):
        return [frame.columns[positions([names], frame.columns, "y")[0]]]
    if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
        return []
    absent = [name for name in names if name not in frame.columns]
    if absent and len(names) != len(frame):
        raise ValueError(
            f"y names {quote(absent[0])}, which is not a column. The nearest is "
            f"{nearest(absent[0], frame.columns)}. Name columns, or give a value for each row."
        )
    # A list as long as the data, with repeats, holds classes.
    return [] if absent or len(set(names)) < len(names) else list(names)
