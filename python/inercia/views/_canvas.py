"""What every plot shares: colours, new axes, text that stays as typed, and files that keep their text."""

import textwrap
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, Literal

import matplotlib as mpl
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.ticker import FuncFormatter

from ._style import (
    FAINT,
    LITERAL,
    shortened,
)

_LEGENDS: dict[str, dict[str, Any]] = {
    "above": {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.2},
    "right": {"loc": "upper left", "bbox_to_anchor": (1, 1)},
    "inside": {"loc": "best"},
}


class ElasticFigure(Figure):
    """A figure, unknown to pyplot, that takes the size which its plot asks for."""


def open_axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.4)) -> Axes:
    """Start a plot on ``ax``, or on a new figure of ``size`` inches. As PDF or SVG, it keeps its text."""
    if ax is None:
        import matplotlib.pyplot as plt

        ax = plt.figure(figsize=size, layout="constrained").add_subplot()
        ax.spines[["top", "right"]].set_visible(False)
    elif not isinstance(ax, Axes):
        raise ValueError(f"ax must be one Matplotlib Axes, not {type(ax).__name__}.")
    figure = ax.get_figure(root=True)
    assert figure is not None
    if isinstance(figure, ElasticFigure):
        figure.set_size_inches(size)
        ax.spines[["top", "right"]].set_visible(False)
    # Matplotlib has only global settings for fonts in files, so this figure changes them while it is saved.
    vars(figure).setdefault("savefig", partial(_save_with_text, figure))
    return ax


def new_axes(make_figure: Any) -> Axes:
    """Make a figure for one map. With `Figure` as ``make_figure``, pyplot is not involved."""
    return open_axes(make_figure(figsize=(8, 6.5), layout="constrained").add_subplot())


def _save_with_text(figure: Figure, fname: Any, **options: Any) -> None:
    from matplotlib.backends.backend_pdf import PdfPages

    # A file of several pages embeds its fonts when it is closed, and needs the same setting then as now.
    fonts: dict[Any, Any] = {} if isinstance(fname, PdfPages) else {"pdf.fonttype": 42}
    with mpl.rc_context(fonts | {"svg.fonttype": "none"}):
        type(figure).savefig(figure, fname, **options)


def set_titles(ax: Axes, x: str = "", y: str = "", title: str = "") -> None:
    """Name the axes and the plot."""
    ax.set_xlabel(x, **LITERAL)
    ax.set_ylabel(y, **LITERAL)
    if title:
        # Without a given height, the title measures the axes again at each drawing.
        lines = (textwrap.fill(line, _letters_across(ax, 13)) for line in title.splitlines())
        ax.set_title("\n".join(lines), loc="left", size="medium", y=1, **LITERAL)


def name_ticks(axis: Axis, names: Iterable[object], places: Any = None, **style: Any) -> None:
    """Put ``names`` at ``places`` along ``ax.xaxis`` or ``ax.yaxis``: by default at 0, 1, 2 and so on."""
    texts = [shortened(name) for name in names]
    axis.set_ticks(range(len(texts)) if places is None else places, texts, **LITERAL, **style)


def add_legend(
    ax: Axes,
    entries: Sequence[tuple[Artist | tuple[Artist, ...], object]],
    where: Literal["above", "right", "inside"] = "right",
    title: object = "",
    **options: Any,
) -> Legend:
    """Give the key to ``entries``, each an artist and its name. Long names are wrapped."""
    width = 30 if where == "right" else min(_letters_across(ax, 15), 80)
    names = ["\n".join(textwrap.fill(line, width) for line in str(name).splitlines()) for _, name in entries]
    longest = max((len(line) for name in names for line in name.splitlines()), default=0)
    columns = max(1, (width + 7) // (longest + 7)) if where == "above" else 1
    settings: dict[str, Any] = {
        "ncols": columns,
        "frameon": False,
        "fontsize": "small",
        "title_fontsize": "small",
        "alignment": "left",
    }
    legend = ax.legend(
        [artist for artist, _ in entries], names, title=str(title), **settings | _LEGENDS[where] | options
    )
    # A power of ten for the ticks would otherwise lie under a legend above.
    ax.yaxis.get_offset_text().set_horizontalalignment("right")
    for text in (*legend.get_texts(), legend.get_title()):
        text.set(**LITERAL)
    return legend


def add_colour_bar(ax: Axes, norm: Normalize, colours: str, title: str, shares: bool = False) -> None:
    """Give the scale of the colours, in percent for ``shares``."""
    ticks = FuncFormatter(percent) if shares else None
    bar = ax.figure.colorbar(
        ScalarMappable(norm, colours), ax=ax, format=ticks, shrink=0.7, aspect=25, pad=0.02
    )
    bar.set_label(title, size="small", **LITERAL)
    bar.ax.tick_params(labelsize="small")


def percent(share: float, _place: object = None) -> str:
    """Write a tick as a percentage, with no idle decimals."""
    return f"{round(100 * share, 9):zg}%".replace("-", "\N{MINUS SIGN}")


def draw_origin(ax: Axes) -> None:
    """Draw the two axes through the origin, and give them equal scales."""
    ax.axvline(0, color=FAINT, linewidth=0.8, zorder=0)
    ax.axhline(0, color=FAINT, linewidth=0.8, zorder=0)
    ax.set_aspect("equal", adjustable="datalim")


def _letters_across(ax: Axes, letters_an_inch: int) -> int:
    return max(20, int(letters_an_inch * ax.bbox.width / ax.figure.dpi))
