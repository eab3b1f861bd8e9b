"""Populations of individuals in known groups."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigh

LAWS = {  # Each has mean 0 and variance 1.
    "normal": lambda rng, shape: rng.normal(size=shape),
    "skewed": lambda rng, shape: rng.exponential(size=shape) - 1,
    "heavy-tailed": lambda rng, shape: rng.standard_t(5, shape) * np.sqrt(0.6),
    "binary": lambda rng, shape: ((rng.random(shape) < 0.3) - 0.3) / np.sqrt(0.21),
}
SPREADS = {  # The standard deviation of variable j of group g, of which the first is the smallest.
    "": lambda g, j: 1,
    "small group wider": lambda g, j: 2 if g == 0 else 1,
    "small group narrower": lambda g, j: 0.5 if g == 0 else 1,
    "other shapes": lambda g, j: 3 if j == g else 1,
}


@dataclass(frozen=True)
class Groups:
    """Groups of fixed ``sizes``, whose centroids have the standard deviation ``strengths[k]`` on axis k."""

    sizes: tuple
    variables: int
    strengths: tuple = ()
    law: str = "normal"
    spread: str = ""

    def __str__(self):
        sizes = " + ".join(map(str, self.sizes))
        axes = f"axes {' and '.join(map(str, self.strengths))}" if self.strengths else ""
        return ", ".join(filter(None, [f"{sizes} x {self.variables}", self.law, self.spread, axes]))

    @cached_property
    def _parts(self):
        """Return the shares, means and deviations of the groups, and the matrix that mixes the variables."""
        rng, count, axes = np.random.default_rng(0), len(self.sizes), len(self.strengths)
        shares = np.array(self.sizes) / sum(self.sizes)
        contrasts = np.linalg.qr(np.vander(np.arange(count), increasing=True) * np.sqrt(shares)[:, None])[0]
        directions = np.linalg.qr(rng.normal(size=(self.variables, self.variables)))[0][:axes]
        means = (contrasts[:, 1 : axes + 1] * self.strengths / np.sqrt(shares)[:, None]) @ directions
        deviations = np.array(
            [[SPREADS[self.spread](g, j) for j in range(self.variables)] for g in range(count)]
        )
        return shares, means, deviations, np.eye(self.variables) + 0.2 * rng.random((self.variables,) * 2)

    def __call__(self, rng):
        """Draw the variables and the groups."""
        _, means, deviations, mixing = self._parts
        codes = np.repeat(np.arange(len(self.sizes)), self.sizes)
        noise = LAWS[self.law](rng, (len(codes), self.variables))
        return (means[codes] + deviations[codes] * noise) @ mixing, codes

    def truth(self):
        """Return the eigenvalues, the centroids and the structure coefficients."""
        shares, means, deviations, mixing = self._parts
        within, centres = mixing.T * (shares @ deviations**2) @ mixing, means @ mixing
        values, vectors = eigh(centres.T * shares @ centres, within)
        values, vectors = values[::-1], vectors[:, ::-1]
        return values, centres @ vectors, within @ vectors / np.sqrt(within.diagonal())[:, None]
