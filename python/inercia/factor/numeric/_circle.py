"""What the correlation circle shows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from inercia._errors import check_integer
from inercia.kernels._arguments import Floats
from inercia.resample._bootstrap import Bootstrap
from inercia.views._scene import Layer, Scene
from inercia.views._style import GREEN, VERMILION
from inercia.views._text import axis_title, check_plane


def plane_and_titles(axes: Sequence[int], shares: Floats, instead: str) -> tuple[list[int], list[str]]:
    """Check that two axes are asked for and exist, and name them with their shares of the inertia."""
    plane = list(check_plane(axes, len(shares)))
    if len(plane) < 2:
        raise ValueError(f"This plot needs two axes. For one, use {instead}.")
    return plane, [axis_title(axis, shares) for axis in plane]


def circle_scene(
    correlations: tuple[pd.DataFrame, pd.DataFrame],
    shares: Floats,
    axes: Sequence[int],
    regions: Bootstrap | None,
    top: int,
) -> Scene:
    """Lay out the correlations of the active and of the supplementary numbers."""
    (plane, titles), top = plane_and_titles(axes, shares, "plot()"), check_integer("top", top)
    layers = []
    for frame, active in zip(correlations, (True, False), strict=True):
        longest = np.argsort(-np.hypot(*frame.to_numpy()[:, plane].T), kind="stable")[:top]
        points, ellipses = frame.iloc[longest, plane], None
        if regions is not None and active:
            ellipses = regions.columns.on([axis + 1 for axis in plane]).ellipses.loc[points.index]
        name, colour = ("Variables", VERMILION) if active else ("Supplementary variables", GREEN)
        name += f" (the {top} longest of {len(frame):,})" if len(frame) > top else ""
        named = np.arange(len(points))
        layers.append(Layer(name, "columns", points, colour, "^", active, "arrows", named, ellipses=ellipses))
    layers = [layer for layer in layers if len(layer.points)]
    if not layers:
        raise ValueError("This analysis has no numeric variables to draw. Use plot().")
    if regions is None:
        return Scene(layers, titles)
    caption = "\n".join([regions.description, *regions.caveats(tuple(plane))])
    return Scene(layers, titles, caption, regions._is_trusted_on(plane))
