"""What is suspicious in a correspondence analysis, and how much its axes rest on single points."""

import numpy as np
import pandas as pd

from inercia import kernels
from inercia._errors import listing, quote
from inercia.kernels._arguments import Floats, Integers
from inercia.tables._counts import CountTable, checked_margins
from inercia.tables._labelled import SIDES, Labelled, Side

from ._solution import Solution

_MOST_BLOCKS = 5


def suspicions(solution: Solution, remedy: str = "listing it in supplementary_{side}") -> list[str]:
    """List what makes the axes mean something other than they seem to. ``remedy`` is for a rare point."""
    if solution.size == 0:
        return [solution.geometry.no_axes]
    if (
        solution.svd.values[0] > 1 - 1e-9
        and solution.geometry.kernel is None
        and (note := _blocks(solution.table.cells))
    ):
        return [note]
    geometry = solution.geometry.kernel
    sides = SIDES[:1] if geometry and geometry.part else SIDES  # A square table has one set of points.
    return [note for side in sides for note in _rare_points(solution, side, remedy)]


def _blocks(cells: Labelled) -> str | None:
    from scipy import sparse

    rows, columns = kernels.sparse_blocks(sparse.csr_array(cells.values))
    blocks = pd.unique(rows)
    if len(blocks) == 1:
        return None
    shown = "; ".join(
        f"rows {listing(cells.rows[rows == k], 4)} with columns {listing(cells.columns[columns == k], 4)}"
        for k in blocks[:_MOST_BLOCKS]
    ) + ("; and so on" if len(blocks) > _MOST_BLOCKS else "")
    return (
        f"The table falls into {len(blocks):,} blocks with no counts in common: {shown}. "
        "Axes with eigenvalue 1 only tell them apart. Analyse each block on its own."
    )


def _rare_points(solution: Solution, side: Side, remedy: str) -> list[str]:
    masses, vectors = solution.geometry.masses(side), solution.vectors(side)
    notes = []
    for place in (vectors * vectors > 0.5).ravel().nonzero()[0].tolist():
        point, axis = divmod(place, solution.size)
        if masses.item(point) >= min(0.05, 0.25 / len(solution.table.masses[side])):
            continue
        # Some point must make each of the minor axes, so those prove nothing.
        average = solution.total_inertia / solution.geometry.most_axes
        if axis == 0 or solution.eigenvalues[axis] > average:
            label = quote(solution.geometry.labels(side)[point])
            notes.append(
                f"The {side[:-1]} {label} has {masses[point]:.2%} of the counts but makes "
                f"{vectors[point, axis] ** 2:.0%} of axis {axis + 1}. "
                f"Consider {remedy.format(side=side)}."
            )
    return notes


def leave_out(solution: Solution, rows: Integers, columns: Integers) -> tuple[Floats, Floats]:
    """Refit without some lines, and return each axis's new eigenvalue and its angle to the old axis.

    The angle is that whose cosine is the correlation of the old and new coordinates, weighted by the old
    masses, of the columns that remain; or of the rows, if only columns are left out. An axis that no longer
    exists has eigenvalue 0 and an angle of 90 degrees.
    """
    cells = solution.table.cells
    kept_rows = np.delete(np.arange(len(cells.rows)), rows)
    kept_columns = np.delete(np.arange(len(cells.columns)), columns)
    counted = cells.take(kept_rows, kept_columns).values
    kept_rows, kept_columns = kept_rows[counted.sum(axis=1) > 0], kept_columns[counted.sum(axis=0) > 0]
    eigenvalues, angles = np.zeros(solution.size), np.full(solution.size, 90.0)
    if min(len(kept_rows), len(kept_columns)) < 2 or solution.size == 0:
        return eigenvalues, angles
    rest = cells.take(kept_rows, kept_columns)
    geometry = solution.geometry.on(CountTable(rest, *checked_margins(rest)))
    if geometry.most_axes == 0:
        return eigenvalues, angles
    refit = Solution.under(geometry, solution.size)

    side: Side = "columns" if rows.size else "rows"
    kept = solution.geometry.labels(side).get_indexer(geometry.labels(side))
    weights = solution.masses(side)[kept]
    old, new = (
        _unit_columns((axes - np.average(axes, axis=0, weights=weights)) * np.sqrt(weights)[:, None])
        for axes in (solution.standard(side)[kept, : refit.size], refit.standard(side))
    )
    eigenvalues[: refit.size] = refit.eigenvalues
    angles[: refit.size] = np.degrees(np.arccos(np.minimum(np.abs((old * new).sum(axis=0)), 1)))
    return eigenvalues, angles


def _unit_columns(matrix: Floats) -> Floats:
    lengths = np.linalg.norm(matrix, axis=0)
    scaled: Floats = matrix / np.where(lengths > 1e-12, lengths, np.inf)
    return scaled
