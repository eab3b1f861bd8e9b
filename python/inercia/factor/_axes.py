"""The one weighted SVD, with a rule that fixes the sign of each axis and the directions of tied ones."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from inercia import kernels
from inercia.kernels._arguments import Floats


def principal_axes(
    weighted: Floats, row_masses: Floats, rows: pd.Index, count: int, noise: float
) -> kernels.Svd:
    """Decompose a centred table that is already scaled by the square roots of its weights.

    Each axis points at the row that lies farthest along it. Axes with equal eigenvalues are turned so that
    the first points at the row that is farthest out in their space, and so on. Among rows that are equally
    far, the label that sorts first as text decides. So an axis depends neither on the solver, nor on
    ``count``, nor on the order of the rows.
    """
    values, left, right = kernels.leading_svd(weighted, count, noise)
    standard = left / np.sqrt(row_masses)[:, None]
    farthest = _farthest(np.abs(standard), rows)
    turn = np.diag(np.sign(standard[farthest, np.arange(len(values))]))
    for run in _tied_runs(values**2):
        turn[run, run] = _toward_farthest(standard[:, run], rows)
    return kernels.Svd(values[:count], left @ turn[:, :count], right @ turn[:, :count])


def _farthest(distances: Floats, rows: pd.Index) -> np.typing.NDArray[np.intp]:
    """Return the row with the largest distance in each column."""
    near = distances >= (1 - 1e-8) * distances.max(axis=0)
    farthest: np.typing.NDArray[np.intp] = near.argmax(axis=0)
    for column in np.flatnonzero(near.sum(axis=0) > 1):
        farthest[column] = min(np.flatnonzero(near[:, column]), key=lambda row: str(rows[int(row)]))
    return farthest


def _tied_runs(eigenvalues: Floats) -> Iterator[slice]:
    start = 0
    for end, tied in enumerate([*kernels.tied_with_next(eigenvalues), False], 1):
        if not tied:
            if end - start > 1:
                yield slice(start, end)
            start = end


def _toward_farthest(points: Floats, rows: pd.Index) -> Floats:
    """Return orthonormal directions, in columns: each at the point farthest from the span of those before."""
    directions = []
    for _ in range(points.shape[1]):
        lengths = np.linalg.norm(points, axis=1, keepdims=True)
        (farthest,) = _farthest(lengths, rows)
        directions.append(points[farthest] / lengths[farthest])
        points = points - np.outer(points @ directions[-1], directions[-1])
    return np.column_stack(directions)
