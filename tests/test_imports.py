"""Imports run one way, as docs/architecture.md says."""

import re
from collections import Counter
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
BORROWED = {"scaling": {"numeric"}}  # Euclidean distances are scaled by a PCA.


@pytest.mark.parametrize(
    ("folder", "suffix", "pattern", "layers"),
    [("python", "py", r"from inercia\.(\w+)", PYTHON), ("cpp", "hpp", r'#include "(?:inercia/)?(\w+)/', CPP)],
    ids=["python", "cpp"],
)
def test_no_layer_imports_a_later_one(folder, suffix, pattern, layers):
    top = ROOT / folder / "inercia"
    files = sorted(top.glob(f"*/**/*.{suffix}"))
    assert files
    for file in files:
        allowed = layers[: layers.index(file.relative_to(top).parts[0]) + 1]
        assert set(re.findall(pattern, file.read_text(encoding="utf-8"))) <= set(allowed), file


@pytest.mark.parametrize("layer", ["factor", "models"])
def test_neither_a_family_nor_the_core_that_they_share_imports_another_family(layer):
    files = sorted((ROOT / "python" / "inercia" / layer).rglob("*.py"))
    assert files
    for file in files:
        families = re.findall(rf"from (?:inercia\.{layer}\.|\.+)([a-z]\w*)", file.read_text(encoding="utf-8"))
        assert set(families) <= BORROWED.get(file.parent.name, set()), file


def test_no_two_headers_define_a_class_of_the_same_name():
    """They compile apart, and the linker then gives both the destructor of one."""
    names = Counter()
    for file in (ROOT / "cpp").rglob("*.hpp"):
        text = file.read_text(encoding="utf-8")
        space = re.search(r"^namespace (\S+)", text, re.MULTILINE)[1]
        names.update(
            (space, name) for name in re.findall(r"^(?:class|struct) (\w+) [{:]", text, re.MULTILINE)
        )
    assert names
    assert [name for name, count in names.items() if count > 1] == []
