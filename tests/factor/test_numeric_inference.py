import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import inercia as ia
from inercia import kernels
from inercia.kernels import _components as compiled
from inercia.kernels._draws import replicate_weights
from study import component_coverage, component_levels, coverage, levels

from .numeric_samples import METHODS, model, numbers, sample, with_gaps

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
each_method = pytest.mark.parametrize("method", METHODS)


@each_method
@pytest.mark.parametrize("shape", [(150, 6), (24, 30)], ids=["tall", "wide"])
@pytest.mark.parametrize("missing", ["error", "impute"])
def test_replicates_equal_refits_on_the_same_weights(method, shape, missing):
    frame = sample(method, *shape)
    frame = with_gaps(frame, 0.04) if missing == "impute" else frame
    design = {"sample_weight": 1 + np.arange(len(frame)) / len(frame), "strata": np.arange(len(frame)) % 2}
    fitted = model(method, 2, shape[1], missing=missing).fit(frame, **design)
    boot = fitted.bootstrap(5, individuals=["r1"], random_state=3)
    drawn, moved = boot._resampler.sample.design, boot._resampler.draw("total", 5, (0,))
    # Each row has a weight of its own, by which it is found again.
    rows = drawn.masses.argsort()
    tolerance = 1e-9 if missing == "error" else 2e-3
    for number, weights in enumerate(replicate_weights(drawn, kernels.Plan(5, 3))):
        refit = model(method, 2, shape[1], missing=missing).fit(frame, sample_weight=weights[rows])
        np.testing.assert_allclose(boot.eigenvalues[number], refit.eigenvalues_, rtol=tolerance)
        assert boot.total_inertias[number] == pytest.approx(refit.total_inertia_, rel=tolerance)
        if boot.axes["rotated"].any():
            continue
        places = fitted.columns_.coordinates["Dim1"] + moved.columns.stored[number, :, 0]
        sign = np.sign(places @ refit.columns_.coordinates["Dim1"])
        np.testing.assert_allclose(sign * places, refit.columns_.coordinates["Dim1"], atol=10 * tolerance)
        if missing == "error":
            place = fitted.rows_.coordinates.iat[1, 0] + moved.rows.stored[number, 0, 0]
            assert sign * place == pytest.approx(refit.rows_.coordinates.iat[1, 0])


@pytest.mark.parametrize("size", [4, 5, 6])
def test_every_order_of_a_column_is_equally_likely(size):
    columns = np.array([size ** np.arange(size), np.arange(size)], float)
    squares = compiled.simulate_shuffled_columns(columns, [1, 2], 0, kernels.Plan(30_000, 0)).values[:, 0]
    found, counts = np.unique(np.sqrt(squares / 2).round(), return_counts=True)
    assert found.tolist() == sorted(columns[0] @ order for order in itertools.permutations(range(size)))
    assert stats.chisquare(counts).pvalue > 0.001


def test_long_columns_are_shuffled_whole():
    column = np.linspace(-1, 1, 20_001)
    column /= np.linalg.norm(column)
    values = compiled.simulate_shuffled_columns([column, column], [1, 2], 2, kernels.Plan(400, 0)).values
    np.testing.assert_allclose(values[:, 1:].sum(axis=1), 2)
    assert stats.kstest(values[:, 0] / 2 * 20_000, stats.chi2(1).cdf).pvalue > 0.001


def test_values_move_only_among_rows_of_one_pattern():
    columns, patterns = [[1, 1, 5, 5.0], [1, 2, 3, 4], [4, 3, 2, 1]], [[0, 0, 0, 0], [0, 0, 1, 1]]
    drawn = compiled.simulate_shuffled_columns(columns, [1, 3], 0, kernels.Plan(20, 0), patterns=patterns)
    np.testing.assert_array_equal(drawn.values, 2 * (38**2 + 22**2))


@pytest.mark.parametrize("shape", [(30, 5), (8, 20)], ids=["tall", "wide"])
def test_the_null_of_axis_1_is_that_of_shuffled_variables(shape):
    cells, rng = numbers(*shape).to_numpy(), np.random.default_rng(0)
    shuffled = [np.linalg.eigvalsh(np.corrcoef(rng.permuted(cells, axis=0).T))[-1] for _ in range(500)]
    null = ia.PCA().fit(cells).test(999, n_axes=1, random_state=0).by_axis[0].null
    assert stats.ks_2samp(null, shuffled).pvalue > 0.001


def test_ties_count_in_a_permutation():
    # Of the 24 orders, the observed one and its reverse have a correlation of 1 in size.
    test = ia.PCA().fit([[0.1, 0.3], [0.2, 0.6], [0.3, 0.9], [0.4, 1.2]]).test(9999, random_state=0)
    assert test.pvalue == test.pvalues[0] == pytest.approx(2 / 24, abs=0.01)


def test_the_null_of_a_matrix_gives_the_t_test_of_one_correlation():
    test = ia.PCA().fit_matrix([[1, 0.3], [0.3, 1]], 30).test(20_000, random_state=0)
    assert test.pvalues[0] == pytest.approx(2 * stats.t.sf(0.3 * np.sqrt(28 / 0.91), 28), abs=0.008)


def test_a_strong_axis_hides_the_next_from_parallel_analysis_but_not_from_the_test():
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(500, 2)) @ [[3] * 8, [0.5, -0.5] * 4] + rng.normal(size=(500, 8))
    pca = ia.PCA().fit(cells)
    assert (pca.parallel_analysis(99, random_state=0).n_components, pca.n_kaiser_) == (1, 1)
    assert pca.test(199, random_state=0).n_significant == 2


def test_an_axis_that_is_one_noisy_variable_is_not_significant():
    rng = np.random.default_rng(0)
    cells = rng.normal(size=(2000, 2)) @ [[4] * 8 + [0], [0.5, -0.5] * 4 + [0]] + rng.normal(size=(2000, 9))
    assert ia.PCA(scale=False).fit(cells * ([1] * 8 + [4])).test(199, random_state=0).n_significant == 1


@pytest.mark.parametrize(
    "options", [{}, {"sample_weight": 1 + np.arange(300) % 2}], ids=["simple", "weighted"]
)
def test_parallel_analysis_retains_two_clear_axes(options):
    rng = np.random.default_rng(0)
    cells = np.repeat(rng.normal(size=(300, 2)), 4, axis=1) + rng.normal(size=(300, 8))
    result = ia.PCA(1).fit(cells, **options).parallel_analysis(199, random_state=0)
    assert result.n_components == 2
    assert result.axes["null_mean"].sum() == pytest.approx(8)


@each_method
def test_frequencies_order_and_threads_change_no_replicate(method):
    frame, counts = sample(method), np.arange(60) % 3
    repeated = frame.iloc[np.repeat(range(60), counts)[::-1]]
    fits = model(method).fit(frame, frequency=counts), model(method).fit(repeated)
    tests, boots = (
        [getattr(fit, call)(200, random_state=1, n_jobs=jobs) for fit, jobs in zip(fits, (1, 2), strict=True)]
        for call in ("test", "bootstrap")
    )
    pd.testing.assert_frame_equal(tests[0].axes, tests[1].axes)
    np.testing.assert_allclose(boots[0].columns.covariances, boots[1].columns.covariances, atol=1e-9)
    serial = fits[1].bootstrap(200, random_state=1, n_jobs=1)
    np.testing.assert_array_equal(serial.columns.covariances, boots[1].columns.covariances)


def test_summaries_and_checkpoints_give_the_same_results(tmp_path):
    pca = ia.PCA(3).fit(numbers())
    plain = pca.test(199, random_state=0).axes
    pd.testing.assert_frame_equal(pca.test(199, random_state=0, keep_replicates=False).axes, plain)
    for _ in range(2):
        pd.testing.assert_frame_equal(pca.test(199, random_state=0, checkpoint=tmp_path / "test").axes, plain)
        saved = pca.bootstrap(199, random_state=0, checkpoint=tmp_path / "bootstrap")
        pd.testing.assert_frame_equal(saved.intervals, pca.bootstrap(199, random_state=0).intervals)


def test_close_axes_are_rotated_and_intervals_pass_1():
    rng = np.random.default_rng(0)
    cells = 2 * np.repeat(rng.normal(size=(300, 2)), 4, axis=1) + rng.normal(size=(300, 8))
    with pytest.warns(ia.InerciaWarning, match="Axes 1 and 2 are too close"):
        boot = ia.PCA(2).fit(cells).bootstrap(199, random_state=0)
    assert boot.axes["rotated"].all()
    assert (boot.intervals["lower"] > 2.5).all()


@pytest.mark.parametrize("unit", [1e-12, 1e12])
def test_the_unit_of_unscaled_data_changes_no_inference(unit):
    fits = [ia.PCA(2, False).fit(numbers() * size, sample_weight=1 + np.arange(60)) for size in (1, unit)]
    np.testing.assert_allclose(*(fit.test(99, random_state=0).pvalues for fit in fits))
    first, second = (fit.bootstrap(99, random_state=0) for fit in fits)
    np.testing.assert_allclose(first.columns.covariances * unit**2, second.columns.covariances, rtol=1e-6)


@pytest.mark.parametrize(
    ("columns", "ends", "axes"),
    [(np.eye(3), [2, 1, 3], 1), (np.eye(3), [1, 2], 1), (np.eye(3), [1, 3], 4), (np.eye(3) * np.nan, [3], 1)],
    ids=["falling", "short", "axes", "nan"],
)
def test_the_shuffle_checks_its_arguments(columns, ends, axes):
    with pytest.raises(ValueError, match=r"block|axes must be at most 3|finite"):
        compiled.simulate_shuffled_columns(columns, ends, axes, kernels.Plan(1, 0))


def test_what_cannot_be_valid_is_refused():
    with pytest.raises(ValueError, match="do not allow a permutation"):
        ia.PCA().fit(numbers(), sample_weight=np.arange(60)).test(scheme="permutation")
    with pytest.raises(ValueError, match="n_components=1"):
        ia.PCA(scale=False).fit(numbers() * [1e8, 1, 1, 1, 1, 1]).bootstrap()


@pytest.mark.parametrize(
    ("case", "samples"),
    [
        (("PCA", 1, 200, 8, (), "weighted"), 100),
        (("Unscaled", 2, 200, 8, (0.8,), "unequal heavy"), 60),
        (("Imputed", 2, 150, 8, (1.5,), "break-offs"), 30),
        (("MFA", 1, 200, 9, (), "groups"), 60),
    ],
    ids=str,
)
def test_true_nulls_are_rarely_rejected(case, samples):
    assert levels.rejection_rate(component_levels.case(*case), samples) <= 0.1


def test_regions_cover_the_population():
    assert 0.88 < coverage.measure(next(component_coverage.cases()), 30)["ellipses"][0] < 0.995


def test_rare_values_that_never_meet_by_chance_are_no_link():
    # They are expected to meet 2.25 times, so one sample in ten is like this. Pearson's p-value is 0.11.
    rows, counts = [[0, 0], [0, 1], [1, 0]], [810, 45, 45]
    model = ia.PCA().fit(rows, frequency=counts, sample_weight=[1, 1.01, 1.01])

    assert 0.05 < model.test(random_state=0).pvalue < 0.35
