"""Bootstrap stability of clusters, on the replicate engine.

Each function returns, for each replicate and observed cluster, the Jaccard similarity to the most similar
cluster of the replicate. ``labels`` number the observed clusters from 0.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from inercia._errors import check_choice, check_integer

from ._arguments import (
    Floats,
    Integers,
    Progress,
    as_bounded,
    as_floats,
    as_integers,
    require_memory,
    thread_count,
)
from ._cluster import GEOMETRIC_METHODS, METHODS, METRICS, _resolve_exponents
from ._loader import native
from ._plan import NativePlan, Plan
from ._simulate import Given, record_rows
from ._trees import flat_distances, require_rows_by_groups

_NativeRecipe: TypeAlias = tuple[int, int, float, float, bool, int]


@dataclass(frozen=True)
class Recipe:
    """How clusters are found.

    Attributes
    ----------
    method, metric, p, r
        As in `linkage_of_points`.
    consolidate : bool
        Whether k-means goes on from the cut.
    starts : int
        If positive, k-means from this many k-means++ seeds takes the place of the tree.
    """

    method: str = "ward"
    metric: str = "euclidean"
    p: float | None = None
    r: float | None = None
    consolidate: bool = False
    starts: int = 0


def stability_of_points(
    points: ArrayLike,
    labels: ArrayLike,
    frequencies: ArrayLike,
    weights: ArrayLike,
    recipe: Recipe,
    plan: Plan,
    variable_weights: ArrayLike | None = None,
) -> Floats:
    """Resample rows, each of which stands for ``frequencies`` individuals of mass ``weights``.

    Each replicate is clustered by the ``recipe``, with any ``variable_weights``, and compared with the
    ``labels``. The result is each cluster's Jaccard similarity in each replicate.
    """
    rows = as_bounded("points", points, 2, 1e150)
    counts, masses = _counts_and_masses(frequencies, weights)
    scales = np.ones(rows.shape[1]) if variable_weights is None else variable_weights
    if variable_weights is not None and (recipe.starts or recipe.consolidate):
        raise ValueError("k-means takes no variable_weights. Multiply the points by their roots.")
    tabled = recipe.method not in (*GEOMETRIC_METHODS, "single")
    _require_threads(64 * rows.size + 400 * len(rows) + 4 * tabled * len(rows) ** 2, plan)
    arguments = counts, rows, masses, as_floats("variable_weights", scales, 1)
    return _run(native.stability_of_points, arguments, labels, recipe, plan)


def stability_of_distances(
    distances: ArrayLike,
    labels: ArrayLike,
    frequencies: ArrayLike,
    weights: ArrayLike,
    recipe: Recipe,
    plan: Plan,
) -> Floats:
    """Do what `stability_of_points` does, for rows known by their condensed or square distances."""
    counts, masses = _counts_and_masses(frequencies, weights)
    _require_threads(4 * len(counts) ** 2, plan)
    arguments = counts, flat_distances(distances, len(counts)), masses
    return _run(native.stability_of_distances, arguments, labels, recipe, plan)


def stability_of_table(
    table: ArrayLike, labels: ArrayLike, recipe: Recipe, plan: Plan, axes: ArrayLike | None = None
) -> Floats:
    """Resample the counts of a table, and cluster its row profiles as `stability_of_points` does.

    They are placed on ``axes``, the standard coordinates of the columns, or else in the chi-square space.
    """
    cells = as_integers("table", table, 2)
    _require_threads(256 * cells.size, plan)
    basis = np.empty((cells.shape[1], 0)) if axes is None else as_bounded("axes", axes, 2, 1e150)
    return _run(native.stability_of_table, (cells.astype(np.float64), basis), labels, recipe, plan)


def _counts_and_masses(frequencies: ArrayLike, weights: ArrayLike) -> tuple[Floats, Floats]:
    counts, masses = as_integers("frequencies", frequencies, 1), as_floats("weights", weights, 1)
    if not (np.isfinite(masses) & (masses > 0)).all():
        raise ValueError("weights must be positive and finite. Leave a row out by a frequency of 0.")
    return counts.astype(np.float64), masses


def _require_threads(size: int, plan: Plan) -> None:
    threads = thread_count(plan.n_jobs)
    require_memory(size * threads, f"Clustering {threads} replicates at once", "Lower n_jobs.")


def _run(
    kernel: Callable[[NativePlan, *Given, _NativeRecipe, Integers, Floats, Progress | None], None],
    arguments: tuple[*Given],
    labels: ArrayLike,
    recipe: Recipe,
    plan: Plan,
) -> Floats:
    check_choice("method", recipe.method, METHODS)
    check_choice("metric", recipe.metric, METRICS)
    metric, p, r = _resolve_exponents(recipe.metric, recipe.p, recipe.r)
    starts = check_integer("starts", recipe.starts, 0, 2**31 - 1)
    fields = METHODS.index(recipe.method), METRICS.index(metric), p, r, bool(recipe.consolidate), starts
    observed = as_integers("labels", labels, 1)
    count = int(observed.max(initial=0)) + 1
    require_rows_by_groups(count, count)
    return record_rows(kernel, (*arguments, fields, observed), count, plan)
