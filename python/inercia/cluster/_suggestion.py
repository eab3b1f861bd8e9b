"""How many clusters the data support: a split is real if the points thin out between its two centres.

Any cloud can be cut, and Ward's gains fall steadily in all of them, so gains alone cannot say "none". But
in a tube along the line through two centres, one log-concave cloud (normal, uniform, most skewed ones) has a
single mode. Its density between the centres is then at least the lower of its densities at them, and a
binomial test compares the counts. Each point is placed as if its own cluster's centre had been found without
it, or few points in many dimensions would always look apart.

Answers to a few questions lie on a lattice, which has valleys even if they are independent. So where it is
known how much inertia chance can put on one axis, the cloud must also have more than that along the line.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betainc

from inercia._errors import check_integer
from inercia.kernels._arguments import Floats, Integers
from inercia.views._tabular import Tabular
from inercia.views._text import format_table

from ._contrasts import ratio
from ._crown import Crown
from ._spaces import Space

_BINS = 32  # From one centre to the other.
# In bins: the reach of the window around a centre, and where the valley starts and ends, counted from the
# thinner centre. Wide windows suit loose clusters, narrow ones small tight clusters, and the last a small
# cluster beside a large one.
_WINDOWS = ((8, 8, 24), (4, 12, 20), (4, 8, 24), (1, 4, 28), (6, 8, 18))
_MARGIN = 8
_SHALLOWEST = 0.9  # The valley's density over the lower centre's. The tree chose the line, so allow it a dip.
# The squared radius, over the mean squared distance of the two clusters from the line. A narrower tube misses
# the bend of a curved cloud, and a wider one takes in other clusters.
_TUBE = 2.2
_LEVEL, _FIRST_SHARE = 0.05, 0.8


@dataclass(frozen=True, repr=False, eq=False)
class Suggestion(Tabular):
    """A number of clusters, and the evidence for it.

    Attributes
    ----------
    n_clusters : int
        The most whose last split crosses a valley, or 1 if none does.
    elbow : int
        The number after which the gains fall most, as a ratio. It is at least 2 and tests nothing.
    splits : DataFrame
        For the split that gives each number of clusters: its ``gain``, the density in its ``valley`` over
        that at the thinner centre (1 if there is nothing to measure), a ``pvalue`` that allows for the other
        splits, and whether it is ``supported``.
    """

    n_clusters: int
    elbow: int
    splits: pd.DataFrame

    @property
    def verdict(self) -> str:
        """The suggestion in a sentence."""
        if self.n_clusters > 1:
            return f"The data support {self.n_clusters} clusters."
        return (
            "The data support no clusters: the rows form one cloud, or are too few to tell. "
            + how_to_divide(self.elbow)
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        """Return the evidence for each split."""
        return {"Splits": self.splits}

    def _notes_issued(self) -> list[str]:
        return [self.verdict]

    def __repr__(self) -> str:
        return f"{self.verdict}\n{format_table(self.splits.rename('k = {}'.format))}"


def how_to_divide(count: int) -> str:
    """Tell a user who got one cluster how to get ``count``, the `elbow`."""
    return f"To divide them anyway, pass n_clusters={count} (where the gains fall most) or any other number."


def check_max_clusters(max_clusters: object) -> int:
    """Refuse a limit that leaves no choice, or that would take a pass over the rows too many times."""
    return check_integer("max_clusters", max_clusters, minimum=2, maximum=1000)


def suggest(space: Space, linkage: Floats, gains: Floats, most: int) -> Suggestion:
    """Look at the splits that give up to ``most`` clusters."""
    tips = min(most, int(np.count_nonzero(linkage[:, 2])) + 1)
    crown, steps = Crown.of(linkage, tips), gains[::-1]
    sides = [np.where(a, 0, np.where(b, 1, 2)) for a, b in crown.sides(np.eye(tips))]
    valleys = [_valley(space, side[crown.labels]) for side in reversed(sides)]
    depths, chances = np.array(valleys).reshape(-1, 2).T
    # Later splits are held to stricter levels, which do not depend on how many are looked at.
    pvalues = np.minimum(chances * np.arange(1, tips) ** 1.5 / _FIRST_SHARE, 1)
    columns = {"gain": steps[: tips - 1], "valley": depths, "pvalue": pvalues, "supported": pvalues <= _LEVEL}
    splits = pd.DataFrame(columns, pd.RangeIndex(2, tips + 1, name="n_clusters"))
    return Suggestion(int(max(splits.index[pvalues <= _LEVEL], default=1)), elbow(gains, most), splits)


def elbow(gains: Floats, most: int) -> int:
    """Return the number of clusters, up to ``most``, whose last gain is largest beside the next."""
    steps = gains[::-1][:most]
    falls = ratio(steps[:-1], np.maximum(steps[1:], 1e-12 * gains.sum()))
    return 2 + int(falls.argmax()) if falls.size else 2


def _valley(space: Space, side: Integers) -> tuple[float, float]:
    """Return the depth of the valley between sides 0 and 1, and its p-value. Other rows are on side 2."""
    places, inside = _along_the_line(space, side)
    bins, size = np.floor(places * _BINS) + _MARGIN, _BINS + 2 * _MARGIN
    inside &= (bins >= 0) & (bins < size)
    masses = space.weights.masses[inside]
    each = space.weights.each[inside]
    codes = bins[inside].astype(np.int64)
    # Uneven weights leave fewer effective individuals, by Kish's formula.
    counts = np.bincount(codes, masses, size) * ratio(masses.sum(), masses @ each)
    tests = []
    for reach, start, end in _WINDOWS:
        peaks = [end_first[_MARGIN - reach : _MARGIN + reach].sum() for end_first in (counts, counts[::-1])]
        valley = (counts if peaks[0] <= peaks[1] else counts[::-1])[_MARGIN + start : _MARGIN + end].sum()
        peak, widths = min(peaks), (end - start) / (2 * reach)
        chance = betainc(peak, valley + 1, 1 / (1 + _SHALLOWEST * widths)) if peak else 1
        tests.append((float(ratio(valley, peak * widths, 1)), float(chance)))
    return min(tests, key=lambda test: test[1])


def _along_the_line(space: Space, side: Integers) -> tuple[Floats, np.typing.NDArray[np.bool_]]:
    """Place each row on the line from centre 0 to centre 1, and say which rows are in the tube around it."""
    (first, second, _), masses = space.to_centres(side, 3).T, space.weights.masses
    totals, lean = space.cluster_masses(side, 3), second - first
    length = float(ratio(masses * (side == 0) @ lean, totals[0]))  # Squared, as all these distances are.
    places = (1 - lean * ratio(1, length)) / 2
    if not length * (masses @ (places - masses @ places / totals.sum()) ** 2) > space.noise():
        return places, np.zeros(len(side), bool)
    aside = np.maximum(first - places**2 * length, 0)
    radius = _TUBE * (masses * (side < 2) @ aside) / totals[:2].sum() + 1e-9 * length
    inside = (aside <= radius) & (masses > 0)
    for own, squared in enumerate((first, second)):
        rows = np.flatnonzero(inside & (side == own))
        share = space.weights.each[rows] / totals[own]
        # Without one individual the centre backs away from it, by `recoil` times their distance.
        alone = share > 1 - 1e-9
        recoil = share / np.where(alone, 1, 1 - share)
        toward, away = length * (places[rows] if own == 0 else 1 - places[rows]), recoil * squared[rows]
        moved = ratio((1 + recoil) * (toward + away), length + recoil * (2 * toward + away))
        places[rows], inside[rows] = moved if own == 0 else 1 - moved, ~alone
    return places, inside
