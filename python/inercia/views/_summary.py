"""The text summary of a factor method."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Floats

from ._text import Text, axis_names, format_table

_MOST_POINTS = 30


class Points(Protocol):
    """What a summary reads of a cloud."""

    @property
    def coordinates(self) -> pd.DataFrame: ...
    @property
    def contributions(self) -> pd.DataFrame: ...
    @property
    def cos2(self) -> pd.DataFrame: ...
    @property
    def masses(self) -> "pd.Series[float]": ...
    @property
    def inertias(self) -> "pd.Series[float]": ...
    @property
    def active(self) -> bool: ...


def factor_summary(
    heading: Sequence[str],
    eigenvalues: Floats,
    total: float,
    clouds: Mapping[str, Points],
    details: Sequence[str],
    notes: Sequence[str],
) -> Text:
    """Write the heading, the axes, each cloud on the first two axes, any details, and the notes."""
    parts = ["\n".join(heading)]
    if eigenvalues.size:
        shares = {"share": eigenvalues / total, "cumulative": np.cumsum(eigenvalues) / total}
        parts.append(
            format_table(
                pd.DataFrame({"eigenvalue": eigenvalues, **shares}, axis_names(len(eigenvalues))), shares
            )
        )
        parts += [_cloud(title, cloud, total) for title, cloud in clouds.items() if len(cloud.masses)]
        parts += details
    if notes:
        parts.append("\n".join(["Notes", *(f"- {note}" for note in notes)]))
    return Text("\n\n".join(parts))


def _cloud(title: str, cloud: Points, total: float) -> str:
    columns = {"mass": cloud.masses, "inertia": cloud.inertias / total} if cloud.active else {}
    axes = list(cloud.coordinates.columns[:2])
    for number, axis in enumerate(axes, 1):
        columns[axis] = cloud.coordinates[axis]
        if cloud.active:
            columns[f"contrib{number}"] = cloud.contributions[axis]
        columns[f"cos2_{number}"] = cloud.cos2[axis]
    table = pd.DataFrame(columns)
    if len(table) > _MOST_POINTS:
        title += f": the {_MOST_POINTS} of {len(table):,} with most inertia"
        table = table.iloc[np.argsort(-cloud.inertias.to_numpy(), kind="stable")[:_MOST_POINTS]]
    return f"{title}\n{format_table(table, shares=set(columns) - set(axes), fixed=axes)}"
