"""The marks of a map: points, arrows, regions, outlines and flows."""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, to_rgba, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import Ellipse, FancyArrowPatch, Patch, Polygon

from inercia.kernels._arguments import Floats, Integers

from ._scene import Layer
from ._style import GREY, SEQUENTIAL, group_style


def inks_of(layer: Layer, chosen: Integers, norm: Normalize) -> Floats:
    """Return the colours of some points, as rows of red, green, blue and alpha."""
    if layer.groups is not None:
        return to_rgba_array(
            [group_style(group)[0] if group >= 0 else GREY for group in layer.groups[chosen]]
        )
    if layer.values is not None:
        colours = mpl.colormaps[SEQUENTIAL].with_extremes(bad=GREY)
        return np.asarray(colours(norm(np.ma.masked_invalid(layer.values[chosen]))))
    return np.tile(to_rgba(layer.colour), (len(chosen), 1))


def sign(colour: str, marker: str, filled: bool = True) -> Artist:
    """Return a marker for a legend."""
    face = colour if filled else "none"
    return Line2D([], [], color=colour, marker=marker, markersize=5, markerfacecolor=face, linestyle="")


def draw_points(ax: Axes, layer: Layer, xy: Floats, chosen: Integers, inks: Floats) -> None:
    """Draw the ``chosen`` points of a layer as one collection. Groups differ in shape as well as colour."""
    faces: Any = inks if layer.filled else "none"
    edges: Any = inks if layer.values is None else inks * [0.6, 0.6, 0.6, 1]
    style: dict[str, Any] = {"linewidths": 0.6 if layer.filled else 1, "label": layer.name, "zorder": 3}
    drawn = ax.scatter(
        xy[chosen, 0], xy[chosen, 1], s=24, marker=layer.marker, facecolors=faces, edgecolors=edges, **style
    )
    if layer.groups is not None:
        shapes = [MarkerStyle(group_style(group)[1] if group >= 0 else ".") for group in layer.groups[chosen]]
        drawn.set_paths([shape.get_path().transformed(shape.get_transform()) for shape in shapes])


def draw_arrows(ax: Axes, tips: Floats, inks: Any, dashed: bool = False) -> None:
    """Draw an arrow from the origin to each tip."""
    for tip, ink in zip(tips, np.broadcast_to(to_rgba_array(inks), (len(tips), 4)), strict=True):
        arrow = _arrow((0, 0), tip, 0, color=ink, linewidth=0.9, linestyle=(0, (4, 2)) if dashed else "solid")
        ax.add_artist(arrow)
    ax.update_datalim([(0, 0), *tips])


def draw_paths(ax: Axes, layer: Layer, xy: Floats) -> None:
    """Join ordered points, in the colour of their group if they share one."""
    for path in layer.paths:
        groups = set() if layer.groups is None else set(layer.groups[path].tolist())
        colour = group_style(groups.pop())[0] if len(groups) == 1 and -1 not in groups else layer.colour
        ax.plot(*xy[path].T, color=colour, linewidth=1, alpha=0.55, zorder=2)


def draw_regions(ax: Axes, layer: Layer, norm: Normalize, style: Any) -> None:
    """Draw the ellipses or hulls of a layer, each in the colour of its point."""
    labels = list(layer.hulls or {})
    shapes: list[Patch] = [Polygon(corners.to_numpy()) for corners in (layer.hulls or {}).values()]
    if layer.ellipses is not None:
        labels, sizes = list(layer.ellipses.index), layer.ellipses[["semi_major", "semi_minor", "angle"]]
        for (x, y), (major, minor, angle) in zip(
            layer.ellipses.iloc[:, :2].to_numpy(), sizes.to_numpy(), strict=True
        ):
            shapes.append(Ellipse((x, y), 2 * major, 2 * minor, angle=angle))
    for shape, ink in zip(shapes, inks_of(layer, places_of(layer, labels), norm), strict=True):
        shape.set(facecolor=(*ink[:3], 0.04), edgecolor=(*ink[:3], 0.55), linewidth=0.8, linestyle=style)
        # Adding a patch would solve for the extremes of each of its curves.
        ax.add_artist(shape)
        ax.update_datalim(shape.get_patch_transform().transform(shape.get_path().vertices))


def draw_intervals(ax: Axes, layer: Layer, xy: Floats, norm: Normalize, style: Any) -> None:
    """Draw the regions of a map of one axis."""
    if layer.ellipses is not None:
        labels = list(layer.ellipses.index)
        ends = layer.ellipses.iloc[:, :1].to_numpy() + np.outer(layer.ellipses["semi_major"], [-1, 1])
    elif layer.hulls:
        labels = list(layer.hulls)
        ends = np.array([np.quantile(corners, [0, 1]) for corners in layer.hulls.values()])
    else:
        return
    places = places_of(layer, labels)
    inks: Any = inks_of(layer, places, norm)
    ax.hlines(xy[places, 1], ends[:, 0], ends[:, 1], colors=inks, linewidth=1, linestyles=style)


def places_of(layer: Layer, labels: list[Any]) -> Integers:
    """Find labels among the points of a layer."""
    index = layer.points.index
    if not labels or list(index[: len(labels) + 1]) == labels:
        return np.arange(len(labels))
    found = np.flatnonzero(index.isin(labels))
    place = dict(zip(index[found], found, strict=True))
    return np.array([place[label] for label in labels])


def draw_outlines(ax: Axes, xy: Floats, groups: Integers) -> None:
    """Shade the convex hull of each group."""
    from scipy.spatial import ConvexHull

    for group in np.unique(groups[groups >= 0]):
        members, colour = xy[groups == group], group_style(group)[0]
        # Joggling lets Qhull take points on one line.
        corners = members[ConvexHull(members, qhull_options="QJ").vertices] if len(members) > 3 else members
        style = {"facecolor": to_rgba(colour, 0.1), "edgecolor": to_rgba(colour, 0.4), "linewidth": 0.8}
        ax.add_artist(Polygon(corners, closed=True, zorder=0.5, **style))


def draw_flows(ax: Axes, flows: Floats, colour: str) -> Artist:
    """Draw each flow as an arrow, and shade the area that the first sweeps. Return their sign."""
    for start, end in flows[:1]:
        ax.add_artist(
            Polygon([(0, 0), start, end], facecolor=colour, alpha=0.15, edgecolor="none", zorder=0.5)
        )
    for start, end in flows:
        ax.add_artist(_arrow(start, end, 4, color=colour, linewidth=1))
    return Patch(facecolor=to_rgba(colour, 0.15), edgecolor=colour)


def _arrow(start: Any, end: Any, gap: float, **style: Any) -> FancyArrowPatch:
    head = "-|>,head_length=0.55,head_width=0.2"
    return FancyArrowPatch(
        start, end, arrowstyle=head, mutation_scale=9, shrinkA=gap, shrinkB=gap, zorder=2.5, **style
    )
