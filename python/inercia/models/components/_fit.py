"""The components that PLS and PCR find."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from inercia.factor.numeric._spread import Spread
from inercia.kernels._arguments import Floats
from inercia.kernels._component_regression import ComponentFit, ComponentModel, fit_components

from ._observations import Observations


@dataclass(frozen=True, eq=False)
class Components:
    """The scores are (x - ``x_means``) ``rotations``. Other matrices have a row for each component.

    Each is signed so that its largest slope of a response is positive.
    """

    root: Floats
    origins: Floats
    shifts: Floats
    squares: Floats
    scales: Floats
    directions: Floats
    rotations: Floats
    slopes: Floats

    @classmethod
    def of(cls, data: Observations, model: ComponentModel) -> Self:
        """Fit the model."""
        size = model.predictors
        for root, exact in data.roots():
            fit = fit_components(root, model, _principal_axes(root, model) if model.principal else None)
            if exact or _is_well_conditioned(root, fit, model):
                break
        # The kernel's predictors have a sum of squares of 1 in all. Ours have their own units, or variance 1.
        spread = (data.weights.frequencies.sum() - 1) * np.count_nonzero(fit.scales)
        length = np.sqrt(spread if model.scale else fit.squares[:size].sum())
        sizes = np.abs(fit.slopes)
        largest = (sizes >= (1 - 1e-9) * sizes.max(axis=1, keepdims=True)).argmax(axis=1)
        signs = np.where(fit.slopes[np.arange(len(sizes)), largest] < 0, -1.0, 1.0)[:, None]
        scales = fit.scales * length
        return cls(
            root,
            model.origins,
            fit.means,
            fit.squares,
            scales,
            signs * fit.directions,
            (signs * fit.rotations * scales).T,
            signs * fit.slopes / length,
        )

    @property
    def x_shifts(self) -> Floats:
        """The means of the predictors' cells."""
        return self.shifts[: len(self.scales)]

    @property
    def x_means(self) -> Floats:
        """The means of the predictors."""
        return (self.origins + self.shifts)[: len(self.scales)]

    @property
    def y_means(self) -> Floats:
        """The means of the responses."""
        return (self.origins + self.shifts)[len(self.scales) :]

    @property
    def intercepts(self) -> Floats:
        """One for each response."""
        return self.y_means - self.x_means @ self.coefficients()

    def coefficients(self, count: int | None = None) -> Floats:
        """Return a column for each response, from the first ``count`` components."""
        return self.rotations[:, :count] @ self.slopes[:count]

    @cached_property
    def _products(self) -> tuple[Floats, Floats]:
        """The products of the scores, brought to length 1, with each variable; and their lengths."""
        centred = self.root[:, 1:] - np.outer(self.root[:, 0], self.shifts)
        scores = centred[:, : len(self.scales)] @ self.rotations
        lengths = np.linalg.norm(scores, axis=0)
        return (scores / lengths).T @ centred, lengths[:, None]

    @property
    def loadings(self) -> Floats:
        """The slopes of the scaled predictors on the scores."""
        products, lengths = self._products
        return products[:, : len(self.scales)] * self.scales / lengths

    @property
    def correlations(self) -> Floats:
        """Those of the scores with each variable, and 0 with a constant."""
        return self._products[0] / np.sqrt(np.where(self.squares > 0, self.squares, np.inf))

    @property
    def explained(self) -> Floats:
        """Each component's share of the inertia of the scaled predictors."""
        size = len(self.scales)
        inertias = self.squares[:size] * self.scales**2
        return np.asarray(self.correlations[:, :size] ** 2 @ inertias / (inertias.sum() or 1), np.float64)


def _is_well_conditioned(root: Floats, fit: ComponentFit, model: ComponentModel) -> bool:
    """Tell whether cross-products give every component to about eleven digits."""
    scores = root[:, 1 : 1 + model.predictors] @ (fit.rotations * fit.scales).T
    variances = (scores**2).sum(axis=0) / (fit.rotations**2).sum(axis=1)
    return len(variances) == model.components and bool(variances.min() > 1e-5)


def _principal_axes(root: Floats, model: ComponentModel) -> Floats:
    """Return the axes of `inercia.PCA` in rows, and zeros past the rank."""
    roots, size = root[:, 0], model.predictors
    total = roots @ roots
    shifts = roots @ root[:, 1 : 1 + size] / total
    # One copy, worked on in place: for a wide table, fresh memory costs as much as the decomposition.
    centred = root[:, 1 : 1 + size] - (shifts if (roots == 1).all() else np.outer(roots, shifts))
    raw = Spread((model.origins[:size] + shifts) * np.sqrt(total), centred, True)
    varying = raw.variances > 1e-28 * raw.means**2  # As the kernel tells a constant.
    factors = 1 / np.sqrt(np.where(varying, raw.variances if model.scale else raw.variances.max(), np.inf))
    centred *= factors
    spread, axes = Spread(raw.means * factors, centred, True), np.zeros((model.components, size))
    found = spread.axes(np.ones(size), model.components, lambda: spread).vectors.T
    axes[: len(found)] = found
    return axes
