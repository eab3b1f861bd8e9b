// Null distributions for the means of groups: the sums of rows that are dealt out again, or whose signs are
// drawn, and the inertia between the groups that those sums make.
#pragma once
#include <array>
#include <vector>

#include "inercia/linalg/lane_eigen.hpp"
#include "inercia/linalg/tile_product.hpp"
#include "inercia/random/shuffle.hpp"
#include "inercia/resample/engine.hpp"

namespace inercia {
/// Rows that lie group after group.
class SortedRows {
 public:
  SortedRows(const Matrix& data, const IndexVector& ends)
      : cols_(data.cols()), ends_(ends), cells_(data.rows(), round_up(data.cols(), kNarrow)) {
    require(cols_ > 0 && ends.size() > 1 && ends(groups() - 1) == data.rows() && data.rows() <= INT32_MAX,
            "need a column, and two groups or more that hold all the rows");
    for (Index g = 0; g < groups(); ++g) require(begin(g) < end(g), "a group is empty");
    cells_.matrix().leftCols(cols_) = data;
  }

  [[nodiscard]] Index rows() const { return cells_.rows(); }
  [[nodiscard]] Index cols() const { return cols_; }
  [[nodiscard]] Index groups() const { return ends_.size(); }
  [[nodiscard]] Index begin(Index group) const { return group == 0 ? 0 : ends_(group - 1); }
  [[nodiscard]] Index end(Index group) const { return ends_(group); }
  [[nodiscard]] const PaddedMatrix& cells() const { return cells_; }

  /// The weighted sum of each group's rows: groups by columns.
  void weighted_sums(const Lanes* weights, LaneMatrix& sums, Pacer& pacer) const {
    for (Index g = 0; g < groups(); ++g) {
      std::fill_n(sums.row(g), cols_, Lanes{});
      for (Index first = begin(g); first < end(g); first += kStretch) {
        const Index last = std::min(first + kStretch, end(g));
        Index j = 0;
        for (; j + kWide <= cells_.cols(); j += kWide) add<kWide>(weights, first, last, j, sums.row(g));
        for (; j < cols_; j += kNarrow) add<kNarrow>(weights, first, last, j, sums.row(g));
        pacer.spend((last - first) * cols_);
      }
    }
  }

 private:
  static constexpr Index kWide = 12, kNarrow = 4;  // Sums that are kept in registers.
  static constexpr Index kStretch = 64;            // Rows that are kept in the cache.

  template <Index kWidth>
  void add(const Lanes* weights, Index first, Index last, Index column, Lanes* out) const {
    std::array<Lanes, kWidth> sums{};
    const Index stride = cells_.stride();
    const double* row = cells_.row(first) + column;
    for (Index i = first; i < last; ++i, row += stride) {
      for (Index j = 0; j < kWidth; ++j) sums[j] = multiply_add(weights[i], broadcast(row[j]), sums[j]);
    }
#pragma GCC unroll 12
    for (Index j = 0; j < kWidth; ++j) {
      if (column + j < cols_) out[column + j] += sums[j];
    }
  }

  Index cols_;
  IndexVector ends_;
  PaddedMatrix cells_;
};

/// Gives each row a random sign, and leaves it in its group.
class FlippedSums {
 public:
  /// `data` must outlive the scheme.
  explicit FlippedSums(const SortedRows& data)
      : data_(&data), signs_(1, round_up(data.rows(), kBits)), sums_(data.groups(), data.cols()) {}

  [[nodiscard]] Count cost() const { return data_->rows() * (data_->cols() + 2) / 8 + 64; }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    LaneStreams streams = batch.streams();
    const auto one = std::bit_cast<LaneWords>(broadcast(1));
    for (Index first = 0; first < signs_.cols(); first += kBits) {
      LaneWords bits = streams.next();
      Lanes* signs = signs_.row(0) + first;
      for (Index i = 0; i < kBits; ++i, bits >>= 1)
        signs[i] = std::bit_cast<Lanes>(one | bits << (kBits - 1));
    }
    data_->weighted_sums(signs_.row(0), sums_, pacer);
    return sums_;
  }

 private:
  static constexpr Index kBits = 64;

  const SortedRows* data_;
  LaneMatrix signs_, sums_;
};

/// Deals the rows into groups of the same sizes. If there are said to be `assignments`, and not 0, replicate
/// i is the i-th of them in lexical order, and otherwise a random one.
class DealtSums {
 public:
  /// `data` must outlive the scheme.
  DealtSums(const SortedRows& data, Count assignments)
      : data_(&data),
        assignments_(assignments),
        vectors_(round_up(data.cols(), kLanes) / kLanes),
        labels_(kLanes * data.rows()),
        by_lane_(kLanes * data.groups(), vectors_),
        sums_(data.groups(), data.cols()) {}

  [[nodiscard]] Count cost() const { return data_->rows() * (data_->cols() + 8) / 4 + 64; }

  const LaneMatrix& draw(const Batch& batch, Pacer& pacer) {
    const Index groups = data_->groups();
    for (Index lane = 0; lane < kLanes; ++lane) {
      const std::span labels(labels_.data() + lane * data_->rows(), data_->rows());
      if (assignments_ > 0) {
        list(batch.index(lane) % assignments_, labels);
        continue;
      }
      for (Index g = 0; g < groups; ++g) {
        std::fill(labels.begin() + data_->begin(g), labels.begin() + data_->end(g),
                  static_cast<std::int32_t>(g));
      }
      Stream stream = batch.stream(lane);
      shuffle(labels, stream, pacer);
    }
    std::fill_n(by_lane_.row(0), by_lane_.rows() * vectors_, Lanes{});
    constexpr std::array kParts{&DealtSums::add<1>, &DealtSums::add<2>, &DealtSums::add<3>,
                                &DealtSums::add<4>};
    for (Index first = 0; first < data_->rows(); first += kStretch) {
      const Index last = std::min(first + kStretch, data_->rows());
      for (Index v = 0; v < vectors_; v += 4)
        (this->*kParts[std::min<Index>(vectors_ - v, 4) - 1])(first, last, v);
      pacer.spend(kStretch * data_->cols());
    }
    for (Index g = 0; g < groups; ++g) {
      for (Index lane = 0; lane < kLanes; ++lane) {
        const auto* sums = reinterpret_cast<const double*>(by_lane_.row(g * kLanes + lane));
        for (Index j = 0; j < sums_.cols(); ++j) sums_(g, j)[lane] = sums[j];
      }
    }
    return sums_;
  }

 private:
  static constexpr Index kStretch = 64;

  /// Each row is read once for all the lanes, and in order, so large data stream through the cache.
  template <Index kVectors>
  void add(Index first, Index last, Index vector) {
    const Index rows = data_->rows();
    const Index width = vectors_;
    const Index stride = data_->cells().stride();
    const std::int32_t* labels = labels_.data();
    const double* row = data_->cells().row(first) + vector * kLanes;
    Lanes* const all = by_lane_.row(0) + vector;
    for (Index i = first; i < last; ++i, row += stride) {
      std::array<Lanes, kVectors> cells;
      for (Index v = 0; v < kVectors; ++v) cells[v] = in_register(load(row + v * kLanes));
      for (Index lane = 0; lane < kLanes; ++lane) {
        Lanes* sums = all + (labels[lane * rows + i] * kLanes + lane) * width;
        for (Index v = 0; v < kVectors; ++v) sums[v] += cells[v];
      }
    }
  }

  void list(Count rank, std::span<std::int32_t> labels) {
    left_.clear();
    for (Index g = 0; g < data_->groups(); ++g) left_.push_back(data_->end(g) - data_->begin(g));
    Count ways = assignments_;
    for (Index i = 0; i < std::ssize(labels); ++i) {
      const auto starting_with = [&](Index g) { return ways * left_[g] / (std::ssize(labels) - i); };
      std::int32_t g = 0;
      for (; g + 1 < data_->groups() && rank >= starting_with(g); ++g) rank -= starting_with(g);
      ways = std::max<Count>(starting_with(g), 0);
      labels[i] = g;
      --left_[g];
    }
  }

  const SortedRows* data_;
  Count assignments_;
  Index vectors_;
  std::vector<Count> left_;
  Scratch<std::int32_t> labels_;
  LaneMatrix by_lane_, sums_;
};

/// A measure of the sums of groups, for data whose columns are orthonormal: the sum of the squared canonical
/// correlations with the groups, and the first of them. The contrasts in the rows of `removed` are partialled
/// out. They are orthonormal too, and apply to each sum over the root of its group's size.
class BetweenInertia {
 public:
  /// `data` and `removed` must outlive the measure.
  BetweenInertia(const SortedRows& data, const Matrix& removed)
      : data_(&data),
        removed_(&removed),
        scaled_(data.groups(), data.cols()),
        along_(data.cols()),
        eigen_(std::min(data.groups(), data.cols()), 1) {
    require(removed.cols() == data.groups(), "a contrast needs an entry for each group");
  }

  [[nodiscard]] static Index size() { return 2; }

  std::span<const Lanes> evaluate(const LaneMatrix& sums, Pacer& pacer) {
    const Index groups = sums.rows();
    const Index cols = sums.cols();
    for (Index g = 0; g < groups; ++g) {
      const double scale = 1 / std::sqrt(data_->end(g) - data_->begin(g));
      for (Index j = 0; j < cols; ++j) scaled_(g, j) = sums(g, j) * scale;
    }
    for (Index k = 0; k < removed_->rows(); ++k) partial_out(k, pacer);
    const Window<Lanes> lines = groups <= cols ? scaled_.all() : scaled_.all().transposed();
    multiply_rows(lines, lines, eigen_.matrix().all(), pacer, Part::kLower);
    eigen_.decompose(pacer);
    values_ = {eigen_.trace(), eigen_.eigenvalue(0)};
    return values_;
  }

 private:
  /// The contrast a leaves a cross-product of I - a a', which I + stretch a a' whitens again.
  void partial_out(Index contrast, Pacer& pacer) {
    const Index cols = scaled_.cols();
    Lanes* along = along_.data();
    std::ranges::fill(along_, Lanes{});
    for (Index g = 0; g < scaled_.rows(); ++g) {
      add_multiple(along, broadcast((*removed_)(contrast, g)), scaled_.row(g), cols);
    }
    const Lanes left = sqrt(max(1 - dot(along, along, cols), broadcast(1e-12)));
    const Lanes stretch = 1 / (left * (1 + left));
    for (Index g = 0; g < scaled_.rows(); ++g) {
      add_multiple(scaled_.row(g), broadcast(-(*removed_)(contrast, g)), along, cols);
      add_multiple(scaled_.row(g), stretch * dot(scaled_.row(g), along, cols), along, cols);
    }
    pacer.spend(4 * scaled_.rows() * cols);
  }

  const SortedRows* data_;
  const Matrix* removed_;
  LaneMatrix scaled_;
  std::vector<Lanes> along_;
  LaneEigen eigen_;
  std::array<Lanes, 2> values_{};
};
}  // namespace inercia
