"""Excel and OpenDocument workbooks."""

import datetime
import re
import warnings
import zipfile
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from inercia._errors import listing, quote

from ._folding import as_sheet
from ._layout import find_header
from ._libraries import parsing
from ._sheet import BLANKS, Options, Sheet, as_label, tidy

_NUMBERS = {int, float}
_parsing = partial(
    parsing, "a workbook", "Save it again, with no password and no stray cell far from the table."
)


def read_workbook(path: Path, options: Options) -> Sheet:
    """Read the cells under the row of labels. Numbers stay numbers, so only text can be ambiguous."""
    import python_calamine as calamine

    has_merges = path.suffix.lower() != ".ods"  # Calamine does not report them there.
    with _parsing():
        workbook = calamine.CalamineWorkbook.from_path(path)
    with workbook:
        found, choice = _choose(workbook, options.sheet, has_merges)
    with _parsing():
        grid = found.to_python(skip_empty_area=False)
        if path.suffix.lower() in (".xlsx", ".xlsm"):
            _restore_zeros(grid, path, found.name)
    for (top, left), (bottom, _) in found.merged_cell_ranges if has_merges else ():
        # A value merged over several rows belongs to each, but a table must not count a number twice.
        for row in grid[top + 1 : bottom + 1]:
            if left < len(row) and (isinstance(grid[top][left], str) or not options.is_table):
                row[left] = grid[top][left]
    header = find_header(grid, _label, options)
    columns = dict(enumerate(map(_cells, zip(*grid[header.row :], strict=True))))
    frame = pd.DataFrame(columns, pd.RangeIndex(header.row + 1, len(grid) + 1), copy=False)
    sheet = as_sheet(frame, header.names, options)
    return replace(sheet, notes=header.notes, mark=options.decimal, choice=choice)


def _choose(workbook: Any, wanted: str | int | None, has_merges: bool) -> tuple[Any, str]:
    """Return the sheet asked for, or else the first that is visible and has a table, with a note on that."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    def load(name: str) -> Any:
        with _parsing():
            return workbook.get_sheet_by_name(name, load_merged_cells=has_merges)

    names = workbook.sheet_names
    if wanted is not None:
        if wanted not in (names if isinstance(wanted, str) else range(len(names))):
            raise ValueError(f"It has no sheet {quote(wanted)}. Give sheet= one of {listing(names, 30)}.")
        return load(wanted if isinstance(wanted, str) else names[wanted]), ""
    visible = [
        about.name
        for about in workbook.sheets_metadata
        if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet
    ]
    if not visible:
        raise ValueError("It has no visible sheet. Name one with sheet=.")
    # A sheet of one column is more likely a cover than the data.
    sheet = next((one for one in map(load, visible) if min(one.height, one.width) > 1), None) or load(
        visible[0]
    )
    others = [name for name in visible if name != sheet.name]
    note = f"The sheet {quote(sheet.name)} was read, and not {listing(others)}. To choose, pass sheet=."
    return sheet, note if others else ""


def _restore_zeros(grid: list[list[Any]], path: Path, name: str) -> None:
    """Write 7 as 007 where its format does. Calamine gives no formats, and the library that does is slow."""
    with zipfile.ZipFile(path) as archive:
        styles = [archive.read(part) for part in archive.namelist() if part.endswith("styles.xml")]
    if not any(re.search(rb'formatCode="00+"', style) for style in styles):
        return
    import openpyxl  # type: ignore[import-untyped]

    with warnings.catch_warnings(action="ignore"), closing(openpyxl.load_workbook(path, True)) as workbook:
        sheet: Any = workbook[name]
        sheet.reset_dimensions()  # Some programs state them wrongly.
        for row, cells in zip(grid, sheet.iter_rows(), strict=False):
            for place, (value, cell) in enumerate(zip(row, cells, strict=False)):
                if type(value) in _NUMBERS and re.fullmatch("00+", cell.number_format or ""):
                    padded = as_label(value).zfill(len(cell.number_format))
                    row[place] = padded if padded.startswith("0") and padded.isdecimal() else value


def _label(cell: object) -> str:
    return "" if (plain := _plain(cell)) is None else as_label(plain)


def _cells(cells: tuple[Any, ...]) -> Any:
    """Apply `_plain` to a column, and to each text only once."""
    if (kinds := set(map(type, cells))) <= _NUMBERS:
        return np.array(cells, np.float64)
    # True would share its place in a dictionary with 1.
    plain = _plain if bool in kinds else {cell: _plain(cell) for cell in set(cells)}.get
    return pd.Series(list(map(plain, cells)), dtype=object).infer_objects().array


def _plain(cell: object) -> float | str | None:
    """Give a cell the value that it would have in a CSV export."""
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        return float(cell)
    text = cell.isoformat(" ") if isinstance(cell, datetime.datetime) else tidy(str(cell))
    return None if text in BLANKS else text
