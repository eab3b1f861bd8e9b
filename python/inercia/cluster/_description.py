"""The results of describing groups or axes."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from inercia._errors import check_integer, listing
from inercia.kernels._arguments import Floats
from inercia.tables._labelled import positions
from inercia.tables._variables import Category
from inercia.views._tabular import Tabular
from inercia.views._text import format_table

_SHOWN_FEATURES, _SHOWN_COLUMNS = 8, 12


@dataclass(frozen=True, repr=False, eq=False)
class Description(Tabular):
    """A feature is a numeric variable, or a category named ``variable:level``.

    Attributes
    ----------
    v_tests : DataFrame
        Features by groups, or by axes. Beyond about 2 either way, a feature stands out.
    pvalues : DataFrame
        The p-values of those, without the features of active variables unless ``nominal=True`` was given.
    active : Index
        The variables that built the groups or axes, and so cannot test them.
    nominal : Index
        The features whose p-values are nominal: a ranking, not a test.
    notes : list of str
    """

    v_tests: pd.DataFrame
    pvalues: pd.DataFrame
    active: pd.Index
    nominal: pd.Index
    notes: list[str]

    def of(self, which: Hashable) -> pd.DataFrame:
        """List the features of one group or axis, from the highest v-test to the lowest.

        ``which`` is a group's label, or an axis's, such as ``"Dim1"``.
        A p-value that is withheld is ``<NA>``, and a nominal one is in the column ``nominal_pvalue``.
        """
        (place,) = positions([which], self.v_tests.columns, "of")
        columns = {"v_test": self.v_tests.iloc[:, place], **self._details(place)}
        pvalues = self.pvalues.iloc[:, place].astype("Float64")
        nominal = pvalues.index.isin(self.nominal)
        parts = {"pvalue": pvalues[~nominal], "nominal_pvalue": pvalues[nominal]}
        columns |= {name: part for name, part in parts.items() if len(part)}
        frame = pd.DataFrame(columns, self.v_tests.index)
        return frame.sort_values("v_test", ascending=False, kind="stable")

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the v-tests, and the features of every group or axis as `of` lists them."""
        features = {which: self.of(which).rename_axis("feature") for which in self.v_tests.columns}
        return {"V-tests": self.v_tests, "Features": pd.concat(features, names=[self.v_tests.columns.name])}

    def _details(self, place: int) -> dict[str, "pd.Series[float]"]:
        raise NotImplementedError

    def _heading(self, which: Hashable) -> list[str]:
        return [str(which)]

    def __repr__(self) -> str:
        parts, names = [], self.v_tests.columns
        for which in names[:_SHOWN_COLUMNS]:
            frame = self.of(which)
            shown = frame[frame["v_test"].abs().rank(method="first", ascending=False) <= _SHOWN_FEATURES]
            text = (
                shown.dropna(axis="columns", how="all")
                .astype(object)
                .map(lambda cell: "" if pd.isna(cell) else f"{cell:.4g}")
            )
            parts.append("\n".join([*self._heading(which), format_table(text)]))
        if len(names) > _SHOWN_COLUMNS:
            parts.append(f"And {len(names) - _SHOWN_COLUMNS:,} more: see of() and v_tests.")
        return "\n\n".join([*parts, *self.notes])


@dataclass(frozen=True, repr=False, eq=False)
class AxesDescription(Description):
    """What goes with each axis. The attributes of `Description` have a column for each axis, as these do.

    Attributes
    ----------
    correlations : DataFrame
        Of each numeric variable.
    category_means : DataFrame
        The mean coordinate of each category.
    category_effects : DataFrame
        The same, less the plain average over the variable's levels, so that they add up to 0.
    eta2 : DataFrame
        The share of the axis's variance that each variable explains: r squared for a number.
    variable_pvalues : DataFrame
        The F test of that share, withheld like ``pvalues``.
    """

    correlations: pd.DataFrame
    category_means: pd.DataFrame
    category_effects: pd.DataFrame
    eta2: pd.DataFrame
    variable_pvalues: pd.DataFrame

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return what each variable explains of each axis, and then the features."""
        tables = {"Variables: eta squared": self.eta2, "Variables: p-values": self.variable_pvalues}
        return {title: table for title, table in tables.items() if len(table)} | super().tables()

    def _details(self, place: int) -> dict[str, "pd.Series[float]"]:
        frames = {"correlation": self.correlations, "mean": self.category_means}
        return {name: frame.iloc[:, place].astype("Float64") for name, frame in frames.items() if len(frame)}


@dataclass(frozen=True, repr=False, eq=False)
class GroupDescription(Description):
    """What sets each group apart. The attributes of `Description` have a column for each group.

    Attributes
    ----------
    sizes : Series
        The individuals in each group.
    means : DataFrame
        Features by groups: the mean of a number, and the share of the group that is in a category.
    overall : Series
        The same over all groups.
    numbers : DataFrame
        For each numeric variable: the individuals observed ``n``, ``eta2``, ``F`` and ``df``.
    categories : DataFrame
        For each categorical variable: ``n``, ``cramers_v``, ``chi_square`` and ``df``.
    variable_pvalues : Series
        The F or chi-square test of each variable, withheld like ``pvalues``.
    seed : int
        Of the tests that were simulated.
    """

    sizes: "pd.Series[int]"
    means: pd.DataFrame
    overall: "pd.Series[float]"
    numbers: pd.DataFrame
    categories: pd.DataFrame
    variable_pvalues: "pd.Series[float]"
    seed: int
    _rows: pd.Index
    _groups: Category
    _to_centres: Callable[[], Floats]

    def typical(self, count: int = 5) -> pd.DataFrame:
        """List the ``count`` rows of each group that are nearest to its centre, with that distance."""
        return self._ranked(self._distances[0], 1, count)

    def distinctive(self, count: int = 5) -> pd.DataFrame:
        """List each group's ``count`` rows farthest from the nearest other centre, with that distance."""
        if len(self.sizes) < 2:
            raise ValueError("A row is distinctive only beside another group. Use at least two.")
        return self._ranked(self._distances[1], -1, count)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the sizes, the features, and how strongly each variable goes with the groups."""
        pvalues = self.variable_pvalues.astype("Float64")
        kinds = {"Numeric variables": self.numbers, "Categorical variables": self.categories}
        is_active = pvalues.index.isin(self.active)
        tests = {"pvalue": pvalues[~is_active]} | (
            {"nominal_pvalue": pvalues[is_active]} if is_active.any() else {}
        )
        variables = {title: table.assign(**tests) for title, table in kinds.items() if len(table)}
        return {"Sizes": self.sizes.to_frame("size")} | super().tables() | variables

    @cached_property
    def _distances(self) -> tuple[Floats, Floats]:
        squared, own = self._to_centres(), (np.arange(len(self._rows)), self._groups.codes)
        inside = squared[own]
        if not np.isfinite(squared.max()):
            raise ValueError("The distances are too large to represent. Rescale the data.")
        squared[own] = np.inf
        return np.sqrt(inside), np.sqrt(squared.min(axis=1))

    @cached_property
    def _members(self) -> list[np.typing.NDArray[np.intp]]:
        count = len(self.sizes)
        # Narrow integers are sorted in linear time.
        codes = np.where(self._groups.missing, count, self._groups.codes).astype(np.min_scalar_type(count))
        return np.split(codes.argsort(kind="stable"), np.bincount(codes, minlength=count + 1).cumsum())[
            :count
        ]

    def _ranked(self, distances: Floats, sign: int, count: int) -> pd.DataFrame:
        count, chosen = check_integer("count", count), []
        for members in filter(len, self._members):
            keys, last = sign * distances[members], min(count, len(members)) - 1
            near = np.flatnonzero(keys <= np.partition(keys, last)[last])
            chosen.append(members[near[keys[near].argsort(kind="stable")[:count]]])
        rows = np.concatenate(chosen)
        return pd.DataFrame(
            {"row": self._rows[rows].tolist(), "distance": distances[rows]},
            self.sizes.index[self._groups.codes[rows]],
        )

    def _details(self, place: int) -> dict[str, "pd.Series[float]"]:
        return {"mean": self.means.iloc[:, place], "overall": self.overall}

    def _heading(self, which: Hashable) -> list[str]:
        (place,) = positions([which], self.sizes.index, "of")
        return [f"{self.sizes.index.name} {which}: {self.sizes.iloc[place]:,} of {self.sizes.sum():,}"]


def active_note(active: pd.Index, nominal: bool, built: str) -> list[str]:
    """Say what became of the p-values of active variables."""
    fate = (
        "are nominal: a ranking, not a test" if nominal else "are withheld. nominal=True gives nominal ones"
    )
    return [f"{listing(active)} built the {built}, so their p-values {fate}."] if len(active) else []
