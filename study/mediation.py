"""How often an indirect effect is found, and how often its bootstrap interval covers it."""

from typing import NamedTuple

import numpy as np

import inercia as ia

from .coverage import HIGH, LOW, marked
from .levels import ALPHA, LIMIT
from .regression import BOOTSTRAPS, TESTS, covers, errors

COLUMNS = ["Population", "Found by `test`", "By the interval", "By Sobel", "Coverage", "Width"]


class Population(NamedTuple):
    """Paths a and b beside a direct one, with a covariate that affects all three variables."""

    n: int
    a: float
    b: float
    errors: str = "normal"

    def __str__(self):
        return f"n = {self.n}, a = {self.a:g}, b = {self.b:g}, {self.errors} errors"

    def fit(self, rng):
        """Draw a sample and fit it."""
        covariate = rng.normal(size=self.n)
        x = 0.5 * covariate + 0.87 * rng.normal(size=self.n)
        mediator = self.a * x + 0.5 * covariate + errors(self.errors, x, rng)
        y = (
            0.3 * x
            + self.b * mediator
            + 0.5 * covariate
            + errors(self.errors, mediator / mediator.std(), rng)
        )
        return ia.Mediation(covariates=2).fit(np.column_stack([x, mediator, covariate]), y)


def cases():
    """List the populations."""
    yield Population(100, 0, 0)
    yield Population(100, 0, 0.6)
    yield Population(40, 0.5, 0.5)
    for a, b in ((0, 0.6), (0.6, 0), (0.4, 0.4)):
        yield Population(100, a, b, "unequal, skewed")


def measure(case, samples):
    """Return how often each method finds the effect, then the coverage and the mean width."""
    rng, rows = np.random.default_rng(list(str(case).encode())), []
    for seed in range(samples):
        model = case.fit(rng)
        pvalue = model.test(TESTS, random_state=seed, n_jobs=1).pvalue
        interval = model.bootstrap(BOOTSTRAPS, random_state=seed, n_jobs=1).intervals.iloc[2:3]
        sobel = model.effects_.loc["indirect", "pvalue"]
        width = (interval["upper"] - interval["lower"]).item()
        found = pvalue <= ALPHA, not covers(interval, 0)[0], sobel <= ALPHA
        rows.append((*found, covers(interval, case.a * case.b)[0], width))
    return np.mean(rows, axis=0)


def line(case, samples):
    """Tabulate a case. With neither path, no interval of a product can be as narrow as its level allows."""
    *rates, width = measure(case, samples)
    holds = (case.a * case.b or rates[0] <= LIMIT) and LOW <= rates[3] <= (HIGH if case.a or case.b else 1)
    return [str(case), *(f"{rate:.1%}" for rate in rates[:3]), marked(rates[3]), f"{width:.2f}"], bool(holds)
