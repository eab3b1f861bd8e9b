"""Models that explain a response: fits, predictions and diagnostics. The size is the number of rows."""

import numpy as np
import pandas as pd
import statsmodels.api as sm
import statsmodels.formula.api as smf
from sklearn import linear_model
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from statsmodels.multivariate.manova import MANOVA

import inercia as ia
from bench.samples import NUMBERS, given, groups, in_pandas, measures, mixed, response
from bench.sweep import Job, equal, equal_but_for_signs, sweep
from bench.timing import Fresh

FORMULA = "y ~ x0 * x1 + np.log(x2 + 5) + q6 + q8"
# Ours, scikit-learn's, the response, and how nearly they agree.
TWINS = {
    "linear": (ia.LinearRegression, linear_model.LinearRegression, response, 1e-7),
    "logistic": (
        ia.LogisticRegression,
        lambda: linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8),
        lambda n: groups(n, 2),
        1e-5,
    ),
    "discriminant": (ia.DiscriminantAnalysis, lambda: LinearDiscriminantAnalysis("lsqr"), groups, 2e-2),
    "PLS": (lambda: ia.PLS(4), lambda: PLSRegression(4), response, 1e-7),
    "PCR": (
        lambda: ia.PCR(4),
        lambda: make_pipeline(
            StandardScaler(), PCA(4, svd_solver="covariance_eigh"), linear_model.LinearRegression()
        ),
        response,
        1e-7,
    ),
    "tree": (
        lambda: ia.SegmentationTree(5, min_leaf=20, alpha=None),
        lambda: DecisionTreeRegressor(max_depth=5, min_samples_leaf=20),
        response,
        1e-7,
    ),
}


def predictors(way, n):
    """Values that float32 holds, since scikit-learn's trees convert to it."""
    return given(way, (measures(n) * 1024).round() / 1024)


def predicted(model, X):
    return model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X)


def mostly_equal(ours, theirs, tolerance):
    """A row may lie on the threshold of a split."""
    assert np.isclose(ours, theirs, tolerance, tolerance).mean() > 0.999


@sweep(150, 20_000, model=TWINS, way=NUMBERS)
def test_fit(n, model, way):
    ours, peer, outcome, tolerance = TWINS[model]
    X, y = predictors(way, n), outcome(n)
    return Job(
        lambda: ours().fit(X, y),
        {"scikit-learn": lambda: peer().fit(X, y)},
        lambda *models: mostly_equal(*(predicted(one, X) for one in models), tolerance),
    )


@sweep(150, 40_000, model=TWINS, way=NUMBERS)
def test_predict(n, model, way):
    *makers, outcome, tolerance = TWINS[model]
    X, (ours, peer) = (
        predictors(way, n),
        (make().fit(predictors(way, 2000), outcome(2000)) for make in makers),
    )
    peers = {"scikit-learn": lambda: predicted(peer, X)}
    return Job(lambda: predicted(ours, X), peers, lambda *found: mostly_equal(*found, tolerance))


@sweep(150, 40_000, model=("discriminant", "logistic"))
def test_classify(n, model):
    *makers, outcome, _ = TWINS[model]
    X, (ours, peer) = measures(n), (make().fit(measures(20_000), outcome(20_000)) for make in makers)
    peers = {"scikit-learn": lambda: peer.predict(X)}
    return Job(lambda: ours.predict(X), peers, lambda *found: mostly_equal(*found, 0))


@sweep(150, 40_000, model=("discriminant", "PLS"))
def test_transform(n, model):
    ours, peer, outcome, _ = TWINS[model]
    X, fitted = measures(n), (measures(2000), outcome(2000))
    ours, peer = (
        ours().fit(*fitted),
        (peer() if model == "PLS" else LinearDiscriminantAnalysis()).fit(*fitted),
    )
    peers = {"scikit-learn": lambda: peer.transform(X)}
    return Job(lambda: ours.transform(X), peers, lambda *found: equal_but_for_signs(*found, 2e-3))


def with_errors(fit):
    return np.column_stack([fit.params, fit.bse, fit.tvalues, fit.pvalues, fit.conf_int()])


@sweep(150, 20_000, model=("linear", "logistic", "robust"))
def test_coefficients(n, model):
    X, y = given("array", measures(n, 13).iloc[:, :4]), groups(n, 2) if model == "logistic" else response(n)
    design = sm.add_constant(X)
    ours, peer = {
        "linear": (ia.LinearRegression(), lambda: sm.OLS(y, design, hasconst=True).fit()),
        "robust": (
            ia.LinearRegression(robust=True),
            lambda: sm.OLS(y, design, hasconst=True).fit(cov_type="HC2"),
        ),
        "logistic": (ia.LogisticRegression(), lambda: sm.Logit(y, design, check_rank=False).fit(disp=False)),
    }[model]
    return Job(
        lambda: ours.fit(X, y).coefficients_,
        {"statsmodels": lambda: with_errors(peer())},
        lambda *tables: equal(*(np.asarray(table)[:, :3] for table in tables), 1e-6),
    )


@sweep(150, 20_000, way=("categories", "text", "polars-text"))
def test_formula(n, way):
    X = given(way, mixed(n).assign(y=response(n)))
    peers = {"statsmodels": lambda: smf.ols(FORMULA, in_pandas(X)).fit().rsquared}
    return Job(lambda: ia.LinearRegression(FORMULA).fit(X).r_squared_, peers)


@sweep(150, 20_000, way=("categories", "text", "polars-text"))
def test_categorical_predictors(n, way):
    X, formula = given(way, mixed(n).assign(y=response(n))), f"y ~ {' + '.join(mixed(n))}"
    peers = {"statsmodels": lambda: smf.ols(formula, in_pandas(X)).fit().rsquared}
    return Job(lambda: ia.LinearRegression().fit(X, "y").r_squared_, peers)


def influence(fit):
    """statsmodels would refit for each row to studentize."""
    found, df = fit.get_influence(), fit.df_resid
    leverage, standardized = found.hat_matrix_diag, found.resid_studentized_internal
    studentized, odds = standardized * np.sqrt((df - 1) / (df - standardized**2)), leverage / (1 - leverage)
    columns = fit.fittedvalues, fit.resid, leverage, standardized, studentized
    return pd.DataFrame(
        dict(enumerate([*columns, standardized**2 * odds / found.k_vars, studentized * odds**0.5]))
    )


@sweep(150, 20_000, result=("summary", "anova", "influence"))
def test_regression(n, result):
    X = measures(n).assign(y=response(n))
    model = smf.ols(f"y ~ {' + '.join(X.columns[:-1])}", X)
    ours, peer, agree = {
        "summary": (
            lambda fit: str(fit.summary()),
            lambda fit: (f"{fit.rsquared:.3f}", str(fit.summary())),
            lambda text, theirs: equal(f"R-squared {theirs[0]}" in text, True),
        ),
        "anova": (
            lambda fit: fit.anova()["pvalue"][:13],
            lambda fit: sm.stats.anova_lm(fit, typ=2)["PR(>F)"][:13],
            equal,
        ),
        "influence": (
            lambda fit: fit.influence_,
            influence,
            equal,
        ),
    }[result]
    return Job(
        Fresh(lambda: ia.LinearRegression().fit(X, "y"), ours), {"statsmodels": Fresh(model.fit, peer)}, agree
    )


@sweep(150, 20_000)
def test_stepwise(n):
    X, y = measures(n), response(n)
    return Job(lambda: ia.LinearRegression(stepwise="bic").fit(X, y))


@sweep(150, 20_000, way=NUMBERS)
def test_mediation(n, way):
    X, y = given(way, measures(n).iloc[:, 1:3]), response(n)

    def by_statsmodels():
        design = sm.add_constant(np.asarray(X))
        a, b = with_errors(sm.OLS(design[:, 2], design[:, :2]).fit()), with_errors(sm.OLS(y, design).fit())
        return with_errors(sm.OLS(y, design[:, :2]).fit())[1, 0], b[1, 0], a[1, 0] * b[2, 0]

    return Job(lambda: ia.Mediation().fit(X, y).effects_["estimate"][:3], {"statsmodels": by_statsmodels})


@sweep(150, 20_000)
def test_manova(n):
    X, y = measures(n), groups(n)

    def by_statsmodels():
        tests = MANOVA(X.to_numpy(), sm.add_constant(np.eye(4)[y, 1:])).mv_test([("groups", np.eye(4)[1:])])
        return np.sort(tests.results["groups"]["stat"]["Value"])

    peers = {"statsmodels": by_statsmodels}
    return Job(lambda: np.sort(ia.DiscriminantAnalysis().fit(X, y).manova_.iloc[:, 0]), peers)
