#pragma once
#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "inercia/base/lanes.hpp"
#include "inercia/base/watch.hpp"
#include "inercia/random/stream.hpp"

namespace inercia {
/// Takes items at random, without replacement, from groups that hold fewer than 2^31 in all.
///
/// The groups are kept as running totals. Taking the item of rank u lowers each total above u by one, which
/// is a comparison and an addition on whole registers, with no search and no branch.
class Urn {
 public:
  explicit Urn(Index groups)
      : groups_(groups), totals_((groups + 2 * kWidth - 1) / (2 * kWidth) * 2 * kWidth) {}

  /// Moves `items` from the groups in `source` to the same groups in `target`. Both are strided.
  void move(Count items, Count* source, Index source_stride, Count* target, Index target_stride,
            Stream& stream, Pacer& pacer) {
    const Index groups = groups_;
    std::int32_t total = 0;
    for (Index g = 0; g < groups; ++g)
      totals_[g] = total += static_cast<std::int32_t>(source[g * source_stride]);
    ranks_.resize(std::max<std::size_t>(ranks_.size(), items));
    stream.for_each_half_word(
        items, [total, ranks = ranks_.data()](Stream& local, Count taken, HalfWord bits) {
          ranks[taken] = static_cast<std::int32_t>(local.below(static_cast<HalfWord>(total - taken), bits));
        });
    for (Index g = 0; g < groups; g += 2 * kWidth) remove_ranks(&totals_[g], items);
    std::int32_t before = 0;
    for (Index g = 0; g < groups; ++g) {
      const Count left = totals_[g] - before;
      before = totals_[g];
      target[g * target_stride] += source[g * source_stride] - left;
      source[g * source_stride] = left;
    }
    pacer.spend((items + kWidth) * (groups / kWidth + 1));
  }

 private:
  static constexpr Index kWidth = 2 * kLanes;
  using Totals = std::int32_t __attribute__((vector_size(sizeof(Lanes))));

  void remove_ranks(std::int32_t* totals, Count items) const {
    Totals low;
    Totals high;
    std::memcpy(&low, totals, sizeof low);
    std::memcpy(&high, totals + kWidth, sizeof high);
    for (Count taken = 0; taken < items; ++taken) {
      low += low > ranks_[taken];  // A comparison that holds is -1.
      high += high > ranks_[taken];
    }
    std::memcpy(totals, &low, sizeof low);
    std::memcpy(totals + kWidth, &high, sizeof high);
  }

  Index groups_;
  std::vector<std::int32_t> totals_;
  std::vector<std::int32_t> ranks_;
};
}  // namespace inercia
