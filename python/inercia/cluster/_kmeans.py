"""K-means, with weights, labels, descriptions and stability."""

import numbers
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import ClusterMixin

from inercia import kernels
from inercia._errors import check_choice, check_integer, warn
from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._kmeans import k_means
from inercia.kernels._moments import largest_scores
from inercia.resample._run import RandomState, Run
from inercia.tables._estimator import Estimator
from inercia.tables._groups import split_weights
from inercia.tables._inputs import Weights, require_shape
from inercia.tables._variables import as_frame
from inercia.tables._weights import RowWeights

from ._faults import looks_like_distances
from ._observations import column_index, fitted_columns, read_new_points, read_points, row_index
from ._partition import Partition, by_first_appearance, check_clusters, cluster_index
from ._spaces import PointSpace


class KMeans(Partition, ClusterMixin, Estimator):
    """K-means clustering.

    Parameters
    ----------
    n_clusters : int
        How many clusters to find.
    init : "k-means++", "random", or array
        How the starting centres are chosen, or the centres themselves.
    n_init : int
        The best of this many starts is kept. Given centres are one start.
    max_iter, tol
        As in scikit-learn. With ``tol=0`` a run ends only when no row moves.
    random_state : int, generator or None

    Attributes
    ----------
    labels_ : array
        Numbered from 0 by first appearance, or in the order of the given centres.
    cluster_centers_ : array
        The weighted mean of each cluster, to within ``tol``.
    centres_ : DataFrame
        The same, labelled.
    inertia_, between_inertia_, total_inertia_ : float
        Weighted sums of squares: within the clusters, between them, and in all.
    within_inertias_ : Series
        For each cluster.
    n_iter_ : int
        The iterations of the start that was kept.
    seed_ : int
        Pass it as ``random_state`` to repeat the fit.

    Examples
    --------
    >>> model = KMeans(2, random_state=0).fit([[10], [0], [1], [11]])
    >>> model.labels_.tolist(), model.inertia_, model.predict([[2]]).tolist()
    ([0, 1, 1, 0], 1.0, [1])
    """

    cluster_centers_: Floats
    _weight_columns: list[Any]

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: str | ArrayLike = "k-means++",
        n_init: int = 10,
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: RandomState = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.init = init
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def fit(
        self, X: Any, y: Any = None, sample_weight: Weights | None = None, frequency: Weights | None = None
    ) -> Self:
        """Cluster the rows. The scale of ``sample_weight`` changes nothing; ``frequency`` counts copies."""
        weight_columns = [given for given in (sample_weight, frequency) if np.isscalar(given)]
        X, sample_weight, frequency = split_weights(X, sample_weight, frequency)
        points, labels = read_points(X)
        require_shape(*points.shape)
        if looks_like_distances(points, labels):
            warn(
                'X looks like a matrix of distances. If so, use HierarchicalClustering(metric="precomputed").'
            )
        weights = RowWeights.read(sample_weight, frequency, labels.rows)
        starts = check_integer("n_init", self.n_init)
        recipe = kernels.Recipe(starts=starts)
        space = PointSpace(
            row_index(labels), weights, column_index(labels), recipe, np.array(points, order="C")
        )
        count, seed = check_clusters(self.n_clusters, space), Run.start(self.random_state, None).seed
        if not isinstance(self.tol, numbers.Real) or not 0 <= self.tol < np.inf:
            raise ValueError(f"tol must be a finite number of at least 0, not {self.tol!r}.")
        options = {"max_iter": check_integer("max_iter", self.max_iter), "tol": self.tol, "seed": seed}
        if isinstance(self.init, str):
            check_choice("init", self.init, ("k-means++", "random"))
            found, centres, self.n_iter_ = _run(space, count, self.init, n_init=starts, **options)
            self.labels_, kept = by_first_appearance(found)
        else:
            given = read_new_points(self.init, space.variables, points.shape[1], "init")
            if len(given) != count:
                raise ValueError(
                    f"init has {len(given):,} centres for {count:,} clusters. Give one for each."
                )
            found, centres, self.n_iter_ = _run(space, count, given, **options)
            kept, self.labels_ = np.unique(found, return_inverse=True)
        if len(kept) < count:
            warn(f"Only {len(kept)} of the {count} clusters have rows, as rows repeat. Ask for fewer.")
        self._fitted_space, self.seed_ = space, seed
        self.cluster_centers_, self.n_clusters_ = centres[kept], len(kept)
        self._measure(space)
        self._weight_columns = weight_columns
        self._fitted_columns = fitted_columns(labels, "KMeans")
        return self

    @property
    def centres_(self) -> pd.DataFrame:
        """The centre of each cluster."""
        columns = self._space.variables
        return pd.DataFrame(self.cluster_centers_, cluster_index(self.n_clusters_), columns, copy=True)

    def predict(self, X: Any) -> Integers:
        """Return the cluster whose centre is nearest to each row. Columns are matched by label."""
        space = self._space
        if self._weight_columns and hasattr(X, "columns"):
            X = as_frame(X).drop(columns=self._weight_columns, errors="ignore")
        points = read_new_points(X, space.variables, self.cluster_centers_.shape[1], "KMeans")
        return nearest_centres(points, self.cluster_centers_)

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        return {"Centres": self.centres_, "Inertia within": self.within_inertias_.to_frame()}

    def _measure(self, space: PointSpace) -> None:
        masses = space.weights.masses

        def squares(offsets: Floats) -> Floats:
            return np.asarray(masses * np.einsum("ij,ij->i", offsets, offsets))

        within = np.bincount(self.labels_, squares(space.points - self.cluster_centers_[self.labels_]))
        self.within_inertias_ = pd.Series(within, cluster_index(len(within)), name="inertia")
        self.inertia_ = float(within.sum())
        self.total_inertia_ = float(squares(space.points - masses @ space.points / masses.sum()).sum())
        self.between_inertia_ = max(self.total_inertia_ - self.inertia_, 0)


def lloyd(space: PointSpace, centres: Floats) -> Integers:
    """Run k-means from ``centres`` until no row moves."""
    return _run(space, len(centres), centres, tol=0, max_iter=1000)[0]


def nearest_centres(points: Floats, centres: Floats) -> Integers:
    """Return the nearest centre to each point."""
    if not len(points):
        return np.empty(0, np.int64)
    # The search expands the squares, which would lose the digits of data far from the origin.
    # One stray value, such as a code for "unknown", would take a mean far from all the rest.
    origin = np.sort(centres, axis=0)[len(centres) // 2]
    offsets = centres - origin
    return largest_scores((points,), origin, offsets.T, np.einsum("ij,ij->i", offsets, offsets) / -2)


def _run(space: PointSpace, count: int, init: str | Floats, **options: Any) -> tuple[Integers, Floats, int]:
    """Return the labels, the centres and the iterations. Rows without mass only join the nearest centre."""
    masses, points = space.weights.masses, space.points
    used = slice(None) if masses.all() else masses > 0
    given = _Arranged(points[used], masses[used])
    if isinstance(init, str):
        given = given.by_value()
    found, centres, iterations = k_means(
        given.points, given.masses, init, min(count, len(given.points)), **options
    )
    if iterations >= options["max_iter"]:
        warn(f"K-means was stopped after {iterations:,} iterations, when rows may still have been moving.")
    labels, centres = np.empty(len(points), np.int64), centres[:, given.columns]
    labels[used] = found[given.rows]
    if not masses.all():
        occupied = np.unique(found)
        labels[masses == 0] = occupied[nearest_centres(points[masses == 0], centres[occupied])]
    return labels, centres, iterations


class _Arranged(NamedTuple):
    """Points with their masses, and the place among them of each original row and column."""

    points: Floats
    masses: Floats
    rows: Integers | slice = slice(None)
    columns: Integers | slice = slice(None)

    def by_value(self) -> "_Arranged":
        """Merge equal rows, and put rows and columns in an order that only their values decide.

        Random starts are drawn by position, and would otherwise depend on the order and on repetition.
        """
        count, width = self.points.shape
        sizes = np.sqrt(1 + np.abs(self.points @ np.ones(width)))
        columns = np.argsort((self.masses * sizes) @ self.points)
        # One slanted direction parts distinct rows as a sort on every column would, in far less time.
        keys = np.einsum("ij,j->i", self.points, np.sqrt(columns.argsort() + np.pi))
        order = keys.argsort()
        points, masses = self.points.take(order, axis=0).take(columns, axis=1), self.masses[order]
        ranks, places = np.arange(count), np.empty(count, np.int64)
        if (tied := np.flatnonzero(np.diff(keys[order]) == 0) + 1).size:
            first = np.ones(count, bool)
            first[tied] = (points[tied] != points[tied - 1]).any(axis=1)
            points, masses, ranks = (
                points[first],
                np.add.reduceat(masses, ranks[first]),
                first.cumsum() - 1,
            )
        places[order] = ranks
        return _Arranged(points, masses, places, columns.argsort())
