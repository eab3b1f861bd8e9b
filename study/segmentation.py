"""How often a segmentation tree splits pure noise, and how often it finds a step."""

from typing import NamedTuple

import numpy as np
import pandas as pd

import inercia as ia

from .levels import LIMIT

COLUMNS = ["Rows", "Response", "Predictors", "Weights", "False splits", "Step found"]
RESPONSES = {
    "normal": lambda z: z,
    "normal, of growing spread": lambda z: z,
    "lognormal": lambda z: np.exp(1.5 * z),
    "90% zeros": lambda z: np.maximum(z - 1.28, 0),
    "two classes": lambda z: z > 0,
    "a class of 5%": lambda z: z > 1.645,
    "four uneven classes": lambda z: pd.Categorical(np.digitize(z, [0, 1, 1.8])),
}


class Case(NamedTuple):
    """A population. Its first predictor is always one that a step can depend on."""

    rows: int
    response: str
    predictors: str
    weights: str = "none"

    def __str__(self):
        return ", ".join(map(str, self))


def cases():
    """List the populations."""
    yield from (Case(300, response, "5 numbers") for response in RESPONSES)
    yield from (
        Case(rows, response, "1 number") for rows in (30, 2000) for response in ("normal", "two classes")
    )
    yield from (Case(300, response, "2 levels") for response in ("normal", "four uneven classes"))
    yield from (
        Case(300, response, "12 levels") for response in ("normal", "lognormal", "four uneven classes")
    )
    yield Case(300, "normal, of growing spread", "12 levels")
    yield from (Case(rows, "normal, of growing spread", "1 number") for rows in (30, 2000))
    yield Case(300, "normal", "5 numbers, 20% missing")
    for weights in ("random", "follow a predictor", "follow the response", "follow both"):
        yield from (
            Case(300, response, "1 number", weights) for response in ("normal", "four uneven classes")
        )


def draw(case, rng, effect):
    """Return a sample whose hidden normal response has a step of ``effect`` standard errors."""
    count, kind = case.predictors.split(" ", 1)
    X, z = rng.normal(size=(case.rows, 1 if kind == "levels" else int(count))), rng.normal(size=case.rows)
    # Strata that are sampled a fifth as often get five times the weight.
    weights = np.ones(case.rows) if case.weights != "random" else rng.lognormal(0, 0.7, case.rows)
    for values, name in ((X[:, 0], "follow a predictor"), (z, "follow the response")):
        if case.weights in (name, "follow both"):
            values[:] = np.abs(values) * rng.choice([-1, 1], case.rows, p=[5 / 6, 1 / 6])
            weights *= np.where(values > 0, 5, 1)
    if kind == "levels":
        X = rng.integers(int(count), size=X.shape) - (int(count) - 1) / 2
    if "spread" in case.response:
        z *= np.exp(0.5 * X[:, 0] / X[:, 0].std() - 0.25)  # Its variance over all rows is still 1.
    z += 2 * effect / np.sqrt(case.rows) * (X[:, 0] > 0)
    if "missing" in kind:
        X[rng.random(X.shape) < 0.2] = np.nan
    return X, RESPONSES[case.response](z), weights


def split_rate(case, samples, effect):
    """Return the share of samples whose root is split."""
    rng = np.random.default_rng([effect, *str(case).encode()])
    tree = ia.SegmentationTree(1, categorical=[0] if "levels" in case.predictors else None)
    return np.mean([tree.fit(*draw(case, rng, effect)).r_squared_ > 0 for _ in range(samples)])


def line(case, samples):
    """Tabulate a case, with a quarter of the samples for its power."""
    level, power = split_rate(case, samples, 0), split_rate(case, samples // 4, 5)
    return [f"{case.rows:,}", *case[1:], f"{level:.1%}", f"{power:.0%}"], level <= LIMIT
