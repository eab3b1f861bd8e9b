"""Reads what an estimator is given to cluster, and lines new rows up with it."""

from typing import Any

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Floats
from inercia.tables._inputs import LineNames, read_numbers, wrong_width
from inercia.tables._matching import order_by_label
from inercia.tables._numeric import FittedColumns

from ._faults import point_fault

_LARGEST = 1e140


def row_index(labels: LineNames) -> pd.Index:
    """Return the labels of the rows, or their positions."""
    return labels.rows if isinstance(labels.rows, pd.Index) else pd.RangeIndex(len(labels.rows))


def column_index(labels: LineNames) -> pd.Index | None:
    """Return the labels of the columns, if the input had any."""
    return labels.columns if isinstance(labels.columns, pd.Index) else None


def fitted_columns(labels: LineNames, owner: str) -> FittedColumns:
    """Describe the columns that a fit was given."""
    names = column_index(labels)
    return FittedColumns(
        pd.RangeIndex(len(labels.columns)) if names is None else names, names is not None, owner
    )


def read_points(X: Any) -> tuple[Floats, LineNames]:
    """Return a matrix of finite numbers."""
    points, labels = read_numbers(X)
    if points.ndim != 2:
        raise ValueError("X must have rows and columns. Reshape your data: one variable is X.reshape(-1, 1).")
    # One pass notices a value that is missing or too large.
    flat = points.ravel(order="K")
    with np.errstate(over="ignore", invalid="ignore"):
        if flat @ flat <= _LARGEST**2:
            return points, labels
    if fault := point_fault(points, labels, "euclidean", None):
        raise ValueError(fault)
    if max(points.max(), -points.min()) > _LARGEST:
        cell = np.unravel_index(np.abs(points).argmax(), points.shape)
        raise ValueError(
            f"The value at {labels.cell(*map(int, cell))} is {points[cell]:g}, too large. Rescale it."
        )
    return points, labels


def read_new_points(X: Any, fitted: pd.Index | None, count: int, estimator: str) -> Floats:
    """Return new rows over the ``count`` fitted columns, matched by label if both sides have labels."""
    points, labels = read_points(X)
    given = column_index(labels)
    if (
        fitted is not None
        and given is not None
        and fitted.is_unique
        and given.is_unique
        and not given.equals(fitted)
    ):
        return points[:, order_by_label(given, fitted, np.arange(count), "column")]
    if points.shape[1] != count:
        raise wrong_width(points.shape[1], count, estimator)
    return points
