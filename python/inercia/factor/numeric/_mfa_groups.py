"""The groups of a multiple factor analysis, and how they relate to each other and to the axes."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from inercia._errors import quote
from inercia.kernels._arguments import Floats, Integers
from inercia.tables._labelled import NO_LINES
from inercia.tables._mixed import MixedCoding
from inercia.tables._numeric import NumericTable
from inercia.views._text import axis_names

from ._description import NumericDescription
from ._imputation import filled_with_means
from ._solution import Layout, NumericSolution
from ._spread import Spread


class Groups(NamedTuple):
    """Some groups: how many variables each has, and the position and the kind of each variable."""

    names: pd.Index
    sizes: Integers
    places: Integers
    categorical: NDArray[np.bool_]
    scaled: NDArray[np.bool_]

    @classmethod
    def of(
        cls,
        names: pd.Index,
        places: list[Integers],
        categorical: NDArray[np.bool_],
        scaled: NDArray[np.bool_],
    ) -> Self:
        """Gather groups, given the kinds of all the columns."""
        joined = np.concatenate([NO_LINES, *places])
        return cls(
            names, np.array([*map(len, places)], np.int64), joined, categorical[joined], scaled[joined]
        )


@dataclass(frozen=True, eq=False)
class GroupLinks:
    """Results by group: the active ones, and then the supplementary ones."""

    first_eigenvalues: "pd.Series[float]"
    coordinates: pd.DataFrame
    lg: pd.DataFrame

    @classmethod
    def of(
        cls,
        solution: NumericSolution,
        names: pd.Index,
        table: NumericTable,
        extra: Groups,
        whole: pd.DataFrame,
        description: NumericDescription,
    ) -> Self:
        """Measure all the groups. A missing value of a supplementary one is taken at its column's mean."""
        layouts, metrics, spread = [solution.layout], [solution.metric], solution.spread
        if extra.names.size:
            weights, rows = description.weights, description.rows
            frame, source = whole if rows is None else whole.iloc[rows], solution.layout.coding.source
            coding = MixedCoding.read(frame, source, extra.places, extra.categorical, weights.frequencies)
            others = coding.encode_fitted(frame, frame)
            others = replace(others, arrays=(filled_with_means(others, weights.masses)[0],))
            spread, own = Spread.of(table.beside(others), weights.masses), slice(table.shape[1], None)
            layouts.append(Layout(coding, extra.scaled, extra.sizes))
            root = cache(lambda: Spread.of(others, weights.masses, as_root=True))
            metrics.append(layouts[1].weigh(spread.select(own), root))
        names, firsts = names.append(extra.names), np.concatenate([one.group_eigenvalues for one in metrics])
        for name in names[firsts == 0]:
            raise ValueError(f"Every column of the group {quote(name)} is constant. Drop that group.")

        widths = np.concatenate([np.diff(one.group_ends, prepend=0) for one in layouts])
        starts, factors = widths.cumsum() - widths, np.concatenate([one.factors for one in metrics])
        to_axes = np.zeros((len(factors), len(solution.eigenvalues)))
        to_axes[: table.shape[1]] = solution.coefficients / np.sqrt(solution.eigenvalues)
        coordinates = np.add.reduceat((spread.times(to_axes) * factors[:, None]) ** 2, starts)
        return cls(
            pd.Series(firsts / np.concatenate([*map(_questions, layouts)]), names, name="first_eigenvalue"),
            pd.DataFrame(coordinates, names, axis_names(to_axes.shape[1])),
            pd.DataFrame(spread.block_squares(factors, starts), names, names),
        )

    def partial_coefficients(self, solution: NumericSolution) -> Iterator[tuple[Hashable, slice, Floats]]:
        """Yield each active group's name, its columns, and what turns those into partial coordinates."""
        groups = solution.layout.groups
        for name, group in zip(self.lg.index, groups, strict=False):
            yield name, group, solution.coefficients[group] * len(groups)


def _questions(layout: Layout) -> Integers:
    """Count the variables of each wholly categorical group, by which MCA divides its eigenvalues; else 1."""
    sizes = layout.group_sizes
    return np.where(np.logical_and.reduceat(layout.coding.categorical, sizes.cumsum() - sizes), sizes, 1)
