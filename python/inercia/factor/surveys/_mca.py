"""Multiple correspondence analysis of categorical answers."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags

from inercia._errors import check_choice, warn
from inercia.factor._base import EVERY_AXIS, axes_wanted
from inercia.factor._cloud import Cloud
from inercia.factor._individual_tests import SurveyTester
from inercia.factor._individuals import NOISE_RESAMPLES, ActiveRows
from inercia.factor._supplementary import require_new_names
from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._survey_replicates import MCA_METHODS, McaMethod
from inercia.resample._design import Design, Sample
from inercia.resample._run import Run
from inercia.tables._chunks import is_chunked, reduce_chunks, require_column_labels
from inercia.tables._labelled import Labels, positions
from inercia.tables._numeric import FittedColumns
from inercia.tables._responses import Responses, answer_frame
from inercia.tables._variables import Category, Number, in_order_of, read_variables

from ._burt_description import BurtDescription
from ._chunks import Crossed
from ._description import CategoryDescription, McaDescription
from ._diagnostics import suspicions, unshared_answers
from ._resampling import McaResampler, mca_tester
from ._results import SurveyResults
from ._solution import BurtTable, McaSolution, Missing


class MCA(SurveyResults):
    """Multiple correspondence analysis: a map of individuals and of the answers that go together.

    Parameters
    ----------
    n_components : int or None
        The most axes to keep; None keeps all. Joint CA and imputation fit this many at once.
    method : {"indicator", "burt", "adjusted", "joint"}
        The first three share their axes, and differ in eigenvalues and in the scale of the categories.
    passive : list of ``variable:level``, or a mapping from variables to levels, optional
        Categories that keep their place in the margins but do not shape the axes.
    missing : {"passive", "category", "impute"}
        A missing answer stays in the margins only, is the category ``variable:NA``, or is imputed.
    supplementary : list of column labels, optional
        Variables that only describe the axes. Numeric ones are numbers, so make codes a ``category``.
    supplementary_rows : list of row labels, optional

    Attributes
    ----------
    eigenvalues_ : array
    total_inertia_ : float
    rows_, columns_ : Cloud
        The individuals, on the indicator scale under every method, and the active categories.
    supplementary_rows_, supplementary_columns_ : Cloud
    notes_ : list of str

    Examples
    --------
    >>> answers = pd.DataFrame({"a": list("yynny"), "b": list("ynnny"), "c": list("uvvuu")})
    >>> MCA().fit(answers).eigenvalues_.round(6).tolist()
    [0.676606, 0.277778, 0.045616]
    """

    def __init__(
        self,
        n_components: int | None = 5,
        method: McaMethod = "indicator",
        passive: Labels | Mapping[Any, Labels] | None = None,
        missing: Missing = "passive",
        supplementary: Labels | None = None,
        supplementary_rows: Labels | None = None,
    ) -> None:
        self.n_components = n_components
        self.method = method
        self.passive = passive
        self.missing = missing
        self.supplementary = supplementary
        self.supplementary_rows = supplementary_rows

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
        """Analyse ``X``, a frame or array with a row for each individual. Every column is a question.

        ``sample_weight`` gives sampling weights, and ``frequency`` counts identical rows. ``strata`` and
        ``clusters`` shape only the tests and the bootstrap. Each is a value for every row, or a column's
        label.

        ``X`` may also be an iterator of frames, or a Dask DataFrame, of any size. That gives the same axes
        and categories, but keeps no individuals: ``rows_`` is empty, and `transform` places each chunk.
        """
        count = axes_wanted(self.n_components)
        check_choice("method", self.method, MCA_METHODS)
        check_choice("missing", self.missing, ("passive", "category", "impute"))
        if is_chunked(X):
            if self.missing == "impute" or any(
                one is not None for one in (self.supplementary_rows, strata, clusters)
            ):
                raise ValueError(
                    "A fit from chunks reads each row once and keeps none. Leave out supplementary_rows, "
                    'strata, clusters and missing="impute", or fit one frame.'
                )
            return self._fit_chunks(X, count, sample_weight=sample_weight, frequency=frequency)
        whole = answer_frame(X)
        rows, aside, design, used = ActiveRows.read(
            whole,
            self.supplementary_rows,
            sample_weight=sample_weight,
            frequency=frequency,
            strata=strata,
            clusters=clusters,
        )
        extra = positions(self.supplementary, whole.columns, "supplementary")
        asked = np.delete(np.arange(whole.shape[1]), np.append(extra, used))
        individuals = design.weights.frequencies.sum()
        _require_two(len(asked), individuals)

        # Supplementary rows are coded too: a row is often set aside because nobody shares its answers.
        everyone = Responses.read(whole if len(asked) == whole.shape[1] else whole.iloc[:, asked])
        responses = everyone if rows is None else everyone.take(rows)
        passive = self._passive_slots(responses, individuals)
        masses = design.weights.masses
        solution = McaSolution.of(
            BurtTable.of(responses, masses, self.missing, passive, count), self.method, count
        )
        cloud = solution.individuals(responses, masses / masses.sum(), active=True)
        outside, notes = Cloud.empty(solution.variances), suspicions(solution, cloud, individuals)
        if aside.size:
            others = everyone.take(aside)
            outside = solution.individuals(others, np.zeros(len(aside)), active=False)
            notes += unshared_answers(solution.table, others)
        variables = []
        if extra.size:
            described = whole.iloc[:, extra]
            variables = _own_variables(described if rows is None else described.iloc[rows], design)
        self._adopt(
            McaDescription(solution, passive, cloud, design.weights, variables), cloud, outside, notes
        )
        self._design = design
        self._fitted_columns = FittedColumns(whole.columns, hasattr(X, "columns"), "MCA")
        return self

    def project_rows(self, X: Any) -> Cloud:
        """Place new individuals on the axes. Columns are matched by label if both data sets have labels."""
        names = [question.name for question in self._fitted.table.responses.questions]
        if is_chunked(X):
            raise ValueError("Individuals are placed one frame at a time. Call transform on each chunk.")
        frame = self._fitted_columns.take(answer_frame(X), hasattr(X, "columns"), names)
        return self._solution.individuals(Responses.read(frame), np.zeros(len(frame)), active=False)

    def add_supplementary(self, data: Any) -> Self:
        """Add the columns of ``data``, which has a row for each active row, as supplementary variables."""
        description = self._described
        added = _own_variables(in_order_of(self.rows_.labels, data), self._design)
        known = [one.name for one in [*self._solution.table.responses.questions, *description.variables]]
        require_new_names(added, known)
        self._description = replace(description, variables=[*description.variables, *added])
        return self

    def spectrum(self) -> Floats:
        """Return every eigenvalue, however few axes were kept. Joint CA has only those it fitted."""
        return self._with_axes(EVERY_AXIS).eigenvalues

    def _tester(self, count: int, run: Run) -> SurveyTester:
        return mca_tester(self._with_axes(count), self._sample(), run)

    def _resampler(self, n_resamples: int, followed: Integers, run: Run) -> McaResampler:
        sample = self._sample()
        return McaResampler("total", sample.unit, n_resamples, run, self._solution, sample, followed)

    def _require_individuals(self, verb: str) -> McaDescription:
        return self._described

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.categorical = tags.input_tags.allow_nan = True
        return tags

    def _sample(self) -> Sample:
        answers = self._described.solution.table.answers
        return self._design.sample(answers)

    def _fit_chunks(self, chunks: Any, count: int, **weights: Any) -> Self:
        require_column_labels(**weights)
        cross = partial(Crossed.of, supplementary=self.supplementary, missing=self.missing, **weights)
        crossed = reduce_chunks(chunks, cross, Crossed.joined)
        _require_two(crossed.n_active, crossed.individuals)
        responses, cells = crossed.active()
        passive = self._passive_slots(responses, crossed.individuals)
        table = BurtTable.of(responses, np.empty(0), self.missing, passive, count, cells)
        solution = McaSolution.of(table, self.method, count)
        nobody = Cloud.empty(solution.variances)
        notes = suspicions(solution, nobody, crossed.individuals)
        if crossed.blanks is None:
            notes.append(
                "With this many categories, a fit from chunks gives NaN for the eta squared and the "
                "correlations of variables that have missing values. Compute them from transform's scores."
            )
        self._adopt(BurtDescription(solution, passive, crossed), nobody, nobody, notes)
        vars(self).pop("_design", None)
        self._fitted_columns = FittedColumns(
            crossed.columns, not isinstance(crossed.columns, pd.RangeIndex), "MCA"
        )
        return self

    def _adopt(
        self, description: CategoryDescription, individuals: Cloud, outside: Cloud, notes: list[str]
    ) -> None:
        solution = description.solution
        categories = solution.categories()
        warn(*notes)
        self._solution, self._description, self.notes_ = solution, description, notes
        self.eigenvalues_, self.total_inertia_ = solution.eigenvalues, float(solution.inertias.sum())
        self.rows_, self.columns_, self.supplementary_rows_ = individuals, categories, outside

    def _passive_slots(self, responses: Responses, individuals: float) -> Integers:
        """Check the levels, and find those that are passive."""
        responses.check_levels(individuals)
        passive = responses.find(self.passive, "passive")
        return passive[~responses.is_missing[passive] | (self.missing == "category")]

    def _with_axes(self, count: int) -> McaSolution:
        fitted = self._fitted
        enough = fitted.method == "joint" or count <= len(fitted.eigenvalues)
        return fitted if enough else McaSolution.of(fitted.table, fitted.method, count)

    def _noise_inertia(self) -> float:
        table, tester = self._solution.table, self._tester(0, Run(seed=0, n_jobs=None))
        null = tester.test(1, NOISE_RESAMPLES, alpha=0.05, stop=True).by_axis[0].null
        return float(1 / table.n_questions + np.quantile(null, 0.95))


def _require_two(questions: int, individuals: float) -> None:
    if questions < 2 or individuals < 2:
        raise ValueError(
            f"MCA needs two active columns and two individuals, but has {questions} feature(s) and "
            f"{individuals:g} sample(s)."
        )


def _own_variables(frame: pd.DataFrame, design: Design) -> list[Number | Category]:
    """Read a copy, since results are computed on request and the caller may edit the frame before that."""
    return list(read_variables(frame.copy(), None, design.weights.frequencies))
