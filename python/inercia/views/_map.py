"""The symmetric map: clouds of points on two axes, on equal scales, with their regions."""

import textwrap
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse, Patch, Polygon

from inercia.kernels._arguments import Floats

from ._labels import place_labels

# From the palette of Okabe and Ito, which colour-blind readers can tell apart.
BLUE, VERMILION = "#0072B2", "#D55E00"
_MOST_LABELS = 100
_Style: TypeAlias = Literal["solid", "dashed"]


@dataclass(frozen=True)
class Layer:
    """A cloud to draw. ``points`` has a column for each axis of the map, and ``weights`` rank the labels.

    A crowd has no weights: it is drawn faintly, with no labels.
    """

    name: str
    points: pd.DataFrame
    weights: Floats | None
    colour: str
    marker: str
    filled: bool
    ellipses: pd.DataFrame | None = None
    hulls: Mapping[Hashable, pd.DataFrame] | None = None


def new_axes(make_figure: Callable[..., Figure]) -> Axes:
    """Make a figure for one plot."""
    return make_figure(figsize=(8, 6.5), layout="constrained").add_subplot()


def draw_map(
    layers: Sequence[Layer], titles: Sequence[str], caption: str, trusted: bool, ax: Axes | None
) -> Axes:
    """Draw the layers. ``caption`` says what the regions mean; they are dashed unless ``trusted``."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = new_axes(plt.figure)
    style: _Style = "solid" if trusted else "dashed"
    named = [layer for layer in layers if layer.weights is not None]
    # On one axis each named point gets a line of its own, in order, so that its interval can be read.
    order = np.concatenate([layer.points.iloc[:, 0] for layer in named]).argsort(kind="stable").argsort()
    heights = iter(np.split(order, np.cumsum([len(layer.points) for layer in named])))
    places, handles = [], []
    for layer in layers:
        crowd = layer.weights is None
        xy = np.column_stack([layer.points, np.full(len(layer.points), -1) if crowd else next(heights)])[
            :, :2
        ]
        handles.append(_draw_crowd(ax, layer, xy) if crowd else _draw_points(ax, layer, xy))
        if len(titles) == 2:
            _draw_regions(ax, layer, style)
        else:
            _draw_intervals(ax, layer, xy, style)
        if not crowd:
            places.append(xy)

    _draw_frame(ax, titles)
    key = (
        [Patch(facecolor="0.93", edgecolor="0.4", linestyle=style, label=_wrapped(caption, ax))]
        if caption
        else []
    )
    ax.legend(
        handles=[*handles, *key],
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=1 if caption else 4,
        frameon=False,
        fontsize="small",
        borderaxespad=0.2,
    )
    labels = [(str(label), layer.colour) for layer in named for label in layer.points.index]
    ranked = np.argsort(
        -np.concatenate([layer.weights for layer in layers if layer.weights is not None]), kind="stable"
    )[:_MOST_LABELS]
    place_labels(ax, np.vstack(places)[ranked], *zip(*(labels[point] for point in ranked), strict=True))
    return ax


def _wrapped(caption: str, ax: Axes) -> str:
    """Break the lines to the width of the plot, at about fifteen small letters an inch."""
    inches = ax.get_window_extent().width / ax.figure.dpi
    return "\n".join(textwrap.fill(line, max(20, int(15 * inches))) for line in caption.splitlines())


def _draw_points(ax: Axes, layer: Layer, xy: Floats) -> Artist:
    face = layer.colour if layer.filled else "none"
    return ax.scatter(
        xy[:, 0],
        xy[:, 1],
        s=22,
        marker=layer.marker,
        facecolor=face,
        edgecolor=layer.colour,
        label=layer.name,
        zorder=3,
    )


def _draw_crowd(ax: Axes, layer: Layer, xy: Floats) -> Artist:
    alpha = float(np.clip(20 / np.sqrt(len(xy)), 0.02, 0.4))
    marker = "." if layer.filled else "+"
    return ax.plot(
        xy[:, 0],
        xy[:, 1],
        marker,
        markersize=3,
        color=layer.colour,
        alpha=alpha,
        label=layer.name,
        rasterized=len(xy) > 2000,
    )[0]


def _draw_frame(ax: Axes, titles: Sequence[str]) -> None:
    ax.set_xlabel(titles[0])
    ax.axvline(0, color="0.8", linewidth=0.8, zorder=0)
    if len(titles) == 2:
        ax.set_ylabel(titles[1])
        ax.axhline(0, color="0.8", linewidth=0.8, zorder=0)
        ax.set_aspect("equal", adjustable="datalim")
    else:
        ax.set_yticks([])
    ax.margins(0.08)
    ax.autoscale_view()


def _draw_regions(ax: Axes, layer: Layer, style: _Style) -> None:
    shapes: list[Patch] = [Polygon(corners.to_numpy()) for corners in (layer.hulls or {}).values()]
    if layer.ellipses is not None:
        sizes = layer.ellipses[["semi_major", "semi_minor", "angle"]].to_numpy()
        for centre, (major, minor, angle) in zip(layer.ellipses.iloc[:, :2].to_numpy(), sizes, strict=True):
            shapes.append(Ellipse(tuple(centre), 2 * major, 2 * minor, angle=angle))
    for shape in shapes:
        shape.set(
            facecolor=to_rgba(layer.colour, 0.04),
            edgecolor=to_rgba(layer.colour, 0.55),
            linewidth=0.8,
            linestyle=style,
        )
        ax.add_patch(shape)


def _draw_intervals(ax: Axes, layer: Layer, xy: Floats, style: _Style) -> None:
    if layer.ellipses is not None:
        labels = layer.ellipses.index
        ends = layer.ellipses.iloc[:, :1].to_numpy() + np.outer(layer.ellipses["semi_major"], [-1, 1])
    elif layer.hulls is not None:
        labels = pd.Index(list(layer.hulls))
        ends = np.array([np.quantile(corners, [0, 1]) for corners in layer.hulls.values()])
    else:
        return
    heights = (
        xy[:, 1]
        if len(ends) == len(xy) and labels.equals(layer.points.index)
        else xy[layer.points.index.get_indexer(labels), 1]
    )
    ax.hlines(heights, ends[:, 0], ends[:, 1], colors=layer.colour, linewidth=1, linestyles=style)
