import numpy as np

import inercia as ia

from . import Signed, adapter, cloud


def common(model):
    return {
        "eigenvalues": model.eigenvalues_,
        "total_inertia": model.total_inertia_,
        **cloud("row", model.rows_),
        **cloud("column", model.columns_),
    }


@adapter("ca_subset")
def subset(data, subset_rows=None, subset_columns=None):
    return common(ia.CA(5, subset_rows=subset_rows, subset_columns=subset_columns).fit(data))


@adapter("ca_nonsymmetric")
def nonsymmetric(data, predictor):
    model = ia.NonSymmetricCA(5, predictor=predictor).fit(data)
    return {**common(model), "goodman_kruskal_tau": model.tau_}


@adapter("ca_square")
def square(data):
    symmetric, skew = ia.SquareCA(5).fit(data), ia.SquareCA(5, "skew").fit(data)
    return {
        "total_inertia": symmetric.total_inertia_ + skew.total_inertia_,
        "symmetric_inertia": symmetric.symmetric_inertia_,
        "skew_inertia": symmetric.skew_inertia_,
        "row_masses": symmetric.rows_.masses,
        "symmetric_eigenvalues": symmetric.eigenvalues_,
        "skew_eigenvalues": skew.eigenvalues_,
        "symmetric_coordinates": Signed(symmetric.rows_.coordinates),
        "skew_first_plane_radii": np.hypot(skew.rows_.coordinates["Dim1"], skew.rows_.coordinates["Dim2"]),
        "skew_first_plane_fitted_counts": skew.flows(),
    }


@adapter("ca_canonical")
def canonical(data, responses, constraints, conditions=(), categorical=None):
    model = ia.CanonicalCA(5, conditions, categorical).fit(data[responses], data[[*constraints, *conditions]])
    return {
        **common(model),
        "conditional_inertia": model.conditional_inertia_,
        "constrained_inertia": model.constrained_inertia_,
        "unconstrained_inertia": model.unconstrained_inertia_,
        "unconstrained_eigenvalues": model.spectrum("unconstrained")[:5],
        "pseudo_f": model.pseudo_f_,
        "fitted_row_coordinates": Signed(model.fitted_rows_.coordinates),
        "constraint_correlations": Signed(model.correlations_),
    }
