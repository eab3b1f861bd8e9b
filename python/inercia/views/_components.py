"""The plots particular to PCA, FAMD and MFA: the correlation circle, partial points, parallel analysis."""

from collections.abc import Hashable, Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle
from matplotlib.ticker import MaxNLocator

from ._canvas import add_legend, draw_origin, open_axes, set_titles
from ._labels import place_labels
from ._map import draw_map
from ._scene import Scene
from ._style import BLUE, GREY, INK, VERMILION, group_style


def draw_circle(scene: Scene, ax: Axes | None) -> Axes:
    """Draw arrows in the unit circle."""
    ax = open_axes(ax, (6.8, 6.6 + 0.5 * bool(scene.caption)))
    ax.add_patch(Circle((0, 0), 1, fill=False, edgecolor=GREY, linewidth=0.8, zorder=0.5))
    return draw_map(scene, ax)


def draw_partial_points(
    points: pd.DataFrame, partial: Mapping[Hashable, pd.DataFrame], titles: Sequence[str], ax: Axes | None
) -> Axes:
    """Join each point to the places where the groups put it."""
    ax, centres = open_axes(ax, (8, 6)), points.to_numpy()
    entries: list[tuple[Artist, object]] = []
    spokes = [np.stack([centres, places.to_numpy()], axis=1) for places in partial.values()]
    for group, (name, ends) in enumerate(zip(partial, spokes, strict=True)):
        colour, marker = group_style(group)
        ax.add_collection(LineCollection(list(ends), colors=colour, linewidths=0.8, alpha=0.6, zorder=1))
        entries.append((ax.scatter(ends[:, 1, 0], ends[:, 1, 1], 20, colour, marker=marker, zorder=2), name))
    entries.append(
        (ax.scatter(centres[:, 0], centres[:, 1], 34, INK, edgecolors="white", zorder=3), "All groups")
    )
    draw_origin(ax)
    others = [ends[:, 1] for ends in spokes]
    place_labels(ax, np.vstack([centres, *others]), list(points.index), lines=np.vstack(spokes))
    set_titles(ax, *titles)
    add_legend(ax, entries, "right", "Group")
    return ax


def draw_parallel_analysis(axes: pd.DataFrame, quantile: float, ax: Axes | None) -> Axes:
    """Draw eigenvalues and their thresholds, with the retained ones filled."""
    ax, numbers, kept = open_axes(ax), np.arange(1, len(axes) + 1), axes["retained"].to_numpy()
    (observed,) = ax.plot(numbers, axes["eigenvalue"], "o-", color=BLUE, markerfacecolor="white")
    (retained,) = ax.plot(numbers[kept], axes["eigenvalue"][kept], "o", color=BLUE)
    (threshold,) = ax.plot(numbers, axes["threshold"], "--", color=VERMILION)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set_ylim(bottom=0)
    set_titles(ax, "Axis", "Eigenvalue")
    names = "Retained", "Not retained", f"{quantile:g} quantile with no links"
    add_legend(ax, list(zip((retained, observed, threshold), names, strict=True)), "inside")
    return ax
