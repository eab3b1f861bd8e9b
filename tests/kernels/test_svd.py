import numpy as np
import pytest
import scipy.linalg

from inercia import kernels

from .oracles import residuals, structured

RNG = np.random.default_rng(0)


def with_spectrum(shape, values):
    left, right = (np.linalg.qr(RNG.normal(size=(side, len(values)))).Q for side in shape)
    return (left * values) @ right.T


MATRICES = {
    "small": lambda: residuals(structured(22, 15, 20)),
    "small, wide": lambda: residuals(structured(3, 40, 20)),
    "medium": lambda: residuals(structured(900, 120, 5)),
    "large": lambda: residuals(structured(701, 603, 5)),
    "large, flat": lambda: residuals(RNG.poisson(5, (650, 601))),
    "large, low rank": lambda: with_spectrum((700, 600), [3, 2, 1]),
    "large, steep": lambda: with_spectrum((600, 700), 0.1 ** np.arange(12)),
    "large, repeated": lambda: with_spectrum((700, 600), [3, *7 * [2], *np.linspace(1, 0.1, 200)]),
    "large, a pair": lambda: with_spectrum((700, 600), [3, 3, *np.linspace(2, 0.1, 50)]),
    "large, nearly repeated": lambda: with_spectrum(
        (700, 600), [*2 - 1e-8 * np.arange(7), *np.linspace(1, 0.1, 99)]
    ),
    "large, blocks": lambda: residuals(
        scipy.linalg.block_diag(*(structured(90, 80, 5, seed) for seed in range(8)))
    ),
    "medium, identity": lambda: residuals(np.eye(150)),
    "small, blocks": lambda: residuals(scipy.linalg.block_diag(*3 * [structured(4, 3, 9)])),
}


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("name", MATRICES)
def test_triplets_agree_with_lapack(name, order):
    matrix = np.asarray(MATRICES[name](), order=order)
    expected = scipy.linalg.svdvals(matrix) ** 2

    values, left, right = kernels.leading_svd(matrix, 5)

    assert len(values) == min(5, np.count_nonzero(expected > 1e-12 * expected[0]))
    np.testing.assert_allclose(values**2, expected[: len(values)], rtol=0, atol=1e-12 * expected[0])
    np.testing.assert_allclose(matrix @ right, left * values, atol=1e-10 * values[0])
    np.testing.assert_allclose(matrix.T @ left, right * values, atol=1e-10 * values[0])
    for vectors in (left, right):
        np.testing.assert_allclose(vectors.T @ vectors, np.eye(len(values)), atol=1e-8)


@pytest.mark.parametrize("shape", [(9, 8), (2000, 90), (300, 280)], ids=["eigen", "lapack", "lanczos"])
def test_tied_axes_point_at_the_farthest_row_however_many_are_kept(shape):
    matrix, masses = with_spectrum(shape, [3, 2, 2, 2, 1]), RNG.uniform(1, 9, shape[0])
    tied = np.linalg.svd(matrix, full_matrices=False).U[:, 1:4]
    farthest = np.argmax(np.sum(tied**2, axis=1) / masses)

    left = kernels.leading_svd(matrix, 2, row_masses=masses).left

    np.testing.assert_allclose(left[:, 1], tied @ tied[farthest] / np.linalg.norm(tied[farthest]), atol=1e-10)


@pytest.mark.parametrize("shape", [(3, 2), (100, 100), (700, 600)])
def test_a_zero_matrix_has_no_triplets(shape):
    assert kernels.leading_svd(np.zeros(shape), 2).left.shape == (shape[0], 0)


@pytest.mark.parametrize("scale", [1e-200, 1e-100, 1e100, 1e200])
@pytest.mark.parametrize("shape", [(3, 2), (700, 600)])
def test_the_scale_of_the_matrix_does_not_matter(shape, scale):
    values = kernels.leading_svd(with_spectrum(shape, [2, 1]) * scale, 2).values
    np.testing.assert_allclose(values, [2 * scale, scale], rtol=1e-12)
