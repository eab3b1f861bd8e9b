"""The published tables and data that ship with inercia, each with its source and its caveats."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import pandas as pd

from inercia._errors import nearest, quote
from inercia.tables._read import read_data, read_table

__all__ = ["Dataset", "about", "catalogue", "load"]

_FOLDER = Path(__file__).parent


@dataclass(frozen=True, repr=False)
class Dataset:
    """What a data set is, whom to credit for it, and what it cannot show.

    Attributes
    ----------
    name, title, source : str
        What `load` calls it, what it holds, and whom to credit.
    kind : {"table", "correlations", "data"}
        Counts, a matrix of correlations, or a row for each individual.
    caveats : tuple of str
        What to know before drawing conclusions from it.
    index : str or None
        The column that labels the individuals.
    """

    name: str
    kind: Literal["table", "correlations", "data"]
    title: str
    source: str
    caveats: tuple[str, ...]
    index: str | None = None

    @property
    def path(self) -> Path:
        """Its CSV file."""
        return _FOLDER / "data" / f"{self.name}.csv"

    def __repr__(self) -> str:
        return "\n".join([self.title, f"Source: {self.source}", *(f"- {text}" for text in self.caveats)])


def load(name: str) -> pd.DataFrame:
    """Return the data set ``name``. `about` gives its source and caveats, and `catalogue` the names.

    Examples
    --------
    >>> int(load("depression_by_anxiety_scores").sum(axis=None))
    820
    """
    dataset = about(name)
    return (
        read_data(dataset.path, index=dataset.index) if dataset.kind == "data" else read_table(dataset.path)
    )


def about(name: str) -> Dataset:
    """Describe the data set ``name``."""
    if name not in (known := _datasets()):
        raise ValueError(
            f"There is no data set {quote(name)}. The nearest is {nearest(name, known)}. See catalogue()."
        )
    return known[name]


def catalogue() -> pd.DataFrame:
    """List the data sets by name, with the kind, title and source of each."""
    lines = {name: (one.kind, one.title, one.source) for name, one in _datasets().items()}
    return pd.DataFrame.from_dict(lines, orient="index", columns=["kind", "title", "source"])


@cache
def _datasets() -> dict[str, Dataset]:
    listed = tomllib.loads((_FOLDER / "catalogue.toml").read_text(encoding="utf-8"))
    return {
        name: Dataset(
            name,
            entry["kind"],
            entry["title"],
            f"{listed['sources'][entry['source']]}, {entry['where']}",
            tuple(listed["caveats"][key] for key in entry.get("caveats", ())),
            entry.get("index"),
        )
        for name, entry in listed["datasets"].items()
    }
