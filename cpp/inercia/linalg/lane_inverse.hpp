// What else follows from the factors that `factor_positive` leaves.
#pragma once
#include <cmath>

#include "inercia/linalg/lane_solve.hpp"

namespace inercia {
[[nodiscard]] inline Lanes logarithm(Lanes value) {
  for (Index lane = 0; lane < kLanes; ++lane) value[lane] = std::log(value[lane]);
  return value;
}

/// The lanes in which no pivot was skipped.
[[nodiscard]] inline LaneMask is_positive(const LaneMatrix& factors) {
  LaneMask positive = ~LaneMask{};
  for (Index i = 0; i < factors.rows(); ++i) positive &= factors(i, i) > 0;
  return positive;
}

/// Copies the lower triangle of `symmetric`, adds `shift` to its diagonal, and factors it.
inline LaneMask factor_copy(const LaneMatrix& symmetric, double shift, LaneMatrix& factors, Pacer& pacer) {
  for (Index i = 0; i < factors.rows(); ++i) {
    std::copy_n(symmetric.row(i), i + 1, factors.row(i));
    factors(i, i) += shift;
  }
  factor_positive(factors);
  pacer.spend(factors.rows() * factors.rows() * factors.rows());
  return is_positive(factors);
}

/// Infinite where a pivot was skipped.
[[nodiscard]] inline Lanes log_determinant(const LaneMatrix& factors) {
  constexpr Index kSafeProduct = 12;  // Pivots that can be multiplied without overflow.
  Lanes total{};
  for (Index first = 0; first < factors.rows(); first += kSafeProduct) {
    Lanes product = broadcast(1);
    for (Index i = first; i < std::min(first + kSafeProduct, factors.rows()); ++i) product *= factors(i, i);
    total -= logarithm(product);
  }
  return total;
}

/// Writes both triangles of the inverse in the top left corner of `inverse`, from the last row up: each row
/// of D^-1 L^-1 = L' X gives one row of X from the later ones.
inline void invert_factored(const LaneMatrix& factors, LaneMatrix& inverse, Pacer& pacer) {
  const Index size = factors.rows();
  for (Index i = size - 1; i >= 0; --i) {
    Lanes* later = inverse.row(i) + i + 1;
    std::fill_n(later, size - i - 1, Lanes{});
    for (Index k = i + 1; k < size; ++k)
      add_multiple(later, -factors(k, i), inverse.row(k) + i + 1, size - i - 1);
    inverse(i, i) = factors(i, i);
    for (Index k = i + 1; k < size; ++k) {
      inverse(i, i) -= factors(k, i) * inverse(i, k);
      inverse(k, i) = inverse(i, k);
    }
    pacer.spend(size * (size - i));
  }
}
}  // namespace inercia
