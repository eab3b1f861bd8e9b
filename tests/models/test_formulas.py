"""A formula means what it seems to, or is refused."""

import numpy as np
import pytest

import inercia as ia

from .births import BIRTHS

DATA = BIRTHS[["bwt", "lwt", "age", "ftv"]].astype({"ftv": int})


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("bwt ~ . - agee", "'agee', which is not a column. The nearest is 'age'"),
        ("bwt ~ lwt + age^2", r"write I\(age \*\* 2\)"),
        ("bwt ~ np.log(age)**2", "leaves 'np.log.age.' as it is"),
        ("bwt ~ bwt + age", "response on both sides"),
        ("bwt ~ (lwt + age + ftv)^40", "too many products"),
        ("bwt ~ age[0]", "cannot be used"),
        ("bwt ~ 2:age", "multiplies by a number"),
        ("bwt ~ C(ftv) + ftv:age", "'ftv' as a category, and as a number"),
        ("bwt ~ C(ftv.map({0: 'none', 1: 'one'}))", f"{(DATA.ftv > 1).sum()} rows have no level"),
    ],
)
def test_what_would_be_misread_is_refused(formula, message):
    with pytest.raises(ValueError, match=message):
        ia.LinearRegression(formula).fit(DATA)


@pytest.mark.parametrize(
    ("formula", "names"),
    [("bwt ~ scale(`a b`) + scale(`a.b`)", ["a b", "a.b"]), ("bwt ~ I(2 * nº) + no:ftv", ["nº", "no"])],
)
def test_a_column_is_not_taken_for_another_inside_a_call(formula, names):
    with pytest.raises(ValueError, match=f"'{names[0]}' cannot stand inside a call"):
        ia.LinearRegression(formula).fit(DATA.set_axis(["bwt", *names, "ftv"], axis=1))


@pytest.mark.parametrize("formula", ["bwt ~ .", "bwt ~ lwt + `1`"])
def test_a_column_named_1_is_not_lost_in_the_intercept(formula):
    with pytest.raises(ValueError, match="column '1'"):
        ia.LinearRegression(formula).fit(DATA.rename(columns={"age": "1"}))


@pytest.mark.parametrize(
    ("formula", "terms"),
    [("np.log(bwt) ~ . - ftv", ["lwt", "age"]), ("bwt ~ (lwt + age)^2", ["lwt", "age", "lwt * age"])],
)
def test_dots_and_crossings(formula, terms):
    assert ia.LinearRegression(formula).fit(DATA).selected_ == terms


@pytest.mark.parametrize(
    "term", ["I(age - age.mean())", "I(age > age.median())", "C(np.round(age / age.std() / 3))"]
)
def test_a_term_that_depends_on_other_rows_predicts_nothing(term):
    model = ia.LinearRegression(f"bwt ~ {term}").fit(DATA)
    with pytest.raises(ValueError, match="depends on the other rows"):
        model.predict(DATA[:5])


def test_transformations_that_learn_predict_rows_alone_as_together():
    model = ia.LinearRegression("bwt ~ center(age) + poly(lwt, 2) + C(ftv > 0)").fit(DATA)
    np.testing.assert_allclose(model.predict(DATA[:3]), model.influence_["fitted"][:3])
