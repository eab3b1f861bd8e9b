"""Small data sets, and a model of each numeric method for them."""

import numpy as np
import pandas as pd

import inercia as ia

METHODS = ["scaled", "centred", "famd", "mfa"]


def numbers(n=60, p=6, seed=0):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(n, 2)) @ (rng.normal(size=(2, p)) * [[2], [1]]) + rng.normal(size=(n, p))
    return pd.DataFrame(cells + 5, [f"r{i}" for i in range(n)], [f"x{j}" for j in range(p)])


def sample(method, n=60, p=6, seed=0):
    frame = numbers(n, p, seed)
    if method in ("famd", "mfa"):
        frame["x1"] = pd.qcut(frame["x1"], 3, labels=list("abc")).astype(str)
        frame["x4"] = frame["x4"] > frame["x4"].median()
    return frame


def model(method, axes=3, p=6, **options):
    if method == "mfa":
        groups = {"first": ["x0", "x1"], "second": ["x2", "x3"], "rest": [f"x{j}" for j in range(4, p)]}
        return ia.MFA(axes, groups, {"second": "centred"}, **options)
    return ia.FAMD(axes, **options) if method == "famd" else ia.PCA(axes, method == "scaled", **options)


def with_gaps(frame, share=0.08):
    frame = frame.astype(dict.fromkeys(frame.select_dtypes(bool), object))
    return frame.mask(np.random.default_rng(1).random(frame.shape) < share)


def assert_same_fit(first, second, atol=1e-9):
    np.testing.assert_allclose(first.eigenvalues_, second.eigenvalues_, rtol=atol)
    labels = first.columns_.labels
    np.testing.assert_allclose(first.columns_.coordinates, second.columns_.coordinates.loc[labels], atol=atol)
