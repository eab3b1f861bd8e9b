"""How often the tests of sparse, subset, non-symmetric, square and canonical analyses reject at 5%."""

import numpy as np
import pandas as pd
from scipy import sparse

import inercia as ia
from inercia.factor.contingency._solution import Solution
from inercia.factor.contingency._tests import AxisTester
from inercia.resample._run import Run
from inercia.tables._counts import split_table

from .levels import COLUMNS, RESAMPLES, Case, line
from .populations import Sites, counts, independent, real, with_singular_values

__all__ = ["COLUMNS", "cases", "line"]
UNEVEN = np.array([3, 16, 1, 5, 2, 8, 12]) / 47
# Stopping early keeps the level, and spares most of the replicates under a true null.
QUICK = {"early_stopping": True, "n_jobs": 1}


def axis(model, number, **options):
    """Return the p-value of an axis, counted from 1, or of the total for 0."""

    def pvalue(data, seed):
        fitted = model.fit(*data) if isinstance(data, tuple) else model.fit(data)
        test = fitted.test(RESAMPLES, n_axes=number, random_state=seed, **QUICK, **options)
        return [test.pvalue, *test.pvalues, 1, 1, 1][number]

    return pvalue


def sparse_axis(number, unit):
    """Use the sparse replicates on a table that is small enough to study, and would else be made dense."""

    def pvalue(table, seed):
        solution = Solution.of(
            split_table(sparse.csr_array(table), totals="keep", sparse=True).active, number
        )
        tester = AxisTester(solution, Run(seed, 1), 39, unit, early_stopping=True)
        return tester.test(number, 0.05, stop=False).pvalues[-1]

    return pvalue


def last_term(data, seed):
    """Return the p-value of the last predictor, given the others."""
    model = ia.CanonicalCA(1, totals="keep").fit(*data)
    return model.test_terms(RESAMPLES, random_state=seed, **QUICK)["pvalue"].iloc[-1]


def square(n, symmetric=(), skew=()):
    """Return expected counts of seven uneven categories, with these singular values in the two parts."""
    waves = np.cos(np.outer(np.cumsum(UNEVEN) - UNEVEN / 2, np.arange(5)) * np.pi)
    scores = (np.linalg.qr(waves * np.sqrt(UNEVEN)[:, None]).Q / np.sqrt(UNEVEN)[:, None]).T[1:]
    rates = 1 + sum(value * np.outer(x, x) for value, x in zip(symmetric, scores, strict=False))
    for value, x, y in zip(skew, scores[::2], scores[1::2], strict=False):
        rates = rates + value * (np.outer(x, y) - np.outer(y, x))
    assert np.min(rates) >= 0, "these singular values are too large"
    return n * np.outer(UNEVEN, UNEVEN) * rates


def with_rest(table):
    """Add columns that differ strongly between the rows, and whose sum does not."""
    shares = np.linspace(0.1, 0.9, len(table))[::-1, None]
    return np.hstack([table, table.sum(axis=1, keepdims=True) * np.hstack([shares, 1 - shares])])


def with_predictors(sites, real_ones):
    """Sample sites with noisy measures of their first gradients, and three idle predictors.

    These are a skewed number, one that is larger where the totals are, and a factor of uneven levels.
    """

    def sample(rng, rows=None):
        table, gradients = sites.with_gradients(rng, rows)
        size = len(table)
        known = gradients[:, :real_ones] + rng.normal(0, 0.3, (size, real_ones))
        frame = pd.DataFrame(known, columns=[f"gradient{k + 1}" for k in range(real_ones)])
        frame["factor"] = rng.choice(list("abc"), size, p=[0.5, 0.3, 0.2])
        frame["size"] = np.log1p(table.sum(axis=1)) * 0.5 + rng.normal(size=size)
        frame["skewed"] = rng.exponential(size=size) + known.sum(axis=1)
        return table, frame

    return sample


def cases():
    """List the tests and populations."""
    yield from _subset_cases()
    yield from _nonsymmetric_cases()
    yield from _square_cases()
    yield from _canonical_cases()
    yield from _sparse_cases()


def _subset_cases():
    model = ia.CA(2, totals="keep", subset_columns=range(6))
    for number, values, null in [(0, [], True), (1, [], True), (2, [0.3], True), (2, [0.3, 0.15], False)]:
        table = with_rest(with_singular_values(values, 1000))
        name = f"6 of 8 columns, axes of {values}, n = 2,000"
        yield Case(f"Subset, {_named(number)}", name, counts(table), axis(model, number), null)
    model = ia.CA(2, totals="keep", subset_columns=range(5))
    for number, gradients in [(1, []), (2, [0.99])]:
        name = f"5 of 8 columns, 40 sites, dirichlet noise, {len(gradients)} gradients"
        sites = Sites(40, 8, 100, "dirichlet", gradients)
        yield Case(f'Subset, axis {number}, `unit="rows"`', name, sites, axis(model, number, unit="rows"))


def _nonsymmetric_cases():
    model = ia.NonSymmetricCA(2, totals="keep")
    margins = independent(real("depression_by_anxiety_scores"), 200)
    for number, name, table, null in [
        (0, "patients' margins, n = 200", margins, True),
        (2, "uneven 7 x 7, axis 1 of 0.3, n = 500", with_singular_values([0.3], 500, UNEVEN, UNEVEN), True),
        (2, "axes of 0.3 and 0.1, n = 2,000", with_singular_values([0.3, 0.1], 2000), False),
    ]:
        yield Case(f"Non-symmetric, {_named(number)}", name, counts(table), axis(model, number), null)


def _square_cases():
    for part, number, n, symmetric, skew, null in [
        ("symmetric", 0, 200, [], [0.2], True),
        ("symmetric", 2, 500, [0.3], [0.1], True),
        ("symmetric", 2, 2000, [0.3, 0.1], [], False),
        ("skew", 0, 200, [0.4], [], True),
        ("skew", 3, 1000, [0.1], [0.2], True),
        ("skew", 1, 1000, [0.3], [0.1], False),
    ]:
        name = f"symmetric axes {symmetric}, skew planes {skew}, n = {n:,}"
        test = axis(ia.SquareCA(4, part, "keep"), number)
        yield Case(f"Square, {part}, {_named(number)}", name, counts(square(n, symmetric, skew)), test, null)


def _canonical_cases():
    model, partial = ia.CanonicalCA(2, totals="keep"), ia.CanonicalCA(2, ["gradient1"], totals="keep")
    name, sites = "40 x 12 sites, gamma noise, one gradient", Sites(40, 12, 100, "gamma", [0.9])
    yield Case("Canonical, model", f"{name} unmeasured", with_predictors(sites, 0), axis(model, 0))
    yield Case("Canonical, partial", name, with_predictors(sites, 1), axis(partial, 0))
    yield Case("Canonical, axis 2", name, with_predictors(sites, 1), axis(model, 2))
    yield Case("Canonical, term", name, with_predictors(sites, 1), last_term)
    yield Case("Canonical, model", name, with_predictors(sites, 1), axis(model, 0), False)


def _sparse_cases():
    def one_axis(value, n):
        return counts(with_singular_values(value, n, np.tile(UNEVEN, 9), np.tile(UNEVEN, 3)))

    yield Case("Sparse, axis 1", "63 x 21, n = 400", one_axis([], 400), sparse_axis(1, "counts"))
    yield Case(
        "Sparse, axis 2", "63 x 21, axis 1 of 0.45, n = 800", one_axis([0.45], 800), sparse_axis(2, "counts")
    )
    for number, noise, gradients, null in [
        (1, "gamma", [], True),
        (2, "gamma", [0.99], True),
        (1, "gamma", [0.99], False),
    ]:
        name = f"150 x 25 sites of 8 items, {noise} noise, {len(gradients)} gradients"
        sites = Sites(150, 25, 5, noise, gradients)
        yield Case(f'Sparse, axis {number}, `unit="rows"`', name, sites, sparse_axis(number, "rows"), null)


def _named(number):
    return f"axis {number}" if number else "total"
