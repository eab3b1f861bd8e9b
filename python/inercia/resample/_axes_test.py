"""The result of testing a method's axes in turn."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from inercia._errors import check_integer, warn
from inercia.kernels._arguments import Floats
from inercia.views._tabular import Tabular, figures
from inercia.views._text import axis_names, format_table

from ._pvalues import SimulatedTest, monte_carlo_pvalue

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def axes_to_test(n_axes: int | None, kept: int) -> int:
    """Check the option, in which None stands for the axes that were kept."""
    return kept if n_axes is None else check_integer("n_axes", n_axes, minimum=0)


@dataclass(frozen=True, repr=False)
class AxesTest(Tabular):
    """Whether there is any structure, and which axes are real.

    Attributes
    ----------
    total : SimulatedTest
        The test of the total inertia, with its null distribution.
    by_axis : list of SimulatedTest
        The test of each axis given the earlier ones, with its null distribution.
    eigenvalues : array
        Of the axes tested.
    alpha : float
        The level at which an axis counts as significant.
    unit : str
        What was taken to be independent.
    seed : int
        Pass it as ``random_state`` to repeat the test.
    """

    total: SimulatedTest
    by_axis: list[SimulatedTest]
    eigenvalues: Floats
    alpha: float
    unit: str
    seed: int

    @classmethod
    def in_turn(
        cls,
        tests: Iterator[SimulatedTest],
        eigenvalues: Floats,
        alpha: float,
        stop: bool,
        unit: str,
        seed: int,
    ) -> Self:
        """Take the test of the total, then of each axis; with ``stop``, up to the first not significant."""
        total, by_axis = next(tests), []
        if total.pvalue == monte_carlo_pvalue(0, total.n_resamples) > alpha:
            warn(f"With {total.n_resamples} replicates no p-value can reach {alpha:g}. Raise n_resamples.")
        for _ in eigenvalues:
            by_axis.append(next(tests))
            if stop and by_axis[-1].pvalue > alpha:
                break
        return cls(total, by_axis, eigenvalues[: len(by_axis)], alpha, unit, seed)

    @property
    def pvalue(self) -> float:
        """The p-value of the total inertia."""
        return self.total.pvalue

    @property
    def pvalues(self) -> Floats:
        """The p-value of each axis: a running maximum, as an axis is real only if the earlier ones are."""
        return np.maximum.accumulate(np.array([test.pvalue for test in self.by_axis], float))

    @property
    def n_significant(self) -> int:
        """How many of the axes tested are significant."""
        return int(np.count_nonzero(self.pvalues <= self.alpha))

    @cached_property
    def axes(self) -> pd.DataFrame:
        """For each axis tested: eigenvalue, pvalue, its standard_error, n_resamples and significant."""
        behind = [max(self.by_axis[: k + 1], key=lambda test: test.pvalue) for k in range(len(self.by_axis))]
        columns = {
            "eigenvalue": self.eigenvalues,
            "pvalue": self.pvalues,
            "standard_error": [test.standard_error for test in behind],
            "n_resamples": [test.n_resamples for test in self.by_axis],
            "significant": self.pvalues <= self.alpha,
        }
        return pd.DataFrame(columns, axis_names(len(self.by_axis)))

    def _is_of(self, eigenvalues: Floats) -> bool:
        """Tell whether these are the eigenvalues that were tested, as far as both go."""
        shared = min(len(self.eigenvalues), len(eigenvalues))
        return np.allclose(self.eigenvalues[:shared], eigenvalues[:shared], atol=0)

    def plot(self, axis: int | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the null distribution of the total, or of an ``axis`` counted from 1, with its p-value."""
        from inercia.views._distributions import draw_null

        if axis is None:
            total = self.total
            title = f"Is there any structure? (unit: {self.unit})"
            return draw_null(total.null, total.statistic, total.pvalue, "Test statistic", title, ax)
        if check_integer("axis", axis) > len(self.by_axis):
            raise ValueError(f"Axis {axis} was not tested. Run the test with n_axes={axis}.")
        test, pvalue = self.by_axis[axis - 1], self.pvalues[axis - 1]
        title = f"Axis {axis}{', given those before it' * (axis > 1)} (unit: {self.unit})"
        title += f"\nAn earlier axis raises its p-value to {pvalue:.2g}" * bool(pvalue > test.pvalue)
        name = "Eigenvalue" if test.statistic == self.eigenvalues[axis - 1] else "Test statistic"
        return draw_null(test.null, test.statistic, test.pvalue, name, title, ax)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the test of the total inertia, and those of the axes."""
        total = pd.concat(
            [*SimulatedTest.tables(self.total).values(), figures(self, "unit", "alpha", "seed")]
        )
        return {"Any association": total, "Axes": self.axes}

    def __repr__(self) -> str:
        lines = [
            f"Test of the axes (unit: {self.unit}; seed {self.seed})",
            f"Any association: p = {self.pvalue:.4g}, from {self.total.n_resamples:,} replicates",
        ]
        return "\n".join([*lines, format_table(self.axes)] if self.by_axis else lines)
