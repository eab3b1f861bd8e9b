"""Tests and bootstraps of principal components, of numbers, indicators and groups of them."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from inercia._errors import check_choice, check_integer

from ._arguments import Floats, Integers, as_bounded, as_integers, require_memory, thread_count
from ._bootstrap import TableReplicates, count_flagged, follow_points, orthonormal
from ._loader import native
from ._plan import Plan
from ._simulate import KEEP_ALL, Simulation, Tally, run_simulation
from ._survey_replicates import SurveyDesign, occupied_design

CENTRED, SCALED, LEVEL = range(3)
_NONE: Integers = np.empty(0, np.int64)


class NumericRows(NamedTuple):
    """A sample of rows, and how every replicate analyses its columns.

    Attributes
    ----------
    cells : (rows, columns) array
        Numbers are centred, and indicators are not.
    design : SurveyDesign
    kinds : (columns,) array
        0 for a number that is only centred, 1 for one that is scaled too, and 2 for a category's indicator.
    group_ends : array
        One past the last column of each group that is divided by the root of its own first eigenvalue.
    gaps : array
        The positions in ``cells.ravel()`` that each replicate imputes again, starting from what they hold.
    imputed_axes, noise_axes : int
        The axes that predict those cells, and how many others share the rest of the inertia.
    """

    cells: Floats
    design: SurveyDesign
    kinds: Integers
    group_ends: Integers = _NONE
    gaps: Integers = _NONE
    imputed_axes: int = 0
    noise_axes: int = 1


class NoiseModel(NamedTuple):
    """How a replicate's scaled covariances S* become noise, E = ``weights`` (S* - ``centre``) cell by cell.

    Where the weights are positive, L'A + A'L is taken off E. L holds ``loadings``, one factor in each row,
    and A, flattened, is ``solver`` times L E, flattened. Then ``base`` is added.
    """

    centre: Floats
    weights: Floats
    base: Floats
    loadings: Floats
    solver: Floats


def simulate_shuffled_columns(
    columns: ArrayLike,
    block_ends: ArrayLike,
    axes: int,
    plan: Plan,
    tally: Tally = KEEP_ALL,
    patterns: ArrayLike | None = None,
) -> Simulation:
    """Measure Z Z' when each block of the rows of Z, but the first, is given its own random order.

    A replicate's values are the sum of the squared cells between the blocks, and then ``axes`` eigenvalues.
    If Z has more rows than columns, Z' Z is measured, and all its cells are summed.

    Parameters
    ----------
    columns : (variables, individuals) array
        The matrix Z.
    block_ends : array
        One past the last variable of each block.
    axes, plan, tally
    patterns : (blocks, individuals) array, optional
        A block's values move only among individuals with the same number.
    """
    cells = as_bounded("columns", columns, 2)
    _require_room(2 * cells.size // native.LANES + 3 * min(cells.shape) ** 2, plan)
    decks = as_integers("patterns", np.empty((0, 0)) if patterns is None else patterns, 2)
    arguments = cells, as_integers("block_ends", block_ends, 1), decks
    return run_simulation(
        native.simulate_shuffled_columns, arguments, _width(axes, min(cells.shape)), plan, tally
    )


def simulate_independent_normals(
    deviations: ArrayLike, n: int, axes: int, plan: Plan, tally: Tally = KEEP_ALL
) -> Simulation:
    """Measure the covariances of ``n`` independent normal rows, with these standard ``deviations``.

    The values and ``axes`` are those of `simulate_shuffled_columns`.
    """
    scales = as_bounded("deviations", deviations, 1)
    _require_room(5 * len(scales) ** 2, plan)
    arguments = scales, check_integer("n", n, 2) - 1
    return run_simulation(
        native.simulate_independent_normals, arguments, _width(axes, len(scales)), plan, tally
    )


def simulate_covariance_noise(
    rows: NumericRows,
    block_ends: ArrayLike,
    model: NoiseModel,
    axes: int,
    plan: Plan,
    tally: Tally = KEEP_ALL,
) -> Simulation:
    """Measure the noise that ``model`` finds in the covariances of reweighted ``rows``.

    The values and ``block_ends`` are those of `simulate_shuffled_columns`. Nothing is imputed.
    """
    _require_room(6 * np.size(model.centre), plan)
    parts = tuple(as_bounded(name, part, 2, 1e50) for name, part in model._asdict().items())
    arguments = _checked(rows, plan), as_integers("block_ends", block_ends, 1), parts
    return run_simulation(
        native.simulate_covariance_noise, arguments, _width(axes, len(parts[0])), plan, tally
    )


def simulate_score_covariances(rows: NumericRows, vectors: ArrayLike, plan: Plan) -> Floats:
    """Return, for each replicate of ``rows``, the covariances of its scores on fixed ``vectors``."""
    axes = orthonormal("vectors", vectors).T
    arguments = _checked(rows, plan), axes
    drawn = run_simulation(native.simulate_score_covariances, arguments, len(axes) ** 2, plan, KEEP_ALL)
    return drawn.values.reshape(-1, len(axes), len(axes))


def bootstrap_components(
    rows: NumericRows,
    vectors: ArrayLike,
    origin: ArrayLike,
    plan: Plan,
    *,
    individuals: ArrayLike | None = None,
    deviation: Literal["total", "loading"] | None = None,
    blocks: ArrayLike | None = None,
    stored_axes: Sequence[int] = (),
) -> TableReplicates:
    """Redo the analysis on reweighted rows. The options are those of `bootstrap_table`.

    Parameters
    ----------
    rows : NumericRows
    vectors : (columns, axes) array
        The observed eigenvectors. Replicate axes are matched among all of them.
    origin : (individuals + columns, shown axes) array
        What deviations are measured from: the points' coordinates, or the columns' eigenvectors.
    plan : Plan
    individuals : (individuals, columns) array, optional
        Rows to follow, in the units of ``rows.cells``. They are the rows of the result.
    deviation, blocks, stored_axes
    """
    if deviation is not None:
        check_choice("deviation", deviation, ("total", "loading"))
    axes, origin = orthonormal("vectors", vectors).T, as_bounded("origin", origin, 2)
    followed = as_bounded("individuals", axes[:0] if individuals is None else individuals, 2)
    together = as_integers("blocks", np.arange(len(axes)) if blocks is None else blocks, 1)
    fit = axes, together, followed, origin.T, deviation == "loading"
    shown, clouds = origin.shape[1], (len(followed), axes.shape[1])
    _require_room(sum(clouds) * (shown + 2) ** 2 // 2, plan)
    values, sides = follow_points(
        native.bootstrap_components,
        (_checked(rows, plan), fit, deviation is not None),
        clouds,
        shown,
        shown + 2,
        plan,
        stored_axes if deviation else None,
    )
    return TableReplicates(values[:, 0], values[:, 1:-1], sides[0], sides[1], count_flagged(values, plan))


def _width(axes: int, order: int) -> int:
    return 1 + check_integer("axes", axes, 0, order)


def _checked(rows: NumericRows, plan: Plan) -> NumericRows:
    cells, gaps = as_bounded("cells", rows.cells, 2), as_integers("gaps", rows.gaps, 1)
    by_cell = gaps.size > 0 or cells.shape[1] > len(cells)
    _require_room(2 * cells.size * by_cell + 2 * len(cells) + 5 * min(cells.shape) * cells.shape[1], plan)
    return NumericRows(
        cells,
        occupied_design(rows.design),
        as_integers("kinds", rows.kinds, 1),
        as_integers("group_ends", rows.group_ends, 1),
        gaps,
        check_integer("imputed_axes", rows.imputed_axes, minimum=0),
        check_integer("noise_axes", rows.noise_axes),
    )


def _require_room(cells: int, plan: Plan) -> None:
    size = 8 * cells * native.LANES * thread_count(plan.n_jobs)
    require_memory(size, "Resampling these data", "Lower n_jobs, or use fewer rows, columns or axes.")
