"""Lawley's two chi-square tests of the structure of a covariance matrix, for normal data."""

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from inercia.kernels._arguments import Floats


def equal_eigenvalues(eigenvalues: Floats, n: float) -> pd.DataFrame:
    """Test, for each number of axes kept, that all the other eigenvalues are equal (Lawley 1956)."""
    lines = []
    for kept in range(len(eigenvalues) - 1):
        rest, size = eigenvalues[kept:], len(eigenvalues) - kept
        mean = rest.mean()
        inequality = max(-np.log(rest / mean).sum(), 0)
        # If the rest are equal to rounding, a kept eigenvalue may equal them too.
        apart = np.sum((mean / (eigenvalues[:kept] - mean)) ** 2) if inequality > 1e-14 else 0
        factor = n - 1 - kept - (2 * size**2 + size + 2) / (6 * size) + apart
        lines.append(_chi_square(factor * inequality, (size + 2) * (size - 1) // 2))
    return pd.DataFrame(lines).rename_axis("kept")


def equal_correlations(correlations: Floats, n: float) -> pd.DataFrame:
    """Test that every pair of variables has the same correlation (Lawley 1963)."""
    size = len(correlations)
    pairs = correlations[np.triu_indices(size, 1)]
    mean, by_column = pairs.mean(), (correlations.sum(axis=0) - correlations.diagonal()) / (size - 1)
    rest = (1 - mean) ** 2
    weight = (size - 1) ** 2 * (1 - rest) / (size - (size - 2) * rest)
    statistic = (n - 1) / rest * (np.sum((pairs - mean) ** 2) - weight * np.sum((by_column - mean) ** 2))
    line = {"correlation": mean, **_chi_square(max(statistic, 0), (size + 1) * (size - 2) // 2)}
    return pd.DataFrame([line], ["equal correlations"])


def _chi_square(statistic: float, df: int) -> dict[str, float]:
    return {"statistic": statistic, "df": df, "pvalue": float(chdtrc(df, statistic))}
