"""Every estimator, under the options that take it down another path, and the data that suit it."""

import inspect
import zlib
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.base import BaseEstimator

import inercia as ia
from inercia import recode

from .samples import answers, counts, distances, explaining, mixed, moves, numbers, sites

ESTIMATORS = [
    value
    for module in (ia, recode)
    for name in module.__all__
    if inspect.isclass(value := getattr(module, name)) and issubclass(value, BaseEstimator)
]


class Method(NamedTuple):
    """``make`` takes the labels of the columns, which in an array are their positions."""

    make: Callable
    sample: Callable
    awkward: list[str]


TABLE, SQUARE = ["wide", "huge"], ["thin", "smallest"]
TALL, SURVEY = ["tied", "badly scaled"], ["gaps", "wide", "two columns"]
GROUPS, OUTCOMES = ("b", "a", "c"), ("no", "yes")

METHODS = {
    "CA": Method(lambda _: ia.CA(), counts, TABLE),
    "supplementary CA": Method(lambda v: ia.CA(supplementary_columns=v[:1]), counts, TABLE),
    "subset CA": Method(lambda v: ia.CA(subset_columns=v[1:4]), counts, TABLE),
    "NonSymmetricCA": Method(lambda _: ia.NonSymmetricCA(), counts, TABLE),
    "columns predict": Method(lambda _: ia.NonSymmetricCA(predictor="columns"), counts, ["wide"]),
    "SquareCA": Method(lambda _: ia.SquareCA(), moves, SQUARE),
    "skew": Method(lambda _: ia.SquareCA(part="skew"), moves, SQUARE),
    "CanonicalCA": Method(lambda _: ia.CanonicalCA(), sites, TABLE),
    "MCA": Method(lambda _: ia.MCA(3), answers, SURVEY),
    "burt": Method(lambda v: ia.MCA(3, "burt", missing="category", supplementary=v[:1]), answers, ["gaps"]),
    "adjusted": Method(lambda v: ia.MCA(3, "adjusted", passive={v[0]: "no"}), answers, ["gaps"]),
    "joint": Method(lambda _: ia.MCA(2, "joint"), answers, []),
    "imputed MCA": Method(lambda _: ia.MCA(2, missing="impute"), answers, ["gaps"]),
    "PCA": Method(lambda _: ia.PCA(3), numbers, [*TALL, "wide", "two columns"]),
    "unscaled PCA": Method(lambda v: ia.PCA(3, False, supplementary=v[:1]), numbers, [*TALL, "wide"]),
    "FAMD": Method(lambda _: ia.FAMD(3), mixed, [*TALL, "wide"]),
    "imputed FAMD": Method(lambda _: ia.FAMD(2, missing="impute"), mixed, ["gaps"]),
    "MFA": Method(lambda v: ia.MFA(3, {"first": v[:2], "second": v[2:]}), mixed, ["tied", "wide"]),
    "MDS": Method(lambda _: ia.MDS(3), numbers, ["wide"]),
    "cityblock MDS": Method(lambda _: ia.MDS(3, "cityblock"), numbers, ["tied", "wide"]),
    "precomputed MDS": Method(lambda _: ia.MDS(3, "precomputed"), distances, ["small"]),
    "FactorAnalysis": Method(lambda _: ia.FactorAnalysis(), numbers, TALL),
    "oblimin": Method(lambda _: ia.FactorAnalysis(2, "principal_axis", "oblimin"), numbers, ["tied"]),
    "CFA": Method(lambda v: ia.CFA({"f": v[::2], "g": v[1::2]}), numbers, TALL),
    "KMeans": Method(lambda _: ia.KMeans(4, n_init=1, random_state=0), numbers, ["tied", "wide"]),
    "HierarchicalClustering": Method(lambda _: ia.HierarchicalClustering(3), numbers, ["wide"]),
    "average linkage": Method(
        lambda _: ia.HierarchicalClustering(3, method="average", metric="precomputed"), distances, ["small"]
    ),
    "DiscriminantAnalysis": Method(lambda _: ia.DiscriminantAnalysis(), explaining(numbers, *GROUPS), TALL),
    "quadratic": Method(
        lambda _: ia.DiscriminantAnalysis(method="quadratic"), explaining(numbers, *OUTCOMES), ["two columns"]
    ),
    "LinearRegression": Method(lambda _: ia.LinearRegression(), explaining(mixed), TALL),
    "stepwise": Method(lambda _: ia.LinearRegression(stepwise="aic"), explaining(mixed), []),
    "LogisticRegression": Method(lambda _: ia.LogisticRegression(), explaining(mixed, *OUTCOMES), TALL),
    "Mediation": Method(lambda v: ia.Mediation(v[0], v[2:4], [v[1], *v[4:]]), explaining(mixed), TALL),
    "PLS": Method(lambda _: ia.PLS(3), explaining(mixed, responses=2), [*TALL, "wide"]),
    "PCR": Method(lambda _: ia.PCR(3), explaining(mixed), [*TALL, "wide"]),
    "SegmentationTree": Method(lambda _: ia.SegmentationTree(), explaining(mixed), ["gaps", "tied"]),
    "tree of classes": Method(
        lambda _: ia.SegmentationTree(3, alpha=None, response="categorical"),
        explaining(mixed, *GROUPS),
        ["gaps"],
    ),
    "MeanSdClasses": Method(lambda _: recode.MeanSdClasses(), mixed, ["gaps", "tied"]),
    "QuantileClasses": Method(lambda _: recode.QuantileClasses(), mixed, ["gaps", "tied"]),
    "LimitClasses": Method(lambda _: recode.LimitClasses([0, 1]), mixed, ["gaps"]),
    "MergeRare": Method(lambda _: recode.MergeRare(0.3), answers, ["gaps"]),
    "DoubleRatings": Method(lambda _: recode.DoubleRatings(-20, 20), numbers, ["tied"]),
    "DoubleRanks": Method(lambda _: recode.DoubleRanks(), numbers, ["tied"]),
}
CASES = [(name, shape) for name, method in METHODS.items() for shape in ("plain", *method.awkward)]


@cache
def _sample(name, shape):
    return METHODS[name].sample(shape, np.random.default_rng(zlib.crc32(shape.encode())))


def case(name, shape="plain"):
    """Return a new estimator, and its own copies of X and y."""
    X, y = _sample(name, shape)
    return METHODS[name].make(list(X.columns)), X.copy(), None if y is None else y.copy()


@cache
def fitted(name, shape="plain"):
    model, X, y = case(name, shape)
    return model.fit(X, y)
