import itertools

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse
from scipy.linalg import eigh

from inercia import DiscriminantAnalysis, InerciaWarning, kernels
from inercia.kernels._discriminant import simulate_groups
from inercia.kernels._draws import replicate_weights
from study import discriminant_coverage, discriminant_levels
from study.groups import Groups

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
CLEAR = Groups((20, 30, 45), 5, (2.5, 1))


def fitted(population=CLEAR, **options):
    X, y = population(np.random.default_rng(0))
    return DiscriminantAnalysis(**options).fit(X, y), X, y


def test_every_permutation_is_listed_and_ties_are_found():
    model = DiscriminantAnalysis().fit(np.c_[[0.1, 0.2, 0.4, 5.1, 5.3, 5.4]], list("aaabbb"))

    total = model.test(random_state=0).total

    assert (total.pvalue, total.n_resamples, total.standard_error) == (2 / 20, 20, 0)


def test_the_listed_null_is_that_of_refitting_every_assignment():
    model, X, y = fitted(Groups((2, 3, 2), 2))
    refits = [DiscriminantAnalysis().fit(X, order).eigenvalues_ for order in set(itertools.permutations(y))]
    squares = np.array(refits) / (1 + np.array(refits))

    test = model.test(scheme="permutation", n_axes=1)

    np.testing.assert_allclose(np.sort(test.total.null), np.sort(squares.sum(axis=1)))
    np.testing.assert_allclose(np.sort(test.by_axis[0].null), np.sort(squares[:, 0]))


@pytest.mark.parametrize("scheme", ["permutation", "signs"])
def test_random_replicates_fall_evenly_on_all_that_are_possible(scheme):
    rows, sizes = np.linalg.qr(np.random.default_rng(0).normal(size=(5, 2)))[0], np.array([3, 2])
    if scheme == "signs":
        tables = [rows * np.c_[signs] for signs in map(list, itertools.product((-1, 1), repeat=5))]
    else:
        tables = [rows[[*first, *{*range(5)} - {*first}]] for first in itertools.combinations(range(5), 3)]
    fits = [DiscriminantAnalysis().fit(table, list("aaabb")).eigenvalues_[0] for table in tables]
    possible = np.unique(np.round([value / (1 + value) for value in fits], 9))

    drawn = simulate_groups(rows, sizes, [np.sqrt(sizes / 5)], scheme, kernels.Plan(8000, 0)).values

    nearest = np.abs(drawn[:, :1] - possible).argmin(axis=1)
    np.testing.assert_allclose(drawn.T, 2 * [possible[nearest]], atol=1e-8)
    np.testing.assert_allclose(np.bincount(nearest) / 8000, 1 / len(possible), rtol=0.2)


@pytest.mark.parametrize("columns", [1, 13, 41])
def test_replicates_of_many_rows_and_columns_have_their_exact_means(columns):
    rows = np.random.default_rng(0).normal(size=(300, columns)) * np.linspace(0, 3, 300)[:, None]
    rows, sizes, plan = np.linalg.qr(rows - rows.mean(axis=0))[0], [130, 170], kernels.Plan(20_000, 0)
    expected = {
        "signs": np.square(rows[:130]).sum() / 130 + np.square(rows[130:]).sum() / 170,
        "permutation": columns / 299,
    }

    for scheme, mean in expected.items():
        drawn = simulate_groups(rows, sizes, np.empty((0, 2)), scheme, plan).values[:, 0]
        assert drawn.mean() == pytest.approx(mean, abs=4 * drawn.std() / np.sqrt(len(drawn)))


def test_the_default_takes_the_larger_pvalue():
    model = fitted(Groups((10, 20, 30), 3, (0.4,), spread="small group wider"))[0]

    both, *halves = (
        model.test(499, n_axes=2, scheme=one, random_state=1) for one in ("both", "permutation", "signs")
    )

    assert both.pvalue == max(half.pvalue for half in halves) > min(half.pvalue for half in halves)
    np.testing.assert_array_equal(both.pvalues, np.maximum(halves[0].pvalues, halves[1].pvalues))


@pytest.mark.parametrize("population", [CLEAR, Groups(6 * (25,), 2, (2.5, 1))], ids=str)
def test_a_replicate_is_the_analysis_of_its_weights(population):
    model, X, y = fitted(population)
    boot = model.bootstrap(40, random_state=3)
    sizes, order = np.bincount(y), np.lexsort([*X.T, y])
    design = kernels.SurveyDesign(np.ones(len(X)), np.arange(len(X)), np.ones(len(X), int), sizes.cumsum())
    X, places = X[order], []

    for ours, weights in zip(boot.eigenvalues, replicate_weights(design, kernels.Plan(40, 3)), strict=True):
        means = np.array([np.average(X[y == g], 0, weights[y == g]) for g in range(len(sizes))])
        inside, apart = X - means[y], means - sizes @ means / len(X)
        within = inside.T * weights @ inside
        values, vectors = (part[..., :-3:-1] for part in eigh(apart.T * sizes @ apart, within))
        np.testing.assert_allclose(ours, values)
        vectors *= np.sign((apart @ vectors * model.groups_.coordinates.to_numpy()).sum(axis=0))
        correlations = within @ vectors / np.sqrt(within.diagonal())[:, None]
        places.append(np.vstack([apart @ vectors * np.sqrt(len(X) - 2 * len(sizes)), correlations]))

    shifts = np.vstack([boot._replicates.rows.means, boot._replicates.columns.means])
    np.testing.assert_allclose(
        np.vstack([boot.groups.centres, boot.columns.centres]) + shifts, np.mean(places, 0)
    )


def test_threads_order_and_frequencies_change_no_result():
    _, X, y = fitted(Groups((20, 30, 45), 3, (1, 0.2)))
    counts = np.random.default_rng(1).integers(4, size=len(X))
    rows = np.random.default_rng(2).permutation(np.repeat(np.arange(len(X)), counts))
    models = DiscriminantAnalysis().fit(X, y, frequency=counts), DiscriminantAnalysis().fit(X[rows], y[rows])

    tests, boots = (
        [
            getattr(model, call)(2000, random_state=0, n_jobs=jobs)
            for model, jobs in zip(models, (1, 3), strict=True)
        ]
        for call in ("test", "bootstrap")
    )

    np.testing.assert_allclose(*(test.by_axis[-1].null for test in tests))
    np.testing.assert_allclose(*(boot.groups.covariances for boot in boots), atol=1e-12)
    np.testing.assert_array_equal(
        boots[0].eigenvalues, models[0].bootstrap(2000, random_state=0, n_jobs=2).eigenvalues
    )


def test_too_few_rows_to_resample_are_refused_or_flagged():
    with pytest.raises(ValueError, match="too few distinct rows for 8"):
        fitted(Groups((6, 6), 8, (3,)))[0].bootstrap()
    with pytest.warns(InerciaWarning, match="few individuals"):
        assert fitted(Groups((6, 6), 3, (3,)))[0].bootstrap(999, random_state=0).vanished_rows.all()


@pytest.mark.parametrize("call", ["test", "bootstrap"])
def test_checkpoints_and_summaries_give_the_same_result(call, tmp_path):
    run = getattr(fitted(Groups((20, 30, 45), 3, (1, 0.2)))[0], call)
    plain = repr(run(500, random_state=0))

    for options in (*2 * [{"checkpoint": tmp_path / "run"}], {"keep_replicates": False}):
        assert repr(run(500, random_state=0, **options)) == plain


@pytest.mark.parametrize(("axis", "strengths"), [(0, ()), (2, (2,))])
def test_the_default_holds_its_level_where_permutation_does_not(axis, strengths):
    population = Groups((15, 30, 75), 4, strengths, spread="small group wider")

    default, permutation, *_ = discriminant_levels.rejection_rates((axis, population), 200)

    assert default < 0.095 < permutation


def test_regions_cover_the_population_and_equal_axes_are_flagged():
    supported, found = discriminant_coverage.measure(CLEAR, 60)

    assert supported > 0.9
    assert all(found[key].mean() > 0.88 for key in ("centroids", "variables", "eigenvalues"))
    assert discriminant_coverage.measure(Groups((50, 50, 50), 4, (1, 1)), 30)[0] < 0.15


def test_the_map_puts_each_region_around_its_centroid():
    model = fitted()[0]

    ax = model.plot(
        (2, 1),
        regions=model.bootstrap(200, random_state=0),
        ax=Figure().add_subplot(),
    )

    np.testing.assert_allclose(
        [patch.center for patch in ax.findobj(Ellipse)], model.groups_.coordinates.iloc[:, ::-1]
    )
    assert sorted(len(dots.get_offsets()) for dots in ax.collections) == [3, 20, 30, 45]


def test_the_cut_point_is_drawn_where_the_prediction_changes():
    model, X, _ = fitted(Groups((200, 50), 3, (0.5,)))

    (cut,) = model.plot_scores(ax=Figure().add_subplot()).lines

    np.testing.assert_array_equal(model.transform(X)[:, 0] > cut.get_xdata()[0], model.predict(X))
