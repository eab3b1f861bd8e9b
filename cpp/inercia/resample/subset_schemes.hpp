// Schemes that choose `size` of `items` in each lane. A draw has one row of item numbers for each lane.
#pragma once
#include <algorithm>
#include <numeric>
#include <vector>

#include "inercia/resample/engine.hpp"

namespace inercia {
using Subsets = MatrixOf<Index>;

/// Replicate i is subset number i in the combinatorial number system, so a full range lists each once.
class EverySubset {
 public:
  EverySubset(Index items, Index size) : choose_(size, items - size + 2), subsets_(kLanes, size) {
    constexpr Count kCeiling = Count{1} << 61;
    for (Index k = 0; k < size; ++k) {
      choose_(k, 0) = 0;
      for (Index gap = 1; gap < choose_.cols(); ++gap) {
        choose_(k, gap) = std::min(kCeiling, choose_(k, gap - 1) + (k == 0 ? 1 : choose_(k - 1, gap)));
      }
    }
  }

  /// The number of subsets, capped at 2^61.
  [[nodiscard]] Count count() const { return choose_(choose_.size() - 1); }
  [[nodiscard]] Count cost() const { return subsets_.cols() * subsets_.cols(); }

  const Subsets& draw(const Batch& batch, Pacer& /*pacer*/) {
    for (Index lane = 0; lane < kLanes; ++lane) {
      Count rank = batch.index(lane);
      for (Index k = subsets_.cols() - 1; k >= 0; --k) {
        const Count* row = &choose_(k, 0);
        const Index gap = std::upper_bound(row, row + choose_.cols(), rank) - row - 1;
        subsets_(lane, k) = k + gap;
        rank -= row[gap];
      }
    }
    return subsets_;
  }

 private:
  MatrixOf<Count> choose_;  // (k, gap) holds "k + gap choose k + 1".
  Subsets subsets_;
};

/// Uniformly random subsets, by Floyd's method.
class RandomSubsets {
 public:
  RandomSubsets(Index items, Index size) : items_(items), subsets_(kLanes, size) {}

  [[nodiscard]] Count cost() const { return subsets_.cols() * subsets_.cols(); }

  const Subsets& draw(const Batch& batch, Pacer& /*pacer*/) {
    for (Index lane = 0; lane < kLanes; ++lane) {
      Index* chosen = &subsets_(lane, 0);
      batch.stream(lane).for_each_half_word(subsets_.cols(), [&](Stream& stream, Count k, HalfWord bits) {
        const Index newest = items_ - subsets_.cols() + k;
        const Index item = stream.below(static_cast<HalfWord>(newest + 1), bits);
        chosen[k] = std::find(chosen, chosen + k, item) == chosen + k ? item : newest;
      });
    }
    return subsets_;
  }

 private:
  Index items_;
  Subsets subsets_;
};
}  // namespace inercia
