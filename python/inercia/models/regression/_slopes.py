"""Simple slopes: the effect of one predictor at chosen values of another."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from inercia._errors import quote
from inercia.kernels._arguments import Floats
from inercia.tables._labelled import positions
from inercia.tables._predictors import Term
from inercia.tables._terms import Terms, columns_of

_STEP = 1e-3  # Of a standard deviation. The central difference is exact for lines and parabolas.
_GRID = np.linspace(-2, 2, 41)


@dataclass(frozen=True, eq=False)
class Moderation:
    """Two variables that a term of the model joins, and the moderator's ``values`` to look at."""

    terms: Terms
    centre: Floats
    predictor: Term
    moderator: Term
    values: list[Any]

    @classmethod
    def of(
        cls, terms: Terms, centre: Floats, predictor: Hashable, moderator: Hashable, at: Iterable[Any] | None
    ) -> Self:
        """Check the arguments of ``simple_slopes``."""
        positions([predictor], terms.fitted.labels, "predictor")
        positions([moderator], terms.fitted.labels, "moderator")
        if predictor == moderator or not any(
            {predictor, moderator} <= term.variables for term in terms.terms
        ):
            raise ValueError(
                f"The model has no interaction of {quote(predictor)} with {quote(moderator)}. "
                "Add it to interactions, or to the formula."
            )
        term = terms.variables[moderator]
        at = _typical(term) if at is None else at
        return cls(terms, centre, terms.variables[predictor], term, np.array(at, object, ndmin=1).tolist())

    def slopes(self) -> tuple[Floats, pd.Index]:
        """Return the contrast of each slope, and its label."""
        term, name = self.predictor, self.moderator.name
        if term.levels is None:
            ends = term.centre + term.scale * np.array([-_STEP, _STEP])
            slopes = [np.diff(self._rows(ends, value), axis=0) / np.diff(ends) for value in self.values]
            return np.vstack(slopes), pd.Index(self.values, name=name)
        rows = (self._rows(term.levels, value) for value in self.values)
        index = pd.MultiIndex.from_product([self.values, term.labels[1:]], names=[name, None])
        return np.vstack([levels[1:] - levels[0] for levels in rows]), index

    def lines(self) -> Iterator[tuple[Any, Any, Floats]]:
        """Yield each value of the moderator, some of the predictor, and the contrasts that predict there."""
        term = self.predictor
        grid = np.clip(term.centre + term.scale * _GRID, *term.limits) if term.levels is None else term.levels
        for value in self.values:
            yield value, grid, self._rows(grid, value)

    def _rows(self, grid: Any, value: Any) -> Floats:
        """Code imaginary individuals. The terms that hold neither variable stay at their means."""
        typical: dict[Hashable, Any] = dict.fromkeys(self.terms.fitted.labels, 0.0)
        for name, term in self.terms.variables.items():
            typical[name] = term.centre if term.levels is None else term.levels[0]
        typical |= {self.predictor.name: grid.tolist(), self.moderator.name: value}
        coded = self.terms.code(pd.DataFrame(typical))
        coded.require_finite(remedy="Choose other values.")
        pair = {self.predictor.name, self.moderator.name}
        rows = coded.to_numpy() - self.centre
        rows[:, columns_of(term for term in self.terms.terms if not pair & term.variables)] = 0
        return np.column_stack([np.ones(len(rows)), rows])


def _typical(term: Term) -> Iterable[Any]:
    if term.levels is not None:
        return term.levels
    low, high = term.limits
    # Only a variable with two values has the largest variance that its mean and range allow.
    if term.scale**2 >= (high - term.centre) * (term.centre - low):
        return term.limits
    return np.clip(term.centre + term.scale * np.arange(-1, 2), low, high)
