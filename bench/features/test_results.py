"""Every public method and property of every fitted model and result, for how it grows with the rows.

These have no peer, or meet theirs in another file. An inherited member is timed on the first class that has
it, unless each class does its own work there.
"""

import inspect
import warnings
from functools import cached_property, partial

import numpy as np
import pytest

import inercia as ia
from bench.features.test_outputs import OURS, drawn
from bench.samples import answers, battery, blobs, counts, groups, measures, mixed, response
from bench.sweep import SMALL_JOBS, Job, measure
from bench.timing import Fresh

SMALL, LARGE, RESAMPLES = 120, 1500, 39
GROUPS = {"a": ["x0", "x1", "x2"], "b": ["x3", "x4", "x5"], "c": ["q6", "q7", "q8", "q9", "q10"]}


def square(n):
    """The size is half of the cells."""
    side = int(np.sqrt(2 * n))
    return counts(side, side).to_numpy()


# From a size to a model and its data.
MODELS = {
    "CA": lambda n: (ia.CA(2), counts(n)),
    "NonSymmetricCA": lambda n: (ia.NonSymmetricCA(2), counts(n)),
    "SquareCA": lambda n: (ia.SquareCA(2, "skew"), square(n)),
    "CanonicalCA": lambda n: (ia.CanonicalCA(2), counts(n), measures(n, 17).iloc[:, :3]),
    "MCA": lambda n: (ia.MCA(2, supplementary=["q0"]), answers(n)),
    "PCA": lambda n: (ia.PCA(2, scale=False, supplementary=["x0"]), measures(n)),
    "FAMD": lambda n: (ia.FAMD(2), mixed(n)),
    "MFA": lambda n: (ia.MFA(2, groups=GROUPS), mixed(n)),
    "MDS": lambda n: (ia.MDS(), measures(n)),
    "FactorAnalysis": lambda n: (ia.FactorAnalysis(), battery(n, 2, 5)[0]),
    "CFA": lambda n: (ia.CFA(battery(n, 2, 5)[1]), battery(n, 2, 5)[0]),
    "DiscriminantAnalysis": lambda n: (ia.DiscriminantAnalysis(), measures(n), groups(n)),
    "LinearRegression": lambda n: (ia.LinearRegression(interactions=[("x0", "x1")]), mixed(n), response(n)),
    "LogisticRegression": lambda n: (ia.LogisticRegression(), measures(n).iloc[:, :5], groups(n, 2)),
    "Mediation": lambda n: (ia.Mediation(), measures(n).iloc[:, 1:3], response(n)),
    "PLS": lambda n: (ia.PLS(3), measures(n), response(n)),
    "PCR": lambda n: (ia.PCR(3), measures(n), response(n)),
    "SegmentationTree": lambda n: (ia.SegmentationTree(response="categorical"), mixed(n), groups(n)),
    "HierarchicalClustering": lambda n: (ia.HierarchicalClustering(4, method="single"), blobs(n)),
    "KMeans": lambda n: (ia.KMeans(4, n_init=1, random_state=0), blobs(n)),
}
# From a size to another result, and the data that it came from.
RESULTS = {
    "Cloud": lambda n: 2 * [ia.CA().fit(counts(n)).rows_],
    "Crosstab": lambda n: (ia.crosstab(answers(n), ["q0", "q1"], "q2", sample_weight=1 + groups(n)), None),
    "CategoricalTree": lambda n: (ia.categorical_ward(answers(n).iloc[:, :3]), None),
    "IndependenceTest": lambda n: (ia.independence_test(counts(n), "pearson"), None),
    "AxesTest": lambda n: (ia.PCA(2).fit(measures(200)).test(n, random_state=0), None),
    "Bootstrap": lambda n: (ia.CA(2).fit(counts(20)).bootstrap(n, random_state=0), None),
    "Regions": lambda n: (
        ia.CA(2).fit(counts(n // 10)).bootstrap(199, random_state=0).rows,
        np.zeros((n // 10, 2)),
    ),
    "FactorTree": lambda n: (ia.PCA(3).fit(blobs(n)).cluster(4, consolidate=True), blobs(n)),
    "TableTree": lambda n: (ia.CA().fit(10 * counts(n // 10)).cluster(3), counts(n // 10)),
    "GroupDescription": lambda n: (ia.describe_groups(mixed(n), groups(n), random_state=0), None),
}
# The arguments of the methods that need some, from the data of the fit.
ARGUMENTS = {
    **dict.fromkeys(
        [
            "transform",
            "project_rows",
            "partial_transform",
            "predict",
            "predict_proba",
            "predict_log_proba",
            "decision_function",
            "apply",
            "describe",
        ],
        lambda X, *_: [X],
    ),
    **dict.fromkeys(["fit", "fit_transform", "score"], lambda *data: data),
    **dict.fromkeys(["simple_slopes", "plot_slopes"], lambda *_: ["x0", "x1"]),
    "project_columns": lambda X, *_: [X],
    "add_supplementary": lambda X: [blobs(len(X)).add_prefix("extra ")],
    "fit_matrix": lambda X, *y: [X.select_dtypes("number").cov(), len(X), *["x2"] * len(y)],
    "leave_out": lambda _: [[0]],
    "closeness_test": lambda _: [[0, 1, 2]],
    "largest_contribution": lambda _: [0],
    "coincides_with": lambda other: [other],
    "contains": lambda points: [points],
    "caveats": lambda _: [(0, 1)],
    "cut": lambda _: [7],
    "of": lambda _: [0],
    "on": lambda _: [(2, 1)],
    "Mediation.fit_matrix": lambda X, y: [X.assign(y=y).cov(), len(X), "y"],
    "CanonicalCA.predict": lambda _, y: [y],
}
OWN_WORK = {"fit", "summary", "tables", "test", "bootstrap", "plot", "report", "properties"}
ELSEWHERE = {"to_csv", "to_json", "to_excel", "distances", "inverse_transform"}
# Methods that need data of their own kind.
NARROWED = {
    "CA.plot_profiles": lambda n: (ia.CA(), counts(n, 3)),
    "DiscriminantAnalysis.fisher_function": lambda n: (ia.DiscriminantAnalysis(), measures(n), groups(n, 2)),
}
# The large size and the order of growth, for the methods that are costly or not linear.
SIZES = {
    **dict.fromkeys(["test", "bootstrap", "plot_optimal_scores"], (200, 1)),
    "CA.stability": (40, 2),
    "closeness_test": (4000, 1),
    **dict.fromkeys(["HierarchicalClustering.fit", "HierarchicalClustering.stability"], (200, 2)),
}


def made(subject, n, name=None):
    if subject in RESULTS:
        return RESULTS[subject](n)
    model, *data = NARROWED.get(f"{subject}.{name}", MODELS[subject])(n)
    return model.fit(*data), *data


def members(kind, wanted):
    """Return the public members that this package gives a class, by name."""
    found = {name: inspect.getattr_static(kind, name) for name in dir(kind) if not name.startswith("_")}
    return {
        name: member
        for name, member in found.items()
        if isinstance(member, wanted) and getattr(member, "__module__", "inercia").startswith("inercia")
    }


def job(subject, name, n):
    data = made(subject, n, name)[1:]

    def call(result):
        if name == "properties":
            return [getattr(result, one, None) for one in members(type(result), property | cached_property)]
        if name == "report":
            return ia.report(result, OURS.with_suffix(".html"), test=False, bootstrap=False)
        if name == "fit_matrix":
            result = type(result)(**({"model": result.model} if subject == "CFA" else {}))
        method = getattr(result, name)
        known = inspect.signature(method).parameters
        options = {
            key: value for key, value in (("n_resamples", RESAMPLES), ("random_state", 0)) if key in known
        }
        method = partial(method, *arguments, **options)
        return drawn(method) if "ax" in known else method()

    arguments = ARGUMENTS.get(f"{subject}.{name}", ARGUMENTS.get(name, lambda *_: []))(*data)
    return Job(Fresh(lambda: made(subject, n, name)[0], call))


def cases():
    seen = set()
    for subject in MODELS | RESULTS:
        with warnings.catch_warnings(action="ignore"):
            methods = members(type(made(subject, SMALL)[0]), type(cases))
        for name in [*methods, "properties", *["report"] * (subject in MODELS)]:
            function = inspect.unwrap(methods[name]) if name in methods else None
            if name not in ELSEWHERE and (name in OWN_WORK or function not in seen):
                seen.add(function)
                yield subject, name


CASES = list(cases())
SMALL_JOBS += [partial(job, *case, SMALL) for case in CASES]


@pytest.mark.parametrize(("subject", "name"), CASES, ids=map(".".join, CASES))
def test_alone(tables, subject, name):
    title = f"{subject}.{name}"
    large, order = SIZES.get(title, SIZES.get(name, (LARGE, 1)))
    tables.sweep.append((title, *measure(partial(job, subject, name), None, large, order)))
