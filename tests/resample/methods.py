"""Every public call that resamples, on small data. Each takes a number of replicates, and options."""

import inspect
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

import inercia as ia

from .calls import AGES, ANSWERS, SITES, TABLE

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(150, 5)) + RNG.normal(size=(150, 1)), columns=list("abcde"))
Y = X["a"] + RNG.normal(size=150)
MODELS = {
    "NonSymmetricCA": lambda: ia.NonSymmetricCA(2).fit(TABLE),
    "SquareCA": lambda: ia.SquareCA().fit(TABLE),
    "CanonicalCA": lambda: ia.CanonicalCA().fit(SITES, AGES[:28].reshape(14, 2)),
    "crosstab": lambda: ia.CA(2).fit(ia.crosstab(ANSWERS, ["q0", "q1"], "q2")),
    "PCA": lambda: ia.PCA(2).fit(X),
    "FAMD": lambda: ia.FAMD(2).fit(X.assign(q=ANSWERS["q0"].astype(str))),
    "MFA": lambda: ia.MFA(2, {"first": ["a", "b"], "second": ["c", "d", "e"]}).fit(X),
    "MDS": lambda: ia.MDS().fit(X),
    "FactorAnalysis": lambda: ia.FactorAnalysis(1).fit(X),
    "CFA": lambda: ia.CFA({"f": list("abcde")}).fit(X),
    "DiscriminantAnalysis": lambda: ia.DiscriminantAnalysis().fit(X, np.digitize(Y, [-1, 1])),
    "LinearRegression": lambda: ia.LinearRegression().fit(X[["a", "b"]], Y),
    "LogisticRegression": lambda: ia.LogisticRegression().fit(X[["a", "b"]], Y > 0),
    "Mediation": lambda: ia.Mediation("b", ["a", "c"]).fit(X[["a", "b", "c"]], Y),
    "PLS": lambda: ia.PLS(2).fit(X, Y),
    "PCR": lambda: ia.PCR(2).fit(X, Y),
    "sparse": lambda: ia.CA(2).fit(sparse.csr_array(TABLE)),
    "KMeans": lambda: ia.KMeans(2, random_state=0).fit(X[:30]),
    "HierarchicalClustering": lambda: ia.HierarchicalClustering(2).fit(X[:30]),
}
_ONLY = {
    "PLS": ["bootstrap"],
    "PCR": ["bootstrap"],
    "KMeans": ["stability"],
    "HierarchicalClustering": ["stability"],
    "CanonicalCA": ["test", "bootstrap", "test_terms"],
    "PCA": ["test", "bootstrap", "parallel_analysis"],
}
_OPTIONS = {"sparse.test": {"unit": "rows"}, "sparse.bootstrap": {"unit": "counts"}}


@cache
def fitted(name):
    return MODELS[name]()


def method(name):
    model, call = name.split(".")
    return getattr(fitted(model), call)


METHODS = {
    name: lambda n, name=name, **how: method(name)(n_resamples=n, **_OPTIONS.get(name, {}), **how)
    for name in (f"{model}.{call}" for model in MODELS for call in _ONLY.get(model, ["test", "bootstrap"]))
}


def can_drop(name):
    return not {"keep_replicates", "options"}.isdisjoint(inspect.signature(method(name)).parameters)
