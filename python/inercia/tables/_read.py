"""Reads tables and data from files, as people save them."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import pandas as pd

from inercia._errors import check_choice, check_integer, warn

from .reading._counts import Empty, TableRules, from_long, from_wide, long_columns
from .reading._delimited import read_delimited
from .reading._layout import trim
from .reading._market import LabelSource, read_market
from .reading._numerals import MARKS
from .reading._sheet import Mark, Options, Sheet, tidy
from .reading._spellings import SPELLINGS, Spellings
from .reading._typed import read_parquet, read_statistical
from .reading._variables import DataRules, Missing, as_data
from .reading._workbook import read_workbook

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_READERS = {
    **dict.fromkeys(_WORKBOOKS, read_workbook),
    **dict.fromkeys((".sav", ".zsav", ".dta"), read_statistical),
    ".parquet": read_parquet,
}
_MARKET = (".mtx", ".mtx.gz")


def read_table(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    long: bool | Sequence[str] | None = None,
    index: str | None = None,
    columns: Iterable[str] | None = None,
    empty: Empty = "warn",
    missing: Missing = (),
    duplicates: Literal["refuse", "sum"] = "refuse",
    spellings: Spellings = "check",
    totals: Literal["auto", "keep"] = "auto",
    header_row: int | None = None,
    skip_rows: Iterable[int] = (),
    separator: str | None = None,
    decimal: Mark | None = None,
    encoding: str | None = None,
    row_labels: LabelSource = None,
    column_labels: LabelSource = None,
) -> pd.DataFrame:
    """Read a two-way table, with the labels of its rows in its first column.

    Labels stay text, as typed: ``007`` keeps its zeros, and ``NA`` is not missing. Titles, notes and totals
    are left out, with a warning. Where the file is ambiguous, the message names the cell and the option.

    Parameters
    ----------
    path : path
        A local file, in any format of `read_data`, or Matrix Market (``.mtx``), which stays sparse.
    long : bool or three names, optional
        The columns that hold a row's label, a column's label and their count. True takes the only three, as
        does the default if two of three are text. A pair that is absent counts 0.
    index, columns : optional
        In a wide table, the column of labels if it is not the first, and the only columns of numbers to read.
    empty : {"warn", "zero", "missing", "refuse"}
        For a cell that is blank, or holds a dash, ``NA`` or a value in ``missing``. The default reads it as
        missing, which a fit accepts only where a supplementary row meets a supplementary column.
    duplicates : {"refuse", "sum"}
        For a label, or in long form a pair of labels, that comes twice.
    row_labels, column_labels : list or path, optional
        For Matrix Market only: the labels, or a text file with one on each line.
    sheet, missing, spellings, totals, header_row, skip_rows, separator, decimal, encoding
        As in `read_data`.
    """
    check_choice("empty", empty, ("warn", "zero", "missing", "refuse"))
    check_choice("duplicates", duplicates, ("refuse", "sum"))
    _check_rules(spellings, totals)
    form = long if long is None or isinstance(long, bool) else _names(long)
    if isinstance(form, list) and not len(form) == len(set(form)) == 3:
        raise ValueError(
            f"long= needs three different names, for the rows, columns and counts, not {long!r}."
        )
    chosen = None if columns is None else _names(columns)
    if index is not None or chosen is not None:
        if form:
            raise ValueError("index= and columns= are for a wide table. Leave them out, or leave long= out.")
        form = False
    labels = form[:2] if isinstance(form, list) else _names(index or ())
    may_fold = not form and chosen is None and _is_unset(missing)
    options = _options(sheet, header_row, skip_rows, separator, decimal, encoding, labels, True, may_fold)
    if os.fspath(path).lower().endswith(_MARKET):
        with _naming(path) as file:
            return read_market(file, row_labels, column_labels, encoding)
    if row_labels is not None or column_labels is not None:
        raise ValueError(
            "row_labels= and column_labels= are for Matrix Market. Other files hold their labels."
        )
    rules = TableRules(empty, missing, duplicates, spellings, totals)

    def shape(found: Sheet) -> pd.DataFrame:
        lines = long_columns(found, form)
        return from_wide(found, index, chosen, rules) if lines is None else from_long(found, lines, rules)

    return _read(path, options, shape)


def read_data(
    path: str | os.PathLike[str],
    *,
    sheet: str | int | None = None,
    index: str | None = None,
    columns: Iterable[str] | None = None,
    text: Iterable[str] = (),
    missing: Missing = (),
    spellings: Spellings = "check",
    totals: Literal["auto", "keep"] = "auto",
    value_labels: bool = True,
    header_row: int | None = None,
    skip_rows: Iterable[int] = (),
    separator: str | None = None,
    decimal: Mark | None = None,
    encoding: str | None = None,
) -> pd.DataFrame:
    """Read a row for each individual and a column for each variable.

    Empty cells are missing. An answer such as ``None``, ``NA`` or ``007`` stays as typed, but among
    measurements ``NA`` is missing. Titles, notes and totals are left out, with a warning. Where the file is
    ambiguous, the message names the cell and the option.

    Parameters
    ----------
    path : path
        A local file: Excel (``.xlsx``, ``.xlsm``, ``.xlsb``, ``.xls``), OpenDocument (``.ods``), SPSS
        (``.sav``, ``.zsav``), Stata (``.dta``) or ``.parquet``. Any other is read as CSV or TSV.
    sheet : str or int, optional
        A name, or a position from 0. The default is the first that has a table.
    index : str, optional
        The column that labels the rows. By default a first column with no name does.
    columns : list of str, optional
        The only columns to read.
    text : list of str
        Columns to keep as text, though they look like numbers.
    missing : list, or a mapping from columns to lists
        Further values that mean no answer, such as ``["NA", 99]``.
    spellings : {"check", "merge", "keep"}
        For labels that differ only in case, accents, spaces or a final full stop, such as ``Yes`` and
        ``yes``. ``"merge"`` gives them their commonest spelling.
    totals : {"auto", "keep"}
    value_labels : bool
        False gives the codes of an SPSS or Stata file in place of their labels.
    header_row : int, optional
        The row of column labels. Rows count from 1, as a spreadsheet shows them.
    skip_rows : list of int
        Rows to leave out.
    separator : str, optional
        By default a comma, semicolon, tab or bar, whichever splits the first lines alike.
    decimal : {".", ","}, optional
        The decimal mark; the other parts thousands. By default the numbers must show it.
    encoding : str, optional
        Text files are UTF-8 by default, with or without a byte-order mark.
    """
    _check_rules(spellings, totals)
    texts, chosen = _names(text), None if columns is None else _names(columns)
    labels = texts if index is None else [*texts, *_names(index)]
    may_fold = chosen is None and _is_unset(missing)
    options = _options(
        sheet, header_row, skip_rows, separator, decimal, encoding, labels, False, may_fold, value_labels
    )
    if os.fspath(path).lower().endswith(_MARKET):
        raise ValueError(f"{os.fspath(path)} holds a two-way table, not individuals. Read it as a table.")
    rules = DataRules(index, chosen, texts, missing, spellings, totals)
    return _read(path, options, lambda found: as_data(found, rules))


def _names(names: Iterable[str]) -> list[str]:
    return [tidy(str(name)) for name in ([names] if isinstance(names, str) else names)]


def _is_unset(missing: Missing) -> bool:
    return isinstance(missing, list | tuple) and not missing


def _check_rules(spellings: str, totals: str) -> None:
    check_choice("spellings", spellings, SPELLINGS)
    check_choice("totals", totals, ("auto", "keep"))


def _options(
    sheet: str | int | None,
    header_row: int | None,
    skip_rows: Iterable[int],
    separator: str | None,
    decimal: Mark | None,
    encoding: str | None,
    text: list[str],
    is_table: bool,
    may_fold: bool,
    value_labels: bool = True,
) -> Options:
    if decimal is not None:
        check_choice("decimal", decimal, MARKS)
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\r\n'):
        raise ValueError(
            f"separator= must be one character, such as a semicolon or a tab, not {separator!r}."
        )
    try:
        "text".encode(encoding or "utf-8")
    except LookupError:
        raise ValueError(f'The encoding {encoding!r} is not known. Try encoding="cp1252".') from None
    if not isinstance(skip_rows, Iterable):
        raise ValueError(f"skip_rows= takes a list of row numbers, such as [1, 2], not {skip_rows!r}.")
    if not isinstance(sheet, str | None):
        sheet = check_integer("sheet, unless it is a name,", sheet, 0)
    header = None if header_row is None else check_integer("header_row", header_row)
    skipped = frozenset(check_integer("A row to skip", row) for row in skip_rows)
    return Options(
        sheet, header, skipped, separator, decimal, encoding, text, is_table, may_fold, value_labels
    )


@contextmanager
def _naming(path: str | os.PathLike[str]) -> Iterator[Path]:
    """Yield a local file, which no library can take for a URL, and put its name before any complaint."""
    file = Path(path).expanduser().absolute()
    if not file.is_file() and not file.is_fifo():
        raise FileNotFoundError(
            f"There is no file {os.fspath(path)}. Give the path of a file on this computer."
        )
    try:
        if file.is_file():
            yield file
            return
        # A pipe can be read only once, and the readers look at the first rows before the rest.
        with tempfile.TemporaryDirectory() as folder:
            with file.open("rb") as pipe, (copy := Path(folder, file.name)).open("wb") as stored:
                shutil.copyfileobj(pipe, stored)
            yield copy
    except ValueError as error:
        raise ValueError(f"{os.fspath(path)}: {str(error).strip()}") from None


def _read(
    path: str | os.PathLike[str], options: Options, shape: Callable[[Sheet], pd.DataFrame]
) -> pd.DataFrame:
    """Give ``shape`` the table of a file without what surrounds it, and then issue the notes."""
    with _naming(path) as file:
        suffix = file.suffix.lower()
        if options.sheet is not None and suffix not in _WORKBOOKS:
            raise ValueError("Only a workbook has sheets. Leave sheet= out.")
        sheet = _READERS.get(suffix, read_delimited)(file, options)
        try:
            trim(sheet, options)
            frame = shape(sheet)
        except ValueError as error:
            raise ValueError(f"{error} {sheet.choice}") from None
    for note in filter(None, [sheet.choice, *sheet.notes]):
        warn(f"{file.name}: {note}")
    return frame
