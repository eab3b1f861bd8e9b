"""Draws a scene: on two axes with equal scales, or on one with a line for each point."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, to_hex, to_rgb
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from inercia.kernels._arguments import Floats

from . import _marks as marks
from ._canvas import add_colour_bar, add_legend, draw_origin, open_axes, set_titles
from ._crowd import draw_crowd
from ._labels import name_lines, place_labels
from ._scene import Layer, Scene
from ._style import FAINT, GREY, INK, MOST_DOTS, SEQUENTIAL, VERMILION, group_style, shortened

_ROOMY_LETTERS = 500  # Labels with more between them get a larger figure.
_MOST_IN_KEY = 30
_MOST_OUTLINED = 1000
_DARKER = np.array([0.82, 0.82, 0.82, 1])  # Thin letters look paler than a marker.


def draw_map(scene: Scene, ax: Axes | None) -> Axes:
    """Draw the layers, their regions, their labels and the key."""
    ax, flat = open_axes(ax, _size(scene)), len(scene.titles) == 1
    norm, style = Normalize(*scene.limits or ()), "solid" if scene.trusted else "dashed"
    places = _on_lines(scene) if flat else [layer.points.to_numpy() for layer in scene.layers]
    entries: list[tuple[Artist, object]] = []
    for layer, xy in zip(scene.layers, places, strict=True):
        entries.append(_draw_layer(ax, layer, xy, norm, flat))
        if flat:
            marks.draw_intervals(ax, layer, xy, norm, style)
        else:
            marks.draw_regions(ax, layer, norm, style)
        marks.draw_paths(ax, layer, xy)
        if scene.outlined and layer.groups is not None and not flat:
            _draw_clusters(ax, scene, layer, xy)
    if scene.flow_caption:
        entries.append((marks.draw_flows(ax, scene.flows, VERMILION), scene.flow_caption))
    if scene.caption:
        look: dict[str, Any] = {"linestyle": style, "linewidth": 1}
        region = (
            Line2D([], [], color="0.4", **look) if flat else Patch(facecolor="0.93", edgecolor="0.4", **look)
        )
        entries.append((region, scene.caption))

    _draw_labels(ax, scene, places, norm)
    set_titles(ax, *scene.titles)
    ax.margins(0.12, 0.02 if flat else 0.08)
    ax.autoscale_view()
    _draw_key(ax, scene, entries, norm)
    return ax


def _size(scene: Scene) -> tuple[float, float]:
    """Shape the figure as the points are, with room for their labels."""
    names = [shortened(name) for layer in scene.layers for name in layer.points.index[layer.labelled]]
    beside = 1.2 * bool(scene.key)
    if len(scene.titles) == 1:
        return 7.5 + beside, max(3.5, 2.2 + 0.17 * len(names)) + 0.5 * bool(scene.caption)
    spans = np.max([[np.ptp(layer.points[axis]) for axis in layer.points] for layer in scene.layers], axis=0)
    height = float(np.clip(7 * spans[1] / (spans[0] or 1), min(4 + len(names) / 25, 6.2), 6.2))
    scale = float(np.clip(np.sqrt(sum(map(len, names)) / _ROOMY_LETTERS), 1, 1.25))
    return 7.5 * scale + beside, height * scale + 0.8 + 0.5 * bool(scene.caption)


def _on_lines(scene: Scene) -> list[Floats]:
    """Give each named point a line of its own, in order, and spread the others in a band below."""
    named = [layer.points.to_numpy()[layer.labelled, 0] for layer in scene.layers]
    lines = np.concatenate(named).argsort(kind="stable").argsort()
    places = []
    for layer, own in zip(scene.layers, np.split(lines, np.cumsum([*map(len, named)])[:-1]), strict=True):
        heights = -1 - max(5, len(lines) / 5) * np.random.default_rng(0).random(len(layer.points))
        heights[layer.labelled] = own
        places.append(np.column_stack([layer.points, heights]))
    return places


def _draw_layer(ax: Axes, layer: Layer, xy: Floats, norm: Normalize, flat: bool) -> tuple[Artist, str]:
    colour = layer.colour if layer.groups is None and layer.values is None else GREY
    name, chosen = layer.name, layer.labelled if layer.mark == "crowd" else np.arange(len(xy))
    sign, inks = marks.sign(colour, layer.marker, layer.filled), marks.inks_of(layer, chosen, norm)
    if layer.mark == "arrows" and not flat:
        marks.draw_arrows(ax, xy, inks, dashed=not layer.filled)
        return Line2D(
            [], [], color=colour, linewidth=1, linestyle="solid" if layer.filled else "dashed"
        ), name
    if layer.mark == "crowd":
        options: dict[str, Any] = {"values": layer.values, "norm": norm, "weights": layer.weights}
        # However many dots pile up, labels of their own colour must stay legible on them.
        pale = to_hex(tuple(0.5 + np.multiply(to_rgb(colour), 0.5))) if len(chosen) else colour
        faint = draw_crowd(ax, xy, pale, layer.groups, marker="o" if layer.filled else "+", **options)
        sign = sign if len(chosen) else faint
        name += f" (density of {len(xy):,})" if len(xy) > MOST_DOTS else ""
    if len(chosen):
        marks.draw_points(ax, layer, xy, chosen, inks)
    return sign, name


def _draw_clusters(ax: Axes, scene: Scene, layer: Layer, xy: Floats) -> None:
    """Outline the clusters, unless that could be taken for their regions, and name those of a crowd."""
    assert layer.groups is not None
    if not scene.caption and len(xy) <= _MOST_OUTLINED:
        marks.draw_outlines(ax, xy, layer.groups)
    if layer.mark == "crowd" and len(scene.groups) <= _MOST_IN_KEY:
        weights = np.ones(len(xy)) if layer.weights is None else layer.weights
        totals, *sums = (np.bincount(layer.groups + 1, weights * column)[1:] for column in (1, *xy.T))
        present = np.flatnonzero(totals).tolist()
        centres = np.transpose(sums)[present] / totals[present, None]
        colours = [group_style(group)[0] for group in present]
        ax.scatter(
            centres[:, 0],
            centres[:, 1],
            s=70,
            color=colours,
            marker="X",
            edgecolors=INK,
            linewidths=0.8,
            zorder=4,
        )
        for text in place_labels(ax, centres, [f"{scene.key} {scene.groups[group]}" for group in present]):
            text.set_fontweight("bold")


def _draw_labels(ax: Axes, scene: Scene, places: list[Floats], norm: Normalize) -> None:
    pairs = list(zip(scene.layers, places, strict=True))
    xy = np.vstack([points[layer.labelled] for layer, points in pairs])
    names = [label for layer in scene.layers for label in layer.points.index[layer.labelled]]
    inks = np.vstack(
        [
            marks.inks_of(layer, layer.labelled, norm) * (_DARKER if layer.values is None else [0, 0, 0, 1])
            for layer in scene.layers
        ]
    )
    if len(scene.titles) == 1:
        order = xy[:, 1].argsort()
        name_lines(ax, [names[point] for point in order], list(inks[order]))
        across = ax.get_yaxis_transform()
        ax.hlines(xy[:, 1], 0, 1, "0.93", linewidth=0.6, transform=across, zorder=0)
        ax.axvline(0, color=FAINT, linewidth=0.8, zorder=0)
        ax.update_datalim([(0, -0.6), (0, len(xy) - 0.4)])
        return
    draw_origin(ax)
    # The layers take turns, each with its most important point that is left.
    order = np.concatenate([np.arange(len(layer.labelled)) for layer in scene.layers]).argsort(kind="stable")
    tips = np.concatenate([np.full(len(layer.labelled), layer.mark == "arrows") for layer in scene.layers])
    rest = [np.delete(points, layer.labelled, axis=0) for layer, points in pairs if layer.mark == "points"]
    ranked = [names[point] for point in order]
    joins = [
        points[np.column_stack([path[:-1], path[1:]])] for layer, points in pairs for path in layer.paths
    ]
    lines = np.vstack([scene.flows, *joins])[:_MOST_OUTLINED]
    place_labels(
        ax, np.vstack([xy[order], *rest]), ranked, list(inks[order]), arrows=list(tips[order]), lines=lines
    )


def _draw_key(ax: Axes, scene: Scene, entries: list[tuple[Artist, object]], norm: Normalize) -> None:
    if scene.limits:
        add_colour_bar(ax, norm, SEQUENTIAL, scene.key, scene.shares)
    elif 0 < len(scene.groups) <= _MOST_IN_KEY:
        signs = [(marks.sign(*group_style(group)), name) for group, name in enumerate(scene.groups)]
        # An axes keeps only its last legend.
        ax.add_artist(add_legend(ax, signs, "right", scene.key)).set_clip_on(False)
    add_legend(ax, entries, "above")
