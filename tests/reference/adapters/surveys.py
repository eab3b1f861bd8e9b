import inercia as ia

from . import Signed, adapter, cloud


def fit(
    data,
    method,
    active,
    n_axes=5,
    missing="passive",
    excluded_categories=None,
    row_weights=None,
    supplementary_rows=None,
    supplementary_categorical=(),
    supplementary_quantitative=(),
):
    extra = [*supplementary_categorical, *supplementary_quantitative]
    frame = data[[*active, *extra]].astype(dict.fromkeys(supplementary_categorical, "category"))
    missing = {"passive": "passive", "own category": "category"}[missing]
    model = ia.MCA(n_axes, method, excluded_categories, missing, extra, supplementary_rows)
    return model.fit(frame, frequency=data[row_weights] if row_weights else None)


def results(model):
    return {
        "eigenvalues": model.eigenvalues_,
        "total_inertia": model.total_inertia_,
        "explained_inertia": model.explained_inertia_,
        "n_axes": len(model.spectrum()),
        **cloud("row", model.rows_),
        **cloud("column", model.columns_),
        **cloud("supplementary_row", model.supplementary_rows_),
        **cloud("supplementary_category", model.supplementary_columns_),
        "column_v_tests": Signed(model.v_tests_),
        "variable_eta2": model.eta2_,
        "supplementary_category_v_tests": Signed(model.supplementary_v_tests_),
        "supplementary_variable_eta2": model.supplementary_eta2_,
        "supplementary_quantitative_correlations": Signed(model.supplementary_correlations_),
    }


@adapter("mca_indicator", "mca_specific")
def indicator(data, **options):
    return results(fit(data, "indicator", **options))


@adapter("mca_burt", "mca_subset_burt")
def burt(data, **options):
    return results(fit(data, "burt", **options))


@adapter("mca_adjusted")
def adjusted(data, **options):
    return results(fit(data, "adjusted", **options))


@adapter("mca_benzecri")
def benzecri(data, **options):
    model = fit(data, "adjusted", **options)
    shares = model.rates_["benzecri"].to_numpy()[: len(model.eigenvalues_)]
    return results(model) | {"total_inertia": model.rates_["adjusted"].sum(), "explained_inertia": shares}


@adapter("mca_joint", tolerance=1e-6)
def joint(data, **options):
    model = fit(data, "joint", **options)
    diagonal = model.diagonal_inertia_
    explained = (model.eigenvalues_.sum() - diagonal) / (model.total_inertia_ - diagonal)
    return results(model) | {"diagonal_inertia": diagonal, "explained_off_diagonal_inertia": explained}
