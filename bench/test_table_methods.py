"""Sparse correspondence analysis beside SciPy's svds, and the canonical test beside batched NumPy."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, svds

import inercia as ia

from .marks import headline


def corpus(rows, columns, items, topics):
    """Words in documents. With topics, word frequencies are uneven too; without, the spectrum is flat."""
    rng = np.random.default_rng(0)
    documents, words = np.arange(items) % rows, rng.integers(columns, size=items)
    if topics:
        words = (columns * rng.random(items) ** 2).astype(int)
        topic = documents % topics
        on_topic = rng.random(items) < np.linspace(0.3, 0.7, topics)[topic]
        words = np.where(on_topic, (words // topics * topics + topic) % columns, words)
    return sparse.csr_array((np.ones(items), (documents, words)), (rows, columns))


def by_svds(table, axes, solver):
    total = table.sum()
    rows, columns = np.sqrt(table.sum(axis=1) / total), np.sqrt(table.sum(axis=0) / total)
    scaled = table.copy()
    scaled.data /= total * np.repeat(rows, np.diff(table.indptr)) * columns[table.indices]
    transposed = scaled.T
    centred = LinearOperator(
        table.shape,
        lambda x: scaled @ x.ravel() - rows * (columns @ x.ravel()),
        lambda y: transposed @ y.ravel() - columns * (rows @ y.ravel()),
        dtype=float,
    )
    left, values, right = svds(centred, axes, solver=solver, rng=0, maxiter=1000)
    return values[::-1] ** 2, left * values / rows[:, None], right.T * values / columns[:, None]


@pytest.mark.parametrize(
    ("rows", "columns", "items", "topics", "axes", "target"),
    [
        headline(100_000, 20_000, 5_100_000, 12, 10, 2),
        headline(100_000, 20_000, 5_000_000, 0, 10, 2, slow=True),
        (5_000, 50_000, 2_000_000, 8, 5, 1),
        (500_000, 300, 3_000_000, 6, 5, 1),
        (3_000, 3_000, 60_000, 0, 2, 1),
        (20_000, 5_000, 500_000, 20, 30, 1),
    ],
    ids=["structured", "flat", "wide", "tall", "small", "many_axes"],
)
def test_sparse_fit(race, rows, columns, items, topics, axes, target):
    table = corpus(rows, columns, items, topics)

    def ours():
        ca = ia.CA(axes).fit(table)
        return ca.eigenvalues_, ca.rows_.coordinates, ca.columns_.coordinates

    def agree(found, theirs):
        np.testing.assert_allclose(found[0], theirs[0], rtol=1e-8)

    peers = (lambda solver=solver: by_svds(table, axes, solver) for solver in ("arpack", "propack"))
    race(ours, *peers, agree=agree, target=target)


def test_sparse_fit_memory(note):
    table = corpus(100_000, 20_000, 5_100_000, 12)
    tracemalloc.start()
    ia.CA(10).fit(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    note(f"arrays peak at {peak / table.nnz:.0f} bytes for each stored cell, besides the solver's basis")


def by_numpy(table, predictors, count, batch=128):
    """Return the observed and the permuted pseudo-F ratios, from one large product for each batch."""
    shares = table / table.sum()
    masses, columns = shares.sum(axis=1), shares.sum(axis=0)
    weighted = (shares - np.outer(masses, columns)) / np.sqrt(columns)
    total, (sites, terms) = np.sum(weighted**2 / masses[:, None]), predictors.shape
    rng, by_term = np.random.default_rng(0), np.ascontiguousarray(predictors.T)

    def ratios(orders):
        drawn = by_term.take(orders, axis=1).swapaxes(0, 1)
        means = drawn @ masses
        products = (drawn * masses) @ drawn.mT - means[:, :, None] * means[:, None, :]
        fitted = (drawn.reshape(-1, sites) @ weighted).reshape(len(orders), terms, -1)
        explained = np.einsum("bkk->b", np.linalg.solve(products, fitted @ fitted.mT))
        return explained / terms / ((total - explained) / (sites - terms - 1))

    orders = np.tile(np.arange(sites), (batch, 1))
    null = np.concatenate([ratios(rng.permuted(orders, axis=1)) for _ in range(count // batch)])
    return ratios(orders[:1])[0], null


@pytest.mark.parametrize(
    ("sites", "species", "terms", "count", "target"),
    [
        headline(200, 60, 5, 10_240, 5),
        (25, 40, 3, 10_240, 1),
        (3000, 20, 2, 1280, 1),
        (80, 1000, 4, 1280, 1),
        (400, 100, 25, 1280, 1),
    ],
    ids=["200x60", "small", "tall", "wide", "many_predictors"],
)
def test_canonical_test(race, sites, species, terms, count, target):
    rng = np.random.default_rng(0)
    table = 1.0 + rng.poisson(rng.gamma(1, 3, (sites, 1)) * rng.gamma(1, 1, (sites, species)))
    predictors = rng.normal(size=(sites, terms))
    model = ia.CanonicalCA().fit(table, predictors)

    def ours():
        return model.test(count, n_axes=0, random_state=0, n_jobs=1).total

    observed, null = by_numpy(table, predictors, count)
    assert ours().statistic == pytest.approx(observed, rel=1e-9)
    assert ours().null.mean() == pytest.approx(null.mean(), rel=0.02)
    race(ours, lambda: by_numpy(table, predictors, count), target=target, units=count)
