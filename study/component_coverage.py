"""How often the regions and intervals of PCA, FAMD and MFA hold the population's own values."""

from .component_levels import fit
from .coverage import COLUMNS, Case, line
from .measurements import Measurements

__all__ = ["COLUMNS", "cases", "line"]


def case(name, n, p, strengths, traits=""):
    """Fit a sample with its design, or the population itself."""
    population = Measurements(n, p, strengths, traits)

    def fitted(source, axes):
        sample = source.population() if source is population else source
        return fit(name, population, sample, 2 if name == "Imputed" else axes)

    return Case(f"{name}, {population}", population, population, {"n_resamples": 299}, fitted)


def cases():
    """List the populations."""
    yield case("PCA", 100, 8, (1.8, 0.9))
    yield case("PCA", 400, 8, (1.4, 0.8), "skewed weighted")
    yield case("PCA", 400, 8, (1, 1))
    yield case("Unscaled", 400, 8, (1.6, 1), "unequal")
    yield case("FAMD", 500, 8, (1.4, 0.8), "mixed")
    yield case("MFA", 400, 9, (1.4, 0.8))
    yield case("Imputed", 100, 6, (1.8, 1), "missing")
