"""Draws predictors on a map: an arrow for each number, and a point for each level."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

_GREEN = "#009E73"


def draw_predictors(ax: Axes, arrows: pd.DataFrame, levels: pd.DataFrame) -> None:
    """Add to a map of two axes. The arrows have no scale of their own, so they are stretched to fit."""
    reach = np.abs(ax.dataLim.get_points()).max() / max(np.abs(arrows.to_numpy()).max(initial=0), 1e-12)
    tips = arrows * 0.8 * reach
    for x, y in tips.to_numpy():
        ax.annotate("", (x, y), (0, 0), arrowprops={"arrowstyle": "->", "color": _GREEN})
    ax.scatter(levels.iloc[:, 0], levels.iloc[:, 1], s=22, marker="s", color=_GREEN, zorder=3)
    points = pd.concat([tips, levels])
    for label, (x, y) in zip(points.index, points.to_numpy(), strict=True):
        ax.annotate(
            str(label),
            (x, y),
            (3, 3),
            textcoords="offset points",
            color=_GREEN,
            size="small",
            parse_math=False,
        )
    ax.update_datalim(points.to_numpy())
    ax.autoscale_view()
