"""Writes a grid of cells as the programs of users do."""

import warnings

import pandas as pd

import inercia as ia


def save_text(folder, content, name="file.csv"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / name


def save_workbook(folder, sheets, suffix="xlsx", **where):
    path = folder / f"book.{suffix}"
    with pd.ExcelWriter(path, engine={"xlsx": "xlsxwriter", "ods": "odf"}[suffix]) as writer:
        for name, rows in sheets.items():
            pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object).to_excel(
                writer, sheet_name=name, header=False, index=False, **where
            )
    return path


def with_notes(read, *arguments, **options):
    """Return what was read, and the text of its warnings."""
    with warnings.catch_warnings(record=True, action="always", category=ia.InerciaWarning) as issued:
        return read(*arguments, **options), " ".join(str(warning.message) for warning in issued)
