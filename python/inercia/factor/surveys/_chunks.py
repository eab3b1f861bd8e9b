"""The Burt table of data that come in chunks, with the other sums that describe an MCA."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.linalg import norm

from inercia import kernels
from inercia._errors import quote
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.resample._design import Design
from inercia.tables._labelled import NO_LINES, Labels, positions
from inercia.tables._responses import Responses
from inercia.tables._variables import inferred, read_number

_MOST_BLANK_CELLS = 2**24


class NumberSums(NamedTuple):
    """A supplementary number where it is given. ``products`` are its weighted deviations, summed by slot."""

    mass: float
    mean: float
    deviation: float
    products: Floats
    margins: Floats

    @classmethod
    def of(cls, values: Floats, masses: Floats, responses: Responses) -> Self:
        """Sum one chunk."""
        masses = np.where(np.isnan(values), 0, masses)
        mass, origin = masses.sum(), values[masses.argmax()] if masses.any() else 0
        shifted = np.where(masses > 0, values - origin, 0)  # A constant stays exactly one.
        shares = masses / (mass or 1)
        centred = shifted - (mean := shares @ shifted)
        products, margins = responses.totals(masses * centred), responses.totals(masses)
        return cls(mass, origin + mean, norm(np.sqrt(shares) * centred), products, margins)

    @classmethod
    def added(cls, parts: list[Self | None], places: list[Integers], factors: list[float], size: int) -> Self:
        """Join the sums of chunks, as `_added` joins their tables."""
        given = [
            (part, own, factor)
            for part, own, factor in zip(parts, places, factors, strict=True)
            if part is not None and part.mass
        ]
        masses = np.array([part.mass * factor for part, _, factor in given])
        means, shares = np.array([part.mean for part, *_ in given]), masses / (masses.sum() or 1)
        mean = means[0] + shares @ (means - means[0]) if given else 0
        deviations = np.hypot([part.deviation for part, *_ in given], means - mean)
        products, margins = np.zeros((2, size))
        for part, own, factor in given:
            products[own] += factor * (part.products + (part.mean - mean) * part.margins)
            margins[own] += factor * part.margins
        return cls(masses.sum(), mean, norm(np.sqrt(shares) * deviations), products, margins)


@dataclass(frozen=True, eq=False)
class Crossed:
    """The Burt table of some rows, over their active columns and then their supplementary ones.

    Attributes
    ----------
    levels : pandas.Series for each of those columns
        Its distinct values. Put end to end, they are ordered and typed as the whole column's would be.
    cells : array
        Under sampling weights of mean 1, whose true mean is ``scale``.
    extremes : (float, float)
        The least and the greatest sampling weight.
    blanks : dict of arrays, or None if they would be too large
        For each column with passive missing values, the Burt table of the rows that lack it.
    numbers : dict
        The sums of each supplementary number. Its column is crossed as if it had one level.
    """

    columns: pd.Index
    n_active: int
    levels: list["pd.Series[Any]"]
    responses: Responses
    cells: Floats
    individuals: float
    incomplete: float
    scale: float
    extremes: tuple[float, float]
    blanks: dict[int, Floats] | None
    numbers: dict[int, NumberSums]

    @classmethod
    def of(cls, frame: pd.DataFrame, supplementary: Labels | None, missing: str, **options: Hashable) -> Self:
        """Cross one chunk. ``options`` are the labels of its ``sample_weight`` and ``frequency``."""
        used = positions([one for one in options.values() if one is not None], frame.columns, "fit")
        extra = positions(supplementary, frame.columns, "supplementary")
        asked = np.delete(np.arange(frame.shape[1]), np.append(extra, used))
        coded = frame.iloc[:, np.append(asked, extra)]
        values = {}
        for place in range(len(asked), coded.shape[1]):
            column = inferred(coded.iloc[:, place])
            if column.dtype.kind in "iuf" and column.notna().any():
                values[place] = read_number(column.name, column).values
                coded = coded.copy(deep=False)
                coded.isetitem(
                    place, pd.Categorical.from_codes(np.where(column.isna(), -1, 0), pd.Index(["given"]))
                )
        responses, counts, masses = Responses.read(coded), np.zeros(len(frame)), np.zeros(len(frame))
        scale, extremes = 0.0, (np.inf, 0.0)
        if not _weighs_nothing(frame.iloc[:, used]):
            weights = Design.read(frame, None, **options)[0].weights
            counts, masses, label = weights.frequencies, weights.masses, options["sample_weight"]
            given = np.ones(1) if label is None else frame[label].to_numpy(np.float64)[counts > 0]
            scale, extremes = given.max() / weights.each[counts > 0].max(), (given.min(), given.max())
        codes, sizes, answered = responses.answers()
        lacking = kernels.Answers(
            codes[: len(asked)], sizes[: len(asked)], answered[: len(asked)]
        ).incomplete()
        levels = [
            pd.Series([*question.levels, None][: question.size], dtype=dtype)
            for question, dtype in zip(responses.questions, coded.dtypes, strict=True)
        ]
        crossing = levels, responses.take(NO_LINES), kernels.burt_table(responses.answers(True), masses)
        blanks = _blanks(responses, masses, len(asked) if missing == "category" else 0)
        numbers = {place: NumberSums.of(given, masses, responses) for place, given in values.items()}
        return cls(
            frame.columns,
            len(asked),
            *crossing,
            counts.sum(),
            counts[lacking].sum(),
            scale,
            extremes,
            blanks,
            numbers,
        )

    def joined(self, later: Self) -> Self:
        """Add the rows of another, making room for the levels that only one of them has."""
        levels, questions = list(self.levels), list(self.responses.questions)
        for place in self.numbers.keys() ^ later.numbers.keys():
            if (later if place in self.numbers else self).responses.questions[place].levels:
                raise ValueError(
                    f"The supplementary column {quote(questions[place].name)} holds numbers in some chunks "
                    "and categories in others. Give it one type in all."
                )
        for place, (ours, theirs) in enumerate(zip(self.levels, later.levels, strict=True)):
            if questions[place] != later.responses.questions[place] or ours.dtype != theirs.dtype:
                levels[place] = pd.concat([ours, theirs], ignore_index=True).drop_duplicates()
                column = Responses.read(levels[place].to_frame()).questions[0]
                questions[place] = replace(column, name=questions[place].name)
        responses = replace(self.responses, questions=questions)
        slots = sum(question.size for question in questions)
        individuals = self.individuals + later.individuals
        require_memory(32 * slots**2, f"Crossing {slots:,} categories", "Drop any column of identifiers.")
        scale = sum(part.scale * (part.individuals / max(individuals, 1)) for part in (self, later))
        layout = (
            [part.responses.slots_in(responses) for part in (self, later)],
            [part.scale / (scale or 1) for part in (self, later)],
            slots,
        )
        cells, blanks = _added([self.cells, later.cells], *layout), None
        if self.blanks is not None and later.blanks is not None:
            places = self.blanks.keys() | later.blanks.keys()
            if len(places) * slots**2 <= _MOST_BLANK_CELLS:
                blanks = {k: _added([self.blanks.get(k), later.blanks.get(k)], *layout) for k in places}
        numbers = {
            k: NumberSums.added([self.numbers.get(k), later.numbers.get(k)], *layout)
            for k in sorted(self.numbers | later.numbers)
        }
        extremes = min(self.extremes[0], later.extremes[0]), max(self.extremes[1], later.extremes[1])
        totals = individuals, self.incomplete + later.incomplete, scale, extremes
        return type(self)(self.columns, self.n_active, levels, responses, cells, *totals, blanks, numbers)

    def active(self) -> tuple[Responses, Floats]:
        """Return the active questions, with no individuals, and their Burt table."""
        questions = self.responses.questions[: self.n_active]
        slots = sum(question.size for question in questions)
        responses = Responses(self.responses.rows, questions, self.responses.codes[: self.n_active])
        return responses, np.ascontiguousarray(self.cells[:slots, :slots])


def _weighs_nothing(weights: pd.DataFrame) -> bool:
    """Tell whether valid weights leave no row in a chunk, which is no fault unless they do so in all."""
    if not all(dtype.kind in "biuf" for dtype in weights.dtypes):
        return False
    values = weights.to_numpy(np.float64, na_value=np.nan)
    return bool(((values >= 0) & (values < np.inf)).all() and (values == 0).any(axis=1).all())


def _blanks(responses: Responses, masses: Floats, first: int) -> dict[int, Floats] | None:
    """Cross the rows that lack each question, from the ``first`` on."""
    questions = responses.questions
    places = [place for place in range(first, len(questions)) if questions[place].has_missing]
    if len(places) * len(responses.labels) ** 2 > _MOST_BLANK_CELLS:
        return None
    answers = responses.answers(True)
    rows = (np.flatnonzero(responses.codes[place] == len(questions[place].levels)) for place in places)
    return {
        place: kernels.burt_table(answers.take(lacking), masses[lacking])
        for place, lacking in zip(places, rows, strict=True)
    }


def _added(tables: list[Floats | None], places: list[Integers], factors: list[float], size: int) -> Floats:
    """Add up Burt tables, each at its ``places`` among ``size`` slots."""
    total = np.zeros((size, size))
    for table, own, factor in zip(tables, places, factors, strict=True):
        if table is not None:
            total[... if np.array_equal(own, np.arange(size)) else np.ix_(own, own)] += factor * table
    return total
