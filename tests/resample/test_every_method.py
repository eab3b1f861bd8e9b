"""No method has code of its own for checkpoints or Dask, and each must give the bits of a plain run."""

import pytest
from distributed import Client

import inercia as ia

from .calls import bits
from .kills import loopback_cluster
from .methods import METHODS

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


@pytest.fixture(scope="module")
def client():
    with loopback_cluster(1, processes=False) as cluster, Client(cluster, set_as_default=False) as client:
        yield client


def test_no_method_is_left_out():
    offered = {
        f"{name}.{call}"
        for name in ia.__all__
        for call in ("test", "bootstrap")
        if callable(getattr(getattr(ia, name), call, None))
    }
    assert {name.split(".")[0] for name in offered - set(METHODS)} == {"CA", "MCA"}  # Those are in CALLS.


@pytest.mark.parametrize("name", METHODS)
def test_a_run_interrupted_here_and_extended_on_a_cluster_equals_a_plain_one(name, client, path, ranges):
    call, ranges.left = METHODS[name], 1
    with pytest.raises(KeyboardInterrupt):
        call(299, random_state=0, n_jobs=1, checkpoint=path)
    ranges.left = None

    assert bits(call(299, checkpoint=path)) == bits(call(299, random_state=0))
    assert bits(call(399, checkpoint=path, client=client)) == bits(call(399, random_state=0))
