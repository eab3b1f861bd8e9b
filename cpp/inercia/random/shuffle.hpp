#pragma once
#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "inercia/base/watch.hpp"
#include "inercia/random/stream.hpp"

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
}  // namespace inercia
