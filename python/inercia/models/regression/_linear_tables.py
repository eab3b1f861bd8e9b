"""What a least-squares triangle says of the whole fit, and of each predictor's share in it."""

import numpy as np
import pandas as pd

from inercia._errors import listing
from inercia.tables._terms import Given, ModelTerm, comparisons

from ._coefficients import Coefficients
from ._least_squares import Triangle
from ._observations import Observations


def fit_figures(triangle: Triangle, coefficients: Coefficients, likelihood: bool) -> dict[str, float]:
    """Return the figures of the fit. Those that need a ``likelihood`` are NaN without one."""
    n, size, left = triangle.n, triangle.size + 1, triangle.residual / triangle.lengths[-1] ** 2
    statistic, pvalue = coefficients.wald(list(range(triangle.size)), [])
    with np.errstate(divide="ignore"):
        deviance = n * (np.log(2 * np.pi * triangle.residual / n) + 1) if likelihood else np.nan
    figures = {
        "n": n,
        "r_squared": np.square(triangle.upper[:-1, -1] / triangle.lengths[-1]).sum(),
        "adjusted_r_squared": 1 - left * (n - 1) / (n - size),
        "sigma": np.sqrt(triangle.residual / (n - size)),
        "residual_df": n - size,
        "f_statistic": statistic,
        "f_pvalue": pvalue,
        "log_likelihood": -deviance / 2,
        "aic": deviance + 2 * (size + 1),
        "bic": deviance + np.log(n) * (size + 1),
    }
    return {name: float(value) for name, value in figures.items()}


def effect_sizes(triangle: Triangle) -> pd.DataFrame:
    """Return the measures of each predictor that do not depend on its unit."""
    scaled = triangle.upper / triangle.lengths
    inflation = np.square(np.linalg.inv(scaled[:-1, :-1])).sum(axis=1)
    unique = triangle.standardized / np.sqrt(inflation)
    columns = {
        "standardized": triangle.standardized,
        "correlation": scaled[:, -1] @ scaled[:, :-1],
        "partial_correlation": unique / np.maximum(np.hypot(unique, scaled[-1, -1]), 1e-12),
        "semipartial_correlation": unique,
        "vif": inflation,
    }
    return pd.DataFrame(columns, triangle.labels[:-1])


def unequal_variances(triangle: Triangle, coefficients: Coefficients, rows: Observations | None) -> list[str]:
    """Say so if the usual standard errors are well below those that allow for unequal variances."""
    if rows is None or coefficients.from_design or triangle.exact:
        return []
    ratios = coefficients.robust(rows.design, *rows.split()).errors[1:] / coefficients.errors[1:]
    doubtful = [triangle.labels[k] for k in np.flatnonzero(ratios > 1.2)]
    return [
        f"The residuals seem to differ in variance, which makes the errors of {listing(doubtful)} too small. "
        "Use robust=True, bootstrap() or test()."
    ] * bool(doubtful)


def anova_table(
    triangle: Triangle, coefficients: Coefficients, terms: list[ModelTerm], columns: list[int], given: Given
) -> pd.DataFrame:
    """Return a row for each term, and three for the whole. The triangle holds these ``columns``."""
    tests = [(term.name, term.columns, others) for term, others in comparisons(terms, given)]
    names, lines = [], []
    for name, *sets in [*tests, ("(Model)", columns, [])] if columns else []:
        tested, others = ([columns.index(column) for column in chosen] for chosen in sets)
        squares = np.square(coefficients.effects(tested, others) @ coefficients.centred).sum()
        names.append(name)
        lines.append((len(tested), squares, *coefficients.wald(tested, others)))
    df = int(triangle.n) - 1
    lines += [
        (df - triangle.size, triangle.residual, np.nan, np.nan),
        (df, triangle.lengths[-1] ** 2, np.nan, np.nan),
    ]
    table = pd.DataFrame(
        lines, [*names, "(Residual)", "(Total)"], ["df", "sum_of_squares", "statistic", "pvalue"]
    )
    table.insert(2, "mean_square", table["sum_of_squares"] / table["df"])
    return table
