"""Whether correlations are worth factoring: Kaiser's sampling adequacy, and Bartlett's test of sphericity."""

import numpy as np

from inercia.kernels._arguments import Floats
from inercia.tables._matrix import correlations_of

from ._common_factors import bartlett_multiplier, degrees_of_freedom
from ._latent_sample import CovarianceSample
from ._latent_tests import ChiSquare


def sampling_adequacy(sample: CovarianceSample) -> tuple[float, Floats]:
    """Return the KMO of the whole and of each variable. It is NaN if the correlations have no inverse.

    An uncorrelated variable gets 1/2, the limit as its correlations vanish.
    """
    size = len(sample.labels)
    if sample.singularity:
        return np.nan, np.full(size, np.nan)
    partial, _ = correlations_of(sample.power(-1))
    plain, left = (
        np.square(matrix - np.eye(size)).sum(axis=0) + 1e-24 for matrix in (sample.correlations, partial)
    )
    return float(plain.sum() / (plain + left).sum()), plain / (plain + left)


def sphericity(sample: CovarianceSample) -> ChiSquare:
    """Test that no two variables are correlated."""
    size = len(sample.labels)
    discrepancy = np.nan if sample.singularity else -np.log(sample.eigenvalues).sum()
    statistic = bartlett_multiplier(sample.n, size, 0) * discrepancy
    return ChiSquare.of(statistic, degrees_of_freedom(size, 0), sample.simple)
