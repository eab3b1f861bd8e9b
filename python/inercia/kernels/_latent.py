"""Exploratory and confirmatory factor models: fits from several starts, and refits of replicates."""

from typing import NamedTuple

import numpy as np

from ._arguments import Floats, Integers, require_memory, thread_count
from ._loader import native
from ._plan import Plan
from ._simulate import KEEP_ALL, Tally, run_simulation
from ._survey_replicates import SurveyDesign

EXTRACTIONS = ("principal_components", "principal_axis", "ml")
ROTATIONS = (None, "varimax", "quartimax", "promax", "oblimin")
PROPER, IMPROPER, FAILED = 0, 1, 2


class Extraction(NamedTuple):
    """A position in `EXTRACTIONS`, a number of factors, the least uniquenesses, and a limit on steps."""

    method: int
    factors: int
    floors: Floats
    iterations: int


class Rotation(NamedTuple):
    """A position in `ROTATIONS`, and whether to use Kaiser's normalization."""

    method: int = 0
    normalize: bool = False


class Layout(NamedTuple):
    """A path model. Observed variables come first, and each factor after all that load on it.

    Attributes
    ----------
    observed, factors, parameters : int
    cells : (cells, 4) array
        1 for a loading or 0 for a covariance, its two variables, and its parameter or -1.
    values : (cells,) array
        What multiplies the parameter, or the value of a cell that has none.
    """

    observed: int
    factors: int
    parameters: int
    cells: Integers
    values: Floats


class Source(NamedTuple):
    """Centred rows and their design; or, without one, the root of the covariances of normal samples."""

    data: Floats
    design: SurveyDesign | None
    df: int


class Fits(NamedTuple):
    """For each start or replicate: `PROPER`, `IMPROPER` or `FAILED`, what was minimised, and the solution."""

    outcomes: Floats
    minima: Floats
    values: Floats

    def best(self) -> int:
        """Return the first start that converged to the least minimum, or else the one that got lowest."""
        least = self.minima.min()
        tied = (self.minima <= least + 1e-9 * (1 + abs(least))) & (self.outcomes != FAILED)
        return int(tied.argmax() if tied.any() else self.minima.argmin())


def extract_factors(correlations: Floats, extraction: Extraction, starts: Floats) -> Fits:
    """From each row of uniquenesses, find the uniquenesses, the loadings by factor, and the iterations."""
    _require_room(len(correlations), 1)
    return _split(native.extract_factors(correlations, extraction, starts))


def rotate_factors(rotation: Rotation, starts: Floats) -> Fits:
    """From each (factors, variables) matrix, find the rotated loadings and then the factors' correlations."""
    return _split(native.rotate_factors(rotation, starts.shape[1], starts.reshape(len(starts), -1)))


def fit_structure(
    covariances: Floats, layout: Layout, anchor: Floats, iterations: int, starts: Floats
) -> Fits:
    """From each start, find the parameters, the standardized cells and the iterations.

    A factor of arbitrary sign takes the one that agrees with the parameters ``anchor``.
    """
    return _split(native.fit_structure(covariances, layout, anchor, iterations, starts))


def describe_structure(layout: Layout, parameters: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the variables' total effects and covariances, and the discrepancy's expected Hessian."""
    _require_room(max(layout.parameters, layout.observed + layout.factors), 1)
    effects, covariances, lower = native.describe_structure(layout, parameters)
    return effects, covariances, lower + np.tril(lower, -1).T


def refit_factors(
    source: Source,
    extraction: Extraction,
    start: Floats,
    plan: Plan,
    tally: Tally = KEEP_ALL,
    rotated: tuple[Rotation, Floats] | None = None,
) -> Fits:
    """Refit replicates from the uniquenesses ``start``. Without ``rotated``, keep no solutions.

    It holds the rotation and the observed (factors, variables) loadings. A solution is the uniquenesses, the
    matched loadings, the factors' correlations, and each factor's cosine with the observed one.
    """
    rotation, observed = rotated or (Rotation(), np.empty((0, len(start))))
    width = (len(start) + len(observed)) * (len(observed) + 1) if rotated else 0
    _require_room(len(start), thread_count(plan.n_jobs) + 1)
    arguments = source, extraction, start, rotation, observed
    return _split(run_simulation(native.refit_factors, arguments, 2 + width, plan, tally).values)


def refit_structure(
    source: Source,
    layout: Layout,
    start: Floats,
    iterations: int,
    plan: Plan,
    tally: Tally = KEEP_ALL,
    *,
    solutions: bool = False,
) -> Fits:
    """Refit replicates from the parameters ``start``. A solution is its parameters and standardized cells."""
    width = layout.parameters + len(layout.cells) if solutions else 0
    _require_room(max(layout.parameters, layout.observed + layout.factors), thread_count(plan.n_jobs) + 1)
    arguments = source, layout, start, iterations, not solutions
    return _split(run_simulation(native.refit_structure, arguments, 2 + width, plan, tally).values)


def _split(rows: Floats) -> Fits:
    return Fits(rows[:, 0], rows[:, 1], rows[:, 2:])


def _require_room(size: int, copies: int) -> None:
    require_memory(
        100 * size**2 * native.LANES * copies, f"A model with {size:,} unknowns", "Use fewer variables."
    )
