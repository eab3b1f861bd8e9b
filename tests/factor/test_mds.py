import itertools
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import cdist, pdist, squareform

import inercia as ia
from inercia import MDS

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
CONSTANTS = [None, "triangle", "cailliez", "lingoes"]
# The first is solved whole, and the second by iteration.
SIZES = [23, 203]


def points(size, variables=6, seed=0):
    return np.random.default_rng(seed).random((size, variables))


def distances(size, metric="cityblock"):
    return squareform(pdist(points(size), metric))


def centred(squares):
    centring = np.eye(len(squares)) - 1 / len(squares)
    return centring @ squares @ centring / -2


def scaled(given, count=3, constant=None, **options):
    return MDS(count, "precomputed", constant).fit(given, **options)


@pytest.mark.parametrize("size", [2, *SIZES, 1101])
@pytest.mark.parametrize("form", ["square", "Fortran", "condensed", "float32"])
def test_axes_are_those_of_the_double_centred_matrix(size, form):
    square = distances(size).astype(np.float32).astype(float)
    given = {
        "square": square,
        "Fortran": square.T,
        "condensed": squareform(square),
        "float32": square.astype("f"),
    }
    product = centred(square**2)

    model = scaled(given[form], 5)

    places, count = model.rows_.coordinates.to_numpy(), min(5, size - 1)
    # Single precision stops the iteration at the rounding of its data.
    tolerance = 1e-7 if form == "float32" else 1e-9
    np.testing.assert_allclose(product @ places / size, places * model.eigenvalues_, atol=tolerance)
    np.testing.assert_allclose(places.var(axis=0), model.eigenvalues_)
    assert model.total_inertia_ == pytest.approx(product.trace() / size)
    np.testing.assert_allclose(model.rows_.distances**2, product.diagonal())
    assert (places[np.abs(places).argmax(axis=0), range(count)] > 0).all() or size == 2
    if size < 1000 or form == "square":
        values = np.linalg.eigvalsh(product) / size
        np.testing.assert_allclose(model.eigenvalues_, values[::-1][:count], rtol=1e-12)
        assert model.smallest_eigenvalue() == pytest.approx(values[0], abs=1e-11)


@pytest.mark.parametrize("size", SIZES)
def test_weighted_euclidean_distances_give_pca(size):
    X, new = points(size, 3) * [3, 2, 1], points(4, 3, seed=1)
    weights = np.random.default_rng(2).integers(4, size=size) / 7
    pca = ia.PCA(5, scale=False).fit(X, sample_weight=weights)

    model = scaled(pdist(X), 5, sample_weight=weights)

    signs = np.sign((model.rows_.coordinates * pca.rows_.coordinates).sum()).to_numpy()
    np.testing.assert_allclose(model.eigenvalues_, pca.eigenvalues_)
    np.testing.assert_allclose(model.rows_.coordinates * signs, pca.rows_.coordinates, atol=1e-10)
    np.testing.assert_allclose(model.transform(cdist(new, X)) * signs, pca.transform(new))
    np.testing.assert_allclose(model.project_rows(cdist(new, X)).cos2, pca.project_rows(new).cos2)
    assert model.smallest_eigenvalue() == 0
    assert not model.notes_


def test_euclidean_data_have_the_inference_of_pca_and_dissimilarities_have_none():
    X = points(60) @ points(6)
    model, pca = MDS().fit(X), ia.PCA(2, scale=False).fit(X)

    pd.testing.assert_frame_equal(*(one.test(99, random_state=0).axes for one in (model, pca)))
    pd.testing.assert_frame_equal(*(one.bootstrap(99, random_state=0).intervals for one in (model, pca)))
    for call in (scaled(pdist(X)).test, MDS(metric="cityblock").fit(X).bootstrap):
        with pytest.raises(ValueError, match="dissimilarities have none"):
            call()


@pytest.mark.parametrize(
    "spread", [[1] * 7 + [0.5] * 5, 1 - 1e-6 * np.arange(100), [1] * 199], ids=["tie", "flat", "simplex"]
)
def test_flat_spectra_are_exact_and_do_not_depend_on_the_axes_kept(spread):
    X = points(200, len(spread))
    X = np.linalg.qr(X - X.mean(axis=0))[0] * spread * np.sqrt(200)

    few, more, whole = (scaled(pdist(X), count) for count in (2, 6, None))

    np.testing.assert_allclose(more.eigenvalues_, np.square(spread[:6]), rtol=1e-12)
    for model, count in ((few, 2), (more, 6)):
        np.testing.assert_allclose(
            model.rows_.coordinates, whole.rows_.coordinates.iloc[:, :count], atol=1e-5
        )


@pytest.mark.parametrize("size", SIZES)
def test_negative_eigenvalues_are_reported(size):
    values = np.linalg.eigvalsh(centred(distances(size) ** 2))[::-1] / size

    with pytest.warns(ia.InerciaWarning, match=f"at least {int(-100 * values[-1] / values[0])}%"):
        model = scaled(distances(size), None if size < 100 else 2)

    assert (model.eigenvalues_ > 0).all()
    np.testing.assert_allclose(model.spectrum(), values[np.abs(values) > 1e-12], atol=1e-13)
    assert f"{values[-1]:.4g}" in model.summary()
    assert "kept axes, over all absolute values" in model.summary()


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("metric", ["braycurtis", "sqeuclidean", "euclidean"])
def test_constants_are_those_of_their_definitions(size, metric):
    square = distances(size, metric)
    block = np.block([[0 * square, 2 * centred(square**2)], [-np.eye(size), -4 * centred(square)]])
    apart = square + np.diag(np.full(size, np.inf))
    expected = {
        "triangle": max(
            (row - (far[:, None] + apart).min(axis=0))[far < np.inf].max()
            for row, far in zip(square, apart, strict=True)
        ),
        "cailliez": np.linalg.eigvals(block).real.max(),
        "lingoes": -np.linalg.eigvalsh(centred(square**2))[0],
    }

    for constant, value in expected.items():
        model = scaled(squareform(square), 2, constant)
        # The block matrix finds its double root at 0 only to the root of the rounding.
        assert model.additive_constant_ == pytest.approx(value, rel=1e-9, abs=1e-6 * (metric == "euclidean"))
        assert constant == "triangle" or model.smallest_eigenvalue() == 0


@pytest.mark.parametrize("constant", CONSTANTS)
def test_projected_objects_equal_fitted_ones_and_weightless_ones(constant):
    X = pd.DataFrame(points(30)).add_prefix("v")
    model = MDS(3, "braycurtis", constant).fit(X[:25])

    beside = MDS(3, "braycurtis", constant).fit(X, sample_weight=np.arange(30) < 25)

    np.testing.assert_allclose(model.transform(X[X.columns[::-1]]), beside.rows_.coordinates)
    np.testing.assert_allclose(model.transform(X[:25]), model.rows_.coordinates)


def labelled(size=5):
    names = list("abcde"[:size])
    return pd.DataFrame(distances(size), names, names)


def test_objects_are_matched_by_label():
    model = scaled(labelled().iloc[:, ::-1], 2)

    pd.testing.assert_frame_equal(
        model.transform(labelled().iloc[::-1, [2, 0, 1, 4, 3]]), model.rows_.coordinates[::-1]
    )


@pytest.mark.parametrize(
    ("cells", "value", "message"),
    [
        (["bd"], 9, "not symmetric: 9 at row 'b', column 'd'"),
        (["cc"], 1, "from row 'c' to itself is 1"),
        (["bd", "db"], -1, "rows 'b' and 'd' is negative"),
        (["bd", "db"], np.nan, "rows 'b' and 'd' is missing"),
        (["bd", "db"], np.inf, "rows 'b' and 'd' is infinite"),
        (["bd", "db"], 1e200, "limit of 1e100"),
    ],
)
def test_bad_dissimilarities_are_named(cells, value, message):
    given = labelled()
    for row, column in cells:
        given.loc[row, column] = value
    with pytest.raises(ValueError, match=message):
        scaled(given)


def test_a_summary_of_many_objects_shows_a_negative_eigenvalue_that_the_fit_did_not_see():
    X = points(1100, 400) * 0.99 ** np.arange(400)
    squares = pdist(X, "sqeuclidean")
    assert "no negative eigenvalue past" in scaled(np.sqrt(squares)).summary()

    model = scaled(np.sqrt(squares - 0.001 * pdist(points(1100, 1, seed=1), "sqeuclidean")))

    assert model._solution.least_seen == 0 > model.smallest_eigenvalue()
    assert f"down to {model.smallest_eigenvalue():.4g}" in model.summary()


def test_dissimilarities_are_not_taken_for_data():
    with pytest.raises(ValueError, match='metric="precomputed"'):
        MDS().fit(labelled())


def test_identical_objects_have_no_axes():
    model = scaled(np.zeros((4, 4)), 2, "cailliez")

    assert model.transform(np.ones((1, 4))).shape == (1, 0)
    assert "no axes" in model.summary()


def test_large_dissimilarities_are_not_copied_and_threads_change_no_bit():
    given, model = distances(1600), MDS(3, "precomputed", n_jobs=1)
    other = MDS(3, "precomputed", n_jobs=3).fit_transform(given)

    tracemalloc.start()
    np.testing.assert_array_equal(model.fit_transform(given), other)
    assert "negative eigenvalues down to" in model.summary()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < given.nbytes / 10
    saved = pickle.loads(pickle.dumps(model))
    given[0, 1] = 0
    with pytest.raises(ValueError, match="changed since the fit"):
        model.shepard()
    assert len(saved.shepard(50)) == 50


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_the_shepard_plot_draws_every_pair(metric):
    X = points(12)
    model = MDS(metric=metric).fit(X)

    ax = model.plot_shepard(ax=Figure().add_subplot())

    np.testing.assert_allclose(
        ax.collections[0].get_offsets().T, [pdist(X, metric), pdist(model.transform(X))]
    )
    assert list(model.shepard()[["first", "second"]].itertuples(False)) == list(
        itertools.combinations(range(12), 2)
    )
    assert len(model.shepard(20).merge(model.shepard())) == 20


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
@pytest.mark.parametrize("option", ["frequency", "sample_weight"])
def test_weights_can_be_a_column(metric, option):
    data, counts = pd.DataFrame(points(23)).add_prefix("x"), np.arange(23) % 3 + 1
    model = MDS(2, metric).fit(data.assign(n=counts), **{option: "n"})
    repeated = MDS(2, metric).fit(data.loc[data.index.repeat(counts)].to_numpy())

    np.testing.assert_allclose(model.eigenvalues_, repeated.eigenvalues_)
    np.testing.assert_allclose(model.transform(data.assign(n=counts)), model.rows_.coordinates)


@pytest.mark.parametrize(
    ("metric", "value", "message"),
    [
        ("cosine", 0, "row 4 is all 0"),
        ("correlation", 0.1, "row 4 is constant"),
        ("braycurtis", -1, "row 4, column 0 is -1"),
    ],
)
def test_a_row_that_the_metric_cannot_take_is_named(metric, value, message):
    data = points(23)
    model = MDS(2, metric).fit(data)
    data[4] = value
    for call in (model.transform, model.fit):
        with pytest.raises(ValueError, match=message):
            call(data)


def test_two_empty_sites_are_alike():
    sites = [[0, 0], [0, 0], [3, 1]]
    model = MDS(2, "braycurtis").fit(sites)

    np.testing.assert_allclose(model.transform(sites), [[-1 / 3], [-1 / 3], [2 / 3]])
