"""What each method's plot shows is what its tables hold."""

import re

import numpy as np
import pytest
from matplotlib.collections import PathCollection
from scipy.spatial.distance import cdist

import inercia as ia
from tests.views.pictures import arrow_tips, key

from .methods import METHODS, case, fitted

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


def dots(ax):
    return np.vstack([one.get_offsets() for one in ax.collections if isinstance(one, PathCollection)])


def assert_same_points(drawn, tabulated):
    """Every point of each set is in the other."""
    apart = cdist(drawn, tabulated)
    assert max(apart.min(axis=0).max(), apart.min(axis=1).max()) < 1e-12


def assert_written(ax, texts):
    written = " ".join(text.get_text() for text in ax.texts)
    assert [text for text in texts if text not in written] == []


def on_the_map(model):
    count = len(model.eigenvalues_)
    if count == 1:
        assert_same_points(dots(model.plot([1], show="rows"))[:, :1], model.rows_.coordinates)
        return
    axes = (2, 3) if count > 2 else (2, 1)
    ax, tables = model.plot(axes, labels=0), [cloud.coordinates for cloud in model._map_clouds().values()]
    if isinstance(model, ia.CanonicalCA):
        tables += [model.centroids_, model.correlations_.loc[["depth"]] * np.sqrt(model.eigenvalues_)]
    if isinstance(model, ia.DiscriminantAnalysis):
        tables.append(model.groups_.coordinates)
    # Arrows are stretched by the factor that the legend gives.
    factor = re.search("\N{MULTIPLICATION SIGN} ?([0-9.]+)", " ".join(key(ax)))
    tips = np.reshape(arrow_tips(ax), (-1, 2)) / (float(factor[1]) if factor else 1)
    assert_same_points(np.vstack([dots(ax), tips]), np.vstack(tables)[:, np.subtract(axes, 1)])
    assert ax.get_aspect() == 1


def on_the_circle(model):
    assert_same_points(dots(model.plot((2, 3))), model.correlations_[["Dim2", "Dim3"]])


def loadings(model):
    assert_same_points(dots(model.plot())[:, :1], model.loadings_.to_numpy().reshape(-1, 1))


def merges(model):
    corners = [segment[1] for segment in model.plot(max_leaves=100).collections[0].get_segments()]
    assert_same_points(np.array(corners)[:, :1], model.linkage_[:, 2:3])


def estimates(model, expected):
    np.testing.assert_allclose(model.plot().lines[-1].get_xdata(), expected)


def paths(model, values):
    assert_written(model.plot(), [f"{abs(value):.2f}" for value in values])


CHECKS = {
    ia.PLS: on_the_circle,
    ia.PCR: on_the_circle,
    ia.FactorAnalysis: loadings,
    ia.HierarchicalClustering: merges,
    ia.LinearRegression: lambda model: estimates(model, model.effect_sizes_["standardized"]),
    ia.LogisticRegression: lambda model: estimates(model, model.odds_ratios("sd")["odds_ratio"]),
    ia.Mediation: lambda model: paths(
        model, model.effects_["standardized"].filter(regex="^(a|b|total|direct)")
    ),
    ia.CFA: lambda model: paths(model, model.parameters_["standardized"].filter(like="=~")),
    ia.SegmentationTree: lambda model: assert_written(
        model.plot(), [f"n = {count}," for count in model.nodes_["n"]]
    ),
}


@pytest.mark.parametrize("name", [name for name in METHODS if hasattr(case(name)[0], "plot")])
def test_drawn_points_equal_tabulated_ones(name):
    model = fitted(name)
    CHECKS.get(type(model), on_the_map)(model)
