"""Ward's tree of the rows, or of the columns, of a table."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal, TypeAlias

import pandas as pd
from numpy.typing import ArrayLike

from inercia import kernels
from inercia._errors import check_choice, check_fraction, check_integer, warn
from inercia.kernels._arguments import Floats
from inercia.resample._run import Run
from inercia.tables._counts import CountTable
from inercia.tables._labelled import Labelled, Side
from inercia.tables._weights import RowWeights

from ._description import GroupDescription
from ._factor_tree import FactorTree
from ._partition import cluster_index
from ._significance import CutRule, SignificanceCut, merge_rows
from ._spaces import PointSpace, ProfileSpace
from ._suggestion import elbow, how_to_divide

Cut: TypeAlias = Literal["auto", "wishart", "simulated", "valleys", "elbow"]
_TESTS = ("wishart", "simulated")


def cut_rule(
    table: CountTable, cut: Cut, unit: str, alpha: float, confirm: bool, n_resamples: int, run: Run
) -> CutRule:
    """Check the options of the cut."""
    level, count = check_fraction("alpha", alpha), check_integer("n_resamples", n_resamples)
    return CutRule(_method(table, cut, unit), level, bool(confirm), count, run)


def _method(table: CountTable, cut: Cut, unit: str) -> str:
    """Choose the rule that suits a table, or refuse one that does not."""
    check_choice("cut", cut, ("auto", *_TESTS, "valleys", "elbow"))
    check_choice("unit", unit, ("counts", "rows"))
    if cut in _TESTS:
        if unit == "rows":
            raise ValueError(f'cut={cut!r} needs independent counts. With unit="rows", use cut="valleys".')
        table.require_whole(', or cut="elbow", which claims no significance')
    if cut != "auto":
        return cut
    if unit == "rows":
        return "valleys"
    if not table.holds_counts:
        return "elbow"
    return "simulated" if table.is_thin else "wishart"


def profile_space(
    table: CountTable, points: Floats, axes: Floats | None, unit: str, consolidate: bool, counted: Labelled
) -> PointSpace:
    """Hold the row profiles of a table, which are resampled by their counts where that makes sense."""
    cells, weights = table.cells, RowWeights.of_masses(table.row_totals / table.total)
    names, recipe = cells.columns if cells.named else None, kernels.Recipe(consolidate=consolidate)
    whole = table.holds_counts
    return ProfileSpace(
        cells.rows,
        weights,
        names,
        recipe,
        points,
        table=table,
        axes=axes,
        counted=counted,
        holds_counts=whole,
        unit=unit if whole else "rows",
    )


class TableTree(FactorTree):
    """The result of ``ca.cluster()``: a `FactorTree` of profiles, with their table and its significance cut.

    In the full space the gains add up to the table's inertia.
    """

    def __init__(
        self,
        table: CountTable,
        side: Side,
        space: PointSpace,
        on_axes: bool,
        rule: CutRule,
        place: Callable[[Any], ArrayLike],
        n_clusters: int | None,
        max_clusters: int,
        n_jobs: int | None,
    ) -> None:
        """Cluster ``space``, the row profiles of ``table``. Those rows are the user's ``side``."""
        self._table, self._noun, self._on_axes, self._rule = table, side, on_axes, rule
        self._given = n_clusters is not None
        super().__init__(space, place, n_clusters, max_clusters, n_jobs)

    @cached_property
    def significance_(self) -> SignificanceCut | None:
        """The significance cut, or None where none is claimed: for fractions, and under another rule."""
        if self._rule.method not in _TESTS:
            return None
        return self._rule.apply(self._table, self.linkage_, self.inertia_gains_)

    @property
    def chi_square_losses_(self) -> Floats:
        """The gains times the grand total: in the full space, the chi-square that each merge loses."""
        return self.inertia_gains_ * self._table.total

    @property
    def centres_(self) -> pd.DataFrame:
        """The mean profile of each cluster, or with ``space="axes"`` its coordinates."""
        if self._on_axes:
            return super().centres_
        merged = self._merged(None)
        return merged.div(merged.sum(axis="columns"), axis="index")

    def merged_table(self, k: int | None = None) -> pd.DataFrame:
        """Add up the lines of each cluster: those of ``labels_``, or of the cut in ``k``."""
        frame = self._merged(k)
        return frame if self._noun == "rows" else frame.T

    def describe(self, data: Any = None, **options: Any) -> GroupDescription:
        """Say what sets each cluster apart, by default in the profiles.

        ``data`` has a row for each line that was clustered. The table's own columns in it become profiles.
        The ``options`` are those of `FactorTree.describe`.
        """
        return super().describe(self._table.cells.frame() if data is None else data, **options)

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        return {"Merged table": self.merged_table()} | super()._own_tables()

    def _merged(self, k: int | None) -> pd.DataFrame:
        merged = merge_rows(self._table.cells.values, self.labels_ if k is None else self.cut(k))
        return pd.DataFrame(merged, cluster_index(len(merged)), self._table.cells.columns)

    def _choose(self, n_clusters: int | None) -> None:
        if n_clusters is None and self.significance_ is not None:
            n_clusters = self.significance_.n_clusters
            if n_clusters == 1 and self.total_inertia_:
                warn(f"{self.significance_} {how_to_divide(elbow(self.inertia_gains_, self._most))}")
        elif n_clusters is None and self._rule.method == "elbow":
            n_clusters = elbow(self.inertia_gains_, self._most) if self.total_inertia_ else 1
        super()._choose(n_clusters)

    def _heights(self) -> tuple[Floats, str, dict[str, float]]:
        if self.significance_ is None:
            return super()._heights()
        cut = self.significance_
        line = f"{100 * cut.alpha:g}% point, {cut.threshold:.4g} ({cut.method.replace('wishart', 'Wishart')})"
        return self.chi_square_losses_, "Chi-square lost by the merge", {line: cut.threshold}

    def _reasons(self) -> list[str]:
        if self.significance_ is not None:
            return [str(self.significance_)]
        if self._rule.method == "elbow" and not self._given:
            return ["The cut is where the gains fall most, and claims no significance."]
        return super()._reasons()
