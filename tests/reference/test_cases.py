"""Compares every stored value of every case in the ``--cases`` folder. README.md gives the format."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from .adapters import ADAPTERS, Signed

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
HERE = Path(__file__).parent


def pytest_generate_tests(metafunc):
    if "case_file" in metafunc.fixturenames:
        folder = metafunc.config.getoption("--cases") / "cases"
        files = sorted(folder.glob("*.json"))
        assert files, f"{folder} holds no cases"
        metafunc.parametrize("case_file", files, ids=[file.stem for file in files])


def read_data(path):
    return pd.read_csv(path, index_col=0, dtype={"label": str}, keep_default_na=False, na_values=[""])


def aligned(result, stored):
    """Return our values and the stored ones as arrays, matched by label."""
    if not isinstance(stored, dict):
        return np.asarray(result), np.asarray(stored)
    if stored.keys() == {"labels", "values"}:
        return result.rename(index=str).loc[stored["labels"]].to_numpy(), np.asarray(stored["values"])
    assert stored.keys() == {"rows", "columns", "values"}
    ours = result.rename(index=str, columns=str).loc[stored["rows"], stored["columns"]]
    return ours.to_numpy(), np.asarray(stored["values"])


def axis_signs(results, expected):
    """Choose one sign for each axis of each group, from all the results that share it."""
    agreement = {}
    for key, stored in expected.items():
        if isinstance(results[key], Signed):
            ours, theirs = aligned(results[key].frame, stored)
            for axis, product in zip(stored["columns"], (ours * theirs).sum(axis=0), strict=True):
                agreement[results[key].group, axis] = agreement.get((results[key].group, axis), 0) + product
    return {axis: -1 if product < 0 else 1 for axis, product in agreement.items()}


def check(case, folder):
    assert case.keys() == {"name", "method", "data", "options", "oracle", "expected"}, (
        "unknown or missing key"
    )
    assert case["method"] in ADAPTERS, f"unknown method {case['method']}"
    run, tolerance = ADAPTERS[case["method"]]
    results, expected = run(read_data(folder / "data" / case["data"]), **case["options"]), case["expected"]
    assert expected, "nothing to compare"
    assert expected.keys() <= results.keys(), f"unknown keys {sorted(expected.keys() - results.keys())}"
    signs = axis_signs(results, expected)
    for key, stored in expected.items():
        result = results[key]
        ours, theirs = aligned(result.frame if isinstance(result, Signed) else result, stored)
        if isinstance(result, Signed):
            ours = ours * [signs[result.group, axis] for axis in stored["columns"]]
        assert ours.shape == theirs.shape, key
        if theirs.dtype.kind in "fi":
            bound = tolerance * np.abs(theirs).max(initial=0)
            np.testing.assert_allclose(
                ours.astype(float), theirs, rtol=0, atol=bound, equal_nan=False, err_msg=key
            )
        else:
            np.testing.assert_array_equal(ours, theirs, err_msg=key)


def test_case_matches_its_oracle(case_file):
    check(json.loads(case_file.read_text(encoding="utf-8")), case_file.parents[1])


def flip_one_cloud(case):
    stored = case["expected"]["row_coordinates"]
    stored["values"] = (-np.array(stored["values"])).tolist()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda case: case.update(method="other"), "unknown method"),
        (lambda case: case["options"].update(other=1), "other"),
        (lambda case: case["expected"].update(other=1), "unknown keys"),
        (lambda case: case["expected"].update(total_inertia=0.230191), "total_inertia"),
        (lambda case: case["expected"]["eigenvalues"].pop(), "eigenvalues"),
        (flip_one_cloud, "_coordinates"),
    ],
    ids=["method", "option", "key", "value", "length", "sign"],
)
def test_a_spoilt_case_fails(spoil, message):
    case = json.loads((HERE / "cases" / "ca-caith.json").read_text(encoding="utf-8"))
    spoil(case)
    with pytest.raises((AssertionError, TypeError), match=message):
        check(case, HERE)
