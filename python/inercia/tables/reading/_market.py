"""Matrix Market files, which hold a sparse table without its labels."""

import bz2
import gzip
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from inercia._errors import listing
from inercia.kernels._arguments import require_memory

from ._counts import sparse_frame
from ._numerals import are_whole
from ._sheet import tidy

LabelSource: TypeAlias = str | os.PathLike[str] | Iterable[Any] | None

_BYTES_PER_COLUMN, _BYTES_PER_CELL = 1000, 48
_OPENERS: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open}


def read_market(path: Path, rows: LabelSource, columns: LabelSource, encoding: str | None) -> pd.DataFrame:
    """Return a frame of sparse columns. A cell that is listed twice gets the sum, as the format allows."""
    from scipy.io import mminfo, mmread
    from scipy.sparse import csc_array

    height, width, entries, _, field, _ = mminfo(path)
    if field == "complex":
        raise ValueError("A table must hold real numbers, and these are complex.")
    require_memory(
        _BYTES_PER_COLUMN * width + _BYTES_PER_CELL * entries,
        f"A labelled table of {height:,} x {width:,} with {entries:,} cells",
        "Read it with scipy.io.mmread, and pass the matrix itself.",
    )
    labels = _labels(rows, height, "row_labels", encoding), _labels(columns, width, "column_labels", encoding)
    _require_numerals(path, whole=field == "integer")
    cells = csc_array(mmread(path))
    return sparse_frame(cells.astype(np.int64 if are_whole(cells.data) else np.float64), *labels)


def _require_numerals(path: Path, whole: bool) -> None:
    """Refuse values such as 1,5, which SciPy would read as far as they make sense."""
    allowed = b"0123456789+- \t\r\n" + (b"" if whole else b".eE")
    with _OPENERS.get(path.suffix.lower(), open)(path, "rb") as file:
        done = 0
        while lines := file.readlines(1 << 20):
            for number, line in enumerate(
                lines if b"".join(lines).translate(None, allowed) else (), done + 1
            ):
                if line.translate(None, allowed) and not line.lstrip().startswith(b"%"):
                    kind = (
                        "whole numbers, as the first line declares"
                        if whole
                        else "numbers, with a decimal point"
                    )
                    raise ValueError(f"Line {number:,} must hold only {kind}. Correct it.")
            done += len(lines)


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
