import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn.base import clone

import inercia as ia
from study import crosstab_levels, levels

from .test_mca import survey

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
PEOPLE = survey(600, 6, 3, (0.6,), missing=0.05).astype("Int64")
WEIGHTS = np.random.default_rng(0).uniform(0.2, 3, len(PEOPLE))


@pytest.mark.parametrize("last", ["twelve bytes", "thirteen bytes"])
@pytest.mark.parametrize("missing", ["drop", "category"])
def test_text_in_polars_is_counted_as_in_pandas(last, missing):
    texts = np.array(["", "b", "ab", "ab\0", "é", "日本語", None, last], object)
    columns = dict(zip("xyz", np.random.default_rng(0).choice(texts, (3, 400)).tolist(), strict=True))
    whole = pl.DataFrame(columns)
    ours, theirs = pl.concat([whole[7:90], whole[90:]], rechunk=False), pd.DataFrame(columns)[7:]

    for frame in (ours, whole[7:]):
        pd.testing.assert_frame_equal(
            *(ia.crosstab(one, "x", "y", missing=missing).table for one in (frame, theirs))
        )
    options = {"missing": missing, "method": "pearson", "random_state": 0}
    pd.testing.assert_frame_equal(*(ia.screen(one, "x", ["z"], **options) for one in (ours, theirs)))


def test_simple_stacked_and_side_by_side_tables_agree_with_pandas():
    stacked = ia.crosstab(PEOPLE, ["q0", "q1"], ["q2", "q3", "q4"])
    blocks = [
        [pd.crosstab(PEOPLE[row], PEOPLE[column]) for column in ("q2", "q3", "q4")] for row in ("q0", "q1")
    ]

    np.testing.assert_array_equal(
        stacked.table, np.block([[block.to_numpy() for block in row] for row in blocks])
    )
    assert list(stacked.table.index[:4]) == ["q0:0", "q0:1", "q0:2", "q1:0"]
    assert stacked.subtables()["q1", "q3"].table.to_dict() == blocks[1][1].to_dict()


def test_an_interaction_has_a_line_for_each_combination():
    table = ia.crosstab(PEOPLE, ("q0", "q1"), "q2").table
    np.testing.assert_array_equal(table, pd.crosstab([PEOPLE["q0"], PEOPLE["q1"]], PEOPLE["q2"]))
    assert (table.index.name, table.index[1]) == ("q0 & q1", "0 & 1")


def test_missing_values_may_have_a_line_and_weights_have_a_mean_of_one():
    table = ia.crosstab(PEOPLE, "q0", "q1", missing="category", sample_weight=1000 * WEIGHTS).table
    expected = pd.crosstab(
        PEOPLE["q0"].fillna(9), PEOPLE["q1"].fillna(9), WEIGHTS / WEIGHTS.mean(), aggfunc="sum"
    )

    np.testing.assert_allclose(table, expected.fillna(0))
    assert table.index[-1] == "NA"


def test_a_multiple_response_counts_each_option_chosen():
    options = (PEOPLE[["q0", "q1", "q2"]] == 0).fillna(False)
    words = options.map({True: "yes", False: None}.get).assign(group=PEOPLE["q3"])
    expected = options.groupby(PEOPLE["q3"]).sum().T

    for data, chosen in ((options.assign(group=PEOPLE["q3"]), None), (words, "yes")):
        table = ia.crosstab(data, ia.MultipleResponse(list(options), chosen), "group")
        assert table.table.to_dict() == expected.to_dict()
        assert not table.counts_are_independent
    with pytest.raises(ValueError, match="'q0' is not 0 and 1"):
        ia.crosstab(words, ia.MultipleResponse(list(options)), "group")


def test_a_plain_crosstab_is_analysed_as_its_counts():
    table = ia.crosstab(PEOPLE, "q0", "q1")
    tests = [ia.CA().fit(data).test(random_state=0) for data in (table, table.table)]

    pd.testing.assert_frame_equal(tests[0].axes, tests[1].axes)
    assert ia.independence_test(table).pvalue == pytest.approx(stats.chi2_contingency(table.table).pvalue)
    np.testing.assert_allclose(
        ia.SquareCA().fit(table).eigenvalues_, ia.SquareCA().fit(table.table).eigenvalues_
    )


def test_asking_a_question_three_times_adds_no_evidence():
    people = survey(300, 2, 3, (0.55,), seed=1)
    copies = people.assign(again=people["q1"], thrice=people["q1"])
    once, stacked = ia.crosstab(people, "q0", "q1"), ia.crosstab(copies, "q0", ["q1", "again", "thrice"])
    exact = ia.independence_test(once, "monte_carlo", n_resamples=20_000, random_state=0)

    assert ia.independence_test(stacked.table).pvalue < exact.pvalue / 2  # What counting people thrice gives.
    for result in (
        ia.independence_test(stacked, n_resamples=20_000, random_state=0),
        ia.CA().fit(stacked).test(20_000, random_state=0),
    ):
        assert result.pvalue == pytest.approx(exact.pvalue, abs=6 * exact.standard_error)
    boots = [
        ia.CA().fit(table).bootstrap(20_000, method="partial", random_state=0) for table in (once, stacked)
    ]
    np.testing.assert_allclose(*(boot.rows.ellipses["area"] for boot in boots), rtol=0.05)
    assert [boot.unit for boot in boots] == ["counts", "individuals"]


@pytest.mark.parametrize(
    "sides", [(["q0"], ["q1", "q2", "q3"]), (["q0", "q1", "q2"], ["q3"])], ids=["wide", "tall"]
)
def test_frequencies_equal_repeated_people_in_tests_and_regions(sides):
    counts = np.random.default_rng(1).integers(0, 3, len(PEOPLE))
    tables = (
        ia.crosstab(PEOPLE, *sides, frequency=counts),
        ia.crosstab(PEOPLE.loc[PEOPLE.index.repeat(counts)], *sides),
    )
    models = [ia.CA(2, supplementary_columns=table.table.columns[-1:]).fit(table) for table in tables]

    pd.testing.assert_frame_equal(*(ca.test(99, n_axes=2, random_state=0).axes for ca in models))
    boots = [ca.bootstrap(500, random_state=0) for ca in models]
    pd.testing.assert_frame_equal(*(boot.rows.ellipses for boot in boots))
    assert boots[0].rows.contains(models[0].rows_.coordinates).all()


def test_what_would_treat_dependent_counts_as_independent_is_refused():
    table = ia.crosstab(PEOPLE, "q0", "q1", sample_weight=WEIGHTS)
    ca = ia.CA().fit(table)
    for call in (
        lambda: ca.test(unit="counts"),
        ca.delta_regions,
        lambda: ca.cluster(cut="wishart"),
        lambda: ia.independence_test(table, "pearson"),
        lambda: ia.CanonicalCA().fit(table, np.arange(len(table.table))),
    ):
        with pytest.raises(ValueError, match="crosstab"):
            call()


@pytest.mark.parametrize("correction", ["holm", "fdr"])
def test_screening_adjusts_the_p_value_of_each_table(correction):
    people = PEOPLE.join(survey(600, 3, 3, ()).add_prefix("noise")).assign(constant=1)
    with pytest.warns(ia.InerciaWarning, match="constant"):
        result = ia.screen(people, "q0", correction=correction, random_state=0)

    raw = np.array(
        [stats.chi2_contingency(pd.crosstab(people[name], people["q0"])).pvalue for name in result.index]
    )
    holm = [min(1, max((9 - k) * raw[k] for k in range(rank + 1))) for rank in range(9)]
    np.testing.assert_allclose(result["pvalue"], np.sort(raw))
    np.testing.assert_allclose(
        result["adjusted_pvalue"], holm if correction == "holm" else stats.false_discovery_control(raw)
    )


def test_subtables_of_a_weighted_survey_are_tested_by_their_design():
    people = PEOPLE.assign(weight=WEIGHTS, town=np.arange(600) % 60)
    table = ia.crosstab(people, "q0", ["q1", "q2"], sample_weight="weight", clusters="town")
    tests = table.tests(n_resamples=199, random_state=0)

    assert set(tests["method"]) == {"bootstrap of clusters"}
    assert tests["inertia"].iloc[1] == pytest.approx(
        ia.CA().fit(table.subtables()["q0", "q2"]).total_inertia_
    )


def test_a_subtable_has_the_same_inertia_under_the_g_test():
    expected = ia.CA().fit(pd.crosstab(PEOPLE["q1"], PEOPLE["q0"])).total_inertia_
    assert ia.screen(PEOPLE, "q0", ["q1"], method="g")["inertia"].item() == pytest.approx(expected)


def test_screening_takes_interactions_and_multiple_responses():
    agreed = ia.MultipleResponse(["q1", "q2"], chosen=[1, 2], name="agreed")
    combined, options = ia.screen(PEOPLE, ("q0", "q1")), ia.screen(PEOPLE, "q0", [agreed], n_resamples=9)
    table = pd.crosstab([PEOPLE["q0"], PEOPLE["q1"]], PEOPLE["q2"])

    assert sorted(combined.index) == ["q2", "q3", "q4", "q5"]
    assert combined.loc["q2", "inertia"] == pytest.approx(ia.CA().fit(table.to_numpy()).total_inertia_)
    assert options.loc["agreed", "n"] == (PEOPLE.dropna(subset="q0")[["q1", "q2"]] > 0).sum().sum()


@pytest.mark.parametrize(
    ("rows", "missing", "message"),
    [
        (pd.Series(list("xxyy")), "drop", "labels of columns, not a Series"),
        ([["a", "b"]], "drop", "a tuple combines"),
        ((), "drop", "lists no variable"),
        (("a", "b"), "drop", "Nobody answered all of 'a & b'"),
        ("a", "category", "named 'NA'"),
    ],
)
def test_a_bad_side_is_named(rows, missing, message):
    people = pd.DataFrame({"a": ["NA", None, "x", None], "b": [None, "y", None, "y"], "c": list("uuvv")})
    with pytest.raises(ValueError, match=message):
        ia.crosstab(people, rows, "c", missing=missing)


RELATIVES = [
    ia.CA(2, subset_rows=[0, 2, 3], subset_columns=[1, 2, 3]),
    ia.NonSymmetricCA(2),
    ia.NonSymmetricCA(2, predictor="columns"),
    ia.SquareCA(2),
    ia.SquareCA(2, "skew"),
]


@pytest.mark.parametrize(
    ("model", "columns"), [*((model, 4) for model in RELATIVES[3:]), *((model, 5) for model in RELATIVES[:3])]
)
@pytest.mark.parametrize("tall", [False, True])
def test_a_relative_counts_a_cluster_of_identical_people_once(model, columns, tall):
    rng = np.random.default_rng(5)
    before = rng.integers(4, size=3000)
    after = np.where(rng.random(3000) < 0.7, rng.integers(columns, size=3000), (before + before // 2) % 4)
    people, sides = pd.DataFrame({"a": before, "b": after}), "ba" if tall else "ab"
    families = people.loc[people.index.repeat(4)].reset_index()
    once = clone(model).fit(ia.crosstab(people, *sides).table)
    designed = clone(model).fit(ia.crosstab(families, *sides, clusters="index"))

    np.testing.assert_allclose(designed.eigenvalues_, once.eigenvalues_, rtol=1e-12)
    tests = [fit.test(2000, n_axes=2, random_state=0) for fit in (designed, once)]
    assert tests[0].unit == "clusters"
    assert tests[0].total.null.mean() == pytest.approx(tests[1].total.null.mean(), rel=0.15)
    assert tests[0].n_significant == tests[1].n_significant
    ours, theirs = (fit.bootstrap(2000, random_state=0) for fit in (designed, once))
    np.testing.assert_allclose(ours.eigenvalues.std(axis=0), theirs.eigenvalues.std(axis=0), rtol=0.1)
    assert ours.rows.ellipses["area"].sum() == pytest.approx(theirs.rows.ellipses["area"].sum(), rel=0.12)


@pytest.mark.parametrize("part", ["symmetric", "skew"])
@pytest.mark.parametrize("sides", ["ab", "ba"])
@pytest.mark.parametrize("missing", ["drop", "category"])
def test_a_square_crosstab_takes_levels_that_occur_on_one_side_only(part, sides, missing):
    rng = np.random.default_rng(6)
    before = rng.choice([0, 2, 3], 2000)
    after = np.where(rng.random(2000) < 0.6, rng.integers(4, size=2000), before)
    people = pd.DataFrame({"a": before, "b": np.where(rng.random(2000) < 0.1, np.nan, after)})
    levels = [0, 1, 2, 3, *[9] * (missing == "category")]
    counts = pd.crosstab(*(people[side].fillna(9) for side in sides))
    once = ia.SquareCA(2, part).fit(counts.reindex(index=levels, columns=levels, fill_value=0))
    families = people.loc[people.index.repeat(4)].reset_index()
    table = ia.crosstab(families, *sides, clusters="index", missing=missing)

    with pytest.warns(ia.InerciaWarning, match="occurs only in 'b'"):
        model = ia.SquareCA(2, part).fit(table)

    np.testing.assert_allclose(model.rows_.coordinates, once.rows_.coordinates, atol=1e-12)
    np.testing.assert_allclose(model.transform(table), once.rows_.coordinates, atol=1e-12)
    assert model.test(199, random_state=0).pvalue == 1 / 200
    ours, theirs = (fit.bootstrap(2000, random_state=0) for fit in (model, once))
    np.testing.assert_allclose(ours.eigenvalues.std(axis=0), theirs.eigenvalues.std(axis=0), rtol=0.1)
    assert ours.rows.ellipses["area"][0] == pytest.approx(theirs.rows.ellipses["area"][0], rel=0.15)


@pytest.mark.parametrize("model", [ia.CA(), ia.NonSymmetricCA(), ia.SquareCA()])
@pytest.mark.parametrize("keep", [True, False])
def test_a_cell_that_is_empty_by_chance_is_no_finding(model, keep):
    # The last cell expects 2.25 people, so one sample in ten leaves it empty.
    people = pd.DataFrame({"a": [0, 0, 1], "b": [0, 1, 0], "n": [810, 45, 45], "w": [1, 1.01, 1.01]})
    table = ia.crosstab(people, "a", "b", frequency="n", sample_weight="w")
    counts = ia.CA().fit([[810, 45], [45, 0]]).test(margins="free", random_state=0).pvalue

    test = clone(model).fit(table).test(keep_replicates=keep, random_state=0)

    assert counts > 0.05
    assert [test.pvalue, *test.pvalues] == pytest.approx([counts, counts], abs=0.04)
    assert ia.independence_test(table, random_state=0).pvalue == pytest.approx(counts, abs=0.04)


def test_a_cell_of_few_clusters_does_not_raise_the_level():
    case = next(case for case in crosstab_levels.cases() if "of 11, n = 2,000, clustered" in case.population)

    # Without raising the bootstrap's noise there, 8.7% of these samples are rejected.
    assert levels.rejection_rate(case, 300) < 0.07


def test_a_thin_cell_does_not_cost_an_oversampled_group_its_evidence():
    people = pd.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1], "n": [270, 30, 295, 5], "w": [50, 50, 1, 1]})
    table = ia.crosstab(people, "a", "b", frequency="n", sample_weight="w")

    assert ia.CA().fit(table).test(random_state=0).pvalue < 0.005
