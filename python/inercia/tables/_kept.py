"""Data that a fit keeps for later: a copy if they are small, and else the user's own, checked at each use."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

import numpy as np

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
        return Kept(replace(table, arrays=tuple(part.copy("K") for part in table.arrays)))

    def sample() -> Floats:
        return table.take(slice(None, None, table.shape[0] // _SAMPLED_ROWS + 1)).to_numpy()

    # The moments show any change of value, and the sample a change of order, which exact sums would not.
    before = [sample(), *(part.copy() for part in moments)]

    def unchanged() -> bool:
        now = [sample(), *kernels.moments(table.arrays, weights, groups)]
        return all(np.array_equal(*pair, equal_nan=True) for pair in zip(before, now, strict=True))

    return Kept(table, unchanged)
