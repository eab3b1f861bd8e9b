"""Turns what callers pass into the arrays and numbers that the compiled functions take."""

import numbers
import os
import resource
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from inercia._errors import check_integer

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Progress: TypeAlias = Callable[[int], object]
_ALWAYS_THERE = 2**24
_LIMIT_FILES = {
    "": ("sys/fs/cgroup", "memory.max"),
    "memory": ("sys/fs/cgroup/memory", "memory.limit_in_bytes"),
}
_Scalar = TypeVar("_Scalar", bound=np.generic)


def as_array(name: str, values: object) -> NDArray[Any]:
    """Do as `numpy.asarray`, which would uncover the values that a mask hides."""
    if type(values) is not np.ndarray and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked values. Fill them in, or leave them out.")
    return np.asarray(values)


def _real_array(name: str, values: ArrayLike, ndim: int) -> NDArray[np.generic]:
    array = as_array(name, values)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{name} must hold real numbers, not {array.dtype}.")
    if array.ndim != ndim:
        raise ValueError(f"{name} must be {ndim}-dimensional, but has shape {array.shape}.")
    return array


def laid_out(values: NDArray[Any], dtype: type[_Scalar]) -> NDArray[_Scalar]:
    """Return an array that pybind11 can view in place, copying only if needed.

    It takes alignment on trust, and refuses a negative stride even along an axis of length 1.
    """
    array = np.ascontiguousarray(values, dtype)
    return array if array.flags.aligned and min(array.strides) >= 0 else array.copy()


def as_floats(name: str, values: ArrayLike, ndim: int) -> Floats:
    """Return a C-ordered float64 array, copying only if needed."""
    return laid_out(_real_array(name, values, ndim), np.float64)


def as_integers(name: str, values: ArrayLike, ndim: int) -> Integers:
    """Return a C-ordered int64 array, refusing values that are not whole numbers."""
    array = _real_array(name, values, ndim)
    if array.dtype.kind in "bi":
        return laid_out(array, np.int64)
    with np.errstate(invalid="ignore"):
        whole = laid_out(array, np.int64)
    if not np.array_equal(whole, array):
        raise ValueError(f"{name} must hold whole numbers.")
    return whole


def as_bounded(name: str, values: ArrayLike, ndim: int, most: float = 1e20) -> Floats:
    """Return a finite array, by default one whose products cannot overflow in a replicate."""
    array = as_floats(name, values, ndim)
    if array.size and not max(array.max(), -array.min()) <= most:
        raise ValueError(f"{name} must be finite, and at most {most:g} in size.".replace("e+", "e"))
    return array


def as_size(name: str, value: object, most: float = np.inf) -> float:
    """Return a number from 0 to ``most``."""
    if not isinstance(value, float | numbers.Real) or not 0 <= float(value) <= most:
        raise ValueError(f"{name} must be a number from 0 to {most:g}, not {value!r}.")
    return float(value)


def finite(result: Floats) -> Floats:
    """Refuse a result that a missing value, or arguments of wildly different sizes, have spoilt."""
    if not np.isfinite(result).all():
        raise ValueError("The arguments are not finite, or differ too much in size. Correct or rescale them.")
    return result


def as_lines(name: str, matrix: ArrayLike) -> tuple[Floats, bool]:
    """Return a C-ordered matrix and whether it is the transpose, so that neither order is copied."""
    array = as_array(name, matrix)
    transposed = array.flags.fnc
    return as_floats(name, array.T if transposed else array, 2), transposed


def thread_count(n_jobs: int | None) -> int:
    """Resolve ``n_jobs``: None and -1 are the cores that this process may run on, -2 all but one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    if n_jobs is None:
        return cores
    jobs = check_integer("n_jobs", n_jobs, minimum=-1024, maximum=1024)
    if jobs == 0:
        raise ValueError("n_jobs cannot be 0. Use a positive number, or None for all cores.")
    return jobs if jobs > 0 else max(cores + 1 + jobs, 1)


def require_memory(size: float, what: str, remedy: str) -> None:
    """Refuse a job that needs ``size`` bytes if the machine, its container or a ``ulimit`` allows less."""
    if size > _ALWAYS_THERE and size > (limit := memory_limit()):
        raise ValueError(
            f"{what} would need {size / 1e9:,.1f} GB, but there are only {limit / 1e9:,.1f} GB. {remedy}"
        )


def memory_limit() -> int:
    """Return the most bytes that this process may hold."""
    caps = [resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA)]
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min(
        [installed, *_group_limits(Path("/")), *(cap for cap in caps if cap != resource.RLIM_INFINITY)]
    )


@cache
def _group_limits(root: Path) -> list[int]:
    """Read the caps of this process's control group and of those above it, as Docker and Slurm set them."""
    limits, groups = [], root / "proc/self/cgroup"
    for line in groups.read_text().splitlines() if groups.exists() else []:
        _, controllers, group = line.split(":", 2)
        if controllers in _LIMIT_FILES:
            folder, name = _LIMIT_FILES[controllers]
            for level in (own := Path(group.lstrip("/")), *own.parents):
                with suppress(OSError, ValueError):  # A group that is hidden, or whose cap is "max".
                    limits.append(int((root / folder / level / name).read_text()))
    return limits
