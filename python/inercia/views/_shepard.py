"""Distances on a map against the dissimilarities that they stand for."""

import numpy as np
from matplotlib.axes import Axes

from inercia.kernels._arguments import Floats

from ._canvas import add_legend, open_axes, set_titles
from ._crowd import draw_crowd
from ._style import BLUE, INK


def draw_shepard(given: Floats, shown: Floats, pairs: int, titles: tuple[str, str], ax: Axes | None) -> Axes:
    """Draw some or all of ``pairs`` pairs, and the line on which a perfect map would put them."""
    ax = open_axes(ax, (5.4, 5.4))
    name = f"{pairs:,} pairs" if len(given) == pairs else f"{len(given):,} of {pairs:,} pairs"
    dots = draw_crowd(ax, np.column_stack([given, shown]), BLUE)
    end = max(given.max(), shown.max())
    (line,) = ax.plot([0, end], [0, end], color=INK, linewidth=0.8)
    ax.set_aspect("equal")
    set_titles(ax, *titles)
    add_legend(ax, [(dots, name), (line, "Exact")], "above", ncols=2)
    return ax
