"""Imports run one way, as docs/development.md says."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PYTHON = [
    "_errors",
    "kernels",
    "tables",
    "datasets",
    "views",
    "resample",
    "recode",
    "cluster",
    "factor",
    "models",
    "reporting",
    "cli",
]
CPP = ["base", "random", "linalg", "resample", "factor", "survey", "cluster", "models"]


@pytest.mark.parametrize(
    ("folder", "suffix", "pattern", "layers"),
    [("python", "py", r"from inercia\.(\w+)", PYTHON), ("cpp", "hpp", r'#include "(?:inercia/)?(\w+)/', CPP)],
    ids=["python", "cpp"],
)
def test_no_layer_imports_a_later_one(folder, suffix, pattern, layers):
    files = sorted((ROOT / folder / "inercia").glob(f"*/*.{suffix}"))
    assert files
    for file in files:
        allowed = layers[: layers.index(file.parent.name) + 1]
        assert set(re.findall(pattern, file.read_text(encoding="utf-8"))) <= set(allowed), file
