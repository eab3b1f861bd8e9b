import numpy as np
import pandas as pd
import pytest

import inercia as ia
from inercia.kernels._draws import replicate_weights
from study.respondents import Respondents

from .test_mca import METHODS, MISSING, survey

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


@pytest.mark.parametrize("missing", MISSING)
@pytest.mark.parametrize("method", METHODS)
def test_replicates_equal_refits_on_the_same_weights(method, missing):
    answers = survey(800, traits=(0.55, 0.44), missing=0.04)
    mca = ia.MCA(2, method, ["q1:2"], missing).fit(answers)
    sample = mca._design.sample(mca._solution.table.answers)
    design, distinct = sample.design, pd.DataFrame(sample.answers.codes.T, columns=answers.columns)
    copies = np.rint(replicate_weights(design, ia.kernels.Plan(3, seed=4)) * (1 - 1 / len(answers)))

    boot = mca.bootstrap(3, random_state=4)

    for drawn, eigenvalues, total in zip(copies, boot.eigenvalues, boot.total_inertias, strict=True):
        refit = ia.MCA(2, method, ["q1:2"], missing).fit(distinct.mask(distinct == 4), frequency=drawn)
        iterative = method == "joint" or missing == "impute"
        np.testing.assert_allclose(
            [*eigenvalues, total],
            [*refit.eigenvalues_, refit.total_inertia_],
            rtol=2e-4 if iterative else 1e-10,
        )


def test_frequencies_equal_repeated_rows_in_tests_and_regions_on_any_threads():
    answers, counts = survey(), np.random.default_rng(0).integers(0, 4, 300)
    counted = ia.MCA(2).fit(answers, frequency=counts)
    repeated = ia.MCA(2).fit(answers.loc[answers.index.repeat(counts)[::-1]])

    one, other = (
        model.test(199, random_state=1, n_jobs=jobs) for model, jobs in ((counted, 1), (repeated, 3))
    )
    pd.testing.assert_frame_equal(one.axes, other.axes)
    np.testing.assert_array_equal(one.total.null, other.total.null)
    one, other = (
        model.bootstrap(999, random_state=1, n_jobs=jobs) for model, jobs in ((counted, 1), (repeated, 3))
    )
    pd.testing.assert_frame_equal(one.columns.ellipses, other.columns.ellipses)


def test_clusters_of_identical_individuals_count_once():
    answers = survey(400, traits=(0.9,))
    cloned = answers.loc[answers.index.repeat(9)]
    plain, clustered, naive = (
        ia.MCA(2).fit(data, **design).bootstrap(4000, random_state=0)
        for data, design in ((answers, {}), (cloned, {"clusters": cloned.index.to_numpy()}), (cloned, {}))
    )

    spread = plain.eigenvalues[:, 0].std()
    assert (clustered.unit, naive.unit) == ("clusters", "individuals")
    assert clustered.eigenvalues[:, 0].std() == pytest.approx(spread, rel=0.06)
    assert naive.eigenvalues[:, 0].std() == pytest.approx(spread / 3, rel=0.1)


def test_strata_that_fix_the_answers_leave_no_variation():
    answers = survey(400, 3, 2)
    boot = ia.MCA(1).fit(answers, strata=answers.astype(str).sum(axis=1)).bootstrap(50, random_state=0)
    np.testing.assert_allclose(boot.eigenvalues, boot.intervals["eigenvalue"].iloc[0])


def test_the_permutation_null_of_two_questions_is_that_of_their_table():
    answers = survey(60, 2, 3, (0.7,))
    table = ia.independence_test(
        pd.crosstab(answers["q0"], answers["q1"]), "monte_carlo", n_resamples=40_000, random_state=0
    )
    assert ia.MCA().fit(answers).test(40_000, n_axes=0, random_state=0).pvalue == pytest.approx(
        table.pvalue, abs=6 * table.standard_error
    )


@pytest.mark.parametrize("scheme", ["permutation", "bootstrap"])
def test_two_traits_give_two_real_axes_and_break_offs_none(scheme):
    real = ia.MCA().fit(survey(1500, traits=(0.55, 0.44))).test(199, scheme=scheme, random_state=0)
    answers = Respondents(1500, 24, 4, (), "break-offs")(np.random.default_rng(0))[0]

    assert real.axes["significant"].tolist() == [True, True, False]
    assert ia.MCA().fit(answers).test(199, scheme=scheme, random_state=0).n_significant == 0


def test_ellipses_of_pure_noise_hold_the_origin_and_are_flagged():
    with pytest.warns(ia.InerciaWarning, match="not significant"):
        boot = ia.MCA(2).fit(survey(500, 10, 4, ())).bootstrap(499, random_state=0)
    assert boot.columns.contains([0, 0]).mean() >= 0.9


@pytest.mark.parametrize("missing", MISSING)
def test_individuals_get_regions_only_on_request(missing):
    mca = ia.MCA(2, missing=missing).fit(survey(1500, traits=(0.6, 0.39), missing=0.01))
    with pytest.raises(ValueError, match="individuals=True"):
        _ = mca.bootstrap(9).rows

    boot = mca.bootstrap(99, individuals=[5, 2], random_state=0)

    np.testing.assert_allclose(boot.rows.ellipses[["Dim1", "Dim2"]], mca.rows_.coordinates.loc[[5, 2]])
    assert boot.rows.ellipses["semi_major"].between(0.01, 1.5).all()
    for axes, shape in (((1, 2), "ellipses"), ((1,), "hulls")):
        labels = {text.get_text() for text in mca.plot(axes, regions=boot, shape=shape).texts}
        assert labels - {""} == set(mca.columns_.labels)


def test_rare_answers_that_never_meet_by_chance_are_no_association():
    # They are expected to meet 2.25 times, so one sample in ten is like this. Pearson's p-value is 0.11.
    answers = pd.DataFrame({"a": list("nny"), "b": list("nyn")})
    design = {"frequency": [810, 45, 45], "sample_weight": [1, 1.01, 1.01]}
    stacked = ia.crosstab(answers.assign(again=answers["b"]), "a", ["b", "again"], **design)

    for model in (ia.MCA().fit(answers, **design), ia.CA().fit(stacked)):
        assert 0.05 < model.test(random_state=0).pvalue < 0.35
