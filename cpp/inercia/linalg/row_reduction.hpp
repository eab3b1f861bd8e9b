// One pass over numeric rows x, with weights w and in groups, that reduces each group's rows
// sqrt(w) (1, x - centre) to a square matrix: their cross-product, or the R of their QR decomposition.
#pragma once
#include <algorithm>
#include <cmath>
#include <vector>

#include "inercia/base/threads.hpp"
#include "inercia/linalg/columns.hpp"

namespace inercia {
/// Adds the lower triangle of block' block. O(p^2 / 2) a row.
struct CrossProducts {
  template <class Between>
  static void add(PaddedMatrix& block, Index count, PaddedMatrix& sum, const Between& between) {
    add_product(block.top(count).transposed(), block.top(count), sum, Part::kLower, between);
  }

  static Index steps(Index size) { return size * size / (2 * kTileRows * kTileWidth) + 1; }

  static void merge(PaddedMatrix& part, PaddedMatrix& sum) { sum.matrix() += part.matrix(); }

  static Matrix finished(PaddedMatrix& sum) { return sum.matrix().selfadjointView<Eigen::Lower>(); }
};

/// Folds the block into an upper triangle R by Householder reflections, which destroy it. O(p^2) a row.
/// Unlike a cross-product this does not square the condition number.
struct Triangle {
  template <class Between>
  static void add(PaddedMatrix& block, Index count, PaddedMatrix& triangle, const Between& between) {
    for (Index first = 0; first < count; first += kBlockRows) {
      for (Index k = 0; k < block.cols(); ++k) {
        reflect(block.row(first), block.stride(), std::min(kBlockRows, count - first), block.cols(), k,
                triangle.row(k));
        between();
      }
    }
  }

  static Index steps(Index size) { return size; }

  static void merge(PaddedMatrix& part, PaddedMatrix& sum) {
    add(part, part.rows(), sum, [] {});
  }

  /// With no negative diagonal entry.
  static Matrix finished(PaddedMatrix& triangle) {
    Matrix upper = triangle.matrix().triangularView<Eigen::Upper>();
    for (Index k = 0; k < upper.rows(); ++k) upper.row(k) *= upper(k, k) < 0 ? -1 : 1;
    return upper;
  }

 private:
  /// Moves column k of the rows into `top`, which is row k of the triangle. Cells left of k are not used
  /// again.
  static void reflect(double* rows, Index stride, Index count, Index cols, Index k, double* top) {
    alignas(Lanes) std::array<double, kBlockRows> column{};
    for (Index i = 0; i < count; ++i) column[i] = rows[i * stride + k];
    Lanes squares{};
    for (Index i = 0; i < kBlockRows; i += kLanes) {
      squares = multiply_add(load(&column[i]), load(&column[i]), squares);
    }
    if (sum(squares) < 1e-290) return;
    const double length = std::copysign(std::sqrt(top[k] * top[k] + sum(squares)), top[k]);
    const Reflection reflection{column.data(), count, top[k] + length, 1 / (length * (top[k] + length))};
    constexpr std::array kParts{&apply<1>, &apply<2>, &apply<3>, &apply<4>};
    for (Index j = (k + 1) / kLanes * kLanes; j < cols; j += 4 * kLanes) {
      kParts[std::min<Index>((cols - j - 1) / kLanes, 3)](reflection, rows + j, stride, top + j);
    }
    top[k] = -length;
    std::fill(top + k / kLanes * kLanes, top + k, 0.0);
  }

  struct Reflection {
    const double* tail;
    Index count;
    double head, scale;
  };

  template <Index kVectors>
  static void apply(Reflection reflection, double* rows, Index stride, double* top) {
    const auto [tail, count, head, scale] = reflection;
    // Two sets of sums hide the latency of the additions. Rows are padded to an even number, with a tail of
    // 0.
    std::array<Lanes, kVectors> even{};
    std::array<Lanes, kVectors> odd{};
    for (Index i = 0; i < count; i += 2) {
      const double* next = rows + std::min(i + 1, count - 1) * stride;
      for (Index v = 0; v < kVectors; ++v) {
        even[v] = multiply_add(broadcast(tail[i]), load(rows + i * stride + v * kLanes), even[v]);
        odd[v] = multiply_add(broadcast(tail[i + 1]), load(next + v * kLanes), odd[v]);
      }
    }
    for (Index v = 0; v < kVectors; ++v) {
      even[v] = -scale * (head * load(top + v * kLanes) + (even[v] + odd[v]));
      store(top + v * kLanes, load(top + v * kLanes) + head * even[v]);
    }
    for (Index i = 0; i < count; ++i, rows += stride) {
      const Lanes factor = broadcast(tail[i]);
      for (Index v = 0; v < kVectors; ++v) {
        store(rows + v * kLanes, multiply_add(factor, even[v], load(rows + v * kLanes)));
      }
    }
  }
};

struct GroupedRows {
  const Columns* data;
  Window<const double> weights;  // One column, or no data for weights of 1. Rows of weight 0 are skipped.
  const Index* groups;           // Null for one group.
  const Matrix* centres;  // A row for each group. The nearer to its mean, the less is lost in rounding.
};

template <class Reduction>
class RowReducer {
 public:
  RowReducer(Index groups, Index cols)
      : raw_(kBlockRows, cols + 1),
        blocks_(groups, raw_),
        results_(groups, PaddedMatrix(cols + 1, cols + 1)),
        filled_(groups),
        zeros_(cols) {}

  [[nodiscard]] PaddedMatrix& result(Index group) { return results_[group]; }

  void add(const GroupedRows& rows, Index begin, Index end, Pacer& pacer) {
    const Index size = raw_.cols();
    Columns::Ahead ahead(*rows.data);
    const auto flush = [&](Index group) {
      Reduction::add(blocks_[group], std::exchange(filled_[group], 0), results_[group],
                     [&] { ahead.step(); });
      pacer.spend(kBlockRows * size * size / 8);
    };
    for (Index first = begin; first < end; first += kBlockRows) {
      const Index count = std::min(kBlockRows, end - first);
      ahead.aim(first + kBlockRows, Reduction::steps(size));
      if (rows.groups == nullptr && rows.weights.data == nullptr) {
        rows.data->read(first, count, rows.centres->data(), blocks_[0].row(0) + 1, raw_.stride());
        for (Index i = 0; i < count; ++i) *blocks_[0].row(i) = 1;
        filled_[0] = count;
        flush(0);
        continue;
      }
      rows.data->read(first, count, zeros_.data(), raw_.row(0), raw_.stride());
      for (Index i = 0; i < count; ++i) {
        const double weight = rows.weights.data == nullptr ? 1 : rows.weights(first + i, 0);
        const Index group = rows.groups == nullptr ? 0 : rows.groups[first + i];
        // A skipped row is written and then overwritten, since a bootstrap's zeros cannot be predicted.
        weigh(raw_.row(i), rows.centres->row(group).data(), std::sqrt(weight),
              blocks_[group].row(filled_[group]));
        filled_[group] += static_cast<Index>(weight != 0);
        if (filled_[group] == kBlockRows) flush(group);
      }
    }
    for (Index group = 0; group < std::ssize(filled_); ++group) {
      if (filled_[group] > 0) flush(group);
    }
  }

 private:
  void weigh(const double* __restrict row, const double* __restrict centre, double root,
             double* __restrict out) const {
    out[0] = root;
    for (Index j = 0; j + 1 < raw_.cols(); ++j) out[j + 1] = root * (row[j] - centre[j]);
  }

  PaddedMatrix raw_;
  std::vector<PaddedMatrix> blocks_, results_;
  std::vector<Index> filled_;
  std::vector<double> zeros_;
};

/// A matrix for each group. The rows are cut into parts by their shape alone, so threads change no bit.
template <class Reduction>
std::vector<Matrix> reduce_rows(const GroupedRows& rows, Index threads, Watch& watch) {
  const Index count = rows.data->rows();
  const Index cols = rows.data->cols();
  const Index groups = rows.centres->rows();
  const Index least = std::max((Index{1} << 18) / (cols + 1), 16 * groups * (cols + kBlockRows));
  const Index parts = std::clamp<Index>(count / least, 1, 32);
  std::vector reducers(parts, RowReducer<Reduction>(groups, cols));
  parallel_for(parts, threads, watch, [&](Index part) {
    Pacer pacer(watch);
    reducers[part].add(rows, count * part / parts, count * (part + 1) / parts, pacer);
  });
  std::vector<Matrix> results;
  for (Index group = 0; group < groups; ++group) {
    PaddedMatrix& sum = reducers[0].result(group);
    for (Index part = 1; part < parts; ++part) {
      Reduction::merge(reducers[part].result(group), sum);
      watch.check();
    }
    results.push_back(Reduction::finished(sum));
  }
  return results;
}
}  // namespace inercia
