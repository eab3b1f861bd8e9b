"""Hands the rows or columns of a correspondence analysis to Ward's method."""

import copy
from functools import partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from inercia._errors import check_choice
from inercia.kernels._arguments import Floats
from inercia.resample._run import RandomState, Run
from inercia.tables._counts import other
from inercia.tables._labelled import Side

from ._method import TableMethod
from ._tests import Unit

if TYPE_CHECKING:
    from inercia.cluster._factor_tree import FactorTree
    from inercia.cluster._spaces import PointSpace
    from inercia.cluster._table_tree import Cut


class CaClusters(TableMethod):
    """The part of `CA` that clusters its lines."""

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
        lines, sums = self._matched(X, side)
        totals, centre = sums[:, None], self._solution.masses(other(side))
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
