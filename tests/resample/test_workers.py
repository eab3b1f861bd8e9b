"""Workers in this process, on loopback. tests/resample/test_processes.py kills real ones."""

import pickle

import pytest
from distributed import Client

import inercia as ia
from inercia.resample import _workers

from .calls import CALLS, TABLE, bits
from .kills import loopback_cluster

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


@pytest.fixture(scope="module")
def client():
    with (
        loopback_cluster(2, processes=False) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture
def tasks(client, monkeypatch):
    keys, submit = [], client.submit
    monkeypatch.setattr(
        client, "submit", lambda *task, key, **rest: keys.append(key) or submit(*task, key=key, **rest)
    )
    return keys


@pytest.mark.parametrize("name", ["bootstrap", "dropped", "early", "mca", "own weights", "own exact"])
def test_workers_give_the_bits_of_a_local_run(name, client, tasks):
    assert bits(CALLS[name](2999, random_state=5, client=client)) == bits(CALLS[name](2999, random_state=5))
    assert any("range" in key for key in tasks)


def test_the_data_are_sent_once(client, tasks):
    CALLS["eigenvalues"](20_000, client=client)
    assert ["data" in key for key in tasks] == [True] + [False] * (len(tasks) - 1)
    assert len(tasks) > 3


def test_a_checkpoint_passes_between_a_cluster_and_a_laptop(client, tmp_path):
    call, path = CALLS["bootstrap"], tmp_path / "run.ckpt"
    call(3000, random_state=1, checkpoint=path, client=client)
    call(6000, checkpoint=path)
    assert bits(call(9000, checkpoint=path, client=client)) == bits(call(9000, random_state=1))


def test_a_result_outlives_its_client(client):
    with Client(client.cluster, set_as_default=False) as brief:
        boot = CALLS["bootstrap"](999, random_state=0, client=brief)
        copy = pickle.loads(pickle.dumps(boot))

    for result in (boot, copy):
        assert result.rows.hulls[0].equals(CALLS["bootstrap"](999, random_state=0).rows.hulls[0])
    with pytest.raises(ValueError, match="closed"):
        CALLS["test"](99, client=brief)


def test_an_address_is_not_a_client():
    with pytest.raises(ValueError, match=r"distributed\.Client"):
        CALLS["test"](99, client="scheduler")


@pytest.mark.parametrize("late", [False, True], ids=["present", "joined later"])
@pytest.mark.parametrize(
    ("name", "match"), [("VERSION", "same version"), ("ISA", "Start the client with INERCIA_ISA=")]
)
def test_a_worker_of_another_build_is_refused(name, match, late, client, monkeypatch):
    parcel = _workers._Parcel.__init__

    def from_another_client(self, sealed, release, isa, isas):
        parcel(self, sealed, *(("other", isa) if name == "VERSION" else (release, "other")), isas)

    monkeypatch.setattr(
        *((_workers._Parcel, "__init__", from_another_client) if late else (_workers, name, "other"))
    )
    with pytest.raises(ValueError, match=match):
        CALLS["test"](99, client=client)


def test_an_error_in_a_statistic_reaches_the_caller(client):
    with pytest.raises(ZeroDivisionError):
        ia.table_bootstrap(TABLE, lambda t: t[:, 0, 0] + 1 / (len(t) == 1), client=client)
