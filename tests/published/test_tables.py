import numpy as np
import pandas as pd
import pytest

import inercia as ia

from .cases import CASES, check_figure, data_file

pytestmark = pytest.mark.filterwarnings("ignore::inercia.InerciaWarning")
TABLES = [name for name, case in CASES.items() if case["method"].startswith("correspondence analysis")]
OTHER_METHODS = {"row_clustering", "square_table"}  # Compared in the tests of those methods.


def figures(table):
    ca, test = ia.CA(None).fit(table), ia.independence_test(table, "pearson")
    n, percent = table.to_numpy().sum(), 100 * ca.explained_inertia_
    means = ca.row_profiles_ @ np.arange(1, table.shape[1] + 1)
    overall = ca.rows_.masses @ means
    values = {
        "n": n,
        "rows": len(ca.rows_),
        "columns": len(ca.columns_),
        "dimensionality": len(ca.eigenvalues_),
        "total_inertia": ca.total_inertia_,
        "principal_inertias": ca.eigenvalues_,
        "chi_square": test.statistic,
        "chi_square_by_axis": n * ca.eigenvalues_,
        "df": test.df,
        "p_value": test.pvalue,
        "percent_inertia": percent,
        "percent_inertia_axis_1": percent[0],
        "percent_inertia_axes_1_2": percent[:2],
        "percent_inertia_axis_3": percent[2:3],
        "percent_inertia_plane": percent[:2].sum(),
        "cumulative_percent": percent.cumsum()[1:],
        "row_profiles": ca.row_profiles_,
        "average_row_profile": ca.columns_.masses,
        "overall_mean_with_scale_1_2_3": overall,
        "row_means_with_scale_1_2_3": means,
        "between_row_variance_with_scale_1_2_3": ca.rows_.masses @ (means - overall) ** 2,
        "expected_counts": test.expected,
        "expected_frequencies": ca.reconstruct(0) / n,
        "share_of_expected_counts_below_5": (test.expected < 5).to_numpy().mean(),
        "cell_chi_squares": n * ca.cell_inertias_,
        "observed_minus_expected": test.residuals * np.sqrt(test.expected),
        "liaison_rates": ca.liaison_rates_,
    }
    for side, cloud in (("row", ca.rows_), ("column", ca.columns_)):
        values |= {
            f"{side}_totals": n * cloud.masses,
            f"{side}_frequencies": cloud.masses,
            f"{side}_masses": cloud.masses,
            f"{side}_principal_coordinates": cloud.coordinates.iloc[:, :2],
            f"{side}_quality_in_plane": cloud.cos2.iloc[:, :2].sum(axis=1),
            f"{side}_share_of_inertia": cloud.inertias / ca.total_inertia_,
            f"{side}_contributions": cloud.contributions.iloc[:, :2],
            f"{side}_squared_cosines": cloud.cos2.iloc[:, :2],
            f"squared_distance_{side}s_1_2": ca.distances(f"{side}s").iloc[0, 1] ** 2,
        }
    return values


def references(table):
    """The results that no source prints, in the layout of the JSON."""
    ca = ia.CA(None).fit(table)
    scale, delta = ca.optimal_scale(), ca.delta_regions().rows
    values = figures(table)
    return values | {
        "principal_inertias": np.pad(ca.spectrum(), (0, min(table.shape) - 1 - len(ca.spectrum()))),
        "optimal_scale": scale.to_dict(),
        "optimal_scale_0_to_100": ca.optimal_scale(0, 100).to_dict(),
        "left_side_of_equation_4_9_as_printed": ca.columns_.masses**2 @ scale**2,
        "left_side_of_equation_4_9_corrected": ca.columns_.masses @ scale**2,
        "fixed_axes_row_covariances": dict(zip(delta.labels, delta.covariances[:, :2, :2], strict=True)),
        "principal_inertias_without_each_row": dict(ca.stability()["eigenvalue"].iterrows()),
    }


def separate_tests(table):
    halves = {"anxiety": table.iloc[:, :2], "depression": table.iloc[:, 2:]}
    keys = ("n", "chi_square", "df", "p_value")
    return {name: {key: figures(half)[key] for key in keys} for name, half in halves.items()}


def check_reference(ours, stored, name):
    if isinstance(ours, pd.DataFrame):
        check_reference(ours.loc[stored["rows"]].to_numpy(), stored["values"], name)
    elif isinstance(stored, dict):
        for key, value in stored.items():
            check_reference(ours[key], value, f"{name}.{key}")
    else:
        np.testing.assert_allclose(ours, stored, rtol=0, atol=1e-9 * np.abs(stored).max(), err_msg=name)


@pytest.mark.parametrize("name", TABLES)
def test_printed_figures_are_reproduced(name):
    ours = figures(ia.read_table(data_file(CASES[name])))
    for figure in CASES[name]["figures"]:
        check_figure(figure, ours[figure["name"]])


@pytest.mark.parametrize("name", TABLES)
def test_reference_results_are_reproduced_with_their_signs(name):
    table = ia.read_table(data_file(CASES[name]))
    ours = references(table)
    for key, stored in CASES[name]["reference"].items():
        if key not in OTHER_METHODS:
            check_reference(
                separate_tests(table) if key == "valid_separate_tests" else ours[key], stored, key
            )


@pytest.mark.parametrize("cutoff", CASES["thesis_first_axis_cutoffs"]["reference"]["cutoffs"], ids=str)
def test_wishart_points_match_to_their_three_decimals(cutoff):
    assert ia.wishart_point(cutoff["rows"], cutoff["columns"]) == pytest.approx(
        cutoff["largest_root_95"], abs=5.1e-4
    )
