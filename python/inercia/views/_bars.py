"""Bar charts of the eigenvalues, and of the contributions to an axis."""

from collections.abc import Collection
from functools import partial

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from inercia.kernels._arguments import Floats

from ._canvas import add_legend, open_axes, percent, set_titles
from ._labels import name_lines
from ._style import BLUE, FAINT, INK, ORANGE, SKY, VERMILION

_MOST_SHARES = 15


def draw_scree(
    eigenvalues: Floats,
    total: float,
    intervals: tuple[Floats, float] | None,
    band: tuple[Floats, float, int] | None,
    ax: Axes | None,
) -> Axes:
    """Draw a bar for each eigenvalue.

    ``intervals`` are the ends for the first axes, with their confidence. ``band`` is the null range of the
    axes tested, with the level of the test and the number of axes that passed.
    """
    ax, count = open_axes(ax), len(eigenvalues)
    numbers, tops = np.arange(1, count + 1), np.maximum(eigenvalues, 0)
    passed = count if band is None else band[2]
    ax.bar(numbers, eigenvalues, 0.7, color=[SKY if axis <= passed else FAINT for axis in numbers])
    entries: list[tuple[Artist, object]] = []
    if band is not None:
        ends, alpha = band[0][:count], band[1]
        entries += [(Patch(color=SKY), f"Significant at {alpha * 100:g}%")] * (passed > 0)
        entries += [(Patch(color=FAINT), "Not significant, or not tested")] * (passed < count)
        if len(ends):
            at = numbers[: len(ends)]
            ax.bar(at, ends[:, 1] - ends[:, 0], 1, ends[:, 0], color=ORANGE, alpha=0.4)
            ax.hlines(ends[:, 1], at - 0.5, at + 0.5, VERMILION, linewidth=1.2)
            name = f"Null band, {alpha * 100:g}% to {100 - alpha * 100:g}%"
            entries.append((Patch(facecolor=(ORANGE, 0.4), edgecolor=VERMILION), name))
            tops[: len(ends)] = np.fmax(tops[: len(ends)], ends[:, 1])
    if intervals is not None:
        ends = intervals[0][:count]
        ax.vlines(numbers[: len(ends)], ends[:, 0], ends[:, 1], INK, linewidth=1.3, zorder=3)
        entries.append((_whisker("|"), f"{intervals[1] * 100:g}% confidence interval"))
        tops[: len(ends)] = np.fmax(tops[: len(ends)], ends[:, 1])
    for axis in range(count if count <= _MOST_SHARES else 0):
        share, place = f"{eigenvalues[axis] / total:.1%}", (axis + 1, tops[axis])
        ax.annotate(
            share, place, (0, 2), textcoords="offset points", size="x-small", ha="center", va="bottom"
        )
    ax.set_xticks(numbers[:: -(-count // _MOST_SHARES)])
    ax.set_xlim(0.4, max(count, 4) + 0.6)
    ax.margins(y=0.08)
    set_titles(ax, "Axis", "Eigenvalue")
    if count > _MOST_SHARES:
        shares = ax.secondary_yaxis("right", (partial(np.multiply, 1 / total), partial(np.multiply, total)))
        shares.yaxis.set_major_formatter(percent)
        shares.set_ylabel("Share of the inertia")
    if entries:
        add_legend(ax, entries, "above")
    return ax


def draw_contributions(
    names: Collection[object],
    shares: Floats,
    among: int,
    positive: np.typing.NDArray[np.bool_] | None,
    intervals: tuple[Floats, str] | None,
    title: str,
    ax: Axes | None,
) -> Axes:
    """Draw the largest ``shares`` of ``among`` points, coloured by their side, with their intervals."""
    ax, lines = open_axes(ax, (6.4, min(1.8 + 0.2 * len(shares), 40))), np.arange(len(shares))
    sides = np.ones(len(shares), bool) if positive is None else positive
    ax.barh(lines, shares, 0.72, color=np.where(sides, SKY, ORANGE))
    entries: list[tuple[Artist, object]] = []
    if positive is not None:
        entries += [(Patch(color=SKY), "Positive side"), (Patch(color=ORANGE), "Negative side")]
    mean = ax.axvline(1 / among, color=BLUE, linestyle="dashed", linewidth=1)
    entries.append((mean, f"Mean of all {among:,}"))
    if intervals is not None:
        ax.hlines(lines, intervals[0][:, 0], intervals[0][:, 1], INK, linewidth=1.1, zorder=3)
        entries.append((_whisker("_"), intervals[1]))
    name_lines(ax, list(names), [INK] * len(shares))
    ax.xaxis.set_major_formatter(percent)
    ax.set_ylim(len(shares) - 0.4, -0.6)
    set_titles(
        ax, title if len(shares) == among else f"{title} (these {len(shares)} make {shares.sum():.0%})"
    )
    add_legend(ax, entries, "above")
    return ax


def _whisker(marker: str) -> Artist:
    return Line2D([], [], color=INK, marker=marker, markersize=10, markeredgewidth=1.3, linestyle="")
