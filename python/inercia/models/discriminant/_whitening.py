"""Square roots of covariances within groups: from cross-products where that keeps the digits, else by QR."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import lapack, qr_delete, solve_triangular

from inercia import kernels
from inercia._errors import listing, quote
from inercia.kernels._arguments import Floats
from inercia.tables._groups import Groups
from inercia.tables._numeric import NumericTable

_MOST_INFLATION = 1e5  # Of all the variances together. A cross-product then loses about five digits.
_COLLINEAR = 1e-10  # Of a variable's own spread: less is left to it by the others only through rounding.
_ROUNDING = 4 * np.finfo(np.float64).eps


@dataclass(frozen=True, eq=False)
class Whitening:
    """The upper triangle ``root``, with root' root the covariance, and its ``inverse``."""

    root: Floats
    inverse: Floats

    @classmethod
    def of_triangle(cls, triangle: Floats, freedom: float) -> Self:
        """Start from a root of the cross-product."""
        root = triangle / np.sqrt(freedom)
        return cls(root, lapack.dtrtri(root)[0])

    @classmethod
    def of_products(cls, products: Floats, freedom: float, floors: Floats) -> Self | None:
        """Return nothing if the products are badly conditioned, or a standard deviation is at its floor."""
        variances = products.diagonal() / freedom
        if not (variances > floors**2).all():
            return None
        triangle, failed = lapack.dpotrf(products)
        if failed:
            return None
        found = cls.of_triangle(triangle, freedom)
        return (
            found if np.square(found.inverse * np.sqrt(variances)[:, None]).sum() < _MOST_INFLATION else None
        )

    @property
    def log_determinant(self) -> float:
        """That of the covariance."""
        return float(2 * np.log(np.abs(self.root.diagonal())).sum())


def pooled_whitening(
    table: NumericTable, groups: Groups, moments: kernels.Moments
) -> tuple[Whitening, list[int], list[str]]:
    """Return the whitening of the variables that add something, their positions, and notes on the others."""
    count, size = moments.means.shape
    freedom, magnitudes = moments.totals.sum() - count, np.abs(moments.means).max(axis=0)
    if freedom < 1:
        raise ValueError("y has another group in every row, like an identifier. Give groups of several rows.")
    if found := Whitening.of_products(moments.matrices.sum(axis=0), freedom, _ROUNDING * magnitudes):
        return found, list(range(size)), []
    triangles = table.moments(groups.frequencies, groups.codes, triangular=True).matrices
    stacked = np.linalg.qr(triangles.reshape(-1, size), "r") / np.sqrt(freedom)
    root, kept, dependent = _independent(stacked, magnitudes, table)
    notes = []
    for column, (slopes, tolerance) in dependent.items():
        if len(slopes) >= freedom:
            raise ValueError(
                f"{moments.totals.sum():,.0f} individuals in {count:,} groups allow at most {freedom:,.0f} "
                f"variables, not {size:,}. Use fewer, or put PCA before this step in a pipeline."
            )
        earlier, name = kept[: len(slopes)], quote(table.columns[column])
        relation = _relation(slopes, earlier, stacked, column, table)
        if np.ptp(moments.means[:, column] - moments.means[:, earlier] @ slopes) > 100 * tolerance:
            raise ValueError(
                f"Within each group, {name} is {relation}, but not between them, so it separates groups "
                "with no error. If it was made from the groups, drop it. If not, it is itself the rule."
            )
        notes.append(f"The variable {name} is {relation}, and is set aside.")
    if not kept:
        raise ValueError(f"Every variable is constant: {listing(table.columns)}. Give one that varies.")
    return Whitening.of_triangle(root, 1), kept, notes


def group_whitenings(table: NumericTable, groups: Groups, moments: kernels.Moments) -> list[Whitening]:
    """Return the whitening of each group, or name one whose covariance is singular."""
    size, found, triangles = table.shape[1], [], None
    spreads = np.sqrt(np.abs(np.einsum("gjj->j", moments.matrices)) / moments.totals.sum())
    magnitudes = np.abs(moments.means).max(axis=0) + spreads
    for group, (total, products) in enumerate(zip(moments.totals, moments.matrices, strict=True)):
        name = quote(groups.labels[group])
        if total <= size:
            raise ValueError(
                f"The group {name} has {total:,.0f} individual(s), but a covariance of its own needs "
                f"{size + 1:,}. Merge or drop it, or use fewer variables."
            )
        if whitening := Whitening.of_products(products, total - 1, _ROUNDING * magnitudes):
            found.append(whitening)
            continue
        if triangles is None:
            triangles = table.moments(groups.frequencies, groups.codes, triangular=True).matrices
        triangle = triangles[group] / np.sqrt(total - 1)
        root, kept, dependent = _independent(triangle, magnitudes, table)
        for column, (slopes, _) in dependent.items():
            relation = _relation(slopes, kept[: len(slopes)], triangle, column, table)
            raise ValueError(
                f"In the group {name}, {quote(table.columns[column])} is {relation}, so that group has no "
                "covariance of its own to invert. Drop the variable."
            )
        found.append(Whitening.of_triangle(root, 1))
    return found


def _independent(
    root: Floats, magnitudes: Floats, table: NumericTable
) -> tuple[Floats, list[int], dict[int, tuple[Floats, float]]]:
    """Take out each column that the earlier ones explain, up to the rounding of the data.

    Returns the root and positions of the others, and each such column's slopes and that rounding.
    """
    spreads = np.linalg.norm(root, axis=0)
    precisions = [
        np.finfo(np.float32).eps if part.dtype == np.float32 else _ROUNDING for part in table.vectors()
    ]
    noise = np.array(precisions) * (magnitudes + spreads)
    kept: list[int] = []
    dependent = {}
    for column, spread in enumerate(spreads):
        place, slopes, tolerance = len(kept), np.zeros(len(kept)), _ROUNDING * magnitudes[column]
        if kept and spread > tolerance:
            slopes = solve_triangular(root[:place, :place], root[:place, place], check_finite=False)
            tolerance = _COLLINEAR * spread + noise[column] + np.abs(slopes) @ noise[kept]
        if abs(root[place, place]) > tolerance:
            kept.append(column)
        else:
            dependent[column] = slopes, tolerance
            if root.shape[1] > 1:
                root = np.asarray(qr_delete(np.eye(len(root)), root, place, which="col")[1], np.float64)
    return root[: len(kept), : len(kept)], kept, dependent


def _relation(slopes: Floats, earlier: list[int], root: Floats, column: int, table: NumericTable) -> str:
    spreads = np.linalg.norm(root, axis=0)
    used = table.columns[earlier][np.abs(slopes) * spreads[earlier] > 1e-6 * spreads[column]]
    return f"a linear combination of {listing(used)}" if len(used) else "constant"
