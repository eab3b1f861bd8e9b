"""Null distributions against an observed statistic, and the replicates of eigenvalues."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from inercia.kernels._arguments import Floats

from ._canvas import add_legend, open_axes, set_titles
from ._style import INK, SKY, VERMILION, group_style
from ._text import format_pvalue

_BINS = 60
_FAR = 2  # Widths of the null distribution past which the observed value would squeeze it to a spike.


def require_replicates(null: Floats) -> Floats:
    """Refuse a test that only counted its replicates."""
    if not null.size:
        raise ValueError("This test kept no replicates to draw. Run it with keep_replicates=True.")
    return null


def draw_null(null: Floats, observed: float, pvalue: float, name: str, title: str, ax: Axes | None) -> Axes:
    """Draw a histogram of a statistic's replicates. Those that reach ``observed`` make the p-value."""
    finite = require_replicates(null)[np.isfinite(null)]
    ax = open_axes(ax)
    threshold = observed - 1e-9 * abs(observed)
    reached = finite >= threshold
    edges = _edges(finite)
    width = edges[1] - edges[0]
    if edges[0] < observed < edges[-1]:  # An edge on the observed value keeps the tail apart.
        edges = np.append(edges[0] - width, edges) + (threshold - edges[0]) % width
    counts, tail = (np.histogram(part, edges)[0] / (len(null) * width) for part in (finite, finite[reached]))
    ax.stairs(counts, edges, fill=True, color=SKY)
    ax.stairs(tail, edges, fill=True, color=VERMILION)
    source = f"{len(null):,} replicates under the null"
    return _against(ax, (edges[0], edges[-1]), observed, pvalue, source, name, title)


def draw_chi_square(df: int, observed: float, pvalue: float, name: str, title: str, ax: Axes | None) -> Axes:
    """Draw the chi-square law on ``df`` degrees of freedom, and its tail past ``observed``."""
    from scipy.stats import chi2

    # On one degree of freedom the density is infinite at zero.
    ax, ends = open_axes(ax), (float(chi2.ppf(1e-4 if df > 1 else 0.1, df)), float(chi2.isf(1e-4, df)))
    for start, colour in ((ends[0], SKY), (np.clip(observed, *ends), VERMILION)):
        x = np.linspace(start, ends[1], 300)
        ax.fill_between(x, chi2.pdf(x, df), color=colour, linewidth=0)
    return _against(ax, ends, observed, pvalue, f"Chi-square law on {df:,} df", name, title)


def draw_replicates(replicates: Floats, observed: Floats, title: str, ax: Axes | None) -> Axes:
    """Draw a histogram of each eigenvalue's replicates, with a line at the sample's own."""
    ax, entries = open_axes(ax), list[tuple[Artist, object]]()
    for axis, (values, own) in enumerate(zip(replicates.T, observed, strict=True)):
        counts, edges = np.histogram(values, _edges(values))
        colour = group_style(axis)[0]
        entries.append(
            (ax.stairs(counts / counts.max(), edges, fill=True, color=(colour, 0.5)), f"Dim{axis + 1}")
        )
        ax.axvline(own, color=colour, linewidth=1.2, linestyle="dashed")
    ax.set_yticks([])
    set_titles(ax, "Eigenvalue", "Replicates, scaled to the same height", title)
    add_legend(ax, [*entries, (Line2D([], [], color=INK, linewidth=1.2, linestyle="dashed"), "Sample")])
    return ax


def _edges(values: Floats) -> Floats:
    """Bin replicates, even if they differ only by rounding."""
    low, high = (values.min(), values.max()) if values.size else (0, 0)
    pad = 0 if high - low > 1e-9 * abs(high) else abs(high) / 2 or 0.5
    return np.linspace(low - pad, high + pad, int(np.clip(np.sqrt(len(values)), 9, _BINS)) + 1)


def _against(
    ax: Axes, ends: tuple[float, float], observed: float, pvalue: float, source: str, name: str, title: str
) -> Axes:
    verdict = f"Observed {observed:.4g}, {format_pvalue(pvalue, 2)}"
    entries: list[tuple[Artist, object]] = [(Patch(color=SKY), source)]
    if observed > ends[1] + _FAR * (ends[1] - ends[0]):
        arrow: dict[str, Any] = {"arrowstyle": "-|>", "color": VERMILION}
        text = f"{verdict}\n(off the scale)"
        place = (1, 0.5), (-30, 0), "axes fraction", "offset points", arrow
        ax.annotate(text, *place, color=VERMILION, size="small", ha="right", va="center")
        ax.set_xlim(right=ends[1] + (ends[1] - ends[0]) / 3)
    else:
        entries.append((ax.axvline(observed, color=VERMILION, linewidth=1.5), verdict))
    ax.set_ylim(0, 1.25 * ax.dataLim.y1)
    set_titles(ax, name, "Density", title)
    add_legend(ax, entries, "inside", loc="upper right", frameon=True, edgecolor="none", framealpha=0.9)
    return ax
