"""Seeded data of each kind that a method takes, as (X, y), in a plain shape and in awkward ones."""

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist


def labelled(columns):
    frame = pd.DataFrame(columns)
    return frame.set_axis([f"r{k}" for k in range(len(frame))]).rename(columns="v{}".format)


def counts(shape, rng):
    rows, columns, mean = {"plain": (14, 6, 9), "wide": (7, 19, 0.6), "huge": (6, 4, 1e9)}[shape]
    table = labelled(rng.poisson(mean * rng.gamma(3, 1 / 3, (rows, columns))))
    if shape == "wide":
        table.iloc[:, 2] += 1
        table.iloc[:, -1] = 0
    return table, None


def moves(shape, rng):
    size, mean = {"plain": (6, 20), "thin": (9, 0.7), "smallest": (2, 5)}[shape]
    table = labelled(rng.poisson(mean * rng.gamma(3, 1 / 3, (size, size))) + np.eye(size, dtype=int))
    return table.set_axis(table.index, axis="columns"), None


def sites(shape, rng):
    table = counts(shape, rng)[0]
    rows = np.arange(len(table))
    predictors = {"depth": rng.normal(1e4, 1, len(rows)), "soil": np.array(["wet", "dry", "mud"])[rows % 3]}
    return table, pd.DataFrame(predictors, table.index)


def hidden(rows, columns, rng):
    """Two factors, of which each column has mostly one."""
    loadings = np.eye(2)[:, np.arange(columns) % 2] * rng.uniform(1, 2, columns) + 0.3
    return rng.normal(size=(rows, 2)) @ loadings + rng.normal(size=(rows, columns))


def numbers(shape, rng):
    values = hidden(*{"wide": (12, 17), "two columns": (25, 2)}.get(shape, (90, 6)), rng)
    if shape == "tied":
        return labelled(np.digitize(values, [-1, 1])), None
    if shape == "badly scaled":
        values = (values + 1e4) * 10.0 ** np.arange(-2, 4)
    return labelled(values), None


def answers(shape, rng):
    values = hidden(*{"wide": (16, 11), "two columns": (40, 2)}.get(shape, (90, 5)), rng)
    frame = labelled(np.array(["no", "maybe", "yes"])[np.digitize(values, [-0.8, 0.8])])
    return frame.mask(rng.random(frame.shape) < 0.08 * (shape == "gaps")), None


def mixed(shape, rng):
    frame = numbers("plain" if shape == "gaps" else shape, rng)[0]
    for name, levels in (("v1", ["low", "high"]), ("v4", ["sea", "hill", "town"])):
        frame[name] = pd.qcut(frame[name].rank(method="first"), len(levels), levels).astype(str)
    return frame.mask(rng.random(frame.shape) < 0.04 * (shape == "gaps")), None


def distances(shape, rng):
    points = rng.normal(size=({"plain": 20, "small": 4}[shape], 5))
    frame = labelled(cdist(points, points, "cityblock"))
    return frame.set_axis(frame.index, axis="columns"), None


def explaining(sample, *classes, responses=1):
    """Add responses to a sample: numbers, or else ``classes`` of equal size."""

    def with_response(shape, rng):
        X = sample(shape, rng)[0]
        ranks = X.iloc[:, [0, 1, -1]].rank(pct=True).fillna(0.5).to_numpy()
        y = pd.DataFrame(ranks @ rng.uniform(2, 4, (3, responses)), X.index).add_prefix("y")
        y += rng.normal(size=y.shape)
        if classes:
            return X, pd.qcut(y["y0"], len(classes), classes).astype(str)
        return X, y if responses > 1 else y["y0"]

    return with_response
