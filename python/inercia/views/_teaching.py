"""Two pictures of what correspondence analysis does: profiles in a triangle, and a table on its scores."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Polygon

from inercia.kernels._arguments import Floats

from ._canvas import add_legend, draw_origin, open_axes, set_titles
from ._labels import place_labels
from ._marks import sign
from ._style import BLUE, FAINT, GREY, INK, LITERAL, VERMILION, shortened

_MOST_LABELS = 100
_STEPS = (0.2, 0.4, 0.6, 0.8)


def draw_triangle(profiles: pd.DataFrame, masses: Floats, stretched: bool, ax: Axes | None) -> Axes:
    """Put each profile of three parts at the mean of the corners, weighted by its parts.

    Stretched, the distances on the page are chi-square distances.
    """
    centre = masses @ profiles.to_numpy()
    corners = _corners(1 / centre if stretched else np.full(3, 0.5))
    ax = open_axes(ax, (6.6, min(1.6 + 5.4 * corners[2, 1] / corners[1, 0], 8)))
    points = profiles.to_numpy() @ corners
    ax.add_patch(Polygon(corners, fill=False, edgecolor=INK, linewidth=1))
    for part in range(3):
        own, following, last = np.roll(corners, -part, axis=0)
        grid = [[step * own + (1 - step) * other for other in (last, following)] for step in _STEPS]
        ax.add_collection(LineCollection(grid, colors="0.88", linewidths=0.6, zorder=0))
        for step, (start, end) in zip(_STEPS, grid, strict=True):
            _write_beyond(ax, f"{step:.0%}", start, start - end, 11, color=GREY, size="x-small")
        name, above = shortened(profiles.columns[part]), part == 2
        align = ("left", "right", "center")[part]
        style: dict[str, Any] = {
            "color": VERMILION,
            "ha": align,
            "va": "bottom" if above else "top",
        } | LITERAL
        ax.annotate(name, own, ((-6, 6, 0)[part], 7 if above else -20), textcoords="offset points", **style)
    ax.scatter(points[:, 0], points[:, 1], s=24, color=BLUE, zorder=3)
    ax.scatter(corners[:, 0], corners[:, 1], s=30, color=VERMILION, marker="^", zorder=3)
    x, y = centre @ corners
    ax.scatter(x, y, s=60, color=INK, marker="+", zorder=3)
    named = np.argsort(-masses, kind="stable")[:_MOST_LABELS]
    sides = corners[[(0, 1), (1, 2), (2, 0)], :]
    place_labels(ax, np.vstack([points[named], (x, y)]), list(profiles.index[named]), BLUE, lines=sides)
    ax.set_aspect("equal", adjustable="datalim")
    # Equal scales can eat into margins, but not into the data's limits.
    ax.update_datalim(ax.dataLim.padded(0.06 * corners.max()).get_points())
    ax.set_axis_off()
    distances = "Stretched: distances are chi-square distances" if stretched else "Distances are Euclidean"
    entries = [(sign(BLUE, "o"), "Profiles"), (sign(INK, "+"), "Average profile")]
    add_legend(ax, entries, "above", distances)
    return ax


def draw_scored_table(
    shares: pd.DataFrame, row_scores: Floats, column_scores: Floats, name: str, ax: Axes | None
) -> Axes:
    """Draw each cell at the scores of its column and row, with each line's mean and both regressions."""
    ax, cells = open_axes(ax, (7, 7)), shares.to_numpy()
    rows, columns = np.nonzero(cells)
    areas = 2000 * cells[rows, columns] / cells.max()
    ax.scatter(
        column_scores[columns], row_scores[rows], areas, [FAINT], alpha=0.6, edgecolors=GREY, linewidths=0.4
    )
    correlation = float(row_scores @ cells @ column_scores)
    means = (
        np.column_stack([cells @ column_scores / cells.sum(axis=1), row_scores]),
        np.column_stack([column_scores, row_scores @ cells / cells.sum(axis=0)]),
    )
    entries = [(sign(FAINT, "o"), "Cells, with areas in proportion to their counts")]
    for points, labels, direction, colour, marker, text in zip(
        means,
        shares.axes,
        ((correlation, 1), (1, correlation)),
        (BLUE, VERMILION),
        "o^",
        ("Mean column score of each row", "Mean row score of each column"),
        strict=True,
    ):
        ax.scatter(points[:, 0], points[:, 1], s=24, color=colour, marker=marker, zorder=3)
        ax.axline((0, 0), direction, color=colour, linewidth=1)
        place_labels(
            ax, points, list(labels[: _MOST_LABELS // 2]), colour, lines=np.outer([-1e3, 1e3], direction)
        )
        entries.append((sign(colour, marker), f"{text}, and their line"))
    draw_origin(ax)
    ax.margins(0.12)
    set_titles(ax, f"Score of the column on {name}", f"Score of the row on {name}")
    add_legend(ax, entries, "above", f"Correlation {correlation:.3f}: the root of the eigenvalue")
    return ax


def _corners(weights: Floats) -> Floats:
    """Lay flat the triangle in which corners i and j are the root of weights i + j apart."""
    base = np.sqrt(weights[0] + weights[1])
    along = weights[0] / base
    return np.array([(0, 0), (base, 0), (along, np.sqrt(weights[0] + weights[2] - along**2))])


def _write_beyond(ax: Axes, text: str, point: Floats, direction: Floats, gap: float, **style: Any) -> None:
    x, y = gap * direction / np.hypot(*direction)
    ax.annotate(
        text, tuple(point), (1.3 * x, y), textcoords="offset points", ha="center", va="center", **style
    )
