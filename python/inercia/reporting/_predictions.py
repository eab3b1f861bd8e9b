"""The reports of PLS, PCR and the segmentation tree."""

from typing import Any

import numpy as np

from inercia._errors import quote
from inercia.models.components._cross_validation import CrossValidation
from inercia.models.components._method import ComponentRegression
from inercia.models.components._pcr import PCR
from inercia.models.segmentation._tree import SegmentationTree

from ._axes import correlated
from ._estimates import bootstrap_of, heading_of
from ._evidence import Evidence, Procedure, operations
from ._page import Block, Card, Picture, Section, Story
from ._words import counted, number, share, strongest, with_figures

_FOLDS = 10
_MOST_CARDS = 12


def procedures(model: Any) -> dict[str, Procedure]:
    """Return the cross-validation and the bootstrap. A tree has none: it tests its splits as it grows."""
    model._require_fit()
    if isinstance(model, SegmentationTree):
        return {}
    data = model._data
    folds, work = min(_FOLDS, int(data.weights.frequencies.sum())), operations(*data.cells.shape)

    def is_own(found: CrossValidation) -> bool:
        return found.rmse.columns.equals(data.responses) and len(found.rmse) == model.n_components_ + 1

    test = Procedure(model.cross_validate, CrossValidation, is_own, work, [folds])
    return {"test": test, "bootstrap": bootstrap_of(model, work)}


def tell(model: Any, evidence: Evidence, tree: None) -> Story:
    """Say how much is explained, and by what."""
    return _segments(model) if isinstance(model, SegmentationTree) else _components(model, evidence)


def _components(model: ComponentRegression, evidence: Evidence) -> Story:
    title = "Principal component regression" if isinstance(model, PCR) else "Partial least squares regression"
    count, checked = model.n_components_, evidence.test
    story = Story(title, heading_of(model), ["There is no component, so every prediction is the mean."])
    if not count:
        return story
    story.findings = [
        f"With {counted(count, 'component')}, the model accounts for these shares of variance in the rows "
        f"that it was fitted to: {with_figures(model.r_squared_.iloc[:, -1], '.1%')}."
    ]
    pictures: list[Block] = [Picture.of(model.plot)]
    if checked is not None:
        shares = checked.q_squared.iloc[-1]
        story.findings += [
            f"For rows left out of the fit, the shares are {with_figures(shares, '.1%')}."
            + " Below 0, the mean predicts better." * bool(shares.min() < 0),
            f"Among 0 to {count} components, the error of prediction is least with {checked.best}.",
        ]
        pictures.append(Picture.of(checked.plot))
    story.findings += evidence.absent
    predictors = model.correlations_.iloc[: len(model.x_loadings_), :_MOST_CARDS]
    cards = [
        Card(str(name), [correlated(column, "predictor")], f"{part:.1%} of the predictors' variance")
        for (name, column), part in zip(predictors.items(), model.explained_inertia_, strict=False)
    ]
    story.sections += [Section("Components", pictures), Section("What defines each component", [cards])]
    return story


def _segments(model: SegmentationTree) -> Story:
    heading, splits = heading_of(model)[-2:]
    rules, response, cards = model.rules_, model._tree.response, []
    findings = [splits]
    if len(rules) == 1:
        findings.append("The tree has no split. That does not prove that the predictors have no effect.")
    else:
        used = strongest(model.importances_, np.finfo(float).tiny)
        findings += [
            f"The {len(rules):,} segments account for {model.r_squared_:.1%} of the inertia of "
            f"{quote(response.name)}, in the rows that they were fitted to.",
            f"Each predictor's part in that is {with_figures(used, '.1%')}.",
        ]
    for node, leaf in rules.sort_values("n", ascending=False, kind="stable").head(_MOST_CARDS).iterrows():
        if response.classes is None:
            outcome = (
                f"The mean is {number(leaf['mean'])}, with a standard deviation of {number(leaf['sd'])}."
            )
        else:
            outcome = f"The commonest class is {quote(leaf['class'])} ({share(leaf.iloc[4:].max())})."
        remark = f"{counted(leaf['n'], 'individual')}, {share(leaf['share'])}"
        cards.append(Card(f"Node {node}", [f"Rule: {leaf['rule']}.", outcome], remark))
    sections = [Section("Tree", [Picture.of(model.plot)]), Section("The largest segments", [cards])]
    return Story("Segmentation tree", [heading], findings, sections)
