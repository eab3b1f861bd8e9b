"""Factor analysis of mixed data: numbers as in PCA, and categories as in MCA, on the same axes."""

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Integers
from inercia.tables._labelled import Labels, positions
from inercia.tables._mixed import holds_numbers

from ._method import Missing, Roles
from ._mixed_method import MixedMethod


class FAMD(MixedMethod):
    """Factor analysis of mixed data. Each variable, of either kind, can add at most 1 to an eigenvalue.

    Parameters
    ----------
    n_components : int or None
        The most axes to keep; None keeps all. Imputation fits this many at once.
    categorical : list of column labels, optional
        Numeric columns that hold codes. Text, truth values and pandas categories are always categorical.
    supplementary : list of column labels, optional
        Variables that only describe the axes.
    supplementary_rows : list of row labels, optional
    missing : {"error", "impute"}
        Refuse a missing value, or complete it by regularised iterative imputation on the kept axes.

    Attributes
    ----------
    eigenvalues_ : array
    total_inertia_ : float
    rows_, columns_ : Cloud
        A number lies at its correlations with the axes, and a category at the mean of its individuals'
        standard coordinates.
    categories_, supplementary_rows_, supplementary_columns_, supplementary_categories_ : Cloud
    notes_ : list of str

    Examples
    --------
    >>> people = pd.DataFrame({"age": [20, 30, 50, 60], "owner": ["no", "no", "yes", "yes"]})
    >>> FAMD().fit(people).eigenvalues_.round(4).tolist()
    [1.9487, 0.0513]
    """

    _title = "Factor analysis of mixed data"

    def __init__(
        self,
        n_components: int | None = 5,
        categorical: Labels | None = None,
        supplementary: Labels | None = None,
        supplementary_rows: Labels | None = None,
        missing: Missing = "error",
    ) -> None:
        self.n_components = n_components
        self.categorical = categorical
        self.supplementary = supplementary
        self.supplementary_rows = supplementary_rows
        self.missing = missing

    def _roles(self, whole: pd.DataFrame, design: Integers) -> Roles:
        extra = positions(self.supplementary, whole.columns, "supplementary")
        active = np.delete(np.arange(whole.shape[1]), np.append(extra, design))
        categorical = np.array([not holds_numbers(column) for _, column in whole.items()])
        categorical[positions(self.categorical, whole.columns, "categorical")] = True
        coded = whole.columns[extra[categorical[extra]]]
        return Roles(active, categorical[active], np.ones(len(active), bool), extra, coded)
