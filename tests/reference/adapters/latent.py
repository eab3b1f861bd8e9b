import inercia as ia

from . import Signed, adapter


def exploratory(data, method, active, n_factors):
    fits = {
        rotation: ia.FactorAnalysis(n_factors, method, rotation).fit(data[active])
        for rotation in ("varimax", "promax", "oblimin")
    }
    model = fits["varimax"]
    results = {
        "eigenvalues": model.eigenvalues_,
        "uniquenesses": model.uniquenesses_,
        "loadings": Signed(model.unrotated_loadings_),
    }
    for rotation, rotated in fits.items():
        results[f"{rotation}_loadings"] = Signed(rotated.loadings_, rotation)
        results[f"{rotation}_factor_correlations"] = rotated.factor_correlations_
    return model, results


def chi_square(test):
    return {"chi_square": test.statistic, "df": test.df, "p_value": test.pvalue}


@adapter("efa_principal_axis", tolerance=1e-6)
def principal_axis(data, **options):
    return exploratory(data, "principal_axis", **options)[1]


@adapter("efa_ml", tolerance=1e-4)
def maximum_likelihood(data, **options):
    model, results = exploratory(data, "ml", **options)
    size, factors = model.loadings_.shape
    objective = model.chi_square_.statistic / (len(data) - 1 - (2 * size + 5) / 6 - 2 * factors / 3)
    return results | chi_square(model.chi_square_) | {"objective": objective}


@adapter("factorability")
def factorability(data, active):
    model = ia.FactorAnalysis().fit(data[active])
    return {"kmo": model.kmo_, "variable_kmo": model.variable_kmo_, **chi_square(model.sphericity_)}


@adapter("cfa", tolerance=1e-4)
def cfa(data, factors, identification, residual_covariances=None):
    scale = {"first loading 1": "marker", "unit factor variance": "variance"}[identification]
    model = ia.CFA(factors, residual_covariances, identification=scale).fit(data)
    names = {"pvalue": "p_value", "rmsea_lower": "rmsea_lower_90", "rmsea_upper": "rmsea_upper_90"}
    return {
        "parameters": model.parameters_.rename(columns={"standard_error": "se"}),
        **model.fit_indices_.rename(names),
    }
