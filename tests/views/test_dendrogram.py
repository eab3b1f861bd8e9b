import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest

import inercia as ia
from tests.cluster.samples import GivenAxes


def names(ax):
    return [text.get_text() for text in ax.texts]


def test_the_drawn_merges_are_the_trees_and_labels_stay_text():
    data = pd.DataFrame({"x": [0, 10, 1, 13]}, ["$a^$", "_b", r"\c", "d" * 99])
    _, given = plt.subplots()

    ax = ia.HierarchicalClustering(2, method="single").fit(data).plot(ax=given)

    ax.figure.canvas.draw()
    assert ax is given
    assert names(ax) == ["$a^$", r"\c", "_b", "d" * 20 + "…" + "d" * 19]
    corners = [tuple(segment[1]) for segment in ax.collections[0].get_segments()]
    assert sorted(corners) == [(1, 0), (1, 1), (3, 2), (3, 3), (9, 0.5), (9, 2.5)]
    colours = [text.get_color() for text in ax.texts]
    assert colours[0] == colours[1] != colours[2] == colours[3]
    assert 3 < ax.lines[0].get_xdata()[0] < 9


@pytest.mark.parametrize("count", [3, 50])
def test_a_large_tree_is_drawn_as_its_top_with_the_size_of_each_branch(count):
    tree = ia.HierarchicalClustering(count).fit(np.random.default_rng(0).normal(size=(20_000, 2)))

    ax = tree.plot(max_leaves=25)

    sizes = [int(name.strip("()").replace(",", "")) for name in names(ax)]
    assert sorted(sizes) == sorted(np.bincount(tree.cut(25)))
    assert ("max_leaves" in ax.get_title("left")) == (count > 25)


def test_a_tables_tree_is_drawn_in_chi_square_with_its_threshold(caith):
    tree = ia.CA().fit(caith).cluster()

    ax = tree.plot()

    assert ax.lines[-1].get_xdata()[0] == tree.significance_.threshold
    assert max(segment[1, 0] for segment in ax.collections[0].get_segments()) == tree.chi_square_losses_[-1]


def test_after_k_means_a_branch_has_the_number_of_the_cluster_that_it_became():
    # Ward joins the first row to the last ones, and k-means moves it to the others.
    data = pd.DataFrame({"x": [4.6, 0, 1, 2, 3, 6, 8, 9, 10, 7, 11]}, list("abcdefghijk"))
    tree = GivenAxes().fit(data).cluster(2, consolidate=True)

    ax = tree.plot()

    key = {line.get_label(): line.get_color() for line in ax.get_legend().get_lines()}
    colours = {text.get_text(): text.get_color() for text in ax.texts}
    assert tree.cut(2)[0] != tree.cut(2)[1]
    assert tree.labels_[0] == tree.labels_[1]
    for row in "bk":
        assert colours[row] == key[f"Cluster {tree.clusters_[row]}"]
