"""Kernels on one observed table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Floats, as_floats, as_integers, as_lines
from ._loader import native

_EXACT_BUDGET = 60_000_000  # About half a second, and under 200 MB.


class Residuals(NamedTuple):
    """Standardized residuals: ``values``, and sums of squares in ``row_inertias`` and ``column_inertias``."""

    values: Floats
    row_inertias: Floats
    column_inertias: Floats


def margins(table: ArrayLike) -> tuple[Floats, Floats]:
    """Return the row and column totals, refusing a cell that is negative, missing or infinite."""
    lines, transposed = as_lines("table", table)
    first, second, valid = native.margins(lines)
    if not valid:
        cells = lines.T if transposed else lines
        row, column = np.argwhere(~((cells >= 0) & (cells < 1e290 / lines.shape[1])))[0]
        raise BadCellError(int(row), int(column), cells[row, column])
    return (second, first) if transposed else (first, second)


class BadCellError(ValueError):
    """A table has a cell that cannot be a count. ``args`` holds its row, its column and its value."""

    def __str__(self) -> str:
        return "Cell ({}, {}) is {}, but cells must be from 0 to about 1e280.".format(*self.args)


def standardized_residuals(table: ArrayLike, totals: tuple[ArrayLike, ArrayLike] | None = None) -> Residuals:
    """Return ``(P - r c') / sqrt(r c')`` for a table with no empty row or column.

    ``totals`` spares a pass over the table if its `margins` are already known.

    Examples
    --------
    >>> standardized_residuals([[30, 10], [10, 30]]).row_inertias.round(12).tolist()
    [0.125, 0.125]
    """
    lines, transposed = as_lines("table", table)
    given = margins(table) if totals is None else totals
    rows, columns = as_floats("totals", given[0], 1), as_floats("totals", given[1], 1)
    values = np.empty(lines.shape)
    if transposed:
        return Residuals(values.T, *native.standardize(lines, columns, rows, values)[::-1])
    return Residuals(values, *native.standardize(lines, rows, columns, values))


def exact_p_value(table: ArrayLike) -> float | None:
    """Return the chance, given the margins, of a table no likelier than this one (Fisher's exact test).

    Returns None, within about a second, if there are too many tables to go through.

    Examples
    --------
    >>> round(exact_p_value([[3, 0], [0, 3]]), 12)
    0.1
    """
    counts = as_integers("table", table, 2)
    wide = counts if counts.shape[0] <= counts.shape[1] else counts.T
    return native.exact_p_value(wide, _EXACT_BUDGET)
