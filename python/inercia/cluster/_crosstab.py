"""How a categorical variable differs between groups.

With equal weights a v-test is the normal quantile of the hypergeometric mid-p, and chi-square is Pearson's.
With sampling weights both come from the sums of u = w (indicator - share), as for a number.
"""

from collections.abc import Callable

import numpy as np
from scipy import special

from inercia import kernels
from inercia.kernels._arguments import Floats, require_memory
from inercia.kernels._trees import require_rows_by_groups
from inercia.resample._pvalues import monte_carlo_pvalue, simulated_tests, tally
from inercia.resample._run import Run
from inercia.tables._counts import SMALL_EXPECTED
from inercia.tables._variables import Category
from inercia.tables._weights import RowWeights

from ._contrasts import Contrast, normal_pvalues, ratio, standardize_sums

_RESAMPLES = 1999


def contrast_category(variable: Category, groups: Category, weights: RowWeights, run: Run | None) -> Contrast:
    """Compare the shares of each level. With a ``run``, tests that need large counts are simulated."""
    table = _Crosstab(variable, groups, weights.without(variable.missing))
    v_tests, chi_square = table.v_tests(), float(table.chi_square(table.masses))
    sides = len(table.shares) - 1, int(np.count_nonzero(table.sizes)) - 1
    df, pvalues = sides[0] * sides[1], normal_pvalues(v_tests)
    pvalue = float(special.chdtrc(df, chi_square)) if df else 1.0
    if run is not None and df and table.thin.any():
        with run.plan(_RESAMPLES, 1, "Simulating") as plan:
            pvalue, pvalues = table.simulate(plan, pvalues)
    inertia = ratio(table.excess(table.masses) ** 2, np.outer(table.masses.sum(axis=1), table.totals)).sum()
    means, strength = ratio(table.masses, table.totals, np.nan), min(float(ratio(inertia, min(sides))), 1)
    return Contrast(means, table.shares, v_tests, pvalues, table.sizes, strength, chi_square, df, pvalue)


class _Crosstab:
    """Levels by groups, in ``counts`` of individuals and in ``masses``."""

    def __init__(self, variable: Category, groups: Category, weights: RowWeights) -> None:
        shape = len(variable.levels), len(groups.levels)
        require_rows_by_groups(*shape)
        cells = variable.codes * shape[1] + groups.codes

        def table(amounts: Floats) -> Floats:
            return np.asarray(np.bincount(cells, amounts, shape[0] * shape[1]), np.float64).reshape(shape)

        self._codes, self._weights = (variable.codes, groups.codes), weights
        self.counts = table(weights.frequencies)
        self.masses = table(weights.masses) if weights.uneven else self.counts
        self._squares = (table(weights.masses * weights.each) if weights.uneven else self.counts).sum(axis=1)
        self.sizes, self.totals = self.counts.sum(axis=0), self.masses.sum(axis=0)
        self.shares = self.masses.sum(axis=1) / self.totals.sum()

    @property
    def thin(self) -> np.typing.NDArray[np.bool_]:
        """The cells that expect few individuals. Uneven weights leave fewer, by Kish's formula."""
        effective = self.masses.sum(axis=1) ** 2 / self._squares
        expected = np.outer(effective, self.sizes / self.sizes.sum())
        return np.asarray((expected > 0) & (expected < SMALL_EXPECTED))

    def excess(self, masses: Floats) -> Floats:
        """Return the sums of u, for one table of masses or a stack."""
        return np.asarray(masses - self.shares[:, None] * masses.sum(axis=-2, keepdims=True))

    def v_tests(self) -> Floats:
        excess, shares, squares = self.excess(self.masses), self.shares, self._squares
        if not self._weights.uneven:
            return np.copysign(special.ndtri_exp(kernels.log_hypergeometric_tails(self.counts)), excess)
        return standardize_sums(
            excess, squares * (1 - shares) ** 2 + (squares.sum() - squares) * shares**2, self.sizes
        )

    def chi_square(self, masses: Floats) -> Floats:
        """Return the quadratic form of the sums of u in their covariance: Pearson's, for equal weights."""
        excess, scaled = self.excess(masses), self.shares / self._squares
        forms = 1 / self._squares @ excess**2 - (scaled @ excess) ** 2 / (scaled @ self.shares)
        return np.asarray(np.maximum(self.sizes.sum() * forms @ ratio(1, self.sizes), 0))

    def simulate(self, plan: kernels.Plan, pvalues: Floats) -> tuple[float, Floats]:
        """Return the p-value of chi-square, and ``pvalues`` with those that were not exact replaced."""
        if not self._weights.uneven:
            margins = self.counts.sum(axis=1), self.sizes[self.sizes > 0]
            (test,) = simulated_tests(
                [float(self.chi_square(self.masses) / self.sizes.sum())],
                lambda counting: kernels.simulate_fixed_margins(*margins, 0, plan, counting).values,
                early_stopping=True,
            )
            return test.pvalue, pvalues
        null = self._shuffled(plan)

        def against(measure: Callable[[Floats], Floats]) -> Floats:
            observed = measure(self.masses)
            thresholds = np.reshape(tally(observed.ravel().tolist()).thresholds, observed.shape)
            reached = np.sum(measure(null) >= thresholds, axis=0)
            return np.asarray(np.vectorize(monte_carlo_pvalue)(reached, plan.count))

        cells = against(lambda masses: np.abs(self.excess(masses)))
        return float(against(self.chi_square)), np.where(self.thin, cells, pvalues)

    def _shuffled(self, plan: kernels.Plan) -> Floats:
        size = 32 * (self.sizes.sum() + plan.count * self.masses.size)
        require_memory(size, "Shuffling the groups", 'Pool the rare levels, or use chi_square="pearson".')
        copies = self._weights.frequencies.astype(np.int64)
        levels, groups, weights = (part.repeat(copies) for part in (*self._codes, self._weights.each))
        tables = kernels.shuffled_tables(levels, groups, weights, plan)
        return np.pad(tables, [(0, 0), (0, 0), (0, len(self.sizes) - tables.shape[2])])
