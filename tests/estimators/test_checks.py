"""scikit-learn's own checks, and the exceptions that docs/scikit-learn.md lists."""

import re
from typing import NamedTuple

import pytest
import sklearn
from packaging.version import parse as parse_version
from sklearn.utils import estimator_checks
from sklearn.utils.estimator_checks import check_estimator

import inercia as ia
from inercia import recode

from .methods import ESTIMATORS

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


class Excuse(NamedTuple):
    """Each of the ``checks`` must fail, and with an error that matches ``refusal``."""

    reason: str
    refusal: str
    checks: str


WEIGHTS = "sample_weight_equivalence_on_dense_data"
COUNTS_ROWS = Excuse("Sampling weights do not add to n, as repeated rows do", "not equivalent", WEIGHTS)
RENUMBERED = Excuse(
    "It shuffles the rows, and clusters are numbered by their first", "not equivalent", WEIGHTS
)
TOO_WIDE = Excuse("It has 30 columns for 27 rows", "needs more rows|only 27 rows", WEIGHTS)
NOT_LEVELS = Excuse("It gives fractions for categories", "was not in the fit", WEIGHTS)
NOT_WHOLE = Excuse("It gives fractions only", "No column suits", f"{WEIGHTS} positive_only_tag_during_fit")
LACKS_A_COLUMN = Excuse(
    "The model names a second column", "names .?.?1.*which is (not|neither) a", "fit2d_1feature"
)
SPARE_COLUMN = Excuse(
    "It drops the column that no group has", "does not raise an error", "transformer_general"
)
NOT_DISTANCES = Excuse(
    "Its matrix is not square, or has no diagonal of zeros",
    "must be (a )?square|to itself",
    "estimators_nan_inf positive_only_tag_during_fit",
)
POINTS_ONLY = Excuse("It gives points whatever the metric", "must be a square", "clustering")
PART_OF_A_SQUARE = Excuse(
    "It transforms some of the rows, or moves them without their columns",
    "expecting 10|not invariant|at least two rows|square one",
    "estimators_nan_inf methods_sample_order_invariance methods_subset_invariance fit_idempotent",
)
PREDICTS_FROM_Y = Excuse(
    "It gives predict the table, in place of the predictors",
    "not the table|Did not raise|does not check for consistency",
    """n_features_in_after_fitting estimators_dtypes dtype_object estimators_nan_inf estimators_pickle
    f_contiguous_array_estimator methods_sample_order_invariance methods_subset_invariance dict_unchanged
    fit_idempotent fit2d_predict1d""",
)
TEXT = Excuse(
    "It subtracts one result from another, and classes are text",
    "unsupported operand|'isfinite' not supported",
    """pipeline_consistency estimators_pickle transformer_data_not_an_array transformer_general
    methods_sample_order_invariance methods_subset_invariance fit_idempotent""",
)
WEIGHTED_TEXT = TEXT._replace(checks=f"{TEXT.checks} {WEIGHTS}")
UNIDENTIFIED = Excuse(
    "Two common factors need five variables, and it has fewer",
    "too many common factors",
    """fit_score_takes_y estimators_overwrite_params estimators_fit_returns_self readonly_memmap_input
    n_features_in_after_fitting positive_only_tag_during_fit sample_weights_pandas_series
    sample_weights_not_an_array sample_weights_list sample_weights_shape sample_weights_not_overwritten
    pipeline_consistency estimators_nan_inf estimators_pickle f_contiguous_array_estimator
    transformer_data_not_an_array transformer_general transformer_preserve_dtypes transformer_n_iter
    dict_unchanged fit_idempotent fit_check_is_fitted n_features_in""",
)


class Codes:
    """Numbers the classes of a recoding, so that the checks can compare them."""

    def transform(self, X):
        return (
            super()
            .transform(X)
            .apply(lambda column: column.cat.codes if column.dtype == "category" else column)
        )


class MeanSdCodes(Codes, recode.MeanSdClasses): ...


class QuantileCodes(Codes, recode.QuantileClasses): ...


class LimitCodes(Codes, recode.LimitClasses): ...


class MergedCodes(Codes, recode.MergeRare): ...


class WithoutPredict(ia.CanonicalCA):
    predict = property()


EXCEPTIONS = {
    ia.CA(): [],
    ia.NonSymmetricCA(): [],
    ia.SquareCA(): [PART_OF_A_SQUARE],
    ia.CanonicalCA(): [PREDICTS_FROM_Y],
    WithoutPredict(): [],
    ia.MCA(): [NOT_LEVELS],
    ia.PCA(): [],
    ia.PCA(scale=False, missing="impute"): [],
    ia.FAMD(): [],
    ia.MFA(groups={"a": [0], "b": [1]}): [LACKS_A_COLUMN, SPARE_COLUMN],
    ia.MDS(): [],
    ia.MDS(metric="cityblock"): [],
    ia.MDS(metric="precomputed"): [NOT_DISTANCES],
    ia.FactorAnalysis(): [UNIDENTIFIED, TOO_WIDE],
    ia.FactorAnalysis(1, "principal_components"): [],
    ia.CFA("f =~ 0 + 1*1; 0 ~~ a*0; 1 ~~ a*1"): [LACKS_A_COLUMN],
    ia.KMeans(n_init=1): [RENUMBERED],
    ia.HierarchicalClustering(): [],
    ia.HierarchicalClustering(metric="precomputed"): [NOT_DISTANCES, POINTS_ONLY],
    ia.DiscriminantAnalysis(): [],
    ia.LinearRegression(): [TOO_WIDE],
    ia.LogisticRegression(): [TOO_WIDE],
    ia.Mediation(): [TOO_WIDE],
    ia.PLS(): [COUNTS_ROWS],
    ia.PLS(scale=False): [],
    ia.PCR(): [COUNTS_ROWS],
    ia.PCR(10, scale=False): [],
    ia.SegmentationTree(): [COUNTS_ROWS],
    ia.SegmentationTree(response="numeric", alpha=None, min_leaf=1): [],
    ia.SegmentationTree(response="categorical", alpha=None, min_leaf=1): [],
    recode.DoubleRanks(): [COUNTS_ROWS],
    recode.DoubleRatings(-1000, 1000): [],
    recode.MeanSdClasses(): [WEIGHTED_TEXT],
    MeanSdCodes(): [COUNTS_ROWS],
    recode.QuantileClasses(): [WEIGHTED_TEXT],
    QuantileCodes(): [COUNTS_ROWS],
    recode.LimitClasses([0.5]): [WEIGHTED_TEXT],
    LimitCodes([0.5]): [],
    recode.MergeRare(): [TEXT, NOT_WHOLE],
    MergedCodes(): [NOT_WHOLE],
}
if parse_version(sklearn.__version__) >= parse_version("1.9"):  # Older checks have groups too small for it.
    EXCEPTIONS[ia.DiscriminantAnalysis(method="quadratic")] = []


def test_no_estimator_is_left_out():
    assert {type(estimator) for estimator in EXCEPTIONS} >= set(ESTIMATORS)


@pytest.mark.parametrize("estimator", EXCEPTIONS, ids=repr)
def test_just_the_listed_checks_fail_and_for_the_reasons_given(estimator):
    excuses = {f"check_{name}": one for one in EXCEPTIONS[estimator] for name in one.checks.split()}
    faults = {}
    for result in check_estimator(estimator, on_fail=None, on_skip=None):
        name, error = result["check_name"], result["exception"]
        said = f"{error!r} {getattr(error, '__cause__', '')!r} {getattr(error, '__context__', '')!r}"
        if name not in excuses and result["status"] == "failed":
            faults[name] = said
        elif name in excuses and not re.search(excuses[name].refusal, said):
            faults[name] = f"Not so that: {excuses[name].reason}. {said}"
    assert not faults
    # Older versions of scikit-learn lack a few checks.
    assert sum(not hasattr(estimator_checks, name) for name in excuses) <= 1
