// The cross-product X'X of a dense matrix: formed and solved whole, or applied without being formed.
#pragma once
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <array>
#include <utility>

#include "inercia/base/errors.hpp"
#include "inercia/base/lanes.hpp"
#include "inercia/base/watch.hpp"

namespace inercia {
struct Eigenpairs {
  Vector values;   // Descending.
  Matrix vectors;  // One in each row.
};

/// A cross-product that is zero or not finite, or whose squares would overflow or underflow.
struct BadScale : std::exception {};

inline void check_scale(double size_of_product) {
  if (size_of_product > 1e-100 && size_of_product < 1e100) return;
  throw BadScale{};
}

/// Reads the lower triangle.
[[nodiscard]] inline Eigenpairs symmetric_eigenpairs(const Eigen::MatrixXd& matrix) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(matrix);
  require(solver.info() == Eigen::Success, "the eigenvalues did not converge");
  return {solver.eigenvalues().reverse(), solver.eigenvectors().transpose().colwise().reverse()};
}

/// All eigenpairs of X'X, or of XX' if `of_rows`.
[[nodiscard]] inline Eigenpairs cross_product_eigenpairs(MatrixView x, bool of_rows) {
  const Index size = of_rows ? x.rows() : x.cols();
  Eigen::MatrixXd product = Eigen::MatrixXd::Zero(size, size);
  if (of_rows) {
    product.selfadjointView<Eigen::Lower>().rankUpdate(x);
  } else {
    product.selfadjointView<Eigen::Lower>().rankUpdate(x.transpose());
  }
  check_scale(product.trace());
  return symmetric_eigenpairs(product);
}

/// Multiplies a block of vectors by X'X in one pass over X: a few rows are used twice while in the cache.
class CrossProductOperator {
 public:
  static constexpr Index kBlock = 4;

  /// `x` must outlive the operator.
  explicit CrossProductOperator(const MatrixView& x) : x_(&x) {}

  [[nodiscard]] Index size() const { return x_->cols(); }
  /// About the nanoseconds that `apply` takes.
  [[nodiscard]] double cost() const { return 0.5 * x_->size(); }

  /// `vectors` and `products` hold kBlock rows.
  void apply(MatrixView vectors, MatrixOutput products, Pacer& pacer) const {
    products.setZero();
    Index i = 0;
    for (; i + kRows <= x_->rows(); i += kRows) {
      add_rows<kRows>(i, vectors, products);
      pacer.spend(kRows * size());
    }
    for (; i < x_->rows(); ++i) add_rows<1>(i, vectors, products);
  }

 private:
  static constexpr Index kRows = 3;  // Twelve sums and four operands fill sixteen registers.

  template <Index kCount>
  void add_rows(Index first, const MatrixView& vectors, MatrixOutput& products) const {
    const Index size = x_->cols();
    const Index whole = size / kLanes * kLanes;
    std::array<const double*, kCount> rows;
    std::array<const double*, kBlock> in;
    std::array<double*, kBlock> out;
    for (Index r = 0; r < kCount; ++r) rows[r] = x_->row(first + r).data();
    for (Index b = 0; b < kBlock; ++b) {
      in[b] = vectors.row(b).data();
      out[b] = products.row(b).data();
    }

    std::array<std::array<Lanes, kBlock>, kCount> scores{};
    for (Index j = 0; j < whole; j += kLanes) {
      for (Index b = 0; b < kBlock; ++b) {
        const Lanes vector = load(in[b] + j);
        for (Index r = 0; r < kCount; ++r)
          scores[r][b] = multiply_add(load(rows[r] + j), vector, scores[r][b]);
      }
    }
    for (Index r = 0; r < kCount; ++r) {
      for (Index b = 0; b < kBlock; ++b) {
        double score = sum(scores[r][b]);
        for (Index j = whole; j < size; ++j) score += rows[r][j] * in[b][j];
        for (Index j = whole; j < size; ++j) out[b][j] += rows[r][j] * score;
        scores[r][b] = broadcast(score);
      }
    }
    // This loop reads only the cache, so it fetches the next rows meanwhile.
    const Index ahead = std::min(kCount, x_->rows() - first - kCount) * x_->outerStride();
    for (Index j = 0; j < whole; j += kLanes) {
      std::array<Lanes, kCount> cells;
      for (Index r = 0; r < kCount; ++r) {
        cells[r] = load(rows[r] + j);
        __builtin_prefetch(rows[r] + j + ahead, 0, 2);
      }
      for (Index b = 0; b < kBlock; ++b) {
        Lanes product = load(out[b] + j);
        for (Index r = 0; r < kCount; ++r) product = multiply_add(cells[r], scores[r][b], product);
        store(out[b] + j, product);
      }
    }
  }

  const MatrixView* x_;
};
}  // namespace inercia
