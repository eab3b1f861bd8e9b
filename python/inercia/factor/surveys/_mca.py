"""Multiple correspondence analysis of categorical answers."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags

from inercia._errors import check_choice, check_fraction, check_integer, listing, warn
from inercia.factor._base import EVERY_AXIS, axes_wanted
from inercia.factor._cloud import Cloud
from inercia.factor._individual_tests import Scheme
from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._survey_replicates import MCA_METHODS, McaMethod
from inercia.resample._axes_test import AxesTest, axes_to_test
from inercia.resample._bootstrap import Bootstrap
from inercia.resample._design import Design, Sample
from inercia.resample._run import Checkpoint, Client, RandomState, Run
from inercia.tables._chunks import is_chunked, reduce_chunks, require_column_labels
from inercia.tables._labelled import NO_LINES, Labels, positions
from inercia.tables._numeric import FittedColumns
from inercia.tables._responses import Responses, answer_frame
from inercia.tables._variables import Category, Number, in_order_of, read_variables
from inercia.views._text import format_table

from ._burt_description import BurtDescription
from ._chunks import Crossed
from ._description import CategoryDescription, McaDescription
from ._diagnostics import suspicions, unshared_answers
from ._plots import SurveyPlots
from ._resampling import McaResampler, mca_tester
from ._solution import BurtTable, McaSolution, Missing

if TYPE_CHECKING:
    from inercia.cluster._spaces import PointSpace

_NOISE_RESAMPLES = 99
_RATES = "Rates of the axes above 1/Q"


class MCA(SurveyPlots):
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
        The second holds the passive and the supplementary categories.
    notes_ : list of str

    Examples
    --------
    >>> answers = pd.DataFrame({"a": list("yynny"), "b": list("ynnny"), "c": list("uvvuu")})
    >>> MCA().fit(answers).eigenvalues_.round(6).tolist()
    [0.676606, 0.277778, 0.045616]
    """

    _rows_are_individuals = True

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
        aside = positions(self.supplementary_rows, whole.index, "supplementary_rows")
        rows = np.delete(np.arange(len(whole)), aside) if aside.size else None
        design, used = Design.read(
            whole, rows, sample_weight=sample_weight, frequency=frequency, strata=strata, clusters=clusters
        )
        extra = positions(self.supplementary, whole.columns, "supplementary")
        asked = np.delete(np.arange(whole.shape[1]), np.append(extra, positions(used, whole.columns, "fit")))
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
        cloud, columns = (
            solution.individuals(responses, masses / masses.sum(), active=True),
            solution.categories(),
        )
        outside, notes = Cloud.empty(solution.variances), suspicions(solution, cloud, individuals)
        if aside.size:
            others = everyone.take(aside)
            outside = solution.individuals(others, np.zeros(len(aside)), active=False)
            notes += unshared_answers(solution.table, others)
        variables = []
        if extra.size:
            described = whole.iloc[:, extra]
            variables = _own_variables(described if rows is None else described.iloc[rows], design)
        warn(*notes)

        self._solution, self._design = solution, design
        self._description = McaDescription(solution, passive, cloud, design.weights, variables)
        self.eigenvalues_, self.total_inertia_ = solution.eigenvalues, float(solution.inertias.sum())
        self.rows_, self.columns_, self.supplementary_rows_, self.notes_ = cloud, columns, outside, notes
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
        known = {one.name for one in [*self._solution.table.responses.questions, *description.variables]}
        if repeated := [variable.name for variable in added if variable.name in known]:
            raise ValueError(
                f"The analysis already has a variable named {listing(repeated)}. Rename or drop it."
            )
        self._description = replace(description, variables=[*description.variables, *added])
        return self

    @property
    def supplementary_columns_(self) -> Cloud:  # type: ignore[override]
        """The passive and the supplementary categories."""
        return self._categories.extra_categories

    @property
    def eta2_(self) -> pd.DataFrame:
        """The share of each axis's variance that each question explains."""
        return self._categories.eta2(supplementary=False)

    @property
    def v_tests_(self) -> pd.DataFrame:
        """The v-test of each category of the questions: a ranking only, since they built the axes."""
        return self._described.questions.v_tests()

    @property
    def question_contributions_(self) -> pd.DataFrame:
        """The fraction of each axis that each question makes."""
        return self._categories.by_question(self.columns_.contributions)

    @property
    def question_inertias_(self) -> "pd.Series[float]":
        """Each question's part of the total inertia."""
        return self._categories.by_question(self.columns_.inertias.to_frame())["inertia"]

    @property
    def supplementary_eta2_(self) -> pd.DataFrame:
        """The share of each axis's variance that each supplementary variable explains."""
        return self._categories.eta2(supplementary=True)

    @property
    def supplementary_v_tests_(self) -> pd.DataFrame:
        """The v-test of each supplementary category and number, allowing for weights but not clusters."""
        return self._described.supplementary.v_tests()

    @property
    def supplementary_correlations_(self) -> pd.DataFrame:
        """The correlation of each supplementary number with each axis."""
        return self._categories.correlations()

    @property
    def diagonal_inertia_(self) -> float:
        """The inertia of the Burt table's diagonal blocks: as fitted for joint CA, or else as observed."""
        return self._fitted.diagonal_inertia()

    @property
    def rates_(self) -> pd.DataFrame:
        """For each axis above 1/Q: its adjusted eigenvalue, and Greenacre's and Benzécri's shares."""
        return self._fitted.rates()

    def spectrum(self) -> Floats:
        """Return every eigenvalue, however few axes were kept. Joint CA has only those it fitted."""
        return self._with_axes(EVERY_AXIS).eigenvalues

    def burt_table(self) -> pd.DataFrame:
        """Return the weighted count of each pair of categories, passive ones included."""
        table = self._fitted.table
        slots = np.union1d(table.active, self._description.passive)
        names = table.responses.names(slots)
        return pd.DataFrame(table.cells[np.ix_(slots, slots)], names, names)

    def indicator_table(self, unused: bool = False) -> pd.DataFrame:
        """Return a column of 0 and 1 for each category; with ``unused``, for each declared level."""
        return self._described.indicator_table(unused)

    def response_patterns(self) -> "pd.Series[float]":
        """Return the weighted count of each distinct set of answers, in order of first appearance."""
        return self._described.response_patterns()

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
        """Test whether the questions are associated, and each axis given those before it.

        ``scheme`` is for the total and axis 1. ``"auto"`` permutes a simple random sample of up to 5,000, and
        otherwise bootstraps, as later axes always do. The other options are those of `CA.test`.
        """
        count = axes_to_test(n_axes, len(self._fitted.eigenvalues))
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        solution = self._with_axes(count)
        tester = mca_tester(solution, self._sample(), run)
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
        """Resample the individuals, for intervals on the eigenvalues and a region around each category.

        ``individuals`` lists rows that get regions too, or is True for all: these show how the axes vary
        under fixed answers. Only the total bootstrap is offered, because the diagonal of the Burt table makes
        noise look stable under the others. The other options are those of `CA.bootstrap`.
        """
        self._require_axes("resample")
        check_choice("method", method, ("total",))
        confidence, n_resamples = (
            check_fraction("confidence", confidence),
            check_integer("n_resamples", n_resamples),
        )
        if isinstance(individuals, bool):
            followed = np.arange(len(self.rows_)) if individuals else NO_LINES
        else:
            followed = positions(individuals, self.rows_.labels, "individuals")
        run = Run.start(random_state, n_jobs, client, checkpoint, keep_replicates)
        sample = self._sample()
        resampler = McaResampler(method, sample.unit, n_resamples, run, self._solution, sample, followed)
        return Bootstrap.run(resampler, confidence, regions)

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        tags.input_tags.categorical = tags.input_tags.allow_nan = True
        return tags

    @property
    def _fitted(self) -> McaSolution:
        self._require_fit()
        return self._solution

    @property
    def _categories(self) -> CategoryDescription:
        self._require_fit()
        return self._description

    @property
    def _described(self) -> McaDescription:
        if not isinstance(description := self._categories, McaDescription):
            raise ValueError(
                "This MCA was fitted from chunks, and kept no individuals. Use transform on each chunk, "
                "or fit one frame: a sample, or the distinct rows with their frequency."
            )
        return description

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
        nobody, columns = Cloud.empty(solution.variances), solution.categories()
        notes = suspicions(solution, nobody, crossed.individuals)
        if crossed.blanks is None:
            notes.append(
                "With this many categories, a fit from chunks gives NaN for the eta squared and the "
                "correlations of variables that have missing values. Compute them from transform's scores."
            )
        warn(*notes)

        vars(self).pop("_design", None)
        self._solution, self._description = solution, BurtDescription(solution, passive, crossed)
        self.eigenvalues_, self.total_inertia_ = solution.eigenvalues, float(solution.inertias.sum())
        self.rows_, self.columns_, self.supplementary_rows_, self.notes_ = nobody, columns, nobody, notes
        self._fitted_columns = FittedColumns(
            crossed.columns, not isinstance(crossed.columns, pd.RangeIndex), "MCA"
        )
        return self

    def _passive_slots(self, responses: Responses, individuals: float) -> Integers:
        """Check the levels, and find those that are passive."""
        responses.check_levels(individuals)
        passive = responses.find(self.passive, "passive")
        return passive[~responses.is_missing[passive] | (self.missing == "category")]

    def _row_space(self, consolidate: bool) -> "PointSpace":
        _ = self._described  # Refuses a fit that kept no individuals.
        return super()._row_space(consolidate)

    def _with_axes(self, count: int) -> McaSolution:
        fitted = self._fitted
        enough = fitted.method == "joint" or count <= len(fitted.eigenvalues)
        return fitted if enough else McaSolution.of(fitted.table, fitted.method, count)

    def _noise_inertia(self) -> float:
        table = self._solution.table
        tester = mca_tester(self._solution, self._sample(), Run(seed=0, n_jobs=None))
        null = tester.test(1, _NOISE_RESAMPLES, alpha=0.05, stop=True).by_axis[0].null
        return float(1 / table.n_questions + np.quantile(null, 0.95))

    def _row_frequencies(self) -> Floats | None:
        return self._design.weights.frequencies

    def _heading(self) -> list[str]:
        table, (individuals, weighted, incomplete) = self._solution.table, self._description.headcount
        lines = [
            f"Multiple correspondence analysis ({self._solution.method}) of "
            f"{individuals:,.0f} {'weighted ' if weighted else ''}individuals, "
            f"{table.n_questions} questions and "
            f"{len(table.active):,} active categories",
            f"Total inertia {self.total_inertia_:.4g}",
        ]
        if self._solution.method == "joint" and self.eigenvalues_.size:
            diagonal = self.diagonal_inertia_
            explained = (self.eigenvalues_.sum() - diagonal) / (self.total_inertia_ - diagonal)
            lines.append(f"Together the axes show {explained:.1%} of the inertia between questions")
        if incomplete:
            treated = {"passive": "passive", "category": "categories", "impute": "imputed"}[table.missing]
            lines.append(f"Missing answers, from {incomplete:,.0f} individuals, are {treated}")
        return lines

    def _details(self) -> list[str]:
        parts = {title: frame for title, frame in self._own_tables().items() if frame.size}
        return [
            f"{title}\n"
            + (
                format_table(frame, ["greenacre", "benzecri"])
                if title == _RATES
                else format_table(frame.iloc[:, :2])
            )
            for title, frame in parts.items()
        ]

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        tables = {_RATES: self.rates_[: len(self.eigenvalues_)], "Questions: eta squared": self.eta2_}
        if isinstance(self._description, McaDescription):
            links = self._description.supplementary
            tables["Supplementary categories: v-tests"] = links.only(Category).v_tests()
        return tables | {"Supplementary numbers: correlations": self.supplementary_correlations_}


def _require_two(questions: int, individuals: float) -> None:
    if questions < 2 or individuals < 2:
        raise ValueError(
            f"MCA needs two active columns and two individuals, but has {questions} feature(s) and "
            f"{individuals:g} sample(s)."
        )


def _own_variables(frame: pd.DataFrame, design: Design) -> list[Number | Category]:
    """Read a copy, since results are computed on request and the caller may edit the frame before that."""
    return list(read_variables(frame.copy(), None, design.weights.frequencies))
