"""Puts confidence regions on a map, where they hold."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from inercia.resample._map_regions import MapRegions
from inercia.views._scene import Scene

if TYPE_CHECKING:
    from ._base import FactorMethod
    from ._scene import MapOptions


def with_regions(scene: Scene, model: "FactorMethod", options: "MapOptions", plane: list[int]) -> Scene:
    """Add the regions of the active points that are in principal coordinates, where they hold."""
    regions = options.regions
    if not isinstance(regions, MapRegions) or not regions.sides:
        raise ValueError("regions must come from bootstrap(regions=True) or delta_regions().")
    require_own(model, regions)
    layers, caption = list(scene.layers), [regions.description, *regions.caveats(tuple(plane))]
    for place, layer in enumerate(layers):
        if layer.side in regions.sides and layer.filled and options.is_principal(layer.side):
            own = getattr(regions, layer.side).on([axis + 1 for axis in plane])
            among = layer.points.index
            individuals = model._rows_are_individuals and layer.side == "rows"
            if layer.mark == "crowd" and not individuals:
                among = among[layer.labelled]
                caption.append(f"Of the {layer.side}, only those with labels show their regions.")
            drawn = own.labels.isin(among)
            if options.shape == "ellipses":
                layers[place] = replace(layer, ellipses=own.ellipses[drawn])
            else:
                layers[place] = replace(layer, hulls={one: own.hulls[one] for one in own.labels[drawn]})
    if all(layer.ellipses is None and layer.hulls is None for layer in layers):
        side = regions.sides[-1]
        raise ValueError(
            f"These regions are for the {' and '.join(regions.sides)} in principal coordinates, which "
            f'this map does not show. Show them, and in a biplot use principal="{side}".'
        )
    return replace(scene, layers=layers, caption="\n".join(caption), trusted=regions._is_trusted_on(plane))


def require_own(model: "FactorMethod", regions: MapRegions) -> None:
    """Refuse the bootstrap of another fit."""
    own, theirs = model.eigenvalues_, regions._resampler.eigenvalues
    same = own.shape == theirs.shape and np.allclose(own, theirs, atol=0)
    if same and "columns" in regions.sides:
        centres, points = regions.columns.centres, model.columns_.coordinates.to_numpy()
        same = centres.shape == points.shape and np.allclose(centres, points)
    if not same:
        raise ValueError("These regions belong to another fit. Compute them again from this model.")
