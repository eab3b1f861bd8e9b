"""Least squares from the triangle of a QR decomposition, which also gives every submodel."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.linalg.lapack import dpotrf, dtrtrs

from inercia import kernels
from inercia._errors import listing, quote
from inercia.kernels._arguments import Floats
from inercia.kernels._regression import bootstrap_regressions
from inercia.resample._run import Run
from inercia.tables._inputs import Weights
from inercia.tables._matrix import CovarianceMatrix, collinear, correlations_of, spectrum

COLLINEAR = 1e-7  # The share of a column's length that the earlier ones must leave.
COLLINEAR_REPLICATE = "their predictors were collinear or constant, as when a rare level is not drawn"
_ROUNDING = 4e-16


@dataclass(frozen=True, eq=False)
class Triangle:
    """The upper R whose R'R is the centred cross-product of ``n`` rows. The last column is the response."""

    upper: Floats
    means: Floats
    n: float
    labels: list[Hashable]

    @classmethod
    def of(cls, moments: kernels.Moments, labels: list[Hashable]) -> Self:
        """Take the result of `triangular_moments`, with weights that add up to a whole number."""
        return cls(moments.matrices[0], moments.means[0], float(np.rint(moments.totals[0])), labels)

    @classmethod
    def of_matrix(
        cls, matrix: CovarianceMatrix, columns: list[int], means: Weights | None, deviations: Weights | None
    ) -> Self:
        """Factor the covariances of these columns. ``deviations`` replace the matrix's own."""
        labels = matrix.labels[columns]
        correlations, spreads = correlations_of(matrix.values[np.ix_(columns, columns)])
        values, vectors = spectrum(correlations, labels)
        if len(dependent := collinear(values, vectors, labels)):
            raise ValueError(
                f"The matrix is not positive definite: {listing(dependent)} are collinear. Remove one."
            )
        if deviations is None and means is not None and np.allclose(spreads, 1):
            raise ValueError("With a matrix of correlations, means need their deviations too. Give both.")
        if deviations is not None:
            spreads = _for_each("deviations", deviations, matrix.labels, columns)
            for label in labels[spreads <= 0]:
                raise ValueError(f"deviations must be positive, but that of {quote(label)} is not.")
        centre = (
            np.zeros(len(columns)) if means is None else _for_each("means", means, matrix.labels, columns)
        )
        upper = np.linalg.cholesky(correlations).T * spreads * np.sqrt(matrix.n - 1)
        return cls(upper, centre, matrix.n, labels.tolist())

    @property
    def size(self) -> int:
        """The number of predictors."""
        return len(self.labels) - 1

    @cached_property
    def lengths(self) -> Floats:
        """The root of each column's centred sum of squares."""
        return np.asarray(np.sqrt(np.einsum("ij,ij->j", self.upper, self.upper)))

    @cached_property
    def slopes(self) -> Floats:
        """The coefficients of the response on all the others."""
        return np.asarray(dtrtrs(self.upper[:-1, :-1], self.upper[:-1, -1])[0] if self.size else ())

    @property
    def standardized(self) -> Floats:
        """The slopes in standard deviations."""
        return np.asarray(self.slopes * self.lengths[:-1] / self.lengths[-1])

    @property
    def residual(self) -> float:
        """The sum of squares that the predictors leave."""
        return float(self.upper[-1, -1] ** 2)

    @property
    def exact(self) -> bool:
        """Whether the predictors leave only rounding."""
        return bool(self.upper[-1, -1] <= 1e-13 * self.lengths[-1] + self._noise[-1])

    @property
    def notes(self) -> list[str]:
        """What deserves a warning."""
        return ["The predictors fit the response exactly, so the errors are only rounding."] * self.exact

    @cached_property
    def _noise(self) -> Floats:
        return np.asarray(_ROUNDING * np.abs(self.means) * np.sqrt(self.n))

    def take(self, columns: list[int]) -> Self:
        """Return the triangle of these columns, in this order."""
        labels = [self.labels[k] for k in columns]
        return type(self)(upper_of(self.upper[:, columns]), self.means[columns], self.n, labels)

    def require_estimable(self) -> None:
        """Name what leaves a coefficient or its error undefined."""
        if self.n <= self.size + 1:
            raise ValueError(
                f"The model has {self.size + 1} coefficients, and needs more rows than that, but has "
                f"n_samples={self.n:.0f}. Use fewer predictors, or PLS."
            )
        if self.lengths[-1] <= self._noise[-1]:
            raise ValueError(
                f"The response {quote(self.labels[-1])} is constant, so there is nothing to explain."
            )
        for k in np.flatnonzero(self.upper.diagonal() <= COLLINEAR * self.lengths + self._noise)[:1]:
            if k == self.size:
                return
            if self.lengths[k] <= self._noise[k]:
                raise ValueError(f"The predictor {quote(self.labels[k])} is constant. Remove it.")
            parts = np.abs(np.linalg.solve(self.upper[:k, :k], self.upper[:k, k])) * self.lengths[:k]
            others = [self.labels[j] for j in np.flatnonzero(parts > 1e-5 * parts.max())]
            raise ValueError(
                f"The predictor {quote(self.labels[k])} is collinear with {listing(others)}: it follows from "
                "them, so their effects cannot be told apart. Remove one of these."
            )

    def replicates(
        self,
        cells: Floats,
        design: kernels.SurveyDesign,
        equations: Sequence[tuple[int, int]],
        count: int,
        run: Run,
        standardized: bool,
    ) -> Floats:
        """Resample the distinct rows, and solve the ``equations`` in each replicate."""
        scaled = self.upper / np.sqrt(self.n)
        # Any triangle that can be inverted gives the same regressions, and a response may have no residual.
        scaled[-1, -1] = max(scaled[-1, -1], COLLINEAR * self.lengths[-1] / np.sqrt(self.n))
        whitened = (cells - self.means) @ np.linalg.inv(scaled)
        with run.plan(count, 0, "Bootstrap") as plan:
            return bootstrap_regressions(
                whitened, design, scaled, self.means, equations, plan, standardized=standardized
            )


def _for_each(name: str, given: Any, labels: pd.Index, columns: list[int]) -> Floats:
    """Read a number for each variable that is used: by label, or else in the order of the matrix."""
    if not isinstance(given, Mapping | pd.Series) and np.shape(given) != labels.shape:
        raise ValueError(f"{name} must have a number for each of the matrix's {len(labels)} variables.")
    numbers = pd.Series(given, labels, np.float64).iloc[columns]
    for label in numbers.index[~np.isfinite(numbers)]:
        raise ValueError(f"{name} has no finite number for {quote(label)}. Give one.")
    return numbers.to_numpy()


def well_conditioned_factor(products: Floats) -> Floats | None:
    """Return Cholesky's triangle if it keeps about ten digits, for a caller that can otherwise use QR."""
    upper, failed = dpotrf(products)
    return (
        None if failed or (upper.diagonal() ** 2 <= 1e-6 * products.diagonal()).any() else np.asarray(upper)
    )


def upper_of(columns: Floats) -> Floats:
    """Return the R of a QR decomposition, with no negative entry on its diagonal."""
    upper = np.asarray(np.linalg.qr(columns, mode="r"))
    return np.asarray(upper * np.copysign(1, upper.diagonal())[:, None], np.float64)
