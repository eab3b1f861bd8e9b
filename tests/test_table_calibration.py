"""A small, seeded part of the study of the relatives. Its bounds allow for few samples."""

import pytest

from study import coverage, levels, table_coverage, table_levels

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


def first(module, name):
    return next(case for case in module.cases() if case[0].startswith(name))


@pytest.mark.parametrize(
    "test",
    [
        "Subset, axis 2",
        "Square, skew, total",
        "Canonical, partial",
        'Sparse, axis 2, `unit="rows"`',  # Without its sample of the empty cells, it rejects 15%.
    ],
)
def test_true_nulls_are_rarely_rejected(test):
    assert levels.rejection_rate(first(table_levels, test), 200) < 0.095


@pytest.mark.parametrize("population", ["Subset", "Non-symmetric", "Square, skew", "Canonical, partial"])
def test_regions_cover_the_population(population):
    assert 0.88 < coverage.measure(first(table_coverage, population), 30)["ellipses"][0] < 0.995
