"""The plots that are particular to the analyses of a table."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

from inercia._errors import check_choice, check_integer
from inercia.kernels._arguments import Integers
from inercia.tables._counts import CountTable, other
from inercia.tables._labelled import SIDES, Side
from inercia.views._scene import Layer, Scene
from inercia.views._style import GREEN

from ._method import TableMethod

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RESIDUALS = {
    "pearson": "Pearson residual",
    "adjusted": "Adjusted residual",
    "rates": "Observed over expected, less 1",
}
_MOST_CELLS = 100_000
_MOST_FLOWS = 5


def residual_map(
    table: CountTable, rows: Integers, columns: Integers, values: str, ax: "Axes | None"
) -> "Axes":
    """Draw some lines of a table's residuals, in the order given."""
    from inercia.views._residuals import draw_residuals

    check_choice("values", values, _RESIDUALS)
    block = table.cells.take(rows, columns).dense()
    masses = table.masses["rows"][rows], table.masses["columns"][columns]
    expected = table.total * np.outer(*masses)
    variances = expected * np.outer(1 - masses[0], 1 - masses[1]) if values == "adjusted" else expected
    residuals = (block.values - expected) / (expected if values == "rates" else np.sqrt(variances))
    cut = [
        f"{len(lines)} of {len(table.masses[side]):,} {side}"
        for side, lines in zip(SIDES, (rows, columns), strict=True)
        if len(lines) < len(table.masses[side])
    ]
    return draw_residuals(block.frame(residuals), _RESIDUALS[values], ", ".join(cut), ax)


class TablePlots(TableMethod):
    """The plots of `CA`."""

    def plot_residuals(
        self,
        values: Literal["pearson", "adjusted", "rates"] = "pearson",
        *,
        order: Literal["axis", "table"] = "axis",
        top: int = 40,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw a heat map of the departures from independence.

        Parameters
        ----------
        values : {"pearson", "adjusted", "rates"}
            Residuals whose squares add up to chi-square; residuals that are about standard normal, if the
            counts are independent; or ``liaison_rates_``.
        order : {"axis", "table"}
            Sort the lines along the first axis, which gathers those that go together, or leave them.
        top : int
            The most rows and the most columns: those with most inertia.
        ax : matplotlib.axes.Axes, optional
        """
        self._require_fit()
        check_choice("order", order, ("axis", "table"))
        solution, lines = self._solution, []
        for side in SIDES:
            kept = np.sort(np.argsort(-solution.inertias[side], kind="stable")[: check_integer("top", top)])
            if order == "axis" and solution.size:
                kept = kept[solution.standard(side)[kept, 0].argsort(kind="stable")]
            lines.append(np.arange(len(solution.table.masses[side]))[solution.geometry.lines(side)][kept])
        return residual_map(solution.table, lines[0], lines[1], values, ax)

    def plot_profiles(
        self, *, of: Side = "rows", stretched: bool = False, ax: "Axes | None" = None
    ) -> "Axes":
        """Draw the row profiles of three columns in their triangle, or the column profiles of three rows.

        ``stretched`` lengthens each side so that the distances on the page are chi-square distances.
        """
        from inercia.views._teaching import draw_triangle

        self._require_fit()
        check_choice("of", of, SIDES)
        whole = self._solution.table
        if (parts := len(whole.masses[other(of)])) != 3:
            raise ValueError(
                f"The profiles of the {of} lie in a triangle if there are three {other(of)}, but there are "
                f"{parts:,}. Merge or drop some, or use plot()."
            )
        table = whole.dense().facing(of)
        return draw_triangle(table.cells.frame(table.profiles()), whole.masses[of], stretched, ax)

    def plot_optimal_scores(self, axis: int = 1, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the table on the standard coordinates of ``axis``, which make both regressions straight."""
        from inercia.views._teaching import draw_scored_table

        self._require_axes("score the table on")
        solution = self._solution
        place, table = check_integer("axis", axis, maximum=solution.size) - 1, solution.table
        if solution.geometry.kernel is not None:
            raise ValueError("Only the scores of a plain CA make both regressions straight. Fit one.")
        if (cells := len(self.rows_) * len(self.columns_)) > _MOST_CELLS:
            raise ValueError(
                f"This table has {cells:,} cells, but at most {_MOST_CELLS:,} are drawn. Use plot()."
            )
        rows, columns = (solution.standard(side)[:, place] for side in SIDES)
        return draw_scored_table(table.dense().cells.frame() / table.total, rows, columns, f"Dim{axis}", ax)


class SquarePlots(TableMethod):
    """The map of `SquareCA`, which shows the largest net flows of a skew plane."""

    def _noun(self, side: str) -> str:
        return "Categories"

    def _finished(self, scene: Scene, plane: list[int]) -> Scene:
        svd = self._solution.svd
        if self._solution.geometry.axes_per_value == 1:
            inverse = np.sum(svd.left * svd.right, axis=0)[plane] < -0.5
            note = ": inverse, so opposite categories exchange most"
            return replace(
                scene, titles=[t + note * bool(i) for t, i in zip(scene.titles, inverse, strict=True)]
            )
        if len(plane) < 2 or plane[0] // 2 != plane[1] // 2:
            return replace(scene, titles=[f"{title}: half of a skew plane" for title in scene.titles])
        layer, sense = scene.layers[0], 1 if plane[0] < plane[1] else -1
        xy = layer.points.to_numpy()
        x, y = xy.T * (1 if layer.weights is None else layer.weights)
        flows = sense * (np.outer(x, y) - np.outer(y, x))
        largest = np.argsort(-flows, axis=None, kind="stable")[:_MOST_FLOWS]
        pairs = np.column_stack(
            np.unravel_index(largest[flows.flat[largest] > 1e-9 * flows.max()], flows.shape)
        )
        caption = (
            f"The largest net flows. All run {'anti' * (sense > 0)}clockwise, in proportion to the area "
            "swept (shaded for the first) and to the masses of both ends."
        )
        return replace(scene, flows=xy[pairs], flow_caption=caption)


class CanonicalPlots(TableMethod):
    """The map of `CanonicalCA`, with an arrow for each numeric constraint and a square for each level."""

    correlations_: pd.DataFrame
    centroids_: pd.DataFrame

    def _extra_layers(self, plane: list[int], principal_rows: bool) -> list[Layer]:
        roots = np.sqrt(self.eigenvalues_)
        scales = np.ones_like(roots) if principal_rows else 1 / roots
        # An arrow shows how the fitted rows move with its predictor.
        slopes = (self.correlations_.drop(self.centroids_.index) * roots * scales).iloc[:, plane]
        levels = (self.centroids_ * scales).iloc[:, plane]
        layers = (
            Layer(
                "Predictors",
                "predictors",
                slopes,
                GREEN,
                "D",
                True,
                "arrows",
                np.arange(len(slopes)),
                free=True,
            ),
            Layer(
                "Levels of predictors",
                "predictors",
                levels,
                GREEN,
                "s",
                True,
                "points",
                np.arange(len(levels)),
            ),
        )
        return [layer for layer in layers if len(layer.points)]
