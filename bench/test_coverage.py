"""Every public function, method and property runs inside some timed call of the sweep."""

import importlib
import inspect
import pkgutil
import sys
from functools import cached_property

import inercia as ia

from . import features
from .features.test_results import members
from .sweep import SMALL_JOBS
from .timing import prepared

# These do no work that depends on data.
UNTIMED = {"inercia.kernels.available_isas"}


def public_code():
    """Yield each public name with its code. The classes of the kernels only hold arrays."""
    for module in (ia, ia.recode, ia.datasets, ia.kernels):
        for name in module.__all__:
            value = getattr(module, name)
            if inspect.isclass(value) and module is not ia.kernels:
                for part, member in members(value, type(members) | property | cached_property).items():
                    yield f"{name}.{part}", getattr(member, "fget", getattr(member, "func", member))
            elif inspect.isfunction(inspect.unwrap(value)):
                yield f"{module.__name__}.{name}", value


def test_every_public_name_has_a_benchmark():
    for module in pkgutil.iter_modules(features.__path__, f"{features.__name__}."):
        importlib.import_module(module.name)
    reached = set()
    for build in SMALL_JOBS:
        call = prepared(build().ours)
        sys.settrace(lambda frame, *_: reached.add(frame.f_code))
        try:
            call()
        finally:
            sys.settrace(None)

    untimed = {name for name, function in public_code() if inspect.unwrap(function).__code__ not in reached}

    assert not untimed - UNTIMED, sorted(untimed - UNTIMED)
