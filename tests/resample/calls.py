"""Calls of every kind, and what must not differ between two runs of one."""

import numpy as np
import pandas as pd

import inercia as ia
from tests.factor.test_mca import survey

TABLE = pd.DataFrame(
    [
        [68, 20, 15, 5, 9],
        [119, 84, 54, 29, 30],
        [26, 17, 14, 14, 11],
        [7, 94, 10, 16, 13],
        [20, 25, 40, 9, 12],
    ]
)
WEAK = [[12, 9, 10], [8, 13, 9], [10, 10, 14]]  # Its tests stop early.
SITES = np.random.default_rng(0).poisson(4, (14, 5))
ANSWERS = survey(150, questions=4, levels=3)
AGES = np.random.default_rng(1).normal(40, 10, 30)


def first_share(tables):
    return tables[:, 0] @ np.arange(5.0) / tables.sum(axis=(1, 2))


CALLS = {
    "bootstrap": lambda n, **how: ia.CA(2).fit(TABLE).bootstrap(n, **how),
    "eigenvalues": lambda n, **how: ia.CA(2).fit(TABLE).bootstrap(n, regions=False, **how),
    "dropped": lambda n, **how: ia.CA(2).fit(TABLE).bootstrap(n, keep_replicates=False, **how),
    "test": lambda n, **how: ia.CA(3).fit(TABLE).test(n, **how),
    "early": lambda n, **how: ia.CA(2).fit(WEAK).test(n, n_axes=2, early_stopping=True, **how),
    "counted": lambda n, **how: (
        ia.CA(3).fit(TABLE).test(n, early_stopping=True, keep_replicates=False, **how)
    ),
    "closeness": lambda n, **how: ia.CA(2).fit(TABLE).closeness_test([0, 1], n_resamples=n, **how),
    "square": lambda n, **how: ia.SquareCA().fit(TABLE).bootstrap(n, **how),
    "canonical": lambda n, **how: ia.CanonicalCA().fit(SITES, AGES[:28].reshape(14, 2)).test(n, **how),
    "mca": lambda n, **how: ia.MCA(2).fit(ANSWERS).bootstrap(n, **how),
    "mca test": lambda n, **how: ia.MCA(2).fit(ANSWERS).test(n, **how),
    "own tables": lambda n, **how: ia.table_bootstrap(TABLE, first_share, n, **how),
    "own weights": lambda n, **how: ia.weight_bootstrap(AGES, lambda w: w @ AGES, n, **how),
    "own test": lambda n, **how: ia.table_test(TABLE, first_share, n, **how),
    "own exact": lambda n, **how: ia.permutation_test(
        [0, 1] * 6, lambda g: g @ AGES[:12], method="exact", **how
    ),
}


def bits(result):
    """Every figure of a result, as text that keeps each bit, and its replicates."""
    if isinstance(result, pd.DataFrame):
        return repr(result.to_dict("split"))
    found = [{name: table.to_dict("split") for name, table in result.tables().items()}]
    found += [test.null.tobytes() for test in getattr(result, "by_axis", [])]
    found += [
        np.asarray(getattr(result, name, [])).tobytes() for name in ("eigenvalues", "null", "replicates")
    ]
    if getattr(result, "sides", ()):
        found.append(result.columns.covariances.tobytes())
    return repr(found)
