// The permutation law of a weighted table: individuals keep their level and weight, and trade groups.
#pragma once
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "inercia/resample/recording.hpp"

namespace inercia {
/// A uniformly random order of `items` in each lane, by Fisher and Yates's method.
class Shuffles {
 public:
  /// `items` must outlive the scheme.
  explicit Shuffles(const IndexVector& items) : items_(&items), orders_(kLanes, items.size()) {
    require(items.size() <= std::numeric_limits<HalfWord>::max(), "There are too many items to shuffle.");
  }

  [[nodiscard]] Count cost() const { return items_->size(); }

  const MatrixOf<Index>& draw(const Batch& batch, Pacer& pacer) {
    for (Index lane = 0; lane < kLanes; ++lane) {
      Index* order = &orders_(lane, 0);
      batch.stream(lane).for_each_half_word(cost(), [&](Stream& stream, Count i, HalfWord bits) {
        const HalfWord place = stream.below(static_cast<HalfWord>(i + 1), bits);
        order[i] = (*items_)(i);
        std::swap(order[i], order[place]);
      });
      pacer.spend(cost());
    }
    return orders_;
  }

 private:
  const IndexVector* items_;
  MatrixOf<Index> orders_;
};

/// The total weight in each cell of a table of levels by groups, row by row.
class WeightedTable {
 public:
  WeightedTable(IndexView levels, VectorView weights, Index level_count, Index group_count)
      : levels_(levels), weights_(weights), group_count_(group_count), cells_(level_count * group_count) {}

  [[nodiscard]] Index size() const { return std::ssize(cells_); }

  std::span<const Lanes> evaluate(const MatrixOf<Index>& groups, Pacer& pacer) {
    std::ranges::fill(cells_, Lanes{});
    for (Index lane = 0; lane < kLanes; ++lane) {
      for (Index i = 0; i < levels_.size(); ++i) {
        cells_[levels_(i) * group_count_ + groups(lane, i)][lane] += weights_(i);
      }
      pacer.spend(levels_.size() + size());
    }
    return cells_;
  }

 private:
  IndexView levels_;
  VectorView weights_;
  Index group_count_;
  std::vector<Lanes> cells_;
};
}  // namespace inercia
