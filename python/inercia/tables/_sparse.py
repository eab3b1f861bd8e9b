"""A labelled table whose cells stay sparse."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.kernels._sparse import Sparse, compressed, is_sparse

from ._labelled import Labelled, as_labelled, require_unique_labels

_SMALL = 100_000  # Cells that may be dense at no cost worth a thought.


@dataclass
class SparseLabelled(Labelled):
    """Its ``values`` are a compressed SciPy array that stores no zero."""

    values: Sparse

    @property
    def is_small(self) -> bool:
        """Whether a dense copy is too small to matter."""
        return len(self.rows) * len(self.columns) <= _SMALL

    def take(self, rows: Integers, columns: Integers) -> Self:
        """Keep these positions."""
        values = compressed(self.values[rows][:, columns])
        return type(self)(values, self.rows[rows], self.columns[columns], self.named)

    def dense(self) -> Labelled:
        """Return the table with all its cells, if the work on those can fit in memory."""
        rows, columns = self.values.shape
        require_memory(
            32 * rows * columns,
            f"A result for every cell of this {rows:,} x {columns:,} sparse table",
            "Use the results for its points, or fit a part of the table.",
        )
        return Labelled(self.values.toarray(), self.rows, self.columns, self.named)

    def frame(self, values: Floats | None = None) -> pd.DataFrame:
        """Label a dense copy of the numbers, or other ``values`` of their shape."""
        return self.dense().frame() if values is None else super().frame(values)

    def blank(self, rows: Integers, columns: Integers) -> None:
        """Set the cells where these lines meet to zero."""
        cells = self.values.tocoo(copy=False)
        self.values.data[np.isin(cells.row, rows) & np.isin(cells.col, columns)] = 0
        self.values.eliminate_zeros()


def as_table(data: Any, *, copy: bool = True) -> Labelled:
    """Read a table. A SciPy sparse array stays sparse, and so does a large frame of sparse columns."""
    if isinstance(data, pd.DataFrame):
        if len(data.index) * len(data.columns) <= _SMALL or not all(
            _is_sparse_column(dtype) for dtype in data.dtypes
        ):
            return as_labelled(data, copy=copy)
        require_unique_labels(data)
        accessor: Any = data.sparse
        return SparseLabelled(_own_cells(accessor.to_coo()), data.index, data.columns, True)
    if not is_sparse(data):
        return as_labelled(data, copy=copy)
    values = _own_cells(data) if copy else compressed(data)
    return SparseLabelled(values, pd.RangeIndex(values.shape[0]), pd.RangeIndex(values.shape[1]), False)


def _is_sparse_column(dtype: object) -> bool:
    return isinstance(dtype, pd.SparseDtype) and not pd.isna(dtype.fill_value) and dtype.fill_value == 0


def _own_cells(matrix: Sparse) -> Sparse:
    values = compressed(matrix)
    # The kernels read narrow indices, and would otherwise convert them on every call.
    index = np.int32 if max(values.nnz, *values.shape) < 2**31 else np.int64
    arrays = values.data.copy(), values.indices.astype(index), values.indptr.astype(index)
    values = type(values)(arrays, values.shape)
    values.has_canonical_format = True
    if not values.data.all():
        values.eliminate_zeros()
    return values
