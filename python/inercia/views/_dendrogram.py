"""A dendrogram on its side, so that labels read across, with a colour for each cluster."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from inercia.kernels._arguments import Floats, Integers

from ._canvas import add_legend, open_axes, set_titles
from ._labels import name_lines
from ._style import PALETTE, group_style

_TRUNK = "0.45"
_MOST_LABELS = 300
_INCHES_A_TIP = 0.15


def draw_dendrogram(
    children: Integers,
    heights: Floats,
    names: Sequence[str],
    clusters: Integers | None,
    lines: Mapping[str, float],
    scale: str,
    title: str,
    ax: Axes | None,
) -> Axes:
    """Draw merges that are numbered as in SciPy, over tips with ``names`` and, if cut, ``clusters``."""
    tips = len(names)
    ax = open_axes(ax, (8, max(3, 1.5 + _INCHES_A_TIP * min(tips, _MOST_LABELS))))
    order = _tips_in_order(children)
    x, y = np.append(np.zeros(tips), heights), np.empty(2 * tips - 1)
    y[order] = np.arange(tips)
    groups = np.full(2 * tips - 1, -1)
    groups[:tips] = -1 if clusters is None else clusters
    for node, pair in enumerate(children, tips):
        y[node] = y[pair].mean()
        groups[node] = groups[pair[0]] if groups[pair[0]] == groups[pair[1]] else -1
    runs = [group for group in dict.fromkeys(groups[order].tolist()) if group >= 0]
    # A cluster has its colour on the map, unless there are so many that neighbours could share one.
    styles = runs if len(runs) <= len(PALETTE) else range(len(runs))
    colours = {-1: _TRUNK} | {group: group_style(style)[0] for group, style in zip(runs, styles, strict=True)}
    branches = [(child, node) for node, pair in enumerate(children, tips) for child in pair]
    ax.add_collection(
        LineCollection(
            [[(x[child], y[child]), (x[node], y[child]), (x[node], y[node])] for child, node in branches],
            colors=[colours[groups[child]] for child, _ in branches],
            linewidths=1.2,
        )
    )

    named = order if tips <= _MOST_LABELS else []
    name_lines(ax, [names[tip] for tip in named], [colours[groups[tip]] for tip in named])
    key = [Line2D([], [], color=colours[group], label=f"Cluster {group}") for group in runs]
    key = key if 1 < len(key) <= 2 * len(PALETTE) else []
    if len(runs) > 1:
        below, above = np.append(0, heights)[tips - len(runs) :][:2]
        if not any(below <= height <= above for height in lines.values()):
            key.append(
                ax.axvline((below + above) / 2, color="0.2", linestyle="dashed", linewidth=0.9, label="Cut")
            )
    key += [ax.axvline(at, color="0.2", linestyle="dotted", label=name) for name, at in lines.items()]
    if key:
        add_legend(ax, [(line, line.get_label()) for line in key])
    ax.set(xlim=(0, 1.03 * max([heights.max(), *lines.values()]) or 1), ylim=(tips - 0.4, -0.6))
    set_titles(ax, scale, title=title)
    ax.spines[["top", "right", "left"]].set_visible(False)
    return ax


def _tips_in_order(children: Integers) -> list[int]:
    """List the tips as they are drawn: of two branches, the one with the earliest tip comes first."""
    tips = len(children) + 1
    earliest = list(range(tips))
    for left, right in children.tolist():
        earliest.append(min(earliest[left], earliest[right]))
    order, waiting = [], [2 * tips - 2]
    while waiting:
        node = waiting.pop()
        if node < tips:
            order.append(node)
        else:
            waiting += sorted(children[node - tips].tolist(), key=earliest.__getitem__, reverse=True)
    return order
