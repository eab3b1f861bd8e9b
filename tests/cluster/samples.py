"""Data with known clusters, and the plainest factor method."""

import numpy as np
import pandas as pd

import inercia as ia
from inercia.factor._base import FactorMethod
from inercia.tables._numeric import FittedColumns


def blobs(sizes, apart=8.0, variables=3, seed=0):
    """Return shuffled, labelled rows, and their true clusters numbered by first appearance."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    points = apart * np.eye(len(sizes), variables)[truth] + rng.normal(size=(len(truth), variables))
    frame = pd.DataFrame(points).rename(index="r{}".format, columns="x{}".format)
    return frame, pd.factorize(truth)[0]


def within(points, labels, masses):
    """Return the weighted sum of squares within clusters, from its definition."""
    return sum(
        masses[rows] @ ((points[rows] - np.average(points[rows], 0, masses[rows])) ** 2).sum(axis=1)
        for rows in (labels == label for label in np.unique(labels))
    )


class GivenAxes(FactorMethod):
    """Takes the centred columns for axes, so that what every factor method inherits can be tested alone."""

    def fit(self, X, frequency=None):
        self._frequency = None if frequency is None else np.asarray(frequency, float)
        masses = np.ones(len(X)) / len(X) if frequency is None else self._frequency / np.sum(frequency)
        self._mean = masses @ X
        points = self.transform(X).to_numpy()
        self.eigenvalues_ = masses @ points**2
        self.rows_ = ia.Cloud(X.index, points, self.eigenvalues_, masses, (points**2).sum(axis=1))
        ones = np.ones(X.shape[1])
        self.columns_ = ia.Cloud(X.columns, np.diag(ones), self.eigenvalues_, ones, ones)
        self._fitted_columns = FittedColumns(X.columns, True, "GivenAxes")
        return self

    def transform(self, X):
        return X - self._mean

    def _row_frequencies(self):
        return self._frequency
