import pandas as pd

import inercia as ia

from .cases import CASES, check_figure, data_file


def check_all(case, ours):
    assert {figure["name"] for figure in case["figures"]} == ours.keys()
    for figure in case["figures"]:
        check_figure(figure, ours[figure["name"]], 1e-6)


def test_open_and_closed_book_marks():
    case = CASES["carpentier_open_closed_book_efa"]
    model = ia.FactorAnalysis(2).fit(pd.read_csv(data_file(case), index_col=0))
    ours = {
        "loadings": model.unrotated_loadings_,
        "sum_of_squared_loadings": model.eigenvalues_,
        "percent_variance": 100 * model.eigenvalues_ / 5,
        "cumulative_percent": 100 * model.tables()["Factors"]["cumulative"].iloc[-1],
        "communalities_first_factor": model.unrotated_loadings_["Dim1"] ** 2,
        "communalities": model.communalities_,
        "squared_multiple_correlations": model.squared_multiple_correlations_,
        "chi_square": model.chi_square_.statistic,
        "df": model.chi_square_.df,
        "p_value": model.chi_square_.pvalue,
        "residual_correlations": model.residual_correlations_,
        "varimax_loadings": model.loadings_,
        "varimax_sum_of_squared_loadings": model.explained_variance_,
    }
    check_all(case, ours)


def test_ability_and_aspiration():
    case = CASES["carpentier_calsyn_kenny_cfa"]
    matrix, options = pd.read_csv(data_file(case), index_col=0), case["options"]
    model = ia.CFA(options["factors"], identification="variance", likelihood="wishart")
    model.fit_matrix(matrix, options["n"])
    ours = {
        "loadings": model.loadings_.sum(axis="columns"),
        "communalities": model.communalities_,
        "uniquenesses": model.uniquenesses_,
        "chi_square": model.chi_square_.statistic,
        "df": model.chi_square_.df,
        "p_value": model.chi_square_.pvalue,
    }
    check_all(case, ours)

    text = "Aptitudes =~ Self + Parent + Teacher + Friend\nAspirations =~ Educ Asp + Col Plan"
    plain = ia.CFA(text).fit_matrix(matrix, options["n"])
    assert abs(plain.chi_square_.statistic - case["reference"]["chi_square_with_multiplier_n"]) < 1e-7
    assert abs(plain.factor_correlations_.iloc[0, 1] - case["reference"]["factor_correlation"]) < 1e-6
