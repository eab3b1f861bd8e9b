"""Confidence regions for both clouds of a map, and those that have a closed form."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from inercia.kernels._arguments import Floats
from inercia.tables._labelled import Side
from inercia.views._tabular import Tabular

from ._regions import Regions
from ._resampler import Resampler


@dataclass(frozen=True, repr=False, eq=False)
class MapRegions(Tabular, ABC):
    """Confidence regions for the rows and the columns.

    Attributes
    ----------
    confidence : float
    """

    _resampler: Resampler
    confidence: float

    @cached_property
    def rows(self) -> Regions:
        """The regions of the rows."""
        return self._regions("rows")

    @cached_property
    def columns(self) -> Regions:
        """The regions of the columns."""
        return self._regions("columns")

    @property
    def unit(self) -> str:
        """What was taken to be independent, such as ``"counts"`` or ``"rows"``."""
        return self._resampler.unit

    @property
    def sides(self) -> tuple[Side, ...]:
        """The sides that have regions."""
        return self._resampler.sides

    @cached_property
    def axes(self) -> pd.DataFrame:
        """Whether each axis is significant, apart from its neighbours, rotated with them, and supported."""
        return self._resampler.support.frame(len(self._resampler.eigenvalues), self._rotates)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the flags of the axes, and the ellipses of the first plane."""
        sides = self.sides if len(self._resampler.eigenvalues) > 1 else ()
        return {"Axes": self.axes} | {
            f"Ellipses of the {side}": getattr(self, side).ellipses for side in sides
        }

    def caveats(self, axes: tuple[int, ...]) -> list[str]:
        """Say why regions on these axes, counted from 0, cannot be taken at face value."""
        return self._resampler.support.notes(axes, self._rotates)

    @property
    @abstractmethod
    def description(self) -> str:
        """What a region means, for a legend."""

    def _is_trusted_on(self, plane: list[int]) -> bool:
        return bool(self.axes.iloc[plane][["supported", "rotated"]].any(axis="columns").all())

    @property
    def _rotates(self) -> bool:
        return self._resampler.method != "partial"

    @abstractmethod
    def _regions(self, side: Side) -> Regions: ...

    def __repr__(self) -> str:
        return self.description


@dataclass(frozen=True, repr=False, eq=False)
class DeltaRegions(MapRegions):
    """Closed-form regions, which hold the axes fixed: where each true profile lies on the sample's map."""

    _covariances: Callable[[Side], Floats]

    @property
    def description(self) -> str:
        """What a region means, for a legend."""
        return f"{self.confidence * 100:g}% confidence regions (delta method, axes held fixed)"

    def _regions(self, side: Side) -> Regions:
        fitted = self._resampler
        return Regions(
            fitted.labels(side),
            fitted.points(side),
            self._covariances(side),
            self.confidence,
            fitted.support,
            None,
        )
