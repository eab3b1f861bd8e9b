"""Confidence regions for a cloud of points, in one plane."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import chdtri

from inercia import kernels
from inercia._errors import check_integer
from inercia.kernels._arguments import Floats
from inercia.tables._labelled import positions
from inercia.views._text import axis_names, check_plane

from ._support import AxisSupport

STORED_REPLICATES = 10_000


@dataclass(frozen=True, repr=False, eq=False)
class Regions:
    """A confidence region for each point, on the first two axes unless `on` chooses others.

    Attributes
    ----------
    labels : pandas.Index
        The label of each point.
    centres : (points, axes) array
        The principal coordinates of the points.
    covariances : (points, axes, axes) array
        An ellipse holds the places within a chi-square quantile of its centre, in this metric.
    confidence : float
    """

    labels: pd.Index
    centres: Floats
    covariances: Floats
    confidence: float
    _support: AxisSupport
    # Gives, for a plane and a number of replicates, each point's replicates as offsets from its centre.
    _offsets: Callable[[tuple[int, ...], int], list[Floats]] | None
    _plane: tuple[int, ...] = (0, 1)

    def on(self, axes: Sequence[int]) -> Self:
        """Return the regions on other axes, counted from 1."""
        plane = check_plane(axes, self.centres.shape[1])
        return self if plane == self._axes else replace(self, _plane=plane)

    @cached_property
    def ellipses(self) -> pd.DataFrame:
        """One row for each point.

        Its columns are the centre, ``semi_major``, ``semi_minor``, the ``angle`` of the major axis in degrees
        anticlockwise, the ``area``, and whether the axes are ``supported``. On one axis, an ellipse is the
        interval of ``semi_major`` on each side of the centre.
        """
        lengths, directions = self._principal_axes
        major = lengths[:, -1]
        minor, angle = np.zeros((2, len(major)))
        if len(self._axes) == 2:
            minor = lengths[:, 0]
            angle = (np.degrees(np.arctan2(directions[:, 1, 1], directions[:, 0, 1])) + 90) % 180 - 90
        columns = dict(zip(self._names, self.centres[:, self._axes].T, strict=True))
        shape = {"semi_major": major, "semi_minor": minor, "angle": angle, "area": np.pi * major * minor}
        supported = bool(self._support.supported[list(self._axes)].all())
        return pd.DataFrame({**columns, **shape, "supported": supported}, self.labels)

    def contains(self, points: Any) -> "pd.Series[bool]":
        """Tell whether each point's ellipse holds its pair of coordinates.

        ``points`` is a frame, matched by label, or an array with a pair for each point, or one pair for all.
        """
        chosen = np.arange(len(self.labels))
        if isinstance(points, pd.DataFrame):
            if not points.index.equals(pd.RangeIndex(len(chosen))) or set(points.index) == set(self.labels):
                chosen = positions(points.index, self.labels, "points")
            if set(self._names) <= set(points.columns):
                points = points[self._names]
        pairs = np.asarray(points, float)
        fits = pairs.shape[:-1] in ((), (len(chosen),)) and pairs.shape[-1:] in ((2,), (len(self._axes),))
        if not (fits and np.isfinite(pairs).all()):
            raise ValueError(
                f"points must be finite pairs of ({', '.join(self._names)}): one, or {len(chosen)} in rows. "
                f"Their shape is {pairs.shape}."
            )
        lengths, directions = (part[chosen] for part in self._principal_axes)
        offsets = pairs[..., : len(self._axes)] - self.centres[chosen][:, self._axes]
        # The floor keeps an ellipse with no width from dividing by zero.
        scaled = np.einsum("pa,pab->pb", offsets, directions) / np.maximum(lengths, 1e-12)
        return pd.Series((scaled**2).sum(axis=1) <= 1, self.labels[chosen], name="contains")

    @cached_property
    def hulls(self) -> dict[Hashable, pd.DataFrame]:
        """The `peeled_hulls` of the first 10,000 replicates."""
        return self.peeled_hulls()

    def peeled_hulls(self, n_replicates: int = STORED_REPLICATES) -> dict[Hashable, pd.DataFrame]:
        """Return the corners of each point's hull, anticlockwise, by label.

        A hull holds at least ``confidence`` of the point's first ``n_replicates``; ``attrs["share"]`` says
        how many. They are drawn again from their seed, so none is kept until a hull is asked for. A point
        that vanished from all of them has a hull of one corner, at its centre, with a share of 0.
        """
        if self._offsets is None:
            raise ValueError(
                "Delta regions have no replicates, so no hulls. Use their ellipses, or bootstrap()."
            )
        hulls = {}
        clouds = self._offsets(self._axes, check_integer("n_replicates", n_replicates))
        for label, centre, cloud in zip(self.labels, self.centres[:, self._axes], clouds, strict=True):
            corners, share = _hull(cloud, self.confidence)
            hulls[label] = pd.DataFrame(centre + corners, columns=self._names)
            hulls[label].attrs["share"] = share
        return hulls

    @property
    def _axes(self) -> tuple[int, ...]:
        return self._plane[: self.centres.shape[1]]

    @property
    def _names(self) -> list[str]:
        return list(axis_names(self.centres.shape[1])[list(self._axes)])

    @cached_property
    def _principal_axes(self) -> tuple[Floats, Floats]:
        """The semi-axes of each ellipse, shortest first, and their directions in columns."""
        variances, directions = np.linalg.eigh(in_plane(self.covariances, self._axes))
        return np.sqrt(np.maximum(variances, 0) * chdtri(len(self._axes), 1 - self.confidence)), directions

    def __repr__(self) -> str:
        return f"{self.confidence * 100:g}% regions\n{self.ellipses}"


def in_plane(covariances: Floats, axes: tuple[int, ...]) -> Floats:
    """Keep the entries of each covariance matrix that belong to ``axes``."""
    return covariances[:, axes][:, :, axes]


def with_covariance(cloud: Floats, covariance: Floats) -> Floats:
    """Centre a cloud of replicates and stretch it to ``covariance``, which keeps its skew and its tails."""
    if len(cloud) < 2:
        return cloud
    centred = cloud - cloud.mean(axis=0)
    stretched: Floats = (
        centred @ _power(centred.T @ centred / (len(cloud) - 1), -0.5) @ _power(covariance, 0.5)
    )
    return stretched


def _power(covariance: Floats, exponent: float) -> Floats:
    variances, directions = np.linalg.eigh(covariance)
    real = variances > 1e-14 * variances[-1] + 1e-30
    powered: Floats = (directions[:, real] * variances[real] ** exponent) @ directions[:, real].T
    return powered


def _hull(cloud: Floats, share: float) -> tuple[Floats, float]:
    if len(cloud) == 0:
        return np.zeros((1, cloud.shape[1])), 0.0
    corners, held = kernels.peeled_hull(np.pad(cloud, ((0, 0), (0, 2 - cloud.shape[1]))), share)
    return corners[:, : cloud.shape[1]], held
