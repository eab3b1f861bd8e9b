"""Variables that describe the axes of individuals without having shaped them."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from inercia._errors import listing
from inercia.cluster._links import CentredAxes, Link
from inercia.kernels._arguments import Floats
from inercia.tables._variables import Category, Number
from inercia.views._text import axis_names


@dataclass(frozen=True, eq=False)
class Links:
    """How each of some variables goes with the axes."""

    variables: Sequence[Number | Category]
    links: Sequence[Link]
    n_axes: int

    @classmethod
    def of(cls, variables: Sequence[Number | Category], axes: CentredAxes) -> Self:
        """Relate the variables to the individuals' coordinates."""
        return cls(variables, [axes.link(variable) for variable in variables], len(axes.mean))

    def only(self, kind: type) -> Self:
        """Keep the numbers, or the categories."""
        kept = [place for place, variable in enumerate(self.variables) if isinstance(variable, kind)]
        return type(self)([self.variables[k] for k in kept], [self.links[k] for k in kept], self.n_axes)

    def places(self) -> pd.DataFrame:
        """Return each number's correlations, or the mean coordinates of each category."""
        return self._frame([link.places for link in self.links], self._features())

    def v_tests(self) -> pd.DataFrame:
        """Return the v-test of each number or category."""
        return self._frame([link.v_tests for link in self.links], self._features())

    def eta2(self) -> pd.DataFrame:
        """Return the share of each axis's variance that each variable explains."""
        return self._frame(
            [link.eta2[None] for link in self.links], [variable.name for variable in self.variables]
        )

    def _features(self) -> list[Hashable]:
        return [feature for variable in self.variables for feature in variable.features]

    def _frame(self, parts: list[Floats], labels: list[Hashable]) -> pd.DataFrame:
        values = np.vstack([np.empty((0, self.n_axes)), *parts])
        return pd.DataFrame(values, pd.Index(labels, tupleize_cols=False), axis_names(self.n_axes))


def require_new_names(added: Iterable[Number | Category], known: Iterable[Hashable]) -> None:
    """Refuse a supplementary variable that is named as one of the analysis is."""
    taken = set(known)
    if repeated := [variable.name for variable in added if variable.name in taken]:
        raise ValueError(f"The analysis already has a variable named {listing(repeated)}. Rename or drop it.")
