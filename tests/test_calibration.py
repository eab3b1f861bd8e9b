"""A small, seeded part of the study. Its bounds allow for few samples; ``make study`` is the full check."""

import pytest

from study import coverage, levels, survey_coverage, survey_levels
from study.populations import counts, real, with_singular_values

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
LEVELS = {(case.test, case.population): case for case in levels.cases()}


@pytest.mark.parametrize(
    "key",
    [
        ("`independence_test`", "patients' margins, n = 200"),  # The chi-square law rejects 13% here.
        ("Axis 2", "strong axis 1 (0.5), n = 2,000"),  # Simulating independence rejects a third.
        ('Axis 1, `unit="rows"`', "40 x 8 sites, dirichlet noise"),  # Resampling counts rejects nearly all.
    ],
    ids=" ".join,
)
def test_true_nulls_are_rarely_rejected(key):
    assert 0.01 < levels.rejection_rate(LEVELS[key], 600) < 0.08


@pytest.mark.parametrize("key", [key for key, case in LEVELS.items() if not case.null], ids=" ".join)
def test_real_axes_are_mostly_found(key):
    assert levels.rejection_rate(LEVELS[key], 100) > 0.5


@pytest.mark.parametrize(
    "table", [real("housetasks"), with_singular_values([0.2, 0.2], 4000)], ids=["apart", "tied"]
)
def test_regions_cover_the_population(table):
    means = coverage.measure(coverage.Case("table", table, counts(table)), 100)
    assert 0.9 < means["ellipses"][0] < 0.985
    assert 0.85 < means["hulls"][0] < 0.995


SURVEYS = {(case.test, case.population): case for case in survey_levels.cases()}


@pytest.mark.parametrize("sampling", ["weighted", "clustered", "break-offs"])
def test_a_survey_design_does_not_make_noise_significant(sampling):
    assert levels.rejection_rate(SURVEYS["MCA, axis 1", f"400 x 6 x 4, {sampling}"], 200) < 0.09
    assert levels.rejection_rate(SURVEYS["MCA, axis 1", f"400 x 6 x 4, {sampling}, traits 0.5"], 50) > 0.2


def test_regions_of_a_weighted_survey_cover_the_population():
    (case,) = (case for case in survey_coverage.cases() if "weighted" in case.name)
    assert 0.9 < coverage.measure(case, 40)["ellipses"][0] < 0.99


def test_choosing_more_often_is_not_choosing_another_mix():
    case = SURVEYS["Multiple response, axis 1", "400 x 3 options, one mix at two rates"]
    assert levels.rejection_rate(case, 200) < 0.1  # A permutation rejects a quarter.
