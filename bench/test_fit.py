"""Fitting a table, beside prince and beside NumPy residuals with SciPy's solvers."""

import numpy as np
import pandas as pd
import prince
import pytest
import scipy.linalg
from scipy.sparse.linalg import svds

import inercia as ia
from tests.kernels.oracles import structured

from .marks import headline
from .test_resampling import DRUGS


def fit(table, axes=5):
    ca = ia.CA(axes).fit(table)
    return ca.eigenvalues_, ca.rows_.coordinates, ca.columns_.coordinates


@pytest.mark.headline
def test_fit_and_coordinates_22x15(race):
    table = ia.read_table(DRUGS)

    def peer():
        ca = prince.CA(n_components=5, engine="scipy").fit(table)
        return ca.eigenvalues_, ca.row_coordinates(table), ca.column_coordinates(table)

    for ours, theirs in zip(fit(table), peer(), strict=True):
        np.testing.assert_allclose(np.abs(ours), np.abs(theirs), atol=1e-10)
    race(lambda: fit(table), peer, target=20)


def residuals(table):
    cells = np.asarray(table).astype(float)
    rows, columns = np.sqrt(cells.sum(1)), np.sqrt(cells.sum(0))
    cells /= rows[:, None]
    cells /= columns
    cells -= np.outer(rows / (rows @ rows), columns)
    return cells


def by_svds(table):
    return svds(residuals(table), 5, rng=0)[1][::-1] ** 2


def by_cross_product(table):
    matrix = residuals(table)
    matrix = matrix if matrix.shape[0] > matrix.shape[1] else matrix.T
    values, vectors = scipy.linalg.eigh(
        matrix.T @ matrix, subset_by_index=(matrix.shape[1] - 5, matrix.shape[1] - 1)
    )
    _ = matrix @ vectors
    return values[::-1]


TABLES = {
    "5000x1000": lambda: structured(5000, 1000, 5),
    "5000x1000-flat": lambda: np.random.default_rng(0).poisson(5, (5000, 1000)),
    "5000x1000-eight-axes": lambda: structured(5000, 1000, 50, axes=8),
    "5000x1000-frame": lambda: pd.DataFrame(structured(5000, 1000, 5)),
    "300x200": lambda: structured(300, 200, 5),
    "1000x1000": lambda: structured(1000, 1000, 0.2),
    "200000x30": lambda: structured(200_000, 30, 5),
    "150x20000": lambda: structured(150, 20_000, 2),
}


@pytest.mark.parametrize("name", [headline(name) if name.startswith("5000") else name for name in TABLES])
def test_fit_five_axes(race, name):
    """The target is against svds. A flat spectrum leaves nothing better than the cross-product."""
    table = TABLES[name]()
    race(
        lambda: fit(table),
        lambda: by_svds(table),
        lambda: by_cross_product(table),
        agree=lambda ours, theirs: np.testing.assert_allclose(ours[0], theirs, rtol=1e-9),
        target=2 if name.startswith("5000") and "flat" not in name else 1,
    )
