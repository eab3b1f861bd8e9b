"""What a numeric analysis says about its variables and categories, active and supplementary."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from inercia._errors import listing
from inercia.cluster._links import CentredAxes
from inercia.factor._cloud import Cloud
from inercia.factor._individuals import MAIN_AXES, RARE, outlying_row
from inercia.factor._supplementary import Links, require_new_names
from inercia.kernels._arguments import Floats, Integers
from inercia.tables._numeric import NumericTable
from inercia.tables._variables import Category, Number
from inercia.tables._weights import RowWeights
from inercia.views._text import axis_names

from ._solution import NumericSolution


@dataclass(frozen=True, eq=False)
class NumericDescription:
    """``variables`` are the supplementary ones. Passes over the individuals are made when first needed.

    ``rows`` are the positions of the active rows among all, if some are supplementary.
    """

    solution: NumericSolution
    individuals: Cloud
    weights: RowWeights
    rows: Integers | None
    variables: list[Number | Category] = field(default_factory=list)
    _deviations: list[Floats] = field(default_factory=list)

    def adding(self, variables: list[Number | Category], table: NumericTable) -> Self:
        """Add supplementary variables. ``table`` has the active columns, with none missing."""
        known = [*self.solution.layout.coding.variables, *(one.name for one in self.variables)]
        require_new_names(variables, known)
        deviations = [self._level_means(one, table) for one in variables if isinstance(one, Category)]
        return replace(self, variables=self.variables + variables, _deviations=self._deviations + deviations)

    @cached_property
    def active(self) -> Links:
        """The active categorical variables."""
        coding = self.solution.layout.coding
        return self._links([*coding.categories(self.rows, self.weights.frequencies > 0)])

    @cached_property
    def supplementary(self) -> Links:
        """The supplementary variables."""
        return self._links(self.variables)

    @cached_property
    def categories(self) -> Cloud:
        """The active categories, each at the mean of its rows."""
        solution, coding = self.solution, self.solution.layout.coding
        return solution.centres(
            coding.labels[coding.is_level],
            solution.category_deviations(),
            solution.spread.means[coding.is_level],
        )

    @cached_property
    def extra_categories(self) -> Cloud:
        """The supplementary categories, each at the mean of its rows."""
        categories = [one for one in self.variables if isinstance(one, Category)]
        labels = pd.Index([label for one in categories for label in one.features])
        masses = np.concatenate([[], *map(self._level_masses, categories)]) / self.weights.masses.sum()
        deviations = np.vstack([np.empty((0, len(self.solution.vectors))), *self._deviations])
        return self.solution.centres(labels, deviations, masses)

    def all_categories(self) -> tuple[pd.Index, Floats]:
        """Return the active and supplementary categories, and how far their means are from those of all."""
        labels = pd.Index([*self.categories.labels, *self.extra_categories.labels])
        return labels, np.vstack([self.solution.category_deviations(), *self._deviations])

    def extra_numbers(self, scaled: bool) -> Cloud:
        """Place the supplementary numbers as active ones would be."""
        links = self.supplementary.only(Number)
        correlations = links.places()
        variances = np.array([self._variance(one) for one in links.variables])  # type: ignore[arg-type]
        squares = np.sign(variances) if scaled else variances
        principal = correlations.to_numpy() * np.sqrt(squares)[:, None]
        ones = np.ones(len(squares))
        return Cloud(correlations.index, principal, self.solution.eigenvalues, ones, squares, active=False)

    def _links(self, variables: list[Number | Category]) -> Links:
        return Links.of(variables, self._axes) if variables else Links([], [], len(self.solution.eigenvalues))

    @cached_property
    def _axes(self) -> CentredAxes:
        return CentredAxes.of(self.individuals.coordinates.to_numpy(), self.weights)

    def _variance(self, number: Number) -> float:
        masses = self.weights.masses * ~number.missing
        values = number.values[masses > 0] - number.values[masses.argmax()]
        return float(np.cov(values, aweights=masses[masses > 0], bias=True))

    def _level_masses(self, category: Category) -> Floats:
        masses = self.weights.masses * ~category.missing
        return np.asarray(np.bincount(category.codes, masses, len(category.levels)), float)

    def _level_means(self, category: Category, table: NumericTable) -> Floats:
        masses, size = self.weights.masses * ~category.missing, len(category.levels)
        pairs = zip(table.vectors(), self.solution.spread.means, strict=True)
        sums = np.array([np.bincount(category.codes, masses * (x - mean), size) for x, mean in pairs])
        return np.asarray((sums / self._level_masses(category)).T)


def by_variable(solution: NumericSolution, values: Floats) -> pd.DataFrame:
    """Add up the rows of each variable's columns."""
    coding = solution.layout.coding
    sums = np.add.reduceat(values, coding.sizes.cumsum() - coding.sizes)
    return pd.DataFrame(sums, coding.variables, axis_names(values.shape[1]))


def suspicions(solution: NumericSolution, individuals: Cloud, count: float) -> list[str]:
    """List what makes the axes mean something other than they seem to, in a sample of ``count``."""
    coding, notes = solution.layout.coding, []
    if not solution.eigenvalues.size:
        return ["Every row is the same: the inertia is 0, and there are no axes."]
    if not solution.inertias.all():
        constant = coding.variables[by_variable(solution, solution.inertias[:, None])["Dim1"] == 0]
        notes.append(f"These columns are constant, and have no part in the axes: {listing(constant)}.")
    if count * RARE > 1:
        for axis in range(min(MAIN_AXES, len(solution.eigenvalues))):
            notes += outlying_row(individuals, axis)
    return notes


def mistaken_matrix(table: NumericTable) -> list[str]:
    """Notice correlations or distances that were passed as observations."""
    rows, columns = table.shape
    if rows != columns or rows < 3 or not np.array_equal(cells := table.to_numpy(), cells.T):
        return []
    meant = "correlations or covariances, use PCA().fit_matrix(X, n)"
    if not cells.diagonal().any():
        meant = 'distances, use MDS(metric="precomputed")'
    return [f"X is a symmetric matrix, and its rows were taken as observations. If it holds {meant}."]
