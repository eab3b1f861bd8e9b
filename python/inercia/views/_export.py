"""Titled tables as a workbook, CSV files or JSON. Text stays text in each."""

import json
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from inercia.kernels._texts import numerals_by_row

from ._files import replacing

Tables = Mapping[str, pd.DataFrame]

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_LENGTH, _SHEET_NAME_LENGTH = 1_048_576, 16_384, 32_767, 31
_FILE_NAME_LENGTH = 60
# A signed number, such as the answer "-1", and a bare sign are harmless.
_FORMULA = re.compile(r"\s*(?:[=@]|[+-](?!(?:\d*\.?\d*|Infinity)\Z))")


def as_json(tables: Tables) -> str:
    """Write each table as its index, columns and data, with every digit."""
    text = partial(json.dumps, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    parts = []
    for title, table in tables.items():
        index, columns = text(_plain_values(table.index)), text(_plain_values(table.columns))
        data = ",".join(map("[{}]".format, _written_rows(table, text)))
        parts.append(f'{text(title)}:{{"index":{index},"columns":{columns},"data":[{data}]}}')
    return f"{{{','.join(parts)}}}"


def write_csv_files(tables: Tables, folder: str | os.PathLike[str]) -> None:
    """Write a file for each table. None replaces an earlier one until all are written."""
    folder = Path(folder).expanduser()
    folder.mkdir(exist_ok=True)
    stems = (re.sub(r"\W+", "_", title.lower()).strip("_") for title in tables)
    with ExitStack() as drafts:
        for stem, table in zip(_distinct(stems, _FILE_NAME_LENGTH), tables.values(), strict=True):
            draft = drafts.enter_context(replacing(folder / f"{stem}.csv"))
            # Excel needs the byte-order mark to show accents.
            with draft.open("w", encoding="utf-8-sig", newline="") as file:
                file.write(",".join(map(_csv_cell, _header(table))) + "\r\n")
                labels = [list(map(_csv_cell, level)) for level in _label_levels(table)]
                file.writelines(f"{line}\r\n" for line in _written_rows(table, _csv_cell, labels))


def check_workbook_name(path: str | os.PathLike[str]) -> None:
    """Refuse a name under which Excel would not open the workbook."""
    if Path(path).suffix.lower() != ".xlsx":
        raise ValueError(f"{path} is not the name of a workbook. End it with .xlsx.")


def write_workbook(tables: Tables, path: str | os.PathLike[str]) -> None:
    """Write a sheet for each table."""
    import xlsxwriter  # type: ignore[import-untyped]

    check_workbook_name(path)
    for title, table in tables.items():
        if len(table) >= _SHEET_ROWS or table.shape[1] + table.index.nlevels > _SHEET_COLUMNS:
            raise ValueError(
                f"The table {title!r} has {len(table):,} rows and {table.shape[1]:,} columns, and an Excel "
                f"sheet holds {_SHEET_ROWS:,} by {_SHEET_COLUMNS:,} with its labels. Export to CSV instead."
            )
    names = _distinct((re.sub(r"[][:*?/\\'\x00-\x1f]", " ", title) for title in tables), _SHEET_NAME_LENGTH)
    with (
        replacing(path) as draft,
        xlsxwriter.Workbook(draft, {"constant_memory": True, "tmpdir": draft.parent}) as workbook,
    ):
        bold = workbook.add_format({"bold": True})
        for name, table in zip(names, tables.values(), strict=True):
            sheet = workbook.add_worksheet(name)
            sheet.set_row(0, None, bold)
            sheet.freeze_panes(1, table.index.nlevels)
            sheet.set_column(0, table.shape[1] + table.index.nlevels - 1, 14)
            sheet.set_column(0, 0, 28)
            for row, line in enumerate(_lines(table)):
                for column, cell in enumerate(line):
                    if isinstance(cell, float):
                        sheet.write_number(row, column, cell)
                    else:
                        _write_cell(sheet, row, column, _flat(cell))


def _write_cell(sheet: Any, row: int, column: int, cell: object) -> None:
    if isinstance(cell, int) and abs(cell) >= 10**15:  # Excel would round a seed or an identifier.
        sheet.write_string(row, column, str(cell))
    elif not isinstance(cell, str):
        sheet.write(row, column, cell)
    elif len(cell) > _CELL_LENGTH:
        raise ValueError(
            f"The text {cell[:30]!r}... is longer than the {_CELL_LENGTH:,} characters of an Excel cell. "
            "Export to CSV instead."
        )
    elif cell.startswith("<r>"):  # XlsxWriter would take it for its own markup, unless it comes in pieces.
        sheet.write_rich_string(row, column, cell[0], cell[1], cell[2:])
    elif cell:
        sheet.write_string(row, column, cell)


def _distinct(names: Iterable[str], length: int) -> Iterator[str]:
    """Shorten names, and number those that would then clash on a system that ignores case."""
    taken = set()
    for name in names:
        stem = name.strip() or "table"
        candidate, number = stem[:length], 1
        while candidate.casefold() in taken:
            number += 1
            candidate = f"{stem[: length - len(str(number)) - 1]}_{number}"
        taken.add(candidate.casefold())
        yield candidate


def _csv_cell(cell: object) -> str:
    """Quote whatever is not a number."""
    if isinstance(cell, int | float):
        return repr(cell)
    text = "" if cell is None else str(_flat(cell)).replace('"', '""')
    return f'"\'{text}"' if _FORMULA.match(text) else f'"{text}"'


def _written_rows(
    table: pd.DataFrame, write: Callable[[Any], str], labels: Iterable[list[str]] = ()
) -> Iterable[str]:
    """Join the labels and the cells of each row by commas. Most large tables hold finite floats alone."""
    if set(table.dtypes) == {np.dtype(np.float64)} and np.isfinite(values := table.to_numpy()).all():
        parts = [*labels, numerals_by_row(values)]
    else:
        parts = [*labels, *(list(map(write, _plain_values(column))) for _, column in table.items())]
    return map(",".join, zip(*parts, strict=True)) if parts else [""] * len(table)


def _header(table: pd.DataFrame) -> list[object]:
    return [_flat(_plain(name)) for name in (*table.index.names, *table.columns.tolist())]


def _label_levels(table: pd.DataFrame) -> list[list[Any]]:
    return [_plain_values(table.index.get_level_values(level)) for level in range(table.index.nlevels)]


def _lines(table: pd.DataFrame) -> Iterator[Iterable[Any]]:
    """Yield the header and then each row, labels first."""
    yield _header(table)
    yield from zip(
        *_label_levels(table), *(_plain_values(column) for _, column in table.items()), strict=True
    )


def _flat(cell: object) -> object:
    return ", ".join(map(str, cell)) if isinstance(cell, list) else cell


def _plain_values(values: "pd.Index[Any] | pd.Series[Any]") -> list[Any]:
    if (
        isinstance(values.dtype, np.dtype)
        and values.dtype.kind in "biuf"
        and np.isfinite(values.values).all()
    ):
        return values.tolist()
    return [_plain(value) for value in values.tolist()]


def _plain(value: Any) -> object:
    """Turn a cell into None, a truth value, a finite number, text or a list of those."""
    if type(value) is str:
        return value
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, tuple | list):
        return [_plain(part) for part in value]
    if pd.isna(value):
        return None
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value if isinstance(value, str | int | float) else str(value)
