"""A matrix of correlations or covariances, given in place of the data."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from inercia._errors import check_integer, listing, nearest, quote
from inercia.kernels._arguments import Floats
from inercia.kernels._random import MAX_TOTAL

from ._inputs import first_where
from ._numeric import NumericTable
from ._variables import as_frame

SINGULAR = 1e-11  # An eigenvalue of correlations this near 0 is lost in rounding.
_TYPING_ERROR = 1e-6


@dataclass(frozen=True, eq=False)
class CovarianceMatrix:
    """Symmetric ``values`` with a positive diagonal, from a sample of ``n``."""

    values: Floats
    labels: pd.Index
    named: bool
    n: int

    @classmethod
    def read(cls, matrix: Any, n: int) -> Self:
        """Take a square frame or array. One triangle may be missing; rows are matched by any labels.

        Whether any data could have this matrix is left to `spectrum`, for the variables that are used.
        """
        count = check_integer("n", n, 2, MAX_TOTAL)
        if hasattr(matrix, "columns"):
            matrix = as_frame(matrix)
            if matrix.shape[1] == len(matrix) + 1 and matrix.dtypes.iloc[0].kind == "O":
                matrix = matrix.set_index(matrix.columns[0])
        table = NumericTable.read(matrix)
        rows, labels, values = table.rows, table.columns, table.to_numpy()
        if len(rows) != len(labels):
            raise ValueError(
                f"The matrix has {len(rows):,} rows and {len(labels):,} columns, but must be square. "
                "For data with a row for each individual, use fit."
            )
        if not rows.equals(labels) and not rows.equals(pd.RangeIndex(len(rows))):
            rows, texts = rows.astype(str), labels.astype(str)
            for label in texts[~texts.isin(rows)]:
                raise ValueError(
                    f"The matrix has a column {quote(label)} but no such row. The nearest is "
                    f"{nearest(label, rows)}. Give rows and columns the same labels."
                )
            values = values[rows.get_indexer(texts)]
        values = np.where(np.isnan(values), values.T, values)
        NumericTable((values,), labels, labels, True).require_finite(remedy="Fill it in.")
        if (bad := first_where(np.diag(values) <= 0)) is not None:
            raise ValueError(
                f"The diagonal holds {values[bad[0], bad[0]]:g} for {quote(labels[bad[0]])}, where a "
                "positive variance or a correlation of 1 belongs. Correct it, or drop a constant variable."
            )
        deviations = np.sqrt(np.diag(values))
        apart = np.abs(values - values.T) > _TYPING_ERROR * np.outer(deviations, deviations)
        if (bad := first_where(apart)) is not None:
            i, j = bad
            raise ValueError(
                f"The matrix is not symmetric: for {quote(labels[i])} and {quote(labels[j])} it holds both "
                f"{values[i, j]:g} and {values[j, i]:g}. Correct one, or leave one triangle empty (NaN)."
            )
        return cls((values + values.T) / 2, labels, table.named, count)


def correlations_of(covariances: Floats) -> tuple[Floats, Floats]:
    """Return the correlations and the standard deviations."""
    deviations = np.sqrt(np.diag(covariances))
    correlations = covariances / np.outer(deviations, deviations)
    np.fill_diagonal(correlations, 1)
    return correlations, deviations


def spectrum(correlations: Floats, labels: pd.Index) -> tuple[Floats, Floats]:
    """Return the eigenvalues, rising from at least 0, and their vectors. Refuse impossible correlations."""
    values, vectors = np.linalg.eigh(correlations)
    if values[0] < -SINGULAR * len(values):
        involved = labels[np.abs(vectors[:, 0]) > 0.3 * np.abs(vectors[:, 0]).max()]
        raise ValueError(
            f"The matrix is not positive definite (an eigenvalue of its correlations is {values[0]:.3g}), so "
            f"no data could give it. Check the entries among {listing(involved)}: a typing error, rounding "
            "or pairwise deletion of missing values can do this."
        )
    return np.maximum(values, 0), vectors


def collinear(values: Floats, vectors: Floats, labels: pd.Index) -> pd.Index:
    """From a `spectrum`, list the variables that are linear combinations of one another."""
    return labels[np.flatnonzero(np.square(vectors[:, values < SINGULAR]).sum(axis=1) > 1e-8)]
