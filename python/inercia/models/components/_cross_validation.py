"""The error of prediction of PLS or PCR, for each number of components."""

import numbers
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from inercia._errors import check_integer, quote
from inercia.kernels._arguments import Floats, Integers, require_memory
from inercia.kernels._component_regression import ComponentModel, fold_errors
from inercia.resample._run import RandomState, Run
from inercia.tables._variables import in_order_of
from inercia.views._tabular import Tabular
from inercia.views._text import format_table

from ._observations import Observations

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidation(Tabular):
    """How well models of 0, 1, 2... components predict rows that they were not fitted on.

    Attributes
    ----------
    rmse : pandas.DataFrame
        The root mean squared error, with a row for each number of components and a column for each response.
    q_squared : pandas.DataFrame
        The share of the squared error with no component that the components remove.
    best : int
        The number of components with the largest mean ``q_squared``: the smallest of equals.
    title, scheme : str
        The method, and how the folds were made.
    seed : int or None
        That of random folds. Pass it as ``random_state`` to repeat them.
    """

    title: str
    rmse: pd.DataFrame
    scheme: str
    seed: int | None

    @classmethod
    def run(
        cls,
        title: str,
        data: Observations,
        model: ComponentModel,
        folds: Any,
        random_state: RandomState,
        n_jobs: int | None,
    ) -> Self:
        """Leave out each fold in turn."""
        seed, weights = None, data.weights
        if isinstance(folds, str) and folds == "loo":
            rows = np.flatnonzero(weights.frequencies)
            masses, sizes, kept = weights.masses[rows], np.ones_like(rows), 1 - 1 / weights.frequencies[rows]
            scheme = "leave-one-out"
        else:
            if isinstance(folds, numbers.Integral):
                seed, count = Run.start(random_state, n_jobs).seed, int(weights.frequencies.sum())
                rows, codes, masses = _dealt(data, check_integer("folds", folds, 2, count), seed)
            else:
                rows, codes, masses = _given(data, folds)
            order, sizes = codes.argsort(kind="stable"), np.bincount(codes)
            rows, masses, kept = rows[order], masses[order], np.zeros(len(sizes))
            scheme = f"{len(sizes):,} given folds" if seed is None else f"{len(sizes):,} folds, seed {seed}"
        errors = fold_errors(data.weighted(rows, masses), sizes, kept, model, n_jobs)
        index = pd.RangeIndex(len(errors), name="components")
        return cls(title, pd.DataFrame(np.sqrt(errors / masses.sum()), index, data.responses), scheme, seed)

    @property
    def q_squared(self) -> pd.DataFrame:
        """The share of the squared error with no component that the components remove."""
        return (1 - (self.rmse / self.rmse.iloc[0]) ** 2).fillna(0)

    @property
    def best(self) -> int:
        """The number of components that predicts best."""
        means = self.q_squared.to_numpy().mean(axis=1)
        return int(np.argmax(means >= means.max() - 1e-12))

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return both measures, and how they were made."""
        run = pd.Series({"scheme": self.scheme, "best number of components": self.best}, dtype=object)
        return {
            "Root mean squared error": self.rmse,
            "Q2": self.q_squared,
            "Cross-validation": run.to_frame("value"),
        }

    def plot(self, *, ax: "Axes | None" = None) -> "Axes":
        """Draw the error against the number of components."""
        from inercia.views._prediction import draw_errors

        return draw_errors(self.rmse, self.best, f"{self.title}: {self.scheme}", ax)

    def __repr__(self) -> str:
        return (
            f"{self.title}: root mean squared error of prediction by number of components ({self.scheme})\n"
            f"{format_table(self.rmse)}\nThe error is least with {self.best}."
        )


def _dealt(data: Observations, count: int, seed: int) -> tuple[Integers, Integers, Floats]:
    """Deal the individuals of the shuffled distinct rows round the folds: (row, fold, mass) of each lot."""
    rows, design = data.merged()
    # NumPy promises the same raw numbers in every release, but not the same permutations.
    order = np.random.PCG64(seed).random_raw(len(rows)).argsort()
    copies = design.copies[design.unit_of_row][order]
    lots = np.minimum(copies, count)
    require_memory(24.0 * lots.sum() * data.cells.shape[1], f"{count:,} folds", 'Use fewer, or "loo".')
    source = np.repeat(np.arange(len(rows)), lots)
    turn = np.arange(len(source)) - (lots.cumsum() - lots)[source]
    sizes = copies[source] // count + (turn < copies[source] % count)
    codes = ((copies.cumsum() - copies)[source] + turn) % count
    return rows[order][source], codes, design.masses[order][source] * sizes


def _given(data: Observations, folds: Any) -> tuple[Integers, Integers, Floats]:
    if np.ndim(folds) != 1:
        raise ValueError(f'folds must be "loo", a whole number, or a label for each row, not {folds!r:.60}.')
    rows = np.flatnonzero(data.weights.frequencies)
    codes, labels = in_order_of(data.rows, folds, name="folds").iloc[rows, 0].factorize()
    if codes.min() < 0:
        raise ValueError(f"folds is missing for row {quote(data.rows[rows[codes.argmin()]])}. Fill it in.")
    if len(labels) < 2:
        raise ValueError("folds puts every row in one fold. Give at least two different labels.")
    return rows, np.asarray(codes, np.int64), data.weights.masses[rows]
