"""Regression on the components of PLS or PCA: the fit, its folds and its bootstrap.

``cells`` has the columns (1, x - origin, y - origin). Outside the bootstrap each row is multiplied by the
root of its weight, and any orthogonal transform of the rows, such as their triangle, does as well.
"""

from typing import NamedTuple

import numpy as np

from ._arguments import Floats, Integers, as_floats, require_memory, thread_count
from ._loader import native
from ._plan import Plan
from ._simulate import KEEP_ALL, run_simulation
from ._survey_replicates import SurveyDesign, checked_design

_FEW_ROWS = 96
_FEW_FOLDS = 16


class ComponentModel(NamedTuple):
    """What to fit. The components are ``principal`` ones, or else those of PLS."""

    origins: Floats
    predictors: int
    scale: bool
    components: int
    principal: bool


class ComponentFit(NamedTuple):
    """The ``means`` and centred ``squares`` of the cells, and a row for each component that exists.

    Z, the centred predictors times ``scales``, has a sum of squares of 1. The scores are Z ``rotations``',
    and the responses have ``slopes`` on them.
    """

    means: Floats
    squares: Floats
    scales: Floats
    directions: Floats
    rotations: Floats
    slopes: Floats


def fit_components(cells: Floats, model: ComponentModel, directions: Floats | None = None) -> ComponentFit:
    """Fit the model, along the rows of ``directions``, or else along those of PLS."""
    _require_room(cells, model._replace(principal=False), 1)
    means, squares, scales, *rest = native.fit_components(as_floats("cells", cells, 2), model, directions)
    found = rest[1].any(axis=1)
    return ComponentFit(means[0], squares[0], scales[0], *(part[found] for part in rest))


def fold_errors(
    cells: Floats, sizes: Integers, kept: Floats, model: ComponentModel, n_jobs: int | None = None
) -> Floats:
    """Return the sums of squared errors of prediction with 0, 1, 2... components, for each response.

    The rows are in order of their folds, which have these ``sizes``. A fold that is left out retains the
    share ``kept`` of its weight. Rows are reduced to triangles, so the cost of a fold does not grow with
    their number, and nothing is subtracted, so no digits are lost.
    """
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
        sums: Floats = native.component_fold_errors(rows, model, places, kept[first:end], workers)
        return sums

    return errors(0, len(sizes), cells[:0])


def bootstrap_coefficients(cells: Floats, model: ComponentModel, design: SurveyDesign, plan: Plan) -> Floats:
    """Return for each replicate, response by response, the intercept and the coefficients."""
    _require_room(cells, model, native.LANES * thread_count(plan.n_jobs))
    arguments = as_floats("cells", cells, 2), model, checked_design(design)
    width = (model.predictors + 1) * (len(model.origins) - model.predictors)
    return run_simulation(native.bootstrap_component_coefficients, arguments, width, plan, KEEP_ALL).values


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
