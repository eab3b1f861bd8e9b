"""Kernels on categorical answers, held as integer codes and never as an indicator matrix."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inercia._errors import check_fraction, check_integer

from ._arguments import Floats, Integers, as_array, as_bounded, as_integers, finite, laid_out, require_memory
from ._loader import native

Codes: TypeAlias = NDArray[Any]  # Of uint8 or uint16.
MAX_LEVELS = 2**16 - 1
_FEW_SLOTS = 2048


class Answers(NamedTuple):
    """Answers to categorical questions. Each level has a *slot*, numbered question by question.

    Attributes
    ----------
    codes : (questions, individuals) array
        Each answer's level, from 0. uint8 and uint16 are read without a copy.
    sizes : (questions,) array
        The number of levels of each question.
    answered : (questions,) array
        The same, less 1 where the last level stands for a missing answer.
    """

    codes: Codes
    sizes: Integers
    answered: Integers

    def take(self, individuals: Any) -> "Answers":
        """Keep the ``individuals`` that these positions or flags choose."""
        return self._replace(codes=np.ascontiguousarray(self.codes[:, individuals]))

    def incomplete(self) -> NDArray[np.bool_]:
        """Tell which individuals have a missing answer."""
        lacking = np.zeros(self.codes.shape[1], bool)
        for question in np.flatnonzero(self.answered < self.sizes):
            lacking |= self.codes[question] == self.answered[question]
        return lacking


def checked_answers(answers: Answers, copies: float = 1) -> Answers:
    """Return the arrays as the compiled functions take them, if ``copies`` of their Burt table fit."""
    codes = as_array("codes", answers.codes)
    if codes.dtype not in (np.uint8, np.uint16) or codes.ndim != 2:
        wide = as_integers("codes", codes, 2)
        if wide.size and not 0 <= wide.min() <= wide.max() <= MAX_LEVELS:
            raise ValueError(f"codes must be between 0 and {MAX_LEVELS:,}.")
        codes = wide.astype(np.uint16)
    sizes = as_integers("sizes", answers.sizes, 1)
    slots = sizes.sum(dtype=float)
    require_memory(8 * copies * slots**2, f"Crossing {slots:,.0f} categories", "Merge or drop the rare ones.")
    return Answers(laid_out(codes, codes.dtype.type), sizes, as_integers("answered", answers.answered, 1))


def as_masses(name: str, weights: ArrayLike, ndim: int) -> Floats:
    """Return weights that are neither negative nor so large that their sums could overflow."""
    masses = as_bounded(name, weights, ndim)
    if masses.size and masses.min() < 0:
        raise ValueError(f"{name} cannot be negative.")
    return masses


def compact_codes(codes: Codes) -> list[int]:
    """Renumber the ``codes`` that occur from 0, in order and in place, and return their old values."""
    fit = type(codes) is np.ndarray and codes.dtype in (np.uint8, np.uint16) and codes.ndim == 1
    if not (fit and codes.flags.carray):
        raise ValueError("codes must be a contiguous, writable vector of uint8 or uint16.")
    return native.compact_codes(codes.ravel())


def burt_table(answers: Answers, weights: ArrayLike, split: int = 0) -> Floats:
    """Return the weight of the individuals in each pair of slots.

    With a ``split`` above 0, only the questions before it are crossed with the others, and the rest is 0.

    Examples
    --------
    >>> burt_table(Answers([[0, 0, 1], [0, 1, 1]], [2, 2], [2, 2]), [1, 1, 5])[:2, 2:].tolist()
    [[1.0, 1.0], [0.0, 5.0]]
    """
    masses, split = as_masses("weights", weights, 1), check_integer("split", split, minimum=0)
    return native.burt_table(*checked_answers(answers, copies=4), masses, split)


def crossed(answers: Answers, weights: Floats, split: int, rows: Integers, columns: Integers) -> Floats:
    """Return these ``rows`` and ``columns`` of a split `burt_table`, and never form one that is large."""
    if answers.sizes.sum() <= _FEW_SLOTS:
        return burt_table(answers, weights, split)[np.ix_(rows, columns)]
    sizes = answers.sizes.tolist()
    shape = sum(sizes[:split]), sum(sizes[split:])
    require_memory(
        24 * shape[0] * shape[1], f"A table of {shape[0]:,} x {shape[1]:,}", "Merge rare categories."
    )
    blocks = [
        [
            np.bincount(codes.astype(np.int64) * width + others, weights, height * width).reshape(
                height, width
            )
            for others, width in zip(answers.codes[split:], sizes[split:], strict=True)
        ]
        for codes, height in zip(answers.codes[:split], sizes[:split], strict=True)
    ]
    return np.block(blocks)[np.ix_(rows, columns - shape[0])]


def association(
    burt: ArrayLike, answers: Answers, active: ArrayLike, *, between_answers: bool = False
) -> Floats:
    """Return the standardized residuals of a ``burt`` table on its ``active`` slots.

    Their eigenvalues are those of the indicator analysis. With ``between_answers`` the blocks within a
    question are 0, and each question is centred among those who answered it, which takes non-response out.
    """
    _, sizes, answered = checked_answers(answers)
    table = as_bounded("burt", burt, 2)
    matrix = native.association(
        table, sizes, answered, as_integers("active", active, 1), bool(between_answers)
    )
    return finite(matrix)


def individual_sums(answers: Answers, values: ArrayLike) -> Floats:
    """Return the indicator matrix times ``values``, which has a row for each slot."""
    answers, table = checked_answers(answers, copies=0), as_bounded("values", values, 2, 1e290)
    sums = np.empty((table.shape[1], answers.codes.shape[1]))
    native.individual_sums(*answers, table, sums)
    return sums.T


def joint_loadings(
    matrix: ArrayLike, questions: ArrayLike, start: ArrayLike, tolerance: float = 1e-12, sweeps: int = 20_000
) -> tuple[Floats, bool]:
    """Return loadings A whose product A A' best fits ``matrix`` between different questions.

    ``questions`` numbers each row's question, in order. The second result is whether a sweep from ``start``
    came to move no loading by more than ``tolerance``, within ``sweeps`` of them.
    """
    cells = as_bounded("matrix", matrix, 2)
    require_memory(
        8 * (native.LANES + 1) * cells.size, f"A joint fit of {len(cells):,} categories", "Merge rare ones."
    )
    loadings, converged = native.joint_loadings(
        cells,
        as_integers("questions", questions, 1).tolist(),
        as_bounded("start", start, 2),
        check_fraction("tolerance", tolerance),
        check_integer("sweeps", sweeps, maximum=2**31 - 1),
    )
    return finite(loadings), converged


class Imputed(NamedTuple):
    """The completed ``burt`` table, the ``model``, and whether the iteration ``converged``.

    The rows of the model are each slot's share, and then its loadings.
    """

    burt: Floats
    model: Floats
    converged: bool


def impute(
    answers: Answers, weights: ArrayLike, axes: int, tolerance: float = 1e-10, iterations: int = 2000
) -> Imputed:
    """Complete the missing answers by regularised iterative MCA on ``axes`` axes.

    It stops when a step changes the model by less than ``tolerance``, or after ``iterations`` steps.
    """
    answers, masses = checked_answers(answers, copies=6 * native.LANES), as_masses("weights", weights, 1)
    counts = burt_table(answers, masses).diagonal().copy()
    ends = np.cumsum(answers.sizes)
    counts[ends[answers.answered < answers.sizes] - 1] = 0
    totals = np.add.reduceat(counts, ends - answers.sizes).repeat(answers.sizes)
    if not totals.all():
        raise ValueError("Each question needs an answer with a positive weight.")
    start = np.zeros((1 + check_integer("axes", axes, maximum=len(counts) - 1), len(counts)))
    start[0] = counts / totals
    lacking = answers.incomplete()
    burt, model, converged = native.impute(
        answers.take(lacking),
        masses[lacking],
        burt_table(answers, masses * ~lacking),
        start,
        check_fraction("tolerance", tolerance),
        check_integer("iterations", iterations, maximum=2**31 - 1),
    )
    return Imputed(finite(burt), finite(model), converged)


def completed_indicators(answers: Answers, model: ArrayLike) -> Floats:
    """Return the indicator matrix, individuals by slots, with fractions for the missing answers.

    They come from the ``model`` of `impute`.
    """
    answers = checked_answers(answers, copies=0)
    size = 8 * answers.codes.shape[1] * answers.sizes.sum(dtype=float)
    require_memory(size, "The indicator matrix", "Pass fewer individuals at a time.")
    return finite(native.completed_indicators(answers, as_bounded("model", model, 2)))
