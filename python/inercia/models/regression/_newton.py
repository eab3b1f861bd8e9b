"""The maximum of a logistic likelihood, or the separation that leaves it without one.

The maximum exists if one of Newton's steps moves no row's log odds by as much as 1, so convergence proves it.
Under separation the likelihood levels off while the steps go on.
"""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dpotrs
from scipy.special import entr, logit

from inercia import kernels
from inercia._errors import listing
from inercia.kernels._arguments import Floats
from inercia.kernels._regression import bootstrap_logistic, logistic_sums
from inercia.resample._run import Run
from inercia.tables._numeric import NumericTable

from ._coefficients import Coefficients
from ._least_squares import COLLINEAR, Triangle, well_conditioned_factor

_MOST_PASSES = 200
_CERTAIN = 15  # Log odds that every separated row has passed when the likelihood levels off.


class Separation(NamedTuple):
    """How many individuals are predicted perfectly, and which coefficients are left ``undetermined``."""

    individuals: float
    undetermined: NDArray[np.bool_]


class Maximum(NamedTuple):
    """The coefficients, with minus the log-likelihood. Under ``separation`` they are near their limit."""

    coefficients: Coefficients
    loss: float
    separation: Separation | None


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Predictors, weights that are negative where there is no event, and the triangle of both."""

    predictors: NumericTable
    signed: Floats
    triangle: Triangle

    @classmethod
    def of(cls, predictors: NumericTable, events: Floats, masses: Floats, triangle: Triangle) -> Self:
        """Take ``events`` of 0 and 1."""
        return cls(predictors, np.copysign(masses, events - 0.5), triangle)

    def take(self, columns: list[int]) -> Self:
        """Keep these predictors."""
        triangle = self.triangle.take([*columns, self.triangle.size])
        return type(self)(self.predictors.select(columns), self.signed, triangle)

    @property
    def null_loss(self) -> float:
        """Minus the log-likelihood with no predictor."""
        return float(self.triangle.n * (entr(self.triangle.means[-1]) + entr(1 - self.triangle.means[-1])))

    def maximise(self) -> Maximum:
        """Run Newton's method, halving any step that does harm."""
        triangle = self.triangle
        centre = means = triangle.means[:-1]
        point = np.append(logit(triangle.means[-1]), np.zeros(triangle.size))
        df = np.full(len(point), np.inf)
        if not triangle.size:
            return Maximum(Coefficients(centre, point, triangle.upper, 1.0, df), self.null_loss, None)
        step, least, moved, careful = self._first_step(), self.null_loss, np.inf, False
        for _ in range(_MOST_PASSES):
            information, score, loss = logistic_sums(
                self.predictors.arrays, centre, self.signed, point + step, triangular=careful
            )
            if not loss <= least * (1 + 1e-10):
                step = step / 2
                continue
            if (upper := information if careful else well_conditioned_factor(information)) is None:
                careful = True
                continue
            if not upper.diagonal().all():
                break
            point, least, before = point + step, loss, moved
            step = dpotrs(upper, score)[0]
            shifts, level = triangle.upper[:-1, :-1] @ step[1:], step[0] + (means - centre) @ step[1:]
            moved, gain = math.sqrt(level**2 + shifts @ shifts / triangle.n), score @ step
            found, stalled = Coefficients(centre, point + step, upper, 1.0, df), moved > before / 2
            if stalled and gain < 1e-9 and (separation := self._separation(found)):
                return Maximum(found, loss, separation)
            if moved < 1e-9 or (stalled and (moved < 1e-6 or gain < 1e-20)):
                return Maximum(found, loss, None)
            if careful:
                # Follow the rows that still inform the fit, which a far one may have left off centre.
                offset = (centre + upper[0, 1:] / upper[0, 0]) - centre
                centre = centre + offset
                point[0] += offset @ point[1:]
                step[0] += offset @ step[1:]
        moving = triangle.labels[np.argmax(np.abs(step[1:]) * triangle.lengths[:-1])]
        raise ValueError(
            f"The fit did not converge, most of all in the coefficient of {listing([moving])}. "
            "Look for extreme values in it, or for predictors that nearly repeat it."
        )

    def separating(self, maximum: Maximum) -> list[int]:
        """Find predictors that separate as many individuals as all do, with none to spare."""
        assert maximum.separation is not None
        wanted, undetermined = maximum.separation

        def suffice(columns: list[int]) -> bool:
            separation = self.take(columns).maximise().separation
            return separation is not None and separation.individuals >= wanted * (1 - 1e-12)

        sizes = np.abs(maximum.coefficients.centred[1:]) * self.triangle.lengths[:-1]
        ranked = [int(k) for k in np.argsort(-sizes) if undetermined[k + 1]]
        chosen = next((ranked[:end] for end in range(1, len(ranked)) if suffice(ranked[:end])), ranked)
        for column in chosen[-2::-1]:
            fewer = [k for k in chosen if k != column]
            chosen = fewer if suffice(fewer) else chosen
        return sorted(chosen)

    def _first_step(self) -> Floats:
        """Go to the linear discriminant, which is the answer where the two groups are normal."""
        triangle, rate = self.triangle, self.triangle.means[-1]
        total = triangle.lengths[-1] ** 2
        scale = triangle.n / max(triangle.residual, total / 4)
        explained = scale * (total - triangle.residual) / triangle.n
        return np.append(explained / 2 * (1 / (1 - rate) - 1 / rate), scale * triangle.slopes)

    def _separation(self, found: Coefficients) -> Separation | None:
        """Look for directions in which the rows that are still in doubt do not differ."""
        triangle = self.triangle
        doubtful = np.sign(self.signed) * found.predict(self.predictors) < _CERTAIN
        if not doubtful.any():
            return Separation(triangle.n, np.ones(triangle.size + 1, bool))
        _, (means,), (upper,) = kernels.triangular_moments(self.predictors.arrays, doubtful.astype(float))
        lengths = np.linalg.norm(upper, axis=0)
        lengths = np.where(lengths > 0, lengths, triangle.lengths[:-1])
        _, values, vectors = np.linalg.svd(upper / lengths)
        free = vectors[values < COLLINEAR].T
        if not free.size:
            return None
        free = np.where(np.abs(free) > 1e-6, free, 0) / lengths[:, None]
        apart = np.abs(self.predictors.project(means, free)[0])
        separated = (apart > COLLINEAR * apart.max(axis=0)).any(axis=1) & ~doubtful
        intercept = (np.abs(means @ free) > COLLINEAR * (np.abs(means) @ np.abs(free))).any()
        return Separation(float(np.abs(self.signed) @ separated), np.append(intercept, free.any(axis=1)))


def replicates(
    fit: Coefficients, cells: Floats, design: kernels.SurveyDesign, count: int, run: Run
) -> Floats:
    """Resample distinct rows, whose last column holds the events, and return each replicate's values."""
    whitened = fit.whitener[0] + (cells[:, :-1] - fit.centre) @ fit.whitener[1:]
    with run.plan(count, 0, "Bootstrap") as plan:
        values = bootstrap_logistic(
            whitened.T * (2 * cells[:, -1] - 1), design, fit.upper @ fit.centred, plan
        )
    return np.asarray(values @ (fit.uncentring @ fit.whitener).T)


def standardized_residuals(log_odds: Floats, events: Floats) -> tuple[Floats, Floats]:
    """Return each outcome's standard deviation, and its residual over that."""
    signs, half = 2 * events - 1, np.clip(log_odds, -600, 600) / 2
    return 0.5 / np.cosh(half), signs * np.exp(-signs * half)


def separation_note(separation: Separation, n: float, names: list[Hashable]) -> str:
    """Say what separates the outcomes, and what follows."""
    complete = separation.individuals >= n * (1 - 1e-12)
    kind, share = (
        ("Complete", "every individual")
        if complete
        else ("Quasi-complete", f"{separation.individuals:,.0f} of {n:,.0f} individuals")
    )
    return (
        f"{kind} separation: the outcome of {share} is predicted perfectly by {listing(names)}, whose effect "
        "therefore has no finite estimate. Likelihood-ratio tests and test() still apply. To estimate it, "
        "merge rare levels or add data."
    )
