"""The compiled back end: arrays in, arrays out.

These functions know no labels and issue no warnings. They take anything that NumPy reads as an array,
release the GIL, and raise ``ValueError`` for input that they cannot handle. The names below mean the same
wherever a docstring says nothing more about them.

Parameters
----------
plan : Plan
    The replicates to run.
tally : Tally
    What a simulation counts and keeps.
design : SurveyDesign
    How the rows were sampled, and so how a replicate reweights them.
geometry : Geometry, optional
    A relative of the plain correspondence analysis.
answers : Answers
    The coded answers of each individual.
table : (rows, columns) array
    Counts. The functions named ``sparse_`` take a SciPy sparse array.
row_totals, column_totals : arrays
    Whole margins with the same sum.
points : (rows, variables) array
    Observations.
distances : array
    Between rows: square, or condensed as by SciPy's ``pdist``.
masses, weights, frequencies : (rows,) arrays
    The weight of each row, and how many individuals it stands for.
groups, n_groups : (rows,) array, int
    The group of each row, numbered from 0, and how many groups there are.
linkage : (rows - 1, 4) array
    SciPy's linkage matrix.

Attributes
----------
ISA : str
    The instruction set in use.
MAX_TOTAL : int
    The largest total of a table that can be resampled: 1e15.
"""

from ._bootstrap import PointReplicates, TableReplicates, bootstrap_table, peeled_hull
from ._canonical import simulate_predictors
from ._cluster import linkage_of_codes, linkage_of_distances, linkage_of_points
from ._component_regression import (
    ComponentFit,
    ComponentModel,
    bootstrap_coefficients,
    fit_components,
    fold_errors,
)
from ._components import (
    NoiseModel,
    NumericRows,
    bootstrap_components,
    simulate_covariance_noise,
    simulate_independent_normals,
    simulate_score_covariances,
    simulate_shuffled_columns,
)
from ._discriminant import bootstrap_discriminant, simulate_groups
from ._draws import replicate_weights
from ._geometry import Geometry
from ._latent import (
    Extraction,
    Fits,
    Layout,
    Rotation,
    Source,
    describe_structure,
    extract_factors,
    fit_structure,
    refit_factors,
    refit_structure,
    rotate_factors,
)
from ._linalg import Svd, leading_svd
from ._loader import ISA, available_isas
from ._moments import Moments, bootstrap_moments, moments, project, triangular_moments
from ._plan import Plan
from ._random import MAX_TOTAL, fixed_margin_tables, multinomial_tables, random_words
from ._regression import (
    LogisticSums,
    NullModel,
    bootstrap_logistic,
    bootstrap_regressions,
    logistic_sums,
    score_statistic,
    simulate_scores,
)
from ._scaling import Axes, Scaling
from ._segmentation import Segments, SplitLimits, grow_segments
from ._simulate import (
    Simulation,
    Tally,
    simulate_fixed_margins,
    simulate_multinomial,
    simulate_pair_splits,
    simulate_sign_flips,
    simulate_subsets,
)
from ._simulate_sparse import simulate_low_rank, simulate_shuffles
from ._sparse import SparseResiduals, leading_sparse_svd, sparse_blocks, sparse_margins, sparse_residuals
from ._stability import Recipe, stability_of_distances, stability_of_points, stability_of_table
from ._survey import (
    Answers,
    Imputed,
    association,
    burt_table,
    compact_codes,
    completed_indicators,
    impute,
    individual_sums,
    joint_loadings,
)
from ._survey_replicates import (
    Crossing,
    ObservedMca,
    SurveyDesign,
    bootstrap_crosstab,
    bootstrap_mca,
    simulate_fluctuation,
)
from ._tables import BadCellError, Residuals, exact_p_value, margins, standardized_residuals
from ._trees import (
    GroupSums,
    cut_tree,
    gains_of_distances,
    gains_of_points,
    group_sums,
    log_hypergeometric_tails,
    shuffled_tables,
    squares_to_groups,
)

__all__ = [
    "ISA",
    "MAX_TOTAL",
    "Answers",
    "Axes",
    "BadCellError",
    "ComponentFit",
    "ComponentModel",
    "Crossing",
    "Extraction",
    "Fits",
    "Geometry",
    "GroupSums",
    "Imputed",
    "Layout",
    "LogisticSums",
    "Moments",
    "NoiseModel",
    "NullModel",
    "NumericRows",
    "ObservedMca",
    "Plan",
    "PointReplicates",
    "Recipe",
    "Residuals",
    "Rotation",
    "Scaling",
    "Segments",
    "Simulation",
    "Source",
    "SparseResiduals",
    "SplitLimits",
    "SurveyDesign",
    "Svd",
    "TableReplicates",
    "Tally",
    "association",
    "available_isas",
    "bootstrap_coefficients",
    "bootstrap_components",
    "bootstrap_crosstab",
    "bootstrap_discriminant",
    "bootstrap_logistic",
    "bootstrap_mca",
    "bootstrap_moments",
    "bootstrap_regressions",
    "bootstrap_table",
    "burt_table",
    "compact_codes",
    "completed_indicators",
    "cut_tree",
    "describe_structure",
    "exact_p_value",
    "extract_factors",
    "fit_components",
    "fit_structure",
    "fixed_margin_tables",
    "fold_errors",
    "gains_of_distances",
    "gains_of_points",
    "group_sums",
    "grow_segments",
    "impute",
    "individual_sums",
    "joint_loadings",
    "leading_sparse_svd",
    "leading_svd",
    "linkage_of_codes",
    "linkage_of_distances",
    "linkage_of_points",
    "log_hypergeometric_tails",
    "logistic_sums",
    "margins",
    "moments",
    "multinomial_tables",
    "peeled_hull",
    "project",
    "random_words",
    "refit_factors",
    "refit_structure",
    "replicate_weights",
    "rotate_factors",
    "score_statistic",
    "shuffled_tables",
    "simulate_covariance_noise",
    "simulate_fixed_margins",
    "simulate_fluctuation",
    "simulate_groups",
    "simulate_independent_normals",
    "simulate_low_rank",
    "simulate_multinomial",
    "simulate_pair_splits",
    "simulate_predictors",
    "simulate_score_covariances",
    "simulate_scores",
    "simulate_shuffled_columns",
    "simulate_shuffles",
    "simulate_sign_flips",
    "simulate_subsets",
    "sparse_blocks",
    "sparse_margins",
    "sparse_residuals",
    "squares_to_groups",
    "stability_of_distances",
    "stability_of_points",
    "stability_of_table",
    "standardized_residuals",
    "triangular_moments",
]
