"""Regression: replicates of linear and logistic fits, a pass of Newton's method, and score tests."""

from collections.abc import Sequence
from typing import NamedTuple

from numpy.typing import ArrayLike

from inercia._errors import check_integer

from ._arguments import Floats, Integers, as_bounded, as_floats, as_integers, thread_count
from ._loader import native
from ._moments import Columns, as_arrays, require_products
from ._plan import Plan
from ._simulate import KEEP_ALL, Simulation, Tally, require_lanes, run_simulation
from ._survey_replicates import SurveyDesign, occupied_design


class LogisticSums(NamedTuple):
    """The ``information`` or its triangle, the ``score``, and the ``loss``: minus the log-likelihood."""

    information: Floats
    score: Floats
    loss: float


class NullModel(NamedTuple):
    """A model without the columns under test.

    Attributes
    ----------
    residuals : (rows,) array
    residuals : (rows,) array
        What it leaves of the response.
    given, tested : (columns, rows) arrays
        The model's columns and the others, orthonormal together.
    unit_ends : (units,) array
        One past the last row of each independent unit, or empty if the rows are exchangeable.
    """

    residuals: Floats
    given: Floats
    tested: Floats
    unit_ends: Integers


def bootstrap_regressions(
    whitened: ArrayLike,
    design: SurveyDesign,
    triangle: ArrayLike,
    means: ArrayLike,
    equations: Sequence[tuple[int, int]],
    plan: Plan,
    *,
    standardized: bool = False,
) -> Floats:
    """Return the intercept and slopes of each equation, side by side, with a row for each replicate.

    The data are ``means + whitened @ triangle``, where the triangle is upper and ``whitened`` has unit
    covariances. The equation ``(k, j)`` regresses column j on the first k. It gives NaN in a replicate
    where those are collinear.

    ``equations`` lists those pairs, and ``standardized`` gives the slopes of standardized variables.
    """
    data, laid_out = as_bounded("whitened", whitened, 2), occupied_design(design)
    pairs = tuple(
        (check_integer("predictors", k, 1, data.shape[1]), check_integer("response", j)) for k, j in equations
    )
    fit = as_bounded("triangle", triangle, 2, 1e150), as_bounded("means", means, 1, 1e150)
    require_lanes(len(data) // 4 + fit[0].size, plan)
    arguments, width = (data, laid_out, *fit, pairs, bool(standardized)), sum(k + 1 for k, _ in pairs)
    return run_simulation(native.bootstrap_regressions, arguments, width, plan, KEEP_ALL).values


def logistic_sums(
    data: Columns,
    centre: ArrayLike,
    signed_weights: ArrayLike,
    coefficients: ArrayLike,
    *,
    triangular: bool = False,
    n_jobs: int | None = None,
) -> LogisticSums:
    """Make one pass over the rows ``(1, data - centre)``, whose weights are negative where there is no event.

    With ``triangular``, the information is given as the R of a QR decomposition. ``data`` is as in `moments`.

    The sums are taken at the ``coefficients``, under those ``signed_weights``.
    """
    rows = as_arrays(data), as_floats("centre", centre, 1), as_floats("signed_weights", signed_weights, 1)
    point = as_bounded("coefficients", coefficients, 1, 1e300)
    require_products(len(point))
    return LogisticSums(*native.logistic_sums(*rows, point, bool(triangular), thread_count(n_jobs)))


def bootstrap_logistic(columns: ArrayLike, design: SurveyDesign, start: ArrayLike, plan: Plan) -> Floats:
    """Return the coefficients of each replicate, or NaN where its likelihood has no single maximum.

    ``columns`` has a row for each coefficient, whitened so that the information at ``start`` is the identity,
    and negated where there is no event.
    """
    data, first = as_bounded("columns", columns, 2), as_bounded("start", start, 1)
    require_lanes(data.shape[1] // 2 + len(data) ** 2, plan)
    arguments = data, occupied_design(design), first
    return run_simulation(native.bootstrap_logistic, arguments, len(first), plan, KEEP_ALL).values


def score_statistic(model: NullModel, robust: bool) -> float:
    """Return U'V^-1 U: U is the score of ``model``'s tested columns, V its ``robust`` or usual variance."""
    return native.score_statistic(_checked(model), bool(robust))


def simulate_scores(model: NullModel, robust: bool, plan: Plan, tally: Tally = KEEP_ALL) -> Simulation:
    """Measure `score_statistic` with ``model``'s residuals permuted, or with a random sign for each unit."""
    model = _checked(model)
    require_lanes(model.tested.size // 4 + model.residuals.size, plan)
    return run_simulation(native.simulate_scores, (model, bool(robust)), 1, plan, tally)


def _checked(model: NullModel) -> NullModel:
    return NullModel(
        as_bounded("residuals", model.residuals, 1),
        as_bounded("given", model.given, 2),
        as_bounded("tested", model.tested, 2),
        as_integers("unit_ends", model.unit_ends, 1),
    )
