"""What `linkage` accepts, and what it says about the rest."""

import signal

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist, squareform

from inercia import InerciaWarning, linkage
from tests.cluster.plain_trees import METHODS, assert_same_tree

POINTS = np.random.default_rng(3).normal(size=(6, 3))
TOWNS = ["Lugo", "Vigo", "Leon", "Soria", "Avila", "Cadiz"]


@pytest.fixture
def frame():
    return pd.DataFrame(POINTS, index=TOWNS, columns=["rain", "sun", "wind"], copy=True)


@pytest.fixture
def square():
    return pd.DataFrame(squareform(pdist(POINTS)), index=TOWNS, columns=TOWNS)


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        pd.DataFrame,
        pl.DataFrame,
        pdist,
        np.ma.masked_invalid,
        pytest.param(lambda x: np.repeat(x, 2, axis=1)[:, ::2], id="strided"),
        pytest.param(lambda x: x.astype(object), id="objects"),
        pytest.param(lambda x: pd.DataFrame(x, dtype="Float64"), id="nullable"),
    ],
)
def test_every_container_gives_scipys_ward_tree(convert):
    assert_same_tree(linkage(convert(POINTS)), hierarchy.linkage(POINTS, "ward"))


@pytest.mark.parametrize("method", METHODS)
def test_inputs_are_never_modified(method):
    masses = np.arange(6.0)
    for values, metric in [
        (POINTS, "euclidean"),
        (pdist(POINTS), "euclidean"),
        (squareform(pdist(POINTS)), "precomputed"),
    ]:
        given = values.copy()
        linkage(given, method, metric, masses)
        np.testing.assert_array_equal(given, values)
    np.testing.assert_array_equal(masses, np.arange(6))


def test_scipy_cuts_and_draws_the_tree():
    tree = linkage([[0], [10], [1], [11]], weights=[1, 2, 0.5, 3])

    assert hierarchy.fcluster(tree, 2, "maxclust").tolist() == [1, 2, 1, 2]
    assert hierarchy.dendrogram(tree, no_plot=True)["leaves"] == [0, 2, 1, 3]


def test_a_tie_is_found_in_spite_of_rounding():
    points = [[0.3], [0.4], [0.6], [0.7]]
    assert 0.7 - 0.6 < 0.4 - 0.3

    tree = linkage(points)

    assert tree[:2, :2].tolist() == [[0, 1], [2, 3]]
    assert tree[0, 2] == tree[1, 2]


@pytest.mark.parametrize("method", METHODS)
def test_whole_weights_equal_repeated_rows(method):
    counts = [1, 3, 2, 1, 4, 1]
    repeated = hierarchy.linkage(np.repeat(POINTS, counts, axis=0), method)

    np.testing.assert_allclose(linkage(POINTS, method, weights=counts)[:, 2], repeated[-5:, 2], rtol=1e-12)


def test_weights_are_matched_by_label(frame):
    masses, variable_weights = pd.Series([1, 5, 2, 9, 1, 3], index=TOWNS), {"wind": 4, "rain": 1, "sun": 9}
    expected = linkage(POINTS * [1, 3, 2], weights=masses.to_numpy())

    assert_same_tree(linkage(frame, weights=masses.sort_index(), variable_weights=variable_weights), expected)
    assert_same_tree(
        linkage(frame, weights=masses.reset_index(drop=True), variable_weights=[1, 9, 4]), expected
    )


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame])
def test_hamming_takes_categories(make):
    answers = make({"colour": ["red", "red", "blue"], "size": [1, 2, 3]})

    assert linkage(answers, "average", "hamming")[:, 2].tolist() == [0.5, 1]


def test_square_distances_may_be_asymmetric_by_rounding(square):
    square.iloc[4, 1] *= 1 + 1e-15
    square.iloc[2, 2] = 1e-16

    assert_same_tree(linkage(square, metric="precomputed"), hierarchy.linkage(POINTS, "ward"))


def test_distances_passed_as_observations_get_a_warning(square):
    with pytest.warns(InerciaWarning, match='metric="precomputed"'):
        linkage(square)
    linkage(square + np.triu(square))


@pytest.mark.parametrize(("value", "word"), [(np.nan, "missing"), (-np.inf, "infinite")])
def test_a_bad_value_is_named(frame, value, word):
    frame.loc["Soria", "sun"] = value

    with pytest.raises(ValueError, match=f"row 'Soria', column 'sun' is {word}"):
        linkage(frame)
    with pytest.raises(ValueError, match=f"row 3, column 1 is {word}"):
        linkage(frame.to_numpy())


@pytest.mark.parametrize(
    "data",
    [
        pl.DataFrame({"a": [1, None, 3]}),
        pd.DataFrame({"a": [1, None, 3]}, dtype="Int64"),
        np.ma.masked_equal([[1], [2], [3]], 2),
        [[1], [None], [3]],
    ],
    ids=["polars", "nullable", "masked", "list"],
)
@pytest.mark.parametrize("metric", ["euclidean", "hamming"])
def test_every_kind_of_missing_value_is_named(data, metric):
    with pytest.raises(ValueError, match=r"row 1, column ('a'|0) is missing"):
        linkage(data, "single", metric)


def test_a_column_of_text_is_named(frame):
    with pytest.raises(ValueError, match=r"Column 'coast'.*hamming"):
        linkage(frame.assign(coast=list("nynnny")))


def test_a_constant_row_has_no_correlation(frame):
    frame.loc["Leon"] = [0.1, 0.1, 7]

    with pytest.raises(ValueError, match="Row 'Leon' is constant"):
        linkage(frame, "average", "correlation", variable_weights=[1, 1, 0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": [1, 1, -2, 1, 1, 1]}, r"negative \(-2\) for row 'Leon'"),
        ({"weights": [1, np.nan, 1, 1, 1, 1]}, "missing .* for row 'Vigo'"),
        ({"weights": [1, 2]}, "2 entries for 6 rows"),
        ({"weights": [0] * 6}, "zero for every row"),
        ({"variable_weights": [1, np.inf, 1]}, "infinite for column 'sun'"),
        ({"variable_weights": {"rain": 1, "sun": 1, "wnd": 1}}, "Did you mean 'wind'"),
        ({"variable_weights": {"rain": 1, "sun": 1}}, "lacks 'wind'"),
        ({"method": "upgma"}, "'average'"),
        ({"metric": "manhattan"}, "'cityblock'"),
        ({"metric": "cityblock"}, "defined for Euclidean"),
        ({"metric": "precomputed"}, "square matrix"),
        ({"p": 3}, "minkowski"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_a_bad_option_is_named(frame, options, message):
    with pytest.raises(ValueError, match=message):
        linkage(frame, **options)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([[1, 2]], "at least 2 rows"),
        (pd.DataFrame(index=[1, 2]), "1 column"),
        ([1, 2, 3, 4], "reshape"),
        (pd.Series([1, 2, 3]), "to_frame"),
        (np.ones((2, 2, 2)), "shape"),
        (np.ones((2, 2), dtype=complex), "must hold real numbers"),
        (sparse.eye_array(3), "toarray"),
    ],
)
def test_data_of_a_wrong_kind_get_a_remedy(data, message):
    with pytest.raises(ValueError, match=message):
        linkage(data)


@pytest.mark.parametrize(
    ("cells", "value", "message"),
    [
        ([(4, 1)], 9, "not symmetric.*row 'Vigo', column 'Avila', but 9 at row 'Avila', column 'Vigo'"),
        ([(4, 1)], np.nan, "nan at row 'Avila', column 'Vigo'"),
        ([(2, 2)], 1, "'Leon' to itself is 1"),
        ([(1, 4), (4, 1)], -1, "rows 'Vigo' and 'Avila' is negative"),
        ([(1, 4), (4, 1)], np.nan, "rows 'Vigo' and 'Avila' is missing"),
    ],
)
def test_a_bad_square_distance_is_named(square, cells, value, message):
    for cell in cells:
        square.iloc[cell] = value

    with pytest.raises(ValueError, match=message):
        linkage(square, metric="precomputed")


def test_asymmetry_is_found_far_from_the_diagonal():
    distances = squareform(pdist(np.arange(600)[:, None]))
    distances[590, 260] += 1

    with pytest.raises(ValueError, match="row 260, column 590"):
        linkage(distances, metric="precomputed")


def test_a_bad_condensed_distance_is_named():
    with pytest.raises(ValueError, match="rows 1 and 3 is missing"):
        linkage([1, 2, 3, 4, np.nan, 6])


def test_a_matrix_too_large_for_memory_is_refused():
    with pytest.raises(ValueError, match=r"2,000,000 rows would need 16,000\.0 GB.*method='ward'"):
        linkage(np.arange(2e6)[:, None], "average")


def test_repeated_rows_need_no_room_in_the_matrix():
    tree = linkage(np.arange(300_000)[:, None] % 3, "average")

    assert tree[-3:, 2].tolist() == [0, 1, 1.5]


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize(
    ("method", "options"),
    [("ward", {}), ("median", {}), ("single", {}), ("average", {"metric": "minkowski", "p": 2.7})],
)
def test_ctrl_c_stops_a_long_tree(method, options, n_jobs):
    points = np.random.default_rng(0).normal(size=(5000, 400) if options else (100_000, 20))
    signals = []

    def interrupt_at_the_third(*_):
        # A kernel that never looked at signals would let this run once, after it had finished.
        signals.append(None)
        if len(signals) == 3:
            raise KeyboardInterrupt

    previous = signal.signal(signal.SIGALRM, interrupt_at_the_third)
    signal.setitimer(signal.ITIMER_REAL, 0.06, 0.06)
    try:
        with pytest.raises(KeyboardInterrupt):
            linkage(points, method, n_jobs=n_jobs, **options)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
