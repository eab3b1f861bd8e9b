"""A heat map of a table's departures from independence."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import Normalize

from ._canvas import add_colour_bar, name_ticks, open_axes, set_titles
from ._labels import name_lines
from ._style import DIVERGING, INK, shortened

_CELL = 0.4  # Inches.
_MOST_FIGURES = 600


def draw_residuals(residuals: pd.DataFrame, name: str, title: str, ax: Axes | None) -> Axes:
    """Shade each cell, blue above what is expected and red below, and write its figure if there is room."""
    (rows, columns), cells = residuals.shape, residuals.to_numpy()
    left, below = (0.07 * max(map(len, map(shortened, labels))) for labels in residuals.axes)
    size = max(4.5, left + 1.6 + _CELL * columns), max(3, below + 0.9 + 0.62 * _CELL * rows)
    ax, reach = open_axes(ax, size), float(np.abs(cells).max()) or 1
    norm = Normalize(-reach, reach)
    corners = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    ax.pcolormesh(*corners, cells, cmap=DIVERGING, norm=norm, edgecolors="white", linewidth=0.4)
    width, height = np.divide(ax.bbox.size, (columns, rows)) / ax.figure.dpi
    if cells.size <= _MOST_FIGURES and width > 0.28 and height > 0.12:
        digits = int(reach < 100) + int(reach < 1)
        for (row, column), cell in np.ndenumerate(cells):
            ink, text = "white" if abs(cell) > 0.6 * reach else INK, f"{cell:z.{digits}f}"
            text = text.replace("-", "\N{MINUS SIGN}")
            ax.text(column, row, text, color=ink, size="x-small", ha="center", va="center", in_layout=False)
    ax.set_ylim(rows - 0.5, -0.5)
    name_lines(ax, list(residuals.index), [INK] * rows)
    slanted = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if below > 0.9 * width else {}
    name_ticks(ax.xaxis, residuals.columns, size="small", **slanted)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    set_titles(ax, title=title)
    add_colour_bar(ax, norm, DIVERGING, name)
    return ax
