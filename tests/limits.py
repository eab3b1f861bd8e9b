"""Requests past each limit of docs/limits.md. The script makes them under a cap, and prints the answers."""

import json
import resource
import warnings
from functools import cache

import numpy as np
import pandas as pd
from scipy import sparse

import inercia as ia

MEMORY, SECONDS = 4 * 10**9, 90
N = 40_000  # Half of an N x N matrix passes the cap.
RNG = np.random.default_rng(0)
TABLE, GROUPS = np.array([[5, 1, 2], [1, 6, 2], [3, 3, 9], [1, 2, 4]]), np.arange(N) % 2
TALL = RNG.normal(size=(N, 3))
WIDE, Y = RNG.normal(size=(4, N)), TALL[:, 0]
NO_MEMORY = r"would need [\d,.]+ GB, but there are only 4\.0 GB\. \w+"


@cache
def people():
    """`pair` and `other` have two rows in each level, and `town` and `job` a hundred."""
    row = np.arange(N)
    codes = {
        "id": row,
        "pair": row // 2,
        "other": row % (N // 2),
        "town": row // 100,
        "job": row % 400,
        "sex": GROUPS,
    }
    return ("_" + pd.DataFrame(codes).astype(str)).assign(x=TALL[:, 1], y=Y)


@cache
def texts():
    cells = np.tile(np.arange(N), 3), np.concatenate([np.arange(N), np.arange(N) % 7, np.arange(N) % 5])
    return ia.CA(1).fit(sparse.coo_array((RNG.integers(1, 9, 3 * N), cells)))


def corners(rows, columns):
    return sparse.coo_array(([3, 1, 2, 5], ([0, 0, rows - 1, rows - 1], [0, columns - 1] * 2)))


def formula(text):
    return ia.LinearRegression(text).fit(pd.DataFrame(WIDE[:, :31]).add_prefix("x"))


REFUSED = {
    "total of a table": (lambda: ia.CA().fit(TABLE * 1e15).test(), "limit of 1e15"),
    "total of frequencies": (lambda: ia.PCA().fit(TABLE, frequency=np.full(4, 1e15)), "limit of 1e15"),
    "cell": (lambda: ia.CA().fit(TABLE * 1e295), "too large to add up"),
    "number": (lambda: ia.PCA().fit(TABLE * 1e101), "limit of 1e100"),
    "levels": (lambda: ia.MCA().fit(np.arange(400_000).reshape(2, -1).T // 3), "66,667 different values"),
    "identifier in MCA": (lambda: ia.MCA().fit(people()[["id", "sex"]]), "identifier"),
    "identifier in FAMD": (lambda: ia.FAMD().fit(people()[["id", "x"]]), "identifier"),
    "identifier as a predictor": (lambda: ia.PLS().fit(people()[["id", "x"]], Y), "identifier"),
    "identifier in a tree": (lambda: ia.SegmentationTree().fit(people()[["id"]], Y), "identifier"),
    "identifier as groups": (lambda: ia.DiscriminantAnalysis().fit(TALL[:99], np.arange(99)), "identifier"),
    "categories of MCA": (lambda: ia.MCA().fit(people()[["pair", "sex"]]), NO_MEMORY),
    "categories of FAMD": (lambda: ia.FAMD().fit(people()[["pair", "x"]]), NO_MEMORY),
    "categories of a crosstab": (lambda: ia.crosstab(people(), "pair", "other").table, NO_MEMORY),
    "categories of a predictor": (lambda: ia.LinearRegression().fit(people()[["pair"]], Y), NO_MEMORY),
    "categories of Ward's tree": (lambda: ia.categorical_ward(people()[["pair", "sex"]]), NO_MEMORY),
    "categories by classes": (
        lambda: ia.SegmentationTree().fit(people()[["pair"]], people()["other"]),
        NO_MEMORY,
    ),
    "categories by groups": (lambda: ia.describe_groups(people()[["pair"]], people()["other"]), NO_MEMORY),
    "crossed categories": (lambda: ia.LinearRegression("y ~ town * job").fit(people()), NO_MEMORY),
    "interactions": (
        lambda: ia.LinearRegression(interactions=[("town", "job")]).fit(people()[["town", "job"]], Y),
        NO_MEMORY,
    ),
    "columns of factor analysis": (lambda: ia.FactorAnalysis(1).fit(WIDE), NO_MEMORY),
    "columns of discriminant analysis": (lambda: ia.DiscriminantAnalysis().fit(WIDE, GROUPS[:4]), NO_MEMORY),
    "columns of a linear model": (lambda: ia.LinearRegression().fit(WIDE, Y[:4]), NO_MEMORY),
    "columns of a logistic model": (lambda: ia.LogisticRegression().fit(WIDE, GROUPS[:4]), NO_MEMORY),
    "columns of Lawley's test": (lambda: ia.PCA(1).fit(WIDE).equal_correlations_test(), NO_MEMORY),
    "responses of PLS": (lambda: ia.PLS(1).fit(WIDE[:, :2], WIDE), NO_MEMORY),
    "rows of MDS": (lambda: ia.MDS(metric="cityblock").fit(TALL), NO_MEMORY),
    "rows of average linkage": (lambda: ia.linkage(TALL, "average"), NO_MEMORY),
    "sparse lines": (lambda: ia.CA().fit(corners(10**12, 10**12)), NO_MEMORY),
    "sparse axes": (lambda: ia.CA(10**4).fit(sparse.eye_array(N, format="csr")), NO_MEMORY),
    "sparse cells": (lambda: texts().reconstruct(), NO_MEMORY),
    "sparse where dense is needed": (lambda: ia.PCA().fit(corners(10**12, 10**12)), "sparse"),
    "replicates": (lambda: ia.CA().fit(TABLE).bootstrap(10**10), NO_MEMORY),
    "replicates' indices": (lambda: ia.CA().fit(TABLE).bootstrap(2**62, keep_replicates=False), "at most"),
    "individuals to shuffle": (
        lambda: ia.LinearRegression().fit(TABLE[:, :1], Y[:4], frequency=np.full(4, 1e12)).test(),
        NO_MEMORY,
    ),
    "lines of an exact test": (
        lambda: ia.independence_test(np.eye(2, dtype=int)[GROUPS], "exact"),
        "monte_carlo",
    ),
    "orders to list": (
        lambda: ia.permutation_test(np.arange(30), lambda v: v[:, 0], method="exact"),
        "too many",
    ),
    "threads": (lambda: ia.CA().fit(TABLE).bootstrap(n_jobs=1025), "at most 1,024"),
    "crossed formula": (
        lambda: formula("x0 ~ " + " * ".join(f"x{j}" for j in range(1, 31))),
        "200,000 terms",
    ),
    "raised formula": (lambda: formula("x0 ~ .**12"), "200,000 terms"),
    "huge power": (lambda: formula("x0 ~ (x1)**1000000000"), "200,000 terms"),
    "suggested clusters": (lambda: ia.HierarchicalClustering(max_clusters=1001).fit(TABLE), "at most 1,000"),
    "classes": (lambda: ia.recode.QuantileClasses(10_001).fit(TALL), "at most 10,000"),
    "drawn cells": (lambda: texts().plot_optimal_scores(), "at most 100,000"),
    "colours": (lambda: ia.PCA(2).fit(TALL).plot(colour=people()["town"].to_numpy()), "only 70"),
    "Excel's rows": (lambda: ia.PCA(1).fit(np.tile(TALL[:, :2], (27, 1))).to_excel("a.xlsx"), "1,048,576"),
}

# Each would pass the cap if it formed a square of its long side.
ANSWERED = {
    "wide CA": lambda: ia.CA(2).fit(np.abs(WIDE)).summary(),
    "wide PCA": lambda: ia.PCA(2).fit(WIDE).summary(),
    "wide PLS": lambda: ia.PLS(2).fit(WIDE, Y[:4]).predict(WIDE),
    "wide PCR": lambda: ia.PCR(2).fit(WIDE, Y[:4]).predict(WIDE),
    "tall CA": lambda: ia.CA(2).fit(np.abs(TALL)).summary(),
    "tall canonical CA": lambda: ia.CanonicalCA().fit(np.abs(TALL), TALL[:, :1]).summary(),
    "tall Euclidean MDS": lambda: ia.MDS().fit(TALL).summary(),
    "long exact test": lambda: ia.independence_test(np.eye(2, dtype=int)[np.arange(4000) // 3999], "exact"),
    "tall Ward": lambda: ia.linkage(TALL),
    "tall crosstab": lambda: ia.CA().fit(ia.crosstab(people(), "pair", "sex")),
    "mostly empty table": lambda: ia.CA().fit(corners(10**6, 10**6)).summary(),
    "deep tree": lambda: (
        ia.SegmentationTree(max_depth=None, min_leaf=1, min_split=2, min_gain=0, alpha=None)
        .fit(np.arange(1200.0)[:, None], GROUPS[:1200])
        .summary()
    ),
}

# What no estimate foresees.
RUN_OUT = {
    "memory": (
        lambda: ia.kernels.association(np.eye(2), ia.kernels.Answers([[0, 1]], [2], [2]), np.zeros(N)),
        "memory ran out",
    ),
}


def answer(request):
    try:
        request()
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    return None


if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (SECONDS, SECONDS))
    warnings.simplefilter("ignore", ia.InerciaWarning)
    requests = ANSWERED | {name: request for name, (request, _) in (REFUSED | RUN_OUT).items()}
    print(json.dumps({name: answer(request) for name, request in requests.items()}))
