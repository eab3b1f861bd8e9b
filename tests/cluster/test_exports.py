import json

import numpy as np
import pandas as pd
import pytest
from sklearn.exceptions import NotFittedError

import inercia as ia

POINTS = pd.DataFrame({"x": [0, 1, 10, 11, 12.0], "y": [0, 1, 0, 1, 2.0]}, list("abcde"))
DATA = POINTS.assign(kind=list("uuvvu"), z=[1, 2, 3, 5, 4])
RESULTS = {
    "tree": lambda: ia.HierarchicalClustering(2).fit(POINTS),
    "k-means": lambda: ia.KMeans(2, random_state=0).fit(POINTS),
    "factor tree": lambda: ia.PCA().fit(POINTS).cluster(n_clusters=2),
    "stability": lambda: RESULTS["tree"]().stability(5, random_state=0),
    "suggestion": lambda: RESULTS["tree"]().suggestion_,
    "groups": lambda: RESULTS["tree"]().describe(DATA, random_state=0),
    "axes": lambda: ia.PCA().fit(POINTS).describe(DATA),
    "categorical tree": lambda: ia.categorical_ward(DATA[["kind"]].assign(twin=DATA["kind"])),
    "crosstab": lambda: ia.crosstab(DATA.assign(far=DATA["x"] > 5), "kind", "far"),
}


@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
@pytest.mark.parametrize("name", RESULTS)
def test_a_result_displays_and_exports_each_of_its_tables(name, tmp_path):
    result = RESULTS[name]()
    result.to_excel(tmp_path / "out.xlsx")

    sheets, document = (
        pd.read_excel(tmp_path / "out.xlsx", None, engine="openpyxl"),
        json.loads(result.to_json()),
    )
    for (title, table), sheet in zip(result.tables().items(), sheets.values(), strict=False):
        assert len(table) == len(sheet) == len(document[title]["data"]) > 0
        assert title in result._repr_mimebundle_()["text/html"]


def test_the_tables_of_a_tree_count_frequencies_and_name_members():
    tables = ia.HierarchicalClustering(2).fit(POINTS, frequency=[3, 1, 1, 1, 2]).tables()

    assert tables["Clusters"].to_dict("list") == {"size": [4, 4], "mass": [0.5, 0.5]}
    assert tables["Members"]["Cluster"].to_dict() == {"a": 0, "b": 0, "c": 1, "d": 1, "e": 1}
    assert set(tables["Merges"].iloc[-1][["left", "right"]]) < set(tables["Merges"].index)
    with pytest.raises(NotFittedError):
        ia.KMeans().tables()


def test_a_table_tree_exports_its_merged_table_and_its_cut(patients):
    tree = ia.CA().fit(patients).cluster(random_state=0)

    np.testing.assert_array_equal(tree.tables()["Merged table"], patients.groupby(tree.labels_).sum())
    assert "a merge must lose" in tree.to_json()


@pytest.mark.parametrize("nominal", [False, True])
def test_variables_that_built_the_clusters_never_get_a_plain_pvalue(nominal):
    numbers = RESULTS["tree"]().describe(DATA, nominal=nominal, random_state=0).tables()["Numeric variables"]

    assert numbers["pvalue"].notna().to_dict() == {"x": False, "y": False, "z": True}
    assert ("nominal_pvalue" in numbers) == nominal
