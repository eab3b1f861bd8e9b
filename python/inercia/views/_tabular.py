"""The notebook display and the exports that every result has."""

import html
import os
from typing import Any, overload

import pandas as pd

from . import _export
from ._files import replacing

_MOST_ROWS, _MOST_COLUMNS, _OPEN_TABLES = 30, 20, 2


class Tabular:
    """A result made of titled tables. An estimator lists this class before scikit-learn's."""

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the results by title, in reading order."""
        raise NotImplementedError

    def to_excel(self, path: str | os.PathLike[str]) -> None:
        """Write an ``.xlsx`` workbook at ``path``, with a sheet for each table, and one for any notes."""
        _export.write_workbook(self._tables_and_notes(), path)

    def to_csv(self, folder: str | os.PathLike[str]) -> None:
        """Write a file for each table into ``folder``, which is made if need be.

        Text that a spreadsheet would run as a formula is written after an apostrophe.
        """
        _export.write_csv_files(self._tables_and_notes(), folder)

    @overload
    def to_json(self, path: None = None) -> str: ...
    @overload
    def to_json(self, path: str | os.PathLike[str]) -> None: ...
    def to_json(self, path: str | os.PathLike[str] | None = None) -> str | None:
        """Write each table's ``index``, ``columns`` and ``data`` under its title to ``path``, or return it.

        It is strict JSON: a missing value is ``null``, an infinite one ``"Infinity"`` or ``"-Infinity"``.
        """
        text = _export.as_json(self._tables_and_notes())
        if path is None:
            return text
        with replacing(path) as draft:
            draft.write_text(text, encoding="utf-8")
        return None

    def _notes_issued(self) -> list[str]:
        return list(getattr(self, "notes_", getattr(self, "notes", ())))

    def _tables_and_notes(self) -> dict[str, pd.DataFrame]:
        tables, notes = self.tables(), self._notes_issued()
        return tables | {"Notes": pd.DataFrame({"note": notes})} if notes else tables

    def _repr_html_(self) -> str:
        if not _has_results(self):
            return f"<pre>{html.escape(repr(self))}</pre>"
        parts = [f"<p><strong>{type(self).__name__}</strong></p>"]
        if notes := self._notes_issued():
            parts += ["<ul>", *(f"<li>{html.escape(note)}</li>" for note in notes), "</ul>"]
        for place, (title, table) in enumerate(self.tables().items()):
            parts.append(
                f"<details{' open' if place < _OPEN_TABLES else ''}>"
                f"<summary>{html.escape(title)}</summary>{_as_html(table)}</details>"
            )
        # The classes keep a notebook's MathJax away from labels such as "$10 to $20".
        return '<div class="tex2jax_ignore mathjax_ignore">{}</div>'.format("\n".join(parts))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        # Notebooks ask for this first, and scikit-learn's would show only the parameters.
        return {"text/plain": repr(self), "text/html": self._repr_html_()}


def figures(result: object, *names: str) -> pd.DataFrame:
    """List some attributes of a result in one column, each with its own type."""
    values = {name: getattr(result, name) for name in names}
    if values.get("seed") is not None:
        values["seed"] = str(values["seed"])  # A spreadsheet would round a long one.
    return pd.Series(values, dtype=object).to_frame("value")


def _has_results(result: object) -> bool:
    if not hasattr(result, "get_params"):
        return True
    from sklearn.exceptions import NotFittedError
    from sklearn.utils.validation import check_is_fitted

    try:
        check_is_fitted(result)
    except NotFittedError:
        return False
    return True


def _as_html(table: pd.DataFrame) -> str:
    return table.to_html(
        max_rows=_MOST_ROWS,
        max_cols=_MOST_COLUMNS,
        show_dimensions=len(table) > _MOST_ROWS or table.shape[1] > _MOST_COLUMNS,
        float_format=lambda value: f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}",
        na_rep="",
        border=0,
    )
