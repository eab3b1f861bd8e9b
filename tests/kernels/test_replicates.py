"""The lane kernels against LAPACK and SciPy, on the very tables that they draw."""

import itertools
import math

import numpy as np
import pytest
import scipy.linalg
from scipy import optimize, special
from scipy.spatial import distance

from inercia import kernels

from .oracles import eigenvalues, residuals, structured

# None has more rows than columns, so `multinomial_tables` orders its cells as the other kernels do.
TABLES = {
    "2 x 2": np.array([[3, 1], [1, 4]]),
    "few counts": np.array([[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 1]]),
    "identity": np.eye(12, dtype=int) * 2,
    "blocks": scipy.linalg.block_diag(*3 * [[[5, 1], [2, 6]]]),
    "sparse": structured(20, 25, 0.05),
    "typical": structured(15, 22, 20),
    "large": structured(70, 150, 3),
    "huge counts": structured(4, 6, 1e10),
}


def observed(table, axes):
    return kernels.leading_svd(kernels.standardized_residuals(table).values, axes)


@pytest.mark.parametrize("name", TABLES)
def test_replicate_spectra_agree_with_lapack(name):
    table = TABLES[name]
    plan = kernels.Plan(min(1001, 500_000 // table.size), seed=5)
    expected = eigenvalues(kernels.multinomial_tables(table.sum(), table, plan))

    values = kernels.simulate_multinomial(table.sum(), table, len(table), plan).values

    np.testing.assert_allclose(values[:, 0], expected.sum(axis=1), rtol=1e-12, atol=1e-25)
    assert (np.abs(values[:, 1:] - expected) <= 1e-11 * expected[:, :1] + 1e-25).all()


@pytest.mark.parametrize("scale", [1, 1000])
def test_fixed_margin_statistics_agree_with_their_definitions(scale):
    table, plan = scale * TABLES["typical"], kernels.Plan(99, seed=6)
    drawn = kernels.fixed_margin_tables(table.sum(1), table.sum(0), plan)
    g = 2 * special.rel_entr(drawn, np.outer(table.sum(1), table.sum(0) / table.sum())).sum(axis=(1, 2))

    spectra = kernels.simulate_fixed_margins(table.sum(0), table.sum(1), 2, plan).values
    ratios = kernels.simulate_fixed_margins(table.sum(1), table.sum(0), "g", plan).values

    np.testing.assert_allclose(spectra[:, 1:], eigenvalues(drawn)[:, :2], rtol=1e-10)
    np.testing.assert_allclose(ratios[:, 0], g, rtol=1e-10)


def deviations(table, replicate, svd, blocks, kind, whole_rows):
    """One replicate's deviations on every axis of ``svd``, rows above columns, from the definitions."""
    size = len(svd.values)
    left, _, right = np.linalg.svd(residuals(replicate))
    vectors = np.vstack([left[:, :size], right[:size].T])
    seen = np.vstack([svd.left, svd.right])
    agreement = seen.T @ vectors
    match = optimize.linear_sum_assignment(-np.abs(agreement))[1]
    turn = np.zeros((size, size))
    for block in (np.flatnonzero(blocks == number) for number in np.unique(blocks)):
        turn[np.ix_(match[block], block)] = scipy.linalg.polar(agreement[np.ix_(block, match[block])].T)[0]

    def standard(cells, singular):
        masses = np.append(cells.sum(1), cells.sum(0)) / cells.sum()
        return singular / np.sqrt(np.where(masses > 0, masses, np.inf))[:, None]

    def profiles(cells):
        both = np.block([[np.zeros(2 * cells.shape[:1]), cells], [cells.T, np.zeros(2 * cells.shape[1:])]])
        return both / np.maximum(both.sum(axis=1, keepdims=True), 1e-300)

    a, drawn = profiles(table), profiles(replicate)
    if whole_rows:
        drawn[: len(table)] = a[: len(table)]
    axes, moved = standard(table, seen), standard(replicate, vectors) @ turn
    return {
        "total": drawn @ moved - a @ axes,
        "ringrose": (drawn - a) @ moved,
        "partial": (drawn - a) @ axes,
        "loading": vectors @ turn - seen,
    }[kind]


@pytest.mark.parametrize("blocks", [[0, 1, 2, 3, 4], [0, 0, 0, 1, 2], [0, 1, 1, 2, 2]], ids=str)
@pytest.mark.parametrize("kind", ["total", "ringrose", "partial", "loading"])
@pytest.mark.parametrize("tall", [False, True], ids=["wide", "tall"])
def test_replicate_points_follow_their_definitions(kind, blocks, tall):
    wide = structured(8, 11, 6)
    wide[:, 0] = np.eye(8)[0]  # A column of one count, which often vanishes.
    plan = kernels.Plan(101, seed=7)
    drawn = kernels.multinomial_tables(wide.sum(), wide, plan)
    table, drawn = (wide.T, drawn.swapaxes(1, 2)) if tall else (wide, drawn)
    svd = observed(table, 5)
    present = np.hstack([drawn.sum(axis=2), drawn.sum(axis=1)]) > 0
    expected = np.array([deviations(table, one, svd, np.array(blocks), kind, False)[:, :3] for one in drawn])

    result = kernels.bootstrap_table(table, svd, 3, plan, deviation=kind, blocks=blocks, stored_axes=[2, 0])

    sides = result.rows, result.columns
    assert not present.all()
    np.testing.assert_array_equal(np.hstack([side.present for side in sides]), present)
    np.testing.assert_array_equal(np.hstack([side.vanished for side in sides]), (~present).sum(axis=0))
    stored = np.concatenate([side.stored for side in sides], axis=1)
    np.testing.assert_allclose(stored, (expected * present[:, :, None])[:, :, [2, 0]], atol=1e-8)
    clouds = [cloud[kept] for cloud, kept in zip(expected.swapaxes(0, 1), present.T, strict=True)]
    np.testing.assert_allclose(
        np.vstack([side.means for side in sides]), [c.mean(0) for c in clouds], atol=1e-8
    )
    np.testing.assert_allclose(
        np.vstack([side.covariances for side in sides]), [np.cov(c.T) for c in clouds], atol=1e-8
    )


@pytest.mark.parametrize("kind", ["total", "ringrose", "partial"])
@pytest.mark.parametrize("shape", [(30, 6), (20, 24)], ids=["tall", "wide"])
def test_whole_rows_are_drawn_with_replacement(kind, shape):
    table, plan = structured(*shape, 9) / 7, kernels.Plan(50, seed=8)
    drawn = kernels.multinomial_tables(len(table), np.ones(len(table)), plan)[:, :, None] * table
    svd = observed(table, 3)
    expected = [deviations(table, one, svd, np.arange(3), kind, True)[:, :2] for one in drawn]

    result = kernels.bootstrap_table(table, svd, 2, plan, deviation=kind, unit="rows", stored_axes=[0, 1])

    np.testing.assert_allclose(result.eigenvalues, eigenvalues(drawn)[:, :2], rtol=1e-10)
    np.testing.assert_allclose(
        np.concatenate([result.rows.stored, result.columns.stored], axis=1), expected, atol=1e-8
    )
    np.testing.assert_array_equal(result.rows.vanished, (drawn.sum(axis=2) == 0).sum(axis=0))


@pytest.mark.parametrize("name", TABLES)
def test_matched_loadings_stay_unit_vectors_at_ties_and_lost_ranks(name):
    table = TABLES[name]
    svd = observed(table, 4)
    plan = kernels.Plan(min(500, 200_000 // table.size), seed=9)

    result = kernels.bootstrap_table(table, svd, 1, plan, deviation="loading", stored_axes=[0])

    for side, seen in ((result.rows, svd.left), (result.columns, svd.right)):
        lengths = np.linalg.norm((side.stored[:, :, 0] + seen[:, 0]) * side.present, axis=1)
        assert (np.isclose(lengths, 1, atol=1e-7) | (lengths < 1e-12)).all()  # Zero where the axis is lost.
        assert lengths.mean() > 0.5


@pytest.mark.parametrize("tall", [False, True], ids=["wide", "tall"])
def test_sign_flips_measure_the_projected_matrix(tall):
    rng, plan = np.random.default_rng(1), kernels.Plan(21, seed=10)
    matrix = rng.normal(size=(7, 20))
    left, right = (np.linalg.qr(rng.normal(size=(side, 2))).Q for side in matrix.shape)
    bits = np.unpackbits(kernels.random_words(3, plan).astype(">u8").view(np.uint8), axis=1)[:, : matrix.size]
    flipped = np.where(bits.reshape(-1, 7, 20), -matrix, matrix)
    squares = np.linalg.svdvals((np.eye(7) - left @ left.T) @ flipped @ (np.eye(20) - right @ right.T)) ** 2

    arguments = (matrix.T, right, left) if tall else (matrix, left, right)
    values = kernels.simulate_sign_flips(*arguments, plan).values

    np.testing.assert_allclose(values[:, 0], squares[:, 0] / squares.sum(axis=1), rtol=1e-11)


@pytest.mark.parametrize(("items", "size"), [(9, 2), (9, 4), (9, 8), (5, 5)])
def test_every_subset_is_listed_once_and_random_ones_are_uniform(items, size):
    distances = distance.squareform(np.random.default_rng(2).random(math.comb(items, 2)))
    sums = sorted(
        -distances[np.ix_(group, group)].sum() / 2 for group in itertools.combinations(range(items), size)
    )

    listed = kernels.simulate_subsets(distances, size, kernels.Plan(len(sums), 0), every=True).values
    drawn = kernels.simulate_subsets(distances, size, kernels.Plan(2000 * len(sums), 0)).values

    np.testing.assert_allclose(np.sort(listed[:, 0]), sums)
    counts = np.bincount(np.searchsorted(sums, drawn[:, 0] - 1e-12), minlength=len(sums))
    assert np.abs(counts - 2000).max() < 4.5 * np.sqrt(2000)
