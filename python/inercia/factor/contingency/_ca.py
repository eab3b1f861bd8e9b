"""Correspondence analysis of a two-way table."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags

from inercia._errors import check_integer
from inercia.factor._base import axes_wanted
from inercia.factor._cloud import Cloud
from inercia.tables._counts import SplitTable, split_table
from inercia.tables._labelled import NO_LINES, SIDES, Labels, Side, positions
from inercia.tables._matching import empty_lines_note
from inercia.views._text import axis_names

from ._clusters import CaClusters
from ._crosstab import Crosstab
from ._crosstab_resampling import TableSample
from ._diagnostics import leave_out, suspicions
from ._geometry import Geometry
from ._inference import CaInference
from ._method import cells_of
from ._plots import TablePlots
from ._solution import Solution
from ._subset import SubsetGeometry


class CA(CaInference, CaClusters, TablePlots):
    """Correspondence analysis: a map of how the rows and columns of a table depart from independence.

    Parameters
    ----------
    n_components : int or None
        The most axes to keep; None keeps all.
    supplementary_rows, supplementary_columns : list of labels, optional
        Lines to place on the map without letting them shape it. An array's labels are its positions.
    totals : {"auto", "keep"}
        Whether to look for a row and a column of totals and set them aside.
    subset_rows, subset_columns : list of labels, optional
        Analyse these lines only, with the masses and the centre of the whole table.

    Attributes
    ----------
    eigenvalues_ : array
        The inertia of each axis: at most ``n_components``, and never past the rank.
    total_inertia_ : float
        Chi-square over the grand total, or the subset's part of it.
    rows_, columns_, supplementary_rows_, supplementary_columns_ : Cloud
    notes_ : list of str
        What was set aside, and anything suspicious. Each is also issued as a warning.

    Examples
    --------
    >>> table = pd.DataFrame({"yes": [30, 10], "no": [10, 30]}, index=["north", "south"])
    >>> ca = CA().fit(table)
    >>> ca.eigenvalues_.round(12).tolist()
    [0.25]
    >>> ca.rows_.coordinates["Dim1"].round(12).to_dict()
    {'north': 0.5, 'south': -0.5}
    """

    def __init__(
        self,
        n_components: int | None = 5,
        supplementary_rows: Labels | None = None,
        supplementary_columns: Labels | None = None,
        totals: Literal["auto", "keep"] = "auto",
        *,
        subset_rows: Labels | None = None,
        subset_columns: Labels | None = None,
    ) -> None:
        self.n_components = n_components
        self.supplementary_rows = supplementary_rows
        self.supplementary_columns = supplementary_columns
        self.totals = totals
        self.subset_rows = subset_rows
        self.subset_columns = subset_columns

    def fit(self, X: Any, y: Any = None) -> Self:
        """Analyse ``X``: a `crosstab`, or a frame, array or SciPy sparse matrix with no negative cell."""
        count = axes_wanted(self.n_components)
        totals: Literal["auto", "keep"] = "keep" if isinstance(X, Crosstab) else self.totals
        split = split_table(
            cells_of(X), self.supplementary_rows, self.supplementary_columns, totals, sparse=True
        )
        solution = Solution.under(self._geometry(split), count)
        people = TableSample.of(X, split.active)
        extra, notes = {}, list(split.notes)
        for side, places in split.supplementary_lines.items():
            if places.size:
                lines = split.supplementary(side)
                extra[side] = lines, lines.values.sum(axis=1)
                notes += empty_lines_note(*extra[side], side)
        solution.publish(self, notes + suspicions(solution))
        self._split, self._solution, self._people = split, solution, people
        for side, given in extra.items():
            setattr(self, f"supplementary_{side}_", solution.project(side, *given))
        self._record_columns(split.whole)
        return self

    def project_rows(self, X: Any) -> Cloud:
        """Place new rows on the axes. Columns are matched by label if both tables have labels."""
        return self._project(X, "rows")

    def project_columns(self, X: Any) -> Cloud:
        """Place new columns on the axes. Rows are matched by label if both tables have labels."""
        return self._project(X, "columns")

    @property
    def table_(self) -> pd.DataFrame:
        """The active table, without what was set aside."""
        return self._fitted.table.cells.frame()

    @property
    def row_profiles_(self) -> pd.DataFrame:
        """Each row over its total."""
        return self._fitted.table.cells.frame(self._fitted.table.profiles())

    @property
    def column_profiles_(self) -> pd.DataFrame:
        """Each column over its total."""
        return self._fitted.table.cells.frame(self._fitted.table.facing("columns").profiles().T)

    @property
    def cell_inertias_(self) -> pd.DataFrame:
        """Each cell's part of the total inertia."""
        geometry = self._fitted.geometry
        rows, columns = (geometry.labels(side).view() for side in SIDES)
        return pd.DataFrame(geometry.residuals().values ** 2, rows, columns)

    @property
    def liaison_rates_(self) -> pd.DataFrame:
        """Observed over expected, less 1: a rate of 0.3 is 30% more than independence predicts."""
        table = self._fitted.table.dense()
        return table.cells.frame(table.cells.values / table.expected() - 1)

    def reconstruct(self, n_axes: int | None = None) -> pd.DataFrame:
        """Rebuild the table from ``n_axes`` axes, by default those kept. 0 is independence."""
        count = self._fitted.size if n_axes is None else check_integer("n_axes", n_axes, minimum=0)
        return self._fitted.table.cells.dense().frame(self._fitted.with_axes(count).rebuilt(count))

    def optimal_scale(
        self, low: float | None = None, high: float | None = None, *, of: Side = "columns"
    ) -> "pd.Series[float]":
        """Score the columns so that the mean scores of the rows differ as much as they can.

        The scores have a weighted mean of 0 and a variance of 1, unless ``low`` and ``high`` give a range.
        Swap the two to reverse the scale. The rows' means are ``ca.row_profiles_ @ scores``.
        """
        self._require_axes("take a scale from")
        scores: pd.Series[float] = self._cloud(of).standard_coordinates["Dim1"].rename("score")
        if low is None and high is None:
            return scores
        if low is None or high is None or low == high or not np.isfinite([low, high]).all():
            raise ValueError(
                f"Give two different, finite ends for the scale, or neither; got {low} and {high}."
            )
        return low + (scores - scores.min()) / (scores.max() - scores.min()) * (high - low)

    def leave_out(self, rows: Labels | None = None, columns: Labels | None = None) -> pd.DataFrame:
        """Refit without some ``rows`` and ``columns``, given by label.

        Returns each axis's new eigenvalue, and its angle to the old axis in degrees.
        """
        cells = self._fitted.table.cells
        dropped = positions(rows, cells.rows, "rows"), positions(columns, cells.columns, "columns")
        eigenvalues, angles = leave_out(self._fitted, *dropped)
        return pd.DataFrame({"eigenvalue": eigenvalues, "angle": angles}, axis_names(len(angles)))

    def stability(self, of: Side = "rows") -> pd.DataFrame:
        """Leave out each point in turn. ``["eigenvalue"]`` and ``["angle"]`` are then points by axes."""
        labels = self._cloud(of).labels
        places = self._fitted.table.cells.labels(of).get_indexer(labels)
        lines = [(one, NO_LINES) if of == "rows" else (NO_LINES, one) for one in places[:, None]]
        columns = pd.MultiIndex.from_product([["eigenvalue", "angle"], axis_names(self._fitted.size)])
        return pd.DataFrame(
            [np.concatenate(leave_out(self._fitted, *pair)) for pair in lines], labels, columns
        )

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def _geometry(self, split: SplitTable) -> Geometry:
        if self.subset_rows is None and self.subset_columns is None:
            return Geometry(split.active)
        return SubsetGeometry.of(split, self.subset_rows, self.subset_columns)

    def _extent(self) -> str:
        rows, columns = (
            f"{len(points):,}" + (f" of {len(lines):,}" if len(lines) > len(points) else "")
            for points, lines in zip(
                (self.rows_, self.columns_), self._solution.table.masses.values(), strict=True
            )
        )
        return f"{rows} rows and {columns} columns, with a total of {self._solution.table.total:,.10g}"

    def _heading(self) -> list[str]:
        total = self._solution.table.total
        return [
            f"Correspondence analysis of {self._extent()}",
            f"Total inertia {self.total_inertia_:.4g} (chi-square {self.total_inertia_ * total:.6g})",
        ]
