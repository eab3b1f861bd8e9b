"""The clouds, summary and plots of a discriminant analysis."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inercia._errors import check_integer
from inercia.factor._base import FactorMethod
from inercia.factor._cloud import Cloud
from inercia.kernels._arguments import Floats
from inercia.models._confusion import Confusion
from inercia.resample._pvalues import SimulatedTest
from inercia.views._scene import Layer, Scene
from inercia.views._style import GREY, INK
from inercia.views._summary import with_notes
from inercia.views._text import Text, axis_title, format_table

from ._classification import QuadraticRule
from ._results import DiscriminantResults

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_LINES, _MOST_COLUMNS = 30, 10


class DiscriminantViews(FactorMethod):
    """Part of `DiscriminantAnalysis`."""

    _results: DiscriminantResults
    _rows_are_individuals = True
    _columns_are_variables = True

    @property
    def rows_(self) -> Cloud:  # type: ignore[override]
        """The individuals, at their scores, which have a variance of 1 within the groups."""
        return self._fitted.individuals

    @property
    def groups_(self) -> Cloud:
        """The centroids of the groups. On all the axes together, their distances are Mahalanobis's."""
        return self._fitted.centroids

    @property
    def columns_(self) -> Cloud:  # type: ignore[override]
        """The variables, at their structure coefficients."""
        return self._fitted.variables

    def spectrum(self) -> Floats:
        """Return every eigenvalue, however few axes were kept."""
        return self._fitted.fit.eigenvalues.copy()

    def summary(self) -> Text:
        """Describe the axes, the tests of normal theory, the coefficients, and the rule's errors."""
        sections = self._fitted.sections()
        parts = ["\n".join(self._heading())]
        for title, section in sections.items():
            if not isinstance(section, pd.DataFrame):
                parts.append(
                    f"{title}\nNot available. {section}" if isinstance(section, str) else repr(section)
                )
            elif section.size:
                shown = section.iloc[:_MOST_LINES, :_MOST_COLUMNS]
                cut = "" if shown.shape == section.shape else " (in part: see tables())"
                shares = ["share", "cumulative"] if title == "Eigenvalues" else []
                parts.append(f"{title}{cut}\n{format_table(shown, shares)}")
        return with_notes(parts, self.notes_)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tables of the summary, the means, and the assignment of each individual, by title."""
        tables = {
            title: section.counts if isinstance(section, Confusion) else section
            for title, section in self._fitted.sections().items()
            if not isinstance(section, str)
        }
        return tables | {"Means": self._results.means(), "Individuals": self._results.assignments()}

    def plot_scores(self, axis: int = 1, *, ax: "Axes | None" = None) -> "Axes":
        """Draw each group's histogram on one ``axis``, with the cut point of a linear rule for two groups."""
        from inercia.views._scores import draw_scores

        self._require_axes("draw")
        fit, rule = self._results.fit, self._results.rule
        place = check_integer("axis", axis, maximum=len(self.eigenvalues_)) - 1
        cut = None
        if len(fit.sizes) == 2 and not isinstance(rule, QuadraticRule):
            cut = self._results.fisher().cut_point - float(fit.centre @ fit.coefficients[:, 0])
        scores = self.rows_.coordinates.to_numpy()[:, place]
        title = axis_title(place, self.explained_inertia_)
        return draw_scores(scores, fit.groups.codes, fit.groups.counts, fit.groups.labels, cut, title, ax)

    @property
    def _fitted(self) -> DiscriminantResults:
        self._require_fit()
        return self._results

    def _heading(self) -> list[str]:
        fit = self._results.fit
        kind = "Quadratic" if isinstance(self._results.rule, QuadraticRule) else "Linear"
        return [
            f"{kind} discriminant analysis of {fit.sizes.sum():,.0f} individuals, {len(fit.sizes):,} groups "
            f"and {len(fit.kept):,} variable(s)",
            "Unlike test(), these tests assume normal groups with one covariance. Roy's p is a lower bound."
            if len(fit.eigenvalues)
            else "The groups have the same means, so there are no axes.",
        ]

    def _row_frequencies(self) -> Floats | None:
        return self._results.fit.groups.frequencies

    def _extra_layers(self, plane: list[int], principal_rows: bool) -> list[Layer]:
        points = self.groups_.coordinates.iloc[:, plane]
        order = np.argsort(-self._results.fit.sizes, kind="stable")
        if not principal_rows:
            points = points.div(np.sqrt(self.rows_._eigenvalues[plane]))
        return [Layer("Centroids", "groups", points, INK, "X", True, "points", order)]

    def _finished(self, scene: Scene, plane: list[int]) -> Scene:
        """Colour the individuals by group, unless the user chose other colours."""
        if any(layer.side != "columns" for layer in scene.layers):
            # Among the individuals, a variable's region would be taken for a group's.
            plain = [
                replace(one, ellipses=None, hulls=None) if one.side == "columns" else one
                for one in scene.layers
            ]
            scene = replace(scene, layers=plain)
        if scene.groups or scene.limits:
            return scene
        groups, layers = self._results.fit.groups, list(scene.layers)
        codes = np.where(groups.counts > 0, groups.codes, -1)
        for place, layer in enumerate(layers):
            rows, shown = self.rows_.labels, layer.points.index
            if layer.side == "columns":
                layers[place] = replace(layer, colour=GREY)
            elif layer.side == "rows" and (len(shown) == len(rows) or rows.is_unique):
                layers[place] = replace(
                    layer, groups=codes if len(shown) == len(rows) else codes[rows.get_indexer(shown)]
                )
                scene = replace(scene, key="Group", groups=[str(label) for label in groups.labels])
        return replace(scene, layers=layers)

    def _null_eigenvalues(self, null: Floats, test: SimulatedTest, eigenvalue: float) -> Floats:
        return null / np.maximum(1 - null, 1e-12)  # They are squared correlations.
