"""Correspondence analysis of a two-way table."""

import copy
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd

from inercia._errors import check_choice, check_fraction, check_integer
from inercia.kernels._arguments import Floats, require_memory
from inercia.resample._bootstrap import Bootstrap, DeltaRegions
from inercia.resample._pvalues import AxesTest
from inercia.resample._resampler import Method
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._counts import SplitTable, other, split_table
from inercia.tables._labelled import NO_LINES, SIDES, Labelled, Labels, Side, positions
from inercia.tables._matching import empty_lines_note, matched_lines
from inercia.views._text import axis_names

from ._base import FactorMethod
from ._closeness import ClosenessTest, closeness_test
from ._cloud import Cloud
from ._crosstab import Crosstab
from ._crosstab_resampling import TableSample
from ._diagnostics import leave_out, suspicions
from ._geometry import Geometry
from ._solution import EVERY_AXIS, Solution, axes_wanted
from ._subset import SubsetGeometry
from ._table_resampling import TableResampler, delta_covariances
from ._table_tests import AxisTester, Margins, Unit

if TYPE_CHECKING:
    from inercia.cluster._factor_tree import FactorTree
    from inercia.cluster._spaces import PointSpace
    from inercia.cluster._table_tree import Cut


class CA(FactorMethod):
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
        source = X if isinstance(X, Crosstab) else None
        totals: Literal["auto", "keep"] = self.totals if source is None else "keep"
        split = split_table(
            X if source is None else source.table,
            self.supplementary_rows,
            self.supplementary_columns,
            totals,
            sparse=True,
        )
        solution = Solution.under(self._geometry(split), count)
        people = None if source is None else TableSample.of(source, split, solution)
        extra, notes = {}, list(split.notes)
        for side, places in split.supplementary_lines.items():
            if places.size:
                extra[side] = split.supplementary(side)
                notes += empty_lines_note(extra[side], side)
        solution.publish(self, notes + suspicions(solution))
        self._split, self._solution, self._people = split, solution, people
        for side, lines in extra.items():
            setattr(self, f"supplementary_{side}_", solution.project(side, lines))
        self.n_features_in_ = len(split.whole.columns)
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

    def spectrum(self) -> Floats:
        """Return every eigenvalue up to the rank, however few axes were kept."""
        return self._fitted.with_axes(EVERY_AXIS).eigenvalues.copy()

    def distances(self, of: Side = "rows") -> pd.DataFrame:
        """Return the chi-square distance between each two profiles."""
        from scipy.spatial.distance import pdist, squareform

        labels = self._cloud(of).labels
        require_memory(
            12 * len(labels) ** 2, f"The distances between {len(labels):,} {of}", "Use fewer, or merge some."
        )
        return pd.DataFrame(squareform(pdist(self._fitted.scaled_profiles(of))), labels, labels, copy=False)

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
        """Refit without some lines: each axis's new eigenvalue, and its angle to the old axis in degrees."""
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

    def test(
        self,
        n_resamples: int = 9999,
        *,
        n_axes: int | None = None,
        alpha: float = 0.05,
        unit: Unit | None = None,
        margins: Margins = "fixed",
        early_stopping: bool = False,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> AxesTest:
        """Test the total inertia, and each axis given those before it.

        Parameters
        ----------
        n_resamples : int
            For each axis.
        n_axes : int, optional
            How many axes to test. By default: the kept ones, up to the first that is not significant.
        alpha : float
        unit : {"counts", "rows"}
            What is independent. Use ``"rows"`` for words in documents, plants in plots and the like.
            The default is ``"counts"``, but a sparse table has none.
        margins : {"fixed", "free"}
            Whether the null tables of the total and of axis 1 keep both margins, or only the grand total.
        early_stopping : bool
            End each simulation at the 20th replicate that reaches the observed value.
        keep_replicates : bool
            False keeps the counts behind the p-values and no null distribution, in constant memory.
        random_state : int, generator or None
        n_jobs : int or None
            Threads; None uses every core. The result does not depend on it.
        client : dask.distributed.Client, optional
            Run the replicates on its workers. The result does not depend on it.
        checkpoint : path, optional
            Save progress in this file. The same call resumes from it, and more replicates extend it.
        """
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        if (people := self._individuals(unit)) is not None:
            count = self._fitted.size if n_axes is None else check_integer("n_axes", n_axes, minimum=0)
            by_people = people.tester(self._fitted.with_axes(count), run)
            return by_people.test(count, n_resamples, alpha, n_axes is None, early_stopping=early_stopping)
        tester = AxisTester.start(self._fitted, n_resamples, unit, margins, early_stopping, run)
        return tester.test_axes(n_axes, alpha)

    def closeness_test(
        self,
        group: Labels,
        *,
        of: Side = "rows",
        n_resamples: int | None = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> ClosenessTest:
        """Test whether the profiles in ``group``, chosen before seeing the map, lie unusually close together.

        The group is compared with every other of its size, or with ``n_resamples`` random ones.
        """
        members = positions(group, self._cloud(of).labels, "group")
        count = None if n_resamples is None else check_integer("n_resamples", n_resamples)
        run = Run.start(random_state, n_jobs, client, checkpoint)
        return closeness_test(self.distances(of).to_numpy(), members, count, run)

    def bootstrap(
        self,
        n_resamples: int = 9999,
        *,
        method: Method = "total",
        confidence: float = 0.95,
        regions: bool = True,
        unit: Unit | None = None,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> Bootstrap:
        """Resample the table, for intervals on the eigenvalues and a confidence region around each point.

        Parameters
        ----------
        n_resamples : int
        method : {"total", "ringrose", "partial"}
            ``"total"`` redoes the analysis and matches its axes to the fitted ones; only its regions cover
            the population's own points at their stated rate. ``"partial"`` projects on the fitted axes.
            ``"ringrose"`` measures the change in each profile on the replicate's axes.
        confidence : float
        regions : bool
            False computes the eigenvalues alone, which is faster.
        unit : {"counts", "rows"}
            Resample the items counted, or whole rows. The default is as in `test`.
        keep_replicates : bool
            False keeps summaries in place of every replicate's eigenvalues, in constant memory.
        random_state : int, generator or None
        n_jobs : int or None
            Threads; None uses every core. The result does not depend on it.
        client : dask.distributed.Client, optional
            Run the replicates on its workers. The result does not depend on it.
        checkpoint : path, optional
            Save progress in this file. The same call resumes from it, and more replicates extend it.
        """
        self._require_axes("resample")
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        if (people := self._individuals(unit)) is not None:
            return people.resampler(self._fitted, n_resamples, method, run).bootstrap(confidence, regions)
        resampler = TableResampler.start(self._fitted, n_resamples, method, unit, run)
        return resampler.bootstrap(confidence, regions)

    def delta_regions(
        self, confidence: float = 0.95, *, unit: Literal["counts"] | None = None
    ) -> DeltaRegions:
        """Return closed-form ellipses that hold the axes fixed, as the partial bootstrap does.

        They take the counts to be independent, which ``unit="counts"`` must confirm for a sparse table.
        """
        self._require_axes("draw regions on")
        if self._people is not None:
            raise ValueError(
                'The counts of this crosstab are not independent. Use bootstrap(method="partial").'
            )
        if unit is not None:
            check_choice("unit", unit, ("counts",))
        # The seed serves only the short test that flags unsupported axes.
        resampler = TableResampler.start(self._fitted, 1, "partial", unit, Run(0, None))
        return DeltaRegions(
            resampler, check_fraction("confidence", confidence), partial(delta_covariances, self._fitted)
        )

    def cluster(
        self,
        n_clusters: int | None = None,
        *,
        of: Side = "rows",
        space: Literal["full", "axes"] | None = None,
        cut: "Cut" = "auto",
        alpha: float = 0.05,
        confirm: bool = True,
        unit: Unit = "counts",
        consolidate: bool = False,
        max_clusters: int = 10,
        n_resamples: int = 999,
        random_state: RandomState = None,
        n_jobs: int | None = None,
    ) -> "FactorTree":
        """Build Ward's tree of the rows or columns, merging those that lose the least chi-square.

        Parameters
        ----------
        n_clusters : int, optional
            By default ``cut`` decides.
        of : {"rows", "columns"}
        space : {"full", "axes"}
            The whole chi-square space, which is the default, or the kept axes. A sparse, subset or
            non-symmetric analysis clusters its rows on the kept axes, and cuts the tree at its valleys.
        cut : {"auto", "wishart", "simulated", "valleys", "elbow"}
            The first two rules keep the splits that are significant at ``alpha``; ``"auto"`` simulates if an
            expected count is below 5. ``"valleys"``, the default for ``unit="rows"``, looks for gaps between
            the points. ``"elbow"``, the default for fractions, claims no significance.
        alpha : float
        confirm : bool
            Require the last split to be significant in the table of its own lines too.
        unit : {"counts", "rows"}
            What is independent: the items counted, or the lines that are clustered.
        consolidate : bool
            Improve the cut by k-means.
        max_clusters : int
            The most that ``"valleys"`` and ``"elbow"`` may answer.
        n_resamples : int
        random_state : int, generator or None
        n_jobs : int or None
        """
        from inercia.cluster._table_tree import TableTree, cut_rule, profile_space

        fitted, cloud = self._fitted, self._cloud(of)
        if space is not None:
            check_choice("space", space, ("full", "axes"))
        if not self._is_plain:
            if of != "rows" or space == "full" or cut not in ("auto", "valleys"):
                raise ValueError(
                    "A sparse, subset or non-symmetric analysis clusters only its rows, on the kept axes. "
                    "Leave out of, space and cut, or fit a plain CA to a dense table."
                )
            return super().cluster(
                n_clusters, consolidate=consolidate, max_clusters=max_clusters, n_jobs=n_jobs
            )
        if self._people is not None and unit == "counts":
            if cut in ("wishart", "simulated"):
                raise ValueError(
                    'The counts of this crosstab are not independent. Use cut="elbow", or give n_clusters.'
                )
            cut = "elbow" if cut == "auto" else cut
        table, on_axes = fitted.table.facing(of), space == "axes"
        rule = cut_rule(table, cut, unit, alpha, confirm, n_resamples, Run.start(random_state, n_jobs))
        if on_axes:
            self._require_axes("cluster on")
        # With no axes, what is left of the profiles is rounding.
        points = cloud.coordinates.to_numpy() if on_axes else fitted.scaled_profiles(of) * (fitted.size > 0)
        profiles = profile_space(
            table,
            points,
            fitted.standard(other(of)) if on_axes else None,
            unit,
            consolidate,
            self._split.with_supplementary(of),
        )
        place = partial(copy.copy(self)._place, of, on_axes)
        return TableTree(table, of, profiles, on_axes, rule, place, n_clusters, max_clusters, n_jobs)

    def _place(self, side: Side, on_axes: bool, X: Any) -> Floats:
        """Give new lines their coordinates in the space that was clustered."""
        if on_axes:
            return self._project(X, side).coordinates.to_numpy()
        lines = self._matched(X, side)
        totals, centre = lines.values.sum(axis=1, keepdims=True), self._solution.masses(other(side))
        placed: Floats = (lines.values / np.where(totals > 0, totals, 1) - centre * (totals > 0)) / np.sqrt(
            centre
        )
        return placed

    def _row_space(self, consolidate: bool) -> "PointSpace":
        from inercia.cluster._table_tree import profile_space

        if not self._is_plain:
            return super()._row_space(consolidate)
        return profile_space(
            self._fitted.table,
            self._fitted.principal("rows"),
            None,
            "rows",
            consolidate,
            self._split.with_supplementary("rows"),
        )

    @property
    def _is_plain(self) -> bool:
        """Whether merging two lines adds their counts, in a table that is dense."""
        return self._fitted.geometry.kernel is None and not self._fitted.table.is_sparse

    @property
    def _fitted(self) -> Solution:
        self._require_fit()
        return self._solution

    def _individuals(self, unit: Unit | None) -> TableSample | None:
        """Return the people to resample, if the table is a crosstab whose counts are not independent."""
        self._require_fit()
        if self._people is not None and unit is not None:
            raise ValueError(f"This crosstab is resampled by its {self._people.sample.unit}. Leave out unit.")
        return self._people

    def _input_columns(self) -> pd.Index:
        return self._split.whole.columns

    def _geometry(self, split: SplitTable) -> Geometry:
        if self.subset_rows is None and self.subset_columns is None:
            return Geometry(split.active)
        return SubsetGeometry.of(split, self.subset_rows, self.subset_columns)

    def _cloud(self, side: Side) -> Cloud:
        self._require_fit()
        check_choice("of", side, SIDES)
        return self.rows_ if side == "rows" else self.columns_

    def _project(self, X: Any, side: Side) -> Cloud:
        return self._fitted.project(side, self._matched(X, side))

    def _matched(self, X: Any, side: Side) -> Labelled:
        return matched_lines(X.table if isinstance(X, Crosstab) else X, self._split, side)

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
