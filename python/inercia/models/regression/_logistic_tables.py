"""What a logistic fit says of the whole model and of each term, and the spans of its odds ratios."""

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from inercia._errors import check_choice, quote
from inercia.kernels._arguments import Floats
from inercia.tables._labelled import positions
from inercia.tables._terms import Given, ModelTerm, columns_of, comparisons

from ._coefficients import Coefficients
from ._least_squares import Triangle
from ._newton import Likelihood, Maximum
from ._observations import Observations

Span: TypeAlias = Literal["unit", "sd", "range"] | Mapping[Any, float]


def fit_figures(triangle: Triangle, deviance: float, null: float, likelihood: bool) -> dict[str, float]:
    """Return the figures of the fit. Those that need a ``likelihood`` are NaN without one."""
    n, size, usable = triangle.n, triangle.size + 1, deviance if likelihood else np.nan
    return {
        "n": n,
        "deviance": deviance,
        "null_deviance": null,
        "residual_df": n - size,
        "mcfadden_r_squared": 1 - deviance / null,
        "nagelkerke_r_squared": np.expm1((deviance - null) / n) / np.expm1(-null / n),
        "lr_statistic": np.maximum(null - usable, 0),
        "lr_pvalue": chdtrc(size - 1, np.maximum(null - usable, 0)),
        "log_likelihood": -usable / 2,
        "aic": usable + 2 * size,
        "bic": usable + np.log(n) * size,
    }


def deviance_table(
    rows: Observations,
    triangle: Triangle,
    maximum: Maximum,
    coefficients: Coefficients,
    terms: list[ModelTerm],
    given: Given,
) -> pd.DataFrame:
    """Test each term and then all, by the likelihood ratio, or by Wald's F under a design."""
    tests = [(term.name, term.columns, others) for term, others in comparisons(terms, given)]
    tests.append(("(Model)", columns_of(terms), []))
    likelihood = Likelihood.of(*rows.split(), rows.design.weights.masses, triangle)

    def loss(columns: list[int]) -> float:
        return (maximum if len(columns) == triangle.size else likelihood.take(columns).maximise()).loss

    def result(tested: list[int], others: list[int]) -> tuple[float, float]:
        if rows.design.exchangeable:
            statistic = max(2 * (loss(others) - loss(others + tested)), 0)
            return statistic, float(chdtrc(len(tested), statistic))
        if maximum.separation is not None and np.delete(maximum.separation.undetermined[1:], others).any():
            return np.nan, np.nan
        return coefficients.wald(tested, others)

    lines = [(len(tested), *result(tested, others)) for _, tested, others in tests]
    return pd.DataFrame(lines, [name for name, _, _ in tests], ["df", "statistic", "pvalue"])


def read_spans(span: Span, triangle: Triangle, rows: Observations) -> Floats:
    """Return the change in each predictor that its odds ratio is for."""
    spans, labels = np.ones(triangle.size), pd.Index(triangle.labels[:-1])
    if isinstance(span, Mapping):
        spans[positions(list(span), labels, "span")] = list(span.values())
        for label in labels[~np.isfinite(spans) | (spans == 0)]:
            raise ValueError(f"The span of {quote(label)} must be a finite number other than 0.")
        return spans
    check_choice("span", span, ("unit", "sd", "range"))
    for k, values in enumerate([] if span == "unit" else rows.split()[0].vectors()):
        whole = span == "range" or np.isin(values, [values.min(), values.max()]).all()
        spans[k] = np.ptp(values) if whole else triangle.lengths[k] / np.sqrt(triangle.n - 1)
    return spans
