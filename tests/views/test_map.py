from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgba
from matplotlib.patches import Ellipse

import inercia as ia
from inercia.factor._scene import MapOptions
from inercia.views._style import GREY, group_style

from .pictures import arrow_tips, drawn, key, places

DATA = Path(__file__).parents[1] / "reference" / "data"
PLANE = ["Dim1", "Dim2"]


def test_the_map_draws_the_chosen_axes_on_equal_scales_with_their_regions(caith):
    ca = ia.CA().fit(caith)
    boot = ca.bootstrap(999, random_state=0)

    ax = ca.plot(axes=(2, 3), regions=boot)

    for points, cloud in zip(ax.collections, (ca.rows_, ca.columns_), strict=True):
        np.testing.assert_array_equal(points.get_offsets(), cloud.coordinates[["Dim2", "Dim3"]])
    ellipses = boot.rows.on((2, 3)).ellipses[["Dim2", "Dim3", "semi_major", "semi_minor", "angle"]]
    np.testing.assert_allclose(
        [(*e.center, e.width / 2, e.height / 2, e.angle) for e in ax.patches[:4]], ellipses
    )
    assert ax.get_aspect() == 1
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("Dim2 (13.1%)", "Dim3 (0.4%)")
    legend = ax.get_legend().get_texts()[-1].get_text()
    assert "95% confidence regions" in legend
    assert "Axis 3 is not significant" in legend
    assert ax.patches[0].get_linestyle() == "dashed"


def test_hulls_and_supplementary_points_are_drawn_as_tabulated(caith):
    ca = ia.CA(supplementary_columns=["red"]).fit(caith)
    boot = ca.bootstrap(999, random_state=0)

    ax = ca.plot(regions=boot, shape="hulls")

    np.testing.assert_array_equal(ax.patches[0].get_xy()[:-1], boot.rows.hulls["blue"])
    np.testing.assert_array_equal(
        ax.collections[2].get_offsets(), ca.supplementary_columns_.coordinates.iloc[:, :2]
    )
    assert ax.patches[0].get_linestyle() == "solid"


def test_axes_and_regions_that_the_model_lacks_are_refused(caith):
    ca = ia.CA(2).fit(caith)
    with pytest.raises(ValueError, match="n_components"):
        ca.plot(axes=(1, 3))
    with pytest.raises(ValueError, match="another fit"):
        ca.plot(regions=ia.CA(2).fit(caith + 5).delta_regions())


@pytest.mark.parametrize(("principal", "other"), [("rows", "columns"), ("columns", "rows")])
def test_in_an_asymmetric_map_each_profile_is_the_mean_of_the_vertices_and_alone_has_a_region(
    caith, principal, other
):
    ca = ia.CA().fit(caith)

    ax = ca.plot(kind="asymmetric", principal=principal, regions=ca.delta_regions())

    profiles = ca.row_profiles_ if principal == "rows" else ca.column_profiles_.T
    points, vertices = (drawn(ax, side.capitalize()).get_offsets().data for side in (principal, other))
    np.testing.assert_allclose(points, profiles.to_numpy() @ vertices)
    np.testing.assert_allclose([ellipse.center for ellipse in ax.patches], points)
    assert f"{other.capitalize()}, standard coordinates" in key(ax)


def test_a_contribution_biplot_has_arrows_that_square_to_contributions_and_rebuild_the_profiles(caith):
    ca = ia.CA().fit(caith.iloc[:3])

    ax = ca.plot(kind="contribution")

    tips, masses = np.array(arrow_tips(ax)), ca.columns_.masses.to_numpy()
    np.testing.assert_allclose(tips**2, ca.columns_.contributions)
    np.testing.assert_allclose(
        drawn(ax, "Rows").get_offsets().data @ tips.T, (ca.row_profiles_ - masses) / masses**0.5
    )


def test_one_axis_lists_the_points_in_order_with_their_intervals(caith):
    ca = ia.CA().fit(caith)
    regions = ca.delta_regions()

    ax = ca.plot(2, regions=regions)

    scores = pd.concat([ca.rows_.coordinates, ca.columns_.coordinates])["Dim2"]
    assert [text.get_text() for text in ax.texts] == list(scores.sort_values().index)
    x, y = drawn(ax, "Rows").get_offsets().T
    np.testing.assert_array_equal(x, ca.rows_.coordinates["Dim2"])
    assert [ax.texts[int(line)].get_text() for line in y] == list(ca.rows_.labels)
    reach = regions.rows.on([2]).ellipses["semi_major"]
    np.testing.assert_allclose(
        ax.collections[1].get_segments(), np.transpose([[x - reach, x + reach], [y, y]])
    )


@pytest.mark.parametrize("rank_by", ["contribution", "cos2"])
def test_top_keeps_the_highest_points_of_each_cloud_and_their_regions(drugs, rank_by):
    ca = ia.CA().fit(drugs)

    ax = ca.plot((1, 3), top=4, rank_by=rank_by, regions=ca.delta_regions())

    wanted = {}
    for cloud in (ca.rows_, ca.columns_):
        squares = (cloud.coordinates[["Dim1", "Dim3"]] ** 2).sum(axis=1)
        best = (squares * (cloud.masses if rank_by == "contribution" else cloud.distances**-2)).nlargest(4)
        wanted |= {label: tuple(cloud.coordinates.loc[label, ["Dim1", "Dim3"]]) for label in best.index}
    assert places(ax) == wanted
    assert sum(len(one.get_offsets()) for one in ax.collections) == 8
    assert {ellipse.center for ellipse in ax.patches} == set(wanted.values())


def test_the_clouds_share_the_labels_and_show_chooses_among_them(drugs):
    ca = ia.CA(supplementary_rows=["hep"]).fit(drugs)

    few, some = ca.plot(labels=5), ca.plot(show=["columns", "supplementary rows"])

    assert len(few.texts) == 5
    assert {"hep", "Antidepre", "depre"} < set(places(few))
    assert len(drawn(few, "Rows").get_offsets()) == 21
    assert set(places(some)) == {"hep", *drugs.columns}


def test_points_are_coloured_by_quality_on_the_scale_of_the_colour_bar(drugs):
    ca = ia.CA().fit(drugs)

    ax = ca.plot(colour="cos2")

    scale = ax.figure.axes[1]._colorbar.mappable
    np.testing.assert_allclose(
        drawn(ax, "Rows").get_facecolor(), scale.to_rgba(ca.rows_.cos2[PLANE].sum(axis=1))
    )
    for layer in MapOptions(colour="contribution").scene(ca).layers:
        assert layer.values.sum() == pytest.approx(1)


@pytest.mark.parametrize("of", ["rows", "columns"])
def test_clusters_have_one_colour_on_the_map_and_in_the_dendrogram(drugs, of):
    ca = ia.CA().fit(drugs)
    tree = ca.cluster(3, of=of, random_state=0)

    ax = ca.plot(colour=tree)

    branches = {text.get_text(): to_rgba(text.get_color()) for text in tree.plot().texts}
    points = drawn(ax, of.capitalize())
    np.testing.assert_array_equal(points.get_facecolor(), [branches[label] for label in tree.clusters_.index])
    for outline, cluster in zip(ax.patches, range(3), strict=True):
        members = {tuple(point) for point in points.get_offsets()[tree.labels_ == cluster].tolist()}
        assert set(map(tuple, outline.get_xy().tolist())) <= members


def test_groups_are_matched_by_label_and_points_without_one_are_grey(caith):
    ax = ia.CA().fit(caith).plot(colour=pd.Series({"dark": "b", "blue": "a", "light": "a"}))
    colours = dict(zip(caith.index, map(tuple, drawn(ax, "Rows").get_facecolor()), strict=True))
    first, second = (to_rgba(group_style(group)[0]) for group in (0, 1))
    assert colours == {"blue": first, "light": first, "dark": second, "medium": to_rgba(GREY)}


def test_ordered_variables_are_joined_in_their_order_and_their_colour(answers):
    gaps = answers.iloc[:, :4].mask(np.arange(1600).reshape(400, 4) % 9 == 0)
    mca = ia.MCA(2, missing="category").fit(gaps)

    ax = mca.plot(join=True, colour="variable")

    paths = ax.lines[:-2]
    assert len(paths) == 2
    for question, path in enumerate(paths):
        levels = [f"question {question}:{level}" for level in answers.iloc[:, 0].cat.categories]
        np.testing.assert_array_equal(path.get_xydata(), mca.columns_.coordinates.loc[levels, PLANE])
        point = mca.columns_.labels.get_loc(levels[0])
        assert tuple(drawn(ax, "Categories").get_facecolor()[point]) == to_rgba(path.get_color())
    assert len(mca.plot(join="question 3").lines) == 3


def test_the_lines_of_a_table_are_joined_in_its_order(patients):
    ca = ia.CA().fit(patients)
    np.testing.assert_array_equal(
        ca.plot(join="columns").lines[0].get_xydata(), ca.columns_.coordinates[PLANE]
    )


@pytest.mark.parametrize(("axes", "sense"), [((1, 2), " anticlockwise"), ((2, 1), " clockwise")])
def test_the_arrows_of_a_skew_map_are_the_largest_net_flows(axes, sense):
    model = ia.SquareCA(part="skew").fit(ia.read_table(DATA / "occupational_status.csv"))

    ax = model.plot(axes)

    names = {place: label for label, place in places(ax).items()}
    arrows = [tuple(names[tuple(end)] for end in arrow._posA_posB) for arrow in ax.patches[1:]]
    assert arrows == list(model.flows().stack().nlargest(5).index)
    assert sense in key(ax)[-1]
    assert not arrow_tips(model.plot((2, 3)))


def test_variables_are_arrows_stretched_by_the_stated_factor_and_categories_lie_among_their_individuals():
    iris = pd.read_csv(DATA / "iris.csv", index_col=0)
    pca = ia.PCA(supplementary=["Species"]).fit(iris)

    ax = pca.plot()

    assert "Variables (\N{MULTIPLICATION SIGN} 3)" in key(ax)
    np.testing.assert_allclose(arrow_tips(ax), 3 * pca.correlations_[PLANE])
    np.testing.assert_array_equal(ax.collections[0].get_offsets(), pca.rows_.coordinates[PLANE])
    means = pca.rows_.coordinates[PLANE].groupby(iris["Species"]).mean()
    np.testing.assert_allclose(drawn(ax, "Supplementary categories").get_offsets(), means)
    np.testing.assert_allclose(arrow_tips(pca.plot(show="columns")), pca.correlations_[PLANE])


@pytest.mark.parametrize(
    "options", [{}, {"kind": "asymmetric"}, {"kind": "asymmetric", "principal": "columns"}]
)
def test_in_mixed_data_a_supplementary_copy_of_a_category_lies_on_it(options):
    iris = pd.read_csv(DATA / "iris.csv", index_col=0)
    at = places(ia.FAMD(supplementary=["Copy"]).fit(iris.assign(Copy=iris["Species"])).plot(**options))
    assert at["Copy:setosa"] == pytest.approx(at["Species:setosa"])


def test_stretched_variables_take_their_regions_along(caith):
    ca = ia.CA().fit(caith)
    layer = MapOptions(regions=ca.delta_regions()).scene(ca).layers[1]
    larger = layer.stretched(2)
    np.testing.assert_array_equal(larger.ellipses[PLANE], larger.points)
    np.testing.assert_array_equal(larger.ellipses.iloc[:, 2:5], layer.ellipses.iloc[:, 2:5] * [2, 2, 1])


def test_many_individuals_are_a_density_that_counts_frequencies_and_shows_a_lone_outlier():
    points = np.vstack([np.random.default_rng(0).normal(size=(30_000, 2)) * [2, 1], [[40, 9], [-30, 5]]])
    pca = ia.PCA(scale=False).fit(points, frequency=np.append(np.ones(30_001), 5000))

    ax = pca.plot(show="rows")

    (image,) = ax.images
    left, right, bottom, top = image.get_extent()
    x, y = pca.rows_.coordinates.to_numpy().T
    shades = image.get_array()[..., 3]
    weights = np.histogram2d(y, x, shades.shape, [(bottom, top), (left, right)], weights=pca.rows_.masses)[0]
    np.testing.assert_array_equal(shades > 0.1, weights > 0)
    assert shades.argmax() == weights.argmax()
    assert not ax.collections
    assert ax.get_aspect() == 1
    assert key(ax) == ["Individuals (density of 30,002)"]


def test_a_large_table_is_a_crowd_in_which_the_labelled_points_have_regions():
    rng = np.random.default_rng(0)
    ca = ia.CA(2).fit(rng.poisson(rng.gamma(2, 10, size=(700, 5))) + 1)

    ax = ca.plot(regions=ca.delta_regions(), labels=15)

    np.testing.assert_array_equal(ax.collections[0].get_offsets(), ca.rows_.coordinates)
    assert {one.center for one in ax.patches if isinstance(one, Ellipse)} == {text.xy for text in ax.texts}
    assert "only those with labels" in key(ax)[-1]


@pytest.mark.parametrize("axes", [1, (2, 1)])
@pytest.mark.parametrize(
    "options",
    [
        {"labels": 0},
        {"show": "rows", "colour": "cos2"},
        {"top": 1, "colour": "contribution", "kind": "contribution"},
        {"colour": np.where(np.arange(400) % 7, np.linspace(0, 1, 400), np.nan), "labels": 3},
    ],
)
def test_options_combine(mca, axes, options):
    ax = mca.plot(axes, **options)
    ax.figure.draw_without_rendering()
    assert np.isfinite([*ax.get_xlim(), *ax.get_ylim()]).all()
    assert len(ax.texts) == options.get("labels", 2 * options.get("top", 0))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"kind": "biplot"}, "'asymmetric'"),
        ({"show": "supplementary rows"}, "one of 'rows', 'columns'"),
        ({"colour": "red"}, "'red' cannot colour"),
        ({"colour": "variable"}, "mapping"),
        ({"colour": [1, 2]}, "2 values, which match the 4 rows or the 5 columns neither"),
        ({"join": ["hair"]}, "'hair'.*'rows', 'columns'"),
        ({"top": 0}, "top must be"),
        ({"ax": [None]}, "one Matplotlib Axes"),
    ],
)
def test_bad_options_are_refused_with_a_remedy(caith, options, message):
    with pytest.raises(ValueError, match=message):
        ia.CA().fit(caith).plot(**options)


@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
def test_regions_are_not_drawn_around_standard_coordinates(mca):
    with pytest.raises(ValueError, match='principal="columns"'):
        mca.plot(kind="asymmetric", regions=mca.bootstrap(49, random_state=0))


@pytest.mark.parametrize(
    "fit",
    [
        lambda iris: ia.MFA(groups={"a": iris.columns[:2], "b": iris.columns[2:]}).fit(iris),
        lambda iris: ia.MDS(metric="cityblock").fit(iris.iloc[:, :4]),
        lambda iris: ia.DiscriminantAnalysis().fit(iris, "Species"),
    ],
    ids=["MFA", "MDS", "discriminant"],
)
@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
def test_every_factor_method_has_the_shared_plots(fit):
    model = fit(pd.read_csv(DATA / "iris.csv", index_col=0))

    ax = model.plot((2, 1), show="rows", colour="cos2")

    np.testing.assert_array_equal(ax.collections[0].get_offsets(), model.rows_.coordinates[PLANE[::-1]])
    np.testing.assert_allclose(model.plot_scree().containers[0].datavalues[:2], model.eigenvalues_[:2])
    bars = model.plot_contributions(of="rows").containers[0].datavalues
    np.testing.assert_allclose(bars, model.rows_.contributions["Dim1"].nlargest(20))
