import re
import resource
import tracemalloc

import numpy as np
import pytest

import inercia as ia
from inercia.kernels import _arguments, _job, _points
from inercia.kernels._sketch import PRECISION
from inercia.resample import _ranges

from .calls import ANSWERS, CALLS, TABLE, WEAK
from .methods import METHODS, can_drop

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


@pytest.fixture
def small_scale(monkeypatch):
    monkeypatch.setattr("inercia.kernels._bootstrap.FIRST_REPLICATES", 2**13)
    for module in (_job, _points, _ranges):
        monkeypatch.setattr(module, "MOST_VALUES", 2**13)


@pytest.mark.usefixtures("small_scale")
@pytest.mark.parametrize(
    "table", [TABLE, TABLE * 10**9, np.array(WEAK)], ids=["plain", "huge counts", "noise"]
)
def test_summaries_have_their_stated_precision(table):
    ca, levels = ia.CA(2).fit(table), [0, 0.001, 0.025, 0.5, 0.975, 1]
    kept, dropped = (ca.bootstrap(50_000, keep_replicates=keep, random_state=0) for keep in (True, False))
    exact, observed = kept.quantiles(levels), np.append(ca.total_inertia_, ca.eigenvalues_)

    bound = 2 * PRECISION * exact.sub(observed, axis=0).abs()
    assert ((dropped.quantiles(levels) - exact).abs() <= bound).all(axis=None)
    for ends, tolerance in [(["lower", "upper"], PRECISION), (["share_lower", "share_upper"], 0.04)]:
        wanted = kept.intervals[ends].to_numpy()  # The shares rest on 8,192 replicates here.
        assert (np.abs(dropped.intervals[ends].to_numpy() - wanted) <= tolerance * np.diff(wanted)).all()
    assert dropped.rows.ellipses.equals(kept.rows.ellipses)
    with pytest.raises(AttributeError, match="keep_replicates=True"):
        _ = dropped.eigenvalues


@pytest.mark.usefixtures("small_scale")
@pytest.mark.parametrize("early_stopping", [False, True])
@pytest.mark.parametrize(
    "model", [lambda: ia.CA(4).fit(TABLE), lambda: ia.CA().fit(WEAK), lambda: ia.MCA(3).fit(ANSWERS)]
)
def test_p_values_need_no_replicates(model, early_stopping):
    kept, dropped = (
        model().test(9999, n_axes=3, early_stopping=early_stopping, keep_replicates=keep, random_state=0)
        for keep in (True, False)
    )
    assert dropped.axes.equals(kept.axes)
    assert (dropped.pvalue, dropped.total.null.size) == (kept.pvalue, 0)


@pytest.mark.usefixtures("small_scale")
@pytest.mark.parametrize("name", ["bootstrap", "test"])
def test_memory_does_not_grow_with_the_replicates(name):
    call = getattr(ia.CA(1).fit([[900, 100], [200, 700]]), name)
    call(100)
    tracemalloc.start()
    call(
        1_000_000, keep_replicates=False, random_state=0, **{"early_stopping": True} if name == "test" else {}
    )
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8e6  # One value for each replicate would take as much.


@pytest.mark.parametrize("name", ["bootstrap", "test", "mca", "mca test", "own test"])
def test_a_request_that_cannot_fit_is_refused_before_it_starts(name, tmp_path):
    with pytest.raises(ValueError, match="keep_replicates=False"):
        CALLS[name](10**13, checkpoint=tmp_path / "run.ckpt")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", [name for name in METHODS if can_drop(name)])
def test_short_runs_lose_no_figure_with_their_replicates(name):
    kept, dropped = (METHODS[name](299, keep_replicates=keep, random_state=0) for keep in (True, False))
    assert repr(dropped) == repr(kept)


@pytest.mark.parametrize("name", METHODS)
def test_a_refusal_counts_all_that_the_run_would_hold_and_has_a_remedy_that_works(name, path):
    with pytest.raises(ValueError, match="Keeping") as refusal:
        METHODS[name](10**12, checkpoint=path)
    assert not path.exists()
    assert ("keep_replicates=False" in str(refusal.value)) == can_drop(name)

    counted = float(re.search(r"need ([\d,.]+) GB", str(refusal.value))[1].replace(",", "")) / 1000
    repr(METHODS[name](99, random_state=0))
    tracemalloc.start()
    repr(METHODS[name](30_000, random_state=0, n_jobs=1))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30_000 * counted + 200_000


def test_a_ulimit_caps_the_memory(monkeypatch):
    limits = {resource.RLIMIT_AS: 2 * 10**8, resource.RLIMIT_DATA: resource.RLIM_INFINITY}
    monkeypatch.setattr(resource, "getrlimit", lambda kind: (limits[kind], resource.RLIM_INFINITY))
    with pytest.raises(ValueError, match=r"only 0\.2 GB"):
        CALLS["bootstrap"](10**7)


def test_the_caps_of_a_control_group_and_of_those_above_it_are_found(tmp_path):
    files = {
        "proc/self/cgroup": "5:cpu:/job\n4:memory:/job/hidden\n0::/job/step\n",
        "sys/fs/cgroup/memory/job/memory.limit_in_bytes": "300\n",
        "sys/fs/cgroup/job/step/memory.max": "max\n",
        "sys/fs/cgroup/job/memory.max": "200\n",
        "sys/fs/cgroup/memory.max": "400\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    assert _arguments._group_limits(tmp_path) == [300, 200, 400]
