"""Replicates are checked against fresh fits of the same resampled rows, and against known laws."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.optimize import linear_sum_assignment
from sklearn.base import clone

import inercia as ia
from inercia import kernels
from inercia.kernels._latent import EXTRACTIONS, ROTATIONS
from study import latent_coverage, latent_levels
from study.latent_populations import Battery

from .test_cfa import PUPILS, THREE

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
MODELS = [lambda: ia.CFA(THREE), lambda: ia.FactorAnalysis(3, rotation="oblimin")]
each_model = pytest.mark.parametrize("make", MODELS, ids=["cfa", "efa"])


def resampled_covariances(model, count, seed):
    """Return the covariances of the bootstrap's own replicates, with the divisor n - 1 of `fit_matrix`."""
    sample = model._fitted.sample
    source = sample.standardized()
    found = kernels.bootstrap_moments(
        source.data * sample.deviations, source.design, kernels.Plan(count, seed)
    )
    return [pd.DataFrame(matrix / (sample.n - 1), columns=sample.labels) for matrix in found.matrices]


@pytest.mark.parametrize("rotation", ROTATIONS)
@pytest.mark.parametrize("method", EXTRACTIONS)
def test_replicates_are_fresh_fits_matched_in_order_and_sign(method, rotation):
    model = Battery(400, loadings=(0.8, 0.7, -0.8, 0.6)).fit(
        ia.FactorAnalysis(3, method, rotation), np.random.default_rng(0)
    )
    replicates = model.bootstrap(9, random_state=5).replicates.to_numpy()
    for values, matrix in zip(replicates, resampled_covariances(model, 9, 5), strict=True):
        fresh = ia.FactorAnalysis(3, method, rotation).fit_matrix(matrix, 400)
        first, second = (fit.loadings_ / np.linalg.norm(fit.loadings_, axis=0) for fit in (model, fresh))
        cosines = (first.T @ second).to_numpy()
        rows, order = linear_sum_assignment(-np.abs(cosines))
        signs = np.sign(cosines[rows, order])
        correlations = fresh.factor_correlations_.to_numpy()[np.ix_(order, order)] * np.outer(signs, signs)
        pairs = correlations[np.triu_indices(3 * (rotation in ("promax", "oblimin")), 1)]
        expected = np.r_[(fresh.loadings_.to_numpy()[:, order] * signs).T.ravel(), pairs, fresh.uniquenesses_]
        np.testing.assert_allclose(values, expected, atol=1e-6)


@pytest.mark.parametrize("options", [{}, {"identification": "variance", "likelihood": "wishart"}])
def test_confirmatory_replicates_are_fresh_fits(options):
    text = THREE.replace("x5 + x6", "a*x5 + a*x6") + "; x7 ~~ x8"
    model = ia.CFA(text, **options).fit(PUPILS)
    boot = model.bootstrap(20, random_state=3)
    fresh = [
        ia.CFA(text, **options).fit_matrix(matrix, 301) for matrix in resampled_covariances(model, 20, 3)
    ]
    estimates, standardized = (
        pd.DataFrame([fit.parameters_[name] for fit in fresh]) for name in ("estimate", "standardized")
    )
    np.testing.assert_allclose(boot.replicates, estimates[boot.estimates.index], atol=1e-5)
    np.testing.assert_allclose(
        boot.standardized["standard_error"], standardized[boot.standardized.index].std(), atol=1e-6
    )
    assert boot.n_improper == sum(bool(fit.notes_) for fit in fresh) > 0


def test_normal_samples_follow_normal_theory():
    model = ia.CFA(THREE).fit_matrix(PUPILS.cov(), 301)
    large = ia.CFA(THREE).fit_matrix(model.implied_covariances_, 10**12)
    boot = large.bootstrap(4000, random_state=0)
    assert boot.unit == "normal samples, from the matrix"
    errors = large.parameters_.loc[boot.estimates.index, "standard_error"]
    np.testing.assert_allclose(boot.intervals["standard_error"], errors, rtol=0.05)
    null = ia.CFA(THREE).fit_matrix(PUPILS.cov(), 10**5).test(4000, random_state=0).null
    assert stats.kstest(null, stats.chi2(24).cdf).pvalue > 0.01


@pytest.mark.parametrize("n", [3, 4, 12])
def test_normal_samples_are_exact_when_small(n):
    null = (
        ia.FactorAnalysis(1, "principal_components")
        .fit_matrix([[1, 0.5], [0.5, 1]], n)
        .test(5000, random_state=n)
    )
    squared_correlations = -np.expm1(-null.total.null / max(n - 2.5, 1))
    assert stats.kstest(squared_correlations, stats.beta(0.5, n / 2 - 1).cdf).pvalue > 0.01


def test_the_factors_of_the_pupils_are_counted():
    result = ia.FactorAnalysis(5).fit(PUPILS).test(999, alpha=0.01, random_state=0)
    assert (result.n_significant, len(result.axes)) == (3, 4)
    assert result.axes.loc["Dim4", "chi_square"] == pytest.approx(22.3769305549)
    assert result.pvalue == 0.001


@each_model
def test_threads_order_and_frequencies_change_no_replicate(make):
    counts = np.random.default_rng(0).integers(0, 4, len(PUPILS))
    counted, repeated = (
        make().fit(PUPILS, frequency=counts),
        make().fit(PUPILS.loc[PUPILS.index.repeat(counts)[::-1]]),
    )
    one, two = (counted.bootstrap(203, random_state=1, n_jobs=jobs) for jobs in (1, 2))
    pd.testing.assert_frame_equal(one.replicates, two.replicates, check_exact=True)
    pd.testing.assert_frame_equal(
        one.replicates, repeated.bootstrap(203, random_state=1).replicates, atol=1e-6
    )
    assert repr(counted.test(99, random_state=1)) == repr(repeated.test(99, random_state=1))


@each_model
def test_the_scale_of_weights_and_later_changes_to_the_data_change_nothing(make):
    data, weights = PUPILS.copy(), np.random.default_rng(0).uniform(1, 2, len(PUPILS))
    first, second = make().fit(data, sample_weight=weights), make().fit(PUPILS, sample_weight=1e3 * weights)
    data.iloc[:100] = 0
    pd.testing.assert_frame_equal(
        *(fit.bootstrap(99, random_state=0).intervals for fit in (first, second)), atol=1e-6
    )


@each_model
def test_a_checkpoint_gives_the_same_replicates(make, tmp_path):
    model = make().fit(PUPILS)
    saved = model.bootstrap(99, random_state=0, checkpoint=tmp_path / "bootstrap")
    pd.testing.assert_frame_equal(
        saved.replicates, model.bootstrap(99, random_state=0).replicates, check_exact=True
    )
    assert repr(model.test(99, random_state=0, checkpoint=tmp_path / "test")) == repr(
        model.test(99, random_state=0)
    )


@each_model
def test_replicates_that_lose_a_variable_are_counted(make):
    rare = PUPILS.assign(x6=(PUPILS.x6 >= PUPILS.x6.nlargest(2).min()).astype(float))
    model = make().fit(rare)
    with pytest.warns(ia.InerciaWarning, match="of 200 replicates are left out"):
        boot = model.bootstrap(200, random_state=0)
    assert (
        boot.n_failed >= sum(matrix["x6"][5] < 1e-12 for matrix in resampled_covariances(model, 200, 0)) > 10
    )
    assert np.isfinite(boot.intervals).all(axis=None)


def test_factors_of_noise_are_flagged():
    model = ia.FactorAnalysis(2).fit(np.random.default_rng(0).normal(size=(200, 10)))
    with pytest.warns(ia.InerciaWarning, match="'Dim1', 'Dim2' change too much"):
        assert not model.bootstrap(199, random_state=0).factors["stable"].any()


@pytest.mark.parametrize(
    "case", [(None, Battery(200, "skewed")), (("ml", "promax"), Battery(300, "clustered", factors=2))]
)
def test_intervals_cover_the_population(case):
    _, coverage, _ = latent_coverage.measure(case, 40)
    assert 0.9 < coverage["Loadings"] < 0.99


def test_the_bootstrap_holds_its_level_where_the_chi_square_does_not():
    ours, plain = latent_levels.rejection_rates(("CFA", Battery(300, "clustered")), 100)
    assert ours < 0.1
    assert plain > 0.5


@pytest.mark.parametrize(
    "others", ["g =~ x1 + x2 + x3", "g =~ x1 + x2 + x3; h =~ x7 + x8 + x9; top =~ g + f + h"]
)
def test_replicates_follow_a_weak_marker_through_zero(others):
    data = PUPILS.assign(noise=np.random.default_rng(1).normal(size=len(PUPILS)) + 0.02 * PUPILS["x4"])
    weak, strong = (
        ia.CFA(f"f =~ {variables}; {others}").fit(data)
        for variables in ("noise + x4 + x5 + x6", "1*x4 + NA*noise + x5 + x6")
    )
    boot = weak.bootstrap(200, random_state=5)
    assert boot.n_failed == 0
    assert "'f=~noise' may be 0" in boot.notes[0]
    assert (boot.replicates["f=~x4"] > 0).mean() == pytest.approx(0.5, abs=0.4)
    for k, matrix in enumerate(resampled_covariances(weak, 6, 5)):
        fresh = clone(strong).fit_matrix(matrix, len(data)).parameters_["estimate"]
        marker, ours = fresh["f=~noise"], boot.replicates.loc[k]
        expected = {"f=~x4": 1 / marker, "f=~x5": fresh["f=~x5"] / marker, "f~~f": fresh["f~~f"] * marker**2}
        link = "top=~f" if "top" in others else "f~~g"
        expected |= {link: fresh[link] * marker, "x4~~x4": fresh["x4~~x4"]}
        assert ours[list(expected)].to_dict() == pytest.approx(expected, rel=1e-4)
