"""Agglomerative clustering, with SciPy's names and SciPy's result."""

from typing import Any

from inercia._errors import check_choice, warn
from inercia.kernels._arguments import Floats
from inercia.kernels._cluster import METRICS, linkage_of_distances, linkage_of_points, rows_of_distances
from inercia.tables._inputs import LineNames, Weights, is_series, read_numbers, read_weights, require_shape

from ._faults import distance_fault, looks_like_distances, point_fault, square_fault

_METRICS = (*METRICS, "precomputed")


def linkage(
    X: Any,
    method: str = "ward",
    metric: str = "euclidean",
    weights: Weights | None = None,
    n_jobs: int | None = None,
    *,
    variable_weights: Weights | None = None,
    p: float | None = None,
    r: float | None = None,
) -> Floats:
    """Build the exact agglomerative tree of the rows of ``X``.

    Parameters
    ----------
    X : array or frame
        Observations in rows, or a vector of condensed distances as `scipy.spatial.distance.pdist` gives
        them, or square distances with ``metric="precomputed"``. It is never modified.
    method : {"ward", "single", "complete", "average", "weighted", "centroid", "median"}
        Ward, centroid and median linkage need Euclidean distances, and take given ones to be so. From
        observations, they and single linkage need no distance matrix.
    metric : {"euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "hamming", "correlation", \
"precomputed"}
        ``"hamming"`` is the share of variables that differ, and also takes columns of categories.
    weights : array or mapping, optional
        The mass of each row, used as given: a mass of 3 acts as three identical rows. A row of mass 0 has
        no influence, and joins the nearest row with mass at height 0.
    n_jobs : int, optional
        The number of threads, by default all cores. It does not change the result.
    variable_weights : array or mapping, optional
        Multiplies each variable's term in the distance, as SciPy's ``w`` does.
    p, r : float, optional
        The exponents of ``"minkowski"``, the power distance ``sum(w * abs(x - y) ** p) ** (1 / r)``.
        By default ``p`` is 2 and ``r`` is ``p``.

    Returns
    -------
    numpy.ndarray of shape (n - 1, 4)
        SciPy's linkage matrix. Row i joins two clusters into cluster n + i, and gives the height and the
        number of rows. A Ward height is ``sqrt(2 * gain in inertia)``.

    Notes
    -----
    A cluster stands at the position of its first row. Of the pairs whose heights agree to rounding, the one
    with the earliest cluster merges first, and then the one with the earliest partner. Single linkage applies
    this rule to the two nearest rows of each pair.

    Examples
    --------
    >>> linkage([[0], [1], [10], [11]], "complete").tolist()
    [[0.0, 1.0, 1.0, 2.0], [2.0, 3.0, 1.0, 2.0], [4.0, 5.0, 11.0, 4.0]]
    >>> linkage([[0], [3]], weights=[4, 4]).tolist()
    [[0.0, 1.0, 6.0, 2.0]]
    """
    check_choice("metric", metric, _METRICS)
    values, labels = read_numbers(X, allow_categories=metric == "hamming")
    if metric == "precomputed" or values.ndim == 1:
        if metric != "precomputed" and is_series(X):
            raise ValueError(
                "A Series could be one variable or condensed distances. Pass X.to_frame() for the first, "
                "or metric='precomputed' for the second."
            )
        if variable_weights is not None or p is not None or r is not None:
            raise ValueError(
                "variable_weights, p and r apply to observations. Leave them out with distances."
            )
        return _from_distances(values, labels, method, weights, n_jobs)

    require_shape(*values.shape)
    masses = None if weights is None else read_weights("weights", weights, labels.rows, "row")
    if variable_weights is not None:
        variable_weights = read_weights("variable_weights", variable_weights, labels.columns, "column")
    if looks_like_distances(values, labels):
        warn(
            "X looks like a matrix of distances, but its rows are being clustered as observations. "
            'If it holds distances, pass metric="precomputed".'
        )
    try:
        return linkage_of_points(
            values, method, metric, masses, variable_weights=variable_weights, p=p, r=r, n_jobs=n_jobs
        )
    except ValueError as refusal:
        raise ValueError(point_fault(values, labels, metric, variable_weights) or str(refusal)) from None


def _from_distances(
    distances: Floats, labels: LineNames, method: str, weights: Weights | None, n_jobs: int | None
) -> Floats:
    rows = rows_of_distances(distances.shape)
    require_shape(rows, rows)
    if distances.ndim == 1:
        labels = LineNames(range(rows), range(rows))
    elif fault := square_fault(distances, labels):
        raise ValueError(fault)
    masses = None if weights is None else read_weights("weights", weights, labels.rows, "row")
    try:
        return linkage_of_distances(distances, method, masses, n_jobs=n_jobs)
    except ValueError as refusal:
        raise ValueError(distance_fault(distances, labels) or str(refusal)) from None
