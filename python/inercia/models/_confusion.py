"""Observed groups against predicted ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Floats, Integers
from inercia.views._tabular import Tabular
from inercia.views._text import format_table


@dataclass(frozen=True, repr=False, eq=False)
class Confusion(Tabular):
    """How often each group is predicted as each.

    Attributes
    ----------
    counts : pandas.DataFrame
        Observed groups in rows, and the same groups, predicted, in columns.
    title : str
        How the predictions were made.
    """

    counts: pd.DataFrame
    title: str = "Confusion matrix"

    @classmethod
    def of(
        cls,
        observed: Integers,
        predicted: Integers,
        labels: pd.Index,
        weights: Floats | None = None,
        title: str = "Confusion matrix",
    ) -> Self:
        """Count pairs of positions in ``labels``.

        Examples
        --------
        >>> Confusion.of(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1]), pd.Index(["no", "yes"])).accuracy
        0.75
        """
        size = len(labels)
        cells = np.bincount(observed * size + predicted, weights, size * size).reshape(size, size)
        if np.array_equal(cells, np.rint(cells)):
            cells = cells.astype(np.int64)
        groups = labels.to_flat_index()
        return cls(pd.DataFrame(cells, groups.rename("observed"), groups.rename("predicted")), title)

    @property
    def accuracy(self) -> float:
        """The fraction predicted correctly."""
        return float(self._shares.trace())

    @property
    def baseline(self) -> float:
        """The accuracy of always predicting the largest group."""
        return float(self._shares.sum(axis=1).max())

    @property
    def kappa(self) -> float:
        """Cohen's kappa: 0 for the accuracy of chance with these margins, and 1 for no error."""
        chance = float(self._shares.sum(axis=1) @ self._shares.sum(axis=0))
        return (self.accuracy - chance) / (1 - chance) if chance < 1 else 0.0

    @property
    def groups(self) -> pd.DataFrame:
        """For each group: how many were ``observed`` and ``predicted``, and the fraction right of each.

        Those are ``recall`` and ``precision``, which are 0 where there was nobody. With two groups, the two
        recalls are the specificity and the sensitivity.
        """
        cells = self.counts.to_numpy()
        observed, predicted = cells.sum(axis=1), cells.sum(axis=0)
        recall, precision = cells.diagonal() / np.where([observed, predicted], [observed, predicted], 1)
        columns = {"observed": observed, "predicted": predicted, "recall": recall, "precision": precision}
        return pd.DataFrame(columns, self.counts.index.rename(None))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the counts, the rates of each group, and those of all."""
        rates = {"accuracy": self.accuracy, "baseline": self.baseline, "kappa": self.kappa}
        return {
            self.title: self.counts,
            "Rates by group": self.groups,
            "Overall rates": pd.Series(rates).to_frame("value"),
        }

    @property
    def _shares(self) -> Floats:
        cells = self.counts.to_numpy(np.float64)
        shares: Floats = cells / cells.sum()
        return shares

    def __repr__(self) -> str:
        right = self.groups["recall"].map("{:.1%}".format).to_numpy()
        table = self.counts.copy()
        table.insert(len(table), "right", right, allow_duplicates=True)
        return (
            f"{self.title} (observed in rows, predicted in columns)\n{format_table(table)}\n"
            f"{self.accuracy:.1%} right, against {self.baseline:.1%} for the largest group; "
            f"kappa {self.kappa:z.3f}"
        )
