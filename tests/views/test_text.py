"""Figures in summaries."""

import numpy as np
import pandas as pd

import inercia as ia


def test_a_p_value_too_small_to_compute_is_not_written_as_zero():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(size=(5000, 1)) + 0.3 * rng.normal(size=(5000, 4)), columns=list("abcy"))
    wrong = "f =~ a + b\ng =~ c + y\nf ~~ 0*g\nf ~~ 1*f\ng ~~ 1*g"

    for model in (
        ia.LinearRegression().fit(data, "y"),
        ia.LogisticRegression().fit(data.drop(columns="y"), data["y"] > 0),
        ia.CFA(wrong).fit(data),
    ):
        assert "p < 1e-300" in model.summary()
