"""Segmentation: a tree of binary splits that explains one response."""

import numbers
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import ClassifierTags, RegressorTags, Tags
from sklearn.utils.metaestimators import available_if

from inercia._errors import check_choice, check_fraction, check_integer, quote, warn
from inercia.kernels._arguments import Floats, Integers
from inercia.kernels._segmentation import Segments, SplitLimits, grow_segments
from inercia.models._supervised import Scoring, split_response
from inercia.tables._estimator import Estimator
from inercia.tables._groups import split_weights
from inercia.tables._inputs import Weights
from inercia.tables._labelled import Labels
from inercia.tables._numeric import NumericTable
from inercia.tables._weights import RowWeights
from inercia.views._segments import outline
from inercia.views._tabular import Tabular
from inercia.views._text import Text

from ._inputs import Predictors, Response
from ._rules import GrownTree

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class SegmentationTree(Scoring, Tabular, Estimator):
    """Divides the rows in two, again and again, by the largest inertia of the response between the parts.

    Every threshold of a number is tried, and the best grouping of up to 16 levels is found. So is that of
    more levels, for a number or two classes, unless it leaves a part too small; a warning tells if a better
    split may have been missed. Missing values go to the side that suits them best. Where the fit met none
    they go to the larger side, as does a level that the node did not hold.

    Parameters
    ----------
    max_depth : int or None
        The most splits from the root to a leaf.
    min_split, min_leaf : int
        The fewest individuals in a node that is split, and in each of its parts.
    min_gain : float
        The least share of the whole sample's inertia that a split must explain.
    max_within : float
        The largest share of its node's inertia that a split may leave within the two parts.
    alpha : float or None
        The level of a test of each split, which allows for the search over predictors and splits. The best
        split that passes is made. None makes no test.
    response : {"auto", "numeric", "categorical"}
        By default text, truth values and pandas categories are classes, and numbers are numbers.
    categorical : labels, optional
        Predictors whose numbers are codes. An ordered pandas category is cut only between neighbours.
    unseen : {"error", "missing"}
        What a level of new rows is, if no fitted row had it.
    n_jobs : int or None
        Threads; None uses every core. Results do not depend on it.

    Attributes
    ----------
    nodes_, rules_, subtrees_ : pandas.DataFrame
    importances_ : pandas.Series
    r_squared_ : float
    classes_ : array
    notes_ : list of str

    Examples
    --------
    >>> data = pd.DataFrame({"hours": range(40), "passed": ["no"] * 15 + ["yes"] * 25})
    >>> SegmentationTree().fit(data, "passed").rules_[["rule", "n", "class"]].to_numpy().tolist()
    [['hours < 14.5', 15, 'no'], ['hours >= 14.5', 25, 'yes']]
    """

    def __init__(
        self,
        max_depth: int | None = None,
        *,
        min_split: int = 2,
        min_leaf: int = 5,
        min_gain: float = 0.0,
        max_within: float = 1.0,
        alpha: float | None = 0.05,
        response: Literal["auto", "numeric", "categorical"] = "auto",
        categorical: Labels | None = None,
        unseen: Literal["error", "missing"] = "error",
        n_jobs: int | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.min_split = min_split
        self.min_leaf = min_leaf
        self.min_gain = min_gain
        self.max_within = max_within
        self.alpha = alpha
        self.response = response
        self.categorical = categorical
        self.unseen = unseen
        self.n_jobs = n_jobs

    def fit(
        self, X: Any, y: Any, sample_weight: Weights | None = None, frequency: Weights | None = None
    ) -> Self:
        """Grow the tree. ``y`` holds the response, or names a column of ``X``."""
        limits = self._checked_limits()
        X, sample_weight, frequency = split_weights(X, sample_weight, frequency)
        X, rows, y = split_response(X, y)
        weights = RowWeights.read(sample_weight, frequency, rows)
        predictors, table = Predictors.learn(X, self.categorical, weights.frequencies)
        response, values = Response.read(y, rows, self.response, weights.frequencies)
        segments = self._grow(table, predictors, values, response.dimensions, weights, limits)
        self._tree = GrownTree(segments, predictors, response)
        self._limits = limits
        self._fitted_columns = predictors.fitted
        self.notes_ = []
        if segments.nodes["inertia"][0] == 0:
            self.notes_.append(f"The response {quote(response.name)} is constant: there is nothing to split.")
        if inexact := np.count_nonzero(segments.nodes["exact"] == 0):
            self.notes_.append(
                f"In {inexact:,} of the nodes a predictor had more than 16 levels, and not every "
                "grouping was tried, so a better one may exist. Merge rare levels for an exact search."
            )
        warn(*self.notes_)
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the mean, or the commonest class, of each row's leaf."""
        return self._grown.predictions[self._leaves(X)]

    def _has_classes(self) -> bool:
        if self.__sklearn_is_fitted__():
            return self._tree.response.classes is not None
        return self.response == "categorical"

    @available_if(_has_classes)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Return the share of each of ``classes_`` in each row's leaf."""
        return self._grown.shares[self._leaves(X)]

    def apply(self, X: Any) -> NDArray[Any]:
        """Return the number of each row's leaf, as in ``rules_``."""
        return self._grown.numbers.to_numpy()[self._tree.places.argsort()][self._leaves(X)]

    @property
    def classes_(self) -> NDArray[Any]:
        """The classes of a categorical response."""
        if (classes := self._grown.response.classes) is None:
            raise AttributeError('A numeric response has no classes. For codes, set response="categorical".')
        return classes

    @property
    def nodes_(self) -> pd.DataFrame:
        """Every node, with the ``gain`` in inertia and the ``pvalue`` of its split.

        Node k has the children 2k, which has the lower mean or more of the first class, and 2k + 1. Inertias
        are sums of squares, of the indicators of the classes if there are any.
        """
        return self._grown.nodes()

    @property
    def rules_(self) -> pd.DataFrame:
        """The leaves, each with the rule that describes its rows."""
        return self._grown.rules()

    @property
    def subtrees_(self) -> pd.DataFrame:
        """The share of inertia left ``within`` the leaves of each tree that is best at some ``price``.

        The price is what a split costs, as a share of the inertia. A tree is best from its price upward.
        """
        return self._grown.subtrees()

    @property
    def importances_(self) -> "pd.Series[float]":
        """The share of the inertia that the splits on each predictor explain."""
        return pd.Series(self._grown.explained(), self._fitted_columns.labels, name="explained")

    @property
    def r_squared_(self) -> float:
        """The share of the inertia that lies between the leaves."""
        return float(self._grown.explained().sum())

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the rules, the importances, the nodes and the subtrees."""
        return {
            "Rules": self.rules_,
            "Importances": self.importances_.to_frame(),
            "Nodes": self.nodes_,
            "Subtrees": self.subtrees_,
        }

    def summary(self) -> Text:
        """Write the tree as an indented list."""
        nodes, alpha = self.nodes_, self._limits.alpha
        leaves = nodes["leaf"].sum()
        lines = [
            f"Segmentation of {self._tree.response.name} on {nodes['n'].iloc[0]:,} individuals: "
            f"{leaves:,} {'leaves explain' if leaves > 1 else 'leaf explains'} "
            f"{self.r_squared_:.1%} of the inertia.",
            "Splits are not tested."
            if alpha is None
            else f"Each split is significant at {100 * alpha:g}%, allowing for the search."
            if leaves > 1
            else f"No split within the limits is significant at {100 * alpha:g}%, allowing for the search.",
            "",
            *outline(nodes, self._tree.response.classes),
            *(f"Note: {note}" for note in self.notes_),
        ]
        return Text("\n".join(lines))

    def plot(self, max_depth: int = 4, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the tree down to ``max_depth``."""
        from inercia.views._segment_plot import draw_segments

        response = self._grown.response
        depth = check_integer("max_depth", max_depth, 0)
        return draw_segments(self.nodes_, response.name, response.classes, depth, ax)

    def __sklearn_tags__(self) -> Tags:
        tags: Tags = super().__sklearn_tags__()  # type: ignore[no-untyped-call]
        if self._has_classes():
            tags.estimator_type, tags.classifier_tags = "classifier", ClassifierTags()
        else:
            tags.estimator_type, tags.regressor_tags = "regressor", RegressorTags()
        tags.target_tags.required = tags.input_tags.allow_nan = True
        return tags

    @property
    def _grown(self) -> GrownTree:
        self._require_fit()
        return self._tree

    def _leaves(self, X: Any) -> Integers:
        check_choice("unseen", self.unseen, ("error", "missing"))
        return self._tree.segments.descend(self._tree.predictors.code(X, self.unseen == "error").arrays)

    def _checked_limits(self) -> SplitLimits:
        check_choice("response", self.response, ("auto", "numeric", "categorical"))
        check_choice("unseen", self.unseen, ("error", "missing"))
        for name, share in (("min_gain", self.min_gain), ("max_within", self.max_within)):
            if not isinstance(share, numbers.Real) or not 0 <= float(share) <= 1:
                raise ValueError(f"{name} must be a share of inertia from 0 to 1, not {share!r}.")
        return SplitLimits(
            2**62 if self.max_depth is None else check_integer("max_depth", self.max_depth, 0),
            check_integer("min_split", self.min_split, 2),
            check_integer("min_leaf", self.min_leaf),
            float(self.min_gain),
            float(self.max_within),
            None if self.alpha is None else check_fraction("alpha", self.alpha),
        )

    def _grow(
        self,
        table: NumericTable,
        predictors: Predictors,
        response: Floats,
        dimensions: int,
        weights: RowWeights,
        limits: SplitLimits,
    ) -> Segments:
        """Pass the predictors in the order of their names, which settles the last ties."""
        labels, vectors = table.columns.tolist(), table.vectors()
        order = sorted(range(len(labels)), key=lambda j: str(labels[j]) if table.named else "")
        used = slice(None) if weights.frequencies.all() else weights.frequencies > 0
        segments = grow_segments(
            np.array([vectors[j][used] for j in order], np.float64),
            [labels[j] in predictors.levels and labels[j] not in predictors.ordered for j in order],
            response[used],
            dimensions,
            weights.masses[used],
            weights.frequencies[used],
            limits,
            self.n_jobs,
        )
        segments.nodes["predictor"] = np.array([*order, -1])[segments.nodes["predictor"]]
        return segments
