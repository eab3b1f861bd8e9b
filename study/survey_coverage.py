"""How often the regions and intervals of MCA and of cross-tabulations hold the population's own values."""

from functools import partial

import inercia as ia

from . import survey_levels
from .coverage import COLUMNS, Case, line
from .respondents import Respondents

__all__ = ["COLUMNS", "cases", "line"]
OPTIONS = {"n_resamples": 299}


def _data(source):
    """Take a sample with its design, or the survey itself, which stands for its population."""
    return (source.population(), {}) if isinstance(source, Respondents) else source


def mca(source, axes, **options):
    """Fit an MCA."""
    answers, design = _data(source)
    return ia.MCA(axes, **options).fit(answers, **design)


def two_axes(source, _, **options):
    """Fit a method whose axes depend on their number."""
    return mca(source, 2, **options)


def stacked(source, axes):
    """Fit the table of the first half of the questions by the others."""
    return survey_levels.stacked(*_data(source), axes)


def cases():
    """List the populations."""

    def case(name, fit, sampling="simple", traits=(0.65, 0.34), n=2000):
        survey = Respondents(n, 6, 3, traits, sampling)
        return Case(f"{name}, {survey}", survey, survey, OPTIONS, fit)

    for sampling in ("simple", "weighted", "clustered"):
        yield case("MCA", mca, sampling, n=2000 if sampling == "simple" else 4000)
    yield case("MCA", mca, traits=(0.57, 0.41))
    yield case("MCA", mca, "break-offs")
    yield case("Adjusted", partial(mca, method="adjusted"))
    yield case("Joint", partial(two_axes, method="joint"))
    yield case("Imputed", partial(two_axes, missing="impute"), "break-offs")
    for sampling in ("simple", "clustered"):
        yield case("Stacked table", stacked, sampling, n=4000)
