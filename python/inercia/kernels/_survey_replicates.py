"""Tests and bootstraps that resample individuals."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from inercia._errors import check_choice, check_integer

from ._arguments import Floats, Integers, as_bounded, as_floats, as_integers, finite, thread_count
from ._bootstrap import (
    Deviation,
    TableReplicates,
    checked_table,
    count_flagged,
    follow_points,
    orthonormal,
    resample_table,
)
from ._geometry import Geometry, native_geometry
from ._linalg import Svd
from ._loader import native
from ._plan import Plan
from ._simulate import KEEP_ALL, Simulation, Tally, run_simulation
from ._survey import Answers, burt_table, checked_answers

McaMethod: TypeAlias = Literal["indicator", "burt", "adjusted", "joint"]
MCA_METHODS = ("indicator", "burt", "adjusted", "joint")  # In the order of the C++ enumeration.


class SurveyDesign(NamedTuple):
    """How rows were sampled. A replicate draws m - 1 of each stratum's m units, and rescales their weights.

    Attributes
    ----------
    masses : (rows,) array
        The positive weight of each row, for one copy of its unit.
    unit_of_row : (rows,) array
        Units are clusters or individuals, numbered stratum by stratum.
    copies : (units,) array
        How many identical units each stands for.
    stratum_ends : (strata,) array
        One past the last unit of each stratum.
    """

    masses: Floats
    unit_of_row: Integers
    copies: Integers
    stratum_ends: Integers


class Crossing(NamedTuple):
    """A table within a Burt table.

    ``rows`` are slots of the questions before ``split``, and ``columns`` slots of the others.
    """

    split: int
    rows: Integers
    columns: Integers


def simulate_fluctuation(
    answers: Answers,
    slots: Crossing | ArrayLike,
    design: SurveyDesign | None,
    centre: ArrayLike,
    directions: tuple[ArrayLike, ArrayLike],
    plan: Plan,
    tally: Tally = KEEP_ALL,
    *,
    along: bool = False,
    factors: ArrayLike | None = None,
    geometry: Geometry | None = None,
) -> Simulation:
    """Measure E, the difference between a replicate's matrix and ``centre``.

    Parameters
    ----------
    answers : Answers
    slots : Crossing or array
        The matrix is the standardized residuals of this crossing, or else the `association` between the
        answers in these slots.
    design : SurveyDesign or None
        Reweight the individuals; or with None shuffle each question, or the first side of a crossing, among
        those who answered it.
    centre : matrix
    directions : pair of matrices
        Orthonormal columns L and R on each side of the matrix; there may be none.
    plan, tally
    along : bool
        Measure L' E R, row by row. Otherwise L and R are projected out of E, and the values are its sum of
        squares and its largest singular value, or for an association its largest eigenvalue.
    factors : matrix, optional
        What to multiply each cell of E by.
    geometry : Geometry, optional
        For a crossing, a relative of the plain analysis. Its matrix has zeros in the lines left out.
    """
    matrix, (left, right) = (
        as_bounded("centre", centre, 2),
        (as_bounded("directions", side, 2).T for side in directions),
    )
    scales = np.ones_like(matrix) if factors is None else as_bounded("factors", factors, 2)
    if not isinstance(slots, Crossing):
        active = as_integers("slots", slots, 1)
        slots = Crossing(0, active, active)
    split, rows, columns = _checked_crossing(slots)
    tall = len(rows) > len(columns) and not along
    layout = native_geometry(geometry, (len(rows), len(columns)), tall)
    if tall:
        rows, columns, matrix, scales, left, right = columns, rows, matrix.T, scales.T, right, left
    sample = _for_threads(answers, plan), split, None if design is None else checked_design(design)
    arguments = *sample, rows, columns, matrix, scales, left, right, bool(along), layout
    simulation = run_simulation(
        native.simulate_fluctuation, arguments, len(left) ** 2 if along else 2, plan, tally
    )
    finite(simulation.values)
    return simulation


def bootstrap_crosstab(
    answers: Answers,
    crossing: Crossing,
    design: SurveyDesign,
    observed: Svd,
    axes: int,
    plan: Plan,
    *,
    deviation: Deviation | None = None,
    blocks: ArrayLike | None = None,
    stored_axes: Sequence[int] = (),
    geometry: Geometry | None = None,
) -> TableReplicates:
    """Do as `bootstrap_table` does, on the ``crossing`` of reweighted individuals."""
    answers, design = _for_threads(answers, plan), checked_design(design)
    split, rows, columns = _checked_crossing(crossing)
    try:
        table = burt_table(answers, design.masses * design.copies[design.unit_of_row], split)[
            np.ix_(rows, columns)
        ]
    except (IndexError, ValueError) as error:
        raise ValueError(f"The design and the crossing must fit the answers: {error}") from None
    table = checked_table(table, "rows", square=geometry is not None and geometry.part is not None)
    tall = len(rows) > len(columns)
    wide = (columns, rows, table.T) if tall else (rows, columns, table)
    call = (
        native.bootstrap_crosstab,
        (answers, split, design, *wide, native_geometry(geometry, table.shape, tall)),
    )
    return resample_table(*call, table.shape, tall, observed, axes, plan, deviation, blocks, stored_axes)


class ObservedMca(NamedTuple):
    """What a bootstrap needs of a fitted MCA.

    Attributes
    ----------
    method : {"indicator", "burt", "adjusted", "joint"}
    method : {"indicator", "burt", "adjusted", "joint"}
        As in `MCA`.
    active : (categories,) array
        The slots analysed.
    vectors : (categories, axes) array
        Eigenvectors. Replicate axes are matched among all of them.
    origin : (individuals + categories, shown axes) array
        What deviations are measured from: the points' coordinates, or the categories' eigenvectors.
    profiles : (individuals, categories) array
        Individuals to follow as well: their indicators over the number of questions.
    loadings : array or None
        Of joint CA, where each replicate starts.
    model : array or None
        From `impute`. With it, missing answers are imputed again in each replicate.
    """

    method: McaMethod
    active: Integers
    vectors: Floats
    origin: Floats
    profiles: Floats
    loadings: Floats | None = None
    model: Floats | None = None


def bootstrap_mca(
    answers: Answers,
    design: SurveyDesign,
    observed: ObservedMca,
    plan: Plan,
    *,
    deviation: Literal["total", "loading"] | None = None,
    blocks: ArrayLike | None = None,
    stored_axes: Sequence[int] = (),
) -> TableReplicates:
    """Redo an MCA on reweighted individuals. The options are those of `bootstrap_table`.

    In the result the rows are the individuals followed, and the columns are the categories.
    """
    check_choice("method", observed.method, MCA_METHODS)
    if deviation is not None:
        check_choice("deviation", deviation, ("total", "loading"))
    answers, design = _for_threads(answers, plan), checked_design(design)
    vectors, origin = orthonormal("vectors", observed.vectors), as_bounded("origin", observed.origin, 2)
    profiles = as_bounded("profiles", observed.profiles, 2)
    loadings, model = (
        as_bounded("observed", np.empty((0, 0)) if part is None else part, 2) for part in observed[-2:]
    )
    if not len(design.masses) == len(design.unit_of_row) == answers.codes.shape[1] or not (
        len(answers.codes) == len(answers.sizes) == len(answers.answered)
    ):
        raise ValueError(
            "The answers need a size for each question, and the design a row for each individual."
        )
    lacking = answers.incomplete() & (observed.model is not None)
    order = np.argsort(lacking, kind="stable")
    fit = (
        MCA_METHODS.index(observed.method),
        as_integers("active", observed.active, 1),
        vectors.T,
        as_integers("blocks", np.arange(vectors.shape[1]) if blocks is None else blocks, 1),
        loadings,
        answers.take(lacking).codes,
        model,
        profiles,
        origin.T,
        deviation == "loading",
    )
    design = design._replace(masses=design.masses[order], unit_of_row=design.unit_of_row[order])
    arguments = answers.take(~lacking), design, fit, deviation is not None
    axes, points = origin.shape[1], (len(profiles), len(vectors))
    values, sides = follow_points(
        native.bootstrap_mca, arguments, points, axes, axes + 2, plan, stored_axes if deviation else None
    )
    finite(values)
    return TableReplicates(values[:, 0], values[:, 1:-1], sides[0], sides[1], count_flagged(values, plan))


def _for_threads(answers: Answers, plan: Plan) -> Answers:
    return checked_answers(answers, copies=8 * native.LANES * thread_count(plan.n_jobs))


def checked_design(design: SurveyDesign) -> SurveyDesign:
    """Give each field the type that the compiled functions take."""
    return SurveyDesign(
        as_floats("masses", design.masses, 1),
        as_integers("unit_of_row", design.unit_of_row, 1),
        as_integers("copies", design.copies, 1),
        as_integers("stratum_ends", design.stratum_ends, 1),
    )


def occupied_design(design: SurveyDesign) -> SurveyDesign:
    """Do the same, and refuse units without rows, of which a replicate would have no mean."""
    design = checked_design(design)
    units = design.unit_of_row.clip(0, len(design.copies))
    if not np.bincount(units, minlength=len(design.copies)).all():
        raise ValueError("Each unit of the design needs a row.")
    return design


def _checked_crossing(crossing: Crossing) -> Crossing:
    split = check_integer("split", crossing.split, minimum=0)
    return Crossing(split, as_integers("slots", crossing.rows, 1), as_integers("slots", crossing.columns, 1))
