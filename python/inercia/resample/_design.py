"""How individuals were sampled, and the form in which their rows are resampled."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

import numpy as np
import pandas as pd

from inercia import kernels
from inercia._errors import listing, nearest, quote
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.tables._variables import in_order_of
from inercia.tables._weights import RowWeights

from ._intervals import few_units_factor

_RUNS = 16
_ONE_GROUP = pd.Index([0])


@dataclass(frozen=True, eq=False)
class Design:
    """Each row's weights, stratum and cluster. Clusters are told apart within their strata."""

    weights: RowWeights
    strata: "pd.Series[Any] | None"
    clusters: "pd.Series[Any] | None"

    @classmethod
    def read(cls, frame: pd.DataFrame, rows: Integers | None, **options: Any) -> tuple[Self, list[Hashable]]:
        """Read ``sample_weight``, ``frequency``, ``strata`` and ``clusters`` for some or all ``rows``.

        Each is a value for every row of ``frame``, or the label of one of its columns. Those are returned
        too.
        """
        columns = {
            option: _column(frame, option, given) for option, given in options.items() if given is not None
        }
        if rows is not None:
            columns = {option: column.iloc[rows] for option, column in columns.items()}
        index = frame.index if rows is None else frame.index[rows]
        weights = RowWeights.read(columns.get("sample_weight"), columns.get("frequency"), index)
        for option in columns.keys() & {"strata", "clusters"}:
            for row in index[columns[option].isna().to_numpy() & (weights.frequencies > 0)][:1]:
                raise ValueError(f"{option} is missing for row {quote(row)}. Fill it in, or drop that row.")
        used: list[Any] = [given for given in options.values() if given is not None and np.isscalar(given)]
        return cls(weights, columns.get("strata"), columns.get("clusters")), used

    @classmethod
    def simple(cls, count: int) -> Self:
        """Return the design of a simple random sample of ``count`` rows."""
        return cls(RowWeights.read(None, None, range(count)), None, None)

    @property
    def unit(self) -> str:
        """What is independent."""
        units = "individuals" if self.clusters is None else "clusters"
        return units if self.strata is None else f"{units} within strata"

    @property
    def exchangeable(self) -> bool:
        """Whether this is a simple random sample, in which any individual could stand for any other."""
        return self.strata is None and self.clusters is None and not self.weights.uneven

    def sample(self, answers: kernels.Answers) -> "Sample":
        """Prepare answers for resampling."""
        rows, design = self.merged(answers.codes)
        people = np.rint(design.masses * design.copies[design.unit_of_row] / self.weights.each[rows])
        return Sample(answers.take(rows), design, people, self.exchangeable, self.unit)

    def merged(self, variables: Iterable[np.ndarray[Any, Any]]) -> tuple[Integers, kernels.SurveyDesign]:
        """Sort and merge the rows, so that neither their order nor their repetition changes a replicate.

        Returns the position of each distinct row, and the design of those.
        """
        kept = np.flatnonzero(self.weights.frequencies > 0)
        (strata, names), (clusters, _) = _numbered(self.strata, kept), _numbered(self.clusters, kept)
        each = self.weights.each[kept]
        keys = [each, *(values[kept] for values in variables), clusters, strata]
        order, starts = _sorted(keys)
        counts, order = np.add.reduceat(self.weights.frequencies[kept][order], starts), order[starts]
        strata, masses = strata[order], each[order]
        if self.clusters is None:
            units, copies = np.arange(len(order)), counts.astype(np.int64)
        else:
            first = _changes([strata, clusters[order]])
            units, strata, masses = first.cumsum() - 1, strata[first], masses * counts
            copies = np.ones(len(strata), np.int64)
        if (alone := np.bincount(strata, copies) < 2).any():
            where = "The sample has" if self.strata is None else f"The stratum {listing(names[alone])} has"
            raise ValueError(
                f"{where} only one {'individual' if self.clusters is None else 'cluster'}, which shows no "
                "variation. Merge it with a similar one."
            )
        # Sorted answers would add to the same cell one after another, each waiting for the last.
        mixed = np.argsort(np.arange(len(order)) % (len(order) // _RUNS + 1), kind="stable")
        design = kernels.SurveyDesign(masses[mixed], units[mixed], copies, np.bincount(strata).cumsum())
        return kept[order[mixed]], design


@dataclass(frozen=True, eq=False)
class Sample:
    """Distinct rows of answers, with their design and the number of ``people`` in each."""

    answers: kernels.Answers
    design: kernels.SurveyDesign
    people: Floats
    exchangeable: bool
    unit: str

    @property
    def widening(self) -> float:
        """The allowance for a sample of few units."""
        return widening(self.design)

    def individuals(self) -> kernels.Answers:
        """Repeat each row of an exchangeable sample as often as it occurs."""
        count = int(self.design.copies.sum())
        require_memory(
            32 * count * len(self.answers.codes),
            f"Shuffling {count:,} individuals",
            'Use scheme="bootstrap".',
        )
        return self.answers.take(
            np.repeat(np.arange(len(self.design.masses)), self.design.copies[self.design.unit_of_row])
        )


def widening(design: kernels.SurveyDesign) -> float:
    """Return the factor on standard errors that allows for a sample of few units."""
    return few_units_factor(np.bincount(design.unit_of_row, design.masses).astype(float), design.copies)


def _column(frame: pd.DataFrame, option: str, given: Any) -> "pd.Series[Any]":
    if not np.isscalar(given):
        values = in_order_of(frame.index, given, name=option)
        if values.shape[1] > 1:
            raise ValueError(f"{option} must have one value for each row, not {values.shape[1]}.")
        return values.iloc[:, 0]
    if given not in frame.columns:
        raise ValueError(
            f"{option} names {quote(given)}, which is not a column. The nearest is "
            f"{nearest(given, frame.columns)}."
        )
    column: pd.Series[Any] = frame[given]
    return column


def _numbered(labels: "pd.Series[Any] | None", rows: Integers) -> tuple[Integers, pd.Index]:
    if labels is None:
        return np.zeros(len(rows), np.int64), _ONE_GROUP
    codes, names = labels.iloc[rows].factorize(sort=True)
    return codes.astype(np.int64), pd.Index(names)


def _sorted(keys: list[np.ndarray[Any, Any]]) -> tuple[Integers, Integers]:
    """Return the order of the rows, by the last key first, and the place where each distinct one starts."""
    # Within clusters and strata, one continuous variable usually settles it.
    for used in (keys[-3:], keys):
        order = np.lexsort(used)
        starts = np.flatnonzero(_changes(key[order] for key in used))
        if len(starts) == len(order):
            break
    return order, starts


def _changes(keys: Iterable[np.ndarray[Any, Any]]) -> np.typing.NDArray[np.bool_]:
    """Tell which places differ from the one before in any key. The first does."""
    return np.append(True, reduce(np.logical_or, (key[1:] != key[:-1] for key in keys)))
