"""Every estimator in scikit-learn's machinery, on the data that it is meant for."""

import pickle
from contextlib import nullcontext

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from sklearn.base import clone, is_clusterer
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

import inercia as ia
from inercia import recode
from tests.resample.calls import bits

from .methods import METHODS, case, fitted
from .results import assert_same, outputs, resampled, results

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")

every_method = pytest.mark.parametrize("name", METHODS)
ONE_OF_EACH = {type(case(name)[0]): name for name in reversed(METHODS)}.values()
every_transformer = pytest.mark.parametrize(
    "name", [name for name in ONE_OF_EACH if hasattr(case(name)[0], "transform")]
)


def figure(model, X):
    """A number that depends on the whole fit."""
    if is_clusterer(model):
        return model.labels_ @ np.arange(len(model.labels_))
    values = pd.DataFrame(model.transform(X) if hasattr(model, "transform") else model.predict(X))
    return sum(
        np.abs(one if one.dtype.kind == "f" else one.factorize()[0]).sum() for _, one in values.items()
    )


@every_method
def test_a_search_over_a_pipeline_scores_a_fold_as_a_plain_fit_does(name):
    (model, X, y), steps = case(name), [("first", FunctionTransformer())]
    rows, part = np.arange(1, len(X)), X[1:]
    if get_tags(model).input_tags.pairwise:  # scikit-learn cuts both sides of an array, for a first step.
        X, part, steps = X.to_numpy(), X.to_numpy()[1:, 1:], []
    option, value = next(iter(model.get_params().items()))
    search = GridSearchCV(
        Pipeline([*steps, ("ours", model)]),
        {f"ours__{option}": [value]},
        scoring=lambda pipeline, X, y=None: figure(pipeline[-1], X),
        cv=[(rows, rows)],
        error_score="raise",
    )

    best = search.fit(X, y).best_estimator_[-1]

    assert search.best_score_ == pytest.approx(figure(model.fit(part, None if y is None else y[1:]), part))
    assert figure(best, X) == pytest.approx(figure(model.fit(X, y), X))
    assert best.n_features_in_ == X.shape[1]
    assert list(getattr(best, "feature_names_in_", [])) == list(getattr(X, "columns", []))


def test_a_search_finds_the_steps_that_predict_best():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(150, 1)) + rng.normal(size=(150, 3)) / 4, columns=list("abc"))
    middle = X.mean(axis=1).abs() < 0.45  # Only a middle class, and so a second axis, can tell it.
    steps = make_pipeline(recode.QuantileClasses(), ia.MCA(), ia.DiscriminantAnalysis())
    grid = {"quantileclasses__n_classes": [2, 3], "mca__n_components": [1, 2]}

    search = GridSearchCV(steps, grid, cv=KFold(2), error_score="raise").fit(X, middle)

    assert search.best_params_ == {"quantileclasses__n_classes": 3, "mca__n_components": 2}
    assert search.best_score_ > 0.8


@pytest.mark.parametrize("name", [name for name in ONE_OF_EACH if hasattr(case(name)[0], "_in_fitted_order")])
def test_score_reads_y_as_fit_does(name):
    model, (_, X, y) = fitted(name), case(name)
    metric = sklearn.metrics.accuracy_score if hasattr(model, "classes_") else sklearn.metrics.r2_score
    names = list(y)[::-1] if y.ndim == 2 else y.name
    for given in ((X, y.to_numpy()), (X, y[::-1]), (X.join(y), names)):
        assert model.score(*given) == pytest.approx(metric(y, model.predict(X)))


@pytest.mark.parametrize("model", [ia.LinearRegression(), ia.PLS(), ia.SegmentationTree()], ids=repr)
@pytest.mark.parametrize("column", ["v0", "v4"], ids=["number", "text"])
def test_a_series_is_the_only_column_or_else_a_row(model, column):
    _, X, y = case("LinearRegression")
    expected = clone(model).fit(X[[column]], y).predict(X)
    for series in (X[column], X[column].rename(None), pl.from_pandas(X[column])):
        np.testing.assert_allclose(clone(model).fit(series, y).predict(series), expected)
    for columns in ([column], list(X)):
        whole = clone(model).fit(X[columns], y)
        np.testing.assert_allclose(whole.predict(X.iloc[3]), whole.predict(X)[3:4])


@pytest.mark.parametrize("name", ["quadratic", "LogisticRegression", "tree of classes"])
def test_a_declared_order_of_classes_does_not_mislead_the_scores(name):
    (model, X, y), loss = case(name), sklearn.metrics.get_scorer("neg_log_loss")
    declared = y.astype(pd.CategoricalDtype(sorted(set(y), reverse=True), ordered=True))
    assert loss(model.fit(X, declared), X, declared) == pytest.approx(loss(fitted(name), X, y))
    bands = declared.cat.rename_categories(pd.interval_range(0, y.nunique())[::-1])
    assert model.fit(X, bands).score(X, bands) == fitted(name).score(X, y)


@every_transformer
@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
@pytest.mark.parametrize("everywhere", [False, True], ids=["set_output", "config"])
def test_the_output_is_the_frame_asked_for_with_the_names_given(name, library, everywhere):
    _, frame, y = case(name)
    expected, kind = fitted(name).transform(frame), library.__name__
    for X, columns in ((frame, list(frame)), (frame.to_numpy(), list(range(frame.shape[1])))):
        model = METHODS[name].make(columns)
        with sklearn.config_context(transform_output=kind) if everywhere else nullcontext():
            model = clone(model if everywhere else model.set_output(transform=kind))
            responses = y if X is frame or y is None else y.to_numpy()
            found = model.fit_transform(X, responses), model.transform(X)
        for output in found:
            assert isinstance(output, library.DataFrame)
            assert list(output.columns) == model.get_feature_names_out().tolist()
            if X is frame:
                assert list(output.columns) == list(expected)
                assert library is pl or output.index.equals(frame.index)
            assert_same({"": pd.DataFrame(output.to_numpy())}, {"": pd.DataFrame(expected.to_numpy())})


@every_transformer
def test_names_that_are_not_those_of_the_fit_are_refused(name):
    _, X, y = case(name)
    with pytest.raises(ValueError, match=f"not equal to feature_names_in_: it lacks '{X.columns[0]}'"):
        fitted(name).get_feature_names_out(X.columns[1:])
    model = METHODS[name].make(list(range(X.shape[1]))).fit(X.to_numpy(), y)
    assert not hasattr(model, "feature_names_in_")
    with pytest.raises(ValueError, match="should have length equal"):
        model.get_feature_names_out(X.columns[1:])


def test_names_pass_through_steps_that_return_arrays():
    X = case("PCA")[1]
    doubled = make_pipeline(SimpleImputer(), recode.DoubleRanks(columns=[1]))
    steps = make_column_transformer((doubled, ["v0", "v1"]), (ia.PCA(1), ["v2", "v3"])).fit(X)
    assert steps.get_feature_names_out().tolist() == [
        "pipeline__v0",
        "pipeline__v1+",
        "pipeline__v1-",
        "pca__Dim1",
    ]
    assert recode.DoubleRanks(columns=[1]).fit([[1, 2], [3, 4]]).get_feature_names_out().tolist() == [
        "x0",
        "x1+",
        "x1-",
    ]
    assert recode.DoubleRanks().fit(X["v2"]).get_feature_names_out().tolist() == ["v2+", "v2-"]


def thawed(result):
    return pickle.loads(pickle.dumps(result))


@every_method
def test_models_and_their_results_survive_pickling(name):
    model, X, y = case(name)
    copy = thawed(model.fit(X, y))
    assert_same(*(results(one) | outputs(one, X, X.index, y) for one in (copy, model)))
    # Each result is pickled before anything is asked of it.
    found, expected = resampled(copy), resampled(model)
    if hasattr(model, "cluster"):
        found["cluster"], expected["cluster"] = (one.cluster(2) for one in (copy, model))
        np.testing.assert_array_equal(thawed(found["cluster"]).predict(X), found["cluster"].labels_)
    for call, result in found.items():
        assert bits(thawed(result)) == bits(expected[call])
