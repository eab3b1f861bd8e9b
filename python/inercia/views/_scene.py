"""What a map shows, as plain data that any plotting library can draw."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Floats, Integers


@dataclass(frozen=True, eq=False)
class Layer:
    """A set of points, with a column for each axis of the map.

    Attributes
    ----------
    name : str
        For the legend.
    side : str
        ``"rows"``, ``"columns"``, or what else the method shows, such as ``"predictors"``.
    mark : {"points", "arrows", "crowd"}
        A crowd is drawn faintly, or as a density of its ``weights``.
    labelled : array
        The positions of the points to name, the most important first.
    groups, values : array or None
        What colours each point: its place among the scene's ``groups``, or a number. -1 and NaN are none.
    ellipses, hulls
        As in `Regions`, for some of the points.
    free : bool
        Whether the points are variables, whose scale is not that of the others.
    paths : list of arrays
        The positions of points to join, in order.
    """

    name: str
    side: str
    points: pd.DataFrame
    colour: str
    marker: str
    filled: bool
    mark: Literal["points", "arrows", "crowd"]
    labelled: Integers
    weights: Floats | None = None
    groups: Integers | None = None
    values: Floats | None = None
    ellipses: pd.DataFrame | None = None
    hulls: Mapping[Hashable, pd.DataFrame] | None = None
    free: bool = False
    paths: Sequence[Integers] = ()

    @property
    def reach(self) -> Floats:
        """The largest coordinate on each axis, whatever its sign."""
        return np.array([np.abs(column).max(initial=0) for column in self.points.to_numpy().T])

    def stretched(self, factor: float) -> Self:
        """Enlarge the points and their regions, and say so in the name."""
        if factor == 1:
            return self
        ellipses = self.ellipses
        if ellipses is not None:
            lengths = [*self.points.columns, "semi_major", "semi_minor"]
            ellipses = ellipses.assign(**(ellipses[lengths] * factor), area=ellipses["area"] * factor**2)
        return replace(
            self,
            name=f"{self.name} (\N{MULTIPLICATION SIGN} {factor:g})",
            points=self.points * factor,
            ellipses=ellipses,
            hulls=self.hulls and {label: corners * factor for label, corners in self.hulls.items()},
        )


@dataclass(frozen=True, eq=False)
class Scene:
    """A map of one or two axes.

    Attributes
    ----------
    titles : list of str
        Of the axes.
    caption : str
        What the regions mean, and why they are not ``trusted`` if they are not.
    key : str
        What the colours stand for. Group k of ``groups`` takes ``group_style(k)``.
    limits : pair of floats
        The ends of the scale of the layers' ``values``, which are ``shares`` or plain numbers.
    outlined : bool
        Whether the groups are clusters, to be outlined and named on the map.
    flows : array
        Flows by 2 by 2: where each starts and ends. ``flow_caption`` says how to read them.
    """

    layers: Sequence[Layer]
    titles: Sequence[str]
    caption: str = ""
    trusted: bool = True
    key: str = ""
    groups: Sequence[str] = ()
    limits: tuple[float, float] | None = None
    shares: bool = False
    outlined: bool = False
    flows: Floats = field(default_factory=lambda: np.empty((0, 2, 2)))
    flow_caption: str = ""

    def fitted(self) -> Self:
        """Stretch the free layers, all by one round number, to the size of the others."""
        room, reach = (
            np.max(
                [np.zeros(len(self.titles)), *(one.reach for one in self.layers if one.free == free)], axis=0
            )
            for free in (False, True)
        )
        if not (room.any() and reach.any()):
            return self
        # Flat clouds leave some room on their short axis too.
        factor = _round_down(1 / np.max(reach / np.maximum(room, room.max() / 2)))
        return replace(self, layers=[one.stretched(factor) if one.free else one for one in self.layers])


def _round_down(factor: float) -> float:
    power = 10 ** np.floor(np.log10(factor))
    return float(power * max(step for step in (1, 1.5, 2, 3, 4, 5, 8) if step <= max(factor / power, 1)))
