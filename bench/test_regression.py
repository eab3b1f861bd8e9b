"""Regression fits beside statsmodels, and their bootstraps and tests beside batched NumPy."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit

import inercia as ia

from .marks import headline

SHAPES = [headline(1_000_000, 20, 3), (300_000, 3, 2), (10_000, 200, 2), (200, 4, 1)]
BATCH = 250  # The peer's batches stay in the cache.


def sample(rows, columns, binary=False):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns)) + 0.5 * rng.normal(size=(rows, 1))
    signal = X @ rng.normal(size=columns) / np.sqrt(columns)
    return X, (rng.random(rows) < expit(signal)).astype(float) if binary else signal + rng.normal(size=rows)


@pytest.mark.parametrize("kind", ["linear", "logistic"])
@pytest.mark.parametrize(("rows", "columns", "target"), SHAPES)
def test_fit_with_errors(race, kind, rows, columns, target):
    X, y = sample(rows, columns, kind == "logistic")
    design = sm.add_constant(X)

    def ours():
        return (ia.LinearRegression if kind == "linear" else ia.LogisticRegression)().fit(X, y).coefficients_

    def peer(method):
        if kind == "linear":
            found = sm.OLS(y, design, hasconst=True).fit(method)
        else:
            found = sm.Logit(y, design, check_rank=False).fit(method=method, disp=False)
        return np.column_stack([found.params, found.bse, found.tvalues, found.pvalues, found.conf_int()])

    methods = ["pinv", "qr"] if kind == "linear" else ["newton"]
    peers = (lambda method=method: peer(method) for method in methods)
    race(ours, *peers, agree=partial(np.testing.assert_allclose, rtol=1e-6, atol=1e-9), target=target)


def resampled_products(cells, count, counting):
    """Yield the cross-products of batches of replicates: by gathering rows, or by counting them."""
    rng, (rows, size) = np.random.default_rng(0), cells.shape
    lower, upper = np.tril_indices(size)
    products, offsets = cells[:, lower] * cells[:, upper], rows * np.arange(BATCH)[:, None]
    for _ in range(count // BATCH):
        drawn = rng.integers(rows, size=(BATCH, rows))
        if counting:
            sums = np.empty((BATCH, size, size))
            counts = np.bincount((drawn + offsets).ravel(), minlength=drawn.size).reshape(drawn.shape)
            sums[:, lower, upper] = sums[:, upper, lower] = counts @ products
            yield sums
        else:
            taken = cells.take(drawn, axis=0)
            yield taken.transpose(0, 2, 1) @ taken


def solve(sums, width):
    return np.linalg.solve(sums[:, :width, :width], sums[:, :width, width:])


def regression(sums):
    return solve(sums, sums.shape[1] - 1)[:, :, 0]


def mediation(sums):
    (a, total), (direct, b) = solve(sums, 2)[:, 1].T, solve(sums, 3)[:, 1:, 0].T
    return np.column_stack([total, direct, a * b, a, b])


@pytest.mark.parametrize("peer_way", ["gathered", "counted"])
@pytest.mark.parametrize(
    ("model", "rows", "columns", "count", "target"),
    [
        headline("mediation", 500, 2, 10_000, 6),
        headline("regression", 500, 2, 10_000, 6),
        headline("regression", 500, 5, 10_000, 6),
        ("regression", 40, 3, 10_000, 2),
        ("regression", 500, 30, 2000, 2),
        ("regression", 20_000, 8, 500, 2),
    ],
)
def test_bootstrap(race, model, rows, columns, count, target, peer_way):
    X, y = sample(rows, columns)
    fitted = (ia.Mediation if model == "mediation" else ia.LinearRegression)().fit(X, y)
    cells, statistic = np.column_stack([np.ones(rows), X, y]), globals()[model]

    def ours():
        return fitted.bootstrap(count, random_state=0, n_jobs=1).intervals

    def peer():
        values = np.vstack(
            [statistic(sums) for sums in resampled_products(cells, count, peer_way == "counted")]
        )
        return values.std(axis=0), np.quantile(values, [0.025, 0.975], axis=0)

    np.testing.assert_allclose(ours()["standard_error"], peer()[0], rtol=0.15)
    race(ours, peer, target=target, units=count)


def test_logistic_bootstrap(race):
    (X, y), count = sample(500, 4, binary=True), 2000
    fitted, design = ia.LogisticRegression().fit(X, y), sm.add_constant(X)
    products = (design[:, :, None] * design[:, None]).reshape(len(X), -1)

    def peer():
        rng, values = np.random.default_rng(0), []
        for _ in range(count // 50):
            drawn = rng.integers(len(X), size=(50, len(X))) + len(X) * np.arange(50)[:, None]
            counts = np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)
            point, step = np.tile(np.r_[fitted.intercept_, fitted.coef_[0]], (50, 1)), np.inf
            while np.abs(step).max() > 1e-4:
                chances = 1 / (1 + np.exp(-point @ design.T))
                information = ((counts * chances * (1 - chances)) @ products).reshape(50, 5, 5)
                step = np.linalg.solve(information, ((counts * (y - chances)) @ design)[:, :, None])[:, :, 0]
                point += step
            values.append(point)
        return np.vstack(values).std(axis=0)

    def ours():
        return fitted.bootstrap(count, random_state=0, n_jobs=1).intervals

    np.testing.assert_allclose(ours()["standard_error"], peer(), rtol=0.1)
    race(ours, peer, target=2, units=count)


@pytest.mark.parametrize(("rows", "columns"), [(500, 5), (40, 2)])
def test_permutation_tests(race, rows, columns):
    (X, y), count = sample(rows, columns), 5000
    fitted = ia.LinearRegression().fit(pd.DataFrame(X), y)

    def peer():
        rng, terms, nulls = np.random.default_rng(0), [], []
        for tested in [list(range(columns)), *([k] for k in range(columns))]:
            basis = np.linalg.qr(np.column_stack([np.ones(rows), np.delete(X, tested, 1), X[:, tested]]))[0]
            given, new = np.split(basis, [-len(tested)], axis=1)
            terms.append(
                (y - given @ (y @ given), given, new, (new[:, :, None] * new[:, None]).reshape(rows, -1))
            )
        for _ in range(count // 100):
            orders = rng.permuted(np.broadcast_to(np.arange(rows), (100, rows)), axis=1)
            for residuals, given, new, products in terms:
                left = residuals.take(orders)
                left -= left @ given @ given.T
                scores, spread = left @ new, left**2 @ products
                solved = (
                    scores / spread
                    if new.shape[1] == 1
                    else np.linalg.solve(spread.reshape(100, columns, -1), scores[:, :, None])[:, :, 0]
                )
                nulls.append((scores * solved).sum(axis=1))
        return np.reshape(nulls, (-1, len(terms), 100)).mean(axis=(0, 2))

    def ours():
        return fitted.test(count, random_state=0, n_jobs=1)

    found = ours()
    np.testing.assert_allclose(
        [test.null.mean() for test in (found.total, *found.by_term.values())], peer(), rtol=0.1
    )
    race(ours, peer, target=2, units=count)
