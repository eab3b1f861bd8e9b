"""Everything that is done with clusters once the tree is built, beside the usual way to do it."""

import fastcluster
import matplotlib.figure
import numpy as np
import pandas as pd
import pytest
import sklearn.cluster
from scipy import stats
from scipy.cluster import hierarchy
from sklearn.neighbors import KNeighborsClassifier

import inercia as ia
from inercia import kernels
from tests.cluster.samples import GivenAxes, blobs

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
SIZES = [200, 200_000]


def points(rows, seed=0):
    return blobs([rows // 4] * 4, apart=5, variables=5, seed=seed)[0].reset_index(drop=True)


def survey(rows):
    rng = np.random.default_rng(1)
    return points(rows).assign(**{f"q{k}": pd.Categorical(rng.integers(0, 4, rows)) for k in range(5)})


@pytest.fixture(scope="module", params=SIZES)
def tree(request):
    return GivenAxes().fit(points(request.param)).cluster(4)


@pytest.mark.parametrize("rows", [200, 10_000])
def test_fit_and_cut(race, rows):
    X = points(rows).to_numpy()

    def ours():
        return ia.HierarchicalClustering(4, n_jobs=1).fit_predict(X)

    def peer():
        return hierarchy.fcluster(fastcluster.linkage_vector(X, "ward"), 4, "maxclust")

    np.testing.assert_array_equal(ours(), pd.factorize(peer())[0])
    race(ours, peer)


def test_cut(race, tree):
    def peer():
        return hierarchy.fcluster(tree.linkage_, 7, "maxclust")

    np.testing.assert_array_equal(tree.cut(7), pd.factorize(peer())[0])
    race(lambda: tree.cut(7), peer)


def test_predict(race, tree):
    fitted, new = points(len(tree.labels_)), points(len(tree.labels_) // 10, seed=1)
    peer = KNeighborsClassifier(1).fit(fitted, tree.labels_)

    np.testing.assert_array_equal(tree.predict(new), peer.predict(new))
    race(lambda: tree.predict(new), lambda: peer.predict(new))


def test_dendrogram(race, tree):
    def drawn(draw):
        figure = matplotlib.figure.Figure()
        draw(figure.add_subplot())
        figure.draw_without_rendering()

    race(
        lambda: drawn(lambda ax: tree.plot(ax=ax)),
        lambda: drawn(
            lambda ax: hierarchy.dendrogram(tree.linkage_, 40, "lastp", orientation="right", ax=ax)
        ),
    )


@pytest.mark.parametrize("rows", [200, 1_000_000])
def test_describe_groups(race, rows):
    data, groups = survey(rows), np.arange(rows) % 4
    numbers = data.iloc[:, :5]

    def ours():
        return ia.describe_groups(data, groups, chi_square="pearson")

    def peer():
        means, sizes = numbers.groupby(groups).mean(), np.bincount(groups)[:, None]
        v_tests = (means - numbers.mean()) / np.sqrt(
            numbers.var(ddof=0).to_numpy() * (rows - sizes) / (rows - 1) / sizes
        )
        tables = [data.groupby([name, groups], observed=True).size().unstack() for name in data.columns[5:]]
        return v_tests.T, [stats.chi2_contingency(table).statistic for table in tables]

    np.testing.assert_allclose(ours().v_tests[:5], peer()[0], atol=1e-8)
    np.testing.assert_allclose(ours().categories["chi_square"], peer()[1])
    race(ours, peer)


@pytest.mark.parametrize("rows", [200, 1_000_000])
def test_describe_axes(race, rows):
    data = survey(rows)
    model = GivenAxes().fit(points(rows, seed=2))
    axes = model.rows_.coordinates

    def peer():
        means = [axes.groupby(data[name], observed=True).mean() for name in data.columns[5:]]
        return np.corrcoef(data.iloc[:, :5], axes, rowvar=False)[:5, 5:], pd.concat(means)

    np.testing.assert_allclose(model.describe(data).correlations, peer()[0], atol=1e-10)
    np.testing.assert_allclose(model.describe(data).category_means, peer()[1], atol=1e-10)
    race(lambda: model.describe(data), peer)


@pytest.mark.parametrize("rows", SIZES)
def test_kmeans(race, rows):
    X = points(rows)
    ours, peer = ia.KMeans(4, random_state=0), sklearn.cluster.KMeans(4, n_init=10, random_state=0)

    assert ours.fit(X).inertia_ == pytest.approx(peer.fit(X).inertia_)
    race(lambda: ours.fit(X), lambda: peer.fit(X), target=0.8, rounds=3)


@pytest.mark.parametrize(("rows", "replicates"), [(200, 200), (5000, 16)])
@pytest.mark.parametrize("method", ["ward", "kmeans"])
def test_stability(race, method, rows, replicates):
    X = points(rows).to_numpy()
    model = (ia.HierarchicalClustering(4) if method == "ward" else ia.KMeans(4, random_state=0)).fit(X)
    draws = kernels.multinomial_tables(rows, np.ones((1, rows)), kernels.Plan(replicates, seed=0))

    def recovered(copies):
        drawn = np.arange(rows).repeat(copies.ravel().astype(int))
        if method == "ward":
            found = hierarchy.fcluster(fastcluster.linkage_vector(X[drawn], "ward"), 4, "maxclust") - 1
        else:
            found = sklearn.cluster.KMeans(4, n_init=10, random_state=0).fit_predict(X[drawn])
        shared = np.bincount(4 * model.labels_[drawn] + found, minlength=16).reshape(4, 4)
        return (shared / (shared.sum(1, keepdims=True) + shared.sum(0) - shared)).max(axis=1)

    def ours():
        return model.stability(replicates, random_state=0, n_jobs=1).jaccard

    def peer():
        return np.array([recovered(copies) for copies in draws])

    # K-means starts from other seeds on each side.
    np.testing.assert_allclose(ours().mean(0), peer().mean(0), atol=1e-9 if method == "ward" else 0.01)
    race(ours, peer, units=replicates, rounds=3, peer_rounds=1)


@pytest.mark.parametrize("shape", [(22, 15), (5000, 20)], ids=str)
@pytest.mark.parametrize("mean", [2, 50], ids=["simulated", "wishart"])
def test_table_tree(benchmark, note, shape, mean):
    ca = ia.CA().fit(np.random.default_rng(0).poisson(mean, shape))

    benchmark.pedantic(lambda: ca.cluster(random_state=0, n_jobs=1), rounds=2)

    note(f"{1e3 * benchmark.stats['min']:8.2f} ms, with no peer")
