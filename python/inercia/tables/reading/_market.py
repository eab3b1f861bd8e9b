"""Matrix Market files, which hold a sparse table without its labels."""

import gzip
import io
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from inercia._errors import listing
from inercia.kernels._arguments import require_memory

from ._counts import sparse_frame
from ._libraries import parsing
from ._numerals import are_whole
from ._sheet import tidy

LabelSource: TypeAlias = str | os.PathLike[str] | Iterable[Any] | None

_BYTES_PER_COLUMN, _BYTES_PER_CELL = 1000, 48
_MOST_ROWS = 2**31 - 1  # Of a sparse column in pandas.
# With every digit made 0, the lines of a file have few different shapes.
_SHAPE = bytes.maketrans(b"123456789E+\t\r", b"000000000e-  ")
_WHOLE, _REAL = rb"-?0+", rb"-?(0+\.?0*|\.0+)(e-?0+)?"


def read_market(path: Path, rows: LabelSource, columns: LabelSource, encoding: str | None) -> pd.DataFrame:
    """Return a frame of sparse columns. A cell that is listed twice gets the sum, as the format allows."""
    from scipy.io import mminfo, mmread
    from scipy.sparse import csc_array

    with parsing("Matrix Market"):
        content = gzip.decompress(path.read_bytes()) if path.suffix.lower() == ".gz" else path.read_bytes()
        if not content.endswith(b"\n"):
            content += b"\n"  # SciPy's reader can run past the end of a last line that lacks it, and crash.
        height, width, entries, layout, field, symmetry = mminfo(io.BytesIO(content))
    if field == "complex":
        raise ValueError("A table must hold real numbers, and these are complex.")
    if not 0 < height <= _MOST_ROWS or not width:
        raise ValueError(f"It declares {height:,} x {width:,} cells. A table has 1 to {_MOST_ROWS:,} rows.")
    require_memory(
        _BYTES_PER_COLUMN * width + _BYTES_PER_CELL * entries,
        f"A labelled table of {height:,} x {width:,} with {entries:,} cells",
        "Read it with scipy.io.mmread, and pass the matrix itself.",
    )
    labels = _labels(rows, height, "row_labels", encoding), _labels(columns, width, "column_labels", encoding)
    file = io.BytesIO(content)
    while (line := file.readline()) and line.lstrip()[:1] in b"%":
        pass  # The banner, the comments, and last the sizes.
    if symmetry != "general" and height != width:
        raise ValueError(f"It is declared {symmetry}, but is not square. Correct its first line.")
    if symmetry != "general" and layout == "array":  # SciPy would fill a short one with zeros.
        needed = height * (height + (-1 if symmetry == "skew-symmetric" else 1)) // 2
        if (found := len(content[file.tell() :].split())) != needed:
            raise ValueError(f"It has {found:,} values, and its triangle needs {needed:,}. Save it again.")
    _require_numerals(content, file, layout, field)
    with parsing("Matrix Market"):
        cells = csc_array(mmread(io.BytesIO(content), spmatrix=False))
    kind = np.int64 if are_whole(cells.data) else np.float64
    return sparse_frame(cells.astype(kind, copy=False), *labels)


def _require_numerals(content: bytes, file: io.BytesIO, layout: str, field: str) -> None:
    """Refuse values such as 1,5 or 1 200, which SciPy would read as far as they make sense."""
    parts = {"a row": _WHOLE, "a column": _WHOLE} if layout == "coordinate" else {}
    if field != "pattern":
        parts |= {"one whole number": _WHOLE} if "integer" in field else {"one number, with a point": _REAL}
    shape = re.compile(rb" *(%b *)?" % b" +".join(parts.values()))
    usual = b" " * (len(parts) - 1) + b"\n"  # Plain counts are quicker to tell.
    while chunk := file.read(1 << 18) + file.readline():
        marks = chunk.translate(None, b"0123456789")
        if marks == usual * (len(marks) // len(usual)):
            continue
        lines = chunk.translate(_SHAPE).split(b"\n")
        if odd := {line for line in set(lines) if not shape.fullmatch(line)}:
            before = content.count(b"\n", 0, file.tell() - len(chunk))
            number = next(number for number, line in enumerate(lines, before + 1) if line in odd)
            raise ValueError(f"Line {number:,} must hold only {' and '.join(parts)}. Correct it.")


def _labels(source: LabelSource, count: int, option: str, encoding: str | None) -> "pd.Index[Any]":
    if source is None:
        return pd.RangeIndex(count)
    if isinstance(source, str | os.PathLike):
        try:
            text = Path(source).expanduser().read_text(encoding=encoding or "utf-8-sig")
        except UnicodeError:
            raise ValueError(
                f'{source} cannot be decoded. Name its encoding, as in encoding="cp1252".'
            ) from None
        source = filter(None, map(tidy, text.split("\n")))
    labels = pd.Index(list(source))
    if len(labels) != count:
        raise ValueError(f"{option}= gives {len(labels):,} labels, but the table needs {count:,}.")
    if not labels.is_unique:
        raise ValueError(f"{option}= repeats {listing(labels[labels.duplicated()].unique())}. Rename them.")
    return labels
