"""How one variable goes with all the axes at once. A categorical one is a grouping of their coordinates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from inercia.kernels._arguments import Floats
from inercia.tables._variables import Category, Number
from inercia.tables._weights import RowWeights

from ._contrasts import compare_means, f_test, ratio
from ._design_effects import allow_for, group_effects, number_effect


@dataclass(frozen=True, eq=False)
class Link:
    """Features by axes. ``places`` are a number's correlations, or the means of a category's levels.

    ``eta2`` and ``pvalue`` are those of the whole variable.
    """

    places: Floats
    v_tests: Floats
    pvalues: Floats
    eta2: Floats
    pvalue: Floats

    @property
    def effects(self) -> Floats:
        """The places, less their plain average."""
        return np.asarray(self.places - self.places.mean(axis=0))


@dataclass(frozen=True, eq=False)
class CentredAxes:
    """Coordinates about their weighted mean. The sums of squares are those of `kernels.GroupSums`."""

    weights: RowWeights
    mean: Floats
    deviations: Floats
    squares: Floats
    weighted_squares: Floats

    @classmethod
    def of(cls, points: Floats, weights: RowWeights) -> Self:
        """Centre the points."""
        masses = weights.masses
        mean = masses @ points / masses.sum()
        deviations = np.array(points, order="F")  # Each axis is then one long pass.
        deviations -= mean
        squared = np.square(deviations)
        squares, weighted = masses @ squared, (masses * weights.each) @ squared
        # Rows that share a coordinate are left with rounding alone.
        varies = squares > 1e-24 * mean**2 * masses.sum()
        return cls(weights, mean, deviations, squares * varies, weighted * varies)

    def link(self, variable: Number | Category) -> Link:
        """Relate a variable to the axes, on the rows where it was observed."""
        weights = self.weights.without(variable.missing)
        axes = self if weights is self.weights else self.of(self.deviations + self.mean, weights)
        return axes._correlate(variable) if isinstance(variable, Number) else axes._separate(variable)

    @cached_property
    def _weighted(self) -> Floats:
        return self.deviations * self.weights.masses[:, None]

    def _separate(self, variable: Category) -> Link:
        codes, count, weights = variable.codes, len(variable.levels), self.weights
        counts, masses = (
            np.asarray(np.bincount(codes, w, count), float) for w in (weights.frequencies, weights.masses)
        )
        by_axis = [np.bincount(codes, axis, count) for axis in self._weighted.T]
        sums = np.array(by_axis, np.float64).reshape(-1, count).T
        v_tests, eta2, _, pvalue = compare_means(counts, masses, sums.T, self.squares, self.weighted_squares)
        pvalues = self._t_test(v_tests.T)
        if weights.uneven:
            effects = group_effects(variable, weights)
            pvalues = allow_for(effects[:, None], pvalues)
            pvalue = allow_for(effects.max(), pvalue, count - 1)
        return Link(self.mean + sums / masses[:, None], v_tests.T, pvalues, eta2, pvalue)

    def _correlate(self, variable: Number) -> Link:
        counts = self.weights.frequencies
        masses = self.weights.masses
        x = standardized(variable, self.weights)
        products, total = x @ self._weighted, counts.sum()
        correlations = np.clip(ratio(products, np.sqrt(self.squares * masses.sum())), -1, 1)
        # As in a group's v-test, with the number in place of the group's indicator.
        spread = (x - x @ counts / total) ** 2 @ counts if self.weights.uneven else total
        v_tests = ratio(products, np.sqrt(self.weighted_squares * spread / max(total - 1, 1)))
        pvalues = self._t_test(v_tests)
        if self.weights.uneven:
            pvalues = allow_for(number_effect(x, spread / total, self.weights), pvalues)
        return Link(correlations[None], v_tests[None], pvalues[None], correlations**2, pvalues)

    def _t_test(self, v_tests: Floats) -> Floats:
        """Test correlations, which are v-tests over sqrt(n - 1)."""
        total = self.weights.frequencies.sum()
        return f_test(ratio(v_tests**2, total - 1), 1, total)[1]


def standardized(variable: Number, weights: RowWeights) -> Floats:
    """Give a number a weighted mean of 0 and a variance of 1. It is 0 where it is missing or constant."""
    weights = weights.without(variable.missing)
    masses, absent = weights.masses, np.flatnonzero(weights.frequencies == 0)
    # Offsets from a value keep the digits of data far from zero, and their range keeps squares finite.
    deviations: Floats = variable.values - variable.values[masses.argmax()]
    deviations[absent] = 0
    deviations /= max(deviations.max(), -deviations.min()) or 1
    deviations -= masses @ deviations / (total := masses.sum())
    deviations[absent] = 0
    deviations *= ratio(1, np.sqrt((masses * deviations) @ deviations / total))
    return deviations
