"""Finds the module that knows a model. Only that one is imported."""

from importlib import import_module
from typing import Any, Protocol, cast

from ._evidence import Evidence, Procedure
from ._page import Story

_MODULES = {
    "FactorMethod": "_factors",
    "LatentModel": "_latent",
    "FittedTerms": "_regressions",
    "ComponentRegression": "_predictions",
    "SegmentationTree": "_predictions",
    "Partition": "_partitions",
    "CategoricalTree": "_partitions",
}


class Family(Protocol):
    """What each of those modules defines."""

    def procedures(self, model: Any) -> dict[str, Procedure]:
        """Return the model's test and bootstrap, as far as it has them. It must be fitted."""

    def tell(self, model: Any, evidence: Evidence, tree: Any) -> Story:
        """Say what the model shows."""


def family_of(model: Any, tree: Any) -> Family:
    """Return the module for ``model``, and refuse clusters that are not its own."""
    bases = [base.__name__ for base in type(model).__mro__ if base.__module__.startswith("inercia.")]
    name = next((_MODULES[base] for base in bases if base in _MODULES), None)
    if name is None:
        raise ValueError(
            f"A report is of a fitted model or tree of inercia, not of a {type(model).__name__}. "
            "Fit one, or take the last step of a pipeline."
        )
    if tree is not None:
        if name != "_factors":
            raise ValueError(f"A {type(model).__name__} has no map for clusters to colour. Leave out tree.")
        from ._clusters import side_of_tree

        side_of_tree(model, tree)
    return cast(Family, import_module(f".{name}", __package__))
