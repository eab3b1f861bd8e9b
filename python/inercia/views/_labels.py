"""Puts each label beside its point, where it covers least."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from inercia.kernels._arguments import Floats

_DIRECTIONS = np.array([(1, 1), (-1, 1), (1, -1), (-1, -1), (1, 0), (-1, 0), (0, 1), (0, -1)])
_GAPS = np.array(
    [3, 12, 22, 34, 48, 64, 82, 102, 124]
)  # In typographic points. Past the first, a line leads to the label.
_MARKER = 3


def place_labels(
    ax: Axes, points: Floats, names: Sequence[object], colours: str | Sequence[str] = "#222222"
) -> None:
    """Write ``names`` beside the first of ``points``, an n x 2 array. Earlier ones get the better places."""
    inks = [colours] * len(names) if isinstance(colours, str) else colours
    labels = dict(enumerate(zip(map(str, names), inks, strict=True)))
    figure = ax.get_figure(root=True)
    assert figure is not None
    texts = {
        point: ax.annotate(
            text,
            tuple(points[point]),
            (0, 0),
            textcoords="offset points",
            color=colour,
            fontsize="small",
            ha="center",
            va="center",
            parse_math=False,
            usetex=False,
            in_layout=False,
            zorder=4,
        )
        for point, (text, colour) in labels.items()
    }
    figure.draw_without_rendering()
    to_points = 72 / figure.dpi
    anchors = ax.transData.transform(points) * to_points
    frame = ax.get_window_extent().get_points() * to_points
    taken = np.stack([anchors - _MARKER, anchors + _MARKER], axis=1)[list(labels)]
    gaps, directions = np.repeat(_GAPS, len(_DIRECTIONS)), np.tile(_DIRECTIONS, (len(_GAPS), 1))
    for point, text in texts.items():
        half = np.multiply(text.get_window_extent().size, to_points / 2)
        offsets = directions * (half + gaps[:, None])
        boxes = anchors[point] + np.stack([offsets - half, offsets + half], axis=1)
        outside = 4 * half.prod() - _overlaps(boxes, frame[None])
        best = np.argmin(10 * (_overlaps(boxes, taken) + outside) + np.arange(len(boxes)))
        text.xyann = tuple(offsets[best])
        taken = np.concatenate([taken, boxes[best][None]])
        if gaps[best] > _GAPS[0]:
            line = {
                "arrowstyle": "-",
                "color": text.get_color(),
                "linewidth": 0.4,
                "shrinkA": 0,
                "shrinkB": 2,
            }
            ax.annotate(
                "",
                text.xy,
                directions[best] * gaps[best],
                textcoords="offset points",
                arrowprops=line,
                in_layout=False,
            )


def _overlaps(boxes: Floats, others: Floats) -> Floats:
    """Add up the area that each box, given by two corners, shares with the others."""
    sides = np.minimum(boxes[:, None, 1], others[:, 1]) - np.maximum(boxes[:, None, 0], others[:, 0])
    areas: Floats = np.maximum(sides, 0).prod(axis=2).sum(axis=1)
    return areas
