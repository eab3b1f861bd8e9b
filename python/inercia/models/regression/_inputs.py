"""Reads what a regression is fitted to: rows of data, or a matrix."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from inercia._errors import listing, quote, repeats
from inercia.kernels._arguments import Floats
from inercia.resample._design import Design
from inercia.tables._coding import Coding, as_predictors
from inercia.tables._frames import object_index
from inercia.tables._inputs import Weights, is_labelled
from inercia.tables._kept import MOST_COPIED, keep_table
from inercia.tables._labelled import Labels, positions
from inercia.tables._matrix import CovarianceMatrix
from inercia.tables._numeric import FittedColumns, NumericTable
from inercia.tables._terms import ColumnTerms, Interactions, Terms
from inercia.tables._variables import as_frame, in_order_of

from ._least_squares import Triangle, well_conditioned_factor
from ._observations import Observations


class Inputs(NamedTuple):
    """Coded predictors and a response, in the rows of positive weight. ``masses`` is None if all are 1."""

    supplied: FittedColumns
    terms: Terms
    predictors: NumericTable
    response: NDArray[Any]
    name: Hashable
    design: Design
    masses: Floats | None

    @classmethod
    def read(
        cls,
        X: Any,
        y: Any,
        owner: str,
        options: dict[str, Any],
        formula: str | None = None,
        categorical: Labels | None = None,
        interactions: Interactions | None = None,
        choose: Callable[[pd.Index], pd.Index] | None = None,
    ) -> Self:
        """Read the arguments of ``fit``. ``y`` and each of the design's ``options`` may name a column.

        The other columns are the predictors, or those of them that the formula or ``choose`` picks.
        """
        data: Any = as_predictors(X)
        response, name, used = _read_response(data, y, isinstance(X, pd.DataFrame | pd.Series))
        if all(given is None for given in options.values()):
            design, masses = Design.simple(len(data)), None
        else:
            frame = pd.DataFrame(data, copy=False)
            design, columns = Design.read(frame, None, **options)
            if not design.weights.frequencies.all():
                rows = np.flatnonzero(design.weights.frequencies)
                data, (design, _) = frame.iloc[rows], Design.read(frame, rows, **options)
                response = None if response is None else response[rows]
            used, masses = used + columns, design.weights.masses
        whole, data = data, pd.DataFrame(data, copy=False).drop(columns=used) if used else data
        labels = data.columns if isinstance(data, pd.DataFrame) else pd.RangeIndex(data.shape[1])
        supplied = FittedColumns(labels, is_labelled(X), owner)
        terms: Terms
        if formula is None:
            if choose is not None and len(chosen := choose(labels)) < len(labels):
                data = as_frame(data)[chosen]
            coding, table = Coding.learn(
                data, owner, categorical, None if masses is None else design.weights.frequencies
            )
            columnar = ColumnTerms.learn(coding, table, interactions, masses)
            terms, table, left = columnar, columnar.with_products(table), None
        elif interactions:
            raise ValueError("With a formula, write the interactions in it, as in 'y ~ x * m'.")
        else:
            from inercia.tables._formula import FormulaTerms

            terms, table, left = FormulaTerms.learn(
                formula, as_frame(whole), labels, owner, categorical, design.weights
            )
        if left is not None:
            if response is not None and not np.array_equal(left, response):
                raise ValueError(f"y differs from the formula's response, {quote(left.name)}. Give only one.")
            response, name = left.to_numpy(), left.name
            supplied = replace(supplied, labels=labels.drop([name], errors="ignore"))
        if response is None:
            raise ValueError(
                f"{owner} requires y to be passed, but the target y is None. Give the response, or its label."
            )
        if repeated := repeats(table.columns):
            raise ValueError(
                f"More than one column of the model is labelled {repeated}. Rename or remove one."
            )
        return cls(supplied, terms, table, response, name, design, masses)

    def numbers(self) -> NDArray[Any]:
        """Return a numeric response."""
        if self.response.dtype.kind in "biuf":
            return self.response
        column = pd.Series(self.response, self.predictors.rows).infer_objects().to_frame(self.name)
        return NumericTable.read(column, "The response must be a number.").to_numpy()[:, 0]

    def two_classes(self) -> NDArray[Any]:
        """Return the two values of a response, sorted."""
        values, name = self.response, quote(self.name)
        for row in np.flatnonzero(~np.isfinite(values) if values.dtype.kind == "f" else pd.isna(values))[:1]:
            raise ValueError(
                f"The response {name} is missing (NaN) or infinite in row "
                f"{quote(self.predictors.rows[row])}. Drop that row."
            )
        classes = pd.unique(values)
        if len(classes) == 1:
            raise ValueError(f"The response {name} has only one class, {listing(classes)}. It needs two.")
        if len(classes) > 2:
            numbers = values.dtype.kind == "f" and (classes % 1).any()
            raise ValueError(
                f"Only binary classification is supported, but the response {name} has the "
                f"{'continuous ' * bool(numbers)}values {listing(classes, 4)}. Merge them into two, or use "
                f"{'LinearRegression' if numbers else 'DiscriminantAnalysis'}."
            )
        return (
            np.sort(classes)
            if classes.dtype != object
            else np.asarray(pd.Index(classes.tolist()).factorize(sort=True)[1])
        )

    def decompose(self, response: NDArray[Any], *, quick: bool = False) -> tuple[Triangle, Observations]:
        """Return the triangle of the predictors and this response, and keep them.

        A ``quick`` one comes from cross-products where they are accurate enough to start an iteration.
        """
        arrays = (*self.predictors.arrays, response.astype(np.float64, copy=False))
        labels = [*self.predictors.columns, self.name]
        table = NumericTable(arrays, self.predictors.rows, object_index(labels), self.predictors.named)
        products = table.moments(self.masses) if quick or len(response) * len(labels) > MOST_COPIED else None
        if (
            products is not None
            and quick
            and (upper := well_conditioned_factor(products.matrices[0])) is not None
        ):
            moments = products._replace(matrices=upper[None])
        else:
            moments = table.moments(self.masses, triangular=True)
        kept = keep_table(table, products or moments, self.masses)
        return Triangle.of(moments, labels), Observations(kept, list(range(len(labels))), self.design)


def read_matrix(
    matrix: Any,
    n: int,
    response: Hashable,
    owner: str,
    means: Weights | None,
    deviations: Weights | None,
    choose: Callable[[pd.Index], pd.Index] | None = None,
) -> tuple[FittedColumns, Terms, Triangle]:
    """Read the arguments of ``fit_matrix``. ``choose`` picks the predictors among the other variables."""
    covariances = CovarianceMatrix.read(matrix, n)
    (last,) = positions([response], covariances.labels, "response").tolist()
    supplied = FittedColumns(covariances.labels.delete(last), covariances.named, owner)
    if supplied.labels.empty:
        raise ValueError("The matrix has no variable besides the response. Add a predictor.")
    used = supplied if choose is None else FittedColumns(choose(supplied.labels), True, owner)
    columns = [*covariances.labels.get_indexer(used.labels).tolist(), last]
    return (
        supplied,
        ColumnTerms.learn(Coding(used, {})),
        Triangle.of_matrix(covariances, columns, means, deviations),
    )


def _read_response(data: Any, y: Any, labelled: bool) -> tuple[NDArray[Any] | None, Hashable, list[Hashable]]:
    """Return the values and the name of ``y``, and the column of ``data`` that it names, if it does."""
    if y is None:
        return None, "y", []
    if np.isscalar(y):
        frame = as_frame(data)
        column = frame.iloc[:, positions(y, frame.columns, "y")[0]]
        return column.to_numpy(), column.name, [column.name]
    if not hasattr(y, "to_frame") and not hasattr(y, "columns"):
        values = (
            y
            if type(y) is np.ndarray
            else as_frame(y).infer_objects().to_numpy().reshape(np.asarray(y).shape)
        )
        if len(values) != len(data):
            raise ValueError(f"y has {len(values):,} values for {len(data):,} rows. Give one for each.")
        return values if values.ndim == 1 else column_or_1d(values, warn=True), "y", []
    rows = data.index if isinstance(data, pd.DataFrame) else pd.RangeIndex(len(data))
    frame = in_order_of(rows, y, labelled=labelled, name="y")
    if frame.shape[1] > 1:
        raise ValueError(f"y has {frame.shape[1]} columns. Fit a model for each, or use PLS.")
    return frame.iloc[:, 0].to_numpy(), "y" if getattr(y, "name", 0) in (None, "") else frame.columns[0], []
