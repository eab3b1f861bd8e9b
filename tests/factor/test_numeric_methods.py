"""What holds of PCA, FAMD and MFA alike, and what ties them to each other and to MCA."""

import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Ellipse

import inercia as ia

from .numeric_samples import METHODS, assert_same_fit, model, numbers, sample, with_gaps

each_method = pytest.mark.parametrize("method", METHODS)
each_shape = pytest.mark.parametrize("shape", [(60, 6), (12, 30)], ids=["tall", "wide"])


@each_method
@each_shape
def test_the_clouds_share_out_the_inertia(method, shape):
    fitted = model(method, None, shape[1]).fit(sample(method, *shape))
    assert fitted.eigenvalues_.sum() == pytest.approx(fitted.total_inertia_)
    for cloud in (fitted.rows_, fitted.columns_):
        assert cloud.inertias.sum() == pytest.approx(fitted.total_inertia_)
        np.testing.assert_allclose(cloud.contributions.sum(), 1)
        np.testing.assert_allclose(cloud.cos2.sum(axis=1), 1)


@each_method
@each_shape
def test_an_axis_depends_neither_on_order_nor_on_how_many_are_kept(method, shape):
    frame = sample(method, *shape)
    before = frame.copy()
    few, every = (
        model(method, 2, shape[1]).fit(frame),
        model(method, None, shape[1]).fit(frame.iloc[::-1, ::-1]),
    )
    pd.testing.assert_frame_equal(frame, before)
    np.testing.assert_allclose(few.rows_.coordinates, every.rows_.coordinates.iloc[::-1, :2], atol=1e-9)
    np.testing.assert_allclose(few.spectrum(), every.eigenvalues_, rtol=1e-9)


@each_method
@pytest.mark.parametrize("missing", ["error", "impute"])
def test_projected_rows_equal_fitted_rows(method, missing):
    frame = with_gaps(sample(method)) if missing == "impute" else sample(method)
    fitted = pickle.loads(pickle.dumps(model(method, 2, missing=missing).fit(frame)))
    np.testing.assert_allclose(fitted.transform(frame.iloc[:, ::-1]), fitted.rows_.coordinates, atol=1e-12)
    np.testing.assert_allclose(fitted.transform(frame.iloc[0]), fitted.rows_.coordinates[:1], atol=1e-12)


@each_method
@pytest.mark.parametrize("missing", ["error", "impute"])
def test_frequencies_equal_repeated_rows_and_weights_have_no_scale(method, missing):
    frame = with_gaps(sample(method)) if missing == "impute" else sample(method)
    counts = np.arange(len(frame)) % 3
    repeated = model(method, 2, missing=missing).fit(frame.iloc[np.repeat(range(len(frame)), counts)])
    for weights in ({"frequency": counts}, {"sample_weight": counts * 1000.0}):
        assert_same_fit(repeated, model(method, 2, missing=missing).fit(frame, **weights), 1e-7)


@each_method
def test_supplementary_rows_are_projected_on_the_others(method):
    frame = sample(method)
    fitted, rest = (
        model(method, supplementary_rows=["r3", "r0"]).fit(frame),
        model(method).fit(frame.drop(["r0", "r3"])),
    )
    assert_same_fit(fitted, rest)
    np.testing.assert_allclose(
        fitted.supplementary_rows_.coordinates, rest.transform(frame.loc[["r3", "r0"]])
    )
    np.testing.assert_allclose(fitted.fit_transform(frame), rest.transform(frame), atol=1e-12)


def test_famd_is_pca_on_numbers_and_mca_on_categories():
    frame = numbers()
    assert_same_fit(ia.FAMD().fit(frame), ia.PCA().fit(frame))
    answers = frame.apply(lambda column: pd.qcut(column, 3, labels=list("abc")))
    famd, mca = ia.FAMD().fit(answers), ia.MCA().fit(answers)
    np.testing.assert_allclose(famd.eigenvalues_ / 6, mca.eigenvalues_)
    np.testing.assert_allclose(famd.columns_.coordinates.abs(), mca.columns_.coordinates.abs(), atol=1e-9)
    np.testing.assert_allclose(famd.eta2_, mca.eta2_, atol=1e-9)


def test_categories_lie_at_the_means_of_their_rows():
    frame = sample("mfa")
    frame["extra"] = frame["x1"]
    famd = ia.FAMD(None, supplementary=["extra"]).fit(frame)
    means = famd.rows_.coordinates.groupby(frame["x1"]).mean()
    for cloud in (famd.categories_, famd.supplementary_categories_):
        np.testing.assert_allclose(cloud.coordinates[:3], means, atol=1e-12)
        np.testing.assert_allclose(cloud.distances[:3], np.linalg.norm(means, axis=1))


def test_partial_points_average_to_their_point():
    frame = sample("mfa")
    mfa = model("mfa").fit(frame).add_supplementary(pd.Series(list("uv") * 30, frame.index, name="side"))
    categories = pd.concat([mfa.categories_.coordinates, mfa.supplementary_categories_.coordinates])
    for parts, points in (
        (mfa.partial_rows_, mfa.rows_.coordinates),
        (mfa.partial_transform(frame[:2]), mfa.rows_.coordinates[:2]),
        (mfa.partial_categories_, categories),
    ):
        np.testing.assert_allclose(sum(parts.values()) / 3, points, atol=1e-12)


def test_mfa_finds_its_groups_in_two_levels_of_columns():
    frame = numbers()
    nested = frame.set_axis(pd.MultiIndex.from_product([["a", "b"], range(3)]), axis=1)
    named = ia.MFA(groups={"a": frame.columns[:3], "b": frame.columns[3:]}).fit(frame)
    mfa = ia.MFA().fit(nested)
    np.testing.assert_allclose(mfa.rv_, named.rv_)
    np.testing.assert_allclose(mfa.transform(nested), named.rows_.coordinates)
    assert "RV coefficients" in mfa.summary()


def test_a_level_that_no_active_row_has_changes_nothing():
    frame = sample("famd")
    rest = ia.FAMD().fit(frame[1:])
    frame.loc["r0", "x1"] = "lone"
    assert_same_fit(rest, ia.FAMD(supplementary_rows=["r0"]).fit(frame))
    assert_same_fit(rest, ia.FAMD().fit(frame, sample_weight=np.arange(60) > 0))


@each_method
def test_imputed_values_are_what_the_shrunken_axes_predict(method):
    whole = sample(method, 300)
    fitted = model(method, 2, missing="impute").fit(with_gaps(whole))
    truth = model(method, 2).fit(whole).rows_.coordinates["Dim1"]
    assert abs(fitted.rows_.coordinates["Dim1"].corr(truth)) > 0.97
    assert f"{with_gaps(whole).isna().sum().sum()} missing values" in fitted.summary()
    assert_same_fit(model(method, 2, missing="impute").fit(whole), model(method, 2).fit(whole))


@pytest.mark.parametrize(
    ("estimator", "change", "message"),
    [
        (ia.PCA(), {}, "'x1' holds .* FAMD"),
        (ia.PCA(supplementary=["x11"]), {}, "nearest is 'x1'"),
        (ia.FAMD(), {"x0": [np.nan, *range(59)]}, "row 'r0', column 'x0' is missing.*impute"),
        (ia.FAMD(), {"x1": [None, *"ab" * 29, "a"]}, "row 'r0', column 'x1' is missing"),
        (ia.FAMD(missing="impute"), {"x0": [np.inf, *range(59)]}, "row 'r0', column 'x0' is infinite"),
        (ia.FAMD(missing="impute"), {"x0": np.nan}, "'x0' has no values"),
        (ia.FAMD(), {"x1": [f"id{i}" for i in range(60)]}, "'x1' has 60 different values"),
        (ia.FAMD(), {"x1": pd.Timestamp("2020-01-01")}, "'x1' holds dates"),
        (ia.MFA(), {}, "groups must map"),
        (ia.MFA(groups={"a": ["x0"]}), {}, "two active groups"),
        (ia.MFA(groups={"a": ["x0"], "b": ["x0", "x2"]}), {}, "More than one group has 'x0'"),
        (ia.MFA(groups={"a": ["x0"], "b": ["x22"]}), {}, "group 'b' names 'x22'.*'x2'"),
        (ia.MFA(groups={"a": ["x0"], "b": ["x2"]}), {"x2": 1.0}, "group 'b' is constant"),
        (ia.MFA(groups={"a": "x0", "b": "x2"}, group_types={"a": "s"}), {}, "group_types"),
    ],
)
def test_bad_input_is_named(estimator, change, message):
    with pytest.raises(ValueError, match=message):
        estimator.fit(sample("famd").assign(**change))


def test_new_rows_with_a_new_level_or_without_a_column_are_refused():
    frame = sample("famd")
    famd = ia.FAMD().fit(frame)
    with pytest.raises(ValueError, match="'x1' has the level 'w'"):
        famd.transform(frame.assign(x1="w"))
    with pytest.raises(ValueError, match="'x2' is missing"):
        famd.transform(frame.drop(columns="x2"))


@each_method
def test_the_circle_shows_the_correlations(method):
    fitted = model(method).fit(sample(method))
    ax = fitted.plot_correlations((2, 3), ax=Figure().add_subplot())
    assert {text.get_text(): text.xy for text in ax.texts} == {
        label: tuple(tip) for label, tip in fitted.correlations_.iloc[:, 1:].iterrows()
    }
    assert [patch.radius for patch in ax.patches if isinstance(patch, Circle)] == [1]
    scores = fitted.rows_.coordinates["Dim2"]
    assert fitted.correlations_.loc["x0", "Dim2"] == pytest.approx(scores.corr(sample(method)["x0"]))


@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
def test_the_circle_takes_only_regions_of_correlations():
    scaled, centred = (model(method).fit(numbers()) for method in METHODS[:2])
    ax = scaled.plot_correlations(regions=scaled.bootstrap(99, random_state=0), ax=Figure().add_subplot())
    assert sum(type(patch) is Ellipse for patch in ax.patches) == 6
    with pytest.raises(ValueError, match="unscaled"):
        centred.plot_correlations(regions=centred.bootstrap(99, random_state=0))


def test_drawn_partial_points_equal_tabulated_ones():
    mfa = model("mfa").fit(sample("mfa"))
    ax = mfa.plot_partial((1, 3), rows=["r5", "r2"], ax=Figure().add_subplot())
    drawn = [one.get_offsets() for one in ax.collections if len(one.get_offsets()) == 2]
    tables = [*mfa.partial_rows_.values(), mfa.rows_.coordinates]
    np.testing.assert_allclose(drawn, [table.loc[["r5", "r2"], ["Dim1", "Dim3"]] for table in tables])
