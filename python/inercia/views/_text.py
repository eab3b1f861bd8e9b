"""Names of axes, and tables as text."""

from collections.abc import Iterable
from functools import cache

import numpy as np
import pandas as pd

from inercia._errors import check_integer
from inercia.kernels._arguments import Floats


class Text(str):
    """Text that a prompt or notebook shows as it prints."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


@cache
def _axis_names(count: int) -> pd.Index:
    return pd.Index([f"Dim{axis + 1}" for axis in range(count)])


def axis_names(count: int) -> pd.Index:
    """Return Dim1, Dim2 and so on."""
    return _axis_names(count).view()


def axis_title(axis: int, shares: Floats) -> str:
    """Name an axis, counted from 0, with its share of the inertia."""
    return f"Dim{axis + 1} ({shares[axis]:.1%})"


def check_plane(axes: Iterable[int], kept: int) -> tuple[int, ...]:
    """Turn one or two axes counted from 1 into positions. With one axis kept, (1, 2) means that axis."""
    plane = tuple(check_integer("An axis", axis) - 1 for axis in np.atleast_1d(np.asarray(axes, object)))
    if plane == (0, 1) and kept == 1:
        return (0,)
    if len(plane) not in (1, 2) or len(set(plane)) < len(plane) or max(plane) >= kept:
        raise ValueError(
            f"axes must be one or two different axes from 1 to {kept}, not {axes}. "
            "For later axes, fit with a larger n_components."
        )
    return plane


def format_pvalue(pvalue: float, digits: int = 3) -> str:
    """Write "p = 0.0123", but only a bound for one that is too small to compute."""
    return "p < 1e-300" if pvalue <= 1e-300 else f"p = {pvalue:.{digits}g}"


def format_table(frame: pd.DataFrame, shares: Iterable[str] = (), fixed: Iterable[str] = ()) -> str:
    """Write four significant digits, but ``shares`` as percentages and ``fixed`` to three decimals."""
    formats = dict.fromkeys(shares, "{:.1%}".format) | dict.fromkeys(fixed, "{:z.3f}".format)
    has_flags = any(dtype.kind in "bO" for dtype in frame.dtypes.tolist())
    shown = (
        frame.map(lambda cell: ("no", "yes")[cell] if isinstance(cell, bool) else cell)
        if has_flags
        else frame
    )
    return shown.to_string(formatters=formats, float_format="{:.4g}".format, index_names=False)
