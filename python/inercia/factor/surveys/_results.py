"""What a fitted MCA says about its questions and categories."""

import numpy as np
import pandas as pd

from inercia.factor._cloud import Cloud
from inercia.tables._variables import Category
from inercia.views._text import format_table

from ._description import CategoryDescription, McaDescription
from ._plots import SurveyPlots
from ._solution import McaSolution

_RATES = "Rates of the axes above 1/Q"


class SurveyResults(SurveyPlots):
    """Each result is worked out when it is asked for."""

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
