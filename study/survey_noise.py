"""How often the default ellipses of an MCA of pure noise leave out the origin."""

import numpy as np

import inercia as ia

from .respondents import Respondents

COLUMNS = ["Population", "Ellipses that exclude the origin", "First planes called supported"]
LIMIT = 0.10


def cases():
    """List the populations."""
    yield from (
        Respondents(400, 6, 4, (), sampling) for sampling in ("simple", "weighted", "clustered", "break-offs")
    )
    yield Respondents(2000, 12, 3)


def line(survey, samples):
    """Tabulate a case, on a tenth of the data sets: each has dozens of ellipses."""
    rng, outcomes = np.random.default_rng(list(str(survey).encode())), []
    for seed in range(samples // 10):
        answers, design = survey(rng)
        boot = ia.MCA(2).fit(answers, **design).bootstrap(299, random_state=seed, n_jobs=1)
        outcomes.append((1 - boot.columns.contains([0, 0]).mean(), boot.axes["supported"].all()))
    excluded, supported = np.mean(outcomes, axis=0)
    return [str(survey), f"{excluded:.1%}", f"{supported:.1%}"], excluded <= LIMIT
