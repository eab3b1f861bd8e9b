"""What the plots need to know of PCA, FAMD and MFA."""

import numpy as np
import pandas as pd

from inercia.factor._cloud import Cloud
from inercia.factor._individuals import IndividualsMethod
from inercia.factor._scene import MapOptions, Variable
from inercia.tables._variables import Category

from ._description import NumericDescription
from ._solution import NumericSolution


class NumericPlots(IndividualsMethod):
    """Numbers are arrows, and categories are points."""

    _solution: NumericSolution
    _description: NumericDescription

    def _map_clouds(self) -> dict[str, Cloud]:
        return {**self._clouds(), "Supplementary categories": self._description.extra_categories}

    def _placed(self, name: str, cloud: Cloud, options: MapOptions) -> tuple[pd.DataFrame, bool]:
        """Put supplementary categories on the scale of the active ones, or else among their individuals."""
        if name != "supplementary categories":
            return super()._placed(name, cloud, options)
        if not self._solution.layout.coding.is_level.any():
            return super()._placed("rows", cloud, options)
        principal = options.is_principal("columns")
        return cloud.standard_coordinates.div(1 if principal else np.sqrt(self.eigenvalues_)), principal

    def _numeric_columns(self, cloud: Cloud) -> np.typing.NDArray[np.bool_]:
        return ~self._solution.layout.coding.is_level if cloud.active else np.ones(len(cloud), bool)

    def _variables(self) -> list[Variable]:
        answers = self._solution.layout.coding.answers
        described = [one for one in self._description.variables if isinstance(one, Category)]
        return [*map(Variable.of, answers.questions if answers else []), *map(Variable.of, described)]
