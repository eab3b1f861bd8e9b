"""Our warning category, and the checks and phrases that messages share."""

import difflib
import inspect
import numbers
import warnings
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

_PACKAGE = str(Path(__file__).parent)


class InerciaWarning(UserWarning):
    """Input that was analysed, but that deserves a second look."""


class CellTypeError(ValueError, TypeError):
    """Bad input is a ValueError here, and a cell of the wrong type is a TypeError in scikit-learn."""


def warn(*messages: str) -> None:
    """Issue an `InerciaWarning` for each message, which points at the user's own line."""
    level, frame = 1, inspect.currentframe()
    while frame is not None and frame.f_code.co_filename.startswith(_PACKAGE):
        level, frame = level + 1, frame.f_back
    for message in messages:
        warnings.warn(message, InerciaWarning, stacklevel=level)


def quote(label: object) -> str:
    """Write a label for a message: text in quotes, anything else as it prints."""
    return repr(str(label)) if isinstance(label, str) else str(label)


def listing(labels: Collection[object], limit: int = 8) -> str:
    """Write the first ``limit`` labels, and how many more there are."""
    shown = ", ".join(quote(label) for label, _ in zip(labels, range(limit), strict=False))
    return shown if len(labels) <= limit else f"{shown} and {len(labels) - limit:,} more"


def repeats(labels: Any) -> str:
    """Write the labels that occur more than once in a pandas index, or nothing if none does."""
    return "" if labels.is_unique else listing(labels[labels.duplicated()].unique())


def nearest(label: object, known: Iterable[object]) -> str:
    """Write the known label that most resembles ``label``."""
    by_text = {str(other).casefold(): other for other in known}
    return quote(by_text[difflib.get_close_matches(str(label).casefold(), by_text, n=1, cutoff=0)[0]])


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Refuse an option that is not one of ``choices``."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name}={value!r} is not known. Use one of {listing(choices, limit=len(choices))}.")


def check_integer(name: str, value: object, minimum: int = 1, maximum: int = 2**63 - 1) -> int:
    """Return an option as an integer, or refuse it."""
    if isinstance(value, bool) or not isinstance(value, int | numbers.Integral) or int(value) < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value!r}.")
    if int(value) > maximum:
        raise ValueError(f"{name} must be at most {maximum:,}, not {int(value):,}.")
    return int(value)


def check_fraction(name: str, value: object) -> float:
    """Return an option that lies strictly between 0 and 1, or refuse it."""
    if not isinstance(value, numbers.Real) or not 0 < float(value) < 1:
        raise ValueError(f"{name} must be a fraction strictly between 0 and 1, not {value!r}.")
    return float(value)
