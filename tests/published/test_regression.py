import numpy as np
import pandas as pd
import pytest
from scipy.stats import t
from statsmodels.datasets import longley

import inercia as ia

from .cases import CASES, check_figure, data_file


def figures(case):
    return {figure["name"]: figure for figure in case["figures"]}


def test_poverty_from_its_correlations():
    case = CASES["carpentier_poverty_regression"]
    model = ia.LinearRegression().fit_matrix(pd.read_csv(data_file(case), index_col=0), 30, "PT_PAUVR")
    ours = {
        "standardized_coefficients": model.effect_sizes_["standardized"],
        "t_values": model.coefficients_["statistic"],
        "f_statistic": model.f_statistic_,
        "f_p_value": model.f_pvalue_,
    }
    for name, figure in figures(case).items():
        check_figure(figure, ours[name])
    np.testing.assert_allclose(model.r_squared_, case["reference"]["r_squared"], rtol=1e-9)


def test_ownership_by_income():
    case = CASES["carpentier_logistic"]
    model = ia.LogisticRegression("Possède ~ Revenu").fit(pd.read_csv(data_file(case)))
    table, ratios, reference = model.coefficients_, model.odds_ratios(), case["reference"]
    slope, error = table.loc["Revenu", ["estimate", "standard_error"]]
    ours = {
        "slope": slope,
        "odds_ratio": ratios["odds_ratio"],
        "odds_ratio_95_interval": np.exp(t.interval(0.95, model.residual_df_, slope, error)),
        "likelihood_ratio_chi_square": model.lr_statistic_,
        "p_value": model.lr_pvalue_,
        "probability_at_4484_and_1085": model.predict_proba(pd.DataFrame({"Revenu": [4484, 1085]}))[:, 1],
    }
    for name, figure in figures(case).items():
        check_figure(figure, ours[name], 1e-5)
    for name, values in {
        "coefficients": table["estimate"],
        "standard_errors": table["standard_error"],
        "odds_ratio_wald_95": ratios.loc["Revenu", ["lower", "upper"]],
        "odds_ratio_over_range": model.odds_ratios("range")["odds_ratio"],
    }.items():
        np.testing.assert_allclose(values, reference[name], rtol=1e-5)


@pytest.mark.filterwarnings("ignore:The predictors fit the response exactly")
def test_level_and_spread_do_not_change_a_correlation():
    case = CASES["carpentier_level_spread"]
    groups = [group[["V1", "V2", "V3"]] for _, group in pd.read_csv(data_file(case)).groupby("case")]
    moments = [ia.kernels.moments(group.to_numpy()) for group in groups]
    fits = [
        ia.LinearRegression().fit(group[[name]], group["V3"]) for group in groups for name in ("V1", "V2")
    ]
    ours = {
        "means": [found.means[0] for found in moments],
        "standard_deviations": [np.sqrt(found.matrices[0].diagonal() / found.totals) for found in moments],
        "correlations_with_V3": [fit.effect_sizes_["correlation"].item() for fit in fits],
    }
    for name, figure in figures(case).items():
        check_figure(figure, ours[name])


def test_longley_has_its_certified_digits():
    """NIST's Statistical Reference Datasets give these to 15 digits."""
    data = longley.load_pandas()
    model = ia.LinearRegression().fit(data.exog, data.endog)
    certified = [
        (-3482258.63459582, 890420.383607373),
        (15.0618722713733, 84.9149257747669),
        (-0.358191792925910e-01, 0.334910077722432e-01),
        (-2.02022980381683, 0.488399681651699),
        (-1.03322686717359, 0.214274163161675),
        (-0.511041056535807e-01, 0.226073200069370),
        (1829.15146461355, 455.478499142212),
    ]
    np.testing.assert_allclose(model.coefficients_[["estimate", "standard_error"]], certified, rtol=1e-12)
    np.testing.assert_allclose(
        [model.sigma_, model.r_squared_], [304.854073561965, 0.995479004577296], rtol=1e-13
    )
