// A sparse matrix less a part of low rank, X = A - L R', which is how centring keeps a matrix sparse.
#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "inercia/base/huge_vector.hpp"
#include "inercia/base/lanes.hpp"
#include "inercia/base/watch.hpp"

namespace inercia {
/// A view of compressed rows: the cells of row i are those from starts[i] up to starts[i + 1].
struct SparseRows {
  std::span<const Count> starts;
  std::span<const std::int32_t> columns;
  std::span<const double> values;
  Index width;

  [[nodiscard]] Index rows() const { return std::ssize(starts) - 1; }
  [[nodiscard]] Index cols() const { return width; }
  [[nodiscard]] Index size() const { return std::ssize(values); }

  [[nodiscard]] SparseRows with_values(std::span<const double> others) const {
    return {starts, columns, others, width};
  }

  /// Calls `visit(row, column, place)` for each stored cell, in order.
  template <class Visit>
  void for_each(Pacer& pacer, const Visit& visit) const {
    for (Index i = 0; i < rows(); ++i) {
      for (Count at = starts[i], end = starts[i + 1]; at < end; ++at) visit(i, Index{columns[at]}, at);
      pacer.spend(1 + starts[i + 1] - starts[i]);
    }
  }
};

struct CentredSparse {
  SparseRows cells;
  Matrix left, right;  // A row for each row, and for each column, of the cells.

  /// X times each row of `vectors`, in rows.
  [[nodiscard]] Matrix times(MatrixView vectors, Pacer& pacer) const {
    constexpr Index kWidth = 12;
    using Group = Eigen::Matrix<double, 1, kWidth>;
    Matrix products = -(vectors * right) * left.transpose();
    Eigen::Matrix<double, Eigen::Dynamic, kWidth, Eigen::RowMajor> by_column(cells.cols(), kWidth);
    for (Index first = 0; first < vectors.rows(); first += kWidth) {
      const Index count = std::min(kWidth, vectors.rows() - first);
      by_column.setZero();
      by_column.leftCols(count) = vectors.middleRows(first, count).transpose();
      for (Index i = 0; i < cells.rows(); ++i) {
        Group sum = Group::Zero();
        for (Count at = cells.starts[i]; at < cells.starts[i + 1]; ++at)
          sum += cells.values[at] * by_column.row(cells.columns[at]);
        for (Index k = 0; k < count; ++k) products(first + k, i) += sum(k);
        pacer.spend(kWidth * (1 + cells.starts[i + 1] - cells.starts[i]));
      }
    }
    return products;
  }

  /// Takes away more of low rank: the product of each row of `lefts` with that of `rights`.
  void subtract(const Matrix& lefts, const Matrix& rights) {
    left.conservativeResize(Eigen::NoChange, left.cols() + lefts.rows());
    right.conservativeResize(Eigen::NoChange, left.cols());
    left.rightCols(lefts.rows()) = lefts.transpose();
    right.rightCols(lefts.rows()) = rights.transpose();
  }
};

/// Multiplies a block of vectors by X'X in one pass over the cells. Each row is centred before it is used
/// again, so small eigenvalues keep their digits.
class SparseCrossProduct {
 public:
  static constexpr Index kBlock = 4;

  /// `x` must outlive the operator.
  explicit SparseCrossProduct(const CentredSparse& x) : x_(&x), slots_(x.cells.cols()) {}

  [[nodiscard]] Index size() const { return x_->cells.cols(); }
  /// About the nanoseconds that `apply` takes.
  [[nodiscard]] double cost() const { return 2.0 * x_->cells.size() + 10.0 * x_->left.size(); }

  /// `vectors` and `products` hold kBlock rows.
  void apply(MatrixView vectors, MatrixOutput products, Pacer& pacer) {
    for (Index j = 0; j < size(); ++j) slots_[j] = {vectors.col(j), Block::Zero()};
    const Blocks along = vectors * x_->right;
    Blocks back = Blocks::Zero(kBlock, along.cols());
    // Local copies stay in registers, where stores to the slots cannot alias them.
    const SparseRows cells = x_->cells;
    const Index rank = along.cols();
    const double* left = x_->left.data();
    Slot* slots = slots_.data();
    Block score = Block::Zero();
    Count done = 0;
    for (Index i = 0; i < cells.rows(); ++i, left += rank) {
      const Count begin = cells.starts[i];
      const Count end = cells.starts[i + 1];
      Block centre = Block::Zero();
      for (Index r = 0; r < rank; ++r) centre += left[r] * along.col(r);
      score = exchange(cells, slots, std::exchange(done, begin), begin, end, score) - centre;
      for (Index r = 0; r < rank; ++r) back.col(r) += left[r] * score;
      pacer.spend(rank + end - begin);
    }
    exchange(cells, slots, done, cells.size(), cells.size(), score);
    for (Index j = 0; j < size(); ++j) products.col(j) = slots_[j].out;
    products.noalias() -= back * x_->right.transpose();
  }

 private:
  using Block = Eigen::Matrix<double, kBlock, 1>;
  using Blocks = Eigen::Matrix<double, kBlock, Eigen::Dynamic>;

  /// A column's entries share a cache line, so writing the product finds what reading the vector fetched.
  struct alignas(2 * sizeof(Block)) Slot {
    Block in, out;
  };

  static constexpr Index kStep = 4;

#ifdef __AVX2__
  /// The next few cells. Reads limit the speed, so they are read a register at a time.
  class Step {
   public:
    Step(const std::int32_t* columns, const double* values) : values_(in_register(_mm256_loadu_pd(values))) {
      std::memcpy(columns_.data(), columns, sizeof columns_);
    }

    [[nodiscard]] Index column(Index k) const {
      return static_cast<std::uint32_t>(columns_[k / 2] >> (k % 2 * 32));
    }
    [[nodiscard]] double value(Index k) const { return values_[k]; }

   private:
    std::array<std::uint64_t, kStep / 2> columns_;
    __m256d values_;
  };
#else
  struct Step {
    const std::int32_t* columns;
    const double* values;

    [[nodiscard]] Index column(Index k) const { return columns[k]; }
    [[nodiscard]] double value(Index k) const { return values[k]; }
  };
#endif

  /// Adds `score` times the cells from `done` up to `begin` to the products, and returns the score of those
  /// from `begin` up to `end`. The first row is in the cache, so it gives the processor work while it waits.
  [[gnu::always_inline]] static Block exchange(const SparseRows& cells, Slot* slots, Count done, Count begin,
                                               Count end, const Block& score) {
    constexpr Index kAhead = 4096;  // Bytes.
    const std::int32_t* columns = cells.columns.data();
    const double* values = cells.values.data();
    Block sum = Block::Zero();
    Count at = begin;
    for (; at + kStep <= end && done + kStep <= begin; at += kStep, done += kStep) {
      prefetch(values + at, kAhead);
      prefetch(columns + at, kAhead);
      const Step next{columns + at, values + at};
      const auto term = [&](Index k) { return next.value(k) * slots[next.column(k)].in; };
      sum += (term(0) + term(1)) + (term(2) + term(3));
      const Step past{columns + done, values + done};
      for (Index k = 0; k < kStep; ++k) slots[past.column(k)].out += past.value(k) * score;
    }
    for (; at < end; ++at) sum += values[at] * slots[columns[at]].in;
    for (; done < begin; ++done) slots[columns[done]].out += values[done] * score;
    return sum;
  }

  const CentredSparse* x_;
  HugeVector<Slot> slots_;
};
}  // namespace inercia
