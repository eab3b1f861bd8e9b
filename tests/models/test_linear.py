import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from statsmodels.stats.anova import anova_lm

import inercia as ia

from .births import BIRTHS

FORMULA = "bwt ~ age + race + lwt + lwt:race"
THEIRS = smf.ols(FORMULA, BIRTHS).fit()
NAMES = {"Intercept": "(Intercept)", "race[T.other]": "race:other", "race[T.white]": "race:white"}
NAMES |= {f"lwt:race[T.{level}]": f"lwt * race:{level}" for level in ("other", "white")}
NUMBERS = BIRTHS[["age", "lwt", "smoke", "bwt"]]


def test_a_formula_gives_the_table_and_influence_of_statsmodels():
    model, influence = ia.LinearRegression(FORMULA).fit(BIRTHS), THEIRS.get_influence()
    theirs = THEIRS.summary2().tables[1].rename(NAMES)
    assert_allclose(model.coefficients_.loc[theirs.index], theirs, rtol=1e-9)
    assert_allclose(model.dfbetas_[theirs.index], influence.dfbetas, atol=1e-9)
    assert_allclose(model.influence_["dffits"], influence.dffits[0], rtol=1e-9)
    assert_allclose(model.predict(BIRTHS.iloc[:1, ::-1]), THEIRS.fittedvalues[:1], rtol=1e-12)


@pytest.mark.parametrize(("given", "kind"), [("earlier", 1), ("others", 2)])
def test_the_anova_table_is_that_of_statsmodels(given, kind):
    formula = "bwt ~ race + age + lwt + race:lwt"
    ours, theirs = (
        ia.LinearRegression(formula).fit(BIRTHS).anova(given),
        anova_lm(smf.ols(formula, BIRTHS).fit(), typ=kind),
    )
    assert_allclose(
        ours.iloc[:4][["df", "sum_of_squares", "statistic", "pvalue"]],
        theirs.iloc[:4][["df", "sum_sq", "F", "PR(>F)"]],
        rtol=1e-9,
    )
    assert_allclose(
        ours["sum_of_squares"].iloc[4:], [THEIRS.ess, THEIRS.ssr, THEIRS.centered_tss], rtol=1e-12
    )


def test_partial_correlations_are_those_of_residuals():
    sizes = ia.LinearRegression().fit(NUMBERS, "bwt").effect_sizes_.loc["lwt"]
    x, y = (smf.ols(f"{name} ~ age + smoke", NUMBERS).fit() for name in ("lwt", "bwt"))
    slope = x.resid.cov(y.resid) / x.resid.var() * NUMBERS.lwt.std() / NUMBERS.bwt.std()
    expected = [
        slope,
        NUMBERS.lwt.corr(NUMBERS.bwt),
        x.resid.corr(y.resid),
        x.resid.corr(NUMBERS.bwt),
        1 / (1 - x.rsquared),
    ]
    assert_allclose(sizes, expected, rtol=1e-10)


def test_a_matrix_gives_what_the_data_give():
    fitted, model = ia.LinearRegression().fit(NUMBERS, "bwt"), ia.LinearRegression()
    model.fit_matrix(
        NUMBERS.corr(), 189, "bwt", means=NUMBERS.mean()[::-1], deviations=NUMBERS.std().tolist()
    )
    assert_allclose(model.coefficients_, fitted.coefficients_, rtol=1e-9)
    assert_allclose(model.predict(NUMBERS), fitted.predict(NUMBERS), rtol=1e-12)
    assert_allclose(
        model.fit_matrix(NUMBERS.cov(), 189, "bwt").coefficients_, fitted.coefficients_[1:], rtol=1e-9
    )
    with pytest.raises(ValueError, match="needs the individuals"):
        model.bootstrap()
    with pytest.raises(ValueError, match="needs the variables' means"):
        model.predict(NUMBERS)
    with pytest.raises(ValueError, match="need their deviations"):
        model.fit_matrix(NUMBERS.corr(), 189, "bwt", means=NUMBERS.mean())


@pytest.mark.parametrize(
    ("r", "message"), [(-0.9, "not positive definite.*'a', 'b'"), (1, "'a', 'b' are collinear")]
)
def test_an_impossible_matrix_is_named(r, message):
    matrix = pd.DataFrame([[1, r, 0.9], [r, 1, 0.9], [0.9, 0.9, 1]], columns=list("aby"))
    with pytest.raises(ValueError, match=message):
        ia.LinearRegression().fit_matrix(matrix, 50, "y")


def test_robust_errors_are_hc2_and_the_summary_says_when_they_are_needed():
    ours = ia.LinearRegression(FORMULA, robust=True).fit(BIRTHS).coefficients_["standard_error"]
    assert_allclose(ours[THEIRS.HC2_se.rename(NAMES).index], THEIRS.HC2_se, rtol=1e-9)
    x, noise = np.random.default_rng(0).normal(size=(2, 300))
    assert "differ in variance" in ia.LinearRegression().fit(x[:, None], x * noise).summary()
    assert "differ in variance" not in ia.LinearRegression().fit(x[:, None], noise).summary()


def test_design_based_errors_follow_their_definition():
    data = BIRTHS.assign(village=np.arange(189) % 13)
    model = ia.LinearRegression("bwt ~ age + smoke").fit(
        data, None, "lwt", strata="smoke", clusters="village"
    )
    theirs = smf.wls("bwt ~ age + smoke", data, weights=data.lwt).fit()
    scores = pd.DataFrame(theirs.model.exog, data.index).mul(data.lwt * theirs.resid, axis=0)
    totals = scores.groupby([data.smoke, data.village]).sum()
    meat = sum(len(stratum) * stratum.cov().to_numpy() for _, stratum in totals.groupby(level=0))
    bread = theirs.normalized_cov_params.to_numpy()
    expected = np.column_stack([theirs.params, np.sqrt(np.diag(bread @ meat @ bread))])
    assert_allclose(model.coefficients_.iloc[:, :2], expected, rtol=1e-9)
    assert np.isnan(model.aic_)


def test_moderation_centres_only_the_product_and_simple_slopes_shift_the_moderator():
    model = ia.LinearRegression(interactions=[("lwt", "age")]).fit(NUMBERS, "bwt")
    theirs = smf.ols("bwt ~ age + lwt + smoke + center(lwt):center(age)", NUMBERS).fit()
    assert_allclose(model.coefficients_["estimate"], theirs.params, rtol=1e-9)
    slopes = model.simple_slopes("lwt", "age")
    assert_allclose(slopes.index, NUMBERS.age.mean() + NUMBERS.age.std() * np.arange(-1, 2))
    for age, row in slopes.iterrows():
        shifted = smf.ols("bwt ~ lwt * age + smoke", NUMBERS.assign(age=NUMBERS.age - age)).fit()
        assert_allclose(row, shifted.summary2().tables[1].loc["lwt"], rtol=1e-8)
    formula = ia.LinearRegression("bwt ~ lwt * age + smoke").fit(BIRTHS)
    assert_allclose(formula.simple_slopes("lwt", "age"), slopes, rtol=1e-8)


def test_slopes_within_levels_and_differences_between_them():
    model = ia.LinearRegression(interactions=[("race", "smoke")]).fit(BIRTHS[["race", "smoke"]], BIRTHS.bwt)
    means = BIRTHS.groupby(["smoke", "race"]).bwt.mean().unstack().to_numpy()
    assert_allclose(model.simple_slopes("smoke", "race")["estimate"], means[1] - means[0], rtol=1e-9)
    assert_allclose(
        model.simple_slopes("race", "smoke")["estimate"], (means[:, 1:] - means[:, :1]).ravel(), rtol=1e-9
    )


def test_selection_by_f_stops_where_the_nominal_p_values_say():
    X = BIRTHS.drop(columns=["low", "bwt"])
    model = ia.LinearRegression(stepwise="f", start="intercept").fit(X, BIRTHS.bwt)
    assert model.path_.index.tolist() == ["start", "+ui", "+race", "+smoke", "+ht", "+lwt"]
    for name in X:
        larger = smf.ols("bwt ~ " + " + ".join({*model.selected_, name}), BIRTHS).fit()
        assert (anova_lm(larger, typ=2).loc[name, "PR(>F)"] < 0.05) == (name in model.selected_)
    plain = ia.LinearRegression().fit(X[model.selected_], BIRTHS.bwt)
    assert_allclose(model.predict(X), plain.predict(X), rtol=1e-12)
    assert np.count_nonzero(model.coef_) == len(plain.coef_) < len(model.coef_)


def test_no_p_value_after_selection_passes_for_a_valid_one():
    model = ia.LinearRegression("bwt ~ age * ftv + smoke * ht", stepwise="aic").fit(BIRTHS)
    assert {"age * ftv", "age", "ftv"} <= set(model.selected_)
    assert not {"pvalue", "f_pvalue", "lower"} & {
        name for table in model.tables().values() for name in (*table.index, *table)
    }
    for call in (model.test, model.bootstrap):
        with pytest.raises(ValueError, match="selected on these data"):
            call()


def test_selection_may_keep_nothing():
    model = ia.LinearRegression(stepwise="bic").fit(BIRTHS[["age", "ftv"]], BIRTHS.bwt)
    assert model.selected_ == []
    assert_allclose(model.predict(BIRTHS), BIRTHS.bwt.mean())
    assert "nan" not in model.summary().lower()
    assert len(model.tables()["Analysis of variance"]) == 2


def test_odd_names_work_in_formulas_and_are_never_run():
    names = {"age": "age (years)", "lwt": "1/0", "ftv": "n° de visites", "smoke": "Smoke.Now"}
    formula = "np.log(bwt) ~ poly(`age (years)`, 2) + `1/0` + C(`n° de visites`) + Smoke.Now"
    data = BIRTHS.assign(ftv=BIRTHS.ftv.clip(upper=2))
    model = ia.LinearRegression(formula).fit(pl.DataFrame(data.rename(columns=names).to_dict("list")))
    theirs = smf.ols("np.log(bwt) ~ age + I(age**2) + lwt + C(ftv) + smoke", data).fit()
    assert_allclose(model.predict(data.rename(columns=names)[:3]), theirs.fittedvalues[:3], rtol=1e-10)
    assert_allclose(
        pickle.loads(pickle.dumps(model)).predict(data.rename(columns=names)), theirs.fittedvalues
    )
    assert "n° de visites:2" in model.coefficients_.index
    with pytest.raises(ValueError, match="'n° de visites' has the level 3"):
        model.predict(BIRTHS.rename(columns=names).iloc[:2])


def test_a_dot_stands_for_the_columns_that_have_no_other_part():
    model = ia.LinearRegression("bwt ~ .").fit(NUMBERS, "bwt", sample_weight="lwt")
    assert model.selected_ == ["age", "smoke"]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("bwt ~ lwy", "'lwy', which is not a column. The nearest is 'lwt'"),
        ("bwt ~ age lwt", "backticks"),
        ("bwt ~ age - 1", "keep the intercept"),
        ("bwt + age ~ lwt", "must have the form"),
        ("bwt ~ np.log(ftv)", "row 85, column 'np.log.ftv.' is infinite"),
        ("bwt ~ age + gap", "row 86, column 'gap' is missing"),
        ("gap ~ age", "row 86, column 'gap' is missing"),
        ("race ~ age", "Column 'race'.*must be a number"),
        ("age + lwt", "requires y"),
        ("bwt ~ age + lwt + smoke + I(age - 2 * lwt)", "is collinear with 'age', 'lwt':"),
        ("bwt ~ age + tenth", "'tenth' is constant"),
        ("tenth ~ age", "response 'tenth' is constant"),
    ],
)
def test_bad_models_are_named(formula, message):
    data = BIRTHS.assign(gap=BIRTHS.age.mask(BIRTHS.index == 86), tenth=0.1)
    with pytest.raises(ValueError, match=message):
        ia.LinearRegression(formula).fit(data)


def test_an_exact_fit_is_said_to_be_one():
    with pytest.warns(ia.InerciaWarning, match="exactly"):
        model = ia.LinearRegression().fit(NUMBERS[["age", "lwt"]], 3 + 0.1 * NUMBERS.age)
    assert_allclose(model.bootstrap(99).intervals["upper"], [3, 0.1, 0], atol=1e-9)
    assert model.test(99).terms["pvalue"].tolist() == [0.01, 1]


def test_units_and_origins_change_no_test():
    moved = NUMBERS.assign(age=NUMBERS.age + 1e12, lwt=NUMBERS.lwt * 1e-40, bwt=NUMBERS.bwt * 1e30)
    ours, plain = (ia.LinearRegression().fit(data, "bwt") for data in (moved, NUMBERS))
    assert_allclose(ours.anova()["pvalue"], plain.anova()["pvalue"], rtol=1e-9)
    assert_allclose(
        *(model.bootstrap(99, standardized=True, random_state=0).intervals for model in (ours, plain)),
        rtol=1e-5,
    )


def test_one_predictor_may_be_a_series_and_rows_may_have_several_labels():
    data = BIRTHS.set_index(["race", "ftv"])
    model = ia.LinearRegression().fit(data.age, data.bwt, data.lwt.to_numpy())
    line = np.polyfit(data.age, data.bwt, 1, w=np.sqrt(data.lwt))
    assert_allclose(model.predict(data.age[:3]), np.polyval(line, data.age[:3]), rtol=1e-10)
    assert model.plot_diagnostics().texts
