import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

from inercia import InerciaWarning
from inercia.resample._estimates import ParameterBootstrap

VALUES = np.random.default_rng(0).gamma(2, size=(500, 2))


def summarise(values, **options):
    estimates = pd.Series({"a": 2.0, "b": 1.5})
    return ParameterBootstrap.of("Test", estimates, values, confidence=0.9, unit="rows", seed=3, **options)


def test_widening_moves_the_percentiles_of_each_parameter():
    intervals = summarise(VALUES, widening=[1, 1.2]).intervals
    for column, name, tail in zip(VALUES.T, "ab", [0.05, norm.cdf(1.2 * norm.ppf(0.05))], strict=True):
        expected = np.quantile(column, [tail, 1 - tail], method="weibull")
        np.testing.assert_allclose(intervals.loc[name, ["lower", "upper"]], expected, rtol=1e-12)


def test_failed_replicates_are_counted_reported_and_left_out():
    spoilt = np.vstack([[np.nan, 1], VALUES, [1, np.inf]])
    with pytest.warns(InerciaWarning, match="2 of 502 replicates are left out, because it rained"):
        result = summarise(spoilt, failure="it rained")
    assert result.n_failed == 2
    assert result.replicates.index.tolist() == list(range(1, 501))
    assert result.intervals.equals(summarise(VALUES).intervals)
    assert "it rained" in repr(result)
    assert "it rained" in result.to_json()


def test_too_few_replicates_are_flagged_and_none_refused():
    with pytest.warns(InerciaWarning, match="too few for 90% intervals"):
        summarise(VALUES[:18])
    with pytest.raises(ValueError, match="500 of 500 replicates failed"):
        summarise(VALUES * np.nan)
