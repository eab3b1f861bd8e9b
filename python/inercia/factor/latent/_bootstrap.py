"""Bootstrap intervals of factor models, with the count of improper replicates."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from inercia.kernels._arguments import Floats
from inercia.kernels._latent import FAILED, IMPROPER, Fits
from inercia.resample._estimates import ParameterBootstrap, percentiles
from inercia.resample._intervals import normal_point
from inercia.views._text import format_table

STABLE_COSINE = 0.9  # What nine replicates in ten must reach, for a factor to count as stable.
_MANY_IMPROPER = 0.05


@dataclass(frozen=True, eq=False, repr=False)
class LatentBootstrap(ParameterBootstrap):
    """The results of `ParameterBootstrap`, with parameters named as in lavaan: ``f=~x`` and ``x~~y``.

    Attributes
    ----------
    n_improper : int
        Replicates with a Heywood case. They are kept, since leaving them out would narrow the intervals.
    """

    n_improper: int = 0

    @classmethod
    def of_fits(
        cls,
        title: str,
        estimates: "pd.Series[float]",
        values: Floats,
        outcomes: Floats,
        *,
        confidence: float,
        unit: str,
        seed: int,
        widening: float,
        biased: np.typing.NDArray[np.bool_],
        notes: Sequence[str] = (),
    ) -> Self:
        """Summarise ``values``, which it takes over, for replicates with these ``outcomes``.

        ``biased`` marks the variances and oblique correlations, which percentiles alone would often miss.
        """
        values[outcomes == FAILED] = np.nan
        improper = int(np.count_nonzero(outcomes == IMPROPER))
        if improper > _MANY_IMPROPER * len(values):
            notes = [
                *notes,
                f"{improper:,} of {len(values):,} replicates are improper (Heywood cases), and are kept. "
                "The data say little about some variances.",
            ]
        result = cls.of(
            title,
            estimates,
            values,
            confidence=confidence,
            unit=unit,
            seed=seed,
            interval=partial(_limits, np.asarray(estimates, float), biased, confidence, widening),
            failure="their covariances were singular or their fit did not converge",
            notes=list(notes),
        )
        return replace(result, n_improper=improper)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the intervals, and how they were made."""
        tables = super().tables()
        run = tables.pop("Bootstrap")
        run.loc["improper"] = self.n_improper
        return tables | self._more_tables() | {"Bootstrap": run}

    def _more_tables(self) -> dict[str, pd.DataFrame]:
        raise NotImplementedError

    def __repr__(self) -> str:
        more = (f"{title}\n{format_table(table)}" for title, table in self._more_tables().items())
        counts = f"{self.n_improper:,} replicates were improper, and {self.n_failed:,} failed."
        return "\n\n".join([super().__repr__(), *more, counts])


@dataclass(frozen=True, eq=False, repr=False)
class FactorBootstrap(LatentBootstrap):
    """Intervals of matched loadings, of factor correlations, and of uniquenesses (``x~~x``).

    Attributes
    ----------
    factors : pandas.DataFrame
        ``congruence`` is the cosine with the observed loadings that nine replicates in ten reach. Intervals
        hold their level only if the factors are ``stable``.
    """

    factors: pd.DataFrame = field(default_factory=pd.DataFrame)

    def _more_tables(self) -> dict[str, pd.DataFrame]:
        return {"Factors": self.factors}


@dataclass(frozen=True, eq=False, repr=False)
class StructureBootstrap(LatentBootstrap):
    """Intervals of a confirmatory model's free parameters.

    Attributes
    ----------
    standardized : pandas.DataFrame
        The same columns as ``intervals``, for the standardized solution.
    """

    standardized: pd.DataFrame = field(default_factory=pd.DataFrame)

    def _more_tables(self) -> dict[str, pd.DataFrame]:
        return {"Standardized": self.standardized}


def _limits(
    observed: Floats, biased: np.typing.NDArray[np.bool_], confidence: float, widening: float, values: Floats
) -> tuple[Floats, Floats]:
    """Return percentiles. For ``biased`` parameters, reach as far as Efron's bias-corrected ones as well."""
    lower, upper = percentiles(values, confidence, widening)
    chosen = values[:, biased]
    bias = np.clip(ndtri(np.mean(chosen < observed[biased], axis=0)), -1, 1)
    low, high = percentiles(chosen, confidence, widening + 2 * np.abs(bias) / normal_point(confidence))
    lower[biased], upper[biased] = (
        np.where(bias < 0, low, lower[biased]),
        np.where(bias > 0, high, upper[biased]),
    )
    return lower, upper


def stability(fits: Fits, names: pd.Index) -> pd.DataFrame:
    """Judge each factor by the cosines that end the solutions of ``fits``. A failure counts as 0."""
    cosines = np.where(fits.outcomes[:, None] == FAILED, 0, fits.values[:, -len(names) :])
    congruence = np.quantile(cosines, 0.1, axis=0)
    return pd.DataFrame({"congruence": congruence, "stable": congruence >= STABLE_COSINE}, names)
