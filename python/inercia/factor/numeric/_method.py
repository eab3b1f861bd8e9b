"""The estimator behind PCA, FAMD and MFA. Each of them only says what part each column plays."""

from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import Tags

from inercia._errors import check_choice, warn
from inercia.factor._base import EVERY_AXIS, axes_wanted, coordinates_like
from inercia.factor._cloud import Cloud, placed_like
from inercia.factor._individuals import ActiveRows
from inercia.kernels._arguments import Floats, Integers
from inercia.tables._chunks import is_chunked
from inercia.tables._kept import MOST_COPIED, Kept
from inercia.tables._labelled import NO_LINES, Labels
from inercia.tables._mixed import IMPUTE_OR_DROP, MixedCoding, frame_of
from inercia.tables._numeric import FittedColumns, NumericTable
from inercia.tables._variables import in_order_of, read_variables

from ._description import NumericDescription, mistaken_matrix, suspicions
from ._imputation import Completion
from ._results import NumericResults
from ._solution import Layout, NumericSolution

Missing: TypeAlias = Literal["error", "impute"]


class Roles(NamedTuple):
    """The positions of the active and of the supplementary columns, and how to take each active one.

    ``coded`` lists the labels of the supplementary columns that are categories whatever their type.
    """

    active: Integers
    categorical: NDArray[np.bool_]
    scaled: NDArray[np.bool_]
    supplementary: Integers
    coded: Labels = ()
    group_sizes: Integers = NO_LINES


class NumericMethod(NumericResults):
    """Individuals by variables, each centred, scaled and weighted as the subclass says."""

    n_components: int | None
    supplementary_rows: Labels | None
    missing: Missing
    _origin = "a table"

    def fit(
        self,
        X: Any,
        y: Any = None,
        sample_weight: Any = None,
        *,
        frequency: Any = None,
        strata: Any = None,
        clusters: Any = None,
    ) -> Self:
        """Analyse ``X``, a frame or array with a row for each individual.

        ``sample_weight`` gives sampling weights, and ``frequency`` counts identical rows. ``strata`` and
        ``clusters`` shape only the tests and the bootstrap. Each is a value for every row, or a column's
        label.
        """
        if is_chunked(X):
            return self._fit_chunks(X, sample_weight, frequency, {"strata": strata, "clusters": clusters})
        count = axes_wanted(self.n_components)
        check_choice("missing", self.missing, ("error", "impute"))
        whole = frame_of(X)
        rows, aside, design, used = ActiveRows.read(
            whole,
            self.supplementary_rows,
            sample_weight=sample_weight,
            frequency=frequency,
            strata=strata,
            clusters=clusters,
        )
        weights, roles = design.weights, self._roles(whole, used)
        individuals = weights.frequencies.sum()
        if not roles.active.size or individuals < 2:
            raise ValueError(
                f"{type(self).__name__} needs an active column and two individuals, but has "
                f"{roles.active.size} feature(s) and {individuals:g} sample(s)."
            )
        source = FittedColumns(whole.columns, hasattr(X, "columns"), type(self).__name__)
        counts = weights.frequencies if rows is None else np.bincount(rows, weights.frequencies, len(whole))
        coding = MixedCoding.read(whole, source, roles.active, roles.categorical, np.asarray(counts, float))
        everyone = coding.encode_fitted(X, whole)
        given = everyone if rows is None else everyone.take(rows)
        layout = Layout(coding, roles.scaled, roles.group_sizes)

        completion, n_imputed, notes = None, 0, mistaken_matrix(given)
        if self.missing == "impute":
            completion = Completion.fit(layout, given, weights.masses, count)
            everyone, gaps = completion.fill(everyone)
            n_imputed = int(counts @ gaps[:, coding.sizes.cumsum() - 1].sum(axis=1))
            if not completion.converged:
                notes.append("The imputation did not converge. Keep fewer axes, or drop the emptiest rows.")
        coding.require_complete(everyone)
        table = given if completion is None else everyone if rows is None else everyone.take(rows)
        masses = None if sample_weight is None and frequency is None else weights.masses
        solution = NumericSolution.of(layout, table, masses, count)
        cloud = solution.rows(table, weights.masses / weights.masses.sum())
        outside = solution.rows(everyone.take(aside)) if aside.size else Cloud.empty(solution.eigenvalues)
        description = NumericDescription(solution, cloud, weights, rows)
        if roles.supplementary.size:
            extra = whole.iloc[slice(None) if rows is None else rows, roles.supplementary].copy()
            description = description.adding(
                [*read_variables(extra, roles.coded, weights.frequencies)], table
            )
        self._finish(solution, table, whole, description)

        self._design, self._completion, self._n_imputed = design, completion, n_imputed
        self._weighted = sample_weight is not None and weights.uneven
        self._kept: Kept[NumericTable] | None = _keep(given, solution, completion, cloud)
        self._adopt(solution, description, individuals, notes)
        self.supplementary_rows_ = outside
        return self

    def fit_transform(self, X: Any, y: Any = None, **options: Any) -> Any:
        """Fit, and return the principal coordinates of all the rows of ``X``. ``options`` go to `fit`."""
        if is_chunked(X):
            raise ValueError("A fit on chunks keeps no coordinates. Call fit, and then transform each chunk.")
        self.fit(X, y, **options)
        return self.transform(X) if len(self.supplementary_rows_) else coordinates_like(X, self.rows_)

    def transform(self, X: Any) -> Any:
        """Return the principal coordinates of the rows of ``X``: a frame for a frame, else an array."""
        fitted, table = self._fitted, self._new_rows(X)
        scores, _ = table.project(fitted.spread.means, fitted.coefficients, remedy=IMPUTE_OR_DROP)
        return placed_like(X, scores, table.rows)

    def project_rows(self, X: Any) -> Cloud:
        """Place new individuals on the axes. Columns are matched by label if both data sets have labels."""
        return self._fitted.rows(self._new_rows(X))

    def add_supplementary(self, data: Any) -> Self:
        """Add the columns of ``data``, which has a row for each active row, as supplementary variables."""
        table = self._table("place supplementary variables")
        frame = in_order_of(self.rows_.labels, data).copy()
        added = list(read_variables(frame, None, self._design.weights.frequencies))
        self._description = self._description.adding(added, table)
        return self

    def spectrum(self) -> Floats:
        """Return every eigenvalue, however few axes were kept."""
        return self._with_axes(EVERY_AXIS).eigenvalues

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.allow_nan = self.missing == "impute"
        return tags

    def _roles(self, whole: pd.DataFrame, design: Integers) -> Roles:
        """Give each column its part. Those at the positions ``design`` have none."""
        raise NotImplementedError

    def _fit_chunks(self, X: Any, sample_weight: Any, frequency: Any, design: dict[str, Any]) -> Self:
        raise ValueError(
            f"{type(self).__name__} needs one table, not chunks. Join them, as pandas.concat does."
        )

    def _finish(
        self,
        solution: NumericSolution,
        table: NumericTable,
        whole: pd.DataFrame,
        description: NumericDescription,
    ) -> None:
        """Compute whatever else a subclass needs of the data."""

    def _adopt(
        self, solution: NumericSolution, description: NumericDescription, individuals: float, notes: list[str]
    ) -> None:
        notes = notes + suspicions(solution, description.individuals, individuals)
        self._solution, self._description, self._n_individuals = solution, description, individuals
        self.eigenvalues_, self.total_inertia_ = solution.eigenvalues, float(solution.inertias.sum())
        self.supplementary_rows_ = Cloud.empty(solution.eigenvalues)
        self.rows_, self.columns_, self.notes_ = description.individuals, solution.columns(), notes
        self._fitted_columns = solution.layout.coding.source
        warn(*notes)

    def _given(self, verb: str) -> NumericTable:
        """Return the active rows and columns, with any missing cells."""
        return self._require_individuals(verb).read()

    def _require_individuals(self, verb: str) -> Kept[NumericTable]:
        self._require_fit()
        if self._kept is None:
            raise ValueError(
                f"This {type(self).__name__} was fitted from {self._origin}, and kept no individuals, so it "
                f"cannot {verb}. Fit it on a table that fits in memory."
            )
        return self._kept

    def _table(self, verb: str) -> NumericTable:
        return self._filled(self._given(verb))

    def _filled(self, table: NumericTable) -> NumericTable:
        return table if self._completion is None else self._completion.fill(table)[0]

    def _new_rows(self, X: Any) -> NumericTable:
        coding = self._fitted.layout.coding
        table = self._filled(coding.encode(X))
        coding.require_complete(table)
        return table

    def _with_axes(self, count: int) -> NumericSolution:
        fitted = self._fitted
        if min(count, fitted.most_axes) <= len(fitted.eigenvalues):
            return fitted
        return fitted.with_axes(count, lambda: self._table("find later axes"), self._design.weights.masses)


def _keep(
    table: NumericTable, solution: NumericSolution, completion: Completion | None, cloud: Cloud
) -> Kept[NumericTable]:
    """Copy a small table. A large one is the same as at the fit if its rows still lie where they did."""
    if table.shape[0] * table.shape[1] <= MOST_COPIED or completion is not None:
        return Kept(table.copy())

    def unchanged() -> bool:
        try:
            return solution.rows(table).coincides_with(cloud)
        except ValueError:  # A cell has become missing or infinite.
            return False

    return Kept(table, unchanged)
