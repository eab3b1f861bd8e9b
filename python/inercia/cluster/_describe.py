"""Describes groups, and the axes of a factor method, by numeric and categorical variables."""

from functools import partial
from typing import Any, Literal

import numpy as np
import pandas as pd

from inercia.kernels._arguments import Floats
from inercia.kernels._trees import require_rows_by_groups
from inercia.resample._run import RandomState
from inercia.tables._groups import split_weights
from inercia.tables._inputs import Weights, is_series
from inercia.tables._labelled import Labels, positions
from inercia.tables._variables import Category, Number, as_frame, in_order_of
from inercia.tables._weights import RowWeights

from ._contrasts import contrast_number
from ._crosstab import contrast_category
from ._describer import Describer
from ._description import AxesDescription, GroupDescription
from ._links import standardized
from ._spaces import PointSpace


def describe_groups(
    data: Any,
    groups: Any,
    *,
    sample_weight: Weights | None = None,
    frequency: Weights | None = None,
    categorical: Labels | None = None,
    active: Labels | None = None,
    nominal: bool = False,
    chi_square: Literal["auto", "pearson"] = "auto",
    random_state: RandomState = None,
) -> GroupDescription:
    """Say what sets each group of rows apart.

    Each variable is described on the rows where it was observed. Typical and distinctive rows are measured on
    all the variables, with numbers standardized and categories at chi-square distances.

    Parameters
    ----------
    data : frame or array
        One row for each individual. Text, booleans and pandas categories are categorical.
    groups : column label, Series or array
        The group of each row. Rows that have none are left out.
    sample_weight, frequency : array, mapping or column label, optional
        Sampling weights, whose scale changes nothing, and counts of identical rows.
    categorical : list of labels, optional
        Columns whose numbers are codes.
    active : list of labels, optional
        Columns that were used to form the groups. They get v-tests, and no p-values.
    nominal : bool
        Give the active columns p-values too, labelled as nominal.
    chi_square : {"auto", "pearson"}
        ``"auto"`` simulates the p-values of a categorical variable that would need expected counts of 5.
    random_state : int, generator or None

    Examples
    --------
    >>> data = pd.DataFrame({"age": [20, 22, 24, 60, 62, 64], "retired": list("nnnyyy")})
    >>> describe_groups(data, "retired").v_tests.round(2).to_dict("index")
    {'age': {'n': -2.23, 'y': 2.23}}
    """
    frame, sample_weight, frequency = split_weights(as_frame(data), sample_weight, frequency)
    if pd.api.types.is_list_like(groups) and not (isinstance(groups, tuple) and groups in frame.columns):
        column = _group_column(groups, frame.index, isinstance(data, pd.DataFrame | pd.Series))
    else:
        (place,) = positions([groups], frame.columns, "groups")
        column, frame = frame.iloc[:, place], as_frame(frame.drop(columns=frame.columns[place]))
    weights = RowWeights.read(sample_weight, frequency, frame.index)
    coded = Category.read(column.name or "Group", column, weights.frequencies > 0)
    if not len(coded.levels):
        raise ValueError("No row has a group. Give at least one row with weight a group that is not missing.")
    describer = Describer.read(
        frame, weights.without(coded.missing), pd.Index([]), categorical, active, nominal
    )
    return describer.by_groups(coded, partial(_mixed_distances, describer, coded), chi_square, random_state)


def describe_axes(
    space: PointSpace, data: Any, categorical: Labels | None, active: Labels | None, nominal: bool
) -> AxesDescription:
    """Say what goes with each coordinate of the points."""
    describer = Describer.read(space.read(data), space.weights, space.variables, categorical, active, nominal)
    return describer.by_axes(space.points)


def _group_column(groups: Any, rows: pd.Index, labelled: bool) -> "pd.Series[Any]":
    if np.ndim(groups) != 1:
        raise ValueError(
            f"groups must be a column's label or one value for each row, not of shape {np.shape(groups)}."
        )
    if len(groups) != len(rows) and not isinstance(groups, pd.Series):
        raise ValueError(f"groups has {len(groups):,} entries for {len(rows):,} rows. Give one for each.")
    if isinstance(groups, pd.Series):
        return in_order_of(rows, groups, labelled=labelled, name="groups").iloc[:, 0]
    return as_frame(groups if is_series(groups) else pd.Series(groups)).iloc[:, 0]


def _mixed_distances(describer: Describer, groups: Category) -> Floats:
    """Return squared distances from rows to centres. A missing value stands at the overall mean."""
    require_rows_by_groups(len(describer.rows), len(groups.levels))
    squared = np.zeros((len(groups.levels), len(describer.rows)))
    for variable in describer.variables:
        if isinstance(variable, Number):
            x = standardized(variable, describer.weights)
            for line, centre in zip(
                squared, contrast_number(x, groups, describer.weights).means[0], strict=True
            ):
                line += (x - centre) ** 2
            continue
        contrast = contrast_category(variable, groups, describer.weights, None)
        overall = contrast.overall
        shares = np.where(contrast.counts > 0, contrast.means, overall[:, None]).T
        to_level = (shares**2 @ (1 / overall))[:, None] + (1 - 2 * shares) / overall
        to_mean = (shares - overall) ** 2 @ (1 / overall)
        places = np.where(variable.missing, -1, variable.codes)
        for line, choices in zip(squared, np.column_stack([to_level, to_mean]), strict=True):
            line += choices[places]
    return np.maximum(squared, 0, out=squared).T
