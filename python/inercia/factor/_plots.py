"""The plots of every factor method, and what a method can override to suit them to itself."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, cast

import numpy as np
import pandas as pd

from inercia._errors import check_choice, check_integer
from inercia.kernels._arguments import Floats
from inercia.resample._axes_test import AxesTest
from inercia.resample._bootstrap import Bootstrap
from inercia.resample._map_regions import MapRegions
from inercia.resample._pvalues import SimulatedTest, critical_rank
from inercia.tables._labelled import Side
from inercia.views._scene import Layer, Scene
from inercia.views._text import check_plane

from ._cloud import Cloud
from ._colouring import plane_share, side_of
from ._scene import Kind, MapOptions, Variable
from ._scene_regions import require_own

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ._base import FactorMethod

_MOST_NAMED = 60
_SCREE_AXES = 15
_QUICK_SPECTRUM = 10**9  # Operations.


class FactorPlots:
    """Part of `FactorMethod`. Each plot draws on ``ax``, or on a new figure, and returns the `Axes`."""

    _columns_are_variables = False  # If so, they are all numbers, and are drawn as arrows.

    def plot(
        self,
        axes: Sequence[int] = (1, 2),
        *,
        kind: Kind = "symmetric",
        principal: Side = "rows",
        regions: MapRegions | None = None,
        shape: Literal["ellipses", "hulls"] = "ellipses",
        show: str | Sequence[str] | None = None,
        colour: Any = None,
        join: Any = False,
        top: int | None = None,
        rank_by: Literal["contribution", "cos2"] = "contribution",
        labels: int = 100,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the map, on equal scales.

        Parameters
        ----------
        axes : sequence of int
            One or two axes, counted from 1.
        kind : {"symmetric", "asymmetric", "contribution"}
            Both sides in principal coordinates; or only the ``principal`` side, with the other in standard
            coordinates, or as arrows whose squared coordinates are its contributions.
        principal : {"rows", "columns"}
        regions : result of ``bootstrap`` or ``delta_regions``, optional
            Regions on axes that are not supported are dashed, and the legend says why.
        shape : {"ellipses", "hulls"}
            How the regions are drawn.
        show : str or list of str, optional
            Some of ``"rows"``, ``"columns"``, ``"supplementary rows"``, ``"supplementary columns"``,
            ``"supplementary categories"``, ``"predictors"`` and ``"groups"``. By default, all that there are.
        colour : optional
            ``"variable"``, ``"contribution"`` or ``"cos2"``; clusters, such as ``model.cluster()``; or groups
            or numbers for the rows or the columns, by label in a Series or mapping, or else in order.
        join : bool, str or list
            Join ordered categories: a table's ``"rows"`` or ``"columns"``, or the levels of the variables
            named. True joins both sides of a table, or every ordered variable.
        top : int, optional
            Keep this many points of each cloud: the highest in ``rank_by``, or if supplementary in cos2.
        rank_by : {"contribution", "cos2"}
        labels : int
            The most labels to write. The clouds share them, and give them out by ``rank_by``.
        ax : matplotlib.axes.Axes, optional
        """
        from inercia.views._map import draw_map

        options = MapOptions(axes, kind, principal, regions, shape, show, colour, join, top, rank_by, labels)
        return draw_map(options.scene(self._model), ax)

    def plot_scree(
        self,
        n_axes: int | None = None,
        *,
        bootstrap: Bootstrap | None = None,
        test: AxesTest | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the eigenvalues, with their intervals from a ``bootstrap`` and the null band of a ``test``.

        It shows ``n_axes`` axes: by default up to 15, or only those kept if the others would take long.
        An axis rises above its band if its own test, given the axes before it, is significant.
        """
        from inercia.views._bars import draw_scree
        from inercia.views._distributions import require_replicates

        model = self._model
        model._require_axes("draw")
        eigenvalues = self._scree_eigenvalues(n_axes)
        intervals = band = None
        if bootstrap is not None:
            intervals = self._own(bootstrap).intervals[["lower", "upper"]].to_numpy(), bootstrap.confidence
        if test is not None:
            if not isinstance(test, AxesTest):
                raise ValueError("test must come from this model's test().")
            if not test._is_of(eigenvalues):
                raise ValueError("This test belongs to another fit. Run it again on this model.")
            ends = [
                self._null_eigenvalues(_band(require_replicates(one.null), test.alpha), one, eigenvalue)
                for one, eigenvalue in zip(test.by_axis, test.eigenvalues, strict=True)
            ]
            band = np.sort(np.reshape(ends, (-1, 2))), test.alpha, test.n_significant
        whole = float(model.eigenvalues_[0] / model.explained_inertia_[0])
        return draw_scree(eigenvalues, whole, intervals, band, ax)

    def plot_contributions(
        self,
        axes: int | Sequence[int] = 1,
        *,
        of: Side | None = None,
        top: int = 20,
        bootstrap: Bootstrap | None = None,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the ``top`` contributions to an axis, or to two together: by default those of the columns.

        On one axis, the colour gives each point's side, and a ``bootstrap`` adds intervals.
        """
        from inercia.views._bars import draw_contributions

        model = self._model
        model._require_axes("draw")
        clouds = {name.lower(): one for name, one in model._clouds().items() if len(one) and one.active}
        side: Side = of or ("columns" if "columns" in clouds else "rows")
        check_choice("of", side, list(clouds))
        cloud, plane = clouds[side], list(check_plane(np.atleast_1d(axes).tolist(), len(model.eigenvalues_)))
        shares = plane_share(cloud, "contribution", plane, model.eigenvalues_)
        kept = np.argsort(-shares, kind="stable")[: check_integer("top", top)]
        intervals = None
        if bootstrap is not None:
            if len(plane) > 1:
                raise ValueError("Contributions have intervals on one axis at a time. Give one axis.")
            found = (
                self._own(bootstrap).contribution_intervals(side).iloc[plane[0] :: len(model.eigenvalues_)]
            )
            caption = "\n".join(
                [f"{bootstrap.confidence * 100:g}% interval", *bootstrap.caveats((plane[0],))]
            )
            intervals = found[["lower", "upper"]].to_numpy()[kept], caption
        positive = None if plane[1:] else cloud.coordinates.to_numpy()[kept, plane[0]] >= 0
        title = f"Contribution to {' and '.join(f'Dim{axis + 1}' for axis in plane)}"
        return draw_contributions(
            cloud.labels[kept], shares[kept], len(cloud), positive, intervals, title, ax
        )

    def _map_clouds(self) -> dict[str, Cloud]:
        """Return the clouds of the map, by the names that ``show`` takes."""
        return self._model._clouds()

    def _placed(self, name: str, cloud: Cloud, options: MapOptions) -> tuple[pd.DataFrame, bool]:
        """Return where a cloud is drawn, and whether that is in principal coordinates."""
        principal = options.is_principal(side_of(name))
        return cloud.coordinates if principal else cloud.standard_coordinates, principal

    def _is_nameless(self, name: str, cloud: Cloud) -> bool:
        """Tell whether a cloud is of individuals who are too many to label, or are only numbered."""
        few_names = len(cloud) <= _MOST_NAMED and cloud.labels.dtype.kind == "O"
        return self._model._is_crowd(name, cloud) and not few_names

    def _noun(self, side: str) -> str:
        """Name the points of a side, for a legend."""
        if self._model._rows_are_individuals:
            return "Individuals" if side == "rows" else "Categories"
        return side.capitalize()

    def _numeric_columns(self, cloud: Cloud) -> np.typing.NDArray[np.bool_]:
        """Tell which points of a cloud of columns are numeric variables."""
        return np.full(len(cloud), self._columns_are_variables)

    def _variables(self) -> list[Variable]:
        """Return the variables whose categories are among the columns."""
        return []

    def _extra_layers(self, plane: list[int], principal_rows: bool) -> list[Layer]:
        """Return what the map shows besides the clouds."""
        return []

    def _finished(self, scene: Scene, plane: list[int]) -> Scene:
        """Add what a reader needs to read this method's map."""
        return scene

    def _null_eigenvalues(self, null: Floats, test: SimulatedTest, eigenvalue: float) -> Floats:
        """Turn values of an axis's test statistic into eigenvalues, taking them to be in proportion."""
        return null * (eigenvalue / test.statistic if test.statistic > 0 else np.nan)

    @property
    def _model(self) -> "FactorMethod":
        return cast("FactorMethod", self)

    def _own(self, bootstrap: Bootstrap) -> Bootstrap:
        if not isinstance(bootstrap, Bootstrap):
            raise ValueError("bootstrap must come from this model's bootstrap().")
        require_own(self._model, bootstrap)
        return bootstrap

    def _scree_eigenvalues(self, n_axes: int | None) -> Floats:
        model = self._model
        kept, spectrum = model.eigenvalues_, getattr(model, "spectrum", None)
        count = max(_SCREE_AXES, len(kept)) if n_axes is None else check_integer("n_axes", n_axes)
        few, many = sorted([len(model.rows_), len(model.columns_) or len(model.rows_)])
        quick = few * few * many <= _QUICK_SPECTRUM
        wanted = count > len(kept) and (quick or n_axes is not None)
        return np.asarray(spectrum() if spectrum and wanted else kept, np.float64)[:count]


def _band(null: Floats, alpha: float) -> Floats:
    """Return the replicates that a statistic must pass, in either tail, for a p-value within ``alpha``."""
    rank = max(critical_rank(alpha, len(null)), 1)
    return np.sort(null)[[rank - 1, -rank]]
