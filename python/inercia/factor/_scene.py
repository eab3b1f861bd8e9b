"""Chooses what a model's map shows: its clouds, their scaling, the points kept, and their regions."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd

from inercia._errors import check_choice, check_integer, listing
from inercia.kernels._arguments import Floats, Integers
from inercia.resample._map_regions import MapRegions
from inercia.tables._labelled import SIDES, Side
from inercia.tables._responses import Question
from inercia.tables._variables import Category, Number
from inercia.views._scene import Layer, Scene
from inercia.views._style import BLUE, GREEN, GREY, PURPLE, VERMILION
from inercia.views._text import axis_title, check_plane

from ._cloud import Cloud
from ._colouring import Colouring, plane_share, side_of
from ._scene_regions import with_regions

if TYPE_CHECKING:
    from ._base import FactorMethod

Kind: TypeAlias = Literal["symmetric", "asymmetric", "contribution"]
_MOST_POINTS = 500  # A larger cloud is a crowd, in which only the labelled points stand out.
_MOST_ARROWS = 150
_COLOURS = {
    ("rows", True): BLUE,
    ("columns", True): VERMILION,
    ("rows", False): PURPLE,
    ("columns", False): GREEN,
}


class Variable(NamedTuple):
    """The labels of a variable's points, and those of its levels in order: without a missing answer."""

    name: Hashable
    labels: Sequence[Hashable]
    levels: Sequence[Hashable]
    ordered: bool

    @classmethod
    def of(cls, variable: Question | Category | Number) -> Self:
        """Take a variable as it was read."""
        if isinstance(variable, Question):
            return cls(
                variable.name, variable.labels, variable.labels[: len(variable.levels)], variable.ordered
            )
        ordered = isinstance(variable, Category) and variable.ordered
        return cls(variable.name, variable.features, variable.features, ordered)


@dataclass(frozen=True, eq=False)
class MapOptions:
    """The options of `FactorPlots.plot`. The `scene` of a model is what that draws."""

    axes: Sequence[int] = (1, 2)
    kind: Kind = "symmetric"
    principal: Side = "rows"
    regions: MapRegions | None = None
    shape: Literal["ellipses", "hulls"] = "ellipses"
    show: str | Sequence[str] | None = None
    colour: Any = None
    join: Any = False
    top: int | None = None
    rank_by: Literal["contribution", "cos2"] = "contribution"
    labels: int = 100

    def __post_init__(self) -> None:
        check_choice("kind", self.kind, ("symmetric", "asymmetric", "contribution"))
        check_choice("principal", self.principal, SIDES)
        check_choice("shape", self.shape, ("ellipses", "hulls"))
        check_choice("rank_by", self.rank_by, ("contribution", "cos2"))
        check_integer("labels", self.labels, minimum=0)
        if self.top is not None:
            check_integer("top", self.top)

    def scene(self, model: "FactorMethod") -> Scene:
        """Return the map of ``model`` as plain data."""
        model._require_axes("draw")
        plane = list(check_plane(self.axes, len(model.eigenvalues_)))
        clouds = {name.lower(): cloud for name, cloud in model._map_clouds().items() if len(cloud)}
        if self.kind != "symmetric" and not set(SIDES) <= set(clouds):
            raise ValueError(
                f'A biplot needs two clouds, but this map has one. Leave out kind="{self.kind}".'
            )
        extras = model._extra_layers(plane, self.is_principal("rows"))
        shown = self._shown([*clouds, *dict.fromkeys(layer.side for layer in extras)])
        clouds = {name: cloud for name, cloud in clouds.items() if name in shown}
        colouring = Colouring.read(self.colour, model, clouds, plane)
        paths = self._paths(model)
        layers = [
            layer
            for name, cloud in clouds.items()
            for layer in self._layers(model, name, cloud, plane, colouring, paths)
        ]
        layers = _share_labels([*layers, *(layer for layer in extras if layer.side in shown)], self.labels)
        if not layers:
            raise ValueError('Supplementary points have no contributions to draw. Use kind="asymmetric".')
        titles = [axis_title(axis, model.explained_inertia_) for axis in plane]
        scene = colouring.applied(Scene(layers, titles))
        if self.regions is not None:
            scene = with_regions(scene, model, self, plane)
        return model._finished(scene.fitted(), plane)

    def is_principal(self, side: str) -> bool:
        """Tell whether a side is drawn in principal coordinates."""
        return self.kind == "symmetric" or side == self.principal

    def _shown(self, names: list[str]) -> list[str]:
        if self.show is None:
            return names
        wanted = _listed(self.show)
        for name in wanted or [""]:
            check_choice("show", name, names)
        return wanted

    def _paths(self, model: "FactorMethod") -> list[tuple[str, Sequence[Hashable]]]:
        """Return the labels to join, each list with its side."""
        if self.join is False or self.join is None:
            return []
        variables = {one.name: one for one in model._variables() if len(one.levels) > 1}
        lines = {} if variables else {"rows": model.rows_.labels, "columns": model.columns_.labels}
        if model._rows_are_individuals and not variables:
            raise ValueError("This map has no categories to join. Leave out join.")
        wanted = _listed(self.join)
        if self.join is True:
            wanted = [*lines, *(name for name, one in variables.items() if one.ordered)]
        if unknown := [name for name in wanted if name not in [*lines, *variables]]:
            known = listing([*lines, *variables])
            raise ValueError(f"join names {listing(unknown)}, but takes True or some of {known}.")
        if not wanted:
            raise ValueError("No variable is ordered. Make some ordered categoricals, or name them in join.")
        return [
            (name, list(lines[name])) if lines else ("columns", variables[name].levels) for name in wanted
        ]

    def _layers(
        self,
        model: "FactorMethod",
        name: str,
        cloud: Cloud,
        plane: list[int],
        colouring: Colouring,
        paths: list[tuple[str, Sequence[Hashable]]],
    ) -> Iterator[Layer]:
        """Yield a cloud's points, and apart from them its arrows."""
        side = side_of(name)
        biplot = self.kind == "contribution" and not self.is_principal(side)
        if biplot and not cloud.active:
            return
        points, principal = model._placed(name, cloud, self)
        points = points.iloc[:, plane]
        if biplot:
            points = (cloud.contributions.iloc[:, plane] ** 0.5).mul(np.sign(points))
        nameless = model._is_nameless(name, cloud) and (self.top is None or self.top > self.labels)
        kept = ranked = np.arange(len(cloud))
        if self.top is not None or not nameless:
            measure = self.rank_by if cloud.active else "cos2"
            ranked = np.argsort(-plane_share(cloud, measure, plane, model.eigenvalues_), kind="stable")
            kept, ranked = np.sort(ranked[: self.top]), ranked[: self.top]
        numbers = model._numeric_columns(cloud) if name.endswith("columns") else np.zeros(len(cloud), bool)
        groups, values = colouring.of(name)
        for numeric in (False, True):
            own = kept[numbers[kept] == numeric]
            if not own.size:
                continue
            crowd = nameless or len(own) > (_MOST_ARROWS if numeric or biplot else _MOST_POINTS)
            noun = "Variables" if numeric else model._noun(side)
            scaling = (
                ", contribution coordinates" if biplot else "" if principal else ", standard coordinates"
            )
            yield Layer(
                (noun if cloud.active else f"Supplementary {noun.lower()}") + scaling,
                side,
                points if len(own) == len(points) else points.iloc[own],
                GREY if nameless and cloud.active and len(model.columns_) else _COLOURS[side, cloud.active],
                "o" if side == "rows" else "^",
                cloud.active,
                "crowd" if crowd else "arrows" if numeric or biplot else "points",
                own[:0] if nameless else own.searchsorted(ranked[numbers[ranked] == numeric][: self.labels]),
                _weights(cloud, own),
                None if groups is None else groups[own],
                None if values is None else values[own],
                free=numeric or (biplot and model._rows_are_individuals),
                paths=[
                    path
                    for at, labels in paths
                    if at == side and len(path := _found(points.index[own], labels)) > 1
                ],
            )


def _listed(option: Any) -> list[Any]:
    return list(option) if pd.api.types.is_list_like(option) else [option]


def _weights(cloud: Cloud, own: Integers) -> Floats | None:
    return np.asarray(cloud.masses, np.float64)[own] if cloud.active else None


def _found(among: pd.Index, labels: Sequence[Hashable]) -> Integers:
    places = among.get_indexer_for(pd.Index(list(labels)))
    return np.asarray(places[places >= 0], np.int64)


def _share_labels(layers: list[Layer], most: int) -> list[Layer]:
    """Let the layers take turns to label a point, until there are ``most`` labels."""
    owners = np.repeat(np.arange(len(layers)), [len(layer.labelled) for layer in layers])
    turns = np.concatenate([[], *(np.arange(len(layer.labelled)) for layer in layers)])
    counts = np.bincount(owners[turns.argsort(kind="stable")[:most]], minlength=len(layers))
    return [
        replace(layer, labelled=layer.labelled[:count]) for layer, count in zip(layers, counts, strict=True)
    ]
