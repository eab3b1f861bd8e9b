"""A model that is written in any style means the same, and any other text is understood or refused."""

import itertools

import numpy as np
import pandas as pd
import pytest

import inercia as ia
from inercia.factor.latent._model_syntax import read_model

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")

NORMAL = np.random.default_rng(0).standard_normal((80, 9))
ITEMS = pd.DataFrame(NORMAL[:, :6] + NORMAL[:, [6, 6, 6, 7, 7, 7]], columns=[f"x{k}" for k in range(6)])
NAMES = ["x1", "q.2", "año", "item 3", "1a", "NA_", "a+b", "b~c", "#4", "x;y", "5*", "e1", "start", "n!"]
MODIFIERS = {
    "": {},
    "0.5*": {"value": 0.5},
    "-1e-1 *": {"value": -0.1},
    "(-2)*": {"value": -2},
    "NA*": {"freed": True},
    "a*": {"label": "a"},
    "label('b')*": {"label": "b"},
    "start(.3)*c*": {"start": 0.3, "label": "c"},
}
SIGNS = [*"+*~=`#;!()\n\"'.,-1 :|^/[]{}%\\\0", "=~", "~~", "==", "NA", "0*", "1e999", "9" * 30, "²", "**"]


def mangled(rng, text, words):
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(text) + 1)
        text = (
            text[:at] + rng.choice(rng.choice([[""], SIGNS, words])) + text[at + rng.choice([0, 0, 1, 3]) :]
        )
    return text


def styled_syntax(rng, _):
    def written(name):
        return f"`{name}`" if set(name) & set("+~#;*!") or rng.random() < 0.2 else name

    def gap():
        return rng.choice(["", " ", " ", "\t", "\xa0", "\n  ", " # x9 + ; =~\n", "\r\n\r\n"])

    text, expected = "", []
    for operator in ["=~", *rng.choices(["=~", "~~"], k=rng.randint(0, 3))]:
        left = f"f{len(expected)}" if operator == "=~" else rng.choice(NAMES)
        terms = [(rng.choice(["", *MODIFIERS]), name) for name in rng.sample(NAMES, rng.randint(1, 4))]
        expected += [(operator, left, name, MODIFIERS[modifier]) for modifier, name in terms]
        joined = f"{gap()}+{gap()}".join(modifier + written(name) for modifier, name in terms)
        text += f"{written(left)}{gap()}{operator}{gap()}{joined}" + rng.choice(["\n", "; ", " ! note\n"])
    found = read_model(text, None)
    assert found == [
        type(term)(*wanted[:3], term.where, **wanted[3]) for term, wanted in zip(found, expected, strict=True)
    ]
    return True


def is_fitted(model, data):
    try:
        model.fit(data)
    except ValueError as error:
        assert str(error).endswith("."), str(error)  # noqa: PT017
        return False
    return bool(model.summary())


def mangled_syntax(rng, _):
    text = "f =~ x0 + a*x1 + x2\ng =~ NA*x3 + b*x4 + x5\ng ~~ 1*g; x0 ~~ x3\na == b"
    words = ["x1", "f", " + g", " + f", "a*", "-1*", "\nh =~ f + g\n", "\nx1 ~~ 0*x1\n", "\na == 0\n"]
    return is_fitted(ia.CFA(mangled(rng, text, words)), ITEMS)


def test_a_measurement_model_means_the_same_in_any_style(fuzz):
    assert fuzz(styled_syntax, 300) == 1


def test_any_measurement_model_is_fitted_or_refused(fuzz):
    assert 0.05 < fuzz(mangled_syntax, 200) < 0.9


LEVELS = {"g": np.resize(["u", "v", "[T.w]"], 80), "k": np.resize([1, 1, 2, 3, 3], 80)}
ROLES = {"y": NORMAL[:, 0], "a": np.exp(NORMAL[:, 1]), "b": NORMAL[:, 2], **LEVELS}
COLUMNS = ["age", "net income", "año", "q.1", "2020", "C", "I", "np", "log", "scale", "class", "a:b", "it's"]
COLUMNS += ["Intercept", "x_1", "x 1", "T", "Q", "a+b", "(%)", "(€)", "lambda", "µ", "nº", "no"]
A, B, G, K = (ROLES[role] for role in "abgk")
FACTORS = {
    "{a}": [A],
    "np.log({a})": [np.log(A)],
    "log({a})": [np.log(A)],
    "I({a} * {b} ** 2)": [A * B**2],
    "{b}": [B],
    "scale({b})": [B],
    "np.maximum(center({a}), 0)": [np.maximum(A - A.mean(), 0)],
    "I(center({b}) > 0)": [B - B.mean() > 0],
    "poly({b}, 2)": [B, B**2],
    "{g}": [G == "u", G == "v"],
    "C({k})": [K == 1, K == 2],
}


def styled_formula(rng, _):
    """The columns have awkward names, and the fitted values are those of a design that is built here."""
    names = dict(zip(ROLES, rng.sample(COLUMNS, len(ROLES)), strict=True))
    data = pd.DataFrame({names[role]: values for role, values in ROLES.items()})
    quoted = {
        role: name if name.isidentifier() and name not in ("class", "lambda") else f"`{name}`"
        for role, name in names.items()
    }
    chosen, sign = rng.sample(list(FACTORS), rng.randint(1, 2)), rng.choice([" + ", "+", " * ", "\n + "])
    columns = [np.ones(80), *itertools.chain(*map(FACTORS.get, chosen))]
    if "*" in sign and len(chosen) == 2:
        columns += [1.0 * one * other for one, other in itertools.product(*map(FACTORS.get, chosen))]
    design = np.column_stack(columns)
    model = ia.LinearRegression(f"{{y}} ~ {sign.join(chosen)}".format(**quoted))
    if not is_fitted(model, data):
        return False
    expected = design @ np.linalg.lstsq(design, ROLES["y"])[0]
    np.testing.assert_allclose(model.predict(data[::-1][:9]), expected[::-1][:9], atol=1e-7)
    return True


def mangled_formula(rng, _):
    text = rng.choice(
        ["y ~ a + b * g", "np.log(a) ~ C(k) + poly(b, 2)", "y ~ . - k", "y ~ (a + b)^2 + I(k > 1)"]
    )
    words = [
        "a",
        "g",
        " + k",
        "y",
        "C(",
        "I(",
        " - 1",
        " + 0",
        ":g",
        "/g",
        "^40",
        "**2",
        "()",
        "``",
        "[0]",
        " %in% ",
    ]
    return is_fitted(ia.LinearRegression(mangled(rng, text, words)), pd.DataFrame(ROLES))


def test_a_formula_fits_the_design_that_it_names(fuzz):
    assert fuzz(styled_formula, 40) > 0.5


def test_any_formula_is_fitted_or_refused(fuzz):
    assert 0.05 < fuzz(mangled_formula, 150) < 0.9
