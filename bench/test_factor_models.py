"""Factor analysis and CFA beside lavaan (through Rscript), scikit-learn, statsmodels and semopy."""

import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import FactorAnalysis
from statsmodels.multivariate.factor import Factor

import inercia as ia

from . import samples
from .marks import headline

PUPILS = Path(__file__).parents[1] / "tests" / "reference" / "data" / "holzinger.csv"

# Standard errors, tests and checks are off, and each replicate starts from the estimates. R stays open
# between requests, so that its start-up is not timed.
LAVAAN = """
suppressMessages(library(lavaan))
arguments <- commandArgs(TRUE)
data <- read.csv(arguments[1])
fit <- function(method) cfa(
  arguments[2], data, se = "none", test = "none", baseline = FALSE, h1 = FALSE, loglik = FALSE,
  check.start = FALSE, check.gradient = FALSE, check.post = FALSE, check.vcov = FALSE, optim.method = method
)
fits <- list(nlminb = fit("nlminb"), GN = fit("GN"))
requests <- file("stdin", "r")
while (length(request <- scan(requests, "", nlines = 1, quiet = TRUE))) {
  count <- as.integer(request[2])
  cat(if (count == 0) coef(fit(request[1])) else {
    apply(suppressWarnings(bootstrapLavaan(fits[[request[1]]], count, iseed = 1)), 2, IQR, na.rm = TRUE)
  }, "\\n")
  flush(stdout())
}
"""


def battery(rows, factors, each):
    """Return data and their model: Holzinger and Swineford's pupils, or a simulation."""
    data, model = samples.battery(rows, factors, each)
    return pd.read_csv(PUPILS, index_col=0) if rows == 301 else data, model


def shapes(*cases):
    return pytest.mark.parametrize("shape", cases, ids=[f"{n}x{k * each}" for n, k, each in cases])


@pytest.fixture
def lavaan(shape, tmp_path):
    """Give the estimates for a count of 0, and else their interquartile ranges over that many replicates."""
    if not shutil.which("Rscript"):
        pytest.skip("needs R with lavaan")
    data, model = battery(*shape)
    data.to_csv(tmp_path / "data.csv", index=False)
    (tmp_path / "serve.R").write_text(LAVAAN, encoding="utf-8")
    command = ["Rscript", tmp_path / "serve.R", tmp_path / "data.csv", model.replace("\n", ";")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:

        def ask(method, count):
            print(method, count, file=process.stdin, flush=True)
            return np.array(process.stdout.readline().split(), float)

        yield ask


@pytest.mark.parametrize("shape", [headline((301, 3, 3)), (1000, 5, 4), (20_000, 3, 4)], ids=str)
def test_cfa_bootstrap(race, lavaan, shape):
    data, text = battery(*shape)
    model, small = ia.CFA(text).fit(data), shape[0] == 301
    count, peer_count = (9999, 50) if small else (999, 20)
    boot = model.bootstrap(count, random_state=0)
    np.testing.assert_allclose(boot.estimates, lavaan("GN", 0), atol=1e-3)
    spreads = boot.replicates.quantile(0.75) - boot.replicates.quantile(0.25)
    assert np.median(spreads / lavaan("GN", peer_count)) == pytest.approx(1, abs=0.3)
    race(
        lambda: model.bootstrap(count, random_state=0, n_jobs=1).intervals,
        lambda: lavaan("nlminb", peer_count),
        lambda: lavaan("GN", peer_count),
        target=30 if small else 2,
        units=count,
        peer_units=peer_count,
    )


@shapes((301, 3, 3), (2000, 6, 5))
def test_cfa_fit(race, lavaan, shape):
    import semopy

    data, text = battery(*shape)
    model, peer = ia.CFA(text).fit(data), semopy.Model(text)
    assert len(data) * peer.fit(data).fun == pytest.approx(model.chi_square_.statistic, rel=1e-3)
    race(
        lambda: ia.CFA(text).fit(data).parameters_,
        lambda: semopy.Model(text).fit(data),
        lambda: lavaan("nlminb", 0),
        lambda: lavaan("GN", 0),
        target=2,
    )


def by_scikit_learn(data, factors):
    """Stop as early as gives the uniquenesses to three decimals."""
    peer = FactorAnalysis(factors, tol=1e-7 * len(data), svd_method="lapack", rotation="varimax")
    return peer.fit(data).noise_variance_ / data.var(axis=0)


def by_statsmodels(data, factors, method):
    options = {"pa": {"maxiter": 1000, "tol": 1e-5}, "ml": {}}[method]
    result = Factor(data, factors, method=method).fit(**options)
    result.rotate("varimax")
    return result.uniqueness


@shapes((301, 3, 3), (2000, 8, 6), (1000, 5, 20), (100_000, 4, 5))
@pytest.mark.parametrize("method", ["ml", "principal_axis"])
def test_factor_analysis_fit(race, shape, method):
    data, factors = battery(*shape)[0].to_numpy(), shape[1]
    peers = [lambda: by_statsmodels(data, factors, "ml" if method == "ml" else "pa")]
    if method == "ml":  # Past a few variables, statsmodels takes many seconds.
        peers = [lambda: by_scikit_learn(data, factors), *peers[: data.shape[1] < 10]]

    def ours():
        model = ia.FactorAnalysis(factors, method).fit(data)
        return model.loadings_, model.uniquenesses_

    race(
        ours,
        *peers,
        agree=lambda found, theirs: np.testing.assert_allclose(found[1], theirs, atol=3e-3),
        target=2,
    )


@shapes((301, 3, 3), (2000, 8, 6))
def test_factor_analysis_bootstrap(race, shape):
    """The peer only refits: matching its factors is left out."""
    data, factors, rng = battery(*shape)[0].to_numpy(), shape[1], np.random.default_rng(0)
    model = ia.FactorAnalysis(factors).fit(data)
    np.testing.assert_allclose(model.uniquenesses_, by_scikit_learn(data, factors), atol=3e-3)
    race(
        lambda: model.bootstrap(999, random_state=0, n_jobs=1).intervals,
        lambda: [by_scikit_learn(rng.choice(data, len(data)), factors) for _ in range(5)],
        target=2,
        units=999,
        peer_units=5,
    )
