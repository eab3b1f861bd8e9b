"""A bootstrap cannot fill an empty cell, so it shows too little noise where chance left one nearly so."""

import numpy as np

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers
from inercia.resample._design import Sample

FEW_IN_A_CELL = 10
_WELL_SHORT = 1.5  # A ratio of variances. Mending smaller ones would only cost power.


def shortfall(seen: Floats, independent: Floats) -> Floats:
    """Return what raises noise of the variance ``seen``, where that is well below ``independent``."""
    ratios = np.divide(independent, seen, out=np.ones_like(seen), where=seen > 1e-12 * independent + 1e-300)
    return np.sqrt(np.where(ratios > _WELL_SHORT, ratios, 1))


def unseen_noise(sample: Sample, slots: kernels.Crossing | Integers) -> Floats | None:
    """Return the `shortfall` of each thin cell of a crossing, or of the Burt table of these slots.

    A cell's noise is measured among those who answered both questions, by their squared weights.
    """
    split, rows, columns = slots if isinstance(slots, kernels.Crossing) else (0, slots, slots)
    answers, design, cells = sample.answers, sample.design, np.ix_(rows, columns)
    copies, starts = design.copies[design.unit_of_row], np.cumsum(answers.sizes) - answers.sizes
    question = np.repeat(np.arange(len(starts)), answers.sizes)
    thin = kernels.burt_table(answers, sample.people, split)[cells] < FEW_IN_A_CELL
    thin &= question[rows, None] != question[columns]
    if not thin.any():
        return None
    answered = np.arange(len(question)) < (starts + answers.answered)[question]
    squares = kernels.burt_table(answers, (design.masses * copies) ** 2 / sample.people, split)
    squares *= np.outer(answered, answered)
    by_row, by_column = (np.add.reduceat(squares, starts, axis) for axis in (1, 0))
    totals = np.add.reduceat(by_row, starts, 0)[np.ix_(question[rows], question[columns])] + 1e-300
    a = by_row[np.ix_(rows, question[columns])] / totals
    b = by_column[np.ix_(question[rows], columns)] / totals
    seen = _variance(a, b, squares[cells] / totals)
    return np.where(thin, shortfall(seen, a * (1 - a) * b * (1 - b)), 1)


def _variance(a: Floats, b: Floats, both: Floats) -> Floats:
    """Return, by the delta method, ab times the variance of (both - ab) / sqrt(ab) for one individual."""
    excess, variance = both - a * b, np.zeros(a.shape)
    for u, v, share in [
        (1 - a, 1 - b, both),
        (1 - a, -b, a - both),
        (-a, 1 - b, b - both),
        (-a, -b, 1 - a - b + both),
    ]:
        variance += (
            share * (u * v - excess * (1 + (u / np.maximum(a, 1e-100) + v / np.maximum(b, 1e-100)) / 2)) ** 2
        )
    return variance
