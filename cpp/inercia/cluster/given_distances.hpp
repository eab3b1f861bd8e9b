// A source of distances has `targets(rows, pacer)`, which prepares ascending rows for measuring, and
// `measure(row, targets, begin, end, out)`, which writes the distances from `row` to targets begin..end - 1.
// `stretch()` is how many targets stay in the cache together, and `cost_of_one()` the operations that a
// distance takes. `PointDistances` is the other source.
#pragma once
#include <algorithm>
#include <cmath>

#include "inercia/base/errors.hpp"
#include "inercia/base/lanes.hpp"
#include "inercia/cluster/merges.hpp"

namespace inercia {
/// How many entries ahead to fetch when walking down a column, where each is on its own cache line.
inline constexpr Index kLookAhead = 24;

/// Entry (i, j) of a condensed table, for i < j, is at `condensed_offset(rows, i) + j`.
[[nodiscard]] inline Index condensed_offset(Index rows, Index i) { return i * (2 * rows - i - 3) / 2 - 1; }

/// Refuses what is negative, missing, or so large that the recurrence could overflow.
inline void require_distances(const double* distances, Index count) {
  constexpr double kLargest = 1e290;
  LaneMask valid = ~LaneMask{};
  const auto check = [&](Lanes values) { valid &= (values >= 0) & (values <= kLargest); };
  Index i = 0;
  for (; i + kLanes <= count; i += kLanes) check(load(distances + i));
  for (; i < count; ++i) check(broadcast(distances[i]));
  require(!any(~valid),
          "A distance is negative, missing or too large to compute with. Correct or rescale it.");
}

/// The caller's distances, condensed or the upper triangle of a square, read in place.
class GivenDistances {
 public:
  GivenDistances(VectorView values, Index rows) : values_(values.data()), offsets_(rows) {
    const bool square = values.size() == rows * rows;
    require(square || values.size() == rows * (rows - 1) / 2, "Need one distance for each pair of rows.");
    for (Index i = 0; i < rows; ++i) offsets_[i] = square ? i * rows : condensed_offset(rows, i);
  }

  /// From now on, measure the squares of the distances times `scale`.
  void square_after(double scale) { scale_ = scale; }

  [[nodiscard]] static Indices targets(const Indices& rows, Pacer& /*pacer*/) { return rows; }
  [[nodiscard]] Index stretch() const { return std::ssize(offsets_); }
  [[nodiscard]] static Index cost_of_one() { return 4; }

  void measure(Index row, const Indices& targets, Index begin, Index end, double* out) const {
    Index t = begin;
    for (; t < end && targets[t] < row; ++t) {
      if (t + kLookAhead < end && targets[t + kLookAhead] < row) {
        __builtin_prefetch(values_ + offsets_[targets[t + kLookAhead]] + row);
      }
      out[t - begin] = values_[offsets_[targets[t]] + row];
    }
    if (t < end && targets[t] == row) out[t++ - begin] = 0;
    for (const Index offset = offsets_[row]; t < end; ++t) out[t - begin] = values_[offset + targets[t]];
    require_distances(out, end - begin);
    if (scale_ == 0) return;
    Eigen::Map<Eigen::ArrayXd> measured(out, end - begin);
    measured = (measured * scale_).square();
    require_distances(out, end - begin);
  }

 private:
  const double* values_;
  Indices offsets_;
  double scale_ = 0;
};
}  // namespace inercia
