"""Where to cut the Ward tree of a table of counts (Greenacre 1988).

No merge can lose more chi-square than n times the first eigenvalue, so the upper point of that under
independence guards all the merges at once. It assumes that every row varies as the average profile does.
A group that is heavy in rare columns varies more, so the last split must also pass in the table of its own
rows.
"""

from dataclasses import dataclass

import numpy as np

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers
from inercia.resample._pvalues import critical_rank
from inercia.resample._run import Run
from inercia.resample._wishart import wishart_point
from inercia.tables._counts import CountTable

from ._contrasts import ratio
from ._crown import Crown
from ._spaces import sums_by_cluster

_LEAST_ALPHA = 1e-9  # As far as the Wishart point goes.
_TIES = 1e-9  # A loss within this fraction of the threshold does not exceed it.


@dataclass(frozen=True)
class SignificanceCut:
    """The clusters whose differences are beyond chance, taking the counts to be independent.

    Attributes
    ----------
    n_clusters : int
        How many there are: 1 if no split is significant.
    threshold : float
        The loss of chi-square above which a merge joins groups that differ.
    n_unconfirmed : int
        The lowest merges above it that were kept, since their two sides do not differ on their own margins.
    method : {"wishart", "simulated"}
        Where the threshold comes from.
    alpha : float
    n_resamples, seed
        Of the simulation; otherwise 0 and None.
    """

    n_clusters: int
    threshold: float
    n_unconfirmed: int
    method: str
    alpha: float
    n_resamples: int
    seed: int | None

    def __str__(self) -> str:
        how = f"{self.n_resamples:,} replicates, seed {self.seed}" if self.n_resamples else "Wishart"
        found = f"{self.n_clusters:,} clusters differ" if self.n_clusters > 1 else "No two groups differ"
        kept = f" Of the merges above that, {self.n_unconfirmed:,} fail on their own margins and are kept."
        return (
            f"{found} at {100 * self.alpha:g}%: a merge must lose a chi-square above {self.threshold:.4g} "
            f"({how}; unit: counts).{kept if self.n_unconfirmed else ''}"
        )


@dataclass(frozen=True)
class CutRule:
    """How to find the cut."""

    method: str
    alpha: float
    confirm: bool
    n_resamples: int
    run: Run

    def __post_init__(self) -> None:
        if self.method == "simulated" and not critical_rank(self.alpha, self.n_resamples):
            raise ValueError(
                f"{self.n_resamples:,} replicates cannot reach alpha={self.alpha:g}. "
                f"Use n_resamples={int(np.ceil(1 / self.alpha)):,} or more."
            )

    def apply(self, table: CountTable, linkage: Floats, gains: Floats) -> SignificanceCut:
        """Cut the tree of the rows of ``table``."""
        simulated, (rows, columns) = self.method == "simulated", table.cells.values.shape
        threshold = self._simulate(table) if simulated else wishart_point(rows, columns, self.alpha)
        bar = threshold * (1 + _TIES)
        above = int(np.count_nonzero(gains * table.total > bar))
        kept = _unconfirmed(table, Crown.of(linkage, above + 1), bar, self.alpha) if self.confirm else 0
        drawn = (self.n_resamples, self.run.seed) if simulated else (0, None)
        return SignificanceCut(above - kept + 1, threshold, kept, self.method, self.alpha, *drawn)

    def _simulate(self, table: CountTable) -> float:
        with self.run.plan(self.n_resamples, 1, "Simulating the cut") as plan:
            null = kernels.simulate_fixed_margins(table.row_totals, table.column_totals, 1, plan).values
        return float(table.total * np.sort(null[:, 1])[-critical_rank(self.alpha, self.n_resamples)])


def merge_rows(cells: Floats, labels: Integers) -> Floats:
    """Add up the rows of each cluster."""
    return sums_by_cluster(cells, np.ones(len(cells)), labels, int(labels.max()) + 1)


def _unconfirmed(table: CountTable, crown: Crown, bar: float, alpha: float) -> int:
    """Count the merges from the lowest up, until one is significant in the table of its own rows.

    Branches that do not overlap share ``alpha`` by their numbers of rows.
    """
    counts = crown.sides(merge_rows(table.cells.values, crown.labels))
    sizes = (int(a + b) for a, b in crown.sides(np.bincount(crown.labels).astype(np.float64)))
    for passed, ((left, right), rows) in enumerate(zip(counts, sizes, strict=True)):
        gaps, columns = left / left.sum() - right / right.sum(), np.count_nonzero(left + right)
        loss = left.sum() * right.sum() * ratio(gaps**2, left + right).sum()
        level = max(alpha * rows / len(crown.labels), _LEAST_ALPHA)
        if loss > bar or (columns > 1 and loss > wishart_point(rows, int(columns), level)):
            return passed
    return len(crown.children)
