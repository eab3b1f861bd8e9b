"""The reports of exploratory and confirmatory factor analysis."""

from typing import Any

import numpy as np
import pandas as pd

from inercia.factor.latent._cfa import CFA
from inercia.factor.latent._factor_analysis import FactorAnalysis
from inercia.factor.latent._tests import FactorsTest, FitTest
from inercia.views._text import format_pvalue

from ._estimates import bootstrap_of, heading_of, is_among
from ._evidence import Evidence, Procedure, operations
from ._page import Card, Picture, Section, Story
from ._words import LEVEL, counted, joined, p_of, strongest, with_figures

_LEAST_LOADING = 0.4
_STEPS = 20  # Of a replicate's fit.
_LOADINGS = f"The standardized loadings of {_LEAST_LOADING} or more, of either sign, are in brackets."


def procedures(model: Any) -> dict[str, Procedure]:
    """Return the test of fit, or of the number of factors, and the bootstrap of the parameters."""
    model._require_fit()
    sample, confirmatory = model._sample, isinstance(model, CFA)
    size = len(sample.labels)
    unknowns = len(model.parameters_) if confirmatory else 2 * size
    work = operations(0 if sample.individuals is None else sample.n, size) + _STEPS * float(unknowns) ** 3

    def is_own(test: Any) -> bool:
        if confirmatory:
            return is_among(model, test.statistic)
        return np.array_equal(test.eigenvalues, model.correlation_eigenvalues_[: len(test.eigenvalues)])

    test = Procedure(model.test, FitTest if confirmatory else FactorsTest, is_own, work)
    return {"test": test, "bootstrap": bootstrap_of(model, work)}


def tell(model: Any, evidence: Evidence, tree: None) -> Story:
    """Say how well the factors fit, and what loads on each."""
    story = _confirmatory(model, evidence) if isinstance(model, CFA) else _exploratory(model, evidence)
    story.findings += evidence.absent
    story.cautions = [line for line in model._closing_lines() if not line.startswith("Note:")]
    return story


def _exploratory(model: FactorAnalysis, evidence: Evidence) -> Story:
    test, bootstrap, names = evidence.test, evidence.bootstrap, model.loadings_.columns
    findings = [
        f"With {counted(len(names), 'factor')}, the model accounts for {model.communalities_.mean():.1%} of "
        "the variance."
    ]
    if test is not None:
        needed, tested = test.n_significant, len(test.by_axis)
        findings.append(
            f"The data need at least {counted(needed, 'factor')}, which is as far as the test went."
            if needed == tested
            else f"The test shows a need for {counted(needed, 'factor')}, and not for one more "
            f"(p = {test.pvalues[needed]:.3g}). That does not prove that there are no more."
        )
    remarks = [""] * len(names)
    if bootstrap is not None:
        stable = bootstrap.factors["stable"]
        remarks = ["stable" if one else "not stable" for one in stable]
        findings.append(
            "Every factor keeps its loadings when the data are resampled."
            if stable.all()
            else f"Do not rely on {joined(names[~stable])}, whose loadings change under resampling."
        )
    sections = [
        Section("Loadings", [Picture.of(model.plot, regions=bootstrap)]),
        Section("What defines each factor", [_LOADINGS, _cards(model.loadings_, remarks)]),
    ]
    return Story("Exploratory factor analysis", heading_of(model), findings, sections)


def _confirmatory(model: CFA, evidence: Evidence) -> Story:
    (heading, *indices), test, findings = heading_of(model), evidence.test, []
    pvalue = model.chi_square_.pvalue if test is None else test.pvalue
    figure = f"{format_pvalue(pvalue)}, by normal theory" if test is None else p_of(test)
    if pvalue <= LEVEL:
        findings.append(f"The data depart from the model by more than chance would give ({figure}).")
    elif pvalue > LEVEL:  # It is NaN where nothing can be tested.
        findings.append(
            f"The test does not reject the model ({figure}). That does not prove it right: "
            "other models may fit as well, and a small sample rejects few."
        )
    loadings = model.standardized_loadings_
    sections = [
        Section("Model", [Picture.of(model.plot)]),
        Section("What defines each factor", [_LOADINGS, _cards(loadings, [""] * loadings.shape[1])]),
    ]
    return Story("Confirmatory factor analysis", [heading], [*findings, " ".join(indices)], sections)


def _cards(loadings: pd.DataFrame, remarks: list[str]) -> list[Card]:
    cards = []
    for (name, column), remark in zip(loadings.items(), remarks, strict=True):
        kept = strongest(column, _LEAST_LOADING)
        sentence = (
            f"It shows most in {with_figures(kept, '.2f')}." if len(kept) else "No variable reaches that."
        )
        cards.append(Card(str(name), [sentence], remark))
    return cards
