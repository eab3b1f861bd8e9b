import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import inercia as ia

quiet = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
CLOUDS = ("rows_", "columns_", "supplementary_rows_", "supplementary_columns_")


def topics(rows, columns, mean=0.3, strength=2.0, seed=0):
    rates = 1 + strength * (np.arange(rows)[:, None] % 3 == np.arange(columns) % 3) * (
        1 + np.arange(columns) % 3
    )
    return np.random.default_rng(seed).poisson(mean * rates / rates.mean())


def assert_same_fit(ours, dense):
    np.testing.assert_allclose(ours.eigenvalues_, dense.eigenvalues_, rtol=1e-10)
    assert ours.total_inertia_ == pytest.approx(dense.total_inertia_, rel=1e-11)
    assert ours.notes_ == dense.notes_
    for name in CLOUDS:
        for result in ("coordinates", "cos2", "contributions", "inertias"):
            pair = (getattr(getattr(model, name), result) for model in (ours, dense))
            np.testing.assert_allclose(*pair, atol=1e-8, err_msg=f"{name}{result}")


@pytest.mark.parametrize(
    "layout", ["csr_array", "csc_array", "coo_matrix", "lil_array", "dok_array", "dia_array"]
)
def test_every_layout_of_a_tiny_table_equals_dense(layout):
    table = np.array([[2, 0, 1], [0, 3, 1], [1, 1, 0]])
    assert_same_fit(ia.CA().fit(getattr(sparse, layout)(table)), ia.CA().fit(table))


@quiet
@pytest.mark.parametrize("shape", [(400, 150), (150, 400), (300, 20)], ids=["tall", "wide", "narrow"])
@pytest.mark.parametrize(
    "model",
    [
        ia.CA,
        lambda: ia.CA(3, [1, 7], [0, 4]),
        lambda: ia.CA(3, [1], [0], subset_rows=range(5, 140), subset_columns=range(2, 19)),
        lambda: ia.NonSymmetricCA(3, [1], [0]),
    ],
    ids=["plain", "supplementary", "subset", "nonsymmetric"],
)
def test_sparse_equals_dense(shape, model):
    table = topics(*shape)
    table[3], table[:, 5] = 0, 0
    ours, dense = model().fit(sparse.csr_array(table)), model().fit(table)
    assert_same_fit(ours, dense)
    np.testing.assert_allclose(ours.transform(sparse.coo_array(table)), dense.transform(table), atol=1e-8)
    np.testing.assert_allclose(ours.leave_out([10]), dense.leave_out([10]), atol=1e-4)
    pd.testing.assert_frame_equal(ours.cell_inertias_, dense.cell_inertias_)


def test_a_flat_spectrum_is_exact():
    table = topics(900, 500, strength=0)
    ours = ia.CA(10).fit(sparse.csr_array(table))
    exact = np.linalg.svd(ia.kernels.standardized_residuals(table).values, compute_uv=False) ** 2
    np.testing.assert_allclose(ours.eigenvalues_, exact[:10], rtol=1e-11)
    np.testing.assert_allclose(ours.spectrum(), exact[:-1], atol=1e-13)


@pytest.mark.parametrize("blocks", [3, 7, 40])
def test_blocks_give_the_axes_of_the_dense_rule(blocks):
    parts = [1 + topics(9, 300 // blocks, seed=k % 5) for k in range(blocks)]
    table = sparse.block_diag([sparse.coo_array(part) for part in parts])
    with pytest.warns(ia.InerciaWarning, match=f"{blocks} blocks"):
        ours, dense = ia.CA(8).fit(table), ia.CA(8).fit(table.toarray())
    assert np.count_nonzero(ours.eigenvalues_ > 1 - 1e-12) == min(blocks - 1, 8)
    assert_same_fit(ours, dense)


@quiet
@pytest.mark.parametrize("count", [2, 12])
def test_a_tie_wider_than_the_solvers_block_is_found_whole(count):
    table = np.kron(np.eye(10) + 0.1, 1 + topics(30, 25))
    ours = ia.CA(count).fit(sparse.csr_array(table))
    np.testing.assert_allclose(ours.eigenvalues_[:9], 0.25, rtol=1e-10)
    assert_same_fit(ours, ia.CA(count).fit(table))


@pytest.mark.parametrize("rank", [0, 2])
def test_axes_stop_at_the_rank(rank):
    rng = np.random.default_rng(1)
    table = sparse.csr_array(rng.random((200, rank + 1)) @ rng.random((rank + 1, 150)))
    with pytest.warns(ia.InerciaWarning, match="proportional") if rank == 0 else np.errstate():
        assert ia.CA(5).fit(table).eigenvalues_.size == rank


def test_totals_are_set_aside():
    table = topics(30, 20, mean=1)
    table = np.column_stack([table, table.sum(axis=1)])
    with pytest.warns(ia.InerciaWarning, match="holds the totals"):
        ours = ia.CA().fit(sparse.csr_array(np.vstack([table, table.sum(axis=0)])))
    np.testing.assert_allclose(ours.eigenvalues_, ia.CA().fit(table[:, :-1]).eigenvalues_)


@pytest.mark.parametrize("value", [-1, np.nan, np.inf])
@pytest.mark.parametrize("shape", [(4, 9), (9, 4)])
def test_a_bad_cell_is_named(value, shape):
    table = np.ones(shape)
    table[2, 3] = value
    with pytest.raises(ValueError, match="row 2, column 3"):
        ia.CA().fit(sparse.coo_array(table))


@pytest.mark.parametrize(
    "table", [sparse.coo_array(np.ones(3)), sparse.eye_array(3) * 1j, sparse.csr_array((3, 3))]
)
def test_what_is_not_a_table_is_refused(table):
    with pytest.raises(ValueError, match="two"):
        ia.CA().fit(table)


@quiet
def test_repeated_and_zero_cells_are_tidied_on_a_copy():
    data, columns = np.array([200, 0, 100, 5, 7, 1, 2, 9], np.uint8), np.array([1, 0, 1, 2, 0, 1, 2, 0])
    table = sparse.csr_array((data.copy(), columns.copy(), [0, 4, 6, 8]))
    ours = ia.CA().fit(table)
    assert (table.data == data).all()
    assert (table.indices == columns).all()
    assert ours.table_.to_numpy().tolist() == [[0, 300, 5], [7, 1, 0], [9, 0, 2]]


def test_a_frame_of_sparse_columns_keeps_its_labels():
    frame = pd.DataFrame(topics(500, 210)).rename(index="d{}".format, columns="w{}".format)
    ours = ia.CA(2).fit(frame.astype(pd.SparseDtype(int, 0)))
    pd.testing.assert_frame_equal(
        ours.columns_.coordinates, ia.CA(2).fit(frame).columns_.coordinates, atol=1e-8
    )
    with pytest.raises(ValueError, match="no default unit"):
        ours.test()


@quiet
def test_a_table_too_large_to_be_dense_is_fitted_and_refuses_dense_results():
    rng, size = np.random.default_rng(0), 150_000
    rows = np.arange(6 * size) % size
    table = sparse.csr_array(
        (np.ones(len(rows)), (rows, rng.integers(size, size=len(rows)) // 3 * 3 + rows % 3))
    )
    tracemalloc.start()
    ca = ia.CA(2).fit(table)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150 * table.nnz
    assert "30 of 150,000" in ca.summary()
    for name in ("table_", "row_profiles_", "cell_inertias_", "liaison_rates_"):
        with pytest.raises(ValueError, match="GB"):
            getattr(ca, name)
    for method in (ca.reconstruct, ca.spectrum, ca.distances):
        with pytest.raises(ValueError, match="GB"):
            method()


@pytest.mark.parametrize("call", ["test", "bootstrap", "delta_regions"])
def test_there_is_no_default_unit(call):
    with pytest.raises(ValueError, match="no default unit"):
        getattr(ia.CA().fit(sparse.csr_array(topics(20, 10, mean=3))), call)()


@quiet
@pytest.mark.parametrize("unit", ["counts", "rows"])
def test_a_small_table_has_the_replicates_of_the_dense_one(unit):
    table = topics(20, 10, mean=3)
    ours, dense = ia.CA(2).fit(sparse.csr_array(table)), ia.CA(2).fit(table)
    for result in (
        lambda ca: ca.test(99, n_axes=2, unit=unit, random_state=0).by_axis[1].null,
        lambda ca: ca.bootstrap(99, unit=unit, random_state=0).rows.ellipses["area"],
    ):
        np.testing.assert_allclose(result(ours), result(dense), rtol=1e-8)


@pytest.mark.parametrize("unit", ["counts", "rows"])
def test_a_large_table_is_tested_and_resampled_as_sparse(unit, monkeypatch):
    table = sparse.csr_array(topics(900, 120, mean=0.15, strength=4))
    ca = pickle.loads(pickle.dumps(ia.CA(3).fit(table)))
    monkeypatch.setattr(sparse.csr_array, "toarray", lambda *_: pytest.fail("made dense"))
    assert ca.test(39, unit=unit, random_state=0).axes["significant"].tolist() == [True, True, False]
    boot = ca.bootstrap(48, unit=unit, random_state=0)
    assert boot.axes["significant"].tolist() == [True, True, False]
    assert 0.8 * ca.eigenvalues_[0] < boot.intervals["lower"].iloc[0] < ca.eigenvalues_[0]
    assert boot.columns.contains([0, 0]).mean() < 0.1
