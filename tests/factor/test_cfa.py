import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.model_selection import GridSearchCV

import inercia as ia

HERE = Path(__file__).parent
PUPILS = pd.read_csv(HERE.parent / "reference" / "data" / "holzinger.csv", index_col=0)
# From lavaan 0.6-14: cfa, parameterEstimates, standardizedSolution, fitMeasures and lavPredict.
LAVAAN = json.loads((HERE / "lavaan_holzinger.json").read_text(encoding="utf-8"))
THREE = "visual =~ x1 + x2 + x3\ntextual =~ x4 + x5 + x6\nspeed =~ x7 + x8 + x9"
FIGURES = ["estimate", "standard_error", "standardized", "standardized_error"]


def assert_same_fit(first, second, tolerance=1e-7):
    pd.testing.assert_frame_equal(first.parameters_, second.parameters_, rtol=0, atol=tolerance)
    pd.testing.assert_series_equal(first.fit_indices_, second.fit_indices_, rtol=tolerance)


@pytest.mark.filterwarnings("ignore:The factor 'speed' has only 'x7'")
@pytest.mark.parametrize("name", LAVAAN)
def test_richer_models_agree_with_lavaan(name):
    case = LAVAAN[name]
    model = ia.CFA(case["model"], **case["options"]).fit(PUPILS)

    def key(label):
        return "~~".join(sorted(label.split("~~")))

    ours = model.parameters_[FIGURES].rename(key)
    assert set(ours.index) == set(map(key, case["parameters"]))
    # lavaan's optimiser stops at about this distance.
    expected = list(case["parameters"].values())
    np.testing.assert_allclose(ours.loc[list(map(key, case["parameters"]))], expected, rtol=0, atol=5e-5)
    fit = pd.Series(case["fit"])
    if name == "wishart":  # lavaan's likelihood then has n times the covariances of divisor n - 1.
        fit[["aic", "bic"]] -= 9
    np.testing.assert_allclose(model.fit_indices_[fit.index], fit, rtol=1e-5)
    np.testing.assert_allclose(model.transform(PUPILS).iloc[0], case["first_scores"], rtol=0, atol=5e-5)


@pytest.mark.parametrize(
    "text",
    [
        "visual=~x1+x2+x3;textual=~x4+x5+x6;speed=~x7+x8+x9;",
        "# Three; of them\nvisual =~ x1 + x2 + # x4 ~~ x5\n\n x3 ! note\ntextual =~ x4\n + x5 + x6\r\n"
        "speed =~\n x7 + x8 + x9",
        "visual =~ x1 + x2; textual = ~ 1*x4 + b*x5 + `x6`; speed =~ 1e+0*x7 + x8 + start(-2)*x9;"
        "visual =~ x3",
        THREE + "\nx1 + x2 ~~ 0*x4 + (-0.0)*x5\nspeed ~~ NA*visual + label('r')*visual",
    ],
    ids=["semicolons", "comments and continuations", "modifiers", "several on the left"],
)
def test_ways_to_write_one_model_agree(text):
    model = ia.CFA(text).fit(PUPILS)
    assert model.chi_square_[:2] == (pytest.approx(85.30552177, abs=1e-6), 24)
    assert model.parameters_.loc["speed=~x9", "estimate"] == pytest.approx(1.08153, abs=1e-5)


def test_names_may_hold_spaces_and_signs():
    names = {"x1": "a + b; #1", "x2": "année 2", "x3": "2nd"}
    model = ia.CFA("my factor =~ `a + b; #1` + année 2 + 2nd").fit(PUPILS.rename(columns=names))
    assert list(model.loadings_.index) == list(names.values())
    assert list(model.loadings_.columns) == ["my factor"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("speed ~ visual", r"Line 4 .* uses ~,"),
        ("d := a - b", r"Line 4 .* uses :="),
        ("x1 ~~ x2 +", r"Line 4 .* lacks a variable"),
        ("x1 ~~ x2 +\nx3 ~~ x4", r"Line 4 .* lacks a variable"),
        ("x1 ~~ x2 + + x3", r"Line 4 .* cannot be read from '\+ x3'"),
        ("x1 x2", r"Line 4 .* has no operator"),
        ("x1 ~~ x2 x3 ~~ x4", r"Line 4 .* more than one operator"),
        ("\nx1 ~~ X2", r"Line 5 .* names 'X2'.* nearest is 'x2'"),
        ("x1 ~~ exit(1)*x2", r"Line 4 .* cannot be read"),
        ("x1 ~~ 1e999*x2", r"Line 4 .* past the limit"),
        ("2*x1 ~~ x2", r"Line 4 .* on the left"),
        ("x1 =~ x2", r"Line 4 .* column 'x1' as a factor"),
        ("x1 ~~ 1*x2; x2 ~~ 2*x1", r"Line 4 .* second value"),
        ("a == b", r"Line 4 .* no parameter has that label"),
        ("x1 ~~ a*1*x1; x2 ~~ a*2*x2", "'x1~~x1', 'x2~~x2' are to be equal"),
        ("visual =~ speed; speed =~ visual", "in a circle"),
    ],
)
def test_a_bad_line_is_named(line, message):
    with pytest.raises(ValueError, match=message):
        ia.CFA(f"{THREE}\n{line}").fit(PUPILS)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("f =~ x1 + x2", "parameters 'f=~x2', 'x1~~x1', 'x2~~x2', 'f~~f' can .* 1 more than"),
        (
            "f =~ NA*x1 + x2 + x3; g =~ x4 + x5 + x6",
            "parameters 'f=~x1', 'f=~x2', 'f=~x3', 'f~~f', 'f~~g' can",
        ),
        ("f =~ x1 + x2; g =~ x4 + x5 + x6; f ~~ 0*g", "parameters 'f=~x2', 'x1~~x1', 'x2~~x2', 'f~~f' can"),
        ("f =~ x1 + x2 + x3; g =~ x4 + x5 + x6; h =~ f + g", "parameters 'h=~g', 'f~~f', 'g~~g', 'h~~h' can"),
        ("f =~ x1 + x2 + x3; x1 ~~ 0*x1; x2 ~~ 0*x2", "'x1', 'x2' with covariances that are not positive"),
        ({"f": "x1"}, "'f' needs a list"),
        ("x1 ~~ x2", "no factor"),
        (None, "model must be text"),
    ],
)
def test_a_model_that_cannot_be_fitted_is_refused_with_its_fault(model, message):
    with pytest.raises(ValueError, match=message):
        ia.CFA(model).fit(PUPILS)


def test_data_that_leave_a_model_unidentified_are_refused():
    matrix = np.kron(np.eye(2), [[1, 0.5], [0.5, 1]])
    with pytest.raises(ValueError, match=r"These data do not identify the model: 'f=~1', 'g=~3'"):
        ia.CFA({"f": [0, 1], "g": [2, 3]}).fit_matrix(matrix, 100)


def test_a_likelihood_with_no_maximum_and_too_few_steps_are_told_apart():
    matrix = [[1, 0.3, 0.3], [0.3, 1, 0], [0.3, 0, 1]]
    with pytest.raises(ValueError, match=r"did not converge.*'0~~0', 'f~~f' kept growing"):
        ia.CFA({"f": [0, 1, 2]}).fit_matrix(matrix, 100)
    with pytest.raises(ValueError, match="Raise max_iter"):
        ia.CFA(THREE, max_iter=1).fit(PUPILS)


def test_heywood_cases_are_named():
    with pytest.warns(ia.InerciaWarning, match="variance left to 0 is negative"):
        model = ia.CFA({"f": [0, 1, 2]}).fit_matrix([[1, 0.8, 0.8], [0.8, 1, 0.5], [0.8, 0.5, 1]], 100)
    assert model.uniquenesses_[0] == pytest.approx(1 - 0.8 * 0.8 / 0.5)
    assert "Heywood" in model.summary()
    matrix = np.kron([[0.3, 0.4], [0.4, 0.3]], np.ones((2, 2))) + 0.7 * np.eye(4)
    with pytest.warns(ia.InerciaWarning, match="correlations among 'f', 'g' are impossible"):
        model = ia.CFA({"f": [0, 1], "g": [2, 3]}).fit_matrix(matrix, 100)
    assert model.factor_correlations_.loc["f", "g"] == pytest.approx(4 / 3)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: data.assign(x3=data.x1 - data.x2), "'x1', 'x2', 'x3' are collinear"),
        (lambda data: data.assign(x3=0.1), "'x3' is constant"),
        (lambda data: data.assign(x3=data.x3.mask(data.index == 7)), "row 7, column 'x3' is missing"),
        (lambda data: data.head(8), "only 8 rows for 9 variables"),
    ],
)
def test_bad_data_are_named(change, message):
    with pytest.raises(ValueError, match=message):
        ia.CFA(THREE).fit(change(PUPILS))


def test_other_columns_their_order_and_the_kind_of_frame_change_nothing():
    plain, data = ia.CFA(THREE).fit(PUPILS), PUPILS.iloc[::-1, ::-1].assign(name="text", gap=np.nan)
    assert_same_fit(ia.CFA(THREE).fit(data), plain)
    assert_same_fit(ia.CFA(THREE).fit(pl.DataFrame(data.to_dict("list"))), plain)
    assert_same_fit(ia.CFA(THREE).fit_matrix(PUPILS.cov(), len(PUPILS)), plain)
    pd.testing.assert_frame_equal(plain.transform(data), plain.transform(PUPILS).iloc[::-1])


@pytest.mark.parametrize("identification", ["marker", "variance"])
def test_units_and_reversed_items_change_only_what_they_should(identification):
    scales = np.array([1e-8, -1e9, 1, 1e6, 1e-5, 3, 1, 1e7, -1e-3])
    plain, scaled = (
        ia.CFA(THREE, identification=identification).fit(data) for data in (PUPILS, PUPILS * scales)
    )
    assert scaled.chi_square_ == pytest.approx(plain.chi_square_)
    expected = plain.standardized_loadings_ * np.sign(scales)[:, None]
    np.testing.assert_allclose(scaled.standardized_loadings_, expected, atol=1e-7)


def test_a_complex_sample_gets_no_normal_theory_pvalue():
    model = ia.CFA(THREE).fit(PUPILS.assign(school=np.arange(301) // 7), clusters="school")
    assert model.parameters_[["standard_error", "pvalue"]].isna().all(axis=None)
    assert np.isnan(model.chi_square_.pvalue)
    assert "Use bootstrap() and test()" in model.summary()
    assert "nan" not in model.summary().lower()
    assert model.bootstrap(99, random_state=0).unit == "clusters"


def test_a_model_with_nothing_free_or_nothing_to_test():
    fixed = ia.CFA("f =~ x1 + 1*x2; f ~~ 0.4*f; x1 ~~ 1*x1; x2 ~~ 1*x2").fit(PUPILS)
    ratio = np.linalg.solve([[1.4, 0.4], [0.4, 1.4]], PUPILS[["x1", "x2"]].cov(ddof=0))
    assert fixed.chi_square_.statistic == pytest.approx(
        301 * (np.trace(ratio) - np.log(np.linalg.det(ratio)) - 2)
    )
    assert fixed.test(99, random_state=0).pvalue > 0.5
    saturated = ia.CFA("f =~ x1 + x2 + x3").fit(PUPILS)
    assert "nan" not in saturated.summary().lower()
    with pytest.raises(ValueError, match="no degrees of freedom"):
        saturated.test()


@pytest.mark.filterwarnings("ignore:Heywood")
def test_the_score_is_the_likelihood_and_finds_the_better_model():
    wrong = "f =~ x1 + x4 + x7 + x2 + x5 + x8 + x3 + x6 + x9"
    assert GridSearchCV(ia.CFA(wrong), {"model": [wrong, THREE]}).fit(PUPILS).best_params_ == {"model": THREE}
    model = pickle.loads(pickle.dumps(ia.CFA(THREE).fit(PUPILS)))
    assert 301 * model.score(PUPILS) == pytest.approx(-3737.74492663)
    assert list(model.get_feature_names_out()) == ["visual", "textual", "speed"]
    assert json.loads(model.to_json()).keys() == model.tables().keys()


def test_the_diagram_shows_the_solution():
    model = ia.CFA(THREE + "\nx7 ~~ x8").fit(PUPILS)
    texts = {text.get_text() for text in model.plot().texts}
    solution = model.parameters_["standardized"]
    assert {"visual", f"x7 ({solution['x7~~x7']:.2f})"} <= texts
    assert {f"{solution[name]:.2f}" for name in ("speed=~x9", "x7~~x8", "visual~~speed")} <= texts


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("f =~ x1 + x2 + x3 * x4 + x5", "column 'x3' before a"),
        ("f =~ x1 + x2 + x3 + x3", "lists 'x3' twice"),
        ("f =~ x1 + a*b*x2 + a*x3 + x4", "more than one label"),
        ("f =~ x1 + 1*2*x2 + x3 + x4", "more than one value"),
    ],
)
def test_slips_that_would_lose_part_of_a_model_are_refused(model, message):
    with pytest.raises(ValueError, match=message):
        ia.CFA(model).fit(PUPILS)
