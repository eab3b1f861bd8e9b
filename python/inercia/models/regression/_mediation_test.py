"""The result of testing the paths of a mediation model."""

from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from inercia.resample._pvalues import SimulatedTest
from inercia.views._tabular import Tabular
from inercia.views._text import format_table

from ._term_tests import as_table


@dataclass(frozen=True, repr=False, eq=False)
class MediationTest(Tabular):
    """Whether each path is there, and so whether an effect passes through each mediator.

    Attributes
    ----------
    by_path : dict of SimulatedTest
        The test of each path, with its null distribution.
    mediators : list
        Their labels.
    scheme, unit : str
        How replicates were made, and what was taken to be independent.
    seed : int
        Pass it as ``random_state`` to repeat the test.
    """

    by_path: dict[Hashable, SimulatedTest]
    mediators: list[Hashable]
    scheme: str
    unit: str
    seed: int

    @cached_property
    def paths(self) -> pd.DataFrame:
        """For each path: statistic, pvalue, its standard_error, and n_resamples."""
        return as_table(self.by_path)

    @cached_property
    def indirect(self) -> pd.DataFrame:
        """The pvalue of each mediator: the larger of those of its two paths, since either could be absent."""
        larger = [max(self.by_path[f"{path}: {name}"].pvalue for path in "ab") for name in self.mediators]
        return pd.DataFrame({"pvalue": larger}, self.mediators)

    @property
    def pvalue(self) -> float:
        """The p-value of any indirect effect, with Bonferroni's allowance for the number of mediators."""
        return min(1.0, len(self.mediators) * float(self.indirect["pvalue"].min()))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the tests of the indirect effects, and of the paths."""
        paths = self.paths.assign(unit=self.unit, seed=str(self.seed))
        return {"Tests of the indirect effects": self.indirect, "Tests of the paths": paths}

    def __repr__(self) -> str:
        return (
            f"Test of the paths by {self.scheme} (unit: {self.unit}; seed {self.seed})\n"
            f"Any indirect effect: p = {self.pvalue:.4g}\n{format_table(self.indirect)}\n"
            f"{format_table(self.paths)}"
        )
