"""Mediation: how much of a predictor's effect passes through other variables."""

from collections.abc import Hashable
from functools import partial
from typing import TYPE_CHECKING, Any, Self

import pandas as pd
from sklearn.base import RegressorMixin

from inercia._errors import listing
from inercia.kernels._arguments import Floats
from inercia.models._supervised import Scoring
from inercia.resample._estimates import ParameterBootstrap, check_bootstrap
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._frames import object_index
from inercia.tables._inputs import Weights
from inercia.tables._labelled import Labels
from inercia.tables._numeric import FittedColumns
from inercia.tables._terms import Terms, columns_of

from ._inputs import read_matrix
from ._least_squares import COLLINEAR_REPLICATE, Triangle
from ._mediation_paths import Paths
from ._mediation_roles import Roles, require_simple_paths
from ._mediation_test import MediationTest
from ._method import FittedTerms, Reader
from ._observations import Observations
from ._term_tests import ScoreTester, centred_response

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SOBEL = (
    "Indirect effects have Sobel's test, which has little power and, with the usual errors, rejects too "
    "often where variances are unequal. Prefer bootstrap() and test()."
)


class Mediation(Scoring, RegressorMixin, FittedTerms):
    """Three regressions that split a total effect into a direct part and one through each mediator.

    The mediators act side by side. The parts are causal only if no omitted variable affects two of the
    predictor, a mediator and the response.

    Parameters
    ----------
    predictor : label, optional
        By default the first column. A categorical one has effects for each level, against the first.
    mediators : label or list of labels, optional
        Numeric. By default every column that has no other part.
    covariates : label or list of labels, optional
        Held constant in all the regressions.
    formula : str, optional
        The regression of the response on all of these. Its terms that have no other part are the covariates.
    categorical : list of labels, optional
    robust : bool
        As in `LinearRegression`.

    Attributes
    ----------
    effects_ : pandas.DataFrame
    regressions_ : dict of pandas.DataFrame

    Examples
    --------
    >>> data = pd.DataFrame({"x": [0, 0, 1, 1, 0, 1], "m": [0, 1, 2, 4, 2, 3], "y": [1, 1, 4, 7, 4, 4]})
    >>> effects = Mediation("x", "m").fit(data, "y").effects_
    >>> effects.loc[["total", "direct", "indirect"], "estimate"].round(6).abs().tolist()
    [3.0, 0.0, 3.0]
    """

    def __init__(
        self,
        predictor: Hashable = None,
        mediators: Labels | None = None,
        covariates: Labels | None = None,
        *,
        formula: str | None = None,
        categorical: Labels | None = None,
        robust: bool = False,
    ) -> None:
        self.predictor = predictor
        self.mediators = mediators
        self.covariates = covariates
        self.formula = formula
        self.categorical = categorical
        self.robust = robust

    def fit_matrix(
        self,
        matrix: Any,
        n: int,
        response: Hashable,
        *,
        means: Weights | None = None,
        deviations: Weights | None = None,
    ) -> Self:
        """Fit to a matrix of correlations or covariances. See `LinearRegression.fit_matrix`."""
        if self.formula is not None or self.categorical is not None or self.robust:
            raise ValueError(
                "formula, categorical and robust need the individuals. Use fit, or leave them out."
            )
        found = read_matrix(matrix, n, response, type(self).__name__, means, deviations, self._roles.used)
        return self._solve(*found, None, located=means is not None)

    def predict(self, X: Any) -> Floats:
        """Return the response that the predictor, the mediators and the covariates give each row."""
        return self._linear_predictor(X)

    @property
    def effects_(self) -> pd.DataFrame:
        """The total, direct and indirect effects, then each path ``a`` to a mediator and ``b`` from it.

        The columns are those of `LinearRegression.coefficients_`, and ``standardized``. An indirect effect
        has Sobel's standard error and test.
        """
        self._require_fit()
        return self._paths.table()

    @property
    def regressions_(self) -> dict[str, pd.DataFrame]:
        """The coefficients of each mediator, and of the response without and with the mediators."""
        self._require_fit()
        return {
            title: table.iloc[0 if self._located else 1 :]
            for title, table in self._paths.regressions().items()
        }

    def bootstrap(
        self,
        n_resamples: int = 9999,
        *,
        confidence: float = 0.95,
        standardized: bool = False,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> ParameterBootstrap:
        """Resample individuals or clusters, for intervals of the raw or the ``standardized`` `effects_`."""
        rows, (count, confidence) = self._rows("A bootstrap"), check_bootstrap(n_resamples, confidence)
        run, paths = Run.start(random_state, n_jobs, client, checkpoint), self._paths
        values = self._triangle.replicates(*rows.distinct(), paths.equations, count, run, standardized)
        return ParameterBootstrap.of(
            "Standardized effects" if standardized else "Effects",
            pd.Series(paths.estimates(standardized), object_index(paths.labels)),
            paths.effects(values),
            confidence=confidence,
            unit=rows.design.unit,
            seed=run.seed,
            widening=paths.widening(rows, confidence),
            failure=COLLINEAR_REPLICATE,
        )

    def test(
        self,
        n_resamples: int = 9999,
        *,
        robust: bool = True,
        early_stopping: bool = False,
        keep_replicates: bool = True,
        random_state: RandomState = None,
        n_jobs: int | None = None,
        client: Client = None,
        checkpoint: Checkpoint = None,
    ) -> MediationTest:
        """Test each path as `LinearRegression.test` does. An indirect effect needs both of its own."""
        rows, run = self._rows("A test"), Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        tester, paths = ScoreTester(rows.individuals(), n_resamples, robust, early_stopping, run), self._paths
        run.require_room(n_resamples, len(list(paths.hypotheses())) + 3)
        tests = {
            name: tester.test(tested, given, partial(centred_response, response), stream)
            for stream, (name, tested, given, response) in enumerate(paths.hypotheses())
        }
        return MediationTest(tests, paths.mediators, tester.scheme, rows.design.unit, run.seed)

    def plot(self, *, standardized: bool = True, ax: "Axes | None" = None) -> "Axes":
        """Draw the path diagram, ``standardized`` or raw. A dashed path is not significant at 5%."""
        from inercia.views._regression import draw_mediation

        effects, paths = self.effects_, self._paths
        values = effects["standardized" if standardized else "estimate"].to_numpy()
        held = self._triangle.labels[: paths.first]
        title = ("Standardized paths" if standardized else "Paths") + (
            f", given {listing(held, 4)}" if held else ""
        )
        parts = paths.parts(values), paths.parts(effects["pvalue"].to_numpy() > 0.05)
        return draw_mediation(
            paths.levels,
            paths.mediators,
            self._triangle.labels[-1],
            *parts,
            "z.2f" if standardized else "z#.3g",
            title,
            ax,
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the effects, and the regressions behind them."""
        return {"Effects": self.effects_} | self.regressions_

    def _fit(self, read: Reader) -> Self:
        inputs = read(self.formula, self.categorical, choose=self._roles.used)
        return self._solve(inputs.supplied, inputs.terms, *inputs.decompose(inputs.numbers()))

    @property
    def _roles(self) -> Roles:
        return Roles(self.predictor, self.mediators, self.covariates, self.formula is not None)

    def _solve(
        self,
        supplied: FittedColumns,
        terms: Terms,
        triangle: Triangle,
        rows: Observations | None,
        located: bool = True,
    ) -> Self:
        covariates, predictor, mediators = self._roles.places(
            object_index([term.name for term in terms.terms])
        )
        ordered = [terms.terms[k] for k in [*covariates, predictor, *mediators]]
        require_simple_paths(ordered, len(covariates), terms)
        columns = columns_of(ordered)
        triangle.require_estimable()
        kept = [*columns, triangle.size]
        triangle, rows = triangle.take(kept), rows and rows.take(kept)
        robust = rows is not None and (self.robust or not rows.design.exchangeable)
        first = len(columns_of(ordered[: len(covariates)]))
        self._paths = Paths.of(triangle, first, len(mediators), rows if robust else None)
        self._located = located
        self._adopt(supplied, terms, triangle, rows, self._paths.fits[-1], triangle.notes, columns)
        return self

    def _summary(self) -> list[str | pd.DataFrame]:
        paths, held = self._paths, self._triangle.labels[: self._paths.first]
        roles = f"From {listing(paths.levels)} through {listing(paths.mediators)}"
        given = f", given {listing(held)}" if held else ""
        return [f"{self._heading('Mediation analysis')}\n{roles}{given}", self.effects_, _SOBEL]
