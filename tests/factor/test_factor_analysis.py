import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, ortho_group
from sklearn.decomposition import FactorAnalysis
from sklearn.model_selection import GridSearchCV
from statsmodels.multivariate.factor_rotation import rotate_factors

import inercia as ia
from inercia.factor.latent._common_factors import rotate
from inercia.kernels._latent import EXTRACTIONS, ROTATIONS, Rotation, extract_factors
from inercia.kernels._latent import rotate_factors as rotate_from

PUPILS = pd.read_csv(Path(__file__).parents[1] / "reference" / "data" / "holzinger.csv", index_col=0)


def simulated(n, size, factors, seed=0):
    rng = np.random.default_rng(seed)
    return rng.normal(size=(n, factors)) @ rng.normal(size=(factors, size)) + rng.normal(size=(n, size))


def test_maximum_likelihood_agrees_with_scikit_learn():
    data = simulated(400, 20, 4)
    peer = FactorAnalysis(4, tol=1e-11, max_iter=10**4, svd_method="lapack").fit(data)
    model = ia.FactorAnalysis(4).fit(data)
    np.testing.assert_allclose(model.uniquenesses_, peer.noise_variance_ / data.var(axis=0), atol=1e-6)
    assert model.score(data[:50]) == pytest.approx(
        multivariate_normal(peer.mean_, peer.get_covariance()).logpdf(data[:50]).mean(), rel=1e-6
    )


def test_principal_components_are_those_of_the_correlations_and_have_exact_scores():
    values, vectors = np.linalg.eigh(PUPILS.corr())
    model = ia.FactorAnalysis(3, "principal_components", "promax").fit(PUPILS)
    np.testing.assert_allclose(
        model.unrotated_loadings_.abs(), np.abs(vectors * values**0.5)[:, :5:-1], atol=1e-10
    )
    np.testing.assert_allclose(model.transform(PUPILS).cov(ddof=0), model.factor_correlations_, atol=1e-10)
    assert model.chi_square_ is None


@pytest.mark.parametrize(
    ("rotation", "name"), [("quartimax", "quartimax"), ("varimax", "varimax"), ("oblimin", "quartimin")]
)
def test_rotations_without_normalization_agree_with_statsmodels(rotation, name):
    model = ia.FactorAnalysis(3, rotation=rotation, normalize=False).fit(PUPILS)
    peer, _ = rotate_factors(model.unrotated_loadings_.to_numpy(), name)
    np.testing.assert_allclose(np.sort(model.loadings_.abs()), np.sort(np.abs(peer)), atol=1e-4)


@pytest.mark.parametrize("rotation", ROTATIONS)
@pytest.mark.parametrize("method", EXTRACTIONS)
def test_no_rotation_changes_the_fit_and_order_changes_nothing(method, rotation):
    model = ia.FactorAnalysis(3, method, rotation).fit(PUPILS)
    common = model.loadings_ @ model.factor_correlations_ @ model.loadings_.T
    np.testing.assert_allclose(common + model.residual_correlations_, PUPILS.corr(), atol=1e-10)
    np.testing.assert_allclose(model.communalities_ + model.uniquenesses_, 1, atol=1e-7)
    assert model.explained_variance_.sum() == pytest.approx(model.eigenvalues_.sum())
    assert (rotation in ("promax", "oblimin")) != np.array_equal(model.factor_correlations_, np.eye(3))
    other = ia.FactorAnalysis(3, method, rotation).fit(PUPILS.iloc[::-1, ::-1] * 10.0 ** np.arange(-8, 10, 2))
    np.testing.assert_allclose(other.loadings_.iloc[::-1], model.loadings_, atol=1e-6)


@pytest.mark.parametrize("name", ["varimax", "oblimin"])
def test_a_rotation_passes_by_local_optima(name):
    rotation, rng, trapped = Rotation(name, False), np.random.default_rng(1), 0
    for _ in range(10):
        loadings = rng.normal(size=(20, 8))
        minima = rotate_from(rotation, ortho_group.rvs(8, 50, random_state=rng) @ loadings.T).minima
        squares = rotate(loadings, rotation)[0] ** 2
        rows, columns = (np.sum(squares.sum(axis=axis) ** 2) - np.sum(squares**2) for axis in (1, 0))
        assert (0.95 * rows + 0.05 * columns if name == "varimax" else rows) < minima.min() + 1e-8
        trapped += minima[0] > minima.min() + 1e-3
    assert trapped


@pytest.mark.filterwarnings("ignore:Heywood")
def test_an_extraction_passes_by_local_optima():
    rng, trapped = np.random.default_rng(0), 0
    for seed in range(10):
        solution = ia.FactorAnalysis(4).fit(simulated(60, 10, 2, seed))._fitted
        starts = rng.uniform(0.1, 0.9, (12, 10))
        minima = extract_factors(solution.sample.correlations, solution.extracted.extraction, starts).minima
        assert solution.extracted.discrepancy < minima.min() + 1e-8
        trapped += minima[0] > minima.min() + 1e-3
    assert trapped


def test_a_start_at_the_worst_rotation_is_left():
    worst = np.kron([[0.5, 0.5], [0.5, -0.5]], np.ones((3, 1)))
    found = rotate_from(Rotation("varimax", True), worst.T[None]).values[0, :12]
    np.testing.assert_allclose(np.sort(np.abs(found)), [0] * 6 + [0.5**0.5] * 6, atol=1e-12)


def test_scores_have_their_defining_properties():
    regression, bartlett = (
        ia.FactorAnalysis(3, rotation="oblimin", scores=kind).fit(PUPILS)
        for kind in ("regression", "bartlett")
    )
    standardized = (PUPILS - PUPILS.mean()) / PUPILS.std(ddof=0)
    np.testing.assert_allclose(
        standardized.T @ regression.transform(PUPILS) / 301, regression.structure_, atol=1e-10
    )
    np.testing.assert_allclose(bartlett.score_coefficients_.T @ bartlett.loadings_, np.eye(3), atol=1e-10)


def test_a_matrix_gives_what_its_rows_give():
    rows, matrix = ia.FactorAnalysis(3).fit(PUPILS), ia.FactorAnalysis(3).fit_matrix(PUPILS.corr(), 301)
    assert matrix.summary() == rows.summary()
    with pytest.raises(ValueError, match="holds no means"):
        matrix.transform(PUPILS)


@pytest.mark.parametrize("method", ["ml", "principal_axis"])
def test_a_heywood_case_is_named_and_a_small_true_uniqueness_is_not_one(method):
    matrix = pd.DataFrame([[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]], columns=list("abc"))
    with pytest.warns(ia.InerciaWarning, match="Heywood case: .* of 'a', whose"):
        assert list(ia.FactorAnalysis(1, method).fit_matrix(matrix, 100).heywood_) == ["a"]
    uniquenesses = np.array([1e-4, 2e-4, 3e-4, 0.5])
    matrix = np.sqrt(np.outer(1 - uniquenesses, 1 - uniquenesses)) + np.diag(uniquenesses)
    found = ia.FactorAnalysis(1, method).fit_matrix(matrix, 100).uniquenesses_
    np.testing.assert_allclose(found, uniquenesses, rtol=1e-3)


@pytest.mark.parametrize(
    ("options", "data", "message"),
    [
        ({"n_components": 6}, PUPILS, "too many common factors for 9 variables.* at most 5"),
        ({"n_components": 10, "method": "principal_components"}, PUPILS, "at most 9"),
        ({"max_iter": 1}, PUPILS, "did not converge in 1 steps"),
        ({"rotation": "geomin"}, PUPILS, "rotation='geomin' is not known"),
        ({}, PUPILS.assign(total=PUPILS.x1 + PUPILS.x4), "'x1', 'x4', 'total' are collinear"),
        ({}, PUPILS.assign(same=0.1), "'same' is constant"),
        ({}, PUPILS.assign(name="a"), "'name' holds"),
        ({}, PUPILS.mask(PUPILS == 7.75), "row 1, column 'x2' is missing"),
        ({}, PUPILS.corr(), "Use fit_matrix"),
    ],
)
def test_bad_input_is_named(options, data, message):
    with pytest.raises(ValueError, match=message):
        ia.FactorAnalysis(**options).fit(data)


@pytest.mark.parametrize("method", ["ml", "principal_axis"])
@pytest.mark.parametrize("matrix", [np.eye(6), 0.5 + 0.5 * np.eye(6)], ids=["none", "one"])
def test_more_factors_than_the_correlations_hold_are_refused(method, matrix):
    with pytest.raises(ValueError, match="many different loadings fit them equally well"):
        ia.FactorAnalysis(2, method).fit_matrix(matrix, 100)


def test_an_impossible_matrix_is_refused():
    matrix = PUPILS.corr()
    matrix.loc["x4", "x5"] = matrix.loc["x5", "x4"] = -0.73
    with pytest.raises(ValueError, match=r"not positive definite.*'x4', 'x5', 'x6'"):
        ia.FactorAnalysis().fit_matrix(matrix, 301)


@pytest.mark.filterwarnings("ignore:.*(Heywood|change too much)")
@pytest.mark.parametrize("method", ["principal_axis", "principal_components"])
def test_methods_without_a_likelihood_take_more_variables_than_rows(method):
    with pytest.warns(ia.InerciaWarning, match="only 20 rows for 30 variables"):
        model = ia.FactorAnalysis(2, method).fit(simulated(20, 30, 2))
    assert "nan" not in model.summary().lower()
    assert model.bootstrap(99, random_state=0).n_failed == 0


def test_cross_validation_finds_the_number_of_factors():
    search = GridSearchCV(ia.FactorAnalysis(), {"n_components": [1, 2, 3]}, cv=3)
    assert search.fit(simulated(300, 12, 3)).best_params_ == {"n_components": 3}


def test_the_plot_and_the_exports_hold_the_results():
    model = ia.FactorAnalysis(3, "principal_components", "promax").fit(PUPILS)
    boot = model.bootstrap(199, random_state=1)
    ax = model.plot(regions=boot)
    names = [label.get_text() for label in ax.get_yticklabels()]
    lines, points = ax.collections[2:4]
    np.testing.assert_allclose(points.get_offsets()[:, 0], model.loadings_.loc[names, "Dim2"])
    limits = boot.intervals.loc[[f"Dim2=~{name}" for name in names], ["lower", "upper"]]
    np.testing.assert_allclose(np.array(lines.get_segments())[:, :, 0], limits)
    for result in (model, boot, model.test(19, random_state=0)):
        assert json.loads(result.to_json()).keys() >= result.tables().keys()
    with pytest.raises(ValueError, match="bootstrap of this fit"):
        ia.FactorAnalysis(3).fit(PUPILS).plot(regions=boot)
