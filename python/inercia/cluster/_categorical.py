"""Ward's method for binary and nominal variables with weights, after Pardo and Bautista."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from inercia._errors import check_choice, listing, quote, warn
from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._cluster import linkage_of_codes
from inercia.tables._inputs import LineNames, Weights, read_categories, read_weights
from inercia.views._tabular import Tabular

from ._apc import follows_variables
from ._tree import merges_of

# Heights that agree to about 2e-13 count as tied, so a variable this light may not break a tie.
_LEAST_SHARE = 1e-11
_MANY_CATEGORIES = 50


@dataclass(frozen=True, eq=False)
class CategoricalTree(Tabular):
    """A tree of rows that are described by categories.

    Attributes
    ----------
    linkage : numpy.ndarray
        SciPy's matrix, whose heights are ``sqrt(2 * heights)``.
    heights : numpy.ndarray
        Pardo and Bautista's height of each merge: the rise in the within sum of squares.
    variable_weights : pandas.Series
        The variables kept, heaviest first, each with its own weight and those of its twins.
    dropped : pandas.DataFrame
        The other variables, with their ``weight``, the ``reason`` (``"constant"``, ``"duplicate"`` or
        ``"no weight"``) and, for a duplicate, the ``twin`` that inherited the weight.
    is_apc : bool
        Whether the tree splits on the first variable kept, each side on the second, and so on.
    """

    linkage: Floats
    heights: Floats
    variable_weights: "pd.Series[float]"
    dropped: pd.DataFrame
    is_apc: bool

    @property
    def total_inertia(self) -> float:
        """The total sum of squares, which the heights add up to."""
        return float(self.heights.sum())

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the variables kept and dropped, and the merges with Pardo and Bautista's heights."""
        dropped = {"Dropped variables": self.dropped} if len(self.dropped) else {}
        merges = merges_of(self.linkage).assign(height=self.heights)
        return {"Variable weights": self.variable_weights.to_frame(), **dropped, "Merges": merges}


def categorical_ward(
    X: Any, variable_weights: Weights | str = "equal", *, force_apc: bool = False, n_jobs: int | None = None
) -> CategoricalTree:
    """Cluster rows of binary and nominal variables by Ward's method.

    The squared distance between two rows is the total weight of the variables on which they differ. Of tied
    pairs, the one nearest the top left of the distance table merges, and takes the earlier position. Ties are
    the rule with such data, so the order of the rows matters.

    Parameters
    ----------
    X : array or frame
        One row for each individual. Every distinct value of a column is a category.
    variable_weights : "equal", "powers_of_two", array or mapping
        Rescaled to add up to 1 before any variable is dropped, so that dropping changes no height.
        ``"powers_of_two"`` gives each column half the weight of the one before. That favours the APC tree,
        but does not guarantee it.
    force_apc : bool
        Build the APC tree for certain, by sorting. The heights are still rises in the within sum of squares,
        so a merge can be lower than one inside it.
    n_jobs : int, optional
        The number of threads, by default all cores. It does not change the result.

    Examples
    --------
    >>> answers = pd.DataFrame({"smokes": [1, 1, 0, 0], "drinks": [1, 0, 1, 0]})
    >>> tree = categorical_ward(answers, [0.75, 0.25])
    >>> tree.heights.round(3).tolist(), tree.is_apc
    ([0.125, 0.125, 0.75], True)
    """
    codes, labels = read_categories(X)
    weights = _shares(variable_weights, labels)
    kept, dropped = _reduce(codes, weights, labels)
    names = pd.Index(labels.columns)[list(kept)]
    shares = pd.Series(list(kept.values()), index=names, name="weight", dtype=float)
    codes = codes[:, list(kept)]
    _refuse_identifiers(codes, names)
    if not force_apc and len(faint := names[shares < _LEAST_SHARE * shares.max()]):
        warn(
            f"The weights of {listing(faint)} are too small beside the largest to decide between otherwise "
            "equal merges. Use less uneven weights, or force_apc=True for a strict order of importance."
        )
    if kept:
        tree = linkage_of_codes(codes, shares, nested=force_apc, n_jobs=n_jobs)
    else:
        tree = linkage_of_codes(np.zeros((len(codes), 1)), n_jobs=n_jobs)
    return CategoricalTree(tree, tree[:, 2] ** 2 / 2, shares, dropped, follows_variables(tree, codes))


def _shares(variable_weights: Weights | str, labels: LineNames) -> Floats:
    if isinstance(variable_weights, str):
        check_choice("variable_weights", variable_weights, ("equal", "powers_of_two"))
        weights = (1.0 if variable_weights == "equal" else 0.5) ** np.arange(len(labels.columns))
    else:
        weights = read_weights("variable_weights", variable_weights, labels.columns, "column")
        weights = weights / weights.max()
    shares: Floats = weights / weights.sum()
    return shares


def _reduce(codes: Integers, weights: Floats, labels: LineNames) -> tuple[dict[int, float], pd.DataFrame]:
    """Return the weight of each column to keep, heaviest first, and the table of the others.

    Codes are numbered by first appearance, so complementary or relabelled variables have equal codes.
    """
    kept: dict[int, float] = {}
    first_with: dict[bytes, int] = {}
    dropped: dict[int, tuple[float, str, object]] = {}
    for k in np.argsort(-weights, kind="stable").tolist():
        if weights[k] == 0 or not codes[:, k].any():
            dropped[k] = weights[k], "no weight" if weights[k] == 0 else "constant", None
            continue
        twin = first_with.setdefault(codes[:, k].tobytes(), k)
        kept[twin] = kept.get(twin, 0) + weights[k]
        if twin != k:
            dropped[k] = weights[k], "duplicate", labels.columns[twin]
    table = pd.DataFrame(
        [dropped[k] for k in sorted(dropped)],
        index=pd.Index(labels.columns)[sorted(dropped)],
        columns=["weight", "reason", "twin"],
        dtype=object,
    )
    return dict(sorted(kept.items(), key=lambda item: (-item[1], item[0]))), table.astype({"weight": float})


def _refuse_identifiers(codes: Integers, names: "pd.Index[Any]") -> None:
    for name, categories in zip(names, codes.max(axis=0) + 1, strict=True):
        if categories > max(_MANY_CATEGORIES, len(codes) / 2):
            raise ValueError(
                f"Column {quote(name)} has {categories:,} different values in {len(codes):,} rows, like an "
                "identifier or a measurement. Drop it, or group its values into categories."
            )
