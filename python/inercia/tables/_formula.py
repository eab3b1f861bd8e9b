"""The terms of a regression, from a formula that formulaic reads."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from formulaic.transforms import C

from inercia._errors import quote
from inercia.kernels._arguments import Floats

from ._coding import columns_for, learn_categories
from ._formula_syntax import FORM, as_category, name_of, reading, sides, sources_of
from ._labelled import Labels, positions
from ._numeric import FittedColumns, NumericTable
from ._predictors import Term
from ._terms import ModelTerm, Terms, require_columns, spread_of
from ._weights import RowWeights

_PROBED = 64


@dataclass(frozen=True, eq=False)
class FormulaTerms(Terms):
    """The right side of a formula, with what its transformations learnt from the fitted rows.

    ``probes`` are a few of the fitted rows with their cells, if a term is computed from its variables.
    """

    formula: str
    specification: Any
    probes: list[tuple[pd.DataFrame, Floats]]
    rounding: Floats

    @classmethod
    def learn(
        cls,
        formula: str,
        frame: pd.DataFrame,
        free: pd.Index,
        owner: str,
        categorical: Labels | None,
        weights: RowWeights,
    ) -> tuple[Self, NumericTable, "pd.Series[Any] | None"]:
        """Return the terms, their columns, and any left side. A dot stands for the ``free`` columns."""
        left, right = sides(formula, frame.columns, free)
        factors = [factor for term in right for factor in term.factors]
        sources = {factor: sources_of(factor, frame.columns) for factor in factors}
        used = frame[[name for name in frame.columns if any(name in names for names in sources.values())]]
        listed = frame.columns[positions(categorical, frame.columns, "categorical")].tolist()
        coded = [name for name in used if name in listed or any(as_category(f) == name for f in factors)]
        for name in coded:
            if name not in listed and used[name].dtype.kind in "iuf":
                _require_one_role(name, sources)
        variables = learn_categories(used, coded, weights.frequencies)
        for name in used.columns.drop(list(variables)):
            variables[name] = spread_of(name, NumericTable.of_column(used[name]), weights.masses)
        _require_room(right, variables, len(frame))
        prepared = _prepared(used, variables)
        matrix = _evaluate(formula, right, prepared)
        specification, terms, labels = matrix.model_spec, [], []
        for term, columns in list(specification.term_indices.items())[1:]:
            names = frozenset(name for factor in term.factors for name in sources[factor])
            title = " * ".join(map(name_of, term.factors))
            terms.append(
                ModelTerm(title, [k - 1 for k in columns], frozenset(map(name_of, term.factors)), names)
            )
            labels += [_label(specification, term, specification.column_names[k]) for k in columns]
        fitted = FittedColumns(used.columns, True, owner)
        computed = any(factor.eval_method.value == "python" for factor in factors)
        cells, count = np.asarray(matrix, np.float64), min(_PROBED, len(frame) // 2) or 1
        ends = [slice(1), slice(count), slice(-count, None)] * computed
        probes = [(prepared[rows].copy(), cells[rows].copy()) for rows in ends]
        rounding = 1e-12 * np.abs(np.nan_to_num(cells[:: len(cells) // 1000 + 1], posinf=0, neginf=0)).max(
            axis=0
        )
        self = cls(fitted, pd.Index(labels), terms, variables, formula, specification, probes, rounding)
        return (
            self,
            self._table(matrix, frame.index),
            None if left is None else _response(formula, left, frame),
        )

    def code(self, X: Any) -> NumericTable:
        """Return the model's columns for new rows."""
        if self._is_pooled:
            raise ValueError(
                f"A term of {self.formula!r} depends on the other rows, so it would mean something else for "
                "new ones. Use center() or scale(), which keep the fit's values, or write the number itself."
            )
        frame = columns_for(self.fitted, X)
        return self._table(
            _evaluate(self.formula, self.specification, _prepared(frame, self.variables)), frame.index
        )

    @cached_property
    def _is_pooled(self) -> bool:
        """Whether a term depends on the other rows in a way that was not learnt, as ``x - x.mean()`` does."""
        try:
            return not all(
                np.allclose(
                    np.asarray(_evaluate(self.formula, self.specification, rows)), cells, 1e-9, self.rounding
                )
                for rows, cells in self.probes
            )
        except ValueError:  # They came to levels that the whole sample does not have.
            return True

    def _table(self, matrix: Any, rows: pd.Index) -> NumericTable:
        return NumericTable((np.asarray(matrix, np.float64)[:, 1:],), rows, self.labels, True)


def _require_room(right: Any, variables: dict[Hashable, Term], rows: int) -> None:
    """Count the columns before they are made: a product of categories has one for each combination."""
    widths = {name: len(term.levels) - 1 for name, term in variables.items() if term.levels is not None}
    columns = sum(math.prod(widths.get(name_of(factor), 1) for factor in term.factors) for term in right)
    require_columns(rows, columns)


def _label(specification: Any, term: Any, label: str) -> str:
    """Write levels as ``variable:level``, and products with a star."""
    for factor in term.factors[1:]:
        label = label.replace(f":{factor.expr}", f" * {factor.expr}", 1)
    for factor in term.factors:
        for level in specification.encoder_state[factor.expr][1].get("categories", ()):
            for form in (f"[T.{level}]", f"[{level}]"):
                label = label.replace(factor.expr + form, f"{name_of(factor)}:{level}")
    return label


def _prepared(frame: pd.DataFrame, variables: dict[Hashable, Term]) -> pd.DataFrame:
    """Check every variable, so that no row is dropped, and give categories the levels of the fit."""
    columns: dict[Hashable, Any] = {}
    for name, term in variables.items():
        if term.levels is None:
            numbers = NumericTable.of_column(frame[name])
            numbers.require_finite()
            columns[name] = numbers.to_numpy()[:, 0]
        else:
            columns[name] = pd.Categorical.from_codes(
                term.positions(frame[name]), term.levels, validate=False
            )
    return pd.DataFrame(columns, copy=False)


def _evaluate(formula: str, side: Any, frame: pd.DataFrame) -> Any:
    with reading(formula):
        return side.get_model_matrix(frame, context={"C": _complete}, na_action="ignore", output="numpy")


def _complete(values: Any, *arguments: Any, **options: Any) -> Any:
    """Stand in for formulaic's ``C``, which would put a row that has no level with the baseline."""
    if missing := int(np.sum(pd.isna(values))):
        raise ValueError(f"{missing:,} rows have no level. Give each a level, or drop them")
    return C(values, *arguments, **options)


def _require_one_role(name: Hashable, sources: dict[Any, set[Hashable]]) -> None:
    for factor, names in sources.items():
        if name in names and as_category(factor) != name:
            raise ValueError(
                f"The formula uses {quote(name)} as a category, and as a number in {quote(factor.expr)}. "
                "Write C() each time, or copy the column under another name."
            )


def _response(formula: str, left: Any, frame: pd.DataFrame) -> "pd.Series[Any]":
    (factor,) = left[0].factors
    if sources_of(factor, frame.columns) == {name_of(factor)}:
        return frame[name_of(factor)]
    for name in sources_of(factor, frame.columns):
        for row in frame.index[frame[name].isna()]:
            raise ValueError(f"The response {quote(name)} is missing in row {quote(row)}. Drop that row.")
    values = np.asarray(_evaluate(formula, left, frame))
    if values.shape[1] > 1:
        raise ValueError(f"The left side of {formula!r} must make one column. {FORM}")
    return pd.Series(values[:, 0], frame.index, name=factor.expr)
