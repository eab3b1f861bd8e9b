import random
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pytest

import inercia as ia

matplotlib.use("Agg")


def pytest_addoption(parser):
    parser.addoption(
        "--cases",
        metavar="DIR",
        type=Path,
        default=Path(__file__).parent / "reference",
        help="a folder of reference results, with cases/ and data/",
    )
    parser.addoption("--fuzz", metavar="N", type=int, default=1, help="run N times the cases in tests/fuzz")


@pytest.fixture
def patients():
    return ia.datasets.load("depression_by_anxiety_scores")


@pytest.fixture
def drugs():
    return ia.datasets.load("diseases_by_drugs_22x15")


@pytest.fixture
def caith():
    """Eye by hair colour: two axes that are beyond doubt."""
    return ia.read_table(Path(__file__).parent / "reference" / "data" / "caith.csv")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture(autouse=True)
def repeatable_fresh_seeds(monkeypatch):
    """A run without a seed takes the next of a fixed sequence, so that no test fails by chance."""
    monkeypatch.setattr("secrets.randbits", random.Random(0).getrandbits)
