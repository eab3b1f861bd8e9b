"""What the plots need to know of an MCA."""

import numpy as np

from inercia.factor._individuals import IndividualsMethod
from inercia.factor._scene import Variable
from inercia.kernels._arguments import Floats
from inercia.resample._pvalues import SimulatedTest

from ._description import CategoryDescription
from ._solution import McaSolution


class SurveyPlots(IndividualsMethod):
    """Part of `MCA`."""

    _solution: McaSolution
    _description: CategoryDescription

    def _variables(self) -> list[Variable]:
        return list(
            map(
                Variable.of,
                [*self._solution.table.responses.questions, *self._description.supplementary_variables],
            )
        )

    def _null_eigenvalues(self, null: Floats, test: SimulatedTest, eigenvalue: float) -> Floats:
        """The statistic is what association adds to the eigenvalue of the indicator table."""
        change, method = null - test.statistic, self._solution.method
        if method == "indicator":
            return np.maximum(eigenvalue + change, 0)
        questions = self._solution.table.n_questions
        rate = 1 if method == "burt" else questions / (questions - 1)
        return np.asarray(np.maximum(np.sqrt(eigenvalue) + rate * change, 0) ** 2)
