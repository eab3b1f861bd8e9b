"""Classical multidimensional scaling: a map from the dissimilarities between objects."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist, pdist
from sklearn.utils import Tags

from inercia._errors import check_choice, listing, warn
from inercia.cluster._faults import looks_like_distances
from inercia.factor._base import axes_wanted, coordinates_like
from inercia.factor._cloud import Cloud
from inercia.factor.numeric._pca import PCA
from inercia.kernels._arguments import Floats, require_memory
from inercia.kernels._scaling import Scaling
from inercia.resample._axes_test import AxesTest
from inercia.resample._bootstrap import Bootstrap
from inercia.resample._pvalues import SimulatedTest
from inercia.tables._groups import split_weights
from inercia.tables._inputs import LineNames, fault_of, first_where
from inercia.tables._numeric import LARGEST, FittedColumns, NumericTable
from inercia.tables._weights import RowWeights

from ._solution import CONSTANTS, ScalingSolution, read_dissimilarities
from ._views import ScalingViews

_METRICS = (
    *("euclidean", "precomputed", "sqeuclidean", "cityblock", "chebyshev", "hamming", "correlation"),
    *("cosine", "braycurtis", "canberra", "jaccard"),
)
_WORTH_A_WARNING = 0.01  # Of the first eigenvalue.
_BLOCK = 1 << 19  # Dissimilarities of new objects that are held at once.


class MDS(ScalingViews):
    """Classical scaling, or principal coordinates: points whose distances come nearest to dissimilarities.

    Parameters
    ----------
    n_components : int or None
        The most axes to keep; None keeps all that have a positive eigenvalue.
    metric : str
        ``"precomputed"`` takes square or condensed dissimilarities. ``"euclidean"`` takes data, and is `PCA`
        without scaling. The others are SciPy's sqeuclidean, cityblock, chebyshev, hamming, correlation,
        cosine, braycurtis, canberra and jaccard.
    additive_constant : {None, "triangle", "cailliez", "lingoes"}
        Add to the dissimilarities the least constant that gives the triangle inequality, or that leaves no
        negative eigenvalue; or add to their squares twice the least constant that leaves none.
    n_jobs : int or None
        Threads for dissimilarities; None uses every core. The result does not depend on it.

    Attributes
    ----------
    eigenvalues_ : array
        The positive ones, as variances: those of the double-centred matrix, over the number of objects.
    total_inertia_ : float
        The sum of all of them, the negative ones included.
    rows_, columns_ : Cloud
        The objects, and for Euclidean data the variables.
    additive_constant_ : float
        The constant that was used, or 0.
    notes_ : list of str

    Examples
    --------
    >>> MDS(metric="precomputed").fit_transform([[0, 1, 5], [1, 0, 4], [5, 4, 0]]).round(9).tolist()
    [[-2.0], [-1.0], [3.0]]
    """

    def __init__(
        self,
        n_components: int | None = 2,
        metric: str = "euclidean",
        additive_constant: Literal["triangle", "cailliez", "lingoes"] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.n_components = n_components
        self.metric = metric
        self.additive_constant = additive_constant
        self.n_jobs = n_jobs

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None, *, frequency: Any = None) -> Self:
        """Scale the rows of ``X``. ``sample_weight`` gives masses, and ``frequency`` counts copies.

        Each is a value for every row, or the label of a column of ``X``.
        """
        count, constant, points = axes_wanted(self.n_components), self.additive_constant, None
        check_choice("metric", self.metric, _METRICS)
        if constant is not None:
            check_choice("additive_constant", constant, CONSTANTS)
        X, sample_weight, frequency = split_weights(X, sample_weight, frequency)
        if self.metric == "precomputed":
            values, labels = read_dissimilarities(X)
            rows, columns = labels.rows, FittedColumns(labels.columns, hasattr(X, "columns"), "MDS")
        else:
            table = NumericTable.read(X)
            rows, columns = table.rows, FittedColumns(table.columns, table.named, "MDS")
            if len(rows) == len(table.columns) > 1 and looks_like_distances(
                table.to_numpy(), LineNames(rows, rows)
            ):
                raise ValueError(
                    "X is square and symmetric, with a diagonal of zeros. For dissimilarities, pass "
                    'metric="precomputed".'
                )
        weights = RowWeights.read(sample_weight, frequency, rows)
        if np.count_nonzero(weights.masses) < 2:
            raise ValueError("MDS needs two objects or more, but has 1 sample.")

        solution: PCA | ScalingSolution
        if self.metric == "euclidean" and constant != "triangle":
            solution = PCA(self.n_components, scale=False).fit(
                X, sample_weight=sample_weight, frequency=frequency
            )
            self.rows_, self.columns_, self.notes_ = solution.rows_, solution.columns_, list(solution.notes_)
            self.eigenvalues_, self.total_inertia_ = solution.eigenvalues_, solution.total_inertia_
            self.additive_constant_ = 0.0
        else:
            if constant is not None and weights.frequencies.max() > 1:
                raise ValueError(
                    "An additive constant would part the identical objects that frequency counts. Repeat "
                    "them, or pass the counts as sample_weight to keep them together."
                )
            if self.metric != "precomputed":
                require_memory(
                    4 * len(rows) ** 2,
                    f"The dissimilarities of {len(rows):,} rows",
                    "Scale a sample, and project the rest.",
                )
                values = _dissimilarities(points := _points(table, self.metric), self.metric)
            masses = weights.masses / weights.masses.sum()
            solution = ScalingSolution.of(
                Scaling(values, masses, n_jobs=self.n_jobs), points is None, rows, constant, count
            )
            self._adopt(solution)
        self._solution, self._points, self._fitted_columns, self._weights = solution, points, columns, weights
        self._metric, self._constant = self.metric, constant
        self._rows_are_individuals = isinstance(solution, PCA) or rows.dtype.kind == "i"
        self.supplementary_rows_ = self.supplementary_columns_ = Cloud.empty(self.eigenvalues_)
        return self

    def fit_transform(self, X: Any, y: Any = None, **options: Any) -> Any:
        """Fit, and return the coordinates of the objects. ``options`` go to `fit`."""
        return coordinates_like(X, self.fit(X, y, **options).rows_)

    def project_rows(self, X: Any) -> Cloud:
        """Place new objects: from their data, or from precomputed dissimilarities to the fitted ones."""
        solution = self._fitted
        if isinstance(solution, PCA):
            return solution.project_rows(X)
        table, parts = self._fitted_columns.read(X), []
        step = _BLOCK // len(solution.labels) + 1
        for first in range(0, table.shape[0], step):
            block = table.take(slice(first, first + step))
            if self._points is None:
                cells = block.to_numpy()
            else:
                cells = _dissimilarities(_points(block, self._metric), self._metric, self._points)
            if (bad := first_where(~((cells >= 0) & (cells < LARGEST)))) is not None:
                place = LineNames(block.rows, solution.labels).cell(*bad)
                fault = f"{cells[bad]:g}" if 0 < cells[bad] < np.inf else fault_of(cells[bad])
                raise ValueError(f"The dissimilarity at {place} is {fault}. Use a number from 0 to 1e100.")
            parts.append(solution.place(cells))
        places, squares = map(np.concatenate, zip(*parts, strict=True))
        return Cloud(
            table.rows,
            places,
            self.eigenvalues_,
            np.full(len(places), 1 / len(solution.labels)),
            squares,
            False,
        )

    def test(self, n_resamples: int = 9999, **options: Any) -> AxesTest:
        """Return `PCA.test` with these ``options``, for Euclidean data."""
        return self._analysis("test").test(n_resamples, **options)

    def bootstrap(self, n_resamples: int = 9999, **options: Any) -> Bootstrap:
        """Return `PCA.bootstrap` with these ``options``, for Euclidean data."""
        return self._analysis("bootstrap").bootstrap(n_resamples, **options)

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.pairwise = tags.input_tags.positive_only = self.metric == "precomputed"
        return tags

    def _analysis(self, call: str) -> PCA:
        if not isinstance(solution := self._fitted, PCA):
            raise ValueError(
                f"{call}() resamples the individuals behind Euclidean distances, and dissimilarities have "
                'none. Fit on their variables with metric="euclidean", or use CA for a table of counts.'
            )
        return solution

    def _adopt(self, solution: ScalingSolution) -> None:
        self.eigenvalues_, self.total_inertia_ = solution.eigenvalues, solution.trace
        self.rows_, self.columns_, self.notes_ = solution.rows(), Cloud.empty(solution.eigenvalues), []
        self.additive_constant_ = float(solution.shift or solution.offset / 2)
        if not solution.trace:
            self.notes_.append("All the dissimilarities are 0, so there are no axes.")
        elif (share := -solution.least_seen / solution.eigenvalues[0]) > _WORTH_A_WARNING:
            self.notes_.append(
                f"The dissimilarities are not Euclidean: a negative eigenvalue is at least "
                f"{int(100 * share)}% the size of the first. See plot_shepard(), or use "
                'additive_constant="cailliez".'
            )
        warn(*self.notes_)

    def _row_frequencies(self) -> Floats | None:
        return self._weights.frequencies

    def _null_eigenvalues(self, null: Floats, test: SimulatedTest, eigenvalue: float) -> Floats:
        return self._analysis("test")._null_eigenvalues(null, test, eigenvalue)


def _points(table: NumericTable, metric: str) -> NDArray[Any]:
    """Copy the rows, and name any for which the metric has no meaning."""
    table.require_finite()
    cells = table.to_numpy()
    if metric == "braycurtis" and (bad := first_where(cells < 0)) is not None:
        raise ValueError(
            f"The value at {LineNames(table.rows, table.columns).cell(*bad)} is {cells[bad]:g}, but "
            'metric="braycurtis" compares amounts of at least 0. Correct it, or use "cityblock".'
        )
    if metric in ("cosine", "correlation"):
        flat = (cells == (0 if metric == "cosine" else cells[:, :1])).all(axis=1)
        if flat.any():
            raise ValueError(
                f"The row {listing(table.rows[flat])} is {'all 0' if metric == 'cosine' else 'constant'}, so "
                f"it has no {metric} with the others. Drop it, or choose another metric."
            )
    return cells != 0 if metric == "jaccard" else cells


def _dissimilarities(points: NDArray[Any], metric: Any, others: NDArray[Any] | None = None) -> Floats:
    found: Floats = pdist(points, metric) if others is None else cdist(points, others, metric)
    if metric == "braycurtis":
        found[np.isnan(found)] = 0  # Two empty rows are alike, as they are under Jaccard's.
    return found
