"""Segmentation trees, PLS and PCR, beside scikit-learn and NumPy."""

import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import inercia as ia

from .marks import headline


def steps(rows, columns, classes=0, distinct=None):
    """Values that float32 holds, since scikit-learn's trees convert to it."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, columns)).astype(np.float32).astype(float)
    X = X if distinct is None else np.round(X * distinct / 6)
    y = np.sin(2 * X[:, 0]) + X[:, 1] * (X[:, 2] > 0) + X[:, 3:8].sum(axis=1) / 2 + rng.normal(size=rows)
    return X, np.digitize(y, np.quantile(y, np.arange(1, classes) / classes)) if classes else y


def spectra(rows, columns, responses=1):
    rng = np.random.default_rng(0)
    hidden = rng.normal(size=(rows, 15)) / np.arange(1, 16)
    X = hidden @ rng.normal(size=(15, columns)) + 0.1 * rng.normal(size=(rows, columns)) + 3
    return X, np.squeeze(hidden @ rng.normal(size=(15, responses)) + 0.1 * rng.normal(size=(rows, responses)))


TREES = {
    "200000x20": (200_000, 20),
    "5_classes": (50_000, 20, 5),
    "few_values": (200_000, 10, 2, 6),
    "wide": (1000, 1000),
    "small": (300, 8),
}


@pytest.mark.parametrize("shape", [headline("200000x20"), *list(TREES)[1:]])
def test_tree_of_depth_8(race, shape):
    X, y = steps(*TREES[shape])
    classes = y.dtype.kind == "i"
    peer = (DecisionTreeClassifier if classes else DecisionTreeRegressor)(max_depth=8, min_samples_leaf=5)
    ours = ia.SegmentationTree(8, alpha=None, response="categorical" if classes else "numeric")

    def agree(model, theirs):
        # Ties between splits are settled differently.
        assert model.score(X, y) == pytest.approx(theirs.score(X, y), abs=2e-3)

    race(lambda: ours.fit(X, y), lambda: peer.fit(X, y), agree=agree, target=2)


MODELS = {
    "20000x200": (20_000, 200),
    "tall": (500_000, 12),
    "wide": (100, 10_000),
    "5_responses": (5000, 100, 5),
    "small": (60, 20),
}


@pytest.mark.parametrize("shape", [headline("20000x200"), *list(MODELS)[1:]])
def test_pls_with_10_components(race, shape):
    X, y = spectra(*MODELS[shape])
    # scikit-learn also standardizes the responses, and stops its iterations early.
    y /= y.std(axis=0)
    np.testing.assert_allclose(
        ia.PLS(10).fit(X, y).predict(X),
        PLSRegression(10).fit(X, y).predict(X),
        atol=0.02 if y.ndim > 1 else 1e-9,
    )
    race(lambda: ia.PLS(10).fit(X, y), lambda: PLSRegression(10).fit(X, y), target=2)


@pytest.mark.parametrize("shape", MODELS)
def test_pcr_with_10_components(race, shape):
    X, y = spectra(*MODELS[shape])
    solver = "covariance_eigh" if len(X) > X.shape[1] else "arpack"
    peer = make_pipeline(StandardScaler(), PCA(10, svd_solver=solver), LinearRegression())
    np.testing.assert_allclose(ia.PCR(10).fit(X, y).predict(X), peer.fit(X, y).predict(X), atol=1e-8)
    race(lambda: ia.PCR(10).fit(X, y), lambda: peer.fit(X, y), target=2)


def kernel_pls(products, count):
    """Coefficients of PLS from a stack of centred cross-products of (x, y), for each number of components."""
    scales = 1 / np.sqrt(np.einsum("bjj->bj", products)[:, :-1, None])
    xx, xy = products[:, :-1, :-1] * scales * scales.mT, products[:, :-1, -1:] * scales
    rotations, loadings, slopes = xy[..., :0], xy[..., :0], []
    for _ in range(count):
        rotation = xy - rotations @ (loadings.mT @ xy)
        loading = xx @ rotation
        squares = rotation.mT @ loading
        slopes.append(rotation.mT @ xy / squares)
        xy = xy - loading * slopes[-1]
        rotations, loadings = np.dstack([rotations, rotation]), np.dstack([loadings, loading / squares])
    return (rotations * np.dstack(slopes)).cumsum(axis=2) * scales


@pytest.mark.parametrize("shape", [(2000, 50), (60, 400)], ids=["tall", "wide"])
def test_pls_leave_one_out(race, shape):
    X, y = spectra(*shape)
    model, count = ia.PLS(10).fit(X, y), len(X)

    def downdated():
        rows = np.column_stack([X - X.mean(axis=0), y - y.mean()])
        apart = rows * count / (count - 1)
        coefficients = kernel_pls(rows.T @ rows - rows[:, :, None] * apart[:, None], 10)
        return np.sqrt(np.mean((apart[:, -1:] - (apart[:, None, :-1] @ coefficients)[:, 0]) ** 2, axis=0))

    np.testing.assert_allclose(model.cross_validate().rmse["y"][1:], downdated(), rtol=1e-7)
    race(lambda: model.cross_validate(n_jobs=1), downdated, target=2)


def test_pls_bootstrap(race):
    X, y = spectra(500, 20)
    model, rng = ia.PLS(3).fit(X, y), np.random.default_rng(0)

    def batched():
        rows = np.column_stack([X, y])[rng.integers(len(X), size=(999, len(X)))]
        rows -= rows.mean(axis=1, keepdims=True)
        return kernel_pls(rows.mT @ rows, 3)[..., -1]

    np.testing.assert_allclose(
        model.bootstrap(random_state=0).intervals.standard_error[1:], batched().std(axis=0), rtol=0.15
    )
    race(lambda: model.bootstrap(9999, n_jobs=1), batched, target=2, units=9999, peer_units=999)
