import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.optimize import linprog
from scipy.special import expit

import inercia as ia
from inercia.kernels._regression import logistic_sums
from inercia.models.regression import _newton

from .births import BIRTHS

FORMULA = "low ~ race + lwt + smoke"
THEIRS = smf.logit(FORMULA, BIRTHS).fit(disp=False)


def test_odds_ratios_for_any_span():
    model = ia.LogisticRegression(FORMULA).fit(BIRTHS)
    logs = np.column_stack([THEIRS.params, THEIRS.conf_int(0.1)])[1:]
    for span, lwt in (("unit", 1), ("sd", BIRTHS.lwt.std()), ("range", 170), ({"lwt": 10}, 10)):
        expected = np.exp(logs * np.array([[1], [1], [lwt], [1]]))
        assert_allclose(model.odds_ratios(span, 0.9)[["odds_ratio", "lower", "upper"]], expected, rtol=1e-8)
    assert_allclose(model.odds_ratios({"lwt": -1}, 0.9).loc["lwt", "lower"], np.exp(-logs[2, 2]), rtol=1e-8)


def test_bootstrap_odds_ratios_are_those_of_the_coefficients():
    model = ia.LogisticRegression(FORMULA).fit(BIRTHS)
    logs, ratios = (
        model.bootstrap(999, odds_ratios=given, random_state=0).intervals for given in (False, True)
    )
    ends = ["estimate", "lower", "upper"]
    assert_allclose(ratios[ends], np.exp(logs[ends][1:]), rtol=1e-3)  # They interpolate on their own scales.


def test_likelihood_ratios_and_the_classification_table():
    model, without = (
        ia.LogisticRegression(FORMULA).fit(BIRTHS),
        smf.logit("low ~ lwt + smoke", BIRTHS).fit(disp=False),
    )
    assert_allclose(
        model.anova().loc[["race", "(Model)"], "statistic"], [2 * (THEIRS.llf - without.llf), THEIRS.llr]
    )
    assert_allclose(
        [model.lr_pvalue_, model.mcfadden_r_squared_, model.bic_],
        [THEIRS.llr_pvalue, THEIRS.prsquared, THEIRS.bic],
        rtol=1e-6,
    )
    assert_allclose(model.classification(0.3).counts, THEIRS.pred_table(0.3))
    influence = smf.glm(FORMULA, BIRTHS, family=sm.families.Binomial()).fit(tol=1e-14).get_influence()
    assert_allclose(model.influence_["cooks_distance"], influence.cooks_distance[0], rtol=1e-6)


def test_the_event_turns_the_tables_and_not_the_predictions():
    data = BIRTHS.assign(low=BIRTHS.low.map({0: "no", 1: "yes"}))
    yes, no = (ia.LogisticRegression(FORMULA, event=event).fit(data) for event in (None, "no"))
    assert_allclose(no.coefficients_["estimate"], -THEIRS.params, rtol=1e-8)
    assert_allclose(no.predict_proba(data), yes.predict_proba(data), rtol=1e-10)
    assert_allclose(no.coef_, yes.coef_, rtol=1e-10)
    assert no.classification().counts.equals(yes.classification().counts)


def test_sampling_weights_get_the_sandwich():
    model = ia.LogisticRegression(FORMULA).fit(BIRTHS, sample_weight="age")
    theirs = smf.glm(FORMULA, BIRTHS, family=sm.families.Binomial(), var_weights=BIRTHS.age).fit(
        cov_type="HC0", tol=1e-14
    )
    assert_allclose(
        model.coefficients_.iloc[:, :2].T, [theirs.params, theirs.bse * np.sqrt(189 / 188)], rtol=1e-7
    )
    assert np.isnan(model.lr_pvalue_)
    assert_allclose(*(table.loc["lwt", "pvalue"] for table in (model.anova(), model.coefficients_)))


def test_complete_separation_names_the_predictors_that_it_needs():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 5)), columns=list("abcde"))
    with pytest.warns(ia.InerciaWarning, match="Complete separation.* by 'b', 'd', whose"):
        model = ia.LogisticRegression().fit(X, X.b > X.d)
    assert model.coefficients_["estimate"].dropna().to_dict() == {"b": np.inf, "d": -np.inf}
    assert model.score(X, X.b > X.d) == 1
    assert model.test(99).pvalue == 0.01
    with pytest.raises(ValueError, match="separation by 'b', 'd'"):
        model.bootstrap()


def test_quasi_separation_leaves_the_other_coefficients_those_of_the_other_rows():
    data = BIRTHS.assign(race=BIRTHS.race.mask((BIRTHS.low == 1) & (BIRTHS.age > 30), "rare"))
    with pytest.warns(
        ia.InerciaWarning, match="Quasi-complete separation.* 3 of 189 .* by 'race:rare', whose"
    ):
        table = ia.LogisticRegression(FORMULA).fit(data).coefficients_
    rest = ia.LogisticRegression(FORMULA).fit(data[data.race != "rare"]).coefficients_
    assert_allclose(table.drop("race:rare"), rest, rtol=1e-6)


@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
def test_separation_is_found_exactly_where_a_linear_programme_finds_it():
    rng, found = np.random.default_rng(1), []
    for _ in range(60):
        X = np.column_stack([rng.normal(size=14), rng.permutation(14) < 4, rng.permutation(14) % 3])
        y = (
            rng.permutation(14) < 5
            if rng.random() < 0.5
            else np.argsort(np.argsort(X.sum(axis=1) + rng.normal(size=14))) > 6
        )
        signed = sm.add_constant(X) * np.where(y, 1, -1)[:, None]
        best = linprog(-signed.sum(axis=0), -signed, np.zeros(14), bounds=(-1, 1))
        found.append(bool(ia.LogisticRegression().fit(X, y).separating_))
        assert found[-1] == (best.fun < -1e-7)
    assert 5 < sum(found) < 50


@pytest.mark.parametrize("far", [1e3, 1e8, 1e13])
def test_a_far_point_on_its_right_side_is_not_separation(far):
    X, y = BIRTHS[["lwt"]].to_numpy(float), BIRTHS.low.to_numpy()
    model = ia.LogisticRegression().fit(np.vstack([X, 100 * far]), np.append(y, 0))
    assert_allclose(model.coefficients_, ia.LogisticRegression().fit(X, y).coefficients_, rtol=1e-6)


def test_ill_conditioned_predictors_keep_their_digits():
    cubics = (np.vander(BIRTHS.age + origin, 4)[:, :3] for origin in (-23, 1000))
    good, bad = (ia.LogisticRegression().fit(X, BIRTHS.low).coefficients_.iloc[1] for X in cubics)
    assert_allclose(bad, good, rtol=1e-7)


@pytest.mark.parametrize("triangular", [False, True])
def test_a_pass_agrees_with_numpy_in_the_tails_and_on_any_threads(triangular):
    rng = np.random.default_rng(0)
    X, signed, point = rng.normal(size=(200_001, 2)), rng.normal(size=200_001), np.array([0.5, 60, -200])
    ours = logistic_sums(X, [0, 0], signed, point, triangular=triangular, n_jobs=2)
    rows = sm.add_constant(X)
    margins = np.sign(signed) * (rows @ point)
    information = (rows.T * np.abs(signed) * expit(margins) * expit(-margins)) @ rows
    assert_allclose(
        ours.information.T @ ours.information if triangular else ours.information, information, rtol=1e-10
    )
    assert_allclose(ours.score, signed * expit(-margins) @ rows, rtol=1e-10)
    assert_allclose(ours.loss, np.abs(signed) @ np.logaddexp(0, -margins), rtol=1e-12)
    assert np.array_equal(
        ours.score, logistic_sums(X, [0, 0], signed, point, triangular=triangular, n_jobs=1).score
    )


def test_a_fit_that_does_not_converge_is_refused(monkeypatch):
    monkeypatch.setattr(_newton, "_MOST_PASSES", 1)
    with pytest.raises(ValueError, match=r"did not converge.*'lwt'"):
        ia.LogisticRegression("low ~ lwt").fit(BIRTHS)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        (BIRTHS.race, {}, "'race' has the values.*DiscriminantAnalysis"),
        (BIRTHS.low * 0, {}, "only one class"),
        (BIRTHS.low.astype("Int64").mask(BIRTHS.index == 86), {}, "'low' is missing.* row 86"),
        (BIRTHS.low, {"event": "yes"}, "outcomes are 0, 1"),
    ],
)
def test_bad_outcomes_are_named(y, options, message):
    with pytest.raises(ValueError, match=message):
        ia.LogisticRegression(**options).fit(BIRTHS[["age"]], y)
