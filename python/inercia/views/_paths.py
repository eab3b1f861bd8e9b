"""Path diagrams: boxes for what is observed, ovals for what is not, and labelled arrows between them."""

import textwrap
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, Patch

from ._canvas import BLUE, GREY, INK, LITERAL, open_axes, set_titles, shortened

_MARGINS = np.array([0.9, 0.45])
_LARGEST_FIGURE = 60
_OUTLINES = {"box": ("square,pad=0.4", INK), "oval": ("ellipse,pad=0.45", BLUE)}


class Node(NamedTuple):
    """A variable, at a place measured in inches. Its ``note`` follows its label in brackets."""

    label: object
    x: float
    y: float
    shape: Literal["box", "oval"] = "box"
    note: str = ""


class Arrow(NamedTuple):
    """A path between two nodes, given by their positions in the list. With ``both`` it has two heads.

    ``bend`` curves it to the right of its way, by half that share of its length. The label is ``at`` that
    share of the way along.
    """

    source: int
    target: int
    label: str = ""
    both: bool = False
    bend: float = 0.0
    dashed: bool = False
    at: float = 0.5


def draw_paths(
    nodes: Sequence[Node], arrows: Sequence[Arrow], title: str = "", ax: Axes | None = None
) -> Axes:
    """Draw the diagram, on a new figure that fits it unless ``ax`` is given."""
    places = np.array([(node.x, node.y) for node in nodes], float)
    on_arrows = [_along(arrow, *places[[arrow.source, arrow.target]]) for arrow in arrows]
    drawn = np.vstack([places, *on_arrows])
    low, high = drawn.min(axis=0) - _MARGINS, drawn.max(axis=0) + _MARGINS
    width, height = np.minimum(high - low + 0.4, _LARGEST_FIGURE)
    ax = open_axes(ax, size=(width, height))
    ax.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), aspect="equal")
    ax.set_axis_off()
    outlines = [_draw_node(ax, node) for node in nodes]
    for arrow, place in zip(arrows, on_arrows, strict=True):
        # An outline gets its size when its text is drawn, so the arrows that end on it are drawn later.
        ax.add_artist(
            FancyArrowPatch(
                tuple(places[arrow.source]),
                tuple(places[arrow.target]),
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
                *place, arrow.label, ha="center", va="center", size="small", bbox=backing, zorder=4, **LITERAL
            )
    set_titles(ax, title=title)
    return ax


def _along(arrow: Arrow, start: np.ndarray, end: np.ndarray) -> np.ndarray:
    """Find the label's place on the quadratic curve that Matplotlib draws."""
    across, up = end - start
    control = (start + end) / 2 + arrow.bend * np.array([up, -across])
    place: np.ndarray = (
        (1 - arrow.at) ** 2 * start + 2 * arrow.at * (1 - arrow.at) * control + arrow.at**2 * end
    )
    return place


def _draw_node(ax: Axes, node: Node) -> Patch | None:
    style, colour = _OUTLINES[node.shape]
    label = textwrap.fill(shortened(node.label), 20) + (f" ({node.note})" if node.note else "")
    outline = {"boxstyle": style, "facecolor": "white", "edgecolor": colour}
    text = ax.text(
        node.x, node.y, label, ha="center", va="center", color=INK, bbox=outline, zorder=2, **LITERAL
    )
    return text.get_bbox_patch()
