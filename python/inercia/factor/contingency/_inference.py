"""The tests and regions of correspondence analysis, as users call them."""

from functools import partial
from typing import Literal

import pandas as pd

from inercia._errors import check_choice, check_fraction, check_integer
from inercia.resample._axes_test import AxesTest
from inercia.resample._bootstrap import Bootstrap
from inercia.resample._map_regions import DeltaRegions
from inercia.resample._resampler import Method
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._labelled import Labels, Side, positions

from ._closeness import ClosenessTest, all_distances, closeness_test
from ._method import TableMethod
from ._resampling import TableResampler, delta_covariances
from ._tests import Margins, Unit


class CaInference(TableMethod):
    """The part of `CA` that says what to believe."""

    def distances(self, of: Side = "rows") -> pd.DataFrame:
        """Return the chi-square distance between each two profiles."""
        labels = self._cloud(of).labels
        return pd.DataFrame(all_distances(self._fitted.scaled_profiles(of), of), labels, labels, copy=False)

    def test(
        self,
        n_resamples: int = 9999,
        *,
        n_axes: int | None = None,
        alpha: float = 0.05,
        unit: Unit | None = None,
        margins: Margins = "fixed",
        early_stopping: bool = False,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> AxesTest:
        """Test the total inertia, and each axis given those before it.

        Parameters
        ----------
        n_resamples : int
            For each axis.
        n_axes : int, optional
            How many axes to test. By default: the kept ones, up to the first that is not significant.
        alpha : float
        unit : {"counts", "rows"}
            What is independent. Use ``"rows"`` for words in documents, plants in plots and the like.
            The default is ``"counts"``, but a sparse table has none.
        margins : {"fixed", "free"}
            Whether the null tables of the total and of axis 1 keep both margins, or only the grand total.
        early_stopping : bool
            End each simulation at the 20th replicate that reaches the observed value.
        keep_replicates : bool
            False keeps the counts behind the p-values and no null distribution, in constant memory.
        random_state : int, generator or None
        n_jobs : int or None
            Threads; None uses every core. The result does not depend on it.
        client : dask.distributed.Client, optional
            Run the replicates on its workers. The result does not depend on it.
        checkpoint : path, optional
            Save progress in this file. The same call resumes from it, and more replicates extend it.
        """
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        return self._test(n_resamples, n_axes, alpha, unit, margins, early_stopping, run)

    def closeness_test(
        self,
        group: Labels,
        *,
        of: Side = "rows",
        n_resamples: int | None = None,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> ClosenessTest:
        """Test whether the profiles in ``group``, chosen before seeing the map, lie unusually close together.

        The group is compared with every other of its size, or with ``n_resamples`` random ones.
        """
        members = positions(group, self._cloud(of).labels, "group")
        count = None if n_resamples is None else check_integer("n_resamples", n_resamples)
        run = Run.start(random_state, n_jobs, client, checkpoint)
        return closeness_test(self._fitted, of, members, count, run)

    def bootstrap(
        self,
        n_resamples: int = 9999,
        *,
        method: Method = "total",
        confidence: float = 0.95,
        regions: bool = True,
        unit: Unit | None = None,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> Bootstrap:
        """Resample the table, for intervals on the eigenvalues and a confidence region around each point.

        Parameters
        ----------
        n_resamples : int
        method : {"total", "ringrose", "partial"}
            ``"total"`` redoes the analysis and matches its axes to the fitted ones; only its regions cover
            the population's own points at their stated rate. ``"partial"`` projects on the fitted axes.
            ``"ringrose"`` measures the change in each profile on the replicate's axes.
        confidence : float
        regions : bool
            False computes the eigenvalues alone, which is faster.
        unit : {"counts", "rows"}
            Resample the items counted, or whole rows. The default is as in `test`.
        keep_replicates : bool
            False keeps summaries in place of every replicate's eigenvalues, in constant memory.
        random_state : int, generator or None
        n_jobs : int or None
            Threads; None uses every core. The result does not depend on it.
        client : dask.distributed.Client, optional
            Run the replicates on its workers. The result does not depend on it.
        checkpoint : path, optional
            Save progress in this file. The same call resumes from it, and more replicates extend it.
        """
        self._require_axes("resample")
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        return self._bootstrap(n_resamples, method, confidence, regions, unit, run)

    def delta_regions(
        self, confidence: float = 0.95, *, unit: Literal["counts"] | None = None
    ) -> DeltaRegions:
        """Return closed-form ellipses that hold the axes fixed, as the partial bootstrap does.

        They take the counts to be independent, which ``unit="counts"`` must confirm for a sparse table.
        """
        self._require_axes("draw regions on")
        if self._people is not None:
            raise ValueError(
                'The counts of this crosstab are not independent. Use bootstrap(method="partial").'
            )
        if unit is not None:
            check_choice("unit", unit, ("counts",))
        # The seed serves only the short test that flags unsupported axes.
        resampler = TableResampler.start(self._fitted, 1, "partial", unit, Run(0, None))
        return DeltaRegions(
            resampler, check_fraction("confidence", confidence), partial(delta_covariances, self._fitted)
        )
