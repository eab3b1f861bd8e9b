"""From the options of each command to its fitted model."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

import inercia as ia
from inercia.tables._weights import RowWeights

from ._inputs import Individuals, load_table


@dataclass
class Fit:
    """A model, the variables that describe its clusters, and what its test and bootstrap need or lack."""

    model: Any
    variables: pd.DataFrame | None = None
    resampling: dict[str, Any] = field(default_factory=dict)
    untestable: str = ""


def _ca(options: Namespace) -> Fit:
    # The file comes first, so that a fault in it does not wait for scikit-learn to load.
    data = Individuals.load(options) if options.cross else load_table(options)
    model = ia.CA(
        options.axes,
        options.supplementary_rows,
        options.supplementary,
        "keep" if options.keep_totals else "auto",
    )
    unit = {"unit": options.unit} if options.unit else {}
    if isinstance(data, Individuals):
        rows, columns = options.cross
        return Fit(model.fit(ia.crosstab(data.frame, rows, columns, **data.design)), None, unit)
    table = model.fit(data)._fitted.table
    if options.unit or (table.holds_counts and not table.is_sparse):
        return Fit(model, None, unit)
    if table.holds_counts:
        return Fit(model, None, unit, "the table is sparse. Pass --unit rows for documents, or --unit counts")
    return Fit(model, None, unit, "the cells are not whole counts. If the rows are samples, pass --unit rows")


def _mca(options: Namespace) -> Fit:
    data = Individuals.load(options)
    model = ia.MCA(options.axes, options.method, options.passive, options.missing_as, **_aside(data, options))
    return Fit(model.fit(data.variables, **data.design), data.variables)


def _pca(options: Namespace) -> Fit:
    data = Individuals.load(options)
    data.keep_numbers_active("were made supplementary")
    model = ia.PCA(options.axes, not options.no_scale, **_aside(data, options), **_gaps(options))
    return Fit(model.fit(data.variables, **data.design), data.variables)


def _famd(options: Namespace) -> Fit:
    data = Individuals.load(options)
    data.refuse_spoilt_numbers()
    model = ia.FAMD(options.axes, **_aside(data, options), **_gaps(options))
    return Fit(model.fit(data.variables, **data.design), data.variables)


def _mds(options: Namespace) -> Fit:
    data = Individuals.load(options)
    points, metric = _points(data, options, "do not count in the distances")
    model = ia.MDS(options.axes, metric, n_jobs=options.jobs).fit(points, **data.design)
    untestable = "" if metric == "euclidean" else "only Euclidean distances between data can be resampled"
    return Fit(model, None if metric == "precomputed" else data.variables, {}, untestable)


def _lda(options: Namespace) -> Fit:
    data = Individuals.load(options)
    data.keep_numbers_active("were left out")
    model = ia.DiscriminantAnalysis(options.axes, options.priors, options.method)
    return Fit(model.fit(data.frame[data.active], data.frame[options.groups], **data.design))


def _cluster(options: Namespace) -> Fit:
    data = Individuals.load(options)
    points, metric = _points(data, options, "only describe the clusters")
    if options.scale:
        if metric in ("precomputed", "hamming"):
            raise ValueError("--scale is for measurements. Leave it out.")
        weights = RowWeights.read(
            data.design.get("sample_weight"), data.design.get("frequency"), points.index
        )
        shares = weights.masses / weights.masses.sum()
        centred = points - points.mul(shares, axis="index").sum()
        spreads = (centred**2).mul(shares, axis="index").sum() ** 0.5
        points = centred / spreads.mask(points.nunique() == 1, 1)
    tree = ia.HierarchicalClustering(
        options.clusters, method=options.method, metric=metric, n_jobs=options.jobs
    )
    described = data.frame[data.extra] if metric == "precomputed" else data.variables
    return Fit(tree.fit(points, **data.design), None if described.empty else described)


def _points(data: Individuals, options: Namespace, fate: str) -> tuple[pd.DataFrame, str]:
    """Return distances, or the columns that give them, with the metric."""
    if (matrix := data.distances(options.metric)) is not None:
        return matrix, "precomputed"
    if options.metric != "hamming":
        data.keep_numbers_active(fate)
    return data.frame[data.active], options.metric or "euclidean"


def _aside(data: Individuals, options: Namespace) -> dict[str, Any]:
    return {"supplementary": data.extra or None, "supplementary_rows": data.rows(options.supplementary_rows)}


def _gaps(options: Namespace) -> dict[str, Any]:
    return {"missing": "impute"} if options.impute else {}


FITS: dict[str, Callable[[Namespace], Fit]] = {
    "ca": _ca,
    "mca": _mca,
    "pca": _pca,
    "famd": _famd,
    "mds": _mds,
    "lda": _lda,
    "cluster": _cluster,
}
