"""Data that a fit keeps for later: a copy if they are small, and else the user's own, checked at each use."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers

from ._numeric import NumericTable

MOST_COPIED = 1 << 20  # Cells.
_SAMPLED_ROWS = 128
_Data = TypeVar("_Data")


@dataclass(eq=False)
class Kept(Generic[_Data]):
    """``unchanged`` tells whether shared data are still those of the fit. It is None for a copy."""

    data: _Data | None
    unchanged: Callable[[], bool] | None = None

    def read(self) -> _Data:
        """Return the data, or refuse if the user has since changed them."""
        data = self._intact()
        if data is None:
            raise ValueError(
                "The data have changed since the fit, which did not copy them because they are large. "
                "Fit again, or fit on a copy."
            )
        return data

    def _intact(self) -> _Data | None:
        return self.data if self.unchanged is None or self.unchanged() else None

    def __getstate__(self) -> dict[str, Any]:
        # A pickle holds its own copy.
        return {"data": self._intact(), "unchanged": None}


def keep_table(
    table: NumericTable,
    moments: kernels.Moments,
    weights: Floats | None = None,
    groups: Integers | None = None,
) -> Kept[NumericTable]:
    """Keep a table whose ``table.moments(weights, groups)`` are known, so that no pass over it is needed."""
    if table.shape[0] * table.shape[1] <= MOST_COPIED:
        return Kept(table.copy())

    def sample() -> Floats:
        return table.take(slice(None, None, table.shape[0] // _SAMPLED_ROWS + 1)).to_numpy()

    # The moments show any change of value, and the sample a change of order, which exact sums would not.
    before = [sample(), *(part.copy() for part in moments)]

    def unchanged() -> bool:
        now = [sample(), *kernels.moments(table.arrays, weights, groups)]
        return all(np.array_equal(*pair, equal_nan=True) for pair in zip(before, now, strict=True))

    return Kept(table, unchanged)


def measure_and_keep(
    table: NumericTable, weights: Floats | None, groups: Integers | None
) -> tuple[kernels.Moments, Kept[NumericTable]]:
    """Return a table's moments, and keep it so that even the exchange of two rows is noticed."""
    # Products with the number of each row depend on the order, and come in the same pass.
    numbers = NumericTable((np.arange(table.shape[0]),), table.rows, pd.RangeIndex(1), table.named)
    measured = table if table.shape[0] * table.shape[1] <= MOST_COPIED else table.beside(numbers)
    found, size = measured.moments(weights, groups), table.shape[1]
    kept = keep_table(measured, found, weights, groups)
    own = kernels.Moments(found.totals, found.means[:, :size], found.matrices[:, :size, :size])
    return own, kept if measured is table else replace(kept, data=table)
