"""What every factor method has once fitted: eigenvalues, four clouds, a summary and a map."""

import copy
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from inercia._errors import check_integer
from inercia.kernels._arguments import Floats
from inercia.tables._estimator import Transformer
from inercia.tables._labelled import Labels
from inercia.views._summary import cloud_table, eigenvalue_table, factor_summary
from inercia.views._tabular import Tabular
from inercia.views._text import Text, axis_names, format_table

from ._cloud import Cloud
from ._plots import FactorPlots

if TYPE_CHECKING:
    from inercia.cluster._description import AxesDescription
    from inercia.cluster._factor_tree import FactorTree
    from inercia.cluster._spaces import PointSpace

EVERY_AXIS = 2**31
_MOST_INDIVIDUALS = 30


def axes_wanted(n_components: int | None) -> int:
    """Check the option, in which None stands for every axis."""
    return EVERY_AXIS if n_components is None else check_integer("n_components", n_components)


def coordinates_like(X: Any, cloud: Cloud) -> Any:
    """Return the cloud's coordinates as a frame if ``X`` is one, else as an array."""
    return cloud.coordinates.copy(deep=False) if hasattr(X, "columns") else cloud.to_numpy()


class FactorMethod(FactorPlots, Tabular, Transformer):
    """The results that a subclass sets in ``fit``, and the views of them.

    Attributes
    ----------
    eigenvalues_ : array
        The inertia of each axis: at most ``n_components``, and never past the rank.
    total_inertia_ : float
        The sum of all the eigenvalues, kept or not.
    rows_, columns_ : Cloud
        The active points.
    supplementary_rows_, supplementary_columns_ : Cloud
        The points that are placed on the axes without shaping them. There may be none.
    """

    eigenvalues_: Floats
    total_inertia_: float
    rows_: Cloud
    columns_: Cloud
    supplementary_rows_: Cloud
    supplementary_columns_: Cloud
    notes_: list[str]
    _rows_are_individuals = False  # If so, many of them are neither listed nor labelled.

    def project_rows(self, X: Any) -> Cloud:
        """Place new rows on the axes."""
        raise NotImplementedError

    def transform(self, X: Any) -> Any:
        """Return the principal coordinates of the rows of ``X``: a frame for a frame, else an array."""
        return coordinates_like(X, self.project_rows(X))

    @property
    def explained_inertia_(self) -> Floats:
        """The fraction of the total inertia on each axis."""
        self._require_fit()
        return self.eigenvalues_ / self.total_inertia_

    def summary(self) -> Text:
        """Describe the axes, the points on the first two, and anything suspicious."""
        self._require_fit()
        clouds = {name: cloud for name, cloud in self._clouds().items() if not self._is_crowd(name, cloud)}
        return factor_summary(
            self._heading(), self.eigenvalues_, self.total_inertia_, clouds, self._details(), self.notes_
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the axes, each cloud on all the kept axes, and the method's own results, by title."""
        self._require_fit()
        clouds = {name: cloud for name, cloud in self._clouds().items() if len(cloud)}
        crowds = [name for name, cloud in clouds.items() if self._is_crowd(name, cloud)]
        tables = {name: cloud_table(cloud, self.total_inertia_) for name, cloud in clouds.items()}
        return {
            "Eigenvalues": eigenvalue_table(self.eigenvalues_, self.total_inertia_),
            **{name: table for name, table in tables.items() if name not in crowds},
            **{name: table for name, table in self._own_tables().items() if table.size},
            **{name: tables[name] for name in crowds},
        }

    def cluster(
        self,
        n_clusters: int | None = None,
        *,
        consolidate: bool = False,
        max_clusters: int = 10,
        n_jobs: int | None = None,
    ) -> "FactorTree":
        """Build Ward's tree of the rows on the kept axes, with their masses.

        Parameters
        ----------
        n_clusters : int, optional
            By default the number that the data support, up to ``max_clusters``: 1, with a warning, if none.
        consolidate : bool
            Improve the cut by k-means. ``n_moved_`` says how many rows that moved.
        max_clusters : int
        n_jobs : int or None
            Threads; None uses every core. The result does not depend on it.
        """
        from inercia.cluster._factor_tree import FactorTree

        self._require_axes("cluster on")
        # The copy keeps these axes if the model is fitted again.
        place = copy.copy(self).transform
        return FactorTree(self._row_space(consolidate), place, n_clusters, max_clusters, n_jobs)

    def describe(
        self,
        data: Any,
        *,
        categorical: Labels | None = None,
        active: Labels | None = None,
        nominal: bool = False,
    ) -> "AxesDescription":
        """Say which variables and categories go with each axis. The options are `describe_groups`'s.

        ``data`` has a row for each active row. The variables that built the axes get no p-values by default.
        """
        from inercia.cluster._describe import describe_axes

        self._require_axes("describe")
        return describe_axes(self._row_space(False), data, categorical, active, nominal)

    def _row_space(self, consolidate: bool) -> "PointSpace":
        from inercia.cluster._spaces import AxesSpace

        rows, masses = self.rows_.coordinates, np.asarray(self.rows_.masses, np.float64)
        frequencies, noise = self._row_frequencies(), self._noise_inertia()
        return AxesSpace.of(rows, masses, frequencies, self.columns_.labels, noise, consolidate)

    def _noise_inertia(self) -> float:
        """Return the upper 5% point of the first eigenvalue of independent answers, or 0 for other data.

        Their lattice has gaps of its own, and clusters are suggested only along lines with more inertia.
        """
        return 0

    def _row_frequencies(self) -> Floats | None:
        """Return how many individuals each active row stands for, where the fit was given ``frequency``."""
        return None

    def _heading(self) -> list[str]:
        """Say what was analysed, at the top of the summary."""
        raise NotImplementedError

    def _details(self) -> list[str]:
        """Return the method's own sections of the summary: by default its own tables, on two axes."""
        later = axis_names(len(self.eigenvalues_))[2:]
        return [
            f"{title}\n{format_table(table.drop(columns=later, errors='ignore').head(_MOST_INDIVIDUALS))}"
            + (f"\n... and {len(table) - _MOST_INDIVIDUALS:,} more" if len(table) > _MOST_INDIVIDUALS else "")
            for title, table in self._own_tables().items()
            if table.size
        ]

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        """Return the results that are particular to the method, by title. Empty ones are left out."""
        return {}

    def _output_names(self, inputs: list[Hashable]) -> pd.Index:
        return axis_names(len(self.eigenvalues_))

    def _is_crowd(self, name: str, cloud: Cloud) -> bool:
        return self._rows_are_individuals and name.lower().endswith("rows") and len(cloud) > _MOST_INDIVIDUALS

    def _clouds(self) -> dict[str, Cloud]:
        return {
            "Rows": self.rows_,
            "Columns": self.columns_,
            "Supplementary rows": self.supplementary_rows_,
            "Supplementary columns": self.supplementary_columns_,
        }

    def _require_axes(self, verb: str) -> None:
        self._require_fit()
        if not self.eigenvalues_.size:
            raise ValueError(f"The inertia is 0, so there are no axes to {verb}.")
