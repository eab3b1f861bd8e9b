"""Many individuals: faint dots, or their density once dots would merge."""

from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import Normalize, to_rgb, to_rgba_array
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from inercia.kernels._arguments import Floats, Integers

from ._style import FAINT, GREY, MOST_DOTS, SEQUENTIAL, group_style

_CELLS = 150
_MOST_VECTORS = 2000  # More dots make a PDF slow to open.
_MOST_SYMBOLS = 1000


def draw_crowd(
    ax: Axes,
    points: ArrayLike,
    colour: str = GREY,
    groups: Integers | None = None,
    *,
    values: Floats | None = None,
    norm: Normalize | None = None,
    weights: Floats | None = None,
    marker: str = "o",
) -> Artist:
    """Draw n x 2 points, and return their sign for a legend.

    ``groups`` colours them as `group_style` does, with -1 for none; or ``values`` do, on the scale ``norm``.
    ``weights`` count in a density.
    """
    xy = np.asarray(points, np.float64)
    if len(xy) > MOST_DOTS:
        _draw_density(ax, xy, colour, groups, values, norm, np.ones(len(xy)) if weights is None else weights)
        return Line2D([], [], color=colour, marker="s", linestyle="", alpha=0.6)
    plain = groups is None and values is None
    alpha = float(np.clip((6 if plain else 25) / np.sqrt(len(xy) + 1), 0.2, 0.6 if plain else 0.85))
    size = float(np.clip(250 / np.sqrt(len(xy) + 1), 4, 16))
    style: dict[str, Any] = {"s": size, "alpha": alpha, "rasterized": len(xy) > _MOST_VECTORS, "zorder": 1}
    style["linewidths"] = 0.7 * (marker == "+")
    if groups is not None and len(xy) <= _MOST_SYMBOLS:
        for group in np.unique(groups):
            ink, symbol = group_style(group) if group >= 0 else (FAINT, marker)
            ax.scatter(*xy[groups == group].T, color=ink, marker=symbol, **style)
    else:
        inks = colour if plain else np.take(*_inks(groups, values, norm), axis=0)
        ax.scatter(*xy.T, color=inks, marker=marker, **style)
    return Line2D([], [], color=colour, marker=marker, markersize=4, linestyle="", alpha=0.6)


def _inks(groups: Integers | None, values: Floats | None, norm: Normalize | None) -> tuple[Floats, Integers]:
    """Return some colours, and each point's place among them. The last is for points that have none."""
    if groups is not None:
        return to_rgba_array([*(group_style(group)[0] for group in range(groups.max() + 1)), FAINT]), groups
    assert values is not None
    scale, shares = mpl.colormaps[SEQUENTIAL], (norm or Normalize())(np.ma.masked_invalid(values))
    codes = np.ma.filled((shares * scale.N).clip(0, scale.N - 1), -1).astype(np.int64)
    return np.vstack([scale(np.arange(scale.N)), to_rgba_array(FAINT)]), codes


def _draw_density(
    ax: Axes,
    xy: Floats,
    colour: str,
    groups: Integers | None,
    values: Floats | None,
    norm: Normalize | None,
    weights: Floats,
) -> None:
    """Shade each cell of a grid by its weight, in the mean colour of its points. Even one point shows."""
    (x, across), (y, up) = map(_binned, xy.T)
    cells = y * _CELLS + x
    totals = np.bincount(cells, weights, _CELLS**2)
    image = np.empty((_CELLS**2, 4))
    image[:, :3], darkest = to_rgb(colour), 0.6
    if groups is not None or values is not None:
        inks, codes = _inks(groups, values, norm)
        sums = [np.bincount(cells, weights * channel[codes], _CELLS**2) for channel in inks.T[:3]]
        image[:, :3], darkest = np.transpose(sums / np.where(totals > 0, totals, 1)).clip(0, 1), 0.85
    image[:, 3] = np.where(totals > 0, darkest * (0.18 + 0.82 * (totals / totals.max()) ** 0.7), 0)
    picture = ax.imshow(
        image.reshape(_CELLS, _CELLS, 4),
        origin="lower",
        extent=(*across, *up),
        aspect=ax.get_aspect(),
        interpolation="nearest",
        zorder=1,
    )
    picture.sticky_edges.x.clear()
    picture.sticky_edges.y.clear()
    ax.autoscale_view()


def _binned(values: Floats) -> tuple[Integers, tuple[float, float]]:
    """Return the cell of each value, and the ends of the grid. The extremes lie mid-cell."""
    low, high = float(values.min()), float(values.max())
    width = (high - low or 1) / (_CELLS - 1)
    cells = values - (low - width / 2)
    cells /= width
    return cells.astype(np.int64), (low - width / 2, low + (_CELLS - 0.5) * width)
