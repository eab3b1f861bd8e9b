"""How often the tests of discriminant analysis reject at 5%."""

import numpy as np

import inercia as ia

from .groups import Groups
from .levels import LIMIT

COLUMNS = ["Test", "Population", "Null", "Default", '`"permutation"`', '`"signs"`', "Wilks or Bartlett"]
RESAMPLES = 199
UNEVEN = (15, 30, 75)


def cases():
    """List each axis, or 0 for the total, with its population."""
    for law in ("normal", "skewed", "heavy-tailed", "binary"):
        yield 0, Groups(UNEVEN, 4, (), law)
    yield 0, Groups((6, 6, 6), 4)
    for spread in ("small group wider", "small group narrower", "other shapes"):
        yield 0, Groups(UNEVEN, 4, spread=spread)
    yield 0, Groups((8, 60), 12, spread="small group wider")
    yield 0, Groups(UNEVEN, 4, (), "skewed", "small group wider")
    yield 1, Groups(UNEVEN, 4, (), "skewed")
    yield 1, Groups(UNEVEN, 4, spread="small group wider")
    for strength in (0.4, 3):
        yield 2, Groups(UNEVEN, 4, (strength,))
    yield 2, Groups((6, 6, 6, 6), 8, (3,))
    yield 2, Groups(UNEVEN, 4, (1,), "skewed")
    yield 2, Groups(UNEVEN, 4, (1,), "heavy-tailed", "small group wider")
    yield 3, Groups((10, 20, 30, 40, 50), 6, (2, 1), "skewed", "other shapes")
    yield 0, Groups(UNEVEN, 4, (0.35,))
    yield 0, Groups((5, 60), 4, (0.5,))
    yield 0, Groups(UNEVEN, 4, (0.3,), spread="small group narrower")
    yield 2, Groups(UNEVEN, 4, (1, 0.3))


def rejection_rates(case, samples):
    """Return the rates of the default, of its two halves, and of normal theory."""
    (axis, population), rejected = case, np.zeros(4)
    for seed in range(samples):
        model = ia.DiscriminantAnalysis().fit(*population(np.random.default_rng([seed, 1])))
        options = {"n_axes": axis, "random_state": seed, "n_jobs": 1}
        tests = [model.test(RESAMPLES, scheme=scheme, **options) for scheme in ("permutation", "signs")]
        halves = [test.pvalues[-1] if axis else test.pvalue for test in tests]
        theory = model.axis_tests_["pvalue"].iloc[:axis].max() if axis else model.manova_["pvalue"].iloc[0]
        rejected += np.array([max(halves), *halves, theory]) <= 0.05
    return rejected / samples


def line(case, samples):
    """Return a row of the table, and whether the default holds its level."""
    (axis, population), rates = case, rejection_rates(case, samples)
    null = len(population.strengths) < max(axis, 1)
    cells = [f"Axis {axis}" if axis else "Total", str(population), "true" if null else "false"]
    return [*cells, *(f"{rate:.1%}" for rate in rates)], not null or rates[0] <= LIMIT
