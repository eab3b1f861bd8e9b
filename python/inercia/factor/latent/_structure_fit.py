"""The maximum-likelihood solution of a confirmatory model, once it is known to have one."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from inercia._errors import listing
from inercia.kernels._arguments import Floats
from inercia.kernels._latent import FAILED, IMPROPER, PROPER, describe_structure, fit_structure

from ._measurement_model import MeasurementModel
from ._structure_units import ScaledModel, cell_values

_MORE_STARTS = 16
_FLAT = 1e-11  # Curvature that is lost in rounding.
_NAMED = 12


@dataclass(frozen=True, eq=False)
class StructureFit:
    """A solution in the units of ``scaled``. ``spread`` is n times the covariance of its ``parameters``."""

    model: MeasurementModel
    scaled: ScaledModel
    parameters: Floats
    standardized: Floats
    discrepancy: float
    improper: bool
    n_iter: int
    effects: Floats
    covariances: Floats
    spread: Floats

    @classmethod
    def of(cls, model: MeasurementModel, correlations: Floats, deviations: Floats, iterations: int) -> Self:
        """Fit from the guess, and from others if that does not end in a proper solution."""
        scaled = ScaledModel.of(model, correlations, deviations)
        layout, rng = scaled.layout, np.random.default_rng(0)
        is_loading, rows, columns, _ = layout.cells.T
        loadings, variances = scaled.parameters_of(is_loading == 1), scaled.parameters_of(rows == columns)
        generic = _identified_point(model, scaled, loadings, variances, rng)
        firsts = np.zeros(len(rows), bool)
        firsts[np.unique(np.where(is_loading & (layout.values != 0), columns, -1), return_index=True)[1]] = (
            True
        )
        anchor = scaled.parameters_of(firsts & (is_loading == 1)).astype(float)
        fits = fit_structure(correlations, layout, anchor, iterations, scaled.start[None])
        if fits.outcomes[0] != PROPER:
            starts = np.where(loadings, scaled.start, generic) * rng.uniform(
                0.5, 1.5, (_MORE_STARTS, len(generic))
            )
            starts[:, ~variances] *= rng.choice([1, 1, 1, -1], starts[:, ~variances].shape)
            starts[:2] = scaled.start, generic
            fits = fit_structure(correlations, layout, anchor, iterations, starts)
        best = fits.best()
        parameters, standardized = np.split(fits.values[best, :-1], [layout.parameters])
        if fits.outcomes[best] == FAILED:
            raise ValueError(_not_converged(model, np.abs(parameters), iterations))
        effects, covariances, curvature = describe_structure(layout, parameters)
        inverse, flat = _inverse(curvature)
        if flat.any():
            raise ValueError(
                f"These data do not identify the model: {_names(model, flat)} can change without changing "
                "the fit. That happens when a loading, or a covariance that ties a factor of two variables "
                "to the others, is 0. Add variables to that factor, or fix or equate some of these."
            )
        outcome = float(fits.minima[best]), fits.outcomes[best] == IMPROPER, int(fits.values[best, -1])
        return cls(model, scaled, parameters, standardized, *outcome, effects, covariances, 2 * inverse)

    @property
    def cells(self) -> Floats:
        """The value of each cell, in the scaled units."""
        return cell_values(self.scaled.layout, self.parameters)

    def matrices(self, values: Floats) -> tuple[Floats, Floats]:
        """Lay out a value for each cell, as the loadings and the covariances of the disturbances."""
        is_loading, rows, columns, _ = self.scaled.layout.cells.T
        both = np.zeros((2, *self.covariances.shape))
        both[is_loading, rows, columns] = values
        return both[1], both[0] + np.triu(both[0], 1).T

    def standard_errors(self, n: float) -> tuple[Floats, Floats]:
        """Return those of the cells in the user's units, and of the standardized cells (delta method)."""
        layout, values = self.scaled.layout, self.cells
        is_loading, rows, columns, parameters = layout.cells.T
        loading, diagonal = is_loading == 1, rows == columns
        rates = (parameters[:, None] == np.arange(layout.parameters)) * layout.values[:, None]
        partners = np.where(loading, self.covariances[:, columns], self.effects[:, columns])
        total, own = np.diag(self.covariances), np.diag(self.matrices(values)[1])
        own_rates = np.zeros((len(own), layout.parameters))
        own_rates[rows[diagonal]] = rates[diagonal]
        with np.errstate(divide="ignore", invalid="ignore"):
            # A standardized cell is the cell times powers of variances. These are their logarithms' slopes.
            total_rates = (self.effects[:, rows] * partners * (2 - diagonal)) @ rates / total[:, None]
            own_rates /= own[:, None]
            kinds = [loading[:, None], diagonal[:, None]]
            slopes = np.select(
                kinds,
                [(total_rates[columns] - total_rates[rows]) / 2, -total_rates[rows]],
                -(own_rates[rows] + own_rates[columns]) / 2,
            )
            scales = np.select(
                [loading, diagonal],
                [np.sqrt(total[columns] / total[rows]), 1 / total[rows]],
                np.abs(own[rows] * own[columns]) ** -0.5,
            )
            slopes = scales[:, None] * (rates + values[:, None] * slopes)
        plain, standardized = (
            np.sqrt(np.abs((m @ self.spread * m).sum(axis=1)) / n) for m in (rates, slopes)
        )
        return plain * self.scaled.cell_units, np.where(standardized < 1e-14, 0, standardized)

    def notes(self) -> list[str]:
        """Name what makes the solution improper."""
        if not self.improper:
            return []
        names = pd.Index([*self.model.observed, *self.model.factors], dtype=object)
        disturbances = self.matrices(self.cells)[1]
        if (negative := np.diag(disturbances) < 0).any():
            fault = f"the variance left to {listing(names[negative])} is negative"
        else:
            direction = np.abs(np.linalg.eigh(disturbances).eigenvectors[:, 0])
            fault = (
                f"the correlations among {listing(names[direction > 0.2 * direction.max()])} are impossible"
            )
        return [
            f"Heywood case: {fault}, so the solution is improper. The usual causes are a wrong model, "
            "factors that are not distinct or have two variables, and a small sample."
        ]


def _identified_point(
    model: MeasurementModel,
    scaled: ScaledModel,
    loadings: np.typing.NDArray[np.bool_],
    variances: np.typing.NDArray[np.bool_],
    rng: np.random.Generator,
) -> Floats:
    """Return arbitrary parameters. If the information is singular there, it is so everywhere: refuse."""
    size = scaled.layout.observed
    point = rng.uniform(0.6, 1, len(loadings)) * np.where(variances, 1.5, np.where(loadings, 1, 0.2))
    for _ in range(12):
        _, covariances, curvature = describe_structure(scaled.layout, point)
        values, vectors = np.linalg.eigh(covariances[:size, :size])
        if values[0] > _FLAT * values[-1]:
            break
        point[variances] *= 4
    else:
        faulty = [
            name for name, share in zip(model.observed, vectors[:, 0], strict=True) if abs(share) > 0.01
        ]
        raise ValueError(
            f"The fixed values leave {listing(faulty)} with covariances that are not positive definite. "
            "Free a variance, or correct those values."
        )
    if (flat := _inverse(curvature)[1]).any():
        excess = f" It has {-model.df} more than there are variances and covariances." if model.df < 0 else ""
        raise ValueError(
            f"The model is not identified: the parameters {_names(model, flat)} can change without changing "
            f"the fit.{excess} Fix or equate some of them. A factor needs a fixed loading or variance, and "
            "three variables, or two and a covariance with another factor."
        )
    return point


def _inverse(curvature: Floats) -> tuple[Floats, np.typing.NDArray[np.bool_]]:
    """Invert the curvature, and tell which parameters move along directions that have none."""
    scales = np.sqrt(np.maximum(np.diag(curvature), 1))
    values, vectors = np.linalg.eigh(curvature / np.outer(scales, scales))
    flat, vectors = np.square(vectors[:, values < _FLAT]).sum(axis=1) > 1e-8, vectors / scales[:, None]
    return vectors / np.maximum(values, _FLAT) @ vectors.T, flat


def _names(model: MeasurementModel, chosen: np.typing.NDArray[np.bool_]) -> str:
    return listing(
        [cell.name for cell in model.cells if cell.parameter >= 0 and chosen[cell.parameter]], _NAMED
    )


def _not_converged(model: MeasurementModel, sizes: Floats, iterations: int) -> str:
    opening = f"The fit did not converge in {iterations:,} steps"
    if sizes.max(initial=0) < 10:
        return f"{opening}. Raise max_iter, or check the model's fixed values."
    return (
        f"{opening}: {_names(model, sizes > sizes.max() / 10)} kept growing, so the likelihood has no "
        "maximum there. Their factor's variables may be barely correlated, or correlated with signs that "
        "one factor cannot give. Revise that factor, or list its strongest variable first."
    )
