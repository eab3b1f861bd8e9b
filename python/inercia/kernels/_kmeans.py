"""Weighted k-means, for `inercia.KMeans` and the consolidation of trees."""

import numpy as np

from ._arguments import Floats, Integers, as_floats, require_memory, thread_count
from ._loader import native


def k_means(
    points: Floats,
    masses: Floats,
    init: str | Floats,
    count: int,
    *,
    n_init: int = 1,
    max_iter: int,
    tol: float,
    seed: int = 0,
) -> tuple[Integers, Floats, int]:
    """Return the labels, the centres and the iterations of the best start. The masses are positive.

    ``init`` is ``"k-means++"``, ``"random"`` or the ``count`` centres. No bit depends on the threads.
    """
    threads = min(thread_count(None), n_init)
    size = 8 * len(points) * (points.shape[1] + 6 * threads)
    require_memory(size, f"K-means on {len(points):,} rows", "Cluster a sample.")
    drawn = isinstance(init, str)
    centres = np.zeros((count, points.shape[1])) if drawn else as_floats("init", init, 2)
    points, masses = as_floats("points", points, 2), as_floats("masses", masses, 1)
    spread = drawn and init == "k-means++"
    return native.k_means(points, masses, centres, n_init * drawn, spread, seed, max_iter, tol, threads)
