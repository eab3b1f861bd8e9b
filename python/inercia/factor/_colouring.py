"""Reads the ``colour`` option of a map: groups or numbers for the points of each cloud."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Floats, Integers
from inercia.views._scene import Scene
from inercia.views._style import GREY, INK

from ._cloud import Cloud

if TYPE_CHECKING:
    from ._base import FactorMethod

_MOST_CODES = 12  # Whole numbers with more different values are a scale, and not groups.
_MOST_GROUPS = 70
_CHOICES = '"variable", "contribution", "cos2", clusters such as model.cluster(), or a value for each row'


def side_of(cloud: str) -> str:
    """Tell from a cloud's name whether it is of rows or of columns. Categories count as columns."""
    return "rows" if cloud.endswith("rows") else "columns"


def plane_share(cloud: Cloud, measure: str, plane: list[int], eigenvalues: Floats) -> Floats:
    """Return each point's ``"cos2"`` with some axes together, or its ``"contribution"`` to them."""
    if measure == "cos2":
        return np.asarray(cloud.cos2.to_numpy()[:, plane].sum(axis=1), np.float64)
    weights = eigenvalues[plane] / eigenvalues[plane].sum()
    return np.asarray(cloud.contributions.to_numpy()[:, plane] @ weights, np.float64)


@dataclass(frozen=True, eq=False)
class Colouring:
    """By the name of a cloud: the place of each point among ``names``, or else its number."""

    key: str = ""
    names: list[str] = field(default_factory=list)
    groups: dict[str, Integers] = field(default_factory=dict)
    values: dict[str, Floats] = field(default_factory=dict)
    shares: bool = False
    clusters: bool = False

    @classmethod
    def read(cls, colour: Any, model: "FactorMethod", clouds: dict[str, Cloud], plane: list[int]) -> Self:
        """Colour those of ``clouds`` that the option is about."""
        if colour is None:
            return cls()
        if isinstance(colour, str) and colour == "variable":
            return cls._by_variable(model, clouds)
        if isinstance(colour, str) and colour in ("contribution", "cos2"):
            # On one scale with the named points, the shares of a crowd would all be nothing.
            named = {name: cloud for name, cloud in clouds.items() if not model._is_nameless(name, cloud)}
            values = {
                name: plane_share(cloud, colour, plane, model.eigenvalues_)
                for name, cloud in (named or clouds).items()
                if cloud.active or colour == "cos2"
            }
            title = "Contribution to" if colour == "contribution" else "Quality (cos²) on"
            return cls(f"{title} {'these axes' if plane[1:] else 'this axis'}", values=values, shares=True)
        if hasattr(type(colour), "clusters_"):
            given = colour.clusters_
            side = getattr(colour, "_noun", "rows")
            # An estimator that was fitted to an array knows its rows by position.
            by_position = colour._space.variables is None and given.index.equals(pd.RangeIndex(len(given)))
            own = {name: cloud for name, cloud in clouds.items() if name == side}
            found = cls._by_value(given.to_numpy() if by_position else given, own, categories=True)
            return replace(found, key="Cluster", clusters=True)
        if not pd.api.types.is_list_like(colour) or np.ndim(colour) > 1:
            shown = repr(colour) if isinstance(colour, str) else f"This {type(colour).__name__}"
            raise ValueError(f"{shown} cannot colour a map. colour takes {_CHOICES}.")
        return cls._by_value(pd.Series(colour) if isinstance(colour, Mapping) else colour, clouds, False)

    def of(self, cloud: str) -> tuple[Integers | None, Floats | None]:
        """Return the groups and the numbers of a cloud's points."""
        return self.groups.get(cloud), self.values.get(cloud)

    def applied(self, scene: Scene) -> Scene:
        """Give the scene its key. Clouds with no part in it turn grey, so that no colour has two meanings."""
        if not (self.groups or self.values):
            return scene
        layers = [replace(layer, colour=GREY if layer.mark == "crowd" else INK) for layer in scene.layers]
        numbers = np.concatenate([[], *(one.values for one in layers if one.values is not None)])
        numbers, limits = numbers[np.isfinite(numbers)], None
        if numbers.size:
            limits = (0.0 if self.shares else float(numbers.min())), float(numbers.max())
        return replace(
            scene,
            layers=layers,
            key=self.key,
            groups=self.names,
            limits=limits,
            shares=self.shares,
            outlined=self.clusters,
        )

    @classmethod
    def _by_variable(cls, model: "FactorMethod", clouds: dict[str, Cloud]) -> Self:
        variables = model._variables()
        owner = {label: place for place, variable in enumerate(variables) for label in variable.labels}
        owners = {
            name: np.array([owner.get(label, -1) for label in cloud.labels])
            for name, cloud in clouds.items()
            if side_of(name) == "columns"
        }
        shown = np.setdiff1d(np.concatenate([[-1], *owners.values()]), -1)
        if not shown.size:
            raise ValueError(
                'colour="variable" needs a map of the categories of several variables. To group other '
                "points, give colour a mapping from their labels to their groups."
            )
        groups = {
            name: np.where(places < 0, -1, shown.searchsorted(places)) for name, places in owners.items()
        }
        return cls("Variable", [str(variables[place].name) for place in shown], groups)

    @classmethod
    def _by_value(cls, given: Any, clouds: dict[str, Cloud], categories: bool) -> Self:
        labelled = isinstance(given, pd.Series)
        series = given if labelled else pd.Series(given, name=getattr(given, "name", None))
        places = _matched(series, labelled, clouds)
        key = "" if series.name is None else str(series.name)
        if not categories and series.dtype.kind in "iuf":
            numbers = series.to_numpy(np.float64, na_value=np.nan)
            if series.nunique() > _MOST_CODES or (np.nan_to_num(numbers) % 1).any():
                return cls(key, values={name: np.append(numbers, np.nan)[at] for name, at in places.items()})
        codes, levels = series.factorize(sort=True)
        if len(levels) > _MOST_GROUPS and not categories:
            raise ValueError(
                f"colour has {len(levels):,} groups, but only {_MOST_GROUPS} can be told apart. Merge some."
            )
        names = [
            f"{level:.0f}" if isinstance(level, float) and not level % 1 else str(level) for level in levels
        ]
        return cls(key, names, {name: np.append(codes, -1)[at] for name, at in places.items()})


def _matched(series: "pd.Series[Any]", labelled: bool, clouds: dict[str, Cloud]) -> dict[str, Integers]:
    """Find the points of the rows, or else of the columns, in ``series``: -1 for those that it lacks."""
    found: list[dict[str, Integers]] = []
    for side in ("rows", "columns"):
        places = {}
        for name, cloud in clouds.items():
            if side_of(name) != side:
                continue
            if cloud.labels.equals(series.index) if labelled else name == side and len(cloud) == len(series):
                places[name] = np.arange(len(cloud))
            elif labelled and series.index.is_unique:
                places[name] = series.index.get_indexer(cloud.labels)
        found.append({name: at for name, at in places.items() if (at >= 0).any()})
    # Where both sides have such labels, as arrays do, the values are of the side that they cover better.
    best = max(found, key=lambda places: max([np.mean(at >= 0) for at in places.values()], default=0))
    if not best:
        sizes = " or ".join(f"the {len(cloud):,} {name}" for name, cloud in clouds.items() if cloud.active)
        raise ValueError(
            f"colour has {len(series):,} values, which match {sizes or 'the points shown'} neither by "
            "label nor in number. Give a Series or a mapping with their labels, or a list in their order."
        )
    return best
