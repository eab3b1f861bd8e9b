"""The three resampling jobs on a table, for its first two axes, beside batched NumPy and SciPy."""

import os
import signal
import subprocess
import sys
import threading
import time
import timeit

import numpy as np
import pytest
from scipy import stats

import inercia as ia
from tests.kernels.oracles import structured

from .marks import headline

DRUGS = ia.datasets.about("diseases_by_drugs_22x15").path
# Each table with the targets of the eigenvalues, the regions and the test. Those at 1 were not tuned on.
TABLES = {
    "22x15": (ia.read_table(DRUGS).to_numpy(), 30, 15, 12),
    "5x4": (structured(5, 4, 20), 4, 4, 4),
    "60x40": (structured(60, 40, 20), 4, 4, 4),
    "300x20": (structured(300, 20, 20), 4, 4, 4),
    "2x2": (np.array([[30, 12], [9, 41]]), 1, 1, 1),
    "tall-3000x6": (structured(3000, 6, 8), 1, 1, 1),
    "wide-9x700": (structured(9, 700, 8), 1, 1, 1),
    "square-250x200": (structured(250, 200, 4), 1, 1, 1),
    "sparse-120x80": (structured(120, 80, 0.05), 1, 1, 1),
    "tiny-counts-7x6": (structured(7, 6, 0.5), 1, 1, 1),
    "large-counts-5x4": (structured(5, 4, 5000), 1, 1, 1),
    "large-counts-40x30": (structured(40, 30, 3000), 1, 1, 1),
    "huge-counts-12x9": (structured(12, 9, 1e7), 1, 1, 1),
}
CASES = [headline("22x15"), *list(TABLES)[1:]]


def cross_products(tables):
    """Of the standardized residuals, on the short side, with as few passes as NumPy allows."""
    cells = (tables if tables.shape[1] >= tables.shape[2] else tables.swapaxes(1, 2)).astype(float)
    rows, columns = cells @ np.ones(cells.shape[2]), np.ones(cells.shape[1]) @ cells
    cells /= np.sqrt(np.maximum(rows, 1))[:, :, None]
    products = cells.swapaxes(1, 2) @ cells
    products -= columns[:, :, None] * (columns / rows[0].sum())[:, None, :]
    scales = 1 / np.sqrt(np.maximum(columns, 1))
    products *= scales[:, :, None] * scales[:, None, :]
    return products


def in_batches(table, count, draw, solve):
    """Batches that stay in the cache are the fastest."""
    size = max(1, 60_000 // table.size)
    return np.concatenate(
        [solve(cross_products(draw(min(size, count - start)))) for start in range(0, count, size)]
    )


def multinomial(table):
    rng, total = np.random.default_rng(0), table.sum()
    return lambda size: rng.multinomial(total, table.ravel() / total, size).reshape(size, *table.shape)


def patefield(table):
    law = stats.random_table(table.sum(1), table.sum(0), seed=np.random.default_rng(0))
    return lambda size: law.rvs(size, method="patefield")


def compare(race, table, ours, draw, solve, target):
    """Both sides return first eigenvalues, which must follow the same law."""
    count = int(np.clip(3e7 / table.size, 2000, 100_000))
    fewer = max(100, int(1e6 / (table.size + 30)))

    def agree(found, theirs):
        assert stats.ks_2samp(found.round(12), theirs.round(12)).pvalue > 1e-4

    race(
        lambda: ours(count),
        lambda: in_batches(table, fewer, draw, solve),
        agree=agree,
        target=target,
        units=count,
        peer_units=fewer,
    )


def first_of_eigvalsh(products):
    return np.linalg.eigvalsh(products)[:, -1]


@pytest.mark.parametrize("name", CASES)
def test_bootstrap_eigenvalues(race, name):
    table, target, _, _ = TABLES[name]
    ca = ia.CA(2).fit(table)

    def ours(count):
        return ca.bootstrap(count, regions=False, random_state=0, n_jobs=1).eigenvalues[:, 0]

    compare(race, table, ours, multinomial(table), first_of_eigvalsh, target)


@pytest.mark.parametrize(
    ("name", "axes"), [headline("22x15", 2), ("22x15", 5), *((name, 2) for name in CASES[1:])]
)
def test_bootstrap_regions(race, name, axes):
    table, _, target, _ = TABLES[name]
    ca = ia.CA(axes).fit(table)

    def ours(count):
        boot = ca.bootstrap(count, random_state=0, n_jobs=1)
        _ = boot.rows.ellipses, boot.columns.ellipses
        return boot.eigenvalues[:, 0]

    # The peer stops at the eigenvectors: it neither matches axes nor places points.
    compare(
        race, table, ours, multinomial(table), lambda products: np.linalg.eigh(products)[0][:, -1], target
    )


@pytest.mark.parametrize("name", CASES)
def test_monte_carlo(race, name):
    table, _, _, target = TABLES[name]
    ca = ia.CA(2).fit(table)

    def ours(count):
        return ca.test(count, n_axes=1, random_state=0, n_jobs=1).by_axis[0].null

    compare(race, table, ours, patefield(table), first_of_eigvalsh, target)


@pytest.mark.parametrize("job", ["bootstrap", "test"])
def test_two_threads(note, job):
    call = getattr(ia.CA(2).fit(TABLES["22x15"][0]), job)
    one, two = (
        min(timeit.repeat(lambda n=n: call(300_000, random_state=0, n_jobs=n), number=1, repeat=5))
        for n in (1, 2)
    )
    note(f"{one / two:.2f}x on two threads (target 1.7x)")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["22x15", "2000x1000"])
def test_delay_after_ctrl_c(note, name):
    ca = ia.CA(2).fit(TABLES[name][0] if name in TABLES else structured(2000, 1000, 3))
    sent = []

    def interrupt():
        sent.append(time.perf_counter())
        os.kill(os.getpid(), signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    delays = []
    for wait in (0.3, 0.7, 1.2, 2.0):
        threading.Timer(wait, interrupt).start()
        with pytest.raises(KeyboardInterrupt):
            ca.bootstrap(20_000_000, regions=False)
        delays.append(time.perf_counter() - sent[-1])
    note(f"at most {max(delays):.3f} s (target 0.2 s)")


def test_memory_of_three_million_replicates(note):
    code = (
        f"import inercia as ia; boot = ia.CA().fit(ia.read_table({str(DRUGS)!r})).bootstrap(3_000_000); "
        "boot.intervals, boot.rows.ellipses, boot.rows.hulls; print(open('/proc/self/status').read())"
    )
    status = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    note(f"{int(status.split('VmHWM:')[1].split()[0]) * 1024 / 1e6:.0f} MB in all (target 500 MB)")
