import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import GridSearchCV, LeaveOneOut, PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from statsmodels.datasets import longley

import inercia as ia
from inercia import kernels
from inercia.kernels._component_regression import ComponentModel, bootstrap_coefficients
from study import pls_coverage as study

both = pytest.mark.parametrize("method", [ia.PLS, ia.PCR])
shapes = pytest.mark.parametrize(
    "shape", [(130, 6, 1), (40, 7, 3), (14, 90, 2)], ids=["tall", "several", "wide"]
)


def sample(rows, predictors, responses, seed=0):
    rng = np.random.default_rng(seed)
    hidden = rng.normal(size=(rows, 3)) * [3, 2, 1]
    X = (hidden @ rng.normal(size=(3, predictors)) + rng.normal(size=(rows, predictors)) + 5) * rng.uniform(
        1, 9, predictors
    )
    return X, hidden @ rng.normal(size=(3, responses)) + rng.normal(size=(rows, responses)) + 2


def peer(method, count, scale=True):
    steps = [PCA(count, svd_solver="full"), LinearRegression()]
    steps = [PLSRegression(count, scale=False, tol=1e-28, max_iter=5000)] if method is ia.PLS else steps
    return make_pipeline(StandardScaler(with_std=scale), *steps)


@both
@pytest.mark.parametrize("shape", [(9000, 6, 1), (40, 7, 3), (14, 90, 2)], ids=["tall", "several", "wide"])
@pytest.mark.parametrize("scale", [True, False])
def test_predictions_are_those_of_scikit_learn(method, shape, scale):
    (X, y), new = sample(*shape), sample(*shape, seed=1)[0]
    model = method(4, scale=scale).fit(X, y)
    for count in (2, 4):
        expected = peer(method, count, scale).fit(X, y).predict(new).reshape(y.shape)
        np.testing.assert_allclose(model.predict(new, count), expected, atol=1e-9)
    np.testing.assert_allclose(new @ model.coef_.T + model.intercept_, expected, atol=1e-9)
    np.testing.assert_allclose(model.transform(X), model.scores_, atol=1e-10)
    assert model.r_squared_["Dim4"].mean() == pytest.approx(model.score(X, y))
    correlations = np.corrcoef(np.hstack([model.scores_, X, y]).T)[4:, :4]
    np.testing.assert_allclose(model.correlations_, correlations, atol=1e-10)


@both
@shapes
@pytest.mark.parametrize("folds", ["loo", 3, 20])
def test_cross_validation_equals_fitting_again(method, shape, folds):
    X, y = sample(*shape)
    labels = np.arange(len(X)) % (len(X) if folds == "loo" else folds)
    found = method(3).fit(X, y).cross_validate("loo" if folds == "loo" else labels)
    for count in (0, 2):
        errors = [
            method(3).fit(X[labels != k], y[labels != k]).predict(X[labels == k], count) - y[labels == k]
            for k in set(labels)
        ]
        np.testing.assert_allclose(found.rmse.loc[count], np.sqrt(np.mean(np.vstack(errors) ** 2, 0)), 1e-9)


@both
def test_cross_validation_matches_scikit_learn(method):
    X, y = sample(30, 5, 2)
    for folds, split in (("loo", LeaveOneOut()), (np.arange(30) // 8, PredefinedSplit(np.arange(30) // 8))):
        errors = cross_val_predict(peer(method, 2), X, y, cv=split) - y
        found = method(2).fit(X, y).cross_validate(folds).rmse.loc[2]
        np.testing.assert_allclose(found, np.sqrt(np.mean(errors**2, 0)), 1e-9)


@both
@pytest.mark.filterwarnings("ignore:The predictor 0 is constant")
def test_a_column_that_one_row_makes_is_constant_without_it(method):
    X, y = sample(120, 4, 1)
    X[:, 0], X[7, 0], X[50, 1] = 0.1, 3, 1e7
    errors = [method(2).fit(np.delete(X, i, 0), np.delete(y, i)).predict(X[[i]]) - y[i] for i in range(120)]
    found = method(2).fit(X, y).cross_validate().rmse.loc[2].item()
    assert found == pytest.approx(np.sqrt(np.mean(np.square(errors))), rel=1e-9)


@both
@pytest.mark.parametrize("scale", [True, False])
def test_all_components_keep_the_digits_of_least_squares(method, scale):
    data = longley.load_pandas()
    rows = [[Fraction(1), *map(Fraction, row)] for row in np.column_stack([data.exog, data.endog])]
    system = (np.array(rows).T @ np.array(rows))[:-1]
    for k in range(7):
        system[k] /= system[k, k]
        others = np.arange(7) != k
        system[others] -= np.outer(system[others, k], system[k])
    found = method(6, scale=scale).fit(data.exog, data.endog).coefficients_.iloc[:, 0]
    np.testing.assert_allclose(found, system[:, -1].astype(float), rtol=1e-11)


@both
@pytest.mark.parametrize("count", [60, 4000])
def test_digits_survive_a_condition_number_of_1e8(method, count):
    powers = np.linspace(0, 1, count)[:, None] ** np.arange(1, 12)
    y = np.exp(4 * powers[:, 0]) + powers.sum(axis=1)
    expected = np.linalg.lstsq(np.column_stack([powers, np.ones(count)]), y)[0][:-1]
    np.testing.assert_allclose(method(11).fit(powers, y).coef_, expected, rtol=1e-5)


@both
@pytest.mark.parametrize(("count", "offset"), [(30, 0), (30, 1e6), (9000, 1e6)])
def test_collinear_predictors_are_named_and_give_the_shortest_solution(method, count, offset):
    X, y = sample(count, 3, 1)
    X = np.column_stack([X, X[:, 0] + X[:, 1]]) + offset
    with pytest.warns(ia.InerciaWarning, match="Only 3 of the 4 components.*collinear"):
        model = method(4, scale=False).fit(X, y)
    expected = np.linalg.pinv(X - X.mean(axis=0), 1e-8) @ (y - y.mean())
    np.testing.assert_allclose(model.coef_.T, expected, atol=1e-8)


@both
def test_a_line_has_its_slope_and_intercept(method):
    model = method().fit([[0], [10], [20]], [1, 3, 5])
    assert (*model.coef_, model.intercept_) == pytest.approx((0.2, 1))
    assert model.predict([[5]]) == pytest.approx([2])


@both
@pytest.mark.parametrize("n", [30, 6000])
def test_constants_harm_nothing(method, n):
    X, y = sample(n, 5, 2)
    with pytest.warns(ia.InerciaWarning, match="(predictor 5|response 'y2') is constant"):
        model = method(3).fit(
            np.column_stack([X, np.resize([0.3, 0.1 + 0.2], n)]), np.column_stack([y, np.full(n, 0.7)])
        )
    plain, predicted = method(3).fit(X, y), model.predict(np.column_stack([X, np.arange(n)]))
    assert (predicted[:, 2] == 0.7).all()
    np.testing.assert_allclose(predicted[:, :2], plain.predict(X), atol=1e-11)
    np.testing.assert_allclose(model.scores_, plain.scores_, atol=1e-11)
    errors = [each.cross_validate(np.arange(n) % 3).rmse for each in (model, plain)]
    np.testing.assert_allclose(errors[0].iloc[:, :2], errors[1])
    assert "nan" not in model.summary().lower()


@both
def test_with_nothing_to_use_the_mean_is_predicted(method):
    with pytest.warns(ia.InerciaWarning, match="constant"):
        model = method().fit(np.ones((3, 2)), [1, 2, 6])
    assert model.predict([[4, 5]]) == pytest.approx([3])
    assert "no component" in model.summary()
    with pytest.raises(ValueError, match="no component"):
        model.cross_validate()


@both
@shapes
def test_order_repetition_and_the_scale_of_weights_change_nothing(method, shape):
    (X, y), rng = map(pd.DataFrame, sample(*shape)), np.random.default_rng(1)
    counts, weights = rng.integers(0, 6, len(X)), rng.uniform(1, 2, len(X))
    rows, y = rng.permutation(np.repeat(np.arange(len(X)), counts)), y.round()
    one = method(3).fit(X.mask(pd.Series(counts == 0), axis=0), y, weights, counts)
    other = method(3).fit(X.iloc[rows, ::-1], y.iloc[rows], 1000 * weights[rows])
    for result in (
        lambda model: model.coefficients_,
        lambda model: model.x_loadings_,
        lambda model: model.cross_validate().rmse,
        lambda model: model.cross_validate(4, random_state=0).rmse,
        lambda model: model.bootstrap(39, random_state=0).intervals,
    ):
        pd.testing.assert_frame_equal(result(one), result(other), check_like=True, rtol=1e-7)


@both
@pytest.mark.parametrize("factor", [1e-80, 1e80])
def test_units_change_nothing(method, factor):
    X, y = sample(30, 5, 2)
    for scale in (True, False):
        found = method(3, scale=scale).fit(X * factor, y * factor).coef_
        np.testing.assert_allclose(found, method(3, scale=scale).fit(X, y).coef_, rtol=1e-9)


@both
@shapes
def test_a_replicate_is_a_fit_under_its_weights(method, shape):
    (X, y), count = sample(*shape), shape[0]
    design = kernels.SurveyDesign(np.ones(count), np.arange(count), np.ones(count, int), np.array([count]))
    plan, cells = kernels.Plan(5, seed=3), np.column_stack([np.ones(count), X, y])
    model = ComponentModel(np.zeros(sum(shape[1:])), shape[1], True, 3, method is ia.PCR)
    shares = kernels.bootstrap_moments(np.eye(count), design, plan).means
    for values, weights in zip(bootstrap_coefficients(cells, model, design, plan), shares, strict=True):
        np.testing.assert_allclose(
            values, method(3).fit(X, y, weights).coefficients_.T.to_numpy().ravel(), atol=1e-9
        )


@both
def test_threads_change_no_bit_and_a_seed_repeats(method):
    model = method(3).fit(*sample(90, 60, 1))
    for run in (
        lambda jobs: model.bootstrap(99, random_state=1, n_jobs=jobs).replicates,
        lambda jobs: model.cross_validate(n_jobs=jobs).rmse,
    ):
        pd.testing.assert_frame_equal(run(1), run(3), check_exact=True)
    first = model.cross_validate(5)
    assert first.rmse.equals(model.cross_validate(5, random_state=first.seed).rmse)
    np.testing.assert_allclose(model.cross_validate(90).rmse, model.cross_validate().rmse)


@pytest.mark.parametrize("case", list(study.cases())[:2], ids=str)
def test_intervals_cover(case):
    assert 0.9 <= study.coverage(case, 60)[0].mean() <= 0.99


@both
def test_frames_categories_and_named_responses(method):
    X, y = sample(40, 3, 2)
    data = pd.DataFrame(np.hstack([X, y]), columns=[*"abc", "u", "v"]).assign(site=list("pqrs") * 10)
    model = pickle.loads(pickle.dumps(method(3).fit(pl.from_pandas(data), ["u", "v"])))
    coded = pd.get_dummies(data.drop(columns=["u", "v"]), drop_first=True, prefix_sep=":")
    pd.testing.assert_frame_equal(
        model.coefficients_, method(3).fit(coded, data[["u", "v"]][::-1]).coefficients_
    )
    np.testing.assert_allclose(model.predict(data.iloc[:1, ::-1]), model.predict(data)[:1])
    assert model.score(data, ["v", "u"]) == pytest.approx(model.r_squared_["Dim3"].mean())
    assert method().fit(data, "u").predict(data).shape == (40,)
    with pytest.raises(ValueError, match="'site' has the level 'z'"):
        model.predict(data.assign(site="z"))


def test_a_row_without_weight_whose_level_no_other_has_gets_no_score():
    X, y = sample(12, 2, 1)
    data = pd.DataFrame(np.hstack([X, y])).assign(site=["z", None, *"pq" * 5])
    model = ia.PLS(None).fit(data, 2, frequency=[0, 0, 0, 0, *[1] * 8])
    assert model.scores_[:2].isna().all(axis=None)
    pd.testing.assert_frame_equal(model.scores_[2:], model.transform(data[2:]))
    assert model.n_components_ == 3
    with pytest.raises(ValueError, match="More than one column of the model is labelled 'site:q'"):
        model.fit(data[2:].rename(columns={0: "site:q"}), 2)


def test_the_fit_keeps_no_view_of_the_input():
    X, y = sample(30, 4, 1)
    model = ia.PLS().fit(X, y)
    expected = model.cross_validate().rmse
    X[:], y[:] = 0, 0
    assert model.cross_validate().rmse.equals(expected)


def test_large_data_that_have_changed_are_refused():
    X, y = sample(120_000, 9, 1)
    model = ia.PLS().fit(X, y)
    X[5, 5] += 1
    with pytest.raises(ValueError, match="changed since the fit"):
        model.cross_validate(2)


def test_bad_input_is_named():
    X, y = map(pd.DataFrame, sample(30, 4, 1))
    model = ia.PLS().fit(X, y)
    for call, message in (
        (lambda: model.fit(X.mask(X.eq(X.loc[3, 2])), y), "row 3, column 2 is missing"),
        (lambda: model.fit(X, y[0].rename("u").mask(y.index == 5, np.inf)), "row 5, column 'u' is infinite"),
        (lambda: model.fit(X, pd.Series(["a", "b"] * 15)), "must be numbers"),
        (lambda: model.cross_validate(31), "at most 30"),
        (lambda: model.cross_validate("all"), "folds must be"),
        (lambda: model.cross_validate([1] * 30), "one fold"),
        (lambda: model.cross_validate([1, 2]), "each of the 30"),
        (lambda: model.predict(X, 3), "at most 2"),
        (lambda: ia.PCR(0).fit(X, y), "n_components"),
    ):
        with pytest.raises(ValueError, match=message):
            call()


def test_drawn_points_equal_tabulated_ones():
    model = ia.PLS(3).fit(*sample(40, 6, 1))
    errors = model.cross_validate()
    np.testing.assert_array_equal(errors.plot().lines[0].get_ydata(), errors.rmse.iloc[:, 0])
    drawn = np.vstack([dots.get_offsets() for dots in model.plot((2, 3)).collections[:2]])
    np.testing.assert_array_equal(drawn, model.correlations_[["Dim2", "Dim3"]])
    assert ia.PCR(1).fit(*sample(40, 6, 2)).plot().get_xlabel() == "Correlation with Dim1"


def test_a_grid_search_agrees_with_cross_validate():
    (X, y), labels = sample(60, 12, 1), np.arange(60) % 5
    grid, split = {"n_components": range(1, 7)}, PredefinedSplit(labels)
    search = GridSearchCV(ia.PLS(), grid, cv=split, scoring="neg_mean_squared_error").fit(X, y)
    assert search.best_params_["n_components"] == ia.PLS(6).fit(X, y).cross_validate(labels).best
