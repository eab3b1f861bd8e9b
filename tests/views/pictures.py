"""Reads back what a plot drew."""

import itertools

from matplotlib.patches import FancyArrowPatch


def drawn(ax, name):
    """The points of the layer whose name starts with ``name``."""
    return next(one for one in ax.collections if one.get_label().startswith(name))


def places(ax):
    return {text.get_text(): text.xy for text in ax.texts}


def key(ax):
    return [text.get_text().replace("\n", " ") for text in ax.get_legend().get_texts()]


def arrow_tips(ax):
    return [patch._posA_posB[1] for patch in ax.patches if isinstance(patch, FancyArrowPatch)]


def collisions(boxes):
    return sum(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
