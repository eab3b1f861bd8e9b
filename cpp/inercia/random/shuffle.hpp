#pragma once
#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <utility>

#include "inercia/base/watch.hpp"
#include "inercia/random/lane_streams.hpp"

namespace inercia {
/// Fisher and Yates's shuffle, of fewer than 2^32 items. `std::shuffle` differs between libraries.
inline void shuffle(std::span<std::int32_t> items, Stream& stream, Pacer& pacer) {
  constexpr Count kBetweenChecks = 1 << 18;
  for (Count first = 0; first < std::ssize(items); first += kBetweenChecks) {
    const Count count = std::min<Count>(kBetweenChecks, std::ssize(items) - first);
    stream.for_each_half_word(count, [first, items](Stream& local, Count k, HalfWord bits) {
      std::swap(items[first + k], items[local.below(static_cast<HalfWord>(first + k + 1), bits)]);
    });
    pacer.spend(4 * count);
  }
}

/// In each lane, what `shuffle` makes of 0, 1, 2... Item i of a lane is `orders[i * kLanes + lane]`.
inline void draw_orders(Count count, LaneStreams streams, std::int32_t* orders, Pacer& pacer) {
  constexpr Count kStage = 64;
  std::array<LaneWords, kStage> places;
  for (Count first = 0; first < count; first += kStage) {
    const Count size = std::min(kStage, count - first);
    LaneWords bounds = first + LaneWords{};
    for (Count k = 0; k < size; k += 2) {
      const LaneWords bits = streams.next();
      places[k] = streams.below(bounds += 1, bits);
      places[k + 1] = streams.below(bounds += 1, bits >> 32);
    }
    for (Count i = first; i < first + size; ++i) {
      for (Index lane = 0; lane < kLanes; ++lane) {
        std::int32_t* place = orders + places[i - first][lane] * kLanes + lane;
        orders[i * kLanes + lane] = *place;
        *place = static_cast<std::int32_t>(i);
      }
    }
    pacer.spend(kLanes * size);
  }
}
}  // namespace inercia
