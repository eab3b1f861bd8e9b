"""Ward's tree of the points of a factor method."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers
from inercia.views._text import axis_names, format_table

from ._kmeans import lloyd, nearest_centres
from ._neighbours import Neighbours
from ._partition import by_first_appearance, check_clusters, cluster_index
from ._spaces import PointSpace
from ._suggestion import check_max_clusters
from ._tree import Tree

_SHOWN_LEVELS = 10


class FactorTree(Tree):
    """The result of ``model.cluster()``: a `Tree` whose masses add up to 1, and which can place new rows.

    Attributes
    ----------
    n_moved_ : int
        The rows that k-means consolidation moved out of their cluster in ``cut(n_clusters_)``.
    """

    _fitted_space: PointSpace

    def __init__(
        self,
        space: PointSpace,
        place: Callable[[Any], ArrayLike],
        n_clusters: int | None,
        max_clusters: int,
        n_jobs: int | None,
    ) -> None:
        """Cluster ``space``. ``place`` gives new rows their coordinates in it."""
        most = check_max_clusters(max_clusters)
        if n_clusters is not None:
            check_clusters(n_clusters, space)
        self._place, self.n_moved_ = place, 0
        self._start(
            space, kernels.linkage_of_points(space.points, masses=space.weights.masses, n_jobs=n_jobs), most
        )
        self._choose(n_clusters)
        self._renumbered = np.arange(self.n_clusters_)
        if space.recipe.consolidate and 1 < self.n_clusters_ <= np.count_nonzero(self.linkage_[:, 2]):
            moved = lloyd(space, self._centres)
            self.n_moved_ = int(np.count_nonzero(moved != self.labels_))
            self.labels_, kept = by_first_appearance(moved)
            self.n_clusters_, self._renumbered = len(kept), kept.argsort()

    @property
    def centres_(self) -> pd.DataFrame:
        """The weighted mean of each cluster."""
        centres = self._centres
        return pd.DataFrame(centres, cluster_index(len(centres)), axis_names(centres.shape[1]))

    def predict(self, X: Any) -> Integers:
        """Assign new rows, given as to the model, so that a fitted row gets its own cluster.

        That is the cluster of the nearest fitted row, or after consolidation that of the nearest centre.
        """
        points = np.asarray(self._place(X), np.float64)
        if self._space.recipe.consolidate:
            return nearest_centres(points, self._centres)
        return self._neighbours.clusters(points)

    @property
    def _centres(self) -> Floats:
        return self._fitted_space.centres(self.labels_, self.n_clusters_)

    @cached_property
    def _neighbours(self) -> Neighbours:
        used = self._space.weights.frequencies > 0
        return Neighbours(self._fitted_space.points[used], self.labels_[used], self._centres)

    def _branch_clusters(self) -> Integers:
        return self._renumbered[super()._branch_clusters()]

    def _verdict(self) -> str:
        moved = f" K-means then moved {self.n_moved_:,} of them." if self._space.recipe.consolidate else ""
        return super()._verdict() + moved

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        return {"Centres": self.centres_} | super()._own_tables()

    def _notes_issued(self) -> list[str]:
        return self._reasons()

    def _reasons(self) -> list[str]:
        return [self.suggestion_.verdict] if "suggestion_" in vars(self) else []

    def __repr__(self) -> str:
        sizes = ", ".join(f"{size:,}" for size in np.bincount(self.labels_)[:20])
        return "\n".join(
            [
                f"Ward tree of {self._verdict()} Sizes: {sizes}{'...' if self.n_clusters_ > 20 else '.'}",
                *self._reasons(),
                format_table(self.levels_.head(_SHOWN_LEVELS).rename("k = {}".format), shares=["explained"]),
            ]
        )
