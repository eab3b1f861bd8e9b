"""The sparse, square and canonical kernels against their definitions in NumPy."""

import itertools

import numpy as np
import pytest
from scipy import sparse, stats

from inercia import kernels
from inercia.kernels import Geometry, Plan

RNG = np.random.default_rng(5)
TABLE = 1.0 + RNG.poisson(RNG.gamma(1, 20, (6, 6)))
DESIGN = RNG.normal(size=(6, 3))
GEOMETRIES = {
    "subset": Geometry(rows=[0, 2, 3, 5], columns=[1, 2, 3]),
    "nonsymmetric": Geometry(unweighted="columns"),
    "symmetric": Geometry(part="symmetric"),
    "skew": Geometry(part="skew"),
    "canonical": Geometry(constraints=DESIGN[:, 1:], conditions=DESIGN[:, :1]),
}


def residuals(table, geometry):
    shares = table / table.sum()
    rows, columns = shares.sum(axis=1), shares.sum(axis=0)
    if geometry.part:
        rows = columns = (rows + columns) / 2
    matrix = (shares - np.outer(rows, columns)) / np.sqrt(
        np.outer(rows, np.ones_like(columns) if geometry.unweighted else columns)
    )
    if geometry.part:
        return (matrix + matrix.T * (1 if geometry.part == "symmetric" else -1)) / 2
    if geometry.rows:
        return matrix * np.outer(
            np.isin(range(len(rows)), geometry.rows), np.isin(range(len(columns)), geometry.columns)
        )
    if geometry.constraints is not None:
        basis = np.linalg.qr(np.column_stack([np.ones(6), DESIGN]) * np.sqrt(rows)[:, None]).Q[:, 2:]
        return basis @ basis.T @ matrix
    return matrix


def eigenvalues(matrix, count=2):
    return np.linalg.svd(matrix, compute_uv=False)[:count] ** 2


@pytest.mark.parametrize(
    ("name", "width"), [*((name, 6) for name in GEOMETRIES), ("subset", 4), ("canonical", 4)]
)
def test_replicates_follow_their_geometry(name, width):
    geometry, weights, plan = GEOMETRIES[name], TABLE[:, :width], Plan(9, seed=2)
    tall = width < 6
    tables = kernels.multinomial_tables(900, weights.T if tall else weights, plan)
    expected = [eigenvalues(residuals(table.T if tall else table, geometry)) for table in tables]
    ours = kernels.simulate_multinomial(900, weights, 2, plan, geometry=geometry).values
    np.testing.assert_allclose(ours[:, 1:], expected, rtol=1e-9)


@pytest.mark.parametrize("shape", [(130, 90), (90, 130), (9, 5)], ids=str)
@pytest.mark.parametrize(
    ("deviation", "geometry"),
    [
        ("total", None),
        ("ringrose", None),
        ("partial", None),
        ("loading", None),
        ("total", GEOMETRIES["subset"]),
    ],
)
def test_the_sparse_bootstrap_of_rows_has_the_dense_replicates(shape, deviation, geometry):
    rng = np.random.default_rng(1)
    trend = np.outer(*(np.linspace(-1, 1, size) for size in shape))
    table = rng.poisson(np.exp(2 * trend + np.cos(6 * trend))).astype(float)
    observed = kernels.leading_svd(residuals(table, geometry or Geometry()), 2)
    options = {"deviation": deviation, "unit": "rows", "stored_axes": [0], "geometry": geometry}
    ours, dense = (
        kernels.bootstrap_table(cells, observed, 2, Plan(6, 0), **options)
        for cells in (sparse.csr_array(table), table)
    )
    np.testing.assert_allclose(ours.totals, dense.totals, rtol=1e-10)
    np.testing.assert_allclose(ours.eigenvalues, dense.eigenvalues, rtol=1e-9, atol=1e-14)
    for side in ("rows", "columns"):
        for theirs, mine in zip(getattr(dense, side), getattr(ours, side), strict=True):
            np.testing.assert_allclose(mine, theirs, atol=1e-5)


def same_law(ours, theirs):
    return stats.ks_2samp(ours.round(9), theirs.round(9)).pvalue > 1e-3


def test_sparse_counts_have_the_dense_laws():
    table, plan = np.where(TABLE > 9, TABLE, 0)[:5], Plan(4000, 0)
    totals, observed = kernels.margins(table), kernels.leading_svd(residuals(table, Geometry()), 1)
    assert same_law(
        kernels.simulate_shuffles(*totals, 1, plan).values[:, 1],
        kernels.simulate_fixed_margins(*totals, 1, plan).values[:, 1],
    )
    assert same_law(
        *(
            kernels.bootstrap_table(cells, observed, 1, plan).totals
            for cells in (sparse.csr_array(table), table)
        )
    )
    left, right = (
        np.column_stack([np.ones(6), DESIGN[:, 0]]),
        np.column_stack([np.arange(1, 5), [3, -3, 1, -2]]),
    )
    assert (left @ right.T).min() < 0
    assert same_law(
        kernels.simulate_low_rank(300, left, right, 1, plan).values[:, 1],
        kernels.simulate_multinomial(300, np.maximum(left @ right.T, 0), 1, plan).values[:, 1],
    )


def assert_drawn_from(ours, possible):
    """Every replicate is one of the possible outcomes, and together they have their law."""
    assert np.abs(ours[:, None] / possible - 1).min(axis=1).max() < 1e-8
    assert same_law(ours, possible)


@pytest.mark.parametrize("length", [1, 0.7])
def test_sparse_sign_flips_follow_their_definition(length):
    matrix = np.where(TABLE > 20, TABLE, 0)[:4, :5]
    left, right = np.full((4, 1), length / 2), np.linalg.qr(DESIGN[:5, :2]).Q * [length, 1]
    possible = []
    for signs in itertools.product([1, -1], repeat=np.count_nonzero(matrix)):
        matrix[matrix != 0] = np.abs(matrix[matrix != 0]) * signs
        rest = (np.eye(4) - left @ left.T) @ matrix @ (np.eye(5) - right @ right.T)
        possible.append(eigenvalues(rest)[0] / np.sum(rest**2))
    ours = kernels.simulate_sign_flips(sparse.csr_array(matrix), left, right, Plan(500, 0)).values[:, 0]
    assert_drawn_from(ours, np.array(possible))


def test_pairs_are_split_by_their_weights():
    totals = kernels.simulate_pair_splits([[5, 30], [10, 5]], [[0, 3], [1, 0]], 1, Plan(4000, 0)).values[:, 0]
    upper = np.random.default_rng(0).binomial(40, 0.75, 4000)
    assert same_law(totals, 2 * ((upper - 20) / 25) ** 2)


@pytest.mark.parametrize("responses", [3, 9])
@pytest.mark.parametrize("aliased", [False, True])
def test_permuted_predictors_follow_their_definition(responses, aliased):
    rng, masses = np.random.default_rng(2), np.arange(1, 7) / 21
    roots, fixed = np.sqrt(masses)[:, None], rng.normal(size=(6, responses))
    given = np.linalg.qr(np.column_stack([np.ones(6), DESIGN[:, 0]]) * roots).Q
    rest, possible = fixed - given @ given.T @ fixed, []
    for order in itertools.permutations(range(6)):
        basis = np.linalg.qr(np.hstack([given, DESIGN[order, 1:] * roots])).Q[:, 2:]
        values = eigenvalues(basis.T @ rest)
        possible.append(np.array([values.sum(), values[0]]) / (np.sum(rest**2) - values.sum()))
    predictors = DESIGN[:, [1, 2, 1, 2, 2, 1, 1] if aliased else [1, 2]]
    ours = kernels.simulate_predictors(
        fixed, predictors, given, masses, Plan(1001, 0), first_axis=True
    ).values
    for column in range(2):
        assert_drawn_from(ours[:, column], np.array(possible)[:, column])


@pytest.mark.parametrize("shape", [(300, 200), (200, 300), (40, 7)], ids=str)
def test_the_sparse_svd_is_that_of_the_dense_difference(shape):
    rng = np.random.default_rng(0)
    matrix = rng.normal(size=shape) * (rng.random(shape) < 0.1)
    left, right = (rng.normal(size=(size, 2)) / 4 for size in shape)
    ours = kernels.leading_sparse_svd(sparse.csr_array(matrix), left, right, 4)
    for mine, theirs in zip(ours, kernels.leading_svd(matrix - left @ right.T, 4), strict=True):
        np.testing.assert_allclose(mine, theirs, atol=1e-9)


CELLS, ONES, ONE = sparse.csr_array(TABLE), np.ones((6, 1)), Plan(1, 0)
OUT_OF_RANGE = sparse.csr_array((np.ones(2), [0, 7], [0, 1, 2]), (2, 2))


@pytest.mark.parametrize(
    "call",
    [
        lambda: kernels.sparse_margins(TABLE),
        lambda: kernels.sparse_margins(-CELLS),
        lambda: kernels.sparse_margins(OUT_OF_RANGE),
        lambda: kernels.sparse_margins(sparse.csr_array((0, 3))),
        lambda: kernels.sparse_blocks(sparse.csr_array((3, 3))),
        lambda: kernels.sparse_residuals(CELLS, ([1] * 5, [1] * 7), ([1] * 6, [1] * 6)),
        lambda: kernels.sparse_residuals(CELLS, ([np.nan] * 6, [1] * 6), ([1] * 6, [1] * 6)),
        lambda: kernels.leading_sparse_svd(CELLS, ONES[1:], ONES, 1),
        lambda: kernels.leading_sparse_svd(CELLS * np.inf, ONES, ONES, 1),
        lambda: kernels.leading_sparse_svd(CELLS, ONES, ONES, 1, row_masses=[1]),
        lambda: kernels.simulate_shuffles([1, 2], [2, 2], 1, ONE),
        lambda: kernels.simulate_shuffles([-1, 5], [2, 2], 1, ONE),
        lambda: kernels.simulate_shuffles([2, 2], [2, 2], 3, ONE),
        lambda: kernels.simulate_shuffles([10**14] * 2, [10**14] * 2, 1, ONE),
        lambda: kernels.simulate_shuffles([2, 2], [2, 2], 1, ONE, geometry=Geometry(part="skew")),
        lambda: kernels.simulate_low_rank(9, ONES, -ONES, 1, ONE),
        lambda: kernels.simulate_low_rank(9, ONES, DESIGN, 1, ONE),
        lambda: kernels.simulate_sign_flips(CELLS, ONES[1:], ONES, ONE),
        lambda: kernels.simulate_pair_splits(TABLE[1:], TABLE, 1, ONE),
        lambda: kernels.simulate_pair_splits(TABLE, -TABLE, 1, ONE),
        lambda: kernels.simulate_predictors(TABLE, DESIGN[1:], ONES, [1] * 6, ONE),
        lambda: kernels.simulate_predictors(TABLE, DESIGN, ONES, [1] * 6, ONE),
        lambda: kernels.simulate_predictors(TABLE, DESIGN, ONES[:, :0], [-1] * 6, ONE),
        lambda: kernels.simulate_multinomial(9, TABLE[1:], 1, ONE, geometry=Geometry(part="skew")),
        lambda: kernels.simulate_multinomial(9, TABLE, 1, ONE, geometry=Geometry(rows=[6])),
        lambda: kernels.simulate_multinomial(9, TABLE, 1, ONE, geometry=Geometry(constraints=DESIGN[1:])),
        lambda: kernels.simulate_multinomial(9, TABLE, 1, ONE, geometry=Geometry(constraints=DESIGN[:, :0])),
        lambda: kernels.simulate_multinomial(9, TABLE, 1, ONE, geometry=Geometry(conditions=DESIGN)),
    ],
)
def test_bad_arguments_are_refused(call):
    with pytest.raises(ValueError, match=r"\w"):
        call()
