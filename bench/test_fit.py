"""Fitting a table, beside prince and beside NumPy residuals with SciPy's solvers."""

import numpy as np
import pandas as pd
import prince
import pytest
import scipy.linalg
from scipy import stats
from scipy.sparse.linalg import svds

import inercia as ia
from tests.kernels.oracles import structured

from .test_resampling import DRUGS

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


def fit(table, axes=5):
    ca = ia.CA(axes).fit(table)
    return ca.eigenvalues_, ca.rows_.coordinates, ca.columns_.coordinates


def test_fit_and_coordinates_22x15(race):
    table = ia.read_table(DRUGS)

    def peer():
        ca = prince.CA(n_components=5, engine="scipy").fit(table)
        return ca.eigenvalues_, ca.row_coordinates(table), ca.column_coordinates(table)

    for ours, theirs in zip(fit(table), peer(), strict=True):
        np.testing.assert_allclose(np.abs(ours), np.abs(theirs), atol=1e-10)
    race(lambda: fit(table), peer, target=20, rounds=500, peer_rounds=50)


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


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("peer", [by_svds, by_cross_product], ids=["svds", "eigh"])
def test_fit_five_axes(race, name, peer):
    table = TABLES[name]()
    np.testing.assert_allclose(fit(table)[0], peer(table), rtol=1e-9)
    race(
        lambda: fit(table),
        lambda: peer(table),
        target=2 if peer is by_svds and name.startswith("5000") else 1,
    )


def test_chi_square_test_22x15(race):
    table = ia.read_table(DRUGS)
    assert ia.independence_test(table, "pearson").statistic == pytest.approx(
        stats.chi2_contingency(table).statistic
    )
    race(
        lambda: ia.independence_test(table, "pearson"),
        lambda: stats.chi2_contingency(table),
        rounds=500,
        peer_rounds=500,
    )
