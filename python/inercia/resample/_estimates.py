"""The result of a bootstrap of named parameters."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from inercia._errors import check_fraction, check_integer, warn
from inercia.kernels._arguments import Floats
from inercia.views._tabular import Tabular, figures
from inercia.views._text import format_table

from ._intervals import normal_point

Interval: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
_COLUMNS = pd.Index(["estimate", "standard_error", "lower", "upper"])


def check_bootstrap(n_resamples: int, confidence: float) -> tuple[int, float]:
    """Return the two options that every bootstrap has, or refuse them before any work is done."""
    return check_integer("n_resamples", n_resamples, 2), check_fraction("confidence", confidence)


def percentiles(
    replicates: Floats, confidence: float, widening: ArrayLike = 1.0, estimates: ArrayLike | None = None
) -> tuple[Floats, Floats]:
    """Return the percentile interval of each column, reaching ``widening`` times as many normal deviates.

    Widening moves the percentiles and not the values, so an interval keeps within its parameter's range.
    With the ``estimates``, the percentiles also move against the replicates' bias (Efron's BC interval).
    """
    ordered = np.array(replicates.T, order="C")
    ordered.sort()
    size, count = ordered.shape
    centre = np.zeros(size)
    if estimates is not None:
        centre = 2 * ndtri(((ordered < np.asarray(estimates)[:, None]).sum(axis=1) + 0.5) / (count + 1))
    shares = ndtr(centre + normal_point(confidence) * np.outer([-1, 1], np.broadcast_to(widening, size)))
    # The k-th of B values has k / (B + 1) of the distribution below it, on average.
    places = np.clip(shares * (count + 1) - 1, 0, count - 1)
    before = np.minimum(places.astype(np.int64), count - 2)
    low, high = ordered[np.arange(size), before], ordered[np.arange(size), before + 1]
    lower, upper = low + (places - before) * (high - low)
    return lower, upper


def interval_table(
    estimates: "pd.Series[float]", replicates: Floats, limits: tuple[Floats, Floats]
) -> pd.DataFrame:
    """Tabulate each parameter's estimate, standard_error, lower and upper."""
    errors = np.ascontiguousarray(replicates.T).std(axis=1, ddof=1)
    columns = estimates.to_numpy(), errors, *limits
    return pd.DataFrame(np.column_stack(columns), estimates.index, _COLUMNS.view())


@dataclass(frozen=True, eq=False, repr=False)
class ParameterBootstrap(Tabular):
    """Estimates, with the spread and the intervals that their replicates give.

    Attributes
    ----------
    title : str
        What was estimated.
    estimates : pandas.Series
        The parameters in the sample itself.
    intervals : pandas.DataFrame
        For each parameter: estimate, standard_error, lower and upper.
    replicates : pandas.DataFrame
        A row for each replicate that succeeded, labelled by its index.
    n_resamples, n_failed : int
        How many replicates were run, and how many of them gave no estimate and are left out.
    confidence : float
    unit : str
        What was taken to be independent.
    seed : int
        Pass it as ``random_state`` to repeat the bootstrap.
    notes : list of str
        The warnings issued.
    """

    title: str
    estimates: "pd.Series[float]"
    n_resamples: int
    confidence: float
    unit: str
    seed: int
    notes: list[str]
    _values: Floats
    _indices: pd.Index
    _limits: tuple[Floats, Floats]

    @classmethod
    def of(
        cls,
        title: str,
        estimates: "pd.Series[float]",
        values: Floats,
        *,
        confidence: float,
        unit: str,
        seed: int,
        widening: ArrayLike = 1.0,
        interval: Interval | None = None,
        failure: str = "the fit did not succeed",
        notes: list[str] | None = None,
    ) -> Self:
        """Summarise ``values``, a row for each replicate. A row that is not all finite has failed.

        Intervals are `percentiles` with this ``widening``, unless ``interval`` turns the rows that succeeded
        into other limits. ``failure`` ends the sentence "3 of 999 replicates are left out, because ...".
        ``notes`` are issued as warnings.
        """
        count, indices, notes = len(values), pd.Index(range(len(values))), list(notes or ())
        if not np.isfinite(values).all():
            succeeded = np.flatnonzero(np.isfinite(values).all(axis=1))
            values, indices = values[succeeded], indices[succeeded]
            if len(values) < 2:
                raise ValueError(
                    f"{count - len(values):,} of {count:,} replicates failed, because {failure}."
                )
            notes.append(f"{count - len(values):,} of {count:,} replicates are left out, because {failure}.")
            if len(values) < count * (1 + confidence) / 2:
                notes[-1] += " That is more than a tail of the intervals, which may therefore be too narrow."
        if (len(values) + 1) * (1 - confidence) < 2 - 1e-9:
            notes.append(
                f"{len(values):,} replicates are too few for {100 * confidence:g}% intervals. Ask for more."
            )
        warn(*notes)
        limits = percentiles(values, confidence, widening) if interval is None else interval(values)
        return cls(title, estimates, count, confidence, unit, seed, notes, values, indices, limits)

    @property
    def n_failed(self) -> int:
        """How many replicates gave no estimate."""
        return self.n_resamples - len(self._values)

    @cached_property
    def replicates(self) -> pd.DataFrame:
        """The parameters in each replicate that succeeded."""
        return pd.DataFrame(self._values, self._indices, self.estimates.index, copy=True)

    @cached_property
    def intervals(self) -> pd.DataFrame:
        """For each parameter: estimate, standard_error, lower and upper."""
        return interval_table(self.estimates, self._values, self._limits)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the intervals, and how they were made."""
        run = figures(self, "confidence", "n_resamples", "n_failed", "unit", "seed")
        names = {"n_resamples": "replicates", "n_failed": "failed"}
        return {"Intervals": self.intervals, "Bootstrap": run.rename(names)}

    def __repr__(self) -> str:
        heading = (
            f"{self.title}: {100 * self.confidence:g}% intervals from {len(self._values):,} replicates "
            f"(unit: {self.unit}; seed {self.seed})"
        )
        return "\n".join([heading, format_table(self.intervals), *(f"Note: {note}" for note in self.notes)])
