"""The tables and the text summary of a factor method."""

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
        parts.append(format_table(eigenvalue_table(eigenvalues, total), ["share", "cumulative"]))
        parts += [_cloud(title, cloud, total) for title, cloud in clouds.items() if len(cloud.masses)]
        parts += details
    return with_notes(parts, notes)


def with_notes(sections: Sequence[str], notes: Sequence[str]) -> Text:
    """Join the sections of a summary, and end it with any notes."""
    closing = ["\n".join(["Notes", *(f"- {note}" for note in notes)])] if notes else []
    return Text("\n\n".join([*sections, *closing]))


def eigenvalue_table(eigenvalues: Floats, total: float) -> pd.DataFrame:
    """Tabulate each axis's eigenvalue and share of the inertia."""
    shares = {"share": eigenvalues / total, "cumulative": np.cumsum(eigenvalues) / total}
    return pd.DataFrame({"eigenvalue": eigenvalues, **shares}, axis_names(len(eigenvalues)))


def cloud_table(cloud: Points, total: float, n_axes: int | None = None) -> pd.DataFrame:
    """Tabulate each point's mass and share of the inertia, then its results axis by axis."""
    columns = {"mass": cloud.masses, "inertia": cloud.inertias / (total or 1)} if cloud.active else {}
    for number, axis in enumerate(cloud.coordinates.columns[:n_axes], 1):
        columns[axis] = cloud.coordinates[axis]
        if cloud.active:
            columns[f"contrib{number}"] = cloud.contributions[axis]
        columns[f"cos2_{number}"] = cloud.cos2[axis]
    return pd.DataFrame({name: column.to_numpy() for name, column in columns.items()}, cloud.masses.index)


def _cloud(title: str, cloud: Points, total: float) -> str:
    table, axes = cloud_table(cloud, total, 2), list(cloud.coordinates.columns[:2])
    shares = set(table.columns) - set(axes)
    if not cloud.masses.sum() < 1 + 1e-9:  # Variables have weights, which are not shares of a whole.
        shares.discard("mass")
    if len(table) > _MOST_POINTS:
        title += f": the {_MOST_POINTS} of {len(table):,} with most inertia"
        table = table.iloc[np.argsort(-cloud.inertias.to_numpy(), kind="stable")[:_MOST_POINTS]]
    return f"{title}\n{format_table(table, shares=shares, fixed=axes)}"
