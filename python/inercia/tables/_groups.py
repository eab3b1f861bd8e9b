"""The known group of each row, and the groups' prior probabilities."""

import warnings
from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.exceptions import DataConversionWarning

from inercia._errors import check_choice, listing, quote
from inercia.kernels._arguments import Floats, Integers

from ._inputs import Weights, as_array, read_weights
from ._labelled import positions
from ._variables import as_frame, in_order_of

Priors: TypeAlias = Literal["proportional", "equal"] | Weights


@dataclass(frozen=True, eq=False)
class Groups:
    """Sorted groups, and the rows in each.

    Attributes
    ----------
    classes : array
        The labels, as scikit-learn keeps them.
    codes : array
        Each row's place among them. It is 0 for a row of frequency 0, which is in no group.
    frequencies : array or None
    """

    classes: NDArray[Any]
    labels: pd.Index
    codes: Integers
    frequencies: Floats | None

    @classmethod
    def read(cls, column: "pd.Series[Any]", frequencies: Floats | None) -> Self:
        """Refuse missing labels, measurements, and fewer than two groups."""
        used = slice(None) if frequencies is None else frequencies > 0
        found, levels = column.iloc[used].factorize()
        if found.min() < 0:
            row = column.index[used][int(found.argmin())]
            raise ValueError(f"The group of row {quote(row)} is missing (NaN). Fill it in, or drop that row.")
        classes = pd.Index(levels.tolist(), tupleize_cols=False).to_numpy()
        if classes.dtype.kind == "f" and (odd := (classes != np.rint(classes)) | np.isinf(classes)).any():
            raise ValueError(
                f"Unknown label type: y is continuous, with values such as {classes[odd][0]:g}. Give a group "
                "for each row, as text or whole numbers."
            )
        if len(classes) < 2:
            raise ValueError(f"y holds one class only, {quote(classes[0])}. Give two groups or more.")
        try:
            order = classes.argsort()
        except TypeError:
            raise ValueError(f"y mixes kinds of label: {listing(classes)}. Make them all text.") from None
        codes = np.zeros(len(column), np.int64)
        codes[used] = order.argsort()[found]
        return cls(classes[order], pd.Index(classes[order], tupleize_cols=False), codes, frequencies)

    @property
    def counts(self) -> Floats:
        """The individuals in each row."""
        return np.ones(len(self.codes)) if self.frequencies is None else self.frequencies

    def priors(self, priors: Priors, sizes: Floats) -> Floats:
        """Return positive probabilities that add up to 1."""
        if isinstance(priors, str):
            check_choice("priors", priors, ("proportional", "equal"))
            given = sizes if priors == "proportional" else np.ones(len(sizes))
        else:
            given = read_weights("priors", priors, self.labels, "group")
        if not given.all():
            raise ValueError(
                f"priors is 0 for the group {listing(self.labels[given == 0])}. Raise it, or drop those rows."
            )
        shares: Floats = given / given.max()
        return shares / float(shares.sum())


def split_column(X: Any, given: Any, option: str) -> tuple[Any, Any]:
    """Take an option's values out of the frame ``X``, if it names one of its columns."""
    if not (np.isscalar(given) and hasattr(X, "columns")):
        return X, given
    frame = as_frame(X)
    (place,) = positions([given], frame.columns, option)
    return frame.drop(columns=frame.columns[[place]]), frame.iloc[:, place]


def split_weights(X: Any, sample_weight: Any, frequency: Any) -> tuple[Any, Any, Any]:
    """Take out of ``X`` the weights that name one of its columns."""
    X, sample_weight = split_column(X, sample_weight, "sample_weight")
    X, frequency = split_column(X, frequency, "frequency")
    return X, sample_weight, frequency


def group_column(y: Any, rows: pd.Index, labelled: bool) -> "pd.Series[Any]":
    """Line groups up with ``rows``: by label if both sides have labels, and else by position."""
    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None. Give each row's group.")
    if not isinstance(y, pd.Series | pd.DataFrame):
        y = as_array(y)
    if y.ndim == 2 and y.shape[1] == 1:
        message = "A column-vector y was passed when a 1d array was expected. Its one column is used."
        warnings.warn(message, DataConversionWarning, stacklevel=3)
        y = y.iloc[:, 0] if isinstance(y, pd.DataFrame) else y[:, 0]
    if y.ndim != 1:
        raise ValueError(f"y must have one group for each row, but has shape {y.shape}.")
    if labelled and isinstance(y, pd.Series):
        return in_order_of(rows, y, name="y").iloc[:, 0]
    if len(y) != len(rows):
        raise ValueError(f"y has {len(y):,} entries for {len(rows):,} rows. Give a group for each row.")
    return y.set_axis(rows) if isinstance(y, pd.Series) else pd.Series(y, rows, y.dtype, copy=False)
