"""What is suspicious in a multiple correspondence analysis."""

import numpy as np

from inercia._errors import listing
from inercia.factor._cloud import Cloud
from inercia.factor._individuals import MAIN_AXES, RARE, outlying_row
from inercia.kernels._arguments import Floats
from inercia.tables._responses import Responses

from ._solution import BurtTable, McaSolution


def suspicions(solution: McaSolution, individuals: Cloud, count: float) -> list[str]:
    """List what makes the axes mean something other than they seem to, in a sample of ``count``."""
    table = solution.table
    notes = []
    used = np.bincount(table.responses.question_of_slot, table.margins > 0)
    if constant := [table.responses.questions[place].name for place in np.flatnonzero(used == 1)]:
        notes.append(
            f"Everyone gave the same answer to {listing(constant)}, which only dilutes the eigenvalues."
        )
    if table.imputed is not None and not table.imputed.converged:
        notes.append(
            "The imputation did not converge. Keep fewer axes, or drop the rows with most answers missing."
        )
    if not solution.converged:
        notes.append(
            'Joint CA did not converge, even on one axis, so its figures mean little. Use method="adjusted".'
        )
    elif solution.abandoned:
        notes.append(
            f"Joint CA did not converge on more than {len(solution.eigenvalues)} axes, so only those were "
            "kept."
        )
    if not solution.svd.values.size:
        adjusted = solution.method in ("adjusted", "joint")
        reason = f"No axis exceeds 1/Q = 1/{table.n_questions}" if adjusted else "Everyone answered alike"
        return [*notes, f"{reason}: the answers are not associated, and there are no axes."]
    for axis, share in enumerate(_non_response(solution), 1):
        if share > 1 / 3:
            notes.append(
                f"Axis {axis} follows missing answers, which make {share:.0%} of it. Drop the respondents "
                'who broke off, or use missing="impute".'
            )
        elif axis <= MAIN_AXES and count * RARE > 1:
            notes += outlying_row(individuals, axis - 1) or _rare_categories(solution, axis - 1)
    return notes


def unshared_answers(table: BurtTable, others: Responses) -> list[str]:
    """Name the answers of supplementary rows that no active row gave."""
    unshared = others.labels[(others.totals() > 0) & (table.margins == 0) & ~others.is_missing]
    if unshared.empty:
        return []
    return [f"No active row has {listing(unshared)}. Supplementary rows are placed by their other answers."]


def _non_response(solution: McaSolution) -> Floats:
    """Return the share of each axis that lies along "answered or not"."""
    table, vectors = solution.table, solution.svd.left
    responses = table.responses
    if table.missing != "passive":
        shares: Floats = np.sum(vectors[responses.is_missing[table.active]] ** 2, axis=0)
        return shares
    sums = np.zeros((table.n_questions, vectors.shape[1]))
    questions = responses.question_of_slot[table.active]
    np.add.at(sums, questions, vectors * np.sqrt(table.masses)[:, None])
    # Where a category is passive too, that direction also tells who chose it.
    whole = np.bincount(questions, minlength=table.n_questions) == table.answers.answered
    answered = np.bincount(questions, table.masses, table.n_questions)
    return np.asarray(np.sum(sums[whole] ** 2 / answered[whole, None], axis=0))


def _rare_categories(solution: McaSolution, axis: int) -> list[str]:
    table = solution.table
    shares = solution.svd.left[:, axis] ** 2
    rare = np.flatnonzero((table.masses * table.n_questions < RARE) & (shares > 0.05))
    if shares[rare].sum() > 0.5:
        return [
            f"The rare categories {listing(table.responses.labels[table.active[rare]])} make "
            f"{shares[rare].sum():.0%} of axis {axis + 1}. Consider listing them in passive, or merging them "
            "with inercia.recode."
        ]
    return []
