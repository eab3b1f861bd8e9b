"""Finds tables that count each individual more than once, in which cells cannot be independent."""

import numpy as np

from inercia._errors import quote, warn

from ._counts import CountTable
from ._labelled import SIDES

_COINCIDENCE = 1e-3


def check_not_repeated(table: CountTable) -> None:
    """Refuse doubled ratings, and warn of what looks like several tables side by side or stacked."""
    if table.is_sparse:
        return
    cells, labels = table.cells.values, [str(label) for label in table.cells.columns[:2]]
    if (
        [label[-1:] for label in labels] == ["+", "-"]
        and labels[0][:-1] == labels[1][:-1]
        and np.ptp(cells[:, :2].sum(axis=1)) < 1e-9
    ):
        raise ValueError(
            f"The columns {quote(labels[0])} and {quote(labels[1])} are a doubled rating, so each fixes "
            'the other. The axes cannot be tested. For regions, use bootstrap(unit="rows").'
        )
    for side, across in zip(SIDES, SIDES[::-1], strict=True):
        lines = table.facing(side)
        if (split := _even_split(lines)) is not None:
            warn(
                f"The {across} before {quote(lines.cells.columns[split])} hold the same share of all the "
                f"{side}, as if everyone were counted twice. If so, these results are not valid: make the "
                "table with crosstab."
            )


def _even_split(table: CountTable) -> int | None:
    """Return a column before which all rows have the same share of their counts, beyond coincidence."""
    shares = table.masses["columns"].cumsum()[:-1]
    first = table.cells.values[0].cumsum()[:-1] / table.row_totals[0]
    for last in np.flatnonzero(np.abs(first - shares) < 1e-12):
        share, totals = shares[last], table.row_totals
        if 1 <= last < len(shares) - 1 and np.allclose(
            table.cells.values[:, : last + 1].sum(axis=1), share * totals, rtol=1e-12, atol=0
        ):
            # Each row but one hits its binomial mode.
            odds = np.maximum(2 * np.pi * totals[1:] * share * (1 - share), 1)
            if -np.log(odds).sum() / 2 < np.log(_COINCIDENCE):
                return int(last) + 1
    return None
