"""What an MCA says about its questions, its passive categories and its supplementary variables."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from inercia import kernels
from inercia.cluster._links import CentredAxes
from inercia.factor._cloud import Cloud
from inercia.factor._supplementary import Links
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.tables._responses import MISSING, Question
from inercia.tables._variables import Category, Number
from inercia.tables._weights import RowWeights

from ._solution import McaSolution


class Headcount(NamedTuple):
    """How many individuals there are, whether their weights differ, and how many left a question blank."""

    individuals: float
    weighted: bool
    incomplete: float


@dataclass(frozen=True, eq=False)
class CategoryDescription(ABC):
    """What can be said whether or not the individuals were kept."""

    solution: McaSolution
    passive: Integers

    @property
    @abstractmethod
    def headcount(self) -> Headcount:
        """Who was analysed."""

    @property
    @abstractmethod
    def supplementary_variables(self) -> Sequence[Question | Number | Category]:
        """The variables that only describe the axes."""

    @property
    @abstractmethod
    def extra_categories(self) -> Cloud:
        """The passive and the supplementary categories, each at the mean of its individuals."""

    @abstractmethod
    def eta2(self, supplementary: bool) -> pd.DataFrame:
        """Return the share of each axis's variance that each question, or other variable, explains."""

    @abstractmethod
    def correlations(self) -> pd.DataFrame:
        """Return the correlation of each supplementary number with each axis."""

    def by_question(self, values: pd.DataFrame) -> pd.DataFrame:
        """Add up the rows of the active categories within each question."""
        responses = self.solution.table.responses
        sums = np.zeros((len(responses.questions), values.shape[1]))
        np.add.at(sums, responses.question_of_slot[self.solution.table.active], values.to_numpy())
        return pd.DataFrame(
            sums, pd.Index([question.name for question in responses.questions]), values.columns
        )

    def _at_means(self, labels: pd.Index, means: Floats, cells: Floats) -> Cloud:
        """Place categories by the means of their individuals, and by their rows of the Burt table."""
        solution, table = self.solution, self.solution.table
        masses = cells.sum(axis=1) / table.n_questions / table.margins.sum()
        if solution.method == "indicator":
            principal = means / solution.svd.values
            distances = 1 / (table.n_questions * masses) - 1
        else:
            profiles = cells[:, table.active] / cells.sum(axis=1, keepdims=True)
            principal, distances = means, (profiles - table.masses) ** 2 @ (1 / table.masses)
        return Cloud(labels, principal, solution.eigenvalues, masses, np.maximum(distances, 0), active=False)


@dataclass(frozen=True, eq=False)
class McaDescription(CategoryDescription):
    """Each part takes passes over the individuals, so it is computed when first asked for."""

    individuals: Cloud
    weights: RowWeights
    variables: list[Number | Category]

    @property
    def headcount(self) -> Headcount:
        counts = self.weights.frequencies
        incomplete = counts @ self.solution.table.responses.answers().incomplete()
        return Headcount(counts.sum(), self.weights.uneven, float(incomplete))

    @property
    def supplementary_variables(self) -> list[Number | Category]:
        return self.variables

    def eta2(self, supplementary: bool) -> pd.DataFrame:
        return (self.supplementary if supplementary else self.questions).eta2()

    def correlations(self) -> pd.DataFrame:
        return self.supplementary.only(Number).places()

    @cached_property
    def questions(self) -> Links:
        """The active questions, with their passive categories."""
        return Links.of(list(map(self._question, range(self.solution.table.n_questions))), self._axes)

    @cached_property
    def supplementary(self) -> Links:
        """The supplementary variables."""
        return Links.of(self.variables, self._axes)

    @cached_property
    def extra_categories(self) -> Cloud:
        table = self.solution.table
        passive = self.passive[table.margins[self.passive] > 0]
        categories = self.supplementary.only(Category)
        means = categories.places()
        crossed = [table.cells[passive], *map(self._crossed, categories.variables)]  # type: ignore[arg-type]
        if passive.size:
            means = pd.concat([self.questions.places().loc[table.responses.labels[passive]], means])
        cells = np.vstack(crossed)
        return self._at_means(means.index, means.to_numpy(), cells)

    def indicator_table(self, unused: bool) -> pd.DataFrame:
        """Return a column of 0 and 1 for each level, and with ``unused`` for each declared level."""
        table = self.solution.table
        responses = table.responses
        slots = np.flatnonzero(~responses.is_missing | (table.missing == "category"))
        require_memory(
            2 * len(responses.rows) * len(slots),
            "The indicator table",
            "Use burt_table() or response_patterns().",
        )
        codes = np.concatenate([np.arange(question.size) for question in responses.questions])
        cells = np.stack([responses.codes[responses.question_of_slot[slot]] == codes[slot] for slot in slots])
        frame = pd.DataFrame(cells.view(np.int8).T, responses.rows, responses.names(slots), copy=False)
        if not unused:
            return frame
        declared = [
            f"{question.name}:{level}"
            for question in responses.questions
            for level in [
                *question.declared,
                *[MISSING][: question.has_missing and table.missing == "category"],
            ]
        ]
        return frame.reindex(columns=declared, fill_value=0)

    def response_patterns(self) -> "pd.Series[float]":
        """Return the weight of each distinct set of answers, in order of first appearance."""
        responses = self.solution.table.responses
        columns = list(map(responses.column, range(len(responses.questions))))
        names = [question.name for question in responses.questions]
        masses = pd.Series(self.weights.masses, name="count")
        return masses.groupby(columns, sort=False, dropna=False, observed=True).sum().rename_axis(names)

    @cached_property
    def _axes(self) -> CentredAxes:
        return CentredAxes.of(self.individuals.coordinates.to_numpy(), self.weights)

    def _question(self, place: int) -> Category:
        table = self.solution.table
        column = table.responses.column(place, table.missing == "category")
        return Category.read(table.responses.questions[place].name, column, self.weights.frequencies > 0)

    def _crossed(self, variable: Category) -> Floats:
        """Return the rows that a variable would add to the Burt table."""
        table, levels = self.solution.table, len(variable.levels)
        codes, sizes, answered = table.answers
        both = kernels.Answers(
            np.vstack([variable.codes.astype(np.uint16), codes]),
            np.append(levels, sizes),
            np.append(levels, answered),
        )
        return kernels.burt_table(both, table.weights * ~variable.missing, split=1)[:levels, levels:]
