import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.linalg
from scipy import stats

import inercia as ia
from tests.kernels.oracles import eigenvalues, structured

quiet = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
SHAPES = [(2, 2), (40, 3), (3, 40), (22, 15), (300, 110), (640, 600)]
SHAPED = {
    "flat": lambda: np.random.default_rng(0).poisson(5, (700, 620)),
    "repeated": lambda: scipy.linalg.circulant(np.arange(1, 10)),
    "repeated, large": lambda: scipy.linalg.circulant(np.random.default_rng(1).poisson(3, 601)),
    "blocks": lambda: scipy.linalg.block_diag(*(structured(4, 3, 9, seed) for seed in range(4))),
    "blocks, large": lambda: scipy.linalg.block_diag(*(structured(200, 210, 3, seed) for seed in range(3))),
    "nearly independent": lambda: np.outer([3, 4, 5, 7], [2, 9, 4]) * 10**4 + np.eye(4, 3),
}


@quiet
@pytest.mark.parametrize("name", [*SHAPES, *SHAPED], ids=str)
def test_eigenvalues_agree_with_lapack_and_axes_do_not_depend_on_how_many_are_kept(name):
    table = SHAPED[name]() if name in SHAPED else structured(*name, 9)
    expected = eigenvalues(table)

    few, every = ia.CA(3).fit(table), ia.CA(40).fit(table)

    kept = min(3, min(table.shape) - 1)
    np.testing.assert_allclose(few.eigenvalues_, expected[:kept], rtol=0, atol=1e-10 * expected[0])
    np.testing.assert_allclose(
        few.spectrum(), expected[: min(table.shape) - 1], rtol=0, atol=1e-10 * expected[0]
    )
    for side in ("rows_", "columns_"):
        whole = getattr(every, side).standard_coordinates
        np.testing.assert_allclose(getattr(few, side).standard_coordinates, whole.iloc[:, :kept], atol=1e-8)


@pytest.mark.parametrize("shape", SHAPES[:4], ids=str)
def test_the_identities_of_the_method_hold(shape):
    table = structured(*shape, 9)
    ca = ia.CA(None).fit(table)
    chi_square = stats.chi2_contingency(table, correction=False).statistic

    for inertias in (ca.eigenvalues_, ca.rows_.inertias, ca.columns_.inertias, ca.cell_inertias_.to_numpy()):
        assert inertias.sum() == pytest.approx(chi_square / table.sum(), rel=1e-12)
    for side, cloud in (("rows", ca.rows_), ("columns", ca.columns_)):
        points = cloud.coordinates.to_numpy()
        np.testing.assert_allclose(cloud.contributions.sum(), 1)
        np.testing.assert_allclose(cloud.cos2.sum(axis=1), 1)
        np.testing.assert_allclose(cloud.distances, np.linalg.norm(points, axis=1))
        np.testing.assert_allclose(
            ca.distances(side), np.linalg.norm(points[:, None] - points, axis=2), atol=1e-12
        )
    np.testing.assert_allclose(
        ca.row_profiles_ @ ca.columns_.standard_coordinates, ca.rows_.coordinates, atol=1e-12
    )
    np.testing.assert_allclose(
        ca.column_profiles_.T @ ca.rows_.standard_coordinates, ca.columns_.coordinates, atol=1e-12
    )
    np.testing.assert_allclose(ca.reconstruct(), table, atol=1e-10)


def test_a_rebuilt_table_has_the_first_axes_and_no_others(caith):
    ca = ia.CA(1).fit(caith)
    np.testing.assert_allclose(ia.CA().fit(ca.reconstruct(2)).eigenvalues_, ca.spectrum()[:2])


def test_the_optimal_scale_has_the_first_eigenvalue_as_the_variance_of_its_means(caith):
    ca = ia.CA().fit(caith)
    means = ca.column_profiles_.T @ ca.optimal_scale(of="rows")

    assert ca.columns_.masses @ means**2 == pytest.approx(ca.eigenvalues_[0])
    np.testing.assert_allclose(ca.optimal_scale(5, 1), 6 - ca.optimal_scale(1, 5))
    with pytest.raises(ValueError, match="two different"):
        ca.optimal_scale(1)


def test_leaving_out_equals_refitting(caith):
    ca, refit = ia.CA().fit(caith), ia.CA().fit(caith.drop(index="blue"))
    old, new = ca.columns_.coordinates["Dim2"], refit.columns_.coordinates["Dim2"]
    covariance = np.cov(old, new, aweights=ca.columns_.masses)

    result = ca.leave_out(rows=["blue"])

    np.testing.assert_allclose(result["eigenvalue"], [*refit.eigenvalues_, 0])
    cosine = abs(covariance[0, 1]) / np.sqrt(covariance.diagonal().prod())
    np.testing.assert_allclose(result["angle"].iloc[1:], [np.degrees(np.arccos(cosine)), 90])
    np.testing.assert_allclose(ca.stability("columns"), ia.CA().fit(caith.T).stability("rows"), atol=1e-9)


@quiet
@pytest.mark.parametrize(
    "table", [structured(9, 7, 9), SHAPED["repeated"](), SHAPED["blocks"](), [[9, 1], [1, 9]]]
)
def test_reordering_only_reorders_the_results(table):
    frame = pd.DataFrame(table)
    ca, reordered = ia.CA().fit(frame), ia.CA().fit(frame.iloc[::-1].sample(frac=1, axis=1, random_state=0))
    for side in ("rows_", "columns_"):
        pd.testing.assert_frame_equal(
            getattr(reordered, side).coordinates.sort_index(),
            getattr(ca, side).coordinates,
            atol=1e-10,
            check_index_type=False,
        )


def test_projected_lines_equal_fitted_ones_whatever_their_order_or_scale(drugs):
    ca = ia.CA().fit(drugs)
    pd.testing.assert_frame_equal(ca.transform(drugs.iloc[:, ::-1] / 3), ca.rows_.coordinates)
    pd.testing.assert_frame_equal(ca.project_columns(drugs.iloc[::-1]).cos2, ca.columns_.cos2)
    np.testing.assert_allclose(
        ca.project_rows(drugs.loc["hta"]).coordinates, ca.rows_.coordinates.loc[["hta"]]
    )
    np.testing.assert_allclose(ca.transform(drugs.to_numpy()[:1]), ca.rows_.coordinates[:1])


@quiet
def test_declared_supplementary_points_equal_later_projections(drugs):
    declared = ia.CA(supplementary_rows=["dm", "ci"], supplementary_columns="Benzo").fit(drugs)
    plain = ia.CA().fit(drugs.drop(index=["dm", "ci"], columns="Benzo"))

    later = plain.project_columns(drugs.drop(index=["dm", "ci"])[["Benzo"]])
    pd.testing.assert_frame_equal(declared.supplementary_columns_.coordinates, later.coordinates)
    pd.testing.assert_frame_equal(
        declared.supplementary_rows_.coordinates, declared.transform(drugs.loc[["dm", "ci"]])
    )
    assert not declared.supplementary_rows_.contributions.to_numpy().any()
    assert plain.supplementary_rows_.coordinates.shape == (0, 5)


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.to_numpy(),
        lambda frame: np.ascontiguousarray(frame, np.float32),
        lambda frame: frame.to_numpy().tolist(),
        lambda frame: frame.astype("Int64"),
        lambda frame: frame.astype(object),
        lambda frame: frame * 1e-200,
        lambda frame: frame * 1e200,
        lambda frame: pl.DataFrame(frame.reset_index().to_dict("list")),
    ],
    ids=["array", "float32", "lists", "nullable", "objects", "tiny", "huge", "polars"],
)
def test_every_kind_of_input_gives_the_same_result(drugs, convert):
    np.testing.assert_allclose(
        ia.CA().fit_transform(convert(drugs)), ia.CA().fit(drugs).rows_.coordinates, atol=1e-12
    )


def test_a_polars_frame_takes_its_row_labels_from_leading_text(caith):
    ca = ia.CA().fit(pl.DataFrame(caith.reset_index().to_dict("list")))
    assert list(ca.rows_.coordinates.index) == list(caith.index)


def test_the_model_and_its_input_do_not_share_memory(caith):
    table = caith.to_numpy(float, copy=True)
    table[-1, -1] = np.nan
    before = table.copy()
    ca = ia.CA(supplementary_rows=[3], supplementary_columns=[4]).fit(table)
    np.testing.assert_array_equal(table, before)

    table[:] = 1
    np.testing.assert_array_equal(ca.table_, before[:3, :4])


def test_the_summary_gives_the_published_figures(patients):
    summary = ia.CA().fit(patients).summary()
    for figure in ("820", "467.405", "73.4%", "13.5%", "D89", "A89"):
        assert figure in summary


@quiet
def test_clusters_describe_supplementary_columns_as_profiles_too(patients):
    ca = ia.CA(supplementary_columns=["A89"]).fit(patients)
    tree = ca.cluster(2)
    merged = patients.groupby(tree.labels_).sum()

    np.testing.assert_allclose(
        tree.describe(patients).means, merged.T / merged.drop(columns="A89").sum(axis=1)
    )
