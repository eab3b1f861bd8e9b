import numpy as np
import pandas as pd
import pytest

import inercia as ia

from .cases import CASES, check_figure, data_file


def test_food_consumption():
    case = CASES["carpentier_food_pca"]
    pca = ia.PCA(None).fit(pd.read_csv(data_file(case), index_col=0))
    rows = pca.rows_
    ours = {
        "quality_in_plane": rows.cos2.iloc[:, :2].sum(axis=1),
        "unit_variance_scores": rows.standard_coordinates.iloc[:, :2],
        "squared_cosines": rows.cos2.iloc[:, :2],
        "contributions_percent": 100 * rows.contributions.iloc[:, :2],
    }
    for figure in case["figures"]:
        check_figure(figure, ours[figure["name"]])
    reference = dict(case["reference"])
    np.testing.assert_allclose(pca.eigenvalues_, reference.pop("eigenvalues"), rtol=1e-9)
    signs = np.sign(rows.coordinates.to_numpy()[0, :2] * reference["row_principal_coordinates"]["values"][0])
    for name, stored in reference.items():
        found = rows.coordinates if name.startswith("row") else pca.correlations_
        np.testing.assert_allclose(found.loc[stored["rows"]].iloc[:, :2] * signs, stored["values"], atol=1e-9)


@pytest.mark.parametrize("source", ["rows", "matrix"])
def test_lawleys_tests_of_the_marks(source):
    case = CASES["rivas_lawley_tests"]
    marks, reference = pd.read_csv(data_file(case), index_col=0), case["reference"]
    pca = ia.PCA(2, scale=False)
    pca = pca.fit(marks) if source == "rows" else pca.fit_matrix(marks.cov(), len(marks))
    divisor = len(marks) / (len(marks) - 1) if source == "rows" else 1
    np.testing.assert_allclose(pca.spectrum() * divisor, reference["eigenvalues"], rtol=1e-9)

    def figures(lines):
        return [[line["chi_square"], line["df"], line["p_value"]] for line in lines]

    np.testing.assert_allclose(pca.equal_eigenvalues_test(), figures(reference["lawley_1956"]), rtol=1e-8)
    np.testing.assert_allclose(
        pca.equal_correlations_test()[["statistic", "df", "pvalue"]],
        figures([reference["lawley_1963_equal_correlations"]]),
        rtol=1e-8,
    )
