"""The report of a clustering."""

import warnings
from typing import Any

import numpy as np
import pandas as pd

import inercia as ia
from inercia._errors import InerciaWarning, listing
from inercia.cluster._categorical import CategoricalTree
from inercia.cluster._crown import Crown
from inercia.cluster._partition import Stability
from inercia.cluster._spaces import MetricSpace, PointSpace
from inercia.cluster._tree import Tree

from ._clusters import add_clusters
from ._evidence import Evidence, Procedure
from ._maps import map_of
from ._page import Picture, Section, Story
from ._words import counted, joined, with_figures

_REPLICATES = (200, 50)
_STABLE = 0.75
_MOST_COLOURS, _MOST_TIPS, _WIDEST = 70, 40, 2000


def procedures(model: Any) -> dict[str, Procedure]:
    """Return the stability of the clusters, if there are two or more."""
    if isinstance(model, CategoricalTree):
        return {}
    space = model._space
    rows, width = len(space.rows), space.points.shape[1] if isinstance(space, PointSpace) else 1
    passes = rows if isinstance(model, Tree) else 30 * space.recipe.starts * model.n_clusters_

    def is_own(stability: Stability) -> bool:
        return bool(stability.jaccard.shape[1] == model.n_clusters_)

    work = 0.5 * rows * passes * (width + 20)
    return {"bootstrap": Procedure(model.stability, Stability, is_own, work, _REPLICATES)}


def tell(model: Any, evidence: Evidence, tree: None) -> Story:
    """Say how well the clusters part the rows and come back, map them, and describe them."""
    if isinstance(model, CategoricalTree):
        return _categorical(model)
    space, count, stability = model._space, model.n_clusters_, evidence.bootstrap
    is_tree, noun = isinstance(model, Tree), getattr(model, "_noun", "row")
    source = (
        counted(space.points.shape[1], "coordinate") if isinstance(space, PointSpace) else "their distances"
    )
    how = f", with the {space.recipe.method} linkage" if is_tree else ""
    analysed = (
        f"{counted(space.weights.frequencies.sum(), noun.removesuffix('s'))}, clustered on {source}{how}."
    )
    story = Story("Hierarchical clustering" if is_tree else "K-means clustering", [analysed], [])
    if not is_tree:
        story.methods.append(f"K-means started from the seed {model.seed_}.")
    if count > 1 and isinstance(space, PointSpace) and not isinstance(space, MetricSpace):
        story.sections += _mapped(model, space)
    add_clusters(story, model, stability=stability if count > 1 else None)
    if count > 1 and model.total_inertia_ and not getattr(model, "n_moved_", 0):
        between = model.levels_["between"][count] if is_tree else model.between_inertia_
        story.findings.append(
            f"{between / model.total_inertia_:.1%} of the inertia lies between the clusters."
        )
    if count > 1 and stability is not None:
        loose = [str(cluster) for cluster in np.flatnonzero(stability.clusters["jaccard"] <= _STABLE)]
        bar = f"a mean Jaccard similarity above {_STABLE} when the data are resampled and clustered again"
        story.findings.append(
            f"These clusters fall short of {bar}: {joined(loose, 12)}."
            if loose
            else f"Every cluster has {bar}."
        )
    story.findings += evidence.absent
    return story


def _mapped(model: Any, space: PointSpace) -> list[Section]:
    """Draw the rows on the principal axes of what was clustered."""
    points = pd.DataFrame(space._scaled, space.rows)
    if min(points.shape) > _WIDEST:
        return []
    with warnings.catch_warnings(action="ignore", category=InerciaWarning):  # It is only a view.
        axes = ia.PCA(3, scale=False).fit(points, sample_weight=space.weights.masses)
    if not axes.eigenvalues_.size:
        return []
    colour = pd.Series(pd.Categorical(model.labels_), space.rows, name="Cluster")
    caption = "The axes are the principal components of what was clustered."
    options = {"colour": colour if model.n_clusters_ <= _MOST_COLOURS else None, "show": "rows"}
    return [Section("Map", [map_of(axes, caption, None, **options)])]


def _categorical(tree: CategoricalTree) -> Story:
    from inercia.views._dendrogram import draw_dendrogram

    rows, weights = len(tree.linkage) + 1, tree.variable_weights
    tips = min(rows, _MOST_TIPS)
    crown = Crown.of(tree.linkage, tips)
    names = crown.names("row {}".format)
    picture = Picture.of(
        lambda ax: draw_dendrogram(
            crown.children, tree.heights[1 - tips :], names, None, {}, "Rise in the sum of squares", "", ax
        )
    )
    findings = ["Every row is the same, so the tree has no height."]
    if tree.total_inertia:
        findings = [
            f"The top split holds {tree.heights[-1] / tree.total_inertia:.1%} of the inertia.",
            f"The variables weigh as follows: {with_figures(weights, '.1%')}.",
            f"The tree {'splits' if tree.is_apc else 'does not split'} on them one by one, in that order.",
        ]
    dropped = [
        f"These variables were set aside ({reason}): {listing(group.index)}."
        for reason, group in tree.dropped.groupby("reason")
    ]
    analysed = f"{counted(rows, 'row')}, clustered on {counted(len(weights), 'categorical variable')}."
    return Story("Ward's tree of categories", [analysed], findings, [Section("Tree", [picture])], dropped)
