"""Turns a sheet into a two-way table, from its wide or its long form."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd

from inercia._errors import listing, quote
from inercia.tables._labelled import Labelled
from inercia.tables._totals import find_totals, says_total

from ._layout import require_names
from ._numerals import Contents, are_whole, as_numbers, is_number, is_word, settle_mark
from ._sheet import Column, Mark, Sheet, rows_empty_in
from ._spellings import Spellings, alike, doubt, settle_spellings
from ._summaries import inner_totals, summary_rows
from ._variables import Missing, blank_missing, repeated_name, repetition, require_labels

Empty: TypeAlias = Literal["warn", "zero", "missing", "refuse"]
Numbers: TypeAlias = np.typing.NDArray[Any]

_DENSE_CELLS, _DENSE_PER_LINE, _FEW_LABELS, _SAMPLE = 1_000_000, 10, 1000, 200


@dataclass(frozen=True)
class TableRules:
    """What to do where a table is ambiguous."""

    empty: Empty
    missing: Missing
    duplicates: Literal["refuse", "sum"]
    spellings: Spellings
    totals: Literal["auto", "keep"]


def long_columns(sheet: Sheet, long: bool | list[str] | None) -> list[Column] | None:
    """Return the columns of row labels, column labels and counts, or None if the table is wide."""
    if isinstance(long, list):
        return sheet.find(long, "long")
    columns = sheet.columns[sheet.has_index and len(sheet.columns) == 4 :]
    if long and len(columns) != 3:
        raise ValueError(
            f"A long table has three columns, and this has {len(columns)}: "
            f"{listing([column.name for column in columns])}. Name those of the rows, the columns and the "
            "counts in long=."
        )
    if long is False or len(columns) != 3 or not (long or columns[0].name):
        return None
    worded = list(map(_holds_labels, columns))
    if worded == [False, True, True] or worded == [True, False, True]:
        return sorted(columns, key=_holds_labels, reverse=True)
    return columns if long or worded[1:] == [True, False] else None


def from_long(sheet: Sheet, lines: list[Column], rules: TableRules) -> pd.DataFrame:
    """Put each count in its cell. A large table that is mostly zeros gets sparse columns."""
    from scipy.sparse import coo_array

    lines[2:] = blank_missing(sheet, lines[2:], rules.missing)
    mark = settle_mark(sheet, lines[2:], True)
    if rules.totals == "auto" and (summaries := summary_rows(sheet, mark)):
        lines = [column.holding(column.cells.drop(summaries)) for column in lines]
    (rows, row_labels), (columns, column_labels) = (_coded(one, rules.spellings) for one in lines[:2])
    (counts,) = _numbers(sheet, lines[2:], None, mark, rules.empty)
    shape = len(row_labels), len(column_labels)
    cells = coo_array((counts, (rows, columns)), shape).tocsc()
    if cells.nnz < len(counts) and rules.duplicates != "sum":
        pairs = pd.Index(rows * shape[1] + columns)
        again = pairs.duplicated().argmax()
        raise ValueError(
            f"{quote(row_labels[rows[again]])} and {quote(column_labels[columns[again]])} have more than one "
            f"count: in {lines[2].first(pairs == pairs[again])} and {lines[2].first(pairs.duplicated())}. "
            'Remove one, or pass duplicates="sum" to add them up.'
        )
    if shape[0] * shape[1] > max(_DENSE_CELLS, _DENSE_PER_LINE * len(counts)):
        return sparse_frame(cells, row_labels, column_labels)
    return _without_totals(pd.DataFrame(cells.toarray(), row_labels, column_labels), sheet, rules)


def sparse_frame(cells: Any, rows: "pd.Index[Any]", columns: "pd.Index[Any]") -> pd.DataFrame:
    """Label a SciPy sparse array without making it dense."""
    accessor: Any = pd.DataFrame.sparse
    frame: pd.DataFrame = accessor.from_spmatrix(cells, rows, columns)
    if frame.empty or frame.dtypes.iloc[0].fill_value == 0:
        return frame
    # Among floats, pandas 3.0 takes the cells that are not stored for missing.
    arrays: list[Any] = [column.array for _, column in frame.items()]
    zeroed = (pd.arrays.SparseArray(one.sp_values, one.sp_index, 0.0) for one in arrays)
    return pd.DataFrame(dict(enumerate(zeroed)), rows, copy=False).set_axis(columns, axis=1)


def from_wide(sheet: Sheet, index: str | None, chosen: list[str] | None, rules: TableRules) -> pd.DataFrame:
    """Take ``index`` or the first column for the labels of the rows, and the others for numbers."""
    first, *others = sheet.columns
    is_numbered = len(others) > 1 and sheet.has_index and not _holds_labels(first)
    if is_numbered and (index is not None or _holds_labels(others[0])):
        first, *others = others  # Without the numbers that pandas and R give to rows.
    if index is not None:
        everything, (first,) = [first, *others], sheet.find([index], "index")
        others = [column for column in everything if column is not first]
    sheet.columns = [first, *(others if chosen is None else sheet.find(chosen, "columns"))]
    if len(sheet.columns) < 2:
        raise ValueError("There is only one column. If its cells run together, pass separator=.")
    if rules.empty != "missing" and len(headings := rows_empty_in(sheet.columns[1:])):
        lone = sheet.columns[0].cells[headings].tolist()
        sheet.notes.append(f"Rows with a label and no numbers were left out: {listing(lone)}.")
        sheet.drop(headings)
    labels, *columns = sheet.columns
    columns = blank_missing(sheet, columns, rules.missing)
    mark = settle_mark(sheet, columns, True)
    labels, columns = _name_totals(sheet, labels, columns, mark)
    require_names(columns)
    rows = _row_labels(labels, sheet, rules)
    names = _column_labels(columns, sheet, rules)
    numbers = _numbers(sheet, columns, rows, mark, rules.empty)
    if sheet.folded:
        order = sheet.folded.sorting(listed := names.tolist() + sheet.folded.names)
        cells, (shown, hidden) = (
            np.empty((len(order), len(rows)), numbers[0].dtype),
            np.split(order.argsort(), [len(names)]),
        )
        cells[shown], cells[hidden] = numbers[:-1], numbers[-1]
        table = pd.DataFrame(cells.T, rows, pd.Index(listed)[order], copy=False)
    elif len(rows) < _FEW_LABELS:
        table = pd.DataFrame(np.array(numbers).T, rows, names, copy=False)
    else:
        table = pd.DataFrame(dict(enumerate(numbers)), rows, copy=False).set_axis(names, axis=1)
    if rules.duplicates == "sum" or rules.spellings == "merge":
        table = _added_up(_added_up(table).T).T
    return _without_totals(table, sheet, rules)


def _holds_labels(column: Column) -> bool:
    """Whether most of the first cells are words, which a few slips among counts would not make them."""
    if not column.is_text:
        return isinstance(column.cells.dtype, pd.CategoricalDtype)
    cells = [cell for cell in column.cells.array[:_SAMPLE].tolist() if not pd.isna(cell)]
    return 2 * sum(map(is_number, cells)) < len(cells) and any(map(is_word, cells))


def _coded(column: Column, spellings: Spellings) -> tuple[Numbers, "pd.Index[str]"]:
    """Give labels their places: in the order of a file's codes, or else as they first appear."""
    require_labels(column)
    if column.cells.dtype == object:
        column = column.holding(column.as_text())
    cells = settle_spellings(column, spellings).cells
    codes, levels = cells.factorize(sort=isinstance(cells.dtype, pd.CategoricalDtype))
    return codes, pd.Index(column.holding(pd.Series(levels)).as_text().array, name=column.name or None)


def _name_totals(
    sheet: Sheet, labels: Column, columns: list[Column], mark: Mark
) -> tuple[Column, list[Column]]:
    """Call a last row or column "Total" if it has no label and holds the sums of the others."""
    no_row_label, no_name = pd.isna(labels.cells.array[-1]), not columns[-1].name
    if no_row_label or no_name:
        hidden = list(sheet.folded.at(sheet.rows)) if sheet.folded else []
        cells = np.nan_to_num([*hidden, *(as_numbers(one, mark) for one in columns)], posinf=0, neginf=0).T
        inner = cells[: len(cells) - no_row_label, : cells.shape[1] - no_name]
        if no_row_label and np.allclose(inner.sum(axis=0), cells[-1, : inner.shape[1]]):
            labels = labels.holding(labels.as_text().fillna({labels.cells.index[-1]: "Total"}))
        if no_name and np.allclose(inner.sum(axis=1), cells[: len(inner), -1]):
            columns = [*columns[:-1], Column("Total", columns[-1].cells, columns[-1].place)]
    return labels, columns


def _row_labels(column: Column, sheet: Sheet, rules: TableRules) -> "pd.Index[str]":
    require_labels(column)
    labels = column.holding(column.as_text())
    if rules.duplicates != "sum" and labels.has_repeats():
        raise ValueError(
            f'{repetition(labels, pd.Index(labels.cells))} Rename one, pass duplicates="sum" to add them up, '
            "or, if each line is a row, a column and a count, name those three columns in long=."
        )
    if rules.spellings == "merge":
        labels = settle_spellings(labels, "merge")
    elif rules.spellings == "check" and len(labels.cells) <= _FEW_LABELS:
        for first, second, *_ in alike(labels.levels)[:1]:
            sheet.notes.append(doubt(first, labels.where(first), second, labels.where(second)))
    return pd.Index(labels.cells.array, name=column.name or None)


def _column_labels(columns: list[Column], sheet: Sheet, rules: TableRules) -> "pd.Index[str]":
    first_with: dict[str, Column] = {}
    for column in columns:
        if (first := first_with.setdefault(column.name, column)) is not column and rules.duplicates != "sum":
            raise ValueError(
                f'{repeated_name(first, column)} Rename one, or pass duplicates="sum" to add them up.'
            )
    groups = [] if rules.spellings == "keep" else alike(first_with)
    if groups and rules.spellings == "check":
        one, other, *_ = groups[0]
        sheet.notes.append(doubt(one, first_with[one].heading, other, first_with[other].heading))
    merged = {name: group[0] for group in groups for name in group} if rules.spellings == "merge" else {}
    return pd.Index([merged.get(column.name, column.name) for column in columns])


def _added_up(table: pd.DataFrame) -> pd.DataFrame:
    return table.groupby(level=0, sort=False).sum(skipna=False)


def _numbers(
    sheet: Sheet, columns: list[Column], rows: "pd.Index[str] | None", mark: Mark, empty: Empty
) -> list[Numbers]:
    """Return each column, then any that are folded: as integers if every cell is one, or else as floats."""

    def name(column: Column, where: Any) -> str:
        place = int(np.asarray(where).argmax())
        return column.at(column.cells.index[place], None if rows is None else rows[place])

    numbers = []
    for column in columns:
        cells = column.cells
        if cells.dtype.kind not in "biuf":
            cells = cells if column.is_text else column.as_text()
            contents = Contents.of(column.holding(cells).levels, mark)
            for word in contents.words[:1]:
                remedy = "If it means that nothing was counted, list it in missing="
                if word.endswith("%"):
                    remedy = "Use the counts behind the percentages, or remove the signs"
                elif rows is not None and _holds_labels(column):
                    remedy = (
                        "Pass index= if that column labels the rows, list the others in columns= to leave it "
                        "out, or name a row, a column and a count in long="
                    )
                elif not is_word(word):
                    remedy = "If it is right, the file mixes decimal marks: see decimal="
                raise ValueError(f"{quote(word)} in {name(column, cells == word)} is not a number. {remedy}.")
            cells = contents.convert(cells)
        numbers.append(
            cells.to_numpy() if cells.dtype == np.int64 else cells.to_numpy(np.float64, na_value=np.nan)
        )
    numbers += [sheet.folded.at(sheet.rows)] if sheet.folded else []
    gaps = [
        place for place, values in enumerate(numbers) if values.dtype.kind == "f" and np.isnan(values).any()
    ]
    if gaps and empty == "zero":
        numbers = [np.where(np.isnan(values), 0, values) for values in numbers]
    elif gaps and empty != "missing":
        count = sum(np.isnan(numbers[place]).sum() for place in gaps)
        others = f", nor in {count - 1:,} more" if count > 1 else ""
        message = (
            f"There is no number in {name(columns[gaps[0]], np.isnan(numbers[gaps[0]]))}{others}. Pass "
            'empty="zero" if nothing was counted there, or empty="missing" if the value is unknown.'
        )
        if empty == "refuse":
            raise ValueError(message)
        sheet.notes.append(message)
    kind = np.int64 if all(map(are_whole, numbers)) else np.float64
    return [values.astype(kind, copy=False) for values in numbers]


def _without_totals(table: pd.DataFrame, sheet: Sheet, rules: TableRules) -> pd.DataFrame:
    """Leave out the sums that a label announces. A fit looks for those that are less plain."""
    sides = [side if len(side) <= _FEW_LABELS else side[[0, -1]] for side in (table.index, table.columns)]
    if rules.totals == "keep" or not any(says_total(label) for side in sides for label in side.tolist()):
        return table
    values = np.abs(np.nan_to_num(table.to_numpy(np.float64), posinf=0, neginf=0))
    found = find_totals(
        Labelled(values, table.index, table.columns, True), (values.sum(axis=1), values.sum(axis=0))
    )
    rows, columns = (
        side[sorted({*last, *(inner_totals(lines, side.tolist()) if len(side) <= _FEW_LABELS else ())})]
        for side, lines, last in ((table.index, values, found.rows), (table.columns, values.T, found.columns))
    )
    for noun, labels in (("row", rows), ("column", columns)):
        sheet.notes += [
            f"The {noun} {quote(label)} holds the totals, and was left out. If it is a category, pass "
            'totals="keep".'
            for label in labels
        ]
    return table.drop(index=rows, columns=columns)
