"""How often the regions and intervals of discriminant analysis hold the truth, on supported axes."""

import numpy as np

import inercia as ia

from .groups import Groups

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
RESAMPLES = 299
UNEVEN = (15, 30, 75)


def cases():
    """List the populations."""
    yield Groups((50, 50, 50), 4, (5.6, 0.53))
    yield Groups((20, 40), 4, (0.8,))
    yield Groups((12, 12, 12), 3, (2.5, 1))
    for law in ("normal", "skewed", "heavy-tailed"):
        yield Groups(UNEVEN, 4, (1.5, 0.7), law)
    yield Groups(UNEVEN, 4, (1.5, 0.7), spread="small group wider")
    yield Groups((20, 40, 60, 80, 100), 12, (1.2, 0.7, 0.3))
    yield Groups((50, 50, 50), 4, (1, 1))


def measure(population, samples):
    """Return the share of samples whose first plane is supported, and the coverage and area in those."""
    values, centroids, structure = population.truth()
    count, found = min(len(population.strengths), 2), []
    for seed in range(samples):
        model = ia.DiscriminantAnalysis(count).fit(*population(np.random.default_rng([seed, 2])))
        boot = model.bootstrap(RESAMPLES, random_state=seed, n_jobs=1)
        if not boot.groups.support.supported[:count].all():
            continue
        signs = np.sign((boot.groups.centres.T * population.sizes @ centroids[:, :count]).diagonal())
        limits = boot.intervals.drop(columns="supported").to_numpy().T
        shares = values[:count] / values.sum()
        parts = np.vstack(
            [
                centroids[:, :count] ** 2
                * np.array(population.sizes)[:, None]
                / sum(population.sizes)
                / values[:count],
                structure[:, :count] ** 2 / np.square(structure[:, :count]).sum(axis=0),
            ]
        ).ravel()
        ends = np.vstack(
            [boot.contribution_intervals(side)[["lower", "upper"]] for side in ("rows", "columns")]
        ).T
        found.append(
            {
                "centroids": boot.groups.contains(centroids[:, :count] * signs).to_numpy(),
                "area": boot.groups.ellipses["area"].to_numpy(),
                "variables": boot.columns.contains(structure[:, :count] * signs).to_numpy(),
                "eigenvalues": (limits[1] <= values[:count]) & (values[:count] <= limits[2]),
                "contributions": (ends[0] - 1e-12 <= parts) & (parts <= ends[1] + 1e-12),
                "shares": (limits[4] <= shares) & (shares <= limits[5]),
            }
        )
    means = {key: np.mean([one[key] for one in found], axis=0) for key in (found[0] if found else ())}
    return len(found) / samples, means


def line(population, samples):
    """Return a row of the table, and whether the regions cover as they should."""
    supported, found = measure(population, samples)
    cells = [str(population), f"{supported:.1%}"]
    if len(set(population.strengths)) < len(population.strengths):  # Equal axes must be flagged.
        return [*cells, *7 * [""]], supported <= 0.065
    plane = len(population.strengths) > 1
    rates = [
        found[key].mean()
        for key in ("centroids", "variables", "eigenvalues", "contributions", "shares")[: 4 + plane]
    ]
    shown = [f"{rate:.1%}" for rate in rates] + [""]
    area = f"{found['area'].mean():.2f}" if plane else ""
    cells += [shown[0], f"{found['centroids'].min():.1%}", area, *shown[1:5]]
    most = 0.98 if sum(population.sizes) >= 50 else 1  # A smaller sample errs on the wide side.
    return cells, all(0.92 <= rate <= most for rate in rates)
