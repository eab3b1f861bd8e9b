"""Correspondence analysis from its definition, with LAPACK."""

import numpy as np


def residuals(table):
    shares = table / table.sum(axis=(-2, -1), keepdims=True)
    expected = shares.sum(axis=-1, keepdims=True) * shares.sum(axis=-2, keepdims=True)
    return (shares - expected) / np.sqrt(np.where(expected > 0, expected, 1))


def eigenvalues(table):
    return np.linalg.svd(residuals(np.asarray(table, float)), compute_uv=False) ** 2


def structured(rows, columns, mean, seed=0, axes=3):
    """A table with a few real axes, and no empty line."""
    rng = np.random.default_rng(seed)
    association = (
        0.35 * rng.normal(size=(rows, axes)) * 0.7 ** np.arange(axes) @ rng.normal(size=(axes, columns))
    )
    table = rng.poisson(
        mean * np.outer(rng.uniform(0.3, 1.7, rows), rng.uniform(0.3, 1.7, columns)) * np.exp(association)
    )
    line = np.arange(max(rows, columns))
    table[line % rows, line % columns] += 1
    return table
