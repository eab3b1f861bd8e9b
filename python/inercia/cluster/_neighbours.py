"""The cluster of the nearest fitted row, found exactly.

A k-d tree is slow for a row far outside a large cloud, from where many cells are about equally near. But all
of a cluster except its rim lies in a ball. If the nearest row of any rim is nearer than the ball of every
other cluster, it decides.
"""

from functools import cached_property

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from inercia.kernels._arguments import Floats, Integers

_RIM = 0.01
_LEAST_FOR_RIMS = 1000  # Rows in the average cluster. With fewer, the plain search is quick anywhere.


class Neighbours:
    """Fitted points, with their clusters and the centres of those."""

    def __init__(self, points: Floats, labels: Integers, centres: Floats) -> None:
        # A search would visit every copy of a repeated row, and surveys have many.
        distinct = ~pd.DataFrame(points, copy=False).duplicated().to_numpy()
        self._points, self._labels, self._centres = points[distinct], labels[distinct], centres

    def clusters(self, points: Floats) -> Integers:
        """Return the cluster of the fitted point that is nearest to each of ``points``."""
        found = np.full(len(points), -1)
        if len(self._points) >= _LEAST_FOR_RIMS * len(self._centres):
            self._decide_by_rims(points, found)
        if len(rest := np.flatnonzero(found < 0)):
            found[rest] = self._labels[self._whole.query(points[rest])[1]]
        return found

    def _decide_by_rims(self, points: Floats, found: Integers) -> None:
        rims, labels, radii = self._rims
        rows = np.arange(len(points))
        for centre, radius in zip(self._centres, radii, strict=True):
            rows = rows[_distances(points[rows], centre) > radius]
        outside = points[rows]
        reach, nearest = rims.query(outside)
        candidates = labels[nearest]
        for cluster, (centre, radius) in enumerate(zip(self._centres, radii, strict=True)):
            candidates[(candidates != cluster) & (_distances(outside, centre) - radius <= reach)] = -1
        found[rows] = candidates

    @cached_property
    def _whole(self) -> KDTree:
        return KDTree(self._points, balanced_tree=False)

    @cached_property
    def _rims(self) -> tuple[KDTree, Integers, Floats]:
        """The outermost points, their clusters, and the radius within which each cluster has all others."""
        distances = _distances(self._points, self._centres[self._labels])
        radii = np.zeros(len(self._centres))
        for cluster in np.flatnonzero(np.bincount(self._labels)):
            radii[cluster] = np.quantile(distances[self._labels == cluster], 1 - _RIM)
        outer = distances >= radii[self._labels]
        return KDTree(self._points[outer], balanced_tree=False), self._labels[outer], radii


def _distances(points: Floats, centres: Floats) -> Floats:
    offsets = points - centres
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", offsets, offsets)))
