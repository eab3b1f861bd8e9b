import numpy as np
import pytest
import scipy.stats

from inercia import kernels
from inercia.kernels._moments import largest_scores

SHAPES = [(2, 1), (5, 3), (49, 4), (97, 12), (300, 37), (20, 70), (40_000, 14)]
BOTH = [kernels.moments, kernels.triangular_moments]


def products(found, reduce):
    return found.matrices if reduce is kernels.moments else found.matrices.mT @ found.matrices


@pytest.mark.parametrize("reduce", BOTH)
@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("groups", [None, 3])
def test_moments_are_numpys(reduce, shape, groups):
    rng = np.random.default_rng(1)
    data = rng.normal(size=shape) + 5
    codes = np.arange(len(data)) % (groups or 1)
    weights = (
        rng.integers(1, 4, len(data)) * (np.arange(len(data)) % 7 != 6) if groups else np.ones(len(data))
    )

    found = reduce(data, weights, codes) if groups else reduce(data)

    for group in np.unique(codes):
        rows, masses = data[codes == group], weights[codes == group]
        centred = rows - np.average(rows, 0, masses)
        assert found.totals[group] == pytest.approx(masses.sum(), rel=1e-13)
        np.testing.assert_allclose(found.means[group], np.average(rows, 0, masses), rtol=1e-13)
        expected = centred.T * masses @ centred
        np.testing.assert_allclose(products(found, reduce)[group], expected, atol=1e-13 * masses.sum())


@pytest.mark.parametrize("reduce", BOTH)
def test_layout_type_and_threads_change_no_bit(reduce):
    data = np.random.default_rng(2).integers(-99, 99, (70_000, 9))
    spaced = np.repeat(data[::-1].astype(float), 2, axis=1)[::-1, ::2]
    mixed = (data[:, :4].astype(np.float32), data[:, 4].astype(np.int8), np.asfortranarray(data[:, 5:]))
    first = reduce(data.astype(float), n_jobs=1)
    for layout in (data, np.asfortranarray(data, float), spaced, mixed):
        for ours, theirs in zip(reduce(layout, n_jobs=3), first, strict=True):
            np.testing.assert_array_equal(ours, theirs)


@pytest.mark.parametrize("reduce", BOTH)
def test_groups_far_from_each_other_keep_their_digits(reduce):
    rng = np.random.default_rng(3)
    small, codes = rng.integers(-8, 8, (5000, 3)) / 8, rng.integers(0, 2, 5000)
    small[:, 2] = 0
    far = reduce(small + np.array([0.1, 1e9])[codes, None], None, codes)
    np.testing.assert_allclose(
        products(far, reduce), kernels.moments(small, None, codes).matrices, atol=1e-10
    )
    assert not far.matrices[:, :, 2].any()


def test_the_triangle_keeps_a_singular_value_that_the_cross_product_loses():
    rng = np.random.default_rng(4)
    basis = np.linalg.qr(np.column_stack([np.ones(900), rng.normal(size=(900, 3))]))[0][:, 1:]
    data = basis * [1, 1e-5, 1e-10] @ np.linalg.qr(rng.normal(size=(3, 3)))[0]
    triangle = kernels.triangular_moments(data).matrices[0]
    np.testing.assert_allclose(np.linalg.svdvals(triangle), [1, 1e-5, 1e-10], rtol=1e-5)


def test_pooled_chunks_equal_the_whole():
    data = np.random.default_rng(5).normal(size=(100, 3)).cumsum(axis=0)
    chunks = kernels.moments(data, None, np.arange(100) // 30)
    for ours, theirs in zip(chunks.pooled(), kernels.moments(data), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=1e-12)


@pytest.mark.parametrize("reduce", BOTH)
def test_a_missing_value_counts_only_in_a_row_with_weight(reduce):
    data = np.array([[1, 2], [np.nan, np.inf], [3, 8]])
    assert np.isnan(reduce(data).matrices).any()
    np.testing.assert_allclose(products(reduce(data, [1, 0, 1]), reduce), [[[2, 6], [6, 18]]])


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("axes", [0, 1, 5, 30])
def test_projection_is_a_product(shape, axes):
    rng = np.random.default_rng(6)
    data, (centre, metric), matrix = (
        rng.normal(size=shape),
        rng.random((2, shape[1])),
        rng.random((shape[1], axes)),
    )
    scores, squares = kernels.project(np.asfortranarray(data), centre, matrix, metric)
    np.testing.assert_allclose(scores, (data - centre) @ matrix, atol=1e-12)
    np.testing.assert_allclose(squares, (data - centre) ** 2 @ metric, rtol=1e-12)


def design_of(copies, ends=None):
    units = np.arange(len(copies))
    return kernels.SurveyDesign(np.ones(len(copies)), units, copies, ends or [len(copies)])


@pytest.mark.parametrize("copies", [[1] * 7, [1, 2, 3, 1, 1], [10, 30, 200]])
def test_units_are_drawn_from_a_multinomial_of_one_fewer(copies):
    total, draws = sum(copies), 20_000
    found = kernels.bootstrap_moments(np.eye(len(copies)), design_of(copies), kernels.Plan(draws, 7))
    counts = np.rint(found.means * (total - 1)).astype(int)
    assert (counts.sum(axis=1) == total - 1).all()
    shares = np.array(copies) / total
    assert scipy.stats.chisquare(counts.sum(axis=0), shares * draws * (total - 1)).pvalue > 1e-3
    expected = (total - 1) * (np.diag(shares) - np.outer(shares, shares))
    np.testing.assert_allclose(np.cov(counts.T), expected, atol=0.04 * expected.max())


def test_tabulated_and_recomputed_products_agree():
    data, design = np.random.default_rng(8).normal(size=(20_000, 14)), design_of([1] * 20_000, [500, 20_000])
    wide, narrow = (kernels.bootstrap_moments(data[:, :k], design, kernels.Plan(9, 1)) for k in (14, 4))
    np.testing.assert_allclose(wide.totals, 20_000)
    np.testing.assert_allclose(wide.means[:, :4], narrow.means, atol=1e-14)
    np.testing.assert_allclose(wide.matrices[:, :4, :4], narrow.matrices, atol=1e-8)


@pytest.mark.parametrize(
    "arguments",
    [
        ([["a"]],),
        (np.ones((0, 2)),),
        (np.ones((2, 0)),),
        (np.eye(2), [1]),
        (np.eye(2), [1, -1]),
        (np.eye(2), None, [0, -1]),
    ],
)
def test_bad_arguments_are_refused(arguments):
    with pytest.raises(ValueError, match=r"must|need"):
        kernels.moments(*arguments)


@pytest.mark.parametrize("shape", [(1, 1), (101, 3), (50, 13), (49, 16)], ids=str)
@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", [np.float64, np.float32, np.int64])
def test_projections_and_their_largest_are_those_of_numpy(shape, order, dtype):
    rng = np.random.default_rng(0)
    data = np.asarray(10 * rng.normal(size=shape), dtype, order)
    centre, matrix, offsets = rng.normal(size=shape[1]), rng.normal(size=(shape[1], 6)), rng.normal(size=6)
    expected = (data - centre) @ matrix

    np.testing.assert_allclose(kernels.project(data, centre, matrix)[0], expected, atol=1e-12)
    assert (
        largest_scores((data,), centre, matrix, offsets).tolist() == (expected + offsets).argmax(1).tolist()
    )


# With 8,001 copies, one random word in 13,000 is refused.
@pytest.mark.parametrize(("count", "size"), [*((38 + size, size) for size in range(2, 11)), (5334, 2)])
def test_replicate_regressions_are_weighted_least_squares_whether_or_not_a_row_fits_a_register(count, size):
    data, plan = np.random.default_rng(size).normal(size=(count, size)), kernels.Plan(101, seed=0)
    design = kernels.SurveyDesign(
        np.ones(count), np.arange(count), 1 + np.arange(count) % 2, np.array([count])
    )
    rows = np.column_stack([np.ones(count), data])

    found = kernels.bootstrap_regressions(
        data, design, np.eye(size), np.zeros(size), [(size - 1, size - 1)], plan
    )

    for coefficients, weights in zip(found, kernels.replicate_weights(design, plan), strict=True):
        weighted = rows * np.sqrt(weights)[:, None]
        np.testing.assert_allclose(
            coefficients, np.linalg.lstsq(weighted[:, :-1], weighted[:, -1])[0], atol=1e-12
        )
