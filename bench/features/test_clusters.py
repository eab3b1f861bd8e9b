"""Trees, k-means, and what is done with clusters. The size is the number of rows."""

import fastcluster
import numpy as np
import pandas as pd
import sklearn.cluster
from scipy import stats
from scipy.cluster import hierarchy
from sklearn.neighbors import KNeighborsClassifier

import inercia as ia
from bench.features.test_outputs import drawn
from bench.samples import NUMBERS, answers, blobs, counts, given, groups, in_pandas, mixed
from bench.sweep import Job, equal, identical, sweep
from bench.timing import Fresh
from inercia import kernels


def same_partition(ours, theirs):
    identical(ours, pd.factorize(theirs)[0])


def ward_labels(points, count=4):
    return hierarchy.fcluster(fastcluster.linkage_vector(np.asarray(points), "ward"), count, "maxclust")


def tree_of(n):
    return ia.PCA(6, scale=False).fit(blobs(n)).cluster(4)


@sweep(30, 3000, way=NUMBERS)
def test_linkage(n, way):
    X = given(way, blobs(n))
    return Job(lambda: ia.linkage(X), {"fastcluster": lambda: fastcluster.linkage_vector(X, "ward")})


@sweep(150, 3000, way=NUMBERS)
def test_hierarchical_fit(n, way):
    X = given(way, blobs(n))
    peers = {"fastcluster": lambda: ward_labels(X)}
    return Job(lambda: ia.HierarchicalClustering(4).fit_predict(X), peers, same_partition)


@sweep(150, 3000)
def test_clusters_on_axes(n):
    model = ia.PCA(3).fit(blobs(n))
    peers = {"fastcluster": lambda: ward_labels(model.rows_.coordinates)}
    return Job(lambda: model.cluster(4).labels_, peers, same_partition)


@sweep(150, 1000)
def test_categorical_ward(n):
    X = answers(n).iloc[:, :6]

    def by_fastcluster():
        return fastcluster.linkage(pd.get_dummies(X, dtype=float).to_numpy() / np.sqrt(12), "ward")

    # Ties abound, so only the total of the gains must be the same.
    return Job(
        lambda: ia.categorical_ward(X).linkage,
        {"fastcluster": by_fastcluster},
        lambda *trees: equal(*(np.sum(tree[:, 2] ** 2) for tree in trees)),
    )


@sweep(150, 3000)
def test_is_apc(n):
    X = answers(n).iloc[:, :4]
    tree = ia.categorical_ward(X, force_apc=True).linkage
    return Job(lambda: ia.is_apc(tree, X))


@sweep(150, 5000)
def test_cut(n):
    tree = tree_of(n)
    peers = {"SciPy": lambda: hierarchy.fcluster(tree.linkage_, 7, "maxclust")}
    return Job(lambda: tree.cut(7), peers, same_partition)


@sweep(150, 5000)
def test_tree_predict(n):
    tree, new = tree_of(n), blobs(n, seed=1)
    peer = KNeighborsClassifier(1).fit(blobs(n), tree.labels_)
    return Job(lambda: tree.predict(new), {"scikit-learn": lambda: peer.predict(new)}, identical)


@sweep(150, 5000)
def test_dendrogram(n):
    tree = tree_of(n)

    def by_scipy(ax):
        hierarchy.dendrogram(tree.linkage_, 40, "lastp", orientation="right", ax=ax)

    return Job(
        lambda: drawn(tree.plot),
        {"SciPy": lambda: drawn(by_scipy)},
        lambda *axes: identical(*(len(ax.get_yticklabels()) or len(ax.texts) for ax in axes)),
    )


@sweep(150, 10_000, way=NUMBERS)
def test_kmeans_fit(n, way):
    X = given(way, blobs(n))
    peers = {"scikit-learn": lambda: sklearn.cluster.KMeans(4, n_init=10, random_state=0).fit(X).inertia_}
    return Job(
        lambda: ia.KMeans(4, random_state=0).fit(X).inertia_, peers, lambda *found: equal(*found, 1e-4)
    )


@sweep(150, 40_000, way=NUMBERS)
def test_kmeans_predict(n, way):
    X, fitted = given(way, blobs(n)), given(way, blobs(200))
    ours = ia.KMeans(4, random_state=0).fit(fitted)
    peer = sklearn.cluster.KMeans(4, init=ours.cluster_centers_).fit(fitted)
    return Job(lambda: ours.predict(X), {"scikit-learn": lambda: peer.predict(X)}, identical)


@sweep(150, 1500, method=("ward", "kmeans"))
def test_stability(n, method):
    X = blobs(n).to_numpy()
    model = (ia.HierarchicalClustering(4) if method == "ward" else ia.KMeans(4, random_state=0)).fit(X)
    draws = kernels.multinomial_tables(n, np.ones((1, n)), kernels.Plan(8, seed=0))

    def recovered(copies):
        rows = np.arange(n).repeat(copies.ravel().astype(int))
        if method == "ward":
            found = ward_labels(X[rows]) - 1
        else:
            found = sklearn.cluster.KMeans(4, n_init=10, random_state=0).fit_predict(X[rows])
        shared = np.bincount(4 * model.labels_[rows] + found, minlength=16).reshape(4, 4)
        return (shared / (shared.sum(1, keepdims=True) + shared.sum(0) - shared)).max(axis=1)

    # K-means starts from other seeds on each side.
    return Job(
        lambda: model.stability(8, random_state=0).jaccard.mean(axis=0),
        {
            "fastcluster" if method == "ward" else "scikit-learn": lambda: np.mean(
                [*map(recovered, draws)], axis=0
            )
        },
        lambda *found: equal(*found, 1e-9 if method == "ward" else 0.01),
    )


@sweep(20, 200, counted=("few", "many"))
def test_table_tree(n, counted):
    """Small counts are simulated, and large ones follow the Wishart law."""
    X = counts(n) // 4 + 1 if counted == "few" else 10 * counts(n)
    return Job(Fresh(lambda: ia.CA().fit(X), lambda model: model.cluster(n_resamples=199, random_state=0)))


@sweep(300, 50_000, way=("categories", "text", "polars-text"))
def test_describe_groups(n, way):
    X, labels = given(way, mixed(n)), groups(n)

    def ours():
        found = ia.describe_groups(X, labels, chi_square="pearson")
        return np.append(found.v_tests[:6], found.categories["chi_square"])

    def by_pandas():
        data, sizes = in_pandas(X), np.bincount(labels)[:, None]
        numbers = data.iloc[:, :6]
        errors = np.sqrt(numbers.var(ddof=0).to_numpy() * (n - sizes) / (n - 1) / sizes)
        v_tests = (numbers.groupby(labels).mean() - numbers.mean()) / errors
        tables = [data.groupby([name, labels]).size().unstack(fill_value=0) for name in data.columns[6:]]
        return np.append(v_tests.T, [stats.chi2_contingency(table).statistic for table in tables])

    return Job(ours, {"pandas": by_pandas})


@sweep(300, 100_000, way=("categories", "text", "polars-text"))
def test_describe_axes(n, way):
    X, model = given(way, mixed(n)), ia.PCA().fit(blobs(n))
    axes = model.rows_.coordinates

    def ours():
        found = model.describe(X)
        return np.vstack([found.correlations, found.category_means])

    def by_pandas():
        data = in_pandas(X)
        means = [axes.groupby(data[name]).mean() for name in data.columns[6:]]
        return np.vstack([np.corrcoef(data.iloc[:, :6], axes, rowvar=False)[:6, 6:], *means])

    return Job(ours, {"pandas": by_pandas})
