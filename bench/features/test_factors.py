"""Factor methods on individuals: fits and projections. The size is the number of rows."""

import numpy as np
import prince
import semopy
from sklearn import decomposition
from sklearn.manifold import ClassicalMDS
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import inercia as ia
from bench.samples import ANSWERS, NUMBERS, answers, battery, given, in_pandas, measures, mixed
from bench.sweep import Job, equal, equal_but_for_signs, sweep

FRAMES = "categories", "text", "polars", "polars-text"
GROUPS = {
    "a": ["x0", "x1", "x2"],
    "b": ["x3", "x4", "x5", "x6"],
    "c": ["x7", "x8", "x9", "x10", "x11", "x12"],
}


def as_categories(X):
    return in_pandas(X).astype("category")


def scaled_pca():
    return make_pipeline(StandardScaler(), decomposition.PCA(5, svd_solver="covariance_eigh"))


@sweep(150, 20_000, way=ANSWERS)
def test_mca_fit(n, way):
    X = given(way, answers(n))
    peers = {"prince": lambda: prince.MCA(5, engine="scipy").fit_transform(as_categories(X))}
    return Job(lambda: ia.MCA().fit(X).rows_.coordinates, peers, equal_but_for_signs)


@sweep(150, 20_000, way=ANSWERS)
def test_mca_transform(n, way):
    X, fitted = given(way, answers(n)), given(way, answers(500))
    ours, peer = ia.MCA().fit(fitted), prince.MCA(5, engine="scipy").fit(as_categories(fitted))
    return Job(
        lambda: ours.transform(X), {"prince": lambda: peer.transform(as_categories(X))}, equal_but_for_signs
    )


@sweep(150, 20_000, method=("adjusted", "joint"))
def test_mca_variant(n, method):
    X = answers(n)
    return Job(lambda: ia.MCA(2, method).fit(X))


@sweep(150, 3000, method=("MCA", "PCA"))
def test_imputation(n, method):
    whole = answers(n) if method == "MCA" else measures(n)
    X = whole.mask(np.random.default_rng(0).random(whole.shape) < 0.05)
    return Job(lambda: getattr(ia, method)(2, missing="impute").fit(X))


@sweep(150, 20_000, method=("MCA", "PCA"))
def test_fit_in_chunks(n, method):
    chunks = 4 * [answers(n) if method == "MCA" else measures(n)]
    return Job(lambda: getattr(ia, method)().fit(chunks))


@sweep(150, 40_000, way=NUMBERS)
def test_pca_fit(n, way):
    X = given(way, measures(n))
    peers = {"scikit-learn": lambda: scaled_pca().fit_transform(X)}
    return Job(lambda: ia.PCA().fit_transform(X), peers, equal_but_for_signs)


@sweep(150, 40_000, way=NUMBERS)
def test_pca_fit_unscaled(n, way):
    X = given(way, measures(n))
    peers = {"scikit-learn": lambda: scaled_pca()[1].fit_transform(X)}
    return Job(lambda: ia.PCA(scale=False).fit_transform(X), peers, equal_but_for_signs)


@sweep(150, 40_000, way=NUMBERS)
def test_pca_transform(n, way):
    X = given(way, measures(n))
    ours, peer = ia.PCA(scale=False).fit(X), scaled_pca()[1].fit(X)
    return Job(lambda: ours.transform(X), {"scikit-learn": lambda: peer.transform(X)}, equal_but_for_signs)


@sweep(150, 40_000)
def test_pca_inverse_transform(n):
    X = given("array", measures(n))
    ours, peer = ia.PCA(scale=False), scaled_pca()[1]
    scores = ours.fit_transform(X), peer.fit_transform(X)
    peers = {"scikit-learn": lambda: peer.inverse_transform(scores[1])}
    return Job(lambda: ours.inverse_transform(scores[0]), peers)


@sweep(150, 20_000, way=FRAMES)
def test_famd_fit(n, way):
    X = given(way, mixed(n))
    peers = {"prince": lambda: prince.FAMD(n_components=5, engine="scipy").fit_transform(in_pandas(X))}
    return Job(lambda: ia.FAMD().fit_transform(X), peers, equal_but_for_signs)


@sweep(150, 20_000)
def test_famd_transform(n):
    X = mixed(n)
    ours, peer = ia.FAMD().fit(X), prince.FAMD(n_components=5, engine="scipy").fit(X)
    return Job(lambda: ours.transform(X), {"prince": lambda: peer.transform(X)}, equal_but_for_signs)


@sweep(150, 20_000, way=NUMBERS[:2])
def test_mfa_fit(n, way):
    X = given(way, measures(n))

    def by_prince():
        frame = in_pandas(X)
        return prince.MFA(n_components=5, engine="scipy").fit(frame, groups=GROUPS).row_coordinates(frame)

    return Job(lambda: ia.MFA(groups=GROUPS).fit_transform(X), {"prince": by_prince}, equal_but_for_signs)


@sweep(150, 40_000, way=NUMBERS)
def test_mds_of_points(n, way):
    X = given(way, measures(n))
    peers = {"scikit-learn": lambda: scaled_pca()[1].fit_transform(X)}
    return Job(lambda: ia.MDS(5).fit_transform(X), peers, equal_but_for_signs)


@sweep(50, 300, order=2)
def test_mds_by_a_metric(n):
    X = measures(n)
    peers = {"scikit-learn": lambda: ClassicalMDS(metric="cityblock").fit_transform(X)}
    return Job(lambda: ia.MDS(metric="cityblock").fit_transform(X), peers, equal_but_for_signs)


@sweep(150, 20_000, way=NUMBERS)
def test_factor_analysis_fit(n, way):
    X = given(way, battery(n, 2, 5)[0])

    def by_scikit_learn():
        peer = decomposition.FactorAnalysis(2, tol=1e-7 * n, svd_method="lapack", rotation="varimax")
        return peer.fit(X).noise_variance_ / np.asarray(X).var(axis=0)

    return Job(
        lambda: ia.FactorAnalysis(2).fit(X).uniquenesses_,
        {"scikit-learn": by_scikit_learn},
        lambda *found: equal(*found, 3e-3),
    )


@sweep(150, 40_000, way=NUMBERS)
def test_factor_scores(n, way):
    X = given(way, battery(n, 1, 10)[0])
    ours, peer = ia.FactorAnalysis(1).fit(X), decomposition.FactorAnalysis(1, tol=1e-8 * n).fit(X)
    peers = {"scikit-learn": lambda: peer.transform(X)}
    return Job(lambda: ours.transform(X), peers, lambda *found: equal_but_for_signs(*found, 1e-2))


@sweep(150, 40_000, way=NUMBERS[:2])
def test_cfa_fit(n, way):
    data, text = battery(n, 2, 5)
    X = given(way, data)
    return Job(
        lambda: ia.CFA(text).fit(X).chi_square_.statistic / n,
        {"semopy": lambda: semopy.Model(text).fit(in_pandas(X)).fun},
        lambda *found: equal(*found, 1e-4),
    )
