"""Parses a formula with formulaic, and refuses what it would silently read as something else."""

import keyword
import math
import re
import unicodedata
import warnings
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import DataMismatchWarning
from formulaic.parser import DefaultFormulaParser
from formulaic.parser.algos.tokenize import tokenize

from inercia._errors import nearest, quote

Tokens: TypeAlias = list[tuple[str, str | None]]  # Each with its kind.

FORM = "It must have the form 'y ~ a + b', or 'a + b' where y is given apart."
_NAMES = re.compile(r"`([^`]*)`|(?<![\w.])(\w+)\b(?!\()")
_CATEGORY = re.compile(r"C\((?:`([^`]*)`|(\w+))[,)]")
_BACKTICKS = "Put a name that has spaces or signs between backticks, as in `net income`."
_MOST_CROSSED = 200_000


@contextmanager
def reading(formula: str) -> Iterator[None]:
    """Turn formulaic's complaints into ours. A value that is not finite is named later, with its row."""
    try:
        with warnings.catch_warnings(action="error", category=DataMismatchWarning), np.errstate(all="ignore"):
            yield
    except MemoryError:
        raise
    except Exception as error:  # A term is the user's own code, and the parser trips over some texts.
        of_values = isinstance(error, DataMismatchWarning) or isinstance(error.__cause__, ValueError)
        remedy = f" {_BACKTICKS} Rename a column that has the name of a function which the formula calls."
        cause = str(error).partition("\n")[0].rstrip(".")
        raise ValueError(
            f"The formula {formula!r} cannot be used: {cause}.{'' if of_values else remedy}"
        ) from error


def sides(formula: str, columns: pd.Index, free: pd.Index) -> tuple[Any, Any]:
    """Return any left side, and the right. A dot stands for the ``free`` columns that the left leaves."""
    if not isinstance(formula, str) or not all(isinstance(name, str) for name in free):
        raise ValueError("A formula must be text, and needs a frame whose columns are named by text.")
    with reading(formula):
        tokens = [(token.token, getattr(token.kind, "value", None)) for token in tokenize(formula)]
    _check_names_in_calls(tokens, columns)
    _check_crossings(formula, len(free))
    left, right = _parsed(formula, free)
    if left is not None and any("." in text for text, kind in tokens if kind != "python"):
        left, right = _parsed(formula, free.drop(list(sources_of(left[0].factors[0], free))))
    _check_tokens(tokens, columns, free)
    if len(right) < 2 or right[0].degree > 0:
        raise ValueError(f"The formula {formula!r} must keep the intercept, and have a predictor. {FORM}")
    for factor in (factor for term in list(right)[1:] for factor in term.factors):
        if factor.eval_method.value == "literal":
            raise ValueError(f"The formula {formula!r} multiplies by a number. Write that as I(2 * x).")
        if left is not None and factor == left[0].factors[0]:
            raise ValueError(f"The formula {formula!r} has its response on both sides. Remove it from one.")
    return left, right


def sources_of(factor: Any, columns: pd.Index) -> set[Hashable]:
    """Find the columns that a factor is made of. formulaic's own list lacks those inside ``poly``."""
    if factor.eval_method.value == "lookup":
        return {factor.expr} & set(columns)
    return {quoted or plain for quoted, plain in _NAMES.findall(factor.expr)} & set(columns)


def as_category(factor: Any) -> str | None:
    """Return the column that ``C()`` encloses, if the factor is that."""
    match = _CATEGORY.match(factor.expr) if factor.eval_method.value == "python" else None
    return match and (match[1] or match[2])


def name_of(factor: Any) -> str:
    """Return what the tables call a factor."""
    return as_category(factor) or str(factor.expr)


def _parsed(formula: str, free: pd.Index) -> tuple[Any, Any]:
    with reading(formula):
        parsed = Formula.from_spec(formula, context={"__formulaic_variables_available__": list(free)})
    left, right = getattr(parsed, "lhs", None), getattr(parsed, "rhs", parsed)
    if not isinstance(right, SimpleFormula) or not (left is None or len(left) == 1 == len(left[0].factors)):
        raise ValueError(f"The formula {formula!r} cannot be used. {FORM}")
    return left, right


def _check_names_in_calls(tokens: Tokens, columns: pd.Index) -> None:
    """Inside a call formulaic makes each name an identifier of Python, which may be another column's."""
    called = {
        quoted or plain for text, kind in tokens if kind == "python" for quoted, plain in _NAMES.findall(text)
    } & set(columns)
    bare = {text for text, kind in tokens if kind != "python"}
    used = called | {name for name in columns if isinstance(name, str) and not bare.isdisjoint((name, "."))}
    for name in sorted(called):
        if keyword.iskeyword(name) and any(f"`{name}`" in text for text, _ in tokens):
            fault = "Python keeps that word for itself"
        elif (read := unicodedata.normalize("NFKC", name)) != name and name.isidentifier():
            fault = f"Python would read it as {read!a}"
        elif twins := sorted(other for other in used - {name} if _identifier(other) == _identifier(name)):
            fault = f"it would be taken for {quote(twins[0])}"
        else:
            continue
        raise ValueError(f"The column {quote(name)} cannot stand inside a call: {fault}. Rename it.")


def _identifier(name: str) -> str:
    return re.sub(r"\W|^(?=\d)", "_", unicodedata.normalize("NFKC", name))


def _check_crossings(formula: str, dotted: int) -> None:
    """Count without listing: formulaic expands ``(a + b)^k`` through all 2^k products, most of them equal."""
    with reading(formula):
        nodes: list[Any] = [DefaultFormulaParser().get_ast(formula)]
    for node in nodes:  # A long sum is too deep for recursion.
        nodes += getattr(node, "args", ())
    counts: dict[int, int] = {}
    for node in reversed(nodes):
        symbol = node.operator.symbol if hasattr(node, "operator") else None
        parts = [counts[id(part)] for part in getattr(node, "args", ())] or [dotted if symbol == "." else 1]
        count = sum(parts) * (symbol != ":") + math.prod(parts) * (symbol in (":", "*"))
        if symbol in ("**", "^") and (power := getattr(node.args[1], "token", "")).isdecimal():
            count = max(parts[0], 2) ** int(min(float(power), 20))
        if count > _MOST_CROSSED:
            raise ValueError(
                f"The formula {formula!r} makes too many products: over {_MOST_CROSSED:,} terms, counting "
                "repeats. Cross fewer variables, or use a lower power."
            )
        counts[id(node)] = count


def _check_tokens(tokens: Tokens, columns: pd.Index, free: pd.Index) -> None:
    """Look at what parsing loses: a name that is taken away, a power, and a column named as the intercept."""
    for text, kind in tokens:
        if (text, kind) == ("1", "name") or (text == "." and "1" in free):
            raise ValueError("A formula takes the column '1' for the intercept. Rename that column.")
        if kind == "name" and text != "." and text not in columns:
            raise ValueError(
                f"The formula names {quote(text)}, which is not a column. The nearest is "
                f"{nearest(text, columns)}. {_BACKTICKS}"
            )
    for (text, kind), following in pairwise(tokens):
        if (
            kind in ("name", "python")
            and text != "."
            and following in (("^", "operator"), ("**", "operator"))
        ):
            raise ValueError(
                f"In a formula, {following[0]} crosses terms, which leaves {quote(text)} as it is. For a "
                f"power, write I({text} ** 2)."
            )
