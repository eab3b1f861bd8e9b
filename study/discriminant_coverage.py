"""How often the regions and intervals of discriminant analysis hold the truth, on supported axes."""

from collections import defaultdict

import numpy as np

import inercia as ia

from .coverage import LOW, marked
from .groups import Groups
from .levels import LIMIT

COLUMNS = [
    "Population",
    "Supported",
    "Centroids",
    "Worst centroid",
    "Area",
    "Variables",
    "Eigenvalues",
    "Contributions",
    "Shares",
]
RESAMPLES = 199
UNEVEN = (15, 30, 75)


def cases():
    """List the populations."""
    yield Groups((50, 50, 50), 4, (5.6, 0.53))
    yield Groups((20, 40), 4, (0.8,))
    yield Groups((12, 12, 12), 3, (2.5, 1))
    yield Groups(UNEVEN, 4, (1.5, 0.7), "skewed")
    yield Groups(UNEVEN, 4, (1.5, 0.7), "heavy-tailed", "small group wider")
    yield Groups((20, 40, 60, 80, 100), 12, (1.2, 0.7, 0.3))
    yield Groups((50, 50, 50), 4, (1, 1))


def measure(population, samples):
    """Return the share of samples whose first plane is supported, and the coverage and area in those."""
    count, found = min(len(population.strengths), 2), defaultdict(list)
    values, centroids, structure = population.truth()
    shares = values[:count] / values.sum()
    values, centroids, structure = values[:count], centroids[:, :count], structure[:, :count]
    squares = centroids**2 * np.c_[list(population.sizes)], structure**2
    parts = np.vstack([side / side.sum(axis=0) for side in squares]).ravel()
    for seed in range(samples):
        model = ia.DiscriminantAnalysis(count).fit(*population(np.random.default_rng([seed, 2])))
        boot = model.bootstrap(RESAMPLES, random_state=seed, n_jobs=1)
        if not boot.axes["supported"].iloc[:count].all():
            continue
        signs = np.sign((boot.groups.centres.T * population.sizes @ centroids).diagonal())
        found["centroids"].append(boot.groups.contains(centroids * signs).to_numpy())
        found["variables"].append(boot.columns.contains(structure * signs).to_numpy())
        limits = boot.intervals.to_numpy().T
        found["eigenvalues"].append((limits[1] <= values) & (values <= limits[2]))
        found["shares"].append((limits[4] <= shares) & (shares <= limits[5]))
        if seed % 4 == 0:
            ends = np.vstack([boot.contribution_intervals(side) for side in ("rows", "columns")]).T
            found["contributions"].append((ends[1] - 1e-12 <= parts) & (parts <= ends[2] + 1e-12))
            found["area"].append(boot.groups.ellipses["area"].to_numpy())
    return len(found["centroids"]) / samples, {key: np.mean(one, axis=0) for key, one in found.items() if one}


def line(population, samples):
    """Return a row of the table, and whether the regions cover enough on average, as in `coverage.line`."""
    supported, found = measure(population, samples)
    cells = [str(population), f"{supported:.1%}"]
    if len(set(population.strengths)) < len(population.strengths):  # Equal axes must be flagged.
        return [*cells, *7 * [""]], supported <= LIMIT
    plane = len(population.strengths) > 1
    rates = [
        found[key].mean()
        for key in ("centroids", "variables", "eigenvalues", "contributions", "shares")[: 4 + plane]
    ]
    shown = [marked(rate) for rate in rates] + [""]
    area = f"{found['area'].mean():.2f}" if plane else ""
    cells += [shown[0], marked(found["centroids"].min()), area, *shown[1:5]]
    return cells, all(round(rate, 3) >= LOW for rate in rates)
