import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from matplotlib.patches import Ellipse

import inercia as ia
from study.populations import Sites, with_singular_values

quiet = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")


def test_replicate_eigenvalues_have_the_known_upward_bias(drugs):
    boot = ia.CA(2).fit(drugs).bootstrap(20_000, regions=False, random_state=0)

    assert boot.eigenvalues.shape == (20_000, 2)
    assert boot.eigenvalues[:, 0].mean() == pytest.approx(0.1008, abs=3e-4)  # From a simulation in NumPy.
    assert boot.intervals.loc["Dim1", ["lower", "upper"]].mean() < boot.intervals.loc["Dim1", "eigenvalue"]
    with pytest.raises(ValueError, match="regions=True"):
        _ = boot.rows


def test_the_partial_bootstrap_converges_to_the_delta_ellipses(caith):
    ca = ia.CA(2).fit(caith)
    boot, delta = ca.bootstrap(200_000, method="partial", random_state=0), ca.delta_regions()
    for side in ("rows", "columns"):
        sizes = ["semi_major", "semi_minor"]
        np.testing.assert_allclose(
            getattr(boot, side).ellipses[sizes], getattr(delta, side).ellipses[sizes], rtol=0.015
        )


def test_total_regions_approach_the_delta_method_with_moving_axes(caith):
    table = 1000 * caith.to_numpy(float)
    points = ia.CA(2).fit(table).rows_.coordinates.to_numpy()
    steps = np.eye(table.size).reshape(-1, *table.shape)
    slopes = np.array([ia.CA(2).fit(table + step).rows_.coordinates.to_numpy() - points for step in steps])
    expected = np.einsum("c,cpa,cpb->pab", table.ravel(), slopes, slopes)

    covariances = ia.CA(2).fit(table).bootstrap(100_000, random_state=0).rows.covariances

    np.testing.assert_allclose(covariances, expected, atol=0.02 * expected.max())


def test_contains_agrees_with_the_tabulated_ellipses(caith):
    regions = ia.CA().fit(caith).bootstrap(999, random_state=0).rows
    shapes = [
        Ellipse((e.Dim1, e.Dim2), 2 * e.semi_major, 2 * e.semi_minor, angle=e.angle)
        for e in regions.ellipses.itertuples()
    ]
    for turn in np.arange(7):
        edge = np.array(
            [shape.get_patch_transform().transform([np.cos(turn), np.sin(turn)]) for shape in shapes]
        )
        centres = regions.centres[:, :2]
        assert regions.contains(centres + 0.999 * (edge - centres)).all()
        assert not regions.contains(centres + 1.001 * (edge - centres)).any()


def test_contains_matches_a_frame_by_label(caith):
    ca = ia.CA().fit(caith)
    regions = ca.bootstrap(999, random_state=0).rows

    assert regions.contains(ca.rows_.coordinates.iloc[:0:-1, ::-1]).to_dict() == dict.fromkeys(
        ["dark", "medium", "light"], True
    )
    with pytest.raises(ValueError, match="pairs"):
        regions.contains(np.zeros((3, 2)))


@pytest.mark.parametrize("method", ["total", "ringrose", "partial"])
def test_hulls_hold_their_share_and_match_the_ellipses_of_large_counts(caith, method):
    regions = ia.CA().fit(10 * caith).bootstrap(12_000, method=method, confidence=0.9, random_state=0).columns
    for label, hull in regions.hulls.items():
        x, y = hull.to_numpy().T
        area = (x @ np.roll(y, -1) - y @ np.roll(x, -1)) / 2
        assert 0.9 <= hull.attrs["share"] < 0.91
        assert area == pytest.approx(regions.ellipses.loc[label, "area"], rel=0.1)


@quiet
@pytest.mark.parametrize("method", ["total", "ringrose", "partial"])
def test_rows_that_vanish_are_counted_and_leave_no_nan(caith, method):
    caith.loc["rare"] = [0, 1, 0, 0, 0]
    boot = ia.CA().fit(caith).bootstrap(10_000, method=method, random_state=0)

    assert boot.vanished_rows["rare"] == pytest.approx(10_000 / np.e, abs=200)
    assert not boot.vanished_rows.drop("rare").any()
    assert "'rare'" in repr(boot)
    for frame in (boot.rows.ellipses, boot.rows.hulls["rare"], boot.intervals, boot.contribution_intervals()):
        assert np.isfinite(frame.to_numpy(float)).all()


@quiet
@pytest.mark.parametrize(
    "table", [[[1, 0], [0, 1]], np.eye(4), [[1, 1], [0, 1]], [[9, 0, 0], [0, 1, 1]]], ids=str
)
@pytest.mark.parametrize("n_resamples", [1, 200])
@pytest.mark.parametrize("unit", ["counts", "rows"])
def test_tiny_tables_leave_no_nan(table, n_resamples, unit):
    ca = ia.CA().fit(table)
    boot = ca.bootstrap(n_resamples, unit=unit, random_state=0)
    frames = (
        boot.rows.ellipses,
        *boot.columns.hulls.values(),
        boot.intervals,
        ca.test(n_resamples, unit=unit).axes,
    )
    assert all(np.isfinite(frame.to_numpy(float)).all() for frame in frames)


def test_close_axes_are_rotated_together_and_reported():
    ca = ia.CA(2).fit(np.random.default_rng(0).poisson(with_singular_values([0.2, 0.2], 4000)))
    with pytest.warns(ia.InerciaWarning, match="Axes 1 and 2 are too close.*rotation"):
        boot = ca.bootstrap(random_state=0)

    assert boot.axes["rotated"].all()
    assert not boot.rows.ellipses["supported"].any()
    # Matched by signs alone, the regions would be arcs as long as the map's radius, about 0.28.
    assert boot.rows.ellipses["semi_major"].max() < 0.13


def test_noise_is_flagged_and_not_rotated():
    ca = ia.CA(2).fit(np.random.default_rng(1).poisson(50, (8, 6)))
    with pytest.warns(ia.InerciaWarning, match="Axes 1 and 2 are not significant"):
        boot = ca.bootstrap(random_state=0)
    assert not boot.axes[["rotated", "supported"]].any(axis=None)


@quiet
def test_whole_rows_ignore_the_scale_of_the_counts():
    table = Sites(80, 6, 100, "gamma", [0.9])(np.random.default_rng(0))
    once, scaled = (
        ia.CA(2).fit(cells).bootstrap(999, unit="rows", random_state=0) for cells in (table, table / 7)
    )

    pd.testing.assert_frame_equal(once.columns.ellipses, scaled.columns.ellipses)
    assert once.vanished_rows.mean() == pytest.approx(999 / np.e, rel=0.02)
    with pytest.raises(ValueError, match='method="total"'):
        _ = ia.CA(2).fit(table).bootstrap(99, unit="rows", method="partial").rows


def test_the_recorded_seed_repeats_a_bootstrap_on_any_threads_and_after_pickling(caith):
    ca = ia.CA().fit(caith)
    first = ca.bootstrap(20_001, n_jobs=1)
    again = pickle.loads(pickle.dumps(ca.bootstrap(20_001, random_state=first.seed, n_jobs=5)))

    np.testing.assert_array_equal(again.eigenvalues, first.eigenvalues)
    pd.testing.assert_frame_equal(again.rows.ellipses, first.rows.ellipses, check_exact=True)
    pd.testing.assert_frame_equal(again.rows.hulls["blue"], first.rows.hulls["blue"], check_exact=True)
    np.testing.assert_array_equal(
        ca.bootstrap(99, regions=False, random_state=first.seed).eigenvalues, first.eigenvalues[:99]
    )


def test_only_the_eigenvalues_grow_with_the_replicates(caith):
    ca = ia.CA(2).fit(caith)
    tracemalloc.start()
    boot = ca.bootstrap(500_000, random_state=0)
    _ = boot.rows.ellipses, boot.rows.hulls
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert peak < 500_000 * 3 * 8 + 8e6
