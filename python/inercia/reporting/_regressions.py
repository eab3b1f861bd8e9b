"""The reports of linear and logistic regression, and of mediation."""

from typing import Any

from inercia._errors import quote
from inercia.models.regression._coefficients import INTERCEPT
from inercia.models.regression._linear import LinearRegression
from inercia.models.regression._logistic import LogisticRegression
from inercia.models.regression._mediation import Mediation
from inercia.models.regression._mediation_test import MediationTest
from inercia.models.regression._term_tests import TermsTest

from ._estimates import bootstrap_of, by_direction, heading_of, with_interval
from ._evidence import Evidence, Procedure, operations
from ._page import Block, Picture, Section, Story
from ._tables import table_of
from ._words import p_of, verdict

_NEWTON_STEPS = 5
_NOT_CAUSAL = "The data alone do not show that any of these links is causal."


def procedures(model: Any) -> dict[str, Procedure]:
    """Return the tests of the terms or paths, and the bootstrap of their estimates."""
    model._require_fit()
    rows = 0 if model._observations is None else model._triangle.n
    size = model._triangle.size + 1
    work = operations(rows, size)

    def is_own(test: Any) -> bool:
        if isinstance(model, Mediation):
            return list(test.mediators) == list(model._paths.mediators)
        return list(test.by_term) == [term.name for term in model._terms.terms]

    kind = MediationTest if isinstance(model, Mediation) else TermsTest
    logistic = isinstance(model, LogisticRegression)
    return {
        "test": Procedure(model.test, kind, is_own, work * size),
        "bootstrap": bootstrap_of(model, work * _NEWTON_STEPS, odds_ratios=True)
        if logistic
        else bootstrap_of(model, work),
    }


def tell(model: Any, evidence: Evidence, tree: None) -> Story:
    """Say what goes with the response, and how surely."""
    parts = model._summary()[1:]
    cautions = [part for part in parts if isinstance(part, str) and "\n" not in part]
    if isinstance(model, Mediation):
        story = _mediation(model, evidence)
        cautions = cautions if evidence.bootstrap is None else []
    else:
        story = _regression(model, evidence)
    story.cautions = cautions
    story.findings += [*evidence.absent, _NOT_CAUSAL]
    return story


def _regression(model: LinearRegression | LogisticRegression, evidence: Evidence) -> Story:
    response, test, bootstrap = quote(model._triangle.labels[-1]), evidence.test, evidence.bootstrap
    if isinstance(model, LinearRegression):
        title, scale, table = "Linear regression", "Coefficients", model.coefficients_
        findings = [f"The predictors account for {model.r_squared_:.1%} of the variance of {response}."]
        directions, checks = (f"a higher {response}", f"a lower {response}"), ("residuals", "quantiles")
    else:
        title, scale = "Logistic regression", "Odds ratios"
        table = model.odds_ratios().rename(columns={"odds_ratio": "estimate"})
        event, right = f"odds that {response} is {quote(model.event_)}", model.classification()
        findings = [
            f"At a threshold of 0.5 the model is right for {right.accuracy:.1%} of the rows that it was "
            f"fitted to, against {right.baseline:.1%} for always choosing the commoner outcome."
        ]
        directions, checks = (f"higher {event}", f"lower {event}"), ("calibration", "influence")
    if test is not None:
        subject = f"link between the predictors and {response}"
        findings.insert(0, verdict(subject, test.pvalue, p_of(test.total)))
    source = "95% intervals from their standard errors"
    if bootstrap is not None:
        scale, table = bootstrap.title, bootstrap.intervals
        source = f"{100 * bootstrap.confidence:g}% bootstrap intervals"
    story = Story(title, [" ".join(heading_of(model))], findings)
    blocks: list[Block] = []
    if "lower" in table:  # After a selection of terms the limits are only nominal, and decide nothing.
        table = table.loc[table.index != INTERCEPT, ["estimate", "lower", "upper"]]
        findings += by_direction(table, float(scale == "Odds ratios"), directions)
        findings += [f"The figures in brackets are {scale.lower()}, with {source}."] if len(table) else []
        blocks += [table_of(table)._replace(caption=f"{scale}, with {source}.")] if len(table) else []
    if model._columns:
        blocks.append(Picture.of(model.plot, "The plot's intervals are from the standard errors."))
        story.sections.append(Section("Effects", blocks))
    is_exact = isinstance(model, LinearRegression) and model._triangle.exact
    if model._observations is not None and not is_exact:
        story.sections.append(
            Section("Diagnostics", [Picture.of(model.plot_diagnostics, kind=kind) for kind in checks])
        )
    return story


def _mediation(model: Mediation, evidence: Evidence) -> Story:
    test, bootstrap, table, findings = evidence.test, evidence.bootstrap, model.effects_, []
    caption = "Effects, with 95% intervals from their standard errors."
    if test is not None:
        findings.append(verdict("indirect effect", test.pvalue, f"p = {test.pvalue:.3g}"))
    if bootstrap is not None:
        table = bootstrap.intervals
        caption = f"{bootstrap.title}, with {100 * bootstrap.confidence:g}% bootstrap intervals."
    table = table[["estimate", "lower", "upper"]]
    for label, row in table.iloc[: 3 * len(model._paths.levels)].iterrows():
        kind, _, level = str(label).partition(" ")
        doubt = ", which leaves its sign open" * bool(row["lower"] <= 0 <= row["upper"])
        findings.append(f"The {kind} effect{f' {level}' if level else ''} is {with_interval(row)}{doubt}.")
    findings.append(f"These are {caption.lower()}")
    drawn = Picture.of(model.plot, "The diagram judges each path by its standard error.")
    blocks: list[Block] = [drawn, table_of(table)._replace(caption=caption)]
    return Story("Mediation analysis", [" ".join(heading_of(model))], findings, [Section("Paths", blocks)])
