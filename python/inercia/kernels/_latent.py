"""Exploratory and confirmatory factor models: fits from several starts, and refits of replicates."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inercia._errors import check_choice, check_integer

from ._arguments import Floats, Integers, as_bounded, as_floats, as_integers, require_memory, thread_count
from ._loader import native
from ._plan import Plan
from ._simulate import KEEP_ALL, Tally, run_simulation
from ._survey_replicates import SurveyDesign, occupied_design

EXTRACTIONS = ("principal_components", "principal_axis", "ml")
ROTATIONS = (None, "varimax", "quartimax", "promax", "oblimin")
PROPER, IMPROPER, FAILED = 0, 1, 2


class Extraction(NamedTuple):
    """A ``method`` of `FactorAnalysis`, and its number of ``factors``.

    ``floors`` are the least uniquenesses, and ``iterations`` limits the steps.
    """

    method: str
    factors: int
    floors: Floats
    iterations: int


class Rotation(NamedTuple):
    """A rotation ``method`` of `FactorAnalysis`, and whether to ``normalize`` as Kaiser does."""

    method: str | None = None
    normalize: bool = False


class Layout(NamedTuple):
    """A path model. Observed variables come first, and each factor after all that load on it.

    Attributes
    ----------
    observed, factors, parameters : int
        How many there are of each.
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
    """Centred rows in ``data``, with their design.

    Without a design, ``data`` is the root of the covariances of normal samples, which have ``df`` degrees of
    freedom.
    """

    data: Floats
    design: SurveyDesign | None
    df: int


class Fits(NamedTuple):
    """For each start or replicate: its ``outcomes``, the ``minima`` reached, and the solution's ``values``.

    An outcome is 0 for a proper solution, 1 for an improper one, and 2 for none, whose values may be NaN.
    """

    outcomes: Floats
    minima: Floats
    values: Floats

    def best(self) -> int:
        """Return the first start that converged to the least minimum, or else the one that got lowest."""
        least = self.minima.min()
        tied = (self.minima <= least + 1e-9 * (1 + abs(least))) & (self.outcomes != FAILED)
        return int(tied.argmax() if tied.any() else self.minima.argmin())


def extract_factors(correlations: ArrayLike, extraction: Extraction, starts: ArrayLike) -> Fits:
    """Factor the ``correlations`` by an ``extraction``, from each row of uniquenesses in ``starts``.

    A solution is the uniquenesses, the loadings by factor, and the iterations.
    """
    matrix = as_bounded("correlations", correlations, 2)
    _require_room(len(matrix), 1)
    return _split(native.extract_factors(matrix, _extraction(extraction), as_bounded("starts", starts, 2)))


def rotate_factors(rotation: Rotation, starts: ArrayLike) -> Fits:
    """Apply a ``rotation`` to each (factors, variables) matrix in ``starts``.

    A solution is the rotated loadings, and then the factors' correlations.
    """
    given = as_bounded("starts", starts, 3)
    _require_room(given.shape[1], 1)
    return _split(native.rotate_factors(_rotation(rotation), given.shape[1], given.reshape(len(given), -1)))


def fit_structure(
    covariances: ArrayLike, layout: Layout, anchor: ArrayLike, iterations: int, starts: ArrayLike
) -> Fits:
    """Fit a ``layout`` to the ``covariances`` from each of the ``starts``, in at most ``iterations`` steps.

    A solution is the parameters, the standardized cells and the iterations.
    A factor of arbitrary sign takes the one that agrees with the parameters ``anchor``.
    """
    given = as_bounded("covariances", covariances, 2), _layout(layout, 1), _parameters("anchor", anchor, 1)
    steps = check_integer("iterations", iterations, 0)
    return _split(native.fit_structure(*given, steps, _parameters("starts", starts, 2)))


def describe_structure(layout: Layout, parameters: ArrayLike) -> tuple[Floats, Floats, Floats]:
    """Return a ``layout``'s total effects, covariances and expected Hessian, at these ``parameters``."""
    effects, covariances, lower = native.describe_structure(
        _layout(layout, 1), as_floats("parameters", parameters, 1)
    )
    return effects, covariances, lower + np.tril(lower, -1).T


def refit_factors(
    source: Source,
    extraction: Extraction,
    start: ArrayLike,
    plan: Plan,
    tally: Tally = KEEP_ALL,
    rotated: tuple[Rotation, ArrayLike] | None = None,
) -> Fits:
    """Repeat an ``extraction`` on replicates of the ``source``, from the uniquenesses ``start``.

    ``rotated`` holds the rotation and the observed (factors, variables) loadings; without it, no solutions
    are kept. A solution is the uniquenesses, the matched loadings, the factors' correlations, and each
    factor's cosine with the observed one.
    """
    start = as_bounded("start", start, 1)
    rotation, loadings = rotated or (Rotation(), np.empty((0, len(start))))
    observed = as_bounded("loadings", loadings, 2)
    width = (len(start) + len(observed)) * (len(observed) + 1) if rotated else 0
    _require_room(len(start), thread_count(plan.n_jobs) + 1)
    arguments = _source(source), _extraction(extraction), start, _rotation(rotation), observed
    return _split(run_simulation(native.refit_factors, arguments, 2 + width, plan, tally).values)


def refit_structure(
    source: Source,
    layout: Layout,
    start: ArrayLike,
    iterations: int,
    plan: Plan,
    tally: Tally = KEEP_ALL,
    *,
    solutions: bool = False,
) -> Fits:
    """Refit a ``layout`` to replicates of the ``source``, from the parameters ``start``.

    Each takes at most ``iterations`` steps. With ``solutions``, its parameters and standardized cells are
    kept.
    """
    layout, steps = _layout(layout, thread_count(plan.n_jobs) + 1), check_integer("iterations", iterations, 0)
    width = layout.parameters + len(layout.cells) if solutions else 0
    arguments = _source(source), layout, _parameters("start", start, 1), steps, not solutions
    return _split(run_simulation(native.refit_structure, arguments, 2 + width, plan, tally).values)


def _extraction(given: Extraction) -> tuple[int, int, Floats, int]:
    check_choice("method", given.method, EXTRACTIONS)
    factors, steps = (
        check_integer("factors", given.factors, 0),
        check_integer("iterations", given.iterations, 0),
    )
    return EXTRACTIONS.index(given.method), factors, as_bounded("floors", given.floors, 1), steps


def _rotation(given: Rotation) -> tuple[int, bool]:
    if given.method is not None:
        check_choice("rotation", given.method, [name for name in ROTATIONS if name])
    return ROTATIONS.index(given.method), bool(given.normalize)


def _layout(given: Layout, copies: int) -> Layout:
    observed, factors = check_integer("observed", given.observed), check_integer("factors", given.factors)
    parameters = check_integer("parameters", given.parameters, 0)
    _require_room(max(parameters, observed + factors), copies)
    cells = as_integers("cells", given.cells, 2)
    return Layout(observed, factors, parameters, cells, _parameters("values", given.values, 1))


def _parameters(name: str, values: ArrayLike, ndim: int) -> Floats:
    return as_bounded(name, values, ndim, 1e300)  # A model may fix any value, whatever the units of the data.


def _source(given: Source) -> Source:
    design = None if given.design is None else occupied_design(given.design)
    return Source(as_bounded("data", given.data, 2), design, check_integer("df", given.df, 0))


def _split(rows: Floats) -> Fits:
    return Fits(rows[:, 0], rows[:, 1], rows[:, 2:])


def _require_room(size: int, copies: int) -> None:
    require_memory(
        100 * size**2 * native.LANES * copies, f"A model with {size:,} unknowns", "Use fewer variables."
    )
