"""The result of the bootstrap of a factor method."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from inercia import kernels
from inercia._errors import check_choice, check_fraction, check_integer, listing, warn
from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._sketch import Sketch
from inercia.tables._labelled import SIDES, Side
from inercia.views._tabular import figures
from inercia.views._text import axis_names, format_table

from ._intervals import (
    contribution_intervals,
    eigenvalue_interval,
    normal_point,
    share_interval,
)
from ._map_regions import MapRegions
from ._regions import STORED_REPLICATES, Regions
from ._resampler import Resampler, mean_squares

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, repr=False, eq=False)
class Bootstrap(MapRegions):
    """How sure each eigenvalue and each point is. Frames are built when first asked for.

    Attributes
    ----------
    confidence : float
    """

    _replicates: kernels.TableReplicates
    _sketch: Sketch | None = None

    @classmethod
    def run(cls, resampler: Resampler, confidence: float, regions: bool) -> Self:
        """Draw the replicates, and warn if the first plane cannot be taken at face value."""
        run, count = resampler.run, resampler.n_resamples
        confidence = check_fraction("confidence", confidence)
        run.require_room(count, len(resampler.eigenvalues) + 5)  # The intervals work on a few copies.
        sketch = None if run.keep else Sketch(np.append(resampler.total_inertia, resampler.eigenvalues))
        replicates = resampler.draw(resampler.method if regions else None, count, sketch=sketch)
        result = cls(resampler, confidence, replicates, sketch)
        caveats = result.caveats((0, 1)[: len(resampler.eigenvalues)]) if regions else []
        run.finish()
        warn(*caveats)
        if count * (1 - confidence) < 2:
            warn(f"{count} replicates are too few to show a {confidence * 100:g}% range. Raise n_resamples.")
        if result.n_unconverged > count / 100:
            warn(*result._unconverged_note())
        return result

    @property
    def eigenvalues(self) -> Floats:
        """The eigenvalues of each replicate, largest first: replicates by axes."""
        return self._kept.eigenvalues

    @property
    def total_inertias(self) -> Floats:
        """The total inertia of each replicate."""
        return self._kept.totals

    def quantiles(self, levels: ArrayLike = (0.025, 0.5, 0.975)) -> pd.DataFrame:
        """Return the replicates' quantiles at ``levels``, for the total inertia and each eigenvalue.

        They show the replicates, bias included: `intervals` are the ones for the population.
        """
        shares = np.array(levels, float).ravel()
        if not ((shares >= 0) & (shares <= 1)).all():
            raise ValueError(f"levels must be fractions from 0 to 1, not {levels!r}.")
        names = ["Total", *axis_names(len(self._resampler.eigenvalues))]
        if (sketch := self._summary) is not None:
            return pd.DataFrame([sketch.quantiles(k, shares) for k in range(len(names))], names, shares)
        columns = self._replicates.totals, *self._replicates.eigenvalues.T
        return pd.DataFrame([np.quantile(column, shares) for column in columns], names, shares)

    def plot(self, n_axes: int = 3, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the replicates of the first ``n_axes`` eigenvalues, beside the sample's own."""
        from inercia.views._distributions import draw_replicates

        count = check_integer("n_axes", n_axes)
        title = f"{self.n_resamples:,} bootstrap replicates (unit: {self.unit})"
        return draw_replicates(self.eigenvalues[:, :count], self._resampler.eigenvalues[:count], title, ax)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the intervals, the options, the flags of the axes, and the ellipses of the first plane."""
        options = figures(self, "method", "unit", "n_resamples", "confidence", "seed")
        return {"Intervals": self.intervals, "Bootstrap": options} | super().tables()

    @property
    def n_resamples(self) -> int:
        """The number of replicates."""
        return self._resampler.n_resamples

    @property
    def seed(self) -> int:
        """Pass it as ``random_state`` to repeat the run."""
        return self._resampler.run.seed

    @property
    def method(self) -> str:
        """How the regions were made: ``"total"``, ``"ringrose"`` or ``"partial"``."""
        return self._resampler.method

    @property
    def sides(self) -> tuple[Side, ...]:
        """The sides that have regions."""
        return self._resampler.sides if self._replicates.columns.means.shape[1] else ()

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """For each axis: its eigenvalue and share of inertia, their intervals, and whether it is supported.

        They are intervals for the population's values, which are smaller than a sample's eigenvalues. In a
        thin table the sample's own figure may lie outside.
        """
        fitted = self._resampler
        total, lines = fitted.total_inertia, []
        totals, eigenvalues = self._replicates[:2]
        for axis, observed in enumerate(fitted.eigenvalues):
            values, counts = self._distribution(axis)
            bounds = np.minimum(
                eigenvalue_interval(observed, values, self._point, counts), fitted.largest_eigenvalue
            )
            shares = share_interval(
                observed, total, eigenvalues[:, axis], totals, self.confidence, fitted.widening
            )
            lines.append([observed, *bounds, observed / total, *shares])
        names = ["eigenvalue", "lower", "upper", "share", "share_lower", "share_upper"]
        return pd.DataFrame(lines, self.axes.index, names).assign(supported=self.axes["supported"])

    def contribution_intervals(self, of: Side = "rows") -> pd.DataFrame:
        """Return each point's contribution to each axis with its interval, from up to 10,000 replicates."""
        check_choice("of", of, SIDES)
        if of == "rows" and self._resampler.rows_are_the_sample:
            raise ValueError(
                'The rows are the sample, so their contributions estimate nothing. Use of="columns".'
            )
        loadings = self._resampler.loadings(of)
        errors = np.einsum("paa->pa", mean_squares(getattr(self._loadings, of)))
        lower, upper = contribution_intervals(loadings, errors, self._point)
        supported = np.broadcast_to(self.axes["supported"], loadings.shape)
        columns = {"contribution": loadings**2, "lower": lower, "upper": upper, "supported": supported}
        index = pd.MultiIndex.from_product(
            [self._resampler.labels(of).to_flat_index(), self.axes.index], names=[of[:-1], "axis"]
        )
        return pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)

    @cached_property
    def vanished_rows(self) -> "pd.Series[int]":
        """In how many replicates each row had no counts. Those replicates are analysed without it."""
        return pd.Series(self._replicates.rows.vanished, self._resampler.labels("rows"), name="vanished")

    @cached_property
    def vanished_columns(self) -> "pd.Series[int]":
        """In how many replicates each column had no counts."""
        return pd.Series(
            self._replicates.columns.vanished, self._resampler.labels("columns"), name="vanished"
        )

    @property
    def notes(self) -> list[str]:
        """What limits the regions: axes that are not supported, and points that often vanish."""
        notes = self.caveats(tuple(range(len(self._resampler.eigenvalues))))
        for side, vanished in zip(SIDES, (self.vanished_rows, self.vanished_columns), strict=True):
            often = vanished.index[vanished > self.n_resamples / 100]
            if len(often) and not (side == "rows" and self._resampler.rows_are_the_sample):
                notes.append(f"These {side} vanish from over 1% of the replicates: {listing(often)}.")
        return notes + self._unconverged_note()

    def _unconverged_note(self) -> list[str]:
        count = self.n_unconverged
        return [f"In {count:,} replicates an iteration did not converge, and was cut short."] if count else []

    @property
    def n_unconverged(self) -> int:
        """In how many replicates an imputation or a joint fit was cut short. They are kept."""
        return self._replicates.unconverged

    @property
    def description(self) -> str:
        """What a region means, for a legend."""
        return (
            f"{self.confidence * 100:g}% confidence regions "
            f"({self.method} bootstrap of the {self.unit}, {self.n_resamples:,} replicates)"
        )

    @property
    def _kept(self) -> kernels.TableReplicates:
        if self._sketch is not None:
            raise AttributeError(
                "The replicates were not kept. Use quantiles() or intervals, or keep_replicates=True."
            )
        return self._replicates

    @property
    def _summary(self) -> Sketch | None:
        """The histogram, if it holds more than the first replicates, which are known exactly."""
        return self._sketch if len(self._replicates.totals) < self.n_resamples else None

    def _distribution(self, axis: int) -> tuple[Floats, Integers | None]:
        """Return an eigenvalue's replicates, or the middles of their bins with the counts."""
        if (sketch := self._summary) is None:
            return self._replicates.eigenvalues[:, axis], None
        lower, upper, counts = sketch.column(1 + axis)
        return (lower + upper) / 2, counts

    @property
    def _point(self) -> float:
        return normal_point(self.confidence) * self._resampler.widening

    @cached_property
    def _loadings(self) -> kernels.TableReplicates:
        return self._resampler.draw("loading", STORED_REPLICATES)

    def _regions(self, side: Side) -> Regions:
        if side not in self.sides:
            remedy = self._resampler.option_for_rows if self.sides else "regions=True"
            if remedy is None:
                raise ValueError(f"The {side} are the sample, and have no regions in this analysis.")
            raise ValueError(f"This bootstrap has no regions for the {side}. Run it with {remedy}.")
        resampler = self._resampler
        covariances = resampler.covariances(side, getattr(self._replicates, side))
        offsets = partial(resampler.offsets, side, covariances)
        centres = resampler.points(side)
        return Regions(
            self._resampler.labels(side), centres, covariances, self.confidence, resampler.support, offsets
        )

    def __repr__(self) -> str:
        heading = (
            f"Bootstrap ({self.method}; unit: {self.unit}; {self.n_resamples:,} replicates; "
            f"seed {self.seed}), with {self.confidence * 100:g}% intervals"
        )
        table = format_table(self.intervals, shares=["share", "share_lower", "share_upper"])
        return "\n".join([heading, table, *(f"- {note}" for note in self.notes)])
