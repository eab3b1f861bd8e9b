"""How often each default test rejects at 5%."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

import inercia as ia

from .populations import Sites, counts, independent, real, with_singular_values

COLUMNS = ["Test", "Population", "False rejections", "Power"]
ALPHA, LIMIT = 0.05, 0.065
RESAMPLES = 199  # (b + 1) / 200 is exact at 5%, and more replicates change only the power.


class Case(NamedTuple):
    """A test on a population. Its rate is a size if ``null``, and otherwise a power."""

    test: str
    population: str
    sample: Callable
    pvalue: Callable
    null: bool = True


def independence(table, seed):
    """Return the p-value of the default test of independence."""
    return ia.independence_test(table, n_resamples=RESAMPLES, totals="keep", random_state=seed).pvalue


def axis(number, **options):
    """Return the p-value of an axis, counted from 1, or of the total for 0."""

    def pvalue(table, seed):
        ca = ia.CA(max(number, 1), totals="keep").fit(table)
        test = ca.test(RESAMPLES, n_axes=number, random_state=seed, n_jobs=1, **options)
        return [test.pvalue, *test.pvalues, 1, 1][number]

    return pvalue


def closeness(table, seed):
    """Return the p-value that the first three rows are close."""
    return ia.CA(totals="keep").fit(table).closeness_test([0, 1, 2], n_jobs=1).pvalue


def cases():
    """List the tests and populations."""
    patients, drugs = real("depression_by_anxiety_scores"), real("diseases_by_drugs_22x15")
    for name, table in {
        "patients' margins, n = 200": independent(patients, 200),
        "patients' margins, n = 820": independent(patients),
        "22 x 15 margins, n = 7,812": independent(drugs),
        "2 x 2, expected counts near 8": np.full((2, 2), 8.0),
        "4 x 5, expected counts near 12": np.full((4, 5), 12.0),
    }.items():
        yield Case("`independence_test`", name, counts(table), independence)
        yield Case("Total inertia", name, counts(table), axis(0))
        yield Case("Axis 1", name, counts(table), axis(1))
    sparse = counts(independent(patients, 200))
    yield Case("Axis 1, free margins", "patients' margins, n = 200", sparse, axis(1, margins="free"))
    yield Case("Axis 1, early stopping", "patients' margins, n = 200", sparse, axis(1, early_stopping=True))
    yield Case("Closeness", "12 x 5, no group", counts(np.full((12, 5), 10.0)), closeness)

    uneven = {"row_masses": [3, 16, 1, 5, 2, 8, 1, 12, 6], "column_masses": [10, 2, 5, 1, 20, 2, 4, 1, 12]}
    for number, name, table in [
        (2, "medium axis 1 (0.15), n = 2,000", with_singular_values([0.15], 2000)),
        (2, "strong axis 1 (0.5), n = 2,000", with_singular_values([0.5], 2000)),
        (2, "sparse 9 x 9, axis 1 of 0.3, n = 200", with_singular_values([0.3], 200, **uneven)),
        (2, "uneven 9 x 9, axis 1 of 0.3, n = 820", with_singular_values([0.3], 820, **uneven)),
        (3, "axes of 0.35 and 0.2, n = 2,000", with_singular_values([0.35, 0.2], 2000)),
    ]:
        yield Case(f"Axis {number}", name, counts(table), axis(number))

    for noise in ("tripled", "dirichlet", "gamma"):
        for rows, columns, total in [(40, 8, 100), (50, 25, 60), (15, 30, 200)]:
            name = f"{rows} x {columns} sites, {noise} noise"
            yield Case(
                'Axis 1, `unit="rows"`', name, Sites(rows, columns, total, noise), axis(1, unit="rows")
            )
            sites = Sites(rows, columns, total, noise, [0.99])
            yield Case('Axis 2, `unit="rows"`', f"{name}, one gradient", sites, axis(2, unit="rows"))

    weak = counts(with_singular_values([0.15], 1000))
    yield Case("`independence_test`", "one axis of 0.15, n = 1,000", weak, independence, null=False)
    yield Case("Axis 1", "one axis of 0.15, n = 1,000", weak, axis(1), null=False)
    yield Case(
        "Axis 2",
        "axes of 0.3 and 0.1, n = 2,000",
        counts(with_singular_values([0.3, 0.1], 2000)),
        axis(2),
        False,
    )
    yield Case("Axis 2", "the patients", counts(patients), axis(2), null=False)
    for noise in ("tripled", "dirichlet", "gamma"):
        sites = Sites(100, 8, 100, noise, [0.9])
        yield Case(
            'Axis 1, `unit="rows"`',
            f"100 x 8 sites, {noise} noise, one gradient",
            sites,
            axis(1, unit="rows"),
            False,
        )


def outcomes(case, outcome, samples):
    """Return the ``outcome`` of each of ``samples`` data sets, which the case's own name seeds."""
    rng = np.random.default_rng(list(f"{case.test}{case.population}".encode()))
    return np.array([outcome(case.sample(rng), seed) for seed in range(samples)])


def rejection_rate(case, samples):
    """Return the share of ``samples`` data sets on which the test rejects."""
    return np.mean(outcomes(case, case.pvalue, samples) <= ALPHA)


def line(case, samples):
    """Tabulate a case."""
    return rate_line(case, rejection_rate(case, samples))


def rate_line(case, rate):
    """Put a rate under false findings or under power, and tell whether it meets the standard."""
    rates = [f"{rate:.1%}", ""] if case.null else ["", f"{rate:.1%}"]
    return [case.test, case.population, *rates], not case.null or rate <= LIMIT
