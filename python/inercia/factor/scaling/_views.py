"""How well classical scaling fits: its whole spectrum, the Shepard plot, and the summary."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from inercia._errors import check_integer
from inercia.factor._base import FactorMethod
from inercia.factor.numeric._pca import PCA
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.tables._weights import RowWeights

from ._solution import QUICK_SPECTRUM, RESOLUTION, ScalingSolution

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_BARS = 30


class ScalingViews(FactorMethod):
    """Part of `MDS`."""

    additive_constant_: float
    _solution: PCA | ScalingSolution
    _weights: RowWeights
    _metric: str
    _constant: str | None
    _columns_are_variables = True

    def spectrum(self) -> Floats:
        """Return every eigenvalue that is not 0, the negative ones last. It forms the n x n matrix."""
        solution = self._fitted
        return solution.spectrum() if isinstance(solution, PCA) else solution.spectrum.copy()

    def smallest_eigenvalue(self) -> float:
        """Return the most negative eigenvalue, or 0 if the dissimilarities are Euclidean."""
        solution = self._fitted
        return 0.0 if isinstance(solution, PCA) else solution.least

    def goodness_of_fit(self) -> "pd.Series[float]":
        """Return the kept axes' share of the ``absolute`` and the ``positive`` eigenvalues, and the ``loss``.

        That is the sum, over ordered pairs, of the squared dissimilarity less the squared map distance.
        """
        self._require_axes("assess")
        spectrum, kept = self.spectrum(), self.eigenvalues_.sum()
        loss = 2 * self._weights.masses.sum() ** 2 * spectrum[len(self.eigenvalues_) :].sum()
        values = kept / np.abs(spectrum).sum(), kept / spectrum[spectrum > 0].sum(), loss
        return pd.Series(values, ["absolute", "positive", "loss"], name="goodness of fit")

    def shepard(self, max_pairs: int = 20_000) -> pd.DataFrame:
        """Return each pair's ``dissimilarity``, with any constant, and its ``distance`` on the kept axes.

        If there are more than ``max_pairs``, it takes a fixed random sample of them.
        """
        solution = self._fitted
        first, second = _pairs(np.flatnonzero(self._weights.masses), check_integer("max_pairs", max_pairs))
        if isinstance(solution, PCA):
            table = solution._table("compare pairs")
            given = np.linalg.norm(table.take(first).to_numpy() - table.take(second).to_numpy(), axis=1)
        else:
            given = solution.between(first, second)
        places, labels = self.rows_.coordinates.to_numpy(), self.rows_.labels.to_flat_index()
        shown = np.linalg.norm(places[first] - places[second], axis=1)
        return pd.DataFrame(
            {"first": labels[first], "second": labels[second], "dissimilarity": given, "distance": shown}
        )

    def plot_shepard(self, max_pairs: int = 20_000, *, ax: "Axes | None" = None) -> "Axes":
        """Draw distances against dissimilarities, for at most ``max_pairs`` pairs.

        Only negative eigenvalues lift pairs over the line.
        """
        from inercia.views._shepard import draw_shepard

        self._require_axes("draw")
        pairs, size = self.shepard(max_pairs), int(np.count_nonzero(self._weights.masses))
        count = len(self.eigenvalues_)
        titles = (
            "Dissimilarity" + ", with the constant" * bool(self.additive_constant_),
            f"Distance on {count} {'axes' if count > 1 else 'axis'}",
        )
        return draw_shepard(
            pairs["dissimilarity"].to_numpy(),
            pairs["distance"].to_numpy(),
            size * (size - 1) // 2,
            titles,
            ax,
        )

    @property
    def _fitted(self) -> PCA | ScalingSolution:
        self._require_fit()
        return self._solution

    @property
    def _notable_least(self) -> float:
        return 0.0 if isinstance(self._solution, PCA) else self._solution.notable_least

    def _scree_eigenvalues(self, n_axes: int | None) -> Floats:
        whole = n_axes is None and len(self.rows_) <= _MOST_BARS  # The negative ones come last.
        return self.spectrum() if whole else super()._scree_eigenvalues(n_axes)

    def _noun(self, side: str) -> str:
        return "Objects"

    def _heading(self) -> list[str]:
        source = "given dissimilarities" if self._metric == "precomputed" else f"{self._metric} distances"
        added = (
            f", with the {self._constant} constant {self.additive_constant_:.4g}" if self._constant else ""
        )
        lines = [f"Classical scaling of {self._weights.frequencies.sum():,.0f} objects, from {source}{added}"]
        if least := self._notable_least:
            return [
                *lines,
                f"Total inertia {self.total_inertia_:.4g}, net of negative eigenvalues down to {least:.4g}, "
                "so shares and cos2 can add up to over 100%",
            ]
        exact = isinstance(self._solution, PCA) or len(self.rows_) <= QUICK_SPECTRUM
        limit = "" if exact else f" past {RESOLUTION:.2%} of the first"
        return [*lines, f"Total inertia {self.total_inertia_:.4g}, with no negative eigenvalue{limit}"]

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        if not self._notable_least:
            return {}
        figures = {"smallest eigenvalue": self._notable_least}
        if len(self.rows_) <= QUICK_SPECTRUM:
            spectrum, fit = self.spectrum(), self.goodness_of_fit()
            figures |= {
                "number below 0": int(np.count_nonzero(spectrum < 0)),
                "their sum": spectrum[spectrum < 0].sum(),
                "kept axes, over all absolute values": fit["absolute"],
                "kept axes, over all positive ones": fit["positive"],
            }
        return {"Negative eigenvalues and goodness of fit": pd.Series(figures).to_frame("value")}


def _pairs(objects: Integers, most: int) -> tuple[Integers, Integers]:
    """List all pairs of ``objects``, or a fixed sample of the ``most``."""
    before = np.arange(len(objects))
    starts, total = before * (2 * len(objects) - before - 1) // 2, len(objects) * (len(objects) - 1) // 2
    require_memory(64 * min(most, total), f"{min(most, total):,} pairs", "Lower max_pairs.")
    ranks = (
        np.arange(total)
        if total <= most
        else np.sort(np.random.default_rng(0).choice(total, most, replace=False))
    )
    first = starts.searchsorted(ranks, "right") - 1
    return objects[first], objects[ranks - starts[first] + first + 1]
