"""The plots of every factor method."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from inercia._errors import check_choice
from inercia.resample._bootstrap import MapRegions
from inercia.views._text import check_plane

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class FactorPlots:
    """Part of `FactorMethod`."""

    def plot(
        self: Any,
        axes: Sequence[int] = (1, 2),
        *,
        regions: MapRegions | None = None,
        shape: Literal["ellipses", "hulls"] = "ellipses",
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the symmetric map: rows and columns in principal coordinates, on equal scales.

        Parameters
        ----------
        axes : sequence of int
            One or two axes, counted from 1.
        regions : result of ``bootstrap`` or ``delta_regions``, optional
            Regions on axes that are not supported are dashed, and the legend says why.
        shape : {"ellipses", "hulls"}
        ax : matplotlib.axes.Axes, optional
        """
        from inercia.views._map import BLUE, VERMILION, Layer, draw_map

        self._require_axes("draw")
        check_choice("shape", shape, ("ellipses", "hulls"))
        plane = check_plane(axes, len(self.eigenvalues_))
        shapes: dict[str, dict[str, Any]] = {}
        caption, trusted = [], True
        if regions is not None:
            self._require_own(regions)
            numbers = [axis + 1 for axis in plane]
            shapes = {
                side: {shape: getattr(getattr(regions, side).on(numbers), shape)} for side in regions.sides
            }
            caption = [regions.description, *regions.caveats(plane)]
            trusted = bool(regions.axes.iloc[list(plane)][["supported", "rotated"]].any(axis="columns").all())
        layers = [
            Layer(
                name,
                cloud.coordinates.iloc[:, list(plane)],
                None if self._is_crowd(name, cloud) else np.asarray(cloud.inertias, np.float64),
                *style,
                cloud.active,
                **shapes.get(name.lower(), {}),
            )
            for (name, cloud), style in zip(
                self._clouds().items(), 2 * [(BLUE, "o"), (VERMILION, "^")], strict=True
            )
            if len(cloud)
        ]
        titles = [f"Dim{axis + 1} ({self.explained_inertia_[axis]:.1%})" for axis in plane]
        return draw_map(layers, titles, "\n".join(caption), trusted, ax)

    def _require_own(self: Any, regions: MapRegions) -> None:
        if not isinstance(regions, MapRegions) or not regions.sides:
            raise ValueError("regions must come from bootstrap(regions=True) or delta_regions().")
        centres, own = regions.columns.centres, self.columns_.coordinates.to_numpy()
        if centres.shape != own.shape or not np.allclose(centres, own):
            raise ValueError("These regions belong to another fit. Compute them again from this model.")
