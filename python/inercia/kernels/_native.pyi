"""The compiled module of any instruction set. Written by `make stubs`."""

from collections.abc import Sequence
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from ._arguments import Floats, Integers

class BadScale(FloatingPointError): ...

LANES: int

def arrangement_draws(
    arg0: tuple[int, int, int, int, int], arg1: Integers, arg2: int, arg3: Floats, /
) -> None: ...
def association(arg0: Floats, arg1: Integers, arg2: Integers, arg3: Integers, arg4: bool, /) -> Floats: ...
def bootstrap_component_coefficients(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: tuple[Floats, int, bool, int, bool],
    arg3: tuple[Floats, Integers, Integers, Integers],
    arg4: Floats,
    arg5: Floats,
    arg6: int,
    arg7: object,
    /,
) -> tuple[int, Integers]: ...
def bootstrap_components(
    arg0: tuple[int, int, int, int, int],
    arg1: tuple[Floats, tuple[Floats, Integers, Integers, Integers], Integers, Integers, Integers, int, int],
    arg2: tuple[Floats, Integers, Floats, Floats, bool],
    arg3: bool,
    arg4: int,
    arg5: Floats,
    arg6: Integers,
    arg7: Floats,
    arg8: object,
    /,
) -> tuple[Floats, Floats, int]: ...
def bootstrap_crosstab(
    arg0: tuple[int, int, int, int, int],
    arg1: tuple[NDArray[np.uint16], Integers, Integers],
    arg2: int,
    arg3: tuple[Floats, Integers, Integers, Integers],
    arg4: Integers,
    arg5: Integers,
    arg6: Floats,
    arg7: tuple[Integers, int, Floats, int, bool] | None,
    arg8: tuple[Floats, Floats, Integers, int | None],
    arg9: int,
    arg10: Floats,
    arg11: Integers,
    arg12: Floats,
    arg13: object,
    /,
) -> tuple[Floats, Floats, int]: ...
def bootstrap_discriminant(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: Integers,
    arg3: Integers,
    arg4: Floats,
    arg5: Integers,
    arg6: bool,
    arg7: bool,
    arg8: int,
    arg9: Floats,
    arg10: Integers,
    arg11: Floats,
    arg12: object,
    /,
) -> tuple[Floats, Floats, int]: ...
def bootstrap_logistic(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: tuple[Floats, Integers, Integers, Integers],
    arg3: Floats,
    arg4: Floats,
    arg5: Floats,
    arg6: int,
    arg7: object,
    /,
) -> tuple[int, Integers]: ...
def bootstrap_mca(
    arg0: tuple[int, int, int, int, int],
    arg1: tuple[NDArray[np.uint16], Integers, Integers],
    arg2: tuple[Floats, Integers, Integers, Integers],
    arg3: tuple[int, Integers, Floats, Integers, Floats, NDArray[np.uint16], Floats, Floats, Floats, bool],
    arg4: bool,
    arg5: int,
    arg6: Floats,
    arg7: Integers,
    arg8: Floats,
    arg9: object,
    /,
) -> tuple[Floats, Floats, int]: ...
def bootstrap_moments(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: tuple[Floats, Integers, Integers, Integers],
    arg3: Floats,
    arg4: Floats,
    arg5: int,
    arg6: object,
    /,
) -> tuple[int, Integers]: ...
def bootstrap_regressions(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: tuple[Floats, Integers, Integers, Integers],
    arg3: Floats,
    arg4: Floats,
    arg5: Sequence[tuple[int, int]],
    arg6: bool,
    arg7: Floats,
    arg8: Floats,
    arg9: int,
    arg10: object,
    /,
) -> tuple[int, Integers]: ...
def bootstrap_sparse(
    arg0: tuple[int, int, int, int, int],
    arg1: int,
    arg2: tuple[Integers, int, Floats, int, bool] | None,
    arg3: tuple[Integers, NDArray[np.int32], Floats, int],
    arg4: tuple[Floats, Floats, Integers, int | None],
    arg5: int,
    arg6: Floats,
    arg7: Integers,
    arg8: Floats,
    arg9: object,
    /,
) -> tuple[Floats, Floats, int]: ...
def bootstrap_table(
    arg0: tuple[int, int, int, int, int],
    arg1: int,
    arg2: tuple[Integers, int, Floats, int, bool] | None,
    arg3: Floats,
    arg4: tuple[Floats, Floats, Integers, int | None],
    arg5: int,
    arg6: Floats,
    arg7: Integers,
    arg8: Floats,
    arg9: object,
    /,
) -> tuple[Floats, Floats, int]: ...
@overload
def burt_table(
    codes: NDArray[np.uint8], sizes: Integers, answered: Integers, weights: Floats, split: int
) -> Floats: ...
@overload
def burt_table(
    codes: NDArray[np.uint16], sizes: Integers, answered: Integers, weights: Floats, split: int
) -> Floats: ...
def check_scale(arg0: float, /) -> None: ...
@overload
def compact_codes(codes: NDArray[np.uint8]) -> list[int]: ...
@overload
def compact_codes(codes: NDArray[np.uint16]) -> list[int]: ...
def completed_indicators(arg0: tuple[NDArray[np.uint16], Integers, Integers], arg1: Floats, /) -> Floats: ...
def component_fold_errors(
    arg0: Floats, arg1: tuple[Floats, int, bool, int, bool], arg2: Integers, arg3: Floats, arg4: int, /
) -> Floats: ...
def count_leading_zeros(arg0: NDArray[np.uint8], arg1: int, /) -> int: ...
def cut_tree(arg0: Floats, arg1: int, /) -> Integers: ...
def descend_segments(arg0: Sequence[NDArray[Any]], arg1: Integers, arg2: Integers, /) -> Integers: ...
def describe_structure(
    arg0: tuple[int, int, int, Integers, Floats], arg1: Floats, /
) -> tuple[Floats, Floats, Floats]: ...
def exact_p_value(arg0: Integers, arg1: int, /) -> float | None: ...
def extract_factors(arg0: Floats, arg1: tuple[int, int, Floats, int], arg2: Floats, /) -> Floats: ...
def first_of_each_text(
    arg0: Sequence[tuple[NDArray[np.uint8], Integers, NDArray[np.bool] | None]], arg1: int, /
) -> Integers: ...
def fit_components(
    arg0: Floats, arg1: tuple[Floats, int, bool, int, bool], arg2: Floats | None, /
) -> list[Floats]: ...
def fit_structure(
    arg0: Floats, arg1: tuple[int, int, int, Integers, Floats], arg2: Floats, arg3: int, arg4: Floats, /
) -> Floats: ...
def fixed_margin_draws(
    plan: tuple[int, int, int, int, int], rows: Integers, columns: Integers, method: int, out: Floats
) -> None: ...
def gains_of_distances(arg0: Floats, arg1: Floats, arg2: Floats, /) -> Floats: ...
def gains_of_points(arg0: Floats, arg1: Floats, arg2: Floats, /) -> Floats: ...
def group_sums(
    arg0: Floats, arg1: Integers, arg2: int, arg3: Floats, arg4: Floats, /
) -> tuple[Floats, float, float, float, float]: ...
def grow_segments(
    arg0: Floats,
    arg1: Integers,
    arg2: Integers,
    arg3: Floats,
    arg4: Floats,
    arg5: Floats,
    arg6: int,
    arg7: tuple[int, float, float, float, float, float | None],
    arg8: int,
    /,
) -> tuple[Integers, Floats, Integers]: ...
def impute(
    arg0: tuple[NDArray[np.uint16], Integers, Integers],
    arg1: Floats,
    arg2: Floats,
    arg3: Floats,
    arg4: float,
    arg5: int,
    /,
) -> tuple[Floats, Floats, bool]: ...
@overload
def individual_sums(
    codes: NDArray[np.uint8], sizes: Integers, answered: Integers, values: Floats, sums: Floats
) -> None: ...
@overload
def individual_sums(
    codes: NDArray[np.uint16], sizes: Integers, answered: Integers, values: Floats, sums: Floats
) -> None: ...
def joint_loadings(
    arg0: Floats, arg1: Sequence[int], arg2: Floats, arg3: float, arg4: int, /
) -> tuple[Floats, bool]: ...
def k_means(
    arg0: Floats,
    arg1: Floats,
    arg2: Floats,
    arg3: int,
    arg4: bool,
    arg5: int,
    arg6: int,
    arg7: float,
    arg8: int,
    /,
) -> tuple[Integers, Floats, int]: ...
def largest_scores(
    arg0: Sequence[NDArray[Any]], arg1: Floats, arg2: Floats, arg3: Floats, arg4: int, /
) -> Integers: ...
def linkage_of_codes(
    codes: Integers, variable_weights: Floats, nested: bool, threads: int, before_table: object
) -> Floats: ...
def linkage_of_distances(
    distances: Floats, masses: Floats, method: int, threads: int, before_table: object
) -> Floats: ...
def linkage_of_points(
    points: Floats,
    masses: Floats,
    variable_weights: Floats,
    method: int,
    metric: int,
    p: float,
    r: float,
    threads: int,
    before_table: object,
) -> Floats: ...
def log_hypergeometric_tails(arg0: Floats, /) -> Floats: ...
def logistic_sums(
    arg0: Sequence[NDArray[Any]], arg1: Floats, arg2: Floats, arg3: Floats, arg4: bool, arg5: int, /
) -> tuple[Floats, Floats, float]: ...
def margins(counts: Floats) -> tuple[Floats, Floats, bool]: ...
def multinomial_draws(
    plan: tuple[int, int, int, int, int], total: int, weights: Floats, method: int, out: Floats
) -> None: ...
def number_texts(
    arg0: Sequence[tuple[NDArray[np.uint8], Integers, NDArray[np.bool] | None]], /
) -> tuple[NDArray[np.int32], list[str]]: ...
def numerals_by_row(arg0: Floats, /) -> list[str]: ...
def peeled_hull(points: Floats, share: float) -> tuple[Floats, float]: ...
def project_rows(
    arg0: Sequence[NDArray[Any]],
    arg1: Floats,
    arg2: Floats,
    arg3: Floats,
    arg4: Floats,
    arg5: Floats,
    arg6: int,
    /,
) -> None: ...
def random_words(seed: int, stream: int, index: int, out: NDArray[np.uint64]) -> None: ...
def refit_factors(
    arg0: tuple[int, int, int, int, int],
    arg1: tuple[Floats, tuple[Floats, Integers, Integers, Integers] | None, int],
    arg2: tuple[int, int, Floats, int],
    arg3: Floats,
    arg4: tuple[int, bool],
    arg5: Floats,
    arg6: Floats,
    arg7: Floats,
    arg8: int,
    arg9: object,
    /,
) -> tuple[int, Integers]: ...
def refit_structure(
    arg0: tuple[int, int, int, int, int],
    arg1: tuple[Floats, tuple[Floats, Integers, Integers, Integers] | None, int],
    arg2: tuple[int, int, int, Integers, Floats],
    arg3: Floats,
    arg4: int,
    arg5: bool,
    arg6: Floats,
    arg7: Floats,
    arg8: int,
    arg9: object,
    /,
) -> tuple[int, Integers]: ...
def rotate_factors(arg0: tuple[int, bool], arg1: int, arg2: Floats, /) -> Floats: ...
def row_products(
    arg0: Sequence[NDArray[Any]], arg1: Floats, arg2: Integers, arg3: Floats, arg4: int, /
) -> list[Floats]: ...
def row_triangles(
    arg0: Sequence[NDArray[Any]], arg1: Floats, arg2: Integers, arg3: Floats, arg4: int, /
) -> list[Floats]: ...
@overload
def scaling_eigenpairs(
    given: tuple[Floats, int, float, float],
    removed: Floats,
    factor: float,
    ridge: float,
    count: int,
    enough: float,
    threads: int,
) -> tuple[Floats, Floats, float] | None: ...
@overload
def scaling_eigenpairs(
    given: tuple[NDArray[np.float32], int, float, float],
    removed: Floats,
    factor: float,
    ridge: float,
    count: int,
    enough: float,
    threads: int,
) -> tuple[Floats, Floats, float] | None: ...
def score_statistic(arg0: tuple[Floats, Floats, Floats, Integers], arg1: bool, /) -> float: ...
def shuffle_draws(arg0: tuple[int, int, int, int, int], arg1: Integers, arg2: Floats, /) -> None: ...
def shuffled_tables(
    arg0: tuple[int, int, int, int, int],
    arg1: Integers,
    arg2: int,
    arg3: Integers,
    arg4: int,
    arg5: Floats,
    arg6: Floats,
    arg7: object,
    /,
) -> None: ...
def simulate_covariance_noise(
    arg0: tuple[int, int, int, int, int],
    arg1: tuple[Floats, tuple[Floats, Integers, Integers, Integers], Integers, Integers, Integers, int, int],
    arg2: Integers,
    arg3: Sequence[Floats],
    arg4: Floats,
    arg5: Floats,
    arg6: int,
    arg7: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_fixed_margins(
    arg0: tuple[int, int, int, int, int],
    arg1: Integers,
    arg2: Integers,
    arg3: int | None,
    arg4: tuple[Integers, int, Floats, int, bool] | None,
    arg5: Floats,
    arg6: Floats,
    arg7: int,
    arg8: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_fluctuation(
    arg0: tuple[int, int, int, int, int],
    arg1: tuple[NDArray[np.uint16], Integers, Integers],
    arg2: int,
    arg3: tuple[Floats, Integers, Integers, Integers] | None,
    arg4: Integers,
    arg5: Integers,
    arg6: Floats,
    arg7: Floats,
    arg8: Floats,
    arg9: Floats,
    arg10: bool,
    arg11: tuple[Integers, int, Floats, int, bool] | None,
    arg12: Floats,
    arg13: Floats,
    arg14: int,
    arg15: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_group_sums(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: Integers,
    arg3: Floats,
    arg4: bool,
    arg5: int,
    arg6: Floats,
    arg7: Floats,
    arg8: int,
    arg9: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_independent_normals(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: int,
    arg3: Floats,
    arg4: Floats,
    arg5: int,
    arg6: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_low_rank(
    arg0: tuple[int, int, int, int, int],
    arg1: int,
    arg2: Floats,
    arg3: Floats,
    arg4: int,
    arg5: tuple[Integers, int, Floats, int, bool] | None,
    arg6: Floats,
    arg7: Floats,
    arg8: int,
    arg9: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_multinomial(
    arg0: tuple[int, int, int, int, int],
    arg1: int,
    arg2: Floats,
    arg3: int | None,
    arg4: tuple[Integers, int, Floats, int, bool] | None,
    arg5: Floats,
    arg6: Floats,
    arg7: int,
    arg8: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_pair_splits(
    arg0: tuple[int, int, int, int, int],
    arg1: Integers,
    arg2: Floats,
    arg3: int,
    arg4: Floats,
    arg5: Floats,
    arg6: int,
    arg7: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_predictors(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: Floats,
    arg3: Floats,
    arg4: int,
    arg5: bool,
    arg6: Floats,
    arg7: Floats,
    arg8: int,
    arg9: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_score_covariances(
    arg0: tuple[int, int, int, int, int],
    arg1: tuple[Floats, tuple[Floats, Integers, Integers, Integers], Integers, Integers, Integers, int, int],
    arg2: Floats,
    arg3: Floats,
    arg4: Floats,
    arg5: int,
    arg6: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_scores(
    arg0: tuple[int, int, int, int, int],
    arg1: tuple[Floats, Floats, Floats, Integers],
    arg2: bool,
    arg3: Floats,
    arg4: Floats,
    arg5: int,
    arg6: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_shuffled_columns(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: Integers,
    arg3: Integers,
    arg4: Floats,
    arg5: Floats,
    arg6: int,
    arg7: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_shuffles(
    arg0: tuple[int, int, int, int, int],
    arg1: Integers,
    arg2: Integers,
    arg3: int,
    arg4: tuple[Integers, int, Floats, int, bool] | None,
    arg5: Floats,
    arg6: Floats,
    arg7: int,
    arg8: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_sign_flips(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: Floats,
    arg3: Floats,
    arg4: Floats,
    arg5: Floats,
    arg6: int,
    arg7: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_sparse_flips(
    arg0: tuple[int, int, int, int, int],
    arg1: tuple[Integers, NDArray[np.int32], Floats, int],
    arg2: Floats,
    arg3: Floats,
    arg4: Floats,
    arg5: Floats,
    arg6: int,
    arg7: object,
    /,
) -> tuple[int, Integers]: ...
def simulate_subsets(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: int,
    arg3: bool,
    arg4: Floats,
    arg5: Floats,
    arg6: int,
    arg7: object,
    /,
) -> tuple[int, Integers]: ...
def sparse_blocks(arg0: tuple[Integers, NDArray[np.int32], Floats, int], /) -> Integers: ...
def sparse_cross_product(
    arg0: tuple[Integers, NDArray[np.int32], Floats, int], arg1: Floats, arg2: Floats, /
) -> Floats: ...
def sparse_residuals(
    arg0: tuple[Integers, NDArray[np.int32], Floats, int], arg1: Floats, arg2: Floats, arg3: Floats, /
) -> Floats: ...
def sparse_svd(
    arg0: tuple[Integers, NDArray[np.int32], Floats, int],
    arg1: Floats,
    arg2: Floats,
    arg3: bool,
    arg4: int,
    arg5: float,
    arg6: Floats,
    arg7: object,
    arg8: tuple[Floats, Floats] | None,
    /,
) -> tuple[Floats, Floats, Floats]: ...
def sparse_totals(arg0: tuple[Integers, NDArray[np.int32], Floats, int], /) -> Floats: ...
@overload
def squares_times(given: tuple[Floats, int, float, float], vector: Floats, threads: int) -> Floats: ...
@overload
def squares_times(
    given: tuple[NDArray[np.float32], int, float, float], vector: Floats, threads: int
) -> Floats: ...
def squares_to_groups(arg0: Floats, arg1: Floats, arg2: Integers, arg3: int, /) -> Floats: ...
def stability_of_distances(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: Floats,
    arg3: Floats,
    arg4: tuple[int, int, float, float, bool, int],
    arg5: Integers,
    arg6: Floats,
    arg7: object,
    /,
) -> None: ...
def stability_of_points(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: Floats,
    arg3: Floats,
    arg4: Floats,
    arg5: tuple[int, int, float, float, bool, int],
    arg6: Integers,
    arg7: Floats,
    arg8: object,
    /,
) -> None: ...
def stability_of_table(
    arg0: tuple[int, int, int, int, int],
    arg1: Floats,
    arg2: Floats,
    arg3: tuple[int, int, float, float, bool, int],
    arg4: Integers,
    arg5: Floats,
    arg6: object,
    /,
) -> None: ...
def standardize(counts: Floats, rows: Floats, columns: Floats, out: Floats) -> tuple[Floats, Floats]: ...
def suits_lanczos(arg0: int, arg1: int, /) -> bool: ...
def svd_by_eigen(
    arg0: Floats, arg1: bool, arg2: int, arg3: float, arg4: Floats, arg5: object, /
) -> tuple[Floats, Floats, Floats]: ...
def svd_by_lanczos(
    arg0: Floats, arg1: bool, arg2: int, arg3: float, arg4: Floats, arg5: object, /
) -> tuple[Floats, Floats, Floats] | None: ...
def svd_from_eigenpairs(
    arg0: Floats,
    arg1: bool,
    arg2: int,
    arg3: float,
    arg4: Floats,
    arg5: object,
    arg6: Floats,
    arg7: Floats,
    /,
) -> tuple[Floats, Floats, Floats] | None: ...
@overload
def triangle_excess(given: tuple[Floats, int, float, float], threads: int) -> float: ...
@overload
def triangle_excess(given: tuple[NDArray[np.float32], int, float, float], threads: int) -> float: ...
def weight_draws(
    arg0: tuple[int, int, int, int, int], arg1: tuple[Floats, Integers, Integers, Integers], arg2: Floats, /
) -> None: ...
