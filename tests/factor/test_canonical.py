from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import inercia as ia

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
DUNE = pd.read_csv(Path(__file__).parents[1] / "reference" / "data" / "dune.csv", index_col=0)
SPECIES, SITES = DUNE.iloc[:, :30], DUNE[["A1", "Management", "Moisture"]]


@pytest.mark.parametrize("conditions", [None, ["A1"]])
def test_projected_lines_equal_fitted_ones(conditions):
    model = ia.CanonicalCA(conditions=conditions, categorical="Moisture").fit(SPECIES, SITES)
    table, sites = SPECIES.iloc[[4], ::-1], SITES.astype({"Moisture": float}).iloc[:, ::-1]
    for ours, fitted in [
        (model.transform(table, sites), model.rows_.coordinates),
        (model.project_rows(table, sites).cos2, model.rows_.cos2),
        (model.predict(sites.iloc[[4]]), model.fitted_rows_.coordinates),
        (model.project_columns(SPECIES).coordinates, model.columns_.coordinates),
    ]:
        pd.testing.assert_frame_equal(ours, fitted.loc[ours.index], atol=1e-10)


def test_one_factor_gives_the_analysis_of_the_pooled_table():
    model, pooled = (
        ia.CanonicalCA().fit(SPECIES, SITES["Management"]),
        ia.CA().fit(SPECIES.groupby(SITES["Management"]).sum()),
    )
    np.testing.assert_allclose(model.eigenvalues_, pooled.eigenvalues_)
    np.testing.assert_allclose(model.centroids_, pooled.rows_.coordinates, atol=1e-10)
    assert model.centroids_.index[0] == "Management:BF"


def test_units_frames_and_unused_levels_change_nothing():
    expected = ia.CanonicalCA().fit(SPECIES, SITES).eigenvalues_
    levels = pd.CategoricalDtype([*SITES["Management"].unique(), "unused"])
    for sites in (
        SITES.assign(A1=SITES["A1"] * 1e200, Moisture=SITES["Moisture"] + 1e12),
        SITES.astype({"Management": levels}),
        SITES.reset_index(drop=True).set_axis(np.arange(20) + 1),
        pl.DataFrame({name: SITES[name].tolist() for name in ("Management", "A1", "Moisture")}),
        SITES.to_numpy(),
    ):
        np.testing.assert_allclose(ia.CanonicalCA().fit(SPECIES, sites).eigenvalues_, expected)


@pytest.mark.parametrize("apart", [1, 3e-3, 1e-5])
def test_predictors_that_are_nearly_alike_give_the_analysis_of_their_span(apart):
    first, second = SITES["A1"], SITES["Moisture"]
    ours = ia.CanonicalCA().fit(SPECIES, pd.DataFrame({"a": first, "b": first + apart * second}))

    cells = SPECIES.to_numpy() / SPECIES.sum(axis=None)
    expected = np.outer(cells.sum(axis=1), cells.sum(axis=0))
    basis = np.linalg.qr(np.column_stack([np.ones(20), first, second]) * np.sqrt(cells.sum(axis=1))[:, None])[
        0
    ]
    values = np.linalg.svd(basis.T @ ((cells - expected) / np.sqrt(expected)), compute_uv=False)[:2]
    # The sum that makes the second predictor has already lost these digits.
    assert ours.eigenvalues_ == pytest.approx(values**2, rel=1e-13 / apart, abs=0)


def test_a_tiny_unconstrained_inertia_keeps_its_digits():
    table = np.array([[9.0, 1], [9, 1], [1, 9], [1, 9]]) + 2.0**-20 * np.array(
        [[1, -1], [-1, 1], [0, 0], [0, 0]]
    )
    model = ia.CanonicalCA().fit(table, pd.Series(["dry", "dry", "wet", "wet"]))
    # Four cells depart by 2^-20 from their group's, where 5 of 40 are expected.
    assert model.unconstrained_inertia_ == pytest.approx(4 * 2.0**-40 / 5 / 40, rel=1e-7, abs=0)


def test_an_idle_predictor_is_named_and_changes_nothing():
    with pytest.warns(ia.InerciaWarning, match="'twice', 'same'"):
        model = ia.CanonicalCA().fit(SPECIES, SITES.assign(twice=2 * SITES["A1"], same=3))
    assert model.pseudo_f_ == pytest.approx(ia.CanonicalCA().fit(SPECIES, SITES).pseudo_f_)
    assert model.test_terms(99).loc["same", ["df", "pvalue"]].tolist() == [0, 1]


def test_the_statistics_are_those_of_partial_fits():
    model = ia.CanonicalCA().fit(SPECIES, SITES)
    terms = model.test_terms(999, random_state=0)
    for name in SITES:
        partial = ia.CanonicalCA(conditions=SITES.columns.drop(name)).fit(SPECIES, SITES)
        assert terms.loc[name, "pseudo_f"] == pytest.approx(partial.pseudo_f_)
    assert terms["df"].tolist() == [1, 3, 1]
    assert model.test_terms(9, given="earlier")["inertia"].sum() == pytest.approx(model.constrained_inertia_)
    test = model.test(999, n_axes=5, random_state=0)
    assert test.total.statistic == pytest.approx(model.pseudo_f_)
    ratios = model.eigenvalues_ / (model.unconstrained_inertia_ / 14)
    np.testing.assert_allclose([axis.statistic for axis in test.by_axis], ratios)
    assert test.pvalues[0] < 0.01 < 0.2 < test.pvalues[-1]


def test_the_map_shows_the_predictors():
    model = ia.CanonicalCA().fit(SPECIES, SITES)
    places = {text.get_text(): getattr(text, "xy", None) for text in model.plot((2, 3)).texts}
    np.testing.assert_allclose(
        places["Management:NM"], model.centroids_.loc["Management:NM", ["Dim2", "Dim3"]]
    )
    points = model.fitted_rows_.coordinates[["Dim2", "Dim3"]]
    slopes = np.polyfit(SITES["A1"], points, 1, w=np.sqrt(model.rows_.masses))[0]
    assert np.arctan2(*places["A1"]) == pytest.approx(np.arctan2(*slopes))


def test_ties_are_found_in_spite_of_rounding():
    first = np.array([0.1, 0.2, 0.4, 5.1, 5.3, 5.4])
    test = (
        ia.CanonicalCA().fit(np.column_stack([first, 6 - first]), list("aaabbb")).test(49_999, random_state=0)
    )
    assert test.pvalue == pytest.approx(2 / 20, abs=4 * test.total.standard_error)


def test_a_saturated_model_warns_and_has_no_test():
    with pytest.warns(ia.InerciaWarning, match="fit every row"):
        model = ia.CanonicalCA().fit(SPECIES[:4], np.random.default_rng(0).normal(size=(4, 3)))
    np.testing.assert_allclose(model.eigenvalues_, ia.CA().fit(SPECIES[:4]).eigenvalues_)
    with pytest.raises(ValueError, match="Use fewer"):
        model.test()


@pytest.mark.parametrize(
    ("options", "sites", "message"),
    [
        ({}, None, "requires y"),
        ({}, SITES.drop(7), "no row 7"),
        ({}, SITES.to_numpy()[1:], "20 rows, but the predictors have 19"),
        ({}, SITES.assign(A1=SITES["A1"].drop(3)), "'A1' is missing in row 3"),
        ({}, SITES.assign(A1=np.inf), "'A1' is inf in row 1"),
        ({}, SITES.assign(code=[f"s{k}" for k in range(20)]), "'code' has another level in every row"),
        ({}, SITES.assign(day=pd.date_range("2020", periods=20)), "'day' holds datetime"),
        ({}, SITES[["A1"]] * 0, "constant"),
        ({"conditions": "a1"}, SITES, "nearest is 'A1'"),
        ({"conditions": SITES.columns}, SITES, "no predictor besides"),
    ],
)
def test_bad_predictors_are_named(options, sites, message):
    with pytest.raises(ValueError, match=message):
        ia.CanonicalCA(**options).fit(SPECIES, sites)


def test_what_a_fit_cannot_give_is_refused():
    model = ia.CanonicalCA(conditions="A1").fit(SPECIES, SITES)
    for call, message in [
        (lambda: model.transform(SPECIES), "Pass them as y"),
        (lambda: model.predict(SITES.assign(Management="XF")), "'Management' has the level 'XF'"),
        (lambda: model.predict(SITES.drop(columns="A1")), "'A1' is missing"),
        (lambda: model.bootstrap(9).rows, "rows are the sample"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()
