// From eigenpairs of a cross-product to singular triplets whose signs and directions follow a rule, so that
// they depend neither on the solver nor on how many are kept.
#pragma once
#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "inercia/linalg/cross_product.hpp"

namespace inercia {
struct Triplets {
  Vector values;
  Matrix left, right;  // One vector in each row.
};

/// Reads descending eigenvalues of a cross-product up to rounding: which are zero, and which are equal.
class Spectrum {
 public:
  /// `terms` is the length of the sums in the product. Singular values below `noise` count as zero.
  Spectrum(Vector eigenvalues, Index terms, double noise) : values_(std::move(eigenvalues)) {
    const double rounding = 8 * std::sqrt(terms) * std::numeric_limits<double>::epsilon() * values_(0);
    rank_ = (values_.array() > std::max(noise * noise, rounding)).count();
  }

  [[nodiscard]] Index rank() const { return rank_; }

  /// The end of the run of equal eigenvalues that holds eigenvalue k.
  [[nodiscard]] Index tie_end(Index k) const {
    while (k + 1 < rank_ && values_(k + 1) >= (1 - 1e-10) * values_(k) - 1e-14 * values_(0)) ++k;
    return k + 1;
  }

  /// How many eigenpairs define the first `count`: tied vectors are defined only as a set.
  [[nodiscard]] Index needed(Index count) const { return count < rank_ ? tie_end(count - 1) : rank_; }

  [[nodiscard]] bool has_ties() const {
    for (Index k = 0; k < rank_; ++k) {
      if (tie_end(k) > k + 1) return true;
    }
    return false;
  }

 private:
  Vector values_;
  Index rank_;
};

/// `other` holds the products of the matrix with the singular vectors `known`.
[[nodiscard]] inline Triplets with_other_side(MatrixView known, Matrix other, bool of_rows) {
  Vector values = other.rowwise().norm();  // More accurate than the root of a small eigenvalue.
  other.array().colwise() /= values.array();
  for (Index k = 1; k < values.size(); ++k) values(k) = std::min(values(k), values(k - 1));
  if (of_rows) return {values, known, std::move(other)};
  return {values, std::move(other), known};
}

/// Finds the other side's vectors from `known`, eigenvectors of XX' if `of_rows` and else of X'X.
[[nodiscard]] inline Triplets complete(MatrixView x, bool of_rows, MatrixView known) {
  Matrix other(known.rows(), of_rows ? x.cols() : x.rows());
  if (of_rows) {
    other.noalias() = known * x;
  } else if (x.cols() < 256 || known.rows() > 16) {
    other.noalias() = known * x.transpose();
  } else {
    // For a few long vectors, this spares the copy of X that a matrix product would make.
    Vector scores(known.rows());
    for (Index i = 0; i < x.rows(); ++i) other.col(i) = scores.noalias() = known * x.row(i).transpose();
  }
  return with_other_side(known, std::move(other), of_rows);
}

/// Chooses one of several rows that lie equally far out.
using TieBreak = std::function<Index(const std::vector<Index>&)>;

[[nodiscard]] inline Index farthest(const Vector& squared_distances, const TieBreak& choose) {
  const double nearly_largest = (1 - 2e-8) * squared_distances.maxCoeff();
  std::vector<Index> rows;
  for (Index i = 0; i < squared_distances.size(); ++i) {
    if (squared_distances(i) >= nearly_largest) rows.push_back(i);
  }
  return rows.size() == 1 ? rows[0] : choose(rows);
}

/// Keeps the first `count` axes, and points each at the row that lies farthest along it. Row i lies at
/// left(k, i) / sqrt(masses(i)). Tied axes are turned so that the first points at the row that is farthest
/// out in their space, the next at the row that is farthest from the first, and so on.
inline void orient(Triplets& triplets, const Spectrum& spectrum, VectorView masses, Index count,
                   const TieBreak& choose) {
  count = std::min(count, triplets.values.size());
  for (Index begin = 0; begin < count; begin = spectrum.tie_end(begin)) {
    const Index size = spectrum.tie_end(begin) - begin;
    auto left = triplets.left.middleRows(begin, size);
    auto right = triplets.right.middleRows(begin, size);
    if (size == 1) {
      const double sign = std::copysign(
          1.0, left(0, farthest(left.row(0).transpose().cwiseAbs2().cwiseQuotient(masses), choose)));
      left *= sign;
      right *= sign;
      continue;
    }
    Matrix rest = left;
    Matrix turn(std::min(size, count - begin), size);
    for (Index k = 0; k < turn.rows(); ++k) {
      turn.row(k) = rest.col(farthest(rest.colwise().squaredNorm().transpose().cwiseQuotient(masses), choose))
                        .normalized();
      rest -= turn.row(k).transpose() * (turn.row(k) * rest);
    }
    left.topRows(turn.rows()) = turn * left;
    right.topRows(turn.rows()) = turn * right;
  }
  triplets.values.conservativeResize(count);
  triplets.left.conservativeResize(count, Eigen::NoChange);
  triplets.right.conservativeResize(count, Eigen::NoChange);
}
}  // namespace inercia
