"""Simulated p-values, and the result of testing a method's axes in turn."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from inercia import kernels
from inercia._errors import warn
from inercia.kernels._arguments import Floats
from inercia.views._tabular import Tabular
from inercia.views._text import axis_names, format_table

from ._plots import AxesTestPlots, SimulatedTestPlots

_TIES = 1e-9  # A replicate within this fraction of the observed value equals it, whatever the rounding.
_ENOUGH = 20  # Exceedances after which early stopping ends (Besag and Clifford 1991).


@dataclass(frozen=True)
class SimulatedTest(SimulatedTestPlots, Tabular):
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

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the figures of the test."""
        return {"Test": figures(self, "statistic", "pvalue", "standard_error", "n_resamples")}


def figures(result: object, *names: str) -> pd.DataFrame:
    """List some attributes of a result in one column, each with its own type."""
    values = {name: getattr(result, name) for name in names}
    if values.get("seed") is not None:
        values["seed"] = str(values["seed"])  # A spreadsheet would round a long one.
    return pd.Series(values, dtype=object).to_frame("value")


def monte_carlo_error(pvalue: float, n_resamples: int) -> float:
    """Return the standard error of a simulated p-value."""
    return float(np.sqrt(pvalue * (1 - pvalue) / n_resamples))


def monte_carlo_pvalue(reached: int, n_resamples: int) -> float:
    """Count the observed value as one more replicate, which makes the test exact and the p-value never 0."""
    return float((reached + 1) / (n_resamples + 1))


def tally(
    observed: float | Sequence[float], *, early_stopping: bool = False, keep: bool = True
) -> kernels.Tally:
    """Count the replicates that reach ``observed``, ties included."""
    return kernels.Tally(
        np.asarray(observed) - _TIES * np.abs(observed), _ENOUGH if early_stopping else None, keep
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


@dataclass(frozen=True, repr=False)
class AxesTest(AxesTestPlots, Tabular):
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
