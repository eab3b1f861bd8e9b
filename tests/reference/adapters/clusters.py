import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import pdist

import inercia as ia

from . import Signed, adapter


def prepared(data, active, scale):
    return (data[active] - data[active].mean()) / data[active].std() if scale else data[active]


def cut_results(tree, cuts):
    partitions = pd.DataFrame({f"k{k}": tree.cut(k) + 1 for k in cuts}, tree.clusters_.index)
    sizes = {f"cluster_sizes:{name}": np.bincount(labels)[1:] for name, labels in partitions.items()}
    return {"partitions": partitions, **sizes}


def group_results(description, rename=lambda group: group):
    """Name a description of groups as the cases do."""
    v_tests, means, pvalues = (
        frame.rename(columns=rename)
        for frame in (description.v_tests, description.means, description.pvalues)
    )
    return {
        "quantitative_v_tests": v_tests,
        "quantitative_means": means,
        "quantitative_eta2": description.numbers["eta2"],
        "quantitative_f_p_values": description.variable_pvalues,
        "category_v_tests": v_tests,
        "category_p_values": pvalues,
        "chi_square_p_values": description.variable_pvalues,
    }


def hcpc_results(model, data, n_clusters, consolidate, categorical=None):
    """Cluster a fitted model, and name the results as the ``hcpc`` cases do."""
    tree = model.cluster(n_clusters, consolidate=consolidate)
    description = tree.describe(data, categorical=categorical, nominal=True, chi_square="pearson")
    return {
        "inertia_gains": tree.inertia_gains_[::-1][:10],
        "total_inertia": tree.total_inertia_,
        "partition": tree.clusters_ + 1,
        "cluster_sizes": description.sizes.to_numpy(),
        **group_results(description, lambda cluster: cluster + 1),
    }


def dimdesc_results(model, data, categorical=None):
    """Describe a fitted model's axes, and name the results as the ``dimdesc`` cases do."""
    description = model.describe(data, categorical=categorical, nominal=True)
    return {
        "row_coordinates": Signed(model.rows_.coordinates),
        "quantitative_correlations": Signed(description.correlations),
        "quantitative_p_values": description.pvalues,
        "variable_eta2": description.eta2,
        "variable_p_values": description.variable_pvalues,
        "category_estimates": Signed(description.category_effects),
        "category_p_values": description.pvalues,
    }


@adapter("hclust")
def hclust(data, active, scale, distance, linkage, cuts):
    points = prepared(data, active, scale)
    method = {"mcquitty": "weighted", "ward.D2": "ward"}.get(linkage, linkage)
    tree = ia.HierarchicalClustering(method=method, metric=distance).fit(points)
    return {
        "heights": tree.linkage_[:, 2],
        "cophenetic_correlation": cophenet(tree.linkage_, pdist(points, distance))[0],
        **cut_results(tree, cuts),
    }


@adapter("ward_contingency")
def ward_contingency(data, cuts):
    tree = ia.CA().fit(data).cluster()
    return {"heights": tree.inertia_gains_, "total_inertia": tree.total_inertia_, **cut_results(tree, cuts)}


@adapter("kmeans")
def kmeans(data, active, scale, algorithm, start_rows):
    assert algorithm == "lloyd"
    points = prepared(data, active, scale)
    model = ia.KMeans(len(start_rows), init=points.loc[start_rows], tol=0).fit(points)
    return {
        "centres": model.centres_.rename(lambda cluster: cluster + 1),
        "partition": model.clusters_ + 1,
        "cluster_sizes": np.bincount(model.labels_),
        "within_ss": model.within_inertias_.to_numpy(),
        "between_ss": model.between_inertia_,
        "total_ss": model.total_inertia_,
    }


@adapter("catdes")
def catdes(data, group, quantitative=(), categorical=()):
    variables = data[[group, *quantitative, *categorical]]
    return group_results(ia.describe_groups(variables, group, categorical=categorical, chi_square="pearson"))
