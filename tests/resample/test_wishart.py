import numpy as np
import pytest
from scipy import stats

import inercia as ia


@pytest.mark.parametrize("columns", [2, 3, 30, 5000])
@pytest.mark.parametrize("alpha", [0.5, 0.05, 1e-4])
def test_with_two_rows_the_root_is_chi_square(columns, alpha):
    assert ia.wishart_point(2, columns, alpha) == pytest.approx(stats.chi2.isf(alpha, columns - 1), rel=1e-8)


@pytest.mark.parametrize(("rows", "columns"), [(4, 4), (22, 15), (5, 300)])
def test_simulated_roots_exceed_the_point_at_its_rate(rows, columns):
    roots = np.linalg.eigvalsh(
        stats.wishart(max(rows, columns) - 1, np.eye(min(rows, columns) - 1)).rvs(20_000, 0)
    )[:, -1]
    assert np.mean(roots > ia.wishart_point(rows, columns, 0.1)) == pytest.approx(0.1, abs=0.008)


@pytest.mark.parametrize("columns", [202, 3000])
def test_the_limit_law_takes_over_without_a_jump(columns):
    before, last_exact, first_limit = (ia.wishart_point(rows, columns) for rows in (200, 201, 202))
    assert first_limit == pytest.approx(2 * last_exact - before, rel=5e-4)
