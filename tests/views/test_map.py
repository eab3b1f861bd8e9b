import io
import itertools

import matplotlib
import numpy as np
import pytest

import inercia as ia


def test_the_map_draws_the_chosen_axes_on_equal_scales_with_their_regions(caith):
    ca = ia.CA().fit(caith)
    boot = ca.bootstrap(999, random_state=0)

    ax = ca.plot(axes=(2, 3), regions=boot)

    for drawn, cloud in zip(ax.collections, (ca.rows_, ca.columns_), strict=True):
        np.testing.assert_array_equal(drawn.get_offsets(), cloud.coordinates[["Dim2", "Dim3"]])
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


def test_labels_do_not_collide(drugs):
    ax = ia.CA().fit(drugs).plot()
    ax.figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in ax.texts if text.get_text()]

    assert len(boxes) == 37
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_labels_stay_text(caith):
    picture = io.StringIO()
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        ia.CA().fit(caith.rename({"blue": r"$10 to \$20^$"})).plot().figure.savefig(picture, format="svg")
    assert r">$10 to \$20^$<" in picture.getvalue()


def test_axes_and_regions_that_the_model_lacks_are_refused(caith):
    ca = ia.CA(2).fit(caith)
    with pytest.raises(ValueError, match="n_components"):
        ca.plot(axes=(1, 3))
    with pytest.raises(ValueError, match="another fit"):
        ca.plot(regions=ia.CA(2).fit(caith + 5).delta_regions())
