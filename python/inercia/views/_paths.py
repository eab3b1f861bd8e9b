"""Path diagrams: boxes for what is observed, ovals for what is not, and labelled arrows between them."""

import re
import textwrap
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, Patch, Rectangle

from ._canvas import open_axes, set_titles
from ._style import BLUE, GREY, INK, LITERAL, shortened

_MARGINS = np.array([0.9, 0.45])
_LARGEST_FIGURE = 60
_LABEL = np.array([0.42, 0.2])  # Inches.
_SLIDES = np.array([0, 1, -1, 2, -2, -3, -4, -5, -6]) * 0.065
_OUTLINES = {"box": ("square,pad=0.4", INK), "oval": ("ellipse,pad=0.45", BLUE)}


class Node(NamedTuple):
    """A variable, at a place measured in inches. Its ``note`` follows its label in brackets.

    A box fits its text, unless it is given a ``width``.
    """

    label: object
    x: float
    y: float
    shape: Literal["box", "oval"] = "box"
    note: str = ""
    width: float | None = None

    @property
    def text(self) -> str:
        """What is written in the node."""
        return textwrap.fill(shortened(self.label), 20) + (
            f" ({_with_minus(self.note)})" if self.note else ""
        )


class Arrow(NamedTuple):
    """A path between two nodes, given by their positions in the list. With ``both`` it has two heads.

    ``bend`` curves it to the right of its way, by half that share of its length. The label is ``at`` that
    share of the way along, or nearby if another label or path is there. ``offsets`` move its two ends
    sideways from the centres of the nodes.
    """

    source: int
    target: int
    label: str = ""
    both: bool = False
    bend: float = 0.0
    dashed: bool = False
    at: float = 0.5
    offsets: tuple[float, float] = (0.0, 0.0)


def draw_paths(
    nodes: Sequence[Node], arrows: Sequence[Arrow], title: str = "", ax: Axes | None = None
) -> Axes:
    """Draw the diagram, on a new figure that fits it unless ``ax`` is given."""
    places = np.array([(node.x, node.y) for node in nodes], float)
    ends = [places[[arrow.source, arrow.target]] + np.outer(arrow.offsets, [1, 0]) for arrow in arrows]
    on_arrows = _label_places(arrows, ends)
    drawn = np.vstack([places, *ends, *on_arrows])
    reach = max((node.width or 0) / 2 for node in nodes)
    margins = np.maximum(_MARGINS, [reach + 0.1, 0])
    low, high = drawn.min(axis=0) - margins, drawn.max(axis=0) + margins
    width, height = np.minimum(high - low + 0.4, _LARGEST_FIGURE)
    ax = open_axes(ax, size=(width, height))
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.set_axis_off()
    outlines = [_draw_node(ax, node) for node in nodes]
    for arrow, (start, end), place in zip(arrows, ends, on_arrows, strict=True):
        # An outline gets its size when its text is drawn, so the arrows that end on it are drawn later.
        ax.add_artist(
            FancyArrowPatch(
                tuple(start),
                tuple(end),
                patchA=outlines[arrow.source],
                patchB=outlines[arrow.target],
                arrowstyle="<|-|>" if arrow.both else "-|>",
                connectionstyle=f"arc3,rad={arrow.bend}",
                mutation_scale=11,
                linestyle=(0, (4, 2)) if arrow.dashed else "-",
                color=GREY if arrow.both else INK,
                linewidth=0.9,
                zorder=3,
                in_layout=False,
            )
        )
        if arrow.label:
            backing = {"boxstyle": "round,pad=0.15", "facecolor": "white", "edgecolor": "none"}
            ax.text(
                place[0],
                place[1],
                _with_minus(arrow.label),
                ha="center",
                va="center",
                size="small",
                bbox=backing,
                zorder=4,
                **LITERAL,
            )
    set_titles(ax, title=title)
    return ax


def _with_minus(figures: str) -> str:
    return re.sub(r"(?<!\w)-(?=[\d.])", "\N{MINUS SIGN}", figures)


def _label_places(arrows: Sequence[Arrow], ends: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Slide each label along its path to where it hides no other label, and the least of other paths."""
    pairs = list(zip(arrows, ends, strict=True))
    curves = np.array([_along(arrow, pair, np.linspace(0.1, 0.9, 40)) for arrow, pair in pairs])
    places = np.full((len(arrows), 2), np.inf)
    for k, (arrow, pair) in enumerate(pairs):
        shares = np.clip(arrow.at + _SLIDES, 0.35, 0.88) if arrow.label and not arrow.bend else [arrow.at]
        choices = _along(arrow, pair, np.asarray(shares))
        labels = (np.abs(choices[:, None] - places) < _LABEL).all(axis=2).sum(axis=1)
        crossed = (np.abs(choices[:, None, None] - np.delete(curves, k, 0)) < _LABEL / 2).all(axis=3)
        places[k] = choices[np.argmin(10 * labels + crossed.any(axis=2).sum(axis=1))]
    return list(places)


def _along(arrow: Arrow, ends: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Find these shares of the way along the quadratic curve that Matplotlib draws."""
    start, end = ends
    across, up = end - start
    control, at = (start + end) / 2 + arrow.bend * np.array([up, -across]), shares[:, None]
    places: np.ndarray = (1 - at) ** 2 * start + 2 * at * (1 - at) * control + at**2 * end
    return places


def _draw_node(ax: Axes, node: Node) -> Patch | None:
    style, colour = _OUTLINES[node.shape]
    text = ax.text(node.x, node.y, node.text, ha="center", va="center", color=INK, zorder=2, **LITERAL)
    if node.width is None:
        text.set_bbox({"boxstyle": style, "facecolor": "white", "edgecolor": colour})
        return text.get_bbox_patch()
    height = 0.13 + 0.17 * len(node.text.splitlines())
    corner = node.x - node.width / 2, node.y - height / 2
    return ax.add_patch(Rectangle(corner, node.width, height, facecolor="white", edgecolor=colour))
