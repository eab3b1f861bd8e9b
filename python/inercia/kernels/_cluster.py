"""Agglomerative trees from arrays."""

import math
import numbers

import numpy as np
from numpy.typing import ArrayLike

from inercia._errors import check_choice

from ._arguments import Floats, as_array, as_floats, as_integers, require_memory, thread_count
from ._loader import native

# Both are in the order of the C++ enumerations.
METHODS = ("single", "complete", "average", "weighted", "centroid", "median", "ward")
METRICS = ("euclidean", "sqeuclidean", "cityblock", "chebyshev", "minkowski", "hamming", "correlation")
GEOMETRIC_METHODS = ("centroid", "median", "ward")
# For so few rows, allocating weights and asking for the machine's memory take as long as the tree.
_FEW = 1000
_ONES = np.ones(_FEW)


def linkage_of_points(
    points: ArrayLike,
    method: str = "ward",
    metric: str = "euclidean",
    masses: ArrayLike | None = None,
    *,
    variable_weights: ArrayLike | None = None,
    p: float | None = None,
    r: float | None = None,
    n_jobs: int | None = None,
) -> Floats:
    """Cluster the rows of a matrix, and return SciPy's linkage matrix.

    This is `inercia.linkage` without labels or warnings; its options are described there.

    Parameters
    ----------
    points : array of shape (n, variables)
        Finite, with at least two rows.
    method, metric : str
        SciPy's names. ``"centroid"``, ``"median"`` and ``"ward"`` need ``"euclidean"``.
    masses : array of shape (n,), optional
        Not negative, and used as given. A row without mass joins its nearest row at height 0.
    variable_weights : array of shape (variables,), optional
        Not negative. Each multiplies its variable's term in the distance.
    p, r : float, optional
        The exponents of ``"minkowski"``, ``(sum(w * abs(x - y) ** p)) ** (1 / r)``. By default 2 and ``p``.
    n_jobs : int, optional
        The number of threads, which does not change the result.

    Examples
    --------
    >>> linkage_of_points([[0], [1], [5]], "average").tolist()
    [[0.0, 1.0, 1.0, 2.0], [2.0, 3.0, 4.5, 3.0]]
    """
    check_choice("method", method, METHODS)
    check_choice("metric", metric, METRICS)
    if method in GEOMETRIC_METHODS and metric != "euclidean":
        raise ValueError(
            f"method={method!r} is defined for Euclidean distances, not for metric={metric!r}. Use "
            "method='average', or pass the distances with metric='precomputed' to treat them as Euclidean."
        )
    metric, p, r = _resolve_exponents(metric, p, r)
    points = as_floats("points", points, 2)
    return native.linkage_of_points(
        points,
        _weights_or_ones("masses", masses, points.shape[0]),
        _weights_or_ones("variable_weights", variable_weights, points.shape[1]),
        METHODS.index(method),
        METRICS.index(metric),
        p,
        r,
        thread_count(n_jobs),
        _require_table,
    )


def linkage_of_distances(
    distances: ArrayLike, method: str = "ward", masses: ArrayLike | None = None, *, n_jobs: int | None = None
) -> Floats:
    """Cluster rows whose distances are given, and return SciPy's linkage matrix.

    Parameters
    ----------
    distances : array of shape (n * (n - 1) / 2,) or (n, n)
        Finite and not negative. Of a square matrix, only the part above the diagonal is read.
    method : str
        SciPy's name. ``"centroid"``, ``"median"`` and ``"ward"`` take the distances to be Euclidean.
    masses : array of shape (n,), optional
        Not negative, and used as given. A row without mass joins its nearest row at height 0.
    n_jobs : int, optional
        The number of threads, which does not change the result.

    Examples
    --------
    >>> linkage_of_distances([1, 5, 4], "complete").tolist()
    [[0.0, 1.0, 1.0, 2.0], [2.0, 3.0, 5.0, 3.0]]
    """
    check_choice("method", method, METHODS)
    given = as_array("distances", distances)
    rows = rows_of_distances(given.shape)
    return native.linkage_of_distances(
        as_floats("distances", given, given.ndim).ravel(),
        _weights_or_ones("masses", masses, rows),
        METHODS.index(method),
        thread_count(n_jobs),
        _require_table,
    )


def linkage_of_codes(
    codes: ArrayLike,
    variable_weights: ArrayLike | None = None,
    *,
    nested: bool = False,
    n_jobs: int | None = None,
) -> Floats:
    """Cluster rows of categories by Ward's method, and return SciPy's linkage matrix.

    The squared distance between two rows is the total weight of the variables on which they differ.

    Parameters
    ----------
    codes : array of shape (n, variables)
        The categories of each variable, numbered from 0 and below n.
    variable_weights : array of shape (variables,), optional
        Positive, and used as given. By default 1 each.
    nested : bool
        Force the tree to split on the first variable, each side on the second, and so on.
    n_jobs : int, optional
        The number of threads, which does not change the result.

    Examples
    --------
    >>> linkage_of_codes([[0, 0], [0, 1], [1, 0], [1, 1]], [8, 1]).tolist()
    [[0.0, 1.0, 1.0, 2.0], [2.0, 3.0, 1.0, 2.0], [4.0, 5.0, 4.0, 4.0]]
    """
    codes = as_integers("codes", codes, 2)
    rows, variables = codes.shape
    last_codes = codes.max(axis=0, initial=0).clip(max=rows)
    columns = int(np.where(last_codes > 1, last_codes + 1, 1).sum())
    # The indicators, their scaled copy, and two double-length copies while the search tree is built.
    require_memory(
        6 * 8 * rows * columns,
        f"Coding {rows:,} rows in {columns:,} columns",
        "Pool the rare categories, or drop the variables that have most.",
    )
    return native.linkage_of_codes(
        codes,
        _weights_or_ones("variable_weights", variable_weights, variables),
        bool(nested),
        thread_count(n_jobs),
        _require_table,
    )


def rows_of_distances(shape: tuple[int, ...]) -> int:
    """Return the number of rows that condensed or square distances of this shape are between."""
    if len(shape) == 2 and shape[0] == shape[1]:
        return shape[0]
    if len(shape) != 1:
        raise ValueError(f"Distances must be a square matrix or a condensed vector, but have shape {shape}.")
    rows = (1 + math.isqrt(1 + 8 * shape[0])) // 2
    if rows * (rows - 1) // 2 != shape[0]:
        raise ValueError(
            f"A vector is read as the n(n - 1)/2 distances between n rows, and no n gives {shape[0]:,}. "
            "To cluster the values of one variable, pass them as a column: X.reshape(-1, 1)."
        )
    return rows


def _weights_or_ones(name: str, weights: ArrayLike | None, count: int) -> Floats:
    if weights is None:
        return _ONES[:count] if count <= _FEW else np.ones(count)
    values = as_floats(name, weights, 1)
    if len(values) != count:
        raise ValueError(f"{name} must have {count:,} entries, not {len(values):,}.")
    return values


def _resolve_exponents(metric: str, p: float | None, r: float | None) -> tuple[str, float, float]:
    """Fill in the defaults, and name the plainer metric that a power distance equals, if there is one."""
    if metric != "minkowski":
        if p is not None or r is not None:
            raise ValueError(f"p and r are the exponents of metric='minkowski', not of metric={metric!r}.")
        return metric, 2, 2
    p = 2 if p is None else p
    r = p if r is None else r
    if p == r == math.inf:
        return "chebyshev", 2, 2
    for name, value in (("p", p), ("r", r)):
        if not isinstance(value, numbers.Real) or not 0 < value < math.inf:
            raise ValueError(f"{name} must be a positive, finite number, not {value!r}.")
    plainer = {(1.0, 1.0): "cityblock", (2.0, 1.0): "sqeuclidean", (2.0, 2.0): "euclidean"}
    return plainer.get((p, r), metric), p, r


def _require_table(rows: int) -> None:
    if rows <= _FEW:
        return
    require_memory(
        4 * rows * (rows - 1),
        f"The distances between {rows:,} rows",
        "From observations, method='ward', 'centroid', 'median' and 'single' need no such matrix. "
        "Use one of them, or cluster a sample.",
    )
