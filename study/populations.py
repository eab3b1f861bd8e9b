"""Populations with known truth, and ways to sample them."""

from pathlib import Path

import numpy as np
import scipy.fft

import inercia as ia

TESTS = Path(__file__).parents[1] / "tests"


def real(name):
    """Take a table that the tests ship as a population: its cells are the expected counts."""
    is_shipped = name in ia.datasets.catalogue().index
    path = ia.datasets.about(name).path if is_shipped else TESTS / "reference" / "data" / f"{name}.csv"
    return ia.read_table(path).to_numpy(float)


def independent(table, n=None):
    """Return the expected counts of ``table``'s margins under independence."""
    return np.outer(table.sum(1), table.sum(0)) / table.sum() ** 2 * (n or table.sum())


def with_singular_values(values, n, row_masses=(1,) * 8, column_masses=(1,) * 6):
    """Return expected counts whose correspondence analysis has exactly these singular values."""
    sides = []
    for masses in (row_masses, column_masses):
        roots = np.sqrt(np.divide(masses, np.sum(masses)))[:, None]
        cosines = scipy.fft.dct(np.eye(len(masses)), axis=0)[: len(values) + 1].T
        sides.append(np.linalg.qr(cosines * roots).Q * roots)
    table = (sides[0] * [1, *values]) @ sides[1].T
    table *= np.sign(table.sum())
    assert table.min() >= 0, "these singular values are too large for these masses"
    return n * table


def counts(expected):
    """Return a sampler of multinomial tables."""
    chances = (expected / expected.sum()).ravel()
    return lambda rng: rng.multinomial(round(expected.sum()), chances).reshape(expected.shape)


class Sites:
    """Rows drawn from a population of sites: uneven totals, overdispersed counts, and gradients.

    Each gradient moves the profiles linearly, so a population with k gradients has exactly k real axes.
    """

    def __init__(self, rows, columns, mean_total, noise, gradients=()):
        self.rows, self.mean_total, self.noise = rows, mean_total, noise
        shares = np.exp(np.random.default_rng(columns).normal(size=columns))
        self.shares = shares / shares.sum()
        waves = np.cos(np.outer(np.arange(1, len(gradients) + 1), np.arange(columns) + 0.5) * np.pi / columns)
        waves -= (waves @ self.shares)[:, None]
        self.loadings = waves / np.abs(waves).max(axis=1, keepdims=True) * np.reshape(gradients, (-1, 1))

    def __call__(self, rng, rows=None):
        """Draw a table."""
        return self.with_gradients(rng, rows)[0]

    def with_gradients(self, rng, rows=None):
        """Draw a table, and return it with each site's place on each gradient."""
        rows = rows or self.rows
        totals = 3 + (self.mean_total * np.exp(rng.normal(-0.5, 1, rows))).astype(int)
        places = rng.choice([-1, -0.5, 0.5, 1], (rows, len(self.loadings)))
        return self._counts(rng, totals, self.shares * (1 + places @ self.loadings)), places

    def _counts(self, rng, totals, profiles):
        if self.noise == "tripled":
            return 3 * rng.multinomial(totals // 3, profiles)
        if self.noise == "dirichlet":
            profiles = rng.gamma(profiles * self.mean_total / 2) + 1e-300
            return rng.multinomial(totals, profiles / profiles.sum(axis=1, keepdims=True))
        return rng.poisson(totals[:, None] * profiles * rng.gamma(2, 0.5, profiles.shape))
