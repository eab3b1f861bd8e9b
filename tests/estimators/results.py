"""Gathers all that a fitted model says as frames, so that any two fits can be compared."""

from numbers import Real

import numpy as np
import pandas as pd
from sklearn.base import is_clusterer

import inercia as ia

CALLS = "transform", "predict", "predict_proba", "decision_function"
RESAMPLING = "test", "bootstrap"


def outputs(model, X, rows, y=None):
    """What the model makes of the rows of X, which are labelled ``rows``."""
    if is_clusterer(model):
        return {}
    given = {"predict": y} if isinstance(model, ia.CanonicalCA) else {}
    found = {name: getattr(model, name)(given.get(name, X)) for name in CALLS if hasattr(model, name)}
    return {name: pd.DataFrame(values).set_axis(rows) for name, values in found.items()}


def together(model):
    """Which rows share a cluster, since the clusters' numbers follow the order of the rows."""
    clusters = model.clusters_
    return pd.DataFrame(np.equal.outer(*2 * [clusters.to_numpy()]), clusters.index, clusters.index)


def results(model):
    """The model's tables, and its other labelled attributes and figures."""
    if is_clusterer(model):
        inertias = model.levels_["gain"][:3] if hasattr(model, "levels_") else np.sort(model.within_inertias_)
        return {"together": together(model), "inertias": pd.DataFrame(inertias)}
    found = model.tables() if hasattr(model, "tables") else {}
    for name in dir(model):
        if name.endswith("_") and not name.startswith("_"):
            value = getattr(model, name, None)
            if isinstance(value, pd.DataFrame | pd.Series | float):
                found[name] = pd.DataFrame([value] if isinstance(value, float) else value)
    return found


def resampled(model):
    """The result of each test and bootstrap that the model offers."""
    if getattr(model, "stepwise", None) or getattr(model, "metric", "euclidean") != "euclidean":
        return {}
    return {call: getattr(model, call)(39, random_state=0) for call in RESAMPLING if hasattr(model, call)}


def tables_of(runs):
    return {f"{call}: {title}": table for call, run in runs.items() for title, table in run.tables().items()}


def numbers_and_words(table):
    cells = table.to_numpy()
    if cells.dtype != object:
        return cells.astype(float), []
    numeric = np.frompyfunc(lambda cell: isinstance(cell, Real), 1, 1)(cells).astype(bool)
    return np.where(numeric, cells, np.nan).astype(float), cells[~numeric].tolist()


def assert_same(found, expected, by_label=True):
    """Each number agrees to a millionth of the largest in its column, as iterations stop a little apart."""
    titles = expected if found.keys() == expected.keys() else found  # Some titles hold a column's label.
    for title, theirs in zip(titles, expected.values(), strict=True):
        ours = found[title]
        assert ours.shape == theirs.shape, title
        if by_label and not (ours.index.equals(theirs.index) and ours.columns.equals(theirs.columns)):
            ours = ours.loc[theirs.index, theirs.columns]
        (a, our_words), (b, their_words) = numbers_and_words(ours), numbers_and_words(theirs)
        slack = 1e-6 * np.abs(b).max(axis=0, initial=0, where=np.isfinite(b)) + 1e-11
        assert np.isclose(a, b, 0, slack, equal_nan=True).all(), f"{title}\n{ours}\n{theirs}"
        assert not by_label or our_words == their_words, f"{title}\n{ours}\n{theirs}"
