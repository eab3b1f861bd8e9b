"""What defines each cluster."""

from typing import Any

import numpy as np
import pandas as pd

from inercia._errors import quote
from inercia.cluster._describer import Describer
from inercia.cluster._factor_tree import FactorTree
from inercia.cluster._partition import Partition, Stability
from inercia.cluster._spaces import PointSpace
from inercia.cluster._table_tree import TableTree
from inercia.cluster._tree import Tree
from inercia.factor._base import FactorMethod
from inercia.tables._labelled import Labelled
from inercia.tables._variables import Category, Number
from inercia.views._style import group_style

from ._page import Block, Card, Picture, Section, Story
from ._words import MOST_NAMED, counted, joined, number, share, strongest

_MOST_CLUSTERS, _MOST_MEMBERS = 12, 12
_STANDS_OUT = 2
_NOT_A_TEST = (
    "What built the clusters is bound to differ between them, so these figures describe, and test nothing."
)


def side_of_tree(model: FactorMethod, tree: Any) -> str:
    """Return the side of the map that was clustered, or refuse clusters of anything else."""
    model._require_fit()
    if not isinstance(tree, Partition):
        raise ValueError(f"tree must be clusters, such as model.cluster(), not {type(tree).__name__}.")
    side, rows = getattr(tree, "_noun", "rows"), tree._space.rows
    labels = (model.rows_ if side == "rows" else model.columns_).labels
    if not (rows.equals(labels) or rows.equals(pd.RangeIndex(len(labels)))):
        raise ValueError(f"These clusters are not of this model's {side}, in their order. Use its cluster().")
    return side


def add_clusters(
    story: Story, clusters: Partition, model: Any = None, stability: Stability | None = None
) -> None:
    """Add the verdict on the clusters, their tree, and a card for each."""
    count, noun = clusters.n_clusters_, getattr(clusters, "_noun", "rows")
    made = f"The {len(clusters.labels_):,} {noun} are in {counted(count, 'cluster')}."
    story.findings.append(" ".join([made, *_reasons(clusters)]))
    blocks: list[Block] = []
    if count > 1:
        cut = f" Only the first {_MOST_CLUSTERS} are described." * (count > _MOST_CLUSTERS)
        blocks += [_NOT_A_TEST + cut, _cards(clusters, noun, model, stability)]
    if isinstance(clusters, Tree):
        blocks.append(
            Picture.of(
                clusters.plot,
                "A number in brackets is a branch of that many, drawn as one." * (len(clusters.labels_) > 40),
                max_leaves=40,
            )
        )
    if isinstance(clusters, FactorTree):
        moved = ", and k-means then improved the cut" * clusters._space.recipe.consolidate
        story.methods.append(f"The {noun} were clustered by Ward's method, with their masses{moved}.")
    if blocks:
        story.sections.append(Section("Clusters", blocks))


def _reasons(clusters: Partition) -> list[str]:
    """Say where the number of clusters came from."""
    if isinstance(clusters, TableTree) and (cut := clusters.significance_) is not None:
        doubt = ["That does not prove that they are alike."] * (cut.n_clusters == 1)
        return ["That number was given."] * clusters._given + [str(cut), *doubt]
    if isinstance(clusters, FactorTree) and (reasons := clusters._reasons()):
        return reasons
    if isinstance(clusters, Tree) and "suggestion_" in vars(clusters):
        return [clusters.suggestion_.verdict]
    return ["That number was given, and is not tested."]


def _cards(clusters: Partition, noun: str, model: Any, stability: Stability | None) -> list[Card]:
    space, cells = clusters._space, _counts(clusters, model)
    weights, shown = space.weights, range(min(clusters.n_clusters_, _MOST_CLUSTERS))
    traits = _by_variables(clusters, model, shown) if cells is None else _by_counts(cells, clusters, shown)
    cards = []
    for cluster, sentences in zip(shown, traits, strict=True):
        inside = clusters.labels_ == cluster
        if space.rows.dtype.kind not in "iu":
            members = space.rows[inside][np.argsort(-weights.masses[inside], kind="stable")]
            more = f" and {len(members) - _MOST_MEMBERS:,} more" * (len(members) > _MOST_MEMBERS)
            sentences.insert(0, f"It holds {', '.join(map(quote, members[:_MOST_MEMBERS]))}{more}.")
        if stability is not None:
            jaccard, _, _, recovered = stability.clusters.iloc[cluster]
            sentences.append(
                f"It is recovered in {share(recovered)} of the replicates (mean Jaccard {jaccard:.2f})."
            )
        size = counted(weights.frequencies[inside].sum(), noun[:-1])
        remark = f"{size}, {share(weights.masses[inside].sum() / weights.masses.sum())} of the mass"
        cards.append(Card(f"Cluster {cluster}", sentences, remark, group_style(cluster)[0]))
    return cards


def _counts(clusters: Partition, model: Any) -> Labelled | None:
    """Return the table whose rows were clustered, if there is one."""
    if isinstance(clusters, TableTree):
        return clusters._table.cells
    if not hasattr(model, "_people") or hasattr(model, "part"):
        return None
    cells: Labelled = model._solution.table.cells
    return cells if len(cells.rows) == len(clusters.labels_) else None


def _by_counts(cells: Labelled, clusters: Partition, shown: range) -> list[list[str]]:
    """Name what each cluster has most in excess, and least, by its part in the chi-square distance."""
    totals = np.ones(len(cells.rows)) @ cells.values
    overall, traits = totals / totals.sum(), []
    for cluster in shown:
        counts = (clusters.labels_ == cluster).astype(float) @ cells.values
        profile = counts / counts.sum()
        gaps = (profile - overall) / np.sqrt(overall)
        least = max((1 - 1e-9) * np.sqrt(np.mean(gaps**2)), 1e-9)
        ranked = strongest(pd.Series(gaps), least)
        traits.append(_above_and_below(ranked, cells.columns, profile, overall, np.ones(len(gaps), bool)))
    return traits


def _by_variables(clusters: Partition, model: Any, shown: range) -> list[list[str]]:
    """Name the variables and categories whose v-tests stand out."""
    space, variables = clusters._space, _variables(clusters, model)
    if not variables:
        return [[] for _ in shown]
    describer = Describer(space.rows, variables, space.weights, [True] * len(variables), False)
    found = describer.by_groups(clusters._groups, lambda: np.empty(0), "pearson", 0)
    are_shares = np.array([isinstance(one, Category) for one in variables for _ in one.features])
    return [
        _above_and_below(
            strongest(found.v_tests[cluster].reset_index(drop=True), _STANDS_OUT),
            found.v_tests.index,
            found.means[cluster].to_numpy(),
            found.overall.to_numpy(),
            are_shares,
        )
        for cluster in shown
    ]


def _variables(clusters: Partition, model: Any) -> list[Number | Category]:
    """Return the model's own variables if it kept them, or else the coordinates that were clustered."""
    described, space = getattr(model, "_description", None), clusters._space
    if hasattr(described, "questions"):
        return [*model._description.questions.variables, *model._description.variables]
    if hasattr(described, "active"):
        coding, vectors = model._solution.layout.coding, model._table("describe clusters").vectors()
        numbers = [
            Number(coding.labels[j], np.asarray(vectors[j], float)) for j in np.flatnonzero(~coding.is_level)
        ]
        return [*numbers, *model._description.active.variables, *model._description.variables]
    if not isinstance(space, PointSpace) or space.recipe.metric == "hamming":
        return []
    names = clusters.centres_.columns if isinstance(clusters, FactorTree) else space.variables
    if names is None:
        names = pd.Index([f"column {j}" for j in range(space.points.shape[1])])
    return [Number(name, column) for name, column in zip(names, space.points.T, strict=True)]


def _above_and_below(
    ranked: "pd.Series[float]", labels: pd.Index, own: Any, overall: Any, are_shares: Any
) -> list[str]:
    sentences = []
    for word, side in (("Above", ranked > 0), ("Below", ranked < 0)):
        parts = []
        for place in ranked.index[side][:MOST_NAMED]:
            write = share if are_shares[place] else number
            parts.append(f"{quote(labels[place])} ({write(own[place])} against {write(overall[place])})")
        sentences += [f"{word} the average: {joined(parts)}."] if parts else []
    return sentences or ["Nothing stands out from the average."]
