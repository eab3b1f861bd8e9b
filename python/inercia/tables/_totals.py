"""Finds the lines of totals that spreadsheets and ``pandas.crosstab`` add to a table."""

import re
from typing import NamedTuple

import numpy as np

from inercia._errors import quote
from inercia.kernels._arguments import Floats

from ._labelled import SIDES, Labelled, Side

_TOTAL = re.compile(r"\b((sub|eind)?tot(al|ale|ales|als|aux|aal)?|(ins)?gesamt(ergebnis)?)\b", re.IGNORECASE)
# These may also be ordinary answers, as in "None, Some, All".
_MAYBE_TOTAL = re.compile(r"\W*(all|overall|sum|suma|summe|somme|ensemble|margin|todos|n)\W*", re.IGNORECASE)
_ROUNDING = 0.03


class Totals(NamedTuple):
    """The position of the line of totals on each side, if any, and what to tell the user."""

    rows: list[int]
    columns: list[int]
    notes: list[str]


def find_totals(table: Labelled, margins: tuple[Floats, Floats]) -> Totals:
    """Look for a row and a column that hold the sums of the others.

    Such a line is taken for totals if its label says so, or if the other side has one too. Otherwise it may
    be a coincidence, so it is kept and named.
    """
    half = float(margins[0].sum()) / 2
    sums = _sum_line(table, "rows", margins[0], half), _sum_line(table, "columns", margins[1], half)
    # Proportional rows, as in [[1, 1, 2], [1, 1, 2], [2, 2, 4]], can give both by chance.
    both = None not in sums and not _is_proportional(table, margins)
    found = Totals([], [], [])
    for side, line, aside in zip(SIDES, sums, (found.rows, found.columns), strict=True):
        labels, noun = table.labels(side), side[:-1]
        if line is not None and (both or says_total(labels[line])):
            aside.append(line)
            found.notes.append(
                f"The {noun} {quote(labels[line])} holds the totals, and was set aside. "
                'If it is a category, pass totals="keep".'
            )
            continue
        if line is not None:
            doubt = f"The {noun} {quote(labels[line])} equals the sum of the other {side}"
        elif isinstance(last := labels[-1], str) and _TOTAL.search(last):
            doubt = f"The {noun} {quote(last)} is named like a total but is not the sum of the other {side}"
        else:
            continue
        found.notes.append(f'{doubt}. It was kept: remove it if it holds totals, or else pass totals="keep".')
    return found


def says_total(label: object) -> bool:
    """Whether a label may be that of a line of totals."""
    parts = label if isinstance(label, tuple) else (label,)
    return any(
        isinstance(part, str) and (_TOTAL.search(part) or _MAYBE_TOTAL.fullmatch(part)) for part in parts
    )


def _sum_line(table: Labelled, side: Side, totals: Floats, half: float) -> int | None:
    """Return the line that is the sum of the others: exactly, or within rounding if it is named so."""
    if not abs(totals.item(totals.argmax()) - half) < _ROUNDING * half:
        return None
    line = len(totals) - 1 - int(totals[::-1].argmax())
    named = says_total(table.labels(side)[line])
    if not named and np.count_nonzero(totals) < 3:
        return None
    lines = table.facing(side)
    candidate = lines.take(np.array([line]), np.arange(len(lines.columns))).dense().values
    error = np.abs(lines.values.sum(axis=0) - 2 * candidate).sum()
    return line if error <= (_ROUNDING if named else 1e-12) * half else None


def _is_proportional(table: Labelled, margins: tuple[Floats, Floats]) -> bool:
    rows, columns = margins
    if table.values.size < np.count_nonzero(rows) * np.count_nonzero(columns):
        return False  # A sparse table stores too few cells.
    return bool(np.allclose(table.dense().values, np.outer(rows / rows.sum(), columns), rtol=1e-12, atol=0))
