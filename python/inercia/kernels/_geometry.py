"""Which relative of correspondence analysis the replicates of a table undergo."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from inercia._errors import check_choice

from ._arguments import Floats, Integers, as_bounded, as_integers

NativeGeometry: TypeAlias = tuple[Integers, int, Floats, int, bool] | None
# In the order of the C++ enumerations.
_MASS, _ONE, _LEFT_OUT = range(3)
_PARTS = (None, "symmetric", "skew")


@dataclass(frozen=True)
class Geometry:
    """How a table becomes the matrix that is decomposed. The defaults give plain correspondence analysis.

    Attributes
    ----------
    rows, columns : array of int, optional
        The positions of a subset. Other lines count in the margins only.
    unweighted : {"rows", "columns"}, optional
        The side whose points weigh 1 and not their masses, as a response does in non-symmetric analysis.
    part : {"symmetric", "skew"}, optional
        Of a square table, under the mean of its two margins.
    constraints, conditions : (rows, variables) array, optional
        Keep what the constraints explain, in a regression that also holds a constant and the conditions.
    """

    rows: ArrayLike | None = None
    columns: ArrayLike | None = None
    unweighted: Literal["rows", "columns"] | None = None
    part: Literal["symmetric", "skew"] | None = None
    constraints: ArrayLike | None = None
    conditions: ArrayLike | None = None


def native_geometry(
    geometry: Geometry | None, shape: tuple[int, ...], transposed: bool, *, sparse: bool = False
) -> NativeGeometry:
    """Lay out the geometry of a table of ``shape`` for a kernel that may hold it ``transposed``."""
    if geometry is None:
        return None
    if geometry.unweighted is not None:
        check_choice("unweighted", geometry.unweighted, ("rows", "columns"))
    if geometry.part is not None:
        check_choice("part", geometry.part, ("symmetric", "skew"))
    if sparse and (geometry.part is not None or geometry.constraints is not None):
        raise ValueError("A part or constraints need a dense table.")
    weights = [_weights(geometry, "rows", shape[0]), _weights(geometry, "columns", shape[1])]
    design, conditions = np.empty((0, 0)), 0
    if geometry.constraints is not None:
        variables = [np.ones((shape[0], 1))]
        for name in ("conditions", "constraints"):
            if getattr(geometry, name) is not None:
                variables.append(as_bounded(name, getattr(geometry, name), 2))
                if len(variables[-1]) != shape[0]:
                    raise ValueError(f"{name} must have a row for each row of the table.")
        design = np.hstack(variables).T
        conditions = len(design) - variables[-1].shape[1]
    elif geometry.conditions is not None:
        raise ValueError("conditions need constraints as well.")
    ordered = np.concatenate(weights[::-1] if transposed else weights)
    return ordered, _PARTS.index(geometry.part), design, conditions, not transposed


def _weights(geometry: Geometry, side: str, size: int) -> Integers:
    kind, subset = _ONE if geometry.unweighted == side else _MASS, getattr(geometry, side)
    if subset is None:
        return np.full(size, kind)
    chosen = as_integers(side, subset, 1)
    if np.asarray(subset).dtype == bool or not chosen.size or chosen.min() < 0 or chosen.max() >= size:
        raise ValueError(f"{side} must list positions from 0 to {size - 1}.")
    weights = np.full(size, _LEFT_OUT)
    weights[chosen] = kind
    return weights
