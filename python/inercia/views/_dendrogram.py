"""A dendrogram on its side, so that labels read across, with a colour for each cluster."""

import textwrap
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from inercia.kernels._arguments import Floats, Integers

from ._map import BLUE, VERMILION, new_axes

_COLOURS = (BLUE, VERMILION, "#009E73", "#CC79A7", "#E69F00", "#56B4E9")  # The rest of Okabe and Ito's.
_TRUNK = "0.35"
_LONGEST_LABEL = 40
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
    if ax is None:
        import matplotlib.pyplot as plt

        ax = new_axes(plt.figure)
        plt.gcf().set_figheight(max(3, 1.5 + _INCHES_A_TIP * min(tips, _MOST_LABELS)))
    order = _tips_in_order(children)
    x, y = np.append(np.zeros(tips), heights), np.empty(2 * tips - 1)
    y[order] = np.arange(tips)
    groups = np.full(2 * tips - 1, -1)
    groups[:tips] = -1 if clusters is None else clusters
    for node, pair in enumerate(children, tips):
        y[node] = y[pair].mean()
        groups[node] = groups[pair[0]] if groups[pair[0]] == groups[pair[1]] else -1
    # Colours go by place, so that neighbours never share one.
    runs = [group for group in dict.fromkeys(groups[order].tolist()) if group >= 0]
    colours = {-1: _TRUNK} | {group: _COLOURS[place % len(_COLOURS)] for place, group in enumerate(runs)}
    branches = [(child, node) for node, pair in enumerate(children, tips) for child in pair]
    ax.add_collection(
        LineCollection(
            [[(x[child], y[child]), (x[node], y[child]), (x[node], y[node])] for child, node in branches],
            colors=[colours[groups[child]] for child, _ in branches],
            linewidths=1.2,
        )
    )

    # Annotations, because Matplotlib makes five artists for each tick.
    ax.set_yticks([])
    for tip in order if tips <= _MOST_LABELS else []:
        ax.annotate(
            _shortened(names[tip]),
            (0, y[tip]),
            (-3, 0),
            ax.get_yaxis_transform(),
            "offset points",
            annotation_clip=True,
            color=colours[groups[tip]],
            size="small",
            ha="right",
            va="center_baseline",
            parse_math=False,
            usetex=False,
        )
    key = [Line2D([], [], color=colours[group], label=f"Cluster {group}") for group in runs]
    key = key if 1 < len(key) <= 2 * len(_COLOURS) else []
    if len(runs) > 1:
        below, above = np.append(0, heights)[tips - len(runs) :][:2]
        if not any(below <= height <= above for height in lines.values()):
            key.append(
                ax.axvline((below + above) / 2, color="0.2", linestyle="dashed", linewidth=0.9, label="Cut")
            )
    key += [ax.axvline(at, color="0.2", linestyle="dotted", label=name) for name, at in lines.items()]
    if key:
        ax.legend(handles=key, loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")
    ax.set(xlim=(0, 1.03 * max([heights.max(), *lines.values()]) or 1), ylim=(tips - 0.4, -0.6), xlabel=scale)
    # Without a given height, the title measures the axes again at each drawing.
    ax.set_title(textwrap.fill(title, 80), loc="left", size="medium", y=1)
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


def _shortened(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"
