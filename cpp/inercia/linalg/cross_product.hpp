// The cross-product X'X of a dense matrix: formed and solved whole, or applied without being formed.
#pragma once
#include <Eigen/Eigenvalues>
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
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
    for (Index first = 0; first < x_->rows(); first += kGroup) {
      add_group(first, vectors, products);
      pacer.spend(kGroup * size());
    }
  }

 private:
  static constexpr Index kGroup = 12;  // Rows, which share a panel of the vectors while it is in the cache.
  static constexpr Index kRows = 3 * kRegisters / 16;  // A tile's sums fill three quarters of the registers.
  static constexpr Index kTiles = kGroup / kRows;
  static constexpr Index kPanel = 256;  // Columns.

  struct Tile {
    std::array<const double*, kRows> rows;
    std::array<std::array<Lanes, kBlock>, kRows> scores;
  };

  /// Reads the next group into the cache at an even pace through both sweeps of this one.
  struct Prefetch {
    std::uintptr_t address;

    void step() {
      constexpr std::size_t kBytes = kRows * sizeof(Lanes) / 2;
      for (std::size_t offset = 0; offset < kBytes; offset += 64) {
        __builtin_prefetch(std::bit_cast<const void*>(address + offset), 0, 2);
      }
      address += kBytes;
    }
  };

  void add_group(Index first, const MatrixView& vectors, MatrixOutput& products) const {
    const Index count = std::min(kGroup, x_->rows() - first);
    const Index whole = size() / kLanes * kLanes;
    std::array<Tile, kTiles> all{};
    const std::span tiles(all.data(), (count + kRows - 1) / kRows);
    // At the edge the last row is repeated, and its scores are left at zero.
    for (Index r = 0; r < kGroup; ++r)
      all[r / kRows].rows[r % kRows] = x_->row(first + std::min(r, count - 1)).data();
    Prefetch next{std::bit_cast<std::uintptr_t>(x_->row(first + count - 1).data() + size())};

    for (Index begin = 0; begin < whole; begin += kPanel) {
      for (Tile& tile : tiles) gather(tile, vectors, begin, std::min(begin + kPanel, whole), next);
    }
    for (Index r = 0; r < std::ssize(tiles) * kRows; ++r) {
      const double* row = all[r / kRows].rows[r % kRows];
      for (Index b = 0; b < kBlock; ++b) {
        Lanes& scores = all[r / kRows].scores[r % kRows][b];
        double score = sum(scores);
        for (Index j = whole; j < size(); ++j) score += row[j] * vectors(b, j);
        score *= static_cast<double>(r < count);
        for (Index j = whole; j < size(); ++j) products(b, j) += row[j] * score;
        scores = broadcast(score);
      }
    }
    for (Index begin = 0; begin < whole; begin += kPanel) {
      for (const Tile& tile : tiles) scatter(tile, products, begin, std::min(begin + kPanel, whole), next);
    }
  }

  [[gnu::noinline]] static void gather(Tile& tile, const MatrixView& vectors, Index begin, Index end,
                                       Prefetch& next) {
    auto [rows, scores] = tile;
    Prefetch ahead = next;
    const double* in = vectors.data();
    const Index stride = vectors.outerStride();
    for (Index j = begin; j < end; j += kLanes) {
      std::array<Lanes, kRows> cells;
      for (Index r = 0; r < kRows; ++r) cells[r] = in_register(load(rows[r] + j));
      for (Index b = 0; b < kBlock; ++b) {
        const Lanes vector = in_register(load(in + b * stride + j));
        for (Index r = 0; r < kRows; ++r) scores[r][b] = multiply_add(cells[r], vector, scores[r][b]);
      }
      ahead.step();
    }
    tile.scores = scores;
    next = ahead;
  }

  [[gnu::noinline]] static void scatter(const Tile& tile, MatrixOutput& products, Index begin, Index end,
                                        Prefetch& next) {
    const auto [rows, scores] = tile;
    Prefetch ahead = next;
    double* out = products.data();
    const Index stride = products.outerStride();
    for (Index j = begin; j < end; j += kLanes) {
      std::array<Lanes, kRows> cells;
      for (Index r = 0; r < kRows; ++r) cells[r] = load(rows[r] + j);
      for (Index b = 0; b < kBlock; ++b) {
        Lanes product = load(out + b * stride + j);
        for (Index r = 0; r < kRows; ++r) product = multiply_add(cells[r], scores[r][b], product);
        store(out + b * stride + j, product);
      }
      ahead.step();
    }
    next = ahead;
  }

  const MatrixView* x_;
};
}  // namespace inercia
