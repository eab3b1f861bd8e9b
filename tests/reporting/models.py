"""A fitted model of every method, on data whose labels can be made awkward."""

import warnings
from pathlib import Path

import pandas as pd

import inercia as ia

DATA = Path(__file__).parents[1] / "reference" / "data"
MEASURES = ["Sepal.Length", "Sepal.Width", "Petal.Length", "Petal.Width"]


def read(name, **options):
    return pd.read_csv(DATA / f"{name}.csv", **{"index_col": 0} | options)


def iris():
    return read("iris", index_col=None)[[*MEASURES, "Species"]]


def dune():
    data = read("dune")
    predictors = ["A1", "Moisture", "Management", "Use", "Manure"]
    return ia.CanonicalCA().fit(data.drop(columns=predictors), data[["A1", "Management"]])


def births():
    return read("birthwt", index_col=None)[["low", "age", "lwt", "smoke", "ht"]]


def abilities():
    return read("holzinger", index_col=None)[[f"x{k}" for k in range(1, 10)]]


def tea():
    return read("tea", index_col=None)[["Tea", "How", "how", "sugar", "where", "price", "sex"]]


FITS = {
    "CA": lambda: ia.CA().fit(ia.datasets.load("diseases_by_drugs_22x15")),
    "one axis": lambda: ia.CA().fit([[10, 5, 1], [2, 6, 9]]),
    "no axes": lambda: ia.CA().fit([[1, 2, 3], [2, 4, 6]]),
    "subset": lambda: ia.CA(subset_columns=list("aeiou")).fit(read("author")),
    "crosstab": lambda: ia.CA().fit(ia.crosstab(tea(), ["Tea", "how"], "price")),
    "NonSymmetricCA": lambda: ia.NonSymmetricCA().fit(read("housetasks")),
    "SquareCA": lambda: ia.SquareCA().fit(read("occupational_status")),
    "skew": lambda: ia.SquareCA(part="skew").fit(read("occupational_status")),
    "CanonicalCA": dune,
    "MCA": lambda: ia.MCA(3, supplementary=["sex"]).fit(tea()),
    "PCA": lambda: ia.PCA().fit(read("usarrests")),
    "FAMD": lambda: ia.FAMD(3).fit(iris()),
    "MFA": lambda: ia.MFA(groups={"sepal": MEASURES[:2], "petal": MEASURES[2:]}).fit(iris()),
    "MDS": lambda: ia.MDS(metric="precomputed").fit(read("eurodist")),
    "Euclidean MDS": lambda: ia.MDS().fit(read("usarrests")),
    "DiscriminantAnalysis": lambda: ia.DiscriminantAnalysis().fit(iris(), "Species"),
    "two groups": lambda: ia.DiscriminantAnalysis().fit(births(), "low"),
    "FactorAnalysis": lambda: ia.FactorAnalysis(3).fit(abilities()),
    "CFA": lambda: ia.CFA("visual =~ x1 + x2 + x3\ntext =~ x4 + x5 + x6").fit(abilities()),
    "LinearRegression": lambda: ia.LinearRegression().fit(read("swiss"), "Fertility"),
    "stepwise": lambda: ia.LinearRegression(stepwise="aic").fit(read("swiss"), "Fertility"),
    "exact fit": lambda: ia.LinearRegression().fit(births().assign(low=2 * births().age), "low"),
    "LogisticRegression": lambda: ia.LogisticRegression().fit(births(), "low"),
    "Mediation": lambda: ia.Mediation("Education", "Examination").fit(read("swiss"), "Fertility"),
    "PLS": lambda: ia.PLS(3).fit(read("swiss"), "Fertility"),
    "PCR": lambda: ia.PCR(1).fit(read("swiss"), ["Fertility", "Catholic"]),
    "SegmentationTree": lambda: ia.SegmentationTree().fit(iris(), "Species"),
    "regression tree": lambda: ia.SegmentationTree().fit(read("swiss"), "Fertility"),
    "KMeans": lambda: ia.KMeans(3, random_state=0).fit(iris()[MEASURES]),
    "HierarchicalClustering": lambda: ia.HierarchicalClustering(4).fit(read("usarrests")),
    "tree of distances": lambda: ia.HierarchicalClustering(3, metric="precomputed").fit(read("eurodist")),
    "tree of a table": lambda: ia.CA().fit(read("housetasks")).cluster(),
    "CategoricalTree": lambda: ia.categorical_ward(tea().assign(same="yes")),
}


def fit(name):
    with warnings.catch_warnings(action="ignore", category=ia.InerciaWarning):
        return FITS[name]()
