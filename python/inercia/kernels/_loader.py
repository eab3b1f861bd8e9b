"""Loads the best compiled module that this processor can run."""

import importlib
import importlib.util
import os
from typing import TYPE_CHECKING


def available_isas() -> list[str]:
    """List the instruction sets that were built and that this processor runs, best first."""
    supported = importlib.import_module("._probe", __package__).supported_isas()
    return [isa for isa in supported if importlib.util.find_spec(f"._{isa}", __package__)]


def _choose_isa() -> str:
    available = available_isas()
    if not available:
        raise ImportError("inercia was not built for this processor. Install it again without INERCIA_ISAS.")
    chosen = os.environ.get("INERCIA_ISA") or available[0]
    if chosen not in available:
        raise ImportError(
            f"INERCIA_ISA={chosen} cannot run here. Unset it, or use one of: {', '.join(available)}."
        )
    return chosen


ISA = _choose_isa()
if TYPE_CHECKING:
    from . import _native

    native = _native
else:
    native = importlib.import_module(f"._{ISA}", __package__)
