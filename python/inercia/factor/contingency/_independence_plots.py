"""The plots of a test of independence."""

from typing import TYPE_CHECKING, Literal, cast

import numpy as np

from inercia._errors import check_integer

from ._plots import residual_map

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ._independence import IndependenceTest


class IndependencePlots:
    """Part of `IndependenceTest`."""

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the null distribution that gave the p-value: the replicates, or the chi-square law."""
        from inercia.views._distributions import draw_chi_square, draw_null

        test = cast("IndependenceTest", self)
        if test.method == "exact":
            raise ValueError(
                'An exact test keeps no null distribution. Use method="monte_carlo" to draw one.'
            )
        rest = test.statistic, test.pvalue, test._statistic_name.capitalize(), "Test of independence", ax
        return draw_chi_square(test.df, *rest) if test.null is None else draw_null(test.null, *rest)

    def plot_residuals(
        self,
        values: Literal["pearson", "adjusted", "rates"] = "pearson",
        *,
        top: int = 40,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw a heat map of the residuals, in the table's order. The options are `CA.plot_residuals`'s."""
        table, count = cast("IndependenceTest", self)._table, check_integer("top", top)
        residuals = table.residuals()
        rows, columns = (
            np.sort(np.argsort(-inertias, kind="stable")[:count])
            for inertias in (residuals.row_inertias, residuals.column_inertias)
        )
        return residual_map(table, rows, columns, values, ax)
