"""Extraction and rotation of common factors, each from enough starts to pass by poor local optima."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from inercia._errors import listing
from inercia.kernels._arguments import Floats
from inercia.kernels._latent import (
    FAILED,
    PROPER,
    Extraction,
    Rotation,
    extract_factors,
    rotate_factors,
)
from inercia.tables._matrix import SINGULAR

from ._sample import CovarianceSample

_FLOOR = 0.005
_STARTS = 32
_CLEAR = 1.5  # The ratio of two eigenvalues past which the first one's factor has no rival.


class Extracted(NamedTuple):
    """Unrotated ``loadings``, with a column for each factor, and how they were found."""

    extraction: Extraction
    uniquenesses: Floats
    loadings: Floats
    discrepancy: float
    n_iter: int

    @property
    def method(self) -> str:
        """The name of the extraction."""
        return self.extraction.method

    @property
    def heywood(self) -> np.typing.NDArray[np.bool_]:
        """Which uniquenesses are held at their floor."""
        iterative = self.method != "principal_components"
        return iterative & (self.uniquenesses <= self.extraction.floors * (1 + 1e-9))

    @property
    def implied(self) -> Floats:
        """The correlations that the model gives."""
        return self.loadings @ self.loadings.T + np.diag(self.uniquenesses)

    @property
    def undetermined(self) -> bool:
        """Whether the uniquenesses could change, along with the loadings, and give the same correlations."""
        basis = np.linalg.qr(self.loadings).Q
        if np.square(basis).sum(axis=1).max() < 0.49:  # The curvature is then diagonally dominant.
            return False
        free = np.ix_(~self.heywood, ~self.heywood)
        curvature = np.square(np.eye(len(basis)) - basis @ basis.T)[free]
        return bool(np.linalg.eigvalsh(curvature).min(initial=1) < 1e-11)


def degrees_of_freedom(variables: int, factors: int) -> int:
    """Count the correlations that are left over once the loadings are fitted."""
    return ((variables - factors) ** 2 - variables - factors) // 2


def most_factors(variables: int, df: int = 0) -> int:
    """Return the largest number of common factors that leaves ``df``, or -1."""
    return sum(degrees_of_freedom(variables, factors) >= df for factors in range(variables + 1)) - 1


def bartlett_multiplier(n: int, variables: int, factors: int) -> float:
    """Return what turns the discrepancy into a chi-square. It stays positive in the smallest samples."""
    return max(n - 1 - (2 * variables + 5) / 6 - 2 * factors / 3, 1)


def unexplained(sample: CovarianceSample) -> Floats:
    """Return 1 less each variable's squared multiple correlation, which bounds its uniqueness."""
    shares: Floats = 1 / (np.square(sample.eigenvectors) @ (1 / np.maximum(sample.eigenvalues, SINGULAR)))
    return shares


def extract(sample: CovarianceSample, method: str, factors: int, iterations: int) -> Extracted:
    """Fit from the usual start, and from many if the last factor has a rival or the solution is improper."""
    size, ceilings = len(sample.labels), unexplained(sample)
    # A variable that the others all but determine has a true uniqueness below the usual floor.
    extraction = Extraction(method, factors, np.minimum(_FLOOR, ceilings / 20), iterations)
    # Going by rank, the starts do not depend on the order of the columns.
    starts = _shares(size, factors)[:, ceilings.argsort().argsort()] * ceilings
    spectrum = sample.eigenvalues[::-1]
    clear = (
        method == "principal_components" or not factors or spectrum[factors - 1] > _CLEAR * spectrum[factors]
    )
    fits = extract_factors(sample.correlations, extraction, starts[:1]) if clear else None
    if fits is None or fits.outcomes[0] != PROPER:
        fits = extract_factors(sample.correlations, extraction, starts)
    best = fits.best()
    if fits.outcomes[best] == FAILED:
        raise ValueError(
            f"The extraction of {factors} factors did not converge in {iterations:,} steps. Raise max_iter, "
            "or ask for fewer factors."
        )
    loadings, _ = _arranged(fits.values[best, size:-1].reshape(factors, size).T, np.eye(factors))
    n_iter = max(int(fits.values[best, -1]), 1)
    return Extracted(extraction, fits.values[best, :size].copy(), loadings, float(fits.minima[best]), n_iter)


def require_room_for(sample: CovarianceSample, method: str, factors: int) -> None:
    """Refuse more factors than the correlations can determine."""
    size, rank = len(sample.labels), np.count_nonzero(sample.eigenvalues >= SINGULAR)
    if method == "ml":
        sample.require_inverse(', or method="principal_axis"')
    if method != "principal_components" and factors > (most := most_factors(size)):
        remedy = f"Ask for at most {most}" if most else "Give at least 3 variables"
        raise ValueError(
            f"n_components={factors} is too many common factors for {size:,} variables: there would be more "
            f'unknowns than correlations. {remedy}, or use method="principal_components".'
        )
    if factors > rank:
        raise ValueError(
            f"n_components={factors} is too many factors for correlations of rank {rank}. Ask for at most "
            f"{rank}."
        )


def diagnose(sample: CovarianceSample, extracted: Extracted) -> list[str]:
    """Refuse a solution that is not unique, and return the notes on one that is."""
    factors, notes = extracted.extraction.factors, []
    if extracted.method != "principal_components":
        if np.square(extracted.loadings[:, -1]).sum() < 1e-7 or extracted.undetermined:
            raise ValueError(
                f"n_components={factors} is too many common factors for these correlations: many different "
                "loadings fit them equally well, as when a factor has fewer than three variables of its own. "
                'Ask for fewer, or use method="principal_components".'
            )
        if extracted.heywood.any():
            notes.append(
                "Heywood case: the factors take all the variance of "
                f"{listing(sample.labels[extracted.heywood])}, whose uniqueness is held just above 0. The "
                "usual causes are too many factors, a factor with fewer than three variables, or a small "
                "sample."
            )
    if sample.singularity:
        notes.append(f"{sample.singularity}, so the KMO and Bartlett's test are not defined.")
    return notes


def rotate(loadings: Floats, rotation: Rotation) -> tuple[Floats, Floats]:
    """Return the simplest loadings that any start leads to, and the correlations of their factors."""
    size, factors = loadings.shape
    if factors == 1 or not rotation.method:
        return loadings, np.eye(factors)
    fits = rotate_factors(rotation, _turns(factors) @ loadings.T)
    best = fits.best()
    if fits.outcomes[best] == FAILED:
        raise ValueError(
            f"The rotation of {factors} factors did not converge, which happens when some of them are too "
            'weak to be told apart. Ask for fewer, or use rotation="varimax".'
        )
    rotated, correlations = np.split(fits.values[best], [loadings.size])
    return _arranged(rotated.reshape(factors, size).T, correlations.reshape(factors, factors))


def variances(loadings: Floats, correlations: Floats) -> Floats:
    """Share the common variance among factors that may be correlated."""
    shares: Floats = (loadings * (loadings @ correlations)).sum(axis=0)
    return shares


@lru_cache(maxsize=8)
def _shares(size: int, factors: int) -> Floats:
    """Return starts for the uniquenesses, as shares of their ceilings: Jöreskog's, then arbitrary ones."""
    shares = np.random.default_rng(0).uniform(0.05, 1, (_STARTS, size))
    shares[0] = 1 - factors / size / 2
    return shares


@lru_cache(maxsize=8)
def _turns(factors: int) -> Floats:
    """Return orthogonal matrices: the identity, then arbitrary ones."""
    turns: Floats = np.linalg.qr(np.random.default_rng(0).standard_normal((_STARTS, factors, factors))).Q
    turns[0] = np.eye(factors)
    return turns


def _arranged(loadings: Floats, correlations: Floats) -> tuple[Floats, Floats]:
    """Order the factors by variance, and make the largest loading of each positive."""
    order = np.argsort(-variances(loadings, correlations), kind="stable")
    signs = np.where(loadings[np.abs(loadings).argmax(axis=0), np.arange(len(order))] < 0, -1.0, 1.0)
    return (loadings * signs)[:, order], (correlations * np.outer(signs, signs))[np.ix_(order, order)] + 0.0
