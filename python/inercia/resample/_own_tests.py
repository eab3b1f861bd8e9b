"""Monte Carlo and exact tests of a statistic that the user writes."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import gammaln

from inercia import kernels
from inercia._errors import check_choice, check_integer
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.kernels._draws import Batch, Draws, arrangements, shuffles, tables_with_margins
from inercia.kernels._table_list import every_table
from inercia.views._tabular import Tabular, figures
from inercia.views._text import format_pvalue

from ._own_statistic import OwnRun, OwnStatistic, Statistic, read_counts
from ._pvalues import simulated_tests, tally
from ._run import Checkpoint, Client, RandomState, Run

Method: TypeAlias = Literal["auto", "exact", "monte_carlo"]

_STREAM = 1  # That of `independence_test`.
_MOST_TABLES, _MOST_ORDERS = 10**8, 10**12
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class StatisticTest(Tabular):
    """The result of `permutation_test` and `table_test`.

    Attributes
    ----------
    statistic, pvalue : float
    method : {"exact", "monte_carlo"}
        Whether every outcome was listed, or some were drawn.
    n_resamples : int
        The replicates used, or the outcomes listed.
    standard_error : float
        The Monte Carlo error of the p-value; 0 if it is exact.
    seed : int or None
    null : array
        The statistic in each replicate or outcome; empty with ``keep_replicates=False``.
    chances : array or None
        Of the outcomes in ``null``, where they are not equally likely.
    """

    statistic: float
    pvalue: float
    method: str
    n_resamples: int
    standard_error: float
    seed: int | None
    null: Floats
    chances: Floats | None = None

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the figures of the test."""
        return {
            "Test": figures(self, "statistic", "pvalue", "method", "n_resamples", "standard_error", "seed")
        }

    def __repr__(self) -> str:
        count = f"{self.n_resamples:,}"
        how = f"exact, {count} outcomes" if self.seed is None else f"{count} replicates, seed {self.seed}"
        return f"Statistic = {self.statistic:.6g}, {format_pvalue(self.pvalue, 4)} ({how})"


def permutation_test(
    values: ArrayLike,
    statistic: Statistic,
    n_resamples: int = 9999,
    *,
    method: Method = "auto",
    early_stopping: bool = False,
    keep_replicates: bool = True,
    batch_size: int | None = None,
    random_state: RandomState = None,
    n_jobs: int | None = 1,
    client: Client = None,
    checkpoint: Checkpoint = None,
) -> StatisticTest:
    """Find how often a random order of ``values`` gives a statistic at least as large as their own.

    Parameters
    ----------
    values : (individuals,) array
        Such as each one's group. To permute whole rows, pass ``np.arange(n)`` and index with the batch.
    statistic : function
        Takes an array of replicates by individuals, and returns a number for each replicate. Large ones count
        against the null, so take the absolute value for a two-sided test.
    n_resamples : int
    method : {"auto", "exact", "monte_carlo"}
        ``"exact"`` lists every distinct order, and ``"auto"`` does if there are at most ``n_resamples``.
    early_stopping, keep_replicates
        As in `CA.test`.
    batch_size, random_state, n_jobs, client, checkpoint
        As in `table_bootstrap`.

    Examples
    --------
    >>> y = np.array([0.1, 0.2, 0.4, 5.1, 5.3, 5.4])
    >>> permutation_test([-1, -1, -1, 1, 1, 1], lambda signs: abs(signs @ y) / 3)
    Statistic = 5.03333, p = 0.1 (exact, 20 outcomes)
    """
    items = np.asarray(values)
    if items.ndim != 1 or len(items) < 2:
        raise ValueError(
            f"values must be one column of at least two, but has shape {items.shape}. To permute rows, pass "
            "np.arange(n); for a table of counts, use table_test."
        )
    codes, levels = pd.factorize(items, use_na_sentinel=False)
    run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
    listed = _listed(partial(arrangements, codes), method, n_resamples, _MOST_ORDERS, "orders")
    replicates = OwnRun.of(run, listed or shuffles(codes), _STREAM, batch_size)
    measure = _Measure.of(partial(_of_codes, statistic, np.asarray(levels, items.dtype)), codes, replicates)
    if listed is None:
        return _monte_carlo(measure, replicates, n_resamples, early_stopping)
    drawn = replicates.simulate(measure, measure.row, listed.end, tally(measure.observed, keep=run.keep))
    pvalue = int(drawn.reached[0]) / listed.end
    return StatisticTest(measure.observed, pvalue, "exact", listed.end, 0.0, None, drawn.values[:, 0])


def table_test(
    table: Any,
    statistic: Statistic,
    n_resamples: int = 9999,
    *,
    method: Method = "auto",
    early_stopping: bool = False,
    keep_replicates: bool = True,
    batch_size: int | None = None,
    random_state: RandomState = None,
    n_jobs: int | None = 1,
    client: Client = None,
    checkpoint: Checkpoint = None,
) -> StatisticTest:
    """Test independence in a table of counts, given its margins, by a statistic of your own.

    ``statistic`` takes an array of replicates by rows by columns, and the rest is as in `permutation_test`.
    One seed gives the tables that `independence_test` draws. An exact test weighs every table by its chance.

    Examples
    --------
    >>> table_test([[3, 1], [1, 3]], lambda tables: tables[:, 0, 0])
    Statistic = 3, p = 0.2429 (exact, 5 outcomes)
    """
    cells = read_counts(table)
    run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
    listed = _listed(partial(every_table, cells), method, n_resamples, _MOST_TABLES, "tables")
    replicates = OwnRun.of(run, listed or tables_with_margins(cells), _STREAM, batch_size)
    measure = _Measure.of(statistic, cells, replicates)
    if listed is None:
        return _monte_carlo(measure, replicates, n_resamples, early_stopping)
    require_memory(40 * listed.end, f"Listing {listed.end:,} tables", 'Use method="monte_carlo".')
    null, logs = replicates.simulate(
        partial(_with_log_chance, measure), measure.row.repeat(2), listed.end
    ).values.T
    chances = np.exp(logs - logs.max())
    chances /= chances.sum()
    pvalue = min(float(chances[null >= tally(measure.observed).thresholds].sum()), 1.0)
    kept = (null, chances) if run.keep else (np.empty(0), None)
    return StatisticTest(measure.observed, pvalue, "exact", listed.end, 0.0, None, *kept)


@dataclass(frozen=True)
class _Measure:
    """A statistic whose ties with the observed value are made exact, even where that is about 0."""

    statistic: OwnStatistic
    observed: float
    tolerance: float

    @classmethod
    def of(cls, function: Statistic, data: Batch, replicates: OwnRun) -> "_Measure":
        statistic = OwnStatistic.of(function, data)
        if len(statistic.observed) > 1:
            raise ValueError("A test needs one number for each replicate. Combine them, as by their maximum.")
        sizes = np.abs(statistic(replicates.first(min(replicates.batch_size, 16))))
        sizes = sizes[(sizes > 0) & (sizes < np.inf)]
        scale = float(np.quantile(sizes, 0.75)) if sizes.size else 0.0
        return cls(statistic, float(statistic.observed.iloc[0]), _ROUNDING * scale)

    @property
    def row(self) -> Floats:
        return np.array([self.observed])

    def __call__(self, batch: Batch) -> Floats:
        values = self.statistic(batch)
        if np.isnan(values).any():
            raise ValueError("statistic gives NaN for a replicate. Make it a number there, perhaps infinite.")
        return np.where(np.abs(values - self.observed) <= self.tolerance, self.observed, values)


def _listed(
    every: Callable[[int], Draws | None], method: Method, n_resamples: int, most: int, outcomes: str
) -> Draws | None:
    """Return the list of all the outcomes, if the test is to be exact."""
    check_choice("method", method, ("auto", "exact", "monte_carlo"))
    count = check_integer("n_resamples", n_resamples)
    if method == "monte_carlo":
        return None
    listed = every(most if method == "exact" else min(count, most))
    if listed is None and method == "exact":
        raise ValueError(
            f'There are too many {outcomes} to list. Use method="monte_carlo", which is also valid.'
        )
    return listed


def _monte_carlo(measure: _Measure, replicates: OwnRun, count: int, early_stopping: bool) -> StatisticTest:
    run = replicates.run

    def simulate(counting: kernels.Tally) -> kernels.Simulation:
        return replicates.simulate(measure, measure.row, count, counting)

    (test,) = simulated_tests([measure.observed], simulate, early_stopping, run.keep)
    found = test.n_resamples, test.standard_error, run.seed, test.null
    return StatisticTest(test.statistic, test.pvalue, "monte_carlo", *found)


def _of_codes(statistic: Statistic, levels: Batch, codes: Integers) -> Any:
    return statistic(levels[codes])


def _with_log_chance(measure: _Measure, tables: Floats) -> Floats:
    logs = -gammaln(tables + 1).sum(axis=(1, 2))  # First, since the statistic may change its batch.
    return np.column_stack([measure(tables), logs])
