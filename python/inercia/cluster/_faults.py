"""Finds the place at fault in observations and distances.

The kernels notice a bad number at no cost as they read it, so the searches for one run only after that.
"""

import numpy as np

from inercia._errors import quote
from inercia.kernels._arguments import Floats
from inercia.tables._inputs import LineNames, fault_of, first_where

# Distances computed in single precision, or through products, are symmetric only to about this fraction.
_ROUNDING = 1e-6
_TILE = 256


def point_fault(
    points: Floats, labels: LineNames, metric: str, variable_weights: Floats | None
) -> str | None:
    """Describe the first value that is not finite, or the first row that has no correlation."""
    if (cell := first_where(~np.isfinite(points))) is not None:
        return f"The value at {labels.cell(*cell)} is {fault_of(points[cell])}. Replace it, or drop that row."
    if metric == "correlation":
        used = points if variable_weights is None else points[:, variable_weights > 0]
        if (row := first_where((used == used[:, :1]).all(axis=1))) is not None:
            return (
                f"Row {quote(labels.rows[row[0]])} is constant, so it has no correlation with other rows. "
                "Drop it, or use another metric."
            )
    return None


def distance_fault(distances: Floats, labels: LineNames) -> str | None:
    """Describe the first distance above the diagonal that is negative or not finite."""
    start, rows = 0, len(labels.rows)
    for i in range(rows - 1):
        row = distances[i, i + 1 :] if distances.ndim == 2 else distances[start : start + rows - i - 1]
        start += len(row)
        if (bad := first_where(~(row >= 0) | np.isinf(row))) is not None:
            return (
                f"The distance between rows {quote(labels.rows[i])} and {quote(labels.rows[i + 1 + bad[0]])} "
                f"is {fault_of(row[bad])}. Use a finite number of at least 0, or drop one of the rows."
            )
    return None


def square_fault(square: Floats, labels: LineNames) -> str | None:
    """Describe the first sign that a square matrix does not hold distances."""
    slack = _ROUNDING * np.abs(square[0]).max(initial=0, where=np.isfinite(square[0]))
    if (row := first_where(~(np.abs(square.diagonal()) <= slack))) is not None:
        return (
            f"The distance from row {quote(labels.rows[row[0]])} to itself is {square.diagonal()[row]:g}, "
            "not 0. If these are similarities, turn them into distances. If not, set the diagonal to 0."
        )
    if (cell := _first_asymmetry(square, slack)) is not None:
        i, j = cell
        return (
            f"The distances are not symmetric: {square[i, j]:.10g} at {labels.cell(i, j)}, but "
            f"{square[j, i]:.10g} at {labels.cell(j, i)}. Correct one, or use (D + D.T) / 2."
        )
    return None


def looks_like_distances(points: Floats, labels: LineNames) -> bool:
    """Say whether observations are square, symmetric and not negative, with zeros on the diagonal."""
    if points.shape[0] != points.shape[1] or square_fault(points, labels) is not None:
        return False
    return bool(points.min() > -_ROUNDING * points.max())


def _first_asymmetry(square: Floats, slack: float) -> tuple[int, int] | None:
    """Compare tiles, which stay in the cache. What is bad above the diagonal is left to the kernel."""
    for top in range(0, len(square), _TILE):
        for left in range(top, len(square), _TILE):
            upper = square[top : top + _TILE, left : left + _TILE]
            lower = square[left : left + _TILE, top : top + _TILE].T
            if np.array_equal(upper, lower):
                continue
            differs = ~np.isclose(lower, upper, rtol=_ROUNDING, atol=slack) & np.isfinite(upper)
            if (cell := first_where(np.triu(differs, top - left))) is not None:
                return top + cell[0], left + cell[1]
    return None
