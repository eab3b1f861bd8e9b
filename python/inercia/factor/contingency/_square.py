"""Correspondence analysis of a square table whose rows and columns are the same categories."""

from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags, TransformerTags

from inercia._errors import check_choice, check_integer, listing
from inercia.factor._base import axes_wanted
from inercia.factor._cloud import Cloud
from inercia.resample._axes_test import AxesTest
from inercia.resample._bootstrap import Bootstrap
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._counts import CountTable, checked_margins, require_two_by_two, split_table
from inercia.tables._inputs import wrong_width
from inercia.tables._labelled import Labelled, as_labelled

from ._crosstab import Crosstab
from ._crosstab_resampling import TableSample
from ._diagnostics import suspicions
from ._method import cells_of
from ._plots import SquarePlots
from ._solution import Solution
from ._square_parts import SkewGeometry, SymmetricGeometry


class SquareCA(SquarePlots):
    """A map of the exchanges between categories, or of the net flows, in a table of moves or of agreement.

    The table is the sum of a symmetric and a skew part, both weighted by the mean of the two margins. Rows
    are matched with columns by label, or by position if they have no label in common.

    Parameters
    ----------
    n_components : int or None
        The most axes to keep; None keeps all. The skew part keeps whole planes, so an even number.
    part : {"symmetric", "skew"}
        The one that the eigenvalues, clouds, map, test and bootstrap are of.
    totals : {"auto", "keep"}

    Attributes
    ----------
    eigenvalues_, total_inertia_
        Of the part.
    symmetric_inertia_, skew_inertia_ : float
        The total inertia of each part.
    rows_ : Cloud
        The categories. In a skew plane, the net flow from i to j is proportional to the area of the triangle
        (origin, i, j), and positive if j lies anticlockwise of i.
    columns_ : Cloud
        The same points: reflected on an inverse axis, and turned by a right angle in a skew plane.

    Examples
    --------
    >>> moves = pd.DataFrame([[20, 9, 1], [1, 20, 9], [9, 1, 20]], list("abc"), list("abc"))
    >>> SquareCA(part="skew").fit(moves).flows().loc["a"].round(9).abs().tolist()
    [0.0, 4.0, 4.0]
    """

    def __init__(
        self,
        n_components: int | None = 5,
        part: Literal["symmetric", "skew"] = "symmetric",
        totals: Literal["auto", "keep"] = "auto",
    ) -> None:
        self.n_components = n_components
        self.part = part
        self.totals = totals

    def fit(self, X: Any, y: Any = None) -> Self:
        """Analyse ``X``, a table or `crosstab` whose cell (i, j) counts the moves from i to j."""
        check_choice("part", self.part, ("symmetric", "skew"))
        count = axes_wanted(self.n_components)
        if self.part == "skew":
            count = check_integer("For the skew part, n_components", count, minimum=2) // 2 * 2
        X, lopsided = _squared(X)
        cells = as_labelled(cells_of(X))
        table, notes = _square_table(cells, "keep" if isinstance(X, Crosstab) else self.totals)
        parts = {"symmetric": SymmetricGeometry(table), "skew": SkewGeometry(table)}
        solutions = {
            name: Solution.under(part, count if name == self.part else 1) for name, part in parts.items()
        }
        self._solution = solution = solutions[self.part]
        self._people = TableSample.of(X, table)
        self.symmetric_inertia_, self.skew_inertia_ = (part.total_inertia for part in solutions.values())
        solution.publish(self, [*lopsided, *notes, *suspicions(solution, "merging it with another category")])
        self._totals = self.totals
        self._record_columns(cells)
        return self

    def transform(self, X: Any) -> pd.DataFrame:
        """Return the principal coordinates of `project_rows`."""
        return self.project_rows(X).coordinates

    def project_rows(self, X: Any) -> Cloud:
        """Place the categories of another table of the same ones on the fitted axes."""
        self._require_fit()
        given, labels = as_labelled(cells_of(_squared(X)[0])), self.rows_.labels
        if not given.named and len(given.columns) not in (len(labels), self.n_features_in_):
            raise wrong_width(len(given.columns), self.n_features_in_, "SquareCA")
        cells = _square_table(given, "keep" if isinstance(X, Crosstab) else self._totals)[0]
        order = cells.cells.rows.get_indexer(labels)
        if len(order) != len(cells.row_totals) or (order < 0).any():
            raise ValueError(f"The table must have counts for just the fitted categories: {listing(labels)}.")
        fitted = self._solution.geometry
        residuals = fitted.on(cells).residuals().values[np.ix_(order, order)]
        roots = np.sqrt(cells.masses["rows"][order])
        points = residuals @ (self._solution.standard("columns") * roots[:, None]) / roots[:, None]
        return Cloud(
            labels, points, self.eigenvalues_, roots**2, np.sum(residuals**2, axis=1) / roots**2, False
        )

    @property
    def inverse_axes_(self) -> np.typing.NDArray[np.bool_]:
        """For each axis, whether it is a symmetric one on which opposite categories exchange most."""
        self._require_fit()
        return np.asarray(np.sum(self._solution.svd.left * self._solution.svd.right, axis=0) < -0.5)

    def flows(self, n_planes: int = 1) -> pd.DataFrame:
        """Return half the net flow from each row to each column, in counts, by ``n_planes`` skew planes."""
        self._require_fit()
        table = self._solution.table
        skew = Solution.under(SkewGeometry(table), 2 * check_integer("n_planes", n_planes, maximum=2**30))
        return table.cells.frame(skew.rebuilt(skew.size) - skew.rebuilt(0))

    def test(
        self,
        n_resamples: int = 9999,
        *,
        n_axes: int | None = None,
        alpha: float = 0.05,
        early_stopping: bool = False,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> AxesTest:
        """Test the part's inertia, and each axis given those before it. The arguments are those of `CA.test`.

        The null of the skew part is symmetry, and the two axes of a plane share their p-value.
        """
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        return self._test(n_resamples, n_axes, alpha, None, "free", early_stopping, run)

    def bootstrap(
        self,
        n_resamples: int = 9999,
        *,
        method: Literal["total"] = "total",
        confidence: float = 0.95,
        regions: bool = True,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> Bootstrap:
        """Resample the counts or the people, as `CA.bootstrap` does. A skew plane is aligned by rotation."""
        self._require_axes("resample")
        check_choice("method", method, ("total",))
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        return self._bootstrap(n_resamples, method, confidence, regions, None, run)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise, tags.transformer_tags = True, TransformerTags(preserves_dtype=[])
        return tags

    def _clouds(self) -> dict[str, Cloud]:
        return {**super()._clouds(), "Columns": self.supplementary_columns_}  # One set of points says it all.

    def _heading(self) -> list[str]:
        lines = [
            f"The {self.part} part of a square table of {len(self.rows_):,} categories, "
            f"with a total of {self._solution.table.total:,.10g}",
            f"Inertia {self.symmetric_inertia_ + self.skew_inertia_:.4g}: "
            f"symmetric {self.symmetric_inertia_:.4g}, skew {self.skew_inertia_:.4g}",
        ]
        if self.part == "skew":
            lines.append("In each plane, net flows run anticlockwise and grow with the area that they sweep")
        if self.inverse_axes_.any():
            inverse = listing(np.flatnonzero(self.inverse_axes_) + 1)
            lines.append(f"Inverse axes, on which opposite categories exchange most: {inverse}")
        return lines


def _squared(data: Any) -> tuple[Any, list[str]]:
    return data._squared() if isinstance(data, Crosstab) else (data, [])


def _square_table(given: Labelled, totals: Literal["auto", "keep"]) -> tuple[CountTable, list[str]]:
    """Set aside totals, and categories that are empty on both sides."""
    require_two_by_two(given)
    checked_margins(given)
    cells = _paired(given)
    both = split_table(cells.frame((cells.values + cells.values.T) / 2), totals=totals)
    kept = np.intersect1d(both.active_lines["rows"], both.active_lines["columns"])
    cells = cells.take(kept, kept)
    means = np.mean(checked_margins(cells), axis=0)
    return CountTable(cells, means, means), both.notes


def _paired(cells: Labelled) -> Labelled:
    """Put the columns in the order of the rows."""
    rows, columns = cells.values.shape
    if rows != columns:
        raise ValueError(
            f"This table has {rows} rows and {columns} columns, but a square one has the same categories "
            "on both sides. Add those that are missing, with zeros, or use inercia.crosstab."
        )
    names = cells.rows, cells.columns
    if not cells.rows.isin(cells.columns).all():
        # A file's header is text, even where its first column is not.
        names = cells.rows.map(str), cells.columns.map(str)
    shared = names[0].isin(names[1])
    if shared.all():
        return cells.take(np.arange(rows), names[1].get_indexer(names[0]))
    if shared[:-1].any():  # The last line may hold totals, under one name.
        raise ValueError(
            f"The row {listing(cells.rows[~shared])} has no column of its name, though others do. "
            "Give both sides the same labels, or pass an array to pair them by position."
        )
    return cells
