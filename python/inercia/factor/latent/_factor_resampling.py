"""The bootstrap of an exploratory factor solution, and the test of the number of factors."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import count as counting

import numpy as np
import pandas as pd

from inercia._errors import listing
from inercia.kernels._latent import refit_factors
from inercia.resample._run import Run

from ._bootstrap import FactorBootstrap, stability
from ._common_factors import bartlett_multiplier, degrees_of_freedom, extract
from ._factor_solution import FactorSolution
from ._sample import CovarianceSample
from ._tests import ChiSquare, FitTest


def bootstrap_factors(solution: FactorSolution, count: int, confidence: float, run: Run) -> FactorBootstrap:
    """Refit replicates, and match their factors to those of the ``solution``."""
    sample = solution.sample
    extracted = solution.extracted
    loadings = solution.pattern
    axes = solution.factors
    (size, factors), source = loadings.shape, sample.standardized()
    with run.plan(count, 0, "Bootstrap") as plan:
        rotated = solution.rotation, np.ascontiguousarray(loadings.T)
        fits = refit_factors(source, extracted.extraction, extracted.uniquenesses, plan, rotated=rotated)
    first, second = np.triu_indices(factors if solution.oblique else 0, 1)
    names = [f"{axis}=~{label}" for axis in axes for label in sample.labels]
    names += [f"{a}~~{b}" for a, b in zip(axes[first], axes[second], strict=True)]
    names += [f"{label}~~{label}" for label in sample.labels]
    end = size + loadings.size
    places = np.r_[size:end, end + first * factors + second, :size]
    observed = np.r_[extracted.uniquenesses, loadings.T.ravel(), solution.correlations.ravel()][places]
    verdicts, notes = stability(fits, axes), []
    if not verdicts["stable"].all():
        notes.append(
            f"The loadings of {listing(axes[~verdicts['stable']])} change too much between replicates to be "
            "matched, so the intervals may not hold their level. Try fewer factors, or another rotation."
        )
    result = FactorBootstrap.of_fits(
        "Factor analysis",
        pd.Series(observed, names),
        fits.values[:, places],
        fits.outcomes,
        confidence=confidence,
        unit=sample.unit,
        seed=run.seed,
        widening=sample.widening(source),
        biased=places >= end,
        notes=notes,
    )
    return replace(result, factors=verdicts)


def fit_tests(
    sample: CovarianceSample, iterations: int, count: int, early_stopping: bool, run: Run
) -> Iterator[FitTest]:
    """Test the fit of no factors (twice, as the total and as the first axis), then of one, two and so on."""
    size, source = len(sample.labels), sample.standardized()
    for factors in counting():
        null = extract(sample, "ml", factors, iterations)
        multiplier = bartlett_multiplier(sample.n, size, factors)
        observed = ChiSquare.of(multiplier * null.discrepancy, degrees_of_freedom(size, factors), False)
        with run.plan(count, factors + 1, f"Testing factor {factors + 1}") as plan:
            moved = sample.moved_to(source, null.implied)
            refit = partial(refit_factors, moved, null.extraction, null.uniquenesses, plan)
            test = FitTest.run(observed, multiplier, refit, early_stopping, sample.unit, run.seed)
        yield from [test] * (1 if factors else 2)
