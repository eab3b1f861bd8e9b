"""Many tests of independence at once, with a correction for their number."""

import warnings
from collections.abc import Hashable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from inercia._errors import InerciaWarning, check_choice, listing, warn
from inercia.kernels._arguments import Floats
from inercia.resample._run import RandomState, Run
from inercia.tables._labelled import Labels, positions
from inercia.tables._responses import answer_frame

from ._crosstab import Crosstab, crosstab
from ._independence import independence_test

Correction = Literal["holm", "fdr", "none"]
_DESIGN = ("sample_weight", "frequency", "strata", "clusters")


def screen(
    data: Any,
    target: Hashable,
    variables: Labels | None = None,
    *,
    correction: Correction = "holm",
    **options: Any,
) -> pd.DataFrame:
    """Test many categorical variables against one, and list them from the smallest p-value.

    ``variables`` are by default all the other columns. ``options`` go to `crosstab` if they are its own, such
    as ``sample_weight``, and otherwise to `independence_test`. The result is as in `Crosstab.tests`.
    """
    frame = answer_frame(data)
    design = {name: options.pop(name) for name in (*_DESIGN, "missing") if name in options}
    if variables is None:
        taken = [target, *(design[name] for name in _DESIGN if np.isscalar(design.get(name)))]
        variables = frame.columns.delete(positions(taken, frame.columns, "screen").tolist())
    names = list(frame.columns[positions(variables, frame.columns, "variables")])
    tests = crosstab(frame, names, target, **design).tests(correction, **options)
    return (
        tests.droplevel("columns")
        .rename_axis("variable")
        .sort_values(["pvalue", "inertia"], ascending=[True, False])
    )


def subtable_tests(
    subtables: Mapping[tuple[Any, Any], Crosstab],
    correction: Correction,
    n_resamples: int | None = None,
    random_state: RandomState = None,
    **options: Any,
) -> pd.DataFrame:
    """Test each subtable. One with a single line on either side shows nothing, and gets p = 1."""
    check_choice("correction", correction, ("holm", "fdr", "none"))
    seed, lines, flat = Run.start(random_state, None).seed, [], []
    # The smallest simulated p-value must survive the correction. Early stopping spares most of that cost.
    settings: dict[str, Any] = {
        "n_resamples": n_resamples or max(9999, 400 * len(subtables) - 1),
        "early_stopping": True,
    } | options
    for (name, subtable), own_seed in zip(
        subtables.items(), np.random.SeedSequence(seed).generate_state(len(subtables)), strict=True
    ):
        cells = subtable.table.to_numpy()
        if min(np.count_nonzero(cells.any(axis=axis)) for axis in (0, 1)) < 2:
            flat.append(name)
            lines.append([cells.sum(), 0.0, 0.0, 0, 1.0, "none"])
            continue
        with warnings.catch_warnings(
            action="ignore", category=InerciaWarning
        ):  # An empty line is no news here.
            test = independence_test(subtable, random_state=int(own_seed), **settings)
        lines.append(
            [cells.sum(), test.statistic / cells.sum(), test.cramers_v, test.df, test.pvalue, test.method]
        )
    if flat:
        warn(f"These subtables have fewer than two rows or columns, and were not tested: {listing(flat)}.")
    index = pd.MultiIndex.from_tuples(list(subtables), names=["rows", "columns"])
    frame = pd.DataFrame(lines, index, ["n", "inertia", "cramers_v", "df", "pvalue", "method"])
    frame.insert(5, "adjusted_pvalue", _adjusted(np.array(frame["pvalue"], float), correction))
    frame.attrs["seed"] = seed
    return frame


def _adjusted(pvalues: Floats, correction: Correction) -> Floats:
    if correction == "fdr":
        from scipy.stats import false_discovery_control

        return false_discovery_control(pvalues)
    if correction == "none":
        return pvalues
    order = pvalues.argsort()
    return np.minimum(np.maximum.accumulate(pvalues[order] * np.arange(len(order), 0, -1)), 1)[
        order.argsort()
    ]
