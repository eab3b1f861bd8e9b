// Leading eigenpairs of a positive semi-definite operator, by block Lanczos with full reorthogonalisation and
// thick restarts. It iterates until each vector is right to 1e-10, and so each eigenvalue to rounding.
#pragma once
#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "inercia/linalg/cross_product.hpp"
#include "inercia/random/stream.hpp"

namespace inercia {
template <class Operator>
class Lanczos {
 public:
  /// A residual of `enough` times the largest eigenvalue ends the iteration too, whatever the gaps.
  Lanczos(Operator& op, Index count, double enough = 1e-15)
      : op_(&op),
        enough_(enough),
        count_(count),
        capacity_(capacity(op, count)),
        basis_(capacity_ + kBlock, op.size()),
        projection_(Eigen::MatrixXd::Zero(capacity_ + kBlock, capacity_)),
        products_(kBlock, op.size()),
        drift_(kBlock, op.size()) {
    require(count > 0 && basis_.rows() < op.size(), "the matrix is too small for this many Lanczos vectors");
  }

  /// `count` eigenpairs, and one more value that estimates the next eigenvalue from above; or nothing after
  /// `max_passes`. A repeated eigenvalue is found at most kBlock times: callers must look for ties.
  std::optional<Eigenpairs> solve(Index max_passes, Pacer& pacer) {
    for (Index b = 0; b < kBlock; ++b) append_random(b);
    double unchecked = 0;  // Convergence is checked only as often as keeps that a small part of the work.
    for (Index pass = 0; pass < max_passes; ++pass) {
      extend(pacer);
      unchecked += op_->cost();
      const bool full = size_ + kBlock > capacity_;
      if (size_ < 2 * count_ + 2 * kBlock || (!full && unchecked < 6 * kRitzCost * size_ * size_ * size_))
        continue;
      unchecked = 0;
      const Eigenpairs ritz = symmetric_eigenpairs(projection_.topLeftCorner(size_, size_).transpose());
      const Vector residuals = (projection_.block(size_, size_ - kBlock, kBlock, kBlock) *
                                ritz.vectors.rightCols(kBlock).transpose())
                                   .colwise()
                                   .norm();
      if (converged(ritz.values, residuals)) {
        Vector values = ritz.values.head(count_ + 1);
        values(count_) += residuals(count_);
        return Eigenpairs{values, ritz.vectors.topRows(count_) * basis_.topRows(size_)};
      }
      if (full) restart(ritz);
    }
    return std::nullopt;
  }

 private:
  static constexpr Index kBlock = Operator::kBlock;
  static_assert(kBlock == CrossProductOperator::kBlock);
  static constexpr double kRitzCost = 2;  // Nanoseconds to solve the projection, over the cube of its order.

  /// A larger basis saves passes, and costs more to solve.
  static Index capacity(const Operator& op, Index count) {
    const auto affordable = static_cast<Index>(std::cbrt(4 * op.cost() / kRitzCost));
    return 2 * count + std::max(12 * kBlock, std::min({affordable, 40 * kBlock, op.size() / 4}));
  }

  [[nodiscard]] bool converged(const Vector& values, const Vector& residuals) const {
    // A vector's error is its residual over the gap to the nearest other eigenvalue.
    const auto settled = [&](Index k) {
      const double gap = std::min(values(k) - values(k + 1), k > 0 ? values(k - 1) - values(k) : values(0));
      return residuals(k) <= 1e-10 * gap + enough_ * values(0);
    };
    for (Index k = 0; k < count_; ++k) {
      if (!settled(k)) return false;
    }
    return settled(count_) || residuals(count_) < (values(count_ - 1) - values(count_)) / 2;
  }

  /// Multiplies the newest block, and appends what is new in the products as the next block.
  void extend(Pacer& pacer) {
    op_->apply(basis_.middleRows(size_, kBlock), products_, pacer);
    if (size_ == 0) check_scale(products_.cwiseAbs().sum());
    const Index known = size_ + kBlock;
    const Vector lengths = products_.rowwise().norm();
    for (Index b = 0; b < kBlock; ++b) {
      const auto coupled = basis_.middleRows(coupled_, known - coupled_);
      auto along = projection_.col(size_ + b).segment(coupled_, coupled.rows());
      along.noalias() = coupled * products_.row(b).transpose();
      products_.row(b).noalias() -= along.transpose() * coupled;
    }
    const Vector rests = products_.rowwise().norm();
    // What rounding leaves along the whole basis goes in one pass over it, for all the block at once.
    const MatrixView basis = basis_.topRows(known);
    CrossProductOperator(basis).apply(products_, drift_, pacer);
    for (Index b = 0; b < kBlock; ++b) {
      const Index row = known + b;
      Vector vector = products_.row(b) - drift_.row(b);
      auto coefficients = projection_.col(size_ + b);
      coefficients.segment(known, b) = orthogonalize(vector, known, row);
      // Cancellation brings the rounding back.
      if (vector.norm() < rests(b) / 4) coefficients.head(row) += orthogonalize(vector, 0, row);
      coefficients(row) = vector.norm();
      if (coefficients(row) > 1e-14 * lengths(b)) {
        basis_.row(row) = vector / coefficients(row);
      } else {
        coefficients(row) = 0;  // The basis holds an invariant subspace: go on in a fresh direction.
        append_random(row);
      }
    }
    coupled_ = std::exchange(size_, known);
  }

  /// Gram-Schmidt, twice, against the vectors from `begin` up to `end`.
  Vector orthogonalize(Vector& vector, Index begin, Index end) const {
    const auto others = basis_.middleRows(begin, end - begin);
    Vector total = Vector::Zero(others.rows());
    for (int pass = 0; pass < 2; ++pass) {
      const Vector along = others * vector;
      vector.noalias() -= others.transpose() * along;
      total += along;
    }
    return total;
  }

  void append_random(Index row) {
    Vector vector(op_->size());
    for (double& entry : vector) entry = stream_.uniform() - 0.5;
    orthogonalize(vector, 0, row);
    basis_.row(row) = vector.normalized();
  }

  void restart(const Eigenpairs& ritz) {
    const Index kept = count_ + capacity_ / 4;
    basis_.topRows(kept) = ritz.vectors.topRows(kept) * basis_.topRows(size_);
    basis_.middleRows(kept, kBlock) = basis_.middleRows(size_, kBlock);
    projection_.setZero();
    projection_.diagonal().head(kept) = ritz.values.head(kept);
    size_ = kept;
    coupled_ = 0;
  }

  Operator* op_;
  double enough_;
  Index count_, capacity_;
  Index size_ = 0;  // Vectors already multiplied; the next block follows them in the basis.
  Matrix basis_;
  Eigen::MatrixXd projection_;
  Index coupled_ = 0;  // The first vector that the next products have a part along, but for rounding.
  Matrix products_, drift_;
  Stream stream_{0, 0, 0};
};
}  // namespace inercia
