import pandas as pd

import inercia as ia

from . import Signed, adapter, cloud
from .clusters import dimdesc_results, hcpc_results
from .surveys import fit as fit_mca


def fit_pca(
    data,
    active,
    scale,
    n_axes=5,
    supplementary_rows=None,
    supplementary_quantitative=(),
    supplementary_categorical=(),
    row_weights=None,
):
    extra = [*supplementary_quantitative, *supplementary_categorical]
    model = ia.PCA(n_axes, scale, supplementary=extra, supplementary_rows=supplementary_rows)
    return model.fit(data[[*active, *extra]], sample_weight=data[row_weights] if row_weights else None)


def common(model):
    return {
        "eigenvalues": model.eigenvalues_,
        "total_inertia": model.total_inertia_,
        **cloud("row", model.rows_),
        **cloud("column", model.columns_),
        "column_correlations": Signed(model.correlations_),
    }


@adapter("pca")
def pca(data, **options):
    model = fit_pca(data, **options)
    return {
        **common(model),
        **cloud("supplementary_row", model.supplementary_rows_),
        **cloud("supplementary_category", model.supplementary_categories_),
        "supplementary_quantitative_correlations": Signed(model.supplementary_correlations_),
        "supplementary_category_v_tests": Signed(model.supplementary_v_tests_),
        "supplementary_variable_eta2": model.supplementary_eta2_,
    }


@adapter("famd")
def famd(data, quantitative, categorical):
    model = ia.FAMD(categorical=categorical).fit(data[[*quantitative, *categorical]])
    return {
        **common(model),
        "category_coordinates": Signed(model.categories_.coordinates),
        "category_v_tests": Signed(model.v_tests_),
        "variable_eta2": model.eta2_,
    }


@adapter("mfa")
def mfa(data, groups, group_types, supplementary_groups=None):
    model = ia.MFA(5, groups, group_types, supplementary_groups).fit(data)
    categories = pd.concat([model.categories_.coordinates, model.supplementary_categories_.coordinates])
    return {
        **common(model),
        "category_coordinates": Signed(categories),
        "group_first_eigenvalues": model.group_eigenvalues_,
        "group_coordinates": model.group_coordinates_,
        "group_contributions": model.group_contributions_,
        "supplementary_group_coordinates": model.supplementary_group_coordinates_,
        "group_rv": model.rv_,
        **{f"partial_row_coordinates:{name}": Signed(rows) for name, rows in model.partial_rows_.items()},
    }


@adapter("dimdesc")
def dimdesc(data, analysis, **options):
    assert analysis == "pca"
    return dimdesc_results(fit_pca(data, **options), data, options.get("supplementary_categorical"))


@adapter("hcpc")
def hcpc(data, analysis, active, n_axes, n_clusters, consolidate, **options):
    if analysis == "pca":
        return hcpc_results(
            fit_pca(data, active, n_axes=n_axes, **options), data[active], n_clusters, consolidate
        )
    assert (analysis, options) == ("mca", {})
    return hcpc_results(
        fit_mca(data, "indicator", active, n_axes), data[active], n_clusters, consolidate, active
    )
