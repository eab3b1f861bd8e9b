"""Writes the stub of the compiled module from pybind11's signatures: `python -m tests.kernels.stubs`."""

import re
from pathlib import Path

from inercia.kernels import _loader

STUB = Path(__file__).parents[2] / "python/inercia/kernels/_native.pyi"
HEADER = '''"""The compiled module of any instruction set. Written by `make stubs`."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from ._arguments import Floats, Integers
'''
# Narrower than what pybind11 would convert: it truncates floats to integers without a word.
NARROWED = {
    r"\b(typing|collections\.abc|numpy\.typing)\.": "",
    r"\bnumpy\.ndarray": "NDArray[Any]",
    r"\bnumpy\.": "np.",
    r'Annotated\[(?:ArrayLike, |NDArray\[)(np\.\w+)\]?(, "[^"]+")*\]': r"NDArray[\1]",
    r'Annotated\[(.+?), "FixedSize\(\d+\)"\]': r"\1",
    r"NDArray\[np\.float64\]": "Floats",
    r"NDArray\[np\.int64\]": "Integers",
    r"SupportsInt( \| SupportsIndex)?": "int",
    r"SupportsFloat( \| SupportsIndex)?": "float",
    r"(arg\d+: [^:]+)\) ->": r"\1, /) ->",
}


def declarations(name, member):
    if isinstance(member, type):
        return [f"class {name}({member.__base__.__name__}): ..."]
    if not callable(member):
        return [f"{name}: {type(member).__name__}"]
    overloads = re.findall(r"^\d+\. (.+)", member.__doc__, re.MULTILINE)
    return [f"@overload\ndef {line}: ..." for line in overloads] or [f"def {member.__doc__.strip()}: ..."]


def stub():
    members = sorted(item for item in vars(_loader.native).items() if not item[0].startswith("_"))
    text = "\n".join(line for item in members for line in declarations(*item))
    for pattern, plain in NARROWED.items():
        text = re.sub(pattern, plain, text)
    return f"{HEADER}\n{text}\n"


if __name__ == "__main__":
    STUB.write_text(stub(), encoding="utf-8")
