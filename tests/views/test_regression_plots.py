import numpy as np
import pytest
from numpy.testing import assert_allclose

import inercia as ia
from tests.models.births import BIRTHS

LINEAR = ia.LinearRegression("bwt ~ lwt * race").fit(BIRTHS)
LOGISTIC = ia.LogisticRegression("low ~ lwt * smoke").fit(BIRTHS)


@pytest.mark.parametrize(
    ("model", "kind", "columns"),
    [
        (LINEAR, "residuals", ["fitted", "residual"]),
        (LINEAR, "influence", ["leverage", "standardized_residual"]),
        (LOGISTIC, "influence", ["leverage", "standardized_residual"]),
    ],
)
def test_drawn_points_are_the_tabulated_ones(model, kind, columns):
    assert_allclose(model.plot_diagnostics(kind).collections[0].get_offsets(), model.influence_[columns])


def test_quantiles_rise_with_the_residuals_and_the_most_extreme_row_is_named():
    ax, residuals = LINEAR.plot_diagnostics("quantiles"), LINEAR.influence_["standardized_residual"]
    x, y = ax.collections[0].get_offsets().T
    assert (np.diff(y[np.argsort(x)]) >= 0).all()
    assert str(residuals.abs().idxmax()) in [text.get_text() for text in ax.texts]
    assert_allclose(LINEAR.plot_diagnostics("scale").collections[0].get_offsets()[:, 1] ** 2, residuals.abs())


def test_calibration_keeps_rows_of_one_probability_together():
    points = ia.LogisticRegression("low ~ smoke").fit(BIRTHS).plot_diagnostics().lines[-1].get_xydata()
    assert_allclose(points.T, [BIRTHS.groupby("smoke").low.mean()] * 2, rtol=1e-8)


def test_lines_have_the_simple_slopes():
    lines = LINEAR.plot_slopes("lwt", "race").lines
    assert_allclose(
        [np.polyfit(*line.get_data(), 1)[0] for line in lines],
        LINEAR.simple_slopes("lwt", "race")["estimate"],
    )
    lwt, chances = LOGISTIC.plot_slopes("lwt", "smoke").lines[1].get_data()
    assert_allclose(chances, LOGISTIC.predict_proba(BIRTHS[: len(lwt)].assign(lwt=lwt, smoke=1))[:, 1])


def test_coefficients_are_drawn_standardized_or_as_odds_ratios():
    assert_allclose(LINEAR.plot().lines[-1].get_xdata(), LINEAR.effect_sizes_["standardized"])
    assert_allclose(LOGISTIC.plot().lines[-1].get_xdata(), LOGISTIC.odds_ratios("sd")["odds_ratio"])


def test_the_diagram_shows_each_path_and_keeps_names_as_text():
    model = ia.Mediation("smoke", ["lwt", r"$\bad$"]).fit(BIRTHS.rename(columns={"ptl": r"$\bad$"}), "bwt")
    ax = model.plot()
    ax.figure.canvas.draw()
    texts = " ".join(text.get_text() for text in ax.texts)
    for value in model.effects_["standardized"].filter(regex="^(a|b|total|direct)"):
        assert f"{abs(value):.2f}" in texts


def test_the_names_of_odds_ratios_are_in_the_picture_from_its_first_drawing():
    ax = ia.LogisticRegression("low ~ age + lwt + smoke + ht").fit(BIRTHS).plot()
    ax.figure.canvas.draw()
    pixels, box = np.asarray(ax.figure.canvas.buffer_rgba()), ax.get_window_extent()
    assert pixels[-int(box.y1) : -int(box.y0), : int(box.x0) - 3, :3].min() < 128
