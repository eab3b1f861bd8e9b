import re
from functools import partial

import pandas as pd

import inercia as ia

from . import Signed, adapter


def components(method, data, responses, predictors, scale, n_components):
    model = method(n_components, scale=scale).fit(data[predictors], data[responses])
    return {
        "coefficients": model.coefficients_,
        "fitted": pd.DataFrame(model.predict(data), data.index, responses),
        "row_coordinates": Signed(model.scores_),
        "x_loadings": Signed(model.x_loadings_),
        "x_weights": Signed(model.x_weights_),
        "x_explained_variance": model.explained_inertia_,
        "r_squared": model.r_squared_,
        "loo_rmsep": model.cross_validate("loo").rmse.T.add_prefix("Dim"),
    }


adapter("pls")(partial(components, ia.PLS))
adapter("pcr")(partial(components, ia.PCR))


@adapter("regression_tree")
def regression_tree(data, response, predictors, categorical, min_split, min_leaf, cp):
    options = {"min_split": min_split, "min_leaf": min_leaf, "min_gain": cp, "categorical": categorical}
    tree = ia.SegmentationTree(alpha=None, **options).fit(data[predictors], data[response])
    nodes, subtrees = tree.nodes_, tree.subtrees_.reset_index()
    left = nodes["condition"][nodes.index % 2 == 0].rename(lambda number: number // 2)
    subtrees = subtrees.assign(cp=subtrees["price"].clip(lower=cp)).rename(lambda place: place + 1)
    return {
        "nodes": nodes.rename(columns={"inertia": "deviance", "leaf": "is_leaf"}),
        "left_rules": left.map(lambda rule: re.sub("[{}]", "", rule).replace(", ", "|")),
        "cp_table": subtrees.rename(columns={"splits": "n_splits", "within": "relative_error"}),
        "fitted": pd.Series(tree.predict(data), data.index),
    }
