"""What can be said of an MCA from the sums over its chunks, without the individuals."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from inercia.cluster._contrasts import ratio
from inercia.factor._cloud import Cloud
from inercia.kernels._arguments import Floats, Integers
from inercia.tables._responses import Question
from inercia.tables._weights import are_uneven
from inercia.views._text import axis_names

from ._chunks import Crossed
from ._description import CategoryDescription, Headcount

_ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class BurtDescription(CategoryDescription):
    """An individual's coordinates are linear in their answers, so their means follow from the Burt table."""

    crossed: Crossed

    @property
    def headcount(self) -> Headcount:
        return Headcount(
            self.crossed.individuals, are_uneven(*self.crossed.extremes), self.crossed.incomplete
        )

    @property
    def supplementary_variables(self) -> list[Question]:
        questions, numbers = self.crossed.responses.questions, self.crossed.numbers
        return [questions[k] for k in range(self.crossed.n_active, len(questions)) if k not in numbers]

    @cached_property
    def extra_categories(self) -> Cloud:
        responses, known = self.crossed.responses, len(self.solution.table.cells)
        is_level = ~responses.is_missing & ~np.isin(responses.question_of_slot, list(self.crossed.numbers))
        slots = np.append(self.passive, known + np.flatnonzero(is_level[known:]))
        slots = slots[self.crossed.cells[slots, slots] > 0]
        return self._at_means(responses.labels[slots], self._means(slots), self.crossed.cells[slots, :known])

    def eta2(self, supplementary: bool) -> pd.DataFrame:
        split, count = self.crossed.n_active, len(self.crossed.responses.questions)
        places = range(split, count) if supplementary else range(split)
        return self._frame(self._eta2, places)

    def correlations(self) -> pd.DataFrame:
        return self._frame(self._correlations, list(self.crossed.numbers))

    def _frame(self, line: Callable[[int], Floats], places: Sequence[int]) -> pd.DataFrame:
        names, axes = [self.crossed.responses.questions[k].name for k in places], len(self.solution.variances)
        values = np.reshape([line(place) for place in places], (len(places), axes))
        return pd.DataFrame(values, pd.Index(names, tupleize_cols=False), axis_names(axes))

    def _eta2(self, place: int) -> Floats:
        if place in self.crossed.numbers:
            return self._correlations(place) ** 2
        _, between, squares = self._spread(place)
        return _over(between, squares)

    def _correlations(self, place: int) -> Floats:
        number, table = self.crossed.numbers[place], self.solution.table
        mass, _, squares = self._spread(place)
        products = number.products[table.active] @ self.solution.standard / table.n_questions
        return np.clip(_over(products, number.deviation * np.sqrt(mass * squares)), -1, 1)

    def _spread(self, place: int) -> tuple[float, Floats, Floats]:
        """Return the mass of those who answered, and their squares between the levels and in all."""
        crossed, table = self.crossed, self.solution.table
        responses, margins = crossed.responses, crossed.cells.diagonal()
        own = (responses.question_of_slot == place) & (margins > 0)
        blank = own & responses.is_missing & (place >= crossed.n_active or table.missing != "category")
        slots = np.flatnonzero(own & ~blank)
        masses, means = margins[slots], self._means(slots)
        mean = ratio(masses @ means, masses.sum())
        whole = squares = crossed.individuals * self.solution.variances
        if blank.any() and crossed.blanks is None:
            squares = np.full_like(whole, np.nan)
        elif blank.any() and crossed.blanks:
            scores, origin = self.solution.standard / table.n_questions, table.masses @ self.solution.standard
            answered = (crossed.cells - crossed.blanks[place])[np.ix_(table.active, table.active)]
            squares = np.sum(scores * (answered @ scores), axis=0) - masses.sum() * (mean + origin) ** 2
            squares *= squares > _ROUNDING * whole
        return masses.sum(), masses @ (means - mean) ** 2, squares

    def _means(self, slots: Integers) -> Floats:
        table, cells = self.solution.table, self.crossed.cells
        profiles = cells[np.ix_(slots, table.active)] / (table.n_questions * cells[slots, slots, None])
        means: Floats = (profiles - table.masses) @ self.solution.standard
        return means


def _over(top: Floats, bottom: Floats) -> Floats:
    """Give 0 where nothing varies, and NaN where the spread is not known."""
    return np.where(np.isnan(bottom), np.nan, ratio(top, bottom))
