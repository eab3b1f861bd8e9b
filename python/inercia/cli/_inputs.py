"""Reads the file of a command, and gives each column its part in the analysis."""

import re
from argparse import Namespace
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from inercia._errors import listing, quote, warn
from inercia.tables._labelled import positions
from inercia.tables._read import read_data, read_table
from inercia.tables.reading._counts import Empty
from inercia.tables.reading._numerals import Contents

_DESIGN = {"sample_weight": "weights", "frequency": "frequency", "strata": "strata", "clusters": "psu"}
_IDENTIFIER = re.compile(r"(.*[\W_])?id|id[\W_].*|case|caso|subject|student|respondent|row|#", re.IGNORECASE)
_LONG_RUN = 20  # Fewer consecutive numbers may be a measurement.


def load_table(options: Namespace) -> pd.DataFrame:
    """Read a table of counts."""
    if given := [f"--{name}" for name in _DESIGN.values() if getattr(options, name)]:
        raise ValueError(f"A table's counts are its weights. {given[0]} needs individuals, and --cross.")
    # Only where supplementary rows meet supplementary columns can a cell stay empty.
    empty: Empty = "missing" if options.supplementary and options.supplementary_rows else "refuse"
    return read_table(
        options.file,
        long=None if options.long is None else options.long or True,
        columns=options.columns and list(dict.fromkeys([*options.columns, *(options.supplementary or ())])),
        empty=options.empty or empty,
        duplicates=options.duplicates,
        # A line of totals may be asked for as supplementary. The fit sets aside those that are not.
        totals="keep"
        if options.keep_totals or options.supplementary or options.supplementary_rows
        else "auto",
        row_labels=options.row_labels,
        column_labels=options.column_labels,
        **_reading(options),
    )


@dataclass
class Individuals:
    """The columns that are ``active``, those that only describe, and the weights and design by keyword."""

    frame: pd.DataFrame
    active: list[str]
    extra: list[str]
    design: dict[str, Any]

    @classmethod
    def load(cls, options: Namespace) -> Self:
        """Read a row for each individual."""
        given = vars(options)
        design = {keyword: given[name] for keyword, name in _DESIGN.items() if given.get(name)}
        parts = [*design.values(), *filter(None, [given.get("groups")])]
        crossed, extra = given.get("cross"), given.get("supplementary") or []
        chosen = crossed or options.columns
        frame = read_data(
            options.file,
            columns=chosen and [*chosen, *parts, *([] if crossed else extra)],
            text=given.get("text") or (),
            totals="keep" if options.keep_totals else "auto",
            value_labels=not given.get("codes"),
            **_reading(options),
        )
        for name in (
            *_DESIGN.values(),
            "groups",
            "drop",
            "categorical",
            *([] if crossed else ["supplementary"]),
        ):
            positions(given.get(name), frame.columns, f"--{name}")
        if needed := [name for name in given.get("drop") or () if name in (*parts, *extra)]:
            raise ValueError(
                f"{quote(needed[0])} is in --drop, and another option uses it. Take it out of one."
            )
        coded = given.get("categorical") or []
        frame = frame.drop(columns=given.get("drop") or [])
        if not chosen and options.index is None and frame.columns[0] not in (*parts, *extra, *coded):
            frame = _labelled_by_first_column(frame)
        frame = frame.astype(dict.fromkeys(frame.columns.intersection(coded), "category"))
        active = [name for name in frame.columns if name not in (*parts, *([] if crossed else extra))]
        return cls(frame, active, extra, {keyword: frame[name] for keyword, name in design.items()})

    @property
    def variables(self) -> pd.DataFrame:
        """The active and the supplementary columns."""
        return self.frame[[*self.active, *self.extra]]

    def refuse_spoilt_numbers(self) -> None:
        """Refuse numbers that an NA has turned into text, where a method would take them for categories."""
        for name in self.active:
            if gap := _gap_among_numbers(self.frame[name]):
                raise ValueError(
                    f'Column {quote(name)} has numbers and {quote(gap)}. Pass missing=["{gap}"] if that '
                    "means no answer."
                )

    def keep_numbers_active(self, fate: str) -> None:
        """Make the columns of categories supplementary, and say what that means."""
        self.refuse_spoilt_numbers()
        others = [name for name in self.active if self.frame[name].dtype.kind not in "biuf"]
        if len(others) == len(self.active):
            raise ValueError(
                "No column holds numbers. For answers use `inercia mca`, or pass --codes for those of SPSS "
                "or Stata."
            )
        if others:
            warn(f"These columns hold categories, and {fate}: {listing(others)}.")
        self.active, self.extra = [name for name in self.active if name not in others], [*self.extra, *others]

    def rows(self, labels: list[str] | None) -> list[Any] | None:
        """Find the rows that these labels name, though the file's labels may be numbers."""
        if labels is None:
            return None
        return list(
            self.frame.index[positions(labels, self.frame.index.astype("str"), "--supplementary-rows")]
        )

    def distances(self, metric: str | None) -> pd.DataFrame | None:
        """Return the matrix, if it was announced or its rows and columns have the same labels."""
        matrix = self.frame[self.active]
        is_square = (
            list(matrix.index.astype("str")) == self.active if len(matrix) == len(self.active) else False
        )
        if metric != "precomputed" and not (metric is None and is_square):
            return None
        if is_square and all(dtype.kind in "iuf" for dtype in matrix.dtypes):  # One triangle is enough.
            matrix = matrix.set_axis(matrix.index, axis="columns")
            return matrix.fillna(matrix.T).mask(np.eye(len(matrix), dtype=bool) & matrix.isna(), 0)
        return matrix


def _reading(options: Namespace) -> dict[str, Any]:
    names = ("sheet", "index", "spellings", "header_row", "decimal", "encoding")
    return {name: getattr(options, name) for name in names} | {
        "missing": options.missing or (),
        "skip_rows": options.skip_rows or (),
        "separator": "\t" if options.separator in ("tab", r"\t") else options.separator,
    }


def _gap_among_numbers(cells: "pd.Series[Any]") -> str | None:
    if not isinstance(cells.dtype, pd.StringDtype):
        return None
    contents = Contents.of(cells.dropna().unique(), ".")
    return contents.gaps[0] if contents.numbers and contents.gaps and not contents.words else None


def _labelled_by_first_column(frame: pd.DataFrame) -> pd.DataFrame:
    """Take a first column of names or of case numbers for the labels. Rows otherwise count from 1."""
    if not isinstance(frame.index, pd.RangeIndex):
        return frame
    name, first = frame.columns[0], frame.iloc[:, 0]
    is_run = first.dtype.kind == "i" and len(first) >= _LONG_RUN and (np.diff(first) == 1).all()
    is_named = isinstance(first.dtype, pd.StringDtype) and not _gap_among_numbers(first.iloc[:_LONG_RUN])
    is_label = is_run or is_named or _IDENTIFIER.fullmatch(name)
    if not (is_label and frame.shape[1] > 1 and first.is_unique and first.notna().all()):
        return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    if first.dtype.kind in "iuf":
        warn(
            f"Column {quote(name)} was taken for the labels of the rows. To analyse it, list it in columns=."
        )
    return frame.set_index(name)
