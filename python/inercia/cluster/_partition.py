"""What every set of clusters offers, however it was found: a description and its stability."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from inercia._errors import check_integer
from inercia.kernels._arguments import Floats, Integers
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._labelled import Labels
from inercia.tables._variables import Category
from inercia.views._tabular import Tabular, figures
from inercia.views._text import format_table

from ._describer import Describer
from ._description import GroupDescription
from ._spaces import Space

_DISSOLVED, _RECOVERED = 0.5, 0.75


@dataclass(frozen=True, repr=False, eq=False)
class Stability(Tabular):
    """How well each cluster comes back when the data are resampled and clustered again.

    Attributes
    ----------
    jaccard : array
        Replicates by clusters: intersection over union with the most similar cluster of the replicate, on the
        rows that it drew. A cluster with none of them scores 0.
    unit : str
        What was resampled.
    seed : int
        Pass it as ``random_state`` to repeat the run.
    """

    jaccard: Floats
    unit: str
    seed: int

    @property
    def n_resamples(self) -> int:
        """The number of replicates."""
        return len(self.jaccard)

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """The mean similarity and its Monte Carlo error, and how often it is at most 0.5 and above 0.75."""
        columns = {
            "jaccard": self.jaccard.mean(axis=0),
            "standard_error": self.jaccard.std(axis=0, ddof=1) / np.sqrt(len(self.jaccard)),
            "dissolved": (self.jaccard <= _DISSOLVED).mean(axis=0),
            "recovered": (self.jaccard > _RECOVERED).mean(axis=0),
        }
        return pd.DataFrame(columns, cluster_index(self.jaccard.shape[1]))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the stability of each cluster, and how it was measured."""
        return {"Stability": self.clusters, "Resampling": figures(self, "n_resamples", "unit", "seed")}

    def __repr__(self) -> str:
        return (
            f"Stability of the clusters in {len(self.jaccard):,} replicates (unit: {self.unit}; "
            f"seed {self.seed})\n{format_table(self.clusters, shares=['dissolved', 'recovered'])}"
        )


class Partition(Tabular):
    """Rows in clusters.

    Attributes
    ----------
    labels_ : array
        The cluster of each row, from 0.
    n_clusters_ : int
        The number of clusters in ``labels_``.
    """

    labels_: Integers
    n_clusters_: int
    _fitted_space: Space

    @property
    def clusters_(self) -> "pd.Series[int]":
        """The cluster of each row, under the row's label."""
        rows = self._space.rows
        return pd.Series(self.labels_, rows, name="Cluster", copy=True)

    def describe(
        self,
        data: Any,
        *,
        categorical: Labels | None = None,
        active: Labels | None = None,
        nominal: bool = False,
        chi_square: Literal["auto", "pearson"] = "auto",
        random_state: RandomState = None,
    ) -> GroupDescription:
        """Say what sets each cluster apart, with the weights of the fit. The options are `describe_groups`'s.

        Rows are matched by label. The variables that built the clusters are known by name, and get no
        p-values; after a fit without names that goes for all, unless ``active`` lists them. Typical and
        distinctive rows are measured in the space that was clustered.
        """
        space, count = self._space, self.n_clusters_
        describer = Describer.read(
            space.read(data), space.weights, space.variables, categorical, active, nominal
        )
        return describer.by_groups(
            self._groups, partial(space.to_centres, self.labels_, count), chi_square, random_state
        )

    def stability(
        self,
        n_resamples: int = 200,
        *,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> Stability:
        """Resample, find as many clusters again in the same way, and see how well each one comes back.

        Parameters
        ----------
        n_resamples : int
        random_state : int, generator or None
        n_jobs : int or None
            Threads; None uses every core. The result does not depend on it.
        client, checkpoint
            As in `CA.bootstrap`.
        """
        space, run = self._space, Run.start(random_state, n_jobs, client, checkpoint)
        with run.plan(check_integer("n_resamples", n_resamples, minimum=2), 0, "Stability") as plan:
            return Stability(space.recoveries(self.labels_, plan), space.unit, run.seed)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the size of each cluster, the method's own tables, and the cluster of each row."""
        weights, count = self._space.weights, self.n_clusters_
        masses = np.bincount(self.labels_, weights.masses, count)
        sizes = np.bincount(self.labels_, weights.frequencies, count).astype(np.int64)
        clusters = pd.DataFrame({"size": sizes, "mass": masses / masses.sum()}, cluster_index(count))
        return {"Clusters": clusters, **self._own_tables(), "Members": self.clusters_.to_frame()}

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        raise NotImplementedError

    @property
    def _groups(self) -> Category:
        absent = self._space.weights.frequencies == 0
        return Category("Cluster", self.labels_, pd.RangeIndex(self.n_clusters_), absent)

    @property
    def _space(self) -> Space:
        if not hasattr(self, "_fitted_space"):
            from sklearn.exceptions import NotFittedError

            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")
        return self._fitted_space


def cluster_index(count: int) -> pd.Index:
    """Name the lines of a frame that has one for each cluster."""
    return pd.RangeIndex(count, name="Cluster")


def by_first_appearance(labels: Any) -> tuple[Integers, Integers]:
    """Renumber clusters by their first row. Also return the old number of each new one."""
    codes, old = pd.factorize(np.asarray(labels))
    return codes.astype(np.int64), np.asarray(old, np.int64)


def check_clusters(n_clusters: object, space: Space) -> int:
    """Refuse more clusters than there are rows with mass."""
    count, rows = check_integer("n_clusters", n_clusters), np.count_nonzero(space.weights.frequencies)
    if count > rows:
        raise ValueError(f"n_clusters is {count:,}, but only {rows:,} rows have weight. Ask for fewer.")
    return count
