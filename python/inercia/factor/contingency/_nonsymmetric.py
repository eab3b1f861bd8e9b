"""Non-symmetric correspondence analysis: how one side of a table predicts the other."""

from typing import Literal, Self

import numpy as np

from inercia import kernels
from inercia._errors import check_choice
from inercia.kernels._arguments import Floats
from inercia.tables._counts import CountTable, SplitTable, other
from inercia.tables._labelled import SIDES, Labels, Side

from ._ca import CA
from ._geometry import Geometry, with_inertias


class NonSymmetricGeometry(Geometry):
    """Each category of the response weighs 1."""

    def __init__(self, table: CountTable, response: Side) -> None:
        super().__init__(table)
        self.response = response
        self.kernel = kernels.Geometry(unweighted=response)

    def on(self, table: CountTable) -> Self:
        return type(self)(table, self.response)

    def is_weighted(self, side: Side) -> bool:
        return side != self.response

    def weights(self, side: Side) -> Floats:
        return self.masses(side) if self.is_weighted(side) else np.ones_like(self.masses(side))

    def residuals(self) -> kernels.Residuals:
        roots = np.sqrt(self.masses(self.response))
        values = super().residuals().values
        values *= roots[:, None] if self.response == "rows" else roots
        return with_inertias(values)


class NonSymmetricCA(CA):
    """A map of how the categories of a predictor change the chances of each response.

    Profiles of the predictor are compared by plain Euclidean distance, so a rare response counts for little.
    The results are those of `CA`. A response's ``masses`` are its weight, 1, and tests and regions take the
    counts as their unit, or the people of a `crosstab`.

    Parameters
    ----------
    n_components, supplementary_rows, supplementary_columns, totals
        As in `CA`.
    predictor : {"rows", "columns"}
        The side whose categories predict.

    Attributes
    ----------
    total_inertia_ : float
        The numerator of `tau_`.

    Examples
    --------
    >>> round(NonSymmetricCA().fit([[30, 10], [10, 30]]).tau_, 12)
    0.25
    """

    def __init__(
        self,
        n_components: int | None = 5,
        supplementary_rows: Labels | None = None,
        supplementary_columns: Labels | None = None,
        totals: Literal["auto", "keep"] = "auto",
        *,
        predictor: Side = "rows",
    ) -> None:
        super().__init__(n_components, supplementary_rows, supplementary_columns, totals)
        self.predictor = predictor

    @property
    def tau_(self) -> float:
        """Goodman and Kruskal's tau: the share of wrong guesses of the response that the predictor spares."""
        shares = self._fitted.table.masses[other(self._predictor)]
        return min(self.total_inertia_ / float(shares @ (1 - shares)), 1.0)

    @property
    def _predictor(self) -> Side:
        """As it was fitted."""
        return "rows" if self._fitted.geometry.is_weighted("rows") else "columns"

    def _geometry(self, split: SplitTable) -> Geometry:
        check_choice("predictor", self.predictor, SIDES)
        return NonSymmetricGeometry(split.active, other(self.predictor))

    def _heading(self) -> list[str]:
        return [
            f"Non-symmetric correspondence analysis of {self._extent()}; the {self._predictor} predict",
            f"Total inertia {self.total_inertia_:.4g} (Goodman and Kruskal's tau {self.tau_:.4g})",
        ]
