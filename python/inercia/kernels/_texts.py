"""Quick passes over the bytes of a file, and over a column of text that Arrow holds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import Integers
from ._loader import native


def first_of_each_text(column: Any, expected: int = 0) -> Integers:
    """Return where each different text first occurs in a ``pyarrow.ChunkedArray``, leaving out nulls.

    ``expected`` says how many to make room for. Arrow's own ``unique`` takes several times as long.
    """
    firsts: Integers = native.first_of_each_text(list(_chunks(column)), expected)
    return firsts


def is_plain_text(column: Any) -> bool:
    """Whether every text is of Latin letters and ASCII, and none is empty or has a space at either end."""
    for content, offsets, present in _chunks(column):
        starts, ends = offsets[:-1], offsets[1:]
        if present is not None:
            starts, ends = starts[present], ends[present]
        # In UTF-8, C2 starts the no-break space, and loose accents and the other spaces start from CC.
        if (starts == ends).any() or content.max(initial=0) >= 0xCC or (content == 0xC2).any():
            return False
        if min(content.take(starts).min(initial=255), content.take(ends - 1).min(initial=255)) <= ord(" "):
            return False
    return True


def count_leading_zeros(content: NDArray[np.uint8], separator: str) -> int:
    """Count the places where a cell may start as 007 does: after the separator, a space or a quote."""
    return int(native.count_leading_zeros(content, ord(separator)))


def _chunks(column: Any) -> Iterator[tuple[NDArray[np.uint8], Integers, NDArray[np.bool_] | None]]:
    for chunk in filter(len, column.cast("large_string").chunks):
        _, offsets, content = chunk.buffers()
        yield (
            np.frombuffer(content or b"", np.uint8),
            np.frombuffer(offsets, np.int64, len(chunk) + 1, 8 * chunk.offset),
            chunk.is_valid().to_numpy(zero_copy_only=False) if chunk.null_count else None,
        )
