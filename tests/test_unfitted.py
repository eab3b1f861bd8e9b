import inspect

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError

import inercia as ia
from tests.estimators.methods import ESTIMATORS

DATA = np.arange(1.0, 7).reshape(3, 2)


def uses_the_fit(name, member):
    ours = str(getattr(getattr(member, "fget", member), "__module__", "")).startswith("inercia")
    return ours and not name.startswith(("_", "fit"))


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_every_method_asks_for_a_fit_first(estimator, tmp_path):
    def required(function):
        parameters = inspect.signature(function).parameters.values()
        kinds = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
        return [one.name for one in parameters if one.default is one.empty and one.kind in kinds]

    model = estimator(*[1 for _ in required(estimator)])
    if estimator is ia.SegmentationTree:
        model.set_params(response="categorical")  # Only a tree of classes has predict_proba.
    members = [name for name, member in inspect.getmembers(estimator) if uses_the_fit(name, member)]
    faults = {}
    for name in members:
        try:
            method = getattr(model, name)
            paths = {"path": tmp_path / "out.xlsx", "folder": tmp_path}
            faults[name] = method(*[paths.get(argument, DATA) for argument in required(method)])
        except NotFittedError:
            pass
        except Exception as error:
            faults[name] = error
    assert members
    assert not faults
