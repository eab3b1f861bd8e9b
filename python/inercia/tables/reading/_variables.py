"""Turns a sheet into variables: each a number or text, with its missing values."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from inercia._errors import listing, quote

from ._layout import require_names
from ._numerals import MARKS, Contents, are_whole, is_surely_text, parse, settle_mark, shared_unit
from ._sheet import Column, Folded, Mark, Sheet, as_label, tidy
from ._spellings import Spellings, settle_spellings
from ._summaries import summary_rows

Values: TypeAlias = Iterable[str | float] | str | float
Missing: TypeAlias = Values | Mapping[str, Values]


@dataclass(frozen=True)
class DataRules:
    """The options of `read_data` that apply to every format."""

    index: str | None
    columns: list[str] | None
    text: list[str]
    missing: Missing
    spellings: Spellings
    totals: str


def as_data(sheet: Sheet, rules: DataRules) -> pd.DataFrame:
    """Make a frame of the columns wanted."""
    labels, columns = _choose(sheet, rules)
    columns = blank_missing(sheet, columns, rules.missing)
    text = [column.name for column in sheet.find(rules.text, "text")]
    columns = [one if one.name in text else _without_unit(one, sheet.notes) for one in columns]
    mark = settle_mark(
        sheet, [one for one in columns if one.name not in text and one.place is not None], False
    )
    if rules.totals == "auto" and (summaries := summary_rows(sheet, mark)):
        columns = [column.holding(column.cells.drop(summaries)) for column in columns]
        labels = labels and labels.holding(labels.cells.drop(summaries))
    variables, coded = {}, list[Column]()
    for column in columns:
        typed = column.holding(column.as_text()) if column.name in text else _variable(column, mark, coded)
        variables[column.name] = settle_spellings(_narrowed(typed), rules.spellings).cells.array
    if coded:
        gap = Contents.of(coded[0].levels, mark).gaps[0]
        sheet.notes.append(
            f"{quote(gap)} in {coded[0].where(gap)} was kept as an answer, so the numbers in "
            f"{listing([one.name for one in coded])} were read as text. If it means no answer, pass "
            f'missing=["{gap}"].'
        )
    frame = pd.DataFrame(variables, None if labels is None else _as_index(labels, mark), copy=False)
    return _unfolded(frame, sheet.folded, columns[0].cells.index) if sheet.folded else frame


def _unfolded(frame: pd.DataFrame, folded: Folded, rows: "pd.Index[int]") -> pd.DataFrame:
    cells, names = folded.at(rows), pd.Index(folded.names)
    whole = (cells == np.rint(cells)).all(axis=1)
    parts = [
        pd.DataFrame(cells[which].astype(kind, copy=False).T, frame.index, names[which], copy=False)
        for which, kind in ((whole, np.int64), (~whole, np.float64))
    ]
    frame = pd.concat([frame, *parts], axis=1)
    return frame.iloc[:, folded.sorting(frame.columns.tolist())]


def _choose(sheet: Sheet, rules: DataRules) -> tuple[Column | None, list[Column]]:
    """Return the column that labels the rows, if any, and those of the variables."""
    own = sheet.columns[0] if sheet.has_index else None
    labels = own if rules.index is None else sheet.find([rules.index], "index")[0]
    wanted = sheet.columns if rules.columns is None else sheet.find(dict.fromkeys(rules.columns), "columns")
    columns = [one for one in wanted if one is not labels and (one.name or one is not own)]
    if not columns:
        raise ValueError("There is no column besides the labels of the rows.")
    require_names(columns)
    names = {column.name for column in columns}
    _require_distinct([one for one in sheet.columns if one.name in names])
    return labels, columns


def blank_missing(sheet: Sheet, columns: list[Column], missing: Missing) -> list[Column]:
    """Empty the cells that hold the user's codes for no answer, in all these columns or in those named."""
    if isinstance(missing, Mapping):
        codes = dict(zip(sheet.find(missing, "missing"), map(_as_labels, missing.values()), strict=True))
    else:
        codes = dict.fromkeys(columns, _as_labels(missing))
    return [_blanked(one, codes[one]) if codes.get(one) else one for one in columns]


def _without_unit(column: Column, notes: list[str]) -> Column:
    """Take the percent or currency sign off measurements, which a CSV export writes as they are shown."""
    if not column.is_text or column.place is None or not (sign := shared_unit(column.first_levels)):
        return column
    if shared_unit(column.levels) != sign:
        return column
    bare = {level: tidy(as_label(level).replace(sign, "")) for level in column.levels}
    if not any(Contents.of(bare.values(), mark).is_measured for mark in MARKS):
        return column  # A few round figures are the answers to a question.
    notes.append(f"The numbers in {quote(column.name)} were read without their {sign}.")
    return column.holding(column.cells.map(bare).astype("str"))


def _as_labels(values: Values) -> list[str]:
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return [tidy(as_label(value)) for value in (values if several else [values])]  # type: ignore[union-attr]


def _blanked(column: Column, codes: list[str]) -> Column:
    cells, numbers = column.cells, [number for code in codes if (number := parse(code, ".")) is not None]
    if isinstance(cells.dtype, pd.CategoricalDtype):
        unwanted = [
            level
            for level in cells.cat.categories
            if as_label(level) in codes or column.codes.get(level) in codes
        ]
        return column.holding(cells.cat.remove_categories(unwanted))
    hit = cells.isin(numbers) if cells.dtype.kind in "iuf" else cells.astype(object).isin([*codes, *numbers])
    return column.holding(cells.mask(hit)) if hit.any() else column


def _variable(column: Column, mark: Mark, coded: list[Column]) -> Column:
    """Choose between numbers and text. Add to ``coded`` a column that is text only because of an NA."""
    if not column.is_text or column.place is None:
        return column
    if not is_surely_text(column):
        contents = Contents.of(column.levels, mark)
        if contents.is_numeric:
            return column.holding(contents.convert(column.cells))
        if contents.is_measured and not contents.has_codes:
            word = contents.words[0]
            raise ValueError(
                f"{quote(word)} in {column.where(word)} is not a number, as the others are. Correct it, "
                f'pass missing=["{word}"] if it means no answer, or pass text=["{column.name}"].'
            )
        if contents.numbers and not (contents.words or contents.has_codes):
            coded.append(column)
    return column.holding(column.as_text()) if column.cells.dtype == object else column


def _narrowed(column: Column) -> Column:
    """Make 12.0 the 12 that a cleaner file would hold."""
    if column.cells.dtype == np.float64 and are_whole(column.cells.to_numpy()):
        return column.holding(column.cells.astype(np.int64))
    return column


def _as_index(column: Column, mark: Mark) -> "pd.Index[Any]":
    """Keep whole numbers as they are, and all else as typed."""
    require_labels(column)
    if column.is_text and column.place is not None and not is_surely_text(column):
        contents = Contents.of(column.levels, mark)
        if all(as_label(level).isdecimal() for level in column.levels) and not contents.has_codes:
            column = column.holding(contents.convert(column.cells))
    column = _narrowed(column)
    is_plain = column.cells.dtype.kind == "i" or (column.place is None and column.cells.dtype != object)
    labels = column.cells if is_plain else column.as_text()
    index = pd.Index(labels.array, name=column.name or None)
    if column.holding(labels).has_repeats():
        raise ValueError(
            f"{repetition(column, index)} Make them differ, or name the column and leave index= out."
        )
    return index


def require_labels(column: Column) -> None:
    """Refuse a row that has no label."""
    if column.has_gaps():
        raise ValueError(
            f"There is no label in {column.first(column.cells.isna())}. Give it one, or "
            "leave its row out with skip_rows=."
        )


def repetition(column: Column, labels: "pd.Index[Any]") -> str:
    """Name the first label that comes twice, and its two cells."""
    again = labels.duplicated()
    label = labels[int(again.argmax())]
    cells = f"{column.first(labels == label)} and {column.first(again)}"
    return f"More than one row is labelled {quote(label)}: in {cells}."


def repeated_name(first: Column, second: Column) -> str:
    """Name two columns that have one label."""
    return f"More than one column is labelled {quote(first.name)}: {first.heading} and {second.heading}."


def _require_distinct(columns: Collection[Column]) -> None:
    seen: dict[str, Column] = {}
    for column in columns:
        if (first := seen.setdefault(column.name, column)) is not column:
            raise ValueError(f"{repeated_name(first, column)} Rename one, or list the others in columns=.")
