"""Reads tables from files."""

import os
from pathlib import Path

import pandas as pd

from ._labelled import as_labelled


def read_table(path: str | os.PathLike[str], *, encoding: str = "utf-8-sig") -> pd.DataFrame:
    """Read a table of counts from a comma-separated file.

    The first line holds the column labels, and the first column the row labels. Labels stay text, as typed:
    ``007`` keeps its zeros, and ``NA`` is not missing. An empty cell is read as missing, which a fit accepts
    only where a supplementary row meets a supplementary column.

    Parameters
    ----------
    path : path
    encoding : str
        The default reads UTF-8, with or without a byte-order mark.
    """
    try:
        with Path(path).open(encoding=encoding, newline="") as file:
            text = pd.read_csv(file, header=None, dtype=str, na_filter=False, skipinitialspace=True)
        return _as_table(text.apply(lambda column: column.str.strip()))
    except UnicodeError:
        raise ValueError(
            f'{path} is not {encoding} text. Give its encoding, such as "cp1252" or "utf-16".'
        ) from None
    except pd.errors.ParserError as error:
        raise ValueError(
            f"{path}: {str(error).split('error: ')[-1].strip()}. Every line needs as many cells as the "
            "first, "
            "which starts with a corner cell above the row labels."
        ) from None
    except ValueError as error:
        raise ValueError(f"{path}: {str(error).strip()}") from None


def _as_table(text: pd.DataFrame) -> pd.DataFrame:
    if text.shape[1] < 2:
        raise ValueError("There is only one column. Save the file with commas between its cells.")
    text = text[(text != "").any(axis="columns")]
    if len(text) < 2:
        raise ValueError("There are no rows under the line of column labels.")
    cells = text.iloc[1:, 1:]
    cells.index = pd.Index(text.iloc[1:, 0].to_list(), name=text.iloc[0, 0] or None)
    cells.columns = pd.Index(text.iloc[0, 1:].to_list())
    table = as_labelled(cells.mask(cells == "")).frame()
    whole = ((table % 1 == 0) & (table.abs() < 2**53)).all(axis=None)
    return table.astype("int64") if whole else table
