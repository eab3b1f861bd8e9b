"""How often the bootstrap intervals of factor models cover the population's parameters."""

import numpy as np
from scipy.optimize import linear_sum_assignment

import inercia as ia

from .coverage import HIGH, LOW
from .latent_populations import Battery

KINDS = ["Loadings", "Unique variances", "Factor covariances", "Standardized"]
COLUMNS = ["Model", "Sample", "Not flagged", *KINDS, "Width of loadings", "Improper", "Failed"]
REPLICATES = 299
MEDIUM = (0.7, 0.7, 0.6, 0.6, 0.5)


def cases():
    """List the options of `FactorAnalysis`, or None for `CFA`, with a population."""
    yield from ((None, Battery(300, sampling)) for sampling in ("heavy tails", "weighted", "clustered"))
    yield None, Battery(100, "skewed")
    yield None, Battery(200, "matrix")
    yield ("ml", "varimax"), Battery(300, "skewed")
    yield ("ml", "oblimin"), Battery(300, "heavy tails")
    yield ("ml", "oblimin"), Battery(100)
    yield ("ml", None), Battery(300, factors=2)
    yield ("principal_axis", "promax"), Battery(300, "clustered", MEDIUM, 2)
    yield ("principal_axis", "quartimax"), Battery(200, "matrix", MEDIUM, 2)
    yield ("principal_components", "varimax"), Battery(300, "weighted")
    yield ("ml", "varimax"), Battery(150, loadings=(0.5, 0.45, 0.4, 0.4), factors=2)


def exploratory(model, boot, truth):
    """Return the true values of each kind, with the population's factors matched to the sample's."""
    agreement = model.loadings_.to_numpy().T @ truth.loadings_.to_numpy()
    rows, order = linear_sum_assignment(-np.abs(agreement))
    signs = np.sign(agreement[rows, order])
    loadings = (truth.loadings_.to_numpy()[:, order] * signs).T.ravel()
    correlations = truth.factor_correlations_.to_numpy()[np.ix_(order, order)] * np.outer(signs, signs)
    limits, size = boot.intervals[["lower", "upper"]].to_numpy(), len(truth.loadings_)
    found = {KINDS[0]: (limits[: loadings.size], loadings), KINDS[1]: (limits[-size:], truth.uniquenesses_)}
    if len(pairs := limits[loadings.size : -size]):
        found[KINDS[2]] = pairs, correlations[np.triu_indices(len(order), 1)]
    return found


def confirmatory(model, boot, truth):
    """Do the same for a confirmatory model, whose loadings come first and factors' covariances last."""
    size, factors = truth.loadings_.shape
    true, limits = truth.parameters_, boot.intervals.to_numpy()[:, 2:]
    values = true["estimate"].to_numpy()[true["free"].to_numpy()]
    parts = np.split(np.arange(len(values)), [size - factors, 2 * size - factors])
    standardized = boot.standardized.to_numpy()[:, 2:], true["standardized"][boot.standardized.index]
    return dict(zip(KINDS, [*((limits[part], values[part]) for part in parts), standardized], strict=True))


def measure(case, samples):
    """Return the means of each figure, and the coverage of each kind where nothing was flagged."""
    options, battery = case

    def estimator():
        return ia.FactorAnalysis(battery.factors, *options) if options else ia.CFA(battery.model)

    rng, truth = np.random.default_rng(list(str(battery).encode())), battery.truth(estimator())
    covered, figures = {}, []
    for seed in range(samples):
        try:
            model = battery.fit(estimator(), rng)
        except ValueError:  # The user is told, and gets no intervals.
            continue
        boot = model.bootstrap(REPLICATES, random_state=seed, n_jobs=1)
        found = (exploratory if options else confirmatory)(model, boot, truth)
        width = np.diff(found[KINDS[0]][0]).mean()
        figures.append((width, boot.n_improper / REPLICATES, boot.n_failed / REPLICATES))
        if not options or boot.factors["stable"].all():
            for kind, (limits, true) in found.items():
                inside = (limits[:, 0] <= np.asarray(true)) & (np.asarray(true) <= limits[:, 1])
                covered.setdefault(kind, []).append(inside.mean())
    trusted = len(covered.get(KINDS[0], ())) / samples
    return trusted, {kind: np.mean(shares) for kind, shares in covered.items()}, np.mean(figures, axis=0)


def line(case, samples):
    """Tabulate a case, on half of the data sets: each has dozens of intervals."""
    trusted, coverage, (width, improper, failed) = measure(case, samples // 2)
    coverage = coverage if trusted >= 0.1 else {}
    cells = [", ".join(name or "not rotated" for name in case[0] or ["CFA"]), str(case[1]), f"{trusted:.0%}"]
    cells += [f"{coverage[kind]:.1%}" if kind in coverage else "" for kind in KINDS]
    holds = all(LOW <= share <= HIGH for share in coverage.values())
    return [*cells, f"{width:.2f}", f"{improper:.1%}", f"{failed:.1%}"], holds
