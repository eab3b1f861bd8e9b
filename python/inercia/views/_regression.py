"""What a regression found: coefficients, simple slopes, and the paths of a mediation."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter
from numpy.typing import NDArray

from ._canvas import add_legend, name_ticks, open_axes, set_titles
from ._labels import name_lines
from ._paths import Arrow, Node, draw_paths
from ._style import BLUE, GREY, INK, group_style

_TALLEST = 40


def draw_coefficients(limits: pd.DataFrame, measure: str, title: str, ratios: bool, ax: Axes | None) -> Axes:
    """Draw rows of an estimate and its two limits. ``ratios`` go on a logarithmic scale."""
    ax = open_axes(ax, size=(6.4, min(1.4 + 0.3 * len(limits), _TALLEST)))
    estimates, lower, upper = limits.to_numpy().T
    shown = np.isfinite(lower) & np.isfinite(upper) & ((lower > 0) | (not ratios))
    places = np.flatnonzero(shown)
    ax.axvline(float(ratios), color=GREY, linewidth=0.8)
    ax.hlines(places, lower[shown], upper[shown], color=BLUE)
    ax.plot(estimates[shown], places, "o", color=BLUE)
    if ratios:
        ax.set_xscale("log")
        decades = np.ptp(np.log10(ax.get_xlim()))
        ax.xaxis.set_major_locator(LogLocator(subs=[1] if decades > 3 else [1, 2, 5]))
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter(NullFormatter())
    for place in np.flatnonzero(~shown).tolist():
        ax.text(
            0.02, place, "no finite estimate", transform=ax.get_yaxis_transform(), va="center", color=GREY
        )
    name_lines(ax, limits.index.tolist(), [INK] * len(limits))
    ax.set_ylim(len(limits) - 0.4, -0.6)
    set_titles(ax, measure, title=title)
    return ax


def draw_slopes(
    lines: dict[Any, pd.DataFrame],
    predictor: Hashable,
    moderator: Hashable,
    response: str,
    levels: bool,
    confidence: float,
    ax: Axes | None,
) -> Axes:
    """Draw the estimate, lower and upper for each value of a moderator, along numbers or ``levels``."""
    ax, entries = open_axes(ax), []
    for number, (value, table) in enumerate(lines.items()):
        (colour, marker), (estimates, lower, upper) = group_style(number), table.to_numpy().T
        if levels:
            places = np.arange(len(table)) + 0.06 * (number - (len(lines) - 1) / 2)
            ax.vlines(places, lower, upper, color=colour)
            name_ticks(ax.xaxis, table.index)
        else:
            places = table.index.to_numpy(np.float64)
            ax.fill_between(places, lower, upper, color=colour, alpha=0.15, linewidth=0)
        (line,) = ax.plot(
            places, estimates, color=colour, marker=marker, markevery=None if levels else [0, -1]
        )
        entries.append((line, f"{value:.4g}" if isinstance(value, float) else value))
    add_legend(ax, entries, title=moderator)
    set_titles(ax, str(predictor), response, f"Simple slopes, with {100 * confidence:g}% intervals")
    return ax


def draw_mediation(
    predictors: Sequence[Hashable],
    mediators: Sequence[Hashable],
    response: Hashable,
    values: dict[str, NDArray[Any]],
    doubtful: dict[str, NDArray[Any]],
    form: str,
    title: str,
    ax: Axes | None,
) -> Axes:
    """Draw the paths a, b and direct, with the total beside that. ``doubtful`` ones are dashed."""
    count, end = len(predictors), len(predictors) + len(mediators)
    heights = 0.9 * (np.arange(count) - (count - 1) / 2)
    nodes = [Node(name, 0, -height) for name, height in zip(predictors, heights, strict=True)]
    # Mediators take turns above and below the direct paths.
    nodes += [
        Node(name, 2.6, (-1) ** k * (heights[-1] + 1.2 + 0.9 * (k // 2))) for k, name in enumerate(mediators)
    ]
    nodes.append(Node(response, 5.2, 0))
    arrows = []
    for level in range(count):
        label = f"{values['direct'][level]:{form}} (total {values['total'][level]:{form}})"
        arrows.append(Arrow(level, end, label, dashed=doubtful["direct"][level]))
        for k, (value, dashed) in enumerate(zip(values["a"][:, level], doubtful["a"][:, level], strict=True)):
            arrows.append(Arrow(level, count + k, f"{value:{form}}", dashed=dashed, at=0.55))
    for k, (value, dashed) in enumerate(zip(values["b"], doubtful["b"], strict=True)):
        arrows.append(Arrow(count + k, end, f"{value:{form}}", dashed=dashed, at=0.45))
    return draw_paths(nodes, arrows, f"{title}. Dashed: not significant at 5%", ax)
