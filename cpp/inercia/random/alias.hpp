#pragma once
#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <span>
#include <vector>

#include "inercia/base/watch.hpp"
#include "inercia/random/lane_streams.hpp"

namespace inercia {
/// Walker's alias tables for any number of discrete laws, in one block of memory.
///
/// A draw takes 32 bits. The low ones choose a bucket, and the rest are compared with the leading bits of its
/// threshold; only a tie reads the trailing bits. So chances are kept to 2^-63, at four bytes a bucket.
class AliasTables {
 public:
  struct Table {
    HalfWord offset = 0;
    HalfWord mask = 0;  // The number of buckets, a power of two, less one.
  };

  /// The fields of an even number of tables.
  struct Series {
    std::vector<HalfWord> offsets, masks;
  };

  /// Adds the law proportional to `weights`: fewer than 2^31 of them, none negative, not all zero.
  Table add(std::span<const double> weights, Pacer& pacer) {
    const std::size_t size = std::bit_ceil(weights.size());
    const Table table{static_cast<HalfWord>(buckets_.size()), static_cast<HalfWord>(size - 1)};
    const Word capacity = kWhole / size;
    std::vector<Word> shares = integer_shares(weights, size);
    std::vector<HalfWord> light;
    std::vector<HalfWord> heavy;
    for (HalfWord i = 0; i < size; ++i) {
      (shares[i] < capacity ? light : heavy).push_back(i);
      buckets_.push_back(i);  // A full bucket is its own alias.
      pacer.spend(8);
    }
    trailing_.resize(buckets_.size());
    // In integers the shares fit exactly, so a heavy outcome is left for as long as a light one is.
    while (!light.empty()) {
      const HalfWord taker = light.back();
      const HalfWord giver = heavy.back();
      light.pop_back();
      pacer.spend(8);
      const Word threshold = shares[taker] * size * 2;
      buckets_[table.offset + taker] = (static_cast<HalfWord>(threshold >> 32) & ~table.mask) | giver;
      trailing_[table.offset + taker] = static_cast<HalfWord>(threshold / size);
      shares[giver] -= capacity - shares[taker];
      if (shares[giver] < capacity) {
        heavy.pop_back();
        light.push_back(giver);
      }
    }
    return table;
  }

  /// The index of an outcome, from 32 fresh `bits` and rarely from more.
  [[nodiscard, gnu::always_inline]] HalfWord draw(Table table, HalfWord bits, Stream& stream) const {
    const HalfWord bucket = bits & table.mask;
    const HalfWord entry = buckets_[table.offset + bucket];
    HalfWord chosen = std::min(bits, entry);
    if ((bits ^ entry) <= table.mask) [[unlikely]] {
      chosen = static_cast<HalfWord>(stream.next()) < trailing_[table.offset + bucket] ? bits : entry;
    }
    return chosen & table.mask;
  }

  /// Draws from each table of a series, in each lane, and calls `use(i, outcomes)` with those of tables i and
  /// i + 1, which share a word. Returns false after a tie, which leaves its lane out of step with `draw`.
  template <class Use>
  bool draw_pairs(const Series& series, LaneStreams& streams, Pacer& pacer, const Use& use) const {
    // In stages, so that a register is not read from memory that was only just written entry by entry.
    constexpr Index kStage = 16;
    std::array<LaneHalves, kStage> bits;
    std::array<LaneHalves, kStage> entries;
    const HalfWord* offsets = series.offsets.data();
    const HalfWord* masks = series.masks.data();
    LaneStreams local = streams;
    LaneHalves ties{};
    for (Index first = 0, size = std::ssize(series.masks); first < size; first += 2 * kStage) {
      const Index pairs = std::min(kStage, (size - first) / 2);
      for (Index k = 0, i = first; k < pairs; ++k, i += 2) {
        bits[k] = std::bit_cast<LaneHalves>(local.next());
        entries[k] = broadcast_pair(offsets + i) + (bits[k] & broadcast_pair(masks + i));
      }
      look_up(reinterpret_cast<HalfWord*>(entries.data()), pairs);
      for (Index k = 0, i = first; k < pairs; ++k, i += 2) {
        const LaneHalves mask = broadcast_pair(masks + i);
        ties |= ((bits[k] ^ entries[k]) & ~mask) == 0;
        use(i, (bits[k] < entries[k] ? bits[k] : entries[k]) & mask);
      }
      pacer.spend(2 * kLanes * kStage);
    }
    streams = local;
    return !any(std::bit_cast<LaneMask>(ties) | std::bit_cast<LaneMask>(ties) << 32);
  }

 private:
  static constexpr Word kWhole = Word{1} << 63;

  /// Plain loads are about as fast as a gather instruction, and much faster on some processors.
  void look_up(HalfWord* places, Index pairs) const {
    const HalfWord* buckets = buckets_.data();
    for (; pairs > 0; --pairs, places += 2 * kLanes) {
      for (Index k = 0; k < 2 * kLanes; ++k) places[k] = buckets[places[k]];
    }
  }

  /// The weights as `size` integers that add up to kWhole. Zeros stay zero.
  static std::vector<Word> integer_shares(std::span<const double> weights, std::size_t size) {
    const auto total = static_cast<double>(std::accumulate(weights.begin(), weights.end(), 0.0L));
    std::vector<Word> shares(size);
    std::ranges::transform(weights, shares.begin(),
                           [&](double weight) { return static_cast<Word>(weight / total * 0x1p63); });
    *std::ranges::max_element(shares) += kWhole - std::accumulate(shares.begin(), shares.end(), Word{0});
    return shares;
  }

  std::vector<HalfWord> buckets_;  // The threshold's leading bits, then the alias.
  std::vector<HalfWord> trailing_;
};
}  // namespace inercia
