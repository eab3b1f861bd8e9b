"""How often the bootstrap intervals of PLS and PCR hold the coefficients of the population."""

from typing import NamedTuple

import numpy as np

import inercia as ia

from .coverage import HIGH, LOW

COLUMNS = [
    "Method",
    "Rows",
    "Predictors",
    "Responses",
    "Components",
    "Sample",
    "Coverage",
    "Worst coefficient",
    "Width / ideal",
]


class Case(NamedTuple):
    """Predictors and responses that share three hidden factors."""

    method: str
    rows: int
    predictors: int
    responses: int
    components: int
    sample: str = "normal"

    def __str__(self):
        return ", ".join(map(str, self))


def cases():
    """List the populations."""
    for shape in (
        (100, 8, 1, 2),
        (30, 8, 1, 2),
        (100, 8, 3, 3),
        (100, 8, 1, 5),
        (40, 60, 1, 3),
        (100, 8, 1, 2, "skewed"),
        (100, 8, 1, 2, "weighted"),
    ):
        yield from (Case(method, *shape) for method in ("PLS", "PCR"))


def coverage(case, samples):
    """Return each coefficient's coverage, and its median width over that of its central 95% of estimates."""
    rng, size = np.random.default_rng([case.predictors, case.responses]), case.predictors + case.responses
    mixing = np.vstack([rng.normal(size=(3, size)) * [[2], [1.3], [0.8]], np.eye(size)])
    model = getattr(ia, case.method)(case.components)
    # These rows have exactly the population's means and covariances.
    truth = (
        model.fit(*np.hsplit(np.vstack([mixing, -mixing]), [case.predictors]))
        .coefficients_.T.to_numpy()
        .ravel()
    )
    found = []
    for seed in range(samples):
        shape = case.rows, len(mixing)
        parts = rng.exponential(size=shape) - 1 if case.sample == "skewed" else rng.normal(size=shape)
        weights = rng.lognormal(0, 0.6, case.rows) if case.sample == "weighted" else None
        model.fit(*np.hsplit(parts @ mixing, [case.predictors]), weights)
        found.append(model.bootstrap(199, random_state=seed, n_jobs=1).intervals.to_numpy())
    estimates, _, lower, upper = np.transpose(found, (2, 0, 1))
    ideal = np.ptp(np.quantile(estimates, [0.025, 0.975], axis=0), axis=0)
    return np.mean((lower <= truth) & (truth <= upper), axis=0), np.median(upper - lower, axis=0) / ideal


def line(case, samples):
    """Tabulate a case."""
    covered, widths = coverage(case, samples)
    cells = [*map(str, case), f"{covered.mean():.1%}", f"{covered.min():.1%}", f"{np.median(widths):.2f}"]
    return cells, LOW <= covered.mean() <= HIGH
