"""Agglomerative clustering as a scikit-learn estimator."""

from typing import Any, Self

import numpy as np
from sklearn.base import ClusterMixin

from inercia import kernels
from inercia.kernels._cluster import rows_of_distances
from inercia.tables._estimator import Estimator
from inercia.tables._groups import split_weights
from inercia.tables._inputs import (
    LineNames,
    Weights,
    is_labelled,
    read_numbers,
    read_weights,
    require_shape,
)
from inercia.tables._weights import RowWeights

from ._linkage import linkage
from ._observations import column_index, fitted_columns, row_index
from ._partition import check_clusters
from ._spaces import DistanceSpace, MetricSpace, PointSpace, Space
from ._suggestion import check_max_clusters
from ._tree import Tree


class HierarchicalClustering(Tree, ClusterMixin, Estimator):
    """The exact agglomerative tree of the rows, with its cuts, descriptions and dendrogram.

    Parameters
    ----------
    n_clusters : int or None
        None takes the number that the data support, up to ``max_clusters``, and warns if they support none.
    method, metric, variable_weights, p, r, n_jobs
        As in `linkage`: seven linkages, and seven distances or ``"precomputed"``.
    max_clusters : int

    Attributes
    ----------
    linkage_ : array
        SciPy's linkage matrix.
    inertia_gains_ : array
        In merge order. They add up to the weighted sum of squares about the centre.
    labels_ : array
        The cluster of each row, numbered from 0 by first appearance.
    n_clusters_ : int

    Examples
    --------
    >>> tree = HierarchicalClustering(2).fit([[0], [1], [10], [11]])
    >>> tree.labels_.tolist(), tree.cut(3).tolist(), tree.inertia_gains_.round(9).tolist()
    ([0, 0, 1, 1], [0, 0, 1, 2], [0.5, 0.5, 100.0])
    """

    def __init__(
        self,
        n_clusters: int | None = 2,
        *,
        method: str = "ward",
        metric: str = "euclidean",
        variable_weights: Weights | None = None,
        p: float | None = None,
        r: float | None = None,
        max_clusters: int = 10,
        n_jobs: int | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.method = method
        self.metric = metric
        self.variable_weights = variable_weights
        self.p = p
        self.r = r
        self.max_clusters = max_clusters
        self.n_jobs = n_jobs

    def fit(
        self, X: Any, y: Any = None, sample_weight: Weights | None = None, frequency: Weights | None = None
    ) -> Self:
        """Cluster observations, condensed distances, or square ones with ``metric="precomputed"``.

        The scale of ``sample_weight`` changes nothing, and ``frequency`` counts identical rows. Distances are
        kept without a copy, for descriptions and stability: do not change them afterwards.
        """
        most = check_max_clusters(self.max_clusters)
        X, sample_weight, frequency = split_weights(X, sample_weight, frequency)
        values, labels = read_numbers(X, allow_categories=self.metric == "hamming")
        if values.ndim == 1:
            positions = range(rows_of_distances(values.shape))
            labels = LineNames(positions, positions)
        require_shape(len(labels.rows), len(labels.columns))
        space = self._read_space(values, labels, sample_weight, frequency)
        if self.n_clusters is not None:
            check_clusters(self.n_clusters, space)
        # A frame goes as it is, so that messages name its labels.
        tree = linkage(
            X if is_labelled(X) else values,
            self.method,
            self.metric,
            space.weights.masses,
            self.n_jobs,
            variable_weights=self.variable_weights,
            p=self.p,
            r=self.r,
        )
        self._start(space, tree, most)
        self._choose(self.n_clusters)
        self._fitted_columns = fitted_columns(labels, "HierarchicalClustering")
        return self

    def _read_space(
        self, values: Any, labels: LineNames, sample_weight: Weights | None, frequency: Weights | None
    ) -> Space:
        if self.metric == "precomputed" or values.ndim == 1:
            rows_of_distances(values.shape)  # Refuses a matrix that is not square.
            weights = RowWeights.read(sample_weight, frequency, labels.rows)
            return DistanceSpace(row_index(labels), weights, None, kernels.Recipe(self.method), values)
        scales = self.variable_weights
        return (PointSpace if self.metric in ("euclidean", "sqeuclidean") else MetricSpace)(
            row_index(labels),
            RowWeights.read(sample_weight, frequency, labels.rows),
            column_index(labels),
            kernels.Recipe(self.method, self.metric, self.p, self.r),
            np.array(values),
            None if scales is None else read_weights("variable_weights", scales, labels.columns, "column"),
        )

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags
