"""What the reports of the models with parameters share."""

from typing import Any

import numpy as np
import pandas as pd

from inercia._errors import quote
from inercia.resample._estimates import ParameterBootstrap

from ._evidence import Procedure
from ._words import joined, number

_MOST_LISTED = 8


def bootstrap_of(model: Any, work: float, **options: Any) -> Procedure:
    """Return the bootstrap of a model's parameters."""

    def is_own(result: ParameterBootstrap) -> bool:
        return all(is_among(model, estimate) for estimate in result.estimates.iloc[-1:])

    return Procedure(model.bootstrap, ParameterBootstrap, is_own, work, options=lambda other: options)


def is_among(model: Any, figure: float) -> bool:
    """Tell whether a result's figure is in the model's tables, on whichever scale it was asked for."""
    tables = (table.select_dtypes("number").to_numpy(float) for table in model.tables().values())
    return any(np.isclose(cells, figure, rtol=1e-6, atol=0).any() for cells in tables)


def heading_of(model: Any) -> list[str]:
    """Return the lines that open the model's summary, as sentences."""
    return [f"{line.removesuffix('.')}." for line in model.summary().split("\n\n")[0].splitlines()]


def with_interval(row: "pd.Series[Any]") -> str:
    """Write an estimate and its limits."""
    return f"{number(row['estimate'])}, from {number(row['lower'])} to {number(row['upper'])}"


def by_direction(table: pd.DataFrame, null: float, directions: tuple[str, str]) -> list[str]:
    """Sort terms by whether their intervals lie above ``null``, below it, or across it."""
    above, below = table["lower"] > null, table["upper"] < null
    across = ~(above | below) & table["lower"].notna()
    openings = [
        *(f"Given the other terms, these go with {direction}" for direction in directions),
        f"The intervals of these include {null:g}, which leaves their direction open, and does not show that "
        "they have no effect",
    ]
    sentences = []
    for opening, chosen in zip(openings, (above, below, across), strict=True):
        terms = [f"{quote(label)} ({with_interval(row)})" for label, row in table[chosen].iterrows()]
        sentences += [f"{opening}: {joined(terms, _MOST_LISTED)}."] if terms else []
    return sentences
