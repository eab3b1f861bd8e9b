"""Each transformer's fit and transform. The size is the number of rows."""

import numpy as np
import pandas as pd
from sklearn.preprocessing import KBinsDiscretizer, OrdinalEncoder

from bench.samples import NUMBERS, answers, given, measures
from bench.sweep import Job, identical, sweep
from inercia import recode


def codes(classes):
    if isinstance(classes, np.ndarray):
        return classes
    return np.column_stack([column.cat.codes for _, column in classes.items()])


def same_classes(*found):
    identical(*map(codes, found))


def cut(frame, limits):
    return frame.apply(lambda column: pd.cut(column, [-np.inf, *limits(column), np.inf]))


def doubled(above, below):
    return pd.concat([above.add_suffix("+"), below.add_suffix("-")], axis=1).sort_index(axis=1)


@sweep(200, 40_000, way=NUMBERS)
def test_quantile_classes(n, way):
    X = given(way, measures(n, 5))
    peers = {
        "pandas": lambda: pd.DataFrame(np.asarray(X)).apply(pd.qcut, q=4),
        "scikit-learn": lambda: KBinsDiscretizer(4, encode="ordinal", subsample=None).fit_transform(X),
    }
    return Job(lambda: recode.QuantileClasses().fit_transform(X), peers, same_classes)


@sweep(200, 40_000)
def test_mean_sd_classes(n):
    X = measures(n, 5)
    peers = {"pandas": lambda: cut(X, lambda column: column.mean() + np.array([-1, 1]) * column.std())}
    return Job(lambda: recode.MeanSdClasses().fit_transform(X), peers, same_classes)


@sweep(200, 40_000)
def test_limit_classes(n):
    X, limits = measures(n, 5), [9, 10, 12]
    peers = {"pandas": lambda: cut(X, lambda _: limits)}
    return Job(lambda: recode.LimitClasses(limits).fit_transform(X), peers, same_classes)


@sweep(200, 40_000)
def test_double_ratings(n):
    X = measures(n, 5).round().clip(7, 13)
    peers = {"pandas": lambda: doubled(X - 7, 13 - X)}
    return Job(lambda: recode.DoubleRatings(7, 13).fit_transform(X), peers)


@sweep(200, 20_000)
def test_double_ranks(n):
    X = measures(n, 5)

    def by_pandas():
        ranks = X.rank()
        return doubled(ranks - 1, n - ranks)

    return Job(lambda: recode.DoubleRanks().fit_transform(X), {"pandas": by_pandas})


@sweep(2000, 40_000, way=("categories", "text", "polars-text"))
def test_merge_rare(n, way):
    X = given(way, answers(n)[["q3", "q4", "q8", "q9"]])

    def same_partitions(ours, theirs):
        for one, other in zip(codes(ours).T, theirs.T, strict=True):
            identical(pd.factorize(one)[0], pd.factorize(other)[0])

    peers = {"scikit-learn": lambda: OrdinalEncoder(min_frequency=0.135).fit_transform(X)}
    return Job(lambda: recode.MergeRare(0.135).fit_transform(X), peers, same_partitions)
