"""Tests of the axes of PCA, FAMD and MFA.

The total and axis 1 are tested against independence between blocks of columns: variables, or MFA's groups.
Axis k is real if k - 1 common factors, with any variance of its own in each block, leave a link along it.
The bootstrap shows the noise in what they leave, whatever the distribution, weights, strata and clusters.
Where it cannot, a bound serves: under that null, eigenvalue k is below the first of independent blocks.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from inercia import kernels
from inercia.factor._individual_tests import MOST_SHUFFLED, IndividualsTester, Scheme
from inercia.factor._thin_cells import shortfall
from inercia.kernels import _components as compiled
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.resample._design import widening
from inercia.resample._pvalues import SimulatedTest, simulated_tests
from inercia.resample._run import Run

from ._leftover_links import fit_common_factors
from ._sample import NumericSample, in_units, kinds
from ._solution import NumericSolution

# Takes how many eigenvalues to measure, a plan and a tally.
Null: TypeAlias = Callable[[int, kernels.Plan, kernels.Tally], kernels.Simulation]
_ROUNDING = 1e-9
_MOST_FACTORED = 200  # Past this many columns, wide data are tested without their covariances.


@dataclass(frozen=True, eq=False)
class NumericTester(IndividualsTester):
    """Tests the axes of ``fitted``. Without a ``sample``, its ``n`` individuals are taken to be normal."""

    fitted: NumericSolution
    sample: NumericSample | None
    n: int
    run: Run

    @property
    def eigenvalues(self) -> Floats:  # type: ignore[override]
        return self.fitted.eigenvalues

    @property
    def unit(self) -> str:
        return "individuals, taken to be normal" if self.sample is None else self.sample.unit

    @property
    def exchangeable(self) -> bool:
        return self.sample is not None and self.sample.exchangeable

    @property
    def shuffles(self) -> bool:
        return self.exchangeable and (self.n <= MOST_SHUFFLED or self._is_wide)

    @cached_property
    def observed(self) -> NumericSolution:
        """The analysis of the observed values alone, since imputed ones would vouch for their own axes."""
        if self.sample is None or not self.sample.missing.any():
            return self.fitted
        count = max(len(self.eigenvalues), 1)
        return NumericSolution.of(self.fitted.layout, self.sample.as_observed, self.sample.masses, count)

    def shuffles_under(self, scheme: Scheme) -> bool:
        if self.sample is None and scheme != "auto":
            raise ValueError(f'This fit has no individuals for a {scheme}. Leave scheme="auto".')
        return super().shuffles_under(scheme)

    def independence(self, shuffle: bool) -> Null:
        """Return how to draw the analysis of independent blocks."""
        observed, sample = self.observed, self.sample
        if sample is None:
            return partial(compiled.simulate_independent_normals, np.sqrt(observed.inertias), self.n)
        ends, factors = observed.layout.block_ends, observed.metric.factors
        cells = (sample.as_observed.arrays[0] - observed.spread.means) * factors
        if not shuffle:
            # Scaling each replicate anew would shrink the noise most where a correlation is high by chance.
            rows = compiled.NumericRows(cells, sample.design, np.full(len(factors), compiled.CENTRED))
            weights = np.where(self._between, widening(sample.design) * _unseen_noise(cells, sample), 0)
            none = np.empty((0, len(factors)))
            model = compiled.NoiseModel(
                self._analysed, weights, self._analysed * ~self._between, none, none[:, :0]
            )
            return partial(compiled.simulate_covariance_noise, rows, ends, model)
        require_memory(
            32 * self.n * len(observed.vectors), f"Shuffling {self.n:,} rows", 'Use scheme="bootstrap".'
        )
        cells /= np.sqrt(self.n)
        patterns = (
            np.repeat(_patterns(sample.missing, ends), sample.copies, axis=1)
            if sample.missing.any()
            else None
        )
        return partial(
            compiled.simulate_shuffled_columns,
            np.repeat(cells.T, sample.copies, axis=1),
            ends,
            patterns=patterns,
        )

    def _in_turn(self, n_resamples: int, shuffle: bool, early_stopping: bool) -> Iterator[SimulatedTest]:
        def against(null: Null, axis: int, observed: list[float]) -> list[SimulatedTest]:
            def simulate(tally: kernels.Tally) -> kernels.Simulation:
                with self.run.plan_axis(n_resamples, axis) as plan:
                    return null(1, plan, tally)

            return simulated_tests(observed, simulate, early_stopping, self.run.keep)

        values = np.append(self.observed.eigenvalues, np.zeros(len(self.eigenvalues) + 1)).tolist()
        independence = self.independence(shuffle)
        total, first = against(independence, 0, [self._total(shuffle), values[0]])
        yield from (total, first)
        for axis in range(1, len(self.eigenvalues)):
            # The sum of squares comes along, and must not hold up an early stop.
            if self.sample is not None and not (
                shuffle and self._is_wide and len(self.fitted.vectors) > _MOST_FACTORED
            ):
                null, link = self._beyond(axis)
                yield against(null, axis, [0.0, link])[1]
            elif len(first.null) == n_resamples:
                yield simulated_tests([values[axis]], lambda _: first.null[:, None], early_stopping)[0]
            else:
                yield against(independence, 0, [0.0, values[axis]])[1]

    def _total(self, shuffle: bool) -> float:
        """Add up the squared covariances between blocks. Shuffles of wide data measure all of them."""
        observed = self.observed
        if shuffle and self._is_wide:
            return float(observed.spread.block_squares(observed.metric.factors, np.zeros(1, np.int64))[0, 0])
        return float(np.sum((self._between * self._analysed) ** 2))

    def _beyond(self, axis: int) -> tuple[Null, float]:
        """Return the noise that ``axis`` common factors leave, and the link left along the next axis."""
        weights = np.where(self._between, self._pairwise, 0)
        factors = fit_common_factors(weights * self._unit, weights > 0, axis)
        # An axis that only follows one block's own variance has no link along it.
        direction = self.fitted.correlations[:, axis] * np.sqrt(self._unit.diagonal())
        direction -= np.linalg.lstsq(factors.loadings.T, direction)[0] @ factors.loadings
        link = direction @ factors.residuals @ direction / max(float(direction @ direction), _ROUNDING**2)
        model = compiled.NoiseModel(self._unit, weights, 0 * weights, factors.loadings, factors.solver)
        null = partial(compiled.simulate_covariance_noise, self._rows, self.fitted.layout.block_ends, model)
        return null, float(link) if link > _ROUNDING else 0.0

    @property
    def _is_wide(self) -> bool:
        return len(self.fitted.vectors) > self.n

    @cached_property
    def _between(self) -> NDArray[np.bool_]:
        """Which pairs of columns vary, and lie in different blocks."""
        ends, varies = self.fitted.layout.block_ends, self.observed.inertias > 0
        require_memory(64 * len(varies) ** 2, f"Testing {len(varies):,} columns this way", "Use fewer.")
        blocks = np.repeat(np.arange(len(ends)), np.diff(ends, prepend=0))
        return np.asarray((blocks[:, None] != blocks) & np.outer(varies, varies))

    @cached_property
    def _analysed(self) -> Floats:
        """The covariances that the analysis decomposes."""
        factors = self.observed.metric.factors
        return self.observed.spread.covariances() * factors * factors[:, None]

    @cached_property
    def _unit(self) -> Floats:
        """The covariances with every number scaled, and no weights on groups."""
        spread = self.observed.spread
        factors = self.observed.layout.standardised().weigh(spread, lambda: spread).factors
        return spread.covariances() * factors * factors[:, None]

    @cached_property
    def _rows(self) -> compiled.NumericRows:
        assert self.sample is not None
        cells = in_units(self.sample.as_observed.arrays[0], self.observed)
        return compiled.NumericRows(cells, self.sample.design, kinds(self.observed.layout.standardised()))

    @cached_property
    def _pairwise(self) -> Floats | float:
        """What turns each covariance into that of the rows that have both values; 0 if there are none."""
        assert self.sample is not None
        if not self.sample.missing.any():
            return 1.0
        present = ~self.sample.missing
        both = (present.T * self.sample.masses) @ present
        alone = np.sqrt(np.outer(both.diagonal(), both.diagonal()))
        return np.divide(alone, both, out=np.zeros_like(both), where=both > 0)


def _unseen_noise(cells: Floats, sample: NumericSample) -> Floats:
    """Return what to multiply each covariance's noise by, where it falls well short of that of independence.

    Two rare values may never meet in the sample, and then meet in no replicate either.
    """
    weights, squares = sample.masses * sample.design.masses, np.square(cells)
    squares /= np.where(squares.any(axis=0), squares.max(axis=0), 1)
    alone, seen = weights @ squares, (squares.T * weights) @ squares
    return shortfall(seen, np.outer(alone, alone) / weights.sum())


def _patterns(missing: NDArray[np.bool_], ends: Integers) -> Integers:
    """Number the sets of cells that rows lack in each block, so that gaps stay where they are."""
    blocks = np.split(missing, ends[:-1], axis=1)
    return np.array(
        [
            part[:, 0] if part.shape[1] == 1 else np.unique(part, axis=0, return_inverse=True)[1].ravel()
            for part in blocks
        ],
        np.int64,
    )
