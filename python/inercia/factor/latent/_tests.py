"""Tests of how well a factor model fits: by chi-square, and by resampling."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from inercia import kernels
from inercia._errors import warn
from inercia.kernels._arguments import Floats
from inercia.kernels._latent import FAILED, IMPROPER, Fits
from inercia.resample._axes_test import AxesTest
from inercia.resample._pvalues import SimulatedTest, simulated_tests
from inercia.views._tabular import figures
from inercia.views._text import axis_names, format_pvalue, format_table

_MANY_FAILURES = 0.05


class ChiSquare(NamedTuple):
    """A likelihood-ratio statistic. Its ``pvalue`` is NaN with no ``df``, or for a complex sample."""

    statistic: float
    df: int
    pvalue: float

    @classmethod
    def of(cls, statistic: float, df: int, valid: bool) -> Self:
        """Add the p-value, where it is ``valid``."""
        statistic = max(float(statistic), 0.0) + 0.0
        return cls(statistic, df, float(chdtrc(df, statistic)) if valid and df > 0 else np.nan)

    def __str__(self) -> str:
        verdict = "" if np.isnan(self.pvalue) else f", {format_pvalue(self.pvalue)}"
        return f"chi-square = {self.statistic:.5g} on {self.df:,} df{verdict}"


@dataclass(frozen=True, repr=False)
class FitTest(SimulatedTest):
    """A model's chi-square, against that of replicates for which the model is true.

    Attributes
    ----------
    df : int
    n_improper : int
        Replicates with a Heywood case, which count like any other.
    n_failed : int
        Replicates that were singular or did not converge. Each counts with the chi-square it got down to,
        which can only raise the p-value.
    unit : str
        What was resampled.
    seed : int
    """

    df: int
    n_improper: int
    n_failed: int
    unit: str
    seed: int

    @classmethod
    def run(
        cls,
        observed: ChiSquare,
        multiplier: float,
        refit: Callable[[kernels.Tally], Fits],
        early_stopping: bool,
        unit: str,
        seed: int,
    ) -> Self:
        """Test ``observed``, which is ``multiplier`` times a discrepancy like those that ``refit`` finds."""
        outcomes = []

        def simulate(tally: kernels.Tally) -> Floats:
            # Every outcome reaches its threshold, so only the discrepancy decides when to stop.
            fits = refit(kernels.Tally(np.append(-np.inf, tally.thresholds), tally.enough))
            outcomes.append(fits.outcomes)
            return fits.minima[:, None]

        (test,) = simulated_tests([observed.statistic / multiplier], simulate, early_stopping)
        count = test.n_resamples
        improper, failed = (int(np.sum(outcomes[0][:count] == kind)) for kind in (IMPROPER, FAILED))
        if failed > _MANY_FAILURES * count:
            warn(f"{failed:,} of {count:,} replicates found no solution, so the p-value may be too large.")
        null = multiplier * test.null
        return cls(observed.statistic, test.pvalue, count, null, observed.df, improper, failed, unit, seed)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the figures of the test."""
        names = "statistic", "df", "pvalue", "standard_error", "n_resamples", "n_improper", "n_failed"
        return {"Test": figures(self, *names, "unit", "seed")}

    def __repr__(self) -> str:
        return (
            f"Bootstrap test of exact fit (unit: {self.unit}; seed {self.seed})\n"
            f"{ChiSquare(self.statistic, self.df, self.pvalue)}, from {self.n_resamples:,} replicates "
            f"({self.n_improper:,} improper, {self.n_failed:,} failed)"
        )


@dataclass(frozen=True, repr=False)
class FactorsTest(AxesTest):
    """How many common factors there are. A factor is significant if those before it do not fit the data."""

    @cached_property
    def axes(self) -> pd.DataFrame:
        """Those of `AxesTest.axes`, then the chi_square, df, n_improper and n_failed without that factor."""
        rows = [(t.statistic, t.df, t.n_improper, t.n_failed) for t in self.by_axis if isinstance(t, FitTest)]
        fits = pd.DataFrame(rows, axis_names(len(rows)), ["chi_square", "df", "n_improper", "n_failed"])
        return super().axes.join(fits)

    def __repr__(self) -> str:
        heading = f"Is each factor needed, given those before it? (unit: {self.unit}; seed {self.seed})"
        return f"{heading}\n{format_table(self.axes)}"
