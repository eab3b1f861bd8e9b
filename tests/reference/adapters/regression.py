import inercia as ia

from . import adapter

NAMES = {"standard_error": "se", "pvalue": "p_value", "nominal_pvalue": "p_value"}


@adapter("lm")
def lm(data, response, predictors, categorical=None):
    model = ia.LinearRegression(categorical=categorical).fit(data[predictors], data[response])
    influence = model.influence_
    same = [
        "sigma",
        "r_squared",
        "adjusted_r_squared",
        "f_statistic",
        "residual_df",
        "log_likelihood",
        "aic",
        "bic",
    ]
    return {
        "coefficients": model.coefficients_.rename(columns=NAMES),
        "f_p_value": model.f_pvalue_,
        "studentized_residuals": influence["studentized_residual"],
        **{name: influence[name] for name in ("fitted", "leverage", "cooks_distance")},
        **{name: getattr(model, f"{name}_") for name in same},
    }


@adapter("lm_step")
def lm_step(data, response, predictors, start, direction, categorical=None):
    model = ia.LinearRegression(categorical=categorical, stepwise="aic", start=start, direction=direction)
    model.fit(data[predictors], data[response])
    return {
        "path_aic": model.path_["aic"],
        "selected": model.selected_,
        "coefficients": model.coefficients_.rename(columns=NAMES),
    }


@adapter("logistic")
def logistic(data, response, event, predictors, categorical=None):
    model = ia.LogisticRegression(categorical=categorical, event=event)
    model.fit(data[predictors], data[response].astype(str))
    same = ["deviance", "null_deviance", "residual_df", "log_likelihood", "aic"]
    return {
        "coefficients": model.coefficients_.rename(columns=NAMES),
        "fitted": model.influence_["fitted"],
        **{name: getattr(model, f"{name}_") for name in same},
    }
