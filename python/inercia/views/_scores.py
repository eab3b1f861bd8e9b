"""The scores of several groups on one axis."""

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from inercia.kernels._arguments import Floats, Integers

from ._canvas import add_legend, name_ticks, open_axes, set_titles
from ._style import INK, group_style


def draw_scores(
    scores: Floats,
    codes: Integers,
    counts: Floats,
    labels: pd.Index,
    cut: float | None,
    title: str,
    ax: Axes | None,
) -> Axes:
    """Draw a histogram for each group on a line of its own, the first on top. All have the same area."""
    ax = open_axes(ax, (6.4, min(1.6 + 0.9 * len(labels), 12)))
    used, lines = counts > 0, np.arange(len(labels))[::-1]
    sizes = np.bincount(codes, counts, len(labels))
    # Scott's width, since scores have a standard deviation of 1 within groups.
    bins = int(np.clip(np.ptp(scores[used]) * np.cbrt(np.median(sizes)) / 2.5, 6, 200))
    cells, _, edges = np.histogram2d(
        codes[used],
        scores[used],
        (np.arange(len(labels) + 1), bins),
        weights=counts[used] / sizes[codes[used]],
    )
    for group, (line, heights) in enumerate(zip(lines, 0.9 * cells / cells.max(), strict=True)):
        colour = group_style(group)[0]
        ax.stairs(
            line + heights,
            edges,
            baseline=line,
            fill=True,
            facecolor=to_rgba(colour, 0.5),
            edgecolor=colour,
            linewidth=0.8,
        )
    means = np.bincount(codes, counts * scores, len(labels)) / sizes
    entries: list[tuple[Artist, object]] = [
        (ax.scatter(means, lines, 40, INK, marker="X", zorder=3), "Centroids")
    ]
    if cut is not None:
        entries.append((ax.axvline(cut, color=INK, linestyle="dashed", linewidth=1), "Cut point"))
    name_ticks(ax.yaxis, labels, lines + 0.3)
    ax.tick_params(axis="y", length=0)
    ax.set_ylim(-0.15, len(labels))
    set_titles(ax, title)
    add_legend(ax, entries, "above", ncols=2)
    return ax
