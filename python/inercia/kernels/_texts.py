"""Quick passes over the bytes of a file, and over a column of text as Arrow lays it out."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._arguments import Floats, Integers
from ._loader import native

# Pieces of a column: their UTF-8, the offset of each text, and unless none is missing which are there.
Texts: TypeAlias = list[tuple[NDArray[np.uint8], Integers, NDArray[np.bool_] | None]]
_PIECE = 1 << 15  # Its bytes stay in the cache.


def from_arrow(column: Any) -> Texts:
    """View a ``pyarrow.ChunkedArray``."""
    texts: Texts = []
    for chunk in filter(
        len, (column if column.type == "large_string" else column.cast("large_string")).chunks
    ):
        _, offsets, content = chunk.buffers()
        texts.append(
            (
                np.frombuffer(content or b"", np.uint8),
                np.frombuffer(offsets, np.int64, len(chunk) + 1, 8 * chunk.offset),
                chunk.is_valid().to_numpy(zero_copy_only=False) if chunk.null_count else None,
            )
        )
    return texts


def from_strings(column: NDArray[np.object_]) -> Texts:
    """Copy Python strings, among which anything else is missing."""
    texts: Texts = []
    for start in range(0, len(column), _PIECE):
        piece, present = column[start : start + _PIECE].tolist(), None
        try:
            joined = "".join(piece)
        except TypeError:
            present = np.array([isinstance(text, str) for text in piece])
            piece = [text if isinstance(text, str) else "" for text in piece]
            joined = "".join(piece)
        content, offsets = np.frombuffer(joined.encode(), np.uint8), np.zeros(len(piece) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, piece), np.int64, len(piece)), out=offsets[1:])
        if len(content) > len(joined):  # From characters to bytes: 10xxxxxx starts none.
            offsets = np.append(np.flatnonzero(content & 0xC0 != 0x80), len(content))[offsets]
        texts.append((content, offsets, present))
    return texts


def first_of_each_text(texts: Texts, expected: int = 0) -> Integers:
    """Return where each different text first occurs, leaving out those that are missing.

    ``expected`` says how many to make room for. Arrow's own ``unique`` takes several times as long.
    """
    return native.first_of_each_text(texts, expected)


def number_texts(texts: Texts) -> tuple[NDArray[np.int32], list[str]]:
    """Return each text's place among the different ones, or -1 if it is missing, and those, sorted."""
    return native.number_texts(texts)


def number_short_texts(column: Any) -> tuple[NDArray[Any], list[str]] | None:
    """As `number_texts`, for a ``pyarrow`` array of string views; None if a text is too long for its view.

    A view is 16 bytes: a length and then, up to 12 bytes, the text and zeros. So it is itself a text.
    """
    if column.type != "string_view" or not len(column):
        return None
    views = np.frombuffer(column.buffers()[1], np.uint8, 16 * len(column), 16 * column.offset)
    if views.view(np.uint32)[::4].max() > 12:
        return None
    present = column.is_valid().to_numpy(zero_copy_only=False) if column.null_count else None
    codes, found = number_texts([(views, np.arange(0, len(views) + 1, 16), present)])
    texts = [view.encode()[4 : 4 + ord(view[0])].decode() for view in found]
    levels = sorted(set(texts))
    place = {level: code for code, level in enumerate(levels)}
    places = np.array([*map(place.__getitem__, texts), -1], np.min_scalar_type(-len(levels) - 2))
    return places.take(codes), levels


def numerals_by_row(matrix: Floats) -> list[str]:
    """Write the finite numbers of each row as ``repr`` does, with commas between them."""
    return native.numerals_by_row(matrix)


def is_plain_text(texts: Texts) -> bool:
    """Whether every text is of Latin letters and ASCII, and none is empty or has a space at either end."""
    for content, offsets, present in texts:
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
    return native.count_leading_zeros(content, ord(separator))
