"""How far each row lies from the fit, and how much it moves it."""

import numpy as np
import pandas as pd
from scipy.special import expit

from inercia.kernels._arguments import Floats

from ._coefficients import Coefficients
from ._least_squares import Triangle
from ._newton import standardized_residuals
from ._observations import Observations

_ALONE = 1e-10  # A leverage this near 1 belongs to a row that the fit passes through.


def linear_influence(
    coefficients: Coefficients, triangle: Triangle, observations: Observations
) -> pd.DataFrame:
    """Return the measures of one individual of each row."""
    (predictors, response), each = observations.split(), observations.design.weights.each
    fitted, df = coefficients.predict(predictors), triangle.n - triangle.size - 1
    leverage = each * _squares(coefficients.times(predictors, coefficients.whitener))
    variance = np.nan if triangle.exact else triangle.residual / df
    standardized = (response - fitted) * np.sqrt(each / (variance * _rest(leverage)))
    with np.errstate(divide="ignore", invalid="ignore"):
        studentized = standardized * np.sqrt((df - 1 or np.nan) / np.maximum(df - standardized**2, 0))
    columns = {
        "fitted": fitted,
        "residual": response - fitted,
        "leverage": leverage,
        "standardized_residual": standardized,
        "studentized_residual": studentized,
        "cooks_distance": standardized**2 * leverage / _rest(leverage) / (triangle.size + 1),
        "dffits": studentized * np.sqrt(leverage / _rest(leverage)),
    }
    return pd.DataFrame(columns, predictors.rows, copy=False)


def scaled_changes(coefficients: Coefficients, observations: Observations, influence: pd.DataFrame) -> Floats:
    """Return by how many standard errors each coefficient falls when one individual is left out."""
    directions = (coefficients.uncentring @ coefficients.whitener).T
    directions /= np.linalg.norm(directions, axis=0)
    weights = np.sqrt(observations.design.weights.each / _rest(influence["leverage"].to_numpy()))
    changes = coefficients.times(observations.split()[0], coefficients.whitener @ directions)
    return np.asarray(changes * (weights * influence["studentized_residual"].to_numpy())[:, None])


def logistic_influence(coefficients: Coefficients, observations: Observations) -> pd.DataFrame:
    """Return the measures of one individual of each row, from one step of Newton's method."""
    (predictors, events), each = observations.split(), observations.design.weights.each
    log_odds, signs = coefficients.predict(predictors), 2 * events - 1
    deviations, residuals = standardized_residuals(log_odds, events)
    leverage = each * deviations**2 * _squares(coefficients.times(predictors, coefficients.whitener))
    standardized = residuals * np.sqrt(each / _rest(leverage))
    columns = {
        "fitted": expit(log_odds),
        "residual": events - expit(log_odds),
        "leverage": leverage,
        "standardized_residual": standardized,
        "deviance_residual": signs * np.sqrt(2 * each * np.logaddexp(0, -signs * log_odds)),
        "cooks_distance": standardized**2 * leverage / _rest(leverage) / len(coefficients.centred),
    }
    return pd.DataFrame(columns, predictors.rows, copy=False)


def _squares(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def _rest(leverage: Floats) -> Floats:
    return np.where(leverage < 1 - _ALONE, 1 - leverage, np.nan)
