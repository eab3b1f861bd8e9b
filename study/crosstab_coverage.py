"""How often the relatives of correspondence analysis cover the truth, on a weighted crosstab."""

import inercia as ia

from .coverage import COLUMNS, Case, line
from .crosstab_levels import people
from .populations import with_singular_values
from .table_levels import square, with_rest

__all__ = ["COLUMNS", "cases", "line"]


def _fit(method, **options):
    return lambda table, axes: method(axes, totals="keep", **options).fit(table)


def cases():
    """List the populations."""
    two_axes = with_singular_values([0.35, 0.17], 4000)
    for name, table, fit in [
        ("Subset", with_rest(two_axes), _fit(ia.CA, subset_columns=range(6))),
        ("Non-symmetric", two_axes, _fit(ia.NonSymmetricCA)),
        ("Square, symmetric", square(4000, [0.3, 0.15], []), _fit(ia.SquareCA)),
        ("Square, skew", square(4000, [0.1], [0.15, 0.06]), _fit(ia.SquareCA, part="skew")),
    ]:
        yield Case(f"{name}, weighted", table, people(table, "weighted"), {"n_resamples": 299}, fit)
