import inercia as ia

from . import Signed, adapter


def classification(model):
    left_out = model.leave_one_out()
    return {
        "priors": model.priors_,
        "group_means": model.means_,
        "posteriors": model.posteriors(),
        "confusion": model.confusion().counts,
        "loo_posteriors": left_out.posteriors,
        "loo_confusion": left_out.counts,
    }


@adapter("lda")
def lda(data, group, predictors, priors):
    model = ia.DiscriminantAnalysis(priors=priors).fit(data[predictors], data[group])
    return {
        "eigenvalues": model.eigenvalues_,
        "canonical_correlations": model.axis_tests_["correlation"],
        "scaling": Signed(model.coefficients_),
        "row_coordinates": Signed(model.rows_.coordinates),
        "manova": model.manova_.rename(columns={"pvalue": "p_value"}),
        **classification(model),
    }


@adapter("qda")
def qda(data, group, predictors, priors):
    model = ia.DiscriminantAnalysis(priors=priors, method="quadratic")
    return classification(model.fit(data[predictors], data[group]))
