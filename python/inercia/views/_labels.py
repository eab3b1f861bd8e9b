"""Labels that find their places each time that the figure is drawn, so at any size and zoom."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.text import Annotation, Text
from matplotlib.transforms import IdentityTransform
from numpy.typing import ArrayLike

from inercia.kernels._arguments import Floats

from ._layout import Layout
from ._style import GREY, INK, LITERAL, shortened

_FEW_LABELS = 55
_MOST_MARKERS = 500  # Among more, a label cannot help covering some.


def place_labels(
    ax: Axes,
    points: ArrayLike,
    names: Sequence[object],
    colours: str | Sequence[Any] = INK,
    *,
    arrows: bool | Sequence[bool] = False,
    lines: ArrayLike = (),
) -> list[Annotation]:
    """Write ``names`` beside the first of ``points``, an n x 2 array, and keep off the others if possible.

    Earlier names get the better places. With ``arrows``, the points are the tips of arrows from the origin.
    ``lines``, each a pair of points, are others to keep off.
    """
    placer = next((artist for artist in ax.artists if isinstance(artist, _Placer)), None)
    if placer is None:
        ax.add_artist(placer := _Placer(ax))
    places = np.asarray(points, np.float64).reshape(-1, 2)
    inks = [colours] * len(names) if isinstance(colours, str) else colours
    size = "small" if len(names) <= _FEW_LABELS else 0.75 * mpl.rcParams["font.size"]
    style: dict[str, Any] = {
        "size": size,
        "ha": "center",
        "va": "center",
        "in_layout": False,
        "zorder": 5,
    } | LITERAL
    texts = [
        ax.annotate(shortened(name), (x, y), (0, 0), textcoords="offset points", color=ink, **style)
        for name, (x, y), ink in zip(names, places[: len(names)], inks, strict=True)
    ]
    placer.offsets |= dict.fromkeys(texts, (0.0, 0.0))
    placer.tips |= {text for text, tip in zip(texts, np.broadcast_to(arrows, len(texts)), strict=True) if tip}
    placer.markers = np.vstack([placer.markers, places[: max(len(names), _MOST_MARKERS)]])
    placer.lines = np.vstack([placer.lines, np.reshape(lines, (-1, 2))])
    return texts


def name_lines(ax: Axes, names: Sequence[object], colours: Sequence[Any]) -> None:
    """Write ``names`` down the left edge, at heights 0, 1, 2 and so on. They shrink rather than touch."""
    # Matplotlib makes five artists for each tick, so these are annotations.
    ax.set_yticks([])
    style: dict[str, Any] = {
        "size": "small",
        "ha": "right",
        "va": "center_baseline",
        "clip_on": False,
        "transform": IdentityTransform(),  # Or a logarithmic axis would leave no room for them.
    } | LITERAL
    for line, (name, colour) in enumerate(zip(names, colours, strict=True)):
        place = (0, line), (-4, 0), ax.get_yaxis_transform(), "offset points"
        ax.add_artist(_LineName(shortened(name), *place, annotation_clip=True, color=colour, **style))


class _LineName(Annotation):
    def draw(self, renderer: RendererBase) -> None:
        assert self.axes is not None
        pitch = np.ptp(self.axes.transData.transform([(0, 0), (0, 1)])[:, 1]) / renderer.points_to_pixels(1)
        size = self.get_fontsize()
        self.set_fontsize(min(float(size), pitch / 1.25))
        super().draw(renderer)
        self.set_fontsize(size)


class _Placer(Artist):
    """Drawn before the labels of its axes, it moves them and draws the lines that lead to them.

    A label that the user has moved or hidden stays so.
    """

    zorder = 2.9

    def __init__(self, ax: Axes) -> None:
        super().__init__()
        self.set_in_layout(False)
        self.ax = ax
        self.offsets: dict[Annotation, tuple[float, float]] = {}
        self.tips: set[Annotation] = set()
        self.markers: Floats = np.empty((0, 2))
        self.lines: Floats = np.empty((0, 2))
        self._crowded_out: list[Annotation] = []
        self._solved: tuple[bytes, Layout] | None = None

    def draw(self, renderer: RendererBase) -> None:
        for text in self._crowded_out:
            text.set_visible(True)
        shown = [text for text in self.ax.texts if text.get_visible() and text.get_text()]
        free = [
            text
            for text in shown
            if isinstance(text, Annotation)
            and self.offsets.get(text) == tuple(text.xyann)
            and self.ax.bbox.contains(*self.ax.transData.transform(text.xy))
        ]
        legend, scale = self.ax.get_legend(), float(np.asarray(renderer.points_to_pixels(1)))
        moving = set(free)
        fixed = [*(text for text in shown if text not in moving), *([legend] if legend else [])]
        layout = self._layout(free, fixed, renderer, scale)
        moves = layout.boxes.mean(axis=1) - layout.anchors
        for text, (x, y) in zip(free, np.nan_to_num(moves).tolist(), strict=True):
            text.xyann = self.offsets[text] = x, y
        self._crowded_out = [text for text, move in zip(free, moves, strict=True) if np.isnan(move[0])]
        for text in self._crowded_out:
            text.set_visible(False)

        colours = [text.get_color() for text in free]
        extras: list[Artist] = [
            LineCollection(
                list(layout.leaders * scale + self.ax.bbox.min), colors=colours, linewidths=0.4, alpha=0.7
            )
        ]
        if count := len(self._crowded_out):
            note = f"No room for {count} label{'s' * (count > 1)}"
            x, y = self.ax.bbox.max
            extras.append(Text(x, y + scale, note, color=GREY, ha="right", va="bottom", size="x-small"))
        for extra in extras:
            extra.set(figure=self.ax.figure, transform=IdentityTransform())
            extra.draw(renderer)

    def _layout(
        self, texts: list[Annotation], fixed: Sequence[Artist], renderer: RendererBase, scale: float
    ) -> Layout:
        corner = self.ax.bbox.min  # Measured from here, a layout survives the cropping of the figure.

        def at(points: ArrayLike) -> Floats:
            return np.asarray((self.ax.transData.transform(np.reshape(points, (-1, 2))) - corner) / scale)

        def boxes(artists: Sequence[Artist]) -> Floats:
            corners = [artist.get_window_extent(renderer).get_points() for artist in artists]
            return np.asarray((np.reshape(corners, (-1, 2, 2)) - corner) / scale)

        anchors, tips = at([text.xy for text in texts]), np.array([text in self.tips for text in texts], bool)
        shafts = (anchors - at((0, 0))) * tips[:, None]
        given = (
            anchors,
            np.ptp(boxes(texts), axis=1),
            shafts / np.maximum(np.hypot(*shafts.T), 1e-9)[:, None],
            (self.ax.bbox.get_points() - corner) / scale,
            boxes(fixed),
            at(self.markers),
            np.vstack(
                [np.stack([anchors - shafts, anchors], axis=1)[tips], at(self.lines).reshape(-1, 2, 2)]
            ),
        )
        # Saving draws a figure twice.
        key = b"".join(part.round(1).tobytes() for part in given)
        if self._solved is None or self._solved[0] != key:
            self._solved = key, Layout(*given)
        return self._solved[1]
