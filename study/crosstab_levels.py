"""How often subset, non-symmetric and square analyses of a weighted or clustered crosstab reject at 5%."""

import numpy as np
import pandas as pd

import inercia as ia

from .levels import COLUMNS, Case, line
from .populations import with_singular_values
from .table_levels import axis, square, with_rest

__all__ = ["COLUMNS", "cases", "line"]
CLUSTERS = 100


def people(expected, sampling):
    """Return a sampler of crosstabs whose population has these expected counts."""
    shares, n = np.ravel(expected) / np.sum(expected), round(np.sum(expected))
    favour = np.random.default_rng(0).uniform(1, 4, shares.size)

    def sample(rng):
        if sampling == "weighted":
            cells = rng.choice(shares.size, n, p=shares * favour / (shares @ favour))
            design = {"sample_weight": 1 / favour[cells]}
        else:
            cells, clusters = rng.choice(shares.size, n + CLUSTERS, p=shares), np.arange(n) % CLUSTERS
            cells = np.where(rng.random(n) < 0.3, cells[n + clusters], cells[:n])
            design = {"clusters": clusters}
        rows, columns = np.divmod(cells, np.shape(expected)[1])
        return ia.crosstab(pd.DataFrame({"row": rows, "column": columns}), "row", "column", **design)

    return sample


def cases():
    """List the tests and populations."""
    subset, predictive = ia.CA(2, subset_columns=range(6)), ia.NonSymmetricCA(2)
    symmetric, skew = ia.SquareCA(2), ia.SquareCA(4, "skew")
    thin = 2000 * np.outer([0.965, 0.035], [0.965, 0.035])  # 2.45 people are expected in the last cell.
    linked = thin + 8 * np.array([[1, -1], [-1, 1]])
    few_clusters = 2000 * np.outer([0.925, 0.075], [0.925, 0.075])  # 11 people, who often share clusters.
    for name, model, number, truth, table, null in [
        ("Subset", subset, 1, "no axis", with_rest(with_singular_values([], 1000)), True),
        ("Non-symmetric", predictive, 2, "one axis", with_singular_values([0.4], 2000), True),
        ("Square, symmetric", symmetric, 1, "a skew plane only", square(2000, [], [0.2]), True),
        ("Square, skew", skew, 1, "a symmetric axis only", square(2000, [0.4]), True),
        ("Square, skew", skew, 3, "one plane", square(2000, [0.1], [0.2]), True),
        ("Square, skew", skew, 1, "one plane", square(2000, [0.1], [0.2]), False),
        ("Plain", ia.CA(1), 1, "no axis, a thin cell", thin, True),
        ("Plain", ia.CA(1), 1, "no axis, a cell of 11", few_clusters, True),
        ("Plain", ia.CA(1), 1, "one axis, a thin cell", linked, False),
    ]:
        for sampling in ("weighted", "clustered"):
            population = f"{truth}, n = 2,000, {sampling}"
            yield Case(
                f"{name}, axis {number}", population, people(table, sampling), axis(model, number), null
            )
