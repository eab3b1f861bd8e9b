"""Which variables are a mediation's predictor, mediators and covariates."""

from collections.abc import Hashable
from typing import NamedTuple

import pandas as pd

from inercia._errors import quote
from inercia.tables._labelled import Labels, positions
from inercia.tables._terms import ModelTerm, Terms


class Roles(NamedTuple):
    """The options of `Mediation`. With a formula, terms that have no other part are covariates."""

    predictor: Hashable
    mediators: Labels | None
    covariates: Labels | None
    has_formula: bool

    def places(self, names: pd.Index) -> tuple[list[int], int, list[int]]:
        """Return the places of the covariates, the predictor and the mediators."""
        covariates = positions(self.covariates, names, "covariates").tolist()
        mediators = positions(self.mediators, names, "mediators").tolist()
        free = [k for k in range(len(names)) if k not in covariates + mediators]
        predictor = (
            free[:1] if self.predictor is None else positions([self.predictor], names, "predictor").tolist()
        )
        if self.mediators is None:
            mediators = [k for k in free if k not in predictor]
        elif self.has_formula:
            covariates += [k for k in free if k not in predictor]
        if not (predictor and mediators):
            raise ValueError(
                f"Mediation needs a predictor and a mediator, but X has {len(names)} feature(s). Add one."
            )
        chosen = covariates + predictor + mediators
        for place in (place for count, place in enumerate(chosen) if place in chosen[:count]):
            raise ValueError(
                f"{quote(names[place])} is in more than one of predictor, mediators and covariates."
            )
        return covariates, predictor[0], mediators

    def used(self, names: pd.Index) -> pd.Index:
        """Return the names that have a part, in their own order."""
        covariates, predictor, mediators = self.places(names)
        used = sorted([*covariates, predictor, *mediators])
        return names if len(used) == len(names) else names[used]


def require_simple_paths(ordered: list[ModelTerm], place: int, terms: Terms) -> None:
    """Refuse what a product of slopes cannot describe. Mediators follow the predictor, at ``place``."""
    for term in ordered[place + 1 :]:
        if len(term.columns) > 1 or terms.labels[term.columns[0]] != term.name:
            raise ValueError(f"The mediator {quote(term.name)} must be one numeric column.")
    for term in ordered[place:]:
        for other in ordered:
            if other is not term and other.variables & term.variables:
                raise ValueError(
                    f"{quote(term.name)} is also part of {quote(other.name)}, so its path has no single "
                    "slope. Remove one of these terms."
                )
