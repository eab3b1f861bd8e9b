"""What a PCA needs of rows that come in chunks: a QR triangle, which loses no accuracy as it grows."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from inercia.tables._labelled import positions
from inercia.tables._mixed import NOT_NUMBERS
from inercia.tables._numeric import NumericTable
from inercia.tables._weights import RowWeights

from ._spread import Spread


@dataclass(frozen=True, eq=False)
class ChunkSpread:
    """The spread, as a root, of rows with this ``mass``; None if it is 0.

    ``lightest`` and ``heaviest`` are the extreme sampling weights of the rows that count.
    """

    columns: pd.Index
    variables: pd.Index
    spread: Spread | None = None
    mass: float = 0
    individuals: float = 0
    lightest: float = np.inf
    heaviest: float = 0

    @classmethod
    def of(cls, frame: pd.DataFrame, sample_weight: Any, frequency: Any) -> Self:
        """Summarise one chunk. The weights are None, or the labels of columns."""
        given = {"sample_weight": sample_weight, "frequency": frequency}
        places = {name: positions(label, frame.columns, name) for name, label in given.items()}
        each, counts = (frame.iloc[:, place[0]] if place.size else None for place in places.values())
        variables = frame.columns.delete(np.concatenate(list(places.values())))
        ones = np.ones(len(frame))
        sizes, copies = (
            ones if part is None else part.to_numpy(float, na_value=np.nan) for part in (each, counts)
        )
        if ((sizes >= 0) & (copies >= 0) & (sizes * copies == 0)).all():
            return cls(frame.columns, variables)
        weights = RowWeights.read(each, counts, frame.index)
        masses = None if each is None and counts is None else weights.masses
        spread = Spread.of(NumericTable.read(frame[variables], NOT_NUMBERS), masses, as_root=True)
        counted = sizes[weights.frequencies > 0]
        return cls(
            frame.columns,
            variables,
            spread,
            float(sizes @ copies),
            weights.frequencies.sum(),
            counted.min(),
            counted.max(),
        )

    def join(self, later: Self) -> Self:
        """Add the rows of another summary."""
        if self.spread is None or later.spread is None:
            return later if self.spread is None else self
        mass = self.mass + later.mass
        share, apart = later.mass / mass, later.spread.means - self.spread.means
        rest = self.mass / mass
        parts = (
            self.spread.matrix * np.sqrt(rest),
            later.spread.matrix * np.sqrt(share),
            apart * np.sqrt(share * rest),
        )
        root = np.vstack(parts)
        root = np.asarray(np.linalg.qr(root, mode="r")) if len(root) > root.shape[1] else root
        return type(self)(
            self.columns,
            self.variables,
            Spread(self.spread.means + share * apart, root, True),
            mass,
            self.individuals + later.individuals,
            min(self.lightest, later.lightest),
            max(self.heaviest, later.heaviest),
        )
