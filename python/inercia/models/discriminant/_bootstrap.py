"""The bootstrap of a discriminant analysis: individuals are drawn within groups of fixed sizes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from inercia import kernels
from inercia._errors import listing
from inercia.kernels._arguments import Floats
from inercia.kernels._bootstrap import Deviation
from inercia.kernels._discriminant import bootstrap_discriminant
from inercia.resample._bootstrap import Bootstrap
from inercia.resample._intervals import few_units_factor
from inercia.resample._regions import Regions
from inercia.resample._resampler import Resampler, mean_squares
from inercia.tables._labelled import Side

from ._tests import GroupedSample

_ENOUGH_SPARE = 12


@dataclass(frozen=True, repr=False, eq=False)
class DiscriminantBootstrap(Bootstrap):
    """A `Bootstrap` whose ``rows`` are the centroids, and whose ``columns`` are the variables."""

    @property
    def groups(self) -> Regions:
        """The regions of the centroids, which are also ``rows``."""
        return self.rows

    @property
    def sides(self) -> tuple[Any, ...]:
        """The layers of the map that have regions. Its rows are the individuals, which have none."""
        return ("groups", "columns") if super().sides else ()

    @property
    def notes(self) -> list[str]:
        """What limits the regions: axes that are not supported, and a sample that is too thin."""
        assert isinstance(self._resampler, DiscriminantResampler)
        return self.caveats(tuple(range(len(self.axes)))) + self._resampler.thinness()

    def _regions(self, side: Side) -> Regions:
        return Bootstrap(self._resampler, self.confidence, self._replicates)._regions(side)


@dataclass(frozen=True)
class DiscriminantResampler(Resampler):
    """Follows the centroids, and the correlations of the variables with the first ``count`` axes."""

    sample: GroupedSample
    count: int

    def __post_init__(self) -> None:
        fit = self.sample.fit
        if (fit.sizes < 2).any():
            raise ValueError(
                f"The group {listing(fit.groups.labels[fit.sizes < 2])} has one individual, which shows no "
                "variation to resample. Merge it with another, or drop it."
            )
        if self._spare_rows < 0 or fit.freedom <= max(len(fit.sizes), len(fit.kept) + 1):
            raise ValueError(
                f"With {fit.sizes.sum():,.0f} individuals in {len(fit.sizes):,} groups, most replicates "
                f"have too few distinct rows for {len(fit.kept):,} variable(s). Use fewer, or test()."
            )

    def thinness(self) -> list[str]:
        """Say so if some replicates come near a singular covariance, where distances have no bound."""
        note = (
            "There are few individuals for these variables, so regions and intervals are much wider than "
            "need be. Replicates with a singular covariance are left out of the regions. Rely on test()."
        )
        return [note] if self._spare_rows < _ENOUGH_SPARE else []

    @property
    def _spare_rows(self) -> float:
        """A replicate holds about 60% of the individuals, and needs one for each group and variable."""
        fit = self.sample.fit
        return float(0.6 * fit.sizes.sum() - len(fit.sizes) - len(fit.kept))

    @property
    def eigenvalues(self) -> Floats:
        return self.sample.fit.eigenvalues[: self.count]

    @property
    def total_inertia(self) -> float:
        return float(self.sample.fit.eigenvalues.sum())

    @property
    def largest_eigenvalue(self) -> float:
        return np.inf

    @property
    def widening(self) -> float:
        """Below 1: an estimated covariance inflates distances, and a replicate's inflates them again."""
        fit = self.sample.fit
        return float(np.sqrt((fit.freedom - len(fit.kept) - 1) / fit.freedom))

    def labels(self, side: Side) -> pd.Index:
        return self.sample.fit.groups.labels if side == "rows" else self.sample.fit.columns

    def points(self, side: Side) -> Floats:
        return (self.sample.fit.centroids if side == "rows" else self.sample.fit.correlations)[
            :, : self.count
        ]

    def loadings(self, side: Side) -> Floats:
        weighted = self.points(side) * (np.sqrt(self.sample.fit.sizes)[:, None] if side == "rows" else 1)
        return np.asarray(weighted / np.linalg.norm(weighted, axis=0))

    def covariances(self, side: Side, replicates: kernels.PointReplicates) -> Floats:
        """Allow for the few rows behind the covariance of each group's own mean, or behind all of them."""
        fit, codes, copies = self.sample.fit, self.sample.codes, self.sample.copies
        squares = mean_squares(replicates)
        if side == "columns":
            return squares * few_units_factor(np.ones(1), int(fit.sizes.sum())) ** 2
        squares *= self.widening**2
        for group, size in enumerate(fit.sizes):
            own = self._residuals[codes == group, : self.count]
            allowance = few_units_factor(np.ones(1), int(size)) ** min(self.count, 2) - 1
            squares[group] += allowance * (own.T * copies[codes == group]) @ own / (size * (size - 1))
        return squares

    @cached_property
    def _residuals(self) -> Floats:
        return self.sample.scores - self.sample.fit.places[self.sample.codes]

    def _gaps(self) -> Floats:
        """Use each individual's influence on the entries of B - l W that would part two neighbouring axes."""
        fit, codes, copies = self.sample.fit, self.sample.codes, self.sample.copies
        values, gaps = fit.eigenvalues, np.full(len(fit.eigenvalues), np.inf)

        def influence(a: int, b: int) -> Floats:
            (ra, rb), (ca, cb) = self._residuals[:, [a, b]].T, fit.centroids[:, [a, b]][codes].T
            each = ca * rb + cb * ra - np.sqrt(values[a] * values[b]) * ra * rb
            return np.asarray(each - (np.bincount(codes, copies * each) / fit.sizes)[codes])

        for a in range(min(len(values) - 1, self.count + 2)):
            squares = (influence(a, a) - influence(a + 1, a + 1)) ** 2 + 4 * influence(a, a + 1) ** 2
            error = np.sqrt(copies @ squares / 2) / fit.freedom
            gaps[a] = (values[a] - values[a + 1]) / max(error, 1e-12 * values[a])
        return gaps

    def _count_significant(self, axes: int, n_resamples: int) -> int:
        run = replace(self.run, keep=True)
        return self.sample.test(axes, n_resamples, 0.05, True, "both", True, run).n_significant

    def _replicates(
        self, deviation: Deviation | None, plan: kernels.Plan, stored_axes: tuple[int, ...]
    ) -> kernels.TableReplicates:
        fit = self.sample.fit
        return bootstrap_discriminant(
            self._residuals,
            self.sample.copies,
            np.bincount(self.sample.codes),
            np.vstack([fit.places, fit.correlations]),
            self.count,
            plan,
            deviation=deviation if deviation in (None, "loading") else "total",
            blocks=None if deviation is None else self.support.blocks(),
            stored_axes=stored_axes,
        )
