"""Bootstraps of a statistic that the user writes."""

from typing import Any

import numpy as np

from inercia.kernels._arguments import Floats
from inercia.kernels._draws import Draws, resampled_tables, survey_weights
from inercia.tables._variables import as_frame

from ._design import Design, widening
from ._estimates import ParameterBootstrap, check_bootstrap
from ._own_statistic import OwnRun, OwnStatistic, Statistic, read_counts
from ._run import Checkpoint, Client, RandomState, Run


def table_bootstrap(
    table: Any,
    statistic: Statistic,
    n_resamples: int = 9999,
    *,
    confidence: float = 0.95,
    batch_size: int | None = None,
    random_state: RandomState = None,
    n_jobs: int | None = 1,
    client: Client = None,
    checkpoint: Checkpoint = None,
) -> ParameterBootstrap:
    """Resample the counts of a table, for percentile intervals on a statistic of your own.

    Parameters
    ----------
    table : frame or array
        Whole counts of independent items. One seed gives the tables that `CA.bootstrap` analyses.
    statistic : function
        Takes an array of replicates by rows by columns, and returns a number or a row of numbers for each
        replicate; the columns of a frame name them. It must depend on nothing but its argument. A replicate
        that gives NaN is left out, and counted.
    n_resamples : int
    confidence : float
    batch_size : int, optional
        By default as many replicates as fit in 1 MB, from 8 to 256.
    random_state : int, generator or None
    n_jobs : int or None
        Threads that call ``statistic`` at once; None uses every core.
    client, checkpoint
        As in `CA.bootstrap`.

    Examples
    --------
    >>> first_row = table_bootstrap([[30, 10], [10, 30]], lambda t: t[:, 0].sum(axis=1), random_state=0)
    >>> first_row.intervals.round().to_numpy().tolist()
    [[40.0, 4.0, 31.0, 49.0]]
    """
    cells, run = read_counts(table), Run.start(random_state, n_jobs, client, checkpoint)
    return _bootstrap(
        cells, resampled_tables(cells), "counts", 1, statistic, n_resamples, confidence, batch_size, run
    )


def weight_bootstrap(
    data: Any,
    statistic: Statistic,
    n_resamples: int = 9999,
    *,
    sample_weight: Any = None,
    frequency: Any = None,
    strata: Any = None,
    clusters: Any = None,
    confidence: float = 0.95,
    batch_size: int | None = None,
    random_state: RandomState = None,
    n_jobs: int | None = 1,
    client: Client = None,
    checkpoint: Checkpoint = None,
) -> ParameterBootstrap:
    """Resample the rows of ``data``, for percentile intervals on a statistic of their weights.

    ``statistic`` takes an array of replicates by rows, and finds the values that it needs by itself. Each
    stratum of m units has m - 1 drawn and scaled by m / (m - 1), so weights need not be whole. Sampling
    weights are scaled to a mean of 1. The design is given as in `MCA.fit`, and the rest as in
    `table_bootstrap`.

    Examples
    --------
    >>> ages = np.arange(20.0, 60)
    >>> mean = weight_bootstrap(ages, lambda w: w @ ages / w.sum(axis=1), random_state=0)
    >>> mean.intervals.round(1)[["estimate", "standard_error"]].to_numpy().tolist()
    [[39.5, 1.8]]
    """
    frame = as_frame(data)
    design, _ = Design.read(
        frame, None, sample_weight=sample_weight, frequency=frequency, strata=strata, clusters=clusters
    )
    rows, units = design.merged([np.arange(len(frame))])
    sample = design.weights.masses, survey_weights(units, rows, len(frame)), design.unit, widening(units)
    run = Run.start(random_state, n_jobs, client, checkpoint)
    return _bootstrap(*sample, statistic, n_resamples, confidence, batch_size, run)


def _bootstrap(
    data: Floats,
    draws: Draws,
    unit: str,
    factor: float,
    function: Statistic,
    n_resamples: int,
    confidence: float,
    batch_size: int | None,
    run: Run,
) -> ParameterBootstrap:
    count, confidence = check_bootstrap(n_resamples, confidence)
    statistic = OwnStatistic.of(function, data)
    values = (
        OwnRun.of(run, draws, 0, batch_size)
        .simulate(statistic, np.array(statistic.observed, float), count)
        .values
    )
    return ParameterBootstrap.of(
        "Bootstrap",
        statistic.observed,
        values,
        confidence=confidence,
        unit=unit,
        seed=run.seed,
        widening=factor,
        failure="the statistic was not finite",
    )
