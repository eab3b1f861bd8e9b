"""Regression on the components of PLS or PCA: the fit, its folds and its bootstrap."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inercia._errors import check_integer

from ._arguments import Floats, as_bounded, as_floats, as_integers, require_memory, thread_count
from ._loader import native
from ._plan import Plan
from ._simulate import KEEP_ALL, run_simulation
from ._survey_replicates import SurveyDesign, occupied_design

_FEW_ROWS = 96
_FEW_FOLDS = 16


class ComponentModel(NamedTuple):
    """What to fit.

    Attributes
    ----------
    origins : array
        What was taken off each column of x, and then of y.
    predictors : int
        How many of the columns are x.
    scale : bool
        Whether to give each predictor unit variance.
    components : int
        The most to fit.
    principal : bool
        Whether the components are those of PCA, and not of PLS.
    """

    origins: Floats
    predictors: int
    scale: bool
    components: int
    principal: bool


class ComponentFit(NamedTuple):
    """The ``means`` and centred ``squares`` of the cells, and a row for each component that exists.

    Z, the centred predictors times ``scales``, has a sum of squares of 1. The scores are Z ``rotations``',
    and the responses have ``slopes`` on them. ``directions`` are the weights of the components.
    """

    means: Floats
    squares: Floats
    scales: Floats
    directions: Floats
    rotations: Floats
    slopes: Floats


def fit_components(
    cells: ArrayLike, model: ComponentModel, directions: ArrayLike | None = None
) -> ComponentFit:
    """Fit ``model`` along the rows of ``directions``, which a ``principal`` one needs, or those of PLS.

    ``cells`` has the columns (1, x - origin, y - origin), each row times the root of its weight. Any
    orthogonal transform of the rows, such as their triangle, does as well.

    Examples
    --------
    >>> fit = fit_components([[1, 0, 1], [1, 1, 3], [1, 2, 5]], ComponentModel([0, 0], 1, True, 1, False))
    >>> (fit.slopes.T @ fit.rotations * fit.scales).round(12).tolist()
    [[2.0]]
    """
    cells, model = _checked(cells, model)
    if model.principal and directions is None:
        raise ValueError("A principal model needs its directions, as leading_svd finds them.")
    given = None if directions is None else as_bounded("directions", directions, 2)
    _require_room(cells, model._replace(principal=False), 1)
    means, squares, scales, *rest = native.fit_components(cells, model, given)
    found = rest[1].any(axis=1)
    return ComponentFit(means[0], squares[0], scales[0], *(part[found] for part in rest))


def fold_errors(
    cells: ArrayLike, sizes: ArrayLike, kept: ArrayLike, model: ComponentModel, n_jobs: int | None = None
) -> Floats:
    """Return ``model``'s sums of squared errors of prediction with 0, 1, 2... components, by response.

    The rows, as in `fit_components`, are in order of their folds, which have these ``sizes``. A fold that is
    left out retains the share ``kept`` of its weight. Rows are reduced to triangles, so the cost of a fold
    does not grow with their number, and nothing is subtracted, so no digits are lost.
    """
    (cells, model), sizes, kept = (
        _checked(cells, model),
        as_integers("sizes", sizes, 1),
        as_floats("kept", kept, 1),
    )
    if len(sizes) != len(kept) or sizes.sum(dtype=float) != len(cells) or sizes.min(initial=0) < 0:
        raise ValueError("sizes must add up to the rows, and kept have an entry for each fold.")
    if not ((kept >= 0) & (kept <= 1)).all():
        raise ValueError("kept must hold shares from 0 to 1.")
    threads, width = thread_count(n_jobs), cells.shape[1]
    if sizes.max() > width:
        folds = [_reduced(fold) for fold in np.split(cells, sizes.cumsum()[:-1])]
        cells, sizes = np.vstack(folds), np.minimum(sizes, width)
    bounds = np.append(0, sizes.cumsum())

    def errors(first: int, end: int, others: Floats) -> Floats:
        inside = cells[bounds[first] : bounds[end]]
        if end - first > _FEW_FOLDS and len(inside) > max(_FEW_ROWS, 2 * width):
            middle = (first + end) // 2
            left, right = np.split(inside, [bounds[middle] - bounds[first]])
            before = errors(first, middle, _reduced(np.vstack([others, right])))
            return before + errors(middle, end, _reduced(np.vstack([others, left])))
        rows, places = np.vstack([inside, others]), bounds[first : end + 1] - bounds[first]
        workers = threads if rows.size * (end - first) > 1 << 17 else 1
        _require_room(rows, model, native.LANES * workers)
        return native.component_fold_errors(rows, model, places, kept[first:end], workers)

    return errors(0, len(sizes), cells[:0])


def bootstrap_coefficients(
    cells: ArrayLike, model: ComponentModel, design: SurveyDesign, plan: Plan
) -> Floats:
    """Return for each replicate, response by response, the intercept and the coefficients of ``model``.

    ``cells`` has the columns (1, x - origin, y - origin), and is not weighted.
    """
    cells, model = _checked(cells, model)
    _require_room(cells, model, native.LANES * thread_count(plan.n_jobs))
    arguments = cells, model, occupied_design(design)
    width = (model.predictors + 1) * (len(model.origins) - model.predictors)
    return run_simulation(native.bootstrap_component_coefficients, arguments, width, plan, KEEP_ALL).values


def _checked(cells: ArrayLike, model: ComponentModel) -> tuple[Floats, ComponentModel]:
    origins = as_bounded("origins", model.origins, 1, 1e150)
    predictors = check_integer("predictors", model.predictors, 1, len(origins) - 1)
    components = check_integer("components", model.components, 1, predictors)
    checked = ComponentModel(origins, predictors, bool(model.scale), components, bool(model.principal))
    return as_bounded("cells", cells, 2, 1e150), checked


def _reduced(rows: Floats) -> Floats:
    return np.asarray(np.linalg.qr(rows, mode="r")) if len(rows) > rows.shape[1] else rows


def _require_room(cells: Floats, model: ComponentModel, lanes: int) -> None:
    responses = len(model.origins) - model.predictors
    order = min(len(cells), model.predictors) if model.principal else responses
    entries = 2 * sum(cells.shape) * (model.components + responses + 2) + 2 * order**2
    require_memory(
        8 * lanes * entries,
        f"{model.components:,} components of {len(cells):,} rows and {len(model.origins):,} columns",
        "Lower n_components or n_jobs.",
    )
