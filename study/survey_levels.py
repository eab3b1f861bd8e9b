"""How often the tests of MCA and of cross-tabulations reject at 5%."""

import numpy as np
import pandas as pd

import inercia as ia

from .levels import COLUMNS, Case, line
from .respondents import Respondents

__all__ = ["COLUMNS", "cases", "line"]
RESAMPLES = 99


def pvalue(fit, number, **options):
    """Return the p-value of an axis, counted from 1, or of the total for 0."""

    def run(sample, seed):
        test = fit(*sample).test(
            RESAMPLES, n_axes=number, early_stopping=True, random_state=seed, n_jobs=1, **options
        )
        return [test.pvalue, *test.pvalues, 1, 1][number]

    return run


def mca(answers, design):
    """Fit an MCA with the default options."""
    return ia.MCA(2).fit(answers, **design)


def stacked(answers, design, axes=2):
    """Fit the table of the first half of the questions by the others."""
    half = answers.shape[1] // 2
    return ia.CA(axes).fit(
        ia.crosstab(answers, list(answers.columns[:half]), list(answers.columns[half:]), **design)
    )


def options(rng):
    """Draw two groups who choose the same mix of three options, one seven times as often as the other."""
    group = rng.random(400) < 0.5
    return pd.DataFrame(rng.random((400, 3)) < np.where(group, 0.7, 0.1)[:, None]).assign(group=group), {}


def multiple_response(answers, design):
    """Fit the table of the options by the groups."""
    return ia.CA().fit(ia.crosstab(answers, ia.MultipleResponse([0, 1, 2]), "group", **design))


def rare_answers(design):
    """Return a sampler of independent questions, on two of which 5% of 900 people say yes."""

    def sample(rng):
        answers = pd.DataFrame(rng.random((900, 2)) < 0.05)
        options = {"sample_weight": rng.uniform(0.5, 2, 900)}
        return answers, options if design == "weighted" else {"clusters": np.arange(900) % 90}

    return sample


def twice(answers, design):
    """Fit the table of the first question by two copies of the second."""
    return ia.CA(2).fit(ia.crosstab(answers.assign(again=answers[1]), 0, [1, "again"], **design))


def cases():
    """List the tests and populations."""
    samplings = ("simple", "weighted", "clustered", "break-offs")
    rare = Respondents(150, 6, 5, unevenness=1.5)
    for name, fit in (("MCA", mca), ("Stacked table", stacked)):
        for survey in [*(Respondents(400, 6, 4, (), sampling) for sampling in samplings), rare]:
            yield Case(f"{name}, total", str(survey), survey, pvalue(fit, 0))
            yield Case(f"{name}, axis 1", str(survey), survey, pvalue(fit, 1))
        for sampling in samplings:
            survey = Respondents(400, 6, 4, (0.9,), sampling)
            yield Case(f"{name}, axis 2", str(survey), survey, pvalue(fit, 2))
        for sampling in samplings:
            survey = Respondents(400, 6, 4, (0.5,), sampling)
            yield Case(f"{name}, axis 1", str(survey), survey, pvalue(fit, 1), null=False)
        survey = Respondents(1000, 6, 4, (0.6, 0.4))
        yield Case(f"{name}, axis 2", str(survey), survey, pvalue(fit, 2), null=False)
    for name, fit in (("MCA", mca), ("Stacked table", twice)):
        for design in ("weighted", "clustered"):
            yield Case(
                f"{name}, axis 1", f"900 x 2 rare answers, {design}", rare_answers(design), pvalue(fit, 1)
            )
    # With this many questions, non-response makes the first axis.
    long = Respondents(500, 20, 3, (), "break-offs")
    for scheme in ("permutation", "bootstrap"):
        yield Case(f'MCA, axis 1, `scheme="{scheme}"`', str(long), long, pvalue(mca, 1, scheme=scheme))
    for survey, null in (
        (Respondents(400, 6, 4), True),
        (rare, True),
        (Respondents(400, 6, 4, (0.5,)), False),
    ):
        yield Case(
            'MCA, axis 1, `scheme="bootstrap"`', str(survey), survey, pvalue(mca, 1, scheme="bootstrap"), null
        )
    yield Case(
        "Multiple response, axis 1",
        "400 x 3 options, one mix at two rates",
        options,
        pvalue(multiple_response, 1),
    )
