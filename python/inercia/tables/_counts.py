"""Checks a table of counts, and separates its active part from what is set aside."""

from dataclasses import dataclass
from typing import Any, Literal, Self, TypeAlias

import numpy as np

from inercia import kernels
from inercia._errors import check_choice, listing
from inercia.kernels._arguments import Floats, Integers

from ._inputs import too_small
from ._labelled import SIDES, Labelled, Labels, Side, as_labelled, positions
from ._sparse import SparseLabelled, as_table
from ._totals import Totals, find_totals

Cells: TypeAlias = tuple[Integers, Integers]  # The row and the column of each.
_TWO_BY_TWO = "A table needs at least two rows and two columns"


SMALL_EXPECTED = 5  # Below this, a cell is too thin for the chi-square law.


class CountTable:
    """Non-negative cells with no empty row or column, their totals, and each line's share of the whole."""

    def __init__(self, cells: Labelled, row_totals: Floats, column_totals: Floats) -> None:
        self.cells, self.row_totals, self.column_totals = cells, row_totals, column_totals
        self.is_sparse = isinstance(cells, SparseLabelled)
        self.total = float(row_totals.sum())
        self.masses: dict[Side, Floats] = {
            "rows": row_totals / self.total,
            "columns": column_totals / self.total,
        }

    def facing(self, side: Side) -> Self:
        """Turn the table so that ``side`` is in its rows."""
        return (
            self
            if side == "rows"
            else type(self)(self.cells.transposed(), self.column_totals, self.row_totals)
        )

    def dense(self) -> Self:
        """Return the table with all its cells, if they can fit in memory."""
        return type(self)(self.cells.dense(), self.row_totals, self.column_totals) if self.is_sparse else self

    def counted(self) -> tuple[Cells, Floats]:
        """Return the cells that are not zero, and their counts."""
        if isinstance(self.cells, SparseLabelled):
            stored = self.cells.values.tocoo()
            return stored.coords, stored.data
        rows, columns = self.cells.values.nonzero()
        return (rows, columns), self.cells.values[rows, columns]

    def profiles(self) -> Floats:
        """Divide each row by its total."""
        return self.cells.dense().values / self.row_totals[:, None]

    def expected(self) -> Floats:
        """Return the counts that independence predicts."""
        return np.outer(self.masses["rows"], self.column_totals)

    def residuals(self) -> kernels.Residuals:
        """Return the standardized residuals, whose squares add up to the inertia."""
        return kernels.standardized_residuals(
            self.cells.dense().values, (self.row_totals, self.column_totals)
        )

    @property
    def holds_counts(self) -> bool:
        """Whether the table could be a sample of independent items."""
        values = np.asarray(self.cells.values.data) if self.is_sparse else self.cells.values
        return self.total <= kernels.MAX_TOTAL and np.array_equal(values, np.rint(values))

    @property
    def is_thin(self) -> bool:
        """Whether independence expects too few counts in some cell for the laws of large samples."""
        return bool(self.row_totals.min() * self.column_totals.min() / self.total < SMALL_EXPECTED)

    def require_whole(self, remedy: str = "") -> None:
        """Refuse a table that does not hold counts."""
        if self.total > kernels.MAX_TOTAL:
            raise ValueError(
                f"The counts add up to {self.total:.3g}, past the limit of 1e15. Check their unit."
            )
        if not self.holds_counts:
            (rows, columns), counts = self.counted()
            at = np.argmax(counts != np.rint(counts))
            raise ValueError(
                f"{self.cells.cell(rows[at], columns[at])} is {counts[at]}, but this needs whole "
                f"counts: percentages and measurements have no sample size. Use the raw counts{remedy}."
            )


@dataclass
class SplitTable:
    """A table as given, its active part, and the positions of its active and supplementary lines."""

    whole: Labelled
    active: CountTable
    active_lines: dict[Side, Integers]
    supplementary_lines: dict[Side, Integers]
    notes: list[str]

    def supplementary(self, side: Side) -> Labelled:
        """Return the supplementary lines of ``side`` as rows, over the active lines of the other side."""
        return self.whole.facing(side).take(self.supplementary_lines[side], self.active_lines[other(side)])

    def with_supplementary(self, side: Side) -> Labelled:
        """Return the active lines of ``side`` as rows, over the other side with its supplementary lines."""
        if not self.supplementary_lines[other(side)].size:
            return self.active.cells.facing(side)
        across = np.union1d(self.active_lines[other(side)], self.supplementary_lines[other(side)])
        return self.whole.facing(side).take(self.active_lines[side], across)


def other(side: Side) -> Side:
    """Name the other side."""
    return "columns" if side == "rows" else "rows"


def checked_margins(table: Labelled) -> tuple[Floats, Floats]:
    """Return the totals, or name a cell that cannot be a count."""
    try:
        return (kernels.sparse_margins if isinstance(table, SparseLabelled) else kernels.margins)(
            table.values
        )
    except kernels.BadCellError as error:
        row, column, value = error.args
        if np.isnan(value):
            problem = "is missing (NaN). Fill it in, with 0 if nothing was counted"
        elif 0 < value < np.inf:
            problem = f"is {value:g}, which is too large to add up. Divide the table by a constant"
        elif value < 0:
            problem = f"is {value:g}. Negative values in data cannot be counts or amounts. Correct it"
        else:
            problem = "is inf, but cells must be finite. Correct it"
        raise ValueError(f"{table.cell(row, column)} {problem}.") from None


def split_table(
    data: Any,
    supplementary_rows: Labels | None = None,
    supplementary_columns: Labels | None = None,
    totals: Literal["auto", "keep"] = "auto",
    *,
    sparse: bool = False,
) -> SplitTable:
    """Check a table, and set aside its totals, its supplementary lines and its empty lines.

    A ``sparse`` table is refused unless it is allowed.
    """
    check_choice("totals", totals, ("auto", "keep"))
    whole = as_table(data) if sparse else as_labelled(data)
    require_two_by_two(whole)
    extra: dict[Side, Integers] = {
        "rows": positions(supplementary_rows, whole.rows, "supplementary_rows"),
        "columns": positions(supplementary_columns, whole.columns, "supplementary_columns"),
    }
    if extra["rows"].size and extra["columns"].size:
        whole.blank(extra["rows"], extra["columns"])  # Never used, and often left blank.
    part = _ActivePart(whole)
    # Totals may cover the whole table, or only its active lines.
    found = part.drop_totals() if totals == "auto" else Totals([], [], [])
    notes = found.notes
    if part.drop(extra["rows"], extra["columns"]) and totals == "auto" and not (found.rows or found.columns):
        notes = part.drop_totals().notes
    notes += part.drop_empty()
    return SplitTable(whole, CountTable(part.cells, *part.margins), part.lines, extra, notes)


class _ActivePart:
    """What is left of a table as lines are set aside. Nothing is copied until one is."""

    def __init__(self, whole: Labelled) -> None:
        self.whole = self.cells = whole
        self.lines: dict[Side, Integers] = {
            "rows": np.arange(len(whole.rows)),
            "columns": np.arange(len(whole.columns)),
        }
        self.margins = checked_margins(whole)

    def drop(self, rows: Integers, columns: Integers) -> bool:
        """Set aside these positions of the whole table, and tell whether there were any."""
        if not (rows.size or columns.size):
            return False
        rows = self.lines["rows"][~np.isin(self.lines["rows"], rows)]
        columns = self.lines["columns"][~np.isin(self.lines["columns"], columns)]
        if min(rows.size, columns.size) < 2:
            raise ValueError(
                f"{_TWO_BY_TWO} besides its totals and its empty and supplementary lines; this one has "
                f"{rows.size} and {columns.size}."
            )
        self.lines = {"rows": rows, "columns": columns}
        self.cells = self.whole.take(rows, columns)
        self.margins = checked_margins(self.cells)
        return True

    def drop_empty(self) -> list[str]:
        rows, columns = self.margins
        if rows.item(rows.argmin()) and columns.item(columns.argmin()):
            return []
        empty = {side: self.lines[side][sums == 0] for side, sums in zip(SIDES, self.margins, strict=True)}
        self.drop(empty["rows"], empty["columns"])
        labels = {side: self.whole.labels(side)[lines] for side, lines in empty.items() if lines.size}
        return [f"Empty {side} were set aside: {listing(labels[side])}." for side in labels]

    def drop_totals(self) -> Totals:
        found = find_totals(self.cells, self.margins)
        if found.rows or found.columns:
            self.drop(self.lines["rows"][found.rows], self.lines["columns"][found.columns])
        return found


def require_two_by_two(table: Labelled) -> None:
    """Refuse a table that is too small: an array in scikit-learn's words, and a file or a frame in ours."""
    rows, columns = table.values.shape
    if rows < 2 or columns < 2:
        if table.named:
            raise ValueError(f"{_TWO_BY_TWO}; this one has {rows} and {columns}.")
        raise too_small(_TWO_BY_TWO, (rows, columns), (2, 2))
