"""Tables made from individuals, which they keep so that inference can resample people."""

import itertools
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from inercia import kernels
from inercia._errors import check_choice, listing, quote
from inercia.kernels._arguments import Integers
from inercia.kernels._survey import crossed
from inercia.resample._design import Design
from inercia.tables._labelled import Side
from inercia.tables._sides import Part, Variables, crossed_frame, line_labels, only_used, read_side
from inercia.views._tabular import Tabular


@dataclass(frozen=True, eq=False, repr=False)
class Crosstab(Tabular):
    """The result of `crosstab`. Pass it whole to `CA` and `independence_test`, not its ``table``."""

    _rows: list[Part]
    _columns: list[Part]
    _design: Design
    _missing: str

    @property
    def table(self) -> pd.DataFrame:
        """The counts. Sampling weights are scaled to a mean of 1."""
        table: pd.DataFrame = self._counts.copy()
        return table

    @property
    def counts_are_independent(self) -> bool:
        """Whether this is a plain table of a simple random sample, with nobody counted twice."""
        return self._is_simple and self._design.exchangeable

    def subtables(self) -> dict[tuple[Any, Any], "Crosstab"]:
        """Return the table of each row variable by each column variable."""
        pairs = itertools.product(self._rows, self._columns)
        return {
            (row.name, column.name): replace(self, _rows=[row], _columns=[column]) for row, column in pairs
        }

    def tests(self, correction: Literal["holm", "fdr", "none"] = "holm", **options: Any) -> pd.DataFrame:
        """Return each subtable's inertia and test of independence, with p-values adjusted for their number.

        The ``correction`` ``"holm"`` bounds the chance of any false finding, and ``"fdr"`` their expected
        share (Benjamini and Hochberg). ``options`` go to `independence_test`. The seed is in
        ``attrs["seed"]``.
        """
        from ._screening import subtable_tests

        return subtable_tests(self.subtables(), correction, **options)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the counts."""
        return {"Counts": self.table}

    @property
    def _is_simple(self) -> bool:
        return all(len(side) == 1 and side[0].is_single for side in (self._rows, self._columns))

    def _squared(self) -> tuple["Crosstab", list[str]]:
        """Give each side the levels that only the other has, if they share any, and a note of those."""
        rows, columns = line_labels(self._rows), line_labels(self._columns)
        alone = rows[~rows.isin(columns)], columns[~columns.isin(rows)]
        if not self._is_simple or len(alone[0]) == len(rows) or not any(map(len, alone)):
            return self, []
        lines = rows.append(alone[1]) if len(rows) >= len(columns) else columns.append(alone[0])
        notes = [
            f"The level {listing(levels)} occurs only in {quote(side.name)}, so it has zeros on the other "
            "side. If it is another name for a level there, recode it."
            for levels, side in zip(alone, (rows, columns), strict=True)
            if len(levels)
        ]
        sides = [self._rows[0].among(lines)], [self._columns[0].among(lines)]
        return replace(self, _rows=sides[0], _columns=sides[1]), notes

    @cached_property
    def _answers(self) -> kernels.Answers:
        parts = [*self._rows, *self._columns]
        questions = [question for part in parts for question in part.questions]
        sizes = np.array([question.size for question in questions])
        answered = (
            sizes
            if self._missing == "category"
            else np.array([len(question.levels) for question in questions])
        )
        return kernels.Answers(np.vstack([part.codes for part in parts]), sizes, answered)

    def _crossing(self, lines: dict[Side, Integers] | None = None) -> kernels.Crossing:
        """Find the slots of all the lines, or of these."""
        sizes, split = self._answers.sizes, sum(len(part.questions) for part in self._rows)
        shown = [count for part in [*self._rows, *self._columns] for count in part.shown]
        slots = [
            start + np.arange(count) for start, count in zip(np.cumsum(sizes) - sizes, shown, strict=True)
        ]
        rows, columns = np.concatenate(slots[:split]), np.concatenate(slots[split:])
        return kernels.Crossing(
            split, *((rows, columns) if lines is None else (rows[lines["rows"]], columns[lines["columns"]]))
        )

    @cached_property
    def _counts(self) -> pd.DataFrame:
        (split, rows, columns), weights = self._crossing(), self._design.weights
        cells = crossed(self._answers, weights.masses, split, rows, columns)
        counts = cells if weights.uneven else np.rint(cells).astype(np.int64)
        return pd.DataFrame(counts, line_labels(self._rows), line_labels(self._columns), copy=False)

    def __repr__(self) -> str:
        return f"{self._counts}\n\nFrom {self._design.weights.frequencies.sum():,.0f} individuals"


def crosstab(
    data: Any,
    rows: Variables,
    columns: Variables,
    *,
    missing: Literal["drop", "category"] = "drop",
    sample_weight: Any = None,
    frequency: Any = None,
    strata: Any = None,
    clusters: Any = None,
) -> Crosstab:
    """Cross-tabulate the variables of individuals.

    Parameters
    ----------
    data : frame or array
        A row for each individual.
    rows, columns : label, tuple, MultipleResponse, or a list of these
        A tuple such as ``("age", "sex")`` has a line for each combination. A list stacks its tables, or puts
        them side by side.
    missing : {"drop", "category"}
        Leave an individual out of the subtables whose variables they lack, or give missing values a line.
    sample_weight, frequency, strata, clusters : optional
        As in `MCA.fit`.

    Examples
    --------
    >>> people = pd.DataFrame({"sex": list("ffmm"), "smokes": list("nyyy"), "drinks": list("nnny")})
    >>> crosstab(people, "sex", ["smokes", "drinks"]).table.loc["m"].to_dict()
    {'smokes:n': 0, 'smokes:y': 2, 'drinks:n': 1, 'drinks:y': 1}
    """
    check_choice("missing", missing, ("drop", "category"))
    frame = crossed_frame(only_used(data, rows, columns, (sample_weight, frequency, strata, clusters)))
    design, _ = Design.read(
        frame, None, sample_weight=sample_weight, frequency=frequency, strata=strata, clusters=clusters
    )
    count = design.weights.frequencies.sum()
    return Crosstab(
        read_side(frame, rows, "rows", missing, count),
        read_side(frame, columns, "columns", missing, count),
        design,
        missing,
    )
