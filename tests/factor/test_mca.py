import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

import inercia as ia
from study.respondents import Respondents

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
D = pd.DataFrame({"a": list("yynny"), "b": list("ynnny"), "c": list("uvvuu")})
METHODS = ["indicator", "burt", "adjusted", "joint"]
MISSING = ["passive", "category", "impute"]


def survey(n=300, questions=6, levels=4, traits=(0.6, 0.35), missing=0.0, seed=0):
    rng = np.random.default_rng(seed)
    answers = Respondents(n, questions, levels, traits)(rng)[0].rename(columns="q{}".format)
    return answers.mask(rng.random(answers.shape) < missing) if missing else answers


def assert_same(one, other, atol=1e-9):
    np.testing.assert_allclose(one.eigenvalues_, other.eigenvalues_, atol=atol)
    np.testing.assert_allclose(one.columns_.coordinates, other.columns_.coordinates, atol=100 * atol)


@pytest.mark.parametrize(
    ("options", "fitting", "expected"),
    [
        ({}, {}, [0.676606, 0.277778, 0.045616]),
        ({"method": "adjusted"}, {}, [0.265131]),
        ({"passive": ["c:v"], "n_components": 2}, {}, [0.590212, 0.176952]),
        ({"passive": {"c": "v"}, "n_components": 2}, {}, [0.590212, 0.176952]),
        ({}, {"frequency": [2, 1, 1, 1, 1]}, [0.710927, 0.25, 0.039073]),
    ],
    ids=str,
)
def test_the_five_row_example_has_its_known_eigenvalues(options, fitting, expected):
    mca = ia.MCA(**options).fit(D, **fitting)
    assert mca.eigenvalues_ == pytest.approx(expected, abs=5e-7)
    np.testing.assert_allclose(mca.columns_.contributions.sum(), 1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    "alone", [D[:1], D[:1].iloc[:, ::-1], D.astype("category")[:1], D.to_numpy()[:1]], ids=range(4)
)
def test_a_row_projected_alone_lies_where_it_was_fitted(method, alone):
    mca = ia.MCA(1, method).fit(D)
    projected = np.asarray(mca.transform(alone))[0, 0]

    assert projected == pytest.approx(mca.rows_.coordinates.iloc[0, 0])
    assert method == "joint" or abs(projected) == pytest.approx(0.969201, abs=5e-7)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("levels", [2, 4, 40])
def test_mca_is_the_ca_of_the_indicator_table_and_of_the_burt_table(levels, weighted):
    answers = survey(2000, 7, levels)
    weights = np.random.default_rng(1).uniform(0.2, 3, len(answers)) if weighted else np.ones(len(answers))
    indicators = pd.get_dummies(answers.astype("category"), dtype=float)
    weighted_rows = indicators.mul(weights, axis=0)

    for method, table in (("indicator", weighted_rows), ("burt", weighted_rows.T @ indicators)):
        mca, ca = ia.MCA(3, method).fit(answers, sample_weight=weights), ia.CA(3).fit(table)
        np.testing.assert_allclose(mca.eigenvalues_, ca.eigenvalues_)
        assert mca.total_inertia_ == pytest.approx(ca.total_inertia_)
        for side in ("columns_", "rows_")[: 1 + (method == "indicator")]:
            for result in ("contributions", "cos2", "distances"):
                ours, theirs = (getattr(getattr(model, side), result) for model in (mca, ca))
                np.testing.assert_allclose(ours, theirs, atol=1e-9)


def test_missing_answers_are_passive_by_default():
    answers = survey(missing=0.1)
    explicit = ia.MCA(missing="category", passive=[f"{name}:NA" for name in answers]).fit(answers)
    default = ia.MCA().fit(answers)

    assert_same(default, explicit)
    np.testing.assert_allclose(default.rows_.cos2, explicit.rows_.cos2, atol=1e-10)
    assert default.columns_.labels[0] == "q0:0"


def test_imputation_reaches_the_fixed_point_of_filling_in_repeatedly():
    answers = survey(missing=0.12)
    indicators = pd.get_dummies(answers.astype("category"), dtype=float).to_numpy()
    absent = answers.isna().to_numpy().repeat(4, axis=1)
    filled = np.where(absent, 0.25, indicators)
    for _ in range(400):
        shares = filled.mean(axis=0)
        left, values, right = np.linalg.svd(
            (filled - shares) / np.sqrt(6 * shares * 300), full_matrices=False
        )
        shrunk = values[:2] - np.mean(values[2:18] ** 2) / values[:2]
        filled = np.where(
            absent, shares + (left[:, :2] * shrunk) @ right[:2] * np.sqrt(6 * shares * 300), indicators
        )

    mca = ia.MCA(2, missing="impute").fit(answers)

    np.testing.assert_allclose(mca.eigenvalues_, values[:2] ** 2, rtol=1e-8)
    np.testing.assert_allclose(
        abs(mca.rows_.coordinates), abs(left[:, :2] * values[:2]) * np.sqrt(300), atol=1e-7
    )


@pytest.mark.parametrize("missing", MISSING)
@pytest.mark.parametrize("method", METHODS)
def test_frequencies_weights_order_and_projection_are_consistent(method, missing):
    answers, rng = survey(missing=0.05), np.random.default_rng(2)
    before, counts = answers.copy(), rng.integers(0, 4, len(answers))
    model = ia.MCA(2, method, ["q1:2"], missing)
    repeated = pickle.loads(pickle.dumps(model.fit(answers.loc[answers.index.repeat(counts)])))

    assert_same(model.fit(answers, sample_weight=1000.0 * counts), repeated)
    assert_same(model.fit(answers.assign(n=counts)[::-1], frequency="n"), repeated)
    np.testing.assert_allclose(model.transform(answers[::-1]), model.rows_.coordinates, atol=1e-12)
    np.testing.assert_allclose(
        model.project_rows(answers[-1:]).distances, model.rows_.distances[:1], atol=1e-12
    )
    np.testing.assert_allclose(model.rows_.contributions.sum(), 1, rtol=1e-7)
    np.testing.assert_allclose(model.v_tests_, repeated.v_tests_, atol=1e-6)
    reordered = ia.MCA(2, method, ["q1:2"], missing).fit(answers.iloc[:, ::-1], frequency=counts)
    np.testing.assert_allclose(
        reordered.columns_.coordinates.loc[model.columns_.labels], model.columns_.coordinates, atol=1e-7
    )
    pd.testing.assert_frame_equal(answers, before)


@pytest.mark.parametrize("missing", ["passive", "impute"])
def test_a_new_missing_answer_is_placed_where_the_fit_had_none(missing):
    answers = survey().astype(float)
    mca = ia.MCA(2, missing=missing).fit(answers)
    blank = pd.DataFrame(np.nan, [0], answers.columns)

    np.testing.assert_allclose(mca.transform(blank), 0, atol=1e-12)
    with pytest.raises(ValueError, match="'q0' has a missing answer"):
        ia.MCA(missing="category").fit(answers).transform(blank)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.to_numpy(np.int64),
        lambda frame: np.asfortranarray(frame) - 7,
        lambda frame: frame.astype(np.int64) * 1000,
        lambda frame: frame.astype(float) / 3,
        lambda frame: frame.astype("Int64"),
        lambda frame: frame.astype(str),
        lambda frame: frame.astype(pd.CategoricalDtype([9, 0, 1, 7, 2, 3, *range(10, 400)])),
        lambda frame: frame.to_numpy().tolist(),
        lambda frame: pl.DataFrame(frame.astype(str).to_dict("list")),
    ],
    ids=["array", "negative", "large", "fractions", "nullable", "text", "unused levels", "lists", "polars"],
)
def test_every_coding_gives_the_same_result(convert):
    answers = survey()
    assert_same(ia.MCA().fit(convert(answers)), ia.MCA().fit(answers))


def test_whole_floats_project_as_the_integers_they_equal():
    mca = ia.MCA().fit(answers := survey() + 1)
    pd.testing.assert_frame_equal(mca.transform(answers.astype(float)), mca.rows_.coordinates)


def test_cos2_and_rates_do_not_depend_on_the_axes_kept():
    one, three = ia.MCA(1).fit(D), ia.MCA(3).fit(D)
    np.testing.assert_allclose(one.rows_.cos2["Dim1"], three.rows_.cos2["Dim1"])
    pd.testing.assert_frame_equal(one.rates_, three.rates_)
    np.testing.assert_allclose(one.spectrum(), three.eigenvalues_)


@pytest.mark.parametrize("method", ["adjusted", "joint"])
def test_independent_questions_have_no_adjusted_axis(method):
    with pytest.warns(ia.InerciaWarning, match="No axis exceeds 1/Q"):
        mca = ia.MCA(method=method).fit(pd.DataFrame({"a": list("xxyy"), "b": list("xyxy")}))
    assert mca.eigenvalues_.size == len(mca.rates_) == 0
    assert "100" not in mca.summary()
    assert mca.test(99).pvalue == 1


def test_supplementary_variables_may_be_added_after_the_fit():
    answers = survey()
    extra = pd.DataFrame({"twin": answers["q0"].astype("category"), "score": answers.sum(axis=1) / 2})
    declared = ia.MCA(supplementary=["twin", "score"]).fit(answers.join(extra))
    added = ia.MCA().fit(answers).add_supplementary(extra[::-1])

    pd.testing.assert_frame_equal(added.supplementary_v_tests_, declared.supplementary_v_tests_)
    np.testing.assert_allclose(
        added.supplementary_correlations_.iloc[0], added.rows_.coordinates.corrwith(extra["score"])
    )
    assert "score" in added.summary()
    with pytest.raises(ValueError, match="already has a variable named 'q1'"):
        added.add_supplementary(answers[["q1"]])


@pytest.mark.parametrize("method", ["indicator", "burt"])
def test_a_supplementary_copy_of_a_question_lands_on_it(method):
    answers = survey()
    mca = ia.MCA(3, method, supplementary="twin").fit(answers.assign(twin=answers["q0"].astype("category")))
    for result in ("coordinates", "cos2", "masses"):
        np.testing.assert_allclose(
            getattr(mca.supplementary_columns_, result), getattr(mca.columns_, result)[:4]
        )
    np.testing.assert_allclose(mca.question_contributions_ * 6 * mca.rows_.coordinates.var(ddof=0), mca.eta2_)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: ia.MCA().fit(D).transform(pd.DataFrame({"a": ["y"], "b": ["y"], "c": ["w"]})),
            "'c' has the level 'w'",
        ),
        (lambda: ia.MCA().fit(D).transform(D[["a", "b"]]), "column 'c' is missing"),
        (lambda: ia.MCA().fit(D.assign(id=list("vwxyz"))), "'id' has 5 different values"),
        (lambda: ia.MCA().fit(survey(100_000).assign(id=np.arange(100_000))), "'id' has 100,000 different"),
        (lambda: ia.MCA().fit(D.assign(day=pd.date_range("2020", periods=5))), "'day' holds dates"),
        (lambda: ia.MCA().fit(D.assign(none=None)), "'none' has no answers"),
        (lambda: ia.MCA(passive=["c:V"]).fit(D), "nearest is 'c:v'"),
        (lambda: ia.MCA(supplementary=["cc"]).fit(D), "nearest is 'c'"),
        (lambda: ia.MCA().fit(D[["a"]]), "two active columns"),
        (lambda: ia.MCA().fit(D, sample_weight=[1, 1, -1, 1, 1]), "row 2"),
        (lambda: ia.MCA().fit(D, frequency=[1, 1, 0.5, 1, 1]), "sample_weight"),
        (lambda: ia.MCA().fit(D, strata=[1, 1, None, 2, 2]), "strata is missing for row 2"),
        (lambda: ia.MCA().fit(D, strata=list("xxxxy")).test(), "stratum 'y' has only one individual"),
        (
            lambda: ia.MCA().fit(D, sample_weight=[1, 2, 1, 1, 1]).test(scheme="permutation"),
            'scheme="bootstrap"',
        ),
        (lambda: ia.MCA().fit(pd.DataFrame({"a:b": list("ccd"), "a": ["b:c", "e", "e"]})), "named 'a:b:c'"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@pytest.mark.parametrize("missing", ["passive", "category"])
def test_an_axis_of_break_offs_is_named(missing):
    answers = Respondents(1500, 24, 4, (), "break-offs")(np.random.default_rng(0))[0]
    with pytest.warns(ia.InerciaWarning, match="Axis 1 follows missing answers"):
        ia.MCA(2, missing=missing).fit(answers)


def test_a_respondent_who_makes_an_axis_is_named():
    answers = survey()
    answers.loc[17] = 9
    with pytest.warns(ia.InerciaWarning, match="row 17 makes .* of axis 1"):
        ia.MCA().fit(answers)


def test_a_joint_fit_that_does_not_converge_says_so(monkeypatch):
    solve = ia.kernels.joint_loadings
    monkeypatch.setattr(ia.kernels, "joint_loadings", lambda *arguments: solve(*arguments, sweeps=2))
    with pytest.warns(ia.InerciaWarning, match="did not converge"):
        ia.MCA(2, "joint").fit(survey())


def test_it_works_in_a_pipeline_and_finds_clusters_only_where_there_are_some():
    answers = survey(600, 12, 4, (0.9,))
    target = answers["q0"] > 1
    assert make_pipeline(ia.MCA(2), LogisticRegression()).fit(answers, target).score(answers, target) > 0.75
    assert len(set(ia.MCA(2).fit(answers).cluster().labels_)) == 2
    assert len(set(ia.MCA(2).fit(survey(600, 4, 3, ())).cluster().labels_)) == 1


@pytest.mark.parametrize("missing", MISSING)
def test_a_respondent_with_answers_of_their_own_can_be_set_aside(missing):
    people = survey(100, missing=0.03)
    people.loc[0] = [9, 9, 9, 1, 1, 1]
    mca, without = (
        ia.MCA(2, missing=missing, supplementary_rows=[0]),
        ia.MCA(2, missing=missing).fit(people[1:]),
    )
    with pytest.warns(ia.InerciaWarning, match="No active row has 'q0:9', 'q1:9', 'q2:9'"):
        placed = mca.fit_transform(people)

    assert_same(mca, without, atol=1e-7)
    pd.testing.assert_frame_equal(*(model.test(19, random_state=0).axes for model in (mca, without)))
    standard = without.columns_.standard_coordinates
    expected = standard.loc[["q3:1", "q4:1", "q5:1"]].sum() / 6 - without.columns_.masses @ standard
    for point in (placed.loc[0], mca.supplementary_rows_.coordinates.loc[0]):
        np.testing.assert_allclose(point, expected, atol=1e-5)


def test_editing_the_data_after_the_fit_changes_nothing():
    people = D.assign(age=[20.0, 30, 40, 50, 25])
    mca = ia.MCA(1, supplementary="age").fit(people)
    expected = people["age"].corr(mca.rows_.coordinates["Dim1"])
    people.loc[0, "age"] = 99

    assert mca.supplementary_correlations_.iloc[0, 0] == pytest.approx(expected)


def test_a_passive_code_may_be_written_as_the_frame_shows_it():
    coded = D.assign(c=[1.0, 9.0, 9.0, 1.0, 1.0])
    assert ia.MCA(1, passive={"c": 9.0}).fit(coded).eigenvalues_ == pytest.approx([0.590212], abs=1e-6)


@pytest.mark.parametrize(
    ("values", "message"),
    [(pd.date_range("2020", periods=40).date, "dates"), (np.arange(40) / 10, "40 different values with")],
    ids=["date objects", "rounded measurements"],
)
def test_values_that_repeat_are_not_always_categories(values, message):
    with pytest.raises(ValueError, match=f"'odd' .*{message}"):
        ia.MCA().fit(survey(200).assign(odd=np.tile(values, 5)))


@pytest.mark.parametrize("seed", range(6))
def test_joint_ca_gives_up_the_axes_that_would_diverge(seed):
    mca = ia.MCA(2, "joint").fit(survey(300, 4, 3, (0.8,), seed=seed))
    assert 0.02 < mca.eigenvalues_[0] < 1


def test_a_polars_enum_keeps_its_order():
    scale = ["never", "sometimes", "often", "always"]
    frame = pl.DataFrame({"x": pl.Series([*np.repeat(scale, [1, 4, 4, 1]), None], dtype=pl.Enum(scale))})
    assert set(ia.recode.MergeRare(0.15).fit(frame).rules_["x"].values()) == {
        "never+sometimes",
        "often+always",
    }
