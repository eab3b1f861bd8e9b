// Every distinct order of items of which some are alike, for exact permutation tests.
#pragma once
#include <utility>

#include "inercia/resample/engine.hpp"

namespace inercia {
/// Replicate i is order number i in the dictionary's order. A draw has a row of kinds for each lane.
class EveryArrangement {
 public:
  /// There are `sizes(k)` items of kind k, and `count` orders: the multinomial coefficient.
  EveryArrangement(IndexVector sizes, Count count)
      : sizes_(std::move(sizes)), left_(sizes_), count_(count), orders_(kLanes, sizes_.sum()) {}

  [[nodiscard]] Count cost() const { return orders_.cols() * sizes_.size(); }

  const MatrixOf<Index>& draw(const Batch& batch, Pacer& pacer) {
    for (Index lane = 0; lane < kLanes; ++lane) {
      left_ = sizes_;
      Count rank = batch.index(lane);
      Count orders = count_;
      for (Index place = 0; place < orders_.cols(); ++place) {
        // Each kind begins a share of the orders, in proportion to how many of it are left.
        Index kind = 0;
        Count share = 0;
        for (;; ++kind) {
          share = orders * left_(kind) / (orders_.cols() - place);
          if (rank < share || kind + 1 == left_.size()) break;
          rank -= share;
        }
        orders_(lane, place) = kind;
        --left_(kind);
        orders = share;
      }
      pacer.spend(8 * cost());
    }
    return orders_;
  }

 private:
  IndexVector sizes_, left_;
  Count count_;
  MatrixOf<Index> orders_;
};
}  // namespace inercia
