"""Resampling away from its defaults, and statistics of one's own. The size is the number of rows."""

import numpy as np
from scipy import stats

import inercia as ia
from bench.samples import answers, blobs, counts, documents, groups, measures, mixed, response
from bench.sweep import Job, equal, same_law, sweep


def design(n):
    return {"sample_weight": 1 + groups(n), "strata": np.arange(n) % 3, "clusters": np.arange(n) // 6}


def weighted_table(n):
    return ia.CA().fit(ia.crosstab(answers(n), "q3", "q4", **design(n)))


def on_distances(n):
    return ia.HierarchicalClustering(4, metric="precomputed").fit(
        ia.CA().fit(counts(int(2 * n**0.5))).distances()
    )


# From a size to a model, the call, and its options.
VARIANTS = {
    "CA.test-free-margins": (lambda n: ia.CA(2).fit(counts(n)), "test", {"margins": "free"}),
    "CA.test-rows": (lambda n: ia.CA(2).fit(counts(n)), "test", {"unit": "rows"}),
    "CA.bootstrap-rows": (lambda n: ia.CA(2).fit(counts(n)), "bootstrap", {"unit": "rows"}),
    "CA.test-sparse": (lambda n: ia.CA(2).fit(documents(n // 3 + 700)), "test", {"unit": "counts"}),
    "CA.bootstrap-sparse": (lambda n: ia.CA(2).fit(documents(n // 3 + 700)), "bootstrap", {"unit": "rows"}),
    "CA.test-design": (weighted_table, "test", {}),
    "CA.bootstrap-design": (weighted_table, "bootstrap", {}),
    "MCA.test-design": (lambda n: ia.MCA(2).fit(answers(n), **design(n)), "test", {}),
    "MCA.bootstrap-individuals": (lambda n: ia.MCA(2).fit(answers(n)), "bootstrap", {"individuals": True}),
    "PCA.test-design": (lambda n: ia.PCA(2).fit(measures(n), **design(n)), "test", {}),
    "PCA.bootstrap-design": (lambda n: ia.PCA(2).fit(measures(n), **design(n)), "bootstrap", {}),
    "PCA.test-scaled": (lambda n: ia.PCA(2).fit(measures(n)), "test", {}),
    "LinearRegression.test-design": (
        lambda n: ia.LinearRegression().fit(blobs(n), response(n), **design(n)),
        "test",
        {},
    ),
    "stability-table": (lambda n: ia.CA(2).fit(counts(n)).cluster(3), "stability", {}),
    "stability-distances": (on_distances, "stability", {}),
}


@sweep(None, 300, variant=VARIANTS)
def test_resampling(n, variant):
    make, name, options = VARIANTS[variant]
    call = getattr(make(n or 120), name)
    return Job(lambda: call(39, random_state=0, **options))


@sweep(None, 300)
def test_describe_groups_by_shuffles(n):
    data, weights = mixed(n or 60), design(n or 60)["sample_weight"]
    labels = np.minimum(np.arange(len(data)), 3)
    return Job(lambda: ia.describe_groups(data, labels, sample_weight=weights, random_state=0))


@sweep(14, 200)
def test_own_permutation_statistic(n):
    """The small one is exact."""
    y, signs, exact = np.random.default_rng(0).normal(size=n), np.repeat([1.0, -1], n // 2), n < 20
    options = {"n_resamples": np.inf if exact else 9999, "alternative": "greater", "batch": 1000, "rng": 0}
    return Job(
        lambda: ia.permutation_test(signs, lambda batch: batch @ y, random_state=0).pvalue,
        {
            "SciPy": lambda: (
                stats.permutation_test(np.split(y, 2), lambda a, b, axis: a.sum(axis), **options).pvalue
            )
        },
        lambda *pvalues: equal(*pvalues, 1e-12 if exact else 0.02),
    )


@sweep(3, 30)
def test_own_table_bootstrap(n):
    table, rng = counts(n, 7).to_numpy(), np.random.default_rng(0)
    scores, chances = rng.normal(size=table.size), table.ravel() / table.sum()

    def ours():
        return ia.table_bootstrap(
            table, lambda batch: batch.reshape(len(batch), -1) @ scores, 4000
        ).replicates

    def by_numpy():
        return np.concatenate([rng.multinomial(table.sum(), chances, 500) @ scores for _ in range(8)])

    return Job(lambda: np.ravel(ours()), {"NumPy": by_numpy}, same_law)


@sweep(30, 1000)
def test_own_weight_bootstrap(n):
    y, rng = response(n), np.random.default_rng(0)
    return Job(
        lambda: np.ravel(ia.weight_bootstrap(y, lambda batch: batch @ y, 4000).replicates),
        {"NumPy": lambda: np.concatenate([y[rng.integers(n, size=(100, n))].sum(axis=1) for _ in range(40)])},
        same_law,
    )
