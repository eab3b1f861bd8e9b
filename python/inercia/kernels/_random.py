"""The generator and the exact samplers behind every replicate."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inercia._errors import check_choice, check_integer

from ._arguments import Integers, as_array, as_floats, as_integers
from ._loader import native
from ._plan import Plan, native_plan, replicate_rows

MAX_TOTAL = 10**15
# In the order of the C++ enumerations.
_MULTINOMIAL = ("auto", "items", "poisson", "splitting")
_FIXED_MARGINS = ("auto", "repair", "hypergeometric")


def random_words(size: int, plan: Plan) -> NDArray[np.uint64]:
    """Return the first ``size`` 64-bit words of each replicate's generator, one row a replicate.

    The generator is SFC64. Its state is the Philox4x64-10 block of the index, under the key (seed, stream).
    """
    words = replicate_rows(plan.count, check_integer("size", size)).view(np.uint64)
    for index, row in enumerate(words, plan.first):
        native.random_words(plan.seed, plan.stream, index, row)
    return words


def multinomial_tables(
    total: int,
    weights: ArrayLike,
    plan: Plan,
    method: Literal["auto", "items", "poisson", "splitting"] = "auto",
) -> Integers:
    """Draw ``total`` items, at most 1e15, over cells with chances proportional to ``weights``.

    The result has the shape of ``weights`` for each replicate. Each ``method``, ``"items"``, ``"poisson"``
    or ``"splitting"``, is exact, and ``"auto"`` takes the fastest.

    Examples
    --------
    >>> multinomial_tables(10, [[1, 0], [0, 3]], Plan(5, seed=0)).sum(axis=(1, 2)).tolist()
    [10, 10, 10, 10, 10]
    """
    check_choice("method", method, _MULTINOMIAL)
    cells = as_floats("weights", as_array("weights", weights).ravel(), 1)
    drawn = replicate_rows(plan.count, cells.size)
    total = check_integer("total", total, 0, MAX_TOTAL)
    native.multinomial_draws(native_plan(plan), total, cells, _MULTINOMIAL.index(method), drawn)
    return drawn.astype(np.int64).reshape(plan.count, *np.shape(weights))


def fixed_margin_tables(
    row_totals: ArrayLike,
    column_totals: ArrayLike,
    plan: Plan,
    method: Literal["auto", "repair", "hypergeometric"] = "auto",
) -> Integers:
    """Draw tables with the given margins, under independence: replicates by rows by columns.

    Each ``method``, ``"repair"`` or ``"hypergeometric"``, is exact, and ``"auto"`` takes the fastest.
    """
    check_choice("method", method, _FIXED_MARGINS)
    rows, columns = as_integers("row_totals", row_totals, 1), as_integers("column_totals", column_totals, 1)
    if rows.size > columns.size:
        return fixed_margin_tables(columns, rows, plan, method).swapaxes(1, 2)
    drawn = replicate_rows(plan.count, rows.size * columns.size)
    native.fixed_margin_draws(native_plan(plan), rows, columns, _FIXED_MARGINS.index(method), drawn)
    return drawn.astype(np.int64).reshape(plan.count, rows.size, columns.size)
