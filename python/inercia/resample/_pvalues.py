"""Simulated p-values, and the result of one simulated test."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inercia import kernels
from inercia.kernels._arguments import Floats
from inercia.views._tabular import Tabular, figures

if TYPE_CHECKING:
    from matplotlib.axes import Axes


_TIES = 1e-9  # A replicate within this fraction of the observed value equals it, whatever the rounding.
_ENOUGH = 20  # Exceedances after which early stopping ends (Besag and Clifford 1991).


@dataclass(frozen=True)
class SimulatedTest(Tabular):
    """An observed statistic against its simulated null distribution.

    Attributes
    ----------
    statistic, pvalue : float
    n_resamples : int
        The replicates behind the p-value: fewer than asked for if the test stopped early.
    null : array
        The statistic in each of them; empty with ``keep_replicates=False``.
    """

    statistic: float
    pvalue: float
    n_resamples: int
    null: Floats

    @property
    def standard_error(self) -> float:
        """The Monte Carlo error of the p-value."""
        return monte_carlo_error(self.pvalue, self.n_resamples)

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the null distribution, with the observed statistic and its p-value."""
        from inercia.views._distributions import draw_null

        return draw_null(self.null, self.statistic, self.pvalue, "Test statistic", "", ax)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the figures of the test."""
        return {"Test": figures(self, "statistic", "pvalue", "standard_error", "n_resamples")}


def monte_carlo_error(pvalue: float, n_resamples: int) -> float:
    """Return the standard error of a simulated p-value."""
    return float(np.sqrt(pvalue * (1 - pvalue) / n_resamples))


def monte_carlo_pvalue(reached: int, n_resamples: int) -> float:
    """Count the observed value as one more replicate, which makes the test exact and the p-value never 0."""
    return float((reached + 1) / (n_resamples + 1))


def critical_rank(alpha: float, n_resamples: int) -> int:
    """Return the rank, from the top, of the replicate that a statistic must exceed to be significant.

    The p-value (b + 1) / (B + 1) is at most ``alpha`` while b is below it. It is 0 for too few replicates.
    """
    return min(int(alpha * (n_resamples + 1) + _TIES), n_resamples)


def tally(
    observed: float | Sequence[float], *, early_stopping: bool = False, keep: bool = True
) -> kernels.Tally:
    """Count the replicates that reach ``observed``, ties included."""
    return kernels.Tally(
        np.asarray(observed) - _TIES * np.nan_to_num(np.abs(observed)),
        _ENOUGH if early_stopping else None,
        keep,
    )


def simulated_tests(
    observed: Sequence[float],
    simulate: Callable[[kernels.Tally], kernels.Simulation | Floats],
    early_stopping: bool,
    keep: bool = True,
) -> list[SimulatedTest]:
    """Test each observed value against its column of what ``simulate`` returns.

    That may be the bare values of the replicates, but only if they are kept.
    """
    counting = tally(observed, early_stopping=early_stopping, keep=keep)
    drawn = simulate(counting)
    if not keep:
        assert isinstance(drawn, kernels.Simulation)
        counts = zip(observed, drawn.reached.tolist(), drawn.stops.tolist(), strict=True)
        return [
            _test(statistic, reached, stop, drawn.done, np.empty(0)) for statistic, reached, stop in counts
        ]
    tests, values = [], drawn.values if isinstance(drawn, kernels.Simulation) else drawn
    for statistic, threshold, null in zip(observed, np.asarray(counting.thresholds), values.T, strict=True):
        hits = np.flatnonzero(null >= threshold)
        stop = int(hits[_ENOUGH - 1]) + 1 if early_stopping and hits.size >= _ENOUGH else 0
        tests.append(_test(statistic, hits.size, stop, null.size, null))
    return tests


def _test(statistic: float, reached: int, stop: int, done: int, null: Floats) -> SimulatedTest:
    if stop:
        return SimulatedTest(statistic, _ENOUGH / stop, stop, null[:stop])
    return SimulatedTest(statistic, monte_carlo_pvalue(reached, done), done, null)
