import numpy as np
import pytest
from scipy.spatial.distance import cdist

import inercia as ia


def test_filling_an_empty_cluster_leaves_no_other_empty():
    model = ia.KMeans(3, init=[[1], [60], [1000]]).fit([[0], [1], [3], [100]])

    assert model.labels_.tolist() == [0, 0, 1, 2]


@pytest.mark.parametrize("stray", [999_999_999, -1e12])
def test_a_stray_value_does_not_blur_the_nearest_centre(stray):
    X = np.random.default_rng(0).normal(size=(300, 2))
    X[0] = stray

    model = ia.KMeans(5, random_state=0).fit(X, sample_weight=np.arange(1, 301) % 3)

    nearest = cdist(X, model.cluster_centers_).argmin(axis=1).tolist()
    assert model.predict(X).tolist() == model.labels_.tolist() == nearest
