"""How often the tests of factor models reject a true model, and how often one that is a little wrong."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
from scipy.special import chdtrc

import inercia as ia

from .latent_populations import Battery
from .levels import LIMIT

COLUMNS = ["Test", "Sample", "Bootstrap", "Chi-square", "Power of the bootstrap"]
OMITTED = 0.35  # The loadings of a factor that the model lacks.


def cases():
    """List the tests, each with a population for which its null holds."""
    yield from (("CFA", Battery(300, kind)) for kind in ("normal", "heavy tails", "weighted", "clustered"))
    yield "CFA", Battery(100, "skewed")
    yield "CFA", Battery(100, "matrix")
    yield "Factor 1", Battery(100, "heavy tails", (0,) * 6, 1)
    yield "Factor 2", Battery(200, "clustered", (0.8, 0.7, 0.6) * 2, 1)
    yield "Factor 3", Battery(200, "heavy tails", (0.8, 0.7, 0.6, 0.5), 2)
    yield "Factor 3", Battery(100, "matrix", (0.8, 0.7, 0.6, 0.5), 2)


def pvalues(test, battery, rng, seed):
    """Return the p-values of the bootstrap and of the chi-square."""
    options = {"early_stopping": True, "random_state": seed, "n_jobs": 1}
    if test == "CFA":
        found = battery.fit(ia.CFA(battery.model), rng).test(199, **options)
    else:
        # The factor's own p-value, which the running maximum in the results can only raise.
        model = battery.fit(ia.FactorAnalysis(1, "principal_components"), rng)
        found = model.test(199, n_axes=int(test.split()[1]), **options).by_axis[-1]
    return found.pvalue, chdtrc(found.df, found.statistic)


def rejection_rates(case, samples, omitted=0.0):
    """Return the share of data sets that each test rejects at 5%. One that cannot be fitted counts too."""
    test, battery = case[0], replace(case[1], omitted=omitted)
    rng, found = np.random.default_rng(list(str(battery).encode())), np.zeros((samples, 2))
    for seed in range(samples):
        with suppress(ValueError):
            found[seed] = pvalues(test, battery, rng, seed)
    return np.mean(found <= 0.05, axis=0)


def line(case, samples):
    """Tabulate a case."""
    (ours, plain), (power, _) = rejection_rates(case, samples), rejection_rates(case, samples // 10, OMITTED)
    return [case[0], str(case[1]), f"{ours:.1%}", f"{plain:.1%}", f"{power:.0%}"], ours <= LIMIT
