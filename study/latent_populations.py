"""Populations that follow a factor model exactly, and ways to sample them."""

from dataclasses import dataclass

import numpy as np

CLUSTER_SIZE = 5


@dataclass(frozen=True)
class Battery:
    """``factors`` that correlate at 0.3, each with variables of its own that have these ``loadings``.

    Every other variable also has the loading ``omitted`` on a further factor.
    """

    n: int
    sampling: str = "normal"
    loadings: tuple = (0.8, 0.7, 0.6)
    factors: int = 3
    omitted: float = 0.0

    def __str__(self):
        weak = ", weak" if 0 < max(self.loadings) < 0.6 else ""
        return f"{self.n:,} x {self.factors * len(self.loadings)}, {self.sampling}{weak}"

    @property
    def model(self):
        """The true model, as `CFA` takes it."""
        size = len(self.loadings)
        return {f"f{k}": list(range(k * size, (k + 1) * size)) for k in range(self.factors)}

    @property
    def mixing(self):
        """What turns independent variables of unit variance into the observed ones."""
        pattern = np.kron(np.eye(self.factors), np.array(self.loadings)[:, None])
        common = pattern @ np.linalg.cholesky(0.3 + 0.7 * np.eye(self.factors))
        common = np.column_stack([common, self.omitted * (np.arange(len(common)) % 2)])
        return np.hstack([common, np.diag(np.sqrt(1 - np.square(common).sum(axis=1)))])

    def truth(self, estimator):
        """Fit ``estimator`` to the population."""
        return estimator.fit_matrix(self.mixing @ self.mixing.T, 10**15)

    def fit(self, estimator, rng):
        """Fit ``estimator`` to a sample."""
        mixing, design = self.mixing, {}
        shape = self.n, mixing.shape[1]
        sources = rng.standard_normal(shape)
        if self.sampling == "skewed":
            sources = (rng.gamma(4, size=shape) - 4) / 2
        elif self.sampling == "heavy tails":  # Multivariate t with 10 degrees of freedom.
            sources *= np.sqrt(8 / rng.chisquare(10, (self.n, 1)))
        elif self.sampling == "weighted":
            design["sample_weight"] = rng.lognormal(0, 0.5, self.n)
        elif self.sampling == "clustered":
            design["clusters"] = np.arange(self.n) // CLUSTER_SIZE
            sources = (sources + rng.standard_normal(shape)[design["clusters"]]) / np.sqrt(2)
        data = sources @ mixing.T
        if self.sampling == "matrix":
            return estimator.fit_matrix(np.cov(data.T), self.n)
        return estimator.fit(data, **design)
