"""One function for each ``method`` of the reference cases, found in the modules of this package.

An adapter takes the data frame, and the case's options as keywords, so that an unknown option fails. It
returns every key that a case may store. Wrap a result in `Signed` if it changes sign with its axis.
"""

import importlib
import pkgutil
from dataclasses import dataclass

import pandas as pd

ADAPTERS = {}


@dataclass
class Signed:
    """A frame with a column for each axis. Results of one ``group`` share their signs."""

    frame: pd.DataFrame
    group: str = ""


def adapter(*methods, tolerance=1e-8):
    def register(function):
        ADAPTERS.update(dict.fromkeys(methods, (function, tolerance)))
        return function

    return register


def cloud(prefix, points):
    """Name a cloud's results as the cases do."""
    return {
        f"{prefix}_coordinates": Signed(points.coordinates),
        f"{prefix}_contributions": points.contributions,
        f"{prefix}_cos2": points.cos2,
        f"{prefix}_masses": points.masses,
    }


for module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{module.name}")
