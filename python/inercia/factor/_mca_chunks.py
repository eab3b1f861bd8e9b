"""The Burt table of data that come in chunks, and what can be said of an MCA from that table alone."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from inercia import kernels
from inercia._errors import quote
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.resample._design import Design
from inercia.tables._labelled import NO_LINES, Labels, positions
from inercia.tables._responses import Question, Responses
from inercia.views._text import axis_names

from ._cloud import Cloud
from ._mca_description import CategoryDescription, Headcount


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

    @classmethod
    def of(cls, frame: pd.DataFrame, supplementary: Labels | None, **options: Hashable) -> Self:
        """Cross one chunk. ``options`` are the labels of its ``sample_weight`` and ``frequency``."""
        used = positions([one for one in options.values() if one is not None], frame.columns, "fit")
        extra = positions(supplementary, frame.columns, "supplementary")
        asked = np.delete(np.arange(frame.shape[1]), np.append(extra, used))
        coded = frame.iloc[:, np.append(asked, extra)]
        _require_categories(coded.iloc[:, len(asked) :])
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
        return cls(frame.columns, len(asked), *crossing, counts.sum(), counts[lacking].sum(), scale, extremes)

    def joined(self, later: Self) -> Self:
        """Add the rows of another, making room for the levels that only one of them has."""
        levels, questions = list(self.levels), list(self.responses.questions)
        for place, (ours, theirs) in enumerate(zip(self.levels, later.levels, strict=True)):
            if questions[place] != later.responses.questions[place] or ours.dtype != theirs.dtype:
                levels[place] = pd.concat([ours, theirs], ignore_index=True).drop_duplicates()
                column = Responses.read(levels[place].to_frame()).questions[0]
                questions[place] = replace(column, name=questions[place].name)
        responses = replace(self.responses, questions=questions)
        slots, individuals = (
            sum(question.size for question in questions),
            self.individuals + later.individuals,
        )
        require_memory(32 * slots**2, f"Crossing {slots:,} categories", "Drop any column of identifiers.")
        scale = sum(part.scale * (part.individuals / max(individuals, 1)) for part in (self, later))
        cells = np.zeros((slots, slots))
        for part in (self, later):
            own = part.responses.slots_in(responses)
            cells[np.ix_(own, own)] += part.cells * (part.scale / (scale or 1))
        extremes = min(self.extremes[0], later.extremes[0]), max(self.extremes[1], later.extremes[1])
        totals = individuals, self.incomplete + later.incomplete, scale, extremes
        return type(self)(self.columns, self.n_active, levels, responses, cells, *totals)

    def active(self) -> tuple[Responses, Floats]:
        """Return the active questions, with no individuals, and their Burt table."""
        questions = self.responses.questions[: self.n_active]
        slots = sum(question.size for question in questions)
        responses = Responses(self.responses.rows, questions, self.responses.codes[: self.n_active])
        return responses, np.ascontiguousarray(self.cells[:slots, :slots])


@dataclass(frozen=True, eq=False)
class BurtDescription(CategoryDescription):
    """An individual's coordinates are linear in their answers, so their means follow from the Burt table."""

    crossed: Crossed

    @property
    def headcount(self) -> Headcount:
        least, most = self.crossed.extremes
        return Headcount(self.crossed.individuals, least < (1 - 1e-12) * most, self.crossed.incomplete)

    @property
    def supplementary_variables(self) -> list[Question]:
        return self.crossed.responses.questions[self.crossed.n_active :]

    @cached_property
    def extra_categories(self) -> Cloud:
        responses, known = self.crossed.responses, len(self.solution.table.cells)
        slots = np.append(self.passive, known + np.flatnonzero(~responses.is_missing[known:]))
        slots = slots[self.crossed.cells[slots, slots] > 0]
        return self._at_means(responses.labels[slots], self._means(slots), self.crossed.cells[slots, :known])

    def eta2(self, supplementary: bool) -> pd.DataFrame:
        """Give NaN for a variable that some left blank, as the variance of the others is not in the table."""
        responses, masses, split = (
            self.crossed.responses,
            self.crossed.cells.diagonal(),
            self.crossed.n_active,
        )
        slots = np.flatnonzero(masses > 0)
        shares = np.zeros((len(responses.questions), len(self.solution.variances)))
        between = masses[slots, None] * self._means(slots) ** 2 / self.crossed.individuals
        np.add.at(shares, responses.question_of_slot[slots], between / self.solution.variances)
        blank = responses.question_of_slot[responses.is_missing & (masses > 0)]
        shares[blank[(blank >= split) | (self.solution.table.missing != "category")]] = np.nan
        names = pd.Index([question.name for question in responses.questions], tupleize_cols=False)
        return pd.DataFrame(shares, names, axis_names(shares.shape[1])).iloc[
            slice(split, None) if supplementary else slice(split)
        ]

    def _means(self, slots: Integers) -> Floats:
        table, cells = self.solution.table, self.crossed.cells
        profiles = cells[np.ix_(slots, table.active)] / (table.n_questions * cells[slots, slots, None])
        means: Floats = (profiles - table.masses) @ self.solution.standard
        return means


def _weighs_nothing(weights: pd.DataFrame) -> bool:
    """Tell whether valid weights leave no row in a chunk, which is no fault unless they do so in all."""
    if not all(dtype.kind in "biuf" for dtype in weights.dtypes):
        return False
    values = weights.to_numpy(np.float64, na_value=np.nan)
    return bool(((values >= 0) & (values < np.inf)).all() and (values == 0).any(axis=1).all())


def _require_categories(supplementary: pd.DataFrame) -> None:
    for name, column in supplementary.items():
        if column.infer_objects().dtype.kind in "iuf" and column.notna().any():
            raise ValueError(
                f"The supplementary column {quote(name)} holds numbers, which a fit from chunks cannot "
                "relate to the axes. Make it a category, or correlate it with the scores from transform."
            )
