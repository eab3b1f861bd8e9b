"""Tables of counts: fits, projections and tests. The size is the number of rows."""

import numpy as np
import pandas as pd
import polars as pl
import prince
from scipy import stats
from scipy.spatial.distance import pdist, squareform

import inercia as ia
from bench.samples import ANSWERS, NUMBERS, answers, counts, documents, given, in_pandas, measures
from bench.sweep import Job, equal_but_for_signs, identical, same_law, sweep
from bench.test_table_methods import by_svds


def row_scores(residuals, masses):
    """From the cross-product, which is NumPy's fastest way on a tall table."""
    vectors = np.linalg.eigh(residuals.T @ residuals)[1][:, :-6:-1]
    return pd.DataFrame(residuals @ vectors / np.sqrt(masses)[:, None])


def departures(table):
    """Return (P - r c') / sqrt(r), r and c."""
    cells = np.array(table, float)
    cells /= cells.sum()
    rows, columns = cells.sum(axis=1), cells.sum(axis=0)
    cells -= np.outer(rows, columns)
    cells /= np.sqrt(rows)[:, None]
    return cells, rows, columns


def by_numpy_if_large(rows, call):
    """On a small input a few lines of NumPy, with no checks and no labels, are not the same job."""
    return {"NumPy": call} if rows > 1000 else {}


@sweep(40, 30_000, way=NUMBERS)
def test_ca_fit(n, way):
    X = given(way, counts(n))

    def by_prince():
        table = in_pandas(X)
        return prince.CA(5, engine="scipy").fit(table).row_coordinates(table)

    def by_numpy():
        cells, rows, columns = departures(X)
        return row_scores(cells / np.sqrt(columns), rows)

    peers = by_numpy_if_large(n, by_numpy) or {"prince": by_prince}
    return Job(lambda: ia.CA().fit(X).rows_.coordinates, peers, equal_but_for_signs)


@sweep(300, 6000)
def test_ca_fit_sparse(n):
    X = documents(n)
    peers = {solver: lambda s=solver: by_svds(X, 5, s)[1][:, ::-1] for solver in ("arpack", "propack")}
    return Job(lambda: ia.CA().fit(X).rows_.coordinates, peers, equal_but_for_signs)


@sweep(40, 30_000, way=(*NUMBERS, "sparse"))
def test_ca_transform(n, way):
    X, fitted = given(way, counts(n)), counts(200)
    ours, peer = ia.CA().fit(fitted), prince.CA(5, engine="scipy").fit(fitted)
    vertices = ours.columns_.standard_coordinates.to_numpy()

    def by_numpy():
        cells = X if way == "sparse" else np.asarray(X, float)
        return cells @ vertices / (cells @ np.ones(len(vertices)))[:, None]

    peers = by_numpy_if_large(n, by_numpy) or {
        "prince": lambda: peer.row_coordinates(in_pandas(X).set_axis(fitted.columns, axis=1))
    }
    return Job(lambda: ours.transform(X), peers, equal_but_for_signs)


@sweep(40, 30_000)
def test_nonsymmetric_fit(n):
    X = counts(n)
    peers = by_numpy_if_large(n, lambda: row_scores(*departures(X)[:2]))
    return Job(lambda: ia.NonSymmetricCA().fit(X).rows_.coordinates, peers, equal_but_for_signs)


@sweep(40, 30_000)
def test_canonical_fit(n):
    X, predictors = counts(n), measures(n, 17).iloc[:, :6]

    def by_numpy():
        cells, rows, columns = departures(X)
        values = predictors.to_numpy()
        cells /= np.sqrt(columns)
        roots = np.sqrt(rows)[:, None]
        basis = np.linalg.qr((values - rows @ values) * roots)[0]
        left, singular, right = np.linalg.svd(basis.T @ cells, full_matrices=False)
        distances = np.einsum("ij,ij->i", cells, cells) / rows
        return basis @ (left * singular)[:, :5] / roots, cells @ right[:5].T / roots, distances

    return Job(
        lambda: ia.CanonicalCA().fit(X, predictors),
        by_numpy_if_large(n, by_numpy),
        lambda model, theirs: equal_but_for_signs(
            [model.fitted_rows_.coordinates, model.rows_.coordinates], theirs[:2]
        ),
    )


@sweep(40, 300, order=2)
def test_ca_distances(n):
    X = counts(n)
    model = ia.CA().fit(X)

    def by_scipy():
        profiles = X.div(X.sum(axis=1), axis=0) / np.sqrt(X.sum() / X.sum(axis=None))
        return pd.DataFrame(squareform(pdist(profiles)), X.index, X.index)

    return Job(model.distances, {"SciPy": by_scipy})


@sweep(12, 30_000, way=NUMBERS)
def test_chi_square_test(n, way):
    X = given(way, counts(n))
    peers = {"SciPy": lambda: stats.chi2_contingency(X).statistic}
    return Job(lambda: ia.independence_test(X, "pearson").statistic, peers)


@sweep(12, 30_000)
def test_g_test(n):
    X = counts(n)
    peers = {"SciPy": lambda: stats.chi2_contingency(X, lambda_=0).statistic}
    return Job(lambda: ia.independence_test(X, "g").statistic, peers)


@sweep(20, 5000)
def test_exact_test(n):
    """The size is that of the counts."""
    X = [[n, n + 9], [n + 5, n - 7]]
    return Job(
        lambda: ia.independence_test(X, "exact").pvalue, {"SciPy": lambda: stats.fisher_exact(X).pvalue}
    )


@sweep(6, 60)
def test_monte_carlo_test(n):
    X = counts(n, 5).to_numpy()
    law, expected = stats.random_table(X.sum(1), X.sum(0), seed=0), stats.contingency.expected_freq(X)
    return Job(
        lambda: ia.independence_test(X, "monte_carlo", n_resamples=1999, random_state=0).null,
        {"SciPy": lambda: (law.rvs(1999).reshape(1999, -1) - expected.ravel()) ** 2 @ (1 / expected.ravel())},
        same_law,
    )


@sweep(6, 60)
def test_own_table_statistic(n):
    X = counts(n, 5).to_numpy()
    law = stats.random_table(X.sum(1), X.sum(0), seed=0)

    def largest(tables):
        return tables.max(axis=(1, 2))

    return Job(
        lambda: ia.table_test(X, largest, 1999, method="monte_carlo", random_state=0).null,
        {"SciPy": lambda: largest(law.rvs(1999))},
        same_law,
    )


def crossed(X, way, first, second):
    """Return the counts that occur, by the usual way of the library that holds the data."""
    if way == "array":
        return stats.contingency.crosstab(X[:, first], X[:, second]).count
    names = [X.columns[first], X.columns[second]]
    if isinstance(X, pl.DataFrame):
        return X.group_by(names).len().pivot(names[1], index=names[0]).fill_null(0)[:, 1:].to_numpy()
    return X.groupby(names, observed=True).size().unstack(fill_value=0)


@sweep(300, 100_000, way=ANSWERS)
def test_crosstab(n, way):
    X = given(way, answers(n))
    labels = range(11) if way == "array" else X.columns
    return Job(
        lambda: ia.crosstab(X, labels[3], labels[4]).table,
        {"SciPy" if way == "array" else "group by": lambda: crossed(X, way, 3, 4)},
        lambda *tables: identical(*(np.sort(table, axis=None) for table in tables)),
    )


@sweep(300, 100_000)
def test_crosstab_of_combinations(n):
    X, weights = answers(n), np.resize([1, 3], n)
    return Job(
        lambda: ia.crosstab(X, ("q0", "q1"), "q4", frequency=weights).table,
        {"group by": lambda: X.assign(n=weights).groupby(["q0", "q1", "q4"]).n.sum().unstack(fill_value=0)},
    )


@sweep(300, 100_000)
def test_crosstab_of_multiple_responses(n):
    options = (measures(n) > 10).astype(int)
    X, chosen = options.assign(group=answers(n)["q4"]), ia.MultipleResponse(list(options))
    return Job(lambda: ia.crosstab(X, "group", chosen).table, {"group by": lambda: X.groupby("group").sum()})


@sweep(1000, 100_000, way=ANSWERS)
def test_screen(n, way):
    X = given(way, answers(n))
    target = 0 if way == "array" else "q0"

    def by_scipy():
        pvalues = [stats.chi2_contingency(crossed(X, way, k, 0)).pvalue for k in range(1, 11)]
        return np.sort(stats.false_discovery_control(pvalues))

    return Job(
        lambda: ia.screen(X, target, correction="fdr", method="pearson")["adjusted_pvalue"],
        {"SciPy": by_scipy},
    )


@sweep(5, 15, order=3)
def test_wishart_point(n):
    return Job(lambda: ia.wishart_point(2 * n, n, np.random.default_rng().uniform(0.04, 0.06)))
