"""Horn's parallel analysis: each eigenvalue beside the one of its rank in data with no links."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np
import pandas as pd

from inercia._errors import warn
from inercia.kernels._arguments import Floats
from inercia.resample._pvalues import critical_rank
from inercia.views._tabular import Tabular
from inercia.views._text import axis_names, format_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SHOWN = 15


@dataclass(frozen=True, repr=False, eq=False)
class ParallelAnalysis(Tabular):
    """A rule for how many axes to keep. After a strong axis it keeps too few, where ``test`` does not.

    Attributes
    ----------
    n_components : int
        The axes before the first that does not exceed its threshold.
    axes : pandas.DataFrame
        For each axis: ``eigenvalue``, ``null_mean``, ``threshold`` and whether it is ``retained``.
    quantile : float
        Of the null eigenvalues, which makes the threshold.
    n_resamples, seed : int
    """

    n_components: int
    axes: pd.DataFrame
    quantile: float
    n_resamples: int
    seed: int

    @classmethod
    def of(cls, eigenvalues: Floats, null: Floats, quantile: float, seed: int) -> Self:
        """Compare eigenvalues with those of the replicates in the rows of ``null``."""
        if not (rank := critical_rank(1 - quantile, len(null))):
            warn(f"{len(null)} replicates are too few to show the {quantile:g} quantile. Raise n_resamples.")
        # At this order statistic, a first axis of noise is retained no more often than 1 - quantile.
        thresholds = np.sort(null, axis=0)[-max(rank, 1)]
        retained = np.logical_and.accumulate(eigenvalues > thresholds * (1 + 1e-9))
        columns = {"null_mean": null.mean(axis=0), "threshold": thresholds, "retained": retained}
        axes = pd.DataFrame({"eigenvalue": eigenvalues, **columns}, axis_names(len(eigenvalues)))
        return cls(int(retained.sum()), axes, quantile, len(null), seed)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the comparison of the axes."""
        return {"Parallel analysis": self.axes}

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the leading eigenvalues beside their thresholds."""
        from inercia.views._components import draw_parallel_analysis

        return draw_parallel_analysis(self._leading, self.quantile, ax)

    @property
    def _leading(self) -> pd.DataFrame:
        return self.axes.head(max(_MOST_SHOWN, self.n_components + 2))

    def __repr__(self) -> str:
        return (
            f"Parallel analysis retains {self.n_components} of {len(self.axes)} axes (quantile "
            f"{self.quantile:g} of {self.n_resamples:,} replicates; seed {self.seed})\n"
            f"{format_table(self._leading)}"
        )
