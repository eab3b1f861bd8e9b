import numpy as np
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import inercia as ia

from .births import BIRTHS

MEDIATORS = ["lwt", "ptl"]


@pytest.mark.parametrize("errors", ["nonrobust", "HC2"])
def test_effects_follow_from_the_three_regressions(errors):
    model = ia.Mediation("smoke", MEDIATORS, ["age", "race"], robust=errors == "HC2").fit(BIRTHS, "bwt")

    def fit(response, more=""):
        return smf.ols(f"{response} ~ smoke + age + race {more}", BIRTHS).fit(cov_type=errors)

    total, a, full = fit("bwt"), fit("lwt"), fit("bwt", "+ lwt + ptl")
    slopes = np.array([fit(name).params.smoke for name in MEDIATORS])
    joint = fit("I({lwt} * lwt + {ptl} * ptl)".format(**full.params))
    expected = {
        "total": (total.params.smoke, total.bse.smoke),
        "direct": (full.params.smoke, full.bse.smoke),
        "indirect": (
            total.params.smoke - full.params.smoke,
            np.sqrt(joint.bse.smoke**2 + slopes @ full.cov_params().loc[MEDIATORS, MEDIATORS] @ slopes),
        ),
        "indirect: lwt": (
            slopes[0] * full.params.lwt,
            np.hypot(slopes[0] * full.bse.lwt, full.params.lwt * a.bse.smoke),
        ),
        "a: lwt": (a.params.smoke, a.bse.smoke),
        "b: ptl": (full.params.ptl, full.bse.ptl),
    }
    assert_allclose(model.effects_.loc[list(expected)].iloc[:, :2], list(expected.values()), rtol=1e-9)
    assert_allclose(model.regressions_["Mediator lwt"].loc["age", "estimate"], a.params.age, rtol=1e-9)
    assert_allclose(model.predict(BIRTHS), full.fittedvalues, rtol=1e-12)


def test_a_formula_an_array_and_a_matrix_give_the_same_effects():
    data = BIRTHS[["age", "smoke", "ftv", "lwt", "bwt"]]
    effects = ia.Mediation("smoke", "lwt", "age").fit(data, "bwt").effects_
    assert_allclose(
        ia.Mediation("smoke", "lwt", formula="bwt ~ lwt + smoke + age").fit(data).effects_, effects, rtol=1e-9
    )
    positional = ia.Mediation(1, 3, 0).fit(data.to_numpy()[:, :4], data.bwt)
    assert_allclose(positional.effects_, effects, rtol=1e-9)
    assert_allclose(positional.predict(data.to_numpy()[:, :4]).mean(), data.bwt.mean())
    standardized = ia.Mediation("smoke", "lwt", "age").fit_matrix(data.corr(), 189, "bwt").effects_
    assert_allclose(standardized[["estimate", "pvalue"]], effects[["standardized", "pvalue"]], rtol=1e-9)


def test_each_level_of_a_predictor_has_its_effects():
    ours = ia.Mediation("race", MEDIATORS).fit(BIRTHS, "bwt").effects_
    coded = BIRTHS.assign(white=BIRTHS.race == "white", other=BIRTHS.race == "other")
    single = ia.Mediation("white", MEDIATORS, "other").fit(coded, "bwt").effects_
    names = [name if name.startswith("b:") else f"{name} (race:white)" for name in single.index]
    assert_allclose(ours.loc[names], single, rtol=1e-9)


def test_an_indirect_effect_needs_both_of_its_paths():
    test = ia.Mediation("smoke", ["lwt", "ui"]).fit(BIRTHS, "bwt").test(999, random_state=0)
    assert test.paths.loc["b: ui", "pvalue"] < 0.01
    assert test.indirect.loc["ui", "pvalue"] == test.paths.loc["a: ui", "pvalue"] > 0.2
    assert test.pvalue == min(1, 2 * test.indirect["pvalue"].min())


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ia.Mediation("smoke", "race"), "mediator 'race' must be one numeric column"),
        (ia.Mediation("smoke", "lwt", "lwt"), "'lwt' is in more than one"),
        (ia.Mediation("smok", "lwt"), "nearest is 'smoke'"),
        (ia.Mediation("smoke", "lwt", formula="smoke * lwt"), "'smoke' is also part of 'smoke . lwt'"),
    ],
)
def test_bad_roles_are_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(BIRTHS, "bwt")
