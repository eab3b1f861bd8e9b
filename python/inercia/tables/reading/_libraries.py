"""The libraries that parse a format: their absence, and their complaints."""

import importlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


def optional(name: str, extra: str) -> Any:
    """Import a library, or name the extra that brings it."""
    try:
        return importlib.import_module(name)
    except ImportError:
        raise ImportError(
            f'This format needs {name}. Run `pip install {name}`, or `pip install ".[{extra}]"` in a clone '
            "of inercia."
        ) from None


@contextmanager
def parsing(kind: str, remedy: str = "Save it again.") -> Iterator[None]:
    """Blame the file for what a library raises, which on a damaged one can be any exception."""
    try:
        yield
    except Exception as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        cause = " ".join(str(error).split()).rstrip(".")[:200]
        raise ValueError(f"It cannot be read as {kind} ({cause}). {remedy}") from None
