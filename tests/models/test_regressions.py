"""What holds for linear and logistic regression and mediation alike."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone

import inercia as ia
from inercia.kernels._draws import replicate_weights
from study import mediation, regression

from .births import BIRTHS

DATA = BIRTHS[["smoke", "lwt", "age", "low"]].sample(frac=1, random_state=0)
MODELS = [ia.LinearRegression(), ia.LogisticRegression(), ia.Mediation()]
every_model = pytest.mark.parametrize("model", MODELS, ids=repr)
COUNTS = np.random.default_rng(0).integers(0, 4, len(DATA))
VILLAGES = np.arange(len(DATA)) % 20


def main_table(model):
    return model.effects_ if isinstance(model, ia.Mediation) else model.coefficients_


def results(model):
    test = model.test(199, random_state=0)
    tables = (
        main_table(model),
        model.bootstrap(199, random_state=0).intervals,
        [*test.tables().values()][1].iloc[:, :2],
    )
    return np.concatenate([table.to_numpy().ravel() for table in tables])


@every_model
@pytest.mark.parametrize("design", [{}, {"sample_weight": "w"}, {"clusters": "w"}], ids=str)
def test_frequencies_equal_repeated_rows_in_any_order(model, design):
    data = DATA.assign(w=VILLAGES + 1) if design else DATA
    repeated = data.iloc[np.repeat(np.arange(len(DATA)), COUNTS)[::-1]]
    counted = clone(model).fit(
        data.mask(np.c_[COUNTS == 0].repeat(data.shape[1], 1) & (data.columns == "age")),
        "low",
        frequency=COUNTS,
        **design,
    )
    assert_allclose(results(counted), results(clone(model).fit(repeated, "low", **design)), rtol=1e-7)


@every_model
def test_later_changes_to_the_data_and_threads_change_no_bit(model):
    X = DATA.iloc[:, :3].to_numpy(float, copy=True)
    fitted = clone(model).fit(X, DATA.low.to_numpy())
    before = fitted.bootstrap(3000, random_state=1, n_jobs=1).replicates
    X[:] = 0
    assert before.equals(fitted.bootstrap(3000, random_state=1, n_jobs=2).replicates)


@pytest.mark.parametrize(
    ("model", "columns", "options"),
    [
        (ia.LinearRegression(), ["age", "lwt"], {}),
        (ia.LinearRegression(), ["smoke"], {}),
        (ia.LinearRegression(), ["smoke", "age", "lwt"], {"standardized": True}),
        (ia.LogisticRegression(), ["smoke", "age", "lwt"], {}),
        (ia.Mediation(), ["smoke", "age"], {}),
        (ia.Mediation(covariates="ftv"), ["smoke", "ftv", "age", "lwt"], {"standardized": True}),
    ],
)
@pytest.mark.parametrize(
    "design", [{}, {"clusters": VILLAGES, "sample_weight": COUNTS + 1}], ids=["simple", "survey"]
)
def test_a_replicate_is_a_fit_to_reweighted_rows(model, columns, options, design):
    model.fit(BIRTHS[columns], BIRTHS.low, **design)
    replicates = model.bootstrap(99, random_state=5, **options).replicates
    cells, laid_out = model._observations.distinct()
    rows = pd.DataFrame(cells, columns=model._triangle.labels)
    for number, weights in enumerate(replicate_weights(laid_out, ia.kernels.Plan(5, 5))):
        refit = clone(model).fit(rows[columns], rows.low, weights)
        table = refit.effect_sizes_ if options and hasattr(refit, "anova") else main_table(refit)
        assert_allclose(replicates.loc[number], table["standardized" if options else "estimate"], rtol=1e-7)


@every_model
def test_replicates_that_lack_a_rare_level_are_counted(model):
    data = DATA.assign(rare=DATA.index.isin([85, 4]))
    with pytest.warns(ia.InerciaWarning, match="replicates are left out.*too narrow"):
        result = clone(model).fit(data, "low").bootstrap(999, random_state=0)
    # Without both rows the column is constant, and without either one a logistic fit is separated.
    absent = (1 - np.array([1, 2]) / 189) ** 188
    expected = 2 * absent[0] - absent[1] if isinstance(model, ia.LogisticRegression) else absent[1]
    assert result.n_failed / 999 == pytest.approx(expected, abs=0.05)


def test_ties_are_found_in_spite_of_rounding():
    model = ia.LinearRegression().fit([[0], [0], [0], [1], [1], [1]], [0.1, 0.2, 0.4, 5.1, 5.3, 5.4])
    for robust in (True, False):
        assert model.test(robust=robust, random_state=0).pvalue == pytest.approx(2 / 20, abs=0.01)


def test_the_usual_statistic_gives_the_p_values_of_f_in_a_large_sample():
    model = ia.LinearRegression("bwt ~ age + ftv + ptl").fit(BIRTHS)
    assert_allclose(
        model.test(robust=False, random_state=0).terms["pvalue"], model.anova()["pvalue"][:3], atol=0.015
    )


@pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
def test_a_small_part_of_the_study():
    """Its bounds allow for few samples. Here the usual t rejects a fifth of true nulls."""
    size, power, _, coverage, _ = regression.measure(regression.Population(False, 50, "unequal"), 150)
    assert size < 0.1
    assert power > 0.6
    assert coverage.min() > 0.89
    found, *_, coverage, _ = mediation.measure(mediation.Population(100, 0.6, 0, "unequal, skewed"), 100)
    assert found < 0.11
    assert coverage > 0.88
