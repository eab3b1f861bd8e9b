"""The indices by which the fit of a confirmatory model is judged, as lavaan defines them."""

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import chndtr, ndtri

from inercia.kernels._arguments import Floats

from ._model import mean_log_likelihood
from ._sample import CovarianceSample
from ._tests import ChiSquare

_NEARLY_NORMAL = 1e8


def fit_indices(
    sample: CovarianceSample, test: ChiSquare, multiplier: int, implied: Floats, parameters: int
) -> "pd.Series[float]":
    """Judge the ``implied`` correlations. What needs a simple random sample is NaN for any other."""
    size, (statistic, df, pvalue) = len(implied), test
    baseline, baseline_df = -multiplier * np.log(sample.eigenvalues).sum(), size * (size - 1) // 2
    misfit = max(statistic - df, 0) if df else 0.0
    noncentralities = np.array([misfit, _noncentrality(test, 0.95), _noncentrality(test, 0.05)])
    rmsea, lower, upper = np.sqrt(noncentralities / (max(df, 1) * multiplier))
    ratio = baseline / max(baseline_df, 1)
    fitted = implied * sample.n / multiplier
    log_likelihood = sample.n * mean_log_likelihood(fitted, sample.correlations, sample.deviations)
    valid = 1.0 if sample.simple else np.nan
    indices = {
        "chi_square": statistic,
        "df": df,
        "pvalue": pvalue,
        "baseline_chi_square": baseline,
        "baseline_df": baseline_df,
        "cfi": 1 - misfit / max(baseline - baseline_df, misfit) if misfit else 1.0,
        "tli": (ratio - statistic / df) / (ratio - 1) if df else 1.0,
        "rmsea": rmsea,
        "rmsea_lower": lower * valid,
        "rmsea_upper": upper * valid,
        "srmr": np.sqrt(np.square(np.tril(sample.correlations - implied)).sum() / (baseline_df + size)),
        "n_parameters": parameters,
        "log_likelihood": log_likelihood,
        "aic": (2 * parameters - 2 * log_likelihood) * valid,
        "bic": (np.log(sample.n) * parameters - 2 * log_likelihood) * valid,
    }
    return pd.Series(np.array(list(indices.values()), float), list(indices), name="value")


def _noncentrality(test: ChiSquare, below: float) -> float:
    """Return the non-centrality under which the chance ``below`` lies under the statistic, or 0."""
    statistic, df, _ = test
    if statistic > _NEARLY_NORMAL:
        # The exact series would take long, and change no digit of the RMSEA shown.
        return float(statistic - df - 2 * ndtri(below) * np.sqrt(statistic))
    if not df or chndtr(statistic, df, 0) <= below:
        return 0.0
    return float(brentq(lambda shift: chndtr(statistic, df, shift) - below, 0, (np.sqrt(statistic) + 3) ** 2))
