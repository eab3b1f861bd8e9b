"""How often the regions and intervals of the relatives of correspondence analysis hold the truth."""

from functools import cache

import numpy as np

import inercia as ia

from .coverage import COLUMNS, Case, line
from .populations import Sites, counts, real
from .table_levels import square, with_predictors

__all__ = ["COLUMNS", "cases", "line"]


@cache
def _sites(rows, gradients):
    sample = with_predictors(Sites(rows, 8, 400, "tripled", gradients), len(gradients))
    return sample(np.random.default_rng(0), 300_000), sample


def _subset(table, count):
    return ia.CA(count, totals="keep", subset_rows=range(10), subset_columns=range(3)).fit(table)


def _nonsymmetric(table, count):
    return ia.NonSymmetricCA(count, totals="keep").fit(table)


def _square(part):
    return lambda table, count: ia.SquareCA(count, part, "keep").fit(table)


def _canonical(*conditions):
    return lambda data, count: ia.CanonicalCA(count, conditions, totals="keep").fit(*data)


def cases():
    """List the populations."""
    for name, table, fit in [
        ("Subset: 10 x 3 of housetasks", real("housetasks"), _subset),
        ("Non-symmetric: caith", real("caith"), _nonsymmetric),
        ("Square, symmetric: occupational_status", real("occupational_status"), _square("symmetric")),
        (
            "Square, skew: planes of 0.15 and 0.06, n = 4,000",
            square(4000, [0.1], [0.15, 0.06]),
            _square("skew"),
        ),
    ]:
        yield Case(name, table, counts(table), fit=fit)
    yield Case("Canonical: 100 x 8 sites, 5 predictors", *_sites(100, (0.65, 0.35)), {}, _canonical())
    yield Case("Canonical, partial: the same", *_sites(100, (0.65, 0.35)), {}, _canonical("size", "factor"))
