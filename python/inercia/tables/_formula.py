"""The terms of a regression, from a formula that formulaic reads."""

import re
import warnings
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from formulaic import Formula, SimpleFormula
from formulaic.errors import DataMismatchWarning, FormulaicError

from inercia._errors import nearest, quote

from ._coding import columns_for, learn_categories
from ._labelled import Labels, positions
from ._numeric import FittedColumns, NumericTable
from ._predictors import Term
from ._terms import ModelTerm, Terms, spread_of
from ._weights import RowWeights

_NAMES = re.compile(r"`([^`]*)`|(?<![\w.])(\w+)\b(?!\()")
_CATEGORY = re.compile(r"C\((?:`([^`]*)`|(\w+))[,)]")
_FORM = "It must have the form 'y ~ a + b', or 'a + b' where y is given apart."


@dataclass(frozen=True, eq=False)
class FormulaTerms(Terms):
    """The right side of a formula, with what its transformations learnt from the fitted rows."""

    formula: str
    specification: Any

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
        left, right = _sides(formula, free)
        factors = [factor for term in right for factor in term.factors]
        sources = {factor: _sources(factor, frame.columns) for factor in factors}
        used = frame[[name for name in frame.columns if any(name in names for names in sources.values())]]
        listed = frame.columns[positions(categorical, frame.columns, "categorical")].tolist()
        coded = [name for name in used if name in listed or any(_as_category(f) == name for f in factors)]
        variables = learn_categories(used, coded, weights.frequencies)
        for name in used.columns.drop(list(variables)):
            variables[name] = spread_of(name, NumericTable.read(used[[name]]), weights.masses)
        matrix = _evaluate(formula, right, _prepared(used, variables))
        specification, terms, labels = matrix.model_spec, [], []
        for term, columns in list(specification.term_indices.items())[1:]:
            names = frozenset(name for factor in term.factors for name in sources[factor])
            title = " * ".join(map(_name, term.factors))
            terms.append(
                ModelTerm(title, [k - 1 for k in columns], frozenset(map(_name, term.factors)), names)
            )
            labels += [_label(specification, term, specification.column_names[k]) for k in columns]
        fitted = FittedColumns(used.columns, True, owner)
        self = cls(fitted, pd.Index(labels), terms, variables, formula, specification)
        return (
            self,
            self._table(matrix, frame.index),
            None if left is None else _response(formula, left, frame),
        )

    def code(self, X: Any) -> NumericTable:
        """Return the model's columns for new rows."""
        frame = columns_for(self.fitted, X)
        return self._table(
            _evaluate(self.formula, self.specification, _prepared(frame, self.variables)), frame.index
        )

    def _table(self, matrix: Any, rows: pd.Index) -> NumericTable:
        return NumericTable((np.asarray(matrix, np.float64)[:, 1:],), rows, self.labels, True)


@contextmanager
def _reading(formula: str) -> Iterator[None]:
    """Turn formulaic's complaints into ours. A value that is not finite is named later, with its row."""
    try:
        with warnings.catch_warnings(action="error", category=DataMismatchWarning), np.errstate(all="ignore"):
            yield
    except (FormulaicError, DataMismatchWarning, SyntaxError) as error:
        raise ValueError(
            f"The formula {formula!r} cannot be used: {str(error).splitlines()[0]} "
            "Put a name that has spaces or signs between backticks, as in `net income`."
        ) from error


def _sides(formula: str, columns: pd.Index) -> tuple[Any, Any]:
    if not isinstance(formula, str) or not all(isinstance(name, str) for name in columns):
        raise ValueError("A formula must be text, and needs a frame whose columns are named by text.")
    with _reading(formula):
        parsed = Formula.from_spec(formula, context={"__formulaic_variables_available__": list(columns)})
    left, right = getattr(parsed, "lhs", None), getattr(parsed, "rhs", parsed)
    if not isinstance(right, SimpleFormula) or not (left is None or len(left) == 1 == len(left[0].factors)):
        raise ValueError(f"The formula {formula!r} cannot be used. {_FORM}")
    if len(right) < 2 or right[0].degree > 0:
        raise ValueError(f"The formula {formula!r} must keep the intercept, and have a predictor. {_FORM}")
    return left, right


def _sources(factor: Any, columns: pd.Index) -> set[Hashable]:
    """Find the columns that a factor is made of. formulaic's own list lacks those inside ``poly``."""
    if factor.eval_method.value != "lookup":
        return {quoted or plain for quoted, plain in _NAMES.findall(factor.expr)} & set(columns)
    if factor.expr not in columns:
        raise ValueError(
            f"The formula names {quote(factor.expr)}, which is not a column. The nearest is "
            f"{nearest(factor.expr, columns)}. Put a name that has spaces or signs between backticks."
        )
    return {factor.expr}


def _as_category(factor: Any) -> str | None:
    match = _CATEGORY.match(factor.expr) if factor.eval_method.value == "python" else None
    return match and (match[1] or match[2])


def _name(factor: Any) -> str:
    return _as_category(factor) or str(factor.expr)


def _label(specification: Any, term: Any, label: str) -> str:
    """Write levels as ``variable:level``, and products with a star."""
    for factor in term.factors[1:]:
        label = label.replace(f":{factor.expr}", f" * {factor.expr}", 1)
    for factor in term.factors:
        for level in specification.encoder_state[factor.expr][1].get("categories", ()):
            for form in (f"[T.{level}]", f"[{level}]"):
                label = label.replace(factor.expr + form, f"{_name(factor)}:{level}")
    return label


def _prepared(frame: pd.DataFrame, variables: dict[Hashable, Term]) -> pd.DataFrame:
    """Check every variable, so that no row is dropped, and give categories the levels of the fit."""
    columns: dict[Hashable, Any] = {}
    for name, term in variables.items():
        if term.levels is None:
            numbers = NumericTable.read(frame[[name]])
            numbers.require_finite()
            columns[name] = numbers.to_numpy()[:, 0]
        else:
            columns[name] = pd.Categorical.from_codes(term.positions(frame[name]), term.levels)
    return pd.DataFrame(columns)


def _evaluate(formula: str, side: Any, frame: pd.DataFrame) -> Any:
    with _reading(formula):
        return side.get_model_matrix(frame, context={}, na_action="ignore", output="numpy")


def _response(formula: str, left: Any, frame: pd.DataFrame) -> "pd.Series[Any]":
    (factor,) = left[0].factors
    if _sources(factor, frame.columns) == {_name(factor)}:
        return frame[_name(factor)]
    for name in _sources(factor, frame.columns):
        for row in frame.index[frame[name].isna()]:
            raise ValueError(f"The response {quote(name)} is missing in row {quote(row)}. Drop that row.")
    values = np.asarray(_evaluate(formula, left, frame))
    if values.shape[1] > 1:
        raise ValueError(f"The left side of {formula!r} must make one column. {_FORM}")
    return pd.Series(values[:, 0], frame.index, name=factor.expr)
