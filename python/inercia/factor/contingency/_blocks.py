"""The axes of a sparse table that falls into many blocks, in closed form.

Eigenvalue 1 occurs once for each block after the first, and the rule for tied axes looks at their whole
space, which a solver would have to store. That space holds the contrasts between blocks, and its farthest row
is in the lightest block. So axis k sets the k-th lightest block against all the heavier ones.
"""

from collections.abc import Callable

import numpy as np

from inercia import kernels
from inercia.kernels._arguments import require_memory
from inercia.tables._counts import CountTable
from inercia.tables._labelled import SIDES


def block_axes(table: CountTable, count: int, tie_break: Callable[[list[int]], int]) -> kernels.Svd | None:
    """Return ``count`` axes of eigenvalue 1, or None if the table has fewer."""
    blocks = kernels.sparse_blocks(table.cells.values)
    if blocks[0].max() < count:
        return None
    masses = np.bincount(blocks[0], table.masses["rows"])
    require_memory(40 * count * sum(table.cells.values.shape), f"Finding {count:,} axes", "Ask for fewer.")
    standard, rest = np.zeros((len(masses), count)), np.ones(len(masses), bool)
    for axis in standard.T:
        lightest = rest & (masses <= masses[rest].min() * (1 + 1e-8))
        block = blocks[0][tie_break(np.flatnonzero(lightest[blocks[0]]).tolist())]
        rest[block] = False
        axis[block], axis[rest] = 1 / masses[block], -1 / masses[rest].sum()
        axis /= np.sqrt(masses @ axis**2)
    vectors = (
        standard[lines] * np.sqrt(table.masses[side])[:, None]
        for side, lines in zip(SIDES, blocks, strict=True)
    )
    return kernels.Svd(np.ones(count), *vectors)
