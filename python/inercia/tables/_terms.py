"""The terms of a regression: its predictors, and the products that say how one moderates another."""

import math
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import pandas as pd

from inercia._errors import check_choice, quote
from inercia.kernels._arguments import Floats, require_memory

from ._coding import Coding
from ._labelled import positions
from ._numeric import FittedColumns, NumericTable
from ._predictors import Term

Interactions: TypeAlias = Iterable[Iterable[Hashable]]
Given: TypeAlias = Literal["others", "earlier"]


@dataclass(frozen=True)
class ModelTerm:
    """Some ``columns`` of a model: the product of its ``factors``, which are made of ``variables``."""

    name: Hashable
    columns: list[int]
    factors: frozenset[Hashable]
    variables: frozenset[Hashable]


@dataclass(frozen=True, eq=False)
class Terms:
    """What the columns of a model are.

    Attributes
    ----------
    fitted : FittedColumns
    labels : pandas.Index
        Of the coded columns.
    terms : list of ModelTerm
    variables : dict
        The levels of each category, and the mean and standard deviation of each number in a product.
    """

    fitted: FittedColumns
    labels: pd.Index
    terms: list[ModelTerm]
    variables: dict[Hashable, Term]

    def code(self, X: Any) -> NumericTable:
        """Return the model's columns for new rows."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class ColumnTerms(Terms):
    """A term for each column of the input, then products, in which numbers are centred."""

    coding: Coding
    products: list[list[Hashable]]

    @classmethod
    def learn(
        cls,
        coding: Coding,
        table: NumericTable | None = None,
        interactions: Interactions | None = None,
        masses: Floats | None = None,
    ) -> Self:
        """Add any ``interactions`` to a coding. ``table`` and ``masses`` give their centres."""
        names, variables = coding.fitted.labels, dict(coding.categories)
        terms = [_term(name, block, [name]) for name, block in coding.blocks.items()]
        products, labels = [_product(given, names) for given in interactions or ()], coding.labels
        for product in products:
            assert table is not None
            for name in set(product) - set(variables):
                variables[name] = spread_of(name, table.select(coding.blocks[name]), masses)
            sides = [coding.labels[coding.blocks[name]] for name in product]
            require_columns(table.shape[0], len(labels) + math.prod(map(len, sides)))
            parts = pd.MultiIndex.from_product(sides)
            terms.append(_term(_times(product), range(len(labels), len(labels) + len(parts)), product))
            labels = labels.append(pd.Index([_times(part) for part in parts]))
        return cls(coding.fitted, labels, terms, variables, coding, products)

    def code(self, X: Any) -> NumericTable:
        """Return the model's columns for new rows."""
        return self.with_products(self.coding.code(X))

    def with_products(self, table: NumericTable) -> NumericTable:
        """Append the products to the coded predictors."""
        arrays = table.arrays
        for product in self.products:
            parts = (
                table.select(self.coding.blocks[name]).to_numpy() - self.variables[name].centre
                for name in product
            )
            arrays += (reduce(lambda a, b: (a[:, :, None] * b[:, None]).reshape(len(a), -1), parts),)
        return NumericTable(arrays, table.rows, self.labels, table.named)


def require_columns(rows: int, columns: int) -> None:
    """Refuse a model whose columns and their cross-products cannot fit, before they are made."""
    size = 32 * columns * (rows + columns)
    require_memory(size, f"A model of {columns:,} columns", "Cross fewer variables or levels.")


def spread_of(name: Hashable, column: NumericTable, masses: Floats | None) -> Term:
    """Return a number's term, with its mean, its standard deviation and its range."""
    (total,), ((mean,),), (((squares,),),) = column.moments(masses)
    (values,) = column.vectors()
    return Term(name, None, mean, np.sqrt(squares / max(total - 1, 1)), (values.min(), values.max()))


def comparisons(terms: list[ModelTerm], given: Given) -> Iterator[tuple[ModelTerm, list[int]]]:
    """Yield each term with the columns of those ``earlier``, or of the ``others`` that do not contain it."""
    check_choice("given", given, ("others", "earlier"))
    for place, term in enumerate(terms):
        others = [other for other in terms if not term.factors <= other.factors]
        yield term, columns_of(terms[:place] if given == "earlier" else others)


def columns_of(terms: Iterable[ModelTerm]) -> list[int]:
    """List the columns of these terms."""
    return [column for term in terms for column in term.columns]


def _term(name: Hashable, columns: range, variables: list[Hashable]) -> ModelTerm:
    return ModelTerm(name, list(columns), frozenset(variables), frozenset(variables))


def _times(names: Iterable[Hashable]) -> str:
    return " * ".join(map(str, names))


def _product(given: Iterable[Hashable], names: pd.Index) -> list[Hashable]:
    product = [] if np.isscalar(given) else names[positions(given, names, "interactions")].tolist()
    if len(product) < 2:
        raise ValueError(
            f"interactions must list pairs of different predictors, such as [('x', 'm')], not {quote(given)}."
        )
    return product
