"""The plots of PLS and PCR."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from ._canvas import add_legend, draw_origin, open_axes, set_titles
from ._labels import place_labels
from ._style import BLUE, GREY, VERMILION, group_style

_MOST_NAMED = 30
_MOST_CURVES = 12


def draw_errors(rmse: pd.DataFrame, best: int, title: str, ax: Axes | None) -> Axes:
    """Draw a curve for each response. Several are each divided by their error with no component."""
    ax, several = open_axes(ax), rmse.shape[1] > 1
    errors = (rmse / rmse.iloc[0]).fillna(1) if several else rmse
    entries: list[tuple[Any, object]] = []
    for k, (name, curve) in enumerate(errors.items()):
        colour, marker = group_style(k)
        entries.append((ax.plot(curve.index, curve, color=colour, marker=marker, markersize=4)[0], name))
    least = ax.axvline(best, color=GREY, linestyle="--", linewidth=0.9), f"best: {best}"
    add_legend(ax, [*entries[: _MOST_CURVES if len(entries) <= _MOST_CURVES else 0], least])
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_ylim(bottom=0)
    measure = "Error, relative to no component" if several else "Root mean squared error"
    set_titles(ax, "Number of components", measure, title)
    return ax


def draw_correlations(correlations: pd.DataFrame, predictors: int, ax: Axes | None) -> Axes:
    """Draw the variables in the unit circle. The first ``predictors`` are dots, and the responses rays."""
    ax, points = open_axes(ax, size=(6.4, 6.4)), np.zeros((len(correlations), 2))
    points[:, : correlations.shape[1]] = correlations
    ax.add_patch(Circle((0, 0), 1, fill=False, color=GREY, linewidth=0.8))
    dots = ax.scatter(points[:predictors, 0], points[:predictors, 1], s=14, color=BLUE)
    tips = ax.scatter(points[predictors:, 0], points[predictors:, 1], s=24, color=VERMILION, marker="D")
    for x, y in points[predictors:]:
        ax.plot([0, x], [0, y], color=VERMILION, linewidth=0.9)
    ax.update_datalim([(-1.1, -1.1), (1.1, 1.1)])
    draw_origin(ax)
    for part, colour in ((slice(predictors, None), VERMILION), (slice(predictors), BLUE)):
        if len(points[part]) <= _MOST_NAMED:
            place_labels(ax, points[part], list(correlations.index[part]), colour, arrows=colour == VERMILION)
    add_legend(ax, [(dots, "Predictors"), (tips, "Responses")], where="above", ncols=2)
    set_titles(ax, *(f"Correlation with {axis}" for axis in correlations.columns))
    return ax
