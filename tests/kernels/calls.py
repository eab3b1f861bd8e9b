"""A sound call of every public kernel, and the changes to its arguments that leave it sound."""

import inspect
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import pdist, squareform

from inercia import kernels as k


class Call(NamedTuple):
    """`accepts` lists the `faults` that are none here, such as a shorter axis that no other argument shares.

    If `loose`, the kernel is documented to pass NaN on, or to give it for a failed replicate.
    """

    function: object
    arguments: dict
    accepts: set
    loose: bool


def call(function, *args, accepts="", loose=False, **options):
    bound = inspect.signature(function).bind(*args, **options).arguments
    pairs = (entry.split(":") for entry in accepts.split())
    return Call(function, bound, {(name, kind) for name, kinds in pairs for kind in kinds.split(",")}, loose)


RNG = np.random.default_rng(0)
PLAN, TALLY = k.Plan(9, seed=0, n_jobs=1), k.Tally(0.1, enough=50)

COUNTS = np.array([[5, 1, 2], [1, 6, 2], [3, 3, 9], [1, 0, 4]])
TABLE, ROWS, COLUMNS = COUNTS / 1, COUNTS.sum(axis=1), COUNTS.sum(axis=0)
SPARSE, SQUARE = sparse.csr_array(TABLE), COUNTS[:3]
SVD = k.leading_svd(k.standardized_residuals(TABLE).values, 2)
LEFT, RIGHT = ROWS[:, None] / 37, COLUMNS[:, None] / 37
SUBSET = k.Geometry(np.array([0, 1, 3]), np.array([0, 1]), "rows")
CONSTRAINED = k.Geometry(constraints=RNG.normal(size=(4, 1)), conditions=RNG.normal(size=(4, 1)))
FOLLOW = {"deviation": "total", "blocks": np.array([0, 0]), "stored_axes": np.array([0, 1])}

N = 24
DATA = RNG.normal(size=(N, 4)) + RNG.normal(size=(N, 1))
DATA -= DATA.mean(axis=0)
BASIS, TRIANGLE = np.linalg.qr(DATA)
MASSES, ONES, GROUPS = RNG.uniform(1, 2, N), np.ones(N, int), np.arange(N) % 3
DESIGN = k.SurveyDesign(MASSES, np.arange(N) // 2, ONES[::2], np.array([5, 12]))
DISTANCES, TREE = pdist(DATA), k.linkage_of_points(DATA)
CORRELATIONS = np.corrcoef(DATA.T)
VECTORS = k.leading_svd(CORRELATIONS, 2).left
NUMERIC = k.NumericRows(DATA, DESIGN, np.array([1, 1, 0, 1]), np.array([2, 4]), np.array([3, 9]), 1, 2)
NOISE = k.NoiseModel(CORRELATIONS, 1 - np.eye(4), np.eye(4), VECTORS.T[:1], np.eye(4))
NULL = k.NullModel(RNG.normal(size=N), BASIS.T[:2], BASIS.T[2:], np.arange(2, N + 1, 2))
CELLS, PLS = np.column_stack([ONES, DATA]), k.ComponentModel(np.zeros(4), 3, True, 2, False)
SIGNS = RNG.choice([-1.0, 1.0], N)

SIZES = np.array([3, 3, 2])
ANSWERS = k.Answers(RNG.integers(SIZES[:, None], size=(3, N)), SIZES, np.array([3, 2, 2]))
ACTIVE = np.array([0, 1, 2, 3, 4, 6, 7])
BURT = k.burt_table(ANSWERS, MASSES)
MATRIX = k.association(BURT, ANSWERS, ACTIVE)
AXES, MODEL = k.leading_svd(MATRIX, 2).left, k.impute(ANSWERS, MASSES, 1).model
CROSSING = k.Crossing(1, ACTIVE[:3], ACTIVE[3:])
CROSSED = k.leading_svd(k.standardized_residuals(BURT[np.ix_(*CROSSING[1:])]).values, 2)
MCA = k.ObservedMca("joint", ACTIVE, AXES, np.vstack([AXES[:2], AXES]), np.ones((2, 7)), AXES, MODEL)

EXTRACTION, HALVES = k.Extraction("ml", 1, np.full(4, 0.005), 20), np.full(4, 0.5)
PATHS = [[1, i, 4, i] for i in range(4)] + [[0, i, i, 4 + i] for i in range(4)] + [[0, 4, 4, -1]]
LAYOUT, START = k.Layout(4, 1, 8, np.array(PATHS), np.ones(9)), np.full(8, 0.6)


def compacted(codes):
    """It alone works in place."""
    codes = codes.copy() if isinstance(codes, np.ndarray) else codes
    return k.compact_codes(codes), codes


def leading(scaling, count):
    return scaling.leading(count), scaling.with_triangle_constant().shift


def descended(data, values, nominal):
    limits = k.SplitLimits(3, 2, 1, 0.0, 1.0, None)
    return k.grow_segments(values, nominal, DATA[:, 0], 1, MASSES, ONES, limits).descend(data)


CALLS = [
    call(k.margins, TABLE, accepts="table:short0,short1"),
    call(k.standardized_residuals, TABLE, accepts="table:short0,short1"),
    call(k.standardized_residuals, TABLE, (ROWS / 1, COLUMNS / 1), accepts="table:negative"),
    call(k.leading_svd, TABLE, 2, noise=0.0, row_masses=ROWS / 1, accepts="matrix:short1"),
    call(k.exact_p_value, COUNTS, accepts="table:short0,short1"),
    call(k.sparse_margins, SPARSE, accepts="table:short0,short1"),
    call(k.sparse_blocks, SPARSE, accepts="table:nan,inf,short0,short1"),
    call(
        k.sparse_residuals,
        SPARSE,
        (ROWS ** (-0.5), COLUMNS ** (-0.5)),
        (LEFT[:, 0] ** 0.5, RIGHT[:, 0] ** 0.5),
    ),
    call(k.leading_sparse_svd, SPARSE, LEFT, RIGHT, 2, noise=0.0, row_masses=ROWS / 1),
    call(k.random_words, 3, PLAN),
    call(k.multinomial_tables, 37, TABLE, PLAN, "poisson", accepts="weights:scalar,deeper,short0,short1"),
    call(k.fixed_margin_tables, ROWS, COLUMNS, PLAN, "repair"),
    call(
        k.simulate_fixed_margins,
        ROWS,
        COLUMNS,
        2,
        PLAN,
        TALLY,
        SUBSET,
        accepts="tally.thresholds:negative geometry.rows:short0 geometry.columns:short0",
    ),
    call(
        k.simulate_multinomial,
        37,
        TABLE,
        1,
        PLAN,
        k.Tally(np.ones(2)),
        CONSTRAINED,
        accepts="weights:short1 tally.thresholds:scalar,inf,-inf,short0 geometry.conditions:short1",
    ),
    call(k.simulate_multinomial, 37, TABLE, "g", PLAN, accepts="weights:short0,short1 axes:number"),
    call(k.simulate_pair_splits, SQUARE, SQUARE / 7, 2, PLAN),
    call(k.simulate_sign_flips, TABLE, SVD.left, SVD.right, PLAN, accepts="left:short1 right:short1"),
    call(k.simulate_sign_flips, SPARSE, SVD.left, SVD.right, PLAN, accepts="left:short1 right:short1"),
    call(k.simulate_subsets, squareform(DISTANCES), 2, PLAN, accepts="distances:negative"),
    call(k.simulate_subsets, squareform(DISTANCES), 2, PLAN, every=True, accepts="distances:negative"),
    call(k.simulate_shuffles, ROWS, COLUMNS, 2, PLAN),
    call(k.simulate_low_rank, 37, LEFT, RIGHT, 2, PLAN, accepts="left:short0 right:short0"),
    call(
        k.simulate_predictors,
        DATA,
        DATA[:, :2] ** 2,
        BASIS[:, :1],
        MASSES,
        PLAN,
        first_axis=True,
        accepts="responses:short1 predictors:short1 conditions:short1",
    ),
    call(k.bootstrap_table, COUNTS, SVD, 2, PLAN, **FOLLOW, accepts="stored_axes:short0"),
    call(k.bootstrap_table, TABLE, SVD, 2, PLAN, unit="rows", deviation="ringrose"),
    call(k.bootstrap_table, SPARSE, SVD, 2, PLAN, deviation="total"),
    call(k.peeled_hull, DATA[:, :2], 0.5, accepts="points:short0"),
    call(compacted, np.array([7, 2, 7], np.uint8), accepts="codes:short0"),
    call(k.burt_table, ANSWERS, MASSES, 1),
    call(
        k.individual_sums,
        ANSWERS._replace(codes=ANSWERS.codes.astype(np.uint8)),
        BURT,
        accepts="answers.codes:short1 values:short1",
    ),
    call(k.association, BURT, ANSWERS, ACTIVE, accepts="answers.codes:short0,short1 active:short0"),
    call(k.joint_loadings, MATRIX, np.array([0, 0, 0, 1, 1, 2, 2]), AXES, 1e-06, 20, accepts="start:short1"),
    call(k.impute, ANSWERS, MASSES, 1, 1e-06, 20),
    call(k.completed_indicators, ANSWERS, MODEL, accepts="answers.codes:short1"),
    call(k.simulate_fluctuation, ANSWERS, ACTIVE, DESIGN, MATRIX, (AXES, AXES), PLAN, factors=MATRIX),
    call(
        k.simulate_fluctuation,
        ANSWERS,
        CROSSING,
        None,
        np.zeros((3, 4)),
        CROSSED[1:],
        PLAN,
        along=True,
        accepts="answers.codes:short1",
    ),
    call(
        k.bootstrap_crosstab,
        ANSWERS,
        CROSSING,
        DESIGN,
        CROSSED,
        2,
        PLAN,
        **FOLLOW,
        accepts="stored_axes:short0",
    ),
    call(
        k.bootstrap_mca,
        ANSWERS,
        DESIGN,
        MCA,
        k.Plan(1, seed=0, n_jobs=1),
        **FOLLOW,
        accepts="observed.loadings:short1 stored_axes:short0",
    ),
    call(k.replicate_weights, DESIGN, PLAN),
    call(k.moments, DATA, MASSES, GROUPS, n_jobs=1, loose=True, accepts="data:short1 n_jobs:negative"),
    call(k.triangular_moments, (DATA[:, :2], DATA[:, 2]), loose=True, accepts="data.0:short1"),
    call(k.project, DATA, HALVES, VECTORS, HALVES, loose=True, accepts="data:short0 matrix:short1"),
    call(k.bootstrap_moments, DATA, DESIGN, PLAN, accepts="data:short1"),
    call(
        k.simulate_shuffled_columns,
        DATA.T,
        np.array([1, 4]),
        2,
        PLAN,
        TALLY,
        np.array([GROUPS, GROUPS]),
        accepts="tally.thresholds:negative",
    ),
    call(k.simulate_independent_normals, HALVES, 30, 2, PLAN, accepts="deviations:short0"),
    call(
        k.simulate_covariance_noise,
        k.NumericRows(*NUMERIC[:4]),
        np.array([1, 4]),
        NOISE,
        2,
        PLAN,
        accepts="model.weights:negative",
    ),
    call(k.simulate_score_covariances, NUMERIC, VECTORS, PLAN, accepts="rows.gaps:short0 vectors:short1"),
    call(
        k.bootstrap_components,
        NUMERIC,
        VECTORS,
        DATA[:6, :2],
        PLAN,
        individuals=DATA[:2],
        **FOLLOW,
        accepts="rows.gaps:short0 stored_axes:short0",
    ),
    call(
        k.simulate_groups,
        BASIS,
        np.array([7, 8, 9]),
        np.ones((1, 3)) / 3**0.5,
        "signs",
        PLAN,
        accepts="data:short1 removed:short0",
    ),
    call(
        k.simulate_groups,
        BASIS[:5],
        np.array([2, 3]),
        np.empty((0, 2)),
        "permutation",
        PLAN,
        TALLY,
        10,
        accepts="data:short1 tally.thresholds:negative",
    ),
    call(
        k.bootstrap_discriminant,
        DATA,
        ONES,
        np.array([7, 8, 9]),
        DATA[:7],
        2,
        PLAN,
        **FOLLOW,
        accepts="points:short0 stored_axes:short0",
    ),
    call(k.bootstrap_regressions, DATA, DESIGN, TRIANGLE, HALVES, ((2, 3),), PLAN, loose=True),
    call(k.logistic_sums, DATA[:, :3], HALVES[:3], SIGNS, HALVES, loose=True),
    call(k.bootstrap_logistic, DATA.T[:2] * SIGNS, DESIGN, HALVES[:2], PLAN, loose=True),
    call(k.score_statistic, NULL, True, accepts="model.given:short0 model.tested:short0"),
    call(k.simulate_scores, NULL, False, PLAN, accepts="model.given:short0 model.tested:short0"),
    call(k.fit_components, CELLS, PLS, accepts="cells:short0"),
    call(k.fit_components, CELLS, PLS._replace(principal=True), np.eye(2, 3), accepts="cells:short0"),
    call(k.fold_errors, CELLS, np.array([7, 8, 9]), np.zeros(3), PLS),
    call(k.bootstrap_coefficients, CELLS, PLS._replace(principal=True), DESIGN, PLAN),
    call(
        k.extract_factors, CORRELATIONS, EXTRACTION, np.full((2, 4), 0.5), loose=True, accepts="starts:short0"
    ),
    call(
        k.rotate_factors, k.Rotation("varimax"), VECTORS.T[None], loose=True, accepts="starts:short1,short2"
    ),
    call(k.fit_structure, CORRELATIONS, LAYOUT, START, 20, START[None], loose=True, accepts="starts:short0"),
    call(k.describe_structure, LAYOUT, START, loose=True),
    call(
        k.refit_factors,
        k.Source(DATA, DESIGN, 0),
        EXTRACTION,
        HALVES,
        PLAN,
        rotated=(k.Rotation(), VECTORS.T[:1]),
        loose=True,
    ),
    call(
        k.refit_structure,
        k.Source(TRIANGLE.T / 5, None, 99),
        LAYOUT,
        START,
        20,
        PLAN,
        solutions=True,
        loose=True,
    ),
    call(
        leading,
        k.Scaling(DISTANCES, MASSES / MASSES.sum(), 0.5, 0.5),
        2,
        accepts="scaling.shift:negative scaling.offset:negative",
    ),
    call(
        k.grow_segments,
        DATA.T,
        np.zeros(4, int),
        GROUPS,
        3,
        MASSES,
        ONES / 1,
        k.SplitLimits(3, 2, 1, 0.0, 1.0, 0.9),
        loose=True,
    ),
    call(
        descended,
        GROUPS[:, None] / 1,
        GROUPS[None],
        np.ones(1, int),
        accepts="data:nan,inf,-inf,short0 values:nan",
    ),
    call(k.linkage_of_points, DATA, "ward", "euclidean", MASSES, variable_weights=HALVES),
    call(k.linkage_of_points, DATA, "average", "minkowski", p=3.0, r=2.0, accepts="points:short0,short1"),
    call(k.linkage_of_distances, DISTANCES, "ward", MASSES),
    call(k.linkage_of_codes, ANSWERS.codes.T, HALVES[:3], nested=True, accepts="codes:short0"),
    call(k.cut_tree, TREE, 3),
    call(k.gains_of_points, TREE, DATA, MASSES, accepts="points:short1"),
    call(k.gains_of_distances, TREE, squareform(DISTANCES), MASSES),
    call(k.squares_to_groups, DISTANCES, MASSES, GROUPS, 3),
    call(k.group_sums, DATA[:, 0], GROUPS, 3, ONES / 1, MASSES, accepts="values:nan"),
    call(k.log_hypergeometric_tails, COUNTS, accepts="table:short0,short1"),
    call(k.shuffled_tables, GROUPS, GROUPS // 2, MASSES, PLAN),
    call(k.stability_of_points, DATA, GROUPS, ONES, MASSES, k.Recipe(), PLAN, HALVES),
    call(
        k.stability_of_points, DATA, GROUPS, ONES, MASSES, k.Recipe(starts=2), PLAN, accepts="points:short1"
    ),
    call(k.stability_of_distances, DISTANCES, GROUPS, ONES, MASSES, k.Recipe("average"), PLAN),
    call(
        k.stability_of_table, COUNTS, GROUPS[:4], k.Recipe(starts=1), PLAN, SVD.right, accepts="axes:short1"
    ),
]
