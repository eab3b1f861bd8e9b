"""The drawing of a segmentation tree: the root on the left, and a line of the page for each leaf."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch, Rectangle
from numpy.typing import NDArray

from ._canvas import add_legend, open_axes, set_titles
from ._segments import class_shares, outcomes, pvalue_text
from ._style import BLUE, GREY, INK, LITERAL, group_style, shortened

# In inches, on a figure of our own.
_STEP, _WIDTH, _LINE, _BAR = 2.15, 1.9, 0.145, 0.07
_LETTERS, _MOST_LINES, _MOST_NODES = 29, 3, 255


def draw_segments(
    nodes: pd.DataFrame, response: object, classes: NDArray[Any] | None, max_depth: int, ax: Axes | None
) -> Axes:
    """Draw each node as a box. It has a bar of its classes, or is the darker the larger its mean."""
    shown = nodes[nodes["depth"] <= max_depth]
    if len(shown) > _MOST_NODES:
        raise ValueError(f"{len(shown):,} nodes are too many to draw: the limit is 255. Lower max_depth.")
    ends = (shown["leaf"] | (shown["depth"] == max_depth)).to_numpy()
    texts = [
        _text(node, outcome, bool(end))
        for (_, node), outcome, end in zip(shown.iterrows(), outcomes(shown, classes), ends, strict=True)
    ]
    bar = 0 if classes is None else _BAR
    heights = np.array([_LINE * (text.count("\n") + 1) + 0.1 + bar for text in texts])
    pitch = heights.max() + 0.1
    levels = dict(zip(shown.index[ends], -pitch * np.arange(ends.sum()), strict=True))
    for number in shown.index[~ends][::-1]:
        levels[number] = (levels[2 * number] + levels[2 * number + 1]) / 2

    width, height = _STEP * shown["depth"].max() + _WIDTH + 0.1, pitch * ends.sum()
    ax = open_axes(ax, size=(width + (0.2 if classes is None else 1.6), height + 0.5))
    ax.set(xlim=(-0.05, width - 0.05), ylim=(pitch / 2 - height, pitch / 2))
    ax.set_axis_off()
    room = min(
        1, ax.bbox.width / ax.figure.dpi / width / 0.775, ax.bbox.height / ax.figure.dpi / height / 0.77
    )
    fills = _fills(shown) if classes is None else np.ones((len(shown), 3))
    for place, (number, depth) in enumerate(zip(shown.index, shown["depth"], strict=True)):
        x, y, tall = _STEP * depth, levels[number], heights[place]
        if depth:
            fork, above = x - (_STEP - _WIDTH) / 2, levels[number // 2]
            ax.plot([x - _STEP + _WIDTH, fork, fork, x], [above, above, y, y], color=GREY, linewidth=0.9)
        edge = INK if shown["leaf"].iloc[place] else GREY
        ax.add_patch(Rectangle((x, y - tall / 2), _WIDTH, tall, fc=tuple(fills[place]), ec=edge, lw=0.8))
        ax.text(x + 0.06, y + bar / 2, texts[place], va="center", size=8 * room, color=INK, **LITERAL)
    if classes is not None:
        bottoms = np.array([levels[number] for number in shown.index]) - heights / 2
        _draw_shares(ax, class_shares(shown, classes), classes, _STEP * shown["depth"].to_numpy(), bottoms)
    key = " (darker: higher mean)" if classes is None and len(shown) > 1 else ""
    set_titles(ax, title=f"Segmentation of {shortened(response)}{key}")
    return ax


def _text(node: "pd.Series[Any]", outcome: str, end: bool) -> str:
    lines = textwrap.wrap(
        node["condition"].replace(" >= ", " ≥ "), _LETTERS, max_lines=_MOST_LINES, placeholder=" …"
    )
    figures = f"n = {node['n']:,}, {outcome}"
    lines += textwrap.wrap(figures, _LETTERS, max_lines=2, placeholder=" …")
    if end and not node["leaf"]:
        lines.append("split further …")
    elif not np.isnan(node["pvalue"]):
        lines.append(f"split: {pvalue_text(node['pvalue'])}")
    return "\n".join(lines)


def _fills(nodes: pd.DataFrame) -> NDArray[np.float64]:
    means = nodes["mean"].to_numpy(np.float64)
    strength = 0.04 + 0.45 * (means - means.min()) / (np.ptp(means) or 1)
    return np.asarray(1 - np.outer(strength, 1 - np.array(to_rgb(BLUE))), np.float64)


def _draw_shares(
    ax: Axes, shares: NDArray[Any], classes: NDArray[Any], lefts: NDArray[Any], bottoms: NDArray[Any]
) -> None:
    entries = []
    for k, label in enumerate(classes):
        colour, starts = group_style(k)[0], lefts + _WIDTH * shares[:, :k].sum(axis=1)
        ax.barh(bottoms, _WIDTH * shares[:, k], _BAR, starts, align="edge", color=colour)
        entries.append((Patch(color=colour), shortened(label)))
    add_legend(ax, entries)
