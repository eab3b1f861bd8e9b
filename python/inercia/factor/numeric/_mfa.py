"""Multiple factor analysis: groups of variables, each weighted so that none can make the first axis alone."""

from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inercia._errors import check_choice, check_integer, listing, quote
from inercia.kernels._arguments import Integers
from inercia.tables._labelled import NO_LINES, Labels, positions
from inercia.tables._mixed import holds_numbers
from inercia.tables._numeric import NumericTable
from inercia.views._text import axis_names

from ._circle import plane_and_titles
from ._description import NumericDescription
from ._method import Missing, Roles
from ._mfa_groups import GroupLinks, Groups
from ._mixed_method import MixedMethod
from ._solution import NumericSolution

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class MFA(MixedMethod):
    """Multiple factor analysis. Each group of columns is divided by the root of its own first eigenvalue.

    Parameters
    ----------
    n_components : int or None
        The most axes to keep; None keeps all. Imputation fits this many at once.
    groups : mapping from names to lists of column labels, optional
        Columns in no group are not used. By default, the first level of a frame's two-level columns.
    group_types : mapping from names to {"scaled", "centred", "categorical"}, optional
        By default a group's numbers are scaled. Text, truth values and pandas categories are categorical in
        any group.
    supplementary_groups : list of names, optional
        Groups that only describe the axes.
    supplementary_rows : list of row labels, optional
    missing : {"error", "impute"}
        Refuse a missing value, or complete it by regularised iterative imputation on the kept axes.

    Attributes
    ----------
    eigenvalues_ : array
    total_inertia_ : float
    rows_, columns_, categories_ : Cloud
        As in `FAMD`. The mass of a column includes its group's weight.
    supplementary_rows_, supplementary_columns_, supplementary_categories_ : Cloud
    notes_ : list of str

    Examples
    --------
    >>> wines = pd.DataFrame({"a": [1, 2, 3, 4], "b": [2, 4, 6, 8], "c": [1, 3, 2, 4]})
    >>> MFA(groups={"nose": ["a", "b"], "mouth": ["c"]}).fit(wines).eigenvalues_.round(6).tolist()
    [1.8, 0.2]
    """

    _title = "Multiple factor analysis"

    def __init__(
        self,
        n_components: int | None = 5,
        groups: Mapping[Any, Labels] | None = None,
        group_types: Mapping[Any, str] | None = None,
        supplementary_groups: Labels | None = None,
        supplementary_rows: Labels | None = None,
        missing: Missing = "error",
    ) -> None:
        self.n_components = n_components
        self.groups = groups
        self.group_types = group_types
        self.supplementary_groups = supplementary_groups
        self.supplementary_rows = supplementary_rows
        self.missing = missing

    @property
    def group_eigenvalues_(self) -> "pd.Series[float]":
        """The first eigenvalue of each group on its own: that of its PCA, MCA or FAMD."""
        return self._links.first_eigenvalues.copy()

    @property
    def group_coordinates_(self) -> pd.DataFrame:
        """How much of each active group's inertia lies along each axis, from 0 to 1."""
        return self._links.coordinates.iloc[: self._n_groups].copy()

    @property
    def supplementary_group_coordinates_(self) -> pd.DataFrame:
        """How much of each supplementary group's inertia lies along each axis."""
        return self._links.coordinates.iloc[self._n_groups :].copy()

    @property
    def group_contributions_(self) -> pd.DataFrame:
        """The fraction of each axis that each group makes."""
        return self.group_coordinates_.div(self.eigenvalues_)

    @property
    def lg_(self) -> pd.DataFrame:
        """The inertia that each pair of groups shares. The diagonal is a group's dimensionality."""
        return self._links.lg.copy()

    @property
    def rv_(self) -> pd.DataFrame:
        """The RV coefficient of each pair of groups: 0 if unrelated, and 1 if their clouds are alike."""
        lengths = np.sqrt(np.diag(self.lg_))
        return self.lg_.div(np.outer(lengths, lengths))

    @property
    def partial_rows_(self) -> dict[Hashable, pd.DataFrame]:
        """Where each active group alone puts the individuals. A row's partial points average to the row."""
        return self._partial_rows(self._table("place partial points"))

    @property
    def partial_categories_(self) -> dict[Hashable, pd.DataFrame]:
        """Where each active group alone puts the active and the supplementary categories."""
        labels, deviations = self._described.all_categories()
        return {
            name: pd.DataFrame(deviations[:, group] @ coefficients, labels, axis_names(coefficients.shape[1]))
            for name, group, coefficients in self._links.partial_coefficients(self._solution)
        }

    def partial_transform(self, X: Any) -> dict[Hashable, pd.DataFrame]:
        """Return the partial points of new individuals, by group."""
        return self._partial_rows(self._new_rows(X))

    def plot_partial(
        self,
        axes: Sequence[int] = (1, 2),
        *,
        rows: Labels | None = None,
        categories: Labels | None = None,
        top: int = 5,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the ``rows`` or ``categories`` listed, each joined to its partial points.

        By default these are the ``top`` individuals about whom the groups disagree most on these axes.
        """
        from inercia.views._components import draw_partial_points

        self._require_axes("draw")
        plane, titles = plane_and_titles(axes, self.explained_inertia_, "partial_rows_")
        chosen = []
        if rows is not None or categories is None:
            chosen.append((self.partial_rows_, rows, "rows"))
        if categories is not None:
            chosen.append((self.partial_categories_, categories, "categories"))
        parts = []
        for partial, labels, option in chosen:
            frames = [frame.iloc[:, plane] for frame in partial.values()]
            places = positions(labels, frames[0].index, option)
            if not places.size:
                disagreement = np.var(frames, axis=0).sum(axis=1)
                places = np.argsort(-disagreement, kind="stable")[: check_integer("top", top)]
            parts.append([frame.iloc[places] for frame in frames])
        by_group = [pd.concat(frames) for frames in zip(*parts, strict=True)]
        points = pd.DataFrame(np.mean(by_group, axis=0), by_group[0].index)
        return draw_partial_points(points, dict(zip(self.lg_.index, by_group, strict=False)), titles, ax)

    def _partial_rows(self, table: NumericTable) -> dict[Hashable, pd.DataFrame]:
        means, columns = self._solution.spread.means, range(table.shape[1])
        return {
            name: pd.DataFrame(
                table.select(columns[group]).project(means[group], coefficients)[0],
                table.rows,
                axis_names(coefficients.shape[1]),
            )
            for name, group, coefficients in self._links.partial_coefficients(self._solution)
        }

    @property
    def _links(self) -> GroupLinks:
        self._require_fit()
        return self._group_links

    @property
    def _n_groups(self) -> int:
        return len(self._solution.layout.group_sizes)

    def _read_groups(self, whole: pd.DataFrame) -> tuple[Groups, Groups]:
        """Return the active groups and the supplementary ones."""
        groups = self.groups
        if groups is None and whole.columns.nlevels > 1:
            tops = whole.columns.get_level_values(0)
            groups = {name: whole.columns[tops == name] for name in tops.unique()}
        if not isinstance(groups, Mapping) or not isinstance(self.group_types, Mapping | None):
            raise ValueError(
                'groups must map each name to its columns, as in {"taste": ["sweet", "sour"], ...}, and '
                "group_types each name to its type."
            )
        names, types = pd.Index(list(groups), tupleize_cols=False), self.group_types or {}
        places = [
            positions(columns, whole.columns, f"The group {quote(name)}") for name, columns in groups.items()
        ]
        for name in names[[not group.size for group in places]]:
            raise ValueError(f"The group {quote(name)} has no columns. Give it some, or drop it.")
        if (shared := np.bincount(np.concatenate([NO_LINES, *places]), minlength=whole.shape[1]) > 1).any():
            raise ValueError(f"More than one group has {listing(whole.columns[shared])}. Keep each in one.")
        categorical = np.array([not holds_numbers(column) for _, column in whole.items()])
        scaled = np.ones(whole.shape[1], bool)
        for group, (name, kind) in zip(positions(types, names, "group_types"), types.items(), strict=True):
            check_choice(f"group_types[{name!r}]", kind, ("scaled", "centred", "categorical"))
            categorical[places[group]] |= kind == "categorical"
            scaled[places[group]] = kind != "centred"
        extra = positions(self.supplementary_groups, names, "supplementary_groups")
        active = np.delete(np.arange(len(names)), extra)
        if len(active) < 2:
            raise ValueError(f"MFA needs two active groups, but has {len(active)}. For one, use PCA or FAMD.")
        first, second = (
            Groups.of(names[k], [places[g] for g in k], categorical, scaled) for k in (active, extra)
        )
        return first, second

    def _roles(self, whole: pd.DataFrame, design: Integers) -> Roles:
        active, extra = self._read_groups(whole)
        if (used := np.intersect1d(active.places, design)).size:
            raise ValueError(
                f"{listing(whole.columns[used])} is both in a group and in the design. Keep it in one."
            )
        coded = whole.columns[extra.places[extra.categorical]]
        return Roles(active.places, active.categorical, active.scaled, extra.places, coded, active.sizes)

    def _finish(
        self,
        solution: NumericSolution,
        table: NumericTable,
        whole: pd.DataFrame,
        description: NumericDescription,
    ) -> None:
        active, extra = self._read_groups(whole)
        self._group_links = GroupLinks.of(solution, active.names, table, extra, whole, description)

    def _heading(self) -> list[str]:
        first, *others = super()._heading()
        return [f"{first}, in {self._n_groups} groups", *others]

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        groups = pd.concat([self.group_eigenvalues_, self._links.coordinates], axis=1)
        groups.insert(0, "active", np.arange(len(groups)) < self._n_groups)
        return {"Groups": groups, "RV coefficients": self.rv_, **super()._own_tables()}
