"""Every public call that resamples, on small data. Each takes a number of replicates, and options."""

import inspect
from functools import cache, partial

from scipy import sparse

import inercia as ia
from tests.estimators import methods

from .calls import ANSWERS, TABLE

_SHARED = """NonSymmetricCA SquareCA CanonicalCA PCA FAMD MFA MDS FactorAnalysis CFA DiscriminantAnalysis
LinearRegression LogisticRegression Mediation PLS PCR KMeans HierarchicalClustering"""
MODELS = {
    **{name: partial(methods.fitted, name) for name in _SHARED.split()},
    "crosstab": lambda: ia.CA(2).fit(ia.crosstab(ANSWERS, ["q0", "q1"], "q2")),
    "sparse": lambda: ia.CA(2).fit(sparse.csr_array(TABLE)),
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
