import numpy as np
import pandas as pd
import pytest

import inercia as ia

rng = np.random.default_rng(0)
DATA = pd.DataFrame(rng.normal(size=(60, 1)) + rng.normal(size=(60, 4)), columns=list("abcy"))
WEIGHTS = {"sample_weight": rng.uniform(1, 3, 60), "frequency": rng.integers(1, 4, 60)}
WHOLE = DATA.assign(**WEIGHTS)
LABELS = {name: name for name in WEIGHTS}


@pytest.mark.parametrize(
    ("model", "y", "method"),
    [
        (ia.PCA(2), None, "transform"),
        (ia.MDS(2), None, "transform"),
        (ia.FactorAnalysis(1), None, "transform"),
        (ia.KMeans(3, random_state=0), None, "predict"),
        (ia.HierarchicalClustering(3), None, None),
        (ia.LinearRegression(), "y", "predict"),
        (ia.PLS(), "y", "predict"),
        (ia.PCR(), "y", "predict"),
        (ia.SegmentationTree(), "y", "predict"),
    ],
    ids=lambda value: type(value).__name__ if hasattr(value, "fit") else "",
)
def test_weights_named_by_their_columns_equal_weights_given_as_values(model, y, method):
    def result(data, weights):
        model.fit(data, y, **weights)
        return getattr(model, method)(data) if method else model.linkage_

    np.testing.assert_allclose(result(WHOLE, LABELS), result(DATA, WEIGHTS), rtol=1e-12, atol=1e-12)


def test_a_score_takes_its_weights_from_a_column_too():
    model = ia.PLS().fit(DATA, "y")

    assert model.score(WHOLE, "y", "sample_weight") == model.score(DATA, "y", WEIGHTS["sample_weight"])


def test_a_column_of_weights_is_not_described():
    groups = np.arange(60) % 3

    pd.testing.assert_frame_equal(
        ia.describe_groups(WHOLE, groups, **LABELS).v_tests,
        ia.describe_groups(DATA, groups, **WEIGHTS).v_tests,
    )
