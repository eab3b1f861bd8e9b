import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from inercia.models._confusion import Confusion


@pytest.mark.parametrize("weighted", [False, True])
def test_counts_and_rates_are_those_of_scikit_learn(weighted):
    rng = np.random.default_rng(0)
    observed, predicted = rng.integers(4, size=200), rng.integers(3, size=200)
    options = {"sample_weight": rng.random(200) if weighted else None}

    found = Confusion.of(observed, predicted, pd.Index(["a", "b", "right", "d"]), options["sample_weight"])

    precision, recall, *_ = metrics.precision_recall_fscore_support(
        observed, predicted, average=None, zero_division=0, **options
    )
    np.testing.assert_allclose(found.counts, metrics.confusion_matrix(observed, predicted, **options))
    np.testing.assert_allclose(found.groups[["precision", "recall"]].T, [precision, recall])
    assert found.kappa == pytest.approx(metrics.cohen_kappa_score(observed, predicted, **options))
    assert f"{metrics.accuracy_score(observed, predicted, **options):.1%} right" in repr(found)
