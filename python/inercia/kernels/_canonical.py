"""The permutation test of canonical correspondence analysis."""

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import as_bounded
from ._loader import native
from ._plan import Plan
from ._simulate import KEEP_ALL, Simulation, Tally, require_lanes, run_simulation


def simulate_predictors(
    responses: ArrayLike,
    predictors: ArrayLike,
    conditions: ArrayLike,
    masses: ArrayLike,
    plan: Plan,
    tally: Tally = KEEP_ALL,
    *,
    first_axis: bool = False,
) -> Simulation:
    """Regress fixed responses on predictors whose rows are permuted.

    A replicate's value is the sum of squares that the predictors explain, over what they leave or a
    millionth of the whole if that is more. With ``first_axis``, a second value has their first eigenvalue
    over the same.

    Parameters
    ----------
    responses : (sites, responses) array
        Already weighted by the roots of the masses. The conditions are taken out of them.
    predictors : (sites, predictors) array
        Not weighted: each replicate permutes them, weights them, and takes the conditions out.
    conditions : (sites, conditions) array
        Weighted and orthonormal. For centring, include the roots of the masses.
    masses : (sites,) array
    plan : Plan
    tally : Tally
    first_axis : bool
    """
    fixed, moved = as_bounded("responses", responses, 2), as_bounded("predictors", predictors, 2)
    given, weights = as_bounded("conditions", conditions, 2), as_bounded("masses", masses, 1)
    if not len(fixed) == len(moved) == len(given) == len(weights) or not (fixed.size and moved.size):
        raise ValueError("responses, predictors, conditions and masses must each have a row for every site.")
    if weights.min() < 0:
        raise ValueError("masses must not be negative.")
    if not np.allclose(given.T @ given, np.eye(given.shape[1]), atol=1e-8):
        raise ValueError("conditions must have orthonormal columns.")
    require_lanes(moved.size + moved.shape[1] ** 2, plan)
    # Turning the responses changes no value, and leaves a triangle of zeros that the kernel skips.
    triangle = np.linalg.qr((fixed - given @ (given.T @ fixed)).T, mode="r")
    arguments = moved.T, np.sqrt(weights), np.vstack([given.T, triangle]), given.shape[1], bool(first_axis)
    return run_simulation(native.simulate_predictors, arguments, 2 if first_axis else 1, plan, tally)
