import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import special, stats
from scipy.spatial.distance import cdist, pdist

import inercia as ia
from inercia import kernels
from inercia.cluster._describe import Describer
from inercia.tables._weights import RowWeights

from .samples import GivenAxes, blobs

POINTS, GROUPS = blobs([40, 30, 20], apart=2)
RNG = np.random.default_rng(2)
DATA = POINTS.assign(age=RNG.normal(40, 9, 90) + GROUPS, town=RNG.choice(list("abc"), 90), flag=GROUPS == 1)
WEIGHTS, COPIES = RNG.lognormal(size=90), RNG.integers(0, 4, 90)


def same(first, second, parts=("v_tests", "means", "pvalues", "numbers", "categories")):
    for part in parts:
        pd.testing.assert_frame_equal(getattr(first, part), getattr(second, part), rtol=1e-9)


def test_weighted_v_tests_follow_their_formula():
    found = ia.describe_groups(DATA, GROUPS, sample_weight=WEIGHTS)

    for feature, x in {"age": DATA["age"], "town:b": DATA["town"] == "b"}.items():
        u, m = WEIGHTS * (x - np.average(x, weights=WEIGHTS)), np.bincount(GROUPS)
        expected = np.bincount(GROUPS, u) / np.sqrt(m * (90 - m) / 89 * np.var(u))
        np.testing.assert_allclose(found.v_tests.loc[feature], expected)
        np.testing.assert_allclose(
            found.means.loc[feature], np.bincount(GROUPS, WEIGHTS * x) / np.bincount(GROUPS, WEIGHTS)
        )
    same(found, ia.describe_groups(DATA, GROUPS, sample_weight=1000 * WEIGHTS, random_state=found.seed))


def test_the_weighted_chi_square_is_the_quadratic_form_of_the_weighted_sums():
    indicators = pd.get_dummies(DATA["town"]).to_numpy(float)
    u = WEIGHTS[:, None] * (indicators - np.average(indicators, 0, WEIGHTS))
    inverse = np.linalg.pinv(u.T @ u / 90, rtol=1e-10)
    expected = sum(
        len(part) * part.mean(0) @ inverse @ part.mean(0) for part in (u[g == GROUPS] for g in range(3))
    )

    found = ia.describe_groups(DATA, GROUPS, sample_weight=WEIGHTS)

    assert found.categories.loc["town", "chi_square"] == pytest.approx(expected)


def test_frequencies_equal_repeated_rows():
    repeated = DATA.iloc[np.arange(90).repeat(COPIES)].reset_index(drop=True)

    same(
        ia.describe_groups(DATA, GROUPS, frequency=COPIES),
        ia.describe_groups(repeated, GROUPS.repeat(COPIES)),
    )
    same(
        GivenAxes().fit(POINTS, COPIES).describe(DATA),
        GivenAxes().fit(repeated[POINTS.columns]).describe(repeated),
        ("v_tests", "pvalues", "correlations", "category_effects", "eta2", "variable_pvalues"),
    )


def test_each_variable_is_described_where_it_was_observed():
    holes = DATA[["age", "town"]].copy()
    holes.iloc[:10] = None
    groups = pd.Series(GROUPS, DATA.index, "Int64").mask(np.arange(90) >= 85)

    same(ia.describe_groups(holes, groups), ia.describe_groups(holes[10:85], GROUPS[10:85]))
    with pytest.warns(ia.InerciaWarning, match="'age' has no values in group 2"):
        found = ia.describe_groups(DATA.assign(age=DATA["age"].mask(GROUPS == 2)), GROUPS)
    assert found.v_tests.loc["age", 2] == 0
    assert "Group 2" in repr(found)


def test_axes_are_described_where_each_variable_was_observed():
    holes = DATA[["age", "town"]].copy()
    holes.iloc[:30] = None

    found, complete = GivenAxes().fit(POINTS).describe(holes), GivenAxes().fit(POINTS[30:]).describe(holes)

    same(found, complete, ("v_tests", "pvalues", "correlations", "category_effects", "eta2"))


def test_a_weighted_axis_gives_an_indicator_the_same_v_test_as_a_number_or_a_category(drugs):
    ca = ia.CA(2).fit(drugs)
    flag = np.arange(22) % 3 == 0

    found = ca.describe(pd.DataFrame({"number": 1.0 * flag, "flag": flag}))

    np.testing.assert_allclose(found.v_tests.loc["number"], found.v_tests.loc["flag:True"])
    np.testing.assert_allclose(found.eta2.loc["number"], found.eta2.loc["flag"])


def test_constants_huge_numbers_and_unused_levels_do_no_harm():
    town = pd.Categorical(DATA["town"], list("abcz"))
    data = DATA.assign(one=0.1, same="x", huge=DATA["age"] * 1e200, far=DATA["age"] + 1e9, town=town)

    found = ia.describe_groups(data, GROUPS)

    np.testing.assert_allclose(found.v_tests.loc[["one", "same:x"]], 0, atol=1e-12)
    np.testing.assert_allclose(
        found.v_tests.loc[["huge", "far"]], found.v_tests.loc[["age", "age"]], atol=1e-6
    )
    assert found.variable_pvalues[["one", "same"]].tolist() == [1, 1]
    assert "town:z" not in found.v_tests.index
    assert np.isfinite(found.typical()["distance"]).all()


def test_category_tails_are_scipys_and_stay_finite_where_those_underflow():
    table = np.array([[3, 0, 14], [9, 2, 1], [40, 5, 33]])
    law = stats.hypergeom(table.sum(), table.sum(1, keepdims=True), table.sum(0))
    lower = law.cdf(table) - law.pmf(table) / 2

    np.testing.assert_allclose(
        np.exp(kernels.log_hypergeometric_tails(table)), np.minimum(lower, 1 - lower), 1e-6
    )
    certain = np.log(0.5) - special.gammaln(2e6 + 1) + 2 * special.gammaln(1e6 + 1)
    np.testing.assert_allclose(kernels.log_hypergeometric_tails(np.diag([1e6, 1e6])), certain)


def test_a_sparse_chi_square_test_is_simulated():
    data = pd.DataFrame({"answer": list("yyynnn"), "group": list("aaabbb")})

    found = ia.describe_groups(data, "group", random_state=0)

    assert found.variable_pvalues["answer"] == pytest.approx(0.1, abs=0.04)  # Pearson's law says 0.014.
    assert ia.describe_groups(data, "group").seed != found.seed == 0


def test_a_sparse_weighted_table_is_tested_against_shuffled_groups():
    answers, groups = pd.DataFrame({"a": list("yynynnn")}), np.array([0, 0, 0, 1, 1, 1, 1])
    weights = np.array([5, 3, 1, 1, 2, 1, 4])
    u = weights * ((answers["a"] == "y") - 9 / 17)
    sums = np.abs([u[list(chosen)].sum() for chosen in itertools.combinations(range(7), 3)])

    found = ia.describe_groups(answers, groups, sample_weight=weights, random_state=0)

    # For unit noise x, u is this matrix times x: the variance of a group's sum, over what the v-test expects.
    to_u = weights[:, None] * (np.eye(7) - weights / 17)
    effect = (to_u[:3].sum(axis=0) ** 2).sum() / ((to_u**2).sum() / 7 * 3 * 4 / 6)
    expected = stats.chi2.sf(stats.chi2.isf(np.mean(sums >= sums[0] - 1e-9), 1) / effect, 1)
    # Four Monte Carlo errors.
    assert found.variable_pvalues["a"] == pytest.approx(expected, abs=0.03)
    np.testing.assert_allclose(found.pvalues, found.variable_pvalues["a"])


@pytest.mark.parametrize(
    "fitted", [ia.HierarchicalClustering(3), ia.KMeans(3, random_state=0), GivenAxes()], ids=type
)
def test_variables_that_built_the_result_get_p_values_only_on_request_and_as_nominal(fitted):
    fitted.fit(POINTS)

    default, asked = fitted.describe(DATA), fitted.describe(DATA, nominal=True)

    first = default.v_tests.columns[0]
    assert default.variable_pvalues.index.tolist() == ["age", "town", "flag"]
    assert "x0" in default.v_tests.index.difference(default.pvalues.index)
    assert default.of(first).loc["x0", "pvalue"] is asked.of(first).loc["x0", "pvalue"] is pd.NA
    assert asked.of(first).loc["x0", "nominal_pvalue"] == asked.pvalues.loc["x0", first]
    assert "withheld" in repr(default)
    assert "nominal_pvalue" in repr(asked)


def test_after_a_fit_without_names_every_variable_may_be_active():
    tree = ia.HierarchicalClustering(3).fit(POINTS.to_numpy())

    assert tree.describe(DATA).pvalues.empty
    assert tree.describe(DATA, active=POINTS.columns).variable_pvalues.index.tolist() == [
        "age",
        "town",
        "flag",
    ]


def test_rows_are_matched_by_label_or_else_by_position():
    tree = ia.HierarchicalClustering(3).fit(POINTS)

    for data in (
        DATA[::-1],
        pd.concat([DATA.add_suffix("+", axis=0), DATA]),
        pl.DataFrame(DATA.to_dict("list")),
    ):
        same(tree.describe(data), tree.describe(DATA))
    with pytest.raises(ValueError, match="lacks the rows 'r0'"):
        tree.describe(DATA[1:])


def test_positions_are_not_mistaken_for_shuffled_labels():
    shuffled = DATA.reset_index(drop=True).sample(frac=1, random_state=0)
    tree = ia.HierarchicalClustering(3).fit(shuffled[POINTS.columns].to_numpy())
    labelled = ia.HierarchicalClustering(3).fit(shuffled[POINTS.columns])

    for found in (tree.describe(shuffled), labelled.describe(pl.DataFrame(shuffled.to_dict("list")))):
        np.testing.assert_allclose(found.means.loc["age"], shuffled["age"].groupby(tree.labels_).mean())


@pytest.mark.parametrize("X", [POINTS, pdist(POINTS)], ids=["points", "distances"])
def test_typical_rows_are_nearest_their_centre_and_distinctive_ones_farthest_from_the_others(X):
    tree = ia.HierarchicalClustering(3).fit(X, sample_weight=WEIGHTS)
    centres = [np.average(POINTS[tree.labels_ == k], 0, WEIGHTS[tree.labels_ == k]) for k in range(3)]
    distances = pd.DataFrame(cdist(POINTS, centres), tree.clusters_.index)[tree.labels_ == 1]

    found = tree.describe(DATA)

    for ours, theirs in [
        (found.typical(4), distances[1].nsmallest(4)),
        (found.distinctive(4), distances[[0, 2]].min(axis=1).nlargest(4)),
    ]:
        assert ours.loc[1, "row"].tolist() == theirs.index.tolist()
        np.testing.assert_allclose(ours.loc[1, "distance"], theirs)


def test_any_grouping_measures_rows_on_standardized_numbers_and_chi_square_categories():
    dummies = pd.get_dummies(DATA["town"]).astype(float)
    space = (dummies / np.sqrt(dummies.mean())).assign(age=DATA["age"] / DATA["age"].std(ddof=0))[GROUPS == 0]

    typical = ia.describe_groups(DATA[["age", "town"]], GROUPS).typical(100).loc[0]

    np.testing.assert_allclose(typical["distance"], np.sort(np.linalg.norm(space - space.mean(), axis=1)))


def test_axes_are_described_by_correlations_and_analyses_of_variance():
    found, axis = GivenAxes().fit(POINTS).describe(DATA), POINTS["x1"]

    pearson, by_town = stats.pearsonr(DATA["age"], axis), axis.groupby(DATA["town"])
    assert found.correlations.loc["age", "Dim2"] == pytest.approx(pearson.statistic)
    assert found.pvalues.loc["age", "Dim2"] == pytest.approx(pearson.pvalue)
    assert found.pvalues.loc["town:b", "Dim2"] == pytest.approx(
        stats.pearsonr(DATA["town"] == "b", axis).pvalue
    )
    assert found.eta2.loc["town", "Dim2"] == pytest.approx(by_town.transform("mean").var() / axis.var())
    anova = stats.f_oneway(*(part for _, part in by_town))
    assert found.variable_pvalues.loc["town", "Dim2"] == pytest.approx(anova.pvalue)
    np.testing.assert_allclose(found.category_effects["Dim2"][:3], by_town.mean() - by_town.mean().mean())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data": DATA.assign(name=DATA.index)}, "'name'.*identifier"),
        ({"data": DATA.assign(day=pd.Timestamp("2020-01-01"))}, "'day' holds datetime"),
        ({"data": DATA.assign(age=np.inf)}, "row 'r0', column 'age' is inf"),
        ({"data": DATA.assign(age=np.nan)}, "'age' has no values"),
        ({"data": DATA.assign(**{"town:a": 1})}, "named 'town:a'"),
        ({"data": DATA[["age", "age"]]}, "labelled 'age'"),
        ({"groups": "twon"}, "nearest is 'town'"),
        ({"groups": GROUPS[1:]}, "89 entries for 90 rows"),
        ({"groups": np.full(90, np.nan)}, "No row has a group"),
        ({"categorical": ["aeg"]}, "nearest is 'age'"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        ia.describe_groups(**{"data": DATA, "groups": GROUPS, **change})


def test_noise_does_not_stand_out_in_a_small_group_of_heavy_weights():
    groups = np.repeat([0, 1, 2], [60, 270, 270])
    weights = np.where(groups == 0, 3.0, 1.0)
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(600, 400))).add_prefix("v")
    sample = Describer.read(
        pd.DataFrame({"number": 1.0 * (groups == 0), "flag": groups == 0}),
        RowWeights.of_masses(weights),
        *(pd.Index([]), None, None, False),
    )

    found, axes = ia.describe_groups(noise, groups, sample_weight=weights), sample.by_axes(noise.to_numpy())

    # The standard error is 0.011. The v-test alone passes 1.96 for about a quarter of these variables.
    for pvalues in (found.pvalues[0], axes.pvalues.loc["number"], axes.pvalues.loc["flag:True"]):
        assert 0.02 < (pvalues <= 0.05).mean() < 0.08
    assert (found.variable_pvalues <= 0.05).mean() < 0.08
    assert (axes.variable_pvalues.loc["flag"] <= 0.05).mean() < 0.08
    assert (found.v_tests[0].abs() > 1.96).mean() > 0.2


def test_noise_does_not_stand_out_in_the_cluster_of_a_row_with_most_of_the_mass():
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(9, 400)))

    found = ia.describe_groups(noise, [0, 0, 1, 1, 1, 1, 2, 2, 2], sample_weight=[20] + [1] * 8)

    assert (found.pvalues[0] <= 0.05).mean() < 0.065 < 0.12 < (found.v_tests[0].abs() > 1.96).mean()
