"""A confirmatory model in full: the cells that were written, those that defaults add, and their ties."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import combinations
from typing import Self

from inercia._errors import listing, nearest, quote

from ._model_syntax import Term


@dataclass
class Cell:
    """The loading of variable ``row`` on factor ``column``, or their covariance.

    It is fixed at ``value``, or else is the free ``parameter`` of that number.
    """

    name: str
    is_loading: bool
    row: int
    column: int
    value: float | None = None
    freed: bool = False
    label: str = ""
    start: float | None = None
    parameter: int = -1

    def default_to(self, value: float) -> bool:
        """Fix the cell, unless the model fixes or frees it. Tell whether that was done."""
        if self.value is not None or self.freed:
            return False
        self.value = value
        return True


@dataclass(frozen=True, eq=False)
class MeasurementModel:
    """Variables are numbered through ``observed`` and then ``factors``, each after all that load on it."""

    observed: list[Hashable]
    factors: list[Hashable]
    cells: list[Cell]
    notes: list[str]

    @classmethod
    def of(cls, terms: list[Term], observed: list[Hashable], unit_variances: bool, orthogonal: bool) -> Self:
        """Complete ``terms`` with variances, the covariances of factors, and a scale for each factor."""
        relations, factors = [term for term in terms if term.operator != "=="], _factors(terms)
        places = _places([*observed, *factors])
        names, size, notes = [*observed, *factors], len(observed), []
        cells: dict[tuple[bool, int, int], Cell] = {}

        def cell(operator: str, left: int, right: int) -> Cell:
            key = (True, right, left) if operator == "=~" else (False, min(left, right), max(left, right))
            return cells.setdefault(key, Cell(f"{names[left]}{operator}{names[right]}", *key))

        for term in sorted(relations, key=lambda term: term.operator):
            _modify(cell(term.operator, places[term.left], places[term.right]), term)
        loadings, written = [found for found in cells.values() if found.is_loading], set(cells)
        variances = [cell("~~", variable, variable) for variable in range(len(names))]
        explained = [loading.row for loading in loadings]
        for pair in combinations(sorted(set(range(size, len(names))) - set(explained)), 2):
            covariance = cell("~~", *pair)
            if orthogonal and (False, *pair) not in written:
                covariance.default_to(0)
        for factor in range(size, len(names)):
            first, *others = (loading for loading in loadings if loading.column == factor)
            (variances[factor] if unit_variances else first).default_to(1)
            alone = not others and first.row < size and explained.count(first.row) == 1
            if alone and (False, first.row, first.row) not in written and variances[first.row].default_to(0):
                notes.append(
                    f"The factor {quote(names[factor])} has only {quote(names[first.row])} to measure it, "
                    "so that variable is taken to have no error. Fix its error variance with ~~ to allow "
                    "for some."
                )
        _number(list(cells.values()), [term for term in terms if term.operator == "=="])
        return cls(observed, factors, list(cells.values()), notes)

    @property
    def parameter_count(self) -> int:
        """How many free parameters there are."""
        return max(cell.parameter for cell in self.cells) + 1

    @property
    def df(self) -> int:
        """The variances and covariances, less the free parameters."""
        return len(self.observed) * (len(self.observed) + 1) // 2 - self.parameter_count


def used_columns(terms: list[Term], columns: list[Hashable]) -> list[int]:
    """Return the positions of the columns that the model names, in its own order."""
    places, factors = _places(columns), {term.left for term in terms if term.operator == "=~"}
    used = []
    for term in (term for term in terms if term.operator != "=="):
        if term.operator == "=~" and (term.left in places or str(term.left) in places):
            raise ValueError(
                f"{term.where} uses the column {quote(term.left)} as a factor. Rename the factor."
            )
        for name in (name for name in (term.left, term.right) if name not in factors):
            if name not in places:
                raise ValueError(
                    f"{term.where} names {quote(name)}, which is neither a column nor a factor. The nearest "
                    f"is {nearest(name, [*columns, *factors])}."
                )
            used.append(places[name])
    mentions = Counter(
        name
        for term in terms
        for name in ((term.left, term.right) if term.operator == "==" else [term.label])
    )
    for term in terms:
        if (
            term.label
            and mentions[term.label] == 1
            and term.label in places
            and places[term.label] not in used
        ):
            raise ValueError(
                f"{term.where} has the column {quote(term.label)} before a *, which makes it a label and "
                "leaves it out of the model. Join variables with +, or choose another label."
            )
    return list(dict.fromkeys(used))


def _places(names: list[Hashable]) -> dict[Hashable, int]:
    """Find each name as it is, or as text."""
    return {str(name): k for k, name in enumerate(names)} | {name: k for k, name in enumerate(names)}


def _factors(terms: list[Term]) -> list[Hashable]:
    """List the factors as they were written, but each after those that load on it."""
    below: dict[Hashable, list[Hashable]] = {}
    for term in terms:
        if term.operator == "=~":
            below.setdefault(term.left, []).append(term.right)
    below = {factor: [name for name in names if name in below] for factor, names in below.items()}
    depths: dict[Hashable, int] = {}
    try:
        for factor in TopologicalSorter(below).static_order():
            depths[factor] = 1 + max((depths[lower] for lower in below[factor]), default=0)
    except CycleError as error:
        raise ValueError(
            f"The factors {listing(error.args[1][:-1])} load on one another in a circle. Remove one such "
            "loading."
        ) from None
    return sorted(below, key=depths.__getitem__)


def _modify(cell: Cell, term: Term) -> None:
    """Add what a term says to what earlier ones did, as in ``NA*x + a*x``."""
    values = {cell.value, term.value} - {None}
    if len(values) + (cell.freed or term.freed) > 1 or len({cell.label, term.label} - {""}) > 1:
        raise ValueError(f"{term.where} gives {cell.name} a second value or label. Keep one.")
    cell.value, cell.freed = next(iter(values), None), cell.freed or term.freed
    cell.label, cell.start = cell.label or term.label, cell.start if term.start is None else term.start


def _number(cells: list[Cell], equalities: list[Term]) -> None:
    """Give one parameter to the cells that are tied by labels. If one of them is fixed, they all are."""
    tied: dict[Hashable, list[Cell]] = {}
    for cell in cells:
        if cell.label:
            tied.setdefault(cell.label, []).append(cell)
    for term in equalities:
        for label in (term.left, term.right)[: 1 if term.value is not None else 2]:
            if label not in tied:
                raise ValueError(f"{term.where} names {quote(label)}, but no parameter has that label.")
        if term.value is not None:
            _modify(tied[term.left][0], term._replace(label=""))
        elif tied[term.left] is not tied[term.right]:
            joined = tied[term.left] + tied[term.right]
            tied.update({cell.label: joined for cell in joined})
    count = 0
    for cell in cells:
        group = tied.get(cell.label, [cell])
        values = {other.value for other in group} - {None}
        if len(values) > 1:
            raise ValueError(
                f"{listing([other.name for other in group])} are to be equal, but are fixed at different "
                "values. Free one with NA*, or remove its label."
            )
        if values:
            cell.value = values.pop()
        elif cell.parameter < 0:
            for other in group:
                other.parameter = count
            count += 1
