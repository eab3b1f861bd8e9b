"""No method has code of its own for checkpoints or Dask, and each must give the bits of a plain run."""

import inspect

import numpy as np
import pandas as pd
import pytest
from distributed import Client
from scipy import sparse

import inercia as ia

from .calls import ANSWERS, TABLE, bits
from .kills import loopback_cluster

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")

RNG = np.random.default_rng(0)
X = pd.DataFrame(RNG.normal(size=(150, 5)) + RNG.normal(size=(150, 1)), columns=list("abcde"))
Y = X["a"] + RNG.normal(size=150)
MODELS = {
    "NonSymmetricCA": lambda: ia.NonSymmetricCA(2).fit(TABLE),
    "crosstab": lambda: ia.CA(2).fit(ia.crosstab(ANSWERS, ["q0", "q1"], "q2")),
    "PCA": lambda: ia.PCA(2).fit(X),
    "FAMD": lambda: ia.FAMD(2).fit(X.assign(q=ANSWERS["q0"].astype(str))),
    "MDS": lambda: ia.MDS().fit(X),
    "FactorAnalysis": lambda: ia.FactorAnalysis(1).fit(X),
    "CFA": lambda: ia.CFA({"f": list("abcde")}).fit(X),
    "DiscriminantAnalysis": lambda: ia.DiscriminantAnalysis().fit(X, np.digitize(Y, [-1, 1])),
    "LinearRegression": lambda: ia.LinearRegression().fit(X[["a", "b"]], Y),
    "LogisticRegression": lambda: ia.LogisticRegression().fit(X[["a", "b"]], Y > 0),
    "Mediation": lambda: ia.Mediation().fit(X[["a", "b"]], Y),
}
CALLS = {
    f"{name}.{call}": lambda n, model=model, call=call, **how: getattr(model(), call)(n, **how)
    for name, model in MODELS.items()
    for call in ("test", "bootstrap")
} | {
    "sparse test": lambda n, **how: ia.CA(2).fit(sparse.csr_array(TABLE)).test(n, unit="rows", **how),
    "sparse bootstrap": lambda n, **how: (
        ia.CA(2).fit(sparse.csr_array(TABLE)).bootstrap(n, unit="counts", **how)
    ),
    "stability": lambda n, **how: ia.KMeans(2, random_state=0).fit(X[:30]).stability(n, **how),
}


@pytest.fixture(scope="module")
def client():
    with loopback_cluster(1, processes=False) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


@pytest.mark.parametrize("name", CALLS)
def test_a_run_begun_here_and_extended_on_a_cluster_equals_a_plain_one(name, client, tmp_path):
    call, path = CALLS[name], tmp_path / "run.ckpt"
    call(99, random_state=0, checkpoint=path)
    assert bits(call(299, checkpoint=path, client=client)) == bits(call(299, random_state=0))


@pytest.mark.parametrize("name", MODELS)
def test_short_runs_lose_no_figure_with_their_replicates(name):
    model = MODELS[name]()
    for call in (model.test, model.bootstrap):
        if "keep_replicates" in inspect.signature(call).parameters:
            kept, dropped = (call(299, keep_replicates=keep, random_state=0) for keep in (True, False))
            assert repr(dropped) == repr(kept)
