"""What is left of the links between blocks of columns once a few common factors account for all they can."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from inercia.kernels._arguments import Floats, require_memory

from ._spread import leading_pairs

_MOST_STEPS = 50
_TOLERANCE = 1e-3  # The last, linear step leaves only the square of this.


class CommonFactors(NamedTuple):
    """``loadings`` has a row for each factor. ``solver`` is that of `kernels.NoiseModel`."""

    loadings: Floats
    solver: Floats
    residuals: Floats


def fit_common_factors(links: Floats, linked: NDArray[np.bool_], count: int) -> CommonFactors:
    """Fit L'L to the ``linked`` cells of a symmetric matrix, which is 0 elsewhere, by least squares.

    Iterated principal axes come near. One Gauss-Newton step ends the fit, so that the residuals are the same
    linear function of the sample's noise as those of a replicate are of its own.
    """
    size = len(links)
    require_memory(
        40 * (count * size) ** 2, f"Testing axis {count + 1} of {size:,} columns", "Test fewer, with n_axes."
    )
    unknown = np.zeros_like(links)
    for _ in range(_MOST_STEPS):
        values, vectors = leading_pairs(links + unknown, count)
        loadings = (vectors[:, :count] * np.sqrt(np.maximum(values[:count], 0))).T
        before, unknown = unknown, loadings.T @ loadings * ~linked
        if np.abs(unknown - before).max() < _TOLERANCE:
            break
    normal = linked[None, :, None, :] * loadings[:, None, None, :] * loadings.T[None, :, :, None]
    own = np.arange(size)
    normal[:, own, :, own] += np.tensordot(linked, loadings.T[:, :, None] * loadings.T[:, None, :], 1)
    solver = np.asarray(np.linalg.pinv(normal.reshape(count * size, -1), 1e-9, hermitian=True), np.float64)
    residuals = links - loadings.T @ loadings * linked
    change = loadings.T @ (solver @ (loadings @ residuals).ravel()).reshape(count, size)
    return CommonFactors(loadings, solver, residuals - (change + change.T) * linked)
