"""Many tests of independence at once, with a correction for their number."""

import warnings
from collections.abc import Hashable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from inercia._errors import InerciaWarning, check_choice, listing, warn
from inercia.kernels._arguments import Floats
from inercia.resample._run import Checkpoint, RandomState, Run
from inercia.tables._labelled import positions
from inercia.tables._sides import Variables, crossed_frame, list_side, only_used, source_columns

from ._crosstab import Crosstab, crosstab
from ._independence import independence_test

Correction = Literal["holm", "fdr", "none"]
_DESIGN = ("sample_weight", "frequency", "strata", "clusters")


def screen(
    data: Any,
    target: Hashable,
    variables: Variables | None = None,
    *,
    correction: Correction = "holm",
    **options: Any,
) -> pd.DataFrame:
    """Test many categorical variables against one, and list them from the smallest p-value.

    ``target`` and each of ``variables`` take any form that `crosstab` can stack. The default is all
    the other columns. ``options`` go to `crosstab` if they are its own, such as ``sample_weight``, and
    otherwise to `independence_test`. ``correction`` and the result are as in `Crosstab.tests`.
    """
    design = {name: options.pop(name) for name in (*_DESIGN, "missing") if name in options}
    target, *others = list_side(target, "target")
    if others:
        raise ValueError("target must be one variable. For several, use crosstab(...).tests().")
    frame = crossed_frame(
        data if variables is None else only_used(data, variables, target, map(design.get, _DESIGN))
    )
    if variables is None:
        taken = [design[name] for name in _DESIGN if np.isscalar(design.get(name))]
        taken += source_columns(target, frame)
        variables = list(frame.columns.delete(positions(taken, frame.columns, "screen").tolist()))
    tests = crosstab(frame, list_side(variables, "variables"), target, **design).tests(correction, **options)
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
    checkpoint: Checkpoint = None,
    **options: Any,
) -> pd.DataFrame:
    """Test each subtable. One with a single line on either side shows nothing, and gets p = 1."""
    check_choice("correction", correction, ("holm", "fdr", "none"))
    run = Run.start(random_state, None, checkpoint=checkpoint)
    seed, lines, flat = run.seed, [], []
    # The smallest simulated p-value must survive the correction. Early stopping spares most of that cost.
    settings: dict[str, Any] = {
        "n_resamples": max(9999, 400 * len(subtables) - 1) if n_resamples is None else n_resamples,
        "early_stopping": True,
        "checkpoint": run.checkpoint,
    } | options
    for (name, subtable), own_seed in zip(
        subtables.items(), np.random.SeedSequence(seed).generate_state(len(subtables)), strict=True
    ):
        cells = subtable._counts.to_numpy()
        shorter = min(np.count_nonzero(cells.any(axis=axis)) for axis in (0, 1))
        if shorter < 2:
            flat.append(name)
            lines.append([cells.sum(), 0.0, 0.0, 0, 1.0, "none"])
            continue
        # An empty line is no news here.
        with warnings.catch_warnings(action="ignore", category=InerciaWarning):
            test = independence_test(subtable, random_state=int(own_seed), **settings)
        inertia = test.cramers_v**2 * (shorter - 1)  # The statistic may be G, which does not give it.
        lines.append([cells.sum(), inertia, test.cramers_v, test.df, test.pvalue, test.method])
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
