"""Reads lavaan's notation for measurement models. The text is only ever matched, never evaluated."""

import math
import re
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from inercia._errors import quote

_NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_LABEL = r"[^\W\d][\w.]*"
_UNCOMMENTED = re.compile(r"(?:`[^`]*`|[^#!])*")
_STATEMENT = re.compile(r"(?:`[^`]*`|[^;])+")
_QUOTED = re.compile(r"`[^`]*`")
_OPERATOR = re.compile(r"=\s*~|~\*~|~~|<~|==|:=|[~<>|=]")
_MODIFIER = re.compile(
    rf"\s*(?:(?P<value>{_NUMBER})|\(\s*(?P<bracketed>{_NUMBER})\s*\)|start\(\s*(?P<start>{_NUMBER})\s*\)"
    rf"""|label\(\s*["'](?P<called>{_LABEL})["']\s*\)|(?P<label>{_LABEL}))\s*\*"""
)
_NAME = re.compile(r"\s*(?:`(?P<quoted>[^`]+)`\s*|(?P<plain>[^\s`+*][^`+*]*))(?P<more>\+|\Z)")


class Term(NamedTuple):
    """``left =~ right``, ``left ~~ right``, or ``left == right`` for labels, and ``where`` it was written."""

    operator: str
    left: Hashable
    right: Hashable
    where: str
    value: float | None = None
    freed: bool = False
    label: str = ""
    start: float | None = None


def read_model(model: Any, covariances: Any) -> list[Term]:
    """Take a model as text or as a mapping, and further pairs that may covary."""
    if isinstance(model, str):
        terms = [term for number, text in _statements(model) for term in _terms(number, text)]
    elif isinstance(model, Mapping):
        terms = [term for factor, indicators in model.items() for term in _loadings(factor, indicators)]
    else:
        raise ValueError(
            'model must be text such as "f =~ x1 + x2 + x3", or a mapping from each factor to its '
            f"variables, not {type(model).__name__}."
        )
    for pair in () if covariances is None else covariances:
        if isinstance(pair, str) or not isinstance(pair, Sequence) or len(pair) != 2:
            raise ValueError(f'covariances must list pairs, as [("x1", "x2")] does, but holds {pair!r}.')
        terms.append(Term("~~", pair[0], pair[1], "The option covariances"))
    if not any(term.operator == "=~" for term in terms):
        raise ValueError('The model has no factor. Define one, as "f =~ x1 + x2 + x3" does.')
    for term, count in Counter(term for term in terms if term.operator == "=~").items():
        if count > 1:
            raise ValueError(f"{term.where} lists {quote(term.right)} twice. Correct one, or remove it.")
    return terms


def _loadings(factor: Hashable, indicators: Any) -> list[Term]:
    listed = (
        [] if isinstance(indicators, str | set) or not hasattr(indicators, "__iter__") else list(indicators)
    )
    if not listed:
        raise ValueError(f"The factor {quote(factor)} needs a list of its variables, not {indicators!r}.")
    return [Term("=~", factor, indicator, f"The factor {quote(factor)}") for indicator in listed]


def _masked(text: str) -> str:
    """Hide what is in backticks, and keep every position."""
    return _QUOTED.sub(lambda found: "_" * len(found[0]), text)


def _statements(model: str) -> list[tuple[int, str]]:
    """Return each statement with its first line's number. Text with no operator continues the one before."""
    statements: list[tuple[int, list[str]]] = []
    for number, line in enumerate(model.splitlines(), 1):
        for text in map(str.strip, _STATEMENT.findall(_UNCOMMENTED.findall(line)[0])):
            if not text:
                continue
            last = statements[-1][1] if statements else []
            unfinished = last and (
                last[-1].endswith(("+", "*", "~", "=")) or text.startswith(("+", "*", "=", "~"))
            )
            # A complete statement after a stray "+" is left to be refused on its own line.
            if unfinished and not (
                _OPERATOR.search(_masked(text)) and _OPERATOR.search(_masked(" ".join(last)))
            ):
                last.append(text)
            else:
                statements.append((number, [text]))
    return [(number, " ".join(pieces)) for number, pieces in statements]


def _terms(number: int, text: str) -> Iterator[Term]:
    where = f"Line {number} of the model ({text if len(text) < 70 else text[:66] + ' ...'})"
    operators = list(_OPERATOR.finditer(_masked(text)))
    if len(operators) != 1:
        raise ValueError(
            f"{where} has {'more than one' if operators else 'no'} operator. Write one =~ or ~~ in each "
            "statement, continue one with +, and put names that hold such signs in `backticks`."
        )
    operator = "".join(operators[0][0].split())
    left, right = text[: operators[0].start()].strip(), text[operators[0].end() :].strip()
    if operator == "==":
        fixed = re.fullmatch(_NUMBER, right)
        if not re.fullmatch(_LABEL, left) or not (fixed or re.fullmatch(_LABEL, right)):
            raise ValueError(f"{where} can only make a label equal to another label, or to a number.")
        yield Term(operator, left, right, where, _finite(right, where) if fixed else None)
        return
    if operator not in ("=~", "~~"):
        raise ValueError(
            f"{where} uses {operator}, which is no part of a measurement model. Use =~ for loadings, and ~~ "
            "for variances and covariances."
        )
    for name, misplaced in _sum(left, where):
        if misplaced:
            raise ValueError(f"{where} has a value or label on the left of {operator}. Put it on the right.")
        for other, modifiers in _sum(right, where):
            yield Term(operator, name, other, where, **modifiers)


def _sum(text: str, where: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Read ``0.5*x + a*y + z`` as names, each with the fields that its modifiers set."""
    position, more = 0, "+"
    while more:
        modifiers: dict[str, Any] = {}
        while found := _MODIFIER.match(text, position):
            position = found.end()
            field, value = _modifier(found, where)
            if modifiers.setdefault(field, value) != value:
                raise ValueError(f"{where} gives one parameter more than one {field}. Keep one.")
        if not (found := _NAME.match(text, position)):
            rest = text[position:].strip()
            fault = f"cannot be read from {rest[:30]!r}" if rest else "lacks a variable"
            raise ValueError(
                f"{where} {fault}. Join variables with +. Before one may stand a number, NA, a label or "
                "start(number), followed by *."
            )
        position, more = found.end(), found["more"]
        yield found["quoted"] or found["plain"].strip(), modifiers


def _modifier(found: re.Match[str], where: str) -> tuple[str, Any]:
    if found["label"] == "NA":
        return "freed", True
    if label := found["label"] or found["called"]:
        return "label", label
    number = found["start"] or found["value"] or found["bracketed"]
    return "start" if found["start"] else "value", _finite(number, where)


def _finite(number: str, where: str) -> float:
    if not math.fabs(float(number)) < 1e100:
        raise ValueError(f"{where} holds {number}, past the limit of 1e100. Correct it.")
    return float(number)
