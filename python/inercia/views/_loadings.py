"""Pictures of factor models: the loadings with their intervals, and the layout of a path diagram."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from inercia.kernels._arguments import Floats, Integers

from ._canvas import add_legend, name_ticks, open_axes, set_titles
from ._paths import Arrow, Node, draw_paths
from ._style import FAINT, GREY, group_style

_ROW, _FACTOR_GAP, _LEVEL = 0.55, 1.0, 2.6  # Inches.


def draw_loadings(
    loadings: pd.DataFrame,
    limits: Floats | None = None,
    stable: Sequence[bool] | None = None,
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Draw a row for each variable, grouped by its main factor. ``limits`` is (factors, variables, 2)."""
    values = loadings.to_numpy()
    (size, count), strengths = values.shape, np.abs(values)
    order = np.lexsort([-strengths.max(axis=1), strengths.argmax(axis=1)])
    ax = open_axes(ax, size=(7, min(1.6 + size * max(0.25, 0.1 * count), 60)))
    entries = []
    for factor, name in enumerate(loadings.columns):
        colour, marker = group_style(factor)
        heights = np.arange(size) + 0.7 * (factor - (count - 1) / 2) / count
        trusted = stable is None or stable[factor]
        if limits is not None:
            ax.hlines(
                heights,
                *limits[factor, order].T,
                color=colour,
                linewidth=1.2,
                linestyle="-" if trusted else ":",
            )
        points = ax.scatter(values[order, factor], heights, color=colour, marker=marker, s=22, zorder=3)
        entries.append((points, name if trusted else f"{name} (not stable)"))
    ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    ax.set_yticks(np.arange(size - 1) + 0.5, minor=True)
    ax.grid(axis="y", which="minor", color=FAINT, linewidth=0.5)
    ax.tick_params(axis="y", which="both", length=0)
    ax.set_ylim(size - 0.5, -0.5)
    name_ticks(ax.yaxis, loadings.index[order])
    set_titles(ax, "Loading", title=title)
    add_legend(ax, entries)
    return ax


def draw_measurement_model(
    observed: Sequence[object],
    factors: Sequence[object],
    cells: Sequence[tuple[bool, int, int, float, bool]],
    title: str = "",
    ax: Axes | None = None,
) -> Axes:
    """Put the variables in a column, and each factor to the left of those that load on it.

    A cell is (is_loading, variable, factor or other variable, value, fixed). Factors are numbered after the
    variables, and after the factors that load on them.
    """
    size, names = len(observed), [*observed, *factors]
    below = {
        f: [row for is_loading, row, column, *_ in cells if is_loading and column == f]
        for f in range(size, len(names))
    }
    levels, heights = _arranged(size, below)
    variances = {row: _written(value) for _, row, column, value, _ in cells if row == column}
    explained = {row for rows in below.values() for row in rows}
    notes = [variances[k] if k in explained or variances[k] != "1.00" else "" for k in range(len(names))]
    nodes = [Node(name, -_LEVEL * levels[k], heights[k], "oval", notes[k]) for k, name in enumerate(names)]
    # Boxes of one width let every arrow end at their edge, and cross none of them.
    half = 0.1 + 0.042 * max(len(line) for node in nodes[:size] for line in node.text.splitlines())
    nodes[:size] = [node._replace(shape="box", width=2 * half) for node in nodes[:size]]
    nodes[size:] = [node._replace(x=node.x + np.copysign(half, node.x)) for node in nodes[size:]]
    edges = np.where(levels == 0, half - 0.03, 0)
    arrows = []
    for is_loading, row, column, value, fixed in cells:
        if row == column or (fixed and value == 0):
            continue
        if is_loading:
            offsets = 0, np.copysign(edges[row], nodes[column].x)
            arrows.append(
                Arrow(
                    column,
                    row,
                    _written(value),
                    dashed=fixed,
                    at=0.75 if row < size else 0.45,
                    offsets=offsets,
                )
            )
            continue
        # Covariances curve outward: to the right of the variables, and to the left of the factors.
        upper, lower = sorted((row, column), key=lambda k: -heights[k])
        span = max(heights[upper] - heights[lower], _ROW)
        bend = -0.3 - 0.5 / span if column < size else 0.75 + 0.55 / span
        arrows.append(
            Arrow(
                upper,
                lower,
                _written(value),
                both=True,
                bend=bend,
                dashed=fixed,
                offsets=(edges[upper], edges[lower]),
            )
        )
    return draw_paths(nodes, arrows, f"{title}\nDashed: fixed. In brackets: residual variance", ax)


def _arranged(size: int, below: dict[int, list[int]]) -> tuple[Integers, Floats]:
    """Return each node's column, counted leftward from the variables, and its height."""
    levels, heights = np.zeros(size + len(below), np.int64), -_ROW * np.arange(size + len(below), dtype=float)
    for factor, rows in below.items():
        levels[factor], heights[factor] = 1 + levels[rows].max(), heights[rows].mean()
        # A factor over the variables of several others stands on their other side, clear of those.
        if max(rows) < size and sum(set(other) < set(rows) for other in below.values()) > 1:
            levels[factor] = -1
    for level in set(levels[size:]):
        column = np.flatnonzero(levels == level)
        column = column[np.argsort(heights[column])]
        gaps = _FACTOR_GAP * np.arange(len(column))
        spread = np.maximum.accumulate(heights[column] - gaps) + gaps
        heights[column] = spread - (spread - heights[column]).mean()
    return levels, heights


def _written(value: float) -> str:
    return (
        "undefined" if np.isnan(value) else f"{value:z.2f}" if 0.005 <= abs(value) < 100 else f"{value:z.3g}"
    )
