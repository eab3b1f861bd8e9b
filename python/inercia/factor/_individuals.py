"""What the methods share that have a row for each individual: MCA, PCA, FAMD and MFA."""

from typing import TYPE_CHECKING, Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from inercia._errors import check_choice, check_integer, quote
from inercia.kernels._arguments import Floats, Integers
from inercia.resample._axes_test import AxesTest, axes_to_test
from inercia.resample._bootstrap import Bootstrap
from inercia.resample._design import Design
from inercia.resample._resampler import Resampler
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._labelled import NO_LINES, SIDES, Labels, Side, positions

from ._base import FactorMethod
from ._cloud import Cloud
from ._individual_tests import IndividualsTester, Scheme

if TYPE_CHECKING:
    from inercia.cluster._spaces import PointSpace

RARE = 0.02
MAIN_AXES = 2  # Something rare must make each of the minor axes, so those prove nothing.
NOISE_RESAMPLES = 99  # For `FactorMethod._noise_inertia`.


class ActiveRows(NamedTuple):
    """The positions of the active rows (None for all), of those set aside, and of the design's columns."""

    rows: Integers | None
    aside: Integers
    design: Design
    design_columns: Integers

    @classmethod
    def read(cls, whole: pd.DataFrame, supplementary_rows: Labels | None, **options: Any) -> Self:
        """Set the supplementary rows aside, and read the ``options`` of `Design.read` for the others."""
        aside = positions(supplementary_rows, whole.index, "supplementary_rows")
        rows = np.delete(np.arange(len(whole)), aside) if aside.size else None
        design, used = Design.read(whole, rows, **options)
        return cls(rows, aside, design, positions(used, whole.columns, "fit"))


class IndividualsMethod(FactorMethod):
    """A method whose tests and bootstrap permute or resample its rows."""

    _design: Design
    _rows_are_individuals = True

    def test(
        self,
        n_resamples: int = 9999,
        *,
        n_axes: int | None = None,
        alpha: float = 0.05,
        scheme: Scheme = "auto",
        early_stopping: bool = False,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> AxesTest:
        """Test whether the variables, or MFA's groups, are linked, and each axis given those before it.

        ``scheme`` is for the total and axis 1. ``"auto"`` permutes a simple random sample of up to 5,000, and
        otherwise bootstraps, as later axes do. The other options are those of `CA.test`.
        """
        self._require_fit()
        count = axes_to_test(n_axes, len(self.eigenvalues_))
        tester = self._tester(count, Run.start(random_state, n_jobs, client, checkpoint, keep_replicates))
        return tester.test(count, n_resamples, alpha, n_axes is None, scheme, early_stopping)

    def bootstrap(
        self,
        n_resamples: int = 9999,
        *,
        method: Literal["total"] = "total",
        confidence: float = 0.95,
        regions: bool = True,
        individuals: Labels | bool = False,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> Bootstrap:
        """Resample the individuals, for intervals on the eigenvalues and a region around each column.

        Each replicate is imputed, centred, scaled and weighted anew. ``individuals`` lists rows that get
        regions too, or is True for all: these show how the axes vary under fixed values. Only the total
        bootstrap is offered, because the link of each variable with itself makes noise look stable under the
        others. The other options are those of `CA.bootstrap`.
        """
        self._require_axes("resample")
        self._require_individuals("be resampled")
        check_choice("method", method, ("total",))
        count = check_integer("n_resamples", n_resamples)
        if isinstance(individuals, bool):
            followed = np.arange(len(self.rows_)) if individuals else NO_LINES
        else:
            followed = positions(individuals, self.rows_.labels, "individuals")
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        return Bootstrap.run(self._resampler(count, followed, run), confidence, regions)

    def _tester(self, count: int, run: Run) -> IndividualsTester:
        """Prepare the tests of ``count`` axes."""
        raise NotImplementedError

    def _resampler(self, n_resamples: int, followed: Integers, run: Run) -> "IndividualsResampler":
        """Prepare a total bootstrap that follows the columns, and the rows at these positions."""
        raise NotImplementedError

    def _require_individuals(self, verb: str) -> object:
        """Refuse a fit that kept none."""
        raise NotImplementedError

    def _row_space(self, consolidate: bool) -> "PointSpace":
        self._require_individuals("cluster or describe them")
        return super()._row_space(consolidate)

    def _row_frequencies(self) -> Floats | None:
        return self._design.weights.frequencies


class IndividualsResampler(Resampler):
    """Resamples the individuals, of whom only those that it follows have regions."""

    @property
    def sides(self) -> tuple[Side, ...]:
        return SIDES if len(self.labels("rows")) else ("columns",)

    @property
    def option_for_rows(self) -> str:
        return "individuals=True, or a list of their labels"

    @property
    def rows_are_the_sample(self) -> bool:
        return True


def outlying_row(individuals: Cloud, axis: int) -> list[str]:
    """Name a light individual who makes most of an axis, counted from 0."""
    if len(individuals) and individuals.inertia_bound > individuals._eigenvalues[axis] / 2:
        row, mass, share = individuals.largest_contribution(axis)
        if share > 0.5 and mass < RARE:
            return [
                f"The row {quote(row)} makes {share:.0%} of axis {axis + 1}. Check its values, or consider "
                "listing it in supplementary_rows."
            ]
    return []
