// Products of small blocks that stay in the first-level cache, without the packing of a general product.
#pragma once
#include <algorithm>
#include <array>

#include "inercia/linalg/lane_matrix.hpp"

namespace inercia {
inline constexpr Index kTileRows = 4;
inline constexpr Index kTileVectors = 3;  // Twelve sums and four operands fill sixteen registers.
inline constexpr Index kTileWidth = kTileVectors * kLanes;

[[nodiscard]] constexpr Index round_up(Index size, Index step) { return (size + step - 1) / step * step; }

/// Doubles in aligned rows, with zeros up to whole tiles on both sides. A copy is fresh zeros.
class PaddedMatrix {
 public:
  PaddedMatrix(Index rows, Index cols)
      : rows_(rows), cols_(cols), lanes_(round_up(rows, kTileRows), round_up(cols, kLanes) / kLanes | 1) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  /// An odd number of vectors, so that rows do not compete for the same lines of the cache.
  [[nodiscard]] Index stride() const { return lanes_.cols() * kLanes; }
  [[nodiscard]] double* row(Index i) { return reinterpret_cast<double*>(lanes_.row(i)); }
  [[nodiscard]] const double* row(Index i) const { return reinterpret_cast<const double*>(lanes_.row(i)); }
  [[nodiscard]] Window<const double> top(Index count) const { return {row(0), count, cols_, stride(), 1}; }

  [[nodiscard]] auto matrix() { return Matrix::Map(row(0), rows_, cols_, Eigen::OuterStride<>(stride())); }

 private:
  Index rows_, cols_;
  LaneMatrix lanes_;
};

namespace detail {
template <Index kRows, Index kVectors>
[[gnu::noinline]] void add_tile(Window<const double> a, const double* b, Index b_stride, double* out,
                                Index out_stride) {
  std::array<std::array<Lanes, kVectors>, kRows> sums{};
#pragma GCC unroll 2
  for (Index t = 0; t < a.cols; ++t, b += b_stride) {
    std::array<Lanes, kVectors> cells;
    for (Index v = 0; v < kVectors; ++v) cells[v] = in_register(load(b + v * kLanes));
    for (Index r = 0; r < kRows; ++r) {
      const Lanes factor = broadcast(a(r, t));
      for (Index v = 0; v < kVectors; ++v) sums[r][v] = multiply_add(factor, cells[v], sums[r][v]);
    }
  }
#pragma GCC unroll 8
  for (Index r = 0; r < kRows; ++r) {
#pragma GCC unroll 3
    for (Index v = 0; v < kVectors; ++v) {
      double* target = out + r * out_stride + v * kLanes;
      store(target, load(target) + sums[r][v]);
    }
  }
}
}  // namespace detail

/// out += a b, or at least its lower triangle. `a` must be readable up to a whole tile of rows.
/// `between()` is called after each tile.
template <Index kRows = kTileRows, class Between>
void add_product(Window<const double> a, Window<const double> b, PaddedMatrix& out, Part part,
                 const Between& between) {
  constexpr std::array kTiles{&detail::add_tile<kRows, 1>, &detail::add_tile<kRows, 2>,
                              &detail::add_tile<kRows, 3>};
  for (Index j = 0; j < b.cols; j += kTileWidth) {
    for (Index i = part == Part::kLower ? j / kRows * kRows : 0; i < a.rows; i += kRows) {
      const Index end = part == Part::kLower ? std::min(i + kRows, b.cols) : b.cols;
      const Window<const double> rows{&a(i, 0), kRows, a.cols, a.row_stride, a.col_stride};
      kTiles[std::min(end - j - 1, kTileWidth - 1) / kLanes](rows, b.data + j, b.row_stride, out.row(i) + j,
                                                             out.stride());
      between();
    }
  }
}
}  // namespace inercia
