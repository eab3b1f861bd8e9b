"""Coefficients with their uncertainty, from the model's own assumptions or from the sample's design."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.linalg.lapack import dtrtri
from scipy.special import chdtrc, fdtrc, stdtr, stdtrit

from inercia import kernels
from inercia._errors import check_fraction, listing
from inercia.kernels._arguments import Floats, Integers
from inercia.resample._design import Design
from inercia.resample._intervals import normal_point
from inercia.tables._frames import object_index, of_matrix
from inercia.tables._numeric import NumericTable

from ._least_squares import Triangle, upper_of

INTERCEPT = "(Intercept)"
INFERENCE = pd.Index(["estimate", "standard_error", "statistic", "pvalue", "lower", "upper"])


@dataclass(frozen=True, eq=False)
class Coefficients:
    """The coefficients of ``(1, x - centre)``.

    Attributes
    ----------
    upper : array
        The triangle of the information.
    spread : array or float
        A root of the covariances of ``upper @ centred``, or their common standard deviation.
    df : array
        The degrees of freedom of each coefficient's t; infinite for a normal one.
    """

    centre: Floats
    centred: Floats
    upper: Floats
    spread: Floats | float
    df: Floats

    @classmethod
    def least_squares(cls, triangle: Triangle) -> Self:
        """Solve a triangle, with the errors of equal variances."""
        size, df = triangle.size + 1, triangle.n - triangle.size - 1
        upper = np.zeros((size, size))
        upper[0, 0], upper[1:, 1:] = np.sqrt(triangle.n), triangle.upper[:-1, :-1]
        centred = np.concatenate([triangle.means[-1:], triangle.slopes])
        return cls(triangle.means[:-1], centred, upper, np.sqrt(triangle.residual / df), np.full(size, df))

    def robust(self, design: Design, predictors: NumericTable, response: Floats) -> Self:
        """Give least-squares coefficients the errors of the design, or HC2 for a simple random sample."""
        residuals = response - self.predict(predictors)
        if not design.exchangeable:
            return self.under(design, predictors, residuals, 1.0)
        rows = self.times(predictors, self.whitener)
        rest = np.maximum(1 - np.einsum("ij,ij->i", rows, rows), 1e-10)
        rows *= (residuals * np.sqrt(design.weights.frequencies / rest))[:, None]
        return replace(self, spread=_root(rows.T @ rows), df=self._effective_df(design, predictors, 1.0))

    @cached_property
    def uncentring(self) -> Floats:
        """The matrix that turns coefficients of ``(1, x - centre)`` into those of ``(1, x)``."""
        matrix = np.eye(len(self.centred))
        matrix[0, 1:] = -self.centre
        return matrix

    @cached_property
    def whitener(self) -> Floats:
        """The inverse of the triangle."""
        return np.asarray(dtrtri(self.upper)[0])

    @property
    def values(self) -> Floats:
        """The intercept and the slopes."""
        values = self.centred.copy()
        values[0] -= self.centre @ values[1:]
        return values

    @property
    def errors(self) -> Floats:
        """Their standard errors."""
        return np.asarray(np.linalg.norm(self.root(self.uncentring), axis=1))

    @property
    def from_design(self) -> bool:
        """Whether the errors rest on the design, and not on the model."""
        return isinstance(self.spread, np.ndarray)

    def root(self, contrasts: Floats) -> Floats:
        """Return a root of the covariances of ``contrasts @ centred``."""
        return np.asarray(np.dot(contrasts @ self.whitener, self.spread))

    def predict(self, predictors: NumericTable) -> Floats:
        """Return the linear predictor of each row."""
        return self.times(predictors, self.centred[:, None])[:, 0]

    def times(self, predictors: NumericTable, matrix: Floats) -> Floats:
        """Return ``(1, x - centre) @ matrix``."""
        shape = len(predictors.rows), matrix.shape[1]
        product = predictors.project(self.centre, matrix[1:])[0] if self.centre.size else np.zeros(shape)
        product += matrix[0]
        return product

    def table(self, contrasts: Floats, labels: pd.Index, confidence: float = 0.95) -> pd.DataFrame:
        """Return the estimate, standard_error, statistic, pvalue, lower and upper of each contrast."""
        df = self.df[:1]
        if self.from_design:
            # A combination is no surer than its least sure part.
            parts = contrasts + np.outer(contrasts[:, 0], np.append(0, self.centre)) != 0
            df = np.where(parts, self.df, self.df.max()).min(axis=1)
        errors = np.linalg.norm(self.root(contrasts), axis=1)
        return inference_table(contrasts @ self.centred, errors, df, labels, confidence)

    def effects(self, tested: list[int], given: list[int]) -> Floats:
        """Return orthonormal contrasts for what the ``tested`` predictors add to those ``given``."""
        first = [0, *(k + 1 for k in given + tested)]
        order = first + sorted(set(range(len(self.centred))) - set(first))
        return upper_of(self.upper[:, order])[len(given) + 1 : len(first), np.argsort(order)]

    def wald(self, tested: list[int], given: list[int]) -> tuple[float, float]:
        """Return F and its p-value, for what the ``tested`` predictors add to those ``given``."""
        if not tested:
            return np.nan, np.nan
        contrasts, count = self.effects(tested, given), len(tested)
        root, df = self.root(contrasts), float(self.df[1:][tested].mean())
        solved, _, rank, _ = np.linalg.lstsq(root, contrasts @ self.centred, rcond=1e-7)
        statistic = float(solved @ solved) / count if rank == count else np.nan if rank else np.inf
        if self.from_design:
            # Hotelling's law, since each covariance is estimated apart.
            df, statistic = max(df - count + 1, 1), statistic * max(df - count + 1, 1) / max(df, count)
        pvalue = chdtrc(count, count * statistic) if np.isinf(df) else fdtrc(count, df, statistic)
        return statistic, float(pvalue)

    def under(
        self, design: Design, predictors: NumericTable, residuals: Floats, variances: Floats | float
    ) -> Self:
        """Take the errors from the spread of the units' scores within their strata (linearisation)."""
        units, scores = _Units.of(design), self.times(predictors, self.whitener)
        scores *= (design.weights.each * residuals)[:, None]
        found = kernels.moments(units.sums(scores), units.copies, units.strata)
        spread = _root(np.tensordot(found.totals / (found.totals - 1), found.matrices, 1))
        return replace(self, spread=spread, df=self._effective_df(design, predictors, variances))

    def widening(
        self, design: Design, predictors: NumericTable, confidence: float, variances: Floats | float = 1.0
    ) -> Floats:
        """Return how much wider than a normal one each coefficient's bootstrap interval must be."""
        df = self._effective_df(design, predictors, variances)
        # With few rows for each coefficient, replicates spread more than samples do.
        crowding = min(len(df) / design.weights.frequencies.sum(), 0.5)
        return np.asarray(
            (1 - 1.5 * crowding**2) * stdtrit(df, (1 + confidence) / 2) / normal_point(confidence)
        )

    def _effective_df(self, design: Design, predictors: NumericTable, variances: Floats | float) -> Floats:
        """Count the units behind each coefficient: fewer where some have more leverage (Satterthwaite)."""
        directions = self.whitener.T @ self.uncentring.T
        units = _Units.of(design)
        shares = self.times(predictors, self.whitener @ (directions / np.abs(directions).max(axis=0)))
        shares *= shares
        shares *= (design.weights.each**2 * variances)[:, None]
        shares = units.sums(shares)
        effective = (units.copies @ shares) ** 2 / np.einsum("i,ij,ij->j", units.copies, shares, shares)
        most = units.copies.sum() - units.strata.max() - 1
        return np.asarray(np.maximum(effective * most / units.copies.sum(), 1))


def with_intercept(labels: list[Hashable]) -> pd.Index:
    """Label the coefficients of these predictors."""
    return object_index([INTERCEPT, *labels])


def inference_table(
    estimates: Floats, errors: Floats, df: Floats, labels: pd.Index, confidence: float
) -> pd.DataFrame:
    """Add Student's tests and intervals to estimates and their errors."""
    margins = errors * stdtrit(df, (1 + check_fraction("confidence", confidence)) / 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = estimates / errors
    pvalues = 2 * stdtr(df, -np.abs(ratios))
    columns = np.array([estimates, errors, ratios, pvalues, estimates - margins, estimates + margins])
    return of_matrix(columns.T, labels, INFERENCE)


def _root(covariances: Floats) -> Floats:
    values, vectors = np.linalg.eigh(covariances)
    return np.asarray(vectors * np.sqrt(np.maximum(values, 0)))


@dataclass(frozen=True)
class _Units:
    """Clusters, or else individuals: how many ``copies`` there are of each, and in which stratum."""

    copies: Floats
    strata: Integers
    members: Any

    @classmethod
    def of(cls, design: Design) -> Self:
        frequencies, members = design.weights.frequencies, None
        copies, strata, names = frequencies, np.zeros(len(frequencies), np.int64), None
        if design.strata is not None:
            strata, names = design.strata.factorize()
        if design.clusters is not None:
            from scipy.sparse import csr_array

            count = strata.max() + 1
            keys, units = np.unique(design.clusters.factorize()[0] * count + strata, return_inverse=True)
            members = csr_array((frequencies, (units, np.arange(len(units)))))
            copies, strata = np.ones(len(keys)), keys % count
        if (alone := np.bincount(strata, copies) < 2).any():
            where = "The sample" if names is None else f"The stratum {listing(names[alone])}"
            raise ValueError(f"{where} has only one unit, which shows no variation. Merge it with another.")
        return cls(copies, strata, members)

    def sums(self, values: Floats) -> Floats:
        return values if self.members is None else np.asarray(self.members @ values)
