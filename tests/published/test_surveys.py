import numpy as np
import pandas as pd
import pytest

import inercia as ia

from .cases import CASES, check_figure, data_file


def test_the_mini_survey_is_reproduced():
    case = CASES["carpentier_mini_mca"]
    answers = pd.read_csv(data_file(case), index_col=0).astype({"Revenu": pd.CategoricalDtype(["M", "E"])})
    mca = ia.MCA().fit(answers)
    patterns, burt = mca.response_patterns(), mca.burt_table()
    squares = mca.rates_["adjusted"] * (2 / 3) ** 2
    ours = {
        "indicator_matrix": mca.indicator_table(),
        "response_pattern_counts": patterns,
        "pattern_indicator_matrix": mca.indicator_table().drop_duplicates().mul(patterns.to_numpy(), axis=0),
        "burt_table": burt,
        "total_inertia": mca.total_inertia_,
        "singular_values": np.sqrt(mca.eigenvalues_),
        "eigenvalues": mca.eigenvalues_,
        "percent_inertia": 100 * mca.explained_inertia_,
        "cumulative_percent": 100 * mca.explained_inertia_.cumsum(),
        "chi_square_column": mca.explained_inertia_ * ia.independence_test(burt, "pearson").statistic,
        "benzecri_squares": squares,
        "benzecri_sum": squares.sum(),
        "benzecri_percent": 100 * mca.rates_["benzecri"],
    }
    for figure in case["figures"]:
        check_figure(figure, ours[figure["name"]])

    reference = case["reference"]
    stored = np.vstack(
        [reference[f"{side}_principal_coordinates"]["values"] for side in ("category", "individual")]
    )
    points = np.vstack([mca.columns_.coordinates, mca.rows_.coordinates])
    np.testing.assert_allclose(points * np.sign(np.sum(points * stored, axis=0)), stored, atol=1e-9)
    np.testing.assert_allclose(
        mca.columns_.distances**2, list(reference["category_squared_distance_to_origin"].values())
    )
    assert mca.question_inertias_.to_dict() == pytest.approx(reference["question_inertias"])


@pytest.mark.parametrize("number", range(1, 6))
def test_two_binary_questions_have_the_eigenvalues_of_their_correlation(number):
    case = CASES["carpentier_two_questions"]
    counts = pd.read_csv(data_file(case), index_col=0).loc[number].melt("B", var_name="A")
    expected = case["reference"][f"case_{number}"]

    mca = ia.MCA().fit(counts, frequency="value")

    np.testing.assert_allclose(mca.eigenvalues_, expected["eigenvalues"])
    assert mca.eigenvalues_[0] - mca.eigenvalues_[1] == pytest.approx(abs(expected["phi"]), abs=1e-11)


@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
def test_the_indicator_table_can_keep_unused_levels():
    case = CASES["thesis_5_1"]
    scores = pd.read_csv(data_file(case), index_col=0).astype(pd.CategoricalDtype(range(10)))
    # Twice over, because five rows with five different scores look like identifiers.
    indicators = ia.MCA().fit(scores, frequency=5 * [2]).indicator_table(unused=True)
    check_figure(case["figures"][0], indicators)
