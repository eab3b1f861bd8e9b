"""Tests of independence in a two-way table."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from inercia import kernels
from inercia._errors import check_choice, check_integer, warn
from inercia.kernels._arguments import Floats
from inercia.resample._pvalues import SimulatedTest, simulated_tests
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._counts import CountTable, split_table
from inercia.views._tabular import Tabular, figures
from inercia.views._text import format_pvalue

from ._crosstab import Crosstab
from ._crosstab_resampling import TableSample
from ._plots import residual_map
from ._solution import Solution
from ._tests import Margins, simulate_independence

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class IndependenceTest(Tabular):
    """The result of `independence_test`.

    Attributes
    ----------
    statistic : float
        Pearson's chi-square, with no continuity correction, or G if that was asked for.
    df : int
    pvalue : float
    method : str
        The one used; never ``"auto"``.
    n_resamples, standard_error, seed, null
        For a Monte Carlo test: the replicates used, the error of the p-value, the seed, and the simulated
        statistics. Otherwise 0, 0, None and None.
    """

    _table: CountTable
    _statistic_name: str
    statistic: float
    df: int
    pvalue: float
    method: str
    n_resamples: int = 0
    standard_error: float = 0.0
    seed: int | None = None
    null: Floats | None = None

    @cached_property
    def expected(self) -> pd.DataFrame:
        """The counts that independence predicts."""
        return self._table.cells.frame(self._table.expected())

    @cached_property
    def residuals(self) -> pd.DataFrame:
        """Pearson's residuals: observed less expected, over the root of expected."""
        return self._table.cells.frame(self._table.residuals().values * np.sqrt(self._table.total))

    @cached_property
    def adjusted_residuals(self) -> pd.DataFrame:
        """Residuals over their standard errors: about standard normal under independence."""
        table = self._table
        rest = np.outer(table.total - table.row_totals, table.total - table.column_totals)
        return table.cells.frame(table.residuals().values * table.total * np.sqrt(table.total / rest))

    @property
    def cramers_v(self) -> float:
        """The strength of the association, from 0 to 1."""
        return float(
            np.sqrt(
                min(_pearson(self._table) / self._table.total / (min(self._table.cells.values.shape) - 1), 1)
            )
        )

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the null distribution that gave the p-value: the replicates, or the chi-square law."""
        from inercia.views._distributions import draw_chi_square, draw_null

        if self.method == "exact":
            raise ValueError(
                'An exact test keeps no null distribution. Use method="monte_carlo" to draw one.'
            )
        rest = self.statistic, self.pvalue, self._statistic_name.capitalize(), "Test of independence", ax
        return draw_chi_square(self.df, *rest) if self.null is None else draw_null(self.null, *rest)

    def plot_residuals(
        self,
        values: Literal["pearson", "adjusted", "rates"] = "pearson",
        *,
        top: int = 40,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw a heat map of the residuals, in the table's order. The options are `CA.plot_residuals`'s."""
        table, count = self._table, check_integer("top", top)
        residuals = table.residuals()
        rows, columns = (
            np.sort(np.argsort(-inertias, kind="stable")[:count])
            for inertias in (residuals.row_inertias, residuals.column_inertias)
        )
        return residual_map(table, rows, columns, values, ax)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the figures of the test, the expected counts and the residuals."""
        simulated = ["standard_error", "n_resamples", "seed"] if self.n_resamples else []
        return {
            "Test": figures(self, "statistic", "df", "pvalue", "method", "cramers_v", *simulated),
            "Adjusted residuals": self.adjusted_residuals,
            "Pearson residuals": self.residuals,
            "Expected counts": self.expected,
        }

    def __repr__(self) -> str:
        how = self.method + (
            f", {self.n_resamples:,} replicates, seed {self.seed}" if self.n_resamples else ""
        )
        return (
            f"Test of independence: {self._statistic_name} = {self.statistic:.6g} on {self.df} df, "
            f"{format_pvalue(self.pvalue, 4)} ({how}); Cramér's V = {self.cramers_v:.3f}"
        )


def independence_test(
    table: Any,
    method: Literal["auto", "pearson", "g", "exact", "monte_carlo"] = "auto",
    *,
    n_resamples: int = 9999,
    statistic: Literal["pearson", "g"] = "pearson",
    margins: Margins = "fixed",
    early_stopping: bool = False,
    totals: Literal["auto", "keep"] = "auto",
    keep_replicates: bool = True,
    random_state: RandomState = None,
    n_jobs: int | None = None,
    client: Client = None,
    checkpoint: Checkpoint = None,
) -> IndependenceTest:
    """Test whether the rows and columns of a table of counts are independent.

    Parameters
    ----------
    table : frame, array or crosstab
        Whole counts of independent items, or a `crosstab`, whose individuals are resampled if need be.
    method : {"auto", "pearson", "g", "exact", "monte_carlo"}
        ``"pearson"`` and ``"g"`` use the chi-square law, which needs large counts. ``"exact"`` is Fisher's
        test for any shape, and refuses tables that would take long. ``"auto"`` simulates if any expected
        count is below 5 or the statistic is G, and is otherwise ``"pearson"``.
    n_resamples : int
    statistic : {"pearson", "g"}
        What a Monte Carlo test compares.
    margins : {"fixed", "free"}
        Whether simulated tables keep both margins, or only the grand total.
    early_stopping : bool
        End a simulation at the 20th replicate that reaches the observed statistic.
    totals : {"auto", "keep"}
        Whether to look for lines of totals and set them aside.
    keep_replicates, random_state, n_jobs, client, checkpoint
        As in `CA.test`.

    Examples
    --------
    >>> result = independence_test([[3, 0], [0, 3]], method="exact")
    >>> round(result.pvalue, 12), result.df
    (0.1, 1)
    """
    check_choice("method", method, ("auto", "pearson", "g", "exact", "monte_carlo"))
    check_choice("statistic", statistic, ("pearson", "g"))
    check_choice("margins", margins, ("fixed", "free"))
    n_resamples = check_integer("n_resamples", n_resamples)
    run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
    if isinstance(table, Crosstab):
        if not table.counts_are_independent:
            if (method, statistic, margins) != ("auto", "pearson", "fixed"):
                raise ValueError(
                    "The counts of this crosstab are not independent. Leave out method, statistic and "
                    "margins."
                )
            return _test_individuals(table, n_resamples, early_stopping, run)
        totals = "keep"
    split = split_table(table, totals=totals)
    counts = split.active
    counts.require_whole()
    warn(*split.notes)

    if method == "auto":
        method = "monte_carlo" if counts.is_thin or statistic == "g" else "pearson"
    use_g = method == "g" or (method == "monte_carlo" and statistic == "g")
    name, value = ("G", _likelihood_ratio(counts)) if use_g else ("chi-square", _pearson(counts))
    df = _df(counts)
    if method != "monte_carlo":
        pvalue = _exact(counts) if method == "exact" else float(chdtrc(df, value))
        return IndependenceTest(counts, name, value, df, pvalue, method)

    scale = 1 if use_g else counts.total  # The kernel gives the inertia.
    with run.plan(n_resamples, 1, "Simulating") as plan:
        (test,) = simulated_tests(
            [value / scale],
            lambda tally: simulate_independence(counts, margins, "g" if use_g else 0, plan, tally),
            early_stopping,
            run.keep,
        )
    return _simulated(counts, name, value, method, test, scale, run)


def _test_individuals(source: Crosstab, n_resamples: int, early_stopping: bool, run: Run) -> IndependenceTest:
    split = split_table(source.table, totals="keep")
    counts = split.active
    warn(*split.notes)
    tester = TableSample(source, source._crossing(split.active_lines)).tester(Solution.of(counts, 1), run)
    test = tester.test(0, n_resamples, alpha=0.05, stop=True, early_stopping=early_stopping).total
    method = f"{'permutation' if tester.shuffles else 'bootstrap'} of {tester.sample.unit}"
    return _simulated(counts, "chi-square", _pearson(counts), method, test, counts.total, run)


def _simulated(
    counts: CountTable, name: str, value: float, method: str, test: SimulatedTest, scale: float, run: Run
) -> IndependenceTest:
    drawn = test.n_resamples, test.standard_error, run.seed, test.null * scale
    return IndependenceTest(counts, name, value, _df(counts), test.pvalue, method, *drawn)


def _df(table: CountTable) -> int:
    return (len(table.row_totals) - 1) * (len(table.column_totals) - 1)


def _pearson(table: CountTable) -> float:
    inertia = float(table.residuals().row_inertias.sum())
    return inertia * table.total if inertia > 1e-28 else 0.0


def _likelihood_ratio(table: CountTable) -> float:
    if _pearson(table) == 0:
        return 0.0
    expected = table.expected()
    excess = table.cells.values - expected
    # The excesses add up to zero; taking them off cell by cell cancels the rounding of the expected counts.
    # An empty cell adds nothing but its expected count, whatever stands for its logarithm.
    terms = np.log1p(np.maximum(excess / expected, np.nextafter(-1, 0)))
    terms *= table.cells.values
    terms -= excess
    return float(2 * terms.sum())


def _exact(table: CountTable) -> float:
    pvalue = kernels.exact_p_value(table.cells.values)
    if pvalue is None:
        raise ValueError(
            f"An exact test of this {len(table.row_totals)} x {len(table.column_totals)} table with "
            f'{table.total:,.0f} counts would take too long. Use method="monte_carlo", which is also valid.'
        )
    return pvalue
