"""docs/api/ is current, and the docstrings behind it describe all that is public."""

import inspect
import re
import sys
from functools import cache, reduce

import pytest

import inercia as ia
from docs.build_api import (
    MODULES,
    attributes,
    exported,
    methods,
    names_of,
    own_bases,
    pages,
    parsed,
    returned,
)

PUBLIC = {
    f"{module.__name__}.{name}": thing for module in MODULES for name, thing in exported(module).items()
}
CLASSES = {name: thing for name, thing in PUBLIC.items() if inspect.isclass(thing)}
FUNCTIONS = {name: thing for name, thing in PUBLIC.items() if name not in CLASSES} | {
    f"{name}.{each}": method for name, cls in CLASSES.items() for each, method in methods(cls).items()
}
source = cache(inspect.getsource)


def described(thing, follow=True):
    """The names that a docstring describes or quotes, and those of the docstrings that it refers to."""
    doc, text = parsed(thing), inspect.getdoc(thing) or ""
    names = set(names_of(entry for entry in doc["Parameters"] + doc["Attributes"] if entry.desc))
    names |= set(re.findall(r"\w+", " ".join(re.findall("``(.+?)``", text, re.DOTALL))))
    for reference in re.findall(r"(?<!`)`([\w.]+)`(?!`)", text) if follow else ():
        for scope in (ia, sys.modules[thing.__module__], ia.kernels):
            target = reduce(lambda owner, part: getattr(owner, part, None), reference.split("."), scope)
            names |= described(target, follow=False) if callable(target) else set()
    return names


def shared(name):
    """What the docstring of the package, or that of the name's module, describes once for all."""
    module = next(module for module in reversed(MODULES) if name.startswith(module.__name__ + "."))
    return described(ia, follow=False) | described(module, follow=False)


def test_the_pages_are_those_of_the_docstrings():
    stale = [path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text]
    assert not stale, "Run `make docs`."


def test_every_public_name_has_a_summary():
    constants = (
        {f"{m.__name__}.{name}" for m in MODULES for name in m.__all__}
        - PUBLIC.keys()
        - {m.__name__ for m in MODULES}
    )
    assert [name for name, thing in (PUBLIC | FUNCTIONS).items() if not parsed(thing)["Summary"]] == []
    assert [name for name in constants if name.rsplit(".")[-1] not in shared(name)] == []


def test_every_parameter_is_described_and_exists():
    made_by_users = {
        name: cls
        for name, cls in CLASSES.items()
        if ".results." not in name and not issubclass(cls, Exception)
    }
    faults = {}
    for name, thing in (FUNCTIONS | made_by_users).items():
        given = {each for each in inspect.signature(thing).parameters if not each.startswith("_")} - {"self"}
        faults[name] = (given - described(thing) - shared(name)) | (
            set(names_of(parsed(thing)["Parameters"])) - given
        )
    assert {name: wrong for name, wrong in faults.items() if wrong} == {}


def test_every_attribute_is_described_and_exists():
    faults = {}
    for name, cls in CLASSES.items():
        real = set()
        for base in own_bases(cls):
            real |= {*inspect.get_annotations(base), *re.findall(r"self\.(\w+_)\b", source(base))}
            real |= {each for each in vars(base) if not callable(getattr(cls, each))}
        real = {each for each in real if not each.startswith("_")} - methods(cls).keys()
        if hasattr(cls, "get_params"):  # An estimator stores its parameters, which are described as such.
            real -= set(inspect.signature(cls).parameters)
        listed = set(names_of(attributes(cls)))
        faults[name] = (real - listed - described(cls, follow=False) - shared(name)) | (listed - real)
    assert {name: wrong for name, wrong in faults.items() if wrong} == {}


@pytest.mark.parametrize("kind", ["methods", "attributes"])
def test_every_type_that_is_returned_is_public(kind):
    ours = {
        name
        for path, module in list(sys.modules.items())
        if path.startswith("inercia.")
        for name, thing in vars(module).items()
        if inspect.isclass(thing) and thing.__module__ == path
    }
    types = (
        map(returned, FUNCTIONS.values())
        if kind == "methods"
        else (e.type for c in CLASSES.values() for e in attributes(c))
    )
    assert set(re.findall(r"\w+", " ".join(types))) & ours <= {thing.__name__ for thing in CLASSES.values()}
