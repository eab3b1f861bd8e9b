"""Populations of numeric and mixed data, with a known number of common factors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

_CLUSTER_SIZE = 10


@dataclass(frozen=True)
class Measurements:
    """Each variable is the sum of its loadings times the factors, and noise of its own.

    ``strengths`` are the factors' typical loadings, beside noise of deviation 1. ``traits`` may have:
    "unequal" (noise deviations from 0.5 to 2), "skewed" (exponential), "heavy" (t on 5 df), "elliptical"
    (a multivariate t on 5 df), "weighted", "clustered", "missing" (10% at random), "break-offs" (15% of the
    rows lack the last half), "mixed" (every other variable is cut in two) and "groups" (each third of the
    variables has a factor of its own).
    """

    n: int
    p: int
    strengths: tuple[float, ...] = ()
    traits: str = ""

    def __str__(self):
        factors = f"factors of {', '.join(map(str, self.strengths))}" if self.strengths else "no factor"
        return ", ".join([f"{self.n:,} x {self.p}", factors, *self.traits.split()])

    def __call__(self, rng):
        """Draw a sample, with the options of its fit."""
        return self._draw(rng, self.n)

    def population(self):
        """Draw so many that they can stand for the population."""
        return self._draw(np.random.default_rng(0), 40_000_000 // (10 * self.p + 10))

    def _draw(self, rng, n):
        traits, count, design = self.traits.split(), len(self.strengths), {}
        shape = n, count + self.p + 3
        if "skewed" in traits:
            sources = rng.exponential(size=shape) - 1
        else:
            sources = rng.standard_t(5, shape) * 0.6**0.5 if "heavy" in traits else rng.normal(size=shape)
        if "elliptical" in traits:
            sources *= np.sqrt(3 / rng.chisquare(5, (n, 1)))
        if "clustered" in traits:
            design["clusters"] = np.arange(n) // _CLUSTER_SIZE
            design["strata"] = design["clusters"] % 4
            shared = rng.normal(size=(n // _CLUSTER_SIZE + 1, shape[1]))[design["clusters"]]
            sources = 0.7**0.5 * sources + 0.3**0.5 * shared
        if "weighted" in traits:
            design["sample_weight"] = rng.lognormal(0, 0.6, n)
        places = np.arange(self.p)
        patterns = [1 + 0.3 * np.cos(2.4 * places), np.sqrt(2) * np.cos(1.9 * places + 0.5), (-1.0) ** places]
        loadings = np.reshape(patterns[:count], (count, self.p)) * np.reshape(self.strengths, (count, 1))
        noise = np.geomspace(0.5, 2, self.p) if "unequal" in traits else 1
        cells = sources[:, :count] @ loadings + sources[:, count:-3] * noise
        if "groups" in traits:
            cells += sources[:, -3:][:, places * 3 // self.p]
        if "missing" in traits:
            cells[rng.random(cells.shape) < 0.1] = np.nan
        if "break-offs" in traits:
            cells[rng.random(n) < 0.15, self.p // 2 :] = np.nan
        if "mixed" in traits:
            return pd.DataFrame({j: cells[:, j] > 0.3 if j % 2 else cells[:, j] for j in places}), design
        return cells, design

    def groups(self):
        """Name the thirds of the variables."""
        return {
            third: np.flatnonzero(np.arange(self.p) * 3 // self.p == third).tolist() for third in range(3)
        }
