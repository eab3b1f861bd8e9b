// Matrices whose entries are SIMD registers: one problem in each lane, so that tiny ones fill the register.
#pragma once
#include <algorithm>
#include <array>

#include "inercia/base/lanes.hpp"
#include "inercia/base/scratch.hpp"
#include "inercia/base/watch.hpp"

namespace inercia {
/// A strided window on a matrix of Lanes, or of doubles that all lanes share.
template <class Entry>
struct Window {
  Entry* data;
  Index rows, cols, row_stride, col_stride;

  [[nodiscard]] Entry& operator()(Index i, Index j) const { return data[i * row_stride + j * col_stride]; }
  [[nodiscard]] Window transposed() const { return {data, cols, rows, col_stride, row_stride}; }
  [[nodiscard]] Window top(Index count) const { return {data, count, cols, row_stride, col_stride}; }
};

[[nodiscard]] inline Window<const double> window(const Matrix& matrix) {
  return {matrix.data(), matrix.rows(), matrix.cols(), matrix.cols(), 1};
}

/// Working memory: it starts as zeros, and so does a copy.
class LaneMatrix {
 public:
  LaneMatrix(Index rows, Index cols) : rows_(rows), cols_(cols), entries_(rows * cols) {}

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] Lanes* row(Index i) { return entries_.data() + i * cols_; }
  [[nodiscard]] const Lanes* row(Index i) const { return entries_.data() + i * cols_; }
  [[nodiscard]] Lanes& operator()(Index i, Index j) { return row(i)[j]; }
  [[nodiscard]] const Lanes& operator()(Index i, Index j) const { return row(i)[j]; }
  [[nodiscard]] Window<Lanes> all() { return {entries_.data(), rows_, cols_, cols_, 1}; }
  [[nodiscard]] Window<const Lanes> all() const { return {entries_.data(), rows_, cols_, cols_, 1}; }

 private:
  Index rows_, cols_;
  Scratch<Lanes> entries_;
};

[[nodiscard]] inline Lanes dot(const Lanes* a, const Lanes* b, Index size) {
  Lanes even{};
  Lanes odd{};
  Index i = 0;
  for (; i + 1 < size; i += 2) {
    even = multiply_add(a[i], b[i], even);
    odd = multiply_add(a[i + 1], b[i + 1], odd);
  }
  return i < size ? multiply_add(a[i], b[i], even) + odd : even + odd;
}

/// target += factor * source.
inline void add_multiple(Lanes* target, Lanes factor, const Lanes* source, Index size) {
  for (Index i = 0; i < size; ++i) target[i] = multiply_add(factor, source[i], target[i]);
}

namespace detail {
inline constexpr Index kTile = 3;              // Nine sums and four operands fit in sixteen registers.
inline constexpr Index kDepth = 512 / kLanes;  // A tile's six lines fit in the first-level cache.

template <class A, class B>
[[gnu::noinline]] void multiply_tile(Window<A> a, Window<B> b, Window<Lanes> out, Index i, Index j,
                                     Index begin) {
  // At an edge the last line is repeated, which writes the same sums twice.
  const std::array<Index, kTile> rows{i, std::min(i + 1, a.rows - 1), std::min(i + 2, a.rows - 1)};
  const std::array<Index, kTile> cols{j, std::min(j + 1, b.rows - 1), std::min(j + 2, b.rows - 1)};
  std::array<std::array<Lanes, kTile>, kTile> sums;
  for (Index p = 0; p < kTile; ++p) {
    for (Index q = 0; q < kTile; ++q) sums[p][q] = begin == 0 ? Lanes{} : out(rows[p], cols[q]);
  }
  const Index end = std::min(begin + kDepth, a.cols);
  for (Index k = begin; k < end; ++k) {
    for (Index p = 0; p < kTile; ++p) {
      // Subtracting zero turns a shared double into Lanes.
      for (Index q = 0; q < kTile; ++q) {
        sums[p][q] = multiply_add(a(rows[p], k) - Lanes{}, b(cols[q], k) - Lanes{}, sums[p][q]);
      }
    }
  }
  for (Index p = 0; p < kTile; ++p) {
    for (Index q = 0; q < kTile; ++q) out(rows[p], cols[q]) = sums[p][q];
  }
}
}  // namespace detail

enum class Part : bool { kWhole, kLower };

/// out = a b', or at least its lower triangle. Fastest when the rows of a and b are contiguous.
template <class A, class B>
void multiply_rows(Window<A> a, Window<B> b, Window<Lanes> out, Pacer& pacer, Part part = Part::kWhole) {
  for (Index begin = 0; begin < a.cols; begin += detail::kDepth) {
    for (Index i = 0; i < a.rows; i += detail::kTile) {
      const Index end = part == Part::kLower ? i + 1 : b.rows;
      for (Index j = 0; j < end; j += detail::kTile) detail::multiply_tile(a, b, out, i, j, begin);
      pacer.spend(end * detail::kTile * std::min(detail::kDepth, a.cols));
    }
  }
}
}  // namespace inercia
