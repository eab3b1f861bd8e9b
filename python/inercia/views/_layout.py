"""Finds a place for each label, near its point and on no other label. Lengths are typographic points."""

from dataclasses import dataclass, field

import numpy as np

from inercia.kernels._arguments import Floats

MARKER = 3.0
_PADDING = np.array([1.2, 0.3])
_ANGLES = np.radians([45, 135, 315, 225, 0, 180, 90, 270, *np.arange(22.5, 360, 45)])
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
# Which side or corner of the label faces its point.
_SIDES = np.clip(_DIRECTIONS * 1.5, -1, 1).round(9)
# Gaps from the point, tried a few rings at a time. Past the first, a line leads to the label.
_RINGS = ([3.5], [10, 16, 23, 31], [40, 50, 62, 76, 92], [110, 130, 155, 185, 220, 260, 320])
# What each fault costs, as the length of line that is worth drawing to avoid it.
_LINE, _ON_MARKER, _ON_LINE, _CROSSING, _AMBIGUOUS, _INWARD = 6, 90, 25, 10, 14, 8
_PASSES = 3


@dataclass
class Layout:
    """Labels of given ``sizes`` for ``anchors``, inside ``frame``. A box is its two corners.

    They never cover ``fixed`` boxes, and avoid ``markers`` and ``lines``. ``outward`` is a unit vector for a
    label that should lie on one side, and zero for the others. A label with no room has a box of NaN.
    """

    anchors: Floats
    sizes: Floats
    outward: Floats
    frame: Floats
    fixed: Floats
    markers: Floats
    lines: Floats
    boxes: Floats = field(init=False)
    leaders: Floats = field(init=False)

    def __post_init__(self) -> None:
        self.boxes, self.leaders = np.full((2, len(self.anchors), 2, 2), np.nan)
        self._spots = np.stack([self.markers - MARKER + 1, self.markers + MARKER - 1], axis=1)
        # Each label takes the best place left, and then moves if later ones have spoilt it.
        waiting = np.arange(len(self.anchors))
        for _ in range(_PASSES):
            before = self.boxes.copy()
            for label in waiting.tolist():
                self._place(label)
            if np.array_equal(before, self.boxes, equal_nan=True):
                break
            waiting = np.flatnonzero(~np.isnan(self.boxes[:, 0, 0]))

    def _place(self, label: int) -> None:
        self.boxes[label] = self.leaders[label] = np.nan
        anchor, half, least = self.anchors[label], self.sizes[label] / 2 + _PADDING, np.inf
        for ring in _RINGS:
            if least <= ring[0] + _LINE:
                return
            reach = anchor + np.outer([-1, 1], ring[-1] + 2 * half)[None]
            taken, lines, spots = (
                things[_overlap(reach, np.sort(things, axis=1))[0]]
                for things in (
                    np.vstack([self.boxes, self.fixed]),
                    np.vstack([self.leaders, self.lines]),
                    self._spots,
                )
            )
            gaps = np.repeat(ring, len(_DIRECTIONS))
            directions, sides = (np.tile(part, (len(ring), 1)) for part in (_DIRECTIONS, _SIDES))
            ends = anchor + directions * gaps[:, None]
            boxes = (ends + sides * half)[:, None] + [-half, half]
            inside = ((boxes[:, 0] >= self.frame[0]) & (boxes[:, 1] <= self.frame[1])).all(axis=1)
            free = np.flatnonzero(inside & ~_overlap(boxes, taken).any(axis=1))
            if not free.size:
                continue
            boxes, led = boxes[free], ring is not _RINGS[0]
            leaders = np.stack([anchor + directions[free] * MARKER, ends[free]], axis=1)
            costs = gaps[free] + 0.05 * (free % len(_DIRECTIONS))
            costs += _INWARD * (np.hypot(*self.outward[label]) - directions[free] @ self.outward[label])
            costs += _ON_MARKER * _overlap(boxes, spots).sum(axis=1)
            costs += _ON_LINE * _through(lines, boxes).sum(axis=0)
            if led:
                costs += _LINE + _ON_LINE * _through(leaders, taken).sum(axis=1)
                costs += _CROSSING * _cross(leaders, lines).sum(axis=1)
            else:
                costs += _AMBIGUOUS * self._beside_another(anchor, boxes)
            if costs[best := costs.argmin()] < least:
                least, self.boxes[label] = costs[best], boxes[best]
                self.leaders[label] = leaders[best] if led else np.nan

    def _beside_another(self, anchor: Floats, boxes: Floats) -> np.typing.NDArray[np.bool_]:
        """Tell which boxes could be read as the label of some other point."""
        others = self._spots[np.abs(self.markers - anchor).max(axis=1) > 1]
        return np.asarray(_overlap(boxes + np.array([[-2.0], [2.0]]), others).any(axis=1))


def _overlap(boxes: Floats, others: Floats) -> np.typing.NDArray[np.bool_]:
    (left, bottom), (right, top) = boxes.transpose(1, 2, 0)[..., None]
    (x0, y0), (x1, y1) = others.transpose(1, 2, 0)
    return np.asarray((left < x1) & (x0 < right) & (bottom < y1) & (y0 < top))


def _through(lines: Floats, boxes: Floats) -> np.typing.NDArray[np.bool_]:
    """Tell whether each line passes through each box: neither an axis nor the line's normal parts them."""
    dx, dy = (lines[:, 1] - lines[:, 0]).T[..., None]
    width, height = (boxes[:, 1] - boxes[:, 0]).T / 2
    near = np.abs(_turn(lines, boxes.mean(axis=1))) < np.abs(dx) * height + np.abs(dy) * width
    return np.asarray(near & _overlap(np.sort(lines, axis=1), boxes))


def _cross(lines: Floats, others: Floats) -> np.typing.NDArray[np.bool_]:
    def parts(a: Floats, b: Floats) -> np.typing.NDArray[np.bool_]:
        return _turn(a, b[:, 0]) * _turn(a, b[:, 1]) < 0

    return parts(lines, others) & parts(others, lines).T


def _turn(lines: Floats, points: Floats) -> Floats:
    """Return how far to the left of each line each point lies, times the line's length."""
    (x, y), (dx, dy) = lines[:, 0].T[..., None], (lines[:, 1] - lines[:, 0]).T[..., None]
    return np.asarray(dx * (points[:, 1] - y) - dy * (points[:, 0] - x))
