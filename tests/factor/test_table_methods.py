"""Subset, non-symmetric and square analyses, and the properties that they share with the canonical one."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.base import clone

import inercia as ia
from tests.published.cases import CASES

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
NAMES = list("abcdefg")
TABLE = pd.DataFrame(np.random.default_rng(3).integers(2, 90, (7, 7)), NAMES, NAMES)
PREDICTORS = pd.DataFrame(
    {"x": [1, 5, 2, 8, 3, 4, 9], "soil": list("uuvvwwu"), "z": [0, 1, 1, 0, 2, 5, 1]}, NAMES
)
MODELS = {
    "subset": ia.CA(subset_rows=list("abcde"), subset_columns=list("bdfg")),
    "nonsymmetric": ia.NonSymmetricCA(),
    "nonsymmetric_columns": ia.NonSymmetricCA(predictor="columns"),
    "symmetric": ia.SquareCA(),
    "skew": ia.SquareCA(part="skew"),
    "canonical": ia.CanonicalCA(),
    "partial": ia.CanonicalCA(conditions="z"),
}


@pytest.fixture(params=MODELS)
def model(request):
    return clone(MODELS[request.param])


def test_order_and_the_number_of_axes_change_nothing(model):
    table, predictors = TABLE.copy(), PREDICTORS.copy()
    whole = clone(model).fit(table, predictors)
    model.set_params(n_components=2).fit(table.iloc[::-1, [3, 0, 6, 1, 5, 2, 4]], predictors.iloc[:, ::-1])
    for side in ("rows_", "columns_"):
        for result in ("coordinates", "cos2", "contributions"):
            ours, theirs = (getattr(getattr(fit, side), result) for fit in (model, whole))
            pd.testing.assert_frame_equal(ours.sort_index(), theirs.iloc[:, :2], atol=1e-10)
        np.testing.assert_allclose(getattr(whole, side).contributions.sum(), 1)
    pd.testing.assert_frame_equal(table, TABLE)
    pd.testing.assert_frame_equal(predictors, PREDICTORS)


def test_drawn_points_are_the_tabulated_ones(model):
    model = pickle.loads(pickle.dumps(model.fit(TABLE, PREDICTORS)))
    ax = model.plot((2, 3), regions=model.bootstrap(49, random_state=0))
    np.testing.assert_array_equal(ax.collections[0].get_offsets(), model.rows_.coordinates[["Dim2", "Dim3"]])
    assert "nan" not in model.summary().split()


def test_the_fitted_table_is_transformed_to_the_fitted_rows(model):
    points = model.fit_transform(TABLE, PREDICTORS).loc[model.rows_.labels]
    pd.testing.assert_frame_equal(points, model.rows_.coordinates, atol=1e-12)


def test_rows_are_clustered_on_the_axes(model):
    model.fit(TABLE, PREDICTORS)
    points, masses = model.rows_.coordinates, model.rows_.masses
    spread = masses @ (points - np.average(points, axis=0, weights=masses)) ** 2
    assert np.sum(model.cluster(2).inertia_gains_) == pytest.approx(spread.sum())


def test_threads_change_nothing(model):
    model.fit(TABLE, PREDICTORS)
    for result in (
        lambda jobs: model.test(3000, n_axes=3, random_state=1, n_jobs=jobs).by_axis[2].null,
        lambda jobs: model.bootstrap(3000, random_state=1, n_jobs=jobs).columns.covariances,
    ):
        np.testing.assert_array_equal(result(1), result(3))


def test_proportional_rows_have_no_axes(model):
    model.fit(pd.DataFrame(np.outer(np.arange(1, 8), np.arange(1, 8)), NAMES, NAMES), PREDICTORS)
    assert (model.eigenvalues_.size, model.total_inertia_) == (0, 0)
    assert "no axes" in model.summary()
    assert model.test(99, random_state=0).pvalue == 1
    with pytest.raises(ValueError, match="no axes"):
        model.bootstrap()


def test_totals_and_empty_lines_are_set_aside(model):
    table = TABLE.assign(none=0).reindex([*NAMES, "none"], fill_value=0)
    table["Total"] = table.sum(axis="columns")
    table.loc["Total"] = table.sum()
    with pytest.warns(ia.InerciaWarning, match="'none'"):
        ours = model.fit(table, PREDICTORS).eigenvalues_
    np.testing.assert_allclose(ours, model.fit(TABLE, PREDICTORS).eigenvalues_)


def test_a_bad_cell_is_named(model):
    table = TABLE.copy()
    table.loc["b", "e"] = -1
    with pytest.raises(ValueError, match="row 'b', column 'e'"):
        model.fit(table, PREDICTORS)


@pytest.mark.parametrize("name", ["subset", "nonsymmetric", "symmetric", "skew"])
def test_fractions_are_not_counts(name):
    with pytest.raises(ValueError, match="whole counts"):
        clone(MODELS[name]).fit(TABLE / 7).test()


@pytest.mark.parametrize(
    "model", [ia.CA(subset_columns=[0]), ia.NonSymmetricCA(), ia.SquareCA(), ia.SquareCA(part="skew")]
)
def test_the_smallest_table_has_every_result(model):
    model.fit([[30, 5], [14, 40]])
    assert model.test(199, random_state=0).axes["pvalue"].between(0, 0.2).all()
    boot = model.bootstrap(199, random_state=0)
    assert np.isfinite(boot.rows.ellipses["semi_major"]).all()
    assert "nan" not in f"{boot}{model.summary()}"
    model.plot(regions=boot)


@pytest.mark.parametrize("name", ["subset", "nonsymmetric", "nonsymmetric_columns"])
def test_projected_lines_equal_fitted_ones(name):
    model = clone(MODELS[name]).fit(TABLE)
    for fitted, projected in [
        (model.rows_, model.project_rows(TABLE)),
        (model.columns_, model.project_columns(TABLE)),
    ]:
        for result in ("coordinates", "cos2", "inertias"):
            np.testing.assert_allclose(
                getattr(projected, result).loc[fitted.labels], getattr(fitted, result), atol=1e-12
            )


@pytest.mark.parametrize("name", ["subset", "nonsymmetric", "nonsymmetric_columns"])
def test_all_axes_rebuild_the_cells_and_the_distances(name):
    model = clone(MODELS[name]).set_params(n_components=None).fit(TABLE)
    cells = model.rows_.labels, model.columns_.labels
    np.testing.assert_allclose(model.reconstruct().loc[cells], TABLE.loc[cells])
    np.testing.assert_allclose(model.reconstruct(1).sum(), TABLE.sum())
    points = model.rows_.coordinates.to_numpy()
    np.testing.assert_allclose(model.distances().iloc[0], np.linalg.norm(points - points[0], axis=1))
    refit = (
        clone(model)
        .set_params(**({"subset_rows": list("acde")} if name == "subset" else {}))
        .fit(TABLE.drop("b"))
    )
    np.testing.assert_allclose(
        model.stability().loc["b", "eigenvalue"][: len(refit.eigenvalues_)], refit.eigenvalues_
    )


@pytest.mark.parametrize("name", ["subset", "nonsymmetric"])
def test_delta_regions_are_the_limit_of_the_partial_bootstrap(name):
    model = clone(MODELS[name]).fit(TABLE * 20)
    boot, delta = model.bootstrap(20_000, method="partial", random_state=0), model.delta_regions()
    for side in ("rows", "columns"):
        np.testing.assert_allclose(*(getattr(r, side).ellipses["area"] for r in (boot, delta)), rtol=0.04)


def test_complementary_subsets_share_out_the_inertia():
    parts = [ia.CA(subset_columns=list(part)).fit(TABLE).total_inertia_ for part in ("abc", "defg")]
    assert sum(parts) == pytest.approx(ia.CA().fit(TABLE).total_inertia_, rel=1e-12)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (ia.CA(subset_rows=["bb"]), "nearest is 'b'"),
        (ia.CA(subset_columns=[]), "no active column"),
        (ia.CA(supplementary_rows="a", subset_rows=["a", "b"]), "both name 'a'"),
        (ia.NonSymmetricCA(predictor="row"), "predictor='row'"),
        (ia.SquareCA(part="both"), "part='both'"),
        (ia.SquareCA(1, "skew"), "at least 2"),
    ],
)
def test_a_bad_option_is_named(model, message):
    with pytest.raises(ValueError, match=message):
        model.fit(TABLE)


def test_tau_is_the_drop_in_errors_of_proportional_guessing():
    shares = TABLE.to_numpy() / TABLE.to_numpy().sum()
    blind, informed = 1 - np.sum(shares.sum(axis=1) ** 2), 1 - np.sum(shares**2 / shares.sum(axis=0))
    model = ia.NonSymmetricCA(predictor="columns").fit(TABLE)
    assert model.tau_ == pytest.approx(1 - informed / blind, rel=1e-12)
    with pytest.raises(ValueError, match="resamples the counts"):
        model.test(unit="rows")


def test_the_square_table_of_the_thesis(patients):
    stored = CASES["thesis_7_7"]["reference"]["square_table"]
    for part in ("symmetric", "skew"):
        model = ia.SquareCA(None, part).fit(patients)
        np.testing.assert_allclose(model.eigenvalues_, stored[f"{part}_inertias"], rtol=1e-9)
        assert model.total_inertia_ == pytest.approx(stored[f"{part}_total"], rel=1e-9)
    assert model.symmetric_inertia_ + model.skew_inertia_ == pytest.approx(
        stored["block_table_total"], rel=1e-9
    )


@pytest.mark.parametrize(
    "table",
    [TABLE, TABLE.T, pd.DataFrame(1 + np.kron(np.eye(3), 5 * np.roll(np.eye(3), 1, axis=1)))],
    ids=["table", "reversed", "tied_planes"],
)
def test_triangle_areas_add_up_to_the_net_flows(table):
    model = ia.SquareCA(None, "skew").fit(table)
    x, y = (
        model.rows_.coordinates.to_numpy()[:, first::2] / model.eigenvalues_[::2] ** 0.25 for first in (0, 1)
    )
    scale = table.to_numpy().sum() * np.outer(model.rows_.masses, model.rows_.masses)
    np.testing.assert_allclose(scale * (x @ y.T - y @ x.T), (table - table.T) / 2, atol=1e-9)
    np.testing.assert_allclose(model.flows(9), (table - table.T) / 2, atol=1e-9)
    first = np.outer(x[:, 0], y[:, 0])
    np.testing.assert_allclose(model.flows(), scale * (first - first.T), atol=1e-9)


def test_the_test_of_symmetry_of_two_categories_is_mcnemars():
    test = ia.SquareCA(part="skew").fit([[50, 4], [12, 30]]).test(99_999, random_state=0)
    assert test.pvalue == pytest.approx(stats.binomtest(4, 16).pvalue, abs=4 * test.total.standard_error)


def test_an_empty_diagonal_gives_inverse_axes():
    model = ia.SquareCA().fit([[0, 9, 1], [9, 0, 2], [1, 2, 0]])
    assert model.inverse_axes_.tolist() == [True, True]
    assert "Inverse axes" in model.summary()
    assert not ia.SquareCA().fit([[9, 1], [2, 8]]).inverse_axes_.any()


@pytest.mark.parametrize("part", ["symmetric", "skew"])
def test_a_category_that_no_one_leaves_is_kept(part):
    model = ia.SquareCA(part=part).fit([[20, 9, 5], [3, 30, 8], [0, 0, 0]])
    assert len(model.rows_) == 3
    assert np.isfinite(model.bootstrap(99, random_state=0).rows.covariances).all()
    assert model.test(99, random_state=0).pvalue < 0.05


@pytest.mark.parametrize(
    ("table", "message"),
    [(TABLE.iloc[:5], "5 rows and 7 columns"), (TABLE.rename(columns={"c": "C"}), "row 'c' has no column")],
)
def test_a_table_that_is_not_square_is_refused(table, message):
    with pytest.raises(ValueError, match=message):
        ia.SquareCA().fit(table)
