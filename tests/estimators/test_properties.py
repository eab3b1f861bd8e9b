"""What holds for every method, on every shape of its data."""

from functools import cache

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone, is_clusterer
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

import inercia as ia

from .methods import CASES, ESTIMATORS, METHODS, case, fitted
from .results import assert_same, outputs, resampled, results, tables_of

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


def cases(suits=lambda model: True, but=()):
    chosen = [(name, shape) for name, shape in CASES if shape not in but and suits(case(name, shape)[0])]
    return pytest.mark.parametrize(("name", "shape"), chosen)


def takes(option):
    return lambda model: has_fit_parameter(model, option)


def is_pairwise(model):
    return get_tags(model).input_tags.pairwise


def rows_of(model, X, y, rows):
    """Take these rows, and label any later copies of one apart. A square matrix keeps its columns in step."""
    copy = pd.Series(rows).groupby(rows).cumcount()
    labels = pd.Index([f"{label}'{k}" if k else label for label, k in zip(X.index[rows], copy, strict=True)])
    X = X.iloc[rows].set_axis(labels)
    if is_pairwise(model):
        X = X.iloc[:, rows].set_axis(labels, axis="columns")
    return X, None if y is None else y.iloc[rows].set_axis(labels)


def everything(model, X, y, rows=None):
    return results(model) | outputs(model, X, X.index if rows is None else rows, y)


@cache
def expected(name, shape):
    return everything(fitted(name, shape), *case(name, shape)[1:])


def test_no_estimator_is_left_out():
    assert {type(case(name)[0]) for name in METHODS} == set(ESTIMATORS)


@cases(lambda model: any(hasattr(model, call) for call in ("transform", "predict")))
def test_projected_rows_equal_fitted_rows(name, shape):
    model, X, y = case(name, shape)
    # Rows without weight are placed too.
    placed = takes("frequency")(model) and hasattr(model, "transform") and shape == "plain"
    weights = {"frequency": np.arange(len(X)) % 4} if placed else {}
    model = model.fit(X, y, **weights) if placed else fitted(name, shape)
    if hasattr(model, "rows_"):
        rows, projected = model.rows_, model.project_rows(X)
        for result in ("coordinates", "cos2", "distances"):
            pair = [pd.DataFrame(getattr(cloud, result)).loc[rows.labels] for cloud in (projected, rows)]
            assert_same(*({result: frame} for frame in pair))
    elif hasattr(model, "scores_"):
        assert_same({"scores": model.transform(X)}, {"scores": model.scores_})
    elif is_clusterer(model):
        np.testing.assert_array_equal(model.predict(X), model.labels_)
    elif isinstance(model, ia.SegmentationTree):
        assert pd.Series(model.apply(X)).value_counts().to_dict() == model.rules_["n"].to_dict()
    elif hasattr(model, "influence_"):
        predicted = model.predict_proba(X)[:, 1] if hasattr(model, "classes_") else model.predict(X)
        np.testing.assert_allclose(predicted, model.influence_["fitted"], rtol=1e-7)
    whole = outputs(model, X, X.index, y)
    if "transform" in whole:
        assert_same(
            {"transform": clone(model).fit_transform(X, y, **weights)}, {"transform": whole["transform"]}
        )
    if not isinstance(model, ia.SquareCA):  # It places a whole table.
        # A lone row lacks most levels, and here its columns are reversed too.
        alone = outputs(model, X.iloc[3:4, ::-1], X.index[3:4], None if y is None else y[3:4])
        assert_same(
            {call: pd.concat([table[:3], alone[call], table[4:]]) for call, table in whole.items()}, whole
        )


@cases()
def test_reordering_rows_and_columns_only_reorders_the_results(name, shape):
    (model, X, y), rng = case(name, shape), np.random.default_rng(1)
    shuffled, responses = rows_of(model, X, y, rng.permutation(len(X)))
    if not is_pairwise(model):
        shuffled = shuffled.iloc[:, ::-1]
    model.fit(shuffled, responses)
    assert_same(everything(model, shuffled, responses), expected(name, shape))


def without_rows(found, X):
    """Leave out what has a line for each fitted row, but for the clusters of the rows of X."""
    kept = {title: table for title, table in found.items() if not table.index.isin(X.index).any()}
    return kept | {title: found[title].loc[X.index, X.index] for title in found.keys() & {"together"}}


def assert_same_sample(first, second, X, y):
    """Both fits stand for the same individuals, who are each in X."""
    found = []
    for model in (first, second):
        # Distances are to the fitted objects, of which a copy has a mark after its label.
        objects = model.feature_names_in_
        new = (
            X[[label.split("'")[0] for label in objects]].set_axis(objects, axis=1)
            if is_pairwise(model)
            else X
        )
        tables = without_rows(results(model), X) | tables_of(resampled(model))
        found.append(tables | outputs(model, new, X.index, y))
    assert_same(*found)


@cases(takes("frequency"), but=["badly scaled"])
def test_frequencies_equal_repeated_rows_in_tests_and_regions_too(name, shape):
    (model, X, y), rng = case(name, shape), np.random.default_rng(2)
    counts = rng.permutation(np.resize([0, 3, 1, 2, 1, 1], len(X)))
    repeated = clone(model).fit(*rows_of(model, X, y, rng.permutation(np.arange(len(X)).repeat(counts))))
    assert_same_sample(model.fit(X, y, frequency=counts), repeated, X[counts > 0], y)


@cases(takes("sample_weight"), but=["tied", "badly scaled", "two columns"])
def test_the_scale_of_sampling_weights_changes_nothing_and_zero_removes_a_row(name, shape):
    (model, X, y), rng = case(name, shape), np.random.default_rng(3)
    if getattr(model, "stepwise", None):
        model.set_params(stepwise=None, robust=True)  # Selection refuses weights.
    weights = rng.uniform(0.5, 2, len(X)) * (np.arange(len(X)) % 9 != 1)
    kept = np.flatnonzero(weights)
    without = clone(model).fit(*rows_of(model, X, y, kept), sample_weight=weights[kept])
    assert_same_sample(model.fit(X, y, sample_weight=1000 * weights), without, X.iloc[kept], y)


@cases(lambda model: get_tags(model).input_tags.sparse)
def test_sparse_equals_dense(name, shape):
    _, X, y = case(name, shape)
    cells = (sparse.csc_matrix if shape == "wide" else sparse.csr_array)(X.to_numpy())
    model = METHODS[name].make(list(range(X.shape[1]))).fit(cells)
    assert_same(everything(model, cells, y, X.index), expected(name, shape), by_label=False)
    np.testing.assert_array_equal(cells.toarray(), X)


@pytest.mark.parametrize("name", METHODS)
def test_polars_equals_pandas(name):
    shape = "gaps" if "gaps" in METHODS[name].awkward else "plain"
    model, X, y = case(name, shape)
    given = [None if data is None else pl.from_pandas(data) for data in (X, y)]
    assert_same(everything(model.fit(*given), *given, X.index), expected(name, shape), by_label=False)


@cases(but=["tied", "badly scaled", "two columns", "huge"])
def test_an_array_equals_a_frame_and_is_neither_modified_nor_needed_afterwards(name, shape):
    _, X, y = case(name, shape)
    model = METHODS[name].make(list(range(X.shape[1])))
    given, kept = [[None if data is None else np.array(data) for data in (X, y)] for _ in range(2)]
    model.fit(*given)
    for array, before in zip(given, kept, strict=True):
        if array is not None:
            assert pd.DataFrame(array).equals(pd.DataFrame(before))
            if not is_pairwise(model):  # Distances are kept without a copy, as the manual says.
                array[:] = array[0]
    assert_same(everything(model, *kept, X.index), expected(name, shape), by_label=False)


@pytest.mark.parametrize("name", METHODS)
def test_a_refit_leaves_nothing_of_the_earlier_fit_and_frames_are_not_modified(name):
    model, X, y = case(name)
    _, other, responses = case(name, (METHODS[name].awkward or ["plain"])[0])
    other, responses = rows_of(model, other, responses, np.arange(len(other))[:0:-1])
    weights = {"frequency": 1 + np.arange(len(other)) % 3} if takes("frequency")(model) else {}
    model.set_params(**METHODS[name].make(list(other.columns)).get_params()).fit(other, responses, **weights)
    everything(model, other, responses)

    model.set_params(**case(name)[0].get_params()).fit(X, y)

    assert vars(model).keys() == vars(clone(model).fit(X, y)).keys()
    # Options are read by the fit, so a later change waits for the next one.
    model.set_params(**dict.fromkeys(model.get_params().keys() - {"unseen", "stepwise", "metric"}, "later"))
    assert_same(everything(model, X, y), expected(name, "plain"))
    assert_same(*(tables_of(resampled(one)) for one in (model, fitted(name))))
    assert all(now is None or now.equals(before) for now, before in zip((X, y), case(name)[1:], strict=True))
