"""The two kinds of row weight: frequencies, which count individuals, and sampling weights, which do not."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from inercia._errors import quote
from inercia.kernels._arguments import Floats
from inercia.kernels._random import MAX_TOTAL
from inercia.tables._inputs import Weights, first_where, read_weights


@dataclass(frozen=True, eq=False)
class RowWeights:
    """Each row stands for ``frequencies`` individuals, or none, and each of those has the mass ``each``."""

    frequencies: Floats
    each: Floats

    @classmethod
    def read(cls, sample_weight: Weights | None, frequency: Weights | None, rows: Any) -> Self:
        """Check a user's weights. Sampling weights get a mean of 1, so that their scale changes nothing."""
        counts = np.ones(len(rows)) if frequency is None else _read_frequencies(frequency, rows)
        if sample_weight is None:
            return cls(counts, counts if frequency is None else np.ones(len(rows)))
        weights = read_weights("sample_weight", sample_weight, rows, "row")
        masses = counts * (weights / weights.max())
        if not masses.any():
            raise ValueError(
                "No row has both a positive sample_weight and a positive frequency. Give one both."
            )
        return cls.of_masses(masses * (counts[masses > 0].sum() / masses.sum()), counts)

    @classmethod
    def of_masses(cls, masses: Floats, frequencies: Floats | None = None) -> Self:
        """Share each row's mass among its individuals, by default one."""
        counts = np.where(masses > 0, 1.0 if frequencies is None else frequencies, 0)
        return cls(counts, np.divide(masses, counts, out=np.ones(len(masses)), where=counts > 0))

    @cached_property
    def masses(self) -> Floats:
        """The mass of each row."""
        return self.each if self.each is self.frequencies else self.frequencies * self.each

    @cached_property
    def uneven(self) -> bool:
        """Whether individuals differ in mass by more than rounding."""
        if self.each is self.frequencies:
            return False
        used = self.each if self.frequencies.all() else self.each[self.frequencies > 0]
        return are_uneven(used.min(), used.max())

    def without(self, absent: np.typing.NDArray[np.bool_]) -> Self:
        """Leave out some rows."""
        return type(self)(np.where(absent, 0, self.frequencies), self.each) if absent.any() else self


def are_uneven(lightest: float, heaviest: float) -> bool:
    """Tell whether sampling weights with these extremes differ by more than rounding."""
    return bool(lightest < (1 - 1e-12) * heaviest)


def _read_frequencies(frequency: Weights, rows: Any) -> Floats:
    counts = read_weights("frequency", frequency, rows, "row").copy()
    if (bad := first_where(counts != np.rint(counts))) is not None:
        raise ValueError(
            f"frequency is {counts[bad]:g} for row {quote(rows[bad[0]])}, but it counts identical rows. "
            "Use whole numbers, or pass these as sample_weight."
        )
    if counts.sum() > MAX_TOTAL:
        raise ValueError(f"frequency adds up to {counts.sum():.3g}, past the limit of 1e15. Check its unit.")
    return counts
