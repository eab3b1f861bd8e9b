"""How often clusters are found where there are none, and the right number where there are some."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

import inercia as ia

from .levels import ALPHA, RESAMPLES, outcomes, rate_line
from .populations import Sites, counts, independent, real

COLUMNS = ["Rule", "Population", "False findings", "Right number"]


class Case(NamedTuple):
    """A rule on a population. ``hit`` is a false finding if ``null``, and otherwise a right one."""

    test: str
    population: str
    sample: Callable
    hit: Callable
    null: bool = True


def suggested(points, seed):
    """Return the suggested number of clusters of points."""
    return ia.HierarchicalClustering(1, n_jobs=1).fit(points).suggestion_.n_clusters


def suggested_for_answers(answers, seed):
    """Do the same on five axes of the indicator table of a survey."""
    indicators = np.hstack([column[:, None] == np.unique(column) for column in answers.T])
    ca = ia.CA(5, totals="keep").fit(indicators)
    return ca.cluster(1, space="axes", unit="rows", n_jobs=1).suggestion_.n_clusters


def table_cut(**options):
    """Return the number of clusters of the rows of a table."""

    def number(table, seed):
        ca = ia.CA(1, totals="keep").fit(table)
        return ca.cluster(n_resamples=RESAMPLES, random_state=seed, n_jobs=1, **options).n_clusters_

    return number


def cloud(law, rows, spreads):
    """Return a sampler of independent variables with one law."""
    return lambda rng: law(rng, (rows, len(spreads))) * spreads


def horseshoe(rows):
    """Return a sampler of a noisy parabola, the shape that a single gradient takes on two axes."""

    def sample(rng):
        x = rng.uniform(-1, 1, rows)
        return np.column_stack([x, x**2]) + rng.normal(0, 0.1, (rows, 2))

    return sample


def blobs(sizes, apart, variables=5, in_line=False):
    """Return a sampler of unit normal clusters whose neighbouring centres are ``apart``."""
    places = np.eye(len(sizes), variables) / np.sqrt(2)
    if in_line:
        places = np.outer(np.arange(len(sizes)), np.eye(variables)[0])
    return lambda rng: np.repeat(apart * places, sizes, axis=0) + rng.normal(size=(sum(sizes), variables))


def survey(rows, questions, shares, classes=1, loyalty=0.0):
    """Return a sampler of answers. With chance ``loyalty``, one is that of the person's class."""

    def sample(rng):
        answers = rng.choice(len(shares), (rows, questions), p=shares)
        own = (np.arange(rows)[:, None] % classes + np.arange(questions)) % len(shares)
        return np.where(rng.random(answers.shape) < loyalty, own, answers)

    return sample


def groups_of_rows(profiles, rows, total):
    """Return a sampler of tables with so many ``rows`` of each profile, of about ``total`` counts."""
    shares = np.divide(profiles, np.sum(profiles, axis=1, keepdims=True))
    return counts(total * np.repeat(shares, rows, axis=0))


def weighted_people(rng):
    """Draw variables that go with the sampling weights, and groups that go with neither."""
    weights = rng.lognormal(0, 0.7, 300)
    number = rng.normal(size=300) + 0.5 * np.log(weights)
    category = pd.cut(number + rng.normal(size=300), [-np.inf, -0.5, 0.7, np.inf], labels=list("abc"))
    return pd.DataFrame({"x": number, "c": category}), rng.choice(3, 300, p=[0.2, 0.3, 0.5]), weights


def heavy_group(rng):
    """Draw variables of noise, and a small group whose weights are three times the others'."""
    groups = np.repeat([0, 1, 2], [60, 270, 270])
    data = pd.DataFrame({"x": rng.normal(size=600), "c": pd.Categorical(rng.choice(list("abc"), 600))})
    return data, groups, np.where(groups == 0, 3, 1) * rng.lognormal(0, 0.3, 600)


def sparse_people(rng):
    """Draw a variable with rare levels, and uneven groups that have nothing to do with it."""
    shares = np.geomspace(1, 100, 8)
    category = pd.Categorical(rng.choice(8, 100, p=shares / shares.sum()))
    return pd.DataFrame({"c": category}), rng.choice(4, 100, p=[0.03, 0.07, 0.2, 0.7]), None


def sparse_weighted_people(rng):
    """Draw the same, with sampling weights."""
    return *sparse_people(rng)[:2], rng.lognormal(0, 0.7, 100)


def described(pvalue):
    """Return whether a p-value of a description rejects."""

    def rejects(people, seed):
        data, groups, weights = people
        return pvalue(ia.describe_groups(data, groups, sample_weight=weights, random_state=seed)) <= ALPHA

    return rejects


def more_than(truth, number):
    """Return whether a rule finds too many clusters."""
    return lambda data, seed: number(data, seed) > truth


def exactly(truth, number):
    """Return whether a rule finds the right number."""
    return lambda data, seed: number(data, seed) == truth


def suggestion_cases():
    """List clouds without clusters, and then with them."""
    laws = {
        "normal": lambda rng, shape: rng.normal(size=shape),
        "uniform": lambda rng, shape: rng.uniform(size=shape),
        "log-normal": lambda rng, shape: rng.lognormal(size=shape),
        "Student (3 df)": lambda rng, shape: rng.standard_t(3, size=shape),
    }
    clouds = {
        f"{name}, {rows:,} x {len(spreads)}": cloud(law, rows, np.array(spreads))
        for name, law in laws.items()
        for rows, spreads in [(20, [1, 1]), (40, [3, 2, 1, 1, 1]), (300, [1]), (300, [1] * 5), (3000, [2, 1])]
    }
    clouds |= {"normal, 60 x 30": cloud(laws["normal"], 60, np.ones(30)), "horseshoe, 1,000": horseshoe(1000)}
    for name, sample in clouds.items():
        yield Case("Suggested clusters", name, sample, more_than(1, suggested))
    even, uneven = [1 / 3] * 3, [0.05, 0.15, 0.3, 0.5]
    for rows, questions, shares in [(300, 18, even), (300, 10, uneven), (2000, 10, uneven), (900, 4, uneven)]:
        name = f"{rows:,} people, {questions} independent questions"
        yield Case(
            "Suggested clusters", name, survey(rows, questions, shares), more_than(1, suggested_for_answers)
        )

    for sizes, apart, options in [
        ([10, 10], 10, {}),
        ([25, 25], 6, {}),
        ([100, 100], 4, {}),
        ([100, 100], 6, {}),
        ([1000, 1000], 4, {}),
        ([270, 30], 6, {}),
        ([50] * 3, 6, {}),
        ([100] * 3, 6, {"in_line": True}),
        ([200, 100, 50, 30], 6, {}),
        ([100] * 7, 6, {"variables": 8}),
    ]:
        name = f"clusters of {sizes}, {apart} sd apart{' in line' * ('in_line' in options)}"
        yield Case(
            "Suggested clusters", name, blobs(sizes, apart, **options), exactly(len(sizes), suggested), False
        )
    for classes in (2, 3):
        sample, name = survey(300, 10, even, classes, 0.6), f"300 people in {classes} classes, 10 questions"
        yield Case("Suggested clusters", name, sample, exactly(classes, suggested_for_answers), False)


def table_cases():
    """List tables of one group of rows, and then of several."""
    patients, drugs = real("depression_by_anxiety_scores"), real("diseases_by_drugs_22x15")
    rare = np.outer(np.geomspace(1, 50, 30), np.geomspace(1, 200, 12))
    for name, table in {
        "patients' margins, n = 200": independent(patients, 200),
        "patients' margins, n = 820": independent(patients),
        "22 x 15 margins, n = 7,812": independent(drugs),
        "30 x 12 with rare lines, n = 300": independent(rare, 300),
        "2 x 3, expected counts near 8": np.full((2, 3), 8.0),
        "6 x 4, expected counts near 20": np.full((6, 4), 20.0),
    }.items():
        yield Case("Table cut", name, counts(table), more_than(1, table_cut()))
    yield Case(
        "Table cut, by rows", "40 x 8 sites", Sites(40, 8, 100, "gamma"), more_than(1, table_cut(unit="rows"))
    )
    for name, (profiles, rows, total) in {
        "two mild groups": ([[3, 3, 2, 2], [2, 2, 3, 3]], [4, 4], 150),
        "a small group in rare columns": ([[30, 30, 1, 1, 1], [1, 1, 10, 10, 10]], [12, 3], 200),
        "a small group in its own columns": ([[99, 99, 1, 1, 1, 1], [1, 1, 9, 9, 9, 9]], [30, 3], 300),
        "three groups, sparse": ([[8, 1, 1, 0.3], [1, 8, 1, 0.3], [1, 1, 8, 0.3]], [4, 4, 4], 25),
    }.items():
        sample = groups_of_rows(profiles, rows, total)
        yield Case("Table cut, within a group", name, sample, more_than(len(rows), table_cut()))
        yield Case("Table cut", name, sample, exactly(len(rows), table_cut()), False)


def description_cases():
    """List the tests of a description, on groups that are drawn at random."""
    for test, pvalue in {
        "V-test of a number": lambda found: found.pvalues.loc["x", 0],
        "V-test of a category": lambda found: found.pvalues.loc["c:a", 0],
        "F test": lambda found: found.variable_pvalues["x"],
        "Chi-square test": lambda found: found.variable_pvalues["c"],
    }.items():
        yield Case(test, "300 people, log-normal weights", weighted_people, described(pvalue))
        yield Case(test, "600 people, one group of heavy weights", heavy_group, described(pvalue))
    chi_square = described(lambda found: found.variable_pvalues["c"])
    yield Case("Chi-square test", "100 people, rare levels and groups", sparse_people, chi_square)
    yield Case("Chi-square test", "the same, with log-normal weights", sparse_weighted_people, chi_square)
    rare = described(lambda found: found.pvalues.iloc[2, 1])
    yield Case("V-test of a rare category", "the same, with log-normal weights", sparse_weighted_people, rare)


def cases():
    """List the rules and populations."""
    return [*suggestion_cases(), *table_cases(), *description_cases()]


def hit_rate(case, samples):
    """Return the share of ``samples`` data sets that are a hit."""
    return np.mean(outcomes(case, case.hit, samples))


def line(case, samples):
    """Tabulate a case."""
    return rate_line(case, hit_rate(case, samples))
