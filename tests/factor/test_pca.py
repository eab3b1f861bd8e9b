"""What is particular to PCA: its accuracy, wide data, matrices and chunks."""

import itertools
import tracemalloc
from fractions import Fraction

import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest

import inercia as ia

from .numeric_samples import assert_same_fit, numbers


def exact_determinant_of_covariances(cells):
    rows = np.vectorize(Fraction, otypes=[object])(cells)
    rows -= rows.sum(axis=0) / len(rows)
    matrix, determinant = rows.T @ rows / len(rows), Fraction(1)
    while len(matrix):
        determinant *= matrix[0, 0]
        matrix = matrix[1:, 1:] - np.outer(matrix[1:, 0], matrix[0, 1:]) / matrix[0, 0]
    return float(determinant)


@pytest.mark.parametrize("scale", [True, False])
def test_an_offset_of_1e9_costs_no_accuracy(scale):
    frame = (numbers() * 1024).round() / 1024  # Exact with or without the offset.
    assert_same_fit(ia.PCA(None, scale).fit(frame), ia.PCA(None, scale).fit(frame + 1e9), 1e-12)


@pytest.mark.parametrize(
    "scales", [[1e-8, 1e8, 1, 1e4, 1e-4, 1], [1, 1, 1, 1, 1, 1e8]], ids=["graded", "one"]
)
def test_columns_on_distant_scales_keep_every_digit(scales):
    frame = numbers() * scales
    assert_same_fit(ia.PCA().fit(frame), ia.PCA().fit(numbers()), 1e-12)
    pca = ia.PCA(None, scale=False).fit(frame)
    assert np.prod(pca.eigenvalues_) == pytest.approx(
        exact_determinant_of_covariances(frame.to_numpy()), 1e-12, 0
    )
    scores = pca.rows_.standard_coordinates
    np.testing.assert_allclose(scores.T @ scores / len(frame), np.eye(6), atol=1e-12)
    np.testing.assert_allclose(pca.correlations_, np.corrcoef(frame.T, scores.T)[:6, 6:], atol=1e-12)
    np.testing.assert_allclose(
        ia.PCA(1, False).fit(frame).correlations_, pca.correlations_[["Dim1"]], atol=1e-12
    )


def test_a_nearly_collinear_column_keeps_its_axis():
    frame = numbers(p=3)
    frame["near"] = frame["x0"] + 1e-9 * np.random.default_rng(1).normal(size=60)
    found = np.prod(ia.PCA(None, scale=False).fit(frame).eigenvalues_)
    assert found == pytest.approx(exact_determinant_of_covariances(frame.to_numpy()), 1e-5, 0)


@pytest.mark.parametrize(("offset", "scale"), [(0, True), (0, False), (1e9, True), (1e9, False)])
def test_a_collinear_column_adds_no_axis(offset, scale):
    frame = numbers(p=3)
    assert len(ia.PCA(None, scale).fit(frame.assign(total=frame.sum(axis=1)) + offset).eigenvalues_) == 3


@pytest.mark.parametrize("shape", [(300, 120), (90, 400)], ids=["tall", "wide"])
def test_large_solvers_agree_with_the_svd(shape):
    cells = np.random.default_rng(0).normal(size=shape)
    left, values, _ = np.linalg.svd(cells - cells.mean(axis=0), full_matrices=False)
    scores = ia.PCA(scale=False).fit_transform(cells)
    np.testing.assert_allclose(np.abs(scores), np.abs(left * values)[:, :5], atol=1e-9)


def test_tied_axes_follow_the_labels():
    design = pd.DataFrame(itertools.product([-1, 1], repeat=3), columns=list("abc"))
    for frame in (design, design[list("cab")]):
        np.testing.assert_allclose(
            ia.PCA(2).fit(frame).correlations_.loc[list("abc")], np.eye(3, 2), atol=1e-12
        )


@pytest.mark.parametrize("layout", ["C", "F", "frame", "wide"])
def test_a_fit_takes_little_memory(layout):
    cells = np.random.default_rng(0).normal(size=(10, 20_000) if layout == "wide" else (40_000, 50))
    X = pd.DataFrame(cells) if layout == "frame" else np.asarray(cells, order="F" if layout == "F" else "C")
    ia.PCA(2).fit(X)
    tracemalloc.start()
    ia.PCA(2).fit(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < cells.nbytes * (8 if layout == "wide" else 0.25)


def test_changing_the_data_after_the_fit_spoils_nothing():
    small, large = numbers().to_numpy(copy=True), np.random.default_rng(0).normal(size=(30_000, 40))
    models = [ia.PCA(2).fit(cells) for cells in (small, large)]
    before = models[0].test(19, random_state=0).total.null
    small[:] = 0
    np.testing.assert_array_equal(models[0].test(19, random_state=0).total.null, before)
    for value in (9, np.nan):
        large[123, 4] = value
        with pytest.raises(ValueError, match="changed since the fit"):
            models[1].bootstrap(19)


@pytest.mark.parametrize("scale", [True, False])
def test_a_constant_column_is_named_and_changes_nothing(scale):
    frame = numbers()
    with pytest.warns(ia.InerciaWarning, match="constant.*'flat'"):
        pca = ia.PCA(None, scale).fit(frame.assign(flat=[0.3, 0.1 + 0.2] * 30))
    assert_same_fit(ia.PCA(None, scale).fit(frame), pca)
    assert not pca.correlations_.loc["flat"].any()
    assert pca.test(99, n_axes=2, random_state=0).n_significant == 2


def test_identical_rows_have_no_axes():
    with pytest.warns(ia.InerciaWarning, match="no axes"):
        pca = ia.PCA().fit(np.ones((5, 3)))
    assert (pca.total_inertia_, pca.eigenvalues_.size, pca.test(19).pvalue) == (0, 0, 1)
    assert "nan" not in pca.summary()


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (numbers().mask(lambda frame: frame == frame.iat[7, 0], 1e4), "row 'r7' makes 9.% of axis"),
        (numbers().corr().round(6), "fit_matrix"),
        (np.abs(np.subtract.outer(range(4), range(4))), 'metric="precomputed"'),
    ],
    ids=["outlier", "correlations", "distances"],
)
def test_doubtful_data_get_a_warning(cells, message):
    with pytest.warns(ia.InerciaWarning, match=message):
        ia.PCA(scale=False).fit(cells)


@pytest.mark.parametrize("scale", [True, False])
def test_a_supplementary_copy_lies_on_its_variable_and_all_axes_rebuild_the_data(scale):
    frame = numbers()
    pca = ia.PCA(None, scale, ["copy"]).fit(frame.assign(copy=frame["x2"]), sample_weight=np.arange(60))
    np.testing.assert_allclose(pca.supplementary_columns_.coordinates, pca.columns_.coordinates.loc[["x2"]])
    pd.testing.assert_frame_equal(pca.inverse_transform(pca.rows_.coordinates), frame)


def test_kaisers_rule_looks_past_the_kept_axes():
    frame = numbers(40, 30)
    assert ia.PCA(1).fit(frame).n_kaiser_ == np.sum(np.linalg.eigvalsh(frame.corr()) > 1)


def test_imputation_solves_its_own_equations():
    frame = numbers()
    gaps = np.random.default_rng(2).random(frame.shape) < 0.1
    filled = frame.mask(gaps).fillna(frame.mask(gaps).mean()).to_numpy(copy=True)
    for _ in range(500):
        means, deviations = filled.mean(axis=0), filled.std(axis=0)
        values, vectors = np.linalg.eigh(np.corrcoef(filled.T))
        shrunken = vectors[:, 4:] * (1 - values[:4].mean() / values[4:]) @ vectors[:, 4:].T
        filled[gaps] = (means + (filled - means) / deviations @ shrunken * deviations)[gaps]
    expected = ia.PCA(2).fit(pd.DataFrame(filled, columns=frame.columns))
    assert_same_fit(expected, ia.PCA(2, missing="impute").fit(frame.mask(gaps)), 1e-7)


@pytest.mark.parametrize("scale", [True, False])
def test_a_matrix_gives_the_axes_of_its_rows(scale):
    frame = numbers()
    pca = ia.PCA(scale=scale).fit_matrix(frame.cov(ddof=0), 60)
    assert_same_fit(ia.PCA(scale=scale).fit(frame), pca)
    assert "60 individuals" in pca.summary()
    for call in (pca.bootstrap, pca.cluster, lambda: pca.transform(frame), lambda: pca.describe(frame)):
        with pytest.raises(ValueError, match="matrix"):
            call()


@pytest.mark.parametrize(
    ("pca", "frame", "options", "message"),
    [
        (ia.PCA(), numbers(), {}, "not valid for correlations"),
        (ia.PCA(scale=False), numbers(), {"sample_weight": np.arange(60)}, "weights"),
        (ia.PCA(scale=False), numbers(4), {}, "span only 3"),
    ],
)
def test_lawleys_test_is_refused_where_it_is_not_valid(pca, frame, options, message):
    with pytest.raises(ValueError, match=message):
        pca.fit(frame, **options).equal_eigenvalues_test()


@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize("source", ["iterator", "dask"])
def test_chunks_give_the_same_fit(scale, source):
    frame = (numbers() * [1, 1e6, 1, 1e-3, 1, 1] + 1e3).reset_index(drop=True)
    frame = frame.assign(w=np.arange(60) // 4 * 10.0, f=np.arange(60) % 3)
    parts = (frame[start : start + 4] for start in range(0, 60, 4))
    chunks = parts if source == "iterator" else dd.from_pandas(frame, npartitions=7)
    whole, pca = (ia.PCA(None, scale).fit(X, sample_weight="w", frequency="f") for X in (frame, chunks))
    np.testing.assert_allclose(pca.eigenvalues_, whole.eigenvalues_, rtol=1e-9)
    np.testing.assert_allclose(pca.transform(frame), whole.rows_.coordinates, rtol=1e-6, atol=1e-9)
    assert pca.summary().splitlines()[0] == whole.summary().splitlines()[0]
    with pytest.raises(ValueError, match="fitted from chunks"):
        pca.test()


def test_chunks_name_a_bad_cell_and_an_option_that_needs_rows():
    frame = numbers()
    with pytest.raises(ValueError, match=r"chunk 2.*'r40', column 'x1' is missing"):
        ia.PCA().fit([frame[:30], frame.mask(frame == frame.at["r40", "x1"])[30:]])
    with pytest.raises(ValueError, match="supplementary needs"):
        ia.PCA(supplementary=["x0"]).fit([frame])
    with pytest.raises(ValueError, match="one table"):
        ia.FAMD().fit([frame])
