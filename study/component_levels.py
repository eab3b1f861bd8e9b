"""How often the tests of PCA, FAMD and MFA reject at 5%."""

import numpy as np

import inercia as ia

from .levels import COLUMNS, Case, line
from .measurements import Measurements

__all__ = ["COLUMNS", "cases", "line"]
RESAMPLES = 99


def fit(name, population, sample, axes):
    """Fit a sample by the method that a case names."""
    cells, design = sample
    if name == "Matrix":
        return ia.PCA(axes).fit_matrix(np.corrcoef(cells.T), len(cells))
    if name == "MFA":
        return ia.MFA(axes, population.groups()).fit(cells, **design)
    if name == "FAMD":
        return ia.FAMD(axes).fit(cells, **design)
    return ia.PCA(axes, name != "Unscaled", missing="impute" if name == "Imputed" else "error").fit(
        cells, **design
    )


def case(name, number, n, p, strengths=(), traits="", **options):
    """Test an axis, counted from 1, or the total for 0. It is real if there are that many factors."""
    population = Measurements(n, p, strengths, traits)

    def pvalue(sample, seed):
        model = fit(name, population, sample, max(number, 1))
        test = model.test(RESAMPLES, n_axes=number, random_state=seed, n_jobs=1, **options)
        return [test.pvalue, *test.pvalues][number]

    title = [name, f"axis {number}" if number else "total", *(f'`{k}="{v}"`' for k, v in options.items())]
    return Case(", ".join(title), str(population), population, pvalue, len(strengths) < max(number, 1))


def retains_two(sample, seed):
    """Return 0, as if it were a p-value, if parallel analysis retains a second axis."""
    return (
        ia.PCA(None).fit(sample[0]).parallel_analysis(RESAMPLES, random_state=seed, n_jobs=1).n_components < 2
    )


def rare_values(rng):
    """Draw two independent variables that are 1 in 5% of 900 weighted rows."""
    return (rng.random((900, 2)) < 0.05).astype(float), {"sample_weight": rng.uniform(0.5, 2, 900)}


def cases():
    """List the tests and populations."""
    yield case("PCA", 0, 100, 8, (), "skewed")
    for traits in ("heavy", "weighted", "clustered"):
        yield case("PCA", 1, 200, 8, (), traits)
    yield case("PCA", 1, 200, 8, (), "elliptical", scheme="bootstrap")
    yield case("Unscaled", 1, 200, 8, (), "unequal weighted")
    yield Case(
        "PCA, axis 1", "900 x 2, rare values, weighted", rare_values, case("PCA", 1, 900, 2).pvalue, True
    )
    yield case("PCA", 1, 200, 8, (0.3,), "weighted")
    for strength, traits in [(2, ""), (0.6, "unequal skewed"), (1, "elliptical"), (0.6, "weighted")]:
        yield case("PCA", 2, 200, 8, (strength,), traits)
    yield case("PCA", 3, 100, 10, (1.5, 0.8))
    yield case("Unscaled", 2, 200, 8, (0.8,), "unequal heavy")
    yield case("PCA", 2, 200, 8, (2, 0.35))
    hidden = Measurements(200, 8, (2, 0.35))
    yield Case("Parallel analysis, axis 2", str(hidden), hidden, retains_two, null=False)
    yield case("PCA", 2, 15, 210, (0.6,))
    yield case("PCA", 2, 15, 210, (0.8, 0.6))
    yield case("Matrix", 1, 100, 8)
    yield case("Imputed", 1, 100, 6, (), "break-offs")
    yield case("Imputed", 2, 100, 6, (1.5,), "break-offs")
    yield case("FAMD", 2, 200, 6, (0.6,), "mixed")
    yield case("MFA", 1, 200, 9, (), "groups")
    yield case("MFA", 2, 200, 9, (1,), "groups")
