"""PCA beside scikit-learn and batched NumPy."""

import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import inercia as ia

from .marks import headline
from .samples import recent
from .sweep import equal_but_for_signs

RESAMPLES, BATCH = 9999, 50


@recent
def measurements(n, p):
    """Three factors of falling strength, and noise."""
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(n, p))
    loadings = np.linalg.qr(rng.normal(size=(p, 3)))[0].T * np.sqrt(p) * [[1], [0.6], [0.35]]
    cells += rng.normal(size=(n, 3)) @ loadings
    return cells


@pytest.mark.parametrize(
    ("shape", "layout", "scale", "target"),
    [
        *(headline((500_000, 50), layout, False, 1) for layout in ("C", "F", "frame")),
        *(headline((500_000, 50), layout, True, 1.5) for layout in ("C", "F", "frame")),
        ((1_000_000, 6), "C", True, 1),
        ((5000, 600), "C", True, 1),
        ((100, 20_000), "C", True, 1),
    ],
    ids=str,
)
def test_pca_fit(race, shape, layout, scale, target):
    cells = measurements(*shape)
    X = pd.DataFrame(cells) if layout == "frame" else np.asarray(cells, order=layout)
    steps = [StandardScaler()] * scale
    solvers = ["covariance_eigh"] * (shape[1] < shape[0]) + ["arpack"] * (shape[1] > 100)
    peers = [make_pipeline(*steps, decomposition.PCA(5, svd_solver=solver)) for solver in solvers]

    def ours():
        return ia.PCA(5, scale).fit(X).rows_.coordinates

    race(
        ours,
        *(lambda peer=peer: peer.fit_transform(X) for peer in peers),
        agree=equal_but_for_signs,
        target=target,
    )


def bootstrap_by_numpy(X, count, axes=5):
    """Resample rows, and give the eigenvalues and the variables' points, with signs matched."""
    rng, (n, p) = np.random.default_rng(0), X.shape
    observed = np.linalg.eigh(np.corrcoef(X.T))[1][:, : -axes - 1 : -1]
    values, points, ones = [], [], np.ones(n)
    for _ in range(count // BATCH):
        drawn = X.take(rng.integers(n, size=(BATCH, n)), axis=0)
        means = ones @ drawn / n
        products = drawn.mT @ drawn / n - means[:, :, None] * means[:, None, :]
        deviations = np.sqrt(products[:, range(p), range(p)])
        found, vectors = np.linalg.eigh(products / deviations[:, :, None] / deviations[:, None, :])
        found, vectors = found[:, : -axes - 1 : -1], vectors[:, :, : -axes - 1 : -1]
        values.append(found)
        points.append(vectors * (np.sign(np.sum(vectors * observed, axis=1)) * np.sqrt(found))[:, None, :])
    return np.concatenate(values), np.concatenate(points)


@pytest.mark.parametrize(
    ("shape", "target"), [headline((1000, 12), 6), ((100, 6), 1), ((10_000, 8), 1), ((400, 40), 1)], ids=str
)
def test_pca_bootstrap(race, shape, target):
    X, few = measurements(*shape), 1000
    model = ia.PCA().fit(X)

    def ours():
        boot = model.bootstrap(RESAMPLES, random_state=0, n_jobs=1)
        return boot, boot.columns.ellipses

    boot, (values, points) = ours()[0], bootstrap_by_numpy(X, few)
    np.testing.assert_allclose(boot.eigenvalues.mean(axis=0), values.mean(axis=0), rtol=0.03)
    np.testing.assert_allclose(boot.eigenvalues.std(axis=0), values.std(axis=0), rtol=0.15)
    np.testing.assert_allclose(boot.columns.covariances[:, 0, 0], points[:, :, 0].var(axis=0), rtol=0.6)
    race(ours, lambda: bootstrap_by_numpy(X, few), target=target, units=RESAMPLES, peer_units=few)


def permutations_by_numpy(X, count):
    """Shuffle each variable but the first, and give the first eigenvalue."""
    rng, values = np.random.default_rng(0), []
    batch = np.tile(((X - X.mean(axis=0)) / X.std(axis=0) / np.sqrt(len(X))).T, (BATCH, 1, 1))
    for _ in range(count // BATCH):
        rng.permuted(batch[:, 1:], axis=2, out=batch[:, 1:])
        values.append(np.linalg.eigvalsh(batch @ batch.mT if len(X) > len(X.T) else batch.mT @ batch)[:, -1])
    return np.concatenate(values)


@pytest.mark.parametrize(
    ("shape", "count", "target"),
    [headline((1000, 12), RESAMPLES, 6), ((50, 6), RESAMPLES, 1), ((5000, 30), 499, 1), ((40, 1000), 999, 1)],
    ids=str,
)
def test_pca_permutations(race, shape, count, target):
    X, few = measurements(*shape), max(count // 10 // BATCH, 2) * BATCH
    model = ia.PCA().fit(X)

    def ours():
        return model.test(count, n_axes=1, random_state=0, n_jobs=1).by_axis[0].null

    theirs = permutations_by_numpy(X, few)
    assert abs(ours().mean() - theirs.mean()) < 5 * theirs.std() / np.sqrt(few)
    race(ours, lambda: permutations_by_numpy(X, few), target=target, units=count, peer_units=few)
