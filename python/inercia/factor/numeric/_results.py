"""What a fitted PCA, FAMD or MFA says about its variables."""

import numpy as np
import pandas as pd

from inercia.factor._cloud import Cloud
from inercia.tables._variables import Category, Number
from inercia.views._text import axis_names

from ._description import NumericDescription, by_variable
from ._plots import NumericPlots
from ._solution import NumericSolution


class NumericResults(NumericPlots):
    """Each result is worked out when it is asked for."""

    _title: str
    _n_individuals: float
    _n_imputed: int
    _weighted: bool

    @property
    def correlations_(self) -> pd.DataFrame:
        """The correlation of each active number with each axis."""
        fitted, coding = self._fitted, self._fitted.layout.coding
        numbers = ~coding.is_level
        return pd.DataFrame(
            fitted.correlations[numbers], coding.labels[numbers], axis_names(len(fitted.eigenvalues))
        )

    @property
    def eta2_(self) -> pd.DataFrame:
        """The share of each axis's variance that each variable explains: for a number, r squared."""
        fitted = self._fitted
        others = np.where(fitted.layout.coding.is_level, 1 - fitted.spread.means, 1)
        return by_variable(fitted, fitted.correlations**2 * others[:, None])

    @property
    def supplementary_columns_(self) -> Cloud:  # type: ignore[override]
        """The supplementary numbers, placed as active ones are."""
        return self._described.extra_numbers(self._is_scaled or bool(self._solution.layout.group_sizes.size))

    @property
    def supplementary_categories_(self) -> Cloud:
        """The supplementary categories, each at the mean of its individuals."""
        return self._described.extra_categories

    @property
    def supplementary_correlations_(self) -> pd.DataFrame:
        """The correlation of each supplementary number with each axis."""
        return self._described.supplementary.only(Number).places()

    @property
    def supplementary_eta2_(self) -> pd.DataFrame:
        """The share of each axis's variance that each supplementary variable explains."""
        return self._described.supplementary.eta2()

    @property
    def supplementary_v_tests_(self) -> pd.DataFrame:
        """The v-test of each supplementary category and number, allowing for weights but not clusters."""
        return self._described.supplementary.v_tests()

    @property
    def _is_scaled(self) -> bool:
        return bool(self._solution.layout.scaled.all())

    @property
    def _fitted(self) -> NumericSolution:
        self._require_fit()
        return self._solution

    @property
    def _described(self) -> NumericDescription:
        self._require_fit()
        return self._description

    def _heading(self) -> list[str]:
        coding = self._solution.layout.coding
        kinds = {"numeric": np.sum(~coding.categorical), "categorical": np.sum(coding.categorical)}
        variables = " and ".join(f"{count:,} {kind}" for kind, count in kinds.items() if count)
        lines = [
            f"{self._title} of {self._n_individuals:,.0f} {'weighted ' * self._weighted}individuals "
            f"and {variables} variables",
            f"Total inertia {self.total_inertia_:.4g}",
        ]
        return [*lines, f"{self._n_imputed:,} missing values are imputed"] if self._n_imputed else lines

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        return {
            "Supplementary categories": self.supplementary_categories_.coordinates,
            "Supplementary categories: v-tests": self._description.supplementary.only(Category).v_tests(),
        }
