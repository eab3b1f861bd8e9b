#pragma once
#include "inercia/linalg/lane_matrix.hpp"

namespace inercia {
/// Factors a small positive semi-definite matrix as L D L', in its lower triangle, with 1 / D on the
/// diagonal. A pivot that is lost in rounding is skipped, so its unknown comes out as 0.
inline void factor_positive(LaneMatrix& matrix) {
  Lanes floor{};
  for (Index i = 0; i < matrix.rows(); ++i) floor = max(floor, 1e-13 * matrix(i, i));
  for (Index j = 0; j < matrix.rows(); ++j) {
    matrix(j, j) = select(matrix(j, j) > floor, 1 / matrix(j, j), Lanes{});
    for (Index i = matrix.rows() - 1; i > j; --i) {
      const Lanes multiplier = matrix(i, j) * matrix(j, j);
      for (Index k = j + 1; k <= i; ++k) matrix(i, k) -= multiplier * matrix(k, j);
      matrix(i, j) = multiplier;
    }
  }
}

/// Solves in place, with what `factor_positive` left.
inline void solve_factored(const LaneMatrix& factors, Lanes* x) {
  for (Index i = 0; i < factors.rows(); ++i) x[i] -= dot(factors.row(i), x, i);
  for (Index i = 0; i < factors.rows(); ++i) x[i] *= factors(i, i);
  for (Index i = factors.rows() - 1; i > 0; --i) add_multiple(x, -x[i], factors.row(i), i);
}
}  // namespace inercia
