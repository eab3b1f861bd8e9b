"""The paths of a mediation model, for its fit and its replicates alike."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inercia.kernels._arguments import Floats
from inercia.tables._frames import object_index, of_matrix

from ._coefficients import INFERENCE, Coefficients, inference_table, with_intercept
from ._least_squares import Triangle
from ._observations import Observations

_COLUMNS = INFERENCE.append(pd.Index(["standardized"]))


@dataclass(frozen=True, eq=False)
class Paths:
    """A triangle of the covariates, the predictor (from ``first`` to ``end``), mediators and response.

    ``fits`` are the regressions of the response without the mediators, of each mediator, and of the response
    with them. ``joint`` is that of the mediators' joint part in the last.
    """

    triangle: Triangle
    first: int
    end: int
    fits: list[Coefficients]
    joint: Coefficients

    @classmethod
    def of(cls, triangle: Triangle, first: int, count: int, rows: Observations | None) -> Self:
        """Solve the regressions of ``count`` mediators, with robust errors if the ``rows`` are given."""
        size, end = triangle.size, triangle.size - count
        table = None if rows is None else rows.table()

        def solve(width: int, mix: Floats) -> Coefficients:
            """Regress a combination of the columns on the first few."""
            upper, means = triangle.upper.copy(), triangle.means.copy()
            upper[:, -1], means[-1] = upper @ mix, means @ mix
            fit = Coefficients.least_squares(
                replace(triangle, upper=upper, means=means).take([*range(width), size])
            )
            if rows is None or table is None:
                return fit
            response = table.project(np.zeros(size + 1), mix[:, None])[0][:, 0]
            return fit.robust(rows.design, table.select(range(width)), response)

        fits = [solve(width, np.eye(size + 1)[response]) for width, response in _equations(end, size)]
        joint = fits[1] if count == 1 else solve(end, np.r_[np.zeros(end), triangle.slopes[end:], 0])
        return cls(triangle, first, end, fits, joint)

    @property
    def equations(self) -> list[tuple[int, int]]:
        """The number of predictors and the response of each of the ``fits``."""
        return _equations(self.end, self.triangle.size)

    @property
    def levels(self) -> list[Hashable]:
        """The labels of the predictor's columns."""
        return self.triangle.labels[self.first : self.end]

    @property
    def mediators(self) -> list[Hashable]:
        """Their labels."""
        return self.triangle.labels[self.end : -1]

    @cached_property
    def labels(self) -> list[str]:
        """Name the `effects`."""
        levels = [f" ({level})" for level in self.levels] if len(self.levels) > 1 else [""]
        several = self.mediators if len(self.mediators) > 1 else []
        names = ["total", "direct", "indirect", *(f"indirect: {name}" for name in several)]
        names += [f"a: {name}" for name in self.mediators]
        return [name + level for name in names for level in levels] + [
            f"b: {name}" for name in self.mediators
        ]

    def effects(self, values: Floats) -> Floats:
        """Turn rows of the coefficients of all the ``fits`` into rows of effects."""
        total, direct, a, b = self._slopes(values)
        products = a * b[:, None]
        return self._arranged(total, direct, products.sum(axis=0), products, a, b)

    def estimates(self, standardized: bool) -> Floats:
        """Return the effects of the fit."""
        lengths = self.triangle.lengths if standardized else np.ones(self.triangle.size + 1)
        scales = [np.append(0, lengths[:width] / lengths[response]) for width, response in self.equations]
        values = np.concatenate([fit.values for fit in self.fits]) * np.concatenate(scales)
        return self.effects(values[None]).ravel()

    def table(self) -> pd.DataFrame:
        """Return the effects with their standard errors, Sobel's for the indirect ones, and their tests."""
        _, _, a, b = self._of_fits([fit.values for fit in self.fits])
        total, direct, a_errors, b_errors = self._of_fits([fit.errors for fit in self.fits])
        each = joint = np.hypot(a_errors * b[:, None], a * b_errors[:, None])
        if len(b) > 1:
            along = np.hstack([np.zeros((len(self.levels), self.end + 1)), a[:, :, 0].T])
            from_b = np.linalg.norm(self.fits[-1].root(along), axis=1)
            joint = np.hypot(self.joint.errors[self.first + 1 :], from_b)[None, :, None]
        errors = self._arranged(total, direct, joint[0], each, a_errors, b_errors)[0]
        total, direct, a, b = self._of_fits([fit.df for fit in self.fits])
        df = self._arranged(total, direct, total * np.inf, a * np.inf, a, b)[0]
        table = inference_table(self.estimates(False), errors, df, object_index(self.labels), 0.95)
        return of_matrix(np.column_stack([table.to_numpy(), self.estimates(True)]), table.index, _COLUMNS)

    def regressions(self) -> dict[str, pd.DataFrame]:
        """Return the coefficients of each of the ``fits``."""
        labels = self.triangle.labels
        titles = [
            f"{labels[-1]} without mediators",
            *(f"Mediator {name}" for name in self.mediators),
            f"{labels[-1]} with mediators",
        ]
        return {
            title: fit.table(fit.uncentring, with_intercept(labels[: len(fit.centre)]))
            for title, fit in zip(titles, self.fits, strict=True)
        }

    def widening(self, rows: Observations, confidence: float) -> Floats:
        """Return the bootstrap's allowance for each effect. A product takes the mean of its paths'."""
        table = rows.table()
        short, long = (
            fit.widening(rows.design, table.select(range(len(fit.centre))), confidence)
            for fit in (self.fits[0], self.fits[-1])
        )
        total, direct, a, b = self._of_fits([*[short] * (len(self.fits) - 1), long])
        products = (a + b[:, None]) / 2
        return self._arranged(total, direct, products.mean(axis=0), products, a, b).ravel()

    def hypotheses(self) -> Iterator[tuple[Hashable, list[int], list[int], int]]:
        """Yield each path's name, its columns, those given, and its response."""
        size, tested = self.triangle.size, list(range(self.first, self.end))
        yield "total", tested, list(range(self.first)), size
        yield "direct", tested, [k for k in range(size) if k not in tested], size
        for column, name in enumerate(self.mediators, self.end):
            yield f"a: {name}", tested, list(range(self.first)), column
            yield f"b: {name}", [column], [k for k in range(size) if k != column], size

    def parts(self, values: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """Pick the paths out of a value for each effect. ``a`` has a row for each mediator."""
        count, width = len(self.mediators), len(self.levels)
        rows = values[:-count].reshape(-1, width)
        return {"total": rows[0], "direct": rows[1], "a": rows[-count:], "b": values[-count:]}

    def _slopes(self, values: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Return total and direct by level, a by mediator and level, and b by mediator, then by row."""
        split, columns = (len(self.fits) - 1) * (self.end + 1), values.T
        short = columns[:split].reshape(-1, self.end + 1, len(values))[:, self.first + 1 :]
        long = columns[split + 1 :]
        return short[0], long[self.first : self.end], short[1:], long[self.end :]

    def _of_fits(self, values: list[Floats]) -> tuple[Floats, Floats, Floats, Floats]:
        return self._slopes(np.concatenate(values)[None])

    @staticmethod
    def _arranged(total: Floats, direct: Floats, joint: Floats, each: Floats, a: Floats, b: Floats) -> Floats:
        return np.concatenate([total, direct, joint, *(each if len(b) > 1 else ()), *a, b]).T


def _equations(end: int, size: int) -> list[tuple[int, int]]:
    return [(end, size), *((end, mediator) for mediator in range(end, size)), (size, size)]
