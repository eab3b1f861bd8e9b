"""The plots of the results of tests and bootstraps. Each draws on ``ax``, or a new figure, and returns it."""

from typing import TYPE_CHECKING, cast

from inercia._errors import check_integer

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ._bootstrap import Bootstrap
    from ._pvalues import AxesTest, SimulatedTest


class SimulatedTestPlots:
    """Part of `SimulatedTest`."""

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the null distribution, with the observed statistic and its p-value."""
        from inercia.views._distributions import draw_null

        test = cast("SimulatedTest", self)
        return draw_null(test.null, test.statistic, test.pvalue, "Test statistic", "", ax)


class AxesTestPlots:
    """Part of `AxesTest`."""

    def plot(self, axis: int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the null distribution of the total, or of an ``axis`` counted from 1, with its p-value."""
        from inercia.views._distributions import draw_null

        tests = cast("AxesTest", self)
        if axis is None:
            total = tests.total
            title = f"Is there any structure? (unit: {tests.unit})"
            return draw_null(total.null, total.statistic, total.pvalue, "Test statistic", title, ax)
        if check_integer("axis", axis) > len(tests.by_axis):
            raise ValueError(f"Axis {axis} was not tested. Run the test with n_axes={axis}.")
        test, pvalue = tests.by_axis[axis - 1], tests.pvalues[axis - 1]
        title = f"Axis {axis}{', given those before it' * (axis > 1)} (unit: {tests.unit})"
        title += f"\nAn earlier axis raises its p-value to {pvalue:.2g}" * bool(pvalue > test.pvalue)
        name = "Eigenvalue" if test.statistic == tests.eigenvalues[axis - 1] else "Test statistic"
        return draw_null(test.null, test.statistic, test.pvalue, name, title, ax)


class BootstrapPlots:
    """Part of `Bootstrap`."""

    def plot(self, n_axes: int = 3, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the replicates of the first ``n_axes`` eigenvalues, beside the sample's own."""
        from inercia.views._distributions import draw_replicates

        result, count = cast("Bootstrap", self), check_integer("n_axes", n_axes)
        title = f"{result.n_resamples:,} bootstrap replicates (unit: {result.unit})"
        return draw_replicates(
            result.eigenvalues[:, :count], result._resampler.eigenvalues[:count], title, ax
        )
