import numpy as np
import pandas as pd
import pytest

import inercia as ia

from .cases import CASES, check_figure, data_file


def test_carpentier_pls_mini():
    case = CASES["carpentier_pls_mini"]
    data = pd.read_csv(data_file(case), index_col=0)
    model, full = ia.PLS(1).fit(data, "Y"), ia.PLS(2).fit(data, "Y")
    # Three rows have two dimensions, so two components rebuild the standardized data.
    y = full.scores_ @ full.y_loadings_.T / data["Y"].std()
    correlations = full.correlations_.drop("Y") @ full.correlations_.loc["Y"]
    ours = {
        "standardized_data": y.join(full.scores_ @ full.x_loadings_.T),
        "correlations_with_y": correlations,
        "sum_of_squared_correlations": correlations @ correlations,
        "norm_of_correlations": np.linalg.norm(correlations),
        "weights": model.x_weights_,
        "scores": model.scores_,
        "slope_on_score": model.y_loadings_,
        "intercept": model.predict(data.mean()),
        "fitted": model.predict(data),
        "residuals": data["Y"] - model.predict(data),
        "r_squared": model.r_squared_,
    }
    for figure in case["figures"]:
        check_figure(figure, ours[figure["name"]])


def test_carpentier_segmentation():
    case = CASES["carpentier_segmentation"]
    nodes = ia.SegmentationTree(min_leaf=1, alpha=None).fit(pd.read_csv(data_file(case)), "Y").nodes_
    ours = {"total": nodes.inertia[1], "within": nodes.inertia[[2, 3]].sum(), "between": nodes.gain[1]}
    assert ours == pytest.approx(case["reference"], rel=1e-12)
