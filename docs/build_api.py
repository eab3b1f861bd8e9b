"""Write docs/api/ from the docstrings. tests/test_api_reference.py says what those must hold."""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any

from numpydoc.docscrape import NumpyDocString, Parameter

import inercia as ia

FOLDER = Path(__file__).parent / "api"
MODULES = [ia, ia.results, ia.recode, ia.datasets, ia.kernels]


def parsed(thing: Any) -> NumpyDocString:
    """Parse a docstring. An override that has none shows that of the method it replaces."""
    return NumpyDocString(inspect.getdoc(thing) or "")


def exported(module: ModuleType) -> dict[str, Any]:
    """Return a module's public classes, and then its functions."""
    things = {name: getattr(module, name) for name in sorted(module.__all__, key=str.lower)}
    return {
        name: thing for kind in (inspect.isclass, callable) for name, thing in things.items() if kind(thing)
    }


def own_bases(cls: type) -> list[type]:
    """Return the class and its ancestors, without those of other libraries."""
    return [base for base in cls.__mro__ if base.__module__.startswith("inercia")]


def members(cls: type) -> dict[str, Any]:
    """Return what the class and its ancestors define in public."""
    names = [name for base in own_bases(cls) for name in vars(base) if not name.startswith("_")]
    return {name: getattr(cls, name) for name in names if is_ours(getattr(cls, name))}


def is_ours(member: Any) -> bool:
    """Leave out what scikit-learn adds to a class."""
    return not inspect.isfunction(member) or member.__module__.startswith("inercia")


def methods(cls: type) -> dict[str, Any]:
    """Return the methods of instances. Class methods are constructors, which only the library calls."""
    return {name: member for name, member in members(cls).items() if inspect.isfunction(member)}


def attributes(cls: type) -> list[Parameter]:
    """Return the nearest description of each attribute: under ``Attributes``, or its property's."""
    entries: list[Parameter] = []
    for base in own_bases(cls):
        properties = [
            Parameter(
                name, returned(member.fget if isinstance(member, property) else member.func), [member.__doc__]
            )
            for name, member in vars(base).items()
            if isinstance(member, property | cached_property) and member.__doc__ and not name.startswith("_")
        ]
        for entry in [*properties, *parsed(base)["Attributes"]]:
            if entry.desc and (new := [name for name in names_of([entry]) if name not in names_of(entries)]):
                entries.append(entry._replace(name=", ".join(new)))
    return entries


def names_of(entries: Iterable[Parameter]) -> list[str]:
    """List the names in entries such as ``rows_, columns_ : Cloud``."""
    return [name for entry in entries for name in re.findall(r"\w+", entry.name)]


def returned(function: Any) -> str:
    """Return the annotation as the source writes it, which does not depend on the versions installed."""
    definition = ast.parse(textwrap.dedent(inspect.getsource(function))).body[0]
    text = ast.unparse(getattr(definition, "returns", None) or ast.Name("")).strip("'")
    return re.sub(r"\b(Floats|Integers|(np\.typing\.)?NDArray\[.*?\])", "array", text).replace("pd.", "")


def signature(name: str, thing: Any) -> str:
    """Write a call with its defaults."""
    given = inspect.signature(thing).parameters.values()
    bare = [each.replace(annotation=each.empty) for each in given if each.name != "self"]
    result = "" if inspect.isclass(thing) else f" -> {returned(thing)}"
    call = re.sub(r"<.*? (\w+)>", r"\1", f"{name}{inspect.Signature(bare)}{result}").replace("'", '"')
    links = [f"\n\nGives {prose([f'`{word}`'])}." for word in re.findall(r"\w+", result) if word in TARGETS]
    return "```py\n" + textwrap.fill(call, 100, subsequent_indent="    ") + "\n```" + "".join(links)


def heading(name: str, thing: Any) -> str:
    """Set `Crosstab` apart from `crosstab`, since anchors have no case."""
    return f"class {name}" if inspect.isclass(thing) else name


def targets() -> dict[str, str]:
    """Return the address of each name's section. A method's is that of its class."""
    return {
        name: f"{module.__name__}.md#{heading(name, thing).lower().replace(' ', '-')}"
        for module in reversed(MODULES)
        for name, thing in exported(module).items()
    }


TARGETS = targets()


def prose(lines: list[str]) -> str:
    """Turn a docstring's lines into Markdown, with a link for each public name in single backticks."""

    def code(found: re.Match[str]) -> str:
        target = TARGETS.get(found[2].split(".")[0]) if found[1] == "`" else None
        return f"[`{found[2]}`]({target})" if target else f"`{found[2]}`"

    return re.sub(r"(``?)(.+?)\1", code, inspect.cleandoc("\n".join(lines)), flags=re.DOTALL)


def item(entry: Parameter) -> str:
    """Write a parameter or an attribute as one item of a list."""
    names = ", ".join(f"`{name}`" for name in entry.name.split(", ") if name)
    kind = re.sub(
        r"(?<![`\w])[A-Z]\w+", lambda word: f"`{word[0]}`" if word[0] in TARGETS else word[0], entry.type
    )
    text = f"{names} ({prose([kind])})" if names and kind else names or prose([kind])
    return f"- {text}" + (f": {' '.join(prose(entry.desc).split())}" if entry.desc else "")


def body(thing: Any) -> Iterator[str]:
    """Yield the paragraphs of a docstring, apart from its attributes."""
    doc = parsed(thing)
    yield from (prose(doc[section]) for section in ("Summary", "Extended Summary", "Notes"))
    for section in ("Parameters", "Returns", "Raises"):
        # A bare name adds nothing to the signature: its module describes it.
        if entries := [entry for entry in doc[section] if entry.desc or entry.type.startswith("{")]:
            yield f"**{section}**\n\n" + "\n".join(map(item, entries))
    if doc["Examples"]:
        yield "```pycon\n" + "\n".join(doc["Examples"]) + "\n```"


def class_members(name: str, cls: type, owners: dict[str, str]) -> Iterator[str]:
    """Yield the attributes and methods. Those that an earlier class of the page has shown are only named."""
    shared: dict[str, list[str]] = {}

    def is_new(text: str, names: list[str]) -> bool:
        if (owner := owners.setdefault(text, name)) != name:
            shared.setdefault(owner, []).extend(names)
        return owner == name

    if items := [item(entry) for entry in attributes(cls) if is_new(item(entry), names_of([entry]))]:
        yield "**Attributes**\n\n" + "\n".join(items)
    sections = {
        each: "\n\n".join(filter(None, [signature(each, method), *body(method)]))
        for each, method in methods(cls).items()
    }
    new = [f"### {name}.{each}\n\n{text}" for each, text in sections.items() if is_new(text, [each])]
    yield from (
        prose([f"**As in `{owner}`:** ``{'``, ``'.join(names)}``."]) for owner, names in shared.items()
    )
    yield from new


def page(module: ModuleType) -> Iterator[str]:
    """Yield the paragraphs of a module's page."""
    names = prose([" · ".join(f"`{name}`" for name in exported(module))])
    yield from (f"# {module.__name__}", names, *body(module))
    if shared := parsed(module)["Attributes"]:
        yield "**Attributes**\n\n" + "\n".join(map(item, shared))
    owners: dict[str, str] = {}
    for name, thing in exported(module).items():
        yield f"## {heading(name, thing)}"
        if module is not ia.results and not (inspect.isclass(thing) and issubclass(thing, Exception)):
            yield signature(name, thing)
        yield from body(thing)
        if inspect.isclass(thing):
            yield from class_members(name, thing, owners)


def pages() -> dict[Path, str]:
    """Return the text of each file."""
    top = "<!-- Written by `make docs`: edit the docstrings instead. -->\n" + " | ".join(
        f"[{module.__name__}]({module.__name__}.md)" for module in MODULES
    )
    return {
        FOLDER / f"{module.__name__}.md": "\n\n".join(filter(None, [top, *page(module)])) + "\n"
        for module in MODULES
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
