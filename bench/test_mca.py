"""MCA beside prince, and beside a float32 indicator matrix in NumPy."""

import subprocess
import sys

import numpy as np
import pandas as pd
import prince
import pytest

import inercia as ia

from .marks import headline
from .samples import recent
from .sweep import equal_but_for_signs


@recent
def survey(n, levels, seed=0):
    """Ordinal answers to questions with these numbers of levels, driven by two traits."""
    rng = np.random.default_rng(seed)
    traits, codes = rng.normal(size=(n, 2)), np.empty((n, len(levels)), np.int64)
    for question, count in enumerate(levels):
        scores = traits @ (rng.normal(size=2) * [0.6, 0.4]) + rng.normal(size=n)
        codes[:, question] = np.searchsorted(np.quantile(scores, np.arange(1, count) / count), scores)
    return codes


def fit(data):
    mca = ia.MCA(5).fit(data)
    return mca.eigenvalues_, mca.rows_.coordinates


def indicator(codes):
    sizes = codes.max(axis=0) + 1
    matrix = np.zeros((len(codes), sizes.sum()), np.float32)
    np.put_along_axis(matrix, codes + (sizes.cumsum() - sizes), 1, axis=1)
    return matrix


def decompose(burt, questions):
    margins = burt.diagonal().astype(float)
    scales = 1 / np.sqrt(np.maximum(margins, 1) * questions)
    values, vectors = np.linalg.eigh(
        (burt - np.outer(margins, margins * questions / margins.sum())) * np.outer(scales, scales)
    )
    return values[:-6:-1], vectors[:, :-6:-1] * (scales * np.sqrt(margins.sum() / questions))[:, None]


def by_numpy(codes):
    matrix = indicator(codes)
    values, vertices = decompose(matrix.T @ matrix, codes.shape[1])
    return values, matrix @ vertices.astype(np.float32)


def by_prince(frame):
    mca = prince.MCA(5).fit(frame)
    return mca.eigenvalues_, mca.row_coordinates(frame)


def as_categories(codes):
    return pd.DataFrame(codes).astype("category").rename(columns=str)


def as_strings(codes):
    return pd.DataFrame(np.array(["never", "rarely", "sometimes", "often", "always"], object)[codes]).rename(
        columns=str
    )


@pytest.mark.parametrize(
    ("n", "levels", "form", "target"),
    [
        headline(1_000_000, 20 * [5], np.asarray, 3, id="1000000x20x5-array"),
        headline(1_000_000, 20 * [5], pd.DataFrame, 3, id="1000000x20x5-integers"),
        headline(1_000_000, 20 * [5], as_categories, 3, id="1000000x20x5-categories"),
        pytest.param(50_000, 200 * [5], as_categories, 1, id="50000x200x5"),
        pytest.param(200_000, [1000, *9 * [5]], as_categories, 1, id="200000x10-one-of-1000-levels"),
        pytest.param(300_000, 60 * [2], as_categories, 1, id="300000x60x2"),
        pytest.param(10_000, 20 * [5], as_categories, 1, id="10000x20x5"),
    ],
)
def test_mca_beside_numpy(race, n, levels, form, target):
    codes = survey(n, tuple(levels))
    data = form(codes)

    def agree(ours, theirs):
        equal_but_for_signs(np.vstack(ours), np.vstack(theirs), 1e-4)

    race(lambda: fit(data), lambda: by_numpy(codes), agree=agree, target=target)


@pytest.mark.parametrize(
    ("n", "form", "target"),
    [headline(1_000_000, as_categories, 100, slow=True), headline(1_000_000, as_strings, 20, slow=True)],
)
def test_mca_beside_prince(race, n, form, target):
    frame = form(survey(n, 20 * (5,)))

    def agree(ours, theirs):
        np.testing.assert_allclose(ours[0][:2], theirs[0][:2], rtol=1e-3)  # Its solver is randomised.

    race(lambda: fit(frame), lambda: by_prince(frame), agree=agree, target=target)


@pytest.mark.parametrize(
    ("n", "levels", "axes", "target"),
    [
        headline(10_000, 20 * [5], 2, 8),
        headline(10_000, 20 * [5], 5, 8),
        (300, 10 * [3], 2, 1),
        (3000, 60 * [4], 2, 1),
    ],
    ids=["10000x20x5-2", "10000x20x5-5", "300x10x3-2", "3000x60x4-2"],
)
def test_mca_bootstrap(race, n, levels, axes, target):
    codes, rng = survey(n, tuple(levels)), np.random.default_rng(0)
    mca, matrix, count = ia.MCA(axes).fit(codes), indicator(codes), 4999 if len(levels) <= 20 else 500

    def ours():
        boot = mca.bootstrap(count, random_state=0, n_jobs=1)
        _ = boot.columns.ellipses
        return boot.eigenvalues[:, 0]

    def peer():
        values = []
        for _ in range(100):
            copies = np.bincount(rng.integers(n, size=n), minlength=n)
            drawn = np.flatnonzero(copies)
            rows = matrix[drawn] * np.sqrt(copies[drawn], dtype=np.float32)[:, None]
            values.append(decompose(rows.T @ rows, len(levels))[0][0])
        return np.array(values)

    def agree(found, theirs):
        assert found.mean() == pytest.approx(theirs.mean(), abs=0.4 * theirs.std())

    race(ours, peer, agree=agree, target=target, units=count, peer_units=100)


@pytest.mark.parametrize("n", [1_000_000, 10_000_000])
@pytest.mark.headline
def test_mca_growth(note, n):
    code = f"""
import time, numpy as np, inercia as ia
memory = lambda key: int(open('/proc/self/status').read().split(key)[1].split()[0]) * 1024
codes = np.random.default_rng(0).integers(5, size=({n}, 20), dtype=np.int8)
ia.MCA().fit(codes[:999])
before, start = memory('VmRSS:'), time.perf_counter()
mca = ia.MCA().fit(codes)
seconds, results = time.perf_counter() - start, {n} * 8 * (5 + 2)
copies = (memory('VmHWM:') - before - results) / codes.nbytes
print(f'{{seconds:.2f}} s, {{copies:.1f}} times the codes besides the results (target 3)')
"""
    note(
        subprocess.run(
            [sys.executable, "-c", code], capture_output=True, text=True, check=True
        ).stdout.strip()
    )
