"""How often default regions and intervals hold the population's own values."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from types import MappingProxyType
from typing import NamedTuple

import numpy as np
from matplotlib.path import Path
from scipy.linalg import orthogonal_procrustes

import inercia as ia

from .populations import Sites, counts, real, with_singular_values

COLUMNS = [
    "Population",
    "Supported",
    "Rotated",
    "Ellipses",
    "Hulls",
    "Unflagged misses",
    "Ellipses, flags ignored",
    "Area",
    "Eigenvalues",
    "Shares",
    "Contributions",
]
LOW, HIGH = 0.92, 0.98
RESAMPLES = 999
HULL_EVERY = 5  # Hulls cost more than all the rest, so only some samples get them.


def _fit_table(table, axes):
    return ia.CA(axes, totals="keep").fit(table)


class Case(NamedTuple):
    """A population, how its samples are drawn and fitted, and the options of their bootstrap."""

    name: str
    population: object
    sample: Callable
    options: Mapping = MappingProxyType({})
    fit: Callable = _fit_table


@cache
def _sites(rows, noise):
    sites = Sites(rows, 8, 400, noise, [0.65, 0.35])
    return sites(np.random.default_rng(0), 1_000_000), sites


def cases():
    """List the populations."""
    for name in (
        "caith",
        "housetasks",
        "author",
        "age_by_disease_groups",
        "diseases_by_drugs_6x4",
        "depression_by_anxiety_scores",
        "diseases_by_drugs_22x15",
        "disease_groups_by_drugs",
        "students_by_field",
    ):
        yield Case(name, real(name), counts(real(name)))
    for values in [(0.3, 0.15), (0.24, 0.17), (0.22, 0.2), (0.2, 0.2), (0.3, 0.15, 0.14)]:
        table = with_singular_values(values, 4000)
        yield Case(f"singular values {values}", table, counts(table))
    for rows, noise in [(60, "tripled"), (200, "tripled"), (200, "dirichlet")]:
        yield Case(f"{rows} x 8 sites, {noise} noise", *_sites(rows, noise), {"unit": "rows"})


def marked(rate):
    """Write a coverage, in bold if it is outside the standard."""
    return f"{rate:.1%}" if LOW <= round(rate, 3) <= HIGH else f"**{rate:.1%}**"


def line(case, samples):
    """Tabulate a case. A coverage is given where at least half of the samples have one to measure.

    A coverage outside the standard is in bold. Only one below it, which misleads, fails the study.
    """
    means, holds = measure(case, samples), []

    def coverage(name, every=1):
        rate, count = means.get(name, (0, 0))
        if count < samples / every / 2:
            return "-"
        holds.append(round(rate, 3) >= LOW)
        return marked(rate)

    cells = [
        case.name,
        *(f"{means[name][0]:.0%}" for name in ("supported", "rotated")),
        coverage("ellipses"),
        coverage("hulls", HULL_EVERY),
        *(f"{means[name][0]:.1%}" for name in ("unflagged misses", "ellipses, all")),
        f"{means['area'][0]:.3f}",
        *(
            f"{coverage(f'{name} 1')}, {coverage(f'{name} 2')}"
            for name in ("eigenvalue", "share", "contributions")
        ),
    ]
    return cells, all(holds) and means["unflagged misses"][0] <= 1 - LOW


def measure(case, samples):
    """Return the mean of each outcome over the samples in which it applies, and how many those are."""
    truth = case.fit(case.population, 4)
    rng = np.random.default_rng(list(case.name.encode()))
    outcomes = defaultdict(list)
    for seed in range(samples):
        model = case.fit(case.sample(rng), 3)
        hulls = seed % HULL_EVERY == 0
        # A hull of few replicates is too small, so it gets them all whatever the case's options.
        options = (
            {**case.options, "n_resamples": RESAMPLES}
            if hulls
            else {"n_resamples": RESAMPLES, **case.options}
        )
        boot = model.bootstrap(**options, random_state=seed, n_jobs=1)
        for name, value in _outcomes(truth, model, boot, hulls):
            outcomes[name].append(value)
    return {name: (np.mean(values), len(values)) for name, values in outcomes.items()}


def _outcomes(truth, ca, boot, hulls):
    flags = boot.axes[:2]
    supported, rotated = flags["supported"].all(), flags["rotated"].any()
    usable = (flags["supported"] | flags["rotated"]).all()
    yield "supported", supported
    yield "rotated", usable and rotated

    targets = _targets(truth, ca, boot)
    covered = np.concatenate([getattr(boot, side).contains(points) for side, points in targets.items()])
    yield "ellipses, all", covered.mean()
    yield "unflagged misses", usable * (1 - covered.mean())
    yield "area", np.mean([getattr(boot, side).ellipses["area"].mean() for side in targets])
    if usable:
        yield "ellipses", covered.mean()
    if usable and hulls:
        pairs = (
            zip(getattr(boot, side).hulls.values(), points, strict=True) for side, points in targets.items()
        )
        yield "hulls", np.mean([Path(hull).contains_point(point) for side in pairs for hull, point in side])

    contributions = boot.contribution_intervals("columns")
    # The two axes of a skew plane have no direction, but their one eigenvalue is well defined.
    for k in np.flatnonzero(flags["supported"] | (flags["rotated"] & (getattr(ca, "part", None) == "skew"))):
        ends, axis = boot.intervals.iloc[k], f"Dim{k + 1}"
        yield f"eigenvalue {k + 1}", ends["lower"] <= truth.eigenvalues_[k] <= ends["upper"]
        yield f"share {k + 1}", ends["share_lower"] <= truth.explained_inertia_[k] <= ends["share_upper"]
        if not flags["supported"].iloc[k]:
            continue
        bounds = contributions.xs(axis, level="axis")
        true = truth.columns_.contributions[axis][bounds.index]
        yield f"contributions {k + 1}", true.between(bounds["lower"], bounds["upper"]).mean()


def _targets(truth, ca, boot):
    """Return the population's points, turned to the sample's axes by signs, or by rotation within a block."""
    seen, points = {}, {}
    for side in ("columns",) if boot.unit == "rows" else boot.sides:
        seen[side] = getattr(ca, f"{side}_")
        points[side] = getattr(truth, f"{side}_").coordinates.loc[seen[side].labels].to_numpy()
    # Singular vectors, so that the turn weighs the axes equally.
    roots = np.sqrt(np.concatenate([cloud.masses for cloud in seen.values()]))[:, None]
    true = np.vstack(list(points.values())) * roots / np.sqrt(truth.eigenvalues_)
    fitted = np.vstack([cloud.standard_coordinates for cloud in seen.values()]) * roots
    size = min(true.shape[1], fitted.shape[1])
    turn = np.diag(np.sign(np.sum(true[:, :size] * fitted[:, :size], axis=0)))
    block = np.flatnonzero(boot.axes["rotated"][:size])
    if block.size:
        turn[np.ix_(block, block)] = orthogonal_procrustes(true[:, block], fitted[:, block])[0]
    if boot.unit == "rows" and "rows" in boot.sides:
        whole = ca.table_.reindex(columns=truth.columns_.labels, fill_value=0)
        points["rows"] = truth.transform(whole.to_numpy())
    return {side: (coordinates[:, :size] @ turn)[:, :2] for side, coordinates in points.items()}
