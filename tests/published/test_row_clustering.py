import numpy as np
import pytest

import inercia as ia

from .cases import CASES, data_file

CASE = CASES["thesis_4_1"]
MERGES = CASE["reference"]["row_clustering"]


@pytest.fixture
def table():
    return ia.read_table(data_file(CASE))


def test_the_rows_merge_as_in_the_thesis_and_lose_all_its_chi_square(table):
    tree = ia.CA(2).fit(table).cluster()

    members = [frozenset([label]) for label in table.index]
    for (left, right), merge in zip(tree.linkage_[:, :2].astype(int), MERGES, strict=True):
        assert {members[left], members[right]} == {frozenset(merge["left"]), frozenset(merge["right"])}
        members.append(members[left] | members[right])
    np.testing.assert_allclose(tree.chi_square_losses_, [merge["chi_square_lost"] for merge in MERGES], 1e-9)
    assert tree.total_inertia_ == pytest.approx(CASE["reference"]["total_inertia"], rel=1e-9)


@pytest.mark.parametrize(("cut", "error"), [("wishart", 0.005), ("simulated", 1), ("auto", 1)])
def test_the_wishart_point_leaves_three_groups_of_diseases(table, cut, error):
    tree = ia.CA().fit(table).cluster(cut=cut, random_state=0)

    assert tree.significance_.threshold == pytest.approx(17.22, abs=error)
    assert tree.clusters_.to_dict() == {"dm": 0, "ci": 1, "ic": 0, "depre": 2, "hta": 1, "ap": 0}
