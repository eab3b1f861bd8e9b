"""Which axes hold, and what defines each."""

from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any

import numpy as np
import pandas as pd

from inercia._errors import quote
from inercia.factor._base import FactorMethod
from inercia.factor._cloud import Cloud
from inercia.resample._axes_test import AxesTest
from inercia.resample._bootstrap import Bootstrap
from inercia.views._text import axis_names

from ._page import Block, Card, Cell, Table
from ._words import joined, number, strongest, with_figures

_LEAST_CORRELATION = 0.3


class Standing(Enum):
    """How far an axis can be trusted: in a word or two, and as the end of a sentence about it."""

    SUPPORTED = "supported", "significant, and apart from the other axes"
    SIGNIFICANT = "significant", "significant"
    CLOSE = (
        "significant, close to a neighbour",
        "significant, but too close to a neighbour to be read alone: read close axes together",
    )
    BORDERLINE = "borderline", "borderline: the test and the bootstrap's own shorter test disagree"
    WEAK = "not significant", "not significant, which may mean noise, or a pattern too weak for these data"
    UNTESTED = "not tested", "not tested"

    @classmethod
    def of(cls, axis: int, test: AxesTest | None, bootstrap: Bootstrap | None) -> "Standing":
        """Judge an axis, counted from 0. One after an axis that is not significant is not either."""
        votes = set()
        if test is not None and (axis < len(test.by_axis) or test.n_significant < len(test.by_axis)):
            votes.add(axis < test.n_significant)
        if bootstrap is not None:
            votes.add(bool(bootstrap.axes["significant"].iloc[axis]))
        if len(votes) != 1:
            return cls.BORDERLINE if votes else cls.UNTESTED
        if not votes.pop():
            return cls.WEAK
        if bootstrap is None:
            return cls.SIGNIFICANT
        return cls.SUPPORTED if bootstrap.axes["supported"].iloc[axis] else cls.CLOSE


def summary_of(model: FactorMethod, standings: Sequence[Standing]) -> Iterator[str]:
    """Say how much the first plane shows, and how each axis stands."""
    first = model.explained_inertia_[:2]
    yield f"The first {'two axes show' if first[1:].size else 'axis shows'} {first.sum():.1%} of the inertia."
    if set(standings) != {Standing.UNTESTED}:
        for standing in dict.fromkeys(standings):
            axes = [str(axis) for axis, own in enumerate(standings, 1) if own is standing]
            subject = f"Axes {joined(axes, 8)} are" if axes[1:] else f"Axis {axes[0]} is"
            yield f"{subject} {standing.value[1]}."


def axis_table(
    model: FactorMethod, standings: Sequence[Standing], test: AxesTest | None, bootstrap: Bootstrap | None
) -> Table:
    """Tabulate the kept axes, with bars that make a scree plot."""
    values, shares = model.eigenvalues_, model.explained_inertia_
    ends = (
        np.empty((len(values), 0))
        if bootstrap is None
        else bootstrap.intervals[["lower", "upper"]].to_numpy()
    )
    bars = np.column_stack([values, ends])
    bars = (bars / bars[np.isfinite(bars)].max()).clip(0, 1)
    columns = {
        "Axis": [Cell(name, axis) for axis, name in enumerate(axis_names(len(values)))],
        "": [Cell("", value, bar) for value, bar in zip(values, bars.tolist(), strict=True)],
        "Eigenvalue": [Cell(number(value), value) for value in values],
    }
    caption = ""
    if bootstrap is not None:
        columns[f"{100 * bootstrap.confidence:g}% interval"] = [
            Cell(f"{number(lower)} to {number(upper)}", lower) for lower, upper in ends
        ]
        caption = "An interval is for the population's eigenvalue, which a sample's tends to exceed. "
    columns["Share"] = [Cell(f"{value:.1%}", value) for value in shares]
    columns["Cumulative"] = [Cell(f"{value:.1%}", value) for value in shares.cumsum()]
    if test is not None:
        tested = [Cell(f"{pvalue:.3g}", pvalue) for pvalue in test.pvalues]
        columns["p-value"] = [*tested, *[Cell("")] * len(values)][: len(values)]
        caption += "Each axis is tested given those before it, and counts only if they do."
    columns["Verdict"] = [Cell(standing.value[0]) for standing in standings]
    return Table(list(columns), list(zip(*columns.values(), strict=True)), 1, caption=caption.strip())


def axis_cards(model: Any, method: str, standings: Sequence[Standing]) -> list[Block]:
    """Name the points that make each axis."""
    if getattr(model, "part", "") == "skew":
        return [
            "Skew axes mean nothing one by one, since any rotation of a plane shows the same flows. "
            "The arrows of the map are each plane's largest net flows."
        ]
    describe = _between_groups if method == "DiscriminantAnalysis" else _by_contributions
    cards = [
        Card(f"Axis {axis + 1}: {part:.1%}", list(describe(model, name)), standing.value[0])
        for axis, (name, part, standing) in enumerate(
            zip(model.get_feature_names_out(), model.explained_inertia_, standings, strict=False)
        )
    ]
    if describe is _between_groups:
        return [cards]
    return [
        "These points contribute most to each side of an axis. Their shares of it are in brackets.",
        cards,
    ]


def correlated(correlations: "pd.Series[float]", subject: str) -> str:
    """Name the variables that go with an axis."""
    if (kept := strongest(correlations, _LEAST_CORRELATION)).empty:
        return f"No {subject} has a correlation of {_LEAST_CORRELATION} with it, of either sign."
    return f"It correlates most with {with_figures(kept, '.2f')}."


def _by_contributions(model: Any, axis: str) -> Iterator[str]:
    clouds = {name.lower(): cloud for name, cloud in model._clouds().items() if cloud.active and len(cloud)}
    if model._rows_are_individuals and "columns" in clouds:
        clouds.pop("rows", None)
    for side, cloud in clouds.items():
        numbers = model._numeric_columns(cloud) if side == "columns" else np.zeros(1, bool)
        noun = "Variables" if numbers.all() else model._noun(side)
        yield f"{'Variables and categories' if 0 < numbers.mean() < 1 else noun}: {_ends(cloud, axis)}."
    if hasattr(model, "fitted_rows_"):
        yield f"Predictors: {correlated(model.correlations_[axis], 'predictor')}".replace(": I", ": i", 1)


def _ends(cloud: Cloud, axis: str) -> str:
    contributions, places = cloud.contributions[axis], cloud.coordinates[axis].to_numpy()
    noise = 1e-9 * np.abs(places).max()
    ends = {
        sign: strongest(contributions[side], (1 - 1e-9) * min(1 / len(cloud), contributions[side].max()))
        for sign, side in (("positive", places > noise), ("negative", places < -noise))
    }
    pattern = ".0%" if len(cloud) <= 100 else ".1%"
    return ", against ".join(
        f"{with_figures(end, pattern)} on the {sign} side" for sign, end in ends.items() if len(end)
    )


def _between_groups(model: Any, axis: str) -> Iterator[str]:
    centres = model.groups_.coordinates[axis]
    low, high = (
        f"{quote(centres.index[at])} ({number(centres.iloc[at])})"
        for at in (centres.argmin(), centres.argmax())
    )
    yield f"The centres of the groups run from {low} to {high}."
    yield correlated(model.structure_coefficients_[axis], "variable")
