#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>
#include <vector>

#include "inercia/base/watch.hpp"
#include "inercia/random/lane_streams.hpp"

namespace inercia {
/// In each lane, takes items at random, without replacement, from groups that hold fewer than 2^31 in all.
///
/// The groups are kept as running totals, several in a lane. Taking the item of rank u lowers each total
/// above u by one, which is a comparison and a subtraction on whole registers, with no search and no branch.
class Urn {
 public:
  /// The groups' counts, `stride` apart.
  struct Groups {
    LaneCounts* counts;
    Index stride;

    [[nodiscard]] LaneCounts& operator[](Index g) const { return counts[g * stride]; }
  };

  explicit Urn(Index groups) : groups_(groups), packed_((groups + 1) / 2) {}

  /// Moves `items`, or none where that is negative, from the groups in `source` to the same groups in
  /// `target`.
  void move(LaneCounts items, Groups source, Groups target, LaneStreams& streams, Pacer& pacer) {
    Count most = 0;
    for (Index lane = 0; lane < kLanes; ++lane) most = std::max<Count>(most, items[lane]);
    if (most == 0) return;
    LaneCounts total{};
    for (Index g = 0; g < groups_; ++g) total += source[g];
    const auto packed_move = any(INT16_MAX - total) ? &Urn::move_as<Wide> : &Urn::move_as<Narrow>;
    (this->*packed_move)(items, most, source, target, streams, pacer);
  }

 private:
  static constexpr Index kRanks = 128;  // Even, since each word gives two.
  using Narrow = std::int16_t __attribute__((vector_size(sizeof(Lanes))));
  using Wide = std::int32_t __attribute__((vector_size(sizeof(Lanes))));
  template <class Totals>
  static constexpr Index kBits = 8 * sizeof(Totals{}[0]);

  template <class Totals>
  void move_as(LaneCounts items, Count most, Groups source, Groups target, LaneStreams& streams,
               Pacer& pacer) {
    constexpr Index kShared = 64 / kBits<Totals>;  // Totals in a lane.
    const Index groups = groups_;
    const Index size = (groups + kShared - 1) / kShared;
    LaneCounts* packed = packed_.data();
    LaneCounts total{};
    for (Index p = 0; p < size; ++p) {
      LaneCounts totals{};
      for (Index k = 0; k < kShared; ++k) {
        if (p * kShared + k < groups) total += source[p * kShared + k];
        totals |= total << (k * kBits<Totals>);
      }
      packed[p] = totals;
    }
    for (Count taken = 0; taken < most; taken += kRanks) {
      const Index count = std::min(kRanks, most - taken);
      draw_ranks<Totals>(count, items - taken, total - taken, streams);
      Index p = 0;
      for (; p + 8 <= size; p += 8) remove_ranks<Totals, 8>(packed + p, count);
      if (p + 4 <= size) remove_ranks<Totals, 4>(packed + std::exchange(p, p + 4), count);
      if (p + 3 == size) remove_ranks<Totals, 3>(packed + p, count);
      if (p + 2 == size) remove_ranks<Totals, 2>(packed + p, count);
      if (p + 1 == size) remove_ranks<Totals, 1>(packed + p, count);
      pacer.spend(kLanes * count * (size + 4));
    }
    LaneCounts before{};
    for (Index p = 0; p < size; ++p) {
      const auto totals = std::bit_cast<LaneWords>(packed[p]);
      for (Index k = 0; k < kShared && p * kShared + k < groups; ++k) {
        const auto running =
            std::bit_cast<LaneCounts>((totals >> (k * kBits<Totals>)) & (~Word{0} >> (64 - kBits<Totals>)));
        const LaneCounts left = running - std::exchange(before, running);
        target[p * kShared + k] += std::exchange(source[p * kShared + k], left) - left;
      }
    }
  }

  /// Each rank fills its lane. A lane that has all its items gets ranks that no total is above.
  template <class Totals>
  void draw_ranks(Index count, LaneCounts items, LaneCounts total, LaneStreams& streams) {
    LaneStreams local = streams;
    LaneCounts surplus = -items;
    const auto rank = [&](LaneWords bits) {
      const LaneMask wanted = surplus >> 63;
      LaneWords drawn = local.below(std::bit_cast<LaneWords>(total & wanted), bits);
      drawn |= std::bit_cast<LaneWords>(~wanted) >> (65 - kBits<Totals>);
      for (Index filled = kBits<Totals>; filled < 64; filled *= 2) drawn |= drawn << filled;
      surplus += 1;
      total -= 1;
      return drawn;
    };
    for (Index k = 0; k < count; k += 2) {
      const LaneWords bits = local.next(surplus >> 63);
      ranks_[k] = rank(bits);
      ranks_[k + 1] = rank(bits >> 32);
    }
    streams = local;
  }

  template <class Totals, Index kCount>
  void remove_ranks(LaneCounts* packed, Index count) const {
    std::array<Totals, kCount> kept;
    for (Index p = 0; p < kCount; ++p) kept[p] = std::bit_cast<Totals>(packed[p]);
    for (Index k = 0; k < count; ++k) {
      const auto rank = std::bit_cast<Totals>(ranks_[k]);
      // Both forms are -1 where the total is above. AVX-512 would compare into a mask register, which is
      // slower.
      for (Totals& totals : kept)
        totals += kLanes == 8 ? (rank - totals) >> (kBits<Totals> - 1) : totals > rank;
    }
    for (Index p = 0; p < kCount; ++p) packed[p] = std::bit_cast<LaneCounts>(kept[p]);
  }

  Index groups_;
  std::vector<LaneCounts> packed_;
  std::array<LaneWords, kRanks> ranks_{};
};
}  // namespace inercia
