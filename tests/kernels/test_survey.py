"""The survey kernels against dense indicator matrices in NumPy."""

import itertools

import numpy as np
import pytest
import scipy.linalg

from inercia import kernels
from inercia.kernels._draws import replicate_weights
from inercia.kernels._survey import crossed

from .oracles import residuals
from .test_samplers import joint_pvalue

RNG = np.random.default_rng(0)
PLAN = kernels.Plan(9, seed=1)


def make(n, sizes, missing=()):
    sizes = np.array(sizes)
    codes = RNG.integers(sizes[:, None], size=(len(sizes), n)).astype(
        np.uint8 if sizes.max() < 256 else np.uint16
    )
    return kernels.Answers(codes, sizes, sizes - np.isin(np.arange(len(sizes)), missing))


def indicators(answers):
    return np.hstack([np.eye(size)[codes] for codes, size in zip(answers.codes, answers.sizes, strict=True)])


def simple_design(n):
    return kernels.SurveyDesign(RNG.uniform(1, 2, n), np.arange(n), np.ones(n, int), np.array([n]))


@pytest.mark.parametrize("n", [1, 130, 6000])
@pytest.mark.parametrize("sizes", [[3], [2] * 23, [5] * 12, [300, 1, 2, 7, 3, 3, 40]], ids=str)
def test_burt_tables_and_sums_equal_the_matrix_products(n, sizes):
    answers, weights, values = make(n, sizes), RNG.random(n), RNG.normal(size=(sum(sizes), 11))
    dense = indicators(answers)
    burt = dense.T * weights @ dense

    np.testing.assert_allclose(kernels.burt_table(answers, weights), burt, atol=1e-9)
    np.testing.assert_allclose(kernels.individual_sums(answers, values), dense @ values, atol=1e-12)
    for split in range(1, min(len(sizes), 4)):
        first = np.arange(sum(sizes)) < sum(sizes[:split])
        np.testing.assert_allclose(
            kernels.burt_table(answers, weights, split), burt * (first[:, None] != first), atol=1e-9
        )


def between_answers(answers, weights):
    """Covariances of indicators that are centred among those who answered, between different questions."""
    columns, masses = [], []
    for codes, size, answered in zip(*answers, strict=True):
        block = np.eye(size)[codes][:, :answered]
        masses.append(weights @ block)
        columns.append(block - np.outer(block.sum(axis=1), masses[-1] / masses[-1].sum()))
    scaled = np.hstack(columns) / np.sqrt(len(columns) * np.concatenate(masses))
    return (
        scaled.T
        * weights
        @ scaled
        * (1 - scipy.linalg.block_diag(*(np.ones((k, k)) for k in answers.answered)))
    )


@pytest.mark.parametrize("directions", [0, 2])
def test_fluctuations_of_an_association_follow_their_definition(directions):
    answers, design = make(200, [3, 4, 2, 5], missing=[1, 3]), simple_design(200)
    active, centre = np.delete(np.arange(14), [6, 13]), between_answers(answers, design.masses)
    axes = np.linalg.eigh(centre)[1][:, 12 - directions :]
    rest = np.eye(12) - axes @ axes.T
    noise = np.array(
        [between_answers(answers, weights) - centre for weights in replicate_weights(design, PLAN)]
    )

    values = kernels.simulate_fluctuation(answers, active, design, centre, (axes, axes), PLAN).values

    burt = kernels.burt_table(answers, design.masses)
    np.testing.assert_allclose(
        kernels.association(burt, answers, active, between_answers=True), centre, atol=1e-14
    )
    np.testing.assert_allclose(values[:, 0], np.sum((rest @ noise @ rest) ** 2, axis=(1, 2)))
    np.testing.assert_allclose(values[:, 1], np.linalg.eigvalsh(rest @ noise @ rest)[:, -1])


@pytest.mark.parametrize("sizes", [[3, 2, 4, 5], [5, 4, 2, 3]], ids=["wide", "tall"])
def test_replicates_of_a_crossing_follow_their_definition(sizes):
    answers, design, split = make(200, sizes), simple_design(200), sum(sizes[:2])
    crossing, dense = kernels.Crossing(2, np.arange(split), np.arange(split, 13)), indicators(answers)
    observed, *drawn = (
        residuals(dense[:, :split].T * w @ dense[:, split:13])
        for w in [design.masses, *replicate_weights(design, PLAN)]
    )
    svd = kernels.leading_svd(observed, 2)
    noise = np.array(drawn) - observed
    rest = (np.eye(split) - svd.left @ svd.left.T) @ noise @ (np.eye(13 - split) - svd.right @ svd.right.T)

    projected, along = (
        kernels.simulate_fluctuation(answers, crossing, design, observed, svd[1:], PLAN, along=mode).values
        for mode in (False, True)
    )
    boot = kernels.bootstrap_crosstab(answers, crossing, design, svd, 2, PLAN, deviation="total")

    np.testing.assert_allclose(projected[:, 1], np.linalg.svdvals(rest)[:, 0])
    np.testing.assert_allclose(along, (svd.left.T @ noise @ svd.right).reshape(9, 4))
    np.testing.assert_allclose(boot.eigenvalues, np.linalg.svdvals(drawn)[:, :2] ** 2)
    assert len(boot.rows.means) == split


def test_shuffles_are_uniform_among_those_who_answered():
    answers = kernels.Answers(
        np.array([[0, 0, 1, 2, 2, 3], [0, 1, 1, 0, 0, 1]]), np.array([4, 2]), np.array([3, 2])
    )
    orders = [
        answers._replace(codes=np.array([[*order, 3], answers.codes[1]]))
        for order in itertools.permutations([0, 0, 1, 2, 2])
    ]
    squares, counts = np.unique(
        [np.round(np.sum(between_answers(one, np.ones(6)) ** 2), 9) for one in orders], return_counts=True
    )
    none = np.empty((5, 0))

    drawn = kernels.simulate_fluctuation(
        answers, [0, 1, 2, 4, 5], None, np.zeros((5, 5)), (none, none), kernels.Plan(20_000, 0)
    )

    assert (
        joint_pvalue(
            drawn.values[:, :1].round(9),
            {(key,): count / 120 for key, count in zip(squares, counts, strict=True)},
        )
        > 1e-4
    )


def test_a_crossing_of_many_levels_equals_the_product_of_its_indicators():
    answers, weights = make(500, [2100, 3, 4, 2]), RNG.random(500)
    dense, rows, columns = indicators(answers), np.arange(1, 2102), np.array([2103, 2105, 2108])
    expected = dense[:, rows].T * weights @ dense[:, columns]
    np.testing.assert_allclose(crossed(answers, weights, 2, rows, columns), expected, atol=1e-12)
