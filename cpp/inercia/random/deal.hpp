// Fisher and Yates's shuffle, inside out so that it copies as it goes. Each random word gives several places:
// its leading digits in a mixed base, exactly uniform once a few words are refused (Lemire 2019).
#pragma once
#include <algorithm>
#include <array>

#include "inercia/base/watch.hpp"
#include "inercia/random/stream.hpp"

namespace inercia {
namespace detail {
/// Deals the items from `next` on, `kDigits` at a time, while they lie before `end`. Returns where it
/// stopped.
template <int kDigits, class Item>
[[gnu::always_inline]] inline Word deal_digits(const Item* __restrict from, Item* __restrict to, Word next,
                                               Word end, Stream& stream) {
  Word widest = 1;
  for (int digit = 0; digit < kDigits; ++digit) widest *= end;
  while (next + kDigits <= end) {
    Word bits = stream.next();
    std::array<Word, kDigits> places;
    for (int digit = 0; digit < kDigits; ++digit) {
      const __uint128_t product = static_cast<__uint128_t>(bits) * (next + digit + 1);
      places[digit] = static_cast<Word>(product >> 64);
      bits = static_cast<Word>(product);
    }
    if (bits < widest) [[unlikely]] {
      Word range = 1;
      for (int digit = 0; digit < kDigits; ++digit) range *= next + digit + 1;
      if (bits < -range % range) continue;
    }
    for (const Word place : places) {
      to[next] = to[place];
      to[place] = from[next++];
    }
  }
  return next;
}
}  // namespace detail

/// Writes at most 2^31 items in a uniformly random order.
template <class Item>
void deal(const Item* from, Item* to, Word count, Stream& stream, Pacer& pacer) {
  constexpr Word kBetweenChecks = 1 << 18;
  Stream local = stream;  // It stays in registers.
  Word next = detail::deal_digits<4>(from, to, 0, std::min<Word>(count, 1 << 14), local);
  while (next + 1 < count) {
    next = detail::deal_digits<2>(from, to, next, std::min(count, next + kBetweenChecks), local);
    pacer.spend(static_cast<Count>(std::min(count, kBetweenChecks)));
  }
  detail::deal_digits<1>(from, to, next, count, local);
  stream = local;
  pacer.spend(static_cast<Count>(count));
}
}  // namespace inercia
