"""The level of the tests of linear and logistic regression, and the coverage of their intervals."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr

import inercia as ia

from .coverage import HIGH, LOW
from .levels import ALPHA, LIMIT

COLUMNS = ["Population", "False rejections", "Power", "Table", "Bootstrap", "Width"]
TESTS, BOOTSTRAPS = 99, 399


def errors(kind, driver, rng):
    """Draw errors of variance near 1. Unequal ones spread more where ``driver`` is far from 0."""
    draws = rng.exponential(size=len(driver)) - 1 if "skewed" in kind else rng.normal(size=len(driver))
    return draws * (np.sqrt((1 + 3 * driver**2) / 4) if "unequal" in kind else 1)


def span(rates):
    """Write the lowest and highest coverage, and say whether both meet the standard."""
    return f"{min(rates):.1%} to {max(rates):.1%}", min(rates) >= LOW and max(rates) <= HIGH


def covers(table, truth):
    """Tell which of a table's intervals hold the truth."""
    lower, upper = table[["lower", "upper"]].to_numpy().T
    return (lower <= truth) & (truth <= upper)


@dataclass
class Population:
    """A predictor of no effect, one of a small effect, and covariates, of which the first follows both."""

    logistic: bool
    n: int
    errors: str = "normal"
    sampling: str = "simple"
    first: str = "normal"
    covariates: int = 1
    effects: float = 1.0
    intercept: float = 0.0

    def __str__(self):
        parts = {
            f"{'Logistic' if self.logistic else 'Linear'}, n = {self.n:,}": True,
            f"{self.errors} errors": not self.logistic,
            "rare event": self.intercept,
            f"{self.first} predictor": self.first != "normal",
            f"{self.covariates} covariates": self.covariates > 1,
            self.sampling: self.sampling != "simple",
            "no effect at all": not self.effects,
        }
        return ", ".join(part for part, shown in parts.items() if shown)

    @property
    def truth(self):
        """The intercept and the slopes."""
        small = (6 if self.logistic else 3) / np.sqrt(self.n)
        return np.r_[self.intercept, self.effects * np.r_[0, small, 1, np.zeros(self.covariates - 1)]]

    def fit(self, rng):
        """Draw a sample and fit it."""
        X, design = rng.normal(size=(self.n, 2 + self.covariates)), {}
        shared = np.zeros(self.n)
        if self.sampling != "simple":
            design["sample_weight"] = rng.lognormal(sigma=0.7, size=self.n)
        if "clusters" in self.sampling:
            design["clusters"] = clusters = rng.integers(30, size=self.n)
            design["strata"], shared = clusters % 3, rng.normal(size=30)[clusters]
            X[:, 0] = rng.normal(size=30)[clusters]
        X[:, 0] = {"normal": X[:, 0], "skewed": X[:, 0] ** 2 / 1.4, "binary": 2.0 * (X[:, 0] > 0.84)}[
            self.first
        ]
        X[:, 2] = 0.8 * X[:, 2] + 0.5 * X[:, 0] + 0.3 * X[:, 1]
        signal = self.truth[0] + X @ self.truth[1:]
        if self.logistic:
            # A shared draw links the outcomes of a cluster, and leaves each one's own chance as it is.
            draws = np.where(rng.random(self.n) < 0.4 * shared.any(), ndtr(shared), rng.random(self.n))
            return ia.LogisticRegression().fit(X, draws < expit(signal), **design)
        noise = errors(self.errors, X[:, 0], rng) + 0.5 * shared
        return ia.LinearRegression(robust="unequal" in self.errors).fit(X, signal + noise, **design)


def cases():
    """List the populations."""
    yield Population(False, 30, covariates=5)
    yield Population(False, 40, covariates=8)
    yield Population(False, 50, "skewed", first="skewed")
    yield Population(False, 50, "unequal")
    yield Population(False, 100, "unequal", first="binary")
    yield Population(False, 200, "unequal, skewed")
    yield Population(False, 50, "unequal, skewed", effects=0)
    yield Population(False, 300, sampling="weights, 30 clusters in strata")
    yield Population(True, 100)
    yield Population(True, 300, intercept=-2.5)
    yield Population(True, 300, sampling="weights, 30 clusters in strata")


def measure(case, samples):
    """Return the rates of the false rejections, of the true ones and of each coverage, and the mean width."""
    rng, rows = np.random.default_rng(list(str(case).encode())), []
    for seed in range(samples):
        model = case.fit(rng)
        test = model.test(TESTS, random_state=seed, n_jobs=1)
        table = model.coefficients_
        intervals = model.bootstrap(BOOTSTRAPS, random_state=seed, n_jobs=1).intervals
        null = test.by_term[0] if case.effects else test.total
        width = (intervals["upper"] - intervals["lower"]).iloc[2]
        found = covers(table, case.truth), covers(intervals, case.truth)
        rows.append((null.pvalue <= ALPHA, test.by_term[1].pvalue <= ALPHA, *found, width))
    return [np.mean(column, axis=0) for column in zip(*rows, strict=True)]


def line(case, samples):
    """Tabulate a case."""
    size, power, table, bootstrap, width = measure(case, samples)
    (table, table_holds), (bootstrap, holds) = span(table), span(bootstrap)
    cells = [
        str(case),
        f"{size:.1%}",
        f"{power:.1%}" if case.effects else "",
        table,
        bootstrap,
        f"{width:.2f}",
    ]
    return cells, size <= LIMIT and table_holds and holds
