"""The top of a tree, as a small tree of its own."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from inercia import kernels
from inercia.kernels._arguments import Floats, Integers


@dataclass(frozen=True, eq=False)
class Crown:
    """The last merges of a tree. Its tips are the clusters that they join, and ``labels`` gives each row's.

    ``children`` numbers the nodes as SciPy does, with the tips for leaves. ``rows`` has a row of each tip.
    """

    labels: Integers
    rows: Integers
    children: Integers

    @classmethod
    def of(cls, linkage: Floats, tips: int) -> Self:
        """Cut a tree in ``tips`` clusters, and keep what is above."""
        leaves, labels = len(linkage) + 1, kernels.cut_tree(linkage, tips)
        lowest = 2 * leaves - tips
        nodes = linkage[leaves - tips :, :2].astype(np.int64)
        is_tip = nodes < lowest
        below = np.array([_row_under(linkage, node) for node in nodes[is_tip].tolist()], np.int64)
        children, rows = nodes - lowest + tips, np.zeros(tips, np.int64)
        children[is_tip], rows[labels[below]] = labels[below], below
        return cls(labels, rows, children)

    def names(self, name_of_row: Callable[[int], str]) -> list[str]:
        """Name each tip by its one row, or else by its size in brackets."""
        tips = zip(self.rows.tolist(), np.bincount(self.labels), strict=True)
        return [name_of_row(row) if size == 1 else f"({size:,})" for row, size in tips]

    def sides(self, values: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Yield the sums of the tips' ``values`` on the two sides of each merge, from the lowest up."""
        sums = dict(enumerate(values))
        for node, (left, right) in enumerate(self.children.tolist(), len(values)):
            pair = sums.pop(left), sums.pop(right)
            sums[node] = pair[0] + pair[1]
            yield pair


def _row_under(linkage: Floats, node: int) -> int:
    while node > len(linkage):
        node = int(linkage[node - len(linkage) - 1, 0])
    return node
