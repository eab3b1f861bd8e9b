"""The report of a method with axes and a map."""

from typing import Any

from inercia.factor._base import FactorMethod
from inercia.factor._scene_regions import require_own
from inercia.resample._axes_test import AxesTest
from inercia.resample._bootstrap import Bootstrap

from ._axes import Standing, axis_cards, axis_table, summary_of
from ._evidence import Evidence, Procedure, operations
from ._maps import MOST_AXES, map_of
from ._page import Block, Picture, Section, Story
from ._words import counted, p_of, verdict

_ASSOCIATION = "association between the rows and the columns"
_PROFILES = (
    "Rows that are close have similar profiles, and so have columns. The distance from a row to a column is "
    "not defined: read only whether they lie in the same direction from the centre."
)
_ARROWS = (
    "Arrows that point the same way are variables that rise together, and an individual that lies in an "
    "arrow's direction is high on it, as far as this plane shows them."
)
_MIXED = f"{_ARROWS} Categories that are close are shared by similar individuals."
# For each method: its title, what its test is of, and how to read its map.
_METHODS = {
    "CA": ("Correspondence analysis", _ASSOCIATION, _PROFILES),
    "NonSymmetricCA": ("Non-symmetric correspondence analysis", _ASSOCIATION, _PROFILES),
    "SquareCA": ("Correspondence analysis of a square table", "{} part of the association", ""),
    "CanonicalCA": (
        "Canonical correspondence analysis",
        "link between the predictors and the table",
        f"{_PROFILES} An arrow points to where its predictor is high.",
    ),
    "MCA": (
        "Multiple correspondence analysis",
        "association between the questions",
        "Categories that are close are chosen by similar individuals. Rare ones lie far from the centre.",
    ),
    "PCA": ("Principal component analysis", "association between the variables", _ARROWS),
    "FAMD": ("Factor analysis of mixed data", "association between the variables", _MIXED),
    "MFA": ("Multiple factor analysis", "association between the variables", _MIXED),
    "MDS": (
        "Multidimensional scaling",
        "association between the variables",
        "Distances on the map stand for the dissimilarities between the objects.",
    ),
    "DiscriminantAnalysis": (
        "Discriminant analysis",
        "difference between the means of the groups",
        "A cross is the centre of a group. An arrow points to where its variable is high.",
    ),
}
_UNITS = {
    "counts": "The test and the regions take each item counted as a separate, independent observation. "
    "If the table counts some individuals several times, the map stands, but they do not.",
    "rows": "The test and the regions take the rows as the independent observations.",
}
_NORMAL_THEORY = "The classical tests among the tables assume normal groups with one covariance."
_ITERATIONS = 100  # Of an imputation or a joint fit, in each replicate.
_A_CELL, _A_SPARSE_CELL = 2000, 15_000  # Operations to draw a count, and to solve for it in a sparse table.


def procedures(model: Any) -> dict[str, Procedure]:
    """Return the test of the axes, and the bootstrap of the map."""
    model._require_fit()
    work = _work(model)

    def options(other: Any) -> dict[str, Any]:
        model._require_axes("test or resample")
        has_choice = _method(model) in ("CA", "NonSymmetricCA") and model._people is None
        return {"unit": other.unit} if has_choice and other is not None else {}

    def is_own_test(test: AxesTest) -> bool:
        return test._is_of(model.eigenvalues_)

    def is_own_bootstrap(bootstrap: Bootstrap) -> bool:
        require_own(model, bootstrap)
        return True

    return {
        "test": Procedure(model.test, AxesTest, is_own_test, work, options=options),
        "bootstrap": Procedure(model.bootstrap, Bootstrap, is_own_bootstrap, work, options=options),
    }


def tell(model: Any, evidence: Evidence, tree: Any) -> Story:
    """Say which axes hold, map them, and say what defines each of them and each cluster."""
    method, test, bootstrap = _method(model), evidence.test, evidence.bootstrap
    title, subject, reading = _METHODS[method]
    units = dict.fromkeys(result.unit for result in (test, bootstrap) if result is not None)
    heading = model._heading()
    if method == "DiscriminantAnalysis" and model.eigenvalues_.size:
        heading = [heading[0], _NORMAL_THEORY]
    analysed = [f"{line.removesuffix('.')}." for line in heading] + _set_aside(model)
    story = Story(title, [" ".join(analysed), *(_UNITS[unit] for unit in units if unit in _UNITS)], [])
    if not model.eigenvalues_.size:
        story.findings.append("The inertia is 0, so there are no axes to test or to map.")
        return story
    standings = [Standing.of(axis, test, bootstrap) for axis in range(len(model.eigenvalues_))]
    if test is not None:
        subject = subject.format(getattr(model, "part", ""))
        story.findings.append(verdict(subject, test.pvalue, p_of(test.total), test.alpha))
    story.findings += [*summary_of(model, standings), *evidence.absent]
    regions = bootstrap if bootstrap is not None and bootstrap.sides else None
    colour = tree if tree is not None and tree.n_clusters_ > 1 else None
    later = f" Only the first {MOST_AXES} axes are offered." * (len(standings) > MOST_AXES)
    drawn: list[Block] = [map_of(model, f"{reading}{later}".strip(), regions, colour=colour)]
    if method == "MDS" and not len(model.columns_):
        drawn.append(
            Picture.of(model.plot_shepard, "How well the kept axes keep the distances.", max_pairs=2000)
        )
    if method == "DiscriminantAnalysis":
        story.findings.append(_accuracy(model))
    story.sections += [
        Section("Axes", [axis_table(model, standings, test, bootstrap)]),
        Section("Map", drawn),
        Section("What defines each axis", axis_cards(model, method, standings[:MOST_AXES])),
    ]
    if tree is not None:
        from ._clusters import add_clusters

        add_clusters(story, tree, model)
    return story


def _method(model: FactorMethod) -> str:
    return next(base.__name__ for base in type(model).__mro__ if base.__name__ in _METHODS)


def _work(model: Any) -> float:
    """Estimate the operations of a replicate. The test, and the bootstrap's own, draw again for each axis."""
    rows, columns, stages = len(model.rows_), len(model.columns_), max(len(model.eigenvalues_) / 5, 1)
    if hasattr(model, "_people"):
        cells = model._solution.table.cells.values
        if model._solution.table.is_sparse:
            return float(stages * _A_SPARSE_CELL * cells.nnz)
        people = 0 if model._people is None else len(model._people.sample.design.copies)
        return float(stages * (operations(*cells.shape) + _A_CELL * cells.size + operations(people, 10)))
    iterates = getattr(model, "missing", "") == "impute" or getattr(model, "method", "") == "joint"
    width = model.n_features_in_ if _method(model) == "MCA" else columns
    work = operations(rows, width) + 10.0 * min(columns, rows or columns) ** 3
    return stages * work * (_ITERATIONS if iterates else 1)


def _set_aside(model: FactorMethod) -> list[str]:
    count = sum(len(cloud) for cloud in model._map_clouds().values() if not cloud.active)
    shown = f"The map also shows {counted(count, 'supplementary point')}, which had no part in the axes."
    return [shown] if count else []


def _accuracy(model: Any) -> str:
    try:
        found, how = model.leave_one_out(), "Leaving each individual out in turn"
    except ValueError:
        found, how = model.confusion(), "On the individuals that it was fitted to, which flatters it"
    return (
        f"{how}, the rule puts {found.accuracy:.1%} in the right group, "
        f"against {found.baseline:.1%} for always choosing the largest."
    )
