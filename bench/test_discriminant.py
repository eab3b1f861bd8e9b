import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis

import inercia as ia

from .marks import headline
from .samples import recent

LAYOUTS = {"C": np.ascontiguousarray, "Fortran": np.asfortranarray, "frame": pd.DataFrame}


@recent
def grouped(rows, columns, groups, apart=0.3):
    rng = np.random.default_rng(0)
    codes = rng.integers(groups, size=rows)
    return rng.normal(size=(rows, columns)) + apart * rng.normal(size=(groups, columns))[codes], codes


@pytest.mark.parametrize(
    ("shape", "layout", "target"),
    [
        *(headline((500_000, 50, 5), layout, 5) for layout in LAYOUTS),
        ((1_000_000, 3, 2), "C", 2),
        ((5000, 400, 3), "C", 1),
        ((50_000, 20, 100), "C", 2),
    ],
    ids=str,
)
def test_discriminant_fit(race, shape, layout, target):
    data, codes = grouped(*shape)
    data = LAYOUTS[layout](data)
    peers = [
        lambda solver=solver: LinearDiscriminantAnalysis(solver).fit(data, codes)
        for solver in ("lsqr", "eigen")
    ]

    def ours():
        return ia.DiscriminantAnalysis().fit(data, codes)

    def agree(model, peer):
        np.testing.assert_allclose(model.predict_proba(data[:99]), peer.predict_proba(data[:99]), atol=0.01)

    race(ours, *peers, agree=agree, target=target)


def test_quadratic_fit_and_prediction(race):
    data, codes = grouped(100_000, 30, 4)

    def ours():
        return ia.DiscriminantAnalysis(method="quadratic").fit(data, codes).predict(data)

    def peer():
        return QuadraticDiscriminantAnalysis().fit(data, codes).predict(data)

    assert np.mean(ours() == peer()) > 0.999  # The peer's divisor is not n - 1.
    race(ours, peer, target=2)


def numpy_null(data, codes, count, signs):
    """Return Pillai's trace and the first squared correlation of permutations, and of sign flips if asked."""
    rng, centred = np.random.default_rng(0), data - data.mean(axis=0)
    white = centred @ np.linalg.inv(np.linalg.cholesky(centred.T @ centred)).T
    roots = np.sqrt(np.bincount(codes))
    members, nulls = (codes == np.arange(len(roots))[:, None]) / roots[:, None], []
    by_group = [white[codes == group] / root for group, root in enumerate(roots)]
    centring = np.eye(len(roots)) - np.outer(roots, roots) / len(codes)
    batch = max(1, min(500, 100_000 // len(codes)))
    for _ in range(count // batch):
        order = rng.permuted(np.tile(np.arange(len(codes)), (batch, 1)), axis=1)
        sums = [members @ white.take(order, axis=0)]
        if signs:
            flipped = [
                (1.0 - 2 * rng.integers(2, size=(batch, len(rows)), dtype=bool)) @ rows for rows in by_group
            ]
            flipped = np.stack(flipped, axis=1)
            mean = (roots @ flipped)[:, None] / np.sqrt(len(codes))
            left = np.sqrt(1 - mean @ mean.mT)
            flipped = centring @ flipped
            sums.append(flipped + flipped @ mean.mT / (left * (1 + left)) * mean)
        for part in sums:
            values = np.linalg.eigvalsh(part @ part.mT if len(roots) < data.shape[1] else part.mT @ part)
            nulls.append(np.column_stack([values.sum(axis=1), values[:, -1]]))
    return np.vstack(nulls)


@pytest.mark.parametrize(
    ("shape", "scheme", "count", "target"),
    [
        headline((1000, 12, 4), "permutation", 10_000, 6),
        headline((1000, 12, 4), "both", 10_000, 6),
        ((150, 4, 3), "both", 10_000, 2),
        ((500, 100, 3), "both", 2000, 2),
        ((2000, 8, 40), "both", 2000, 2),
        ((50_000, 5, 2), "both", 1000, 2),
    ],
    ids=str,
)
def test_discriminant_test(race, shape, scheme, count, target):
    data, codes = grouped(*shape, apart=0)
    model = ia.DiscriminantAnalysis().fit(data, codes)

    def ours():
        return model.test(count, n_axes=1, scheme=scheme, random_state=0, n_jobs=1)

    def peer():
        return numpy_null(data, codes, count, scheme == "both")

    def agree(test, nulls):
        np.testing.assert_allclose(
            [test.total.null.mean(), test.by_axis[0].null.mean()], nulls.mean(axis=0), 0.07
        )

    race(ours, peer, agree=agree, target=target, units=count)
