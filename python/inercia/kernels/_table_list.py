"""Every table with given margins, by its number, so that any range of them can be listed alone.

Cells are filled row by row. What is left of each column's total is a state, each value of the next cell is an
edge to another, and a table is a path. Paths are numbered by counting those that leave each state.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from ._arguments import Floats, Integers, as_integers
from ._draws import Draws, as_tables

_MOST_WORK = 2**23  # Edges times columns: about a second.


class _Cell(NamedTuple):
    """The edges of one cell: where their paths start in its numbering, and how that shifts in the next."""

    values: Integers
    starts: Integers
    shifts: Integers


def every_table(table: Floats, most: int) -> Draws | None:
    """List the tables that have the margins of this one, if there are not too many."""
    wide = len(table) < len(table.T)  # States are fewest along the short side.
    counts = as_integers("table", table.T if wide else table, 2)
    edges = _edges(counts, most)
    if edges is None:
        return None
    cells, paths, bases = [], np.ones(1, np.int64), np.zeros(1, np.int64)
    for firsts, values, targets in reversed(edges):
        onward = paths[targets]
        starts = np.cumsum(onward) - onward
        cells.append(_Cell(values, starts, bases[targets] - starts))
        paths, bases = np.add.reduceat(onward, firsts), starts[firsts]
    return Draws(
        _list_tables, (tuple(cells[::-1]),), table.size, partial(as_tables, table.shape, wide), int(paths[0])
    )


def _edges(counts: Integers, most: int) -> list[tuple[Integers, Integers, Integers]] | None:
    """Return, for each cell, each state's first edge, and each edge's value and next state."""
    states, arrivals, edges, work = counts.sum(axis=0)[None], np.ones(1), [], 0.0
    for later_rows in counts.sum() - counts.sum(axis=1).cumsum():
        for column in range(counts.shape[1]):
            row_left = states.sum(axis=1) - later_rows
            least = np.maximum(row_left - states[:, column + 1 :].sum(axis=1), 0)
            choices = np.minimum(row_left, states[:, column]) - least + 1
            work += choices.sum(dtype=float) * counts.shape[1]
            # Every path so far leads on to a table, so their number only grows.
            if arrivals @ choices > most or work > _MOST_WORK:
                return None
            firsts, sources = np.cumsum(choices) - choices, np.repeat(np.arange(len(states)), choices)
            values = np.arange(len(sources)) + (least - firsts)[sources]
            states = states[sources]
            states[:, column] -= values
            states, targets = _distinct(states)
            arrivals = np.bincount(targets, arrivals[sources]).astype(float)
            edges.append((firsts, values, targets))
    return edges


def _distinct(states: Integers) -> tuple[Integers, Integers]:
    """Do what `numpy.unique` does along an axis, several times as fast."""
    order = np.lexsort(states.T)
    new = np.append(True, np.diff(states[order], axis=0).any(axis=1))
    targets = np.empty(len(states), np.int64)
    targets[order] = np.cumsum(new) - 1
    return states[order[new]], targets


def _list_tables(plan: tuple[int, ...], cells: tuple[_Cell, ...], rows: Floats) -> None:
    numbers = plan[2] + np.arange(len(rows))
    for cell, column in zip(cells, rows.T, strict=True):
        edges = np.searchsorted(cell.starts, numbers, side="right") - 1
        column[:] = cell.values[edges]
        numbers += cell.shifts[edges]
