import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import inercia as ia
from inercia.models._confusion import Confusion

from .cases import CASES, check_figure, data_file

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


def agree(ours, stored):
    values = np.asarray(stored["values"] if isinstance(stored, dict) else stored)
    np.testing.assert_allclose(np.asarray(ours, float), values, rtol=1e-9)


def discriminant(name, **options):
    case = CASES[name]
    data = pd.read_csv(data_file(case), **options)
    return ia.DiscriminantAnalysis(priors="equal").fit(data, case["options"]["group"]), case["reference"]


@pytest.mark.parametrize(("name", "index"), [("carpentier_iris_lda", None), ("discriminant_ten_cases", 0)])
def test_discriminant_analysis(name, index):
    model, reference = discriminant(name, index_col=index)
    functions = model.classification_functions()
    functions.loc["constant"] -= np.log(model.priors_)

    agree(model.eigenvalues_, reference["eigenvalues"])
    agree(model.coefficients_, reference["coefficients_unit_within_variance"])
    agree(functions, reference["classification_functions_without_prior_term"])
    wilks = reference["wilks_lambda"], reference["rao_f"], *reference["rao_df"], reference["rao_p_value"]
    agree(model.manova_.loc["Wilks"], wilks)
    agree(
        model.axis_tests_[["chi_square", "df"]].T,
        [reference["bartlett_chi_squares"], reference["bartlett_df"]],
    )
    agree(model.box_m().iloc[:3], [reference[key] for key in ("box_m", "box_chi_square", "box_df")])
    agree(model.confusion().counts, reference["confusion"])


def test_fishers_function_of_the_ten_cases():
    model, reference = discriminant("discriminant_ten_cases", index_col=0)
    function = model.fisher_function()

    agree(function.mean_scores, reference["group_mean_scores"])
    agree(function.cut_point, reference["cut_point"])
    agree(model.mahalanobis().loc[1, 2], reference["mahalanobis_squared"])
    data = pd.read_csv(data_file(CASES["discriminant_ten_cases"]), index_col=0)
    slopes = np.linalg.lstsq(data.assign(Grupo=1), data["Grupo"])[0][:3]
    agree(slopes / function.coefficients, reference["regression_to_discriminant_ratio"])


def test_the_confusion_matrix_of_school_tracks():
    case = CASES["carpentier_confusion"]
    table = pd.read_csv(data_file(case), index_col=0)
    observed, predicted = np.indices(table.shape).reshape(2, -1)

    confusion = Confusion.of(observed, predicted, table.index, table.to_numpy().ravel())

    check_figure(case["figures"][0], confusion.groups["observed"])
    check_figure(case["figures"][1], 100 * confusion.groups["recall"])
    agree(100 * confusion.accuracy, case["reference"]["overall_percent_correct"])


@pytest.fixture
def food():
    data = pd.read_csv(data_file(CASES["rivas_mds_equals_pca"]), index_col=0)
    return (data - data.mean()) / data.std(ddof=0)


@pytest.mark.parametrize("metric", ["euclidean", "precomputed"])
def test_scaling_of_euclidean_distances_is_pca(food, metric):
    reference = CASES["rivas_mds_equals_pca"]["reference"]

    model = ia.MDS(metric=metric).fit(food if metric == "euclidean" else pdist(food))

    agree(model.spectrum() * len(food), reference["eigenvalues"])
    for other in (np.array(reference["coordinates"]["values"]), ia.PCA(2).fit_transform(food).to_numpy()):
        agree(model.rows_.coordinates * np.sign(model.rows_.coordinates.iloc[0] * other[0]), other)
    agree(
        model.goodness_of_fit(), [*2 * [reference["goodness_of_fit"]], reference["loss_over_ordered_pairs"]]
    )


@pytest.mark.parametrize(
    ("metric", "key"),
    [("cityblock", "manhattan_distances"), ("sqeuclidean", "squared_euclidean_as_dissimilarities")],
)
def test_additive_constants(food, metric, key):
    reference = CASES["rivas_mds_equals_pca"]["reference"][key]

    agree(ia.MDS(metric=metric).fit(food).smallest_eigenvalue() * len(food), reference["smallest_eigenvalue"])
    for constant in ("triangle", "cailliez", "lingoes"):
        found = ia.MDS(metric=metric, additive_constant=constant).fit(food).additive_constant_
        assert found == pytest.approx(reference[f"{constant}_constant"], rel=1e-9, abs=1e-12)
