"""A histogram of replicates that needs little memory however many there are, and joins exactly.

A bin holds the deviations from a centre that share their sign, exponent and first nine bits. Its middle is
within 2^-10 of each of them, relative to their size, whatever the scale of the data.
"""

from dataclasses import dataclass, field

import numpy as np

from ._arguments import Floats, Integers

PRECISION = 2.0**-10
FIRST_REPLICATES = 2**19  # Kept beside the histogram, for what needs two values of one replicate.
_LOST_BITS = 43
_BIN_BITS = 64 - _LOST_BITS


def histogram(values: Floats, centre: Floats) -> Integers:
    """Return the sorted keys of the occupied bins, over their counts. A key is a column, then a bin."""
    keys = np.empty(values.shape[::-1], np.uint32)
    for column, line in enumerate(keys):
        deviations = values[:, column] - (centre[column] if column < len(centre) else 0)
        np.right_shift(deviations.view(np.uint64), _LOST_BITS, out=line, casting="unsafe")
    found = [np.unique(line, return_counts=True) for line in keys]
    return np.hstack(
        [[np.int64(column << _BIN_BITS) + bins, counts] for column, (bins, counts) in enumerate(found)]
    )


def joined(earlier: Integers, later: Integers) -> Integers:
    """Add two histograms."""
    both = np.hstack([earlier, later])
    keys, counts = both[:, np.argsort(both[0], kind="stable")]
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    return np.array([keys[firsts], np.add.reduceat(counts, firsts)])


@dataclass(eq=False)
class Sketch:
    """Asks `follow_points` to keep the rows of the first replicates only, and receives a histogram of all.

    Attributes
    ----------
    centre : array
        The observed values, about which the bins are finest. Further values have a centre of 0.
    """

    centre: Floats
    bins: Integers = field(default_factory=lambda: np.empty((2, 0), np.int64))

    def column(self, column: int) -> tuple[Floats, Floats, Integers]:
        """Return the lower edges, the upper edges and the counts of a value's bins, in rising order."""
        keys, counts = self.bins[:, self.bins[0] >> _BIN_BITS == column]
        inner = keys.astype(np.uint64) << np.uint64(_LOST_BITS)
        edges = np.sort([inner.view(np.float64), (inner + np.uint64(1 << _LOST_BITS)).view(np.float64)], 0)
        order = np.argsort(edges[0])
        lower, upper = edges[:, order] + (self.centre[column] if column < len(self.centre) else 0)
        return lower, upper, counts[order]

    def quantiles(self, column: int, levels: Floats) -> Floats:
        """Take the replicates of each bin to be evenly spread over it."""
        lower, upper, counts = self.column(column)
        ends = np.cumsum(counts)
        ranks = levels * (ends[-1] - 1)

        def ranked(rank: Floats) -> Floats:
            bin_ = np.searchsorted(ends, rank, side="right")
            value: Floats = upper[bin_] - (upper - lower)[bin_] * (ends[bin_] - rank - 0.5) / counts[bin_]
            return value

        below = np.floor(ranks)
        found: Floats = ranked(below) + (ranks - below) * (ranked(np.ceil(ranks)) - ranked(below))
        return found
