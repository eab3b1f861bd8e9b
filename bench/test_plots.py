"""Plots, saved as PNG, against the same picture in plain Matplotlib or with adjustText's labels."""

import io
import itertools

import numpy as np
import pandas as pd
import pytest
from adjustText import adjust_text
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

import inercia as ia
from inercia.views._canvas import new_axes


def survey(rows):
    rng = np.random.default_rng(1)
    traits = rng.normal(size=(rows, 2)) @ rng.normal(size=(2, 12)) + rng.normal(size=(rows, 12))
    codes = np.digitize(traits, [-1.5, -0.5, 0.5, 1.5])
    return ia.MCA(2).fit(pd.DataFrame(codes, columns=[f"question {place}" for place in range(12)]))


def saved(draw):
    ax = new_axes(Figure)
    FigureCanvasAgg(ax.figure)
    draw(ax)
    ax.figure.savefig(io.BytesIO(), format="png")
    return ax


def collisions(ax):
    boxes = [text.get_window_extent() for text in ax.texts if text.get_visible()]
    return len(boxes), sum(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


@pytest.mark.parametrize("case", ["22 x 15", "60 categories", "70 x 30"])
def test_labelled_map(race, note, case):
    rng = np.random.default_rng(0)
    model = {
        "22 x 15": lambda: ia.CA().fit(ia.datasets.load("diseases_by_drugs_22x15")),
        "60 categories": lambda: survey(1000),
        "70 x 30": lambda: ia.CA().fit(rng.poisson(rng.gamma(2, 5, size=(70, 30)))),
    }[case]()
    show = ["columns"] if isinstance(model, ia.MCA) else ["rows", "columns"]
    points = pd.concat([getattr(model, f"{side}_").coordinates.iloc[:, :2] for side in show])

    def adjusted(ax):
        ax.scatter(*points.to_numpy().T, 24)
        ax.set_aspect("equal", adjustable="datalim")
        adjust_text([ax.text(x, y, str(name), size="small") for name, x, y in points.itertuples()], ax=ax)

    def ours(ax):
        model.plot(show=show, ax=ax)

    assert collisions(saved(ours)) == (len(points), 0)
    note(f"colliding labels: 0, and {collisions(saved(adjusted))[1]} pairs with adjustText")
    race(lambda: saved(ours), lambda: saved(adjusted))


@pytest.mark.parametrize("groups", [False, True])
def test_a_million_individuals(race, groups):
    model = survey(1_000_000)
    x, y = model.rows_.coordinates.to_numpy().T
    colour = np.digitize(x, [-0.5, 0.5]) if groups else None

    def ours(ax):
        model.plot(show="rows", colour=colour, ax=ax)

    def histograms(ax):
        for own in [colour == group for group in range(3)] if groups else [slice(None)]:
            ax.hist2d(x[own], y[own], 150, range=[(x.min(), x.max()), (y.min(), y.max())], cmin=1)

    assert len(saved(ours).images) == 1
    race(lambda: saved(ours), lambda: saved(histograms))
