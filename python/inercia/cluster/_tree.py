"""A finished tree: its gains, its cuts and its dendrogram."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inercia import kernels
from inercia._errors import check_integer, warn
from inercia.kernels._arguments import Floats, Integers

from ._contrasts import ratio
from ._crown import Crown
from ._partition import Partition, check_clusters
from ._spaces import Space
from ._suggestion import Suggestion, suggest

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Tree(Partition):
    """An agglomerative tree, with the clusters of one cut.

    Attributes
    ----------
    linkage_ : array
        SciPy's linkage matrix.
    labels_ : array
        The cluster of each row, numbered from 0 by first appearance.
    n_clusters_ : int
    """

    linkage_: Floats
    _noun = "rows"

    @cached_property
    def inertia_gains_(self) -> Floats:
        """The rise in the inertia within clusters at each merge. They add up to the inertia.

        For Ward's method a gain is half the squared height. Distances that are not Euclidean are treated as
        if they were, which can make a gain negative.
        """
        with np.errstate(over="ignore"):
            ward = self._space.recipe.method == "ward"
            gains = self.linkage_[:, 2] ** 2 / 2 if ward else self._space.gains(self.linkage_)
            if not np.isfinite(gains.sum()):
                raise ValueError("The inertia is too large to represent. Rescale the data.")
        return gains

    @property
    def total_inertia_(self) -> float:
        """The sum of mass times squared distance to the centre."""
        return float(self.inertia_gains_.sum())

    @cached_property
    def levels_(self) -> pd.DataFrame:
        """For each number of clusters, the inertia ``between`` and ``within`` them.

        Also the ``gain`` over one cluster fewer, and the share of the inertia that is ``explained``.
        """
        gains = np.append(0, self.inertia_gains_[::-1])
        between, within = gains.cumsum(), np.append(0, self.inertia_gains_).cumsum()[::-1]
        columns = {
            "gain": gains,
            "between": between,
            "within": within,
            "explained": ratio(between, between[-1]),
        }
        return pd.DataFrame(columns, pd.RangeIndex(1, len(gains) + 1, name="n_clusters"))

    @cached_property
    def suggestion_(self) -> Suggestion:
        """The number of clusters that the data support, which is 1 if they support none."""
        return suggest(self._space, self.linkage_, self.inertia_gains_, self._most)

    def cut(self, k: int) -> Integers:
        """Return the labels of exactly ``k`` clusters, numbered from 0 by first appearance.

        The last ``k - 1`` merges are undone, whatever their heights. Of merges that tie, the one whose
        clusters start at earlier rows was made first, and so is undone last.
        """
        count = check_integer("k", k, maximum=len(self._space.rows))
        return kernels.cut_tree(self.linkage_, count)

    def plot(self, *, max_leaves: int = 40, ax: "Axes | None" = None) -> "Axes":
        """Draw the dendrogram with its cut. Past ``max_leaves``, a tip is a branch and gives its size."""
        from inercia.views._dendrogram import draw_dendrogram

        rows = self._space.rows
        tips = min(check_integer("max_leaves", max_leaves, minimum=2), len(rows))
        crown, (heights, scale, lines) = Crown.of(self.linkage_, tips), self._heights()
        names = crown.names(lambda row: str(rows[row]))
        shown = self.n_clusters_ <= tips
        title = self._verdict() + ("" if shown else " The cut is below these tips: raise max_leaves.")
        clusters = self._branch_clusters()[crown.rows] if shown else None
        return draw_dendrogram(
            crown.children, heights[-(tips - 1) :], names, clusters, lines, scale, title, ax
        )

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        tables = {"Levels": self.levels_.head(max(self._most, self.n_clusters_ + 1))}
        if "suggestion_" in vars(self):
            tables |= self.suggestion_.tables()
        return tables | {"Merges": merges_of(self.linkage_).assign(gain=self.inertia_gains_)}

    def _start(self, space: Space, linkage: Floats, max_clusters: int) -> None:
        self._most = max_clusters
        self._fitted_space, self.linkage_ = space, linkage
        for earlier in ("inertia_gains_", "levels_", "suggestion_"):
            vars(self).pop(earlier, None)

    def _choose(self, n_clusters: int | None) -> None:
        """Cut at the number given, or else at the one suggested."""
        if n_clusters is None and self.suggestion_.n_clusters == 1:
            warn(self.suggestion_.verdict)
        self.n_clusters_ = (
            self.suggestion_.n_clusters if n_clusters is None else check_clusters(n_clusters, self._space)
        )
        self.labels_ = self.cut(self.n_clusters_)

    def _branch_clusters(self) -> Integers:
        """Return the number, as in ``labels_``, of the cluster that each row's branch stands for."""
        return self.cut(self.n_clusters_)

    def _heights(self) -> tuple[Floats, str, dict[str, float]]:
        """Return the heights to draw, the name of their scale, and any lines to mark on it."""
        method = self._space.recipe.method
        scale = (
            "Ward height: √(2 \N{MULTIPLICATION SIGN} gain in inertia)"
            if method == "ward"
            else f"Distance, {method} linkage"
        )
        return self.linkage_[:, 2], scale, {}

    def _verdict(self) -> str:
        count = self.n_clusters_
        return f"{len(self.labels_):,} {self._noun} in {count:,} cluster{'s' * (count > 1)}."


def merges_of(linkage: Floats) -> pd.DataFrame:
    """Label SciPy's matrix. Each merge has the number by which a later one refers to it."""
    nodes = pd.RangeIndex(len(linkage) + 1, 2 * len(linkage) + 1, name="node")
    merges = pd.DataFrame(linkage, nodes, ["left", "right", "height", "size"])
    return merges.astype(dict.fromkeys(["left", "right", "size"], np.int64))
