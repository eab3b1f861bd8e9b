"""A digest of a job that is the same in every process and release, which a pickle's is not."""

import dataclasses
import hashlib
import numbers
from collections.abc import Iterator
from functools import partial

import numpy as np


def fingerprint(value: object) -> str:
    """Digest arrays, numbers, text, None, functions by name, and tuples, dicts or dataclasses of those."""
    digest = hashlib.sha256()
    for piece in _pieces(value):
        digest.update(f"{piece};".encode() if isinstance(piece, str) else piece)
    return digest.hexdigest()


def _pieces(value: object) -> Iterator[str | memoryview]:
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        yield f"array {value.dtype.str} {value.shape}"
        yield np.ascontiguousarray(value).reshape(-1).view(np.uint8).data
    elif isinstance(value, tuple | list):
        yield f"tuple {len(value)}"
        for item in value:
            yield from _pieces(item)
    elif isinstance(value, dict):
        yield from _pieces(sorted(value.items()))
    elif isinstance(value, numbers.Integral | np.bool_):
        yield str(int(value))
    elif isinstance(value, numbers.Real):
        yield float(value).hex()
    elif value is None or isinstance(value, str):
        yield ascii(value)
    elif isinstance(value, partial):
        yield from _pieces((value.func, value.args, value.keywords))
    elif dataclasses.is_dataclass(value):
        yield from _pieces(
            [getattr(value, field.name) for field in dataclasses.fields(value) if field.compare]
        )
    elif callable(value) and hasattr(value, "__name__"):
        yield f"function {value.__name__}"
    else:
        raise TypeError(f"A kernel's argument cannot be a {type(value).__name__}.")
