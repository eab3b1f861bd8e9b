"""Bootstrap intervals, each chosen by its measured coverage (see docs/calibration.md).

Sample eigenvalues are too large, and replicate ones larger again, so plain percentiles miss. All the intervals
here move the replicates back by the bias that they show.
"""

import numpy as np
from scipy.special import ndtri

from inercia.kernels._arguments import Floats


def _normal_point(confidence: float) -> float:
    return float(ndtri((1 + confidence) / 2))


def eigenvalue_interval(observed: float, replicates: Floats, confidence: float) -> tuple[float, float]:
    """Use a normal interval for the singular value, widened because the bias is itself uncertain."""
    roots = np.sqrt(replicates)
    bias = roots.mean() - np.sqrt(observed)
    margin = _normal_point(confidence) * np.sqrt(roots.var() + bias**2 / 4)
    lower, upper = np.maximum(np.sqrt(observed) - bias + np.array([-margin, margin]), 0) ** 2
    return lower, upper


def share_interval(
    observed: float, total: float, replicates: Floats, totals: Floats, confidence: float
) -> tuple[float, float]:
    """Use percentiles, after correcting the axis and the rest of the inertia, whose biases differ."""
    if observed >= total * (1 - 1e-12):
        return 1.0, 1.0
    part, rest = _without_noise(observed, replicates), _without_noise(total - observed, totals - replicates)
    rest += part
    np.divide(part, rest, out=part, where=rest > 0)
    lower, upper = np.quantile(part, [(1 - confidence) / 2, (1 + confidence) / 2], overwrite_input=True)
    return lower, upper


def _without_noise(observed: float, replicates: Floats) -> Floats:
    """Move replicates of a sum of squares to the mean and spread that the estimate has around the truth.

    Such a sum is about a non-central chi-square. With signal s and bias b its variance goes as 2 s + b, and the
    bootstrap takes the observed s + b for the signal.
    """
    bias = replicates.mean() - observed
    noise = np.clip(bias, 0, observed)
    shrink = np.sqrt((2 * observed - noise) / (2 * observed + noise))
    corrected: Floats = replicates - replicates.mean()
    corrected *= shrink
    corrected += observed - bias
    return np.maximum(corrected, 0, out=corrected)


def contribution_intervals(
    loadings: Floats, mean_squares: Floats, confidence: float
) -> tuple[Floats, Floats]:
    """Square a normal interval for each loading, whose square is the contribution."""
    margin = _normal_point(confidence) * np.sqrt(mean_squares)
    return np.maximum(np.abs(loadings) - margin, 0) ** 2, np.minimum(np.abs(loadings) + margin, 1) ** 2
