"""The largest eigenvalue of ZZ', for a matrix Z of independent standard normal entries."""

from functools import lru_cache

import numpy as np
from numpy.polynomial import legendre
from scipy import optimize, stats
from scipy.special import roots_legendre

from inercia._errors import check_fraction, check_integer
from inercia.kernels._arguments import Floats

_LARGEST_EXACT = 200
# Mean, variance and skewness of the Tracy-Widom law for real matrices.
_TRACY_WIDOM = -1.2065335745820, 1.607781034581, 0.29346452408


def wishart_point(n_rows: int, n_columns: int, alpha: float = 0.05) -> float:
    """Return the value that n times the first eigenvalue of a table exceeds with chance ``alpha``.

    This is the large-sample law under independence, for ``n_rows`` by ``n_columns``: the largest root of a
    Wishart matrix. It is exact up to 201 rows or columns on the short side. Past that it uses the Tracy-Widom
    limit, which is by then within 0.05% of the exact point.

    Examples
    --------
    >>> round(wishart_point(6, 4), 2)
    17.22
    """
    sides = check_integer("n_rows", n_rows, 2) - 1, check_integer("n_columns", n_columns, 2) - 1
    if not 1e-9 <= check_fraction("alpha", alpha) <= 1 - 1e-9:
        raise ValueError(f"alpha must be between 1e-9 and 1 - 1e-9, not {alpha}.")
    return _upper_point(min(sides), max(sides), float(alpha))


@lru_cache(maxsize=256)
def _upper_point(short: int, long: int, alpha: float) -> float:
    if short > _LARGEST_EXACT:
        return _tracy_widom_point(short, long, alpha)
    law = _LargestSingularValue(short, long)
    start = max(law.low, law.high - 18)
    return float(optimize.brentq(lambda x: law.cdf(x) - (1 - alpha), start, law.high, xtol=1e-11) ** 2)


def _tracy_widom_point(short: int, long: int, alpha: float) -> float:
    mean, variance, skewness = _TRACY_WIDOM
    roots = np.sqrt([short - 0.5, long - 0.5])
    scale = roots.sum() * (1 / roots).sum() ** (1 / 3)
    return float(roots.sum() ** 2 + scale * stats.pearson3.isf(alpha, skewness, mean, np.sqrt(variance)))


class _LargestSingularValue:
    """The exact law, as a Pfaffian.

    The singular values have a density proportional to the determinant of the functions
    ``t^(long - short) exp(-t^2 / 2) t^(2k)``. By de Bruijn's identity, the chance that all are below x is
    proportional to the Pfaffian of their integrals against sign(v - u) over [0, x]^2. Any basis of these
    functions will do: an orthonormal one keeps the digits that powers would lose.
    """

    def __init__(self, short: int, long: int) -> None:
        # An extreme singular value strays d past its edge with a chance below exp(-d^2 / 2).
        self.low = max(0.0, np.sqrt(long) - np.sqrt(short) - 9)
        self.high = np.sqrt(long) + np.sqrt(short) + 9
        nodes, self._weights = roots_legendre(3 * short + 100)
        self._nodes = (nodes + 1) / 2
        series = legendre.legvander(nodes, len(nodes))
        to_series = (series[:, :-1] * self._weights[:, None] * (np.arange(len(nodes)) + 0.5)).T
        # Takes values at the nodes to their integrals from the first end up to each node.
        self._integrate = series @ legendre.legint(to_series, lbnd=-1)
        self._short, self._power = short, long - short
        self._whole = self._log_pfaffian(self.high)

    def cdf(self, x: float) -> float:
        return float(np.exp(self._log_pfaffian(x) - self._whole)) if x > self.low else 0.0

    def _log_pfaffian(self, x: float) -> float:
        basis = self._basis(self.low + (x - self.low) * self._nodes) * (x - self.low) / 2
        products = (basis * self._weights) @ (self._integrate @ basis.T)
        skew = products - products.T
        if self._short % 2:
            border = (basis @ self._weights)[:, None]
            skew = np.block([[skew, border], [-border.T, np.zeros((1, 1))]])
        return float(np.linalg.slogdet(skew).logabsdet / 2)

    def _basis(self, t: Floats) -> Floats:
        """Evaluate the orthonormal Laguerre functions of t^2, by their three-term recurrence."""
        order, u = self._power - 0.5, t**2
        peak = max(self._power, 1)
        functions = [np.zeros_like(t), np.exp(self._power / 2 * np.log(u / peak) - (u - peak) / 2)]
        for k in range(self._short - 1):
            following = (2 * k + 1 + order - u) * functions[-1] - np.sqrt(k * (k + order)) * functions[-2]
            functions.append(following / np.sqrt((k + 1) * (k + 1 + order)))
        return np.array(functions[1:])
