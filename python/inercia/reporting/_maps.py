"""The planes of a factor method's map, as data for the page's script."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from inercia.factor._base import FactorMethod
from inercia.factor._colouring import plane_share, side_of
from inercia.factor._scene import MapOptions
from inercia.kernels._arguments import Floats, Integers
from inercia.resample._map_regions import MapRegions
from inercia.views._scene import Layer
from inercia.views._style import group_style, shortened

from ._page import Map

MOST_AXES = 6
MOST_POINTS = 2000
_MOST_LABELS = 150
_MOST_ON_A_LINE = 60


def map_of(model: FactorMethod, caption: str, regions: MapRegions | None = None, **options: Any) -> Map:
    """Return each plane of the first axes, with the ``options`` of ``plot``."""
    count = min(len(model.eigenvalues_), MOST_AXES)
    planes = sorted(combinations(range(count), min(count, 2)), key=lambda plane: plane[::-1])
    options |= {"regions": regions, "labels": _MOST_LABELS if count > 1 else _MOST_ON_A_LINE}
    return Map([_plane(model, list(plane), options) for plane in planes], caption)


def _plane(model: FactorMethod, plane: list[int], options: dict[str, Any]) -> dict[str, Any]:
    scene = MapOptions([axis + 1 for axis in plane], **options).scene(model)
    figures, lines = _figures(model, plane), scene.caption.splitlines()
    notes = [f"The {'ellipses' if plane[1:] else 'bars'} are {lines[0]}.", *lines[1:]] if lines else []
    flows = scene.flow_caption.replace("The", "The arrows are the", 1).replace(" (shaded for the first)", "")
    for layer in scene.layers:
        if len(layer.points) > MOST_POINTS:
            notes.append(
                f"{layer.name}: those with labels, and a random {MOST_POINTS:,} of all {len(layer.points):,}."
            )
    return {
        "name": " \N{MULTIPLICATION SIGN} ".join(f"Dim{axis + 1}" for axis in plane),
        "titles": list(scene.titles),
        "notes": " ".join([*notes, flows]).strip(),
        "trusted": scene.trusted,
        "key": scene.key,
        "groups": [[name, group_style(group)[0]] for group, name in enumerate(scene.groups)],
        "flows": _rounded(scene.flows),
        "layers": [_layer(layer, figures.get((layer.side, layer.filled))) for layer in scene.layers],
    }


def _layer(layer: Layer, figures: pd.DataFrame | None) -> dict[str, Any]:
    kept = _sample(layer)
    points = layer.points.iloc[kept]
    labels, shapes = points.index, []
    if layer.ellipses is not None and labels.is_unique:
        places = labels.get_indexer(layer.ellipses.index)
        sizes = layer.ellipses[["semi_major", "semi_minor", "angle"]].to_numpy()[places >= 0]
        shapes = [
            [int(place), *size] for place, size in zip(places[places >= 0], sizes.tolist(), strict=True)
        ]
    known = figures is not None and labels.isin(figures.index).all()
    shares = figures.loc[labels].items() if figures is not None and known else ()
    return {
        "name": layer.name,
        "colour": layer.colour,
        "marker": layer.marker,
        "filled": layer.filled,
        "mark": layer.mark,
        "points": _rounded(points.to_numpy()),
        "labels": list(map(str, labels)),
        "written": [[int(place), shortened(labels[place])] for place in kept.searchsorted(layer.labelled)],
        "groups": None if layer.groups is None else layer.groups[kept].tolist(),
        "shares": {name: column.round(4).tolist() for name, column in shares},
        "ellipses": shapes,
    }


def _sample(layer: Layer) -> Integers:
    """Choose the same points on every plane, and any with labels."""
    size = len(layer.points)
    return np.union1d(np.random.default_rng(0).choice(size, min(size, MOST_POINTS), False), layer.labelled)


def _figures(model: FactorMethod, plane: list[int]) -> dict[tuple[str, bool], pd.DataFrame]:
    """Return what a hover adds, by side and by whether the points are active."""
    parts: dict[tuple[str, bool], list[pd.DataFrame]] = {}
    for title, cloud in model._map_clouds().items():
        if len(cloud) and not model._is_nameless(title, cloud):
            measures = {"cos2": "Quality (cos²)"} | ({"contribution": "Contribution"} if cloud.active else {})
            shares = {
                name: plane_share(cloud, one, plane, model.eigenvalues_) for one, name in measures.items()
            }
            parts.setdefault((side_of(title.lower()), cloud.active), []).append(
                pd.DataFrame(shares, cloud.labels)
            )
    joined = {key: pd.concat(frames) for key, frames in parts.items()}
    return {key: frame for key, frame in joined.items() if frame.index.is_unique}


def _rounded(values: Floats) -> list[Any]:
    """Keep about six digits of the largest, which is more than any zoom shows."""
    digits = 6 - int(np.log10(np.abs(values).max(initial=0) or 1))
    return list(values.round(digits).tolist())
