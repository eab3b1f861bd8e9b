"""Bootstrap intervals, each chosen by its measured coverage (see docs/calibration.md).

Sample eigenvalues are too large, and replicate ones larger again, so plain percentiles miss. The intervals
here allow for the bias that the replicates show.
"""

import numpy as np
from scipy.special import ndtri

from inercia.kernels._arguments import Floats, Integers


def normal_point(confidence: float) -> float:
    """Return how many standard deviations a two-sided normal interval spans on each side."""
    return float(ndtri((1 + confidence) / 2))


def few_units_factor(weights: Floats, copies: Integers | int = 1) -> float:
    """Return how much wider to make a bootstrap's spread when it resamples few units, of these weights.

    It follows the ratio of Hotelling's quantile to chi-square's, and stays finite for the smallest samples.
    """
    return float(1 + 3 * np.sum(copies * weights**2) / np.sum(copies * weights) ** 2)


def eigenvalue_interval(
    observed: float, replicates: Floats, point: float, counts: Integers | None = None
) -> tuple[float, float]:
    """Use a normal interval for the singular value, widened because the bias is itself uncertain."""
    roots = np.sqrt(np.maximum(replicates, 0))
    mean = np.average(roots, weights=counts)
    roots -= mean
    bias = mean - np.sqrt(observed)
    margin = point * np.sqrt(np.average(np.square(roots, out=roots), weights=counts) + bias**2 / 4)
    lower, upper = np.maximum(np.sqrt(observed) - bias + np.array([-margin, margin]), 0) ** 2
    return lower, upper


def share_interval(
    observed: float, total: float, replicates: Floats, totals: Floats, confidence: float, widening: float
) -> tuple[float, float]:
    """Use percentiles, after correcting the axis and the rest of the inertia, whose biases differ."""
    if observed >= total * (1 - 1e-12):
        return 1.0, 1.0
    part = _plausible_values(observed, replicates.copy(), widening)
    whole = _plausible_values(total - observed, totals - replicates, widening)
    whole += part
    np.divide(part, whole, out=part, where=whole > 0)
    lower, upper = np.quantile(part, [(1 - confidence) / 2, (1 + confidence) / 2], overwrite_input=True)
    return lower, upper


def _plausible_values(observed: float, values: Floats, widening: float) -> Floats:
    """Turn replicates of a sum of squares, in place, into population values that could have given it.

    Such a sum x is about a non-central chi-square. With bias b, the root of x - b / 2 has a spread that does
    not depend on the signal, so on that scale a replicate's error can be taken off the estimate.
    """
    bias = values.mean() - observed
    offset = max(bias, 0) / 2
    values -= offset
    np.sqrt(np.maximum(values, 0, out=values), out=values)
    values -= values.mean()
    values *= -widening
    values += np.sqrt(max(observed - bias + offset, 0))
    np.square(np.maximum(values, 0, out=values), out=values)
    values -= offset
    return np.maximum(values, 0, out=values)


def contribution_intervals(loadings: Floats, mean_squares: Floats, point: float) -> tuple[Floats, Floats]:
    """Square a normal interval for each loading, whose square is the contribution."""
    margin = point * np.sqrt(mean_squares)
    return np.maximum(np.abs(loadings) - margin, 0) ** 2, np.minimum(np.abs(loadings) + margin, 1) ** 2
