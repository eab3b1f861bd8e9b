"""Whatever is passed, a kernel raises ValueError or returns finite numbers."""

import os
import subprocess
import sys

import numpy as np
import pytest

from inercia import kernels

TABLE = np.array([[5.0, 1, 2], [1, 6, 2], [3, 3, 9], [1, 0, 4]])
SVD = kernels.leading_svd(kernels.standardized_residuals(TABLE).values, 2)
PLAN = kernels.Plan(11, seed=0)
CALLS = {
    "margins": (kernels.margins, TABLE),
    "residuals": (kernels.standardized_residuals, TABLE),
    "residuals, with totals": (
        lambda table, *totals: kernels.standardized_residuals(table, totals),
        TABLE,
        TABLE.sum(1),
        TABLE.sum(0),
    ),
    "svd": (
        lambda table, count, masses: kernels.leading_svd(table, count, row_masses=masses),
        TABLE,
        2,
        TABLE.sum(1),
    ),
    "exact": (kernels.exact_p_value, TABLE),
    "hull": (kernels.peeled_hull, TABLE[:, :2], 0.5),
    "words": (lambda size: kernels.random_words(size, PLAN), 3),
    "multinomial": (lambda *args: kernels.multinomial_tables(*args, PLAN), 37, TABLE),
    "fixed margins": (lambda *args: kernels.fixed_margin_tables(*args, PLAN), TABLE.sum(1), TABLE.sum(0)),
    "multinomial test": (lambda *args: kernels.simulate_multinomial(*args, PLAN), 37, TABLE, 2),
    "G test": (lambda *args: kernels.simulate_multinomial(*args, "g", PLAN), 37, TABLE),
    "margins test": (
        lambda *args: kernels.simulate_fixed_margins(*args, PLAN),
        TABLE.sum(1),
        TABLE.sum(0),
        2,
    ),
    "flips": (lambda *args: kernels.simulate_sign_flips(*args, PLAN), TABLE, SVD.left, SVD.right),
    "subsets": (lambda *args: kernels.simulate_subsets(*args, PLAN), TABLE @ TABLE.T, 2),
    "all subsets": (lambda *args: kernels.simulate_subsets(*args, PLAN, every=True), np.ones((6, 6)), 2),
    **{
        f"bootstrap of {unit}": (
            lambda table, values, left, right, axes, blocks, stored, unit=unit: kernels.bootstrap_table(
                table,
                kernels.Svd(values, left, right),
                axes,
                PLAN,
                deviation="total",
                unit=unit,
                blocks=blocks,
                stored_axes=stored,
            ),
            TABLE,
            *SVD,
            2,
            np.array([0, 0]),
            np.array([0, 1]),
        )
        for unit in ("counts", "rows")
    },
}


@np.errstate(all="ignore")
def spoilt(argument):
    return list(_spoilt(argument))


def _spoilt(argument):
    if np.ndim(argument) == 0:
        yield from (0, -1, 1, 7, 2**40, 2**70, 0.5, np.nan, "x", None)
        return
    yield from (
        argument[:0],
        argument[:1],
        argument[..., :1],
        argument[::-1],
        argument.T,
        argument[None],
        3,
        None,
    )
    yield from (argument * scale for scale in (0, -1, 0.5, 1e-300, 1e-320, 1e14, 1e19, 1e150, 1e307))
    yield from (argument.astype(kind) for kind in (np.float32, np.int8, complex, str, object, ">f8", bool))
    yield np.broadcast_to(argument[:1], argument.shape)
    for value in (np.nan, np.inf, -np.inf, -1, 1e300, 1e-300):
        changed = argument.astype(float)
        changed.flat[min(1, changed.size - 1)] = value
        yield changed


def all_finite(result):
    return (
        all(map(all_finite, result))
        if isinstance(result, tuple)
        else result is None or np.isfinite(result).all()
    )


@pytest.mark.parametrize("name", CALLS)
def test_spoilt_arguments_are_refused_or_give_finite_results(name):
    check_spoilt_arguments(*CALLS[name])


def check_spoilt_arguments(function, *arguments):
    assert all_finite(function(*arguments))
    for position, argument in enumerate(arguments):
        for bad in spoilt(argument):
            try:
                result = function(*arguments[:position], bad, *arguments[position + 1 :])
            except ValueError:
                continue
            assert all_finite(result), (position, bad)


def test_a_run_that_cannot_fit_in_memory_is_refused():
    with pytest.raises(ValueError, match="GB"):
        kernels.bootstrap_table(TABLE, SVD, 2, kernels.Plan(10**15, seed=0))


def test_the_override_is_followed_and_checked():
    def load(isa):
        code = "from inercia import kernels; print(kernels.ISA)"
        return subprocess.run(
            [sys.executable, "-c", code],
            env=os.environ | {"INERCIA_ISA": isa},
            capture_output=True,
            text=True,
        )

    oldest = kernels.available_isas()[-1]
    assert load(oldest).stdout.strip() == oldest
    assert "INERCIA_ISA=avx9000 cannot run here" in load("avx9000").stderr
