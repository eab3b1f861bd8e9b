"""Resampling tests of a model's terms, each given the others."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np
import pandas as pd

from inercia._errors import check_integer, warn
from inercia.kernels._arguments import Floats
from inercia.kernels._regression import NullModel, score_statistic, simulate_scores
from inercia.resample._pvalues import SimulatedTest, monte_carlo_pvalue, simulated_tests
from inercia.resample._run import Run
from inercia.views._tabular import Tabular
from inercia.views._text import format_table

from ._observations import Individuals

# From the individuals and some of their columns: each one's standard deviation, and its residual over that.
NullFit: TypeAlias = Callable[[Individuals, list[int]], tuple[Floats | float, Floats]]


@dataclass(frozen=True, repr=False, eq=False)
class TermsTest(Tabular):
    """Whether the predictors explain anything, and what each term adds to the others.

    Attributes
    ----------
    total : SimulatedTest
        The test of all the predictors together, with its null distribution.
    by_term : dict of SimulatedTest
        The same for each term.
    scheme, unit : str
        How replicates were made, and what was taken to be independent.
    seed : int
        Pass it as ``random_state`` to repeat the test.
    """

    total: SimulatedTest
    by_term: dict[Hashable, SimulatedTest]
    scheme: str
    unit: str
    seed: int

    @property
    def pvalue(self) -> float:
        """The p-value of all the predictors together."""
        return self.total.pvalue

    @cached_property
    def terms(self) -> pd.DataFrame:
        """For each term: statistic, pvalue, its standard_error, and n_resamples."""
        return as_table(self.by_term)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the test of the model, and of each term."""
        whole = as_table({"All predictors": self.total}).assign(unit=self.unit, seed=str(self.seed))
        return {"Test of the model": whole, "Tests of the terms": self.terms}

    def __repr__(self) -> str:
        return (
            f"Test of the terms by {self.scheme} (unit: {self.unit}; seed {self.seed})\n"
            f"Any effect: p = {self.pvalue:.4g}, from {self.total.n_resamples:,} replicates\n"
            f"{format_table(self.terms)}"
        )


@dataclass(frozen=True, eq=False)
class ScoreTester:
    """What the tests of one call share."""

    individuals: Individuals
    count: int
    robust: bool
    early_stopping: bool
    run: Run

    def __post_init__(self) -> None:
        if monte_carlo_pvalue(0, check_integer("n_resamples", self.count)) > 0.05:
            warn(f"With {self.count} replicates no p-value can reach 0.05. Raise n_resamples.")
        if not self.robust and self.individuals.unit_ends.size:
            raise ValueError(
                "robust=False needs a simple random sample, without weights, strata or clusters."
            )

    @property
    def scheme(self) -> str:
        """How replicates are made."""
        return "random signs of residuals" if self.individuals.unit_ends.size else "permutation of residuals"

    def test(self, tested: list[int], given: list[int], null_fit: NullFit, stream: int) -> SimulatedTest:
        """Test what the ``tested`` columns add to those ``given``."""
        cells, masses, unit_ends = self.individuals
        deviations, residuals = null_fit(self.individuals, given)
        columns, roots = cells[:, given + tested], np.sqrt(masses)
        weighted = np.vstack([np.ones(len(cells)), (columns - columns.mean(axis=0)).T]) * (roots * deviations)
        known, new = np.split(np.linalg.qr(weighted.T)[0].T, [len(given) + 1])
        residuals = roots * residuals
        left = residuals - (known @ residuals) @ known
        # Where the given columns leave only rounding, there is nothing more to explain.
        length = np.linalg.norm(left)
        model = NullModel(
            left / (length if length > 1e-12 * np.linalg.norm(residuals) else np.inf), known, new, unit_ends
        )
        with self.run.plan(self.count, stream, "Test") as plan:
            simulate = partial(simulate_scores, model, self.robust, plan)
            return simulated_tests(
                [score_statistic(model, self.robust)], simulate, self.early_stopping, self.run.keep
            )[0]


def centred_response(column: int, individuals: Individuals, given: list[int]) -> tuple[float, Floats]:
    """The `NullFit` of least squares, whose projection the test makes itself."""
    response = individuals.cells[:, column]
    return 1.0, response - response.mean()


def as_table(tests: dict[Hashable, SimulatedTest]) -> pd.DataFrame:
    """Give each test a row."""
    names = ["statistic", "pvalue", "standard_error", "n_resamples"]
    return pd.DataFrame(
        [[getattr(test, name) for name in names] for test in tests.values()], list(tests), names
    )
