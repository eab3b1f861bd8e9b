"""Exports, the report and the data sets. The size is the number of rows."""

import json
import tempfile
from pathlib import Path

import matplotlib.figure
import pandas as pd

import inercia as ia
from bench.samples import counts, measures
from bench.sweep import Job, equal, sweep

SCRATCH = tempfile.TemporaryDirectory()
OURS, THEIRS = (Path(SCRATCH.name) / name for name in ("ours", "theirs"))


def drawn(draw):
    ax = matplotlib.figure.Figure().add_subplot()
    draw(ax=ax)
    ax.figure.draw_without_rendering()
    return ax


@sweep(30, 3000)
def test_to_csv(n):
    model = ia.PCA().fit(measures(n))

    def by_pandas():
        THEIRS.mkdir(exist_ok=True)
        for title, table in model.tables().items():
            table.to_csv(THEIRS / f"{title.lower()}.csv")

    def same_files(*_):
        equal(*(pd.read_csv(folder / "rows.csv", index_col=0) for folder in (OURS, THEIRS)), 0)

    return Job(lambda: model.to_csv(OURS), {"pandas": by_pandas}, same_files)


@sweep(30, 3000)
def test_to_json(n):
    """pandas' own writer drops digits."""
    model = ia.PCA().fit(measures(n))
    return Job(
        model.to_json,
        {"pandas": lambda: json.dumps({name: one.to_dict("split") for name, one in model.tables().items()})},
        lambda *texts: equal(*(json.loads(text)["Rows"]["data"] for text in texts), 0),
    )


@sweep(30, 500)
def test_to_excel(n):
    model, paths = ia.PCA().fit(measures(n)), [path.with_suffix(".xlsx") for path in (OURS, THEIRS)]

    def by_pandas():
        with pd.ExcelWriter(paths[1], engine="xlsxwriter") as workbook:
            for title, table in model.tables().items():
                table.to_excel(workbook, sheet_name=title[:31])

    def same_files(*_):
        equal(*(pd.read_excel(path, "Rows", index_col=0, engine="calamine") for path in paths), 1e-15)

    return Job(lambda: model.to_excel(paths[0]), {"pandas": by_pandas}, same_files)


@sweep(30, 3000)
def test_notebook_display(n):
    return Job(ia.CA().fit(counts(n))._repr_html_)


@sweep(1, 3)
def test_datasets(n):
    """The size is the number of data sets."""
    names = ia.datasets.catalogue().index[:n]
    return Job(lambda: [ia.datasets.catalogue(), *map(ia.datasets.load, names)])
