"""The tests of normal theory: of equal means, of each axis and variable, and of that theory's assumptions."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc, ndtr

from inercia._errors import quote
from inercia.kernels._arguments import Floats, require_memory
from inercia.views._text import axis_names

from ._variates import Variates, in_blocks


def manova(fit: Variates) -> pd.DataFrame:
    """Tabulate four statistics of equal means, with their usual F approximations."""
    size, contrasts, freedom = len(fit.kept), len(fit.sizes) - 1, fit.freedom
    short, long = sorted((size, contrasts))
    roots, cells = fit.spectrum[:short], size * contrasts
    power = np.sqrt((cells**2 - 4) / (size**2 + contrasts**2 - 5)) if short > 1 else 1
    logarithm, pillai, trace = np.log1p(roots).sum(), (roots / (1 + roots)).sum(), roots.sum()
    rao = power * (freedom - (size - contrasts + 1) / 2) - cells / 2 + 1
    # Each statistic, the ratio of sums of squares that stands for it, and their degrees of freedom.
    lines = {
        "Wilks": (np.exp(-logarithm), np.expm1(logarithm / power), cells, rao),
        "Pillai": (pillai, pillai / (1 / (1 + roots)).sum(), cells, short * (freedom - size + short)),
        "Hotelling-Lawley": (trace, trace / short, cells, max(short * (freedom - size - 1) + 2, 0)),
        "Roy": (roots[0], roots[0], long, freedom - long + contrasts),
    }
    statistics, ratios, first, second = np.array(list(lines.values())).T
    f = ratios * second / first
    pvalues = np.where(second > 0, fdtrc(first, np.where(second > 0, second, 1), f), 1)
    columns = {
        "statistic": statistics,
        "f": f,
        "df1": first.astype(np.int64),
        "df2": second,
        "pvalue": pvalues,
    }
    return pd.DataFrame(columns, list(lines))


def axis_tests(fit: Variates) -> pd.DataFrame:
    """Tabulate Bartlett's test that each axis and all later ones are nil."""
    size, groups, earlier = len(fit.kept), len(fit.sizes), np.arange(len(fit.eigenvalues))
    logarithms = np.log1p(fit.eigenvalues)[::-1].cumsum()[::-1]
    chi_squares = (fit.sizes.sum() - 1 - (size + groups) / 2) * logarithms
    freedom = (size - earlier) * (groups - 1 - earlier)
    columns = {
        "correlation": np.sqrt(fit.eigenvalues / (1 + fit.eigenvalues)),
        "wilks": np.exp(-logarithms),
        "chi_square": chi_squares,
        "df": freedom,
        "pvalue": chdtrc(freedom, chi_squares),
    }
    return pd.DataFrame(columns, axis_names(len(earlier)))


def variable_tests(fit: Variates) -> pd.DataFrame:
    """Tabulate the test of each variable alone, and given all the others."""
    contrasts, roots = len(fit.sizes) - 1, fit.spectrum
    columns: dict[str, Floats] = {}
    weights = np.square(fit.coefficients * fit.deviations[:, None])
    alone = fit.correlations**2 @ roots, fit.freedom
    given = weights @ (roots / (1 + roots)) / (weights @ (1 / (1 + roots))), fit.freedom - len(roots) + 1
    for prefix, (ratios, freedom) in (("", alone), ("partial_", given)):
        f = ratios * freedom / contrasts
        columns |= {
            f"{prefix}wilks": 1 / (1 + ratios),
            f"{prefix}f": f,
            f"{prefix}pvalue": fdtrc(contrasts, freedom, f),
        }
    return pd.DataFrame(columns | {"tolerance": 1 / weights.sum(axis=1)}, fit.columns)


def box_m(fit: Variates) -> "pd.Series[float]":
    """Return Box's test that the groups have one covariance."""
    size, each = len(fit.kept), fit.sizes - 1
    statistic = max(float(each @ [fit.pooled.log_determinant - own.log_determinant for own in fit.own]), 0)
    shrinkage = ((1 / each).sum() - 1 / fit.freedom) * (2 * size**2 + 3 * size - 1)
    chi_square = statistic * (1 - shrinkage / (6 * (size + 1) * (len(each) - 1)))
    freedom = size * (size + 1) * (len(each) - 1) / 2
    values = statistic, chi_square, freedom, chdtrc(freedom, chi_square)
    return pd.Series(values, ["statistic", "chi_square", "df", "pvalue"], name="Box's M")


def mardia(fit: Variates, by_group: bool) -> pd.DataFrame:
    """Tabulate Mardia's skewness and kurtosis: of all the deviations from group means, or of each group's."""
    table, codes, counts = fit.data(), fit.groups.codes, fit.groups.counts
    if not by_group:
        blocks = ((fit.scores(table.take(b)) - fit.places[codes[b]], counts[b]) for b in in_blocks(table))
        return pd.DataFrame([_shape(blocks, fit.sizes, table.shape, "the sample")], ["within groups"])
    lines = []
    for group, (label, means, own) in enumerate(
        zip(fit.groups.labels, fit.moments.means, fit.own, strict=True)
    ):
        rows = np.flatnonzero((codes == group) & (counts > 0))
        part = table.take(rows)
        blocks = ((part.take(b).project(means, own.inverse)[0], counts[rows[b]]) for b in in_blocks(part))
        lines.append(_shape(blocks, fit.sizes[[group]], part.shape, f"the group {quote(label)}"))
    return pd.DataFrame(lines, fit.groups.labels)


def _shape(
    blocks: Iterable[tuple[Floats, Floats]], sizes: Floats, shape: tuple[int, int], name: str
) -> dict[str, float]:
    """Measure whitened deviations, and compare them with a normal sample of this size."""
    (rows, size), total = shape, sizes.sum()
    freedom = total - len(sizes)
    if freedom <= max(size, 2):
        raise ValueError(f"There are too few rows in {name} to show its shape. Use fewer variables.")
    third, fourth = _third_and_fourth(blocks, rows, size)
    skewness, kurtosis = third * total / freedom**3, fourth * total / freedom**2
    n, cells = freedom + 1, size * (size + 2)
    chi_square = skewness * (size + 1) * (n + 1) * (n + 3) / (6 * ((n + 1) * (size + 1) - 6)) * total / n
    expected = total * (sizes * (1 - 1 / sizes) ** 2).sum() * cells / (freedom * (freedom + 2))
    variance = 8 * cells * (n - 3) * (n - size - 1) * (n - size + 1) / ((n + 1) ** 2 * (n + 3) * (n + 5))
    z, df = (kurtosis - expected) / np.sqrt(variance), cells * (size + 1) // 6
    return {
        "skewness": skewness,
        "chi_square": chi_square,
        "df": df,
        "skewness_pvalue": chdtrc(df, chi_square),
        "kurtosis": kurtosis,
        "z": z,
        "kurtosis_pvalue": 2 * ndtr(-abs(z)),
    }


def _third_and_fourth(blocks: Iterable[tuple[Floats, Floats]], rows: int, size: int) -> tuple[float, float]:
    """Return the sum of the cubed products of all pairs of rows, and that of their lengths to the fourth."""
    if 3 * rows < size**2:
        points, counts = map(np.concatenate, zip(*blocks, strict=True))
        cubes = (
            counts[i : i + 256] @ (points[i : i + 256] @ points.T) ** 3 @ counts for i in range(0, rows, 256)
        )
        return float(sum(cubes)), float(counts @ np.square(points).sum(axis=1) ** 2)
    # With more rows than that, the third moments are fewer than the pairs, and have the same sum of squares.
    require_memory(3 * size**3, f"The third moments of {size:,} variables", "Use fewer variables.")
    moments, fourth = [np.zeros((size - j, size - j)) for j in range(size)], 0.0
    for points, counts in blocks:
        fourth += float(counts @ np.square(points).sum(axis=1) ** 2)
        for j, moment in enumerate(moments):
            moment += (points[:, j:] * (counts * points[:, j])[:, None]).T @ points[:, j:]
    # Each matrix holds the moments whose least index is j, which can stand in any of three places.
    third = sum(3 * np.square(m).sum() - 3 * np.square(m[0]).sum() + m[0, 0] ** 2 for m in moments)
    return float(third), fourth
