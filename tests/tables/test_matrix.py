import numpy as np
import pandas as pd
import polars as pl
import pytest

from inercia.tables._matrix import CovarianceMatrix, collinear, spectrum

NAMES = ["a", "b", "c"]
FULL = pd.DataFrame([[1, 0.5, 0.2], [0.5, 1, 0.3], [0.2, 0.3, 1]], NAMES, NAMES)


@pytest.mark.parametrize(
    "matrix",
    [
        FULL.iloc[::-1],
        FULL.where(np.tri(3, dtype=bool)),
        FULL.reset_index(drop=True),
        pl.DataFrame(FULL.reset_index().to_dict("list")),
    ],
    ids=["reordered rows", "one triangle", "no row labels", "labels in a column"],
)
def test_the_usual_forms_read_alike(matrix):
    found = CovarianceMatrix.read(matrix, 50)
    assert list(found.labels) == NAMES
    np.testing.assert_array_equal(found.values, FULL)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        (FULL.iloc[:2], "must be square"),
        (FULL.rename(index={"b": "bb"}), "column 'b' but no such row"),
        (FULL.replace(0.3, np.nan), "row 'c', column 'b' is missing"),
        (FULL * np.tri(3), "'a' and 'b' it holds both 0 and 0.5"),
        (FULL - np.diag([0, 1, 0]), "diagonal holds 0 for 'b'"),
    ],
)
def test_a_bad_matrix_is_refused_by_place(matrix, message):
    with pytest.raises(ValueError, match=message):
        CovarianceMatrix.read(matrix, 50)


def test_impossible_and_collinear_variables_are_named():
    labels = pd.Index([*NAMES, "d"])
    matrix = np.eye(4)
    matrix[:3, :3] = [[1, 0.9, 0.9], [0.9, 1, -0.9], [0.9, -0.9, 1]]
    with pytest.raises(ValueError, match=r"not positive definite.* 'a', 'b', 'c':"):
        spectrum(matrix, labels)
    matrix[:3, :3] = [[1, 0, 0.6], [0, 1, 0.8], [0.6, 0.8, 1]]
    assert list(collinear(*spectrum(matrix, labels), labels)) == NAMES
