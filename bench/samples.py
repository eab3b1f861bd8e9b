"""Seeded data of any size, and the ways in which a user may hold them."""

from functools import lru_cache

import numpy as np
import pandas as pd
import polars as pl
from scipy import sparse

WORDS = np.array(["never", "rarely", "sometimes", "often", "always", "don't know", "does not apply"], object)
NUMBERS = "pandas", "polars", "array"
ANSWERS = "categories", "text", "polars", "polars-text", "array"
recent = lru_cache(6)


def given(way, frame):
    """Hold a pandas frame in another way."""
    if way == "array":
        return np.column_stack([c.cat.codes if c.dtype == "category" else c for _, c in frame.items()])
    if way == "sparse":
        return sparse.csr_array(frame.to_numpy())
    if way.endswith("text"):
        frame = frame.astype(dict.fromkeys(frame.select_dtypes("category"), "str"))
    return pl.from_pandas(frame) if way.startswith("polars") else frame


def in_pandas(data):
    """For the peers that take nothing else."""
    if isinstance(data, pl.DataFrame):
        return data.to_pandas()
    return pd.DataFrame(data.toarray() if sparse.issparse(data) else data).rename(columns=str)


@recent
def traits(rows, columns):
    """Five factors of falling strength, and noise."""
    loadings = np.random.default_rng(0).normal(size=(5, columns)) * [[1], [0.8], [0.6], [0.5], [0.4]]
    rng = np.random.default_rng(1)
    return rng.normal(size=(rows, 5)) @ loadings + rng.normal(size=(rows, columns))


def measures(rows, columns=13):
    return pd.DataFrame(traits(rows, columns) + 10).add_prefix("x")


@recent
def answers(rows, columns=11):
    """Questions of three to seven ordered levels."""
    scores, questions = traits(rows, columns), {}
    for k, score in enumerate(scores.T):
        limits = np.linspace(-1, 1, 2 + k % 5) * score.std()
        questions[f"q{k}"] = pd.Categorical.from_codes(limits.searchsorted(score), WORDS[: len(limits) + 1])
    return pd.DataFrame(questions)


def mixed(rows):
    return measures(rows, 11).iloc[:, :6].join(answers(rows).iloc[:, 6:])


@recent
def counts(rows, columns=17):
    cells = np.random.default_rng(2).poisson(8 * np.exp(traits(rows, columns) / 4))
    return pd.DataFrame(cells).add_prefix("c")


@recent
def documents(rows):
    """Sixty words in each, from six topics."""
    rng, places = np.random.default_rng(3), np.arange(60 * rows) % rows
    words = (rows // 30 * rng.random(len(places)) ** 2).astype(int) * 6
    words += np.where(
        rng.random(len(places)) < 0.3 + places % 6 / 15, places % 6, rng.integers(6, size=len(places))
    )
    return sparse.csr_array((np.ones(len(places)), (places, words)))


def response(rows):
    X = traits(rows, 13)
    return np.sin(X[:, 0]) + X[:, 1:4].sum(axis=1) / 3 + np.random.default_rng(4).normal(size=rows)


def groups(rows, count=4):
    y = response(rows)
    return np.digitize(y, np.quantile(y, np.arange(1, count) / count))


@recent
def blobs(rows, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(5 * np.eye(4, 6)[rng.integers(4, size=rows)] + rng.normal(size=(rows, 6))).add_prefix(
        "x"
    )


def battery(rows, factors, each):
    """Return simulated scores on tests, and their model."""
    rng, names = np.random.default_rng(0), [f"x{k + 1}" for k in range(factors * each)]
    model = "\n".join(f"f{k} =~ {' + '.join(names[k * each : (k + 1) * each])}" for k in range(factors))
    scores = rng.normal(size=(rows, factors)) + 0.6 * rng.normal(size=(rows, 1))
    common = np.repeat(scores, each, axis=1) * rng.uniform(0.5, 1.2, len(names))
    return pd.DataFrame(common + rng.normal(size=common.shape), columns=names), model
