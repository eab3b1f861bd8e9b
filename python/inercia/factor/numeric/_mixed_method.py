"""What FAMD and MFA say about their categories."""

import pandas as pd

from inercia.factor._cloud import Cloud

from ._description import by_variable
from ._inference import NumericInference


class MixedMethod(NumericInference):
    """A numeric method that also takes active categories."""

    @property
    def categories_(self) -> Cloud:
        """The active categories, each at the mean of its individuals. Contributions are in ``columns_``."""
        return self._described.categories

    @property
    def v_tests_(self) -> pd.DataFrame:
        """The v-test of each active category: a ranking only, since they built the axes."""
        return self._described.active.v_tests()

    @property
    def variable_contributions_(self) -> pd.DataFrame:
        """The fraction of each axis that each variable makes."""
        return by_variable(self._fitted, self._fitted.vectors**2)

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        return {
            "Variables: r or eta squared": self.eta2_,
            "Categories: means of the individuals": self.categories_.coordinates,
            **super()._own_tables(),
        }
