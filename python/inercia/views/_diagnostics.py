"""Plots that check a regression: its residuals, the rows that sway it, and its probabilities."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from scipy.special import ndtri

from inercia.kernels._arguments import Floats

from ._canvas import add_legend, open_axes, set_titles
from ._crowd import draw_crowd
from ._labels import place_labels
from ._style import BLUE, GREY, INK, VERMILION

_NAMED = 3
_MOST_BINS = 10
_STANDARDIZED = "Standardized residual"


def draw_diagnostic(kind: str, influence: pd.DataFrame, masses: Floats, size: int, ax: Axes | None) -> Axes:
    """Draw one check of a model of ``size`` coefficients, and name the most extreme rows."""
    ax = open_axes(ax)
    if kind == "calibration":
        return _draw_calibration(ax, influence["fitted"].to_numpy(), influence["residual"].to_numpy(), masses)
    # A row that the fit passes through has no standardized residual.
    defined = influence["standardized_residual"].notna().to_numpy() | (kind == "residuals")
    if not defined.any():
        raise ValueError("The fit is exact, so it has no residuals to standardize.")
    table, masses = influence[defined], masses[defined]
    x, y, titles = _coordinates(kind, table, masses)
    points = np.column_stack([x, y])
    ax.margins(0.08)
    draw_crowd(ax, points, BLUE, weights=masses)
    if kind == "quantiles":
        ax.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    elif kind == "influence":
        _draw_cook_contours(ax, size)
    else:
        (trend,) = ax.plot(*_binned(x, y, masses)[:2], color=VERMILION)
        add_legend(ax, [(trend, "Means of rows with similar fitted values")], "above")
    if kind in ("residuals", "influence"):
        ax.axhline(0, color=GREY, linewidth=0.8)
    extreme = np.argsort(-np.abs(table["cooks_distance"].to_numpy() if kind == "influence" else y))[:_NAMED]
    place_labels(ax, points[extreme], table.index[extreme].tolist(), INK)
    set_titles(ax, *titles)
    return ax


def _coordinates(kind: str, table: pd.DataFrame, masses: Floats) -> tuple[Floats, Floats, tuple[str, str]]:
    fitted, standardized = table["fitted"].to_numpy(), table["standardized_residual"].to_numpy()
    if kind == "residuals":
        return fitted, table["residual"].to_numpy(), ("Fitted value", "Residual")
    if kind == "scale":
        return (
            fitted,
            np.sqrt(np.abs(standardized)),
            ("Fitted value", "Root of the standardized residual's size"),
        )
    if kind == "influence":
        return table["leverage"].to_numpy(), standardized, ("Leverage", _STANDARDIZED)
    return ndtri(_shares_below(standardized, masses)), standardized, ("Normal quantile", _STANDARDIZED)


def _shares_below(values: Floats, masses: Floats) -> Floats:
    order, shares = np.argsort(values), np.empty(len(values))
    shares[order] = (masses[order].cumsum() - masses[order] / 2) / masses.sum()
    return shares


def _binned(x: Floats, y: Floats, masses: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the mean x, the mean y and the mass of groups of about equal mass. Equal x stay together."""
    distinct, codes = np.unique(x, return_inverse=True)
    count = int(np.clip(masses.sum() // 25, 3, _MOST_BINS))
    shares = _shares_below(distinct, np.bincount(codes, masses).astype(np.float64))
    bins = pd.factorize((count * shares).astype(np.int64))[0][codes]
    totals = np.bincount(bins, masses).astype(np.float64)
    return np.bincount(bins, masses * x) / totals, np.bincount(bins, masses * y) / totals, totals


def _draw_cook_contours(ax: Axes, size: int) -> None:
    ax.set(xlim=(0, min(ax.get_xlim()[1], 1)), ylim=ax.get_ylim())
    leverage, entries = np.linspace(0, ax.get_xlim()[1], 200)[1:], []
    for distance, style in ((0.5, ":"), (1, "--")):
        heights = np.sqrt(distance * size * (1 - leverage) / leverage)
        if heights[-1] < np.abs(ax.get_ylim()).max():
            lines = ax.plot(leverage, np.outer(heights, [1, -1]), style, color=VERMILION, linewidth=1)
            entries.append((lines[0], f"Cook's distance {distance:g}"))
    if entries:
        add_legend(ax, entries, "above", ncols=2)


def _draw_calibration(ax: Axes, fitted: Floats, residuals: Floats, masses: Floats) -> Axes:
    expected, gaps, totals = _binned(fitted, residuals, masses)
    margins = 2 * np.sqrt(expected * (1 - expected) / totals)
    ax.axline((0, 0), slope=1, color=GREY, linewidth=0.8)
    bars = ax.vlines(expected, (expected - margins).clip(0), (expected + margins).clip(max=1), color=GREY)
    (points,) = ax.plot(expected, expected + gaps, "o", color=BLUE)
    add_legend(
        ax,
        [(points, "Rows with similar probabilities"), (bars, "Expected range (2 standard errors)")],
        "above",
        ncols=2,
    )
    set_titles(ax, "Fitted probability", "Observed rate")
    return ax
