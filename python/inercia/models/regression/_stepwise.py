"""Stepwise selection of terms, on the triangle alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from inercia._errors import check_choice, check_fraction
from inercia.tables._terms import ModelTerm, columns_of

from ._least_squares import Triangle

Direction: TypeAlias = Literal["both", "forward", "backward"]
NOMINAL = "The terms were selected on these data, so nominal p-values are too small and intervals too narrow."


class _Model(NamedTuple):
    terms: list[ModelTerm]
    step: str
    size: int
    residual: float


@dataclass(frozen=True)
class Stepwise:
    """A rule of selection. By F, nominal p-values are compared with ``enter`` and ``remove``."""

    criterion: Literal["aic", "bic", "f"]
    direction: Direction
    start: Literal["full", "intercept"] | None
    enter: float
    remove: float

    def __post_init__(self) -> None:
        check_choice("stepwise", self.criterion, ("aic", "bic", "f"))
        check_choice("direction", self.direction, ("both", "forward", "backward"))
        if self.start is not None:
            check_choice("start", self.start, ("full", "intercept"))
        if (self.direction, self.start) in (("forward", "full"), ("backward", "intercept")):
            raise ValueError(
                f"No {self.direction} step can be made from start={self.start!r}. Leave start out."
            )
        if check_fraction("enter", self.enter) > check_fraction("remove", self.remove):
            raise ValueError("enter must not exceed remove, or a term could come and go for ever.")

    def select(self, triangle: Triangle, terms: list[ModelTerm]) -> tuple[list[ModelTerm], pd.DataFrame]:
        """Return the chosen terms in their original order, and a row for each step."""
        empty = self.start == "intercept" or self.direction == "forward"
        path = [_fit(triangle, [] if empty else terms, "start")]
        while True:
            seen = [set(columns_of(model.terms)) for model in path]
            moves = [
                move
                for move in self._moves(triangle, terms, path[-1])
                if set(columns_of(move.terms)) not in seen
            ]
            if (best := self._best(triangle.n, path[-1], moves)) is None:
                break
            path.append(best)
        columns = {
            "coefficients": [model.size for model in path],
            "r_squared": [1 - model.residual / triangle.lengths[-1] ** 2 for model in path],
            self._score_name: [self._score(triangle.n, model) for model in path],
        }
        return path[-1].terms, pd.DataFrame(columns, [model.step for model in path])

    def _moves(self, triangle: Triangle, terms: list[ModelTerm], model: _Model) -> Iterator[_Model]:
        """Add or drop one term, never leaving a product without its parts."""
        held = {term.factors for term in model.terms}
        for term in terms:
            if term.factors in held:
                sign = "-"
                free = self.direction != "forward" and not any(term.factors < other for other in held)
            else:
                parts = {other.factors for other in terms if other.factors < term.factors}
                sign, free = "+", self.direction != "backward" and parts <= held
            if free:
                kept = [other for other in terms if (other.factors in held) != (other is term)]
                yield _fit(triangle, kept, f"{sign}{term.name}")

    def _best(self, n: float, model: _Model, moves: list[_Model]) -> _Model | None:
        if self.criterion != "f":
            best = min(moves, key=lambda move: self._score(n, move), default=model)
            return best if self._score(n, best) < self._score(n, model) - 1e-7 else None
        drops = [(*_f_test(n, move, model), move) for move in moves if move.size < model.size]
        adds = [(*_f_test(n, model, move), move) for move in moves if move.size > model.size]
        if drops and (weakest := max(drops, key=lambda drop: drop[:2]))[0] > self.remove:
            return weakest[2]
        if adds and (strongest := min(adds, key=lambda add: add[:2]))[0] < self.enter:
            return strongest[2]
        return None

    @property
    def _score_name(self) -> str:
        return "bic" if self.criterion == "bic" else "aic"

    def _score(self, n: float, model: _Model) -> float:
        return float(
            n * np.log(model.residual / n) + model.size * (np.log(n) if self.criterion == "bic" else 2)
        )


def _fit(triangle: Triangle, terms: list[ModelTerm], step: str) -> _Model:
    columns = columns_of(terms)
    # Exact fits must not be ranked by their rounding.
    residual = max(triangle.take([*columns, triangle.size]).residual, (1e-12 * triangle.lengths[-1]) ** 2)
    return _Model(terms, step, len(columns) + 1, residual)


def _f_test(n: float, small: _Model, large: _Model) -> tuple[float, float]:
    """Return the nominal p-value, and minus F, which ranks those that underflow."""
    statistic = max(small.residual / large.residual - 1, 0) * (n - large.size) / (large.size - small.size)
    return float(fdtrc(large.size - small.size, n - large.size, statistic)), -statistic
