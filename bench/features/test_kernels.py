"""The kernels that do one thing that NumPy or SciPy does too. The others are timed through their methods."""

import fastcluster
import numpy as np
import scipy.linalg
from scipy import sparse, stats
from scipy.cluster import hierarchy
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist

from bench.samples import answers, blobs, counts, documents, given, groups, traits
from bench.sweep import Job, equal, identical, same_law, sweep
from inercia import kernels


def simple_design(rows):
    return kernels.SurveyDesign(np.ones(rows), np.arange(rows), np.ones(rows, int), np.array([rows]))


def coded(n):
    codes = given("array", answers(n))
    sizes = codes.max(axis=0).astype(int) + 1
    slots = codes + (sizes.cumsum() - sizes)

    def indicators():
        return sparse.csr_array(
            (np.ones(slots.size), slots.ravel(), np.arange(0, slots.size + 1, len(sizes)))
        )

    return kernels.Answers(np.ascontiguousarray(codes.T, np.uint8), sizes, sizes), indicators


@sweep(40, 30_000)
def test_residuals(n):
    X = counts(n).to_numpy(float)

    def by_numpy():
        rows, columns = np.sqrt(X.sum(axis=1)), np.sqrt(X.sum(axis=0))
        return X / rows[:, None] / columns - np.outer(rows / (rows @ rows), columns)

    return Job(lambda: kernels.standardized_residuals(X).values, {"NumPy": by_numpy})


@sweep(40, 30_000)
def test_leading_svd(n):
    X = traits(n, 17)

    def by_cross_product():
        values, vectors = np.linalg.eigh(X.T @ X)
        roots = np.sqrt(values[:-6:-1])
        return roots, X @ (vectors[:, :-6:-1] / roots)

    peers = {"NumPy": by_cross_product}
    return Job(lambda: kernels.leading_svd(X, 5), peers, lambda ours, theirs: equal(ours[0], theirs[0]))


@sweep(300, 6000)
def test_sparse_blocks(n):
    X = documents(n)

    def by_scipy():
        return connected_components(sparse.block_array([[None, X], [X.T, None]]), directed=False)[1][:n]

    return Job(lambda: kernels.sparse_blocks(X)[0], {"SciPy": by_scipy}, identical)


@sweep(150, 40_000)
def test_moments(n):
    X = traits(n, 13)
    return Job(lambda: kernels.moments(X).matrices[0] / n, {"NumPy": lambda: np.cov(X.T, ddof=0)})


@sweep(150, 40_000)
def test_triangular_moments(n):
    X = traits(n, 13)
    peers = {"SciPy": lambda: abs(scipy.linalg.qr(X - X.mean(axis=0), mode="raw", check_finite=False)[1])}
    return Job(lambda: abs(kernels.triangular_moments(X).matrices[0]), peers)


@sweep(1500, 40_000)
def test_project(n):
    X, centre, matrix = traits(n, 13), np.ones(13), traits(13, 5)
    return Job(lambda: kernels.project(X, centre, matrix)[0], {"NumPy": lambda: (X - centre) @ matrix})


@sweep(150, 40_000)
def test_burt_table(n):
    (codes, indicators), weights = coded(n), np.ones(n)

    def by_scipy():
        matrix = indicators()
        return (matrix.T @ matrix).toarray()

    return Job(lambda: kernels.burt_table(codes, weights), {"SciPy": by_scipy})


@sweep(150, 40_000)
def test_individual_sums(n):
    codes, indicators = coded(n)
    values = traits(codes.sizes.sum(), 5)
    return Job(lambda: kernels.individual_sums(codes, values), {"SciPy": lambda: indicators() @ values})


@sweep(1500, 100_000)
def test_group_sums(n):
    values, labels, ones = traits(n, 13)[:, 0].copy(), groups(n), np.ones(n)

    def ours():
        sums = kernels.group_sums(values, labels, 4, ones, ones)
        return sums.deviations * sums.scale

    def by_numpy():
        deviations = values - np.average(values, weights=(masses := ones * ones))
        weighted = masses * deviations
        return (
            weighted @ deviations,
            (weighted * ones) @ deviations,
            *(np.bincount(labels, w) for w in (ones, masses, weighted)),
        )

    return Job(ours, {"NumPy": by_numpy}, lambda sums, theirs: equal(sums, theirs[-1]))


@sweep(30, 500, order=2)
def test_linkage_of_distances(n):
    distances = pdist(blobs(n))
    peers = {"fastcluster": lambda: fastcluster.linkage(distances, "average")}
    return Job(lambda: kernels.linkage_of_distances(distances, "average"), peers)


@sweep(30, 3000)
def test_linkage_of_points(n):
    X = given("array", blobs(n))
    return Job(
        lambda: kernels.linkage_of_points(X), {"fastcluster": lambda: fastcluster.linkage_vector(X, "ward")}
    )


@sweep(30, 500, order=2)
def test_tree_of_distances(n):
    distances, masses = pdist(blobs(n)), np.ones(n)
    tree = hierarchy.linkage(distances)

    def ours():
        labels = kernels.cut_tree(tree, 4)
        return kernels.gains_of_distances(tree, distances, masses), kernels.squares_to_groups(
            distances, masses, labels, 4
        )

    return Job(ours)


@sweep(100, 3000, law=("multinomial", "fixed margins"))
def test_random_tables(n, law):
    """The size is the number of tables, here and below."""
    X, plan, rng = counts(9, 7).to_numpy(), kernels.Plan(n, seed=0), np.random.default_rng(0)
    if law == "multinomial":
        return Job(
            lambda: kernels.multinomial_tables(X.sum(), X, plan)[:, 0, 0],
            {"NumPy": lambda: rng.multinomial(X.sum(), X.ravel() / X.sum(), n)[:, 0]},
            same_law,
        )
    return Job(
        lambda: kernels.fixed_margin_tables(X.sum(1), X.sum(0), plan)[:, 0, 0],
        {"SciPy": lambda: stats.random_table.rvs(X.sum(1), X.sum(0), size=n, random_state=rng)[:, 0, 0]},
        same_law,
    )


@sweep(100, 3000)
def test_random_words(n):
    plan, generator = kernels.Plan(n, seed=0), np.random.SFC64(0)
    peers = {"NumPy": lambda: generator.random_raw((n, 200))}
    return Job(
        lambda: kernels.random_words(200, plan),
        peers,
        lambda *words: same_law(*(w.ravel() / 2**64 for w in words)),
    )


@sweep(100, 3000)
def test_replicate_weights(n):
    plan, rng, rows = kernels.Plan(n, seed=0), np.random.default_rng(0), 200
    design = simple_design(rows)

    def by_numpy():
        drawn = rng.integers(rows, size=(n, rows)) + rows * np.arange(n)[:, None]
        return np.bincount(drawn.ravel(), minlength=drawn.size)[::rows]

    return Job(lambda: kernels.replicate_weights(design, plan)[:, 0], {"NumPy": by_numpy}, same_law)


@sweep(100, 3000)
def test_bootstrap_moments(n):
    X, plan, rng = traits(200, 4), kernels.Plan(n, seed=0), np.random.default_rng(0)

    def by_numpy():
        drawn = X.take(rng.integers(200, size=(n, 200)), axis=0)
        sums = np.ones(200) @ drawn
        return (drawn.mT @ drawn - sums[:, :, None] * sums[:, None] / 200)[:, 0, 1]

    design = simple_design(200)
    return Job(
        lambda: kernels.bootstrap_moments(X, design, plan).matrices[:, 0, 1], {"NumPy": by_numpy}, same_law
    )


@sweep(100, 3000)
def test_independent_normals(n):
    return Job(lambda: kernels.simulate_independent_normals(np.ones(9), 200, 2, kernels.Plan(n, seed=0)))
