"""How PCA, FAMD and MFA are tested and resampled, their parallel analysis and their correlation circle."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from inercia import kernels
from inercia._errors import check_fraction, check_integer
from inercia.factor._base import EVERY_AXIS
from inercia.factor._individual_tests import Scheme
from inercia.factor._individuals import NOISE_RESAMPLES
from inercia.kernels._arguments import Floats, Integers
from inercia.resample._bootstrap import Bootstrap
from inercia.resample._pvalues import SimulatedTest
from inercia.resample._resampler import SPARE_AXES
from inercia.resample._run import Checkpoint, Client, RandomState, Run

from ._circle import circle_scene
from ._method import NumericMethod
from ._parallel_analysis import ParallelAnalysis
from ._resampling import RESOLVED, NumericResampler
from ._sample import NumericSample
from ._tests import NumericTester

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class NumericInference(NumericMethod):
    """A numeric method with all that is said of it after the fit."""

    def parallel_analysis(
        self,
        n_resamples: int = 999,
        *,
        quantile: float = 0.95,
        scheme: Scheme = "auto",
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> ParallelAnalysis:
        """Compare every eigenvalue with a ``quantile`` of those of its rank under the null of `test`.

        With imputation, the eigenvalues compared are those of the observed values alone. ``scheme`` is as in
        `PCA.test`.
        """
        self._require_axes("compare")
        n_resamples = check_integer("n_resamples", n_resamples)
        quantile = check_fraction("quantile", quantile)
        tester = self._tester(EVERY_AXIS, Run.start(random_state, n_jobs, client, checkpoint))
        null, observed = tester.independence(tester.shuffles_under(scheme)), tester.observed.eigenvalues
        with tester.run.plan(n_resamples, 1, "Parallel analysis") as plan:
            drawn = null(len(observed), plan, kernels.Tally()).values[:, 1:]
        return ParallelAnalysis.of(observed, drawn, quantile, tester.run.seed)

    def plot_correlations(
        self,
        axes: Sequence[int] = (1, 2),
        *,
        regions: Bootstrap | None = None,
        top: int = 50,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Draw the correlation circle: each number as an arrow to its correlations with two axes.

        Supplementary numbers are dashed. ``regions`` adds the ellipses of a `bootstrap` of scaled numbers,
        and ``top`` keeps that many of the longest arrows of each kind.
        """
        from inercia.views._components import draw_circle

        self._require_axes("draw")
        frames = self.correlations_, self.supplementary_correlations_
        if (
            regions is not None
            and not self._solution.layout.is_scaled[~self._solution.layout.coding.is_level].all()
        ):
            raise ValueError(
                "The regions of unscaled variables are not for their correlations. Use plot(regions=...)."
            )
        own = None if regions is None else self._own(regions)
        return draw_circle(circle_scene(frames, self.explained_inertia_, axes, own, top), ax)

    def _tester(self, count: int, run: Run) -> NumericTester:
        if self._kept is None and self._weighted:
            self._require_individuals("be tested with its sampling weights")
        sample = None if self._kept is None else NumericSample.of(self._given("be tested"), self._design)
        return NumericTester(self._with_axes(count), sample, int(self._n_individuals), run)

    def _resampler(self, n_resamples: int, followed: Integers, run: Run) -> NumericResampler:
        fitted, given = self._solution, self._given("be resampled")
        kept = len(fitted.eigenvalues)
        if (resolved := np.count_nonzero(fitted.eigenvalues > RESOLVED * fitted.eigenvalues[0])) < kept:
            raise ValueError(
                f"Eigenvalue {resolved + 1} is below {RESOLVED:g} of the first, too small to resample. Scale "
                f"the variables, or fit with n_components={resolved}."
            )
        cells = (
            self._filled(given.take(followed)).to_numpy() if followed.size else np.empty((0, given.shape[1]))
        )
        sample, wider = NumericSample.of(given, self._design), self._with_axes(kept + SPARE_AXES + 1)
        parts = fitted, wider, self._completion, sample, int(self._n_individuals), cells, given.rows[followed]
        return NumericResampler("total", sample.unit, n_resamples, run, *parts)

    def _null_eigenvalues(self, null: Floats, test: SimulatedTest, eigenvalue: float) -> Floats:
        # A later axis's statistic leaves out the variables' own variance, which its eigenvalue includes.
        scaled = self._is_scaled and not self._solution.layout.group_sizes.size
        return (
            null + (eigenvalue - test.statistic)
            if scaled
            else super()._null_eigenvalues(null, test, eigenvalue)
        )

    def _noise_inertia(self) -> float:
        if not self._solution.layout.coding.categorical.any():
            return 0
        test = self.test(NOISE_RESAMPLES, n_axes=1, random_state=0)
        return float(np.quantile(test.by_axis[0].null, 0.95))
