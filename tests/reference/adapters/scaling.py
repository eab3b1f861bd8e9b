import inercia as ia

from . import Signed, adapter


@adapter("mds_classical")
def mds_classical(data, n_axes, additive_constant):
    constant = None if additive_constant == "none" else additive_constant
    model, wider = (ia.MDS(count, "precomputed", constant).fit(data) for count in (n_axes, 5))
    fit = model.goodness_of_fit()
    # R's eigenvalues are sums of squares, and ours are variances.
    return {
        "eigenvalues": wider.eigenvalues_ * len(data),
        "smallest_eigenvalue": model.smallest_eigenvalue() * len(data),
        "row_coordinates": Signed(wider.rows_.coordinates),
        "gof_absolute": fit["absolute"],
        "gof_positive": fit["positive"],
        "additive_constant": model.additive_constant_,
    }
