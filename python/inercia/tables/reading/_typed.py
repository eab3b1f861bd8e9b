"""Files whose columns have names and types: SPSS, Stata and Parquet."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from inercia._errors import listing, quote

from ._folding import as_sheet
from ._libraries import optional, parsing
from ._numerals import are_measured
from ._sheet import Column, Options, Sheet, as_label, tidy


def read_statistical(path: Path, options: Options) -> Sheet:
    """Read an SPSS or Stata file: declared missing values as NaN, and labelled codes as categories."""
    readstat = optional("pyreadstat", "spss")
    kind, read = (
        ("Stata", readstat.read_dta) if path.suffix.lower() == ".dta" else ("SPSS", readstat.read_sav)
    )
    with parsing(
        f"a file of {kind}", 'If it is whole, name the encoding of its text, as in encoding="cp1252".'
    ):
        frame, about = read(str(path), encoding=options.encoding)
    sheet = _as_sheet(frame, replace(options, may_fold=False))
    for place, name in enumerate(frame.columns):
        if options.value_labels and (labels := about.variable_value_labels.get(name)):
            ordered = about.variable_measure.get(name) == "ordinal"
            sheet.columns[place] = _labelled(sheet.columns[place], labels, ordered, sheet.notes)
    return sheet


def read_parquet(path: Path, options: Options) -> Sheet:
    """Read a Parquet file, with the index that pandas may have stored in it."""
    optional("pyarrow", "parquet")
    with path.open("rb") as file, parsing("Parquet"):
        frame = pd.read_parquet(file)
        # What is left of a default index after rows were filtered labels nothing.
        has_index = frame.index.nlevels > 1 or frame.index.name is not None or frame.index.dtype.kind != "i"
        if has_index:
            frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
        sheet = _as_sheet(frame, options)  # Arrow decodes a text only when it is asked for.
    sheet.has_index = has_index and sheet.columns[0].cells.is_unique
    return sheet


def _as_sheet(frame: pd.DataFrame, options: Options) -> Sheet:
    if frame.empty:
        raise ValueError("It is empty.")
    names = [tidy(str(name)) for name in frame.columns.tolist()]
    frame = frame.infer_objects()
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    sheet = as_sheet(frame, names, options, is_grid=False)
    return replace(sheet, columns=[column.tidied() for column in sheet.columns], mark=options.decimal)


def _labelled(column: Column, labels: dict[Any, str], ordered: bool, notes: list[str]) -> Column:
    """Name the codes, in their order. A measurement with a few labelled values stays a number."""
    cells, codes = column.cells, sorted(column.levels)
    known = {code: tidy(labels[code]) for code in codes if tidy(labels.get(code, ""))}
    if not known:
        return column
    if len(known) < len(codes) and cells.dtype.kind in "if" and are_measured(codes):
        notes.append(
            f"{quote(column.name)} was read as numbers, with its labelled values: "
            f"{listing([f'{as_label(code)} = {label}' for code, label in known.items()])}. "
            "If those mean no answer, list their codes in missing=."
        )
        return column
    names = [known.get(code, as_label(code)) for code in codes]
    times = Counter(names)
    names = [
        name if times[name] == 1 else f"{name} ({as_label(code)})"
        for name, code in zip(names, codes, strict=True)
    ]
    places = pd.Index(codes).get_indexer(pd.Index(cells))
    named = pd.Series(pd.Categorical.from_codes(places, pd.Index(names), ordered), cells.index)
    return Column(column.name, named, None, dict(zip(names, map(as_label, codes), strict=True)))
