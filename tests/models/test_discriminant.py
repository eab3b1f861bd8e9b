import pickle
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline

import inercia as ia
from inercia import DiscriminantAnalysis

METHODS = ["linear", "quadratic"]
quiet = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


def grouped(sizes=(12, 20, 16), variables=4, seed=0):
    rng = np.random.default_rng(seed)
    codes = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    cells = rng.normal(size=(len(codes), variables)) + rng.normal(size=(len(sizes), variables))[codes]
    cells = cells @ (np.eye(variables) + 0.3)
    rows = [f"r{i}" for i in range(len(codes))]
    return pd.DataFrame(cells, rows).add_prefix("x"), pd.Series([f"g{code}" for code in codes], rows)


def within(X, y):
    return X - X.groupby(y).transform("mean")


@pytest.mark.parametrize(("sizes", "variables"), [((12, 20, 16), 4), ((9, 30), 1), (8 * (7,), 2)])
def test_scores_are_white_within_groups_and_agree_with_scikit_learn(sizes, variables):
    X, y = grouped(sizes, variables)
    model = DiscriminantAnalysis().fit(X, y)
    scores, freedom = model.transform(X), len(X) - len(sizes)
    inside = within(scores, y)

    np.testing.assert_allclose(inside.T @ inside / freedom, np.eye(scores.shape[1]), atol=1e-12)
    np.testing.assert_allclose((scores**2).sum() / freedom - 1, model.eigenvalues_)
    np.testing.assert_allclose(model.rows_.coordinates, (X - X.mean()) @ model.coefficients_)
    np.testing.assert_allclose(model.groups_.coordinates, scores.groupby(y).mean())
    correlations = np.corrcoef(within(X, y).T, inside.T)[:variables, variables:]
    np.testing.assert_allclose(model.structure_coefficients_, correlations)
    deviations = np.sqrt((within(X, y) ** 2).sum() / freedom)
    np.testing.assert_allclose(model.standardized_coefficients_, model.coefficients_.mul(deviations, axis=0))
    peer = LinearDiscriminantAnalysis(solver="eigen").fit(X, y)
    np.testing.assert_allclose(model.explained_inertia_, peer.explained_variance_ratio_)
    for cloud in (model.rows_, model.groups_, model.columns_):
        np.testing.assert_allclose(cloud.contributions.sum(), 1)


@pytest.mark.parametrize("method", METHODS)
def test_posteriors_and_distances_follow_from_normal_densities(method):
    X, y = grouped()
    priors = {"g2": 5, "g0": 1, "g1": 2}
    model = DiscriminantAnalysis(1, priors, method).fit(X, y)
    pooled = within(X, y).T @ within(X, y) / 45
    laws = {g: (part.mean(), pooled if method == "linear" else part.cov()) for g, part in X.groupby(y)}

    joint = np.transpose([priors[g] * stats.multivariate_normal(*law).pdf(X) for g, law in laws.items()])
    distances = [cdist(X, [mean], "mahalanobis", VI=np.linalg.inv(cov))[:, 0] for mean, cov in laws.values()]

    np.testing.assert_allclose(model.predict_proba(X[X.columns[::-1]]), joint / joint.sum(axis=1)[:, None])
    np.testing.assert_allclose(model.mahalanobis(X), np.square(distances).T)
    pd.testing.assert_frame_equal(model.confusion(X, y).counts, model.confusion().counts)


def test_the_cut_point_and_the_classification_functions_are_the_rule():
    X, y = grouped((30, 70), 2, seed=3)
    model = DiscriminantAnalysis(priors=[0.9, 0.1]).fit(X, y)
    function, functions = model.fisher_function(), model.classification_functions()

    odds = (X @ function.coefficients - function.cut_point) * np.sqrt(model.mahalanobis().iloc[0, 1])
    np.testing.assert_allclose(odds, model.decision_function(X))
    np.testing.assert_allclose(odds, X.assign(constant=1) @ (functions["g1"] - functions["g0"]))


@quiet
@pytest.mark.parametrize("case", ["linear", "quadratic", "group of one", "lone indicator"])
def test_leave_one_out_equals_refitting(case):
    X, y = grouped((7, 9, 1) if case == "group of one" else (7, 9, 8), 3)
    X = X.assign(lone=np.arange(len(X)) == 4) if case == "lone indicator" else X
    method = "quadratic" if case == "quadratic" else "linear"
    model = DiscriminantAnalysis(method=method).fit(X, y)

    for row, ours in model.leave_one_out().posteriors.iterrows():
        priors = model.priors_[y.drop(row).unique()].to_dict()
        refit = DiscriminantAnalysis(priors=priors, method=method).fit(X.drop(row), y.drop(row))
        np.testing.assert_allclose(ours[refit.classes_], refit.predict_proba(X.loc[[row]])[0], atol=1e-11)


def test_variables_are_tested_as_by_analysis_of_variance_and_of_covariance():
    X, y = grouped()
    tests = DiscriminantAnalysis().fit(X, y).variable_tests_

    for name, column in X.items():
        alone = stats.f_oneway(*(part for _, part in column.groupby(y)))
        others = X.drop(columns=name)
        designs = others.assign(one=1), others.join(pd.get_dummies(y, dtype=float))
        without, given = (np.linalg.lstsq(design, column)[1][0] for design in designs)
        f = (without - given) / 2 / (given / 42)
        expected = *alone, f, stats.f.sf(f, 2, 42), given / (within(X, y)[name] ** 2).sum()
        np.testing.assert_allclose(
            tests.loc[name, ["f", "pvalue", "partial_f", "partial_pvalue", "tolerance"]], expected
        )


@pytest.mark.parametrize("variables", [3, 14], ids=["by moments", "by pairs"])
def test_mardias_measures_are_those_of_their_definition(variables):
    X, y = grouped((20, 25), variables)
    model = DiscriminantAnalysis().fit(X, y)
    parts = [within(X, y), *(part for _, part in within(X, y).groupby(y))]

    for part, (_, found) in zip(
        parts, pd.concat([model.mardia(), model.mardia(True)]).iterrows(), strict=True
    ):
        products = part.to_numpy() @ np.linalg.solve(part.T @ part / len(part), part.T)
        expected = np.mean(products**3), np.mean(products.diagonal() ** 2)
        np.testing.assert_allclose(found[["skewness", "kurtosis"]], expected)


def test_mardias_statistics_have_their_stated_means_in_normal_groups():
    samples, y = np.random.default_rng(0).normal(size=(300, 46, 3)), np.repeat([0, 1, 2], [6, 10, 30])

    found = pd.concat(DiscriminantAnalysis().fit(X, y).mardia() for X in samples)

    # Three standard errors of a mean of 300.
    assert found["chi_square"].mean() == pytest.approx(10, abs=0.9)
    assert found["z"].mean() == pytest.approx(0, abs=0.18)
    assert found["z"].std() == pytest.approx(1, abs=0.18)


@pytest.mark.parametrize("method", METHODS)
def test_frequencies_equal_repeated_rows(method):
    X, y = grouped()
    counts = np.random.default_rng(1).integers(4, size=len(X)) * (y != "g0")
    rows = np.repeat(np.arange(len(X)), counts)

    ours = DiscriminantAnalysis(method=method).fit(X.assign(n=counts, kind=y), "kind", frequency="n")
    repeated = DiscriminantAnalysis(method=method).fit(X.iloc[rows], y.iloc[rows])

    for title, table in repeated.tables().items():
        if title != "Individuals":
            pd.testing.assert_frame_equal(ours.tables()[title], table, rtol=1e-9)
    pd.testing.assert_frame_equal(ours.mardia(True), repeated.mardia(True), rtol=1e-9)
    np.testing.assert_allclose(
        ours.leave_one_out().posteriors.iloc[rows], repeated.leave_one_out().posteriors
    )


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("change", ["offset", "scales", "nearly collinear"])
def test_hard_data_keep_their_digits(method, change):
    X, y = grouped()
    X = np.round(X * 1024) / 1024  # Each change is then exact.
    hard = {
        "offset": X + 2**30,
        "scales": X * [2**-27, 1, 2**27, 1],
        "nearly collinear": X.assign(x3=X["x0"] + X["x3"] * 2**-23),
    }[change]

    easy, model = (DiscriminantAnalysis(method=method).fit(data, y) for data in (X, hard))

    # Means near 1e9 are rounded to 1e-7. A cross-product of the nearly collinear data would be 1% off.
    tolerance = 1e-12 if change == "scales" else 2e-6
    np.testing.assert_allclose(model.eigenvalues_, easy.eigenvalues_, rtol=tolerance)
    np.testing.assert_allclose(model.predict_proba(hard), easy.predict_proba(X), atol=tolerance)


@pytest.mark.parametrize("offset", [0, 1e9])
@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (lambda X: 0.1, "'extra' is constant"),
        (lambda X: X["x0"] - 0.3 * X["x2"], "'extra' is a linear combination of 'x0', 'x2'"),
    ],
)
def test_a_variable_that_adds_nothing_is_named_and_set_aside(extra, message, offset):
    X, y = grouped()
    wider = X.assign(extra=extra)[["x0", "x1", "x2", "extra", "x3"]] + offset

    with pytest.warns(ia.InerciaWarning, match=message):
        model = DiscriminantAnalysis().fit(wider, y)

    plain = DiscriminantAnalysis().fit(X + offset, y)
    np.testing.assert_allclose(
        model.predict_proba(wider.to_numpy()), plain.predict_proba(X + offset), atol=1e-6
    )
    pd.testing.assert_frame_equal(model.manova_, plain.manova_)


@pytest.mark.parametrize(
    ("spoil", "options", "message"),
    [
        (lambda X, y: (X.assign(leak=y.factorize()[0]), y), {}, "'leak' is constant, but not between"),
        (lambda X, y: (X[:6], y[:6]), {}, "allow at most . variables, not 4"),
        (lambda X, y: (X * 0, y), {}, "Every variable is constant"),
        (lambda X, y: (X.assign(town="a"), y), {}, "'town'.*MCA"),
        (lambda X, y: (X.mask(X.eq(X.iloc[3, 1])), y), {}, "row 'r3', column 'x1' is missing"),
        (lambda X, y: (X, y.mask(y.index == "r5")), {}, "row 'r5' is missing"),
        (lambda X, y: (X, X.index), {}, "another group in every row"),
        (lambda X, y: (X, X["x0"]), {}, "continuous"),
        (lambda X, y: (X, "x9"), {}, "'x9'"),
        (lambda X, y: (X, y.to_numpy()[1:]), {}, "47 entries for 48 rows"),
        (lambda X, y: (X, y), {"priors": {"g0": 1, "g1": 1, "G2": 1}}, "Did you mean 'g2'"),
        (lambda X, y: (X, y), {"priors": [1, 0, 1]}, "0 for the group 'g1'"),
        (lambda X, y: (X, y.mask(y.index == "r5", "z")), {"method": "quadratic"}, "group 'z' has 1 "),
        (
            lambda X, y: (X.assign(a=X["x0"] ** 2 * (y != "g1")), y),
            {"method": "quadratic"},
            "'g1', 'a' is constant",
        ),
    ],
)
def test_bad_input_is_named(spoil, options, message):
    with pytest.raises(ValueError, match=message):
        DiscriminantAnalysis(**options).fit(*spoil(*grouped()))


def test_a_group_of_one_is_named_and_summarised():
    with pytest.warns(ia.InerciaWarning, match="'g2' has one individual"):
        model = DiscriminantAnalysis().fit(*grouped((9, 9, 1)))

    assert "Not available. The group 'g2' has 1 individual" in model.summary()
    assert 0 < model.test(99, random_state=0).pvalue <= 1
    with pytest.raises(ValueError, match="'g2' has one individual"):
        model.bootstrap()


def test_groups_of_equal_means_have_no_axes():
    X = np.array([0.1, 0.2, 0.6, 0.0, 0.3, 0.6, 0.3])[:, None]
    model = DiscriminantAnalysis().fit(X, list("aaabbbb"))

    assert model.transform(X).shape == (7, 0)
    np.testing.assert_allclose(model.predict_proba(X), 7 * [[3 / 7, 4 / 7]])
    assert model.test(99).pvalue == 1
    assert "no axes" in model.summary()
    assert "NaN" not in model.summary()


def test_order_and_kind_of_frame_change_nothing():
    X, y = grouped()
    model = DiscriminantAnalysis().fit(X, y)

    shuffled = DiscriminantAnalysis().fit(
        X.iloc[::-1, ::-1], y.astype(pd.CategoricalDtype(["g2", "g9", "g0", "g1"]))
    )
    polars = DiscriminantAnalysis().fit(pl.from_pandas(X), pl.Series(y.tolist()))

    np.testing.assert_allclose(shuffled.coefficients_[::-1], model.coefficients_)
    np.testing.assert_array_equal(polars.predict(X), model.predict(X))


def test_categorical_predictors_go_through_mca():
    X, y = grouped((60, 50, 70))
    answers = X.apply(lambda column: pd.qcut(column, 3, ["low", "mid", "high"]))
    pipeline = make_pipeline(ia.MCA(8), DiscriminantAnalysis())

    # All the axes span the indicators, so this is the analysis of those.
    dummies = pd.get_dummies(answers, drop_first=True)
    expected = DiscriminantAnalysis().fit(dummies, y).predict_proba(dummies)
    np.testing.assert_allclose(pipeline.fit(answers, y).predict_proba(answers), expected)
    search = GridSearchCV(pipeline, {"mca__n_components": [1, 6]}, cv=3, error_score="raise").fit(answers, y)
    six = cross_val_score(pipeline.set_params(mca__n_components=6), answers, y, cv=3)
    assert search.best_score_ == pytest.approx(six.mean())


@pytest.mark.parametrize("layout", [np.ascontiguousarray, np.asfortranarray, pd.DataFrame])
def test_large_data_are_not_copied_and_a_later_change_is_noticed(layout):
    rng = np.random.default_rng(0)
    X, y = layout(rng.random((40_000, 30))), rng.integers(3, size=40_000)

    tracemalloc.start()
    model = DiscriminantAnalysis().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 40_000 * 30 * 8 / 3
    saved, before = pickle.loads(pickle.dumps(model)), pd.crosstab(y, model.predict(X))
    getattr(X, "iloc", X)[5, 5] = 9
    with pytest.raises(ValueError, match="changed since the fit"):
        model.leave_one_out()
    np.testing.assert_array_equal(saved.confusion().counts, before)


def test_two_rows_of_one_group_cannot_change_places_unnoticed():
    X = np.random.default_rng(0).integers(9, size=(40_000, 30))
    model = DiscriminantAnalysis().fit(X, np.arange(40_000) // 20_000)
    np.testing.assert_allclose(model.means_, X.reshape(2, -1, 30).mean(axis=1))

    X[[1, 2]] = X[[2, 1]]

    with pytest.raises(ValueError, match="changed since the fit"):
        model.posteriors()


def test_a_polars_frame_is_not_copied():
    X, y = pl.DataFrame(np.random.default_rng(0).random((40_000, 30))), np.arange(40_000) % 3
    DiscriminantAnalysis().fit(X[:99], y[:99])

    tracemalloc.start()
    DiscriminantAnalysis().fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < X.estimated_size() / 3


def test_score_reads_the_groups_as_fit_does():
    X, y = grouped()
    model = DiscriminantAnalysis().fit(X, y)
    right = np.mean(model.predict(X) == y)

    assert model.score(X[::-1], y) == model.score(X.assign(kind=y), "kind") == pytest.approx(right)


def test_a_missing_value_in_a_row_of_frequency_0_is_refused_by_the_fit():
    X, y = grouped()
    X.loc["r0", "x1"] = np.nan
    with pytest.raises(ValueError, match="row 'r0', column 'x1' is missing"):
        DiscriminantAnalysis().fit(X, y, frequency=np.arange(len(X)))


def test_everything_needs_a_fit():
    for name in (
        "summary",
        "tables",
        "plot",
        "plot_scores",
        "test",
        "bootstrap",
        "cluster",
        "box_m",
        "confusion",
    ):
        with pytest.raises(NotFittedError):
            getattr(DiscriminantAnalysis(), name)()
